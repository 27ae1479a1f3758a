//! LLVM's static constructors.
//!
//! They take 3 ms and touch 25 MB, so the `rilm` binary is linked with them in a section of their own, and commands
//! that generate no code never run them. In any other program they run at start-up, and the section holds only a no-op.

type Constructor = extern "C" fn();

extern "C" fn nothing() {}

#[used]
#[unsafe(link_section = "rilm_llvm_constructors")]
static mut FIRST: Constructor = nothing;

unsafe extern "C" {
    static __start_rilm_llvm_constructors: Constructor;
    static __stop_rilm_llvm_constructors: Constructor;
}

/// # Safety
/// It must be called once, before anything else of LLVM's.
pub(crate) unsafe fn run() {
    let (start, stop) = (&raw const __start_rilm_llvm_constructors, &raw const __stop_rilm_llvm_constructors);
    let count = (stop.addr() - start.addr()) / size_of::<Constructor>();
    // SAFETY: the linker puts these two symbols around the section, which holds nothing but constructors.
    unsafe { std::slice::from_raw_parts(std::hint::black_box(start), count) }.iter().for_each(|construct| construct());
}

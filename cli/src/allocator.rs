//! The allocator, and how much it reserves.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_arena_reserve`, in KiB, which the bindings do not name.
const ARENA_RESERVE: libmimalloc_sys::mi_option_t = 23;

/// Under a cap on address space, the usual 1 GiB at a time may leave no room for stacks.
extern "C" fn fit_under_cap() {
    if rilm_ir::limits::address_space_cap().is_some() {
        // SAFETY: no other thread exists yet.
        unsafe { libmimalloc_sys::mi_option_set(ARENA_RESERVE, 32 << 10) };
    }
}

/// Rust allocates before `main`.
// SAFETY: the section holds such functions, and this one needs nothing of Rust's runtime.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = fit_under_cap;

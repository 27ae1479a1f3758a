//! Links the binary so that it starts quickly, although LLVM is in it.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rerun-if-changed=defer-llvm.ld");
        println!("cargo::rustc-link-arg-bins=-T{}/defer-llvm.ld", env!("CARGO_MANIFEST_DIR"));
        // As a position-independent program it would apply 100,000 relocations on each start.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

//! Compiles the run-time support of generated code twice: to an object that is ready for the linker, and to
//! bitcode, which can be retargeted and merged into a single file.

use std::env::var;
use std::process::Command;

const SOURCE: &str = "../runtime/src/embedded.rs";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let status = Command::new(var("RUSTC")?)
        .args(["--edition=2024", "--crate-type=lib", "--crate-name=rilm_runtime", "--emit=llvm-bc,obj"])
        .args(["-Copt-level=s", "-Cpanic=abort", "-Ccodegen-units=1", SOURCE, "--out-dir"])
        .arg(var("OUT_DIR")?)
        .status()?;
    if status.success() { Ok(()) } else { Err(format!("cannot compile {SOURCE}").into()) }
}

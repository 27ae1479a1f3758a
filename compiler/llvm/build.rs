//! Compiles the run-time support of generated code to bitcode, which is retargeted when a library is built.

use std::env::var;
use std::path::Path;
use std::process::Command;

const SOURCE: &str = "../runtime/src/embedded.rs";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let status = Command::new(var("RUSTC")?)
        .args(["--edition=2024", "--crate-type=lib", "--crate-name=rilm_runtime", "--emit=llvm-bc"])
        .args(["-Copt-level=s", "-Cpanic=abort", "-Ccodegen-units=1", SOURCE, "-o"])
        .arg(Path::new(&var("OUT_DIR")?).join("embedded.bc"))
        .status()?;
    if status.success() { Ok(()) } else { Err(format!("cannot compile {SOURCE}").into()) }
}

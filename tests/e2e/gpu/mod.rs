//! The GPU targets, without a GPU: Vulkan on lavapipe, OpenCL on pocl, and PTX through `ptxas`.

mod commands;
mod scalars;
mod schedules;

use crate::support::{Outcome, Scratch, installed_tool, repository_path};

/// Builds `program.mlir` into `TARGET.spv` or `cuda.ptx`, which must pass its target's own validator.
fn build_and_validate(scratch: &Scratch, target: &str) {
    let output = format!("{target}.{}", if target == "cuda" { "ptx" } else { "spv" });
    let built = scratch.rilm(&["build", "program.mlir", "--target", target, "-o", &output]).exits(0);
    assert_eq!(built.stderr, "");
    let (validator, flags) = match target {
        "cuda" => (installed_tool("nvcc/nvidia/cuda_nvcc/bin/ptxas"), ["-O0", "--gpu-name=sm_80"]),
        "opencl" => ("spirv-val".into(), ["--target-env", "opencl2.0"]),
        _ => ("spirv-val".into(), ["--target-env", "vulkan1.0"]),
    };
    Outcome::of(scratch.command(validator).args(flags).arg(output)).exits(0);
}

/// Runs a function of `TARGET.spv` with the example host program.
fn run_with_host(scratch: &Scratch, target: &str, function: &str, inputs: &[&str]) -> Outcome {
    let mut python = scratch.command(crate::support::PYTHON);
    python
        .env("OPENCL_LIBRARY", installed_tool("pocl-cpu/lib/libOpenCL.so.1"))
        .env("POCL_CACHE_DIR", scratch.path("pocl"));
    Outcome::of(
        python
            .arg("-B")
            .arg(repository_path("examples/gpu/host.py"))
            .arg(format!("{target}.spv"))
            .arg(function)
            .args(inputs),
    )
}

/// The elements of each printed result, from rilm or from the example host program.
fn results(printed: &str) -> Vec<Vec<f64>> {
    let number = |word: &str| match word {
        "true" | "false" => f64::from(u8::from(word == "true")),
        _ => word.parse().unwrap_or_else(|_| panic!("{word:?} is no number")),
    };
    let elements = |line: &str| {
        line.rsplit('=').next().unwrap().split(['[', ']', ',', ' ']).filter(|it| !it.is_empty()).map(number).collect()
    };
    printed.lines().map(elements).collect()
}

//! What `rilm build`, `rilm run` and the editor say and write for GPUs.

use super::{build_and_validate, results, run_with_host};
use crate::lsp_client::Editor;
use crate::support::{Outcome, RILM, Scratch, repository_path};

fn example() -> Scratch {
    Scratch::with(&[("program.mlir", &std::fs::read_to_string(repository_path("examples/gpu/layer.mlir")).unwrap())])
}

const INPUT: [&str; 2] = ["--input", "2x4xf32=1,2,3,4,4,3,2,1"];

fn run_example(scratch: &Scratch, flags: &[&str]) -> Outcome {
    scratch.rilm(&[&["run", "program.mlir"], &INPUT[..], flags].concat())
}

#[test]
fn the_example_runs_on_vulkan_and_opencl_without_rilm() {
    let scratch = example();
    let wanted = results(&run_example(&scratch, &["--device", "interp"]).exits(0).stdout).concat();
    for target in ["vulkan", "opencl"] {
        build_and_validate(&scratch, target);
        let found =
            results(&run_with_host(&scratch, target, "layer", &["2x4=1,2,3,4,4,3,2,1"]).exits(0).stdout).concat();
        assert!(itertools::zip_eq(&found, &wanted).all(|(x, y)| (x - y).abs() < 1e-6), "{found:?} for {wanted:?}");
    }
}

#[test]
fn devices_are_listed_chosen_and_timed() {
    let scratch = example();
    scratch.rilm(&["run", "--list-devices"]).exits(0).says("llvmpipe").says("the default").says("cuda");
    run_example(&scratch, &["--device", "vulkan", "--gpu", "LLVMpipe", "--benchmark"]).exits(0).says("median of");
    run_example(&scratch, &["--device", "vulkan", "--gpu", "abacus"])
        .exits(1)
        .says("no device matches 'abacus'")
        .says("llvmpipe");
    run_example(&scratch, &["--gpu", "0"]).exits(2).says("--gpu goes with");
}

#[test]
fn a_missing_driver_is_said_plainly() {
    let scratch = example();
    for (device, variable, message) in
        [("vulkan", "VK_ICD_FILENAMES", "no Vulkan driver"), ("cuda", "CUDA_VISIBLE_DEVICES", "CUDA driver")]
    {
        let mut rilm = scratch.command(RILM);
        Outcome::of(rilm.env(variable, "none").args(["run", "program.mlir", "--device", device]).args(INPUT))
            .exits(1)
            .says(message);
    }
}

#[test]
fn the_editor_shows_what_the_target_env_lacks() {
    let mut editor = Editor::open(
        "module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {\n\
         func.func @f(%x: tensor<4xf64>) -> tensor<4xf64> {\n%y = math.sqrt %x : tensor<4xf64>\nreturn %y : tensor<4xf64>\n}\n}\n",
    );
    let found = editor.diagnostics_where(|found| !found.is_empty());
    assert_eq!(editor.text_of(&found[0]["range"]), "math.sqrt");
    assert!(found[0]["message"].as_str().unwrap().contains("Float64"), "{found:?}");
}

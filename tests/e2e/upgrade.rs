//! Older spellings, and `rilm upgrade`.

use crate::support::{Outcome, Scratch, llvm_tool, repository_path};

#[test]
fn mlir_22_accepts_what_older_releases_printed_once_it_is_upgraded() {
    for sample in std::fs::read_dir(repository_path("tests/e2e/older")).unwrap() {
        let scratch = Scratch::with(&[("a.mlir", &std::fs::read_to_string(sample.unwrap().path()).unwrap())]);
        let as_read = scratch.rilm(&["opt", "a.mlir"]).exits(0).stdout;
        scratch.rilm(&["check", "a.mlir"]).exits(0).says("old-spelling");
        scratch.rilm(&["upgrade", "--check", "a.mlir"]).exits(1);
        scratch.rilm(&["upgrade", "a.mlir"]).exits(0);
        assert_eq!(Outcome::of(scratch.command(llvm_tool("mlir-opt")).arg("a.mlir")).exits(0).stdout, as_read);
        scratch.rilm(&["check", "--deny-warnings", "a.mlir"]).exits(0);
    }
}

#[test]
fn comments_names_and_line_ends_are_kept() {
    let old = "func @f(%image: tensor<4xf32>) { // here\r\n  %sum = addf %image,  %image : tensor<4xf32>\r\n  %grid = tosa.reshape %sum // why\r\n    {new_shape = array<i64: 2, 2>} : (tensor<4xf32>) -> tensor<2x2xf32>\r\n  return\r\n}\r\n";
    let today = "func.func @f(%image: tensor<4xf32>) { // here\r\n  %sum = arith.addf %image,  %image : tensor<4xf32>\r\n  // why\r\n  %new_shape_grid = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>\r\n  %grid = tosa.reshape %sum, %new_shape_grid : (tensor<4xf32>, !tosa.shape<2>) -> tensor<2x2xf32>\r\n  return\r\n}\r\n";
    assert_eq!(Scratch::with(&[]).rilm_with_input(&["upgrade", "-"], old).exits(0).stdout, today);
}

#[test]
fn check_warns_once_a_spelling() {
    let text = "func.func @f(%x: f32) {\n  %a = addf %x, %x : f32\n  %b = addf %a, %x : f32\n  return\n}";
    let warnings = Scratch::with(&[]).rilm_with_input(&["check", "--format=gnu", "-"], text).exits(0).stderr;
    assert_eq!(warnings.lines().count(), 1, "{warnings}");
}

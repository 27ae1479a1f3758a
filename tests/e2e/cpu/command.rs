//! Files in and files out.

use crate::support::Scratch;

const GOOD: &str = "func.func @f(%x: tensor<300x300xf32>) -> tensor<300x300xf32> {
  %y = arith.addf %x, %x : tensor<300x300xf32>
  return %y : tensor<300x300xf32>
}";
const INVALID: &str = "func.func @f() -> i32 { return %nothing : i32 }";
const UNSUPPORTED: &str = "func.func @f(%x: f128) -> f128 { return %x : f128 }";

#[test]
fn a_folder_goes_on_after_a_failure() {
    let scratch = Scratch::with(&[("in/a.mlir", INVALID), ("in/b.mlir", GOOD), ("in/deep/c.mlir", GOOD)]);
    scratch.rilm(&["build", "in", "--emit", "obj", "-o", "out"]).exits(1).says("a.mlir").says("1 of 3 files failed");
    let exists = |name| scratch.path(name).exists();
    assert_eq!(["out/a.o", "out/b.o", "out/deep/c.o"].map(exists), [false, true, true]);
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let scratch = Scratch::with(&[("a.mlir", UNSUPPORTED), ("a.so", "old")]);
    scratch
        .rilm(&["build", "a.mlir", "--format", "gnu"])
        .exits(1)
        .says("a.mlir:1:1: error: cannot lower")
        .says("target cpu");
    assert_eq!(scratch.read("a.so"), "old");
}

#[test]
fn output_depends_on_neither_paths_nor_threads() {
    let many: String =
        (1..40).map(|n| GOOD.replace("@f", &format!("@f{n}")).replace("300x", &format!("3{n}x"))).collect();
    let scratch = Scratch::with(&[("a.mlir", &many), ("other/b.mlir", &many)]);
    scratch.rilm(&["build", "a.mlir"]).exits(0);
    let mut alone = scratch.command(crate::support::RILM);
    crate::support::Outcome::of(alone.args(["build", "other/b.mlir"]).env("RAYON_NUM_THREADS", "1")).exits(0);
    let [first, second] = ["a.so", "other/b.so"].map(|name| std::fs::read(scratch.path(name)).unwrap());
    assert!(first == second);
}

#[test]
fn a_depfile_escapes_names() {
    let scratch = Scratch::with(&[("a b.mlir", GOOD)]);
    scratch.rilm(&["build", "a b.mlir", "-o", "$a.o", "--depfile", "a.d"]).exits(0);
    assert_eq!(scratch.read("a.d"), "$$a.o: a\\ b.mlir\n");
}

#[test]
fn the_extension_or_the_flag_chooses_what_is_written() {
    let scratch = Scratch::with(&[("a.mlir", GOOD)]);
    scratch.rilm(&["build", "a.mlir", "-o", "a.ll"]).exits(0);
    assert!(scratch.read("a.ll").contains("define void @_mlir_ciface_f("));
    scratch.rilm_with_input(&["build", "-", "--emit", "asm", "--cpu", "x86-64-v4"], GOOD).exits(0).says("%zmm");
    scratch.rilm_with_input(&["build", "-", "--emit", "asm", "--cpu", "neoverse-n1"], GOOD).exits(0).says(".4s");
}

#[test]
fn wrong_calls_are_refused() {
    let scratch = Scratch::with(&[("a.mlir", GOOD), ("b/a.mlir", GOOD)]);
    scratch.rilm(&["build", "a.mlir", "--emit", "mlir"]).exits(2).says("is also an input");
    scratch.rilm(&["build", "a.mlir", "b/a.mlir", "-o", "out"]).exits(2).says("would both be written");
    scratch.rilm(&["build", "a.mlir", "--cpu", "z80"]).exits(2).says("x86-64-v3");
    scratch.rilm(&["build", "a.mlir", "--triple", "aarch64-linux-gnu", "--cpu", "znver3"]).exits(2).says("neoverse");
    assert_eq!(scratch.read("a.mlir"), GOOD);
}

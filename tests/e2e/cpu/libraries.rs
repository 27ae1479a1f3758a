//! Built libraries, called from other languages.

use crate::support::{Outcome, Scratch};

fn example() -> Scratch {
    Scratch::copy_of("examples/library", ".")
}

fn compile(scratch: &Scratch, inputs: &[&str]) {
    Outcome::of(scratch.command("cc").args(inputs).args(["-Wall", "-Werror", "-lm", "-o", "main"])).exits(0);
}

#[test]
fn the_c_example_runs() {
    let scratch = example();
    scratch.rilm(&["build", "image.mlir", "-o", "image.o", "--header"]).exits(0);
    compile(&scratch, &["main.c", "image.o"]);
    Outcome::of(&mut scratch.command("./main")).exits(0).says("mirrored: 4 5 6 1 2 3\ndot: 14\n");
}

#[test]
fn ninja_builds_the_example_and_knows_its_inputs() {
    let scratch = example();
    let ninja = |arguments: &[&str]| Outcome::of(scratch.command_with_rilm_on_path("ninja").args(arguments)).exits(0);
    ninja(&[]);
    Outcome::of(&mut scratch.command("./main")).exits(0).says("mirrored: 4 5 6 1 2 3");
    ninja(&["-t", "deps"]).says("image.mlir");
    ninja(&[]).says("no work to do");
}

#[test]
fn the_python_example_runs() {
    let scratch = example();
    scratch.rilm(&["build", "image.mlir", "-o", "image.so"]).exits(0);
    Outcome::of(scratch.command(crate::support::PYTHON).arg("main.py"))
        .exits(0)
        .says("mirrored: 4 5 6 1 2 3\ndot: 10\n");
}

#[test]
fn the_pool_survives_its_callers_and_sums_alike_on_any_threads() {
    let scratch = example();
    scratch.write("stress.c", include_str!("stress.c"));
    scratch.rilm(&["build", "image.mlir", "-o", "image.so", "--header"]).exits(0);
    compile(&scratch, &["stress.c"]);
    let sum = |threads| Outcome::of(scratch.command("./main").env("RILM_THREADS", threads)).exits(0).stdout;
    let alone = sum("1");
    assert!(alone.starts_with("0x1."), "{alone}");
    assert_eq!(["2", "7"].map(sum), [alone.clone(), alone]);
}

#[test]
fn a_library_prints_and_judges_checks_by_itself() {
    let source = "func.func @f(%x: f32) {
      %lanes = vector.broadcast %x : f32 to vector<2x2xf32>
      vector.print %lanes : vector<2x2xf32>
      %tensor = tensor.splat %x : tensor<3xf32>
      check.expect_almost_eq_const(%tensor, dense<1.5> : tensor<3xf32>) : tensor<3xf32>
      return
    }";
    let main =
        "#include <stdlib.h>\n#include \"f.h\"\nint main(int count, char **words) { _mlir_ciface_f(atof(words[1])); }";
    let scratch = Scratch::with(&[("f.mlir", source), ("main.c", main)]);
    scratch.rilm(&["build", "f.mlir", "-o", "f.o", "--header"]).exits(0);
    compile(&scratch, &["main.c", "f.o"]);
    Outcome::of(scratch.command("./main").arg("1.5")).exits(0).says("( ( 1.5, 1.5 ), ( 1.5, 1.5 ) )\n");
    Outcome::of(scratch.command("./main").arg("1.6")).exits(-1).says("check.expect_almost_eq does not hold");
}

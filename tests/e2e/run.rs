//! The inputs and outputs of `rilm run`.

use crate::support::{Outcome, PYTHON, Scratch};

const PROGRAM: &str = "
func.func @same(%matrix: tensor<2x?xf32>) -> tensor<2x?xf32> { return %matrix : tensor<2x?xf32> }
func.func @kinds(%a: tensor<2xi1>, %b: tensor<2xi8>, %c: tensor<2xbf16>, %d: complex<f64>, %e: index)
    -> (tensor<2xi1>, tensor<2xi8>, tensor<2xbf16>, complex<f64>, index) {
  return %a, %b, %c, %d, %e : tensor<2xi1>, tensor<2xi8>, tensor<2xbf16>, complex<f64>, index
}
func.func @square(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.mulf %x, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}
func.func @fails() -> i1 {
  %no = arith.constant false
  cf.assert %no, \"on purpose\"
  return %no : i1
}";

fn scratch() -> Scratch {
    Scratch::with(&[("a.mlir", PROGRAM)])
}

/// `line` has the function's name, and then the other arguments.
fn call(scratch: &Scratch, line: &str) -> Outcome {
    scratch.rilm(&["run", "a.mlir", "--function"].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

fn numpy(scratch: &Scratch, code: &str) {
    Outcome::of(scratch.command(PYTHON).args(["-c", &format!("import numpy as np\n{code}")])).exits(0);
}

#[test]
fn reads_either_order_of_elements_and_of_bytes() {
    let scratch = scratch();
    numpy(
        &scratch,
        "a = np.arange(6, dtype='<f4').reshape(2, 3)\nnp.save('c', a)\nnp.save('f', np.asfortranarray(a.astype('>f4')))",
    );
    for input in ["c.npy", "f.npy", "2x3xf32=0,1,2,3,4,5", "2x3xf32=[[0,1,2],[3,4,5e0]]"] {
        let printed = call(&scratch, &format!("same --input {input}")).exits(0).stdout;
        assert_eq!(printed, "2x3xf32=[[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]]\n", "{input}");
    }
}

#[test]
fn saves_each_kind_of_element_and_reads_it_back() {
    let scratch = scratch();
    let literals = ["2xi1=true,0", "2xi8=255,3", "2xbf16=1.5", "complex<f64>=(1,-2)", "index=7"];
    let files = ["a.npy", "b.npy", "c.npy", "d.npy", "e.npy"];
    for device in ["cpu", "interp"] {
        let (inputs, outputs) = (literals.join(" --input "), files.join(" --output "));
        call(&scratch, &format!("kinds --device {device} --input {inputs} --output {outputs}")).exits(0);
        numpy(
            &scratch,
            "found = [(x.dtype.str, x.tolist()) for x in (np.load(name + '.npy') for name in 'abcde')]\n\
             assert found == [('|b1', [1, 0]), ('|i1', [-1, 3]), ('<f4', [1.5, 1.5]), ('<c16', 1-2j), ('<i8', 7)], found",
        );
        let printed =
            call(&scratch, &format!("kinds --device {device} --input {}", files.join(" --input "))).exits(0).stdout;
        assert_eq!(printed, "2xi1=[1, 0]\n2xi8=[-1, 3]\n2xbf16=[1.5, 1.5]\ncomplex<f64>=(1.0, -2.0)\nindex=7\n");
    }
}

#[test]
fn a_wrong_input_is_an_error_that_names_the_argument() {
    let scratch = scratch();
    numpy(
        &scratch,
        "np.save('wide', np.zeros((2, 3)))\nopen('cut.npy', 'wb').write(open('wide.npy', 'rb').read()[:-1])",
    );
    numpy(
        &scratch,
        "header = dict(descr='<f4', fortran_order=False, shape=(2**62, 2**62))\n\
         np.lib.format.write_array_header_1_0(open('huge.npy', 'wb'), header)",
    );
    for (input, message) in [
        ("wide.npy", "expected tensor<2x?xf32>, but got tensor<2x3xf64> from 'wide.npy'"),
        ("3x1xf32=0", "expected tensor<2x?xf32>, but got tensor<3x1xf32>"),
        ("2x2xf32=1,2,3", "expected 4 numbers"),
        ("2x1xf32=1,two", "'two' is not a value of type f32"),
        ("cut.npy", "expected 48 bytes of elements, but found 47"),
        ("huge.npy", "too large"),
        ("1,2", "neither a file nor a literal"),
        ("a.mlir", "not a .npy file"),
        ("missing.npy", "cannot read 'missing.npy'"),
    ] {
        call(&scratch, &format!("same --input {input}")).exits(1).says("argument 0 (%matrix) of @same").says(message);
    }
    call(&scratch, "same").exits(1).says("argument 0 (%matrix) of type tensor<2x?xf32> is missing");
    call(&scratch, "fails --input f32=1").exits(1).says("there is no argument 0");
    call(&scratch, "sqaure").exits(1).says("did you mean 'square'?");
    scratch.rilm(&["run", "a.mlir"]).exits(1).says("--function: same, kinds, square, fails");
}

#[test]
fn a_failed_run_leaves_its_output_as_it_was() {
    let scratch = scratch();
    scratch.write("out.npy", "before");
    for device in ["cpu", "interp"] {
        call(&scratch, &format!("fails --device {device} --output out.npy"))
            .exits(1)
            .says("assertion failed: on purpose");
    }
    assert_eq!(scratch.read("out.npy"), "before");
}

#[test]
fn a_benchmark_gives_rates_for_dynamic_shapes() {
    call(&scratch(), "square --input 1000xf32=2 --benchmark").exits(0).says("median of").says("GB/s").says("GFLOP/s");
}

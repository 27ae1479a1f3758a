//! Sparse tensors give what dense ones give, and come from and go to files.

use proptest::prelude::*;

use crate::random_programs::{config, run};
use crate::support::Scratch;

const FORMATS: &[&str] = &[
    "i : dense, j : compressed",
    "j : dense, i : compressed",
    "i : compressed, j : compressed",
    "j : compressed, i : compressed",
    "i : compressed, j : dense",
    "j : dense, i : dense",
    "i : dense, j : loose_compressed",
    "i : compressed(nonunique), j : singleton",
    "j : compressed(nonunique, nonordered), i : singleton(nonordered, soa)",
    "i floordiv 3 : dense, j floordiv 3 : compressed, i mod 3 : dense, j mod 3 : dense",
];
const OPS: &[&str] = &["addi", "subi", "muli", "muli", "andi", "ori", "xori", "maxsi", "minsi"];
const SUBSCRIPTS: &[&str] = &["i, j", "j, i", "i, k", "k, j", "j, k", "k, k"];
const DENSE: &str = "tensor<9x9xi32>";

fn matrix_type(format: Option<&str>) -> String {
    format.map_or(DENSE.to_owned(), |levels| {
        format!("tensor<9x9xi32, #sparse_tensor.encoding<{{map = (i, j) -> ({levels}), posWidth = 8}}>>")
    })
}

#[derive(Debug)]
struct Kernel {
    /// The format, subscripts and elements of each input.
    inputs: Vec<(Option<&'static str>, &'static str, Vec<i32>)>,
    output: Option<&'static str>,
    /// Each op, and its operands among the values so far.
    steps: Vec<(&'static str, [usize; 2])>,
    /// The op that takes in the accumulator, and whether that is its first operand.
    reduction: Option<(&'static str, bool)>,
}

fn kernels() -> impl Strategy<Value = Kernel> {
    let format = || prop::option::weighted(0.8, prop::sample::select(FORMATS));
    let elements = prop::collection::vec(prop_oneof![2 => Just(0), 1 => -4..5], 81);
    let inputs = prop::collection::vec((format(), prop::sample::select(SUBSCRIPTS), elements), 1..4);
    let steps = prop::collection::vec((prop::sample::select(OPS), any::<[usize; 2]>()), 1..5);
    let reduction = prop::option::of((prop::sample::select(OPS), any::<bool>()));
    (inputs, format(), steps, reduction).prop_map(|(inputs, output, steps, reduction)| Kernel {
        inputs,
        output,
        steps,
        reduction,
    })
}

impl Kernel {
    fn body(&self) -> String {
        let mut values: Vec<_> = (0..self.inputs.len()).map(|input| format!("%a{input}")).collect();
        let mut text = format!("^bb0({}: i32, %x: i32):\n", values.join(": i32, "));
        values.extend([values.clone(), vec!["%zero".into(), "%two".into()]].concat());
        for (step, (op, picks)) in self.steps.iter().enumerate() {
            let [x, y] = picks.map(|pick| &values[pick % values.len()]);
            text +=
                &format!("%v{step} = arith.{op} {}, {y} : i32\n", if step > 0 { &values[values.len() - 1] } else { x });
            values.push(format!("%v{step}"));
        }
        let last = &values[values.len() - 1];
        text + &match self.reduction {
            Some((op, true)) => format!("%y = arith.{op} %x, {last} : i32\nlinalg.yield %y : i32"),
            Some((op, false)) => format!("%y = arith.{op} {last}, %x : i32\nlinalg.yield %y : i32"),
            None => format!("linalg.yield {last} : i32"),
        }
    }

    fn program(&self, is_sparse: bool) -> String {
        let ty = |format: Option<&str>| matrix_type(format.filter(|_| is_sparse));
        let mut text =
            format!("func.func @main() -> {DENSE} {{\n%zero = arith.constant 0 : i32\n%two = arith.constant 2 : i32\n");
        let reduces = self.reduction.is_some() && self.inputs.iter().any(|input| input.1.contains('k'));
        let (loops, kinds) = if reduces { ("i, j, k", r#", "reduction""#) } else { ("i, j", "") };
        let (mut maps, mut names, mut types) = (String::new(), Vec::new(), Vec::new());
        for (input, (format, subscripts, elements)) in self.inputs.iter().enumerate() {
            let rows: Vec<_> = elements.chunks(9).collect();
            text += &format!("%d{input} = arith.constant dense<{rows:?}> : {DENSE}\n");
            text += &format!("%s{input} = sparse_tensor.convert %d{input} : {DENSE} to {}\n", ty(*format));
            maps +=
                &format!("affine_map<({loops}) -> ({})>, ", subscripts.replace('k', if reduces { "k" } else { "i" }));
            names.push(format!("%s{input}"));
            types.push(ty(*format));
        }
        let (names, types, result, body) = (names.join(", "), types.join(", "), ty(self.output), self.body());
        format!(
            r#"{text}%empty = tensor.empty() : {result}
            %init = linalg.fill ins(%zero : i32) outs(%empty : {result}) -> {result}
            %r = linalg.generic {{indexing_maps = [{maps}affine_map<({loops}) -> (i, j)>],
                iterator_types = ["parallel", "parallel"{kinds}]}} ins({names} : {types}) outs(%init : {result}) {{
              {body}
            }} -> {result}
            %dense = sparse_tensor.convert %r : {result} to {DENSE}
            return %dense : {DENSE}
            }}"#
        )
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn random_kernels_in_random_formats_give_the_dense_result(kernel in kernels()) {
        let (expected, sparse) = (run(&kernel.program(false), "interp"), kernel.program(true));
        let loops = Scratch::with(&[]).rilm_with_input(&["opt", "--sparsification"], &sparse).exits(0).stdout;
        prop_assert_eq!(&run(&sparse, "cpu"), &expected);
        prop_assert_eq!(&run(&loops, "interp"), &expected);
    }
}

const IDENTITY: &str =
    "!t = tensor<?x?xf64, #sparse_tensor.encoding<{map = (i, j) -> (j : compressed, i : compressed)}>>
func.func @main(%a: !t) -> !t { return %a : !t }";

#[test]
fn a_huge_symmetric_matrix_is_read_and_written_entry_by_entry() {
    let file = "%%MatrixMarket MATRIX Coordinate Real Symmetric\r\n% note\r\n9000000000 9000000000 3\r\n7 2 1.5\r\n1 1 4\r\n7 2 1\r\n";
    let scratch = Scratch::with(&[("f.mlir", IDENTITY), ("a.mtx", file)]);
    for device in ["cpu", "interp"] {
        scratch.rilm(&["run", "f.mlir", "--device", device, "--input", "a.mtx", "--output", "b.mtx"]).exits(0);
        let expected =
            "%%MatrixMarket matrix coordinate real general\n9000000000 9000000000 3\n1 1 4\n2 7 2.5\n7 2 2.5\n";
        assert_eq!(scratch.read("b.mtx"), expected);
    }
}

#[test]
fn frostt_needs_no_header_and_a_sparse_result_is_printed_in_it() {
    let scratch = Scratch::with(&[("f.mlir", IDENTITY), ("a.tns", "# note\n3 1 0.5\n1 2 -2\n")]);
    let printed = scratch.rilm(&["run", "f.mlir", "--input", "a.tns"]).exits(0).stdout;
    assert_eq!(printed, "# extended FROSTT format\n2 2\n3 2\n1 2 -2\n3 1 0.5\n");
}

#[test]
fn a_bad_file_gets_its_line_and_the_cause() {
    for (entries, message) in [
        ("2 2 1\n3 1 1.0\n", "line 3: the coordinate 3 is not between 1 and 2"),
        ("2 2 2\n1 1 1.0\n", "line 3: the file ends after 1 of 2 entries"),
        ("2 2 1\n1 1 one\n", "line 3: expected a number, but found 'one'"),
        ("2 2\n", "line 2: expected 3 numbers, but found 2"),
    ] {
        let file = format!("%%MatrixMarket matrix coordinate real general\n{entries}");
        let scratch = Scratch::with(&[("f.mlir", IDENTITY), ("a.mtx", &file)]);
        scratch.rilm(&["run", "f.mlir", "--input", "a.mtx"]).exits(1).says(message);
    }
}

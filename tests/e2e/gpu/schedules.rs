//! Each way of mapping a kernel, on static and dynamic shapes, held to what the CPU gives.

use itertools::Itertools;

use super::{build_and_validate, results, run_with_host};
use crate::support::Scratch;

/// The operands' subscripts, the output's last; the sizes of the loops `a`, `b` and so on; and the op that combines the
/// product of the inputs with the output. A capital is a reversed loop, and two letters are a sliding window.
struct Case {
    operands: &'static str,
    sizes: &'static [usize],
    element: &'static str,
    combine: &'static str,
}

const fn case(operands: &'static str, sizes: &'static [usize], element: &'static str, combine: &'static str) -> Case {
    Case { operands, sizes, element, combine }
}

const CASES: &[Case] = &[
    case("a B, a b, a b", &[5, 24], "f32", "addf"),
    case("a b, b, a b", &[7, 9], "f64", "subf"),
    case("a B c, a b c, a b c", &[3, 11, 3], "i8", "addi"),
    case("b a, a b, a b", &[37, 70], "f32", "addf"),
    case("a c b, a b c, a b c", &[2, 64, 32], "i64", "xori"),
    case("a c, c b, a b", &[70, 45, 37], "f32", "addf"),
    case("a b d, a c d, a b c", &[2, 16, 64, 32], "i16", "subi"),
    case("a bd ce f, d e f g, a b c g", &[2, 6, 5, 3, 2, 4, 17], "f32", "addf"),
    case("a b, a b, a", &[5, 700], "f32", "addf"),
    case("a b, b, a", &[3, 129], "f16", "maximumf"),
    case("b a, a, a", &[300, 70], "i32", "minsi"),
    case("a, A, ", &[50_000], "i32", "addi"),
    case("a b, a b, a", &[9, 100], "i1", "xori"),
];

/// Longer than lavapipe lets a thread's loops be, and with more workgroups than a row of the grid holds.
const LARGE: &[Case] = &[
    case("a b, b, a", &[2, 70_001], "i32", "subi"),
    case("b c, b c, a", &[2, 3, 30_000], "i32", "subi"),
    case("a b, b, a", &[66_000, 64], "i32", "addi"),
];

impl Case {
    fn subscripts(&self) -> Vec<Vec<&str>> {
        self.operands.split(',').map(|operand| operand.split_whitespace().collect()).collect()
    }

    fn size(&self, subscript: &str) -> usize {
        subscript.bytes().map(|letter| self.sizes[usize::from(letter.to_ascii_lowercase() - b'a')] - 1).sum::<usize>()
            + 1
    }

    fn ty(&self, subscripts: &[&str], is_dynamic: bool) -> String {
        let dim = |subscript: &&str| if is_dynamic { "?x".to_owned() } else { format!("{}x", self.size(subscript)) };
        format!("tensor<{}{}>", subscripts.iter().map(dim).format(""), self.element)
    }

    /// Small integers, so that any order of summing gives the same result.
    fn operand(&self, name: &str, subscripts: &[&str], is_dynamic: bool) -> String {
        let (ty, element, rank) = (self.ty(subscripts, is_dynamic), self.element, subscripts.len());
        let (mut text, dims) = (String::new(), (0..rank).map(|dim| format!("d{dim}")).join(", "));
        let mut body = format!("%h0 = arith.constant {} : i32\n", name.bytes().last().unwrap());
        for (dim, subscript) in subscripts.iter().enumerate() {
            text += &format!("%{name}_c{dim} = arith.constant {} : index\n", self.size(subscript));
            text += &format!("%{name}_s{dim} = arith.addi %{name}_c{dim}, %zero : index\n");
            body += &format!(
                "%i{dim} = linalg.index {dim} : index\n%w{dim} = arith.index_cast %i{dim} : index to i32\n\
                 %x{dim} = arith.xori %h{dim}, %w{dim} : i32\n%h{} = arith.muli %x{dim}, %prime : i32\n",
                dim + 1
            );
        }
        let convert = match element {
            "i32" => "bitcast",
            "i64" => "extsi",
            _ if element.starts_with('i') => "trunci",
            _ => "sitofp",
        };
        let sizes = (0..rank).filter(|_| is_dynamic).map(|dim| format!("%{name}_s{dim}")).join(", ");
        text + &format!(
            "%{name}_e = tensor.empty({sizes}) : {ty}\n%{name}_f = linalg.generic \
             {{indexing_maps = [affine_map<({dims}) -> ({dims})>], iterator_types = {:?}}} outs(%{name}_e : {ty}) {{\n\
             ^bb0(%old: {element}):\n{body}%top = arith.shrsi %h{rank}, %shift : i32\n\
             %new = arith.{convert} %top : i32 to {element}\nlinalg.yield %new : {element}\n}} -> {ty}\n\
             %{name} = util.optimization_barrier %{name}_f : {ty}\n",
            vec!["parallel"; rank]
        )
    }

    /// Defines `%rNUMBER`, and returns the text with that value's type.
    fn text(&self, number: usize, is_dynamic: bool) -> (String, String) {
        let (operands, element) = (self.subscripts(), self.element);
        let letters = (b'a'..).take(self.sizes.len()).map(char::from).collect_vec();
        let subscript = |it: &&str| match it.chars().all(char::is_uppercase) {
            true => format!("{} - {}", self.size(it) - 1, it.to_lowercase()),
            false => it.chars().join(" + "),
        };
        let map = |it: &Vec<&str>| {
            format!("affine_map<({}) -> ({})>", letters.iter().join(", "), it.iter().map(subscript).join(", "))
        };
        let kind = |letter: &char| if operands[2].contains(&&*letter.to_string()) { "parallel" } else { "reduction" };
        let [x, y, out] = [0, 1, 2].map(|at| self.ty(&operands[at], is_dynamic));
        let inputs = (0..3).map(|at| self.operand(&format!("t{number}_{at}"), &operands[at], is_dynamic)).join("");
        let multiply = if element.starts_with('f') { "mulf" } else { "muli" };
        let generic = format!(
            "%r{number} = linalg.generic {{indexing_maps = [{}], iterator_types = {:?}}} \
             ins(%t{number}_0, %t{number}_1 : {x}, {y}) outs(%t{number}_2 : {out}) {{\n\
             ^bb0(%x: {element}, %y: {element}, %old: {element}):\n%term = arith.{multiply} %x, %y : {element}\n\
             %new = arith.{} %term, %old : {element}\nlinalg.yield %new : {element}\n}} -> {out}\n",
            operands.iter().map(map).join(", "),
            letters.iter().map(kind).collect_vec(),
            self.combine
        );
        (inputs + &generic, out)
    }
}

fn program(cases: &[Case], is_dynamic: bool) -> Scratch {
    let (texts, types): (Vec<_>, Vec<_>) =
        cases.iter().enumerate().map(|(number, case)| case.text(number, is_dynamic)).unzip();
    let (types, values) = (types.join(", "), (0..cases.len()).map(|number| format!("%r{number}")).join(", "));
    let text = format!(
        "func.func @main(%zero: index) -> ({types}) {{\n%prime = arith.constant -1640531535 : i32\n\
         %shift = arith.constant 29 : i32\n{}return {values} : {types}\n}}\n",
        texts.concat()
    );
    Scratch::with(&[("program.mlir", &text)])
}

/// The elements of each result.
fn run(scratch: &Scratch, cases: &[Case], device: &str) -> Vec<Vec<f64>> {
    let files = (0..cases.len()).map(|number| format!("{device}{number}.npy")).collect_vec();
    let outputs = files.iter().flat_map(|file| ["--output", file.as_str()]);
    let arguments = ["run", "program.mlir", "--device", device, "--input", "index=0"].into_iter().chain(outputs);
    scratch.rilm(&arguments.collect_vec()).exits(0);
    let elements = |file: &String| {
        let tensor = rilm_runtime::npy::read(&std::fs::read(scratch.path(file)).unwrap()).unwrap();
        let element = |bits| rilm_ir::Attr::from_bits(bits, tensor.element());
        tensor.iter().map(element).map(|it| it.as_float().or(it.as_int().map(|it| it as f64)).unwrap()).collect_vec()
    };
    files.iter().map(elements).collect()
}

#[track_caller]
fn assert_agrees_with_the_cpu(scratch: &Scratch, cases: &[Case], found: &[Vec<f64>]) {
    for ((case, found), wanted) in cases.iter().zip_eq(found).zip(run(scratch, cases, "cpu")) {
        assert!(*found == wanted, "{} on {:?} of {}", case.operands, case.sizes, case.element);
    }
}

#[test]
fn vulkan_agrees_with_the_cpu() {
    for (cases, is_dynamic) in [CASES, LARGE].into_iter().cartesian_product([false, true]) {
        let scratch = program(cases, is_dynamic);
        assert_agrees_with_the_cpu(&scratch, cases, &run(&scratch, cases, "vulkan"));
    }
}

#[test]
fn built_modules_are_valid_and_run_from_their_description() {
    for (is_dynamic, host) in [(false, "opencl"), (true, "vulkan")] {
        let scratch = program(CASES, is_dynamic);
        ["vulkan", "opencl", "cuda"].into_iter().for_each(|target| build_and_validate(&scratch, target));
        assert_agrees_with_the_cpu(
            &scratch,
            CASES,
            &results(&run_with_host(&scratch, host, "main", &["0"]).exits(0).stdout),
        );
    }
}

#[test]
fn random_kernels_agree_with_plain_loops() {
    let scratch = crate::cpu::random_kernels(7, 6_000);
    scratch.rilm(&["run", "kernels.mlir", "--function", "main", "--device", "vulkan"]).exits(0).says("agreed");
}

//! Random kernels, each held to the same `linalg.generic` run as plain loops, on every family of processors.

use itertools::Itertools;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::{Outcome, Scratch};

const KERNELS: usize = 40;
const SIZES: [usize; 14] = [1, 2, 3, 3, 4, 5, 8, 9, 16, 17, 33, 64, 130, 1031];
const MOST_POINTS: usize = 300_000;

/// A call in its body makes a generic run in order.
const IN_ORDER: &str = "func.call @in_order() : () -> ()";

struct Generator {
    random: TestRng,
    sizes: Vec<usize>,
    element: &'static str,
    is_dynamic: bool,
    most_points: usize,
}

struct Operand {
    subscripts: Vec<String>,
    shape: Vec<usize>,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// An operand over these loops. One that is `warped` may be reversed, strided, or a sliding window.
    fn operand(&mut self, mut loops: Vec<usize>, warped: bool) -> Operand {
        let turn = self.below(2 * loops.len() + 1).min(loops.len());
        loops.rotate_left(turn);
        let subscript = |dim: usize| {
            let (other, kind) = (self.below(self.sizes.len()), if warped { self.below(8) } else { 3 });
            match (kind, self.sizes[dim]) {
                (0, size) => (format!("{} - d{dim}", size - 1), size),
                (1, size) => (format!("d{dim} * 2"), 2 * size),
                (2, size) if self.sizes[other] < 10 => (format!("d{dim} + d{other}"), size + self.sizes[other]),
                (_, size) => (format!("d{dim}"), size),
            }
        };
        let (subscripts, shape) = loops.into_iter().map(subscript).unzip();
        Operand { subscripts, shape }
    }

    fn memref(&self, operand: &Operand) -> String {
        let dims = operand.shape.iter().map(|size| if self.is_dynamic { "?x".to_owned() } else { format!("{size}x") });
        format!("memref<{}{}>", dims.format(""), self.element)
    }

    /// The last operand is the output. In the body, the elements are `%a0`, `%a1` and so on.
    fn generic(&self, operands: &[(&str, &Operand)], kinds: &[&str], body: &str) -> String {
        let dims = (0..kinds.len()).map(|dim| format!("d{dim}")).join(", ");
        let maps =
            operands.iter().map(|(_, it)| format!("affine_map<({dims}) -> ({})>", it.subscripts.join(", "))).join(", ");
        let list = |keyword, part: &[(&str, &Operand)]| match part {
            [] => String::new(),
            _ => format!(
                "{keyword}({} : {})",
                part.iter().map(|it| it.0).join(", "),
                part.iter().map(|it| self.memref(it.1)).join(", ")
            ),
        };
        let (inputs, output) = operands.split_at(operands.len() - 1);
        let arguments = (0..operands.len()).map(|position| format!("%a{position}: {}", self.element)).join(", ");
        let (inputs, output, element) = (list("ins", inputs), list("outs", output), self.element);
        format!(
            "linalg.generic {{indexing_maps = [{maps}], iterator_types = {kinds:?}}} {inputs} {output} {{\n\
             ^bb0({arguments}):\n{body}\nlinalg.yield %result : {element}\n}}\n"
        )
    }

    /// Runs the body in order on each element of memrefs of this shape.
    fn each_element(&self, names: &[&str], shape: &[usize], body: &str) -> String {
        let plain =
            Operand { subscripts: (0..shape.len()).map(|dim| format!("d{dim}")).collect(), shape: shape.to_vec() };
        let operands = names.iter().map(|&name| (name, &plain)).collect_vec();
        self.generic(&operands, &vec!["parallel"; shape.len()], &format!("{IN_ORDER}\n{body}"))
    }

    /// Small integers, so that any order of summing gives the same result.
    fn allocate(&self, name: &str, operand: &Operand, seed: usize) -> String {
        let sizes = operand.shape.iter().filter(|_| self.is_dynamic).map(|size| format!("%size{size}")).join(", ");
        let convert = if self.element.starts_with('f') { "sitofp" } else { "trunci" };
        let body =
            format!("%next = func.call @next() : () -> i64\n%result = arith.{convert} %next : i64 to {}", self.element);
        let fill = self.each_element(&[name], &operand.shape, &body);
        format!(
            "{name} = memref.alloc({sizes}) : {}\nfunc.call @seed(%size{seed}) : (index) -> ()\n{fill}",
            self.memref(operand)
        )
    }

    fn kernel(&mut self, number: usize) -> String {
        self.sizes = vec![self.most_points + 1];
        while self.sizes.iter().product::<usize>() > self.most_points {
            self.sizes = (0..=self.below(4)).map(|_| self.pick(&SIZES)).collect();
        }
        (self.element, self.is_dynamic) = (self.pick(&["f32", "f32", "f64", "i8", "i16", "i32"]), self.below(3) == 0);
        let (loops, element) = (0..self.sizes.len(), self.element);
        let kinds = loops.clone().map(|_| self.pick(&["parallel", "parallel", "reduction"])).collect_vec();
        let (some, others): (Vec<_>, Vec<_>) =
            loops.clone().partition(|&dim| kinds[dim] == "reduction" || self.below(2) == 0);
        let reductions = loops.clone().filter(|&dim| kinds[dim] == "reduction").collect_vec();
        let (x, y) = (self.operand(some, true), self.operand([others, reductions].concat(), false));
        let out = self.operand(loops.filter(|&dim| kinds[dim] == "parallel").collect(), false);
        let [multiply, add, max, subtract, equal] = match element.starts_with('f') {
            true => ["mulf", "addf", "maximumf", "subf", "cmpf oeq,"],
            false => ["muli", "addi", "maxsi", "subi", "cmpi eq,"],
        };
        let combine = self.pick(&[add, add, max, subtract]);
        let body =
            format!("%term = arith.{multiply} %a0, %a1 : {element}\n%result = arith.{combine} %term, %a2 : {element}");
        let compare = format!(
            "%same = arith.{equal} %a0, %a1 : {element}\ncf.assert %same, \"kernel {number}\"\n%result = arith.select %same, %a0, %a1 : {element}"
        );
        let sizes = x.shape.iter().chain(&y.shape).chain(&out.shape).chain(&[1, 2, 3]).unique();
        let sizes = sizes.map(|size| format!("%size{size} = arith.constant {size} : index\n")).join("");
        let parts = [
            sizes,
            self.allocate("%x", &x, 1),
            self.allocate("%y", &y, 2),
            self.allocate("%fast", &out, 3),
            self.allocate("%slow", &out, 3),
            self.generic(&[("%x", &x), ("%y", &y), ("%fast", &out)], &kinds, &body),
            self.generic(&[("%x", &x), ("%y", &y), ("%slow", &out)], &kinds, &format!("{IN_ORDER}\n{body}")),
            self.each_element(&["%fast", "%slow"], &out.shape, &compare),
        ];
        format!("func.func private @kernel{number}() {{\n{}return\n}}\n", parts.concat())
    }
}

pub(crate) fn random_kernels(seed: u8, most_points: usize) -> Scratch {
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut generator = Generator { random, sizes: Vec::new(), element: "", is_dynamic: false, most_points };
    let kernels = (0..KERNELS).map(|number| generator.kernel(number)).join("");
    let calls = (0..KERNELS).map(|number| format!("call @kernel{number}() : () -> ()\n")).join("");
    let source = format!(
        "{}{kernels}func.func @main() {{\n{calls}vector.print str \"agreed\"\nreturn\n}}",
        include_str!("numbers.mlir")
    );
    let main = "void _mlir_ciface_main(void);\nint main(void) { _mlir_ciface_main(); }";
    Scratch::with(&[("kernels.mlir", &source), ("main.c", main)])
}

/// The tiles of any processor run on the host.
#[test]
fn kernels_agree_with_plain_loops() {
    for (seed, cpu) in (1..).zip(["x86-64", "x86-64-v3", "x86-64-v4"]) {
        let scratch = random_kernels(seed, MOST_POINTS);
        scratch
            .rilm(&["opt", "kernels.mlir", &format!("--cpu-vectorize-kernels=cpu={cpu}"), "-o", "tiled.mlir"])
            .exits(0);
        scratch.rilm(&["run", "tiled.mlir", "--function", "main"]).exits(0).says("agreed");
    }
}

#[test]
fn kernels_agree_with_plain_loops_on_aarch64() {
    let scratch = random_kernels(0, MOST_POINTS);
    scratch.rilm(&["build", "kernels.mlir", "--triple", "aarch64-linux-gnu", "-o", "kernels.so"]).exits(0);
    Outcome::of(scratch.command("aarch64-linux-gnu-gcc").args(["main.c", "./kernels.so", "-o", "main"])).exits(0);
    Outcome::of(scratch.command("qemu-aarch64").args(["-L", "/usr/aarch64-linux-gnu", "./main"]))
        .exits(0)
        .says("agreed");
}

//! The expansions of math functions agree with the evaluator, which computes in f64.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rilm_ir::{FloatKind, Type};
use rilm_runtime::{Tensor, npy};

use crate::support::Scratch;

const FUNCTIONS: &[&str] = &[
    "acos %x",
    "acosh %x",
    "asin %x",
    "asinh %x",
    "atan %x",
    "atanh %x",
    "cbrt %x",
    "cos %x",
    "cosh %x",
    "erf %x",
    "erfc %x",
    "exp %x",
    "exp2 %x",
    "expm1 %x",
    "log %x",
    "log10 %x",
    "log1p %x",
    "log2 %x",
    "round %x",
    "rsqrt %x",
    "sin %x",
    "sinh %x",
    "tan %x",
    "tanh %x",
    "atan2 %x, %y",
    "copysign %x, %y",
    "powf %x, %y",
    "sin %y",
];
const SPECIAL: [f64; 14] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -3.0, 88.7, 709.7, 1e-45, 5e-324, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
const COUNT: usize = 3001;

/// Every pair of special values, then numbers of moderate size, then any bit patterns.
fn arguments(kind: FloatKind) -> [Vec<u128>; 2] {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    [1, SPECIAL.len()].map(|period| {
        let argument = |at: usize| {
            let (bits, size) = (random.next_u64(), [1e-3, 1.0, 4.0, 100.0][at % 4]);
            kind.encode(match at {
                _ if at < SPECIAL.len().pow(2) => SPECIAL[at / period % SPECIAL.len()],
                ..2000 => bits as i64 as f64 / i64::MAX as f64 * size,
                _ => kind.decode(bits.into()),
            })
        };
        (0..COUNT).map(argument).collect()
    })
}

/// One function that returns each of [`FUNCTIONS`].
fn program(kind: FloatKind) -> String {
    let ty = format!("tensor<{COUNT}x{}>", kind.name());
    let body: String = FUNCTIONS.iter().enumerate().map(|(at, call)| format!("%{at} = math.{call} : {ty}\n")).collect();
    let (types, results) = (vec![&*ty; FUNCTIONS.len()].join(", "), (0..FUNCTIONS.len()).map(|at| format!("%{at}")));
    let results = results.collect::<Vec<_>>().join(", ");
    format!("func.func @main(%x: {ty}, %y: {ty}) -> ({types}) {{\n{body}return {results} : {types}\n}}")
}

fn results(program: &str, device: &str, kind: FloatKind) -> Vec<Tensor> {
    let scratch = Scratch::with(&[("a.mlir", program)]);
    for (name, bits) in ["x", "y"].into_iter().zip(arguments(kind)) {
        let tensor = Tensor::from_bits(Type::float(kind), &[COUNT as i64], bits).unwrap();
        npy::write(&tensor, std::fs::File::create(scratch.path(name)).unwrap()).unwrap();
    }
    let outputs: String = (0..FUNCTIONS.len()).map(|at| format!(" --output {at}")).collect();
    let line = format!("run a.mlir --device {device} --input x --input y{outputs}");
    scratch.rilm(&line.split(' ').collect::<Vec<_>>()).exits(0);
    (0..FUNCTIONS.len()).map(|at| npy::read(&std::fs::read(scratch.path(&at.to_string())).unwrap()).unwrap()).collect()
}

/// Neighbouring floats of one sign have neighbouring bits, and the two zeros are far apart.
fn assert_within(ulps: u128, kind: FloatKind, expanded: &str) {
    let (found, wanted, [x, y]) =
        (results(expanded, "cpu", kind), results(&program(kind), "interp", kind), arguments(kind));
    for ((call, found), wanted) in FUNCTIONS.iter().zip(found).zip(wanted) {
        for (at, (found, wanted)) in found.iter().zip(wanted.iter()).enumerate() {
            let [x, y, got, right] = [x[at], y[at], found, wanted].map(|bits| kind.decode(bits));
            let agrees = if right.is_nan() { got.is_nan() } else { found.abs_diff(wanted) <= ulps && !got.is_nan() };
            assert!(agrees, "{call} at x = {x:e}, y = {y:e} is {got:e}, not {right:e}");
        }
    }
}

#[test]
fn every_function_is_within_4_ulp() {
    for kind in [FloatKind::F32, FloatKind::F64] {
        assert_within(4, kind, &program(kind));
    }
}

#[test]
fn the_forms_for_gpus_need_no_fused_multiply_add() {
    let arguments = ["opt", "--convert-elementwise-to-linalg", "--expand-math=gpu"];
    let expanded = Scratch::with(&[]).rilm_with_input(&arguments, &program(FloatKind::F32)).exits(0).stdout;
    assert!(!expanded.contains("f64") && !expanded.contains("i64"));
    let unfused = |line: &str| match line.split([' ', ',']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        [result, "=", "math.fma", a, b, c, ..] => {
            let product = result.replace('%', "%product");
            format!("{product} = arith.mulf {a}, {b} : f32\n{result} = arith.addf {product}, {c} : f32\n")
        }
        _ => format!("{line}\n"),
    };
    assert_within(64, FloatKind::F32, &expanded.lines().map(unfused).collect::<String>());
}

//! Every arithmetic op on the edge values of every type, held to the evaluator bit for bit.

use itertools::Itertools;

use super::build_and_validate;
use crate::support::Scratch;

/// A function that applies each body to all pairs of the values. A body defines `%r`, of its type, from `%x` and `%y`.
fn program(ty: &str, values: &[String], bodies: &[(String, String)]) -> Scratch {
    let count = values.len();
    let generic = |(number, (body, result)): (usize, &(String, String))| {
        let out = format!("tensor<{count}x{count}x{result}>");
        let text = format!(
            "%e{number} = tensor.empty() : {out}\n%r{number} = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i)>, \
             affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\"]}} \
             ins(%values, %values : tensor<{count}x{ty}>, tensor<{count}x{ty}>) outs(%e{number} : {out}) {{\n\
             ^bb0(%x: {ty}, %y: {ty}, %old: {result}):\n{body}\nlinalg.yield %r : {result}\n}} -> {out}\n"
        );
        (text, out)
    };
    let (texts, types): (Vec<_>, Vec<_>) = bodies.iter().enumerate().map(generic).unzip();
    let (types, results) = (types.join(", "), (0..bodies.len()).map(|number| format!("%r{number}")).join(", "));
    let text = format!(
        "func.func @main() -> ({types}) {{\n%values = util.unfoldable_constant dense<[{}]> : tensor<{count}x{ty}>\n\
         {}return {results} : {types}\n}}\n",
        values.join(", "),
        texts.concat()
    );
    Scratch::with(&[("program.mlir", &text)])
}

fn assert_agrees(ty: &str, values: &[String], bodies: &[(String, String)]) {
    let scratch = program(ty, values, bodies);
    let run =
        |device| scratch.rilm(&["run", "program.mlir", "--device", device]).exits(0).stdout.replace("-nan", "nan");
    let (found, wanted) = (run("vulkan"), run("interp"));
    for ((body, _), (found, wanted)) in bodies.iter().zip_eq(found.lines().zip_eq(wanted.lines())) {
        assert_eq!(found, wanted, "{body}");
    }
    ["vulkan", "opencl", "cuda"].into_iter().for_each(|target| build_and_validate(&scratch, target));
}

fn integer_bodies(width: u32) -> Vec<(String, String)> {
    let (ty, mut bodies) = (format!("i{width}"), Vec::new());
    let mut add = |body: String, result: &str| bodies.push((body, result.to_owned()));
    for op in ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"] {
        add(format!("%r = arith.{op} %x, %y : {ty}"), &ty);
    }
    for predicate in ["ne", "slt", "uge"] {
        add(format!("%r = arith.cmpi {predicate}, %x, %y : {ty}"), "i1");
    }
    for op in ["math.absi", "math.ctlz", "math.cttz", "math.ctpop"] {
        add(format!("%r = {op} %x : {ty}"), &ty);
    }
    for op in ["mulsi_extended", "mului_extended"] {
        add(format!("%low, %r = arith.{op} %x, %y : {ty}"), &ty);
    }
    add(format!("%low, %r = arith.addui_extended %x, %y : {ty}, i1"), "i1");
    for (op, to) in [
        ("sitofp", "f64"),
        ("uitofp", "f32"),
        ("sitofp", "bf16"),
        ("uitofp", "bf16"),
        ("index_cast", "index"),
        ("index_castui", "index"),
    ] {
        add(format!("%r = arith.{op} %x : {ty} to {to}"), to);
    }
    if width == 1 {
        return bodies;
    }
    // Neither 0 nor -1, and less than the width.
    let safe = format!(
        "%two = arith.constant 2 : {ty}\n%even = arith.constant -2 : {ty}\n%three = arith.constant 3 : {ty}\n\
         %some = arith.ori %y, %two : {ty}\n%divisor = arith.andi %some, %even : {ty}\n%count = arith.andi %y, %three : {ty}\n"
    );
    for op in ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"] {
        add(format!("{safe}%r = arith.{op} %x, %divisor : {ty}"), &ty);
    }
    for op in ["shli", "shrsi", "shrui"] {
        add(format!("{safe}%r = arith.{op} %x, %count : {ty}"), &ty);
    }
    add(format!("%r = arith.trunci %x : {ty} to i1"), "i1");
    bodies
}

#[test]
fn integers_of_every_width_are_exact() {
    assert_agrees("i1", &["false".into(), "true".into()], &integer_bodies(1));
    for width in [8, 16, 32, 64] {
        let least = i64::MIN >> (64 - width);
        // Just past a tie of bf16, by less than f32 can tell.
        let past_tie = -(least >> 1) - (least >> 9).min(-1) + 1;
        let values = [0, 1, -1, 7, -7, least, !least, least / 3, past_tie, -past_tie].map(|value| value.to_string());
        assert_agrees(&format!("i{width}"), &values, &integer_bodies(width));
    }
}

#[test]
fn floats_keep_their_precision_and_special_values() {
    let formats = [
        ("f16", 16, "0x7C00, 0xFC00, 0x7E00, 0x0001, 0x03FF, 0x7BFF"),
        ("bf16", 16, "0x7F80, 0xFF80, 0x7FC0, 0x3F81"),
        ("f32", 32, "0x7F800000, 0xFF800000, 0x7FC00000, 1.00048828125, 65520.0"),
        ("f64", 64, "0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000, 1.00048828125001, 1.0e30"),
    ];
    for (ty, width, special) in formats {
        let values =
            format!("0.0, -0.0, 1.0, -2.5, 1.5, 0.3333, 1001.0, {special}").split(", ").map(String::from).collect_vec();
        let binary = [
            "arith.addf",
            "arith.subf",
            "arith.mulf",
            "arith.remf",
            "arith.maximumf",
            "arith.minimumf",
            "math.copysign",
        ];
        let unary = ["arith.negf", "math.absf", "math.floor", "math.round", "math.roundeven", "math.trunc"];
        let mut bodies = binary.map(|op| (format!("%r = {op} %x, %y : {ty}"), ty.to_owned())).to_vec();
        bodies.extend(unary.map(|op| (format!("%r = {op} %x : {ty}"), ty.to_owned())));
        bodies.extend(
            ["olt", "une", "one", "ueq", "ugt", "uno"]
                .map(|it| (format!("%r = arith.cmpf {it}, %x, %y : {ty}"), "i1".into())),
        );
        bodies.push((format!("%m = arith.maxnumf %x, %y : {ty}\n%r = math.absf %m : {ty}"), ty.into()));
        let conversions: &[_] = if width == 16 { &[("extf", "f64")] } else { &[("truncf", "f16"), ("truncf", "bf16")] };
        bodies
            .extend(conversions.iter().map(|&(op, to)| (format!("%r = arith.{op} %x : {ty} to {to}"), to.to_owned())));
        assert_agrees(ty, &values, &bodies);
    }
}

#[test]
fn an_index_that_outgrows_32_bits_is_not_narrowed() {
    let body = "%i = arith.index_cast %x : i32 to index\n%j = arith.index_cast %y : i32 to index\n\
                %product = arith.muli %i, %j : index\n%r = arith.cmpi sgt, %product, %j : index";
    assert_agrees("i32", &["65536", "3", "-2000000000"].map(String::from), &[(body.into(), "i1".into())]);
}

#[test]
fn complex_numbers_and_written_loops_run_in_kernels() {
    let product = "%z = complex.create %x, %y : complex<f32>\n%r = complex.mul %z, %z : complex<f32>";
    let repeated = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%n = linalg.index 0 : index\n\
                    %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %x) -> f32 {\n\
                    %is_more = arith.cmpf ogt, %sum, %y : f32\n\
                    %next = scf.if %is_more -> f32 { scf.yield %sum : f32 } else { %more = arith.addf %sum, %y : f32\nscf.yield %more : f32 }\n\
                    scf.yield %next : f32 }";
    let bodies = [(product.into(), "complex<f32>".into()), (repeated.into(), "f32".into())];
    assert_agrees("f32", &["1.0", "-2.0", "0.5", "-8.0"].map(String::from), &bodies);
}

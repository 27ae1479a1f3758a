//! Files past the limits, what `check` reports, and what `fmt` changes.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Outcome, RILM, Scratch};

#[test]
fn bytecode_and_unmarked_utf16_are_recognised() {
    let scratch = Scratch::with(&[]);
    scratch.write("a.mlirbc", b"ML\xEFR\x0D");
    scratch.rilm(&["check", "a.mlirbc"]).exits(1).says("`mlir-opt a.mlirbc` turns it into text");
    scratch.rilm_with_input(&["check", "-"], "/\0/\0\n\0").exits(1).says("UTF-16 without a byte-order mark");
}

/// Each kind of nesting, `levels` deep.
fn nested(levels: usize) -> Vec<String> {
    let wrap = |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(levels), close.repeat(levels));
    let attr = |value: String| format!("module attributes {{a.b = {value}}} {{}}");
    let aliases: String = (0..levels).map(|level| format!("#a{} = [#a{level}]\n", level + 1)).collect();
    vec![
        wrap("module {\n", "", "}\n"),
        format!("func.func @f() {{\n{}return\n}}", wrap("scf.execute_region {\n", "", "scf.yield\n}\n")),
        attr(wrap("[", "1", "]")),
        attr(wrap("tuple<", "i1", ">")),
        attr(wrap("{a = ", "1", "}")),
        attr(wrap("!llvm.struct<(", "i1", ")>")),
        attr(wrap("!spirv.array<1 x ", "i1", ">")),
        attr(wrap("tensor<1xi1, ", "i1", ">")),
        attr(wrap("#dlti.map<\"k\" = ", "1", ">")),
        attr(format!("affine_map<(i) -> ({})>", wrap("(", "i", ")"))),
        attr(format!("loc({})", wrap("\"n\"(", "unknown", ")"))),
        format!("#a0 = 1\n{aliases}{}", attr(format!("#a{levels}"))),
    ]
}

#[test]
fn deep_nesting_works_and_deeper_gets_one_error() {
    let scratch = Scratch::with(&[]);
    for command in ["opt", "check", "fmt"] {
        for text in nested(1000) {
            scratch.rilm_with_input(&[command, "-"], &text).exits(0);
        }
        for text in nested(200_000) {
            let refusal = scratch.rilm_with_input(&[command, "-"], &text).exits(1).says("limit of 1024 levels");
            assert!(refusal.stderr.len() < 1000, "{}", refusal.stderr);
        }
    }
    scratch.write("deep.mlir", &nested(1000)[1]);
    for command in ["opt deep.mlir", "check deep.mlir deep.mlir", "build deep.mlir -o deep.so", "run deep.mlir"] {
        let script = format!("ulimit -v 1400000; exec \"$0\" {command}");
        Outcome::of(scratch.command("bash").args(["-c", &script, RILM])).exits(0);
    }
    let shape = format!("func.func private @f(tensor<{}f32>)", "1x".repeat(65));
    scratch.rilm_with_input(&["check", "-"], &shape).exits(1).says("limit of 64 dimensions");
}

#[test]
fn a_short_text_cannot_ask_for_all_memory() {
    let scratch = Scratch::with(&[]);
    let doubled = |first: &str, next: &str| {
        let levels = (0..60).map(|level| next.replace('X', &level.to_string()).replace('Y', &(level + 1).to_string()));
        scratch.rilm_with_input(&["check", "-"], &(first.to_owned() + &levels.collect::<String>()))
    };
    doubled("#a0 = 1\n", "#aY = [#aX, #aX]\n").exits(1).says("limit of 16 MiB");
    doubled("!a0 = i1\n", "!aY = tuple<!aX, !aX>\n").exits(1).says("limit of 16 MiB");
    doubled("#a0 = loc(unknown)\n", "#aY = loc(callsite(#aX at #aX))\n").exits(0);

    let wide = format!("%c = arith.constant dense<[{}1]> : tensor<5001xi16777215>", "1, ".repeat(5000));
    scratch.rilm_with_input(&["check", "-"], &wide).exits(1).says("limit of 2 GiB");
    let results = |used: u32| format!("%r:2000000000 = other.op\n%n = arith.negf %r#{used} : f32\n");
    scratch.rilm_with_input(&["check", "-"], &results(1_999_999_999)).exits(0);
    scratch.rilm_with_input(&["check", "-"], &results(2_000_000_000)).exits(1).says("invalid result number");
}

#[test]
fn a_file_cut_off_in_a_constant_gives_one_short_error() {
    let scratch = Scratch::with(&[("a.mlir", &format!("%c = arith.constant dense<\"0x{}", "AB".repeat(2 << 20)))]);
    for command in ["opt", "check"] {
        let errors = scratch.rilm(&[command, "a.mlir"]).exits(1).says("expected '\"' in string literal").stderr;
        assert!(errors.len() < 1500 && errors.matches("error").count() == 1, "{errors}");
    }
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let scratch = Scratch::with(&[("a.mlir", "module {}\n// -----\nnonsense"), ("out.mlir", "before")]);
    scratch.rilm(&["opt", "-split-input-file", "a.mlir", "-o", "out.mlir"]).exits(1);
    assert_eq!(scratch.read("out.mlir"), "before");
}

#[test]
fn check_reports_for_programs() {
    let scratch = Scratch::with(&[("sub/a.mlir", "some.op\n"), ("b.mlir", "\n%x = arith.addf %y, %y : f32")]);
    scratch.rilm(&["check", "sub"]).exits(0).says("warning[unknown-dialect]");
    scratch.rilm(&["check", "sub", "--deny-warnings"]).exits(1);
    scratch
        .rilm(&["check", "b.mlir", "--format=gnu"])
        .exits(1)
        .says("b.mlir:2:17: error: use of undeclared SSA value name");
    let report: serde_json::Value =
        serde_json::from_str(&scratch.rilm(&["check", "b.mlir", "--format=json"]).stdout).unwrap();
    assert_eq!((&report["code"], &report["range"]["end_column"]), (&"undefined-name".into(), &19.into()));
    scratch.rilm(&["check", "absent.mlir"]).exits(1).says("cannot open");
}

#[test]
fn wrong_flags_and_names_get_near_ones() {
    let scratch = Scratch::with(&[]);
    scratch.rilm(&["opt", "-split-input-fil"]).exits(2).says("'--split-input-file'");
    scratch.rilm(&["opt", "--convert-math-to-spriv"]).exits(2).says("convert-math-to-spirv");
    scratch.rilm(&["explain", "tosa.revers"]).exits(1).says("did you mean 'tosa.reverse'");
    scratch.rilm(&["explain", "tosa.reverse"]).exits(0).says("**Operands**");
}

const UNTIDY: &str = "\u{FEFF}#m=affine_map<(i)->( i )>\r
// CHECK:   kept  \r
func.func @f( %x: f32 ,%t: !a.b<1,  2> ) {   \r
       // moves\r
\t%y=arith.addf %x,\r
\t        %x   : f32  // stays\r
scf.execute_region {\r
cf.br ^next\r
      ^next:\r
some.op  %y ,%y\r
    }\r
return\r
 }\r
";
const TIDY: &str = "\u{FEFF}#m = affine_map<(i) -> (i)>\r
// CHECK:   kept  \r
func.func @f(%x: f32, %t: !a.b<1,  2>) {\r
  // moves\r
  %y = arith.addf %x,\r
          %x : f32  // stays\r
  scf.execute_region {\r
    cf.br ^next\r
  ^next:\r
    some.op  %y ,%y\r
  }\r
  return\r
}\r
";

#[test]
fn fmt_keeps_all_but_white_space() {
    let scratch = Scratch::with(&[("a.mlir", UNTIDY)]);
    std::fs::set_permissions(scratch.path("a.mlir"), std::fs::Permissions::from_mode(0o640)).unwrap();
    scratch.rilm(&["fmt", "--check", "."]).exits(1).says("a.mlir would change");
    scratch.rilm(&["fmt", "."]).exits(0);
    assert_eq!(scratch.read("a.mlir"), TIDY);
    assert_eq!(scratch.path("a.mlir").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    scratch.rilm(&["fmt", "--check", "."]).exits(0);
}

#[test]
fn fmt_leaves_alone_what_it_cannot_read() {
    let scratch = Scratch::with(&[("a.mlir", "  module { oops(\n// -----\n  module {}\n")]);
    scratch.rilm(&["fmt", "a.mlir"]).exits(1).says("a.mlir:1:17: error: cannot read this part");
    assert_eq!(scratch.read("a.mlir"), "  module { oops(\n// -----\nmodule {}\n");
}

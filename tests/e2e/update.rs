//! `rilm test --update`.

use crate::support::Scratch;

/// Updates a test, and makes sure that it passes then and needs no second update.
fn updated(test: &str) -> String {
    let scratch = Scratch::with(&[("a.mlir", test)]);
    scratch.rilm(&["test", "--update"]).exits(0).says("UPDATED: a.mlir");
    scratch.rilm(&["test", "--update"]).exits(0).says("1 passed in");
    scratch.read("a.mlir")
}

#[test]
fn checks_are_written_with_the_names_of_the_source() {
    let test = "\
// RUN: rilm opt %s | FileCheck %s

// Adds twice.
func.func @twice(%lhs: f32, %run: f32) -> f32 {
  %sum = arith.addf %lhs, %run : f32
  %total = arith.addf %sum, %sum : f32
  return %total : f32
}
";
    let checks = "\
// CHECK-LABEL: func.func @twice(
// CHECK-SAME:  %[[LHS:.*]]: f32, %[[RUN_0:.*]]: f32) -> f32 {
// CHECK-NEXT:  %[[SUM:.*]] = arith.addf %[[LHS]], %[[RUN_0]] : f32
// CHECK-NEXT:  %[[TOTAL:.*]] = arith.addf %[[SUM]], %[[SUM]] : f32
// CHECK-NEXT:  return %[[TOTAL]] : f32
// CHECK-NEXT:  }
";
    assert_eq!(updated(test), test.replace("twice.\n", &format!("twice.\n{checks}")));
}

#[test]
fn only_the_checks_that_fail_are_replaced() {
    let test = |stale: &str| {
        format!(
            "// RUN: rilm opt -split-input-file %s | FileCheck %s\r\n\
             func.func private @sound()\r\n// CHECK-LABEL: @sound\r\n\r\n{stale}func.func private @changed()\r\n"
        )
    };
    assert_eq!(updated(&test("// CHECK-LABEL: @old\r\n")), test("// CHECK-LABEL: func.func private @changed()\r\n"));
}

#[test]
fn output_that_looks_like_a_directive_stays_text() {
    let text = updated("// RUN: printf 'R\\125N: false [[a]] {{{b}}\\n' | FileCheck %s\n");
    assert!(text.ends_with("RUN{{[:]}} false {{\\[\\[}}a]] {{\\{\\{\\{}}b}}\n"), "{text}");
}

#[test]
fn expectations_are_added_corrected_and_removed() {
    let test = |first: &str, second: &str, third: &str| {
        format!(
            "// RUN: rilm opt -split-input-file -verify-diagnostics %s\n\
             func.func @a() {{\n{first}  return %x : i32\n}}\n// -----\n\
             func.func @b() {{\n  // expected-error @below {{{{{second}}}}}\n  return %y : i32\n}}\n// -----\n\
             func.func private @c(){third}\n"
        )
    };
    let message = "use of undeclared SSA value name";
    let fixed = test(&format!("  // expected-error @+1 {{{{{message}}}}}\n"), message, "");
    assert_eq!(updated(&test("", "old words", " // expected-error {{gone}}")), fixed);
}

#[test]
fn a_test_that_cannot_pass_is_left_alone() {
    let test = "// RUN: echo new | FileCheck %s\n// RUN: false\n// CHECK: old\n";
    let scratch = Scratch::with(&[("a.mlir", test)]);
    scratch.rilm(&["test", "--update"]).exits(1).says("left as it is");
    assert_eq!(scratch.read("a.mlir"), test);
}

#[test]
fn many_stale_labels_are_replaced_and_the_sound_ones_kept() {
    let function = |index: usize| {
        let label = if index.is_multiple_of(2) { format!("@f{index}(") } else { "@gone".to_owned() };
        format!("// CHECK-LABEL: {label}\nfunc.func private @f{index}()\n")
    };
    let text = updated(&format!("// RUN: rilm opt %s | FileCheck %s\n{}", (0..60).map(function).collect::<String>()));
    assert_eq!(text.matches("CHECK-LABEL: @f").count(), 30);
    assert_eq!(text.matches("CHECK-LABEL: func.func private @f").count(), 30);
}

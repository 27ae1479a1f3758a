//! What `rilm check` says of a file that is a test.

use crate::support::{Outcome, Scratch};

const FAULT: &str = "\"builtin.module\"(%absent) ({}) : (i32) -> ()\n";

fn check(text: &str) -> Outcome {
    Scratch::with(&[("a.mlir", text)]).rilm(&["check", "--deny-warnings", "--format", "gnu", "a.mlir"])
}

#[test]
fn an_expected_error_is_no_error() {
    check(FAULT).exits(1);
    check(&format!("// expected-error @+1 {{{{undeclared SSA value}}}}\n{FAULT}")).exits(0);
}

#[test]
fn other_words_leave_both_the_error_and_the_expectation() {
    check(&format!("// -----\n// expected-error @+1 {{{{other words}}}}\n{FAULT}"))
        .exits(1)
        .says("a.mlir:2:4: warning: expected error \"other words\" was not produced")
        .says("error: use of undeclared SSA value name");
}

#[test]
fn a_pass_may_meet_an_expectation() {
    let test =
        |flag| format!("// RUN: rilm opt {flag} -verify-diagnostics %s\nmodule {{}} // expected-error {{{{later}}}}\n");
    check(&test("-canonicalize")).exits(0);
    check(&test("")).exits(1).says("was not produced");
}

#[test]
fn a_misspelt_directive_is_a_warning() {
    check("// RUN: rilm opt %s | FileCheck %s\n// CHECK-LABLE: module\n")
        .exits(1)
        .says("a.mlir:2:4: warning: FileCheck ignores 'CHECK-LABLE'; did you mean 'CHECK-LABEL'?");
}

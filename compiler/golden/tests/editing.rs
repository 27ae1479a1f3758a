//! What editors get from the text of a test.

use rilm_golden::Edit;
use rilm_golden::assist::TestFile;
use rilm_golden::expected::{Expectations, Level, Reported, Severity};

const RUN: &str = "// RUN: rilm opt %s | FileCheck %s\n";

fn edited(text: &str, edits: Vec<Edit>) -> String {
    let Edit { range, replacement } = Edit::merged(text, edits).unwrap();
    [&text[..range.start], &replacement, &text[range.end..]].concat()
}

/// Each lint as its kind and the text that it marks.
fn lints(text: &str) -> Vec<String> {
    let lints = TestFile::parse(text).unwrap().lints();
    lints.into_iter().map(|lint| format!("{:?} {}", lint.kind, &text[lint.range])).collect()
}

fn error(line: usize, message: &str) -> Reported<'_> {
    Reported { severity: Severity::Error, line: Some(line), message }
}

fn complaints(text: &str, reported: &[Reported<'_>], level: Level) -> Vec<String> {
    Expectations::parse(text).verify(reported, level).into_iter().map(|mismatch| mismatch.message).collect()
}

#[test]
fn slips_in_directives_are_found_and_fixed() {
    let text = format!(
        "{RUN}// CHECK-LABLE: a\n// CHEKC: b\n// CHECK_NEXT: c\n// CHECK-next: d\n// CHECK-SAME e\n// CHECK : f\n// CHEK-NOT: g\n"
    );
    let fixes = TestFile::parse(&text).unwrap().lints().into_iter().map(|lint| lint.fix.unwrap()).collect();
    let fixed = "// CHECK-LABEL: a\n// CHECK: b\n// CHECK-NEXT: c\n// CHECK-NEXT: d\n// CHECK-SAME: e\n// CHECK: f\n// CHECK-NOT: g\n";
    assert_eq!(edited(&text, fixes), format!("{RUN}{fixed}"));
}

#[test]
fn prose_and_sound_directives_have_no_lints() {
    let body = "// TODO: more\n// CHECK lines follow.\n// Check: this\n// CHECK-COUNT-2: a\n// CHECK{LITERAL}: [[b]]\n// COM: CHECK-NXT: c\n";
    assert_eq!(lints(&format!("{RUN}{body}")), [""; 0]);
}

#[test]
fn a_prefix_without_a_run_line_is_reported_once() {
    let text = "// RUN: rilm opt %s | FileCheck %s --check-prefixes=A,B\n// A: a\n// B-NOT: b\n// OLD: c\n// OLD-NEXT: d\n// CHECK: e\n";
    assert_eq!(lints(text), ["UnusedPrefix OLD", "UnusedPrefix CHECK"]);
    assert_eq!(lints("// RUN: %check_all %s\n// OLD-NEXT: [[X]]\n"), [""; 0]);
}

#[test]
fn undefined_variables_follow_scopes_and_options() {
    let body = "// CHECK: [[A:.]] [[$B:.]] [[#%x,N:]] [[D]] [[TYPO]]\n// CHECK-LABEL: f\n// CHECK: [[A]] [[$B]] [[#max(N,@LINE)]]\n";
    let undefined = |flags| {
        lints(&format!("// RUN: FileCheck %s -DD=1 {flags}\n{body}")).join(",").replace("UndefinedVariable ", "")
    };
    assert_eq!(undefined(""), "TYPO");
    assert_eq!(undefined("--enable-var-scope"), "TYPO,A,N");
}

#[test]
fn a_use_belongs_to_the_latest_definition_of_each_run() {
    let text = "// RUN: FileCheck %s --check-prefixes=ALL,A\n// RUN: FileCheck %s --check-prefixes=ALL,B\n\
                // A: [[X:a]]\n// B: [[X:b]]\n// ALL: [[X]]\n// ALL: [[X:c]] [[X]]\n";
    let found = TestFile::parse(text).unwrap().variables();
    let like_first: Vec<_> =
        found.iter().map(|it| (&text[it.range.clone()], it.is_definition, it.binding == found[0].binding)).collect();
    assert_eq!(
        like_first,
        [("X", true, true), ("X", true, true), ("X", false, true), ("X", true, false), ("X", false, false)]
    );
    assert_eq!(found[3].binding, found[4].binding);
}

#[test]
fn passes_and_other_tools_may_produce_diagnostics() {
    let may = |run| TestFile::parse(&format!("// RUN: {run}\n")).unwrap().may_produce_other_diagnostics();
    assert!(!may("rilm opt %s -split-input-file --verify-diagnostics -o - | FileCheck %s"));
    assert!(!may("not mlir-opt %s --mlir-print-op-generic 2>&1 | rilm filecheck %s"));
    assert!(may("rilm opt %s --canonicalize -verify-diagnostics"));
    assert!(may("foo-opt %s -verify-diagnostics"));
}

#[test]
fn annotations_reach_their_lines() {
    let text = "// expected-error @below {{one}}\n// expected-error@+1{{two}}\nop // no\n\
                // expected-error-re @above {{th{{r+}}ee.}}\n// expected-error @-2 {{or vector of}}\n// expected-warning @unknown {{five}}\n";
    let mut reported =
        ["one", "two", "thrree.", "i32 or fixed-length vector of i32"].map(|message| error(3, message)).to_vec();
    reported.push(Reported { severity: Severity::Warning, line: None, message: "five" });
    assert_eq!(complaints(text, &reported, Level::All), [""; 0]);
}

#[test]
fn mismatches_are_worded_as_by_mlir_opt() {
    let (text, reported) = ("op // expected-warning {{odd}}\n", [error(1, "odd"), error(1, "other")]);
    let missing = "expected warning \"odd\" was not produced";
    let all = ["'error' diagnostic emitted when expecting a 'warning'", "unexpected error: other", missing];
    assert_eq!(complaints(text, &reported, Level::All), all);
    assert_eq!(complaints(text, &reported, Level::OnlyExpected), [missing]);
    assert_eq!(
        complaints("// expected-error-re {{a{{(}}}}", &[], Level::All),
        ["invalid regex: parentheses not balanced"]
    );
}

#[test]
fn repairs_keep_other_annotations_on_their_lines() {
    let text =
        "  // expected-note @+1 {{kept}}\r\n  a\r\nb // expected-warning-re {{old}}\r\n// expected-error {{gone}}\r\n";
    let edits = Expectations::parse(text).repair(&[error(2, "new\nsecond line"), error(3, "better")], &[1, 2]);
    let repaired = "  // expected-note @+2 {{kept}}\r\n  // expected-error @+1 {{new}}\r\n  a\r\nb // expected-error {{better}}\r\n";
    assert_eq!(edited(text, edits), repaired);
}

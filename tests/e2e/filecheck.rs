//! `rilm filecheck`, by example and against LLVM's FileCheck.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Outcome, RILM, Scratch, llvm_tool};

fn filecheck(checks: &str, input: &str, flags: &[&str]) -> Outcome {
    Scratch::with(&[("checks", checks)]).rilm_with_input(&[&["filecheck", "checks"], flags].concat(), input)
}

#[test]
fn a_match_is_the_longest_not_the_first_alternative() {
    filecheck("CHECK: [[X:a|ab]]\nCHECK-NEXT: <[[X]]>", "ab\n<ab>", &[]).exits(0);
    filecheck("CHECK: {{a|ab}}\nCHECK-SAME: b", "ab", &[]).exits(1);
    filecheck("CHECK: [[X:a|ab]][[Y:c|bcd]]\nCHECK-NEXT: [[X]],[[Y]]", "abcd\na,bcd", &[]).exits(0);
}

#[test]
fn a_variable_can_be_used_on_its_own_line() {
    let checks = "CHECK: add %[[V:.+]], %[[V]] :";
    filecheck(checks, "add %1, %2 : i32\nadd %12, %12 : i32", &[]).exits(0);
    filecheck(checks, "add %1, %12 : i32", &[]).exits(1);
}

#[test]
fn every_kind_of_directive_holds() {
    let checks = "CHECK-LABEL: f(\nCHECK-SAME: )\nCHECK-NEXT: a\nCHECK-EMPTY:\nCHECK-DAG: c\nCHECK-DAG: b\nCHECK-NOT: b\n\
                  COM: CHECK: absent\nCHECK-COUNT-2: d\nCHECK{LITERAL}: [[1]]\nCHECK: [[@LINE-1]] [[#%#x,N:]]\nCHECK: [[#mul(N,2)]]";
    filecheck(checks, "f()\na\n\nb c\nd d\n[[1]]\n10 0xff 0x1fe", &[]).exits(0);
}

#[test]
fn options_change_what_matches() {
    for (checks, input, flag) in [
        ("CHECK: a b", "a  b", "--strict-whitespace"),
        ("CHECK: a", "a b", "-match-full-lines"),
        ("CHECK: a", "a b", "--implicit-check-not=b"),
        ("CHECK: [[X:a]]\nCHECK-LABEL: b\nCHECK: [[X]]", "a b a", "--enable-var-scope=true"),
    ] {
        filecheck(checks, input, &[]).exits(0);
        filecheck(checks, input, &[flag]).exits(1);
    }
    filecheck("A: [[X]]\nB: [[#N+1]]", "Word 3", &["-check-prefixes=A,B", "-DX=word", "-D#N=2", "-ignore-case"])
        .exits(0);
}

#[test]
fn a_failure_shows_the_directive_and_the_nearest_input() {
    filecheck("CHECK: def %[[X:.*]] =\nCHECK: return %[[X]]", "def %0 =\nother\nreturn %1\n", &[])
        .exits(1)
        .says("checks:2:8: error: CHECK: expected string not found in input")
        .says("note: with \"X\" equal to \"0\"")
        .says("<stdin>:3:1: note: possible intended match here")
        .says("X error: no match found");
}

#[test]
fn an_unusable_call_has_status_2() {
    filecheck("CHECK: {{(}}", "a", &[]).exits(2).says("invalid regex: parentheses not balanced");
    filecheck("CHECK: [[\u{A0}X:]]", "a", &[]).exits(2).says("invalid variable name");
    filecheck("nothing", "a", &[]).exits(2).says("no check strings found with prefix 'CHECK:'");
    filecheck("CHECK: a", "", &[]).exits(2).says("'<stdin>' is empty");
    filecheck(&format!("CHECK: [[#{}1]]", "(".repeat(100_000)), "a", &[]).exits(2).says("deeper than 1024");
}

#[test]
fn a_link_named_filecheck_is_filecheck() {
    let scratch = Scratch::with(&[("checks", "CHECK: absent"), ("input", "present")]);
    std::os::unix::fs::symlink(RILM, scratch.path("FileCheck")).unwrap();
    let outcome = Outcome::of(scratch.command(scratch.path("FileCheck")).args(["checks", "-input-file", "input"]));
    outcome.exits(1).says("expected string not found");
}

#[test]
fn nested_repetition_on_a_long_line_ends() {
    filecheck("CHECK: {{.*}}a{{.*}}a{{.*}}a{{.*}}[[X:[bc]]]", &"a".repeat(200_000), &["-dump-input=never"]).exits(1);
    filecheck("CHECK: {{^(a*)*(a|aa)+[bc]}}", &"a".repeat(300), &[]).exits(1);
}

fn regex() -> impl Strategy<Value = String> {
    let atom = r"(a|b|ab|\.|\[ab\]|\[\^a\]|\[\[:space:\]\])[*+?]?".boxed();
    atom.prop_recursive(2, 8, 2, |inner| {
        (inner.clone(), r"\|?", inner, "[*+?]?")
            .prop_map(|(left, bar, right, times)| format!("({left}{bar}{right}){times}"))
    })
}

fn directive() -> impl Strategy<Value = String> {
    let pattern = (r"(a|b|\[\[X\]\])?", regex(), regex(), r"(a|c|\{\{\$\}\})?");
    ("(-DAG|-NOT|-NEXT|-SAME|-COUNT-2)?", pattern).prop_map(|(suffix, (first, free, captured, last))| {
        format!("CHECK{suffix}: {first}{{{{{free}}}}}[[X:{captured}]]{last}\n")
    })
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn matches_and_captures_are_those_of_llvm(directives in prop::collection::vec(directive(), 1..4), input in "[aabbc \n]{20,60}") {
        let scratch = Scratch::with(&[("checks", &format!("CHECK: [[X:.]]\n{}", directives.concat())), ("input", &input)]);
        let flags = ["checks", "-input-file=input", "-vv", "-dump-input=never"];
        // The guess at an intended match is rilm's own, and LLVM quotes a variable after the line has set it anew.
        let facts = |outcome: Outcome| {
            let messages = outcome.stderr.lines().filter(|line| line.contains(": ") && !line.contains("intended") && !line.contains("equal to"));
            (outcome.status, messages.map(str::to_owned).collect::<Vec<_>>())
        };
        let theirs = Outcome::of(scratch.command(llvm_tool("FileCheck")).args(flags));
        prop_assert_eq!(facts(scratch.rilm(&[&["filecheck"][..], &flags].concat())), facts(theirs));
    }
}

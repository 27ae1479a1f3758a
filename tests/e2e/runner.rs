//! `rilm test`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{RILM, Scratch};

const PASSES: &str = "// RUN: echo a | FileCheck %s\n// CHECK: a\n";

#[test]
fn run_lines_are_a_shell() {
    let test = r#"
// DEFINE: %{word} = one
// DEFINE: %{say} = echo %{word} \
// DEFINE:   'two  three'
// RUN: %{say} > %t && echo "100%%" >> %t
// REDEFINE: %{word} = four
// RUN: %{say} >> %t; cat < %t \
// RUN:   | FileCheck %s --strict-whitespace
// CHECK: one two  three
// CHECK-NEXT: 100%
// CHECK-NEXT: four two
// RUN: not sh -c 'echo out; echo err >&2; exit 3' 2>&1 | count 2
// RUN: env A=1 B=2 env -u B sh -c 'test "$A$B" = 1'
// RUN: false || cat %S/Inputs/*.mlir | count 1
// RUN: cd %T && test -f %basename_t.tmp
// RUN: test %(line-1) = 15 && %if missing %{ false %} %else %{ true %}
// RUN: not --crash sh -c 'kill -9 $$'
"#;
    let scratch = Scratch::with(&[("it's a folder/a.mlir", test), ("it's a folder/Inputs/b.mlir", "// RUN: false\n")]);
    scratch.rilm(&["test", "."]).exits(0).says("1 passed in");
}

#[test]
fn any_stage_of_a_pipe_fails_it() {
    for run in ["false | true", "not true", "not no-such-program", "not sh -c 'kill -9 $$'", "echo 'open", "true \\"] {
        Scratch::with(&[("a.mlir", &format!("// RUN: {run}\n"))])
            .rilm(&["test", "a.mlir"])
            .exits(1)
            .says("FAIL: a.mlir, line 1");
    }
}

#[test]
fn conditions_decide_what_counts() {
    let scratch = Scratch::with(&[
        ("a.mlir", "// REQUIRES: shell, gpu && !(x || y)\n// RUN: false\n"),
        ("b.mlir", "// UNSUPPORTED: system-{{.+}}\n// RUN: false\n"),
        ("c.mlir", "// XFAIL: *\n// RUN: false\n"),
        ("d.mlir", "// XFAIL: gpu\n// RUN: true\n"),
    ]);
    scratch.rilm(&["test"]).exits(0).says("1 passed, 2 unsupported, 1 failed as expected");
    scratch.rilm(&["test", "--feature", "gpu"]).exits(1).says("FAIL: a.mlir").says("XPASS: d.mlir");
}

#[test]
fn a_failure_is_put_on_its_check_line() {
    let scratch =
        Scratch::with(&[("a.mlir", "// RUN: printf 'x\\nvalue 41\\n' | FileCheck %s\n\n// CHECK: value 42\n")]);
    scratch
        .rilm(&["test"])
        .exits(1)
        .says("a.mlir, line 3")
        .says("// CHECK: value 42")
        .says("possible intended match here\n  value 41");
    let json = scratch.rilm(&["test", "--format", "json"]).exits(1).stdout;
    assert!(
        json.contains(r#""verdict":"failed""#) && json.contains(r#""line":3,"message":"CHECK: expected string"#),
        "{json}"
    );
}

#[test]
fn a_crash_or_a_hang_fails_one_test() {
    let scratch = Scratch::with(&[
        ("crash.mlir", "// The shell's parent is the worker that runs this test.\n// RUN: sh -c 'kill -ABRT $PPID'\n"),
        ("hang.mlir", "// It would outlast the test's patience.\n// RUN: sleep 1000\n"),
        ("pass.mlir", PASSES),
    ]);
    let outcome = scratch.rilm(&["test", "-j1", "--timeout", "2"]).exits(1);
    outcome
        .says("CRASH: crash.mlir, line 2")
        .says("TIMEOUT: hang.mlir, line 2")
        .says("1 passed, 1 timed out, 1 crashed");
}

#[test]
fn a_project_names_its_own_tools() {
    let config = "[test]\nsuffixes = ['.test']\nfeatures = ['mine']\ntools.foo-opt = '/bin/echo'\nsubstitutions.'%foo' = 'foo-opt a'\n";
    let scratch = Scratch::with(&[
        ("rilm.toml", config),
        ("t/a.test", "REQUIRES: mine\nRUN: %foo b | FileCheck %s\nCHECK: a b\n"),
    ]);
    scratch.rilm(&["test", "t"]).exits(0).says("1 passed in");
}

#[test]
fn tests_are_filtered_sharded_and_reported() {
    let scratch = Scratch::with(&[("a.mlir", PASSES), ("b.mlir", "// RUN: echo '<&>' && false\n"), ("c.mlir", PASSES)]);
    scratch.rilm(&["test", "--filter", "^[ab]", "--filter-out", "b", "-v"]).exits(0).says("PASS: a.mlir\n1 passed in");
    scratch.rilm(&["test", "--num-shards", "2", "--run-shard", "1"]).exits(0).says("2 passed in");
    scratch.rilm(&["test", "--num-shards", "2", "--run-shard", "3"]).exits(2);
    scratch.rilm(&["test", "--junit", "out.xml"]).exits(1);
    let xml = scratch.read("out.xml");
    assert!(xml.contains(r#"tests="3" failures="1""#) && xml.contains("&lt;&amp;&gt;"), "{xml}");
}

#[test]
fn finding_no_tests_is_an_error() {
    let scratch = Scratch::with(&[("plain.mlir", "module {}\n")]);
    scratch.rilm(&["test"]).exits(1).says("found no tests");
    scratch.rilm(&["test", "absent"]).exits(1).says("cannot read 'absent'");
}

#[test]
fn a_file_of_checks_runs_on_each_device() {
    let config = "[test]\ntools.rilm = '/bin/false'\n";
    let scratch = Scratch::with(&[("rilm.toml", config), ("a.mlir", "check.expect_true(%0) : i32\n")]);
    let outcome = scratch.rilm(&["test", "--device", "cpu,interp"]).exits(1);
    outcome.says("FAIL: a.mlir (cpu)").says("rilm run --checks --device interp %s");
}

#[test]
fn watching_runs_a_changed_test_again() {
    let scratch = Scratch::with(&[("a.mlir", PASSES), ("b.mlir", PASSES)]);
    let mut watcher = scratch.command(RILM).args(["test", "--watch"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut summaries =
        BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap).filter(|line| line.ends_with(" s"));
    let first = summaries.next();
    scratch.write("new", "// RUN: false\n");
    std::fs::rename(scratch.path("new"), scratch.path("b.mlir")).unwrap();
    let second = summaries.next();
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert!(first.unwrap().starts_with("2 passed in"));
    assert!(second.unwrap().starts_with("1 failed in"));
}

//! A project's own dialects: `--dialect`, `rilm.toml`, and the cache of imports.

use std::fs;

use crate::lsp_client::Editor;
use crate::support::{Outcome, RILM, Scratch};

const BASE: &str = r#"
include "mlir/IR/OpBase.td"
def Toy : Dialect { let name = "toy"; }
defvar Number = I32;
"#;

const OPS: &str = r#"include "toy/Base.td"
def Toy_ZeroOp : Op<Toy, "zero"> {
  let results = (outs Number:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}
"#;

const SETTINGS: &str = "dialects = [\"ops/Ops.td\"]\ninclude = [\"first\", \"second\"]\n";

fn project() -> Scratch {
    Scratch::with(&[
        ("rilm.toml", SETTINGS),
        ("second/toy/Base.td", BASE),
        ("ops/Ops.td", OPS),
        ("tests/deep/int.mlir", "%0 = toy.zero : i32\n"),
        ("tests/deep/wide.mlir", "%0 = toy.zero : i64\n"),
    ])
}

/// Runs rilm with a cache of the project's own.
fn rilm(project: &Scratch, arguments: &[&str]) -> Outcome {
    Outcome::of(project.command(RILM).args(arguments).env("XDG_CACHE_HOME", project.path("cache")))
}

fn without_tblgen(project: &Scratch, arguments: &[&str]) -> Outcome {
    fs::remove_file(project.path("llvm/bin")).ok();
    let mut command = project.command(RILM);
    command.args(arguments).env("XDG_CACHE_HOME", project.path("cache"));
    Outcome::of(command.env("RILM_LLVM_PREFIX", project.path("llvm")))
}

#[test]
fn settings_above_a_file_load_its_dialects() {
    let project = project();
    rilm(&project, &["opt", "tests/deep/int.mlir"]).exits(0).says("%0 = toy.zero : i32");
    rilm(&project, &["check", "--deny-warnings", "tests/deep/int.mlir"]).exits(0);
    rilm(&project, &["check", "tests"]).exits(1).says("result #0 must be 32-bit signless integer, but got 'i64'");
}

#[test]
fn flags_load_dialects_without_settings() {
    let project = project();
    fs::remove_file(project.path("rilm.toml")).unwrap();
    rilm(&project, &["opt", "tests/deep/int.mlir"]).exits(1).says("Dialect `toy' not found");
    rilm(&project, &["opt", "--dialect", "ops/Ops.td", "-Isecond", "tests/deep/int.mlir"]).exits(0);
    rilm(&project, &["check", "--dialect=ops/Ops.td", "-I", "second", "tests/deep/wide.mlir"]).exits(1);
}

#[test]
fn a_change_to_any_included_file_is_seen() {
    let project = project();
    rilm(&project, &["check", "tests/deep/wide.mlir"]).exits(1);
    project.write("second/toy/Base.td", BASE.replace("I32", "I64"));
    rilm(&project, &["check", "tests/deep/wide.mlir"]).exits(0);
    project.write("first/toy/Base.td", BASE);
    rilm(&project, &["check", "tests/deep/wide.mlir"]).exits(1);
}

#[test]
fn a_cached_import_needs_no_tablegen_and_a_damaged_one_is_not_used() {
    let project = project();
    let bin = crate::support::llvm_tool("");
    fs::create_dir(project.path("llvm")).unwrap();
    std::os::unix::fs::symlink(bin.with_file_name("include"), project.path("llvm/include")).unwrap();
    std::os::unix::fs::symlink(&bin, project.path("llvm/bin")).unwrap();
    let mut first = project.command(RILM);
    first.env("XDG_CACHE_HOME", project.path("cache")).env("RILM_LLVM_PREFIX", project.path("llvm"));
    Outcome::of(first.args(["opt", "tests/deep/int.mlir"])).exits(0);
    without_tblgen(&project, &["opt", "tests/deep/int.mlir"]).exits(0);

    let entry = fs::read_dir(project.path("cache/rilm/dialects")).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&entry).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(entry, bytes).unwrap();
    without_tblgen(&project, &["opt", "tests/deep/int.mlir"]).exits(1).says("install the packages llvm-22");
}

#[test]
fn faults_in_the_project_are_shown_at_their_place() {
    let project = project();
    let check = || rilm(&project, &["check", "--format=gnu", "tests"]).exits(1);
    project.write("ops/Ops.td", OPS.replace("Number", "Numeral"));
    check().says("Ops.td:3:23: error: Variable not defined: 'Numeral'");
    project.write("ops/Ops.td", OPS.replace("type($result)", "type($value)"));
    check().says("Ops.td:2:1: error: in the assembly format of 'Toy_ZeroOp': '$value' is no operand");
    project.write("rilm.toml", "\ndialect = []\n");
    check().says("rilm.toml:2:1: error: unknown field `dialect`");
    project.write("rilm.toml", "dialects = [\"Gone.td\"]\n");
    check().says("cannot import").says("Gone.td");
}

#[test]
fn a_project_can_redefine_or_extend_a_built_in_dialect() {
    let redefined = r#"
        include "mlir/IR/OpBase.td"
        def Index_Dialect : Dialect { let name = "index"; }
        def Index_SizeOfOp : Op<Index_Dialect, "sizeof"> {
          let results = (outs Index:$result);
          let assemblyFormat = "`in` `bits` attr-dict";
        }"#;
    let extended = r#"
        include "mlir/Dialect/Math/IR/MathBase.td"
        def Math_PiOp : Op<Math_Dialect, "pi"> {
          let results = (outs F32:$result);
          let assemblyFormat = "attr-dict";
        }"#;
    let project = Scratch::with(&[
        ("rilm.toml", "dialects = [\"Index.td\", \"Math.td\"]\n"),
        ("Index.td", redefined),
        ("Math.td", extended),
        ("both.mlir", "%0 = index.sizeof in bits\n%1 = math.pi\n%2 = math.sin %1 fastmath<fast> : f32\n"),
    ]);
    rilm(&project, &["opt", "both.mlir"]).exits(0).says("index.sizeof in bits").says("math.sin %1 fastmath<fast>");
}

#[test]
fn the_editor_follows_changes_to_a_dialect() {
    let files = [("rilm.toml", SETTINGS), ("second/toy/Base.td", BASE), ("ops/Ops.td", OPS)];
    let mut editor = Editor::open_among(&files, "%0 = toy.ze¦ro : i64\n");
    assert!(editor.diagnostics()[0].contains("must be 32-bit signless integer"));
    assert!(editor.ask("definition").to_string().contains("ops/Ops.td"));

    let save = |editor: &mut Editor, text: String| {
        editor.scratch.write("second/toy/Base.td", text);
        editor.notify("workspace/didChangeWatchedFiles", serde_json::json!({ "changes": [] }));
    };
    save(&mut editor, BASE.replace("I32", "AnyInteger"));
    editor.diagnostics_where(|found| found.iter().all(|found| found["severity"] != 1));

    save(&mut editor, BASE.replace("I32", "Typo"));
    let fault = editor.receive(|message| message["params"]["uri"].as_str().is_some_and(|uri| uri.ends_with("Base.td")));
    assert_eq!(fault["params"]["diagnostics"][0]["range"]["start"]["line"], 3);
    assert!(editor.ask("hover").to_string().contains("toy.zero"), "the last good dialect stays");

    save(&mut editor, BASE.to_owned());
    let mended = editor.receive(|message| message["params"]["uri"] == fault["params"]["uri"]);
    assert_eq!(mended["params"]["diagnostics"], serde_json::json!([]));
}

#[test]
fn a_build_checks_the_projects_ops_and_lowers_only_what_is_exported() {
    let project = project();
    let file = |ty: &str| {
        format!("func.func private @spare() {{\n%0 = toy.zero : {ty}\nreturn\n}}\nfunc.func @main() {{ return }}")
    };
    project.write("a.mlir", file("i32"));
    rilm(&project, &["build", "a.mlir", "-o", "a.o", "--depfile", "a.d"]).exits(0);
    assert!(["a.o: a.mlir", "rilm.toml", "ops/Ops.td"].iter().all(|name| project.read("a.d").contains(name)));
    rilm(&project, &["build", "a.mlir", "--target", "vulkan"]).exits(0);
    project.write("a.mlir", file("i64"));
    rilm(&project, &["build", "a.mlir"]).exits(1).says("must be 32-bit signless integer");
}

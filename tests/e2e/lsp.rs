//! The language server, feature by feature. `¦` marks the cursor.

use std::io::Write;

use serde_json::{Value, json};

use crate::lsp_client::{Editor, column};

const REQUESTS: [&str; 10] = [
    "hover",
    "completion",
    "signatureHelp",
    "references",
    "documentSymbol",
    "foldingRange",
    "inlayHint",
    "codeAction",
    "formatting",
    "semanticTokens/full",
];

/// A function around these lines, with arguments of several types.
fn body(lines: &str) -> String {
    format!("func.func @f(%x: f32, %n: i32, %t: tensor<3x5xf32>, %d: tensor<?x2xi8>) {{\n{lines}\n  return\n}}\n")
}

fn hover(text: &str) -> String {
    Editor::open(text).ask("hover")["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

#[test]
fn diagnostics_follow_edits_and_count_utf16() {
    let mut editor =
        Editor::open(&body("  %y = arith.addf %x, %x {note = \"é😀\"} : f32  %z = arith.mulf %y, %y : f32"));
    assert_eq!(editor.diagnostics(), [""; 0]);
    editor.replace("%y, %y", "%y, %yy");
    assert_eq!(editor.diagnostics(), ["%yy: use of undeclared SSA value name"]);
    editor.replace("%yy", "%x");
    assert_eq!(editor.diagnostics(), [""; 0]);
}

#[test]
fn a_burst_of_edits_is_applied_in_order() {
    let mut editor = Editor::open(&body("  %v0 = arith.addf %x, %u0 : f32"));
    (0..300).for_each(|step| editor.replace(&format!("%u{step} "), &format!("%u{} ", step + 1)));
    assert_eq!(editor.diagnostics(), ["%u300: use of undeclared SSA value name"]);
}

#[test]
fn an_error_stands_at_its_op_whatever_its_location() {
    let mut editor = Editor::open(&body(
        "  %y = tosa.reverse %t {axis = 7 : i32} : (tensor<3x5xf32>) -> tensor<3x5xf32> loc(\"m.py\":1:1)",
    ));
    assert_eq!(editor.diagnostics_where(|_| true)[0]["range"]["start"]["line"], 1);
}

#[test]
fn unused_pure_values_are_dimmed() {
    let mut editor = Editor::open(&body(
        "  %a = arith.negf %x : f32\n  %b = arith.negf %a : f32\n  %m = memref.alloc() : memref<f32>",
    ));
    let hints = editor.diagnostics_where(|found| !found.is_empty());
    assert_eq!((hints.len(), editor.text_of(&hints[0]["range"]), &hints[0]["tags"]), (1, "%b", &json!([1])));
}

#[test]
fn hover_on_ops_works_in_a_broken_file() {
    let reverse = hover(&body(
        "  %a = arith.addf %x,\n  %y = tosa.rev¦erse %t {axis = 1 : i32} : (tensor<3x5xf32>) -> tensor<3x5xf32>",
    ));
    assert_has(&reverse, &["out[i, 4 - j] = in[i, j]", "**Operands**", "`axis`", "Exact"]);
    let dynamic = hover(&body(
        "  %y = linalg_ext.¦reverse dimensions(dense<[0, 1]> : tensor<2xi64>) ins(%d : tensor<?x2xi8>) outs(%d : tensor<?x2xi8>) : tensor<?x2xi8>",
    ));
    assert_has(&dynamic, &["out[dim(in, 0) - 1 - i, 1 - j] = in[i, j]"]);
    assert_has(&hover(&body("  %y = math.ex¦pm1 %x : f32")), &["spirv.GL.Exp", "spirv.CL.exp", "spirv.FSub"]);
    assert_has(&hover(&body("  %y = arith.ad¦df %x")), &["floating point addition"]);
    assert_has(&hover(&body("  some.th¦ing %x")), &["Opaque"]);
}

#[test]
fn hover_explains_a_sparse_kernel_and_its_encoding() {
    let text = "#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), crdWidth = 32}>
        #id = affine_map<(i, j) -> (i, j)>
        func.func @f(%a: tensor<4x4xf32, #csr>, %x: tensor<4x4xf32>) -> tensor<4x4xf32> {
          %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = [\"parallel\", \"parallel\"]}
              ins(%a : tensor<4x4xf32, #csr>) outs(%x : tensor<4x4xf32>) {
          ^bb0(%v: f32, %old: f32):
            %e = math.exp %v : f32
            linalg.yield %e : f32
          } -> tensor<4x4xf32>
          return %r : tensor<4x4xf32>
        }";
    assert_has(
        &hover(&text.replace("generic", "gen¦eric")),
        &[
            "out[i, j] = exp(a[i, j])",
            "Loop order: `i`, `j`",
            "| `j` | elsewhere | `exp(0)` |",
            "because of `math.exp`",
        ],
    );
    assert_has(&hover(&text.replacen("#csr>", "#c¦sr>", 1)), &["**CSR**", "`coordinates[1]` of `i32`"]);
}

#[test]
fn hover_on_names_types_and_keywords() {
    assert_has(
        &hover(&body("  %y = math.exp %¦t : tensor<3x5xf32>")),
        &["%t : tensor<3x5xf32>", "Argument #2", "15 elements, 60 bytes"],
    );
    let numbers: Vec<_> = (0..40).map(|number| number.to_string()).collect();
    let constant = hover(&body(&format!("  %¦c = arith.constant dense<[{}]> : tensor<40xi32>", numbers.join(", "))));
    assert_has(&constant, &["[0, 1, 2, ", "15] …> : tensor<40xi32>"]);
    assert_has(&hover("func.func private @g(memref<4x¦8xf32>)"), &["Strides `[8, 1]`", "128 bytes"]);
    assert_has(
        &hover("#m = affine_map<(i) -> (i + 1)>\n\"a.b\"() {m = #¦m} : () -> ()"),
        &["#m = affine_map<(d0) -> (d0 + 1)>"],
    );
    assert_has(&hover(&body("  %y = arith.cmpi s¦lt, %n, %n : i32")), &["`slt` = 2", "`sge`"]);
    assert_has(
        &hover(&body("  %y = tosa.reverse %t {ax¦is = 1 : i32} : (tensor<3x5xf32>) -> tensor<3x5xf32>")),
        &["32-bit signless integer"],
    );
    assert_has(
        &hover(&(body("  call @¦g() : () -> ()") + "func.func private @g()")),
        &["func.func private @g()", "line 5"],
    );
}

#[test]
fn a_users_text_stays_text_in_a_hover() {
    assert!(hover("#¦a = \"``` [x](http://y)\"").starts_with("````mlir\n"));
}

fn reference_lines(text: &str) -> Vec<Value> {
    column(&Editor::open(text).ask("references"), "/range/start/line")
}

#[test]
fn names_are_found_within_their_scope() {
    let twice = body("  %y = arith.negf %¦x : f32 // %x") + &body("  %y = arith.negf %x : f32").replace("@f", "@g");
    assert_eq!(reference_lines(&twice), [0, 1]);
    let results = "%r:2 = \"a.b\"() : () -> (i1, i1)\n\"a.c\"(%r#0) : (i1) -> ()\n\"a.c\"(%r#¦1) : (i1) -> ()";
    assert_eq!(reference_lines(results), [0, 2]);
    assert_eq!(reference_lines(&body("  cf.br ^¦a\n^a:\n  cf.br ^a\n^b:")), [1, 2, 3]);
    assert_eq!(
        reference_lines(
            "module @m {\n  func.func private @¦f()\n}\nfunc.func private @f()\n\"a.b\"() {s = @m::@f} : () -> ()"
        ),
        [1, 4]
    );
    assert_eq!(reference_lines("hw.module @top(in %a: i1) {\n  hw.output %¦a : i1\n}"), [0, 1]);
    assert_eq!(Editor::open("!t = i32\nfunc.func private @f(!¦t)").ask("definition")["range"]["start"]["line"], 0);
    assert_eq!(
        column(
            &Editor::open(&body("  %¦y = arith.negf %x : f32\n  %z = arith.negf %y : f32")).ask("documentHighlight"),
            "/kind"
        ),
        [3, 2]
    );
}

fn renamed(text: &str, name: &str) -> String {
    let mut editor = Editor::open(text);
    let answer = editor.ask_with("rename", json!({ "newName": name }));
    answer["message"].as_str().map_or_else(|| editor.with_edits(&answer["changes"][&editor.uri]), str::to_owned)
}

#[test]
fn rename_changes_every_mention_or_refuses() {
    let repeated =
        "func.func @f(%m: memref<2x2xf32>, %¦i: index) {\n  %v = affine.load %m[%i, %i] : memref<2x2xf32>\n  return\n}";
    assert_eq!(renamed(repeated, "k"), repeated.replace('¦', "").replace("%i", "%k"));
    assert_eq!(renamed(repeated, "%v"), "'%v' is already in use here");
    assert_eq!(renamed(repeated, "a b"), "'%a b' is not a valid name");
    assert_eq!(renamed("%r:2 = a.b\na.c %r#¦1, %r#0", "s"), "%s:2 = a.b\na.c %s#1, %s#0");
    assert_has(
        &renamed(&(body("  call @¦g() : () -> ()") + "func.func private @g()"), "a b"),
        &["call @\"a b\"()", "private @\"a b\"()"],
    );
    assert_eq!(renamed("func.func private @¦g()\nfunc.func private @h()", "h"), "'@h' is already in use here");
    let test = "// RUN: rilm opt %s | FileCheck %s\n// CHECK: [[A:.*]] x\n// CHECK: [[¦A]]\n";
    assert_eq!(renamed(test, "B"), "// RUN: rilm opt %s | FileCheck %s\n// CHECK: [[B:.*]] x\n// CHECK: [[B]]\n");
}

#[test]
fn symbols_calls_folds_selections_and_links() {
    let text = "module @m {\n  func.func @f() {\n    call @¦g() : () -> () loc(\"model.py\":3:4)\n    return\n  }\n  func.func private @g()\n}\n";
    let mut editor = Editor::open_among(&[("sub/b.mlir", "func.func private @elsewhere()"), ("model.py", "")], text);
    assert_eq!(column(&editor.ask("documentSymbol")[0]["children"], "/name"), ["f", "g"]);
    assert_eq!(column(&editor.request("workspace/symbol", json!({ "query": "elsew" })), "/name"), ["elsewhere"]);
    let callee = editor.ask("prepareCallHierarchy")[0].clone();
    let callers = editor.request("callHierarchy/incomingCalls", json!({ "item": callee }));
    assert_eq!(column(&callers, "/from/name"), ["f"]);
    assert_eq!(
        column(&editor.request("callHierarchy/outgoingCalls", json!({ "item": callers[0]["from"] })), "/to/name"),
        ["g"]
    );
    assert_eq!(column(&editor.ask("foldingRange"), "/endLine"), [5, 3]);
    let selection = editor.ask("selectionRange")[0].clone();
    assert_eq!(editor.text_of(&selection["range"]), "@g");
    assert!(editor.text_of(&selection["parent"]["range"]).starts_with("call @g"));
    assert!(editor.ask("documentLink")[0]["target"].as_str().unwrap().ends_with("/model.py#L3,4"));
}

fn completions(lines: &str) -> Vec<Value> {
    column(&Editor::open(&body(lines)).ask("completion")["items"], "/label")
}

#[test]
fn completion_follows_the_format() {
    assert_eq!(completions("  %y = arith.addi ¦")[0], "%n");
    assert_eq!(completions("  %y = arith.addf %t, %¦")[..2], ["%t", "%x"]);
    assert_eq!(completions("  %y = arith.cmpi s¦"), ["slt", "sle", "sgt", "sge"]);
    assert_eq!(completions("  %y = arith.addf %x, %x ¦"), ["fastmath"]);
    assert!(completions("  %y = arith.addf %x, %x fastmath<¦").contains(&"nnan".into()));
    assert_eq!(completions("  %y = tosa.reverse %t {¦"), ["axis"]);
    assert_eq!(completions("  %y = math.exp %t : ¦")[0], "tensor<3x5xf32>");
    assert_eq!(completions("  scf.for %i = %n ¦"), ["to"]);
    assert_eq!(completions("  call @¦"), ["@f"]);
    assert_eq!(completions("  cf.br ^¦\n^next:"), ["^next"]);
    assert_eq!(
        completions("  scf.execute_region {\n    %in = arith.negf %x : f32\n    scf.yield\n  }\n  %y = arith.negf %i¦"),
        [""; 0]
    );
    assert_eq!(completions("  // arith.¦"), [""; 0]);
    assert!(completions("  ten¦").contains(&"tensor".into()));
}

#[test]
fn an_op_completes_to_a_snippet_with_docs() {
    let mut editor = Editor::open(&body("  %y = tosa.reve¦"));
    let item = editor.ask("completion")["items"][0].clone();
    assert_eq!(
        item["textEdit"]["newText"],
        "tosa.reverse ${1:%input1} {axis = ${2:value} : i32\\} : (${3:type}) -> ${4:type}"
    );
    assert_has(
        editor.request("completionItem/resolve", item)["documentation"]["value"].as_str().unwrap(),
        &["**Operands**"],
    );
}

#[test]
fn signature_help_and_inlay_hints() {
    let help = Editor::open(&body("  %y = arith.addf %x, ¦")).ask("signatureHelp");
    assert_eq!(
        (&help["signatures"][0]["label"], &help["activeParameter"]),
        (&json!("arith.addf %lhs, %rhs : type"), &json!(1))
    );
    assert_has(
        Editor::open(&body("  call @f(%x, ¦")).ask("signatureHelp")["signatures"][0]["label"].as_str().unwrap(),
        &["@f(%x: f32, %n: i32"],
    );
    let mut editor = Editor::open(&body("  %c = arith.cmpf olt, %t, %t : tensor<3x5xf32>\n  %y = arith.negf %x : f32"));
    assert_eq!(column(&editor.ask("inlayHint"), "/label"), [": tensor<3x5xi1>"]);
}

#[test]
fn semantic_tokens_by_range_and_by_delta() {
    let mut editor = Editor::open("%a = a.b : i32\n");
    assert_eq!(editor.ask("semanticTokens/range")["data"], json!([0, 0, 2, 1, 1, 0, 5, 3, 0, 0, 0, 6, 3, 5, 0]));
    let id = editor.ask("semanticTokens/full")["resultId"].clone();
    editor.replace("i32", "index");
    let delta = editor.ask_with("semanticTokens/full/delta", json!({ "previousResultId": id }));
    assert_eq!(delta["edits"], json!([{ "start": 10, "deleteCount": 5, "data": [0, 6, 5, 5, 0] }]));
}

fn fixed(text: &str) -> String {
    let mut editor = Editor::open(text);
    let actions = editor.ask("codeAction");
    editor.with_edits(&actions[0]["edit"]["changes"][&editor.uri])
}

#[test]
fn quick_fixes() {
    assert_eq!(fixed(&body("  %y = arith.mullf %x, %x : f32")), body("  %y = arith.mulf %x, %x : f32"));
    assert_eq!(fixed(&body("  %y = mulf %x, %x : f32")), body("  %y = arith.mulf %x, %x : f32"));
    assert_eq!(
        fixed(&body("  %y = linalg.init_tensor [3] : tensor<3xf32>")),
        body("  %y = tensor.empty() : tensor<3xf32>")
    );
    let reverse =
        |result: &str| body(&format!("  %y = tosa.reverse %t {{axis = 0 : i32}} : (tensor<3x5xf32>) -> {result}"));
    assert_eq!(fixed(&reverse("tensor<3xf32>")), reverse("tensor<3x5xf32>"));
}

#[test]
fn formatting_moves_white_space_only() {
    let mut editor =
        Editor::open("func.func @f( %x: f32 ) {  \n%y=arith.addf %x,%x : f32 // sum\n      return\n   }\n");
    let edits = editor.ask("formatting");
    assert_eq!(
        editor.with_edits(&edits),
        "func.func @f(%x: f32) {\n  %y = arith.addf %x, %x : f32 // sum\n  return\n}\n"
    );
}

#[test]
fn a_function_is_shown_lowered_and_run_although_another_is_broken() {
    let text = "func.func @f(%x: f32) -> f32 {\n  %y = arith.mulf %x, %x : f32\n  return %y : f32\n}\nfunc.func @g() -> i32 {\n  %c = arith.constant 42 : i32\n  return %c : i32\n}\n";
    let mut editor = Editor::open(text);
    assert_eq!(
        column(&editor.ask("codeLens"), "/command/title")[..5],
        ["Loops", "LLVM IR", "Assembly", "SPIR-V", "Run"]
    );
    let ran = editor.request(
        "workspace/executeCommand",
        json!({ "command": "rilm.server.run", "arguments": [{ "uri": editor.uri, "function": "g" }] }),
    );
    assert_has(ran["output"].as_str().unwrap(), &["42"]);
    editor.replace("return %c", "return %missing");
    for (view, wanted) in [("loops", "arith.mulf"), ("llvm", "fmul"), ("asm", "mul"), ("spirv", "OpFMul")] {
        let shown = editor
            .request("rilm/lowered", json!({ "textDocument": { "uri": editor.uri }, "function": "f", "view": view }));
        assert_has(&shown["text"].to_string(), &[wanted]);
    }
    let refused = editor
        .request("rilm/lowered", json!({ "textDocument": { "uri": editor.uri }, "function": "g", "view": "llvm" }));
    assert_eq!(refused["message"], "line 7: use of undeclared SSA value name");
}

#[test]
fn what_a_target_lacks_is_a_warning_at_the_op() {
    let env = "#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>";
    let function = "func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {\n  %w = arith.extf %t : tensor<4xf32> to tensor<4xf64>\n  %s = arith.divf %w, %w : tensor<4xf64>\n  %y = arith.truncf %s : tensor<4xf64> to tensor<4xf32>\n  return %y : tensor<4xf32>\n}";
    let mut editor = Editor::open(&format!("module attributes {{spirv.target_env = {env}}} {{\n{function}\n}}"));
    let warning = editor.diagnostics_where(|found| !found.is_empty()).remove(0);
    assert_eq!((editor.text_of(&warning["range"]), &warning["severity"]), ("arith.extf", &json!(2)));
    assert_has(warning["message"].as_str().unwrap(), &["Float64"]);

    let mut editor =
        Editor::open_among(&[("rilm.toml", "targets = [\"cpu\"]")], "func.func @f() {\n  gpu.barrier\n  return\n}");
    assert_has(
        editor.diagnostics_where(|found| !found.is_empty())[0]["message"].as_str().unwrap(),
        &["'gpu.barrier'", "cpu"],
    );
    editor.scratch.rilm(&["check", "a.mlir", "--deny-warnings"]).exits(1).says("'gpu.barrier'");
}

#[test]
fn a_failing_test_is_shown_on_its_check_line() {
    let mut editor = Editor::open("// RUN: rilm opt %s | FileCheck %s\n// CHECK: absent\n");
    assert_eq!(column(&editor.ask("codeLens"), "/command/command"), ["rilm.test"]);
    let params = json!({ "command": "rilm.server.test", "arguments": [{ "uri": editor.uri }] });
    editor.send(json!({ "id": "test", "method": "workspace/executeCommand", "params": params }));
    assert_eq!(editor.diagnostics_where(|found| !found.is_empty())[0]["range"]["start"]["line"], 1);
}

#[test]
fn it_survives_bad_messages_and_exits_when_told() {
    let mut editor = Editor::open("");
    editor.input.write_all(b"Content-Length: 3\r\n\r\n{{{").unwrap();
    assert_eq!(editor.receive(|message| message["error"].is_object())["error"]["code"], -32700);
    assert_eq!(editor.request("textDocument/hover", json!({ "nonsense": 1 }))["code"], -32602);
    editor.request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn every_request_works_at_every_place_in_a_file_cut_short() {
    let text = include_str!("../../compiler/dialects/tests/sample.mlir");
    for end in (0..text.len()).step_by(53) {
        let mut editor = Editor::open(&format!("{}¦", &text[..end]));
        for method in REQUESTS {
            assert!(editor.ask(method)["code"].is_null(), "{method} failed at the end of:\n{}", &text[..end]);
        }
    }
}

#[test]
fn an_edit_of_the_run_line_judges_the_other_chunks_again() {
    let chunk = "// expected-error @+1 {{unregistered dialect}}\n\"other.op\"() : () -> ()\n";
    let mut editor =
        Editor::open(&format!("// RUN: rilm opt -split-input-file -verify-diagnostics %s\n// -----\n{chunk}"));
    let is_unmet = |found: &String| found.contains("was not produced");
    assert!(!editor.diagnostics().iter().any(is_unmet));
    editor.replace("%s", "-allow-unregistered-dialect %s");
    assert!(editor.diagnostics().iter().any(is_unmet));
}

#[test]
fn places_are_right_far_into_a_long_line() {
    let ops = (0..600).map(|index| format!("%v{index} = arith.negf %x {{note = \"é𝄞\"}} : f32 ")).collect::<String>();
    let mut editor = Editor::open(&body(&format!("  {ops}%last = arith.addf %v¦7, %v599 : f32")));
    let mentions = editor.ask("references");
    let ranges = column(&mentions, "/range");
    assert_eq!(ranges.iter().map(|range| editor.text_of(range)).collect::<Vec<_>>(), ["%v7", "%v7"]);
}

#[test]
fn every_request_works_a_thousand_levels_deep() {
    let nested = |open: &str| format!("{}%a = arith.constant 1 : i¦32\n{}", open.repeat(1000), "}\n".repeat(1000));
    for text in [nested("module @m {\n"), nested("other.op {\n"), nested("scf.execute_region {\n")] {
        let mut editor = Editor::open(&text);
        for method in REQUESTS.into_iter().chain(["selectionRange", "codeLens"]) {
            let answer = editor.ask(method);
            assert!(answer["code"].is_null(), "{method} failed: {answer}");
        }
    }
    let found = Editor::open(&"module {\n".repeat(200_000)).diagnostics();
    assert!(matches!(&found[..], [only] if only.contains("1024")), "{found:?}");
}

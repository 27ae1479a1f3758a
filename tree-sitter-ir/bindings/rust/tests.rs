use std::fs;

use tree_sitter::{Parser, Query, QueryCursor, StreamingIterator, Tree};

use super::*;

const SAMPLE: &str = include_str!("../../test/sample.mlir");

fn parse(text: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&LANGUAGE.into()).unwrap();
    parser.parse(text, None).unwrap()
}

/// The text of each node of `SAMPLE` that the query captures under `name`.
fn captured(query: &str, name: &str) -> Vec<&'static str> {
    let query = Query::new(&LANGUAGE.into(), query).unwrap();
    let index = query.capture_index_for_name(name).unwrap();
    let tree = parse(SAMPLE);
    let mut ranges = Vec::new();
    QueryCursor::new().matches(&query, tree.root_node(), SAMPLE.as_bytes()).for_each(|found| {
        ranges.extend(found.nodes_for_capture_index(index).map(|node| node.byte_range()));
    });
    ranges.sort_by_key(|range| range.start);
    ranges.into_iter().map(|range| &SAMPLE[range]).collect()
}

#[test]
fn corpus_gives_its_trees() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/test/corpus")).unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        let parts: Vec<_> = text.split("===\n").skip(1).collect();
        for case in parts.chunks(2) {
            let (source, tree) = case[1].split_once("\n---\n").unwrap();
            let expected = tree.split_whitespace().collect::<Vec<_>>().join(" ");
            assert_eq!(parse(source).root_node().to_sexp(), expected, "{}", case[0]);
        }
    }
}

#[test]
fn highlights_a_file() {
    assert!(!parse(SAMPLE).root_node().has_error());
    assert!(captured("(unclosed) @bracket", "bracket").is_empty());
    let highlighted = |name| captured(HIGHLIGHTS_QUERY, name);
    assert_eq!(highlighted("keyword.directive"), ["// RUN: rilm opt %s"]);
    assert_eq!(highlighted("variable.parameter"), ["%image", "%count", "%result"]);
    assert_eq!(highlighted("property"), ["llvm.emit_c_interface", "fastmath"]);
    assert_eq!(highlighted("attribute"), ["#rows", "#arith.fastmath"]);
    assert_eq!(highlighted("keyword.operator"), ["floordiv"]);
    assert_eq!(
        highlighted("function.builtin")[4..],
        ["scf.for", "tensor.extract", "\"arith.addf\"", "scf.yield", "cf.br", "return"]
    );
}

#[test]
fn finds_definitions() {
    assert_eq!(captured(LOCALS_QUERY, "local.definition.var"), ["%c0", "%c1", "%zero", "%total", "%pixel", "%next"]);
    assert_eq!(captured(LOCALS_QUERY, "local.definition.parameter"), ["%image", "%count", "%i", "%sum", "%result"]);
}

#[test]
fn finds_folds_indents_and_text_objects() {
    assert!(captured(FOLDS_QUERY, "fold").contains(&"^exit(%result: f32):\n  return %result : f32"));
    assert!(captured(INDENTS_QUERY, "indent.branch").contains(&"^exit"));
    let function = SAMPLE[SAMPLE.find("func.func").unwrap()..].trim_end();
    assert_eq!(captured(TEXT_OBJECTS_QUERY, "function.outer"), [function]);
}

#[test]
fn unfinished_text_and_deep_nesting_give_a_tree() {
    for end in 0..SAMPLE.len() {
        assert!(parse(&SAMPLE[..end]).root_node().end_byte() <= end);
    }
    let nested = |depth| "my.op {\n".repeat(depth) + &"}\n".repeat(depth);
    assert!(!parse(&nested(1024)).root_node().has_error());
    assert!(parse(&nested(1100)).root_node().has_error());
}

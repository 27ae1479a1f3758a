//! After any sequence of edits, a chunk is what a cold parse of its text gives.

mod observe;

use observe::{cold, observed};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use rilm_ir::Span;
use rilm_syntax::{Chunk, Options, Source};

const SAMPLE: &str = include_str!("sample.mlir");
const TYPED: &[&str] = &[
    "",
    " ",
    "\n",
    "{",
    "}",
    "(",
    ")",
    "\"",
    "%",
    "x",
    "1",
    ",",
    ":",
    "//",
    "%c0",
    "%v = ",
    "i32",
    "^left",
    "#rows",
    "@sink",
    "return\n",
    "#later = 1\n",
    "%half = arith.constant 1 : i32\n",
    "func.func @sink() {\n",
    "some.op %a {\n",
];

#[derive(Clone, Debug)]
enum Edit {
    Type { at: Index, removed: usize, text: &'static str },
    RemoveLine(Index),
    CopyLine { from: Index, to: Index },
    Undo,
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let edit = prop_oneof![
        4 => (any::<Index>(), 0..4usize, select(TYPED)).prop_map(|(at, removed, text)| Edit::Type { at, removed, text }),
        1 => any::<Index>().prop_map(Edit::RemoveLine),
        1 => any::<(Index, Index)>().prop_map(|(from, to)| Edit::CopyLine { from, to }),
        4 => Just(Edit::Undo),
    ];
    prop::collection::vec(edit, 1..12)
}

fn apply(edit: &Edit, history: &mut Vec<Source>) {
    let source = history.last().unwrap().clone();
    let line = |index: &Index| source.line(index.index(source.position(source.len()).line as usize) as u32);
    let (span, text) = match edit {
        Edit::Undo => return history.truncate((history.len() - 1).max(1)),
        Edit::Type { at, removed, text } => {
            let first = source.line(0).end as usize;
            let start = (first + at.index(source.len() as usize - first - removed)) as u32;
            (Span::new(start, start + *removed as u32), text.to_string())
        }
        Edit::RemoveLine(index) => (line(index), String::new()),
        Edit::CopyLine { from, to } => (Span::empty(line(to).start), format!("{}\n", source.text(line(from)))),
    };
    history.push(source.edited(span, text.as_bytes()));
}

#[test]
fn the_sample_is_valid() {
    let chunk = cold(&Source::new(SAMPLE));
    assert!(!chunk.has_errors(), "{:?}", chunk.diagnostics());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn edits_give_what_a_cold_parse_gives(edits in edits(), padding in 6000..8200usize) {
        // The padding moves the boundaries between the pieces of the source.
        let mut history = vec![Source::new(format!("//{}\n{SAMPLE}", ".".repeat(padding)))];
        let mut chunk = cold(&history[0]);
        for edit in &edits {
            apply(edit, &mut history);
            let source = history.last().unwrap();
            chunk = chunk.updated(rilm_dialects::registry(), source.clone(), Options::RECOVERING);
            prop_assert_eq!(observed(&chunk), observed(&cold(source)), "{}", source.text(source.span()));
        }
    }
}

/// Copies of the sample's functions, or of one body, that are long enough to be read on several cores.
fn long_text(shape: usize) -> String {
    let (aliases, rest) = SAMPLE.split_once("func.func @kernel").unwrap();
    let (functions, last) = rest.split_at(rest.find("#later =").unwrap());
    let copies = |text: &str, from: &str| {
        (0..640_000 / text.len()).map(|copy| text.replace(from, &format!("{from}{copy}_"))).collect::<String>()
    };
    let functions = format!("func.func @kernel{functions}");
    let body = &functions[functions.find("  %c0 =").unwrap()..functions.find("  cf.cond_br").unwrap()];
    let body = body.replace("%buffer", "$buffer").replace("%flag", "$flag");
    let header = "func.func @long(%buffer: memref<8xf32>, %flag: i1) {";
    match shape {
        0 => format!("{aliases}{}{last}", copies(&functions, "func.func @").replace("@top", "")),
        _ => format!("{aliases}{header}\n{}  return\n}}\n{last}", copies(&body, "%").replace('$', "%")),
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 8, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn several_cores_give_what_one_gives(edits in edits(), shape in 0..2usize, is_strict: bool) {
        let mut history = vec![Source::new(long_text(shape))];
        edits.iter().for_each(|edit| apply(edit, &mut history));
        let (registry, source) = (rilm_dialects::registry(), history.last().unwrap());
        let options = if is_strict { Options::STRICT } else { Options::RECOVERING };
        // An update reads on one core.
        let alone = Chunk::new(registry, Source::default(), options).updated(registry, source.clone(), options);
        prop_assert!(observed(&Chunk::new(registry, source.clone(), options)) == observed(&alone));
    }
}

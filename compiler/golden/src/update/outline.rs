//! Pairs the functions of a test with their part of the output, by their names and their indentation.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::edit::{Lines, indentation};

/// A stretch of the test whose CHECK lines are written together.
pub(super) struct Unit {
    /// Which chunk of a split file it lies in.
    pub chunk: usize,
    /// The lines of the test whose directives are its own.
    pub territory: Range<usize>,
    /// The lines of the test that became its output.
    pub code: Range<usize>,
    /// The line before which its first directives go.
    pub home: usize,
    /// Its lines of the output.
    pub output: Range<usize>,
    /// The line of the output that starts its function.
    pub header: Option<usize>,
}

/// A function, or another named op that is no module.
struct Symbol<'a> {
    name: &'a str,
    lines: Range<usize>,
}

/// Units that cover both texts, in order. `labels` are the lines of the test that have a `CHECK-LABEL`.
pub(super) fn units(source: &Lines<'_>, output: &Lines<'_>, labels: &[usize]) -> Vec<Unit> {
    let (mut source_chunks, mut output_chunks) = (chunks(source), chunks(output));
    if source_chunks.len() != output_chunks.len() {
        (source_chunks, output_chunks) = (Vec::from([whole(source)]), Vec::from([whole(output)]));
    }
    let mut units = Vec::new();
    for (chunk, (mut territory, mut printed)) in source_chunks.into_iter().zip(output_chunks).enumerate() {
        let pairs = pair(symbols(source, territory.clone()), symbols(output, printed.clone()));
        if pairs.is_empty() {
            let last_text = territory.clone().rfind(|&line| !source.line(line).trim().is_empty());
            let home = last_text.map_or(territory.start, |line| line + 1);
            units.push(Unit { chunk, code: territory.clone(), territory, home, output: printed, header: None });
            continue;
        }
        for (index, (written, became)) in pairs.iter().enumerate() {
            let ends = match pairs.get(index + 1) {
                Some((next, _)) => (end_of_territory(source, written, next.start, labels), became.end),
                None => (territory.end, printed.end),
            };
            let (own, output) = (territory.start..ends.0, printed.start..ends.1);
            (territory.start, printed.start) = ends;
            // An annotation may count its way down to the function.
            let annotations =
                (own.start..written.start).rev().take_while(|&line| source.line(line).contains("expected-"));
            let home = annotations.last().unwrap_or(written.start);
            units.push(Unit { chunk, territory: own, code: written.clone(), home, output, header: Some(became.start) });
        }
    }
    units
}

/// Directives between two functions are the second's, unless they start with a label that names the first.
fn end_of_territory(source: &Lines<'_>, function: &Range<usize>, next: usize, labels: &[usize]) -> usize {
    let name = symbol_name(source.line(function.start));
    let names_function = |line: &str| line.split([' ', '@', '(', ':']).any(|word| Some(word) == name);
    let later = &labels[labels.partition_point(|&line| line < function.end)..];
    let mut between = later.iter().copied().take_while(|&line| line < next);
    match between.next() {
        Some(label) if names_function(source.line(label)) => between.next().unwrap_or(next),
        _ => function.end,
    }
}

fn whole(text: &Lines<'_>) -> Range<usize> {
    1..text.count() + 1
}

pub(super) fn is_split_marker(line: &str) -> bool {
    line.trim() == "// -----"
}

fn chunks(text: &Lines<'_>) -> Vec<Range<usize>> {
    let ends = whole(text).filter(|&line| is_split_marker(text.line(line))).chain([whole(text).end]);
    ends.scan(1, |start, end| Some(std::mem::replace(start, end + 1)..end)).collect()
}

/// The lines of the symbols that have the same name, as far as they keep their order.
fn pair(written: Vec<Symbol<'_>>, printed: Vec<Symbol<'_>>) -> Vec<(Range<usize>, Range<usize>)> {
    let mut places: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, symbol) in written.iter().enumerate() {
        places.entry(symbol.name).or_default().push(index);
    }
    let mut next = 0;
    let find = |became: Symbol<'_>| {
        let places = places.get(became.name)?;
        let index = *places.get(places.partition_point(|&index| index < next))?;
        next = index + 1;
        Some((written[index].lines.clone(), became.lines))
    };
    printed.into_iter().filter_map(find).collect()
}

fn symbols<'a>(text: &Lines<'a>, mut lines: Range<usize>) -> Vec<Symbol<'a>> {
    let mut symbols = Vec::new();
    while let Some(start) = lines.next() {
        let Some(name) = symbol_name(text.line(start)) else { continue };
        let depth = indentation(text.line(start)).len();
        let mut end = start + 1;
        for number in lines.clone() {
            let line = code_of(text.line(number));
            let (indent, first) = (indentation(line).len(), line.trim_start().chars().next());
            if first.is_some_and(|first| indent > depth || indent == depth && "^)}{".contains(first)) {
                end = number + 1;
            } else if first.is_some() {
                break;
            }
        }
        symbols.push(Symbol { name, lines: start..end });
        lines.start = end;
    }
    symbols
}

/// The name in a line such as `func.func private @name(`.
fn symbol_name(line: &str) -> Option<&str> {
    let (keywords, rest) = code_of(line).split_once('@')?;
    let op = keywords.split_whitespace().next()?;
    let is_definition =
        op.starts_with(|first: char| first.is_ascii_alphabetic()) && !keywords.contains(['%', '=', '(', '{']);
    rest.split(['(', ' ', '<']).next().filter(|_| is_definition && !op.ends_with("module"))
}

/// A line without its comment.
pub(super) fn code_of(line: &str) -> &str {
    let comment = outside_strings(line).find(|&offset| line[offset..].starts_with("//"));
    line[..comment.unwrap_or(line.len())].trim_end()
}

/// The offsets of the characters that lie in no string literal.
pub(super) fn outside_strings(line: &str) -> impl Iterator<Item = usize> {
    let (mut in_string, mut is_escaped) = (false, false);
    line.char_indices().filter_map(move |(offset, character)| {
        in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        (!in_string).then_some(offset)
    })
}

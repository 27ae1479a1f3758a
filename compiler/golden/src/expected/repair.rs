//! Edits that make the annotations say what a tool reports.

use std::ops::Range;

use super::{Expectation, Expectations, Reported};
use crate::edit::{Edit, Lines, directive_triggers, indentation};

impl Expectations<'_> {
    /// The edits to `text`, which these were parsed from, that expect each of `unexpected` and drop each of `missing`
    /// (indexes into [`Self::all`]). Where one of each speaks of the same line, the annotation is corrected in place.
    /// The `@+n` of other annotations is kept pointing at its line.
    pub fn repair(&self, text: &str, unexpected: &[Reported<'_>], missing: &[usize]) -> Vec<Edit> {
        let lines = Lines::new(text);
        let mut stale: Vec<&Expectation<'_>> = missing.iter().map(|&index| &self.all[index]).collect();
        let mut edits = Vec::new();
        let mut added: Vec<(usize, &Reported<'_>)> = Vec::new();
        for diagnostic in unexpected {
            match stale.iter().position(|expected| expected.line == diagnostic.line) {
                Some(index) => edits.extend(correct(text, stale.remove(index), diagnostic)),
                None => added.extend(diagnostic.line.filter(|&line| line > 0).map(|line| (line, diagnostic))),
            }
        }
        added.sort_by_key(|(line, _)| *line);
        added.dedup_by_key(|(line, diagnostic)| (*line, diagnostic.severity, diagnostic.message));
        for group in added.chunk_by(|first, second| first.0 == second.0) {
            let indent = indentation(lines.line(group[0].0));
            let annotations = group.iter().zip((1..=group.len()).rev()).map(|((_, diagnostic), distance)| {
                let words = quotable(diagnostic.message);
                format!("{indent}// expected-{} @+{distance} {{{{{words}}}}}", diagnostic.severity)
            });
            edits.push(lines.insert(group[0].0, annotations));
        }

        let mut removed_lines = Vec::new();
        for expected in &stale {
            let (removal, line) = (lines.remove_comment(expected.range.start), lines.number_at(expected.range.start));
            removed_lines.extend((removal.range == lines.range(line)).then_some(line));
            edits.push(removal);
        }
        let moved = |line: usize| {
            line + added.partition_point(|(before, _)| *before <= line)
                - removed_lines.iter().filter(|&&removed| removed < line).count()
        };
        for expected in self.all.iter().filter(|expected| stale.iter().all(|gone| gone.range != expected.range)) {
            if let (Some(range), Some(target)) = (written_offset(text, expected), expected.line) {
                let own = lines.number_at(expected.range.start);
                let offset = moved(target).wrapping_sub(moved(own)).cast_signed();
                if offset != target.wrapping_sub(own).cast_signed() {
                    edits.push(Edit { range, replacement: format!("{offset:+}") });
                }
            }
        }
        edits
    }
}

fn correct(text: &str, expected: &Expectation<'_>, diagnostic: &Reported<'_>) -> [Edit; 2] {
    let Range { start, end } = expected.range;
    let keyword_end = start + text[start..end].find([' ', '@', '{']).unwrap_or(0);
    let words_end = end - "}}".len();
    [
        Edit { range: start..keyword_end, replacement: format!("expected-{}", diagnostic.severity) },
        Edit {
            range: words_end - expected.text.len()..words_end,
            replacement: quotable(diagnostic.message).to_owned(),
        },
    ]
}

/// The range of the `+1` in `@+1`.
fn written_offset(text: &str, expected: &Expectation<'_>) -> Option<Range<usize>> {
    let head = text[expected.range.clone()].split_once("{{")?.0.trim_end();
    let (keyword, offset) = head.split_once('@')?;
    let start = expected.range.start + keyword.len() + 1;
    offset.starts_with(['+', '-']).then(|| start..start + offset.len())
}

/// The start of `message`, as far as it can stand in a comment and mean nothing else.
fn quotable(message: &str) -> &str {
    let line = message.lines().next().unwrap_or_default();
    line[..directive_triggers(line).next().unwrap_or(line.len())].trim_end()
}

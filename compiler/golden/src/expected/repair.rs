//! Edits that make the annotations say what a tool reports.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::{Expectation, Expectations, Reported};
use crate::edit::{Edit, Lines, directive_triggers, indentation};

/// What the repairs of one text share, so that each costs no more than its own neighbourhood.
pub(super) struct Layout<'a> {
    lines: Lines<'a>,
    /// In the order of the text.
    offsets: Vec<Offset>,
    /// The most lines that any of them spans.
    reach: usize,
}

/// The `+1` in an annotation's `@+1`.
struct Offset {
    expectation: usize,
    range: Range<usize>,
    own: usize,
    target: usize,
}

impl<'a> Layout<'a> {
    fn new(text: &'a str, all: &[Expectation<'_>]) -> Self {
        let lines = Lines::new(text);
        let offset = |(expectation, expected): (usize, &Expectation<'_>)| {
            let range = written_offset(text, expected)?;
            Some(Offset { expectation, own: lines.number_at(range.start), range, target: expected.line? })
        };
        let offsets: Vec<Offset> = all.iter().enumerate().filter_map(offset).collect();
        let reach = offsets.iter().map(|offset| offset.own.abs_diff(offset.target)).max().unwrap_or(0);
        Self { lines, offsets, reach }
    }

    /// The offsets that may span one of the lines from `first` to `last`.
    fn offsets_near(&self, first: usize, last: usize) -> &[Offset] {
        let start = self.offsets.partition_point(|offset| offset.own < first.saturating_sub(self.reach));
        &self.offsets[start..self.offsets.partition_point(|offset| offset.own <= last.saturating_add(self.reach))]
    }

    /// Keeps offsets on target when a line is added before each of `added`, and `removed` go. Both are sorted.
    fn retarget(&self, added: &[usize], removed: &[usize], is_kept: impl Fn(usize) -> bool) -> Vec<Edit> {
        let changed = added.iter().chain(removed).copied();
        let Some((first, last)) = changed.clone().min().zip(changed.max()) else { return Vec::new() };
        let moved = |line: usize| {
            line.wrapping_add(added.partition_point(|&before| before <= line))
                .wrapping_sub(removed.partition_point(|&gone| gone < line))
        };
        let edit = |offset: &Offset| {
            let distance = moved(offset.target).wrapping_sub(moved(offset.own));
            (distance != offset.target.wrapping_sub(offset.own) && is_kept(offset.expectation))
                .then(|| Edit { range: offset.range.clone(), replacement: format!("{:+}", distance.cast_signed()) })
        };
        self.offsets_near(first, last).iter().filter_map(edit).collect()
    }
}

impl Expectations<'_> {
    /// The edits to the text that expect each of `unexpected` and drop each of `missing` (indexes into [`Self::all`]).
    /// Where one of each speaks of the same line, the annotation is corrected in place. The `@+n` of other annotations
    /// is kept pointing at its line.
    pub fn repair(&self, unexpected: &[Reported<'_>], missing: &[usize]) -> Vec<Edit> {
        let layout = self.layout.get_or_init(|| Layout::new(self.text, &self.all));
        let lines = &layout.lines;
        let mut stale: BTreeMap<Option<usize>, VecDeque<usize>> = BTreeMap::new();
        for &index in missing {
            stale.entry(self.all[index].line).or_default().push_back(index);
        }
        let mut edits = Vec::new();
        let mut added: Vec<(usize, &Reported<'_>)> = Vec::new();
        for diagnostic in unexpected {
            match stale.get_mut(&diagnostic.line).and_then(VecDeque::pop_front) {
                Some(index) => edits.extend(correct(self.text, &self.all[index], diagnostic)),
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

        let mut dropped: Vec<usize> = stale.into_values().flatten().collect();
        dropped.sort_unstable();
        let mut removed = Vec::new();
        for start in dropped.iter().map(|&index| self.all[index].range.start) {
            let (removal, line) = (lines.remove_comment(start), lines.number_at(start));
            removed.extend((removal.range == lines.range(line)).then_some(line));
            edits.push(removal);
        }
        let added: Vec<usize> = added.into_iter().map(|(line, _)| line).collect();
        edits.extend(layout.retarget(&added, &removed, |index| dropped.binary_search(&index).is_err()));
        edits
    }
}

fn correct(text: &str, expected: &Expectation<'_>, diagnostic: &Reported<'_>) -> [Edit; 2] {
    let Range { start, end } = expected.range;
    let keyword_end = start + text[start..end].find([' ', crate::NO_BREAK_SPACE, '@', '{']).unwrap_or(0);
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

//! Finds what the test calls the values that the output numbers.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{code_of, outside_strings};

/// The ranges of the names that follow one of `sigils` in a line of IR.
pub(super) fn names_in(line: &str, sigils: &[char]) -> Vec<Range<usize>> {
    let name_at = |offset: usize| {
        let rest = line[offset..].strip_prefix(sigils)?;
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_$.-".contains(c)).unwrap_or(rest.len());
        (length > 0).then_some(offset + 1..offset + 1 + length)
    };
    outside_strings(line).filter_map(name_at).collect()
}

/// Splits a line into its results, which may be empty, and the rest.
pub(super) fn split_results(line: &str) -> (&str, &str) {
    let is_list =
        |results: &str| results.trim_start().starts_with('%') && results.split(',').all(|it| !it.trim().contains(' '));
    line.split_once('=').filter(|(results, _)| is_list(results)).unwrap_or(("", line))
}

/// What kind of line it is: the op's name without its dialect, or `^` for a block.
fn kind_of(line: &str) -> &str {
    let op = split_results(line).1.trim_start().trim_start_matches('"');
    let name = op.split(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c)).next().unwrap_or_default();
    if op.starts_with('^') { "^" } else { name.rsplit('.').next().unwrap_or(name) }
}

struct Definer<'a> {
    kind: &'a str,
    names: Vec<&'a str>,
}

/// The names that the test's code defines, op by op, under the op's kind and their number.
#[derive(Default)]
pub(super) struct SourceNames<'a>(FxHashMap<(&'a str, usize), VecDeque<Vec<&'a str>>>);

impl<'a> SourceNames<'a> {
    pub(super) fn new(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut definers: Vec<Definer<'a>> = Vec::new();
        let (mut known, mut open_parentheses) = (FxHashSet::default(), 0);
        for line in lines.map(code_of) {
            // A signature may go on over several lines.
            if open_parentheses <= 0 || !split_results(line).0.is_empty() {
                definers.push(Definer { kind: kind_of(line), names: Vec::new() });
                open_parentheses = 0;
            }
            let step = |offset: usize| {
                isize::from(line[offset..].starts_with('(')) - isize::from(line[offset..].starts_with(')'))
            };
            open_parentheses +=
                if line.ends_with('{') { -open_parentheses } else { outside_strings(line).map(step).sum() };
            let results_end = split_results(line).0.len();
            for range in names_in(line, &['%']) {
                let (name, after) = (&line[range.clone()], &line[range.end..]);
                let is_definition =
                    range.end <= results_end || after.starts_with(" =") || line.trim_start().starts_with('^');
                if (known.insert(name) || is_definition)
                    && let Some(definer) = definers.last_mut()
                {
                    definer.names.push(name);
                }
            }
        }
        let mut names = Self(FxHashMap::default());
        for definer in definers {
            names.0.entry((definer.kind, definer.names.len())).or_default().push_back(definer.names);
        }
        names
    }

    /// The names for the `count` values that a line of the output defines: those of the first such op that is left.
    pub(super) fn take(&mut self, line: &'a str, count: usize) -> Option<Vec<&'a str>> {
        self.0.get_mut(&(kind_of(line), count))?.pop_front()
    }
}

//! Changes to the text of a test.

use std::ops::Range;

/// Replaces a range of bytes. The edits of one list do not overlap, and all refer to the text before them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub replacement: String,
}

impl Edit {
    /// One edit that does to `text` what all of `edits` do, if there are any.
    pub fn merged(text: &str, edits: Vec<Edit>) -> Option<Edit> {
        let range = edits.iter().map(|edit| edit.range.start).min()?..edits.iter().map(|edit| edit.range.end).max()?;
        let shifted = edits
            .into_iter()
            .map(|edit| Edit { range: edit.range.start - range.start..edit.range.end - range.start, ..edit });
        Some(Edit { replacement: apply(&text[range.clone()], shifted.collect()), range })
    }
}

pub(crate) fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let (mut edited, mut copied) = (String::new(), 0);
    for Edit { range, replacement } in edits {
        edited += &text[copied..range.start.max(copied)];
        edited += &replacement;
        copied = copied.max(range.end);
    }
    edited + &text[copied..]
}

pub(crate) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t', crate::NO_BREAK_SPACE]).len()]
}

/// A text, by lines.
pub(crate) struct Lines<'a> {
    pub text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        Self { text, starts: starts.filter(|&start| start < text.len()).collect() }
    }

    pub(crate) fn count(&self) -> usize {
        self.starts.len()
    }

    pub(crate) fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    /// The range of a line with its line break. Past the last line, it is empty.
    pub(crate) fn range(&self, number: usize) -> Range<usize> {
        let start = |index: usize| self.starts.get(index).copied().unwrap_or(self.text.len());
        start(number.saturating_sub(1))..start(number)
    }

    pub(crate) fn line(&self, number: usize) -> &'a str {
        self.text[self.range(number)].trim_end_matches(['\r', '\n'])
    }

    pub(crate) fn excerpt(&self, numbers: &Range<usize>) -> &'a str {
        &self.text[self.range(numbers.start).start..self.range(numbers.end.max(numbers.start)).start]
    }

    /// Puts `lines` before a line, or at the end, with the line breaks that the text has.
    pub(crate) fn insert(&self, number: usize, lines: impl IntoIterator<Item = String>) -> Edit {
        let line_break = if self.text[self.range(1)].ends_with("\r\n") { "\r\n" } else { "\n" };
        let start = self.range(number).start;
        let lead = if start > 0 && !self.text[..start].ends_with('\n') { line_break } else { "" };
        let lines: String = lines.into_iter().map(|line| line + line_break).collect();
        Edit { range: start..start, replacement: format!("{lead}{lines}") }
    }

    /// Removes a line from `offset` on, with the `//` just before it, and the whole line if nothing else is on it.
    pub(crate) fn remove_comment(&self, offset: usize) -> Edit {
        let number = self.number_at(offset);
        let whole = self.range(number);
        let kept = self.text[whole.start..offset].trim_end().trim_end_matches('/').trim_end();
        let range =
            if kept.is_empty() { whole } else { whole.start + kept.len()..whole.start + self.line(number).len() };
        Edit { range, replacement: String::new() }
    }
}

/// The offsets of the characters in `text` that would make lit or FileCheck read it as a directive in a comment.
pub(crate) fn directive_triggers(text: &str) -> impl Iterator<Item = usize> {
    let is_trigger = |&(offset, mark): &(usize, &str)| match (mark, &text[..offset]) {
        (":", before) => before.ends_with(|last: char| last.is_ascii_uppercase()),
        (".", before) => before.ends_with("END"),
        (_, before) => before.ends_with("expected") || before.ends_with("// ----"),
    };
    text.match_indices([':', '.', '-']).filter(is_trigger).map(|(offset, _)| offset)
}

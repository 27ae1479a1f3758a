//! Finds the annotations in a text.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};

use super::{Expectation, Expectations, Mismatch, MismatchKind, Severity};
use crate::posix::{Flags, Regex};

const MARKER: &str = "expected-";

#[derive(Clone, Copy)]
enum Target {
    Offset(isize),
    Above,
    Below,
    Unknown,
}

struct Annotation<'a> {
    severity: Severity,
    is_regex: bool,
    target: Target,
    text: &'a str,
}

impl<'a> Expectations<'a> {
    /// Reads the annotations of `text`. Without any, this is one pass of `memmem`.
    pub fn parse(text: &'a str) -> Self {
        let mut parsed = Self { text, ..Self::default() };
        let (mut counted, mut line) = (0, 1);
        // The latest block of consecutive annotated lines, and its `@below` annotations.
        let mut block = 0..0;
        let mut below = Vec::new();
        let mut read_up_to = 0;
        for start in memmem::find_iter(text.as_bytes(), MARKER) {
            if start < read_up_to {
                continue;
            }
            let line_end = memchr(b'\n', &text.as_bytes()[start..]).map_or(text.len(), |at| start + at);
            let source = text[start..line_end].trim_ascii_end();
            let Some(annotation) = read_annotation(source) else { continue };
            read_up_to = line_end;
            line += memchr_iter(b'\n', &text.as_bytes()[counted..start]).count();
            counted = start;
            if line != block.end {
                block.start = line;
                parsed.aim(below.drain(..), block.end);
            }
            block.end = line + 1;

            let target_line = match annotation.target {
                Target::Offset(offset) => Some(line.saturating_add_signed(offset)),
                Target::Above => Some((block.start - 1).max(1)),
                Target::Below | Target::Unknown => None,
            };
            let is_below = matches!(annotation.target, Target::Below);
            if parsed.add(&annotation, target_line, start..start + source.len()) && is_below {
                below.push(parsed.all.len() - 1);
            }
        }
        parsed.aim(below, block.end);
        parsed
    }

    fn aim(&mut self, indices: impl IntoIterator<Item = usize>, line: usize) {
        indices.into_iter().for_each(|index| self.all[index].line = Some(line));
    }

    fn add(&mut self, annotation: &Annotation<'a>, line: Option<usize>, range: Range<usize>) -> bool {
        let mut regex = annotation.is_regex.then(|| Regex::new(Flags::default()));
        if let Some(Err(message)) = regex.as_mut().map(|regex| regex.push_template(annotation.text)) {
            self.malformed.push(Mismatch { message, kind: MismatchKind::Malformed { range } });
            return false;
        }
        self.all.push(Expectation { severity: annotation.severity, line, range, text: annotation.text, regex });
        true
    }
}

/// Reads `source`, which runs from the marker to the end of its line.
fn read_annotation(source: &str) -> Option<Annotation<'_>> {
    let rest = source.strip_prefix(MARKER)?;
    let (severity, rest) =
        Severity::ALL.into_iter().find_map(|severity| Some((severity, rest.strip_prefix(severity.name())?)))?;
    let (is_regex, rest) = rest.strip_prefix("-re").map_or((false, rest), |rest| (true, rest));
    let (target, text) = rest.strip_suffix("}}")?.split_once("{{")?;
    let target = match target.trim_matches([' ', crate::NO_BREAK_SPACE]) {
        "" => Target::Offset(0),
        "@above" => Target::Above,
        "@below" => Target::Below,
        "@unknown" => Target::Unknown,
        other => Target::Offset(other.strip_prefix('@').filter(|offset| offset.starts_with(['+', '-']))?.parse().ok()?),
    };
    Some(Annotation { severity, is_regex, target, text })
}

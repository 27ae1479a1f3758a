//! Turns the outcome of each search into messages, and into marks for the input dump.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use smallvec::SmallVec;

use super::directive::Kind;
use super::dump::{self, Mark, Outcome};
use super::options::DumpInput;
use super::pattern::Pattern;
use super::source::Messages;
use super::{Options, Source, SyntaxError, is_blank};
use crate::expected::Severity;
use crate::posix::Found;

/// One search for one pattern.
pub(super) struct Attempt<'a, 'm> {
    pub pattern: &'m Pattern<'a>,
    pub region: Range<usize>,
    /// Which match of a `CHECK-COUNT` this is, from 1.
    pub repetition: u32,
    /// The text of each substitution, unless it has an error.
    pub texts: SmallVec<[Option<Cow<'a, [u8]>>; 4]>,
    pub errors: Vec<SyntaxError<'a>>,
    pub found: Option<Found>,
}

impl Attempt<'_, '_> {
    pub(super) fn range(&self) -> Option<Range<usize>> {
        self.found.as_ref().map(|found| found.range.clone())
    }

    pub(super) fn holes(&self) -> SmallVec<[&[u8]; 4]> {
        self.texts.iter().map(|text| text.as_deref().unwrap_or_default()).collect()
    }

    /// What the variables stood for, and what they captured.
    fn notes(&self) -> Vec<(Range<usize>, String)> {
        let start = self.found.as_ref().map_or(self.region.start, |found| found.range.start);
        let uses = self.pattern.substitutions.iter().zip(&self.texts).filter_map(|(substitution, text)| {
            let name = escaped(substitution.spelling);
            Some((start..start, format!("with \"{name}\" equal to {}", quoted(text.as_ref()?))))
        });
        let captures = self.found.iter().flat_map(|found| &found.captures).zip(&self.pattern.definitions);
        uses.chain(captures.map(|(range, it)| (range.clone(), format!("captured var \"{}\"", it.name.as_bstr()))))
            .collect()
    }

    fn headline(&self, role: &str) -> String {
        let (name, count) = (self.pattern.directive.name(), self.pattern.kind().count());
        let result = if self.found.is_some() { "found" } else { "not found" };
        let progress = if count > 1 { format!(" ({} out of {count})", self.repetition) } else { String::new() };
        format!("{name}: {role} string {result} in input{progress}")
    }
}

fn escaped(text: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'\\' | b'"' | b'\t' | b'\n' => byte.escape_ascii().to_string(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    text.iter().map(escape).collect()
}

fn quoted(text: &[u8]) -> String {
    if text.iter().all(|byte| (b' '..=b'~').contains(byte) && *byte != b'"') {
        format!("\"{}\"", text.as_bstr())
    } else {
        format!("\"{}\" (escaped value)", escaped(text))
    }
}

pub(super) struct Report<'a> {
    options: &'a Options,
    input: &'a Source,
    messages: Messages<'a>,
    marks: Vec<Mark>,
    /// Where the marks of the latest attempt start.
    latest: usize,
}

impl<'a> Report<'a> {
    pub(super) fn new(options: &'a Options, input: &'a Source, messages: Messages<'a>) -> Self {
        Self { options, input, messages, marks: Vec::new(), latest: 0 }
    }

    /// The attempt had to find something.
    pub(super) fn expected(&mut self, attempt: &Attempt<'_, '_>) {
        if attempt.found.is_none() {
            self.record(attempt, Outcome::Missing);
            self.suggest(attempt);
        } else if self.options.very_verbose || self.options.verbose() && attempt.pattern.kind() != Kind::End {
            self.record(attempt, Outcome::Matched);
        }
    }

    /// The attempt had to find nothing.
    pub(super) fn excluded(&mut self, attempt: &Attempt<'_, '_>) {
        if attempt.found.is_some() {
            self.record(attempt, Outcome::Forbidden);
        } else if self.options.very_verbose || !attempt.errors.is_empty() {
            self.record(attempt, Outcome::Absent);
        }
    }

    /// A `CHECK-DAG` found text that an `earlier` one has taken.
    pub(super) fn discarded(&mut self, attempt: &Attempt<'_, '_>, earlier: Range<usize>) {
        if self.options.very_verbose {
            self.record(attempt, Outcome::Discarded);
            if self.prints_successes() {
                self.note(earlier, "match discarded, overlaps earlier DAG match here");
            }
        }
    }

    pub(super) fn wrong_line(
        &mut self,
        pattern: &Pattern<'_>,
        previous_end: usize,
        found: Range<usize>,
        line_breaks: usize,
    ) {
        let complaint = match (pattern.kind(), line_breaks) {
            (Kind::Same, _) => "is not on the same line as the previous match",
            (_, 0) => "is on the same line as previous match",
            _ => "is not on the line after the previous match",
        };
        let (prefix, suffix) = (pattern.directive.prefix.as_bstr(), pattern.kind().suffix().unwrap_or_default());
        self.messages.point_at(pattern.directive.pattern, Severity::Error, &format!("{prefix}-{suffix}: {complaint}"));
        self.note(found.start..found.start, "'next' match was here");
        self.note(previous_end..previous_end, "previous match ended here");
        if pattern.kind() != Kind::Same
            && let Some(line_break) = self.input.text[previous_end..found.start].find_byteset("\r\n")
        {
            let start = previous_end + line_break + 1;
            self.note(start..start, "non-matching line after previous match is here");
        }
        if self.options.verbose() {
            self.marks[self.latest..].iter_mut().for_each(|mark| mark.outcome = Outcome::WrongLine);
        } else {
            self.marks.push(Mark::new(pattern, Outcome::WrongLine, found, None));
        }
    }

    pub(super) fn finish(mut self, passed: bool, check_file: &Source) {
        let when = self.options.dump_input();
        if when == DumpInput::Always || when == DumpInput::Fail && !passed {
            dump::write(&mut self.messages, self.input, check_file, &self.marks, self.options);
        }
    }

    /// Good news goes into the dump, if there may be one.
    fn prints_successes(&self) -> bool {
        self.options.dump_input() == DumpInput::Never
    }

    fn record(&mut self, attempt: &Attempt<'_, '_>, planned: Outcome) {
        let outcome = if attempt.errors.is_empty() { planned } else { Outcome::Invalid };
        let (pattern, start) = (attempt.pattern, attempt.region.start);
        let notes = attempt.notes();
        self.latest = self.marks.len();
        self.marks.push(Mark::new(pattern, outcome, attempt.range().unwrap_or(attempt.region.clone()), None));
        let errors = attempt.errors.iter().map(|error| (start..start, error.message.clone()));
        self.marks
            .extend(errors.chain(notes.clone()).map(|(range, note)| Mark::new(pattern, outcome, range, Some(note))));
        if !outcome.is_error() && !self.prints_successes() {
            return;
        }

        attempt.errors.iter().for_each(|error| self.messages.syntax_error(error));
        if attempt.errors.is_empty() {
            let role = if matches!(outcome, Outcome::Forbidden | Outcome::Absent) { "excluded" } else { "expected" };
            let severity = if outcome.is_error() { Severity::Error } else { Severity::Remark };
            self.messages.point_at(pattern.directive.pattern, severity, &attempt.headline(role));
            match attempt.range() {
                Some(found) => self.note(found, "found here"),
                None => self.note(start..start, "scanning from here"),
            }
        }
        for (range, note) in notes {
            self.note(range, &note);
        }
    }

    fn suggest(&mut self, attempt: &Attempt<'_, '_>) {
        let sketch = attempt.pattern.regex.sketch(&attempt.holes());
        // At offset 0, "scanning from here" has shown the place already.
        if let Some(offset @ 1..) = nearest(&sketch, &self.input.text[attempt.region.clone()]) {
            let start = attempt.region.start + offset;
            self.note(start..start, "possible intended match here");
            self.marks.push(Mark::new(attempt.pattern, Outcome::Suggested, start..start, None));
        }
    }

    fn note(&mut self, range: Range<usize>, message: &str) {
        self.messages.underline(self.input, range, Severity::Note, message);
    }
}

/// Where, early in `text`, something looks most like `wanted`. Costs are in hundredths of an edit; a line costs one.
fn nearest(wanted: &[u8], text: &[u8]) -> Option<usize> {
    const WINDOW: usize = 4096;
    const LONGEST_WANTED: usize = 2048;
    const EDIT: usize = 100;
    let window = &text[..text.len().min(WINDOW)];
    if window.len() * wanted.len() > WINDOW * LONGEST_WANTED {
        return None;
    }
    let wanted = wanted.to_vec();
    let (mut best, mut lowest_cost, mut lines) = (None, 50 * EDIT, 0);
    for (offset, &byte) in window.iter().enumerate().filter(|(_, byte)| !is_blank(**byte)) {
        lines += usize::from(byte == b'\n');
        let candidate = text[offset..].iter().take(wanted.len()).take_while(|&&byte| byte != b'\n');
        let candidate: Vec<u8> = candidate.copied().collect();
        if (wanted.len() - candidate.len()) * EDIT + lines < lowest_cost {
            let cost = strsim::generic_levenshtein(&candidate, &wanted) * EDIT + lines;
            if cost < lowest_cost {
                (best, lowest_cost) = (Some(offset), cost);
            }
        }
    }
    best
}

//! Diagnostics as mlir-opt prints them, and as `--verify-diagnostics` judges them.

use std::io::{self, Write};

use rilm_golden::expected::{self, Expectations, Level, MismatchKind, Reported};
use rilm_ir::{Attr, Diagnostic, Location, Span};
use rilm_syntax::Source;

/// How much of a line is quoted on each side of a diagnostic's place.
const QUOTED_BYTES: u32 = 200;

/// One part of the input file.
pub(super) struct Part<'a> {
    pub file: &'a str,
    pub source: Source,
    /// The lines of the file before it.
    pub lines_before: &'a dyn Fn() -> u32,
}

enum Where {
    Text(u32),
    /// The file, line and column that an op's `loc(...)` names.
    Written(String, u32, u32),
    Unknown,
}

struct Message<'a> {
    severity: expected::Severity,
    place: Where,
    text: &'a str,
}

fn written_place(location: &Attr) -> Option<Where> {
    match location.as_location()? {
        Location::File { name, start, .. } => Some(Where::Written(name.as_str()?.to_owned(), start.0, start.1)),
        Location::Name { child, .. } => written_place(child.as_ref()?),
        Location::CallSite { callee, .. } => written_place(callee),
        Location::Fused { locations, .. } => locations.iter().find_map(written_place),
        Location::Unknown => None,
    }
}

fn messages(diagnostics: &[Diagnostic]) -> Vec<Message<'_>> {
    let with_notes = diagnostics.iter().flat_map(|diagnostic| {
        let place = |span: Span| match diagnostic.location.as_ref().filter(|_| span == diagnostic.span) {
            Some(location) => written_place(location).unwrap_or(Where::Unknown),
            None => Where::Text(span.start),
        };
        let severity = rilm_db::expected_severity(diagnostic.severity);
        let first = Message { severity, place: place(diagnostic.span), text: &diagnostic.message };
        let notes = diagnostic.notes.iter().map(move |note| Message {
            severity: expected::Severity::Note,
            place: place(note.span),
            text: &note.message,
        });
        std::iter::once(first).chain(notes)
    });
    with_notes.collect()
}

impl Part<'_> {
    /// Counted from 1 in the whole file.
    pub(super) fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let position = self.source.position(offset);
        ((self.lines_before)() + position.line + 1, position.column + 1)
    }

    fn print(&self, out: &mut dyn Write, severity: expected::Severity, place: &Where, text: &str) -> io::Result<()> {
        let offset = match place {
            Where::Text(offset) => *offset,
            Where::Written(file, line, column) => return writeln!(out, "{file}:{line}:{column}: {severity}: {text}"),
            Where::Unknown => return writeln!(out, "<unknown>:0: {severity}: {text}"),
        };
        let ((line, column), whole) =
            (self.line_and_column(offset), self.source.line(self.source.position(offset).line));
        let quoted =
            Span::new(whole.start.max(offset.saturating_sub(QUOTED_BYTES)), whole.end.min(offset + QUOTED_BYTES));
        let caret = self.source.text(Span::new(quoted.start, offset)).chars().count();
        let report = format!(
            "{}:{line}:{column}: {severity}: {text}\n{}\n{:caret$}^\n",
            self.file,
            self.source.text(quoted),
            ""
        );
        out.write_all(report.as_bytes())
    }

    /// Returns whether there was no error.
    pub(super) fn report(&self, diagnostics: &[Diagnostic], out: &mut dyn Write) -> io::Result<bool> {
        messages(diagnostics)
            .iter()
            .try_for_each(|message| self.print(out, message.severity, &message.place, message.text))?;
        Ok(!diagnostics.iter().any(Diagnostic::is_error))
    }

    /// Returns whether the diagnostics are those that the text expects.
    pub(super) fn verify(&self, diagnostics: &[Diagnostic], level: Level, out: &mut dyn Write) -> io::Result<bool> {
        let (text, messages) = (self.source.text(self.source.span()), messages(diagnostics));
        let reported = messages.iter().map(|message| {
            let line = match &message.place {
                Where::Text(offset) => Some(self.source.position(*offset).line + 1),
                Where::Written(file, line, _) if file == self.file => Some(line.saturating_sub((self.lines_before)())),
                Where::Written(..) => Some(0),
                Where::Unknown => None,
            };
            Reported { severity: message.severity, line: line.map(|line| line as usize), message: message.text }
        });
        let mismatches = Expectations::parse(&text).verify(&reported.collect::<Vec<_>>(), level);
        for mismatch in &mismatches {
            let place = match &mismatch.kind {
                MismatchKind::Unexpected { reported } => &messages[*reported].place,
                MismatchKind::Malformed { range }
                | MismatchKind::WrongSeverity { range, .. }
                | MismatchKind::Missing { range, .. } => &Where::Text((range.start as u32).min(self.source.len())),
            };
            self.print(out, expected::Severity::Error, place, &mismatch.message)?;
        }
        Ok(mismatches.is_empty())
    }
}

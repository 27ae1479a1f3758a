//! Diagnostics for people and for programs.

use std::io::{self, Write};

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, termcolor};
use rilm_ir::{Code, Diagnostic, Severity, Span};
use rilm_syntax::Source;
use serde_json::json;

/// How much of a long line is quoted on each side of the place at fault.
const QUOTED_BYTES: u32 = 100;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    /// With the source quoted
    #[default]
    Human,
    /// `file:line:column: error: message`
    Gnu,
    /// One object a diagnostic, each on a line
    Json,
}

/// Reports on one file.
pub(crate) struct Reporter<'a> {
    pub name: &'a str,
    pub source: &'a Source,
    pub format: Format,
    pub color: bool,
}

/// Whether to color what is written to a stream.
pub(crate) fn wants_color(is_terminal: bool) -> bool {
    is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// The linker's faults belong to no place in the source.
fn place(diagnostic: &Diagnostic) -> Option<Span> {
    (diagnostic.code != Code::Link).then_some(diagnostic.span)
}

impl Reporter<'_> {
    pub(crate) fn report(&self, diagnostic: &Diagnostic, out: &mut dyn Write) -> io::Result<()> {
        match self.format {
            Format::Human => self.human(diagnostic, out),
            Format::Gnu => {
                let start = place(diagnostic).map(|span| self.line_and_column(span.start));
                let start = start.map(|(line, column)| format!(":{line}:{column}")).unwrap_or_default();
                let (severity, message) = (diagnostic.severity.label(), diagnostic.message.replace('\n', " "));
                let help = diagnostic.help.iter().map(|help| format!("; {help}")).collect::<String>();
                writeln!(out, "{}{start}: {severity}: {message}{help}", self.name)
            }
            Format::Json => writeln!(out, "{}", self.json(diagnostic)),
        }
    }

    /// Both from 1. The column counts bytes, as MLIR's does.
    fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let position = self.source.position(offset);
        (position.line + 1, position.column + 1)
    }

    fn json(&self, diagnostic: &Diagnostic) -> serde_json::Value {
        let range = |span: Span| {
            let [start, end] = [span.start, span.end].map(|offset| self.line_and_column(offset));
            json!({ "line": start.0, "column": start.1, "end_line": end.0, "end_column": end.1 })
        };
        let notes = diagnostic.notes.iter().map(|note| json!({ "range": range(note.span), "message": note.message }));
        json!({
            "file": self.name,
            "range": place(diagnostic).map(range),
            "severity": diagnostic.severity.label(),
            "code": diagnostic.code.name(),
            "message": diagnostic.message,
            "notes": notes.collect::<Vec<_>>(),
            "help": diagnostic.help,
            "fix": diagnostic.fix.as_ref().map(|fix| json!({ "range": range(fix.span), "text": fix.text })),
        })
    }

    fn human(&self, diagnostic: &Diagnostic, out: &mut dyn Write) -> io::Result<()> {
        let mut quotes = Quotes { name: self.name, lines: Vec::new() };
        let mut labels = Vec::from_iter(
            place(diagnostic).map(|span| quotes.label(codespan::LabelStyle::Primary, self.source, span)),
        );
        for note in &diagnostic.notes {
            labels.push(
                quotes.label(codespan::LabelStyle::Secondary, self.source, note.span).with_message(&note.message),
            );
        }
        let severity = match diagnostic.severity {
            Severity::Error => codespan::Severity::Error,
            Severity::Warning => codespan::Severity::Warning,
            Severity::Remark => codespan::Severity::Note,
        };
        let report = codespan::Diagnostic::new(severity)
            .with_code(diagnostic.code.name())
            .with_message(&diagnostic.message)
            .with_labels(labels)
            .with_notes(diagnostic.help.iter().map(|help| format!("help: {help}")).collect());
        let mut buffer = if self.color { termcolor::Buffer::ansi() } else { termcolor::Buffer::no_color() };
        term::emit_to_write_style(&mut buffer, &term::Config::default(), &quotes, &report).map_err(io::Error::other)?;
        out.write_all(buffer.as_slice())
    }
}

/// The clipped lines that one diagnostic quotes, each posing as a file, so that the size of the source costs nothing.
struct Quotes<'a> {
    name: &'a str,
    lines: Vec<Quote>,
}

struct Quote {
    text: String,
    span: Span,
    line: usize,
    /// The bytes of the line before the quote.
    clipped: usize,
}

impl Quotes<'_> {
    fn label(&mut self, style: codespan::LabelStyle, source: &Source, span: Span) -> Label<usize> {
        let line = source.position(span.start).line;
        let whole = source.line(line);
        let start = span.start.min(whole.end);
        let end = span.end.clamp(start, whole.end.min(start + QUOTED_BYTES));
        let file = self.lines.iter().position(|quote| quote.span.covers(Span::new(start, end))).unwrap_or_else(|| {
            let span =
                Span::new(whole.start.max(start.saturating_sub(QUOTED_BYTES)), whole.end.min(end + QUOTED_BYTES));
            let (text, clipped) = (source.text(span).into_owned(), (span.start - whole.start) as usize);
            self.lines.push(Quote { text, span, line: line as usize, clipped });
            self.lines.len() - 1
        });
        let quote = &self.lines[file];
        let within =
            |offset: u32| quote.text.floor_char_boundary(source.text(Span::new(quote.span.start, offset)).len());
        Label::new(style, file, within(start)..within(end))
    }
}

impl<'a> Files<'a> for Quotes<'_> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, _: usize) -> Result<&'a str, files::Error> {
        Ok(self.name)
    }

    fn source(&'a self, file: usize) -> Result<&'a str, files::Error> {
        Ok(&self.lines[file].text)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&'a self, file: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.lines[file].line + 1)
    }

    fn column_number(&'a self, file: usize, _: usize, offset: usize) -> Result<usize, files::Error> {
        Ok(self.lines[file].clipped + offset + 1)
    }

    fn line_range(&'a self, file: usize, line: usize) -> Result<std::ops::Range<usize>, files::Error> {
        let length = self.lines[file].text.len();
        if line == 0 { Ok(0..length) } else { Err(files::Error::LineTooLarge { given: line, max: 0 }) }
    }
}

//! The input, annotated with what each directive did.

use std::ops::Range;

use bstr::ByteSlice;
use clap::builder::styling::AnsiColor;
use rustc_hash::FxHashMap;

use super::directive::Kind;
use super::options::DumpFilter;
use super::pattern::{Origin, Pattern};
use super::source::Messages;
use super::{Options, Source};

/// What `-dump-input=help` prints.
pub const HELP: &str = "\
Under each line of the input, the dump shows what the directives did there.

  12:         line 12 of the input; a space at its end stands for the newline
  next:7      the CHECK-NEXT on line 7 of the check file
  next:7'1    its second annotation, where it has several
  not:imp2    the second --implicit-check-not
  ^~~         a good match (with -v)
  !~~         a match that is forbidden, on the wrong line, or discarded (with -vv)
  X~~         where a search found nothing (for a CHECK-NOT that holds, with -vv)
  ?           what the directive may have been meant for
  ...         lines that were left out

Options, which FILECHECK_OPTS may hold too:

  -dump-input=always|fail|never                             when to dump
  -dump-input-filter=all|annotation-full|annotation|error   which lines to show
  -dump-input-context=N                                     how many lines around them
";

const ELLIPSIS_LINES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Matched,
    Forbidden,
    WrongLine,
    Discarded,
    /// A `CHECK-NOT` holds.
    Absent,
    Missing,
    /// A substitution failed.
    Invalid,
    Suggested,
}

impl Outcome {
    pub(super) fn is_error(self) -> bool {
        !matches!(self, Self::Matched | Self::Discarded | Self::Absent)
    }

    fn appearance(self) -> (char, &'static str, AnsiColor) {
        match self {
            Self::Matched => ('^', "", AnsiColor::Green),
            Self::Forbidden => ('!', "error: no match expected", AnsiColor::Red),
            Self::WrongLine => ('!', "error: match on wrong line", AnsiColor::Red),
            Self::Discarded => ('!', "discard: overlaps earlier match", AnsiColor::Cyan),
            Self::Absent => ('X', "", AnsiColor::Green),
            Self::Missing => ('X', "error: no match found", AnsiColor::Red),
            Self::Invalid => ('X', "error: match failed for invalid pattern", AnsiColor::Red),
            Self::Suggested => ('?', "possible intended match", AnsiColor::Magenta),
        }
    }
}

pub(super) struct Mark {
    kind: Kind,
    origin: Origin,
    pub outcome: Outcome,
    range: Range<usize>,
    note: Option<String>,
}

impl Mark {
    pub(super) fn new(pattern: &Pattern<'_>, outcome: Outcome, range: Range<usize>, note: Option<String>) -> Self {
        Self { kind: pattern.kind(), origin: pattern.origin, outcome, range, note }
    }

    fn directive_label(&self) -> String {
        let name = self.kind.suffix().unwrap_or(if self.kind == Kind::End { "eof" } else { "check" }).to_lowercase();
        match self.origin {
            Origin::Line(line) => format!("{name}:{line}"),
            Origin::Implicit(index) => format!("{name}:imp{index}"),
        }
    }
}

/// The part of a mark that lies on one line.
struct Row<'m> {
    line: usize,
    columns: Range<usize>,
    is_first: bool,
    label: &'m str,
    mark: &'m Mark,
}

impl Row<'_> {
    fn passes(&self, filter: DumpFilter) -> bool {
        match filter {
            DumpFilter::All | DumpFilter::AnnotationFull => true,
            DumpFilter::Annotation => self.is_first,
            DumpFilter::Error => self.is_first && self.mark.outcome.is_error(),
        }
    }

    fn draw(&self, label_width: usize, line_width: usize) -> String {
        let (lead, note, _) = self.mark.outcome.appearance();
        let (lead, note) = match &self.mark.note {
            _ if !self.is_first => ('~', ""),
            Some(note) if self.mark.range.is_empty() => (' ', note.as_str()),
            Some(note) => (lead, note.as_str()),
            None => (lead, note),
        };
        let tail = "~".repeat(self.columns.end.min(line_width).saturating_sub(self.columns.start + 1));
        let mut underline = format!("{}{lead}{tail}", " ".repeat(self.columns.start));
        if !note.is_empty() {
            underline += &" ".repeat(line_width.saturating_sub(underline.len()) + 1);
        }
        format!("{:label_width$}  {underline}{note}", self.label)
    }
}

/// Each mark's label, with a serial number where its directive has several marks.
fn labels(marks: &[Mark]) -> Vec<String> {
    let mut totals: FxHashMap<String, (usize, usize)> = FxHashMap::default();
    for mark in marks {
        totals.entry(mark.directive_label()).or_default().0 += 1;
    }
    let label = |mark: &Mark| {
        let label = mark.directive_label();
        let (total, seen) = totals.entry(label.clone()).or_default();
        *seen += 1;
        if *total > 1 { format!("{label}'{}", *seen - 1) } else { label }
    };
    marks.iter().map(label).collect()
}

fn rows<'m>(input: &Source, marks: &'m [Mark], labels: &'m [String]) -> Vec<Row<'m>> {
    let mut rows = Vec::new();
    for (mark, label) in marks.iter().zip(labels) {
        let (first, start) = input.position(mark.range.start);
        let (last, end) = input.position(mark.range.end);
        for line in (first..=last).filter(|&line| line == first || line < last || end > 0) {
            let columns = (if line == first { start } else { 0 })..(if line == last { end } else { usize::MAX });
            rows.push(Row { line, columns, is_first: line == first, label, mark });
        }
    }
    rows.sort_by_key(|row| row.line);
    rows
}

pub(super) fn write(
    messages: &mut Messages<'_>,
    input: &Source,
    check_file: &Source,
    marks: &[Mark],
    options: &Options,
) {
    messages.line(&format!("\nInput file: {}\nCheck file: {}\n", input.name, check_file.name));
    messages.line("-dump-input=help explains the following input dump.\n\nInput was:\n<<<<<<");
    let labels = labels(marks);
    let rows = rows(input, marks, &labels);
    let mut lines: Vec<&[u8]> = input.text.lines_with_terminator().collect();
    let width = labels.iter().map(String::len).fold(lines.len().to_string().len(), usize::max) + 3;
    lines.resize(lines.len().max(rows.last().map_or(0, |row| row.line + 1)), b"");

    let (filter, context) = (options.dump_filter(), options.dump_context());
    let chosen: Vec<usize> = rows.iter().filter(|row| row.passes(filter)).map(|row| row.line).collect();
    let is_shown = |line: usize| {
        let nearest = chosen.get(chosen.partition_point(|&chosen| chosen < line.saturating_sub(context)));
        filter == DumpFilter::All || nearest.is_some_and(|&nearest| nearest <= line.saturating_add(context))
    };
    let rows_of = |first: usize, last: usize| {
        &rows[rows.partition_point(|row| row.line < first)..rows.partition_point(|row| row.line <= last)]
    };
    let numbers: Vec<usize> = (0..lines.len()).collect();
    for run in numbers.chunk_by(|&line, &next| is_shown(line) == is_shown(next)) {
        if !is_shown(run[0]) && run.len() + rows_of(run[0], run[run.len() - 1]).len() > ELLIPSIS_LINES {
            (0..ELLIPSIS_LINES).for_each(|_| messages.line(&format!("{:>width$}", ".")));
            continue;
        }
        for &line in run {
            messages.bytes(format!("{:width$}: ", line + 1).as_bytes());
            messages.bytes(&lines[line].replace("\n", " "));
            messages.line("");
            for row in rows_of(line, line) {
                let drawn = messages.paint(row.mark.outcome.appearance().2, &row.draw(width, lines[line].len()));
                messages.line(&drawn);
            }
        }
    }
    messages.line(">>>>>>");
}

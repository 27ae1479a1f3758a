//! An open file as a feature sees it, and the protocol's positions, which count UTF-16 units.

use std::sync::Arc;

use rilm_db::{Analysis, Database, File, Part};
use rilm_ir::{Op, Span};
use rilm_syntax::Source;
use tower_lsp::lsp_types::{Location, Position, Range, TextEdit, Url};

pub(crate) struct Document<'a> {
    pub db: &'a Database,
    pub file: File,
    pub uri: &'a Url,
    pub source: &'a Source,
    pub analysis: Arc<Analysis>,
}

/// A position past the end of its line is that end.
pub(crate) fn offset_of(source: &Source, position: Position) -> u32 {
    let line = source.line(position.line);
    let ascii_end = line.end.min(line.start.saturating_add(position.character));
    if source.bytes(Span::new(line.start, ascii_end)).is_ascii() {
        return ascii_end;
    }
    let (text, mut units) = (source.text(line), 0);
    let within = text.char_indices().find(|(_, c)| {
        units += c.len_utf16() as u32;
        units > position.character
    });
    within.map_or(line.end, |(index, _)| line.start + index as u32)
}

pub(crate) fn span_of(source: &Source, range: Range) -> Span {
    let start = offset_of(source, range.start);
    Span::new(start, offset_of(source, range.end).max(start))
}

pub(crate) fn position_of(source: &Source, offset: u32) -> Position {
    let position = source.utf16_position(offset);
    Position::new(position.line, position.column)
}

pub(crate) fn range_of(source: &Source, span: Span) -> Range {
    Range::new(position_of(source, span.start), position_of(source, span.end))
}

impl<'a> Document<'a> {
    pub(crate) fn new(db: &'a Database, file: File, uri: &'a Url) -> Document<'a> {
        Document { db, file, uri, source: file.source(db), analysis: rilm_db::analysis(db, file) }
    }

    /// Gives up if an edit is waiting. Every loop over a whole file calls this.
    pub(crate) fn poll(&self) {
        self.db.poll();
    }

    /// The range of a span within a part.
    pub(crate) fn range(&self, part: &Part, span: Span) -> Range {
        range_of(self.source, span.shifted(part.offset))
    }

    pub(crate) fn location(&self, part: &Part, span: Span) -> Location {
        Location::new(self.uri.clone(), self.range(part, span))
    }

    pub(crate) fn edit(&self, part: &Part, span: Span, text: impl Into<String>) -> TextEdit {
        TextEdit::new(self.range(part, span), text.into())
    }

    /// The parts that a span of the file touches, each with its share of the span.
    pub(crate) fn parts_in(&self, span: Span) -> impl Iterator<Item = (&Part, Span)> {
        self.analysis.parts.iter().filter_map(move |part| {
            let end = span.end.checked_sub(part.offset)?.min(part.chunk.source().len());
            Some((part, Span::new(span.start.saturating_sub(part.offset), end)))
                .filter(|(_, share)| share.start <= share.end)
        })
    }

    /// Visits the written ops that a span of the file touches, outer ones first.
    pub(crate) fn each_op<'d>(&'d self, span: Span, mut visit: impl FnMut(&'d Part, Op<'d>)) {
        fn walk<'d>(document: &Document<'_>, op: Op<'d>, span: Span, visit: &mut impl FnMut(Op<'d>)) {
            let whole = op.place().whole;
            if whole.start <= span.end && span.start <= whole.end {
                document.poll();
                visit(op);
                op.children()
                    .filter(|&child| is_written(child, op))
                    .for_each(|child| walk(document, child, span, visit));
            }
        }
        for (part, share) in self.parts_in(span) {
            walk(self, part.chunk.module().root(), share, &mut |op| {
                if !op.span().is_empty() {
                    visit(part, op);
                }
            });
        }
    }
}

/// False for an op that the syntax of its parent implies.
pub(crate) fn is_written(op: Op<'_>, parent: Op<'_>) -> bool {
    op.span() != parent.span()
}

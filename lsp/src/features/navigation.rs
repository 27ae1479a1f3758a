//! Definition, references and highlights.

use rilm_ir::spec::Place;
use rilm_ir::{Catalog, Span};
use rilm_syntax::TokenKind;
use tower_lsp::lsp_types::*;

use super::check_variables;
use crate::cursor::Cursor;
use crate::document::range_of;

/// Each mention in the file of what is at the cursor, and whether it is a definition.
fn mentions(cursor: &Cursor<'_>) -> Option<Vec<(Span, bool)>> {
    let finder = &cursor.finder;
    let Some(entity) = cursor.entity() else {
        let (mentions, _) = check_variables::at(cursor)?;
        return Some(
            mentions.iter().map(|mention| (check_variables::span_of(&mention.range), mention.is_definition)).collect(),
        );
    };
    let definition = finder.definition(entity);
    let spans = finder.mentions(entity, cursor.name().map(|name| name.span()) == definition);
    Some(spans.into_iter().map(|span| (span.shifted(finder.part.offset), Some(span) == definition)).collect())
}

pub(crate) fn definition(cursor: &Cursor<'_>) -> Option<Location> {
    let (finder, document) = (&cursor.finder, cursor.finder.document);
    if let Some(entity) = cursor.entity() {
        return Some(document.location(finder.part, finder.definition(entity)?));
    }
    if let Some(Place { file, line }) = tablegen_place(cursor) {
        let start = Position::new(line.saturating_sub(1), 0);
        return Some(Location::new(Url::from_file_path(file).ok()?, Range::new(start, start)));
    }
    let (span, _) = mentions(cursor)?.into_iter().find(|&(_, is_definition)| is_definition)?;
    Some(Location::new(document.uri.clone(), range_of(document.source, span)))
}

/// Where a project's own dialect defines the op, type or attribute at the cursor.
fn tablegen_place(cursor: &Cursor<'_>) -> Option<Place> {
    let (token, registry) = (cursor.token?, cursor.finder.chunk.registry());
    match token.kind {
        TokenKind::Bang => registry.type_def(&token.text()[1..])?.spec?.place,
        TokenKind::Hash => registry.attr_def(&token.text()[1..])?.spec?.place,
        _ => {
            registry
                .op(Some(cursor.finder.op_at(token.start)).filter(|op| op.span() == token.span())?.name())?
                .spec
                .place
        }
    }
}

pub(crate) fn references(cursor: &Cursor<'_>, with_definition: bool) -> Option<Vec<Location>> {
    let document = cursor.finder.document;
    let wanted = mentions(cursor)?.into_iter().filter(|&(_, is_definition)| with_definition || !is_definition);
    Some(wanted.map(|(span, _)| Location::new(document.uri.clone(), range_of(document.source, span))).collect())
}

pub(crate) fn highlights(cursor: &Cursor<'_>) -> Option<Vec<DocumentHighlight>> {
    let highlight = |(span, is_definition)| DocumentHighlight {
        range: range_of(cursor.finder.document.source, span),
        kind: Some(if is_definition { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
    };
    Some(mentions(cursor)?.into_iter().map(highlight).collect())
}

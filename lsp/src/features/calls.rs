//! The call hierarchy. Any mention of a symbol counts as a call, so it works in dialects that we do not know.

use itertools::Itertools;
use rilm_ir::{Op, Span};
use rilm_syntax::TokenKind;
use rilm_syntax::lexer::Lexer;
use tower_lsp::lsp_types::*;

use super::symbols::entry;
use crate::cursor::{Cursor, Entity, Finder};

fn item<'d>(finder: &Finder<'d>, op: Op<'d>) -> Option<CallHierarchyItem> {
    let DocumentSymbol { name, kind, detail, range, selection_range, .. } = entry(finder, op)?;
    Some(CallHierarchyItem {
        name,
        kind,
        tags: None,
        detail,
        uri: finder.document.uri.clone(),
        range,
        selection_range,
        data: None,
    })
}

pub(crate) fn position_of(item: CallHierarchyItem) -> TextDocumentPositionParams {
    TextDocumentPositionParams::new(TextDocumentIdentifier::new(item.uri), item.selection_range.start)
}

fn symbol_around(op: Op<'_>) -> Option<Op<'_>> {
    std::iter::once(op).chain(op.ancestors()).find(|op| op.symbol_name().is_some() && op.regions().len() > 0)
}

/// The symbol at the cursor, or else the function around it.
fn subject<'d>(cursor: &Cursor<'d>) -> Option<Op<'d>> {
    match cursor.entity() {
        Some(Entity::Symbol(op)) => Some(op),
        _ => symbol_around(cursor.finder.op_at(cursor.offset)),
    }
}

pub(crate) fn prepare(cursor: &Cursor<'_>) -> Option<CallHierarchyItem> {
    item(&cursor.finder, subject(cursor)?)
}

/// One entry for each function, with the ranges of its calls.
fn grouped<'d>(
    finder: &Finder<'d>,
    calls: impl Iterator<Item = (Op<'d>, Span)>,
) -> Vec<(CallHierarchyItem, Vec<Range>)> {
    let calls = calls.sorted_by_key(|(op, _)| op.span()).chunk_by(|&(op, _)| op);
    let groups = calls
        .into_iter()
        .map(|(op, calls)| (op, calls.map(|(_, span)| finder.document.range(finder.part, span)).collect()));
    groups.filter_map(|(op, ranges)| Some((item(finder, op)?, ranges))).collect()
}

pub(crate) fn incoming(cursor: &Cursor<'_>) -> Option<Vec<CallHierarchyIncomingCall>> {
    let (finder, callee) = (&cursor.finder, subject(cursor)?);
    let uses = finder
        .mentions(Entity::Symbol(callee), true)
        .into_iter()
        .filter(|&span| Some(span) != finder.symbol_span(callee));
    let calls = uses.filter_map(|span| Some((symbol_around(finder.op_at(span.start))?, span)));
    Some(
        grouped(finder, calls)
            .into_iter()
            .map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges })
            .collect(),
    )
}

pub(crate) fn outgoing(cursor: &Cursor<'_>) -> Option<Vec<CallHierarchyOutgoingCall>> {
    let (finder, caller) = (&cursor.finder, subject(cursor)?);
    let tokens = Lexer::new(finder.chunk.source(), finder.symbol_span(caller)?.end)
        .take_while(|token| token.start < caller.place().whole.end);
    let calls = tokens.filter(|token| token.kind == TokenKind::At).filter_map(|token| match finder.resolve(token)? {
        Entity::Symbol(callee) if finder.symbol_span(callee) != Some(token.span()) => Some((callee, token.span())),
        _ => None,
    });
    Some(
        grouped(finder, calls)
            .into_iter()
            .map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges })
            .collect(),
    )
}

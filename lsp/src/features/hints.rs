//! Inlay hints.

use itertools::Itertools;
use rilm_ir::{Op, Type};
use rilm_syntax::TokenKind;
use tower_lsp::lsp_types::*;

use crate::cursor::Finder;
use crate::document::{Document, span_of};
use crate::markdown::clipped;

const LONGEST_HINT: usize = 60;

/// The types that stand in the op's own text, outside any other type.
pub(crate) fn written_types<'d>(finder: &Finder<'d>, op: Op<'d>) -> Vec<(Type, rilm_ir::Span)> {
    let mut types: Vec<(Type, rilm_ir::Span)> = Vec::new();
    let mut previous = TokenKind::Eof;
    for token in finder.own_tokens(op) {
        let may_start = matches!(token.kind, TokenKind::Word | TokenKind::Bang) && previous != TokenKind::Equal;
        if may_start && types.last().is_none_or(|(_, span)| span.end <= token.start) {
            types.extend(finder.chunk.type_at(token.start));
        }
        previous = token.kind;
    }
    types
}

/// After a name, the types of its results, unless the op's text shows them.
pub(crate) fn result_types(document: &Document<'_>, range: Range) -> Vec<InlayHint> {
    let (mut hints, wanted) = (Vec::new(), span_of(document.source, range));
    document.each_op(wanted, |part, op| {
        if op.results().types().all(Type::is_wildcard) || !wanted.touches(part.offset + op.span().start) {
            return;
        }
        let finder = Finder::new(document, part);
        let written = written_types(&finder, op);
        for (name, values) in &op.results().iter().chunk_by(|value| part.chunk.definition_span(value.id())) {
            let types = values.map(|value| value.ty()).collect_vec();
            let is_shown = |ty: &Type| written.iter().any(|(written, _)| written == ty) || ty.signature().is_some();
            let Some(name) = name.filter(|_| !types.iter().all(is_shown)) else { continue };
            let end = finder
                .own_tokens(op)
                .skip_while(|token| token.start < name.start)
                .take_while(|token| !matches!(token.kind, TokenKind::Comma | TokenKind::Equal));
            hints.push(InlayHint {
                position: document.range(part, end.last().map_or(name, |token| token.span())).end,
                label: format!(": {}", clipped(&types.iter().join(", "), LONGEST_HINT)).into(),
                kind: Some(InlayHintKind::TYPE),
                text_edits: None,
                tooltip: None,
                padding_left: None,
                padding_right: None,
                data: None,
            });
        }
    });
    hints
}

//! Diagnostics in the protocol's terms.

use rilm_ir::{Flag, Op, Severity, Span};
use rilm_syntax::lexer::Lexer;
use tower_lsp::lsp_types::*;

use crate::document::{Document, range_of};

/// Editors show no more than this, and sending them would slow each keystroke.
const MOST_DIAGNOSTICS: usize = 1000;

pub(crate) fn checked(document: &Document<'_>) -> Vec<Diagnostic> {
    let (errors, others): (Vec<_>, Vec<_>) =
        rilm_db::diagnostics(document.db, document.file).iter().partition(|found| found.is_error());
    errors.into_iter().chain(others).take(MOST_DIAGNOSTICS).map(|found| convert(document, found)).collect()
}

/// A place between two tokens is shown on the character before it, so that there is something to underline.
fn visible(document: &Document<'_>, span: Span) -> Span {
    let is_after_text =
        span.start > 0 && document.source.bytes(Span::new(span.start - 1, span.start)).iter().all(u8::is_ascii_graphic);
    match Lexer::new(document.source, span.start).next() {
        _ if !span.is_empty() => span,
        _ if is_after_text => Span::new(span.start - 1, span.end),
        next => next.filter(|token| token.start == span.start).map_or(span, |token| token.span()),
    }
}

pub(crate) fn convert(document: &Document<'_>, found: &rilm_ir::Diagnostic) -> Diagnostic {
    let range = |span| range_of(document.source, visible(document, span));
    let related = found.notes.iter().map(|note| DiagnosticRelatedInformation {
        location: Location::new(document.uri.clone(), range(note.span)),
        message: note.message.clone(),
    });
    Diagnostic {
        range: range(found.span),
        severity: Some(match found.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Remark => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(found.code.name().into())),
        source: Some("rilm".into()),
        message: found.help.iter().fold(found.message.clone(), |message, help| format!("{message}\n{help}")),
        related_information: (!found.notes.is_empty()).then(|| related.collect()),
        ..Diagnostic::default()
    }
}

pub(crate) fn plain(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    Diagnostic { range, severity: Some(severity), source: Some("rilm".into()), message, ..Diagnostic::default() }
}

pub(crate) fn internal_error() -> Diagnostic {
    plain(
        Range::default(),
        DiagnosticSeverity::WARNING,
        "rilm failed on this file, which is a bug; its log has the details".into(),
    )
}

/// Hints that dim the results of pure ops which nothing uses.
pub(crate) fn unused_values(document: &Document<'_>) -> Vec<Diagnostic> {
    let mut hints = Vec::new();
    for part in &document.analysis.parts {
        let (chunk, mut candidates) = (&part.chunk, Vec::<Op<'_>>::new());
        let mut is_used = vec![false; chunk.module().value_capacity()];
        chunk.module().root().walk(&mut |op| {
            document.poll();
            let targets =
                (0..op.operands().len()).map(|index| chunk.operand_target(op, index).unwrap_or(op.operand(index).id()));
            targets.for_each(|value| is_used[value.index()] = true);
            if !op.results().is_empty() && !op.has(Flag::Symbol) && op.damage() == rilm_ir::Damage::None {
                candidates.push(op);
            }
        });
        let unused = candidates
            .into_iter()
            .filter(|op| op.results().ids().iter().all(|value| !is_used[value.index()]) && op.is_pure());
        let named = unused
            .map(|op| op.result(0).id())
            .filter_map(|value| Some((chunk.definition_span(value)?, chunk.value_name(value)?)));
        hints.extend(named.take(MOST_DIAGNOSTICS - hints.len()).map(|(span, name)| Diagnostic {
            tags: Some(vec![DiagnosticTag::UNNECESSARY]),
            ..plain(document.range(part, span), DiagnosticSeverity::HINT, format!("{name} is never used"))
        }));
    }
    hints
}

//! Quick fixes.

use itertools::Itertools;
use rilm_db::Part;
use rilm_ir::{Code, Op, OpInputs, Span, Type};
use rilm_syntax::NoticeKind;
use tower_lsp::lsp_types::*;

use super::diagnostics::convert;
use super::hints::written_types;
use crate::cursor::Finder;
use crate::document::{Document, range_of, span_of};

/// A title, and the edits.
type Fix = (String, Vec<TextEdit>);

/// The fixes for the lines that the range touches.
pub(crate) fn quick_fixes(document: &Document<'_>, range: Range) -> CodeActionResponse {
    let source = document.source;
    let lines =
        span_of(source, Range::new(Position::new(range.start.line, 0), Position::new(range.end.line, u32::MAX)));
    let action = |(title, edits): Fix, diagnostics: Option<Vec<Diagnostic>>| {
        let edit = Some(WorkspaceEdit::new([(document.uri.clone(), edits)].into()));
        CodeAction { title, kind: Some(CodeActionKind::QUICKFIX), diagnostics, edit, ..CodeAction::default() }.into()
    };
    let mut actions = Vec::new();
    for found in rilm_db::diagnostics(document.db, document.file).iter().filter(|found| lines.touches(found.span.start))
    {
        let part = document.analysis.part_at(found.span.start);
        let suggested = found
            .fix
            .iter()
            .map(|fix| (fix.title.clone(), vec![TextEdit::new(range_of(source, fix.span), fix.text.clone())]));
        let fixes = suggested.chain(correct_result_types(document, part, found));
        actions.extend(fixes.map(|fix| action(fix, Some(vec![convert(document, found)]))));
    }
    actions.extend(
        document.parts_in(lines).flat_map(|(part, share)| upgrade(document, part, share)).map(|fix| action(fix, None)),
    );
    actions
}

fn inferred_types(op: Op<'_>) -> Option<Vec<Type>> {
    let operands = op.operands().types().collect_vec();
    match op.def().hooks.infer {
        Some(infer) => {
            infer(OpInputs { catalog: op.module().catalog(), def: op.def(), operands: &operands, attrs: op.attrs() })
                .ok()
        }
        None if op.implements("DestinationStyleOpInterface") => Some(
            operands[rilm_dialects::shared::destination::inits(op)?]
                .iter()
                .copied()
                .filter(|ty| ty.is_tensor())
                .collect(),
        ),
        None if op.implements("SameOperandsAndResultType") || op.is("tosa.reverse") => {
            Some(vec![*operands.first()?; op.results().len()])
        }
        None => None,
    }
}

/// Result types come last in an op's text, so the wrong ones are sought from its end.
fn correct_result_types(document: &Document<'_>, part: &Part, found: &rilm_ir::Diagnostic) -> Option<Fix> {
    let finder = Finder::new(document, part);
    let op = Some(finder.op_at(found.span.start - part.offset))
        .filter(|_| matches!(found.code, Code::Constraint | Code::InvalidOp))?;
    let inferred = inferred_types(op)
        .filter(|types| types.len() == op.results().len() && !op.results().types().eq(types.iter().copied()))?;
    let mut written = written_types(&finder, op).into_iter().rev();
    let edits = op.results().types().zip(&inferred).rev().map(|(ty, right)| {
        written.find(|&(written, _)| written == ty).map(|(_, span)| document.edit(part, span, right.to_string()))
    });
    Some((format!("Change the result type to '{}'", inferred.iter().join(", ")), edits.collect::<Option<_>>()?))
}

fn upgrade(document: &Document<'_>, part: &Part, lines: Span) -> Vec<Fix> {
    let older = part.chunk.notices().iter().filter(|notice| lines.touches(notice.span.start));
    let fixes = older.filter_map(|notice| match notice.kind {
        NoticeKind::Older { today, .. } => Some((
            format!("Upgrade to '{today}'"),
            vec![document.edit(part, notice.span, notice.replacement.as_deref()?)],
        )),
        NoticeKind::Unknown { .. } => None,
    });
    fixes.collect()
}

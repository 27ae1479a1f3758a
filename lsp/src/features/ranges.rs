//! Folding and selection ranges.

use itertools::Itertools;
use rilm_ir::Span;
use tower_lsp::lsp_types::*;

use crate::cursor::Cursor;
use crate::document::{Document, is_written, range_of};
use crate::transport::DEEPEST_ANSWER;

/// tree-sitter reads the outermost op around the cursor that is below this size, or else the innermost.
const USUAL_TREE_BYTES: u32 = 16 << 10;
/// Above this size, selections follow ops and tokens only, because tree-sitter would take too long.
const LARGEST_TREE_BYTES: u32 = 1 << 20;

pub(crate) fn folds(document: &Document<'_>) -> Vec<FoldingRange> {
    let mut folds = Vec::new();
    let mut fold = |start: u32, end: u32, kind: Option<FoldingRangeKind>| {
        let [start_line, end_line] = [start, end].map(|offset| document.source.position(offset).line);
        folds.extend((start_line < end_line).then(|| FoldingRange {
            start_line,
            end_line,
            kind,
            ..FoldingRange::default()
        }));
    };
    document.each_op(document.source.span(), |part, op| {
        let mut start = op.place().whole.start;
        for region in op.regions() {
            let written = |block: rilm_ir::Block<'_>| {
                block.ops().filter(|&child| is_written(child, op)).map(|child| child.place().whole).reduce(Span::hull)
            };
            let blocks =
                region.blocks().filter_map(|block| Some((part.chunk.label_span(block), written(block)?))).collect_vec();
            let Some(&(_, last)) = blocks.last() else { continue };
            fold(part.offset + start, part.offset + last.end, None);
            for (label, ops) in blocks.iter().filter(|_| blocks.len() > 1) {
                label.iter().for_each(|label| fold(part.offset + label.start, part.offset + ops.end, None));
            }
            // The next region opens on the line where this one closes.
            start = rilm_syntax::lexer::Lexer::new(part.chunk.source(), last.end).token().start;
        }
        if op.children().all(|child| !is_written(child, op)) {
            fold(part.offset + start, part.offset + op.place().whole.end, None);
        }
    });
    for part in document.analysis.parts.iter().filter(|_| document.analysis.parts.len() > 1) {
        fold(part.offset, (part.offset + part.chunk.source().len()).saturating_sub(1), Some(FoldingRangeKind::Region));
    }
    folds
}

fn syntax_tree(document: &Document<'_>, span: Span) -> Option<tree_sitter::Tree> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_ir::LANGUAGE.into()).ok().filter(|()| span.len() < LARGEST_TREE_BYTES)?;
    let text = document.source.bytes(span);
    const STEP_BYTES: usize = 4096;
    let mut read = |at: usize, _| &text[at.min(text.len())..(at + STEP_BYTES).min(text.len())];
    let mut check = |_: &tree_sitter::ParseState| {
        if document.db.is_cancelled() { std::ops::ControlFlow::Break(()) } else { std::ops::ControlFlow::Continue(()) }
    };
    parser.parse_with_options(&mut read, None, Some(tree_sitter::ParseOptions::new().progress_callback(&mut check)))
}

pub(crate) fn selections(document: &Document<'_>, positions: &[Position]) -> Vec<SelectionRange> {
    let select = |&position: &Position| {
        let cursor = Cursor::at(document, position);
        let (base, op) = (cursor.finder.part.offset, cursor.finder.op_at(cursor.offset));
        let token = cursor.token.map_or(Span::empty(cursor.offset), |token| token.span()).shifted(base);
        let mut ops = std::iter::once(op).chain(op.ancestors()).map(|op| op.place().whole.shifted(base)).collect_vec();
        let parsed = ops[ops.partition_point(|span| span.len() < USUAL_TREE_BYTES).saturating_sub(1)];
        ops.retain(|span| span.covers(parsed));
        let (tree, within) = (syntax_tree(document, parsed), token.shifted(parsed.start.wrapping_neg()).range());
        let node = tree.as_ref().and_then(|tree| tree.root_node().descendant_for_byte_range(within.start, within.end));
        let nodes = std::iter::successors(node, |node| node.parent())
            .map(|node| Span::new(node.start_byte() as u32, node.end_byte() as u32).shifted(parsed.start));
        let spans = nodes.chain(ops).filter(|span| span.covers(token)).take(DEEPEST_ANSWER).collect_vec();
        let outermost_first = spans.into_iter().rev().chain([token]).dedup();
        let nested = outermost_first.fold(None, |parent, span| {
            Some(Box::new(SelectionRange { range: range_of(document.source, span), parent }))
        });
        nested.map_or(SelectionRange { range: Range::new(position, position), parent: None }, |innermost| *innermost)
    };
    positions.iter().map(select).collect()
}

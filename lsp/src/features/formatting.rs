//! Formatting.

use tower_lsp::lsp_types::TextEdit;

use crate::document::Document;

pub(crate) fn edits(document: &Document<'_>) -> Vec<TextEdit> {
    let parts = document.analysis.parts.iter();
    parts
        .flat_map(|part| {
            rilm_syntax::layout(&part.chunk).into_iter().map(|(span, text)| document.edit(part, span, text))
        })
        .collect()
}

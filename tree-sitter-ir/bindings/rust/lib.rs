//! A tree-sitter grammar for MLIR, and its queries.
//!
//! The grammar lists no ops: it finds the structure of any dialect's text, and judges none of it.

use tree_sitter_language::LanguageFn;

#[cfg(test)]
mod tests;

unsafe extern "C" {
    fn tree_sitter_ir() -> *const ();
}

/// The grammar, for `tree_sitter::Parser::set_language`.
// SAFETY: the tree-sitter CLI generated this function, which returns a static `TSLanguage`.
pub const LANGUAGE: LanguageFn = unsafe { LanguageFn::from_raw(tree_sitter_ir) };

pub const HIGHLIGHTS_QUERY: &str = include_str!("../../queries/highlights.scm");
pub const LOCALS_QUERY: &str = include_str!("../../queries/locals.scm");
pub const FOLDS_QUERY: &str = include_str!("../../queries/folds.scm");
pub const INDENTS_QUERY: &str = include_str!("../../queries/indents.scm");
pub const TEXT_OBJECTS_QUERY: &str = include_str!("../../queries/textobjects.scm");

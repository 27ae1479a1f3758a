//! The language of lit tests: RUN lines, substitutions, conditions and the shell.

pub(crate) mod condition;
pub(crate) mod script;
pub(crate) mod shell;
pub(crate) mod substitute;

/// A fault in a test's own RUN lines or conditions.
pub(crate) struct ScriptError {
    pub line: usize,
    pub message: String,
}

//! The parser's errors: their words, their places, and whether it goes on after one.

use rilm_ir::limits::{MAX_NESTING, MOST_SUGGESTIONS};
use rilm_ir::verify::Mode;
use rilm_ir::{Code, Diagnostic, Error, Result, Span, nearest};

use super::Parser;
use crate::TokenKind;

impl Parser<'_> {
    /// Whether the parser goes on after errors, as it does for `check` and the editor.
    pub fn is_recovering(&self) -> bool {
        self.options.mode == Mode::Recover
    }

    /// An error at the next token. In an op's own syntax, it starts with `custom op 'name' `.
    #[cold]
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        self.error_at(self.span(), message)
    }

    #[cold]
    pub fn error_at(&self, span: Span, message: impl std::fmt::Display) -> Error {
        match self.custom_op {
            Some(name) => self.plain_error_at(span, format_args!("custom op '{name}' {message}")),
            None => self.plain_error_at(span, message),
        }
    }

    /// An error at the next token that never names the op.
    #[cold]
    pub fn plain_error(&self, message: impl std::fmt::Display) -> Error {
        let at_end = Span::empty(self.token.start.saturating_sub(1));
        self.plain_error_at(if self.at(TokenKind::Eof) { at_end } else { self.span() }, message)
    }

    #[cold]
    pub fn plain_error_at(&self, span: Span, message: impl std::fmt::Display) -> Error {
        if self.at(TokenKind::Error) {
            let (start, fault) = self.token.fault();
            return Diagnostic::error(Code::Syntax, Span::new(start, self.token.end().max(start)), fault);
        }
        Diagnostic::error(Code::Syntax, span, message.to_string())
    }

    /// An error for something that is missing, placed just after the last token.
    #[cold]
    pub fn wrong_token(&self, message: impl std::fmt::Display) -> Error {
        self.plain_error_at(if self.previous_end == 0 { self.span() } else { Span::empty(self.previous_end) }, message)
    }

    /// Returns `first`, and keeps a second error that MLIR gives for the same fault. Only `rilm opt` shows it.
    #[expect(clippy::boxed_local, reason = "errors are made boxed")]
    pub fn followed_by(&mut self, first: Error, second: Error) -> Error {
        if !self.at(TokenKind::Error) {
            self.follow_ups.push(*second);
        }
        first
    }

    #[cold]
    pub(super) fn too_deep(&self) -> Error {
        Diagnostic::error(Code::Limit, self.span(), format!("nesting exceeds the limit of {MAX_NESTING} levels"))
    }

    /// Stops the op without a message, because one was given where the fault is.
    pub(super) fn silent_error(&self) -> Error {
        Diagnostic::error(Code::Syntax, self.span(), "")
    }

    /// [`nearest`] among as many names as the file has.
    pub(super) fn similar_name<'a>(&self, typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        (self.errors.len() < MOST_SUGGESTIONS).then(|| nearest(typed, names))?
    }

    /// Keeps the error and goes on, or returns it if parsing ends here.
    pub(super) fn report(&mut self, error: Error) -> Result {
        if !self.is_recovering() || error.code == Code::Limit {
            return Err(error);
        }
        self.irregularities += 1;
        self.follow_ups.clear();
        if !error.message.is_empty() && self.errors.last().is_none_or(|last| last.span.start != error.span.start) {
            self.errors.push(*error);
        }
        Ok(())
    }
}

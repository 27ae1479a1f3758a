//! What is wrong, and where.

use crate::{Attr, OpId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Remark,
}

impl Severity {
    pub fn label(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Remark => "remark",
        }
    }
}

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        /// The stable name of a kind of diagnostic. docs/diagnostics.md describes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }
        }
    };
}

codes! {
    Syntax = "syntax",
    Limit = "limit",
    UnknownOp = "unknown-op",
    UnknownDialect = "unknown-dialect",
    OldSpelling = "old-spelling",
    UndefinedName = "undefined-name",
    Redefinition = "redefinition",
    TypeMismatch = "type-mismatch",
    Dominance = "dominance",
    Structure = "structure",
    Constraint = "constraint",
    InvalidOp = "invalid-op",
    Symbol = "symbol",
    Portability = "portability",
    Project = "project",
    Unsupported = "unsupported",
    Capability = "capability",
    Link = "link",
    Runtime = "runtime",
    CheckFailed = "check-failed",
    Expectation = "expectation",
    MisspeltDirective = "misspelt-directive",
    MissingColon = "missing-colon",
    UnusedPrefix = "unused-prefix",
    UndefinedCheckVariable = "undefined-check-variable",
    MalformedDirective = "malformed-directive",
}

/// The part of an op that is at fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    Name,
    Operand(usize),
    Result(usize),
    Attr(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub span: Span,
    pub message: String,
}

/// An edit that probably mends the fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// Starts where mlir-opt reports the same fault.
    pub span: Span,
    /// In MLIR's words wherever it has some, because tests match on them.
    pub message: String,
    /// The notes that MLIR attaches.
    pub notes: Vec<Note>,
    /// Advice that MLIR does not give; `rilm opt` leaves it out.
    pub help: Option<String>,
    pub fix: Option<Fix>,
    pub op: Option<OpId>,
    pub focus: Focus,
    /// The op's written `loc(...)`.
    pub location: Option<Attr>,
    /// A second error that mlir-opt reports for the same fault. Only `rilm opt` shows it.
    pub echo: Option<Error>,
}

/// Boxed, so that the common success stays one word.
pub type Error = Box<Diagnostic>;
pub type Result<T = ()> = std::result::Result<T, Error>;
/// What a verifier returns.
pub type Verdict = Result;

impl Diagnostic {
    #[cold]
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Error {
        Box::new(Diagnostic {
            severity: Severity::Error,
            code,
            span,
            message: message.into(),
            notes: Vec::new(),
            help: None,
            fix: None,
            op: None,
            focus: Focus::Name,
            location: None,
            echo: None,
        })
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn warning(mut self: Box<Self>) -> Error {
        self.severity = Severity::Warning;
        self
    }

    pub fn with_code(mut self: Box<Self>, code: Code) -> Error {
        self.code = code;
        self
    }

    pub fn with_note(mut self: Box<Self>, span: Span, message: impl Into<String>) -> Error {
        self.notes.push(Note { span, message: message.into() });
        self
    }

    pub fn with_help(mut self: Box<Self>, help: impl Into<String>) -> Error {
        self.help = Some(help.into());
        self
    }

    pub fn with_echo(mut self: Box<Self>, echo: Error) -> Error {
        self.echo = Some(echo);
        self
    }

    pub fn with_focus(mut self: Box<Self>, focus: Focus) -> Error {
        self.focus = focus;
        self
    }

    /// Offers `name`, if there is one, in place of the text at `span`.
    pub fn suggesting(mut self: Box<Self>, span: Span, name: Option<impl Into<String>>) -> Error {
        name.into_iter().for_each(|name| self.suggest(span, name.into()));
        self
    }

    pub fn suggest(&mut self, span: Span, text: String) {
        self.help = Some(format!("did you mean '{text}'?"));
        self.fix = Some(Fix { title: format!("Change to '{text}'"), span, text });
    }
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (typed.len() / 4).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|name| name.len().abs_diff(typed.len()) <= allowed && *name != typed)
        .map(|name| (strsim::osa_distance(typed, name), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

/// Returns `'dialect.op' op MESSAGE` as an error.
#[macro_export]
macro_rules! bail {
    ($op:expr, $($message:tt)+) => {
        return Err($op.error(format!($($message)+)))
    };
}

/// Returns `'dialect.op' op MESSAGE` as an error unless the condition holds. `op => focus` says what to underline.
#[macro_export]
macro_rules! ensure {
    ($op:expr => $focus:expr, $holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err($op.error(format!($($message)+)).with_focus($focus));
        }
    };
    ($op:expr, $holds:expr, $($message:tt)+) => {
        if !$holds {
            $crate::bail!($op, $($message)+);
        }
    };
}

/// [`ensure!`] for the messages that MLIR gives without the op's name.
#[macro_export]
macro_rules! ensure_plain {
    ($op:expr => $focus:expr, $holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err($op.plain_error(format!($($message)+)).with_focus($focus));
        }
    };
    ($op:expr, $holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err($op.plain_error(format!($($message)+)));
        }
    };
}

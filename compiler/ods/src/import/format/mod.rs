//! Compiles the text of an `assemblyFormat`.

mod inference;
mod op;
mod param;
mod tree;

pub(super) use self::op::op_format;
pub(super) use self::param::{param_format, sample};
use crate::format::{Index, Literal};

/// Errors are messages, to which the caller adds the definition and its place.
type Result<T> = std::result::Result<T, String>;

/// Decides where the printer puts spaces. That depends only on the order of the elements in the format, and not on
/// which optional ones are printed.
#[derive(Clone, Copy)]
struct Spacing {
    wants_space: bool,
    after_punctuation: bool,
}

impl Spacing {
    const START: Self = Self { wants_space: true, after_punctuation: false };

    fn literal(&mut self, literal: Literal) -> bool {
        let text = literal.text();
        let hugging = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let space = self.wants_space && !(text.len() == 1 && hugging.contains(text));
        self.wants_space = !matches!(text, "<" | "(" | "{" | "[");
        self.after_punctuation = matches!(literal, Literal::Punct(_));
        space
    }

    fn value(&mut self) -> bool {
        let space = self.wants_space || !self.after_punctuation;
        *self = Self::START;
        space
    }
}

/// The position of a name in a list, to which it is added if it is new.
fn directive_index(directives: &mut Vec<&'static str>, name: &'static str) -> Index {
    let known = directives.iter().position(|other| *other == name);
    known.unwrap_or_else(|| {
        directives.push(name);
        directives.len() - 1
    }) as Index
}

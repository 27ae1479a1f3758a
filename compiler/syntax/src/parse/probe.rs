//! Questions about one place in a text that has been parsed: what type stands there, and what could.

use rilm_ir::{Module, Span, Type};

use super::Parser;
use crate::tables::Tables;
use crate::{Options, Registry, Source, TokenKind};

/// Something that the parser would accept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expected {
    Keyword(String),
    /// Of an enum.
    Case(String),
    Value,
    Type,
    Attr,
    AttrName,
    Symbol,
    Block,
}

impl<'s> Parser<'s> {
    fn probe(registry: &'static Registry, source: &'s Source, known: &'s Tables) -> Parser<'s> {
        let options = Options { allow_unregistered: true, ..Options::STRICT };
        Parser {
            known: Some(known),
            ..Parser::new(registry, source, options, Module::new(registry), Tables::default())
        }
    }

    /// Says what would do at the next token. It is recorded if the text ends there, as it does for completion.
    #[inline]
    pub fn expecting<I: IntoIterator<Item = Expected>>(&self, expected: impl FnOnce() -> I) {
        if self.token.kind == TokenKind::Eof {
            self.expected.borrow_mut().extend(expected());
        }
    }
}

pub(crate) fn type_at(
    registry: &'static Registry,
    source: &Source,
    known: &Tables,
    offset: u32,
) -> Option<(Type, Span)> {
    let mut p = Parser::probe(registry, source, known);
    p.seek(offset);
    Some((p.optional_type().ok()??, p.span_from(Span::empty(offset))))
}

/// What could follow `text`, which is the start of an op.
pub(crate) fn expected_after(
    registry: &'static Registry,
    text: &Source,
    known: &Tables,
    default_dialect: &'static str,
) -> Vec<Expected> {
    let mut p = Parser::probe(registry, text, known);
    p.surroundings.default_dialect = default_dialect;
    let (_, block) = p.module.create_body(&[]);
    _ = p.op(block);
    let mut expected = p.expected.into_inner();
    expected.retain(|expected| !matches!(expected, Expected::Keyword(word) if word == "loc"));
    expected
}

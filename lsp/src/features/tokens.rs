//! Semantic tokens. Comments are left to the editor's grammar, but for FileCheck's directives and variables.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use rilm_ir::Span;
use rilm_syntax::lexer::Lexer;
use rilm_syntax::{Token, TokenKind};
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::*;

use super::check_variables::{self, with_test_file};
use crate::document::{Document, range_of, span_of};

macro_rules! kinds {
    ($($name:ident = $standard:expr,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        enum Kind { $($name,)* }

        pub fn legend() -> SemanticTokensLegend {
            SemanticTokensLegend { token_types: vec![$($standard,)*], token_modifiers: vec![SemanticTokenModifier::DEFINITION] }
        }
    };
}

kinds! {
    Op = SemanticTokenType::FUNCTION,
    Value = SemanticTokenType::VARIABLE,
    Argument = SemanticTokenType::PARAMETER,
    Block = SemanticTokenType::new("label"),
    Symbol = SemanticTokenType::METHOD,
    Type = SemanticTokenType::TYPE,
    Attribute = SemanticTokenType::MACRO,
    AttributeName = SemanticTokenType::PROPERTY,
    Keyword = SemanticTokenType::KEYWORD,
    Number = SemanticTokenType::NUMBER,
    String = SemanticTokenType::STRING,
}

/// A span of the file, what it is, and whether it defines a name.
type Classified = (Span, Kind, bool);

/// What only the IR tells: the names of ops, definitions, and uses of arguments.
fn from_ir(document: &Document<'_>, wanted: Span) -> Vec<Classified> {
    let mut found = Vec::new();
    document.each_op(wanted, |part, op| {
        let chunk = &part.chunk;
        let mut add = |span: Option<Span>, kind, defines| {
            found.extend(span.map(|span| (span.shifted(part.offset), kind, defines)))
        };
        add(Some(op.span()), Kind::Op, false);
        op.results().iter().for_each(|value| add(chunk.definition_span(value.id()), Kind::Value, true));
        for block in op.regions().flat_map(|region| region.blocks()) {
            add(chunk.label_span(block), Kind::Block, true);
            block.args().iter().for_each(|value| add(chunk.definition_span(value.id()), Kind::Argument, true));
        }
        for (index, _) in op.operands().iter().enumerate().filter(|(_, value)| value.argument_of().is_some()) {
            add(chunk.operand_span(op, index), Kind::Argument, false);
        }
    });
    found
}

fn lexical_kind(token: Token<'_>, previous: Option<Token<'_>>, next: Option<&Token<'_>>) -> Option<Kind> {
    let follows = |kinds: &[TokenKind]| {
        previous.is_some_and(|previous| kinds.contains(&previous.kind) && previous.end() == token.start)
    };
    Some(match token.kind {
        TokenKind::Percent => Kind::Value,
        TokenKind::Hash if follows(&[TokenKind::Percent]) => Kind::Value,
        TokenKind::Caret => Kind::Block,
        TokenKind::At => Kind::Symbol,
        TokenKind::Bang => Kind::Type,
        TokenKind::Hash => Kind::Attribute,
        TokenKind::Integer | TokenKind::Float => Kind::Number,
        TokenKind::String => Kind::String,
        TokenKind::Word if next.is_some_and(|next| next.kind == TokenKind::Equal) => Kind::AttributeName,
        TokenKind::Word if token.starts_type() => Kind::Type,
        TokenKind::Word if follows(&[TokenKind::Integer, TokenKind::Question, TokenKind::Star, TokenKind::RSquare]) => {
            Kind::Type
        }
        TokenKind::Word => Kind::Keyword,
        _ => return None,
    })
}

fn classify(document: &Document<'_>, wanted: Span) -> Vec<Classified> {
    let mut found = from_ir(document, wanted);
    with_test_file(document, |test| {
        found.extend(
            test.directive_keywords().iter().map(|range| (check_variables::span_of(range), Kind::Keyword, false)),
        );
        found.extend(
            test.variables()
                .iter()
                .map(|name| (check_variables::span_of(&name.range), Kind::Argument, name.is_definition)),
        );
    });
    let start = wanted.start - document.source.position(wanted.start).column;
    let (mut tokens, mut previous) =
        (Lexer::new(document.source, start).take_while(|token| token.start < wanted.end).peekable(), None);
    while let Some(token) = tokens.next() {
        document.poll();
        found.extend(
            lexical_kind(token, previous.replace(token), tokens.peek()).map(|kind| (token.span(), kind, false)),
        );
    }
    found.retain(|(span, ..)| span.end > wanted.start && span.start < wanted.end);
    // The sort is stable, so what the IR says of a token wins.
    found.sort_by_key(|(span, ..)| span.start);
    found.dedup_by_key(|(span, ..)| span.start);
    found
}

fn encode(document: &Document<'_>, wanted: Span) -> Vec<SemanticToken> {
    let mut last = Position::default();
    let encoded = classify(document, wanted).into_iter().map(|(span, kind, defines)| {
        let Range { start, end } = range_of(document.source, span);
        let previous = std::mem::replace(&mut last, start);
        SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - if start.line == previous.line { previous.character } else { 0 },
            length: end.character.saturating_sub(start.character),
            token_type: kind as u32,
            token_modifiers_bitset: defines.into(),
        }
    });
    encoded.collect()
}

pub fn in_range(document: &Document<'_>, range: Range) -> SemanticTokens {
    SemanticTokens { result_id: None, data: encode(document, span_of(document.source, range)) }
}

/// The last whole answer for each document, to which the next may be a delta.
#[derive(Default)]
pub struct Sent {
    answers: Mutex<FxHashMap<Url, SemanticTokens>>,
    count: AtomicU64,
}

impl Sent {
    /// The tokens, and the answer before them.
    fn refresh(&self, document: &Document<'_>) -> (SemanticTokens, Option<SemanticTokens>) {
        let result_id = Some(self.count.fetch_add(1, Ordering::Relaxed).to_string());
        let tokens = SemanticTokens { result_id, data: encode(document, document.source.span()) };
        let previous =
            self.answers.lock().unwrap_or_else(PoisonError::into_inner).insert(document.uri.clone(), tokens.clone());
        (tokens, previous)
    }

    pub fn full(&self, document: &Document<'_>) -> SemanticTokens {
        self.refresh(document).0
    }

    pub fn delta(&self, document: &Document<'_>, previous_id: &str) -> SemanticTokensFullDeltaResult {
        const NUMBERS_A_TOKEN: u32 = 5;
        let (tokens, previous) = self.refresh(document);
        let Some(previous) = previous.filter(|previous| previous.result_id.as_deref() == Some(previous_id)) else {
            return tokens.into();
        };
        let (old, new) = (&previous.data, &tokens.data);
        let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let edit = SemanticTokensEdit {
            start: head as u32 * NUMBERS_A_TOKEN,
            delete_count: (old.len() - head - tail) as u32 * NUMBERS_A_TOKEN,
            data: Some(new[head..new.len() - tail].to_vec()),
        };
        SemanticTokensDelta { result_id: tokens.result_id, edits: vec![edit] }.into()
    }

    pub fn forget(&self, uri: &Url) {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner).remove(uri);
    }
}

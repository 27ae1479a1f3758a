//! Semantic tokens. Comments are left to the editor's grammar, but for FileCheck's directives and variables.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use rilm_ir::Span;
use rilm_syntax::lexer::Lexer;
use rilm_syntax::{Source, Token, TokenKind, utf16_length};
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::*;

use super::check_variables::{self, with_test_file};
use crate::document::{Document, position_of, span_of};

macro_rules! kinds {
    ($($name:ident = $standard:expr,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        enum Kind { $($name,)* }

        pub(crate) fn legend() -> SemanticTokensLegend {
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

fn lexical_kind(token: Token<'_>, previous: Option<Token<'_>>, next: Token<'_>) -> Option<Kind> {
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
        TokenKind::Word if next.kind == TokenKind::Equal => Kind::AttributeName,
        TokenKind::Word if token.starts_type() => Kind::Type,
        TokenKind::Word if follows(&[TokenKind::Integer, TokenKind::Question, TokenKind::Star, TokenKind::RSquare]) => {
            Kind::Type
        }
        TokenKind::Word => Kind::Keyword,
        _ => return None,
    })
}

fn from_test_comments(document: &Document<'_>) -> Vec<Classified> {
    let found = with_test_file(document, |test| {
        let keywords = test.directive_keywords().into_iter().map(|range| (range, Kind::Keyword, false));
        let variables = test.variables().into_iter().map(|name| (name.range, Kind::Argument, name.is_definition));
        keywords
            .chain(variables)
            .map(|(range, kind, defines)| (check_variables::span_of(&range), kind, defines))
            .collect()
    });
    found.unwrap_or_default()
}

/// Writes each token as the protocol wants it: relative to the one before.
struct Encoder<'s> {
    source: &'s Source,
    tokens: Vec<SemanticToken>,
    /// The start of the last token.
    offset: u32,
    position: Position,
}

impl Encoder<'_> {
    /// `text` is the piece of the source that holds the token, and starts at `base`.
    #[inline]
    fn push(&mut self, (base, text): (u32, &[u8]), (span, kind, defines): Classified) {
        let slice = |from: u32, until: u32| text.get(from.checked_sub(base)? as usize..(until - base) as usize);
        let position = match slice(self.offset, span.start).filter(|between| !between.contains(&b'\n')) {
            Some(between) => Position::new(self.position.line, self.position.character + utf16_length(between)),
            None => position_of(self.source, span.start),
        };
        let delta_line = position.line - self.position.line;
        self.tokens.push(SemanticToken {
            delta_line,
            delta_start: position.character - if delta_line == 0 { self.position.character } else { 0 },
            length: slice(span.start, span.end).map_or(0, utf16_length),
            token_type: kind as u32,
            token_modifiers_bitset: defines.into(),
        });
        (self.offset, self.position) = (span.start, position);
    }
}

fn encode(document: &Document<'_>, wanted: Span) -> Vec<SemanticToken> {
    let (source, mut known) = (document.source, from_ir(document, wanted));
    known.extend(from_test_comments(document));
    known.retain(|(span, ..)| span.end > wanted.start && span.start < wanted.end);
    known.sort_by_key(|(span, ..)| span.start);
    known.dedup_by_key(|(span, ..)| span.start);
    let mut known = known.into_iter().peekable();
    let mut encoder = Encoder { source, tokens: Vec::new(), offset: 0, position: Position::default() };
    for (base, text) in source.pieces() {
        let (piece, end) = ((base, &text[..]), wanted.end.min(base + text.len() as u32));
        if end <= wanted.start.max(base) {
            continue;
        }
        document.poll();
        let start = base.max(wanted.start - source.position(wanted.start).column);
        let (mut lexer, mut previous) = (Lexer::new(source, start), None);
        let mut next = lexer.token();
        while next.start < end {
            let token = std::mem::replace(&mut next, lexer.token());
            let mut kind = lexical_kind(token, previous.replace(token), next);
            while let Some(exact) = known.next_if(|(span, ..)| span.start <= token.start) {
                kind = kind.filter(|_| exact.0.start < token.start);
                encoder.push(piece, exact);
            }
            if let Some(kind) = kind.filter(|_| token.end() > wanted.start) {
                encoder.push(piece, (token.span(), kind, false));
            }
        }
        while let Some(in_comment) = known.next_if(|(span, ..)| span.start < end) {
            encoder.push(piece, in_comment);
        }
    }
    encoder.tokens
}

pub(crate) fn in_range(document: &Document<'_>, range: Range) -> SemanticTokens {
    SemanticTokens { result_id: None, data: encode(document, span_of(document.source, range)) }
}

/// The last whole answer for each document, to which the next may be a delta.
#[derive(Default)]
pub(crate) struct Sent {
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

    pub(crate) fn full(&self, document: &Document<'_>) -> SemanticTokens {
        self.refresh(document).0
    }

    pub(crate) fn delta(&self, document: &Document<'_>, previous_id: &str) -> SemanticTokensFullDeltaResult {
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

    pub(crate) fn forget(&self, uri: &Url) {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner).remove(uri);
    }
}

//! The parser: its state, and the reading of single tokens.
//!
//! Methods named `eat_*` and `optional_*` read nothing unless it is there. The others fail, in MLIR's words and at the
//! place where MLIR does.

mod affine;
mod ahead;
mod attrs;
mod dialect_symbols;
mod elements;
mod errors;
mod file;
mod generic;
mod locations;
mod numbers;
mod older;
mod opaque;
mod operands;
mod ops;
mod probe;
mod regions;
mod reuse;
mod types;

use std::borrow::Cow;

pub(crate) use file::{Parsed, parse_file};
pub use older::{Rewrite, Site, Spelling};
pub use operands::{Argument, OpState, Operand};
pub(crate) use ops::MOST_UNKNOWN_RESULTS;
pub use probe::Expected;
pub(crate) use probe::{expected_after, type_at};
pub(crate) use reuse::{Reusable, reserve};
use rilm_ir::limits::MAX_NESTING;
use rilm_ir::{Attr, Diagnostic, Module, NamedAttr, OpDef, Result, Span, Type, Verdict};
use rustc_hash::FxHashMap;

use crate::lexer::Lexer;
use crate::tables::{Surroundings, Tables};
use crate::{Notice, Options, Registry, Source, Token, TokenKind};

/// The brackets around a list. The optional ones allow the whole list to be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    None,
    Paren,
    Square,
    Angle,
    Brace,
    OptionalParen,
    OptionalSquare,
    OptionalAngle,
    OptionalBrace,
}

impl Delimiter {
    fn brackets(self) -> Option<(TokenKind, TokenKind)> {
        match self {
            Delimiter::None => None,
            Delimiter::Paren | Delimiter::OptionalParen => Some((TokenKind::LParen, TokenKind::RParen)),
            Delimiter::Square | Delimiter::OptionalSquare => Some((TokenKind::LSquare, TokenKind::RSquare)),
            Delimiter::Angle | Delimiter::OptionalAngle => Some((TokenKind::Less, TokenKind::Greater)),
            Delimiter::Brace | Delimiter::OptionalBrace => Some((TokenKind::LBrace, TokenKind::RBrace)),
        }
    }

    fn is_optional(self) -> bool {
        use Delimiter::{OptionalAngle, OptionalBrace, OptionalParen, OptionalSquare};
        matches!(self, OptionalParen | OptionalSquare | OptionalAngle | OptionalBrace)
    }
}

/// What has been read before, by its spelling.
#[derive(Default)]
struct Caches<'s> {
    types: FxHashMap<&'s [u8], Type>,
    dicts: FxHashMap<&'s [u8], Vec<NamedAttr>>,
    /// By the name as written and, for one without a dot, the default dialect.
    ops: FxHashMap<(&'s str, &'static str), Option<&'static OpDef>>,
    attr_names: FxHashMap<&'s [u8], &'static str>,
    distinct: FxHashMap<u64, Attr>,
    /// What each unknown name may be a slip for.
    near_ops: FxHashMap<String, Option<&'static str>>,
    converted: FxHashMap<(&'static str, Attr), Attr>,
    named_results: FxHashMap<rilm_ir::BlockId, older::NamedResults>,
}

pub struct Parser<'s> {
    pub registry: &'static Registry,
    /// For a hook that makes ops which the text leaves out.
    pub module: Module,
    source: &'s Source,
    options: Options,
    lexer: Lexer<'s>,
    token: Token<'s>,
    previous_end: u32,
    /// The end of the furthest text that looking ahead has seen.
    looked_until: std::cell::Cell<u32>,
    tables: Tables,
    /// The tables of the whole text, where only a piece of it is being read.
    known: Option<&'s Tables>,
    expected: std::cell::RefCell<Vec<Expected>>,
    caches: Caches<'s>,
    surroundings: Surroundings,
    /// The deepest nesting in the alias that is being defined.
    deepest: u32,
    /// What the aliases in it expand to, in bytes.
    expansion: u32,
    /// The op whose syntax is being read, which errors from its hooks name.
    custom_op: Option<&'static str>,
    op_start: u32,
    /// The end of the last region that was read.
    region_end: u32,
    blocks: regions::Labels<'s>,
    /// The blocks and the known ops that are being read, outermost first.
    open_blocks: Vec<rilm_ir::BlockId>,
    owners: Vec<&'static OpDef>,
    /// The text is a rewrite of an older spelling.
    is_rewritten: bool,
    /// Closing braces that the text lacks and that have not yet been placed; counted on first need.
    missing_braces: Option<i64>,
    /// Counts the events that depend on distant text. An op during which it rises is not reused.
    irregularities: u32,
    reusable: Reusable,
    ahead: ahead::Ahead,
    spare_states: Vec<OpState>,
    errors: Vec<Diagnostic>,
    follow_ups: Vec<Diagnostic>,
    notices: Vec<Notice>,
}

fn parse_whole<T>(registry: &'static Registry, text: &str, read: fn(&mut Parser<'_>) -> Result<T>) -> Result<T> {
    let source = Source::new(text.to_owned());
    let options = Options { allow_unregistered: true, ..Options::STRICT };
    let mut parser = Parser::new(registry, &source, options, Module::new(registry), Tables::default());
    let value = read(&mut parser)?;
    if parser.at(TokenKind::Eof) { Ok(value) } else { Err(parser.plain_error("found trailing characters")) }
}

pub fn parse_attr(registry: &'static Registry, text: &str) -> Result<Attr> {
    parse_whole(registry, text, |p| p.attr())
}

pub fn parse_type(registry: &'static Registry, text: &str) -> Result<Type> {
    parse_whole(registry, text, |p| p.ty())
}

impl<'s> Parser<'s> {
    fn new(registry: &'static Registry, source: &'s Source, options: Options, module: Module, tables: Tables) -> Self {
        let mut lexer = Lexer::new(source, 0);
        Parser {
            registry,
            module,
            source,
            options,
            token: lexer.token(),
            lexer,
            previous_end: 0,
            looked_until: Default::default(),
            tables,
            known: None,
            expected: Default::default(),
            caches: Caches::default(),
            surroundings: Surroundings { default_dialect: "builtin", ..Surroundings::default() },
            deepest: 0,
            expansion: 0,
            custom_op: None,
            op_start: 0,
            region_end: 0,
            blocks: Default::default(),
            open_blocks: Vec::new(),
            owners: Vec::new(),
            is_rewritten: false,
            missing_braces: None,
            irregularities: 0,
            reusable: Reusable::default(),
            ahead: ahead::Ahead::never(),
            spare_states: Vec::new(),
            errors: Vec::new(),
            follow_ups: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// The next token, which has not been consumed.
    #[inline]
    pub fn token(&self) -> Token<'s> {
        self.token
    }

    /// The span of the next token. Keep it to report an error there later.
    #[inline]
    pub fn span(&self) -> Span {
        self.token.span()
    }

    /// From the start of `from` to the end of the last consumed token.
    pub(crate) fn span_from(&self, from: Span) -> Span {
        Span::new(from.start, self.previous_end.max(from.start))
    }

    /// The tokens after the next one.
    pub(crate) fn look_ahead(&self) -> impl Iterator<Item = Token<'s>> + '_ {
        let mut lexer = self.lexer;
        std::iter::repeat_with(move || lexer.token()).inspect(|token| self.looked_at(token.end()))
    }

    /// The token after the next one.
    pub fn peek(&self) -> Token<'s> {
        self.look_ahead().next().unwrap_or(self.token)
    }

    fn looked_at(&self, end: u32) {
        self.looked_until.set(self.looked_until.get().max(end));
    }

    pub fn bump(&mut self) -> Token<'s> {
        self.previous_end = self.token.end();
        std::mem::replace(&mut self.token, self.lexer.token())
    }

    /// Goes on at `offset`, forward or back, as if a token had ended there.
    pub fn seek(&mut self, offset: u32) {
        self.looked_at(self.token.end());
        self.lexer.seek(offset);
        (self.previous_end, self.token) = (offset, self.lexer.token());
    }

    #[inline]
    pub fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        self.at(kind) && {
            self.bump();
            true
        }
    }

    /// Punctuation.
    #[inline]
    pub fn expect(&mut self, kind: TokenKind) -> Result {
        self.expect_in(kind, "")
    }

    /// `context` follows `expected ':'` in the error.
    #[inline]
    pub(crate) fn expect_in(&mut self, kind: TokenKind, context: &str) -> Result {
        if self.eat(kind) {
            Ok(())
        } else {
            Err(self.wrong_token(format_args!("expected '{}'{context}", kind.spelling())))
        }
    }

    #[inline]
    fn expect_or(&mut self, kind: TokenKind, message: &str) -> Result {
        if self.eat(kind) { Ok(()) } else { Err(self.wrong_token(message)) }
    }

    #[inline]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.expecting(|| [Expected::Keyword(keyword.to_owned())]);
        self.token.is_word(keyword)
    }

    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(TokenKind::Word)
    }

    #[inline]
    pub fn expect_keyword(&mut self, keyword: &str) -> Result {
        self.expect_keyword_in(keyword, "")
    }

    pub fn expect_keyword_in(&mut self, keyword: &str, context: &str) -> Result {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.error(format_args!("expected '{keyword}'{context}"))) }
    }

    pub fn optional_keyword(&mut self) -> Option<&'s str> {
        self.at(TokenKind::Word).then(|| self.bump().text())
    }

    /// One of these keywords, if it is next.
    pub fn optional_keyword_of<'k>(&mut self, keywords: &[&'k str]) -> Option<&'k str> {
        keywords.iter().copied().find(|keyword| self.eat_keyword(keyword))
    }

    pub fn keyword(&mut self) -> Result<&'s str> {
        self.optional_keyword().ok_or_else(|| self.error("expected valid keyword"))
    }

    pub fn optional_string(&mut self) -> Option<Cow<'s, [u8]>> {
        self.at(TokenKind::String).then(|| self.bump().unquoted())
    }

    pub fn string(&mut self) -> Result<Cow<'s, [u8]>> {
        self.optional_string().ok_or_else(|| self.error("expected string"))
    }

    pub fn optional_keyword_or_string(&mut self) -> Option<Cow<'s, str>> {
        let string = |p: &mut Self| Some(String::from_utf8_lossy(&p.optional_string()?).into_owned().into());
        self.optional_keyword().map(Cow::Borrowed).or_else(|| string(self))
    }

    pub fn keyword_or_string(&mut self) -> Result<Cow<'s, str>> {
        self.optional_keyword_or_string().ok_or_else(|| self.error("expected valid keyword or string"))
    }

    /// `@name`, as a string attribute.
    pub fn optional_symbol_name(&mut self) -> Option<Attr> {
        self.expecting(|| [Expected::Symbol]);
        self.at(TokenKind::At).then(|| Attr::string(self.bump().unquoted()))
    }

    pub fn symbol_name(&mut self) -> Result<Attr> {
        self.optional_symbol_name().ok_or_else(|| self.error("expected valid '@'-identifier for symbol name"))
    }

    /// Items with commas between them. Without brackets there is at least one.
    pub fn each_in_list(
        &mut self,
        delimiter: Delimiter,
        context: &str,
        mut item: impl FnMut(&mut Self) -> Result,
    ) -> Result {
        let brackets = delimiter.brackets();
        if let Some((open, close)) = brackets {
            if delimiter.is_optional() && !self.at(open) {
                return Ok(());
            }
            self.expect_in(open, context)?;
            if self.eat(close) {
                return Ok(());
            }
        }
        item(self)?;
        while self.eat(TokenKind::Comma) {
            item(self)?;
        }
        brackets.map_or(Ok(()), |(_, close)| self.expect_in(close, context))
    }

    /// [`Parser::each_in_list`] that collects the items.
    pub fn list<T>(&mut self, delimiter: Delimiter, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.each_in_list(delimiter, "", |p| item(p).map(|value| items.push(value)))?;
        Ok(items)
    }

    /// Items with commas between them, up to and including `close`.
    fn each_until(&mut self, close: TokenKind, item: impl FnMut(&mut Self) -> Result) -> Result {
        if !self.at(close) {
            self.each_in_list(Delimiter::None, "", item)?;
        }
        if self.eat(close) {
            Ok(())
        } else {
            Err(self.wrong_token(format_args!("expected ',' or '{}'", close.spelling())))
        }
    }

    /// Runs `read` one level deeper. Any recursion of a hook that does not pass through a type, an attribute or a
    /// region must go through here.
    #[inline]
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach_depth(1)?;
        self.surroundings.depth += 1;
        let result = read(self);
        self.surroundings.depth -= 1;
        result
    }

    #[inline]
    fn reach_depth(&mut self, further: u32) -> Verdict {
        let depth = u32::from(self.surroundings.depth) + further;
        self.deepest = self.deepest.max(depth);
        if depth <= MAX_NESTING { Ok(()) } else { Err(self.too_deep()) }
    }

    /// Runs `read`, and if it fails, goes back as if it had not run.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let (start, follow_ups, notices) = (self.previous_end, self.follow_ups.len(), self.notices.len());
        let result = read(self).ok();
        if result.is_none() {
            self.follow_ups.truncate(follow_ups);
            self.notices.truncate(notices);
            self.seek(start);
        }
        result
    }

    /// The spelling of the bracketed construct that starts at the next token, if it is short and on one line.
    #[inline]
    fn spelling_until(&self, open: u8, close: u8) -> Option<&'s [u8]> {
        const LONGEST: usize = 512;
        let text = self.lexer.text_from(self.token);
        let text = &text[..text.len().min(LONGEST)];
        let mut depth = 0u32;
        for at in memchr::memchr3_iter(open, close, b'\n', text) {
            match text[at] {
                b'\n' => return None,
                byte if byte == open => depth += 1,
                b'>' if at > 0 && text[at - 1] == b'-' => {}
                _ if depth <= 1 => return Some(&text[..=at]),
                _ => depth -= 1,
            }
        }
        None
    }

    /// Runs `read`, and tells whether it read exactly `spelling` in a way that can be repeated from a cache.
    fn read_spelling<T>(
        &mut self,
        spelling: Option<&[u8]>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, bool)> {
        let (start, events) = (self.token.start, (self.irregularities, self.notices.len()));
        let value = read(self)?;
        let is_exact = spelling.is_some_and(|spelling| self.previous_end - start == spelling.len() as u32);
        Ok((value, is_exact && events == (self.irregularities, self.notices.len())))
    }
}

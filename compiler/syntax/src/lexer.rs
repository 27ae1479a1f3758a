//! Tokens.

use std::borrow::Cow;

use bytes::Bytes;
use memchr::{memchr2, memchr3};
use rilm_ir::Span;

use crate::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Eof,
    /// [`Token::fault`] says what is wrong.
    Error,
    /// A keyword or a bare identifier.
    Word,
    At,
    Hash,
    Percent,
    Caret,
    Bang,
    Float,
    Integer,
    String,
    Arrow,
    Bar,
    Colon,
    Comma,
    Ellipsis,
    Equal,
    Greater,
    LBrace,
    LParen,
    LSquare,
    Less,
    Minus,
    Plus,
    Question,
    RBrace,
    RParen,
    RSquare,
    Slash,
    Star,
    MetadataOpen,
    MetadataClose,
}

impl TokenKind {
    /// The text of a punctuation token.
    pub fn spelling(self) -> &'static str {
        match self {
            TokenKind::Arrow => "->",
            TokenKind::Bar => "|",
            TokenKind::Colon => ":",
            TokenKind::Comma => ",",
            TokenKind::Ellipsis => "...",
            TokenKind::Equal => "=",
            TokenKind::Greater => ">",
            TokenKind::LBrace => "{",
            TokenKind::LParen => "(",
            TokenKind::LSquare => "[",
            TokenKind::Less => "<",
            TokenKind::Minus => "-",
            TokenKind::Plus => "+",
            TokenKind::Question => "?",
            TokenKind::RBrace => "}",
            TokenKind::RParen => ")",
            TokenKind::RSquare => "]",
            TokenKind::Slash => "/",
            TokenKind::Star => "*",
            TokenKind::MetadataOpen => "{-#",
            TokenKind::MetadataClose => "#-}",
            _ => "",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: TokenKind,
    pub start: u32,
    /// The white space before it, if it is the first on its line.
    pub indent: Option<u16>,
    pub bytes: &'s [u8],
}

impl<'s> Token<'s> {
    #[inline]
    pub fn end(self) -> u32 {
        self.start + self.bytes.len() as u32
    }

    #[inline]
    pub fn span(self) -> Span {
        Span::new(self.start, self.end())
    }

    /// Empty for a string that is not UTF-8.
    #[inline]
    pub fn text(self) -> &'s str {
        if matches!(self.kind, TokenKind::String | TokenKind::At | TokenKind::Error) {
            return str::from_utf8(self.bytes).unwrap_or_default();
        }
        // SAFETY: the lexer takes only ASCII bytes into tokens of the other kinds.
        unsafe { str::from_utf8_unchecked(self.bytes) }
    }

    #[inline]
    pub fn is_word(self, word: &str) -> bool {
        self.kind == TokenKind::Word && self.bytes == word.as_bytes()
    }

    /// What a string or a symbol name stands for, with its escapes undone.
    pub fn unquoted(self) -> Cow<'s, [u8]> {
        unquote(self.bytes.strip_prefix(b"@").unwrap_or(self.bytes))
    }

    /// Where an error token goes wrong, and how.
    pub fn fault(self) -> (u32, &'static str) {
        let quoted = self.bytes.strip_prefix(b"@").unwrap_or(self.bytes);
        match self.bytes[0] {
            _ if quoted.starts_with(b"\"") => match string_length(quoted).1 {
                Some(at) if quoted.get(at) == Some(&b'\\') => {
                    (self.end() - (quoted.len() - at) as u32, "unknown escape in string literal")
                }
                _ => (self.end(), "expected '\"' in string literal"),
            },
            b'@' => (self.start + 1, "@ identifier expected to start with letter or '_'"),
            b'#' => (self.start, "invalid attribute name"),
            b'%' => (self.start, "invalid SSA name"),
            b'^' => (self.start, "invalid block name"),
            b'!' => (self.start, "invalid type identifier"),
            b'.' => (self.start + 1, "expected three consecutive dots for an ellipsis"),
            _ => (self.start, "unexpected character"),
        }
    }
}

/// The bytes that a string literal stands for. Other text is left as it is.
pub(crate) fn unquote(text: &[u8]) -> Cow<'_, [u8]> {
    let [b'"', body @ .., b'"'] = text else { return text.into() };
    if !body.contains(&b'\\') {
        return body.into();
    }
    let (mut bytes, mut rest) = (Vec::new(), body);
    while let [first, tail @ ..] = rest {
        let (byte, length) = if *first == b'\\' { escape(tail).unwrap_or((b'\\', 0)) } else { (*first, 0) };
        bytes.push(byte);
        rest = &tail[length..];
    }
    bytes.into()
}

/// The byte that follows a backslash stands for, and how long its spelling is.
fn escape(text: &[u8]) -> Option<(u8, usize)> {
    match text {
        [byte @ (b'"' | b'\\'), ..] => Some((*byte, 1)),
        [b'n', ..] => Some((b'\n', 1)),
        [b't', ..] => Some((b'\t', 1)),
        [high, low, ..] => Some(((char::from(*high).to_digit(16)? * 16 + char::from(*low).to_digit(16)?) as u8, 2)),
        _ => None,
    }
}

/// The length of the string that `text` starts with, and the position of its first fault.
pub(crate) fn string_length(text: &[u8]) -> (usize, Option<usize>) {
    let (mut at, mut fault) = (1, None);
    loop {
        at = memchr3(b'"', b'\\', b'\n', &text[at..]).map_or(text.len(), |found| at + found);
        match text.get(at) {
            Some(b'"') => return (at + 1, fault),
            Some(b'\\') => match escape(&text[at + 1..]) {
                Some((_, length)) => at += 1 + length,
                None => (at, fault) = (at + 1, fault.or(Some(at))),
            },
            _ => return (at, fault.or(Some(at))),
        }
    }
}

const WORD: u8 = 1;
const SUFFIX: u8 = 2;
const DIGIT: u8 = 4;
const HEX: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => WORD | SUFFIX | DIGIT | HEX,
            b'a'..=b'f' | b'A'..=b'F' => WORD | SUFFIX | HEX,
            b'g'..=b'z' | b'G'..=b'Z' | b'_' | b'$' | b'.' => WORD | SUFFIX,
            b'-' => SUFFIX,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// The end of the run of bytes in `class` that starts at `from`.
#[inline]
fn run(text: &[u8], mut from: usize, class: u8) -> usize {
    while text.get(from).is_some_and(|&byte| CLASSES[byte as usize] & class != 0) {
        from += 1;
    }
    from
}

fn number(text: &[u8]) -> (TokenKind, usize) {
    if text.starts_with(b"0x") && run(text, 2, HEX) > 2 {
        return (TokenKind::Integer, run(text, 2, HEX));
    }
    let whole = run(text, 1, DIGIT);
    if text.get(whole) != Some(&b'.') {
        return (TokenKind::Integer, whole);
    }
    let fraction = run(text, whole + 1, DIGIT);
    match text[fraction..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            (TokenKind::Float, run(text, fraction + 2, DIGIT))
        }
        _ => (TokenKind::Float, fraction),
    }
}

#[inline]
fn classify(text: &[u8]) -> (TokenKind, usize) {
    let named = |kind| {
        let end = run(text, 1, if text.get(1).is_some_and(u8::is_ascii_digit) { DIGIT } else { SUFFIX });
        (if end > 1 { kind } else { TokenKind::Error }, end)
    };
    let quoted = |kind, from: usize| {
        let (length, fault) = string_length(&text[from..]);
        (if fault.is_some() { TokenKind::Error } else { kind }, from + length)
    };
    match text {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (TokenKind::Word, run(text, 1, WORD)),
        [b'%', ..] => named(TokenKind::Percent),
        [b'0'..=b'9', ..] => number(text),
        [b',', ..] => (TokenKind::Comma, 1),
        [b':', ..] => (TokenKind::Colon, 1),
        [b'=', ..] => (TokenKind::Equal, 1),
        [b'(', ..] => (TokenKind::LParen, 1),
        [b')', ..] => (TokenKind::RParen, 1),
        [b'[', ..] => (TokenKind::LSquare, 1),
        [b']', ..] => (TokenKind::RSquare, 1),
        [b'<', ..] => (TokenKind::Less, 1),
        [b'>', ..] => (TokenKind::Greater, 1),
        [b'{', b'-', b'#', ..] => (TokenKind::MetadataOpen, 3),
        [b'{', ..] => (TokenKind::LBrace, 1),
        [b'}', ..] => (TokenKind::RBrace, 1),
        [b'-', b'>', ..] => (TokenKind::Arrow, 2),
        [b'-', ..] => (TokenKind::Minus, 1),
        [b'+', ..] => (TokenKind::Plus, 1),
        [b'*', ..] => (TokenKind::Star, 1),
        [b'?', ..] => (TokenKind::Question, 1),
        [b'|', ..] => (TokenKind::Bar, 1),
        [b'/', ..] => (TokenKind::Slash, 1),
        [b'.', b'.', b'.', ..] => (TokenKind::Ellipsis, 3),
        [b'"', ..] => quoted(TokenKind::String, 0),
        [b'@', b'"', ..] => quoted(TokenKind::At, 1),
        [b'@', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (TokenKind::At, run(text, 1, WORD)),
        [b'#', b'-', b'}', ..] => (TokenKind::MetadataClose, 3),
        [b'#', ..] => named(TokenKind::Hash),
        [b'^', ..] => named(TokenKind::Caret),
        [b'!', ..] => named(TokenKind::Bang),
        [] => (TokenKind::Eof, 0),
        [_, rest @ ..] => (TokenKind::Error, 1 + rest.iter().take_while(|&&byte| byte & 0xC0 == 0x80).count()),
    }
}

/// Cheap to copy, for looking ahead.
#[derive(Clone, Copy)]
pub struct Lexer<'s> {
    source: &'s Source,
    piece: usize,
    base: u32,
    text: &'s [u8],
    at: usize,
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s Source, offset: u32) -> Lexer<'s> {
        let piece = source.piece_at(offset);
        let (base, text) = source.piece(piece).map_or((0, &[][..]), |(base, text)| (base, &text[..]));
        Lexer { source, piece, base, text, at: ((offset - base) as usize).min(text.len()) }
    }

    #[inline]
    pub fn seek(&mut self, offset: u32) {
        match offset.wrapping_sub(self.base) as usize {
            at if at <= self.text.len() => self.at = at,
            _ => *self = Lexer::new(self.source, offset),
        }
    }

    /// The text from the last token to the end of its piece, which is at least to the end of its line.
    #[inline]
    pub(crate) fn text_from(&self, token: Token<'s>) -> &'s [u8] {
        &self.text[(token.start - self.base) as usize..]
    }

    /// Part of the last token, sharing the source's memory.
    pub(crate) fn share(&self, part: &[u8]) -> Bytes {
        self.source.piece(self.piece).map_or_else(Bytes::new, |(_, bytes)| bytes.slice_ref(part))
    }

    /// Skips white space and comments. At the end, gives [`TokenKind::Eof`] for ever.
    #[inline]
    pub fn token(&mut self) -> Token<'s> {
        let mut line_start = (self.at == 0 || self.text[self.at - 1] == b'\n').then_some(self.at);
        loop {
            match &self.text[self.at..] {
                [b' ' | b'\t' | b'\r' | 0, ..] => self.at += 1,
                [b'\n', ..] => (self.at, line_start) = (self.at + 1, Some(self.at + 1)),
                rest @ [b'/', b'/', ..] => self.at += memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                // A no-break space, as pasted from a web page.
                [0xC2, 0xA0, ..] => self.at += 2,
                [] if self.next_piece() => line_start = Some(0),
                rest => {
                    let (kind, length) = classify(rest);
                    let indent = line_start.map(|line_start| (self.at - line_start) as u16);
                    let start = self.base + self.at as u32;
                    self.at += length;
                    return Token { kind, start, indent, bytes: &rest[..length] };
                }
            }
        }
    }

    #[cold]
    fn next_piece(&mut self) -> bool {
        let Some((base, text)) = self.source.piece(self.piece + 1) else { return false };
        *self = Lexer { source: self.source, piece: self.piece + 1, base, text, at: 0 };
        true
    }
}

impl<'s> Iterator for Lexer<'s> {
    type Item = Token<'s>;

    fn next(&mut self) -> Option<Token<'s>> {
        Some(self.token()).filter(|token| token.kind != TokenKind::Eof)
    }
}

//! The formatter. It changes white space within lines and nothing else.

use rilm_ir::{Op, OpKind, Span};

use crate::TokenKind::{
    Arrow, Bang, Caret, Comma, Equal, Greater, Hash, LBrace, LParen, LSquare, Less, RBrace, RParen, RSquare,
};
use crate::lexer::Lexer;
use crate::{Chunk, Source, Token};

const REGION_INDENT: u32 = 2;
const CONTINUATION_INDENT: u32 = 4;

/// The edits that format a chunk, in order. There are none for one with a syntax error.
pub fn layout(chunk: &Chunk) -> Vec<(Span, String)> {
    let mut lexer = Lexer::new(chunk.source(), 0);
    let mut layout =
        Layout { source: chunk.source(), token: lexer.token(), lexer, previous: None, line: (0, 0), edits: Vec::new() };
    if chunk.syntax_error().is_none() {
        let root = chunk.module().root();
        match root.span().is_empty() {
            true => root.children().for_each(|op| layout.top_level_op(op)),
            false => layout.top_level_op(root),
        }
        layout.loose_text(u32::MAX);
        layout.break_before(Span::empty(chunk.source().len()), 0, 0);
    }
    layout.edits
}

struct Layout<'s> {
    source: &'s Source,
    lexer: Lexer<'s>,
    token: Token<'s>,
    previous: Option<Token<'s>>,
    /// The old and the new indentation of the current line.
    line: (u32, u32),
    edits: Vec<(Span, String)>,
}

impl<'s> Layout<'s> {
    fn replace(&mut self, span: Span, spaces: u32) {
        let text = " ".repeat(spaces as usize);
        if *self.source.bytes(span) != *text.as_bytes() {
            self.edits.push((span, text));
        }
    }

    /// Indents the line that `next` starts, and the comments above it. One in the first column stays there.
    fn break_before(&mut self, next: Span, indent: u32, comment_indent: u32) {
        let gap = Span::new(self.previous.map_or(0, Token::end), next.start);
        let (text, mut start) = (self.source.bytes(gap), gap.start);
        for line in text.split(|&byte| byte == b'\n') {
            let (is_last, follows_code) =
                (start + line.len() as u32 == gap.end, start == gap.start && self.previous.is_some());
            match memchr::memmem::find(line, b"//") {
                Some(comment) if comment > 0 && !follows_code => {
                    self.replace(Span::new(start, start + comment as u32), comment_indent)
                }
                Some(_) => {}
                None => {
                    let blank = line.strip_suffix(b"\r").unwrap_or(line).len() as u32;
                    self.replace(Span::new(start, start + blank), if is_last { indent } else { 0 });
                }
            }
            start += line.len() as u32 + 1;
        }
    }

    fn advance(&mut self) {
        self.previous = Some(std::mem::replace(&mut self.token, self.lexer.token()));
    }

    /// Places the next token, at `indent` if it starts a line. Without `tidy`, gaps within the line stay as they are.
    fn place(&mut self, indent: u32, tidy: bool) {
        let token = self.token;
        match (token.indent, self.previous) {
            (Some(old), _) => {
                self.break_before(token.span(), indent, indent + if token.kind == RBrace { REGION_INDENT } else { 0 });
                self.line = (old.into(), indent);
            }
            (None, Some(previous)) if tidy => {
                let gap = Span::new(previous.end(), token.start);
                let is_comparison = |a: Token<'_>, b: Token<'_>| {
                    matches!(a.kind, Greater | Less | Equal) && b.kind == Equal && a.end() == b.start
                };
                let spaced = match (previous.kind, token.kind) {
                    (LParen | LSquare, _) | (_, Comma | RParen | RSquare) => false,
                    _ if is_comparison(previous, token) => false,
                    (Comma | Equal | Arrow, _) | (_, Equal | Arrow) => true,
                    _ => !gap.is_empty(),
                };
                self.replace(gap, spaced.into());
            }
            (None, _) => {}
        }
        self.advance();
        if matches!(token.kind, Hash | Bang) && self.token.kind == Less && self.token.start == token.end() {
            self.skip_dialect_body();
        }
    }

    /// What a dialect's type or attribute holds in brackets may be kept as text, white space and all.
    fn skip_dialect_body(&mut self) {
        let mut depth = 0;
        while self.token.kind != crate::TokenKind::Eof {
            depth += i32::from(self.token.kind == Less) - i32::from(self.token.kind == Greater);
            self.line = self.token.indent.map_or(self.line, |indent| (indent.into(), indent.into()));
            self.advance();
            if depth == 0 {
                break;
            }
        }
    }

    /// Aliases and resources, which keep their own indentation but for the first line of an alias.
    fn loose_text(&mut self, until: u32) {
        while self.token.start < until && self.token.kind != crate::TokenKind::Eof {
            let starts_alias = matches!(self.token.kind, Hash | Bang) && self.lexer.clone().token().kind == Equal;
            self.place(self.token.indent.filter(|_| !starts_alias).map_or(0, u32::from), true);
        }
    }

    fn top_level_op(&mut self, op: Op<'_>) {
        self.loose_text(op.place().whole.start);
        self.op(op, 0);
    }

    fn op(&mut self, op: Op<'_>, indent: u32) {
        let (whole, tidy) = (op.place().whole, op.def().kind != OpKind::Opaque);
        self.place(indent, true);
        let (old, new) = self.line;
        let mut children: Vec<_> = op.children().filter(|child| child.span() != op.span()).collect();
        children.sort_by_key(|child| std::cmp::Reverse(child.place().whole.start));
        let (mut braces, mut brackets) = (0u32, 0u32);
        while self.token.start < whole.end && self.token.kind != crate::TokenKind::Eof {
            if let Some(child) = children.pop_if(|child| child.place().whole.start <= self.token.start) {
                self.op(child, new + REGION_INDENT * braces.max(1));
                continue;
            }
            let (kind, relative) =
                (self.token.kind, self.token.indent.map_or(0, |indent| u32::from(indent).saturating_sub(old)));
            braces = (braces + u32::from(kind == LBrace)).saturating_sub((kind == RBrace).into());
            brackets = (brackets + u32::from(matches!(kind, LParen | LSquare)))
                .saturating_sub(matches!(kind, RParen | RSquare).into());
            let further = match kind {
                RBrace if braces == 0 => 0,
                Caret if braces > 0 => REGION_INDENT * (braces - 1),
                _ if relative > 0 => relative,
                LBrace | RBrace | RParen | RSquare | Greater => 0,
                _ if braces > 0 || brackets > 0 => REGION_INDENT,
                // A keyword before a region, such as `else`, belongs under the op's name.
                _ if self.previous.is_some_and(|previous| previous.kind == RBrace) && !children.is_empty() || !tidy => {
                    0
                }
                _ => CONTINUATION_INDENT,
            };
            self.place(new + further, tidy);
        }
    }
}

//! Reading the parts of an old op as text, to put together again in today's order.

use rilm_ir::{Code, Result, Span, Type};
use rilm_syntax::{Parser, TokenKind};

/// The text is not the old form. Nobody sees this error.
pub(super) fn mismatch<T>(p: &Parser<'_>) -> Result<T> {
    Err(p.error("not an older spelling"))
}

/// The text is the old form, but nothing today is known to mean the same.
pub(super) fn refuse<T>(p: &Parser<'_>, span: Span, why: &str) -> Result<T> {
    Err(p.plain_error_at(span, format!("this older form cannot be upgraded: {why}")).with_code(Code::OldSpelling))
}

pub(super) fn operand(p: &mut Parser<'_>) -> Result<String> {
    Ok(p.spelled(Parser::operand)?.1)
}

/// A type, after `before`.
pub(super) fn type_after(p: &mut Parser<'_>, before: TokenKind) -> Result<(Type, String)> {
    p.expect(before)?;
    p.spelled(Parser::ty)
}

/// ` {...}`, or nothing.
pub(super) fn dict(p: &mut Parser<'_>) -> Result<String> {
    Ok(spaced(p.spelled(|p| p.optional_dict(&mut Vec::new()))?.1))
}

pub(super) fn spaced(text: String) -> String {
    if text.is_empty() { text } else { format!(" {}", one_line(&text)) }
}

/// In a rewritten op, a line break would start another op.
pub(super) fn one_line(text: &str) -> String {
    let source = rilm_syntax::Source::new(text.to_owned());
    let (mut line, mut end) = (String::new(), 0);
    for token in rilm_syntax::lexer::Lexer::new(&source, 0) {
        line += if token.start > end && end > 0 { " " } else { "" };
        line += token.text();
        end = token.end();
    }
    line
}

/// From the opening bracket that is next to the one that closes it, both included.
pub(super) fn bracketed(p: &mut Parser<'_>, open: TokenKind, close: TokenKind) -> Result<String> {
    let skip = |p: &mut Parser<'_>| {
        p.expect(open)?;
        let mut depth = 1;
        while depth > 0 {
            let kind = if p.at(TokenKind::Eof) { return mismatch(p) } else { p.bump().kind };
            depth += i32::from(kind == open) - i32::from(kind == close);
        }
        Ok(())
    };
    Ok(one_line(&p.spelled(skip)?.1))
}

/// The text up to the next of `ends` that stands outside brackets.
pub(super) fn text_until(p: &mut Parser<'_>, ends: &[TokenKind]) -> Result<String> {
    use TokenKind::{Eof, Greater, LBrace, LParen, LSquare, Less, RBrace, RParen, RSquare};
    let skip = |p: &mut Parser<'_>| {
        let mut depth = 0;
        while depth > 0 || !ends.contains(&p.token().kind) {
            match p.bump().kind {
                Less | LBrace | LParen | LSquare => depth += 1,
                Greater | RBrace | RParen | RSquare if depth > 0 => depth -= 1,
                Greater | RBrace | RParen | RSquare | Eof => return mismatch(p),
                _ => {}
            }
        }
        Ok(())
    };
    Ok(one_line(&p.spelled(skip)?.1))
}

//! The llvm dialect while its pointers had types, as in `!llvm.ptr<f32, 3>`.

use rilm_ir::{Result, Type};
use rilm_syntax::TokenKind::{Arrow, Bang, Colon, Comma, Greater, LParen, Less, Percent, Question, RParen, Word};
use rilm_syntax::{Delimiter, Parser};

use super::text::{dict, mismatch, one_line, operand, refuse, spaced, text_until, type_after};
use crate::llvm::{parse_inner, part_at};

/// `!llvm.ptr<f32, 3>`, or `ptr<f32, 3>` inside another type. The pointee may name a struct around it, so it is skipped.
pub(super) fn pointer(p: &mut Parser<'_>) -> Result<String> {
    let name = p.bump().text();
    p.expect(Less)?;
    if !p.at_type() && !matches!(p.token().text(), "array" | "func" | "ptr" | "struct" | "vec") {
        return mismatch(p);
    }
    text_until(p, &[Comma, Greater])?;
    let space = if p.eat(Comma) { p.integer::<u32>()? } else { 0 };
    p.expect(Greater)?;
    Ok(if space == 0 { name.to_owned() } else { format!("{name}<{space}>") })
}

/// `!llvm.vec<4 x ptr>`, or `<? x 4 x ptr>` for a scalable one.
pub(super) fn vector(p: &mut Parser<'_>) -> Result<String> {
    p.bump();
    p.enclosed("", |p| {
        let is_scalable = p.at(Question);
        let length = match (is_scalable, &p.dimensions(true, true)?[..]) {
            (false, [length]) => length.to_string(),
            (true, [_, length]) => format!("[{length}]"),
            _ => return mismatch(p),
        };
        Ok(format!("vector<{length}x{}>", inner_type(p)?.1))
    })
}

/// A type inside one of the dialect's, and how it is written on its own.
fn inner_type(p: &mut Parser<'_>) -> Result<(Type, String)> {
    let prefix = if p.at_type() { "" } else { "!llvm." };
    p.spelled(parse_inner).map(|(ty, text)| (ty, format!("{prefix}{}", one_line(&text))))
}

/// What the typed pointer that is next points to.
fn pointee(p: &mut Parser<'_>) -> Result<(Type, String)> {
    if !p.at(Bang) || p.bump().text() != "!llvm.ptr" {
        return mismatch(p);
    }
    p.enclosed("", |p| inner_type(p).and_then(|pointee| text_until(p, &[Greater]).map(|_| pointee)))
}

/// A typed pointer as it is written, which may be an alias, and what it points to.
fn typed_pointer(p: &mut Parser<'_>) -> Result<(String, (Type, String))> {
    let (pointee, text) = p.spelled(|p| p.behind_alias(pointee))?;
    Ok((one_line(&text), pointee))
}

/// What stands before the type of a load or a store, and that type.
fn access(p: &mut Parser<'_>) -> Result<(String, String, String)> {
    let head = text_until(p, &[Colon])?;
    p.bump();
    let (pointer, (_, pointee)) = typed_pointer(p)?;
    Ok((head, pointer, pointee))
}

/// `%p : !llvm.ptr<f32>`.
pub(super) fn load(p: &mut Parser<'_>) -> Result<String> {
    access(p).map(|(head, pointer, pointee)| format!("llvm.load {head} : {pointer} -> {pointee}"))
}

/// `%x, %p : !llvm.ptr<f32>`.
pub(super) fn store(p: &mut Parser<'_>) -> Result<String> {
    access(p).map(|(head, pointer, pointee)| format!("llvm.store {head} : {pointee}, {pointer}"))
}

/// `%p[%i, 1] : (!llvm.ptr<f32>, i64) -> type`. A struct's member could be chosen by a constant op.
pub(super) fn address(p: &mut Parser<'_>) -> Result<String> {
    let flags = if p.at(Word) { spaced(text_until(p, &[Percent])?) } else { String::new() };
    let base = operand(p)?;
    let start = p.span();
    let mut indices = p.list(Delimiter::Square, |p| {
        if p.at(Percent) { operand(p) } else { p.integer::<i32>().map(|index| index.to_string()) }
    })?;
    let attrs = dict(p)?;
    p.expect(Colon)?;
    p.expect(LParen)?;
    let (pointer, (element, element_text)) = typed_pointer(p)?;
    let (mut types, mut indexed) = (vec![pointer], None);
    for index in &mut indices {
        let mut ty = index.starts_with('%').then(|| type_after(p, Comma)).transpose()?;
        if indexed.is_some_and(|ty: Type| ty.instance_of("llvm.struct").is_some()) && ty.take().is_some() {
            let Some(member) = p.constant_named(index).and_then(|member| member.as_int()) else {
                return refuse(p, start, &format!("'{index}' chooses a member of a struct, but is no constant above"));
            };
            *index = member.to_string();
        }
        types.extend(ty.map(|(_, text)| text));
        indexed = Some(indexed.map_or(element, |ty| part_at(ty, index.parse().unwrap_or(0)).unwrap_or(ty)));
    }
    p.expect(RParen)?;
    let (indices, types, result) = (indices.join(", "), types.join(", "), one_line(&type_after(p, Arrow)?.1));
    Ok(format!("llvm.getelementptr{flags} {base}[{indices}]{attrs} : ({types}) -> {result}, {element_text}"))
}

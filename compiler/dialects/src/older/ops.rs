//! The rewrites of ops whose syntax changed. Each starts after the op's name.

use itertools::Itertools;
use rilm_ir::{DYNAMIC, Result, Type, TypeKind, find_attr};
use rilm_syntax::TokenKind::{Arrow, Colon, Comma, Greater, LParen, LSquare, Less, RParen, RSquare};
use rilm_syntax::{Delimiter, Parser, TokenKind};

use super::attrs::today_kind;
use super::text::{bracketed, dict, mismatch, one_line, operand, spaced, type_after};
use crate::shared::types::tensor_of;

fn container(ty: Type) -> &'static str {
    if ty.is_memref() { "memref" } else { "tensor" }
}

fn tensor_like(memref: Type) -> Type {
    tensor_of(memref.ranked_shape(), memref.element())
}

fn operand_pair(p: &mut Parser<'_>, delimiter: Delimiter) -> Result<(String, String)> {
    p.list(delimiter, operand)?.into_iter().collect_tuple().map_or_else(|| mismatch(p), Ok)
}

/// `%x : type`.
pub(super) fn rank(p: &mut Parser<'_>) -> Result<String> {
    let (source, (ty, text)) = (operand(p)?, type_after(p, Colon)?);
    Ok(format!("{}.rank {source} : {text}", container(ty)))
}

/// `%x : shaped`.
pub(super) fn splat(p: &mut Parser<'_>) -> Result<String> {
    let (value, attrs, (ty, text)) = (operand(p)?, dict(p)?, type_after(p, Colon)?);
    Ok(match ty.is_vector() {
        true => format!("vector.broadcast {value}{attrs} : {} to {text}", ty.element()),
        false => format!("tensor.splat {value}{attrs} : {text}"),
    })
}

/// `%x keywords : memref`, as the text before the colon, and the type.
fn conversion(p: &mut Parser<'_>) -> Result<(String, (Type, String))> {
    let mut head = operand(p)?;
    while let Some(keyword) = p.optional_keyword() {
        head += &format!(" {keyword}");
    }
    Ok((head + &dict(p)?, type_after(p, Colon)?))
}

pub(super) fn to_buffer(p: &mut Parser<'_>) -> Result<String> {
    let (head, (ty, text)) = conversion(p)?;
    if ty.is_memref() {
        Ok(format!("bufferization.to_buffer {head} : {} to {text}", tensor_like(ty)))
    } else {
        mismatch(p)
    }
}

pub(super) fn to_tensor(p: &mut Parser<'_>) -> Result<String> {
    let (head, (ty, text)) = conversion(p)?;
    if p.at_keyword("to") {
        mismatch(p)
    } else {
        Ok(format!("bufferization.to_tensor {head} : {text} to {}", tensor_like(ty)))
    }
}

/// `%tensor, %memref : memref`.
pub(super) fn tensor_store(p: &mut Parser<'_>) -> Result<String> {
    let ((tensor, memref), (ty, text)) = (operand_pair(p, Delimiter::None)?, type_after(p, Colon)?);
    Ok(format!(
        "bufferization.materialize_in_destination {tensor} in writable {memref} : ({}, {text}) -> ()",
        tensor_like(ty)
    ))
}

/// `%x [[0, 1]] : type into type`. A dynamic size is what the static ones of its group leave of the source's.
pub(super) fn expand_shape(p: &mut Parser<'_>) -> Result<String> {
    let source = operand(p)?;
    let (groups, groups_text) =
        p.spelled(|p| p.list(Delimiter::Square, |p| p.list(Delimiter::Square, Parser::integer::<usize>)))?;
    let (attrs, (from, from_text)) = (dict(p)?, type_after(p, Colon)?);
    p.expect_keyword("into")?;
    let ((to, to_text), dialect) = (p.spelled(Parser::ty)?, container(from));
    let (mut sizes, mut before) = (to.shape().iter().map(i64::to_string).collect_vec(), String::new());
    for (dim, group) in groups.iter().enumerate() {
        let (dynamic, fixed): (Vec<usize>, Vec<usize>) =
            group.iter().partition(|&&at| to.shape().get(at).is_none_or(|&size| size == DYNAMIC));
        let at = match dynamic[..] {
            [] => continue,
            [at] if at < sizes.len() => at,
            _ => return mismatch(p),
        };
        let factor = fixed.iter().fold(1, |product: i64, &at| product.saturating_mul(to.shape()[at]));
        let [index, whole, divisor, size] =
            ["index", "whole", "divisor", "size"].map(|stem| p.fresh_name(&format!("{stem}{dim}")));
        before += &format!(
            "{index} = arith.constant {dim} : index\n{whole} = {dialect}.dim {source}, {index} : {from_text}\n"
        );
        if factor != 1 {
            before += &format!(
                "{divisor} = arith.constant {factor} : index\n{size} = arith.divui {whole}, {divisor} : index\n"
            );
        }
        sizes[at] = if factor == 1 { whole } else { size };
    }
    let (groups, sizes) = (one_line(&groups_text), sizes.join(", "));
    Ok(format!(
        "{before}{dialect}.expand_shape {source} {groups} output_shape [{sizes}]{attrs} : {from_text} into {to_text}"
    ))
}

/// `[3, %n] : tensor<3x?xf32>`.
pub(super) fn init_tensor(p: &mut Parser<'_>) -> Result<String> {
    let size = |p: &mut Parser<'_>| {
        if p.at(TokenKind::Percent) { Ok((DYNAMIC, Some(operand(p)?))) } else { Ok((p.integer()?, None)) }
    };
    let (shape, dynamic): (Vec<_>, Vec<_>) = p.list(Delimiter::Square, size)?.into_iter().unzip();
    let (attrs, (ty, text)) = (dict(p)?, type_after(p, Colon)?);
    if ty.shape() == shape {
        Ok(format!("tensor.empty({}){attrs} : {text}", dynamic.into_iter().flatten().join(", ")))
    } else {
        mismatch(p)
    }
}

/// `(%in, %out) : type, type -> result`.
fn in_and_out(p: &mut Parser<'_>, name: &str) -> Result<String> {
    let ((input, output), attrs) = (operand_pair(p, Delimiter::Paren)?, dict(p)?);
    let ((_, input_type), (_, output_type)) = (type_after(p, Colon)?, type_after(p, Comma)?);
    let result = if p.at(Arrow) { format!(" -> {}", type_after(p, Arrow)?.1) } else { String::new() };
    Ok(format!("{name}{attrs} ins({input} : {input_type}) outs({output} : {output_type}){result}"))
}

pub(super) fn fill(p: &mut Parser<'_>) -> Result<String> {
    in_and_out(p, "linalg.fill")
}

pub(super) fn copy(p: &mut Parser<'_>) -> Result<String> {
    in_and_out(p, "linalg.copy")
}

/// ` ins(...) outs(...) -> results`, which has not changed.
fn structured_operands(p: &mut Parser<'_>) -> Result<String> {
    let read = |p: &mut Parser<'_>| {
        for keyword in ["ins", "outs"] {
            p.expect_keyword(keyword)?;
            bracketed(p, LParen, RParen)?;
        }
        p.optional_arrow_type_list()
    };
    Ok(spaced(p.spelled(read)?.1))
}

pub(super) fn transposed_matmul<const BATCHED: bool, const FIRST: bool>(p: &mut Parser<'_>) -> Result<String> {
    let (name, batch) = if BATCHED { ("batch_matmul", "b, ") } else { ("matmul", "") };
    let operands = if FIRST { ["k, m", "k, n", "m, n"] } else { ["m, k", "n, k", "m, n"] };
    let maps = operands.map(|dims| format!("affine_map<({batch}m, n, k) -> ({batch}{dims})>")).join(", ");
    Ok(format!("linalg.{name} indexing_maps = [{maps}]{}{}", dict(p)?, structured_operands(p)?))
}

/// `{fun = #linalg.unary_fn<exp>} ins(...) outs(...)`.
pub(super) fn elementwise(p: &mut Parser<'_>) -> Result<String> {
    let mut attrs = Vec::new();
    p.optional_dict(&mut attrs)?;
    let (default, operands) =
        (if p.written_op_name().ends_with("unary") { "exp" } else { "add" }, structured_operands(p)?);
    let kind = find_attr(&attrs, "fun").and_then(|fun| fun.enum_keyword()).unwrap_or(default);
    Ok(format!("linalg.elementwise kind=#linalg.elementwise_kind<{kind}>{operands}"))
}

/// The region of `linalg.pad_tensor` ended in `linalg.yield`.
pub(super) fn padding_value(p: &mut Parser<'_>) -> Result<String> {
    if !p.is_inside("tensor.pad") {
        return mismatch(p);
    }
    Ok(format!("tensor.yield {} : {}", operand(p)?, type_after(p, Colon)?.1))
}

/// `%t, %level : type to type`, or `%t {dimension = 0 : index} : type to type`.
pub(super) fn level_array<const POSITIONS: bool>(p: &mut Parser<'_>) -> Result<String> {
    let (tensor, mut attrs) = (operand(p)?, Vec::new());
    let level = match p.eat(Comma) {
        true => operand(p).map(|name| p.constant_named(&name))?,
        false => p.dict(&mut attrs).map(|()| find_attr(&attrs, "dimension").cloned())?,
    };
    let Some(level) = level.and_then(|level| level.as_int()) else { return mismatch(p) };
    let (_, from) = type_after(p, Colon)?;
    p.expect_keyword("to")?;
    let name = if POSITIONS { "positions" } else { "coordinates" };
    Ok(format!(
        "sparse_tensor.{name} {tensor} {{level = {level} : index}} : {} to {}",
        one_line(&from),
        p.spelled(Parser::ty)?.1
    ))
}

/// `%v[0, 1] : vector`.
pub(super) fn extract(p: &mut Parser<'_>) -> Result<String> {
    let vector = operand(p)?;
    let position = p.list(Delimiter::Square, |p| {
        if p.at(TokenKind::Percent) { operand(p) } else { Ok(p.spelled(Parser::integer::<i64>)?.1) }
    })?;
    let (attrs, (ty, text)) = (dict(p)?, type_after(p, Colon)?);
    let result = match ty.shape().get(position.len()..) {
        Some([]) if ty.is_vector() && !p.at_keyword("from") => ty.element(),
        Some(shape) if ty.is_vector() && !p.at_keyword("from") => Type::new(TypeKind::Vector {
            shape: shape.to_vec(),
            scalable: ty.scalable_dims()[position.len()..].to_vec(),
            element: ty.element(),
        }),
        _ => return mismatch(p),
    };
    Ok(format!("vector.extract {vector}[{}]{attrs} : {result} from {text}", position.join(", ")))
}

/// `%v[%i : i32] : vector`: any op that makes the position an index, `%v[%i]`, and the type.
fn element_of(p: &mut Parser<'_>) -> Result<(String, String, (Type, String))> {
    let vector = operand(p)?;
    let positions = p.list(Delimiter::Square, |p| Ok((operand(p)?, type_after(p, Colon)?)))?;
    let (before, position) = match &positions[..] {
        [] => Default::default(),
        [(position, (ty, _))] if ty.is_index() => (String::new(), position.clone()),
        [(position, (_, text)), ..] => {
            (format!("{} = arith.index_cast {position} : {text} to index\n", p.fresh_name("at")), p.fresh_name("at"))
        }
    };
    Ok((before, format!("{vector}[{position}]{}", dict(p)?), type_after(p, Colon)?))
}

pub(super) fn extract_element(p: &mut Parser<'_>) -> Result<String> {
    let (before, element, (ty, text)) = element_of(p)?;
    Ok(format!("{before}vector.extract {element} : {} from {text}", ty.element()))
}

pub(super) fn insert_element(p: &mut Parser<'_>) -> Result<String> {
    let value = operand(p)?;
    p.expect(Comma)?;
    let (before, element, (ty, text)) = element_of(p)?;
    Ok(format!("{before}vector.insert {value}, {element} : {} into {text}", ty.element()))
}

/// The kind was a string, `max` and `min` did not name a type, and a `multi_reduction` had no accumulator.
pub(super) fn reduction<const MULTI: bool>(p: &mut Parser<'_>) -> Result<String> {
    let is_string = p.at(TokenKind::String);
    p.eat(TokenKind::Hash);
    let old = if is_string { p.keyword_or_string()? } else { p.enclosed("", Parser::keyword_or_string)? };
    p.expect(Comma)?;
    let mut operands = p.list(Delimiter::None, operand)?;
    let (attrs, dims) = (dict(p)?, if MULTI { spaced(bracketed(p, LSquare, RSquare)?) } else { String::new() });
    let ((from, from_text), word) = (type_after(p, Colon)?, p.keyword()?);
    let (to, to_text) = p.spelled(Parser::ty)?;
    let kind = today_kind(&old, from.element().is_float());
    let mut before = String::new();
    match (MULTI && operands.len() == 1, kind, to.element().is_float()) {
        (false, ..) if kind == old && !is_string => return mismatch(p),
        (false, ..) => {}
        (true, "add" | "mul", is_float) => {
            let neutral = format!("{}{}", u8::from(kind == "mul"), if is_float { ".0" } else { "" });
            operands.push(p.fresh_name("start"));
            before = format!(
                "{} = arith.constant {} : {to_text}\n",
                operands[1],
                if to.is_vector() { format!("dense<{neutral}>") } else { neutral }
            );
        }
        _ => return mismatch(p),
    }
    let (name, [open, close]) =
        (if MULTI { "multi_reduction" } else { "reduction" }, [Less, Greater].map(TokenKind::spelling));
    Ok(format!(
        "{before}vector.{name} {open}{kind}{close}, {}{attrs}{dims} : {from_text} {word} {to_text}",
        operands.join(", ")
    ))
}

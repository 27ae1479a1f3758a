//! The tosa ops that give back an operand, or a constant.

use rilm_ir::{Op, Value};

use super::constants::{apply, filled, uniform};
use super::shaped::{reshaped_constant, reshaped_splat};
use super::{Folded, source};
use crate::scalar::ScalarOp;

fn is_everywhere(value: Value<'_>, number: u8) -> bool {
    uniform(value)
        .is_some_and(|constant| constant.as_int() == Some(number.into()) || constant.as_float() == Some(number.into()))
}

pub(super) fn fold(op: Op<'_>) -> Option<Folded> {
    let (stem, ty, input) = (op.name().strip_prefix("tosa.")?, op.result(0).ty(), op.operands().first()?);
    let unchanged = |holds: bool| (holds && input.ty() == ty).then(|| input.into());
    let has_short_axis = || {
        let size = op.int_attr("axis").and_then(|axis| input.ty().shape().get(axis as usize));
        input.ty().has_rank() && (input.ty().rank() == 0 || size == Some(&1))
    };
    let beside = |number| {
        [1, 0].into_iter().find(|&side| is_everywhere(op.operand(side), number) && op.operand(1 - side).ty() == ty)
    };
    match stem {
        "reverse" => unchanged(has_short_axis() || uniform(input).is_some()),
        _ if stem.starts_with("reduce_") => unchanged(has_short_axis()),
        "cast" => unchanged(true),
        "clamp" => unchanged(clamps_nothing(op)),
        "intdiv" => unchanged(is_everywhere(input, 0) || is_everywhere(op.operand(1), 1)),
        "equal" if input == op.operand(1) && input.ty().element().is_int() => filled(1, ty),
        "argmax" if has_short_axis() => filled(0, ty),
        "mul" if ty.element().is_int() && (0..2).any(|side| is_everywhere(op.operand(side), 0)) => filled(0, ty),
        "abs" => unchanged(source(op, "tosa.abs").is_some()),
        "concat" => unchanged(op.operands().len() == 1),
        "reshape" => unchanged(ty.has_rank() && ty.dynamic_dim_count() < 2).or_else(|| reshaped_constant(input, ty)),
        "slice" | "tile" => {
            unchanged(ty.has_static_shape()).or_else(|| reshaped_splat(input, ty).filter(|_| stem == "slice"))
        }
        "transpose" => {
            let order = op.ints_attr("perms");
            let undone = source(op, "tosa.transpose").filter(|inner| {
                let first = inner.ints_attr("perms");
                order.iter().map(|&dim| first.get(dim as usize).copied()).eq((0..order.len() as i64).map(Some))
            });
            let undone = undone.map(|inner| inner.operand(0).into());
            unchanged(order.is_sorted()).or(undone).or_else(|| reshaped_splat(input, ty))
        }
        "select" if op.operand(1) == op.operand(2) => Some(op.operand(1).into()),
        "select" => Some(op.operand(if uniform(input)?.as_bool()? { 1 } else { 2 }).into()),
        "add" => beside(0).map(|side| op.operand(1 - side).into()).or_else(|| of_splats(op, stem)),
        "sub" => unchanged(is_everywhere(op.operand(1), 0)).or_else(|| of_splats(op, stem)),
        "mul" if is_everywhere(op.operand(2), 0) => {
            beside(1).map(|side| op.operand(1 - side).into()).or_else(|| of_splats(op, stem))
        }
        _ => None,
    }
}

fn clamps_nothing(op: Op<'_>) -> bool {
    let (Some(low), Some(high)) = (op.attr("min_val"), op.attr("max_val")) else { return false };
    let spans_integers = || {
        let (span, width) =
            (i128::from(high.as_int()?) - i128::from(low.as_int()?), op.result(0).ty().element().width()?);
        Some(Some(span + 1) == 1i128.checked_shl(width))
    };
    spans_integers().unwrap_or(low.as_float() == Some(f64::NEG_INFINITY) && high.as_float() == Some(f64::INFINITY))
}

fn of_splats(op: Op<'_>, stem: &str) -> Option<Folded> {
    let (a, b, element) = (uniform(op.operand(0))?, uniform(op.operand(1))?, op.result(0).ty().element());
    let rule = ScalarOp::named(&format!("arith.{stem}{}", if element.is_float() { 'f' } else { 'i' }), element)?;
    apply(op, &rule, &[&a, &b]).filter(|_| a.ty() == Some(element))?.pop()
}

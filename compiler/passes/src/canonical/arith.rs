//! Identities of arith and index.

use rilm_ir::{Attr, Builder, Op, OpId, Type, Value, ValueId};

use super::constants::{element, filled, from_elements, uniform};
use super::{Folded, Rewrite, source};
use crate::build;
use crate::rewrite::defined_by;

/// The constants that make a binary op trivial.
#[derive(Clone, Copy)]
enum Special {
    Zero,
    One,
    AllOnes,
    SignedMin,
    SignedMax,
    Float(f64),
}

impl Special {
    fn is(self, value: Value<'_>) -> bool {
        let ty = value.ty().element();
        let ones = u128::MAX >> (128 - ty.scalar_width().unwrap_or(1).clamp(1, 128));
        uniform(value).is_some_and(|constant| match self {
            Special::Zero => constant.as_bits() == Some(0),
            Special::One => constant.as_bits() == Some(1),
            _ if ty.scalar_width() > Some(128) => false,
            Special::AllOnes => constant.as_bits() == Some(ones),
            Special::SignedMin => constant.as_bits() == Some(ones ^ ones >> 1),
            Special::SignedMax => constant.as_bits() == Some(ones >> 1),
            Special::Float(nan) if nan.is_nan() => constant.as_float().is_some_and(f64::is_nan),
            Special::Float(number) => constant.as_float().map(f64::to_bits) == Some(number.to_bits()),
        })
    }
}

/// The right operand that leaves the left one as it is, and the one that is itself the result.
fn specials(name: &str) -> (Option<Special>, Option<Special>) {
    use Special::*;
    match name {
        "addi" | "subi" | "xori" | "shli" | "shrsi" | "shrui" | "add" | "sub" => (Some(Zero), None),
        "muli" | "mul" => (Some(One), Some(Zero)),
        "divsi" | "divui" | "ceildivsi" | "ceildivui" | "floordivsi" => (Some(One), None),
        "andi" | "minui" => (Some(AllOnes), Some(Zero)),
        "ori" | "maxui" => (Some(Zero), Some(AllOnes)),
        "maxsi" => (Some(SignedMin), Some(SignedMax)),
        "minsi" => (Some(SignedMax), Some(SignedMin)),
        "addf" => (Some(Float(-0.0)), None),
        "subf" => (Some(Float(0.0)), None),
        "mulf" | "divf" => (Some(Float(1.0)), None),
        "maximumf" => (Some(Float(f64::NEG_INFINITY)), None),
        "minimumf" => (Some(Float(f64::INFINITY)), None),
        "maxnumf" | "minnumf" => (Some(Float(f64::NAN)), None),
        _ => (None, None),
    }
}

pub(super) fn fold(op: Op<'_>) -> Option<Folded> {
    let (stem, ty) = (op.name().split_once('.')?.1, op.result(0).ty());
    match op.operands().len() {
        0 => None,
        1 => fold_unary(op),
        2 => {
            let (a, b) = (op.operand(0), op.operand(1));
            match specials(stem) {
                (Some(neutral), _) if neutral.is(b) => Some(a.into()),
                (_, Some(absorbing)) if absorbing.is(b) => Some(b.into()),
                _ => fold_binary(op, stem, a, b, ty),
            }
        }
        _ if stem == "select" => fold_select(op.operand(0), op.operand(1), op.operand(2)),
        _ => None,
    }
}

fn fold_unary(op: Op<'_>) -> Option<Folded> {
    let (operand, inner) = (op.operand(0), op.operand(0).defining_op());
    let undoes =
        |names: &[&str]| inner.filter(|inner| names.contains(&inner.name())).map(|inner| inner.operand(0).into());
    match op.name() {
        "arith.negf" => undoes(&[op.name()]),
        "arith.bitcast" => undoes(&[op.name()]).or(Some(operand.into())),
        "arith.trunci" => undoes(&["arith.extsi", "arith.extui"]),
        "arith.truncf" => undoes(&["arith.extf"]),
        // Only a narrower type survives the way there and back.
        "arith.index_cast" | "arith.index_castui" => undoes(&[op.name()])
            .filter(|_| operand.ty().element().scalar_width() >= op.result(0).ty().element().scalar_width()),
        _ => None,
    }
}

/// If `value` is `name` of `known` and another value, in either order, that other value.
fn other_operand<'m>(value: Value<'m>, name: &str, known: Value<'m>) -> Option<Folded> {
    let op = defined_by(value, name)?;
    [1, 0].into_iter().find(|&side| op.operand(side) == known).map(|side| op.operand(1 - side).into())
}

fn fold_binary<'m>(op: Op<'m>, stem: &str, a: Value<'m>, b: Value<'m>, ty: Type) -> Option<Folded> {
    let difference = |value, side, known| {
        defined_by(value, "arith.subi").filter(|sub| sub.operand(side) == known).map(|sub| sub.operand(1 - side).into())
    };
    match stem {
        "subi" | "xori" if a == b => filled(0, ty),
        "andi" | "ori" if a == b => Some(a.into()),
        _ if a == b && op.def().dialect() == "arith" && (stem.starts_with("max") || stem.starts_with("min")) => {
            Some(a.into())
        }
        "cmpi" | "cmp" if a == b => {
            let predicate = op.enum_attr("predicate").or(op.enum_attr("pred"))?;
            filled(matches!(predicate, "eq" | "sle" | "sge" | "ule" | "uge").into(), ty)
        }
        "cmpi" if a.ty() == ty && b.ty() == ty => match op.enum_attr("predicate")? {
            "eq" => Special::One.is(b).then(|| a.into()),
            "ne" => Special::Zero.is(b).then(|| a.into()),
            _ => None,
        },
        "andi" | "ori" if negation_of(a) == Some(b.id()) || negation_of(b) == Some(a.id()) => {
            filled(if stem == "ori" { u128::MAX >> (128 - ty.element().scalar_width()?.clamp(1, 128)) } else { 0 }, ty)
        }
        "remsi" | "remui" if Special::One.is(b) => filled(0, ty),
        "addi" => difference(a, 1, b).or_else(|| difference(b, 1, a)),
        "subi" => other_operand(a, "arith.addi", b).or_else(|| difference(b, 0, a)),
        "xori" => other_operand(a, "arith.xori", b).or_else(|| other_operand(b, "arith.xori", a)),
        "andi" => [(a, b), (b, a)]
            .into_iter()
            .find_map(|(whole, part)| other_operand(whole, "arith.andi", part).map(|_| whole.into())),
        _ => None,
    }
}

fn fold_select<'m>(condition: Value<'m>, then: Value<'m>, otherwise: Value<'m>) -> Option<Folded> {
    if then == otherwise || Special::One.is(condition) {
        return Some(then.into());
    }
    if Special::Zero.is(condition) {
        return Some(otherwise.into());
    }
    if then.ty() == condition.ty() && Special::One.is(then) && Special::Zero.is(otherwise) {
        return Some(condition.into());
    }
    let comparison = defined_by(condition, "arith.cmpi")?;
    let compared = (comparison.operand(0), comparison.operand(1));
    match comparison
        .enum_attr("predicate")
        .filter(|_| compared == (then, otherwise) || compared == (otherwise, then))?
    {
        "eq" => Some(otherwise.into()),
        "ne" => Some(then.into()),
        _ => None,
    }
}

pub(super) fn rewrite(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let ty = op.results().first()?.ty();
    match op.name() {
        "arith.addi" | "arith.subi" => merge_offsets(b, id).or_else(|| add_negation(b, id)),
        "arith.muli" => {
            let inner = source(op, "arith.muli")?;
            let product = scalar(inner.operand(1))?.wrapping_mul(scalar(op.operand(1))?);
            let x = inner.operand(0).id();
            let factor = build::int(b, product as i128, ty);
            Some(build::binary(b, "arith.muli", x, factor).into())
        }
        "arith.mulf" | "arith.divf" => {
            let operands = [0, 1].map(|side| defined_by(op.operand(side), "arith.negf").map(|neg| neg.operand(0).id()));
            let operands = [operands[0]?, operands[1]?];
            b.module.set_operands(id, &operands);
            Some(Rewrite::InPlace)
        }
        "arith.extsi" | "arith.trunci" if source(op, "arith.extui").is_some() => resize_directly(b, id),
        "arith.trunci" if source(op, "arith.extsi").is_some() => resize_directly(b, id),
        "arith.andi" | "arith.ori" | "arith.xori" if before_extension(op).is_some() => {
            let (name, (extension, [x, y])) = (op.name(), before_extension(op)?);
            let narrow = build::binary(b, name, x, y);
            Some(b.value(extension, &[narrow], ty).into())
        }
        "arith.cmpi" if matches!(op.enum_attr("predicate"), Some("eq" | "ne")) && before_extension(op).is_some() => {
            let operands = before_extension(op)?.1;
            b.module.set_operands(id, &operands);
            Some(Rewrite::InPlace)
        }
        "arith.addui_extended" | "arith.mulsi_extended" | "arith.mului_extended" if op.result(1).is_unused() => {
            let (name, x, y) = (
                if op.is("arith.addui_extended") { "arith.addi" } else { "arith.muli" },
                op.operand(0).id(),
                op.operand(1).id(),
            );
            Some(build::binary(b, name, x, y).into())
        }
        "arith.extsi" | "arith.extui" | "arith.trunci" | "arith.bitcast" => {
            let first = source(op, op.name())?.operand(0).id();
            b.module.set_operand(id, 0, first);
            Some(Rewrite::InPlace)
        }
        "arith.cmpi" if op.operand(0).constant().is_some() && op.operand(1).constant().is_none() => {
            let (predicate, x, y) = (swapped(op.enum_attr("predicate")?), op.operand(0).id(), op.operand(1).id());
            Some(build::cmpi(b, &predicate, y, x).into())
        }
        "arith.xori" if Special::AllOnes.is(op.operand(1)) => {
            let comparison = source(op, "arith.cmpi")?;
            let (x, y) = (comparison.operand(0).id(), comparison.operand(1).id());
            Some(build::cmpi(b, &negated(comparison.enum_attr("predicate")?), x, y).into())
        }
        "arith.select" => simplify_select(b, id),
        _ => None,
    }
}

/// An extension and a change of width after it, as one op.
fn resize_directly(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let (extension, ty) = (op.operand(0).defining_op()?, op.result(0).ty());
    let (first, widens) =
        (extension.operand(0).id(), extension.operand(0).ty().element().width() < ty.element().width());
    let name = if widens { extension.name() } else { "arith.trunci" };
    Some(b.value(name, &[first], ty).into())
}

/// The op that widens both operands from one type, and what it widens.
fn before_extension(op: Op<'_>) -> Option<(&'static str, [ValueId; 2])> {
    let first = source(op, "arith.extsi").or(source(op, "arith.extui"))?;
    let (x, y) = (first.operand(0), defined_by(op.operand(1), first.name())?.operand(0));
    (x.ty() == y.ty()).then(|| (first.name(), [x.id(), y.id()]))
}

/// The bits of a scalar constant of at most 64 bits.
fn scalar(value: Value<'_>) -> Option<u128> {
    value
        .constant()
        .filter(|_| value.ty().scalar_width().is_some_and(|width| width <= 64))
        .and_then(|constant| element(constant, 0))
}

/// A sum or difference with one constant, as `sign * x + offset`.
fn as_offset(op: Op<'_>) -> Option<(i128, Value<'_>, i128)> {
    let sign = [("arith.addi", 1), ("arith.subi", -1)].into_iter().find(|(name, _)| op.is(name))?.1;
    match (scalar(op.operand(0)), scalar(op.operand(1))) {
        (_, Some(constant)) => Some((1, op.operand(0), sign * constant as i128)),
        (Some(constant), _) => Some((sign, op.operand(1), constant as i128)),
        _ => None,
    }
}

/// Two steps that each add or subtract a constant become one.
fn merge_offsets(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let outer = b.module.op(id);
    let (outer_sign, middle, outer_offset) = as_offset(outer)?;
    let inner = middle.defining_op()?;
    let (inner_sign, x, inner_offset) = as_offset(inner)?;
    let (x, ty, offset) = (x.id(), x.ty(), outer_sign * inner_offset + outer_offset);
    let stays_difference = outer.is("arith.subi") && inner.is("arith.subi") && outer_sign + inner_sign == 2;
    let constant = from_elements(ty, &[(if stays_difference { -offset } else { offset }) as u128])?;
    let constant = build::constant(b, constant);
    Some(Rewrite::from(match outer_sign * inner_sign {
        1 => build::binary(b, if stays_difference { "arith.subi" } else { "arith.addi" }, x, constant),
        _ => build::binary(b, "arith.subi", constant, x),
    }))
}

/// `x + y * -1` is `x - y`.
fn add_negation(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = Some(b.module.op(id)).filter(|op| op.is("arith.addi"))?;
    let (x, y) = [1, 0].into_iter().find_map(|side| {
        let product =
            defined_by(op.operand(side), "arith.muli").filter(|product| Special::AllOnes.is(product.operand(1)))?;
        Some((op.operand(1 - side).id(), product.operand(0).id()))
    })?;
    Some(build::binary(b, "arith.subi", x, y).into())
}

/// The value of which this flag is the negation.
pub(super) fn negation_of(flag: Value<'_>) -> Option<ValueId> {
    defined_by(flag, "arith.xori").filter(|xor| Special::AllOnes.is(xor.operand(1))).map(|xor| xor.operand(0).id())
}

fn simplify_select(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let (condition, then, otherwise, ty) = (op.operand(0), op.operand(1), op.operand(2), op.result(0).ty());
    // A selection by the same flag within an arm always takes that arm.
    let arm = |side: usize| {
        defined_by(op.operand(side), "arith.select")
            .filter(|inner| inner.operand(0) == condition)
            .map(|inner| inner.operand(side).id())
    };
    let operands = match (negation_of(condition), arm(1), arm(2)) {
        (Some(flag), ..) => [flag, otherwise.id(), then.id()],
        (_, None, None) => {
            let (flag, pair) = (condition.id(), (scalar(then)?, scalar(otherwise)?));
            if !ty.is_int() || ![(1, 0), (0, 1)].contains(&pair) {
                return None;
            }
            let flag = if pair.0 == 1 { flag } else { not(b, flag) };
            return Some(if ty == Type::i1() { flag } else { b.value("arith.extui", &[flag], ty) }.into());
        }
        (_, first, second) => [condition.id(), first.unwrap_or(then.id()), second.unwrap_or(otherwise.id())],
    };
    b.module.set_operands(id, &operands);
    Some(Rewrite::InPlace)
}

fn not(b: &mut Builder<'_>, flag: ValueId) -> ValueId {
    let all = build::constant(b, Attr::bool(true));
    build::binary(b, "arith.xori", flag, all)
}

/// The predicate of `arith.cmpi` for its operands in the other order.
fn swapped(predicate: &str) -> String {
    if predicate.contains('l') { predicate.replace('l', "g") } else { predicate.replace('g', "l") }
}

fn negated(predicate: &str) -> String {
    match predicate {
        "eq" => "ne".to_owned(),
        "ne" => "eq".to_owned(),
        _ if predicate.ends_with('t') => swapped(predicate).replace('t', "e"),
        _ => swapped(predicate).replace('e', "t"),
    }
}

//! Arithmetic on single elements, as tosa defines it.

use std::cmp::Ordering;

use rilm_ir::{Attr, Builder, Type, ValueId};

use crate::build::{self, binary};

/// `name` with an integer constant for its second operand.
pub(super) fn with_int(b: &mut Builder<'_>, name: &str, x: ValueId, constant: impl Into<i128>) -> ValueId {
    let constant = build::int(b, constant, b.ty(x));
    binary(b, name, x, constant)
}

/// One of two ops, by whether the operands are floats.
pub(super) fn by_kind(b: &mut Builder<'_>, [float, int]: [&str; 2], x: ValueId, y: ValueId) -> ValueId {
    binary(b, if b.ty(x).is_float() { float } else { int }, x, y)
}

pub(super) const ADD: [&str; 2] = ["arith.addf", "arith.addi"];
pub(super) const SUB: [&str; 2] = ["arith.subf", "arith.subi"];
pub(super) const MUL: [&str; 2] = ["arith.mulf", "arith.muli"];

/// The op that takes the greater or the lesser of two elements of this type.
pub(super) fn extreme_op(element: Type, greater: bool, ignores_nan: bool) -> &'static str {
    let pair = match element {
        _ if element.is_float() && ignores_nan => ["arith.minnumf", "arith.maxnumf"],
        _ if element.is_float() => ["arith.minimumf", "arith.maximumf"],
        _ if is_unsigned(element) => ["arith.minui", "arith.maxui"],
        _ => ["arith.minsi", "arith.maxsi"],
    };
    pair[usize::from(greater)]
}

/// The element that [`extreme_op`] never prefers to another.
pub(super) fn extreme_start(b: &mut Builder<'_>, element: Type, greater: bool, ignores_nan: bool) -> ValueId {
    match element.width().filter(|_| element.is_int()) {
        Some(width) => {
            let start = int_range(width, is_unsigned(element))[usize::from(!greater)];
            build::int(b, start, build::signless(element))
        }
        None if ignores_nan => build::float(b, f64::NAN, element),
        None => build::float(b, if greater { f64::NEG_INFINITY } else { f64::INFINITY }, element),
    }
}

pub(super) fn is_unsigned(ty: Type) -> bool {
    ty.is_unsigned() || ty == Type::i1()
}

fn int_range(width: u32, unsigned: bool) -> [i128; 2] {
    let half = 1 << (width.clamp(1, 126) - 1);
    if unsigned { [0, 2 * half - 1] } else { [-half, half - 1] }
}

pub(super) fn signless(b: &mut Builder<'_>, x: ValueId) -> ValueId {
    build::with_signedness(b, x, build::signless(b.ty(x)))
}

/// The element of a tensor that has just one. It is a constant if the tensor is.
pub(super) fn sole_element(b: &mut Builder<'_>, tensor: ValueId) -> ValueId {
    let ty = b.ty(tensor);
    if let Some(dense) =
        b.module.value(tensor).constant().and_then(|value| value.as_dense()).filter(|it| !it.is_empty())
    {
        let element = Attr::from_bits(dense.bits(0), build::signless(ty.element()));
        return build::constant(b, element);
    }
    let origin = build::index_values(b, &vec![0.into(); ty.rank()]);
    let element = build::load(b, tensor, &origin);
    signless(b, element)
}

/// A signless integer at another width.
pub(super) fn resize_int(b: &mut Builder<'_>, x: ValueId, unsigned: bool, to: Type) -> ValueId {
    let name = match b.ty(x).element().width().cmp(&to.width()) {
        Ordering::Equal => return x,
        Ordering::Greater => "arith.trunci",
        Ordering::Less if unsigned => "arith.extui",
        Ordering::Less => "arith.extsi",
    };
    b.value(name, &[x], b.ty(x).with_element(build::signless(to)))
}

/// The nearest integer of type `to`, for a wider signed one.
pub(super) fn saturate(b: &mut Builder<'_>, x: ValueId, unsigned: bool, to: Type) -> ValueId {
    let [least, greatest] = int_range(to.width().unwrap_or(64), unsigned);
    let x = with_int(b, "arith.maxsi", x, least);
    let x = with_int(b, "arith.minsi", x, greatest);
    resize_int(b, x, false, to)
}

/// `tosa.cast` of a signless element that stands for one of type `from`. The result is signless.
pub(super) fn convert(b: &mut Builder<'_>, x: ValueId, from: Type, to: Type) -> ValueId {
    match (from.is_float(), to.is_float()) {
        _ if from == to => x,
        (is_float, false) if to == Type::i1() => {
            let zero = build::zero(b, b.ty(x));
            if is_float { build::cmpf(b, "une", x, zero) } else { build::cmpi(b, "ne", x, zero) }
        }
        (false, false) if from.is_index() || to.is_index() => build::index_cast(b, x, build::signless(to)),
        (false, false) => resize_int(b, x, is_unsigned(from), to),
        (false, true) => b.value(if is_unsigned(from) { "arith.uitofp" } else { "arith.sitofp" }, &[x], to),
        (true, true) if from.width() < to.width() => b.value("arith.extf", &[x], to),
        (true, true) if from.width() > to.width() => b.value("arith.truncf", &[x], to),
        (true, _) if from.width() < Some(32) => {
            let wide = b.value("arith.extf", &[x], Type::f32());
            convert(b, wide, Type::f32(), to)
        }
        (true, _) => round_to_int(b, x, to),
    }
}

fn round_to_int(b: &mut Builder<'_>, x: ValueId, to: Type) -> ValueId {
    let ([least, greatest], ty) = (int_range(to.width().unwrap_or(64), to.is_unsigned()), build::signless(to));
    // The greatest integer may not be a float, but the power of two after it is.
    let [floor, limit] = [least, greatest + 1].map(|bound| build::float(b, bound as f64, b.ty(x)));
    let rounded = build::unary(b, "math.roundeven", x);
    let (too_large, raised) = (build::cmpf(b, "oge", rounded, limit), binary(b, "arith.maxnumf", rounded, floor));
    let in_range = build::select(b, too_large, floor, raised);
    let converted = b.value(if to.is_unsigned() { "arith.fptoui" } else { "arith.fptosi" }, &[in_range], ty);
    let greatest = build::int(b, greatest, ty);
    build::select(b, too_large, greatest, converted)
}

pub(super) fn is_zero(b: &Builder<'_>, x: ValueId) -> bool {
    b.module.value(x).constant().is_some_and(|value| value.as_bits() == Some(0))
}

/// An element less its zero point, in the type of an accumulator.
pub(super) fn centred(b: &mut Builder<'_>, x: ValueId, zero_point: ValueId, accumulator: Type) -> ValueId {
    let (from, x) = (b.ty(x), signless(b, x));
    let x = convert(b, x, from, accumulator);
    if is_zero(b, zero_point) {
        return x;
    }
    let zero_point = convert(b, zero_point, from, accumulator);
    by_kind(b, SUB, x, zero_point)
}

/// `value * multiplier / 2^shift`, rounded, in 64 bits.
pub(super) fn apply_scale(b: &mut Builder<'_>, operands: [ValueId; 3], rounds_twice: bool) -> ValueId {
    let [value, multiplier, shift] = operands.map(|operand| resize_int(b, operand, false, Type::i64()));
    let ty = b.ty(value);
    let (product, one) = (binary(b, "arith.muli", value, multiplier), build::int(b, 1, ty));
    let unit = binary(b, "arith.shli", one, shift);
    let mut half = with_int(b, "arith.shrui", unit, 1);
    if rounds_twice {
        let [zero, up, down, word] = [0, 1 << 30, -(1 << 30), 31].map(|constant| build::int(b, constant, ty));
        let (is_negative, is_long) = (build::cmpi(b, "slt", value, zero), build::cmpi(b, "sgt", shift, word));
        let nudge = build::select(b, is_negative, down, up);
        let nudge = build::select(b, is_long, nudge, zero);
        half = binary(b, "arith.addi", half, nudge);
    }
    let rounded = binary(b, "arith.addi", product, half);
    binary(b, "arith.shrsi", rounded, shift)
}

//! The ops that work element by element.

use rilm_ir::{Attr, Builder, Type, ValueId};

use super::Site;
use super::broadcast::elementwise;
use super::numbers::{self, ADD, SUB, convert, extreme_op, resize_int, sole_element, with_int};
use crate::build::{self, binary};

/// The ops that are one scalar op: for floats, and for integers.
const DIRECT: &[(&str, [&str; 2])] = &[
    ("abs", ["math.absf", "math.absi"]),
    ("add", ADD),
    ("sub", SUB),
    ("intdiv", ["", "arith.divsi"]),
    ("pow", ["math.powf", "math.ipowi"]),
    ("bitwise_and", ["", "arith.andi"]),
    ("bitwise_or", ["", "arith.ori"]),
    ("bitwise_xor", ["", "arith.xori"]),
    ("logical_and", ["", "arith.andi"]),
    ("logical_or", ["", "arith.ori"]),
    ("logical_xor", ["", "arith.xori"]),
    ("logical_left_shift", ["", "arith.shli"]),
    ("logical_right_shift", ["", "arith.shrui"]),
    ("clz", ["", "math.ctlz"]),
    ("ceil", ["math.ceil", ""]),
    ("floor", ["math.floor", ""]),
    ("exp", ["math.exp", ""]),
    ("log", ["math.log", ""]),
    ("sin", ["math.sin", ""]),
    ("cos", ["math.cos", ""]),
    ("tanh", ["math.tanh", ""]),
    ("erf", ["math.erf", ""]),
    ("rsqrt", ["math.rsqrt", ""]),
    ("select", ["arith.select", "arith.select"]),
];

type Body<'a> = &'a dyn Fn(&mut Builder<'_>, &[ValueId]) -> ValueId;

pub(super) fn lower(b: &mut Builder<'_>, site: &Site<'_>) -> Option<ValueId> {
    let (operands, to) = (&site.operands[..], site.element());
    let from = b.ty(*operands.first()?).element();
    let over =
        |b: &mut Builder<'_>, inputs: usize, body: Body<'_>| Some(elementwise(b, site, &operands[..inputs], body));
    if let Some((_, names)) = DIRECT.iter().find(|(name, _)| *name == site.name) {
        let name = Some(names[usize::from(!to.is_float())]).filter(|name| !name.is_empty())?;
        return over(b, operands.len(), &|b, x| b.value(name, x, build::signless(to)));
    }
    let extreme = |b: &Builder<'_>, greater| extreme_op(to, greater, site.ignores_nan(b));
    match site.name {
        "maximum" | "minimum" => over(b, 2, &|b, x| binary(b, extreme(b, site.name == "maximum"), x[0], x[1])),
        "clamp" => over(b, 1, &|b, x| {
            [("min_val", true), ("max_val", false)].into_iter().fold(x[0], |x, (name, greater)| {
                let bits = b.module.op(site.op).attr(name).and_then(Attr::as_bits).unwrap_or(0);
                let bound = build::constant(b, Attr::from_bits(bits, b.ty(x)));
                binary(b, extreme(b, greater), x, bound)
            })
        }),
        "equal" | "greater" | "greater_equal" => over(b, 2, &|b, x| compare(b, site.name, from, x[0], x[1])),
        "bitwise_not" | "logical_not" if to.is_int() => over(b, 1, &|b, x| with_int(b, "arith.xori", x[0], -1)),
        "arithmetic_right_shift" if to.is_int() => over(b, 2, &|b, x| shift_right(b, x, site.int(b, "round") != 0)),
        "reciprocal" if to.is_float() => over(b, 1, &|b, x| reciprocal(b, x[0])),
        "sigmoid" if to.is_float() => over(b, 1, &|b, x| sigmoid(b, x[0])),
        "cast" => over(b, 1, &|b, x| convert(b, x[0], from, to)),
        "mul" if to.is_float() => over(b, 2, &|b, x| binary(b, "arith.mulf", x[0], x[1])),
        "mul" => {
            let shift = sole_element(b, operands[2]);
            over(b, 2, &|b, x| multiply(b, [x[0], x[1], shift], from, to))
        }
        "negate" if to.is_float() => over(b, 1, &|b, x| build::unary(b, "arith.negf", x[0])),
        "negate" => {
            let zero_points = [1, 2].map(|operand| sole_element(b, operands[operand]));
            over(b, 1, &|b, x| negate(b, x[0], zero_points, to))
        }
        "rescale" => {
            let zero_points = [3, 4].map(|operand| sole_element(b, operands[operand]));
            over(b, 3, &|b, x| rescale(b, site, x, zero_points))
        }
        "apply_scale" => {
            let scale = |b: &mut Builder<'_>, x: &[ValueId]| {
                let scaled = numbers::apply_scale(b, [x[0], x[1], x[2]], site.is(b, "rounding_mode", "DOUBLE_ROUND"));
                resize_int(b, scaled, false, to)
            };
            if site.ty.is_tensor() { over(b, 3, &scale) } else { Some(scale(b, operands)) }
        }
        "table" if from == Type::i8() => over(b, 1, &|b, x| {
            let position = resize_int(b, x[0], false, Type::i32());
            entry(b, operands[1], position, 128)
        }),
        "table" if from == Type::i16() => over(b, 1, &|b, x| interpolate(b, operands[1], x[0], to)),
        _ => None,
    }
}

fn compare(b: &mut Builder<'_>, name: &str, ty: Type, x: ValueId, y: ValueId) -> ValueId {
    let [float, signed, unsigned] = match name {
        "equal" => ["oeq", "eq", "eq"],
        "greater" => ["ogt", "sgt", "ugt"],
        _ => ["oge", "sge", "uge"],
    };
    match ty.is_float() {
        true => build::cmpf(b, float, x, y),
        false => build::cmpi(b, if numbers::is_unsigned(ty) { unsigned } else { signed }, x, y),
    }
}

/// To round is to add the last bit that was shifted out.
fn shift_right(b: &mut Builder<'_>, x: &[ValueId], rounds: bool) -> ValueId {
    let shifted = binary(b, "arith.shrsi", x[0], x[1]);
    if !rounds {
        return shifted;
    }
    let doubled = with_int(b, "arith.shli", x[0], 1);
    let with_last = binary(b, "arith.shrui", doubled, x[1]);
    let last = with_int(b, "arith.andi", with_last, 1);
    binary(b, "arith.addi", shifted, last)
}

fn reciprocal(b: &mut Builder<'_>, x: ValueId) -> ValueId {
    let one = build::float(b, 1.0, b.ty(x));
    binary(b, "arith.divf", one, x)
}

/// In terms of `exp(-|x|)`, which cannot overflow.
fn sigmoid(b: &mut Builder<'_>, x: ValueId) -> ValueId {
    let [zero, one] = [0.0, 1.0].map(|constant| build::float(b, constant, b.ty(x)));
    let small = ["math.absf", "arith.negf", "math.exp"].into_iter().fold(x, |x, name| build::unary(b, name, x));
    let is_negative = build::cmpf(b, "olt", x, zero);
    let (above, below) = (build::select(b, is_negative, small, one), binary(b, "arith.addf", one, small));
    binary(b, "arith.divf", above, below)
}

fn multiply(b: &mut Builder<'_>, [x, y, shift]: [ValueId; 3], from: Type, to: Type) -> ValueId {
    if numbers::is_zero(b, shift) {
        let [x, y] = [x, y].map(|factor| convert(b, factor, from, to));
        return binary(b, "arith.muli", x, y);
    }
    let scaled = numbers::apply_scale(b, [x, y, shift], false);
    resize_int(b, scaled, false, to)
}

fn negate(b: &mut Builder<'_>, x: ValueId, zero_points: [ValueId; 2], ty: Type) -> ValueId {
    let wide = Type::int(2 * ty.width().unwrap_or(64).max(16));
    let [x, input_zero, output_zero] = [x, zero_points[0], zero_points[1]].map(|part| convert(b, part, ty, wide));
    let centre = binary(b, "arith.addi", input_zero, output_zero);
    let negated = binary(b, "arith.subi", centre, x);
    numbers::saturate(b, negated, ty.is_unsigned(), ty)
}

fn rescale(b: &mut Builder<'_>, site: &Site<'_>, x: &[ValueId], [input_zero, output_zero]: [ValueId; 2]) -> ValueId {
    let from_unsigned = site.int(b, "input_unsigned") != 0 || b.ty(site.operands[0]).element().is_unsigned();
    let to_unsigned = site.int(b, "output_unsigned") != 0 || site.element().is_unsigned();
    let [value, input_zero] = [x[0], input_zero].map(|part| resize_int(b, part, from_unsigned, Type::i64()));
    let centred = binary(b, "arith.subi", value, input_zero);
    let rounds_twice = site.int(b, "scale32") != 0 && site.is(b, "rounding_mode", "DOUBLE_ROUND");
    let scaled = numbers::apply_scale(b, [centred, x[1], x[2]], rounds_twice);
    let output_zero = resize_int(b, output_zero, to_unsigned, Type::i64());
    let shifted = binary(b, "arith.addi", scaled, output_zero);
    numbers::saturate(b, shifted, to_unsigned, site.element())
}

fn entry(b: &mut Builder<'_>, table: ValueId, position: ValueId, offset: i64) -> ValueId {
    let position = with_int(b, "arith.addi", position, offset);
    let position = build::index_cast(b, position, Type::index());
    let entry = build::load(b, table, &[position]);
    numbers::signless(b, entry)
}

/// The upper nine bits choose two neighbouring entries, and the lower seven weigh them.
fn interpolate(b: &mut Builder<'_>, table: ValueId, x: ValueId, to: Type) -> ValueId {
    let x = resize_int(b, x, false, Type::i32());
    let (position, fraction) = (with_int(b, "arith.shrsi", x, 7), with_int(b, "arith.andi", x, 127));
    let [base, next] = [256, 257].map(|offset| {
        let entry = entry(b, table, position, offset);
        resize_int(b, entry, false, Type::i32())
    });
    let (slope, scaled) = (binary(b, "arith.subi", next, base), with_int(b, "arith.shli", base, 7));
    let rise = binary(b, "arith.muli", slope, fraction);
    let sum = binary(b, "arith.addi", scaled, rise);
    resize_int(b, sum, false, to)
}

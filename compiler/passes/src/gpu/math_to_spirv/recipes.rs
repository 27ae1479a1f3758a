//! The SPIR-V ops that stand for each math op.

use std::f64::consts::{LOG2_E, LOG10_E};

use rilm_ir::{Attr, Builder, Type, ValueId};

use super::InstructionSet;
use crate::build::{binary, splat_attr, unary};

/// Each math op that is one instruction, with its name in GL and in CL.
const INSTRUCTIONS: &[(&str, Option<&str>, &str)] = &[
    ("absf", Some("FAbs"), "fabs"),
    ("absi", Some("SAbs"), "s_abs"),
    ("acos", Some("Acos"), "acos"),
    ("acosh", Some("Acosh"), "acosh"),
    ("asin", Some("Asin"), "asin"),
    ("asinh", Some("Asinh"), "asinh"),
    ("atan", Some("Atan"), "atan"),
    ("atan2", None, "atan2"),
    ("atanh", Some("Atanh"), "atanh"),
    ("ceil", Some("Ceil"), "ceil"),
    ("cos", Some("Cos"), "cos"),
    ("cosh", Some("Cosh"), "cosh"),
    ("erf", None, "erf"),
    ("exp", Some("Exp"), "exp"),
    ("floor", Some("Floor"), "floor"),
    ("fma", Some("Fma"), "fma"),
    ("log", Some("Log"), "log"),
    ("powf", None, "pow"),
    ("round", None, "round"),
    ("roundeven", Some("RoundEven"), "rint"),
    ("rsqrt", Some("InverseSqrt"), "rsqrt"),
    ("sin", Some("Sin"), "sin"),
    ("sinh", Some("Sinh"), "sinh"),
    ("sqrt", Some("Sqrt"), "sqrt"),
    ("tan", Some("Tan"), "tan"),
    ("tanh", Some("Tanh"), "tanh"),
];

fn instruction(math: &str, sets: &[InstructionSet]) -> Option<String> {
    let (_, gl, cl) = INSTRUCTIONS.iter().find(|entry| entry.0 == math)?;
    sets.iter().find_map(|set| match set {
        InstructionSet::Gl => gl.map(|name| format!("spirv.GL.{name}")),
        InstructionSet::Cl => Some(format!("spirv.CL.{cl}")),
    })
}

/// Makes nothing if it returns `None`. `sets` are in the order of preference.
pub(super) fn build(
    b: &mut Builder<'_>,
    op: &str,
    operands: &[ValueId],
    ty: Type,
    sets: &[InstructionSet],
) -> Option<ValueId> {
    let (math, &x) = (op.strip_prefix("math.")?, operands.first()?);
    if let Some(name) = instruction(math, sets) {
        return Some(b.value(&name, operands, ty));
    }
    let has_gl = sets.contains(&InstructionSet::Gl);
    Some(match math {
        "isnan" => b.value("spirv.IsNan", operands, ty),
        "isinf" => b.value("spirv.IsInf", operands, ty),
        "isfinite" => b.value("spirv.IsFinite", operands, ty),
        "copysign" => copy_sign(b, x, operands[1]),
        "expm1" => {
            let power = unary(b, &instruction("exp", sets)?, x);
            let one = float(b, 1.0, ty);
            binary(b, "spirv.FSub", power, one)
        }
        "log1p" => {
            let log = instruction("log", sets)?;
            let one = float(b, 1.0, ty);
            let sum = binary(b, "spirv.FAdd", one, x);
            unary(b, &log, sum)
        }
        "log2" | "log10" => {
            let log = instruction("log", sets)?;
            let scale = float(b, if math == "log2" { LOG2_E } else { LOG10_E }, ty);
            let natural = unary(b, &log, x);
            binary(b, "spirv.FMul", natural, scale)
        }
        "round" if has_gl => round(b, x),
        "powf" if has_gl => power(b, x, operands[1]),
        "ctlz" if has_gl && ty.element().width() == Some(32) => leading_zeros(b, x),
        _ => return None,
    })
}

fn constant(b: &mut Builder<'_>, scalar: Attr, ty: Type) -> ValueId {
    b.op("spirv.Constant").attr("value", splat_attr(scalar, ty)).value(ty)
}

fn float(b: &mut Builder<'_>, value: f64, ty: Type) -> ValueId {
    constant(b, Attr::float(value, ty.element()), ty)
}

fn int(b: &mut Builder<'_>, value: i128, ty: Type) -> ValueId {
    constant(b, Attr::int(value, ty.element()), ty)
}

fn compare(b: &mut Builder<'_>, name: &str, x: ValueId, y: ValueId) -> ValueId {
    b.value(name, &[x, y], b.ty(x).with_element(Type::i1()))
}

fn select(b: &mut Builder<'_>, condition: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
    b.value("spirv.Select", &[condition, then, otherwise], b.ty(then))
}

fn copy_sign(b: &mut Builder<'_>, magnitude: ValueId, sign: ValueId) -> ValueId {
    let ty = b.ty(magnitude);
    let width = ty.element().width().unwrap_or(32);
    let bits = ty.with_element(Type::int(width));
    let mut masks = [1 << (width - 1), (1 << (width - 1)) - 1].map(|mask| int(b, mask, bits.element()));
    if let [length] = *ty.shape() {
        masks = masks.map(|mask| b.value("spirv.CompositeConstruct", &vec![mask; length as usize], bits));
    }
    let [magnitude, sign] = [magnitude, sign].map(|value| b.value("spirv.Bitcast", &[value], bits));
    let magnitude = binary(b, "spirv.BitwiseAnd", magnitude, masks[1]);
    let sign = binary(b, "spirv.BitwiseAnd", sign, masks[0]);
    let joined = binary(b, "spirv.BitwiseOr", magnitude, sign);
    b.value("spirv.Bitcast", &[joined], ty)
}

/// GL leaves the direction of a tie to the device.
fn round(b: &mut Builder<'_>, x: ValueId) -> ValueId {
    let [zero, one, half] = [0.0, 1.0, 0.5].map(|value| float(b, value, b.ty(x)));
    let size = unary(b, "spirv.GL.FAbs", x);
    let whole = unary(b, "spirv.GL.Floor", size);
    let fraction = binary(b, "spirv.FSub", size, whole);
    let goes_up = compare(b, "spirv.FOrdGreaterThanEqual", fraction, half);
    let step = select(b, goes_up, one, zero);
    let rounded = binary(b, "spirv.FAdd", whole, step);
    copy_sign(b, rounded, x)
}

/// GL's power is undefined for a negative base.
fn power(b: &mut Builder<'_>, base: ValueId, exponent: ValueId) -> ValueId {
    let (ty, int_ty) = (b.ty(base), b.ty(base).with_element(Type::i32()));
    let zero = float(b, 0.0, ty);
    let is_negative = compare(b, "spirv.FOrdLessThan", base, zero);
    let one = float(b, 1.0, ty);
    let fraction = binary(b, "spirv.FRem", exponent, one);
    let has_fraction = compare(b, "spirv.FOrdNotEqual", fraction, zero);
    let is_undefined = binary(b, "spirv.LogicalAnd", has_fraction, is_negative);
    let nan = float(b, f64::NAN, ty);
    let base = select(b, is_undefined, nan, base);
    let size = unary(b, "spirv.GL.FAbs", base);
    let whole = b.value("spirv.ConvertFToS", &[exponent], int_ty);
    let lowest_bit = int(b, 1, int_ty);
    let parity = binary(b, "spirv.BitwiseAnd", whole, lowest_bit);
    let is_odd = compare(b, "spirv.IEqual", parity, lowest_bit);
    let result = binary(b, "spirv.GL.Pow", size, exponent);
    let negated = unary(b, "spirv.FNegate", result);
    let flips = binary(b, "spirv.LogicalAnd", is_negative, is_odd);
    select(b, flips, negated, result)
}

/// Zero and one are counted apart, since some drivers get the highest bit of zero wrong.
fn leading_zeros(b: &mut Builder<'_>, x: ValueId) -> ValueId {
    let [one, top, width] = [1, 31, 32].map(|value| int(b, value, b.ty(x)));
    let highest = unary(b, "spirv.GL.FindUMsb", x);
    let usual = binary(b, "spirv.ISub", top, highest);
    let small = binary(b, "spirv.ISub", width, x);
    let is_small = compare(b, "spirv.ULessThanEqual", x, one);
    select(b, is_small, small, usual)
}

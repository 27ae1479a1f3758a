//! Ops on floats. Each is computed in f64 and rounded to its type, by a library that gives the same bits everywhere.

use rilm_ir::{FloatKind, Type};

use super::int::{Width, relation};
use super::real::{Binary, Function, Real, Unary};
use super::{Fault, Rule, Signature, fallible, single};

pub(super) fn kind_of(ty: Type) -> Option<FloatKind> {
    ty.float_kind().filter(|kind| kind.width() <= 64)
}

pub(super) fn rule(signature: &Signature<'_>) -> Option<Rule> {
    if !signature.first.is_float() {
        return from_integer(signature.name, Width::of(signature.first)?, kind_of(signature.result)?);
    }
    let kind = kind_of(signature.first)?;
    let binary = |rule: fn(f64, f64) -> f64| single(move |x| kind.encode(rule(kind.decode(x[0]), kind.decode(x[1]))));
    let test = |rule: fn(f64) -> bool| single(move |x| rule(kind.decode(x[0])).into());
    let with_integer = |rule: fn(f64, i128) -> f64| {
        let width = Width::of(signature.last)?;
        Some(single(move |x| kind.encode(rule(kind.decode(x[0]), width.signed(x[1])))))
    };
    Some(match signature.name {
        "arith.addf" => binary(|a, b| a + b),
        "arith.subf" => binary(|a, b| a - b),
        "arith.mulf" => binary(|a, b| a * b),
        "arith.divf" => binary(|a, b| a / b),
        "arith.remf" => binary(libm::fmod),
        "arith.maximumf" => binary(|a, b| a.binary(Binary::Maximum, b)),
        "arith.minimumf" => binary(|a, b| a.binary(Binary::Minimum, b)),
        "arith.maxnumf" => binary(|a, b| a.binary(Binary::MaxNum, b)),
        "arith.minnumf" => binary(|a, b| a.binary(Binary::MinNum, b)),
        "arith.negf" => single(move |x| kind.negate(x[0])),
        "arith.cmpf" => comparison(kind, signature.keyword?)?,
        "arith.extf" | "arith.truncf" => {
            let (to, mode) = (kind_of(signature.result)?, signature.keyword);
            single(move |x| rounded(kind.decode(x[0]), to, mode))
        }
        "arith.fptosi" => to_integer(kind, Width::of(signature.result)?, true),
        "arith.fptoui" => to_integer(kind, Width::of(signature.result)?, false),
        "math.isnan" => test(f64::is_nan),
        "math.isinf" => test(f64::is_infinite),
        "math.isfinite" => test(f64::is_finite),
        "math.isnormal" => {
            let least = kind.decode(1 << (kind.precision() - 1));
            single(move |x| (least..f64::INFINITY).contains(&kind.decode(x[0]).abs()).into())
        }
        "math.fma" | "spirv.GL.Fma" | "spirv.CL.fma" => {
            single(move |x| fused(kind, [0, 1, 2].map(|i| kind.decode(x[i]))))
        }
        "math.sincos" => Box::new(move |x| Ok([libm::sin, libm::cos].map(|part| kind.encode(part(kind.decode(x[0])))))),
        "math.fpowi" => with_integer(|base, power| {
            libm::pow(base.abs(), power as f64).copysign(if power & 1 == 1 { base } else { 1.0 })
        })?,
        "spirv.GL.Ldexp" => with_integer(|value, power| libm::ldexp(value, power.clamp(-4096, 4096) as i32))?,
        name => {
            let function = Function::named(name)?;
            single(move |x| kind.encode(function.apply(&[0, 1, 2].map(|i| x.get(i).map_or(0.0, |&x| kind.decode(x))))))
        }
    })
}

fn fused(kind: FloatKind, [a, b, c]: [f64; 3]) -> u128 {
    // Going through f64 would round twice.
    kind.encode(if kind == FloatKind::F32 { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) })
}

fn comparison(kind: FloatKind, predicate: &str) -> Option<Rule> {
    let if_unordered = predicate.starts_with('u') || predicate == "true";
    let holds: fn(_) -> bool = match predicate {
        "false" | "uno" => |_| false,
        "true" | "ord" => |_| true,
        _ => relation(&predicate[1..])?,
    };
    Some(single(move |x| kind.decode(x[0]).partial_cmp(&kind.decode(x[1])).map_or(if_unordered, holds).into()))
}

/// `mode` is one of arith's rounding modes. Neighbouring floats have neighbouring bit patterns.
fn rounded(value: f64, kind: FloatKind, mode: Option<&str>) -> u128 {
    let nearest = kind.encode(value);
    let size = kind.decode(nearest).abs();
    let (inner, outer) = match size.partial_cmp(&value.abs()) {
        Some(std::cmp::Ordering::Less) => (nearest, nearest + 1),
        Some(std::cmp::Ordering::Greater) => (nearest.saturating_sub(1), nearest),
        _ => return nearest,
    };
    match (mode, value < 0.0) {
        (Some("toward_zero"), _) | (Some("upward"), true) | (Some("downward"), false) => inner,
        (Some("upward" | "downward"), _) => outer,
        (Some("to_nearest_away"), _) if kind.decode(inner) + kind.decode(outer) == 2.0 * value => outer,
        _ => nearest,
    }
}

fn to_integer(kind: FloatKind, width: Width, is_signed: bool) -> Rule {
    let end = 2f64.powi(width.0 as i32 - i32::from(is_signed));
    let range = if is_signed { -end..end } else { 0.0..end };
    fallible(move |x| {
        let whole = kind.decode(x[0]).trunc();
        let bits = width.wrap(if whole < 0.0 { whole as i128 as u128 } else { whole as u128 });
        if range.contains(&whole) { Ok(bits) } else { Err(Fault::Poison(bits)) }
    })
}

fn from_integer(name: &str, width: Width, kind: FloatKind) -> Option<Rule> {
    // Folding the bits that f64 would drop into its last bit keeps a narrower format from rounding twice.
    let magnitude = move |size: u128| {
        let dropped = (128 - size.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
        let sticky = (size >> dropped | u128::from(size.trailing_zeros() < dropped)) << dropped;
        (if kind == FloatKind::F64 { size } else { sticky }) as f64
    };
    Some(match name {
        "arith.uitofp" => single(move |x| kind.encode(magnitude(x[0]))),
        "arith.sitofp" => single(move |x| {
            let value = width.signed(x[0]);
            kind.encode(magnitude(value.unsigned_abs()).copysign(value as f64))
        }),
        _ => return None,
    })
}

impl Real for f64 {
    type Mask = bool;

    fn constant(self, value: f64) -> f64 {
        value
    }

    fn unary(self, function: Unary) -> f64 {
        match function {
            Unary::Abs => self.abs(),
            Unary::Acos => libm::acos(self),
            Unary::Acosh if self < 1.0 => f64::NAN,
            Unary::Acosh => libm::acosh(self),
            Unary::Asin => libm::asin(self),
            Unary::Asinh => libm::asinh(self),
            Unary::Atan => libm::atan(self),
            Unary::Atanh => libm::atanh(self),
            Unary::Cbrt => libm::cbrt(self),
            Unary::Ceil => self.ceil(),
            Unary::Cos => libm::cos(self),
            Unary::Cosh => libm::cosh(self),
            Unary::Erf => libm::erf(self),
            Unary::Erfc => libm::erfc(self),
            Unary::Exp => libm::exp(self),
            Unary::Exp2 => libm::exp2(self),
            Unary::Expm1 => libm::expm1(self),
            Unary::Floor => self.floor(),
            Unary::Log => libm::log(self),
            Unary::Log10 => libm::log10(self),
            Unary::Log1p => libm::log1p(self),
            Unary::Log2 => libm::log2(self),
            Unary::Round => self.round(),
            Unary::RoundEven => self.round_ties_even(),
            Unary::Rsqrt => self.sqrt().recip(),
            Unary::Sin => libm::sin(self),
            Unary::Sinh => libm::sinh(self),
            Unary::Sqrt => self.sqrt(),
            Unary::Tan => libm::tan(self),
            Unary::Tanh => libm::tanh(self),
            Unary::Trunc => self.trunc(),
        }
    }

    fn binary(self, function: Binary, other: f64) -> f64 {
        match function {
            Binary::Atan2 => libm::atan2(self, other),
            Binary::CopySign => self.copysign(other),
            Binary::Pow => libm::pow(self, other),
            Binary::Maximum => libm::fmaximum(self, other),
            Binary::Minimum => libm::fminimum(self, other),
            Binary::MaxNum => libm::fmaximum_num(self, other),
            Binary::MinNum => libm::fminimum_num(self, other),
        }
    }

    fn less(self, other: f64) -> bool {
        self < other
    }

    fn equals(self, other: f64) -> bool {
        self == other
    }

    fn choose(mask: bool, then: f64, otherwise: f64) -> f64 {
        if mask { then } else { otherwise }
    }
}

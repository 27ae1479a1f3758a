//! Formulas on floats that are written once, and then either evaluated or emitted as IR.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Abs,
    Acos,
    Acosh,
    Asin,
    Asinh,
    Atan,
    Atanh,
    Cbrt,
    Ceil,
    Cos,
    Cosh,
    Erf,
    Erfc,
    Exp,
    Exp2,
    Expm1,
    Floor,
    Log,
    Log10,
    Log1p,
    Log2,
    Round,
    RoundEven,
    Rsqrt,
    Sin,
    Sinh,
    Sqrt,
    Tan,
    Tanh,
    Trunc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Atan2,
    CopySign,
    Pow,
    /// A NaN wins.
    Maximum,
    Minimum,
    /// A NaN loses.
    MaxNum,
    MinNum,
}

/// A float, or a value in the IR that stands for one.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    /// A constant of the same type.
    fn constant(self, value: f64) -> Self;
    fn unary(self, function: Unary) -> Self;
    fn binary(self, function: Binary, other: Self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn equals(self, other: Self) -> Self::Mask;
    fn choose(mask: Self::Mask, then: Self, otherwise: Self) -> Self;

    fn is(self, value: f64) -> Self::Mask {
        self.equals(self.constant(value))
    }
}

/// An op of math, `spirv.GL` or `spirv.CL` whose operands and result are floats of one type.
#[derive(Clone, Copy)]
pub(crate) enum Function {
    Unary(Unary),
    Binary(Binary),
    Clamp { upper: Binary, lower: Binary },
    Mix,
    Sign,
    Fract,
}

impl Function {
    pub(crate) fn named(name: &str) -> Option<Function> {
        let stem = ["math.", "spirv.GL.", "spirv.CL."].iter().find_map(|prefix| name.strip_prefix(prefix))?;
        Some(match stem {
            "atan2" => Function::Binary(Binary::Atan2),
            "copysign" => Function::Binary(Binary::CopySign),
            "powf" | "pow" | "Pow" => Function::Binary(Binary::Pow),
            "fmax" | "FMax" => Function::Binary(Binary::MaxNum),
            "fmin" | "FMin" => Function::Binary(Binary::MinNum),
            "clampf" => Function::Clamp { upper: Binary::Minimum, lower: Binary::Maximum },
            "FClamp" => Function::Clamp { upper: Binary::MinNum, lower: Binary::MaxNum },
            "mix" | "FMix" => Function::Mix,
            "FSign" => Function::Sign,
            "Fract" => Function::Fract,
            // GL leaves the direction of a tie to the device.
            "Round" => Function::Unary(Unary::RoundEven),
            _ => Function::Unary(Unary::named(&stem.to_ascii_lowercase())?),
        })
    }

    pub(crate) fn apply<R: Real>(self, x: &[R]) -> R {
        match self {
            Function::Unary(function) => x[0].unary(function),
            Function::Binary(function) => x[0].binary(function, x[1]),
            Function::Clamp { upper, lower } => x[0].binary(lower, x[1]).binary(upper, x[2]),
            Function::Mix => x[0] * (-x[2] + 1.0) + x[1] * x[2],
            Function::Sign => {
                let is_signed = x[0].constant(0.0).less(x[0].unary(Unary::Abs));
                R::choose(is_signed, x[0].constant(1.0).binary(Binary::CopySign, x[0]), x[0])
            }
            Function::Fract => x[0] - x[0].unary(Unary::Floor),
        }
    }
}

impl Unary {
    pub(crate) fn named(stem: &str) -> Option<Unary> {
        use Unary::*;
        Some(match stem {
            "absf" | "fabs" => Abs,
            "acos" => Acos,
            "acosh" => Acosh,
            "asin" => Asin,
            "asinh" => Asinh,
            "atan" => Atan,
            "atanh" => Atanh,
            "cbrt" => Cbrt,
            "ceil" => Ceil,
            "cos" => Cos,
            "cosh" => Cosh,
            "erf" => Erf,
            "erfc" => Erfc,
            "exp" => Exp,
            "exp2" => Exp2,
            "expm1" => Expm1,
            "floor" => Floor,
            "log" => Log,
            "log10" => Log10,
            "log1p" => Log1p,
            "log2" => Log2,
            "round" => Round,
            "roundeven" | "rint" => RoundEven,
            "rsqrt" | "inversesqrt" => Rsqrt,
            "sin" => Sin,
            "sinh" => Sinh,
            "sqrt" => Sqrt,
            "tan" => Tan,
            "tanh" => Tanh,
            "trunc" => Trunc,
            _ => return None,
        })
    }
}

//! The steps that the expansions share. They work on f32 and f64.

use rilm_ir::Type;

use super::emit::{Lanes, Operand, Table};
use super::{Arithmetic, circular, erf, exp, log, power};
use crate::scalar::real::{Binary, Real, Unary};

/// An integer as a float, and in the low bits of an integer.
#[derive(Clone, Copy)]
pub(super) struct Whole<'e> {
    pub float: Lanes<'e>,
    pub bits: Lanes<'e>,
}

impl<'e> Lanes<'e> {
    pub(crate) fn is_portable(self) -> bool {
        self.options().arithmetic == Arithmetic::Gpu
    }

    pub(crate) fn fraction_bits(self) -> i64 {
        self.by_width(23, 52)
    }

    pub(crate) fn exponent_bias(self) -> i64 {
        self.by_width(127, 1023)
    }

    pub(crate) fn least_normal(self) -> f64 {
        self.by_width(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE)
    }

    /// The bit pattern of a constant of this width.
    pub(crate) fn bits_of(self, value: f64) -> i64 {
        self.by_width((value as f32).to_bits().into(), value.to_bits() as i64)
    }

    pub(crate) fn bits(self) -> Lanes<'e> {
        self.convert("arith.bitcast", self.by_width(Type::i32(), Type::i64()))
    }

    /// The inverse of [`Lanes::bits`].
    pub(crate) fn as_float(self) -> Lanes<'e> {
        self.convert("arith.bitcast", self.by_width(Type::f32(), Type::f64()))
    }

    pub(crate) fn to_float(self) -> Lanes<'e> {
        self.convert("arith.sitofp", self.by_width(Type::f32(), Type::f64()))
    }

    /// [`Lanes::to_float`] of an integer that 32 bits hold; AVX2 converts no wider ones.
    pub(crate) fn small_to_float(self) -> Lanes<'e> {
        if self.width() == 32 {
            self.to_float()
        } else {
            self.convert("arith.trunci", Type::i32()).convert("arith.sitofp", Type::f64())
        }
    }

    pub(crate) fn shift_right_unsigned(self, by: impl Operand<'e>) -> Lanes<'e> {
        self.with("arith.shrui", by)
    }

    pub(crate) fn abs(self) -> Lanes<'e> {
        self.apply("math.absf")
    }

    pub(crate) fn sqrt(self) -> Lanes<'e> {
        self.apply("math.sqrt")
    }

    pub(crate) fn sign_bit(self) -> Lanes<'e> {
        self.bits() & self.bits_of(-0.0)
    }

    pub(crate) fn has_sign_bit(self) -> Lanes<'e> {
        self.bits().compare("slt", 0)
    }

    /// `sign` has no bit but the highest.
    pub(crate) fn flip_sign(self, sign: Lanes<'e>) -> Lanes<'e> {
        (self.bits() ^ sign).as_float()
    }

    /// This value, which is not negative, with the sign of `other`.
    pub(crate) fn signed_like(self, other: Lanes<'e>) -> Lanes<'e> {
        self.flip_sign(other.sign_bit())
    }

    /// A NaN stays. This is one instruction on x86, unlike `arith.minimumf`.
    pub(crate) fn at_most(self, limit: f64) -> Lanes<'e> {
        self.unless(self.compare("ogt", limit), limit)
    }

    pub(crate) fn at_least(self, limit: f64) -> Lanes<'e> {
        self.unless(self.compare("olt", limit), limit)
    }

    /// `self * factor + addend`, which a GPU may round twice.
    pub(crate) fn fma(self, factor: impl Operand<'e>, addend: impl Operand<'e>) -> Lanes<'e> {
        let operands = [self.id, factor.like(self).id, addend.like(self).id];
        self.make(|b| b.value("math.fma", &operands, self.ty))
    }

    /// `self * factor + addend` where the two nearly cancel, so that the low bits of the product count.
    pub(crate) fn residual(self, factor: impl Operand<'e>, addend: Lanes<'e>) -> Lanes<'e> {
        if !self.is_portable() {
            return self.fma(factor, addend);
        }
        let [(a, a_rest), (b, b_rest)] = [self, factor.like(self)].map(|whole| {
            let half = (whole.bits() & -1i64 << self.by_width(12, 27)).as_float();
            (half, whole - half)
        });
        a_rest.fma(b_rest, a_rest.fma(b, a.fma(b_rest, a.fma(b, addend))))
    }

    /// The integer nearest to `self * factor + offset`, which must be far smaller than the fraction can hold.
    /// `bias` is added to its bits only.
    pub(crate) fn nearest(self, factor: impl Operand<'e>, offset: Option<Lanes<'e>>, bias: i64) -> Whole<'e> {
        let factor = factor.like(self);
        if self.is_portable() {
            // A shader compiler may cancel the two additions below.
            let float = offset.map_or_else(|| self * factor, |offset| self.fma(factor, offset)).apply("math.roundeven");
            let int = self.by_width(Type::i32(), Type::i64());
            return Whole {
                float,
                bits: float.unless(float.compare("uno", float), 0.0).convert("arith.fptosi", int) + bias,
            };
        }
        // Floats of this size are whole, and the last bits of their fraction count in ones.
        let shift = ((3 << (self.fraction_bits() - 1)) + bias) as f64;
        let shifted = offset.map_or_else(|| self.fma(factor, shift), |offset| self.fma(factor, offset) + shift);
        Whole { float: shifted - shift, bits: shifted.bits() }
    }

    /// The float whose exponent field holds the low bits of this integer.
    pub(crate) fn power_of_two(self) -> Lanes<'e> {
        (self << self.fraction_bits()).as_float()
    }

    pub(crate) fn polynomial(self, table: &Table) -> Lanes<'e> {
        self.horner(self.table(table))
    }

    /// The constant term comes first.
    pub(crate) fn horner(self, coefficients: &[f64]) -> Lanes<'e> {
        let (&last, rest) = coefficients.split_last().expect("a polynomial has a term");
        rest.iter().rfold(self.constant(last), |sum, &coefficient| sum.fma(self, coefficient))
    }

    /// `x + x^3 P(x^2)`, given the square.
    pub(crate) fn odd_series(self, square: Lanes<'e>, table: &Table) -> Lanes<'e> {
        (self * square).fma(square.polynomial(table), self)
    }

    /// An integer that is negative where this value, which is not negative, is above the limit or a NaN.
    pub(crate) fn exceeding(self, limit: f64) -> Lanes<'e> {
        let bits = self.bits();
        bits.constant(self.bits_of(limit)) - bits
    }

    /// An integer that is negative unless this value is a positive normal float.
    pub(crate) fn irregular(self) -> Lanes<'e> {
        self.exceeding(self.by_width(f32::MAX.into(), f64::MAX)) | (self.bits() - self.bits_of(self.least_normal()))
    }
}

impl<'e> Real for Lanes<'e> {
    type Mask = Lanes<'e>;

    fn constant(self, value: f64) -> Lanes<'e> {
        value.like(self)
    }

    fn unary(self, function: Unary) -> Lanes<'e> {
        match function {
            Unary::Abs => self.abs(),
            Unary::Ceil => self.apply("math.ceil"),
            Unary::Floor => self.apply("math.floor"),
            Unary::RoundEven => self.apply("math.roundeven"),
            Unary::Trunc => self.apply("math.trunc"),
            Unary::Round => {
                let below_half = self.by_width(0.5f32.next_down().into(), 0.5f64.next_down());
                (self.abs() + below_half).apply("math.floor").signed_like(self)
            }
            Unary::Sqrt => self.sqrt(),
            Unary::Rsqrt => self.constant(1.0) / self.sqrt(),
            Unary::Cbrt => power::cbrt(self),
            Unary::Exp => exp::exp(self),
            Unary::Exp2 => exp::exp2(self),
            Unary::Expm1 => exp::expm1(self),
            Unary::Sinh => exp::sinh(self),
            Unary::Cosh => exp::cosh(self),
            Unary::Tanh => exp::tanh(self),
            Unary::Log => log::log(self, log::Base::E),
            Unary::Log2 => log::log(self, log::Base::Two),
            Unary::Log10 => log::log(self, log::Base::Ten),
            Unary::Log1p => log::log1p(self),
            Unary::Asinh => log::asinh(self),
            Unary::Acosh => log::acosh(self),
            Unary::Atanh => log::atanh(self),
            Unary::Sin => circular::sin(self),
            Unary::Cos => circular::cos(self),
            Unary::Tan => circular::tan(self),
            Unary::Asin => circular::asin(self),
            Unary::Acos => circular::acos(self),
            Unary::Atan => circular::atan(self),
            Unary::Erf => erf::erf(self),
            Unary::Erfc => erf::erfc(self),
        }
    }

    fn binary(self, function: Binary, other: Lanes<'e>) -> Lanes<'e> {
        match function {
            Binary::Atan2 => circular::atan2(self, other),
            Binary::CopySign => self.abs().signed_like(other),
            Binary::Pow => power::pow(self, other),
            Binary::Maximum => self.with("arith.maximumf", other),
            Binary::Minimum => self.with("arith.minimumf", other),
            Binary::MaxNum => self.with("arith.maxnumf", other),
            Binary::MinNum => self.with("arith.minnumf", other),
        }
    }

    fn less(self, other: Lanes<'e>) -> Lanes<'e> {
        self.compare("olt", other)
    }

    fn equals(self, other: Lanes<'e>) -> Lanes<'e> {
        self.compare("oeq", other)
    }

    fn choose(mask: Lanes<'e>, then: Lanes<'e>, otherwise: Lanes<'e>) -> Lanes<'e> {
        otherwise.unless(mask, then)
    }
}

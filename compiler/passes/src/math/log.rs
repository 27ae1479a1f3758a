//! Logarithms and inverse hyperbolic functions, from `x = 2^e (1 + f)` and `log(1 + f) = 2 atanh(f / (2 + f))`.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use super::emit::{Lanes, Table};
use super::tables::{LOG, LOG2_E, LOG10_2, LOG10_E};

#[derive(Clone, Copy)]
pub(super) enum Base {
    E,
    Two,
    Ten,
}

/// `x = 2^e m`, with `m` within a factor of `sqrt(2)` of 1.
#[derive(Clone, Copy)]
pub(super) struct Split<'e> {
    /// `-e`, since its product with a negative constant keeps the sign of a zero that is added to it.
    pub minus_exponent: Lanes<'e>,
    pub mantissa: Lanes<'e>,
    /// What was added to the bits of `x`.
    shift: Lanes<'e>,
}

impl<'e> Split<'e> {
    pub(crate) fn of_normal(x: Lanes<'e>) -> Split<'e> {
        let (bits, fraction) = (x.bits(), x.fraction_bits());
        let distance = bits.constant(x.bits_of(FRAC_1_SQRT_2) + (1 << fraction) - 1) - bits;
        let shift = distance & -1i64 << fraction;
        Split { minus_exponent: (distance >> fraction).small_to_float(), mantissa: (bits + shift).as_float(), shift }
    }

    pub(crate) fn of_positive(x: Lanes<'e>) -> Split<'e> {
        let (is_subnormal, lift) = (x.compare("olt", x.least_normal()), x.fraction_bits());
        let split = Split::of_normal(x.unless(is_subnormal, x * (1i64 << lift) as f64));
        Split { minus_exponent: split.minus_exponent.unless(is_subnormal, split.minus_exponent + lift as f64), ..split }
    }

    fn log(self, base: Base) -> Lanes<'e> {
        let (natural, minus_e) = (series(self.mantissa - 1.0, self.mantissa + 1.0), self.minus_exponent);
        let parts = |table: &Table| (natural.table(table)[0], natural.table(table)[1]);
        match base {
            Base::E => minus_e.fma(-LN_2, natural),
            Base::Two => natural.fma(parts(&LOG2_E).0, -minus_e),
            Base::Ten => {
                let ((of_e, of_e_rest), (of_two, of_two_rest)) = (parts(&LOG10_E), parts(&LOG10_2));
                minus_e.fma(-of_two, natural.fma(of_e, minus_e.fma(-of_two_rest, natural * of_e_rest)))
            }
        }
    }
}

/// `log(1 + f)`. Written as a correction to `f`, it hides the rounding of the quotient.
fn series<'e>(f: Lanes<'e>, two_plus_f: Lanes<'e>) -> Lanes<'e> {
    let s = f / two_plus_f;
    let z = s * s;
    (-s).fma((-z).fma(z.polynomial(&LOG), f), f)
}

/// `result` where `x` is positive and finite, and otherwise the logarithm of `x`.
fn with_special_values<'e>(result: Lanes<'e>, x: Lanes<'e>) -> Lanes<'e> {
    let result = result.unless(x.compare("oeq", f64::INFINITY), f64::INFINITY);
    result.unless(x.compare("ule", 0.0), f64::NAN).unless(x.compare("oeq", 0.0), f64::NEG_INFINITY)
}

pub(super) fn log(x: Lanes<'_>, base: Base) -> Lanes<'_> {
    x.with_shortcut(|| Split::of_normal(x).log(base), |x| with_special_values(Split::of_positive(x).log(base), x))
}

pub(super) fn log1p(x: Lanes<'_>) -> Lanes<'_> {
    let sum = x + 1.0;
    let Split { minus_exponent, shift, .. } = Split::of_normal(sum);
    // `f = 2^-e x - (1 - 2^-e)` is free of the sum's rounding. Four times `2^-e` is always a normal float.
    let f = (x.bits() + shift).as_float() - (shift + x.bits_of(4.0)).as_float().fma(-0.25, 1.0);
    let result = minus_exponent.fma(-LN_2, series(f, f + 2.0));
    if x.is_portable() {
        return with_special_values(result, sum);
    }
    sum.irregular().rarely([result], [sum], |[sum]| [with_special_values(sum, sum)])[0]
}

/// `log1p(excess)`, where `1 + excess` is about `2 a` once `a` is so large that its square may overflow.
fn log_of_near_double<'e>(a: Lanes<'e>, excess: Lanes<'e>) -> Lanes<'e> {
    let is_large = a.compare("ogt", a.by_width(1e9, 1e18));
    let result = log1p(excess.unless(is_large, a));
    result.unless(is_large, result + LN_2)
}

pub(super) fn asinh(x: Lanes<'_>) -> Lanes<'_> {
    let a = x.abs();
    log_of_near_double(a, a.fma(a / (a.fma(a, 1.0).sqrt() + 1.0), a)).signed_like(x)
}

pub(super) fn acosh(x: Lanes<'_>) -> Lanes<'_> {
    let t = x - 1.0;
    log_of_near_double(x, t + t.fma(t, t + t).sqrt()).unless(x.compare("olt", 1.0), f64::NAN)
}

pub(super) fn atanh(x: Lanes<'_>) -> Lanes<'_> {
    let a = x.abs();
    (log1p((a + a) / (-a + 1.0)) * 0.5).signed_like(x)
}

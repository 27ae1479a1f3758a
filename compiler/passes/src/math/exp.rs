//! Exponentials and hyperbolic functions, from `exp(x) = 2^n exp(r)` with a small `r`.

use std::f64::consts::{LN_2, LOG2_E};

use super::emit::Lanes;
use super::float::Whole;
use super::tables::{EXP, EXP2, EXPM1, LN2, SINH};

/// Beyond 2 to plus or minus this, every result has overflowed or underflowed.
pub(super) fn saturation(x: Lanes<'_>) -> f64 {
    x.by_width(160.0, 1100.0)
}

/// `value * 2^n`, where `n.bits` has twice the exponent's bias. Two factors reach the subnormals and infinity.
pub(super) fn scale<'e>(value: Lanes<'e>, n: Lanes<'e>) -> Lanes<'e> {
    let half = n.shift_right_unsigned(1);
    value * half.power_of_two() * (n - half).power_of_two()
}

/// `n` and `r`, with `bias` added to the bits of `n`.
fn reduce(x: Lanes<'_>, bias: i64) -> (Whole<'_>, Lanes<'_>) {
    let n = x.nearest(LOG2_E, None, bias);
    let parts = if x.options().approximate { &[LN_2] } else { x.table(&LN2) };
    (n, parts.iter().fold(x, |rest, &part| n.float.fma(-part, rest)))
}

/// `exp(r) - 1` for a reduced `r`.
fn series(r: Lanes<'_>) -> Lanes<'_> {
    (r * r).fma(r.polynomial(&EXPM1), r)
}

pub(super) fn exp(x: Lanes<'_>) -> Lanes<'_> {
    let limit = saturation(x) * LN_2;
    let (n, r) = reduce(x.at_most(limit).at_least(-limit), 2 * x.exponent_bias());
    scale(r.fma(r.polynomial(&EXP), 1.0), n.bits)
}

pub(super) fn exp2(x: Lanes<'_>) -> Lanes<'_> {
    let x = x.at_most(saturation(x)).at_least(-saturation(x));
    let n = x.nearest(1.0, None, 2 * x.exponent_bias());
    scale(exp2_reduced(x - n.float), n.bits)
}

pub(super) fn exp2_reduced(r: Lanes<'_>) -> Lanes<'_> {
    r.fma(r.polynomial(&EXP2), 1.0)
}

/// `exp(x + small)` as `(1 + p) * 2^n`, where `n` is as [`scale`] takes it. `x` is within the saturation.
pub(super) fn exp_parts<'e>(x: Lanes<'e>, small: Option<Lanes<'e>>) -> (Lanes<'e>, Lanes<'e>) {
    let (n, r) = reduce(x, 2 * x.exponent_bias());
    (series(small.map_or(r, |small| r + small)), n.bits)
}

pub(super) fn expm1(x: Lanes<'_>) -> Lanes<'_> {
    // Half of 2^n is finite for as long as the result is.
    let (n, r) = reduce(x.at_most(x.by_width(89.0, 710.0)).at_least(-50.0), x.exponent_bias() - 1);
    let half_scale = n.bits.power_of_two();
    let half = half_scale.fma(series(r), half_scale - 0.5);
    (half + half).unless(x.abs().compare("olt", 1e-20), x)
}

/// `exp(a) / 2` and `exp(-a) / 2`, for `a >= 0`.
fn halves(a: Lanes<'_>) -> (Lanes<'_>, Lanes<'_>) {
    let (p, n) = exp_parts(a.at_most(saturation(a) * LN_2), None);
    let rising = scale(p + 1.0, n - 1);
    (rising, a.constant(0.25) / rising)
}

pub(super) fn sinh(x: Lanes<'_>) -> Lanes<'_> {
    let a = x.abs();
    let (rising, falling) = halves(a);
    (rising - falling).unless(a.compare("olt", 1.0), a.odd_series(a * a, &SINH)).signed_like(x)
}

pub(super) fn cosh(x: Lanes<'_>) -> Lanes<'_> {
    let (rising, falling) = halves(x.abs());
    rising + falling
}

/// `t / (t + 2)` with `t = exp(2 |x|) - 1`.
pub(super) fn tanh(x: Lanes<'_>) -> Lanes<'_> {
    let a = x.abs().at_most(x.by_width(10.0, 20.0));
    let doubled = a + a;
    let n = doubled.nearest(LOG2_E, None, x.exponent_bias());
    // One part of ln(2) is enough, since tanh flattens faster than the error grows.
    let (p, scale) = (series(n.float.fma(-LN_2, doubled)), n.bits.power_of_two());
    let t = scale.fma(p, scale - 1.0);
    (t / (t + 2.0)).signed_like(x)
}

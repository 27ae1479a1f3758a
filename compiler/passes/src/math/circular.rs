//! The circular functions and their inverses.

use std::f64::consts::{FRAC_PI_2, PI};

use super::angle::{Grid, Reduced, reduce};
use super::emit::Lanes;
use super::tables::{ASIN, ATAN, COS_NARROW, SIN, SIN_NARROW, TAN};

/// Bit `bit` of `n`, as a sign bit.
fn as_sign(n: Lanes<'_>, bit: i64) -> Lanes<'_> {
    let moved = n << (n.width() - 1 - bit);
    if bit == 0 { moved } else { moved & n.bits_of(-0.0) }
}

/// Rounding could carry the peak past 1, where `acos` and `sqrt(1 - s^2)` are undefined.
fn bounded_sine(rest: Lanes<'_>) -> Lanes<'_> {
    rest.odd_series(rest * rest, &SIN).at_most(1.0).at_least(-1.0)
}

pub(super) fn sin(x: Lanes<'_>) -> Lanes<'_> {
    let Reduced { rest, n } = reduce(x.abs(), Grid::Halves);
    bounded_sine(rest).flip_sign(as_sign(n, 0) ^ x.sign_bit())
}

pub(super) fn cos(x: Lanes<'_>) -> Lanes<'_> {
    let Reduced { rest, n } = reduce(x.abs(), Grid::ShiftedHalves);
    bounded_sine(rest).flip_sign(as_sign(n, 0))
}

/// Both from one reduction, to half the range.
pub(super) fn sincos(x: Lanes<'_>) -> [Lanes<'_>; 2] {
    let Reduced { rest, n } = reduce(x.abs(), Grid::Quarters);
    let square = rest * rest;
    let (sine, cosine) = (rest.odd_series(square, &SIN_NARROW), square.fma(square.polynomial(&COS_NARROW), 1.0));
    let (quarter, half) = (as_sign(n, 0), as_sign(n, 1));
    let is_turned = quarter.compare("slt", 0);
    [
        sine.unless(is_turned, cosine).flip_sign(half ^ x.sign_bit()),
        cosine.unless(is_turned, sine).flip_sign(half ^ quarter),
    ]
}

pub(super) fn tan(x: Lanes<'_>) -> Lanes<'_> {
    let Reduced { rest, n } = reduce(x.abs(), Grid::Quarters);
    let near = rest.odd_series(rest * rest, &TAN);
    near.unless(as_sign(n, 0).compare("slt", 0), x.constant(-1.0) / near).flip_sign(x.sign_bit())
}

/// Whether `|x| > 1/2`; and `acos(|x|) / 2` if so, or else `asin(|x|)`.
fn half_angle(x: Lanes<'_>) -> (Lanes<'_>, Lanes<'_>) {
    let a = x.abs();
    let is_steep = a.compare("ogt", 0.5);
    let square = (a * a).unless(is_steep, a.fma(-0.5, 0.5));
    (is_steep, a.unless(is_steep, square.sqrt()).odd_series(square, &ASIN))
}

pub(super) fn asin(x: Lanes<'_>) -> Lanes<'_> {
    let (is_steep, angle) = half_angle(x);
    angle.unless(is_steep, angle.fma(-2.0, FRAC_PI_2)).signed_like(x)
}

pub(super) fn acos(x: Lanes<'_>) -> Lanes<'_> {
    let (is_steep, angle) = half_angle(x);
    let steep = (angle + angle).unless(x.compare("olt", 0.0), angle.fma(-2.0, PI));
    (x.constant(FRAC_PI_2) - angle.signed_like(x)).unless(is_steep, steep)
}

/// The angle of a slope of at most 1, or if `is_steep` of its reciprocal.
fn slope_angle<'e>(slope: Lanes<'e>, is_steep: Lanes<'e>) -> Lanes<'e> {
    let angle = slope.odd_series(slope * slope, &ATAN);
    angle.unless(is_steep, angle.constant(FRAC_PI_2) - angle)
}

pub(super) fn atan(x: Lanes<'_>) -> Lanes<'_> {
    let a = x.abs();
    let is_steep = a.compare("ogt", 1.0);
    slope_angle(a.unless(is_steep, a.constant(1.0) / a), is_steep).signed_like(x)
}

pub(super) fn atan2<'e>(y: Lanes<'e>, x: Lanes<'e>) -> Lanes<'e> {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise.compare("ogt", run);
    let slope = rise.unless(is_steep, run) / run.unless(is_steep, rise);
    // Two infinities lie on the diagonal, and two zeros on the axis.
    let slope = slope.unless(rise.compare("oeq", run), x.constant(1.0).unless(run.compare("oeq", 0.0), 0.0));
    let angle = slope_angle(slope, is_steep);
    angle.unless(x.has_sign_bit(), x.constant(PI) - angle).signed_like(y)
}

//! The error function and its complement.

use super::emit::Lanes;
use super::exp::{exp_parts, scale};
use super::tables::{ERF, ERF_FLATTENED, ERFC};

pub(super) fn erf(x: Lanes<'_>) -> Lanes<'_> {
    if x.width() == 32 {
        return flattened_erf(x);
    }
    let a = x.abs();
    let near_zero = a.fma((a * a).polynomial(&ERF), a);
    (x.constant(1.0) - erfc_of_size(a.at_most(6.0))).unless(a.compare("olt", 1.0), near_zero).signed_like(x)
}

/// `(3 u - u^3) / 2` is flat where it reaches 1, so a short polynomial for `u` covers the whole range, with no
/// division and no exponential. For f64 its terms would cancel.
fn flattened_erf(x: Lanes<'_>) -> Lanes<'_> {
    let limit = 4.0;
    let bounded = x.at_most(limit).at_least(-limit);
    let u = bounded * (bounded * bounded).polynomial(&ERF_FLATTENED);
    let result = u.fma((u * u).fma(-0.5, 0.5), u);
    if x.is_portable() { result.unless(x.abs().compare("oge", limit), x.constant(1.0).signed_like(x)) } else { result }
}

pub(super) fn erfc(x: Lanes<'_>) -> Lanes<'_> {
    let tail = erfc_of_size(x.abs().at_most(x.by_width(10.1, 27.3)));
    tail.unless(x.compare("olt", 0.0), x.constant(2.0) - tail)
}

fn erfc_of_size(a: Lanes<'_>) -> Lanes<'_> {
    let square = a * a;
    let (excess, n) = exp_parts(-square, Some((-a).residual(a, square)));
    let correction = (a / (a + 2.0) - 0.5).polynomial(&ERFC);
    // `(1 + excess) (1 + correction) / (1 + 2 a)`, with one more step that takes back the rounding of both sums.
    let (numerator, reciprocal) = (excess.fma(correction, excess) + correction, a.constant(1.0) / a.fma(2.0, 1.0));
    let quotient = numerator.fma(reciprocal, reciprocal);
    let remainder = (quotient * -2.0).residual(a, a.constant(1.0)) - quotient + numerator;
    scale(remainder.fma(reciprocal, quotient), n)
}

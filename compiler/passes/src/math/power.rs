//! Powers and cube roots.

use std::f64::consts;

use rilm_ir::{Attr, Type};

use super::emit::Lanes;
use super::exp::{exp2_reduced, saturation, scale};
use super::log::Split;
use super::tables::{LOG, LOG2_CUBIC, LOG2_E, LOG2_TAIL};

/// An exponent multiplies the error of the logarithm. Up to this one, the shorter logarithm is enough.
const MODERATE_EXPONENT: f64 = 32.0;

/// `log2(x)` as the sum of two floats.
struct Logarithm<'e> {
    head: Lanes<'e>,
    tail: Lanes<'e>,
}

impl<'e> Logarithm<'e> {
    /// `log2(m) = 2 log2(e) (s + s^3 / 3 + ...)` with `s = (m - 1) / (m + 1)`. The first term is kept in twice the
    /// precision, and so is the second if `is_long`.
    fn of(split: Split<'e>, is_long: bool) -> Logarithm<'e> {
        let (m, e) = (split.mantissa, -split.minus_exponent);
        let (log2_e, log2_e_rest) = (m.table(&LOG2_E)[0], m.table(&LOG2_E)[1]);
        let f = m - 1.0;
        let s = f / (m + 1.0);
        let (z, remainder) = (s * s, (-s).residual(f, s.fma(-2.0, f)));
        let head = s.fma(2.0 * log2_e, e);
        let tail = s.residual(2.0 * log2_e, e - head);
        // The remainder of the division adds `remainder log2(e) / (1 + s)`.
        if !is_long {
            let scaled = m.table(&LOG).iter().map(|coefficient| coefficient * consts::LOG2_E);
            let series = z.horner(&std::iter::once(2.0 * log2_e_rest).chain(scaled).collect::<Vec<_>>());
            return Logarithm { head, tail: s.fma(series, remainder.fma(s.fma(-log2_e, log2_e), tail)) };
        }
        let (cubic, cubic_rest) = (m.table(&LOG2_CUBIC)[0], m.table(&LOG2_CUBIC)[1]);
        let cube = z * s;
        let cube_rest = s.residual(s, -z).fma(s, z.residual(s, -cube));
        let longer = cube.fma(cubic, head);
        let tail = cube_rest.fma(cubic, tail + cube.residual(cubic, head - longer));
        let tail = s.fma(2.0 * log2_e_rest, (remainder / (s + 1.0)).fma(log2_e, tail));
        Logarithm { head: longer, tail: cube.fma(z.fma(z.polynomial(&LOG2_TAIL), cubic_rest), tail) }
    }
}

pub(super) fn pow<'e>(x: Lanes<'e>, y: Lanes<'e>) -> Lanes<'e> {
    if let Some(product) = constant_of(y).and_then(|y| y.as_float()).and_then(|y| small_power(x, y)) {
        return product;
    }
    if x.is_portable() {
        return any_power(x, y);
    }
    let log = Logarithm::of(Split::of_normal(x), false);
    let tail = y * log.tail;
    let n = y.nearest(log.head, Some(tail), 0);
    let reduced = exp2_reduced(y.fma(log.head, -n.float) + tail);
    let usual = (reduced.bits() + (n.bits << x.fraction_bits())).as_float();
    let extreme = n.float.abs().exceeding((x.exponent_bias() - 2) as f64);
    (x.irregular() | y.abs().exceeding(MODERATE_EXPONENT) | extreme).rarely([usual], [x, y], |[x, y]| [any_power(x, y)])
        [0]
}

/// The scalar that every lane holds, if that is known.
fn constant_of(x: Lanes<'_>) -> Option<Attr> {
    x.build(|b| {
        let value = b.module.value(x.id);
        let broadcast = value.defining_op().filter(|op| op.is("vector.broadcast"));
        let constant = broadcast.map_or(value, |op| op.operand(0)).constant()?;
        constant.as_dense().map_or(Some(constant.clone()), |dense| dense.splat_value())
    })
}

/// The powers that a few exactly rounded steps give, with no overflow on the way.
fn small_power(x: Lanes<'_>, y: f64) -> Option<Lanes<'_>> {
    Some(match y {
        -1.0 => x.constant(1.0) / x,
        0.0 => x.constant(1.0),
        0.5 => x.sqrt().abs().unless(x.compare("oeq", f64::NEG_INFINITY), f64::INFINITY),
        1.0 => x,
        2.0 => x * x,
        3.0 => x * x * x,
        4.0 => small_power(x * x, 2.0)?,
        _ => return None,
    })
}

fn any_power<'e>(x: Lanes<'e>, y: Lanes<'e>) -> Lanes<'e> {
    // A larger exponent is an even integer too, and saturates the result too unless `|x|` is 1.
    let (a, bounded) = (x.abs(), y.at_most(x.by_width(1e12, 1e22)).at_least(x.by_width(-1e12, -1e22)));
    let log = Logarithm::of(Split::of_positive(a), true);
    let tail = bounded * log.tail;
    let estimate = bounded.fma(log.head, tail);
    let n = estimate.at_most(saturation(x)).at_least(-saturation(x)).nearest(1.0, None, 2 * x.exponent_bias());
    let r = (bounded.residual(log.head, -n.float) + tail).unless(estimate.abs().compare("ogt", saturation(x)), 0.0);
    let size = scale(exp2_reduced(r), n.bits);

    let (is_zero, is_infinite) = (a.compare("oeq", 0.0), a.compare("oeq", f64::INFINITY));
    let extreme = x.constant(f64::INFINITY).unless(is_zero ^ y.compare("olt", 0.0), 0.0);
    let size = size.unless(is_zero | is_infinite, extreme);
    let [is_whole, is_even] = [bounded, bounded * 0.5].map(|y| y.apply("math.floor").compare("oeq", y));
    let result = size.unless(is_whole & !is_even & y.abs().compare("oge", 1.0), size.signed_like(x));
    let is_undefined = (x.compare("olt", 0.0) & !is_infinite & !is_whole) | x.compare("uno", y);
    result.unless(is_undefined, f64::NAN).unless(x.compare("oeq", 1.0) | y.compare("oeq", 0.0), 1.0)
}

/// A float to the power of an integer.
pub(super) fn fpowi<'e>(x: Lanes<'e>, n: Lanes<'e>) -> Lanes<'e> {
    if let Some(product) = constant_of(n).and_then(|n| n.as_int()).and_then(|n| small_power(x, n as f64)) {
        return product;
    }
    let size = pow(x.abs(), n.convert("arith.sitofp", x.ty.element()));
    size.unless((n & 1).compare("ne", 0), size.signed_like(x))
}

/// Squares and multiplies over the bits of the exponent. A negative one leaves only the powers of 1 and -1.
pub(super) fn ipowi<'e>(x: Lanes<'e>, n: Lanes<'e>) -> Lanes<'e> {
    let known = constant_of(n).and_then(|n| n.as_int()).filter(|&n| n >= 0);
    if let Some(n) = known {
        let step = |power: Lanes<'e>, bit| if n >> bit & 1 == 1 { power * power * x } else { power * power };
        return n.checked_ilog2().map_or_else(|| x.constant(1), |top| (0..top).rev().fold(x, step));
    }
    let power = x.repeat(x.width(), &[x.constant(1), n], |carried| {
        let (square, rest) = (carried[0] * carried[0], carried[1]);
        vec![square.unless(rest.compare("slt", 0), square * x), rest + rest]
    })[0];
    power.unless(n.compare("slt", 0) & x.compare("ne", 1) & x.compare("ne", -1), 0)
}

/// `x * 2^n`, in three steps so that no factor leaves the normal floats.
pub(super) fn ldexp<'e>(x: Lanes<'e>, n: Lanes<'e>) -> Lanes<'e> {
    let (int, bias) = (x.by_width(Type::i32(), Type::i64()), x.exponent_bias());
    let n = n.convert("arith.sitofp", x.ty.element());
    let mut rest = n.at_most(3.0 * (bias - 1) as f64).at_least(-3.0 * (bias - 1) as f64).convert("arith.fptosi", int);
    let steps = [(); 3].map(|()| {
        let step = rest.with("arith.minsi", bias - 1).with("arith.maxsi", 1 - bias);
        rest = rest - step;
        step
    });
    steps.into_iter().rfold(x, |product, step| product * (step + bias).power_of_two())
}

pub(super) fn cbrt(x: Lanes<'_>) -> Lanes<'_> {
    let a = x.abs();
    let (is_subnormal, lift) = (a.compare("olt", x.least_normal()), 2f64.powi(18));
    let lifted = a.unless(is_subnormal, a * lift.powi(3));
    // A third of the bits has a third of the exponent, which is within 4% of the root once the bias is made good.
    let third = [2, 4, 8, 16].into_iter().fold(lifted.bits() >> 2, |sum, by: i64| sum + (sum >> by));
    let guess = (third + (x.bits_of(1.0) / 3 * 2 - (1 << x.fraction_bits()) / 30)).as_float();
    let root = (0..x.by_width(3, 4)).fold(guess, |root, _| (lifted / (root * root) - root).fma(1.0 / 3.0, root));
    let root = root.unless(is_subnormal, root * lift.recip());
    root.signed_like(x).unless(a.compare("ueq", 0.0) | a.compare("oeq", f64::INFINITY), x)
}

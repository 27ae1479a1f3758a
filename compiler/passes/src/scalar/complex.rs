//! Ops on complex numbers, in forms that neither overflow nor cancel without need.

use rilm_ir::storage_bytes;

use super::float::kind_of;
use super::int::Width;
use super::real::Binary::{Atan2, CopySign, Maximum, Minimum, Pow};
use super::real::Real;
use super::real::Unary::{Abs, Cos, Cosh, Exp, Expm1, Log, Log1p, Sin, Sinh, Sqrt, Tan};
use super::{Rule, Signature, single};

#[derive(Clone, Copy)]
pub(crate) struct Complex<R> {
    pub re: R,
    pub im: R,
}

/// An op with one operand ignores the second; one with a real result gives it as the real part.
pub(crate) type Formula<R> = fn(Complex<R>, Complex<R>) -> Complex<R>;

pub(crate) fn formula<R: Real>(name: &str) -> Option<Formula<R>> {
    Some(match name.strip_prefix("complex.")? {
        "abs" => |z, _| Complex { re: z.abs(), ..z },
        "angle" => |z, _| Complex { re: z.angle(), ..z },
        "add" => Complex::add,
        "sub" => |z, w| Complex { re: z.re - w.re, im: z.im - w.im },
        "mul" => Complex::mul,
        "div" => Complex::div,
        "neg" => |z, _| Complex { re: -z.re, im: -z.im },
        "conj" => |z, _| Complex { im: -z.im, ..z },
        "sign" => |z, _| Complex::choose(z.is_zero(), z, z.over(z.abs())),
        "exp" => |z, _| z.exp(),
        "expm1" => |z, _| z.expm1(),
        "log" => |z, _| z.log(),
        "log1p" => |z, _| z.log1p(),
        "sqrt" => |z, _| z.sqrt(),
        "rsqrt" => |z, _| z.rsqrt(),
        "pow" | "powi" => Complex::pow,
        "sin" => |z, _| Complex { re: z.re.unary(Sin) * z.im.unary(Cosh), im: z.re.unary(Cos) * z.im.unary(Sinh) },
        "cos" => |z, _| Complex { re: z.re.unary(Cos) * z.im.unary(Cosh), im: -z.re.unary(Sin) * z.im.unary(Sinh) },
        "tan" => |z, _| z.times_i().tanh().over_i(),
        "tanh" => |z, _| z.tanh(),
        "atan2" => |y, x| x.add(y.times_i()).div(x.mul(x).add(y.mul(y)).sqrt()).log().over_i(),
        _ => return None,
    })
}

pub(super) fn rule(signature: &Signature<'_>) -> Option<Rule> {
    let part = signature.first.complex_part().unwrap_or(signature.first);
    let (kind, width) = (kind_of(part)?, 8 * storage_bytes(part)?);
    let low = move |bits: u128| bits & ((1 << width) - 1);
    let decode = move |bits: u128| Complex { re: kind.decode(low(bits)), im: kind.decode(bits >> width) };
    let equal = move |x: &[u128]| (decode(x[0]).re, decode(x[0]).im) == (decode(x[1]).re, decode(x[1]).im);
    Some(match signature.name {
        "complex.create" => single(move |x| x[0] | x[1] << width),
        "complex.re" => single(move |x| low(x[0])),
        "complex.im" => single(move |x| x[0] >> width),
        "complex.eq" => single(move |x| equal(x).into()),
        "complex.neq" => single(move |x| (!equal(x)).into()),
        name => {
            let (formula, integer, is_real) = (formula(name)?, Width::of(signature.last), signature.result.is_float());
            single(move |x| {
                let last = x[x.len() - 1];
                let second = integer.map_or(decode(last), |int| Complex { re: int.signed(last) as f64, im: 0.0 });
                let result = formula(decode(x[0]), second);
                kind.encode(result.re) | if is_real { 0 } else { kind.encode(result.im) << width }
            })
        }
    })
}

impl<R: Real> Complex<R> {
    fn constant(self, re: f64, im: f64) -> Self {
        Complex { re: self.re.constant(re), im: self.re.constant(im) }
    }

    fn choose(mask: R::Mask, then: Self, otherwise: Self) -> Self {
        Complex { re: R::choose(mask, then.re, otherwise.re), im: R::choose(mask, then.im, otherwise.im) }
    }

    fn is_zero(self) -> R::Mask {
        self.re.is(0.0) & self.im.is(0.0)
    }

    fn is_infinite(self) -> R::Mask {
        self.re.unary(Abs).is(f64::INFINITY) | self.im.unary(Abs).is(f64::INFINITY)
    }

    fn times_i(self) -> Self {
        Complex { re: -self.im, im: self.re }
    }

    fn over_i(self) -> Self {
        Complex { re: self.im, im: -self.re }
    }

    fn over(self, divisor: R) -> Self {
        Complex { re: self.re / divisor, im: self.im / divisor }
    }

    fn add(self, other: Self) -> Self {
        Complex { re: self.re + other.re, im: self.im + other.im }
    }

    fn mul(self, other: Self) -> Self {
        Complex { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }

    /// Smith's method: turns both numbers so that the divisor's larger part is the real one, and divides by that.
    fn div(self, divisor: Self) -> Self {
        let turn = divisor.re.unary(Abs).less(divisor.im.unary(Abs));
        let [top, bottom] = [self, divisor].map(|z| Complex::choose(turn, z.over_i(), z));
        let ratio = R::choose(divisor.is_zero() | divisor.is_infinite(), top.re.constant(0.0), bottom.im / bottom.re);
        let size = R::choose(divisor.is_infinite(), bottom.re, bottom.re + bottom.im * ratio);
        Complex { re: top.re + top.im * ratio, im: top.im - top.re * ratio }.over(size)
    }

    fn abs(self) -> R {
        let (a, b) = (self.re.unary(Abs), self.im.unary(Abs));
        let larger = a.binary(Maximum, b);
        let ratio = a.binary(Minimum, b) / larger;
        let finite = R::choose(larger.is(0.0), larger, larger * (ratio * ratio + 1.0).unary(Sqrt));
        R::choose(self.is_infinite(), a.constant(f64::INFINITY), finite)
    }

    fn angle(self) -> R {
        self.im.binary(Atan2, self.re)
    }

    /// Where `exp(re)` overflows, its product with a small sine or cosine need not.
    fn exp(self) -> Self {
        let (whole, half) = (self.re.unary(Exp), (self.re * 0.5).unary(Exp));
        let scale = |factor: R| R::choose(whole.is(f64::INFINITY), half * factor * half, whole * factor);
        Complex { re: scale(self.im.unary(Cos)), im: R::choose(self.im.is(0.0), self.im, scale(self.im.unary(Sin))) }
    }

    fn expm1(self) -> Self {
        let half_sine = (self.im * 0.5).unary(Sin);
        Complex { re: self.re.unary(Expm1) * self.im.unary(Cos) - half_sine * half_sine * 2.0, im: self.exp().im }
    }

    fn log(self) -> Self {
        Complex { re: self.abs().unary(Log), im: self.angle() }
    }

    fn log1p(self) -> Self {
        let plain = Complex { re: self.re + 1.0, ..self }.log();
        let near_zero = (self.re * (self.re + 2.0) + self.im * self.im).unary(Log1p) * 0.5;
        Complex { re: R::choose(self.abs().less(self.re.constant(0.5)), near_zero, plain.re), ..plain }
    }

    fn sqrt(self) -> Self {
        let larger = (self.re.unary(Abs) * 0.5 + self.abs() * 0.5).unary(Sqrt);
        let height = self.im.unary(Abs);
        let smaller = R::choose(larger.is(0.0) | height.is(f64::INFINITY), larger, height / (larger * 2.0));
        let is_left = self.re.less(self.re.constant(0.0));
        Complex {
            re: R::choose(is_left, smaller, larger),
            im: R::choose(is_left, larger, smaller).binary(CopySign, self.im),
        }
    }

    fn rsqrt(self) -> Self {
        let root = self.sqrt();
        let finite = Complex::choose(
            self.is_infinite(),
            self.constant(0.0, 0.0),
            Complex { im: -root.im, ..root }.over(self.abs()),
        );
        Complex::choose(self.is_zero(), self.constant(f64::INFINITY, f64::NAN), finite)
    }

    fn pow(self, power: Self) -> Self {
        let (size, angle) = (self.abs(), self.angle());
        let length = size.binary(Pow, power.re) * (-power.im * angle).unary(Exp);
        let turn = power.re * angle + power.im * size.unary(Log);
        let general = Complex { re: length * turn.unary(Cos), im: length * turn.unary(Sin) };
        let vanishes = self.is_zero() & size.constant(0.0).less(power.re);
        Complex::choose(
            power.is_zero(),
            self.constant(1.0, 0.0),
            Complex::choose(vanishes, self.constant(0.0, 0.0), general),
        )
    }

    fn tanh(self) -> Self {
        /// Beyond this, the real part of the result rounds to 1 in every format.
        const FLAT: f64 = 20.0;
        let (tangent, sine, size) = (self.im.unary(Tan), self.re.unary(Sinh), self.re.unary(Abs));
        let secant_squared = tangent * tangent + 1.0;
        let near = Complex { re: secant_squared * (sine * sine + 1.0).unary(Sqrt) * sine, im: tangent };
        let far = Complex {
            re: size.constant(1.0).binary(CopySign, self.re),
            im: tangent / secant_squared * (size * -2.0).unary(Exp) * 4.0,
        };
        Complex::choose(size.constant(FLAT).less(size), far, near.over(secant_squared * sine * sine + 1.0))
    }
}

//! MLIR's floating-point formats. A value is its bit pattern.

use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

/// How a format spends its largest exponent and its negative zero.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    Ieee,
    NanIsAllOnes,
    NanIsNegativeZero,
    None,
}

struct Layout {
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

macro_rules! float_kinds {
    ($($variant:ident $name:literal $width:literal: $exponent:literal $fraction:literal $bias:literal $specials:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum FloatKind { $($variant,)* }

        impl FloatKind {
            pub const ALL: &[FloatKind] = &[$(FloatKind::$variant,)*];

            pub fn from_name(name: &str) -> Option<FloatKind> {
                match name { $($name => Some(FloatKind::$variant),)* _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $(FloatKind::$variant => $name,)* }
            }

            pub fn width(self) -> u32 {
                match self { $(FloatKind::$variant => $width,)* }
            }

            fn layout(self) -> Layout {
                match self {
                    $(FloatKind::$variant => Layout {
                        exponent_bits: $exponent, fraction_bits: $fraction, bias: $bias, specials: Specials::$specials,
                    },)*
                }
            }
        }
    };
}

float_kinds! {
    F4E2M1FN "f4E2M1FN" 4: 2 1 1 None;
    F6E2M3FN "f6E2M3FN" 6: 2 3 1 None;
    F6E3M2FN "f6E3M2FN" 6: 3 2 3 None;
    F8E5M2 "f8E5M2" 8: 5 2 15 Ieee;
    F8E4M3 "f8E4M3" 8: 4 3 7 Ieee;
    F8E4M3FN "f8E4M3FN" 8: 4 3 7 NanIsAllOnes;
    F8E5M2FNUZ "f8E5M2FNUZ" 8: 5 2 16 NanIsNegativeZero;
    F8E4M3FNUZ "f8E4M3FNUZ" 8: 4 3 8 NanIsNegativeZero;
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8: 4 3 11 NanIsNegativeZero;
    F8E3M4 "f8E3M4" 8: 3 4 3 Ieee;
    F8E8M0FNU "f8E8M0FNU" 8: 8 0 127 NanIsAllOnes;
    BF16 "bf16" 16: 8 7 127 Ieee;
    F16 "f16" 16: 5 10 15 Ieee;
    TF32 "tf32" 19: 8 10 127 Ieee;
    F32 "f32" 32: 8 23 127 Ieee;
    F64 "f64" 64: 11 52 1023 Ieee;
    F80 "f80" 80: 15 63 16383 Ieee;
    F128 "f128" 128: 15 112 16383 Ieee;
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
    From::from_bits(bits).convert(&mut false).value.to_bits()
}

fn read<F: Float>(text: &str) -> Option<u128> {
    Some(F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits())
}

impl FloatKind {
    /// Significant bits, the implicit one included.
    pub fn precision(self) -> u32 {
        self.layout().fraction_bits + 1
    }

    /// The least and the greatest finite value above zero, as far as f64 holds them.
    pub fn positive_range(self) -> (f64, f64) {
        match self {
            FloatKind::F32 => (f32::from_bits(1).into(), f32::MAX.into()),
            FloatKind::F64 | FloatKind::F80 | FloatKind::F128 => (f64::from_bits(1), f64::MAX),
            FloatKind::F8E8M0FNU => (self.decode(0), self.decode(0xFE)),
            _ => (self.decode(1), self.decode(self.layout().largest().into())),
        }
    }

    /// Rounds to nearest, ties to even.
    pub fn encode(self, value: f64) -> u128 {
        match self {
            FloatKind::F32 => (value as f32).to_bits().into(),
            FloatKind::F64 => value.to_bits().into(),
            FloatKind::F80 => convert::<Double, X87DoubleExtended>(value.to_bits().into()),
            FloatKind::F128 => convert::<Double, Quad>(value.to_bits().into()),
            FloatKind::F8E8M0FNU if !(0.0..1.5 * 2f64.powi(127)).contains(&value) => 0xFF,
            FloatKind::F8E8M0FNU => (((value.to_bits() + (1 << 51)) >> 52) as i64 - 1023 + 127).max(0) as u128,
            _ => self.layout().encode(value).into(),
        }
    }

    /// Exact up to 64 bits.
    pub fn decode(self, bits: u128) -> f64 {
        match self {
            FloatKind::F32 => f32::from_bits(bits as u32).into(),
            FloatKind::F64 => f64::from_bits(bits as u64),
            FloatKind::F80 => f64::from_bits(convert::<X87DoubleExtended, Double>(bits) as u64),
            FloatKind::F128 => f64::from_bits(convert::<Quad, Double>(bits) as u64),
            FloatKind::F8E8M0FNU if bits == 0xFF => f64::NAN,
            FloatKind::F8E8M0FNU => 2f64.powi(bits as i32 - 127),
            _ => self.layout().decode(bits as u32),
        }
    }

    /// Reads a decimal literal. Like MLIR, it goes through f64 for the formats that f64 holds.
    pub fn parse(self, text: &str) -> Option<u128> {
        match self {
            FloatKind::F80 => read::<X87DoubleExtended>(text),
            FloatKind::F128 => read::<Quad>(text),
            _ => Some(self.encode(text.parse().ok()?)),
        }
    }

    pub fn negate(self, bits: u128) -> u128 {
        if self.width() > 64 { bits ^ (1 << (self.width() - 1)) } else { self.encode(-self.decode(bits)) }
    }

    /// The decimal literal that MLIR prints, or `None` where it prints the bits in hex.
    pub fn decimal(self, bits: u128) -> Option<String> {
        match self {
            FloatKind::F80 => self.decimal_of(X87DoubleExtended::from_bits(bits), bits),
            FloatKind::F128 => self.decimal_of(Quad::from_bits(bits), bits),
            _ => self.decimal_of(Double::from_bits(self.decode(bits).to_bits().into()), bits),
        }
    }

    fn decimal_of(self, value: impl Float, bits: u128) -> Option<String> {
        if !value.is_finite() {
            return None;
        }
        let short = format!("{value:#0$.6}", 0);
        if self.parse(&short) == Some(bits) {
            return Some(short);
        }
        let digits = 2 + self.precision() as usize * 59 / 196;
        Some(format!("{value:.digits$}")).filter(|text| text.contains('.'))
    }
}

impl Layout {
    fn sign_bit(&self) -> u32 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn infinity(&self) -> u32 {
        self.sign_bit() - (1 << self.fraction_bits)
    }

    fn largest(&self) -> u32 {
        match self.specials {
            Specials::Ieee => self.infinity() - 1,
            Specials::NanIsAllOnes => self.sign_bit() - 2,
            Specials::NanIsNegativeZero | Specials::None => self.sign_bit() - 1,
        }
    }

    fn encode(&self, value: f64) -> u32 {
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(1 - self.bias);
        let steps = (value.abs() * 2f64.powi(self.fraction_bits as i32 - exponent)).round_ties_even();
        // A carry out of the fraction lands in the exponent, as it should.
        let magnitude = (((exponent + self.bias - 1) as u64) << self.fraction_bits).saturating_add(steps as u64);
        match self.specials {
            Specials::NanIsNegativeZero if magnitude == 0 => 0,
            _ if value.is_finite() && magnitude <= self.largest().into() => sign | magnitude as u32,
            Specials::Ieee if value.is_nan() => sign | self.infinity() | 1 << (self.fraction_bits - 1),
            Specials::Ieee => sign | self.infinity(),
            Specials::NanIsAllOnes => sign | (self.sign_bit() - 1),
            Specials::NanIsNegativeZero => self.sign_bit(),
            Specials::None => sign | self.largest(),
        }
    }

    fn decode(&self, bits: u32) -> f64 {
        let magnitude = bits & (self.sign_bit() - 1);
        let (exponent, fraction) = (magnitude >> self.fraction_bits, magnitude & ((1 << self.fraction_bits) - 1));
        let size = match self.specials {
            Specials::Ieee if magnitude == self.infinity() => f64::INFINITY,
            Specials::NanIsNegativeZero if bits == self.sign_bit() => f64::NAN,
            _ if magnitude > self.largest() => f64::NAN,
            _ => {
                let significand = fraction + if exponent == 0 { 0 } else { 1 << self.fraction_bits };
                f64::from(significand) * 2f64.powi(exponent.max(1) as i32 - self.bias - self.fraction_bits as i32)
            }
        };
        if bits & self.sign_bit() == 0 { size } else { -size }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_value_survives_a_round_trip() {
        for &kind in FloatKind::ALL.iter().filter(|kind| kind.width() <= 16) {
            for bits in (0..1 << kind.width()).filter(|&bits| !kind.decode(bits).is_nan()) {
                assert_eq!(kind.encode(kind.decode(bits)), bits, "{kind:?}");
            }
        }
    }

    #[test]
    fn overflow_follows_the_format() {
        assert_eq!(FloatKind::F16.encode(65520.0), 0x7C00);
        assert_eq!(FloatKind::F16.encode(65519.0), 0x7BFF);
        assert_eq!(FloatKind::F8E4M3FN.encode(1e3), 0x7F);
        assert_eq!(FloatKind::F4E2M1FN.decode(FloatKind::F4E2M1FN.encode(1e3)), 6.0);
    }

    #[test]
    fn prints_as_mlir_does() {
        let printed = |kind: FloatKind, value| kind.decimal(kind.encode(value));
        assert_eq!(printed(FloatKind::F32, 0.0).unwrap(), "0.000000e+00");
        assert_eq!(printed(FloatKind::F32, 0.5).unwrap(), "5.000000e-01");
        assert_eq!(printed(FloatKind::F32, 0.9).unwrap(), "0.899999976");
        assert_eq!(printed(FloatKind::F32, 1e-12).unwrap(), "9.99999996E-13");
        assert_eq!(printed(FloatKind::F64, 1234567.0), None);
    }
}

//! What the bit pattern of an element stands for.

use std::fmt;

use rilm_ir::{FloatKind, Type, storage_bytes, wrap_int};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Int(i128),
    Float(f64, FloatKind),
    Complex(f64, f64, FloatKind),
}

impl Number {
    pub(crate) fn decode(bits: u128, ty: Type) -> Number {
        let part = ty.complex_part().and_then(|part| Some((part.float_kind()?, 8 * storage_bytes(part)?)));
        match (ty.float_kind(), part) {
            (Some(kind), _) => Number::Float(kind.decode(bits), kind),
            (_, Some((kind, width))) => {
                Number::Complex(kind.decode(bits & ((1 << width) - 1)), kind.decode(bits >> width), kind)
            }
            _ => Number::Int(wrap_int(bits as i128, ty)),
        }
    }

    /// Floats are rounded and integers wrap. `ty` is of the same class as the number.
    pub(crate) fn encode(self, ty: Type) -> u128 {
        let part = ty.complex_part().unwrap_or(ty);
        let float = |value| part.float_kind().map_or(0, |kind| kind.encode(value));
        match self {
            Number::Int(value) => value as u128 & u128::MAX >> (128 - ty.scalar_width().unwrap_or(128).clamp(1, 128)),
            Number::Float(value, _) => float(value),
            Number::Complex(re, im, _) => float(re) | float(im) << (8 * storage_bytes(part).unwrap_or(0)),
        }
    }

    /// The real and the imaginary part.
    pub(crate) fn parts(self) -> [f64; 2] {
        match self {
            Number::Int(value) => [value as f64, 0.0],
            Number::Float(value, _) => [value, 0.0],
            Number::Complex(re, im, _) => [re, im],
        }
    }
}

/// Floats have the fewest digits that read back as the same value.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Number::Int(value) => write!(f, "{value}"),
            Number::Float(value, _) if value.is_nan() => f.write_str("nan"),
            Number::Float(value, kind) if kind.width() <= 32 => write!(f, "{:?}", value as f32),
            Number::Float(value, _) => write!(f, "{value:?}"),
            Number::Complex(re, im, kind) => write!(f, "({}, {})", Number::Float(re, kind), Number::Float(im, kind)),
        }
    }
}

/// An element as a message shows it.
pub fn show_element(bits: u128, ty: Type) -> String {
    Number::decode(bits, ty).to_string()
}

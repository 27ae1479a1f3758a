//! Tensors as text: `2x3xf32=1,2,3,4,5,6`.

use std::fmt;
use std::str::FromStr;

use rilm_ir::{FloatKind, Signedness, Type, TypeKind};

use crate::number::Number;
use crate::{Tensor, TensorError, byte_count};

/// A larger tensor is shown by the ends of each dimension.
const MOST_SHOWN: usize = 1000;
const SHOWN_AT_EACH_END: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum LiteralError {
    #[error("expected a literal such as 2x3xf32=1,2,3,4,5,6")]
    Form,
    #[error("'{0}' is not an element type")]
    Element(String),
    #[error("'{0}' is not a value of type {1}")]
    Value(String, Type),
    #[error("expected {expected} numbers, or one value for every element, but found {found}")]
    Count { expected: usize, found: usize },
    #[error(transparent)]
    Tensor(#[from] TensorError),
}

/// Commas, spaces and brackets of any kind separate the numbers. A single value fills the tensor.
impl FromStr for Tensor {
    type Err = LiteralError;

    fn from_str(text: &str) -> Result<Tensor, LiteralError> {
        let (ty, values) = text.split_once('=').ok_or(LiteralError::Form)?;
        let (shape, element) =
            parse_type(ty.strip_prefix("tensor<").and_then(|ty| ty.strip_suffix('>')).unwrap_or(ty).trim())?;
        let part = element.complex_part().unwrap_or(element);
        let words = values.split(|c: char| c.is_whitespace() || ",[]()".contains(c)).filter(|word| !word.is_empty());
        let parsed = words.map(|word| parse_number(word, part).ok_or_else(|| LiteralError::Value(word.into(), part)));
        let numbers: Vec<u128> = parsed.collect::<Result<_, _>>()?;
        let part_size = byte_count(part, &[])?;
        let (parts, expected) = (byte_count(element, &[])? / part_size, byte_count(element, &shape)? / part_size);
        if ![expected, parts].contains(&numbers.len()) {
            return Err(LiteralError::Count { expected, found: numbers.len() });
        }
        let joined = |parts: &[u128]| parts[0] | parts.get(1).map_or(0, |imaginary| imaginary << (8 * part_size));
        Ok(Tensor::from_bits(element, &shape, numbers.chunks(parts).map(joined).cycle())?)
    }
}

fn parse_type(mut text: &str) -> Result<(Vec<i64>, Type), LiteralError> {
    let mut shape = Vec::new();
    while let Some((size, rest)) = text.split_once('x').and_then(|(size, rest)| Some((size.parse().ok()?, rest))) {
        shape.push(size);
        text = rest;
    }
    Ok((shape, parse_element(text).ok_or_else(|| LiteralError::Element(text.into()))?))
}

fn parse_element(text: &str) -> Option<Type> {
    if let Some(part) = text.strip_prefix("complex<").and_then(|rest| rest.strip_suffix('>')) {
        return Some(Type::new(TypeKind::Complex(Type::float(FloatKind::from_name(part)?))));
    }
    let int = |(prefix, signedness)| {
        let width = text.strip_prefix(prefix)?.parse().ok().filter(|width| (1..=128).contains(width))?;
        Some(Type::new(TypeKind::Int(width, signedness)))
    };
    let ints = [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)];
    let index = (text == "index").then(Type::index);
    index.or_else(|| FloatKind::from_name(text).map(Type::float)).or_else(|| ints.into_iter().find_map(int))
}

fn parse_number(word: &str, ty: Type) -> Option<u128> {
    if let Some(kind) = ty.float_kind() {
        return kind.parse(word);
    }
    let value: i128 = match word {
        "true" | "false" if ty == Type::i1() => (word == "true").into(),
        _ => word.parse().ok()?,
    };
    let width = ty.scalar_width()?;
    let (fits_signed, fits_unsigned) =
        (matches!(value >> (width - 1), -1 | 0), value >= 0 && value >> (width - 1) <= 1);
    let fits = match ty.signedness() {
        Some(Signedness::Signed) => fits_signed,
        Some(Signedness::Unsigned) => fits_unsigned,
        _ => fits_signed || fits_unsigned,
    };
    fits.then(|| Number::Int(value).encode(ty))
}

/// The form that [`FromStr`] reads, unless the tensor is so large that elements are left out.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shape().iter().try_for_each(|size| write!(f, "{size}x"))?;
        write!(f, "{}=", self.element())?;
        if self.is_empty() { f.write_str("[]") } else { write_rows(f, self, self.shape(), 0) }
    }
}

fn write_rows(f: &mut fmt::Formatter<'_>, tensor: &Tensor, shape: &[i64], outer: usize) -> fmt::Result {
    let Some((&size, inner)) = shape.split_first() else {
        return write!(f, "{}", Number::decode(tensor.bits(outer), tensor.element()));
    };
    let size = size as usize;
    let hidden =
        if tensor.len() > MOST_SHOWN { SHOWN_AT_EACH_END..size.saturating_sub(SHOWN_AT_EACH_END) } else { 0..0 };
    f.write_str("[")?;
    for row in (0..size).filter(|row| *row == hidden.start || !hidden.contains(row)) {
        f.write_str(if row == 0 { "" } else { ", " })?;
        if hidden.contains(&row) { f.write_str("...")? } else { write_rows(f, tensor, inner, outer * size + row)? }
    }
    f.write_str("]")
}

//! The numbers of a `dense<...>` attribute.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use bytes::Bytes;

use crate::attr::{low_bits, wrap_int};
use crate::{Attr, Type};

/// Elements in row-major order, each little-endian in whole bytes; `i1` takes a byte.
/// A splat holds one element, and a hex literal stays text until somebody asks for its bytes.
#[derive(Clone, Debug)]
pub struct Dense {
    ty: Type,
    splat: bool,
    hex: Option<Bytes>,
    bytes: OnceLock<Bytes>,
}

/// The bytes that one element of a dense attribute takes.
pub fn storage_bytes(element: Type) -> Option<usize> {
    match element.complex_part() {
        Some(part) => Some(2 * storage_bytes(part)?),
        None => Some(element.scalar_width()?.div_ceil(8).max(1) as usize),
    }
}

fn repeats(data: &[u8], period: usize) -> bool {
    data.len() >= period && data[period..] == data[..data.len() - period]
}

impl Dense {
    /// `bytes` holds every element, or one for a splat. `ty` has a static shape.
    pub fn from_bytes(ty: Type, bytes: impl Into<Bytes>) -> Dense {
        let (bytes, size) = (bytes.into(), storage_bytes(ty.element()).expect("numeric elements"));
        let splat = repeats(&bytes, size);
        let bytes = if splat { Bytes::copy_from_slice(&bytes[..size]) } else { bytes };
        Dense { ty, splat, hex: None, bytes: bytes.into() }
    }

    /// `digits` are valid upper-case hex, without `0x`, of the length that [`Dense::from_bytes`] needs.
    pub fn from_hex(ty: Type, digits: Bytes) -> Dense {
        let size = 2 * storage_bytes(ty.element()).expect("numeric elements");
        let splat = repeats(&digits, size);
        Dense { ty, splat, hex: Some(if splat { digits.slice(..size) } else { digits }), bytes: OnceLock::new() }
    }

    /// From the bit pattern of each scalar; a complex element takes two.
    pub fn from_bits(ty: Type, scalars: impl IntoIterator<Item = u128>) -> Dense {
        let scalar = ty.element().complex_part().unwrap_or(ty.element());
        let (size, mask) =
            (storage_bytes(scalar).expect("numeric elements"), scalar.scalar_width().map_or(0, low_bits));
        let mut bytes = Vec::new();
        for bits in scalars {
            let end = bytes.len() + size;
            bytes.extend_from_slice(&(bits & mask).to_le_bytes()[..size.min(16)]);
            bytes.resize(end, 0);
        }
        Dense::from_bytes(ty, bytes)
    }

    pub fn from_ints(ty: Type, values: impl IntoIterator<Item = i64>) -> Dense {
        Dense::from_bits(ty, values.into_iter().map(|value| value as u128))
    }

    /// `value` is an integer or a float.
    pub fn splat(ty: Type, value: &Attr) -> Dense {
        Dense::from_bits(ty, value.as_bits())
    }

    /// The same elements in another shape.
    pub fn reshaped(&self, ty: Type) -> Dense {
        Dense { ty, ..self.clone() }
    }

    /// The first elements of one that is no splat, as a list. The others are not decoded.
    pub fn first(&self, count: usize) -> Dense {
        let (ty, size) =
            (Type::tensor(&[count as i64], self.ty.element()), storage_bytes(self.ty.element()).unwrap_or(0));
        match &self.hex {
            Some(digits) => Dense::from_hex(ty, digits.slice(..2 * count * size)),
            None => Dense::from_bytes(ty, self.bytes().slice(..count * size)),
        }
    }

    pub fn ty(&self) -> Type {
        self.ty
    }

    pub fn is_splat(&self) -> bool {
        self.splat
    }

    pub fn len(&self) -> usize {
        self.ty.element_count().unwrap_or(0) as usize
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every element, or the one of a splat.
    pub fn bytes(&self) -> &Bytes {
        self.bytes.get_or_init(|| const_hex::decode(self.hex.as_deref().unwrap_or_default()).unwrap_or_default().into())
    }

    /// [`Dense::bytes`] as upper-case hex digits.
    pub fn hex(&self) -> Bytes {
        self.hex.clone().unwrap_or_else(|| const_hex::encode_upper(self.bytes()).into())
    }

    pub fn element_bytes(&self, index: usize) -> &[u8] {
        let size = storage_bytes(self.ty.element()).unwrap_or(0);
        &self.bytes()[if self.splat { 0 } else { index * size }..][..size]
    }

    /// The bit pattern of a scalar element, up to 128 bits.
    pub fn bits(&self, index: usize) -> u128 {
        read_bits(self.element_bytes(index))
    }

    /// A scalar element as an attribute.
    pub fn get(&self, index: usize) -> Attr {
        Attr::from_bits(self.bits(index), self.ty.element())
    }

    pub fn splat_value(&self) -> Option<Attr> {
        (self.splat && self.ty.element().is_scalar()).then(|| self.get(0))
    }

    pub fn ints(&self) -> impl ExactSizeIterator<Item = i64> + '_ {
        (0..self.len()).map(|index| wrap_int(self.bits(index) as i128, self.ty.element()) as i64)
    }
}

pub(crate) fn read_bits(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

impl PartialEq for Dense {
    fn eq(&self, other: &Dense) -> bool {
        self.ty == other.ty
            && match (&self.hex, &other.hex) {
                (Some(ours), Some(theirs)) => ours == theirs,
                _ => self.bytes() == other.bytes(),
            }
    }
}

impl Eq for Dense {}

impl Hash for Dense {
    /// Only the first bytes count, so that a large literal is not decoded.
    fn hash<H: Hasher>(&self, state: &mut H) {
        const HASHED: usize = 64;
        self.ty.hash(state);
        match &self.hex {
            Some(digits) => {
                const_hex::decode(&digits[..digits.len().min(2 * HASHED)]).unwrap_or_default()[..].hash(state)
            }
            None => self.bytes()[..self.bytes().len().min(HASHED)].hash(state),
        }
    }
}

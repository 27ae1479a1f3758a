//! Printing dense and sparse elements.

use num_bigint::{BigInt, Sign};

use super::AttrPrinter;
use crate::dense::read_bits;
use crate::{Attr, AttrKind, Dense, Type, wrap_int};

const HEX_ABOVE: usize = 100;

impl AttrPrinter {
    pub(super) fn elements(&mut self, attr: &Attr) {
        let count = attr.ty().and_then(Type::element_count).unwrap_or(0) as usize;
        let is_splat = match attr.kind() {
            AttrKind::DenseStrings(_, strings) => strings.len() == 1,
            _ => attr.as_dense().is_some_and(Dense::is_splat),
        };
        if !is_splat && self.options.elide_elements_above.is_some_and(|most| count > most) {
            return self.str("dense_resource<__elided__>");
        }
        if let AttrKind::Sparse { indices, values, .. } = attr.kind() {
            self.str("sparse<");
            if let Some(indices) = indices.as_dense().filter(|indices| !indices.is_empty()) {
                self.dense_literal(indices);
                self.str(", ");
                self.dense_contents(values);
            }
        } else {
            self.str("dense<");
            self.dense_contents(attr);
        }
        self.str(">");
    }

    fn dense_contents(&mut self, attr: &Attr) {
        match attr.kind() {
            AttrKind::DenseStrings(ty, strings) => {
                self.nested(*ty, strings.len() == 1, |p, index| p.string(&strings[index]))
            }
            AttrKind::Dense(dense)
                if !dense.is_splat() && dense.len() > self.options.hex_above.unwrap_or(HEX_ABOVE) =>
            {
                self.str("\"0x");
                if dense.ty().element().width() == Some(1) {
                    let packed =
                        dense.bytes().chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit));
                    self.str(&const_hex::encode_upper(packed.collect::<Vec<u8>>()));
                } else {
                    self.text.push_bytes(dense.hex());
                }
                self.str("\"");
            }
            AttrKind::Dense(dense) => self.dense_literal(dense),
            _ => {}
        }
    }

    /// The numbers in nested brackets, or the one of a splat.
    pub fn dense_literal(&mut self, dense: &Dense) {
        let element = dense.ty().element();
        self.nested(dense.ty(), dense.is_splat(), |p, index| {
            let bytes = dense.element_bytes(index);
            let Some(part) = element.complex_part() else { return p.stored_scalar(bytes, element) };
            for (punctuation, half) in ["(", ","].into_iter().zip(bytes.chunks(bytes.len() / 2)) {
                p.str(punctuation);
                p.stored_scalar(half, part);
            }
            p.str(")");
        });
    }

    fn nested(&mut self, ty: Type, is_splat: bool, mut element: impl FnMut(&mut AttrPrinter, usize)) {
        if is_splat {
            return element(self, 0);
        }
        let lists_starting_at = |index: usize| {
            let lengths = ty.shape().iter().rev().scan(1, |length, &size| {
                *length *= size as usize;
                Some(*length)
            });
            lengths.take_while(|&length| index.is_multiple_of(length)).count()
        };
        for index in 0..ty.element_count().unwrap_or(0) as usize {
            self.str(if index > 0 { ", " } else { "" });
            (0..lists_starting_at(index)).for_each(|_| self.str("["));
            element(self, index);
            (0..lists_starting_at(index + 1)).for_each(|_| self.str("]"));
        }
    }

    fn stored_scalar(&mut self, bytes: &[u8], ty: Type) {
        match ty.width().filter(|&width| ty.is_int() && width >= 128) {
            Some(width) => {
                let value = BigInt::from_bytes_le(Sign::Plus, bytes);
                let is_negative = !ty.is_unsigned() && value.bit(u64::from(width) - 1);
                write!(self, "{}", if is_negative { value - (BigInt::from(1) << width) } else { value });
            }
            None => self.scalar(read_bits(bytes), ty),
        }
    }

    /// An integer or a float, given its bit pattern, without its type.
    pub fn scalar(&mut self, bits: u128, ty: Type) {
        match ty.float_kind() {
            Some(kind) => drop(self.float(bits & crate::attr::low_bits(kind.width()), kind)),
            None if ty.width() == Some(1) => self.str(if bits & 1 == 0 { "false" } else { "true" }),
            None => self.int(wrap_int(bits as i128, ty)),
        }
    }
}

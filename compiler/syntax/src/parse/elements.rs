//! Attributes that hold many numbers: `dense`, `dense_resource`, `sparse` and `array`.

use bytes::Bytes;
use itertools::Itertools;
use num_bigint::BigInt;
use rilm_ir::limits::MAX_FILE_BYTES;
use rilm_ir::{Attr, AttrKind, Code, Dense, Diagnostic, Result, Span, Type, storage_bytes};

use super::numbers::integer_of_type;
use super::{Delimiter, Parser};
use crate::lexer::Lexer;
use crate::{Token, TokenKind};

/// The inside of `dense<...>`. Its type comes after it, so it is read once for its shape and again for its values.
struct Literal {
    span: Span,
    /// `None` for a lone element.
    shape: Option<Vec<i64>>,
    /// A complex element counts as two.
    scalars: usize,
    /// A lone string with its quotes, which for numbers is hex.
    string: Option<Bytes>,
}

/// Whether all bytes are hex digits, and if so whether any is a lower-case one.
fn classify_hex(digits: &[u8]) -> (bool, bool) {
    // Of the hex digits, only the lower-case letters have both of these bits.
    let has_lower = |word: u64| word & (word << 1) & 0x4040_4040_4040_4040;
    let (words, rest) = digits.as_chunks();
    let in_words = words.iter().fold(0, |found, &word| found | has_lower(u64::from_ne_bytes(word)));
    (const_hex::check_raw(digits), in_words != 0 || rest.iter().any(u8::is_ascii_lowercase))
}

impl<'s> Parser<'s> {
    pub(super) fn dense_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let word = self.bump().span();
        self.expect_in(TokenKind::Less, " after 'dense'")?;
        let literal = match self.at(TokenKind::Greater) {
            true => Literal { span: Span::empty(self.token.start), shape: None, scalars: 0, string: None },
            false => self.literal()?,
        };
        self.expect(TokenKind::Greater)?;
        let ty = self.elements_type(word, ty)?;
        self.elements(&literal, word, ty)
    }

    pub(super) fn dense_resource_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        self.bump();
        self.expect_in(TokenKind::Less, " after 'dense_resource'")?;
        let name = self
            .optional_keyword_or_string()
            .ok_or_else(|| self.plain_error("expected identifier key for 'resource' entry"))?;
        self.expect(TokenKind::Greater)?;
        let start = self.span();
        let ty = ty.map_or_else(|| self.colon_type(), Ok)?;
        if !ty.is_shaped() {
            return Err(self.plain_error_at(start, "`dense_resource` expected a shaped type"));
        }
        Ok(Attr::new(AttrKind::DenseResource(ty, name.into_owned())))
    }

    pub(super) fn sparse_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let word = self.bump().span();
        self.expect_or(TokenKind::Less, "Expected '<' after 'sparse'")?;
        let empty = |p: &Self| Literal { span: Span::empty(p.token.start), shape: None, scalars: 0, string: None };
        let (mut indices, mut values) = (empty(self), empty(self));
        if !self.at(TokenKind::Greater) {
            indices = self.literal()?;
            self.expect(TokenKind::Comma)?;
            values = self.literal()?;
        }
        self.expect(TokenKind::Greater)?;
        let ty = self.elements_type(word, ty)?;
        let index_shape = indices.shape.clone().unwrap_or_else(|| vec![indices.scalars as i64, ty.rank() as i64]);
        let value_shape = values.shape.clone().unwrap_or_else(|| vec![index_shape[0]]);
        let indices = self.elements(&indices, word, Type::tensor(&index_shape, Type::i64()))?;
        let values = self.elements(&values, word, Type::tensor(&value_shape, ty.element()))?;
        let fits = match index_shape[..] {
            [count, rank] => value_shape == [count] && rank == ty.rank() as i64,
            [count] => value_shape == [count] && ty.rank() == 1,
            _ => false,
        };
        let list = |sizes: &[i64]| sizes.iter().join(", ");
        let shape = list(ty.shape());
        if value_shape.len() != 1 {
            return Err(self.plain_error_at(word, "expected 1-d tensor for sparse element values"));
        } else if !fits {
            let (indices, values) = (list(&index_shape), list(&value_shape));
            let inferred = format!(
                "inferred shape of indices literal ([{indices}]); inferred shape of values literal ([{values}])"
            );
            return Err(self.plain_error_at(word, format!("expected shape ([{shape}]); {inferred}")));
        }
        let is_outside = |index: &[i64]| index.iter().zip(ty.shape()).any(|(at, size)| !(0..*size).contains(at));
        let coordinates = indices.to_ints().unwrap_or_default();
        if let Some((number, index)) = coordinates.chunks(ty.rank().max(1)).find_position(|index| is_outside(index)) {
            let place = format!("with index=[{}], and type='{ty}'", list(index));
            return Err(self.plain_error_at(
                word,
                format!("sparse index #{number} is not contained within the value shape, {place}"),
            ));
        }
        Ok(Attr::new(AttrKind::Sparse { ty, indices, values }))
    }

    pub(super) fn dense_array_attr(&mut self) -> Result<Attr> {
        self.expect_in(TokenKind::Less, " after 'array'")?;
        let (start, ty) = (self.span(), self.ty()?);
        match ty.width() {
            None => return Err(self.plain_error_at(start, format!("expected integer or float type, got: '{ty}'"))),
            Some(width) if width != 1 && width % 8 != 0 => {
                return Err(self.plain_error_at(start, "element type bitwidth must be a multiple of 8"));
            }
            Some(65..) => return Err(self.plain_error_at(start, "array elements exceed the limit of 64 bits")),
            Some(_) => {}
        }
        let mut values = Vec::new();
        if !self.at(TokenKind::Greater) {
            self.expect_in(TokenKind::Colon, " after dense array type")?;
            values = self.list(Delimiter::None, |p| p.array_element(ty))?;
        }
        self.expect_in(TokenKind::Greater, " to close an array attribute")?;
        Ok(Attr::new(AttrKind::DenseArray(ty, values)))
    }

    fn array_element(&mut self, ty: Type) -> Result<i64> {
        let (negative, token) = (self.eat(TokenKind::Minus), self.token);
        let value = match ty.float_kind() {
            Some(kind) => self.float_literal(token, negative, kind)? as i64,
            None if token.is_word("true") || token.is_word("false") => match ty.width() {
                Some(1) => token.is_word("true").into(),
                _ => return Err(self.plain_error("expected i1 type for 'true' or 'false' values")),
            },
            None if token.kind != TokenKind::Integer => return Err(self.plain_error("expected integer literal")),
            None if ty.width() == Some(1) => {
                return Err(self.plain_error("expected 'true' or 'false' values for i1 type"));
            }
            None => match integer_of_type(token, negative, ty) {
                Some(AttrKind::Int(value, _)) => value as i64,
                _ => return Err(self.plain_error("integer constant out of range")),
            },
        };
        self.bump();
        Ok(value)
    }

    fn elements_type(&mut self, word: Span, given: Option<Type>) -> Result<Type> {
        let ty = given.map_or_else(|| self.colon_type(), Ok)?;
        match ty.has_static_shape() {
            true => Ok(ty),
            false if ty.is_shaped() => Err(self.plain_error_at(word, "elements literal type must have static shape")),
            false => Err(self.plain_error_at(word, "elements literal must be a shaped type")),
        }
    }

    fn literal(&mut self) -> Result<Literal> {
        let (start, mut scalars) = (self.span(), 0);
        let string = self.at(TokenKind::String).then(|| self.lexer.share(self.token.bytes));
        let shape = self.literal_shape(&mut scalars)?;
        Ok(Literal { span: self.span_from(start), shape, scalars, string })
    }

    fn literal_shape(&mut self, scalars: &mut usize) -> Result<Option<Vec<i64>>> {
        if !self.at(TokenKind::LSquare) {
            return self.literal_element(scalars).map(|()| None);
        }
        let (mut count, mut inner) = (0, None);
        self.each_in_list(Delimiter::Square, "", |p| {
            let shape = p.nested(|p| p.literal_shape(scalars))?;
            count += 1;
            if count > 1 && shape != inner {
                return Err(p.plain_error("tensor literal is invalid; ranks are not consistent between elements"));
            }
            inner = shape;
            Ok(())
        })?;
        Ok(Some(std::iter::once(count).chain(inner.into_iter().flatten()).collect()))
    }

    fn literal_element(&mut self, scalars: &mut usize) -> Result {
        if self.eat(TokenKind::LParen) {
            self.nested(|p| p.literal_element(scalars))?;
            self.expect_in(TokenKind::Comma, " between complex elements")?;
            self.nested(|p| p.literal_element(scalars))?;
            return self.expect_in(TokenKind::RParen, " after complex elements");
        }
        let negative = self.eat(TokenKind::Minus);
        match self.token.kind {
            TokenKind::Integer | TokenKind::Float => {}
            _ if negative => return Err(self.plain_error("expected integer or floating point literal")),
            TokenKind::String => {}
            _ if self.at_keyword("true") || self.at_keyword("false") => {}
            _ => return Err(self.plain_error("expected element literal of primitive type")),
        }
        self.bump();
        *scalars += 1;
        Ok(())
    }

    /// Each scalar of the literal, and whether a minus stands before it.
    fn scalars(&self, literal: &Literal) -> impl Iterator<Item = (Token<'s>, bool)> + use<'s> {
        use TokenKind::{Float, Integer, Minus, String, Word};
        let signed = Lexer::new(self.source, literal.span.start)
            .scan(false, |negative, token| Some((token, std::mem::replace(negative, token.kind == Minus))));
        signed.filter(|(token, _)| matches!(token.kind, Integer | Float | String | Word)).take(literal.scalars)
    }

    fn elements(&self, literal: &Literal, word: Span, ty: Type) -> Result<Attr> {
        let fail = |message: String| Err(self.plain_error_at(word, message));
        let (element, count) = (ty.element(), ty.element_count().unwrap_or(0) as usize);
        let size = storage_bytes(element);
        if let (Some(string), Some(size)) = (&literal.string, size) {
            return self.hex_elements(string, literal.span, word, ty, size).map(Attr::dense);
        }
        if let Some(shape) = literal.shape.as_ref().filter(|shape| *shape != ty.shape()) {
            let (found, wanted) = (shape.iter().join(", "), ty.shape().iter().join(", "));
            return fail(format!("inferred shape of elements literal ([{found}]) does not match type ([{wanted}])"));
        }
        if literal.scalars == 0 && count > 0 {
            return fail(format!("parsed zero elements, but type ('{ty}') expected at least 1"));
        }
        let scalar = element.complex_part().unwrap_or(element);
        let expected = if literal.shape.is_some() || literal.scalars == 0 { count } else { 1 };
        if literal.scalars != expected * if scalar == element { 1 } else { 2 } {
            let (found, (whole, wanted)) =
                (literal.scalars, if literal.shape.is_some() { (ty, count.saturating_mul(2)) } else { (element, 2) });
            return fail(format!("parsed {found} elements, but type ('{whole}') expected {wanted} elements"));
        }
        let Some(size) = storage_bytes(scalar) else {
            let strings = self.scalars(literal).map(|(token, _)| match token.kind {
                TokenKind::String => Ok(Box::from(token.unquoted())),
                _ => Err(self.plain_error_at(token.span(), format!("expected string token, got {}", token.text()))),
            });
            let mut strings: Vec<_> = strings.try_collect()?;
            strings.truncate(if strings.iter().all_equal() { 1 } else { strings.len() });
            return Ok(Attr::new(AttrKind::DenseStrings(ty, strings)));
        };
        if literal.scalars.saturating_mul(size) > MAX_FILE_BYTES {
            return Err(Diagnostic::error(Code::Limit, word, "the elements exceed the limit of 2 GiB"));
        }
        let mut bytes = Vec::with_capacity(literal.scalars * size);
        for (token, negative) in self.scalars(literal) {
            let end = bytes.len() + size;
            self.push_scalar(&mut bytes, token, negative, scalar)?;
            bytes.resize(end, 0);
        }
        Ok(Attr::dense(Dense::from_bytes(ty, bytes)))
    }

    /// Appends at least the significant bytes.
    fn push_scalar(&self, bytes: &mut Vec<u8>, token: Token<'_>, negative: bool, ty: Type) -> Result {
        let fail = |message: &str| Err(self.plain_error_at(token.span(), message));
        let width = ty.scalar_width().unwrap_or(0);
        let mut push_wide = |value: BigInt| {
            bytes.extend((value & ((BigInt::from(1) << width) - 1u8)).to_bytes_le().1);
            Ok(())
        };
        let bits = match (ty.float_kind(), token.kind) {
            (Some(kind), _) => self.float_literal(token, negative, kind)?,
            _ if negative && ty.is_unsigned() => {
                return fail("expected unsigned integer elements, but parsed negative value");
            }
            (_, TokenKind::Float) => return fail("expected integer elements, but parsed floating-point"),
            (_, TokenKind::String) => return fail("expected integer elements, but parsed string"),
            (_, TokenKind::Word) if width != 1 => return fail("expected i1 type for 'true' or 'false' values"),
            (_, TokenKind::Word) => token.is_word("true").into(),
            _ => match integer_of_type(token, negative, ty) {
                Some(AttrKind::Int(value, _)) if width < 128 => value as u128 & ((1 << width) - 1),
                Some(AttrKind::Int(value, _)) => return push_wide(value.into()),
                Some(AttrKind::WideInt(value, _)) => return push_wide(value),
                _ => return fail("integer constant out of range for type"),
            },
        };
        bytes.extend_from_slice(&bits.to_le_bytes()[..width.div_ceil(8) as usize]);
        Ok(())
    }

    fn hex_elements(&self, string: &Bytes, span: Span, word: Span, ty: Type, size: usize) -> Result<Dense> {
        let digits = string[..string.len() - 1].strip_prefix(b"\"0x").filter(|digits| digits.len() % 2 == 0);
        let Some((digits, (true, has_lower))) = digits.map(|digits| (digits, classify_hex(digits))) else {
            let start = Span::new(span.start, span.end.min(span.start + 16));
            return Err(self.plain_error_at(start, "expected string containing hex digits starting with `0x`"));
        };
        let (count, length) = (ty.element_count().unwrap_or(0) as usize, digits.len() / 2);
        if ty.element().width() == Some(1) {
            // Booleans are packed eight to a byte.
            let packed = const_hex::decode(digits).unwrap_or_default();
            if let [byte @ (0 | 0xFF)] = packed[..] {
                return Ok(Dense::from_bytes(ty, vec![byte & 1]));
            } else if length == count.div_ceil(8) {
                return Ok(Dense::from_bytes(
                    ty,
                    (0..count).map(|bit| packed[bit / 8] >> (bit % 8) & 1).collect::<Bytes>(),
                ));
            }
        } else if length == size || Some(length) == count.checked_mul(size) {
            let digits = if has_lower { digits.to_ascii_uppercase().into() } else { string.slice_ref(digits) };
            return Ok(Dense::from_hex(ty, digits));
        }
        Err(self.plain_error_at(word, format!("elements hex data size is invalid for provided type: '{ty}'")))
    }
}

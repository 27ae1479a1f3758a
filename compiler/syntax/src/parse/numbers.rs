//! Integer and float literals.

use num_bigint::BigInt;
use rilm_ir::{Attr, AttrKind, FloatKind, Result, Signedness, Type};

use super::Parser;
use crate::{Token, TokenKind};

/// Longer integer literals are refused, since converting them takes quadratic time.
const LONGEST_LITERAL: usize = 20_000;

fn digits(token: Token<'_>) -> (&str, u32) {
    token.text().strip_prefix("0x").map_or((token.text(), 10), |digits| (digits, 16))
}

pub(super) fn magnitude<T: TryFrom<u128>>(token: Token<'_>) -> Option<T> {
    let (digits, radix) = digits(token);
    u128::from_str_radix(digits, radix).ok()?.try_into().ok()
}

/// The literal as a value of an integer type, unless it does not fit.
pub(super) fn integer_of_type(token: Token<'_>, negative: bool, ty: Type) -> Option<AttrKind> {
    let width = ty.scalar_width()?;
    let is_signed = ty.is_index() || ty.signedness() == Some(Signedness::Signed);
    if width >= 128 {
        let (digits, radix) = digits(token);
        let size =
            BigInt::parse_bytes(digits.as_bytes().get(..digits.len()).filter(|d| d.len() <= LONGEST_LITERAL)?, radix)?;
        let fits = if negative {
            (&size - 1u8).bits() < width.into()
        } else {
            size.bits() + u64::from(is_signed) <= width.into()
        };
        let wraps = !ty.is_unsigned() && size.bits() == u64::from(width);
        let value = if negative {
            -size
        } else if wraps {
            size - (BigInt::from(1) << width)
        } else {
            size
        };
        return fits
            .then(|| i128::try_from(&value).map_or(AttrKind::WideInt(value, ty), |value| AttrKind::Int(value, ty)));
    }
    let size: i128 = magnitude(token)?;
    let fits = match (negative, width) {
        (_, 0) => size == 0 && !negative,
        (true, _) => size > 0 && size <= 1 << (width - 1),
        (false, _) => size >> (width - u32::from(is_signed)) == 0,
    };
    fits.then(|| AttrKind::Int(rilm_ir::wrap_int(if negative { -size } else { size }, ty), ty))
}

impl<'s> Parser<'s> {
    /// A signed integer, `true` or `false`, if one is next.
    pub fn optional_integer<T: TryFrom<i128>>(&mut self) -> Result<Option<T>> {
        let (start, kind) = (self.span(), self.token.kind);
        let value = match kind {
            TokenKind::Word if self.eat_keyword("true") => Some(1),
            TokenKind::Word if self.eat_keyword("false") => Some(0),
            TokenKind::Integer | TokenKind::Minus => {
                let (negative, token) = (self.eat(TokenKind::Minus), self.token);
                self.expect_or(TokenKind::Integer, "expected integer value")?;
                magnitude::<i128>(token).map(|size| if negative { -size } else { size })
            }
            _ => return Ok(None),
        };
        // Like MLIR, take a negative literal for an unsigned type as its bit pattern.
        let wrapped =
            |value: i128| value.checked_add(1i128.checked_shl(8 * size_of::<T>() as u32)?).filter(|_| value < 0);
        match value.and_then(|value| T::try_from(value).ok().or_else(|| T::try_from(wrapped(value)?).ok())) {
            Some(value) => Ok(Some(value)),
            None => Err(self.error_at(start, "integer value too large")),
        }
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        self.optional_integer()?.ok_or_else(|| self.error("expected integer value"))
    }

    pub fn float(&mut self) -> Result<f64> {
        Ok(FloatKind::F64.decode(self.float_of(FloatKind::F64)?))
    }

    /// The bits of a float literal in this format.
    pub(crate) fn float_of(&mut self, kind: FloatKind) -> Result<u128> {
        let negative = self.eat(TokenKind::Minus);
        let bits = self.float_literal(self.token, negative, kind).map_err(|mut error| {
            error.message = self.error_at(error.span, &error.message).message;
            error
        })?;
        self.bump();
        Ok(bits)
    }

    pub(super) fn float_literal(&self, token: Token<'_>, negative: bool, kind: FloatKind) -> Result<u128> {
        let fail = |message| self.plain_error_at(token.span(), message);
        match token.kind {
            TokenKind::Float => {
                let bits = kind.parse(token.text()).ok_or_else(|| fail("floating point value too large"))?;
                Ok(if negative { kind.negate(bits) } else { bits })
            }
            TokenKind::Integer if !token.bytes.starts_with(b"0x") => {
                let error = fail("unexpected decimal integer literal for a floating point value");
                let error = error.with_note(token.span(), "add a trailing dot to make the literal a float");
                Err(error.suggesting(token.span(), Some(format!("{}.0", token.text()))))
            }
            TokenKind::Integer if negative => Err(fail("hexadecimal float literal should not have a leading minus")),
            TokenKind::Integer => magnitude::<u128>(token)
                .filter(|bits| 128 - bits.leading_zeros() <= kind.width())
                .ok_or_else(|| fail("hexadecimal float constant out of range for type")),
            _ => Err(fail("expected floating point literal")),
        }
    }

    /// A number with its `: type`, unless `ty` gives that.
    pub(super) fn number_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let negative = self.eat(TokenKind::Minus);
        if !matches!(self.token.kind, TokenKind::Integer | TokenKind::Float) {
            return Err(self.wrong_token("expected constant integer or floating point value"));
        }
        let token = self.bump();
        let ty = match ty {
            Some(ty) => ty,
            None if self.eat(TokenKind::Colon) => self.ty()?,
            None if token.kind == TokenKind::Float => Type::f64(),
            None => Type::i64(),
        };
        let fail = |message| self.plain_error_at(token.span(), message);
        match ty.float_kind() {
            Some(kind) => Ok(Attr::from_bits(self.float_literal(token, negative, kind)?, ty)),
            None if token.kind == TokenKind::Float => {
                Err(self.plain_error("floating point value not valid for specified type"))
            }
            None if !ty.is_int_or_index() => Err(fail("integer literal not valid for specified type")),
            None if negative && ty.is_unsigned() => {
                Err(fail("negative integer literal not valid for unsigned integer type"))
            }
            None => integer_of_type(token, negative, ty)
                .map(Attr::new)
                .ok_or_else(|| fail("integer constant out of range for attribute")),
        }
    }
}

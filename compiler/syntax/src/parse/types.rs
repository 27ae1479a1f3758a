//! Builtin types.

use rilm_ir::limits::MAX_RANK;
use rilm_ir::{Attr, AttrKind, Code, DYNAMIC, FloatKind, Result, Signedness, Span, Type, TypeKind};

use super::numbers::magnitude;
use super::{Delimiter, Expected, Parser};
use crate::TokenKind;

const WIDEST_INTEGER: u32 = (1 << 24) - 1;

/// The sign and the digits of `i32`, `si8` or `ui1`.
pub(super) fn integer_spelling(word: &str) -> Option<(Signedness, &str)> {
    let (signedness, digits) = match word.as_bytes() {
        [b'i', ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &word[2..]),
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some((signedness, digits))
}

/// A type of another dialect passes unless its definition lacks the interface.
fn may_implement(ty: Type, interface: &str) -> bool {
    match ty.kind() {
        TypeKind::Dialect(instance) => instance.def.implements(interface),
        kind => matches!(kind, TypeKind::Opaque { .. }),
    }
}

fn is_memref_element(ty: Type) -> bool {
    ty.is_scalar()
        || ty.is_vector()
        || ty.is_memref()
        || ty.complex_part().is_some()
        || may_implement(ty, "MemRefElementTypeInterface")
}

fn is_layout(attr: &Attr) -> bool {
    matches!(attr.kind(), AttrKind::AffineMap(_) | AttrKind::Strided { .. })
        || attr.instance().is_some_and(|instance| instance.def.implements("MemRefLayoutAttrInterface"))
}

impl crate::Token<'_> {
    pub fn starts_type(self) -> bool {
        match self.kind {
            TokenKind::LParen | TokenKind::Bang => true,
            TokenKind::Word => {
                let word = self.text();
                matches!(word, "tensor" | "memref" | "vector" | "complex" | "tuple" | "index" | "none")
                    || FloatKind::from_name(word).is_some()
                    || integer_spelling(word).is_some()
            }
            _ => false,
        }
    }
}

impl<'s> Parser<'s> {
    /// Whether a type starts at the next token.
    pub fn at_type(&self) -> bool {
        self.expecting(|| [Expected::Type]);
        self.token.starts_type()
    }

    pub fn optional_type(&mut self) -> Result<Option<Type>> {
        self.at_type().then(|| self.ty()).transpose()
    }

    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        if self.at(TokenKind::LParen) { self.nested(Self::function_type) } else { self.non_function_type() }
    }

    /// `: type`.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(TokenKind::Colon)?;
        self.ty()
    }

    /// A type that passes `test`. `name` is the class's, such as `builtin.vector`, for the error.
    pub fn type_of_class(&mut self, name: &str, test: impl FnOnce(Type) -> bool) -> Result<Type> {
        let (start, ty) = (self.span(), self.ty()?);
        if test(ty) { Ok(ty) } else { Err(self.wrong_type_class(start, name, ty)) }
    }

    #[cold]
    pub(crate) fn wrong_type_class(&self, start: Span, name: &str, ty: Type) -> rilm_ir::Error {
        let expected = if name.is_empty() { String::new() } else { format!(": expected {name}, but found '{ty}'") };
        self.error_at(self.span_from(start), format_args!("invalid kind of type specified{expected}"))
    }

    /// One or more types with commas between them.
    pub fn type_list(&mut self) -> Result<Vec<Type>> {
        self.list(Delimiter::None, Self::ty)
    }

    pub fn colon_type_list(&mut self) -> Result<Vec<Type>> {
        self.expect(TokenKind::Colon)?;
        self.type_list()
    }

    pub fn optional_colon_type_list(&mut self) -> Result<Vec<Type>> {
        if self.eat(TokenKind::Colon) { self.type_list() } else { Ok(Vec::new()) }
    }

    /// `-> type` or `-> (types)`.
    pub fn arrow_type_list(&mut self) -> Result<Vec<Type>> {
        self.expect(TokenKind::Arrow)?;
        self.result_types()
    }

    pub fn optional_arrow_type_list(&mut self) -> Result<Vec<Type>> {
        if self.eat(TokenKind::Arrow) { self.result_types() } else { Ok(Vec::new()) }
    }

    fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.at(TokenKind::LParen) {
            self.list(Delimiter::Paren, Self::ty)
        } else {
            Ok(vec![self.non_function_type()?])
        }
    }

    fn function_type(&mut self) -> Result<Type> {
        let inputs = self.list(Delimiter::Paren, Self::ty)?;
        self.expect_in(TokenKind::Arrow, " in function type")?;
        Ok(Type::function(inputs, self.result_types()?))
    }

    fn non_function_type(&mut self) -> Result<Type> {
        let word = match self.token.kind {
            TokenKind::Word => self.token.text(),
            TokenKind::Bang => return self.nested(Self::dialect_type),
            _ => "",
        };
        let ty = match word {
            "f32" => Type::f32(),
            "index" => Type::index(),
            "i32" => Type::i32(),
            "i64" => Type::i64(),
            "none" => Type::none(),
            "tensor" => return self.cached_type(Self::tensor_type),
            "memref" => return self.cached_type(Self::memref_type),
            "vector" => return self.cached_type(Self::vector_type),
            "complex" => return self.cached_type(Self::complex_type),
            "tuple" => return self.cached_type(Self::tuple_type),
            _ => match (FloatKind::from_name(word), integer_spelling(word)) {
                (Some(kind), _) => Type::float(kind),
                (_, Some((signedness, digits))) => match digits.parse::<u32>() {
                    Ok(width @ ..=WIDEST_INTEGER) => Type::new(TypeKind::Int(width, signedness)),
                    Ok(_) => {
                        return Err(self.plain_error(format!("integer bitwidth is limited to {WIDEST_INTEGER} bits")));
                    }
                    Err(_) => return Err(self.plain_error("invalid integer width")),
                },
                _ => {
                    self.expecting(|| [Expected::Type]);
                    let common = ["tensor", "memref", "vector", "complex", "index"];
                    let near = rilm_ir::nearest(word, common);
                    return Err(self.wrong_token("expected non-function type").suggesting(self.span(), near));
                }
            },
        };
        self.bump();
        Ok(ty)
    }

    /// A type of the form `word<...>`. `read` starts after the word, whose span it is given.
    fn cached_type(&mut self, read: fn(&mut Self, Span) -> Result<Type>) -> Result<Type> {
        let spelling = self.spelling_until(b'<', b'>');
        if let Some((&ty, spelling)) = spelling.and_then(|spelling| Some((self.caches.types.get(spelling)?, spelling)))
        {
            self.seek(self.token.start + spelling.len() as u32);
            return Ok(ty);
        }
        let (ty, repeatable) = self.read_spelling(spelling, |p| {
            let word = p.bump().span();
            p.nested(|p| read(p, word))
        })?;
        self.caches.types.extend(spelling.filter(|_| repeatable).map(|spelling| (spelling, ty)));
        Ok(ty)
    }

    fn complex_type(&mut self, _: Span) -> Result<Type> {
        self.expect_in(TokenKind::Less, " in complex type")?;
        let (start, part) = (self.span(), self.ty()?);
        self.expect_in(TokenKind::Greater, " in complex type")?;
        if !part.is_int_or_float() {
            return Err(self.plain_error_at(start, "invalid element type for complex"));
        }
        Ok(Type::new(TypeKind::Complex(part)))
    }

    fn tuple_type(&mut self, _: Span) -> Result<Type> {
        self.expect_in(TokenKind::Less, " in tuple type")?;
        let types = if self.at(TokenKind::Greater) { Vec::new() } else { self.type_list()? };
        self.expect_in(TokenKind::Greater, " in tuple type")?;
        Ok(Type::new(TypeKind::Tuple(types)))
    }

    /// `None` for `*x`.
    fn optional_rank(&mut self) -> Result<Option<Vec<i64>>> {
        if self.eat(TokenKind::Star) {
            self.x_after_dimension().map(|()| None)
        } else {
            self.dimensions(true, true).map(Some)
        }
    }

    fn tensor_type(&mut self, _: Span) -> Result<Type> {
        self.expect_in(TokenKind::Less, " in tensor type")?;
        let shape = self.optional_rank()?;
        let (element_span, element) = (self.span(), self.ty()?);
        let encoding = if self.eat(TokenKind::Comma) { self.optional_attr()? } else { None };
        if let Some(instance) = encoding.as_ref().and_then(Attr::instance)
            && let Some(verify) = instance.def.hooks.verify_encoding
        {
            verify(instance, shape.as_deref().unwrap_or_default(), element)
                .map_err(|message| self.plain_error(message))?;
        }
        self.expect_in(TokenKind::Greater, " in tensor type")?;
        let is_foreign = matches!(element.kind(), TypeKind::Dialect(_) | TypeKind::Opaque { .. });
        if !(element.is_scalar() || element.is_vector() || element.complex_part().is_some() || is_foreign) {
            return Err(self.plain_error_at(element_span, "invalid tensor element type"));
        }
        match shape {
            Some(shape) => Ok(Type::new(TypeKind::Tensor { shape, element, encoding })),
            None if encoding.is_some() => Err(self.plain_error("cannot apply encoding to unranked tensor")),
            None => Ok(Type::new(TypeKind::UnrankedTensor { element })),
        }
    }

    fn memref_type(&mut self, word: Span) -> Result<Type> {
        self.expect_in(TokenKind::Less, " in memref type")?;
        let shape = self.optional_rank()?;
        let (element_span, element) = (self.span(), self.ty()?);
        if !is_memref_element(element) {
            return Err(self.plain_error_at(element_span, "invalid memref element type"));
        }
        let (mut layout, mut space) = (None, None::<Attr>);
        if !self.eat(TokenKind::Greater) {
            self.expect_or(TokenKind::Comma, "expected ',' or '>' in memref type")?;
            if self.at(TokenKind::Greater) {
                return Err(self.wrong_token("expected list element"));
            }
            self.each_until(TokenKind::Greater, |p| {
                let attr = p.attr()?;
                // An attribute of a dialect that we do not know is a layout if a memory space follows it.
                let is_layout = is_layout(&attr)
                    || (p.is_recovering() && p.at(TokenKind::Comma) && matches!(attr.kind(), AttrKind::Opaque { .. }));
                match (is_layout, &space) {
                    (false, Some(_)) => return Err(p.plain_error("multiple memory spaces specified in memref type")),
                    (false, None) => space = Some(attr),
                    _ if shape.is_none() => {
                        return Err(p.plain_error("cannot have affine map for unranked memref type"));
                    }
                    (true, Some(_)) => return Err(p.plain_error("expected memory space to be last in memref type")),
                    (true, None) => layout = Some(attr),
                }
                Ok(())
            })?;
        }
        let rank = shape.as_ref().map_or(0, Vec::len);
        match layout.as_ref().map(Attr::kind) {
            Some(AttrKind::AffineMap(map)) if map.dims != rank => {
                let message = format!("memref layout mismatch between rank and affine map: {rank} != {}", map.dims);
                return Err(self.plain_error_at(word, message));
            }
            Some(AttrKind::Strided { strides, .. }) if strides.len() != rank => {
                return Err(self.plain_error_at(word, "expected the number of strides to match the rank"));
            }
            _ => {}
        }
        use AttrKind::{Dialect, Dict, Int, Opaque, String};
        if space
            .as_ref()
            .is_some_and(|space| !matches!(space.kind(), Int(..) | String(..) | Dict(_) | Dialect(_) | Opaque { .. }))
        {
            return Err(self.plain_error_at(word, "unsupported memory space Attribute"));
        }
        Ok(match shape {
            Some(shape) => Type::memref_with(&shape, element, layout, space),
            None => Type::unranked_memref(element, space),
        })
    }

    fn vector_type(&mut self, word: Span) -> Result<Type> {
        self.expect_in(TokenKind::Less, " in vector type")?;
        let (mut shape, mut scalable) = (Vec::new(), Vec::new());
        while self.at(TokenKind::Integer) || self.at(TokenKind::LSquare) {
            let is_scalable = self.eat(TokenKind::LSquare);
            self.push_dimension(&mut shape)?;
            if is_scalable {
                self.expect_or(TokenKind::RSquare, "missing ']' closing scalable dimension")?;
            }
            scalable.push(is_scalable);
            self.x_after_dimension()?;
        }
        let element = self.ty()?;
        self.expect_in(TokenKind::Greater, " in vector type")?;
        if !element.is_scalar() && !may_implement(element, "VectorElementTypeInterface") {
            return Err(
                self.plain_error_at(word, "failed to verify 'elementType': VectorElementTypeInterface instance")
            );
        }
        if shape.iter().any(|&size| size <= 0) {
            let sizes = itertools::join(&shape, ", ");
            return Err(
                self.plain_error_at(word, format!("vector types must have positive constant sizes but got {sizes}"))
            );
        }
        Ok(Type::new(TypeKind::Vector { shape, scalable, element }))
    }

    /// `2x?x4`, or with `trailing_x`, `2x?x4x`. It may be empty.
    pub fn dimensions(&mut self, allow_dynamic: bool, trailing_x: bool) -> Result<Vec<i64>> {
        let mut shape = Vec::new();
        let mut more = self.at(TokenKind::Integer) || self.at(TokenKind::Question);
        while more {
            if self.at(TokenKind::Question) && !allow_dynamic {
                return Err(self.plain_error("expected static shape"));
            }
            self.push_dimension(&mut shape)?;
            more = trailing_x || (self.at(TokenKind::Word) && self.token.bytes[0] == b'x');
            if more {
                self.x_after_dimension()?;
                more = !trailing_x || self.at(TokenKind::Integer) || self.at(TokenKind::Question);
            }
        }
        Ok(shape)
    }

    fn push_dimension(&mut self, shape: &mut Vec<i64>) -> Result {
        if shape.len() == MAX_RANK {
            return Err(self
                .plain_error(format!("shape exceeds the limit of {MAX_RANK} dimensions"))
                .with_code(Code::Limit));
        }
        if self.at(TokenKind::Integer) && self.token.bytes.starts_with(b"0x") {
            // `0xf32` is a size of 0, not a hex number.
            shape.push(0);
            self.seek(self.token.start + 1);
        } else {
            let size = if self.at(TokenKind::Question) {
                Some(DYNAMIC)
            } else {
                magnitude(self.token).filter(|_| self.at(TokenKind::Integer))
            };
            shape.push(size.ok_or_else(|| self.plain_error("invalid dimension"))?);
            self.bump();
        }
        Ok(())
    }

    pub fn x_after_dimension(&mut self) -> Result {
        if !self.at(TokenKind::Word) || self.token.bytes[0] != b'x' {
            return Err(self.wrong_token("expected 'x' in dimension list"));
        }
        self.seek(self.token.start + 1);
        Ok(())
    }
}

//! Builtin attributes.

use rilm_ir::check::Scope;
use rilm_ir::spec::AttrSpec;
use rilm_ir::{Attr, AttrKind, Code, DYNAMIC, NamedAttr, Result, Span, Type, intern};
use rustc_hash::FxHashSet;

use super::numbers::magnitude;
use super::{Delimiter, OpState, Parser};
use crate::{Expected, TokenKind};

impl<'s> Parser<'s> {
    pub fn attr(&mut self) -> Result<Attr> {
        self.attr_of_type(None)
    }

    /// With a type, the attribute is written without its `: type`.
    pub fn attr_of_type(&mut self, ty: Option<Type>) -> Result<Attr> {
        // A type counts its own levels.
        if self.at_type() { self.attr_body(ty) } else { self.nested(|p| p.attr_body(ty)) }
    }

    /// Whether an attribute starts at the next token.
    pub(crate) fn at_attr(&self) -> bool {
        use TokenKind::{At, Float, Hash, Integer, LBrace, LSquare, Minus, String, Word};
        match self.token.kind {
            At | Float | Hash | Integer | LBrace | LSquare | Minus | String => true,
            Word if matches!(self.token.text(), "affine_map" | "affine_set" | "dense" | "dense_resource") => true,
            Word if matches!(self.token.text(), "false" | "true" | "loc" | "sparse" | "unit") => true,
            _ => self.at_type(),
        }
    }

    pub(crate) fn optional_attr(&mut self) -> Result<Option<Attr>> {
        self.at_attr().then(|| self.attr()).transpose()
    }

    /// An attribute that passes `test`. `name` is the class's, such as `builtin.integer`, for the error.
    pub fn attr_of_class(&mut self, name: &str, ty: Option<Type>, test: impl FnOnce(&Attr) -> bool) -> Result<Attr> {
        let (start, attr) = (self.span(), self.attr_of_type(ty)?);
        if test(&attr) {
            return Ok(attr);
        }
        let expected = if name.is_empty() { String::new() } else { format!(": expected {name}, but found '{attr}'") };
        Err(self.error_at(self.span_from(start), format_args!("invalid kind of attribute specified{expected}")))
    }

    fn attr_body(&mut self, ty: Option<Type>) -> Result<Attr> {
        let kind = self.token.kind;
        match kind {
            TokenKind::Eof => {
                self.expecting(|| [Expected::Attr, Expected::Symbol]);
                Err(self.wrong_token("expected attribute value"))
            }
            TokenKind::Integer | TokenKind::Float | TokenKind::Minus => self.number_attr(ty),
            TokenKind::Hash => self.dialect_attr(ty),
            TokenKind::At => self.symbol_ref(),
            TokenKind::String => {
                let text = self.bump().unquoted();
                let ty = if ty.is_none() && self.eat(TokenKind::Colon) { Some(self.ty()?) } else { ty };
                Ok(Attr::new(AttrKind::String(text.into(), ty.filter(|&ty| ty != Type::none()))))
            }
            TokenKind::LSquare => {
                self.bump();
                let mut items = Vec::new();
                self.each_until(TokenKind::RSquare, |p| p.attr().map(|item| items.push(item)))?;
                Ok(Attr::new(AttrKind::Array(items)))
            }
            TokenKind::LBrace => {
                let mut entries = Vec::new();
                self.dict(&mut entries)?;
                Ok(Attr::dict(entries))
            }
            _ if self.eat_keyword("true") => Ok(Attr::bool(true)),
            _ if self.eat_keyword("false") => Ok(Attr::bool(false)),
            _ if self.eat_keyword("unit") => Ok(Attr::unit()),
            _ if self.at_keyword("dense") => self.dense_attr(ty),
            _ if self.at_keyword("dense_resource") => self.dense_resource_attr(ty),
            _ if self.at_keyword("sparse") => self.sparse_attr(ty),
            _ if self.eat_keyword("array") => self.dense_array_attr(),
            _ if self.eat_keyword("strided") => self.strided_attr(),
            _ if self.at_keyword("distinct") => self.distinct_attr(ty),
            _ if self.eat_keyword("affine_map") => {
                self.enclosed(" in affine map", |p| p.affine_map().map(Attr::affine_map))
            }
            _ if self.eat_keyword("affine_set") => {
                self.enclosed(" in integer set", |p| Ok(Attr::new(AttrKind::IntegerSet(p.integer_set()?))))
            }
            _ if self.eat_keyword("loc") => {
                self.expect_in(TokenKind::LParen, " in inline location")?;
                let location = self.location()?;
                self.expect_in(TokenKind::RParen, " in inline location").map(|()| location)
            }
            _ if self.at_type() => self.ty().map(Attr::of_type),
            _ => self.older_attr(ty)?.ok_or_else(|| self.wrong_token("expected attribute value")),
        }
    }

    /// `<`, what `read` reads, and `>`.
    pub fn enclosed<T>(&mut self, context: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect_in(TokenKind::Less, context)?;
        let value = read(self)?;
        self.expect_in(TokenKind::Greater, context).map(|()| value)
    }

    fn symbol_ref(&mut self) -> Result<Attr> {
        let mut path = vec![Attr::string(self.bump().unquoted())];
        while self.at(TokenKind::Colon) && self.peek().kind == TokenKind::Colon {
            self.seek(self.peek().end());
            path.push(
                self.optional_symbol_name()
                    .ok_or_else(|| self.plain_error("expected nested symbol reference identifier"))?,
            );
        }
        Ok(Attr::new(AttrKind::SymbolRef(path)))
    }

    /// What `convert`, which is known by `name`, makes of an attribute. It runs once for each distinct one.
    pub fn converted_attr(
        &mut self,
        name: &'static str,
        from: &Attr,
        convert: impl FnOnce(&Self) -> Result<Attr>,
    ) -> Result<Attr> {
        let key = (name, from.clone());
        if let Some(known) = self.caches.converted.get(&key) {
            return Ok(known.clone());
        }
        let converted = convert(self)?;
        self.caches.converted.insert(key, converted.clone());
        Ok(converted)
    }

    /// Appends the entries of a dictionary attribute, which may be an alias.
    pub fn dict_attr(&mut self, entries: &mut Vec<NamedAttr>) -> Result {
        if self.at(TokenKind::LBrace) {
            return self.dict(entries);
        }
        let dict = self.attr_of_class("", None, |attr| attr.as_dict().is_some())?;
        entries.extend_from_slice(dict.as_dict().unwrap_or_default());
        Ok(())
    }

    /// Checks the attributes that the op has so far against its definition. `dict` is where they were written.
    pub fn check_inherent_attrs(&self, state: &OpState, dict: Span) -> Result {
        // The verifier finds the same faults, and underlines them better.
        if self.is_recovering() {
            return Ok(());
        }
        let (op, scope) = (state.def.name, Scope::new(self.registry, state.def.name));
        let fails = |spec: &&AttrSpec| {
            state
                .attr(spec.name)
                .filter(|_| spec.property.is_none())
                .is_some_and(|attr| scope.accepts_attr(&spec.constraint.predicate, attr) == Some(false))
        };
        match state.def.spec.attributes.iter().filter(fails).min_by_key(|spec| spec.name) {
            Some(spec) => {
                let message = format!(
                    "'{op}' op attribute '{}' failed to satisfy constraint: {}",
                    spec.name, spec.constraint.summary
                );
                Err(self.error_at(dict, message).with_code(Code::Constraint))
            }
            None => Ok(()),
        }
    }

    /// Appends the entries of `{a = 1, b}`, if that is next.
    #[inline]
    pub fn optional_dict(&mut self, entries: &mut Vec<NamedAttr>) -> Result {
        if self.at(TokenKind::LBrace) { self.dict(entries) } else { Ok(()) }
    }

    /// Appends the entries of `attributes {a = 1, b}`, if that is next.
    pub fn optional_dict_with_keyword(&mut self, entries: &mut Vec<NamedAttr>) -> Result {
        if self.eat_keyword("attributes") { self.dict(entries) } else { Ok(()) }
    }

    pub fn dict(&mut self, entries: &mut Vec<NamedAttr>) -> Result {
        let spelling = self.spelling_until(b'{', b'}');
        if let Some((cached, spelling)) =
            spelling.and_then(|spelling| Some((self.caches.dicts.get(spelling)?, spelling)))
        {
            entries.extend_from_slice(cached);
            self.seek(self.token.start + spelling.len() as u32);
            return Ok(());
        }
        let before = entries.len();
        let ((), repeatable) = self.read_spelling(spelling, |p| p.dict_entries(entries))?;
        self.caches
            .dicts
            .extend(spelling.filter(|_| repeatable).map(|spelling| (spelling, entries[before..].to_vec())));
        Ok(())
    }

    fn dict_entries(&mut self, entries: &mut Vec<NamedAttr>) -> Result {
        let mut seen = FxHashSet::default();
        self.each_in_list(Delimiter::Brace, " in attribute dictionary", |p| {
            let token = p.token;
            if !matches!(token.kind, TokenKind::Word | TokenKind::String) {
                p.expecting(|| [Expected::AttrName]);
                return Err(p.wrong_token("expected attribute name"));
            }
            if let Some(entry) = p.older_entry()? {
                entries.extend(seen.insert(entry.name).then_some(entry));
                return Ok(());
            }
            let name = *p
                .caches
                .attr_names
                .entry(token.bytes)
                .or_insert_with(|| intern(&String::from_utf8_lossy(&token.unquoted())));
            if name.is_empty() {
                return Err(p.plain_error("expected valid attribute name"));
            }
            if !seen.insert(name) {
                return Err(p.plain_error(format!("duplicate key '{name}' in dictionary attribute")));
            }
            p.bump();
            entries.push(NamedAttr::new(name, if p.eat(TokenKind::Equal) { p.attr()? } else { Attr::unit() }));
            Ok(())
        })
    }

    fn strided_attr(&mut self) -> Result<Attr> {
        fn size(p: &mut Parser<'_>) -> Result<i64> {
            if p.eat(TokenKind::Question) {
                return Ok(DYNAMIC);
            }
            let (start, sign) = (p.span(), if p.eat(TokenKind::Minus) { -1 } else { 1 });
            let size = magnitude::<i64>(p.token).filter(|_| p.eat(TokenKind::Integer));
            size.map(|size| sign * size)
                .ok_or_else(|| p.plain_error_at(start, "expected a 64-bit signed integer or '?'"))
        }
        self.expect_in(TokenKind::Less, " after 'strided'")?;
        let strides = self.list(Delimiter::Square, size)?;
        if self.eat(TokenKind::Greater) {
            return Ok(Attr::strided(strides, 0));
        }
        self.expect(TokenKind::Comma)?;
        if !self.eat_keyword("offset") {
            return Err(self.wrong_token("expected 'offset' after comma"));
        }
        self.expect_in(TokenKind::Colon, " after 'offset'")?;
        let offset = size(self)?;
        self.expect(TokenKind::Greater).map(|()| Attr::strided(strides, offset))
    }

    fn distinct_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let word = self.bump().span();
        self.expect_in(TokenKind::LSquare, " after 'distinct'")?;
        let number = self.token;
        self.expect_or(TokenKind::Integer, "expected distinct ID")?;
        let id = magnitude(number).ok_or_else(|| self.plain_error("expected an unsigned 64-bit integer"))?;
        self.expect_in(TokenKind::RSquare, " to close distinct ID")?;
        self.expect_in(TokenKind::Less, " after distinct ID")?;
        let inner = if self.at(TokenKind::Greater) { Attr::unit() } else { self.attr_of_type(ty)? };
        self.expect_in(TokenKind::Greater, " to close distinct attribute")?;
        self.irregularities += 1;
        let first = self.caches.distinct.entry(id).or_insert_with(|| inner.clone()).clone();
        if first != inner {
            return Err(
                self.plain_error_at(word, format!("referenced attribute does not match previous definition: {first}"))
            );
        }
        Ok(Attr::new(AttrKind::Distinct(id, inner)))
    }
}

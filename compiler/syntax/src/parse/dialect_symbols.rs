//! What starts with `#` or `!`: aliases, and the attributes and types of dialects.

use rilm_ir::{Attr, AttrKind, Catalog, Code, Instance, ParamDef, Result, Span, Type, TypeKind, intern, nearest};

use super::Parser;
use crate::lexer::{Lexer, string_length};
use crate::registry::ParamSyntax;
use crate::{Token, TokenKind};

/// One level of nesting may open several brackets.
const MOST_OPEN_BRACKETS: usize = 4 * rilm_ir::limits::MAX_NESTING as usize;

/// `#dialect.body` or `#dialect<body>`, before its body is understood.
struct Symbol<'s> {
    token: Token<'s>,
    dialect: &'s str,
    body: Span,
    end: u32,
}

impl<'s> Parser<'s> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        if self.token.bytes.starts_with(b"!spv.")
            && let Some(ty) = self.older_type()?
        {
            return Ok(ty);
        }
        self.type_or_older(|p| p.current_dialect_type())
    }

    fn current_dialect_type(&mut self) -> Result<Type> {
        let Some(symbol) = self.dialect_symbol()? else {
            return Ok(self.alias()?.as_type().unwrap_or_else(Type::wildcard));
        };
        let spelling = self.lexer.text_from(symbol.token).get(..(symbol.end - symbol.token.start) as usize);
        if let Some(&ty) = spelling.and_then(|spelling| self.caches.types.get(spelling)) {
            self.seek(symbol.end);
            return Ok(ty);
        }
        let (ty, repeatable) = self.read_spelling(spelling, |p| {
            Ok(Type::new(match p.symbol_instance(&symbol, None)? {
                Some(instance) => TypeKind::Dialect(instance),
                None => {
                    TypeKind::Opaque { dialect: intern(symbol.dialect), body: p.source.text(symbol.body).into_owned() }
                }
            }))
        })?;
        self.caches.types.extend(spelling.filter(|_| repeatable).map(|spelling| (spelling, ty)));
        Ok(ty)
    }

    pub(super) fn dialect_attr(&mut self, expected: Option<Type>) -> Result<Attr> {
        if self.token.bytes.contains(&b'.')
            && let Some(attr) = self.older_attr(None)?
        {
            return Ok(attr);
        }
        let attr = match self.dialect_symbol()? {
            None => self.alias()?,
            Some(symbol) => {
                self.seek(symbol.end);
                let ty = if self.eat(TokenKind::Colon) { Some(self.ty()?) } else { expected };
                let end = self.previous_end;
                let instance = self.symbol_instance(&symbol, ty)?;
                self.seek(end);
                Attr::new(instance.map_or_else(
                    || {
                        let body = self.source.text(symbol.body).into_owned();
                        AttrKind::Opaque { dialect: intern(symbol.dialect), body, ty }
                    },
                    AttrKind::Dialect,
                ))
            }
        };
        match (expected, attr.ty()) {
            (Some(expected), Some(found)) if expected != found && !matches!(attr.kind(), AttrKind::Opaque { .. }) => {
                Err(self.plain_error(format!(
                    "attribute type different than expected: expected '{expected}', but got '{found}'"
                )))
            }
            _ => Ok(attr),
        }
    }

    /// The attribute called `name` without its `#dialect.mnemonic`, or any attribute that starts with `#`.
    pub fn stripped_attr(&mut self, name: &str, ty: Option<Type>) -> Result<Attr> {
        match self.registry.attr_def(name) {
            Some(def) => self.stripped_attr_of(def, ty),
            None => self.attr_of_type(ty),
        }
    }

    pub(crate) fn stripped_attr_of(&mut self, def: &'static ParamDef, ty: Option<Type>) -> Result<Attr> {
        if self.at(TokenKind::Hash) {
            return self.attr_of_type(ty);
        }
        Ok(Attr::new(match self.unknown_body(def)? {
            Some(body) => AttrKind::Opaque { dialect: def.dialect(), body, ty },
            None => AttrKind::Dialect(self.instance(def, ty)?),
        }))
    }

    /// The type called `name` without its `!dialect.mnemonic`, or any type that starts with `!`.
    pub fn stripped_type(&mut self, name: &str) -> Result<Type> {
        match self.registry.type_def(name) {
            Some(def) => self.stripped_type_of(def),
            None => self.ty(),
        }
    }

    pub(crate) fn stripped_type_of(&mut self, def: &'static ParamDef) -> Result<Type> {
        if self.at(TokenKind::Bang) {
            return self.ty();
        }
        Ok(Type::new(match self.unknown_body(def)? {
            Some(body) => TypeKind::Opaque { dialect: def.dialect(), body },
            None => TypeKind::Dialect(self.instance(def, None)?),
        }))
    }

    /// Takes `<...>` as it stands if the definition's syntax is unknown, and gives it with the mnemonic before it.
    fn unknown_body(&mut self, def: &'static ParamDef) -> Result<Option<String>> {
        if !self.at(TokenKind::Less) || ParamSyntax::is_known(def) {
            return Ok(None);
        }
        let body = Span::new(self.token.start, self.end_of_brackets(self.token.start)?);
        self.seek(body.end);
        Ok(Some(format!("{}{}", def.mnemonic(), self.source.text(body))))
    }

    /// Reads and verifies what follows the mnemonic.
    pub fn instance(&mut self, def: &'static ParamDef, self_type: Option<Type>) -> Result<Instance> {
        self.nested(|p| p.instance_at_this_level(def, self_type))
    }

    fn instance_at_this_level(&mut self, def: &'static ParamDef, self_type: Option<Type>) -> Result<Instance> {
        let start = self.span();
        let unknown =
            |p: &Self| p.error(format!("rilm does not know the syntax of '{}'", def.name)).with_code(Code::Unsupported);
        let params = ParamSyntax::parse(def, self, self_type).unwrap_or_else(|| Err(unknown(self)))?;
        let instance = Instance { def, params };
        def.hooks.verify.map_or(Ok(()), |verify| verify(&instance)).map_err(|message| self.error_at(start, message))?;
        Ok(instance)
    }

    fn alias(&mut self) -> Result<Attr> {
        let token = self.token;
        let tables = self.known.unwrap_or(&self.tables);
        let Some(alias) = tables.find(token.text()).and_then(|name| tables.aliases.get(name)).cloned() else {
            // A caller may go on after this error, in a way that a definition would change.
            self.irregularities += 1;
            let near =
                self.similar_name(token.text(), self.tables.aliases.iter().map(|(name, _)| self.tables.spelling(name)));
            let error = self.plain_error_at(
                Span::empty(token.end()),
                format!("undefined symbol alias id '{}'", &token.text()[1..]),
            );
            return Err(error.with_code(Code::UndefinedName).suggesting(token.span(), near));
        };
        if alias.value.present().is_none() {
            return Err(self.silent_error());
        }
        self.reach_depth(alias.depth.saturating_sub(1))?;
        self.expansion = self.expansion.saturating_add(alias.printed_bytes);
        self.bump();
        Ok(alias.value)
    }

    /// `None` for an alias. Nothing is consumed.
    fn dialect_symbol(&mut self) -> Result<Option<Symbol<'s>>> {
        let token = self.token;
        let name = &token.text()[1..];
        let has_brackets = self.lexer.text_from(token).get(token.bytes.len()) == Some(&b'<');
        let end = if has_brackets { self.end_of_brackets(token.end())? } else { token.end() };
        let (dialect, body) = match name.split_once('.') {
            Some((dialect, rest)) => (dialect, Span::new(token.end() - rest.len() as u32, end)),
            None if has_brackets => (name, Span::new(token.end() + 1, end - 1)),
            None => return Ok(None),
        };
        Ok(Some(Symbol { token, dialect, body, end }))
    }

    /// The end of the balanced brackets that open at `start`. They may hold any bytes.
    fn end_of_brackets(&self, start: u32) -> Result<u32> {
        let mut open = Vec::new();
        let unbalanced = |open: Option<&u8>, at: u32| {
            let bracket = char::from(open.copied().unwrap_or(b'<'));
            self.looked_at(at);
            self.plain_error(format!("unbalanced '{bracket}' character in pretty dialect name"))
        };
        let pieces = (self.source.piece_at(start)..).map_while(|index| self.source.piece(index));
        for (base, text) in pieces {
            let mut at = start.saturating_sub(base) as usize;
            while let Some(&byte) = text.get(at) {
                let mut length = 1;
                match byte {
                    // Each level would search to the end again, so the limit must not wait for them.
                    _ if open.len() > MOST_OPEN_BRACKETS => return Err(self.too_deep()),
                    b'<' | b'[' | b'(' | b'{' => open.push(byte),
                    b'>' | b']' | b')' | b'}' => {
                        if !matches!(
                            (open.last(), byte),
                            (Some(b'<'), b'>') | (Some(b'['), b']') | (Some(b'('), b')') | (Some(b'{'), b'}')
                        ) {
                            return Err(unbalanced(open.last(), base + at as u32));
                        }
                        open.pop();
                        if open.is_empty() {
                            return Ok(base + at as u32 + 1);
                        }
                    }
                    b'-' if text.get(at + 1) == Some(&b'>') => length = 2,
                    b'"' => length = string_length(&text[at..]).0,
                    _ => {}
                }
                at += length;
            }
        }
        Err(unbalanced(open.last(), self.source.len()))
    }

    /// Reads the symbol's body and goes on after it. `None` where we have no definition, which may be an error.
    fn symbol_instance(&mut self, symbol: &Symbol<'s>, self_type: Option<Type>) -> Result<Option<Instance>> {
        let (is_type, first) =
            (symbol.token.kind == TokenKind::Bang, Lexer::new(self.source, symbol.body.start).token());
        let Some(dialect) = self.registry.dialect(symbol.dialect) else {
            self.seek(symbol.end);
            return if self.options.allow_unregistered {
                Ok(None)
            } else {
                Err(self.unregistered_symbol(symbol, self_type))
            };
        };
        let name = format!("{}.{}", dialect.name, if first.kind == TokenKind::Word { first.text() } else { "" });
        let def = if is_type { self.registry.type_def(&name) } else { self.registry.attr_def(&name) };
        let lists_all = if is_type { dialect.default_type_syntax } else { dialect.default_attr_syntax };
        let instance = match def {
            Some(def) if ParamSyntax::is_known(def) => {
                self.seek(first.end());
                let outer = self.custom_op.take();
                let instance = self.instance_at_this_level(def, self_type);
                self.custom_op = outer;
                match instance {
                    // One of its parameters has a syntax that we do not know.
                    Err(error) if error.code == Code::Unsupported => None,
                    instance => Some(instance?),
                }
            }
            None if is_type && let Some(message) = self.registry.unknown_type(dialect.name, first.text()) => {
                return Err(self.plain_error_at(first.span(), message));
            }
            None if lists_all && !dialect.allows_unknown_ops => {
                let specs = self.registry.library(dialect.name).into_iter().flat_map(|library| match is_type {
                    true => library.type_specs(dialect.name).collect::<Vec<_>>(),
                    false => library.attr_specs(dialect.name).collect(),
                });
                let near = nearest(first.text(), specs.map(|spec| spec.mnemonic));
                // A project may define more of them in files that it has not named.
                if dialect.place.is_none() || near.is_some() {
                    let what = if is_type { " type" } else { "attribute" };
                    let message = format!("unknown {what} `{}` in dialect `{}`", first.text(), dialect.name);
                    return Err(self.plain_error_at(first.span(), message).suggesting(first.span(), near));
                }
                None
            }
            _ => None,
        };
        self.seek(symbol.end);
        Ok(instance)
    }

    fn unregistered_symbol(&self, symbol: &Symbol<'s>, ty: Option<Type>) -> rilm_ir::Error {
        let (dialect, body) = (symbol.dialect, self.source.text(symbol.body));
        let what = match symbol.token.kind {
            TokenKind::Bang => format!("`!{dialect}<\"{body}\">` type"),
            _ => format!("#{dialect}<\"{body}\"> : '{}' attribute", ty.unwrap_or_else(Type::none)),
        };
        let advice = "If this is intended, please call allowUnregisteredDialects() on the MLIRContext, or use \
                      -allow-unregistered-dialect with the MLIR opt tool used";
        self.plain_error_at(symbol.token.span(), format!("{what} created with unregistered dialect. {advice}"))
            .with_code(Code::UnknownDialect)
    }
}

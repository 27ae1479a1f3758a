//! The top level of a file: ops, aliases and resources.

use rilm_ir::limits::MAX_ALIAS_EXPANSION;
use rilm_ir::{Attr, AttrKind, BlockId, Code, Diagnostic, Module, OpId, RegionId, ResourceGroup, Result};

use super::ahead::Ahead;
use super::{Parser, Reusable};
use crate::tables::Tables;
use crate::{Alias, Notice, Options, Registry, Source, TokenKind};

pub(crate) struct Parsed {
    pub module: Module,
    pub tables: Tables,
    pub errors: Vec<Diagnostic>,
    pub notices: Vec<Notice>,
    /// Parsing ended at an error, so the module is incomplete.
    pub stopped: bool,
    pub aliases_changed: bool,
    pub bytes_parsed: u32,
}

pub(crate) fn parse_file(
    registry: &'static Registry,
    source: &Source,
    options: Options,
    (module, tables, reusable): (Module, Tables, Option<Reusable>),
) -> Parsed {
    let (mut p, is_fresh) = (Parser::new(registry, source, options, module, tables), reusable.is_none());
    match reusable {
        Some(reusable) => p.reusable = reusable,
        None => p.ahead = Ahead::for_whole(source),
    }
    p.module.resources.clear();
    p.module.external_resources.clear();
    let (region, block) = p.module.create_body(&[]);
    let root = p.top_level(block).and_then(|()| p.check_labels(region)).and_then(|()| p.root(region, block));
    let stopped = root.is_err();
    let root = root.unwrap_or_else(|error| {
        p.errors.push(*error);
        p.errors.append(&mut p.follow_ups);
        p.implicit_module(region)
    });
    p.module.set_root(root);
    p.reusable.discard(&mut p.module);
    Parsed {
        stopped,
        aliases_changed: p.tables.aliases.finish(),
        bytes_parsed: source.len() - if is_fresh { 0 } else { p.reusable.bytes_skipped },
        module: p.module,
        tables: p.tables,
        errors: p.errors,
        notices: p.notices,
    }
}

impl Parser<'_> {
    fn top_level(&mut self, block: BlockId) -> Result {
        loop {
            let start = self.token;
            let read = match start.kind {
                TokenKind::Eof => return Ok(()),
                TokenKind::Hash | TokenKind::Bang if self.reuse_aliases() => Ok(()),
                TokenKind::Hash | TokenKind::Bang => self.alias_definition(),
                TokenKind::MetadataOpen => self.metadata(),
                _ => Ok(self.op(block)?),
            };
            if let Err(error) = read {
                self.report(error)?;
                self.seek(start.end());
                while !self.at_next_op() {
                    self.bump();
                }
            }
        }
    }

    fn root(&mut self, region: RegionId, block: BlockId) -> Result<OpId> {
        let body = self.module.block(block);
        let only = body.first().filter(|&first| Some(first) == body.last());
        match only.filter(|op| op.is("builtin.module") || !self.options.implicit_module).map(|op| op.id()) {
            Some(op) => {
                self.module.detach(op);
                Ok(op)
            }
            None if self.options.implicit_module => Ok(self.implicit_module(region)),
            None => {
                let message = format!(
                    "source must contain a single top-level operation, found: {}",
                    self.module.block(block).ops().count()
                );
                Err(self.plain_error_at(rilm_ir::Span::default(), message))
            }
        }
    }

    fn alias_definition(&mut self) -> Result {
        let (token, what) = (self.token, if self.at(TokenKind::Bang) { "type" } else { "attribute" });
        let name = self.tables.intern(token.text());
        if let Some(first) = self.tables.aliases.get(name) {
            let error = self.plain_error(format!("redefinition of {what} alias id '{}'", &token.text()[1..]));
            let error = error.with_code(Code::Redefinition);
            return Err(if self.is_recovering() {
                error.with_note(first.span, "previously defined here")
            } else {
                error
            });
        } else if token.bytes.contains(&b'.') {
            return Err(self.plain_error(format!("{what} names with a '.' are reserved for dialect-defined names")));
        }
        self.bump();
        (self.deepest, self.expansion) = (0, 0);
        let events = (self.irregularities, self.notices.len());
        let equal = self.span();
        let value =
            self.expect_in(TokenKind::Equal, &format!(" in {what} alias definition")).and_then(|()| match what {
                "type" => {
                    if self.eat_keyword("type") {
                        self.note_older(self.span_from(equal), "= type", "=", "=");
                    }
                    self.ty().map(Attr::of_type)
                }
                _ => self.attr(),
            });
        // Locations and debug information are graphs, which are printed as aliases again.
        let is_expanded =
            |value: &Attr| matches!(value.kind(), AttrKind::Array(_) | AttrKind::Dict(_) | AttrKind::Type(_));
        let is_expanded = value.as_ref().is_ok_and(is_expanded);
        if is_expanded && self.expansion > MAX_ALIAS_EXPANSION {
            let message = format!("the aliases in this one expand past the limit of {} MiB", MAX_ALIAS_EXPANSION >> 20);
            return Err(Diagnostic::error(Code::Limit, token.span(), message));
        }
        // An alias whose definition is broken is absent, and its uses fail in silence.
        let alias = Alias {
            value: value.as_ref().map_or_else(|_| Attr::absent(), Attr::clone),
            span: token.span(),
            end: self.previous_end,
            depth: self.deepest,
            printed_bytes: if is_expanded { self.expansion + (self.previous_end - token.start) } else { 0 },
            seen_bytes: if value.is_ok() && events == (self.irregularities, self.notices.len()) {
                self.seen_since(token.start)
            } else {
                0
            },
            next_token: self.token.start - token.start,
        };
        self.tables.aliases.define(name, alias);
        value.map(drop)
    }

    /// `{-# dialect_resources: { builtin: { name: "0x..." } } #-}`.
    fn metadata(&mut self) -> Result {
        self.bump();
        self.each_until(TokenKind::MetadataClose, |p| {
            let start = p.span();
            let key = p
                .optional_keyword()
                .ok_or_else(|| p.plain_error("expected identifier key in file metadata dictionary"))?;
            p.expect(TokenKind::Colon)?;
            if !matches!(key, "dialect_resources" | "external_resources") {
                return Err(p.plain_error_at(start, format!("unknown key '{key}' in file metadata dictionary")));
            }
            p.expect(TokenKind::LBrace)?;
            p.each_until(TokenKind::RBrace, |p| p.resource_group(key == "external_resources"))
        })
    }

    fn resource_group(&mut self, is_external: bool) -> Result {
        let start = self.span();
        let owner =
            self.optional_keyword().ok_or_else(|| self.plain_error("expected identifier key for 'resource' entry"))?;
        self.expect(TokenKind::Colon)?;
        self.expect(TokenKind::LBrace)?;
        if !is_external && !self.is_recovering() && self.registry.dialect(owner).is_none() {
            return Err(self.plain_error_at(start, format!("dialect '{owner}' is unknown")));
        }
        let mut group = ResourceGroup::new();
        self.each_until(TokenKind::RBrace, |p| {
            let key = p
                .optional_keyword_or_string()
                .ok_or_else(|| p.plain_error("expected identifier key for 'resource' entry"))?;
            p.expect(TokenKind::Colon)?;
            if !is_external && owner == "builtin" {
                p.check_blob(&key)?;
            }
            group.insert(key.into_owned(), p.lexer.share(p.token.bytes));
            p.bump();
            Ok(())
        })?;
        let groups = if is_external { &mut self.module.external_resources } else { &mut self.module.resources };
        groups.entry(owner.to_owned()).or_default().extend(group);
        Ok(())
    }

    /// A blob is hex, and starts with its alignment in four bytes. The rest is checked when it is decoded.
    fn check_blob(&self, key: &str) -> Result {
        let fail = |what: &str| {
            Err(self.plain_error_at(
                rilm_ir::Span::empty(self.token.start),
                format!("expected hex string blob for key '{key}'{what}"),
            ))
        };
        let digits = self.token.bytes.strip_prefix(b"\"0x").and_then(|digits| digits.strip_suffix(b"\""));
        let Some(digits) = digits.filter(|digits| digits.len() % 2 == 0) else { return fail("") };
        match const_hex::decode(&digits[..digits.len().min(8)]).map(<[u8; 4]>::try_from) {
            Err(_) => fail(""),
            Ok(Err(_)) => fail(" to encode alignment in first 4 bytes"),
            Ok(Ok(bytes)) => match u32::from_le_bytes(bytes) {
                alignment if alignment.count_ones() <= 1 => Ok(()),
                alignment => {
                    fail(&format!(" to encode alignment in first 4 bytes, but got non-power-of-2 value: {alignment}"))
                }
            },
        }
    }
}

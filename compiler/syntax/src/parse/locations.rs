//! Locations.

use rilm_ir::{Attr, Location, Result, Span};

use super::numbers::magnitude;
use super::{Delimiter, Parser};
use crate::{Name, TokenKind};

/// The `loc(...)` after an op or an argument.
#[derive(Clone)]
pub(super) enum TrailingLocation {
    Written(Attr),
    /// It may be defined further on, so the linker resolves it.
    Alias(Name, Span),
}

impl Parser<'_> {
    #[inline]
    pub(super) fn trailing_location(&mut self) -> Result<Option<TrailingLocation>> {
        if !self.eat_keyword("loc") {
            return Ok(None);
        }
        self.expect_in(TokenKind::LParen, " in location")?;
        let location = if self.at(TokenKind::Hash) && !self.token.bytes.contains(&b'.') {
            let token = self.bump();
            TrailingLocation::Alias(self.tables.intern(token.text()), token.span())
        } else {
            TrailingLocation::Written(self.location()?)
        };
        self.expect_in(TokenKind::RParen, " in location").map(|()| Some(location))
    }

    /// What stands inside `loc(...)`.
    pub fn location(&mut self) -> Result<Attr> {
        if self.at(TokenKind::Hash) {
            let attr = self.attr()?;
            let is_location = attr.as_location().is_some() || matches!(attr.kind(), rilm_ir::AttrKind::Opaque { .. });
            return if is_location {
                Ok(attr)
            } else {
                Err(self.plain_error(format!("expected location attribute, but got{attr}")))
            };
        }
        let location = self.nested(|p| match p.optional_keyword_of(&["unknown", "callsite", "fused"]) {
            Some("unknown") => Ok(Attr::location(Location::Unknown)),
            Some("callsite") => p.call_site_location(),
            Some(_) => p.fused_location(),
            None if p.at(TokenKind::String) => p.named_location().map(Attr::location),
            None => Err(p.wrong_token("expected location instance")),
        })?;
        Ok(location)
    }

    fn call_site_location(&mut self) -> Result<Attr> {
        self.expect_in(TokenKind::LParen, " in callsite location")?;
        let callee = self.location()?;
        if !self.eat_keyword("at") {
            return Err(self.wrong_token("expected 'at' in callsite location"));
        }
        let caller = self.location()?;
        self.expect_in(TokenKind::RParen, " in callsite location")?;
        Ok(Attr::location(Location::CallSite { callee, caller }))
    }

    /// Like MLIR, flattens nested ones, and drops repeated and unknown parts.
    fn fused_location(&mut self) -> Result<Attr> {
        let mut metadata = None;
        if self.eat(TokenKind::Less) {
            metadata = Some(self.attr()?);
            self.expect_in(TokenKind::Greater, " after fused location metadata")?;
        }
        let mut parts = indexmap::IndexSet::new();
        self.each_in_list(Delimiter::Square, " in fused location", |p| {
            let part = p.location()?;
            match part.as_location() {
                Some(Location::Unknown) => {}
                Some(Location::Fused { locations, metadata: inner }) if *inner == metadata => {
                    parts.extend(locations.iter().cloned())
                }
                _ => drop(parts.insert(part)),
            }
            Ok(())
        })?;
        if parts.is_empty() {
            parts.insert(Attr::location(Location::Unknown));
        }
        Ok(match metadata {
            None if parts.len() == 1 => parts[0].clone(),
            _ => Attr::location(Location::Fused { locations: parts.into_iter().collect(), metadata }),
        })
    }

    fn named_location(&mut self) -> Result<Location> {
        let name = Attr::string(self.bump().unquoted());
        if self.eat(TokenKind::Colon) {
            return self.file_location(name);
        }
        let mut child = None;
        if self.eat(TokenKind::LParen) {
            child = Some(self.location()?).filter(|child| child.as_location() != Some(&Location::Unknown));
            self.expect_in(TokenKind::RParen, " after child location of NameLoc")?;
        }
        Ok(Location::Name { name, child })
    }

    fn file_location(&mut self, name: Attr) -> Result<Location> {
        let number = |p: &mut Self, what: &str| {
            let value = magnitude::<u32>(p.token).filter(|_| p.eat(TokenKind::Integer));
            value.ok_or_else(|| p.wrong_token(format!("expected integer {what} number in FileLineColRange")))
        };
        let line = number(self, "line")?;
        if !self.eat(TokenKind::Colon) {
            return Ok(Location::File { name, start: (line, 0), end: (line, 0) });
        }
        let start = (line, number(self, "column")?);
        let mut end = start;
        if self.eat_keyword("to") {
            if self.at(TokenKind::Integer) {
                end.0 = number(self, "line")?;
            }
            self.expect_or(TokenKind::Colon, "expected either integer or `:` post `to` in FileLineColRange")?;
            end.1 = number(self, "column")?;
        }
        Ok(Location::File { name, start, end })
    }
}

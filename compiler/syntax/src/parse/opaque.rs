//! Reading past text that we cannot parse: an op of unknown syntax, or the rest of one with an error.

use rilm_ir::{BlockId, Damage, InsertPoint, NewOp, OpKind, Place, Result, Span, Type};

use super::{Argument, OpState, Parser};
use crate::TokenKind::{
    Arrow, Bang, Caret, Colon, Comma, Eof, Equal, Hash, Integer, LBrace, LParen, LSquare, MetadataOpen, Percent,
    RBrace, RParen, RSquare, String, Word,
};
use crate::{Token, TokenKind};

fn is_dotted(token: Token<'_>) -> bool {
    matches!(token.kind, Word | String) && token.bytes.contains(&b'.')
}

impl<'s> Parser<'s> {
    pub(super) fn opaque_op(
        &mut self,
        name: &str,
        default_dialect: Option<&'static str>,
        state: &mut OpState,
    ) -> Result {
        state.def = self.registry.unknown_op(name, OpKind::Opaque);
        state.attrs.extend(self.leading_symbol().map(|name| rilm_ir::NamedAttr::new("sym_name", name)));
        self.skip_op(state, default_dialect, true)
    }

    /// The symbol that an op without results may define: `@name` after at most two keywords.
    fn leading_symbol(&self) -> Option<rilm_ir::Attr> {
        let tokens = std::iter::once(self.token).chain(self.look_ahead()).take(3);
        let name = tokens.take_while(|token| token.indent.is_none()).find(|token| token.kind != Word)?;
        (name.kind == TokenKind::At).then(|| rilm_ir::Attr::string(name.unquoted()))
    }

    /// Goes back to the op's name or the end of its last region, and reads the rest as if the op were unknown.
    pub(super) fn skip_broken_op(&mut self, state: &mut OpState) -> Result {
        if state.name_span.is_empty() {
            self.seek(state.result_names.last().map_or(self.op_start, |(name, _)| name.span.end));
            if self.token.start == self.op_start {
                self.bump();
            }
        } else if self.region_end > state.name_span.end {
            state.operands.retain(|(operand, _)| operand.span.end <= self.region_end);
            self.seek(self.region_end);
        } else {
            self.seek(state.name_span.end);
            state.operands.clear();
        }
        state.operands.iter_mut().for_each(|(_, ty)| *ty = Type::wildcard());
        state.attrs.sort_by_key(|attr| attr.name);
        state.attrs.dedup_by_key(|attr| attr.name);
        let spec = state.def.spec;
        self.skip_op(
            state,
            Some(spec.default_dialect.unwrap_or("")).filter(|_| state.def.is_registered()),
            !state.def.is_registered(),
        )
    }

    /// Reads by balanced brackets up to the next op. `%names` become operands, and braces that hold ops regions.
    fn skip_op(&mut self, state: &mut OpState, default_dialect: Option<&'static str>, is_unknown: bool) -> Result {
        let (mut depth, mut braces, mut previous) = (0u32, 0u32, Word);
        loop {
            let kind = self.token.kind;
            let continues =
                matches!(previous, Comma | Colon | Arrow | Equal) && self.token.indent > self.surroundings.indent;
            let ends = match kind {
                Eof | MetadataOpen => true,
                RBrace => braces == 0 && (is_unknown || !self.is_surplus_brace()),
                _ => self.token.indent.is_some() && !continues && self.starts_op(depth),
            };
            if ends {
                return Ok(());
            }
            previous = kind;
            match kind {
                LBrace if self.opens_region() => {
                    let outer = self.surroundings;
                    self.surroundings.default_dialect = default_dialect.unwrap_or("");
                    self.surroundings.in_opaque_op = is_unknown;
                    let read = self.region(state, &[]);
                    self.surroundings = outer;
                    read?;
                    previous = RBrace;
                    continue;
                }
                Percent => {
                    let mut operand = self.value_name()?;
                    if self.at(Hash) && self.token.start == self.previous_end {
                        operand.number = self.bump().text()[1..].parse().unwrap_or(0);
                    }
                    state.operand(operand, Type::wildcard());
                    continue;
                }
                LParen | LSquare => depth += 1,
                RParen | RSquare => depth = depth.saturating_sub(1),
                LBrace => (depth, braces) = (depth + 1, braces + 1),
                RBrace => (depth, braces) = (depth.saturating_sub(1), braces.saturating_sub(1)),
                _ => {}
            }
            self.bump();
        }
    }

    /// Whether the next token, the first of its line, starts an op, a block or an alias. Inside `depth` open
    /// brackets it does so only if they were left open by mistake, which the indentation tells.
    pub(super) fn starts_op(&mut self, depth: u32) -> bool {
        if depth > 0 && self.token.indent > self.surroundings.indent {
            return false;
        }
        let next = self.peek();
        match self.token.kind {
            Percent => {
                self.name_after_results().is_some_and(|name| is_dotted(name) || (depth == 0 && name.kind == Word))
            }
            Word if is_dotted(self.token) => !matches!(next.kind, Equal | Comma) && (depth == 0 || next.kind != RBrace),
            Word => {
                next.kind != Equal
                    && (self.find_op(self.token.text()).is_some()
                        || matches!(self.token.text(), "return" | "func" | "module"))
                    && (next.kind != LParen || self.token.indent <= self.surroundings.indent)
            }
            String => next.kind == LParen && is_dotted(self.token),
            Hash | Bang => next.kind == Equal,
            Caret => next.kind == Colon || (next.kind == LParen && self.token.indent <= self.surroundings.indent),
            _ => false,
        }
    }

    pub(super) fn at_next_op(&mut self) -> bool {
        self.at(Eof) || (self.token.indent.is_some() && self.starts_op(0))
    }

    /// The token after `%a, %b:2 =`, if that is next.
    fn name_after_results(&self) -> Option<Token<'s>> {
        let mut ahead = self.look_ahead();
        let end =
            ahead.find(|token| token.indent.is_some() || !matches!(token.kind, Percent | Comma | Colon | Integer))?;
        ahead.next().filter(|_| end.kind == Equal)
    }

    /// Whether the `{` that is next holds ops, and not attributes or something else.
    fn opens_region(&self) -> bool {
        let mut ahead = self.look_ahead();
        let (Some(first), Some(second)) = (ahead.next(), ahead.next()) else { return false };
        match first.kind {
            Caret => true,
            Percent => {
                let mut rest = std::iter::once(second)
                    .chain(ahead)
                    .skip_while(|token| matches!(token.kind, Percent | Comma | Colon | Integer));
                rest.next().is_some_and(|token| token.kind == Equal)
                    && rest.next().is_some_and(|token| matches!(token.kind, Word | String))
            }
            Word if is_dotted(first) || first.indent.is_some() => {
                !matches!(second.kind, Equal | Comma | Colon | RBrace)
            }
            String => second.kind == LParen,
            _ => false,
        }
    }

    /// Gives the block an argument of unknown type for each name that its header has left, and marks it as broken.
    pub(super) fn skip_broken_header(&mut self, block: BlockId, from: u32) {
        let mut known = self.module.block(block).args().len();
        self.seek(from);
        while !self.at(RBrace) && !self.at_next_op() {
            match self.at(Percent).then(|| self.value_name()) {
                Some(Ok(name)) if known == 0 => self.add_argument(block, &Argument::new(name, Type::wildcard())),
                Some(_) => known -= 1,
                None => _ = self.bump(),
            }
        }
        let span = Span::new(from, self.previous_end);
        let marker = self.module.create_op(NewOp {
            def: self.registry.unknown_op("", OpKind::Opaque),
            operands: &[],
            result_types: &[],
            attrs: &[],
            regions: &[],
            successors: &[],
            place: Place { whole: span, name: span },
            location: None,
        });
        self.module.set_damage(marker, Damage::Broken);
        self.module.insert(InsertPoint::End(block), marker);
    }
}

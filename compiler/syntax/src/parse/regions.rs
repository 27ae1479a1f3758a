//! Regions and blocks.

use indexmap::IndexMap;
use rilm_ir::{
    BlockId, Builder, Catalog, Code, Damage, Flag, InsertPoint, NewOp, OpKind, Place, RegionId, Result, Span,
};
use rustc_hash::FxBuildHasher;

use super::locations::TrailingLocation;
use super::{Argument, Delimiter, OpState, Parser};
use crate::TokenKind;
use crate::tables::{Definition, store};

pub(super) struct Label {
    block: BlockId,
    /// Where it was first used, while it is not yet defined.
    undefined_at: Option<Span>,
}

/// The named blocks of the current region.
pub(super) type Labels<'s> = IndexMap<&'s str, Label, FxBuildHasher>;

impl<'s> Parser<'s> {
    /// Reads `{ ... }` and adds it to the op's regions. The entry block gets `arguments`.
    pub fn region(&mut self, state: &mut OpState, arguments: &[Argument]) -> Result<RegionId> {
        let region = self.empty_region(state);
        self.surroundings.owner = std::ptr::from_ref(state.def).addr();
        self.region_into(region, arguments).map(|()| region)
    }

    pub fn optional_region(&mut self, state: &mut OpState, arguments: &[Argument]) -> Result<Option<RegionId>> {
        (self.at(TokenKind::LBrace) || self.lacks_opening_brace()).then(|| self.region(state, arguments)).transpose()
    }

    /// Adds a region without blocks to the op.
    pub fn empty_region(&mut self, state: &mut OpState) -> RegionId {
        let region = self.module.create_region();
        state.regions.push(region);
        region
    }

    /// Reads `{ ... }` into an empty region, for an op whose regions are not written in their order.
    pub fn region_into(&mut self, region: RegionId, arguments: &[Argument]) -> Result {
        if let Err(error) = self.expect_in(TokenKind::LBrace, " to begin a region") {
            if !self.lacks_opening_brace() {
                return Err(error);
            }
            self.missing_braces.iter_mut().for_each(|missing| *missing += 1);
            self.report(error)?;
        }
        let (labels, custom_op) = (std::mem::take(&mut self.blocks), self.custom_op.take());
        let mut read = Ok(());
        if !arguments.is_empty() || !self.eat(TokenKind::RBrace) {
            read = self.nested(|p| p.region_body(region, arguments));
        }
        (self.blocks, self.custom_op, self.region_end) = (labels, custom_op, self.previous_end);
        read
    }

    fn region_body(&mut self, region: RegionId, arguments: &[Argument]) -> Result {
        let has_names = arguments.first().is_some_and(|argument| argument.name.is_some());
        let mut block = self.module.create_block(&[]);
        self.module.append_block(region, block);
        if has_names {
            arguments.iter().for_each(|argument| self.add_argument(block, argument));
        }
        if has_names && self.at(TokenKind::Caret) {
            self.report(self.plain_error("invalid block name in region with named arguments"))?;
        }
        let mut is_first = true;
        let mut is_indented = false;
        loop {
            let kind = self.token.kind;
            match kind {
                _ if is_indented && self.lacks_closing_brace() => {
                    let error = self.wrong_token("expected '}' to end the region");
                    self.report(error.with_note(Span::empty(self.op_start), "the region belongs to this op"))?;
                    break;
                }
                TokenKind::RBrace => {
                    self.bump();
                    break;
                }
                TokenKind::Eof if self.is_recovering() => {
                    self.report(self.wrong_token("expected operation name in quotes").with_help("a '}' is missing"))?;
                    break;
                }
                TokenKind::Caret => block = self.block_header(region, is_first.then_some(block))?,
                _ => {
                    is_indented |= self.token.indent > self.surroundings.indent && self.is_recovering();
                    self.op(block)?;
                }
            }
            is_first = false;
        }
        self.check_labels(region)
    }

    /// Whether the indentation says that the region has ended, in a text that has too few closing braces.
    #[inline]
    fn lacks_closing_brace(&mut self) -> bool {
        let (Some(indent), Some(own)) = (self.token.indent, self.surroundings.indent) else { return false };
        let is_outside = match self.token.kind {
            TokenKind::RBrace | TokenKind::Caret => indent < own,
            TokenKind::Eof => false,
            // Where the brace was taken from the start of a line, what follows it is left one column or two in.
            TokenKind::Percent | TokenKind::String => indent <= own,
            _ => indent <= own + 1 && (indent <= own || !self.starts_op(0)),
        };
        if !is_outside {
            return false;
        }
        let missing = self.missing_braces();
        let is_lacking = missing > 0 && !self.is_stray_line(own);
        self.missing_braces = Some(missing - i64::from(is_lacking));
        is_lacking
    }

    /// Whether the line that is next merely lacks its indentation: it opens nothing, and the body goes on after it.
    fn is_stray_line(&self, own_indent: u16) -> bool {
        use TokenKind::{Caret, Eof, Equal, LBrace, LParen, Percent, RBrace, RParen};
        if matches!(self.token.kind, RBrace | Caret) {
            return false;
        }
        let mut tokens = self.look_ahead().peekable();
        let line = std::iter::from_fn(|| tokens.next_if(|token| token.indent.is_none() && token.kind != Eof));
        let opened = line.map(|token| match token.kind {
            LBrace | LParen => 1,
            RBrace | RParen => -1,
            _ => 0,
        });
        opened.sum::<i64>() == 0
            && tokens.next().is_some_and(|first| first.kind == Percent && first.indent > Some(own_indent))
            && tokens.next().is_some_and(|second| second.kind == Equal)
    }

    /// Whether the indentation says that a region starts here, in a text that has too few opening braces.
    fn lacks_opening_brace(&mut self) -> bool {
        let (Some(indent), Some(own)) = (self.token.indent, self.surroundings.indent) else { return false };
        self.is_recovering() && (indent > own || self.at(TokenKind::Caret)) && self.missing_braces() < 0
    }

    /// Whether the `}` that is next, within a line, is one whose `{` is missing. If so, it is counted as placed.
    pub(super) fn is_surplus_brace(&mut self) -> bool {
        let is_surplus = self.token.indent.is_none() && self.missing_braces() < 0;
        self.missing_braces.iter_mut().for_each(|missing| *missing += i64::from(is_surplus));
        is_surplus
    }

    fn missing_braces(&mut self) -> i64 {
        self.irregularities += 1;
        *self.missing_braces.get_or_insert_with(|| self.source.unclosed_braces())
    }

    pub(super) fn check_labels(&mut self, region: RegionId) -> Result {
        let undefined: Vec<_> = self.blocks.values().filter_map(|label| label.undefined_at).collect();
        if undefined.is_empty() {
            return Ok(());
        }
        let branches =
            self.module.region(region).ops().filter(|op| op.successors().any(|block| block.region().is_none()));
        for branch in branches.map(|op| op.id()).collect::<Vec<_>>() {
            self.module.set_damage(branch, Damage::Broken);
        }
        undefined.into_iter().try_for_each(|span| {
            let defined = self.blocks.iter().filter(|(_, label)| label.undefined_at.is_none()).map(|(name, _)| *name);
            let near = self.similar_name(&self.source.text(span), defined);
            let error = self.plain_error_at(span, "reference to an undefined block").with_code(Code::UndefinedName);
            self.report(error.suggesting(span, near))
        })
    }

    /// `^name(arguments):`. It names `entry` if that is given.
    fn block_header(&mut self, region: RegionId, entry: Option<BlockId>) -> Result<BlockId> {
        let name = self.bump();
        let label = self.blocks.get_mut(name.text());
        let is_repeated = label.as_ref().is_some_and(|label| label.undefined_at.is_none());
        let awaited = label.filter(|_| !is_repeated).map(|label| label.block);
        let block = entry.or(awaited).unwrap_or_else(|| self.module.create_block(&[]));
        if entry.is_none() {
            self.module.append_block(region, block);
        }
        if is_repeated {
            let error = self.plain_error_at(name.span(), format!("redefinition of block '{}'", name.text()));
            self.report(error.with_code(Code::Redefinition))?;
        } else {
            self.blocks.insert(name.text(), Label { block, undefined_at: None });
        }
        store(&mut self.tables.labels, block.index(), Some(name.span().shifted(self.op_start.wrapping_neg())));
        let header = self.each_in_list(Delimiter::OptionalParen, "", |p| {
            let name = p.value_name()?;
            p.expect_in(TokenKind::Colon, " and type for SSA operand")?;
            let mut argument = Argument::new(name, p.ty()?);
            p.argument_location(&mut argument)?;
            p.add_argument(block, &argument);
            Ok(())
        });
        if let Err(error) = header.and_then(|()| self.expect_in(TokenKind::Colon, " after block name")) {
            self.report(error)?;
            self.skip_broken_header(block, name.end());
        }
        Ok(block)
    }

    pub(super) fn add_argument(&mut self, block: BlockId, argument: &Argument) {
        let value = self.module.add_argument(block, argument.ty);
        let relative = |span: Span| span.shifted(self.op_start.wrapping_neg());
        if let Some(name) = argument.name {
            let definition = Definition { name: name.name, count: 1, span: relative(name.span) };
            store(&mut self.tables.definitions, value.index(), Some(definition));
        }
        match &argument.location {
            Some(TrailingLocation::Written(location)) => self.module.set_argument_location(value, location.clone()),
            Some(TrailingLocation::Alias(name, span)) => {
                self.tables.argument_location_aliases.insert(value, (*name, relative(*span)));
            }
            None => {}
        }
    }

    /// `^name`.
    pub fn successor(&mut self) -> Result<BlockId> {
        let token = self.token;
        self.expecting(|| [super::Expected::Block]);
        self.expect_or(TokenKind::Caret, "expected block name")?;
        let module = &mut self.module;
        let awaited = || Label { block: module.create_block(&[]), undefined_at: Some(token.span()) };
        Ok(self.blocks.entry(token.text()).or_insert_with(awaited).block)
    }

    /// Ends the region's last block with the op's implicit terminator unless it has one, making the block if need be.
    pub fn ensure_terminator(&mut self, state: &OpState, region: RegionId) {
        let block = self.ensure_block(region);
        let may_end = |last: rilm_ir::Op<'_>| {
            last.has(Flag::Terminator) || last.damage() == Damage::Broken || last.def().kind == OpKind::Opaque
        };
        if let Some(name) = state.def.spec.implicit_terminator()
            && !self.module.block(block).last().is_some_and(may_end)
        {
            let declared = self.registry.op(name).into_iter().flat_map(|def| &def.spec.regions);
            let regions: Vec<_> =
                declared.filter(|region| !region.variadic).map(|_| self.module.create_body(&[]).0).collect();
            let mut builder = self.builder(state, block);
            regions.into_iter().fold(builder.op(name), |op, region| op.region(region)).insert();
        }
    }

    /// The region's last block, which is made if there is none.
    pub fn ensure_block(&mut self, region: RegionId) -> BlockId {
        let last = self.module.region(region).blocks().next_back().map(|block| block.id());
        last.unwrap_or_else(|| {
            let block = self.module.create_block(&[]);
            self.module.append_block(region, block);
            block
        })
    }

    /// Appends ops that the text leaves out to a block of the op. They have the place of its name.
    pub fn builder(&mut self, state: &OpState, block: BlockId) -> Builder<'_> {
        Builder::placed(
            &mut self.module,
            InsertPoint::End(block),
            Place { whole: state.name_span, name: state.name_span },
        )
    }

    /// Makes the op that holds the ops of a file.
    pub(super) fn implicit_module(&mut self, region: RegionId) -> rilm_ir::OpId {
        self.module.create_op(NewOp {
            def: self.registry.op("builtin.module").expect("the builtin dialect is always there"),
            operands: &[],
            result_types: &[],
            attrs: &[],
            regions: &[region],
            successors: &[],
            place: Place { whole: self.source.span(), name: Span::default() },
            location: None,
        })
    }
}

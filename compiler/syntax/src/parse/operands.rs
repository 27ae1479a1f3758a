//! Operands and arguments as written, and the op that a parse hook fills in.

use std::cell::RefCell;

use rilm_ir::{Attr, BlockId, NamedAttr, OPERAND_SEGMENTS, OpDef, RegionId, Result, Span, Type, find_attr};
use rustc_hash::FxHashMap;

use super::locations::TrailingLocation;
use super::{Delimiter, Expected, Parser};
use crate::{Name, TokenKind};

/// `%name` or `%name#1`.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub(super) name: Name,
    pub(super) number: u32,
    pub span: Span,
}

impl Operand {
    pub fn is_same_value(self, other: Operand) -> bool {
        (self.name, self.number) == (other.name, other.number)
    }
}

/// An argument of a region's entry block that the op's own syntax declares.
#[derive(Clone)]
pub struct Argument {
    /// `None` for one that has no name in the text.
    pub name: Option<Operand>,
    /// Must be set before the region is read, if the text did not give it.
    pub ty: Type,
    pub attrs: Vec<NamedAttr>,
    pub(super) location: Option<TrailingLocation>,
}

impl Argument {
    pub fn new(name: impl Into<Option<Operand>>, ty: Type) -> Argument {
        Argument { name: name.into(), ty, attrs: Vec::new(), location: None }
    }
}

/// The op that is being read.
pub struct OpState {
    pub def: &'static OpDef,
    pub name_span: Span,
    /// Each with the type that the text gives it, which the linker checks.
    pub operands: Vec<(Operand, Type)>,
    pub result_types: Vec<Type>,
    pub attrs: Vec<NamedAttr>,
    pub regions: Vec<RegionId>,
    pub successors: Vec<BlockId>,
    /// The names before the `=`, each with how many results it stands for.
    pub(super) result_names: Vec<(Operand, u32)>,
}

impl OpState {
    /// Forgets all that follows the op's name.
    pub(super) fn clear_body(&mut self) {
        self.operands.clear();
        self.result_types.clear();
        self.attrs.clear();
        self.regions.clear();
        self.successors.clear();
    }

    pub fn operand(&mut self, operand: Operand, ty: Type) {
        self.operands.push((operand, ty));
    }

    /// Adds operands that all have one type.
    pub fn operands_of(&mut self, operands: &[Operand], ty: Type) {
        self.operands.extend(operands.iter().map(|&operand| (operand, ty)));
    }

    /// How many results the text names.
    pub fn named_results(&self) -> usize {
        self.result_names.iter().map(|&(_, count)| count as usize).sum()
    }

    pub fn attr(&self, name: &str) -> Option<&Attr> {
        find_attr(&self.attrs, name)
    }

    /// Sets the attribute, in place of any that has the name.
    pub fn set_attr(&mut self, name: &'static str, value: Attr) {
        self.take_attr(name);
        self.attrs.push(NamedAttr::new(name, value));
    }

    pub fn take_attr(&mut self, name: &str) -> Option<Attr> {
        Some(self.attrs.remove(self.attrs.iter().position(|attr| attr.name == name)?).value)
    }

    pub fn set_segment_sizes(&mut self, sizes: &[usize]) {
        thread_local! {
            /// Few lists of sizes occur, and each occurs often.
            static KNOWN: RefCell<FxHashMap<Box<[usize]>, Attr>> = RefCell::default();
        }
        let attr = KNOWN.with_borrow_mut(|known| {
            let make = || Attr::i32_array(sizes.iter().map(|&size| size as i64));
            known.get(sizes).cloned().unwrap_or_else(|| known.entry(sizes.into()).or_insert_with(make).clone())
        });
        self.set_attr(OPERAND_SEGMENTS, attr);
    }
}

impl Parser<'_> {
    pub fn operand(&mut self) -> Result<Operand> {
        self.expecting(|| [Expected::Value]);
        let mut operand = self.value_name()?;
        if self.at(TokenKind::Hash) {
            operand.number =
                self.token.text()[1..].parse().map_err(|_| self.plain_error("invalid SSA value result number"))?;
            self.bump();
        }
        Ok(operand)
    }

    #[inline]
    pub(super) fn value_name(&mut self) -> Result<Operand> {
        let token = self.token;
        self.expect_or(TokenKind::Percent, "expected SSA operand")?;
        Ok(Operand { name: self.tables.intern(token.text()), number: 0, span: token.span() })
    }

    pub fn optional_operand(&mut self) -> Result<Option<Operand>> {
        self.expecting(|| [Expected::Value]);
        self.at(TokenKind::Percent).then(|| self.operand()).transpose()
    }

    /// Passes each operand of a list to `each`. Without brackets the list may be empty.
    pub fn each_operand(&mut self, delimiter: Delimiter, mut each: impl FnMut(Operand)) -> Result {
        if delimiter == Delimiter::None && !self.at(TokenKind::Percent) {
            self.expecting(|| [Expected::Value]);
            return Ok(());
        }
        self.each_in_list(delimiter, " in operand list", |p| p.operand().map(&mut each))
    }

    pub fn operand_list(&mut self, delimiter: Delimiter) -> Result<Vec<Operand>> {
        let mut operands = Vec::new();
        self.each_operand(delimiter, |operand| operands.push(operand))?;
        Ok(operands)
    }

    pub fn operand_list_of(&mut self, count: usize, delimiter: Delimiter) -> Result<Vec<Operand>> {
        if delimiter == Delimiter::None && count > 0 && !self.at(TokenKind::Percent) {
            let is_bracket = self.at(TokenKind::LParen) || self.at(TokenKind::LSquare);
            return Err(if is_bracket {
                self.plain_error("unexpected delimiter")
            } else {
                self.wrong_token("expected operand")
            });
        }
        let (start, operands) = (self.span(), self.operand_list(delimiter)?);
        if operands.len() == count {
            Ok(operands)
        } else {
            Err(self.error_at(start, format!("expected {count} operands")))
        }
    }

    /// Adds the operands to the op, each with its type. If the counts differ, the error is at `span`.
    pub fn resolve(&self, state: &mut OpState, operands: &[Operand], types: &[Type], span: Span) -> Result {
        if operands.len() != types.len() {
            return Err(self.wrong_type_count(span, operands.len(), types.len()));
        }
        state.operands.extend(operands.iter().copied().zip(types.iter().copied()));
        Ok(())
    }

    #[cold]
    pub fn wrong_type_count(&self, span: Span, operands: usize, types: usize) -> rilm_ir::Error {
        self.error_at(
            span,
            format!("number of operands and types do not match: got {operands} operands and {types} types"),
        )
    }

    /// `%name`, then `: type` and `{attributes}` where they are asked for, then any location.
    pub fn argument(&mut self, with_type: bool, with_attrs: bool) -> Result<Argument> {
        let name = self.value_name()?;
        if self.at(TokenKind::Hash) {
            return Err(self.plain_error("result number not allowed in argument list"));
        }
        let mut argument = Argument::new(name, if with_type { self.colon_type()? } else { Type::wildcard() });
        if with_attrs {
            self.optional_dict(&mut argument.attrs)?;
        }
        self.argument_location(&mut argument).map(|()| argument)
    }

    /// Reads any `loc(...)` into the argument.
    pub fn argument_location(&mut self, argument: &mut Argument) -> Result {
        argument.location = self.trailing_location()?;
        Ok(())
    }

    pub fn argument_list(&mut self, delimiter: Delimiter, with_types: bool, with_attrs: bool) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        if delimiter != Delimiter::None || self.at(TokenKind::Percent) {
            self.each_in_list(delimiter, " in argument list", |p| {
                p.argument(with_types, with_attrs).map(|arg| arguments.push(arg))
            })?;
        }
        Ok(arguments)
    }

    /// `(%a = %x, %b = %y)`, if that is next.
    pub fn optional_assignment_list(&mut self) -> Result<Option<(Vec<Argument>, Vec<Operand>)>> {
        let assignment = |p: &mut Self| {
            let argument = p.argument(false, false)?;
            p.expect(TokenKind::Equal)?;
            Ok((argument, p.operand()?))
        };
        self.at(TokenKind::LParen).then(|| Ok(self.list(Delimiter::Paren, assignment)?.into_iter().unzip())).transpose()
    }

    pub fn assignment_list(&mut self) -> Result<(Vec<Argument>, Vec<Operand>)> {
        self.optional_assignment_list()?.ok_or_else(|| self.error("expected '('"))
    }

    /// `^block` or `^block(%a, %b : i32, i32)`.
    pub fn successor_with_operands(&mut self) -> Result<(BlockId, Vec<(Operand, Type)>)> {
        let block = self.successor()?;
        if !self.eat(TokenKind::LParen) {
            return Ok((block, Vec::new()));
        }
        let (operands, mut types) = (self.operand_list(Delimiter::None)?, Vec::new());
        if !operands.is_empty() {
            self.expect_in(TokenKind::Colon, " in operand list")?;
            types = self.type_list()?;
        }
        if operands.len() != types.len() {
            return Err(self.plain_error(format!("expected {} types to match operand list", operands.len())));
        }
        self.expect(TokenKind::RParen).map(|()| (block, operands.into_iter().zip(types).collect()))
    }
}

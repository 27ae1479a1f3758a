//! `custom<Name>(...)`: a part of a format that a dialect reads and prints in Rust.
//!
//! A hook names the directive's arguments by their positions. For `custom<Bound>($value, type($value), $step)`:
//!
//! ```text
//! hooks.directive("Bound", Directive::new(parse_bound, print_bound));
//!
//! fn parse_bound(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
//!     slots.add_operands(0, [p.operand()?]);
//!     slots.add_types(1, [p.colon_type()?]);
//!     slots.set_attr(2, p.optional_attr()?);
//!     Ok(())
//! }
//!
//! fn print_bound(p: &mut Printer<'_>, parts: Parts<'_>) {
//!     p.values_with_types(parts.values(0));
//!     ...
//! }
//! ```
//!
//! `ref(...)` is the same slot as what it refers to. The space before a directive is printed for it. A directive that
//! opens an optional group counts as present if it consumed any token.

use rilm_ir::print::AttrPrinter;
use rilm_ir::{Attr, Block, BlockId, NamedAttr, Op, Region, RegionId, Result, Span, Type, Values};
pub use rilm_ods::format::Argument as Slot;
use rilm_ods::format::ParamArgument;

use super::OpFormat;
use super::op_parse::Gathered;
use super::op_print::{operand_lists, regions, successors, typed_values};
use crate::{OpState, Operand, Parser, Printer};

/// A directive in an op's format.
#[derive(Clone, Copy)]
pub struct Directive {
    pub(super) parse: fn(&mut Parser<'_>, &mut Slots<'_>) -> Result,
    pub(super) print: fn(&mut Printer<'_>, Parts<'_>),
    pub(super) fits: Option<fn(&[Slot]) -> bool>,
}

impl Directive {
    pub fn new(parse: fn(&mut Parser<'_>, &mut Slots<'_>) -> Result, print: fn(&mut Printer<'_>, Parts<'_>)) -> Self {
        Self { parse, print, fits: None }
    }

    /// Lets a project's own ops use it where their arguments pass the test. Without this, a project's directive of
    /// the same name is taken to be another one.
    pub fn public(self, fits: fn(&[Slot]) -> bool) -> Self {
        Self { fits: Some(fits), ..self }
    }
}

/// Where a directive puts what it reads. Asking a slot for another kind of thing than it holds is a fault of the hook.
pub struct Slots<'a> {
    /// `attr-dict` is `state.attrs`. Operands, types and the attributes of slots reach the state only at the end.
    pub state: &'a mut OpState,
    /// What each slot is, for a directive that formats use in several ways.
    pub kinds: &'static [Slot],
    pub(super) gathered: &'a mut Gathered,
}

#[cold]
fn mismatch(slot: Slot, wanted: &str) -> ! {
    panic!("a directive's argument {slot:?} is no {wanted}")
}

macro_rules! kind {
    ($self:ident[$slot:ident] is $kind:ident) => {
        match $self.kinds[$slot] {
            Slot::$kind(inner) => inner,
            other => mismatch(other, stringify!($kind)),
        }
    };
}

impl Slots<'_> {
    /// The op's name, where many of MLIR's errors are.
    pub fn name_span(&self) -> Span {
        self.state.name_span
    }

    pub fn add_operands(&mut self, slot: usize, operands: impl IntoIterator<Item = Operand>) {
        let group = kind!(self[slot] is Operands);
        self.gathered.operands.extend(operands.into_iter().map(|operand| (group, operand)));
    }

    /// Adds one list of a variadic of variadics.
    pub fn add_operand_list(&mut self, slot: usize, operands: &[Operand]) {
        self.add_operands(slot, operands.iter().copied());
        self.gathered.list_sizes.push((kind!(self[slot] is Operands), operands.len()));
    }

    pub fn operands(&self, slot: usize) -> Vec<Operand> {
        self.gathered.operands_of(kind!(self[slot] is Operands)).collect()
    }

    /// For a variadic of variadics, the types of all its lists go here one after the other.
    pub fn add_types(&mut self, slot: usize, types: impl IntoIterator<Item = Type>) {
        let of = kind!(self[slot] is Types);
        self.gathered.types.extend(types.into_iter().map(|ty| (of, ty)));
    }

    pub fn types(&self, slot: usize) -> Vec<Type> {
        self.gathered.types_of(kind!(self[slot] is Types)).collect()
    }

    /// The first type in the slot.
    pub fn ty(&self, slot: usize) -> Option<Type> {
        self.gathered.types_of(kind!(self[slot] is Types)).next()
    }

    /// `None` leaves the attribute or property unset.
    pub fn set_attr(&mut self, slot: usize, value: impl Into<Option<Attr>>) {
        let index = kind!(self[slot] is Attr);
        self.gathered.attrs.retain(|(other, _)| *other != index);
        self.gathered.attrs.extend(value.into().map(|value| (index, value)));
    }

    pub fn attr(&self, slot: usize) -> Option<&Attr> {
        self.gathered.attr(kind!(self[slot] is Attr))
    }

    /// The region to read with [`Parser::region_into`]. For a variadic one, each call adds another.
    pub fn region(&mut self, p: &mut Parser<'_>, slot: usize) -> RegionId {
        super::op_parse::next_region(p, self.state, kind!(self[slot] is Regions))
    }

    pub fn add_successor(&mut self, slot: usize, block: BlockId) {
        self.gathered.successors.push((kind!(self[slot] is Successors), block));
    }

    /// The C++ expression that the format passes as a string.
    pub fn text(&self, slot: usize) -> &'static str {
        kind!(self[slot] is Text)
    }
}

/// What a directive prints.
#[derive(Clone, Copy)]
pub struct Parts<'m> {
    pub op: Op<'m>,
    /// What each slot is, for a directive that formats use in several ways.
    pub kinds: &'static [Slot],
    pub(super) format: &'m OpFormat,
}

impl<'m> Parts<'m> {
    /// The operands in the slot, or the values whose types are in it.
    pub fn values(self, slot: usize) -> Values<'m> {
        match self.kinds[slot] {
            Slot::Operands(group) => typed_values(self.op, rilm_ods::format::Typed::Operands(group)),
            _ => typed_values(self.op, kind!(self[slot] is Types)),
        }
    }

    /// The lists of a variadic of variadics.
    pub fn value_lists(self, slot: usize) -> impl Iterator<Item = Values<'m>> {
        operand_lists(self.op, kind!(self[slot] is Operands))
    }

    pub fn types(self, slot: usize) -> impl DoubleEndedIterator<Item = Type> + ExactSizeIterator + Clone {
        self.values(slot).types()
    }

    /// The first type in the slot.
    pub fn ty(self, slot: usize) -> Option<Type> {
        self.types(slot).next()
    }

    pub fn attr(self, slot: usize) -> Option<&'m Attr> {
        self.op.attr(self.format.attributes[usize::from(kind!(self[slot] is Attr))].spec.name)
    }

    /// What `attr-dict` would print.
    pub fn attr_dict(self) -> impl Iterator<Item = &'m NamedAttr> {
        self.format.attr_dict(self.op)
    }

    pub fn region(self, slot: usize) -> Region<'m> {
        self.regions(slot).next().expect("a valid op has its regions")
    }

    pub fn regions(self, slot: usize) -> impl Iterator<Item = Region<'m>> {
        regions(self.op, kind!(self[slot] is Regions))
    }

    pub fn successors(self, slot: usize) -> impl Iterator<Item = Block<'m>> {
        successors(self.op, kind!(self[slot] is Successors))
    }

    /// The C++ expression that the format passes as a string.
    pub fn text(self, slot: usize) -> &'static str {
        kind!(self[slot] is Text)
    }
}

/// A directive in the format of a type or an attribute.
///
/// One that is registered under the name of a parameter's TableGen record or class (`LLVM_DITagParameter`), or under
/// its C++ type, is the syntax of such parameters everywhere. It then has that one slot.
#[derive(Clone, Copy)]
pub struct ParamDirective {
    pub(super) parse: fn(&mut Parser<'_>, &mut ParamSlots<'_>) -> Result,
    pub(super) print: fn(&mut AttrPrinter, ParamValues<'_>),
}

impl ParamDirective {
    pub fn new(
        parse: fn(&mut Parser<'_>, &mut ParamSlots<'_>) -> Result,
        print: fn(&mut AttrPrinter, ParamValues<'_>),
    ) -> Self {
        Self { parse, print }
    }
}

fn parameter_index(argument: ParamArgument) -> usize {
    let (ParamArgument::Parameter(index) | ParamArgument::Ref(index)) = argument else {
        panic!("a directive's argument {argument:?} is no parameter")
    };
    usize::from(index)
}

/// Where a directive puts parameters: integers and enums as `i64`, types as type attributes, and lists as arrays.
pub struct ParamSlots<'a> {
    pub(super) arguments: &'a [ParamArgument],
    pub(super) values: &'a mut [Attr],
}

impl ParamSlots<'_> {
    /// A parameter that is not set has its default, or is absent.
    pub fn set(&mut self, slot: usize, value: Attr) {
        self.values[parameter_index(self.arguments[slot])] = value;
    }

    pub fn get(&self, slot: usize) -> Option<&Attr> {
        self.values[parameter_index(self.arguments[slot])].present()
    }
}

#[derive(Clone, Copy)]
pub struct ParamValues<'a> {
    pub(super) arguments: &'a [ParamArgument],
    pub(super) values: &'a [Attr],
}

impl<'a> ParamValues<'a> {
    pub fn get(self, slot: usize) -> Option<&'a Attr> {
        self.values.get(parameter_index(self.arguments[slot]))?.present()
    }
}

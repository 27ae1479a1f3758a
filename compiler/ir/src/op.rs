//! Reading an op.

use std::ops::Range;

use rilm_ods::spec::{Arity, ValueSpec};

use crate::module::{Links, OpData};
use crate::view::view;
use crate::{
    Attr, Block, Code, Damage, Diagnostic, Error, Flag, NamedAttr, OpDef, OpId, Place, Region, Span, Type, Value,
    Values, find_attr, reach,
};

/// The attribute that holds the length of each operand group, for ops with several variable ones.
pub const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
pub const RESULT_SEGMENTS: &str = "resultSegmentSizes";
/// Holds the `<...>` of an unregistered op. No attribute in a file can have this name.
pub const PROPERTIES: &str = "";

view!(Op, OpId);

impl<'m> Op<'m> {
    #[inline]
    pub(crate) fn data(self) -> &'m OpData {
        &self.module.ops[self.id.index()]
    }

    #[inline]
    pub(crate) fn links(self) -> Links {
        self.module.links[self.id.index()]
    }

    #[inline]
    pub fn def(self) -> &'static OpDef {
        self.data().def
    }

    /// The full name, such as `arith.addf`.
    #[inline]
    pub fn name(self) -> &'static str {
        self.def().name
    }

    pub fn is(self, name: &str) -> bool {
        self.name() == name
    }

    #[inline]
    pub fn has(self, flag: Flag) -> bool {
        self.def().spec.has(flag)
    }

    /// Whether it has the trait or interface with this short C++ name.
    pub fn implements(self, name: &str) -> bool {
        self.def().spec.implements(name)
    }

    #[inline]
    pub fn place(self) -> Place {
        self.module.places[self.id.index()]
    }

    /// The span of its name, where notes about it belong.
    pub fn span(self) -> Span {
        self.place().name
    }

    /// Its written `loc(...)`.
    pub fn location(self) -> Option<&'m Attr> {
        self.data().location.as_ref()
    }

    #[inline]
    pub fn damage(self) -> Damage {
        self.data().damage
    }

    pub fn is_erased(self) -> bool {
        self.data().erased
    }

    #[inline]
    pub fn operands(self) -> Values<'m> {
        Values::new(self.module, &self.module.operand_pool[self.data().operands.range()])
    }

    /// Indexes side tables of operands: operand `i` is at this plus `i`.
    #[inline]
    pub fn first_operand_slot(self) -> usize {
        self.data().operands.start as usize
    }

    pub fn operand(self, index: usize) -> Value<'m> {
        self.operands().at(index)
    }

    #[inline]
    pub fn results(self) -> Values<'m> {
        Values::new(self.module, &self.module.definition_pool[self.data().results.range()])
    }

    pub fn result(self, index: usize) -> Value<'m> {
        self.results().at(index)
    }

    /// The positions of the operands that ODS declares at `group`. Empty where the op's counts are wrong.
    pub fn operand_range(self, group: usize) -> Range<usize> {
        let sizes = self.has(Flag::AttrSizedOperandSegments).then(|| self.segment_sizes(OPERAND_SEGMENTS));
        group_range(&self.def().spec.operands, self.operands().len(), sizes, group)
    }

    pub(crate) fn result_range(self, group: usize) -> Range<usize> {
        let sizes = self.has(Flag::AttrSizedResultSegments).then(|| self.segment_sizes(RESULT_SEGMENTS));
        group_range(&self.def().spec.results, self.results().len(), sizes, group)
    }

    fn segment_sizes(self, name: &str) -> &'m [i64] {
        self.attr(name).and_then(Attr::as_dense_array).unwrap_or_default()
    }

    pub fn operand_group(self, group: usize) -> Values<'m> {
        self.operands().slice(self.operand_range(group))
    }

    pub fn result_group(self, group: usize) -> Values<'m> {
        self.results().slice(self.result_range(group))
    }

    /// The operands or results that ODS calls `name`; none if it has no such name.
    pub fn values(self, name: &str) -> Values<'m> {
        let spec = self.def().spec;
        let position = |groups: &[ValueSpec]| groups.iter().position(|group| group.name == name);
        let operands = position(&spec.operands).map(|group| self.operand_group(group));
        let found = operands.or_else(|| position(&spec.results).map(|group| self.result_group(group)));
        found.unwrap_or(Values::new(self.module, &[]))
    }

    /// The required operand or result that ODS calls `name`. The op must have passed its ODS constraints.
    pub fn value(self, name: &str) -> Value<'m> {
        self.values(name).first().unwrap_or_else(|| panic!("{} has no value called {name}", self.name()))
    }

    /// The type of [`Op::value`].
    pub fn type_of(self, name: &str) -> Type {
        self.value(name).ty()
    }

    /// Inherent and discardable attributes alike, sorted by name.
    #[inline]
    pub fn attrs(self) -> &'m [NamedAttr] {
        &self.module.attr_pool[self.data().attrs.range()]
    }

    pub fn attr(self, name: &str) -> Option<&'m Attr> {
        find_attr(self.attrs(), name)
    }

    /// Falls back on the default of an optional attribute.
    pub fn attr_or_default(self, name: &str) -> Option<&'m Attr> {
        let def = self.def();
        let default = || def.attr_defaults[def.spec.attributes.iter().position(|spec| spec.name == name)?].as_ref();
        self.attr(name).or_else(default)
    }

    pub fn int_attr(self, name: &str) -> Option<i64> {
        self.attr_or_default(name)?.as_int()
    }

    /// A list of integers in any of its forms; empty if it is absent.
    pub fn ints_attr(self, name: &str) -> Vec<i64> {
        self.attr_or_default(name).and_then(Attr::to_ints).unwrap_or_default()
    }

    /// The keyword of an enum attribute, such as `slt`.
    pub fn enum_attr(self, name: &str) -> Option<&'static str> {
        let spec = self.def().spec.attributes.iter().find(|spec| spec.name == name)?;
        spec.enumeration()?.keyword_of(self.attr_or_default(name)?.enum_value()?)
    }

    /// Whether the op's definition declares this attribute, which the generic form then shows in `<{...}>`.
    pub fn is_inherent(self, name: &str) -> bool {
        self.def().is_inherent(name)
    }

    #[inline]
    pub fn regions(self) -> impl DoubleEndedIterator<Item = Region<'m>> + ExactSizeIterator + Clone {
        self.module.region_pool[self.data().regions.range()].iter().map(move |&id| self.module.region(id))
    }

    pub fn region(self, index: usize) -> Region<'m> {
        self.module.region(self.module.region_pool[self.data().regions.range()][index])
    }

    /// The entry block of the first region.
    pub fn body(self) -> Option<Block<'m>> {
        self.regions().next()?.entry()
    }

    #[inline]
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block<'m>> + ExactSizeIterator + Clone {
        let ids = &self.module.successor_pool[self.data().successors.range()];
        for &successor in ids {
            // A block whose header could not be read starts with a broken op.
            self.module.block(successor).first().map(reach::visit);
            self.parent();
        }
        ids.iter().map(move |&id| self.module.block(id))
    }

    pub fn block(self) -> Option<Block<'m>> {
        let block = self.module.block(self.links().parent?);
        block.parent_op();
        Some(block)
    }

    pub fn parent(self) -> Option<Op<'m>> {
        self.module.block(self.links().parent?).parent_op()
    }

    /// The definition of the parent. Unlike a look at the parent itself, asking this leaves a verdict fit to be kept,
    /// because an op is reused only within the same kind of op.
    pub fn parent_def(self) -> Option<&'static OpDef> {
        let region = self.module.blocks[self.links().parent?.index()].parent?;
        Some(self.module.op(self.module.regions[region.index()].parent?).def())
    }

    /// The ops around this one, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Op<'m>> {
        let mut current = self;
        // Lazy, unlike `successors`, so that a search which stops early has looked no further.
        std::iter::from_fn(move || current.parent().inspect(|&parent| current = parent))
    }

    /// The regions around this op, innermost first.
    pub fn regions_around(self) -> impl Iterator<Item = Region<'m>> {
        std::iter::once(self).chain(self.ancestors()).map_while(|op| op.block()?.region())
    }

    pub fn next(self) -> Option<Op<'m>> {
        self.parent();
        self.links().next.map(|op| self.module.op(op))
    }

    pub fn prev(self) -> Option<Op<'m>> {
        self.parent();
        self.links().prev.map(|op| self.module.op(op))
    }

    /// The ops directly in its regions.
    pub fn children(self) -> impl Iterator<Item = Op<'m>> + Clone {
        self.regions().flat_map(Region::ops)
    }

    /// Visits this op and then all that it holds, in the order of the text.
    pub fn walk(self, visit: &mut impl FnMut(Op<'m>)) {
        visit(self);
        self.children().for_each(|child| child.walk(visit));
    }

    /// [`Op::walk`] that stops at the first error.
    pub fn try_walk<E>(self, visit: &mut impl FnMut(Op<'m>) -> Result<(), E>) -> Result<(), E> {
        visit(self)?;
        self.children().try_for_each(|child| child.try_walk(visit))
    }

    /// Whether this op, or any that it holds, passes the test.
    pub fn any(self, mut test: impl FnMut(Op<'m>) -> bool) -> bool {
        self.try_walk(&mut |op| if test(op) { Err(()) } else { Ok(()) }).is_err()
    }

    /// The ops that [`Op::walk`] visits, to go over while the module changes.
    pub fn descendants(self) -> Vec<OpId> {
        let mut ops = Vec::new();
        self.walk(&mut |op| ops.push(op.id));
        ops
    }

    /// Whether it can be dropped when its results are unused.
    pub fn is_pure(self) -> bool {
        // A linalg op has the effects of its body, and on memrefs its own as well.
        let uses_memory =
            || self.operands().types().any(Type::is_memref) && self.implements("DestinationStyleOpInterface");
        self.has(Flag::Pure) || (self.has(Flag::RecursiveEffects) && !uses_memory() && self.children().all(Op::is_pure))
    }

    /// `'dialect.op' op MESSAGE`, at this op.
    #[cold]
    pub fn error(self, message: impl std::fmt::Display) -> Error {
        self.plain_error(format!("'{}' op {message}", self.name()))
    }

    /// The message as it is, at this op.
    #[cold]
    pub fn plain_error(self, message: impl Into<String>) -> Error {
        let mut error = Diagnostic::error(Code::InvalidOp, reach::visit(self).span(), message);
        error.op = Some(self.id);
        error.location = self.location().cloned();
        error
    }
}

impl OpDef {
    pub fn is_inherent(&self, name: &str) -> bool {
        match name {
            OPERAND_SEGMENTS => self.spec.has(Flag::AttrSizedOperandSegments),
            RESULT_SEGMENTS => self.spec.has(Flag::AttrSizedResultSegments),
            _ => self.spec.attributes.iter().any(|spec| spec.name == name),
        }
    }
}

fn group_range(groups: &[ValueSpec], count: usize, sizes: Option<&[i64]>, group: usize) -> Range<usize> {
    let range = if let Some(sizes) = sizes {
        let size = |size: &i64| (*size).clamp(0, count as i64 + 1) as usize;
        let start: usize = sizes.iter().take(group).map(size).sum();
        start..start + sizes.get(group).map_or(0, size)
    } else {
        // Without sizes, the variable groups share equally what the others leave.
        let variable = |groups: &[ValueSpec]| groups.iter().filter(|group| !matches!(group.arity, Arity::One)).count();
        let total = variable(groups);
        let each = count.saturating_sub(groups.len() - total).checked_div(total).unwrap_or(0);
        let start_of = |group: usize| group - variable(&groups[..group]) + each * variable(&groups[..group]);
        start_of(group)..start_of(group + 1)
    };
    if range.end <= count { range } else { 0..0 }
}

//! Reading blocks, regions and values.

use itertools::Itertools;

use crate::module::Owner;
use crate::uses::UseLists;
use crate::{Attr, BlockId, Flag, Module, Op, RegionId, Type, ValueId, reach};

macro_rules! view {
    ($name:ident, $id:ident) => {
        #[derive(Clone, Copy)]
        pub struct $name<'m> {
            pub(crate) module: &'m $crate::Module,
            pub(crate) id: $id,
        }

        impl<'m> $name<'m> {
            #[inline]
            pub fn id(self) -> $id {
                self.id
            }

            #[inline]
            pub fn module(self) -> &'m $crate::Module {
                self.module
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl Eq for $name<'_> {}
    };
}
pub(crate) use view;

view!(Value, ValueId);
view!(Block, BlockId);
view!(Region, RegionId);

impl<'m> Value<'m> {
    #[inline]
    pub fn ty(self) -> Type {
        self.module.ty(self.id)
    }

    fn owner(self) -> Owner {
        let owner = self.module.values[self.id.index()].owner;
        match owner {
            Owner::Op(op) => drop(reach::visit(self.module.op(op))),
            Owner::Block(block) => drop(self.module.block(block).parent_op()),
            Owner::Nobody => reach::widen(reach::EVERYWHERE, true),
        }
        owner
    }

    /// Stands for a name that is undefined, mistyped, or of an unknown type.
    #[inline]
    pub fn is_placeholder(self) -> bool {
        reach::enter();
        matches!(self.module.values[self.id.index()].owner, Owner::Nobody)
    }

    pub fn defining_op(self) -> Option<Op<'m>> {
        if let Owner::Op(op) = self.owner() { Some(self.module.op(op)) } else { None }
    }

    /// The block whose argument this is.
    pub fn argument_of(self) -> Option<Block<'m>> {
        if let Owner::Block(block) = self.owner() { Some(self.module.block(block)) } else { None }
    }

    /// The block in which it is defined, as an argument or by an op.
    pub fn block(self) -> Option<Block<'m>> {
        self.argument_of().or_else(|| self.defining_op()?.block())
    }

    /// Its position among the results of its op or the arguments of its block.
    pub fn index(self) -> usize {
        let siblings = self.defining_op().map(Op::results).or_else(|| Some(self.argument_of()?.args()));
        siblings.and_then(|siblings| siblings.ids().iter().position(|&id| id == self.id)).unwrap_or(0)
    }

    /// The value of the constant op that defines it.
    pub fn constant(self) -> Option<&'m Attr> {
        let op = self.defining_op().filter(|op| op.has(Flag::ConstantLike))?;
        op.attr(op.def().spec.attributes.first()?.name)
    }

    pub fn constant_int(self) -> Option<i64> {
        self.constant()?.as_int()
    }

    /// The written location of a block argument.
    pub fn argument_location(self) -> Option<&'m Attr> {
        self.module.argument_locations.get(&self.id)
    }

    /// Each user with the index of its operand. The first call on a module takes linear time.
    pub fn uses(self) -> impl Iterator<Item = (Op<'m>, usize)> {
        let module = self.module;
        self.block().and_then(Block::parent_op);
        let uses = module.uses.get_or_init(|| UseLists::of(module)).of_value(self.id);
        uses.map(move |(user, slot)| (module.op(user), slot - module.op(user).first_operand_slot()))
    }

    pub fn users(self) -> impl Iterator<Item = Op<'m>> {
        self.uses().map(|(user, _)| user)
    }

    pub fn is_unused(self) -> bool {
        self.uses().next().is_none()
    }

    pub fn has_one_use(self) -> bool {
        self.uses().take(2).count() == 1
    }
}

/// Operands, results or block arguments.
#[derive(Clone, Copy)]
pub struct Values<'m> {
    module: &'m Module,
    ids: &'m [ValueId],
}

impl<'m> Values<'m> {
    #[inline]
    pub fn new(module: &'m Module, ids: &'m [ValueId]) -> Values<'m> {
        Values { module, ids }
    }

    #[inline]
    pub fn ids(self) -> &'m [ValueId] {
        self.ids
    }

    #[inline]
    pub fn len(self) -> usize {
        self.ids.len()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.ids.is_empty()
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Value<'m>> {
        self.ids.get(index).map(|&id| self.module.value(id))
    }

    #[inline]
    pub fn at(self, index: usize) -> Value<'m> {
        self.module.value(self.ids[index])
    }

    pub fn first(self) -> Option<Value<'m>> {
        self.get(0)
    }

    /// Empty where the range does not fit.
    pub fn slice(self, range: impl std::slice::SliceIndex<[ValueId], Output = [ValueId]>) -> Values<'m> {
        Values { ids: self.ids.get(range).unwrap_or_default(), ..self }
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'m>> + ExactSizeIterator + Clone {
        self.ids.iter().map(move |&id| self.module.value(id))
    }

    #[inline]
    pub fn types(self) -> impl DoubleEndedIterator<Item = Type> + ExactSizeIterator + Clone {
        self.iter().map(Value::ty)
    }
}

impl<'m> Block<'m> {
    #[inline]
    pub fn args(self) -> Values<'m> {
        Values::new(self.module, &self.module.definition_pool[self.module.blocks[self.id.index()].args.range()])
    }

    pub fn arg(self, index: usize) -> Value<'m> {
        self.args().at(index)
    }

    #[inline]
    pub fn ops(self) -> impl Iterator<Item = Op<'m>> + Clone {
        std::iter::successors(self.first(), |op| op.links().next.map(|next| op.module.op(next)))
    }

    #[inline]
    pub fn first(self) -> Option<Op<'m>> {
        self.module.blocks[self.id.index()].first.map(|op| self.module.op(op))
    }

    /// The last op, which in valid IR is the terminator if there is one.
    #[inline]
    pub fn last(self) -> Option<Op<'m>> {
        self.module.blocks[self.id.index()].last.map(|op| reach::visit(self.module.op(op)))
    }

    pub fn is_empty(self) -> bool {
        self.first().is_none()
    }

    pub fn region(self) -> Option<Region<'m>> {
        let region = self.module.region(self.module.blocks[self.id.index()].parent?);
        region.parent_op();
        Some(region)
    }

    pub fn parent_op(self) -> Option<Op<'m>> {
        self.module.region(self.module.blocks[self.id.index()].parent?).parent_op()
    }

    pub fn is_entry(self) -> bool {
        self.region().and_then(Region::entry) == Some(self)
    }

    pub fn successors(self) -> impl Iterator<Item = Block<'m>> {
        self.last().into_iter().flat_map(Op::successors)
    }
}

impl<'m> Region<'m> {
    #[inline]
    pub fn blocks(self) -> impl DoubleEndedIterator<Item = Block<'m>> + ExactSizeIterator + Clone {
        reach::enter();
        self.module.regions[self.id.index()].blocks.iter().map(move |&id| self.module.block(id))
    }

    pub fn block(self, index: usize) -> Block<'m> {
        reach::enter();
        self.module.block(self.module.regions[self.id.index()].blocks[index])
    }

    #[inline]
    pub fn entry(self) -> Option<Block<'m>> {
        self.blocks().next()
    }

    pub fn is_empty(self) -> bool {
        self.entry().is_none()
    }

    /// The arguments of the entry block, if there is one.
    pub fn args(self) -> Values<'m> {
        self.entry().map_or(Values::new(self.module, &[]), Block::args)
    }

    /// The ops of every block, but not those nested in them.
    pub fn ops(self) -> impl Iterator<Item = Op<'m>> + Clone {
        self.blocks().flat_map(Block::ops)
    }

    pub fn parent_op(self) -> Option<Op<'m>> {
        Some(reach::visit(self.module.op(self.module.regions[self.id.index()].parent?)))
    }

    /// Its position among the regions of its op.
    pub fn index(self) -> usize {
        self.parent_op().and_then(|op| op.regions().position(|region| region == self)).unwrap_or(0)
    }

    /// Whether the value is defined in this region, at any depth.
    pub fn defines(self, value: Value<'m>) -> bool {
        let Some(home) = value.block().and_then(Block::region) else { return false };
        home == self || home.parent_op().is_some_and(|op| op.regions_around().contains(&self))
    }
}

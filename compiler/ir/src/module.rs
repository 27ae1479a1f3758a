//! The arenas, and every change that can be made to them.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::OnceLock;

use indexmap::IndexMap;

use crate::memo::Memos;
use crate::symbols::{SYMBOL_NAME, SymbolTables};
use crate::uses::UseLists;
use crate::{Attr, Block, Catalog, InsertPoint, NamedAttr, Op, OpDef, Place, Region, Span, Type, Value, find_attr};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub fn from_index(index: usize) -> $name {
                $name(NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// Dense from 0, for side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}

ids!(OpId, BlockId, RegionId, ValueId);

/// A run of entries in one of the module's pools.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slice {
    pub start: u32,
    pub len: u32,
}

impl Slice {
    fn push<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Slice {
        let start = pool.len();
        pool.extend(items);
        Slice { start: start as u32, len: (pool.len() - start) as u32 }
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// What reading the text found wrong with an op.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Damage {
    #[default]
    None,
    /// An operand's written type is not that of its value, so a verifier's complaint may only follow from that.
    Mistyped,
    /// It has a syntax error, and holds whatever could be read.
    Broken,
}

#[derive(Clone)]
pub(crate) struct OpData {
    pub def: &'static OpDef,
    pub operands: Slice,
    pub results: Slice,
    pub attrs: Slice,
    pub regions: Slice,
    pub successors: Slice,
    pub erased: bool,
    pub damage: Damage,
    pub location: Option<Attr>,
}

/// An op's place in the tree. It is apart from the rest, so that a walk along a long block misses no cache.
#[derive(Clone, Copy, Default)]
pub(crate) struct Links {
    pub parent: Option<BlockId>,
    pub prev: Option<OpId>,
    pub next: Option<OpId>,
}

#[derive(Clone, Default)]
pub(crate) struct BlockData {
    pub parent: Option<RegionId>,
    pub first: Option<OpId>,
    pub last: Option<OpId>,
    pub args: Slice,
}

#[derive(Clone, Default)]
pub(crate) struct RegionData {
    pub parent: Option<OpId>,
    pub blocks: smallvec::SmallVec<[BlockId; 2]>,
}

#[derive(Clone, Copy)]
pub(crate) enum Owner {
    Op(OpId),
    Block(BlockId),
    Nobody,
}

#[derive(Clone)]
pub(crate) struct ValueData {
    pub ty: Type,
    pub owner: Owner,
}

/// The entries of one dialect or tool in a file's `{-# ... #-}`, each as the text of its value.
pub type ResourceGroup = IndexMap<String, bytes::Bytes>;

/// Everything that an op is made from.
pub struct NewOp<'a> {
    pub def: &'static OpDef,
    pub operands: &'a [ValueId],
    pub result_types: &'a [Type],
    /// In any order, with no name twice.
    pub attrs: &'a [NamedAttr],
    pub regions: &'a [RegionId],
    pub successors: &'a [BlockId],
    pub place: Place,
    pub location: Option<Attr>,
}

/// A tree of ops under [`Module::root`]. Ids stay valid for as long as the module lives, even once erased.
#[derive(Clone)]
pub struct Module {
    catalog: &'static dyn Catalog,
    root: Option<OpId>,
    pub(crate) ops: Vec<OpData>,
    pub(crate) links: Vec<Links>,
    pub(crate) places: Vec<Place>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) regions: Vec<RegionData>,
    pub(crate) values: Vec<ValueData>,
    pub(crate) operand_pool: Vec<ValueId>,
    /// The results of ops and the arguments of blocks.
    pub(crate) definition_pool: Vec<ValueId>,
    pub(crate) attr_pool: Vec<NamedAttr>,
    pub(crate) region_pool: Vec<RegionId>,
    pub(crate) successor_pool: Vec<BlockId>,
    pub(crate) argument_locations: rustc_hash::FxHashMap<ValueId, Attr>,
    /// Built when first asked for, then kept up to date.
    pub(crate) uses: OnceLock<UseLists>,
    pub(crate) symbols: SymbolTables,
    pub(crate) memos: Memos,
    /// `dialect_resources`, by dialect. `dense_resource<name>` names an entry of `builtin`.
    pub resources: IndexMap<String, ResourceGroup>,
    pub external_resources: IndexMap<String, ResourceGroup>,
}

impl Module {
    pub fn new(catalog: &'static dyn Catalog) -> Module {
        Module {
            catalog,
            root: None,
            ops: Vec::new(),
            links: Vec::new(),
            places: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            values: Vec::new(),
            operand_pool: Vec::new(),
            definition_pool: Vec::new(),
            attr_pool: Vec::new(),
            region_pool: Vec::new(),
            successor_pool: Vec::new(),
            argument_locations: Default::default(),
            uses: OnceLock::new(),
            symbols: SymbolTables::default(),
            memos: Memos::default(),
            resources: IndexMap::new(),
            external_resources: IndexMap::new(),
        }
    }

    pub fn catalog(&self) -> &'static dyn Catalog {
        self.catalog
    }

    /// The outermost op, usually a `builtin.module`.
    pub fn root(&self) -> Op<'_> {
        self.op(self.root.expect("a finished module has a root"))
    }

    pub fn set_root(&mut self, op: OpId) {
        self.root = Some(op);
    }

    #[inline]
    pub fn op(&self, id: OpId) -> Op<'_> {
        Op { module: self, id }
    }

    #[inline]
    pub fn block(&self, id: BlockId) -> Block<'_> {
        Block { module: self, id }
    }

    #[inline]
    pub fn region(&self, id: RegionId) -> Region<'_> {
        Region { module: self, id }
    }

    #[inline]
    pub fn value(&self, id: ValueId) -> Value<'_> {
        Value { module: self, id }
    }

    #[inline]
    pub fn ty(&self, value: ValueId) -> Type {
        self.values[value.index()].ty
    }

    /// The length of a side table of ops.
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }

    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// The bytes of `dense_resource<name>`, without the alignment that leads them.
    pub fn resource_bytes(&self, name: &str) -> Option<Vec<u8>> {
        let text = self.resources.get("builtin")?.get(name)?;
        const_hex::decode(text.strip_prefix(b"\"0x")?.strip_suffix(b"\"")?.get(8..)?).ok()
    }

    fn new_value(&mut self, ty: Type, owner: Owner) -> ValueId {
        self.values.push(ValueData { ty, owner });
        ValueId::from_index(self.values.len() - 1)
    }

    /// A value that nothing defines, for a use that could not be resolved.
    pub fn placeholder(&mut self, ty: Type) -> ValueId {
        self.new_value(ty, Owner::Nobody)
    }

    fn define(&mut self, types: &[Type], owner: Owner) -> Slice {
        let first = self.values.len();
        self.values.extend(types.iter().map(|&ty| ValueData { ty, owner }));
        Slice::push(&mut self.definition_pool, (first..self.values.len()).map(ValueId::from_index))
    }

    /// Makes an op that is in no block. Attributes that have a default and are not optional are filled in.
    pub fn create_op(&mut self, new: NewOp<'_>) -> OpId {
        let id = OpId::from_index(self.ops.len());
        let defaults = new.def.spec.attributes.iter().zip(&new.def.attr_defaults).filter_map(|(spec, default)| {
            let default = default.as_ref().filter(|_| !spec.optional && find_attr(new.attrs, spec.name).is_none())?;
            Some(NamedAttr::new(spec.name, default.clone()))
        });
        let attrs = Slice::push(&mut self.attr_pool, new.attrs.iter().cloned().chain(defaults));
        self.attr_pool[attrs.range()].sort_unstable_by_key(|attr| attr.name);
        for region in new.regions {
            self.regions[region.index()].parent = Some(id);
        }
        let data = OpData {
            def: new.def,
            operands: self.push_operands(id, new.operands),
            results: self.define(new.result_types, Owner::Op(id)),
            attrs,
            regions: Slice::push(&mut self.region_pool, new.regions.iter().copied()),
            successors: Slice::push(&mut self.successor_pool, new.successors.iter().copied()),
            erased: false,
            damage: Damage::None,
            location: new.location,
        };
        self.ops.push(data);
        self.links.push(Links::default());
        self.places.push(new.place);
        id
    }

    fn push_operands(&mut self, op: OpId, operands: &[ValueId]) -> Slice {
        let slots = Slice::push(&mut self.operand_pool, operands.iter().copied());
        if let Some(uses) = self.uses.get_mut() {
            slots.range().zip(operands).for_each(|(slot, &value)| uses.link(slot, op, value));
        }
        slots
    }

    fn unlink_operands(&mut self, op: OpId) {
        if let Some(uses) = self.uses.get_mut() {
            self.ops[op.index()].operands.range().for_each(|slot| uses.unlink(slot, self.operand_pool[slot]));
        }
    }

    pub fn create_region(&mut self) -> RegionId {
        self.regions.push(RegionData::default());
        RegionId::from_index(self.regions.len() - 1)
    }

    /// Makes a block that is in no region.
    pub fn create_block(&mut self, argument_types: &[Type]) -> BlockId {
        let id = BlockId::from_index(self.blocks.len());
        let args = self.define(argument_types, Owner::Block(id));
        self.blocks.push(BlockData { args, ..BlockData::default() });
        id
    }

    /// Makes a region of one empty block.
    pub fn create_body(&mut self, argument_types: &[Type]) -> (RegionId, BlockId) {
        let (region, block) = (self.create_region(), self.create_block(argument_types));
        self.append_block(region, block);
        (region, block)
    }

    /// Moves the block to the end of the region.
    pub fn append_block(&mut self, region: RegionId, block: BlockId) {
        self.detach_block(block);
        self.blocks[block.index()].parent = Some(region);
        self.regions[region.index()].blocks.push(block);
    }

    fn detach_block(&mut self, block: BlockId) {
        if let Some(region) = self.blocks[block.index()].parent.take() {
            self.regions[region.index()].blocks.retain(|other| *other != block);
        }
    }

    /// Erases the blocks of the region that pass the test, with all that they hold.
    pub fn erase_blocks(&mut self, region: RegionId, mut unwanted: impl FnMut(BlockId) -> bool) {
        for block in std::mem::take(&mut self.regions[region.index()].blocks) {
            if !unwanted(block) {
                self.regions[region.index()].blocks.push(block);
                continue;
            }
            while let Some(op) = self.block(block).first() {
                self.erase(op.id());
            }
            self.blocks[block.index()].parent = None;
        }
    }

    /// Moves the blocks of `region` to a new region, for another op to own.
    pub fn take_region(&mut self, region: RegionId) -> RegionId {
        let taken = self.create_region();
        let blocks = std::mem::take(&mut self.regions[region.index()].blocks);
        blocks.iter().for_each(|block| self.blocks[block.index()].parent = Some(taken));
        self.regions[taken.index()].blocks = blocks;
        taken
    }

    pub fn add_argument(&mut self, block: BlockId, ty: Type) -> ValueId {
        let value = self.new_value(ty, Owner::Block(block));
        let args = &mut self.blocks[block.index()].args;
        if args.range().end != self.definition_pool.len() {
            let start = self.definition_pool.len() as u32;
            self.definition_pool.extend_from_within(args.range());
            args.start = start;
        }
        self.definition_pool.push(value);
        args.len += 1;
        value
    }

    /// The argument must have no uses.
    pub fn remove_argument(&mut self, block: BlockId, index: usize) {
        let args = &mut self.blocks[block.index()].args;
        self.definition_pool[args.range()][index..].rotate_left(1);
        args.len -= 1;
    }

    /// Moves the op to `at`.
    #[inline]
    pub fn insert(&mut self, at: InsertPoint, op: OpId) {
        if at == InsertPoint::Before(op) {
            return;
        }
        self.detach(op);
        let (block, prev, next) = match at {
            InsertPoint::End(block) => (block, self.blocks[block.index()].last, None),
            InsertPoint::Before(next) => {
                let links = self.links[next.index()];
                (links.parent.expect("the op is in a block"), links.prev, Some(next))
            }
        };
        self.links[op.index()].parent = Some(block);
        self.join(block, prev, Some(op));
        self.join(block, Some(op), next);
    }

    #[inline]
    fn join(&mut self, block: BlockId, before: Option<OpId>, after: Option<OpId>) {
        match before {
            Some(before) => self.links[before.index()].next = after,
            None => self.blocks[block.index()].first = after,
        }
        match after {
            Some(after) => self.links[after.index()].prev = before,
            None => self.blocks[block.index()].last = before,
        }
        self.symbols.forget(block);
    }

    /// Takes the op out of its block.
    #[inline]
    pub fn detach(&mut self, op: OpId) {
        if let Links { parent: Some(block), prev, next } = std::mem::take(&mut self.links[op.index()]) {
            self.join(block, prev, next);
        }
    }

    /// Removes the op and all that it holds.
    pub fn erase(&mut self, op: OpId) {
        self.detach(op);
        for op in self.op(op).descendants() {
            if !std::mem::replace(&mut self.ops[op.index()].erased, true) {
                self.unlink_operands(op);
            }
        }
    }

    /// Erases the op alone, whose whole tree is being taken apart. The use lists must have been forgotten.
    pub fn abandon(&mut self, op: OpId) {
        self.ops[op.index()].erased = true;
    }

    /// Appends an op of a tree that is being taken apart, and leaves its old block in disorder.
    #[inline]
    pub fn adopt(&mut self, block: BlockId, op: OpId) {
        self.links[op.index()] = Links { parent: Some(block), ..Links::default() };
        self.join(block, self.blocks[block.index()].last, Some(op));
        self.blocks[block.index()].last = Some(op);
    }

    /// The op after this one in its block.
    #[inline]
    pub fn next_op(&self, op: OpId) -> Option<OpId> {
        self.links[op.index()].next
    }

    /// Gives the users of each result the value in its place, and erases the op.
    pub fn replace_op(&mut self, op: OpId, values: &[ValueId]) {
        for (index, &value) in values.iter().enumerate() {
            self.replace_all_uses(self.op(op).result(index).id(), value);
        }
        self.erase(op);
    }

    pub fn replace_all_uses(&mut self, old: ValueId, new: ValueId) {
        self.replace_uses_if(old, new, |_| true);
    }

    pub fn replace_uses_if(&mut self, old: ValueId, new: ValueId, mut wanted: impl FnMut(Op<'_>) -> bool) {
        let uses = self.value(old).uses().filter(|&(user, _)| wanted(user));
        for (user, index) in uses.map(|(user, index)| (user.id(), index)).collect::<Vec<_>>() {
            self.set_operand(user, index, new);
        }
    }

    #[inline]
    pub fn set_operand(&mut self, op: OpId, index: usize, value: ValueId) {
        let slot = self.ops[op.index()].operands.start as usize + index;
        let old = std::mem::replace(&mut self.operand_pool[slot], value);
        if let Some(uses) = self.uses.get_mut() {
            uses.unlink(slot, old);
            uses.link(slot, op, value);
        }
    }

    /// Segment sizes are the caller's to update.
    pub fn set_operands(&mut self, op: OpId, operands: &[ValueId]) {
        self.unlink_operands(op);
        self.ops[op.index()].operands = self.push_operands(op, operands);
    }

    pub fn set_successor(&mut self, op: OpId, index: usize, block: BlockId) {
        self.successor_pool[self.ops[op.index()].successors.range()][index] = block;
    }

    /// Sets the attribute, or with `None` removes it.
    pub fn set_attr(&mut self, op: OpId, name: &'static str, value: impl Into<Option<Attr>>) {
        let mut attrs: Vec<_> = self.op(op).attrs().iter().filter(|attr| attr.name != name).cloned().collect();
        attrs.extend(value.into().map(|value| NamedAttr::new(name, value)));
        attrs.sort_unstable_by_key(|attr| attr.name);
        self.ops[op.index()].attrs = Slice::push(&mut self.attr_pool, attrs);
        if name == SYMBOL_NAME {
            self.symbols.renamed(self.links[op.index()].parent);
        }
    }

    pub fn set_type(&mut self, value: ValueId, ty: Type) {
        self.values[value.index()].ty = ty;
    }

    pub fn set_place(&mut self, op: OpId, place: Place) {
        self.places[op.index()] = place;
    }

    pub fn set_location(&mut self, op: OpId, location: Option<Attr>) {
        self.ops[op.index()].location = location;
    }

    pub fn set_argument_location(&mut self, argument: ValueId, location: Attr) {
        self.argument_locations.insert(argument, location);
    }

    #[inline]
    pub fn set_damage(&mut self, op: OpId, damage: Damage) {
        self.ops[op.index()].damage = damage;
    }

    /// Follows an edit of the text: ops that start at or after `from` move by `delta`, which wraps.
    pub fn shift_places(&mut self, from: u32, delta: u32) {
        for place in &mut self.places {
            let by = if place.whole.start >= from { delta } else { 0 };
            *place = Place { whole: place.whole.shifted(by), name: place.name.shifted(by) };
        }
    }

    /// Makes room for this many more ops of the usual size, since growing an arena leaves its old memory behind.
    pub fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops);
        self.links.reserve(ops);
        self.places.reserve(ops);
        self.values.reserve(2 * ops);
        self.definition_pool.reserve(2 * ops);
        self.operand_pool.reserve(3 * ops);
        self.attr_pool.reserve(2 * ops);
        self.blocks.reserve(ops / 2);
        self.regions.reserve(ops / 2);
    }

    /// Drops the use lists and symbol tables, so that a bulk change need not keep them up.
    pub fn forget_indexes(&mut self) {
        self.symbols.forget_all();
        self.uses.take();
    }

    /// The innermost op whose text holds the offset.
    pub fn op_at(&self, offset: u32) -> Option<Op<'_>> {
        let holds = |op: &Op<'_>| op.place().whole.covers(Span::new(offset, offset + 1));
        std::iter::successors(Some(self.root()).filter(holds), |op| op.children().find(holds)).last()
    }
}

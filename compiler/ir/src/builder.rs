//! Making ops.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    Attr, BlockId, Flag, Module, NamedAttr, NewOp, OPERAND_SEGMENTS, OpDef, OpId, Place, RegionId, Type, ValueId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPoint {
    Before(OpId),
    End(BlockId),
}

/// What each value stands for in a copy. A value without an entry stands for itself.
pub type ValueMap = FxHashMap<ValueId, ValueId>;

/// Inserts ops one after another. They take the place and location of an origin, so errors point to the source.
pub struct Builder<'m> {
    pub module: &'m mut Module,
    pub at: InsertPoint,
    place: Place,
    location: Option<Attr>,
}

impl<'m> Builder<'m> {
    pub fn new(module: &'m mut Module, at: InsertPoint, origin: OpId) -> Builder<'m> {
        let (place, location) = (module.op(origin).place(), module.op(origin).location().cloned());
        Builder { module, at, place, location }
    }

    /// For ops that have no other op as their origin.
    pub fn placed(module: &'m mut Module, at: InsertPoint, place: Place) -> Builder<'m> {
        Builder { module, at, place, location: None }
    }

    pub fn before(module: &'m mut Module, op: OpId) -> Builder<'m> {
        Builder::new(module, InsertPoint::Before(op), op)
    }

    pub fn after(module: &'m mut Module, op: OpId) -> Builder<'m> {
        let links = module.op(op).links();
        let at = links.next.map_or_else(|| InsertPoint::End(links.parent.expect("in a block")), InsertPoint::Before);
        Builder::new(module, at, op)
    }

    /// A builder with the same origin that inserts elsewhere.
    pub fn at(&mut self, at: InsertPoint) -> Builder<'_> {
        Builder { module: self.module, at, place: self.place, location: self.location.clone() }
    }

    pub fn ty(&self, value: ValueId) -> Type {
        self.module.ty(value)
    }

    /// Starts an op, which must be a registered one.
    pub fn op(&mut self, name: &str) -> OpBuilder<'_, 'm> {
        let def = self.module.catalog().op(name).unwrap_or_else(|| panic!("no op is called {name}"));
        self.op_of(def)
    }

    pub fn op_of(&mut self, def: &'static OpDef) -> OpBuilder<'_, 'm> {
        OpBuilder {
            builder: self,
            def,
            operands: SmallVec::new(),
            groups: SmallVec::new(),
            result_types: SmallVec::new(),
            attrs: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
        }
    }

    /// An op with one result and no attributes.
    pub fn value(&mut self, name: &str, operands: &[ValueId], ty: Type) -> ValueId {
        self.op(name).operands(operands).value(ty)
    }

    /// A region of one block, which `fill` is given with its arguments.
    pub fn body(&mut self, argument_types: &[Type], fill: impl FnOnce(&mut Builder<'_>, &[ValueId])) -> RegionId {
        let (region, block) = self.module.create_body(argument_types);
        let arguments = self.module.block(block).args().ids().to_vec();
        fill(&mut self.at(InsertPoint::End(block)), &arguments);
        region
    }

    /// Inserts a copy of the op and all that it holds, and adds the values that it defines to `map`.
    pub fn clone_op(&mut self, op: OpId, map: &mut ValueMap) -> OpId {
        let copy = self.module.copy_op(None, op, map);
        self.module.insert(self.at, copy);
        copy
    }

    /// Inserts copies of the block's ops with `arguments` for its arguments. The terminator is left out, and its
    /// operands are returned.
    pub fn inline_block(&mut self, block: BlockId, arguments: &[ValueId], map: &mut ValueMap) -> Vec<ValueId> {
        let block = self.module.block(block);
        map.extend(block.args().ids().iter().copied().zip(arguments.iter().copied()));
        let mut ops: Vec<_> = block.ops().map(|op| op.id()).collect();
        let terminator = ops.pop_if(|op| self.module.op(*op).has(Flag::Terminator));
        for op in ops {
            self.clone_op(op, map);
        }
        let yielded = terminator.map(|op| self.module.op(op).operands().ids()).unwrap_or_default();
        yielded.iter().map(|value| *map.get(value).unwrap_or(value)).collect()
    }
}

#[must_use]
pub struct OpBuilder<'b, 'm> {
    builder: &'b mut Builder<'m>,
    def: &'static OpDef,
    operands: SmallVec<[ValueId; 4]>,
    groups: SmallVec<[i64; 4]>,
    result_types: SmallVec<[Type; 2]>,
    attrs: Vec<NamedAttr>,
    regions: Vec<RegionId>,
    successors: Vec<BlockId>,
}

impl OpBuilder<'_, '_> {
    pub fn operand(self, value: ValueId) -> Self {
        self.operands(&[value])
    }

    /// For an op with segment sizes, make one call for each ODS operand, even an empty one.
    pub fn operands(mut self, values: &[ValueId]) -> Self {
        self.operands.extend_from_slice(values);
        self.groups.push(values.len() as i64);
        self
    }

    pub fn results(mut self, types: &[Type]) -> Self {
        self.result_types.extend_from_slice(types);
        self
    }

    pub fn attr(mut self, name: &'static str, value: Attr) -> Self {
        self.attrs.retain(|attr| attr.name != name);
        self.attrs.push(NamedAttr::new(name, value));
        self
    }

    pub fn attrs(self, attrs: impl IntoIterator<Item = NamedAttr>) -> Self {
        attrs.into_iter().fold(self, |op, attr| op.attr(attr.name, attr.value))
    }

    pub fn region(mut self, region: RegionId) -> Self {
        self.regions.push(region);
        self
    }

    pub fn successor(mut self, block: BlockId) -> Self {
        self.successors.push(block);
        self
    }

    pub fn insert(mut self) -> OpId {
        if self.def.spec.has(Flag::AttrSizedOperandSegments) && self.groups.len() == self.def.spec.operands.len() {
            let sizes = Attr::i32_array(self.groups.iter().copied());
            self = self.attr(OPERAND_SEGMENTS, sizes);
        }
        let op = self.builder.module.create_op(NewOp {
            def: self.def,
            operands: &self.operands,
            result_types: &self.result_types,
            attrs: &self.attrs,
            regions: &self.regions,
            successors: &self.successors,
            place: self.builder.place,
            location: self.builder.location.clone(),
        });
        self.builder.module.insert(self.builder.at, op);
        op
    }

    /// Inserts the op with one result of this type, and returns the result.
    pub fn value(self, ty: Type) -> ValueId {
        let result = ValueId::from_index(self.builder.module.value_capacity());
        self.results(&[ty]).insert();
        result
    }
}

impl Module {
    /// Copies an op of `source`, or with `None` of this module, and leaves the copy in no block.
    pub fn copy_op(&mut self, source: Option<&Module>, op: OpId, map: &mut ValueMap) -> OpId {
        self.copy_with(source, map, |copier, module| copier.op(module, op))
    }

    /// Copies a region of this module, for a new op to own.
    pub fn copy_region(&mut self, region: RegionId, map: &mut ValueMap) -> RegionId {
        self.copy_with(None, map, |copier, module| copier.region(module, region))
    }

    fn copy_with<T>(
        &mut self,
        source: Option<&Module>,
        map: &mut ValueMap,
        copy: impl FnOnce(&mut Copier<'_>, &mut Module) -> T,
    ) -> T {
        let mut copier = Copier { source, values: map, blocks: FxHashMap::default(), pending: Vec::new() };
        let copied = copy(&mut copier, self);
        for (user, index, old) in copier.pending {
            map.get(&old).into_iter().for_each(|&new| self.set_operand(user, index, new));
        }
        copied
    }
}

struct Copier<'a> {
    source: Option<&'a Module>,
    values: &'a mut ValueMap,
    blocks: FxHashMap<BlockId, BlockId>,
    /// Uses of values that had no copy yet, because they are defined outside or further on.
    pending: Vec<(OpId, usize, ValueId)>,
}

impl Copier<'_> {
    fn op(&mut self, module: &mut Module, id: OpId) -> OpId {
        let op = self.source.unwrap_or(module).op(id);
        let (def, place, location, attrs) = (op.def(), op.place(), op.location().cloned(), op.attrs().to_vec());
        let (operands, results) = (op.operands().ids().to_vec(), op.results().ids().to_vec());
        let result_types: Vec<_> = op.results().types().collect();
        let successors: Vec<_> =
            op.successors().map(|block| *self.blocks.get(&block.id()).unwrap_or(&block.id())).collect();
        let regions: Vec<_> = op.regions().map(|region| region.id()).collect();
        let regions: Vec<_> = regions.into_iter().map(|region| self.region(module, region)).collect();
        let copy = module.create_op(NewOp {
            def,
            operands: &operands.iter().map(|value| *self.values.get(value).unwrap_or(value)).collect::<Vec<_>>(),
            result_types: &result_types,
            attrs: &attrs,
            regions: &regions,
            successors: &successors,
            place,
            location,
        });
        let unmapped = operands.into_iter().enumerate().filter(|(_, value)| !self.values.contains_key(value));
        self.pending.extend(unmapped.map(|(index, value)| (copy, index, value)));
        self.values.extend(results.into_iter().zip(module.op(copy).results().ids().iter().copied()));
        copy
    }

    fn region(&mut self, module: &mut Module, id: RegionId) -> RegionId {
        let blocks: Vec<_> = self.source.unwrap_or(module).region(id).blocks().map(|block| block.id()).collect();
        let region = module.create_region();
        for &block in &blocks {
            let args = self.source.unwrap_or(module).block(block).args();
            let (old, types): (Vec<_>, Vec<_>) = args.iter().map(|arg| (arg.id(), arg.ty())).unzip();
            let copy = module.create_block(&types);
            module.append_block(region, copy);
            self.values.extend(old.into_iter().zip(module.block(copy).args().ids().iter().copied()));
            self.blocks.insert(block, copy);
        }
        for block in blocks {
            for op in self.source.unwrap_or(module).block(block).ops().map(|op| op.id()).collect::<Vec<_>>() {
                let copy = self.op(module, op);
                module.insert(InsertPoint::End(self.blocks[&block]), copy);
            }
        }
        region
    }
}

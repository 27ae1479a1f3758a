//! Moving the contents of one module into the arenas of another.

use crate::module::{BlockData, Links, OpData, Owner, RegionData, Slice, ValueData};
use crate::{BlockId, Module, OpId, RegionId, ValueId};

/// How far the ids of an absorbed module have moved, and with them the entries of its side tables.
#[derive(Clone, Copy)]
pub struct Shift {
    pub ops: usize,
    pub blocks: usize,
    pub values: usize,
    pub operand_slots: usize,
}

impl Shift {
    pub fn op(self, id: OpId) -> OpId {
        OpId::from_index(id.index() + self.ops)
    }

    pub fn value(self, id: ValueId) -> ValueId {
        ValueId::from_index(id.index() + self.values)
    }
}

impl Module {
    /// Takes over all ops of `other`, which stay apart from this module's tree. Neither may have use lists.
    pub fn absorb(&mut self, other: Module) -> Shift {
        let shift = Shift {
            ops: self.ops.len(),
            blocks: self.blocks.len(),
            values: self.values.len(),
            operand_slots: self.operand_pool.len(),
        };
        let (regions, op, value) = (self.regions.len(), |id| shift.op(id), |id| shift.value(id));
        let block = |id: BlockId| BlockId::from_index(id.index() + shift.blocks);
        let region = |id: RegionId| RegionId::from_index(id.index() + regions);
        let after = |length: usize, slice: Slice| Slice { start: slice.start + length as u32, ..slice };

        self.ops.extend(other.ops.into_iter().map(|data| OpData {
            operands: after(self.operand_pool.len(), data.operands),
            results: after(self.definition_pool.len(), data.results),
            attrs: after(self.attr_pool.len(), data.attrs),
            regions: after(self.region_pool.len(), data.regions),
            successors: after(self.successor_pool.len(), data.successors),
            ..data
        }));
        self.links.extend(other.links.iter().map(|links| Links {
            parent: links.parent.map(block),
            prev: links.prev.map(op),
            next: links.next.map(op),
        }));
        self.places.extend(other.places);
        self.blocks.extend(other.blocks.iter().map(|data| BlockData {
            parent: data.parent.map(region),
            first: data.first.map(op),
            last: data.last.map(op),
            args: after(self.definition_pool.len(), data.args),
        }));
        self.regions.extend(other.regions.into_iter().map(|RegionData { parent, mut blocks }| {
            blocks.iter_mut().for_each(|id| *id = block(*id));
            RegionData { parent: parent.map(op), blocks }
        }));
        self.values.extend(other.values.iter().map(|data| {
            let owner = match data.owner {
                Owner::Op(id) => Owner::Op(op(id)),
                Owner::Block(id) => Owner::Block(block(id)),
                Owner::Nobody => Owner::Nobody,
            };
            ValueData { ty: data.ty, owner }
        }));
        self.operand_pool.extend(other.operand_pool.into_iter().map(value));
        self.definition_pool.extend(other.definition_pool.into_iter().map(value));
        self.attr_pool.extend(other.attr_pool);
        self.region_pool.extend(other.region_pool.into_iter().map(region));
        self.successor_pool.extend(other.successor_pool.into_iter().map(block));
        self.argument_locations.extend(other.argument_locations.into_iter().map(|(id, at)| (value(id), at)));
        shift
    }
}

//! Common subexpression elimination.

use std::hash::{BuildHasher, Hash, Hasher};

use rilm_ir::{Block, BlockId, Flag, Module, NamedAttr, Op, OpId, Region, RegionId, Result, Type, ValueId};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};
use smallvec::SmallVec;

use super::effects::{Effect, is_dead};
use crate::rewrite::results;

/// All that two ops must share to be the same, but for their regions.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    name: &'static str,
    operands: SmallVec<[ValueId; 3]>,
    attrs: Vec<NamedAttr>,
    types: SmallVec<[Type; 1]>,
    /// For an op that reads memory, a number that changes with each block and each write.
    epoch: Option<usize>,
    /// The [`fingerprint`] of the regions, where that is wanted.
    regions: u64,
}

impl Key {
    fn new(op: Op<'_>, operands: impl Iterator<Item = ValueId>, epoch: Option<usize>) -> Key {
        let mut operands: SmallVec<_> = operands.collect();
        if op.has(Flag::Commutative) {
            operands.sort_unstable();
        }
        let (attrs, types) = (op.attrs().to_vec(), op.results().types().collect());
        Key { name: op.name(), operands, attrs, types, epoch, regions: 0 }
    }
}

/// A number that ops with the same regions share, and that others seldom do.
fn fingerprint(op: Op<'_>) -> u64 {
    const OPS_HASHED: usize = 32;
    let (mut hasher, mut inside) = (FxHasher::default(), FxHashSet::<ValueId>::default());
    let mut budget = 0..if op.regions().len() > 0 { OPS_HASHED } else { 0 };
    _ = op.try_walk::<()>(&mut |inner| {
        budget.next().ok_or(())?;
        inside.extend(inner.results().ids().iter().chain(inner.regions().flat_map(|region| region.args().ids())));
        // A sum, since the operands may commute.
        let outside = inner.operands().ids().iter().filter(|value| !inside.contains(value));
        let outside = outside.map(|value| FxBuildHasher.hash_one(value)).fold(0, u64::wrapping_add);
        (inner.name(), inner.attrs(), outside).hash(&mut hasher);
        Ok(())
    });
    hasher.finish()
}

/// Replaces each op that computes what an op before it has computed, and erases ops that were unused already.
pub(crate) fn eliminate_common_subexpressions(module: &mut Module) -> Result {
    let mut search = Search::default();
    search.regions_of(module, module.root().id());
    search.spare.into_iter().for_each(|op| module.erase(op));
    Ok(())
}

#[derive(Default)]
struct Search {
    /// The ops that dominate the current one.
    visible: FxHashMap<Key, Vec<OpId>>,
    /// The keys of those ops, innermost last.
    added: Vec<Key>,
    spare: Vec<OpId>,
    epoch: usize,
}

impl Search {
    /// Like the functions that it calls, returns the greatest effect of the ops that it has searched.
    fn regions_of(&mut self, module: &mut Module, id: OpId) -> Effect {
        let op = module.op(id);
        let regions: Vec<_> = op.regions().map(Region::id).collect();
        let is_closed = !regions.is_empty() && (op.has(Flag::IsolatedFromAbove) || !op.def().is_registered());
        let outside = is_closed.then(|| std::mem::take(&mut self.visible));
        let greatest = regions.into_iter().map(|region| self.region(module, region)).max();
        outside.into_iter().for_each(|outside| self.visible = outside);
        greatest.unwrap_or(Effect::None)
    }

    /// The entry block dominates the others. What they compute themselves is shared only within each.
    fn region(&mut self, module: &mut Module, region: RegionId) -> Effect {
        let mut greatest = Effect::None;
        let (blocks, outer): (Vec<_>, _) = (module.region(region).blocks().map(Block::id).collect(), self.added.len());
        for (position, block) in blocks.into_iter().enumerate() {
            let before = self.added.len();
            greatest = greatest.max(self.block(module, block));
            if position > 0 {
                self.forget_since(before);
            }
        }
        self.forget_since(outer);
        greatest
    }

    fn forget_since(&mut self, count: usize) {
        for key in self.added.drain(count..) {
            self.visible.get_mut(&key).and_then(Vec::pop);
        }
    }

    fn next_epoch(&mut self) -> usize {
        self.epoch += 1;
        self.epoch
    }

    fn block(&mut self, module: &mut Module, block: BlockId) -> Effect {
        let (mut epoch, mut greatest) = (self.next_epoch(), Effect::None);
        for id in module.block(block).ops().map(Op::id).collect::<Vec<_>>() {
            let nested = self.regions_of(module, id);
            let op = module.op(id);
            let effect = Effect::around(op, || nested);
            greatest = greatest.max(effect);
            match effect {
                Effect::Writes => epoch = self.next_epoch(),
                _ if is_dead(op) => self.spare.push(id),
                _ if op.has(Flag::Terminator) || op.results().is_empty() || super::effects::is_masked(op) => {}
                Effect::Allocates => {}
                effect => self.share(module, id, (effect == Effect::Reads).then_some(epoch)),
            }
        }
        greatest
    }

    fn share(&mut self, module: &mut Module, id: OpId, epoch: Option<usize>) {
        let op = module.op(id);
        let key = Key { regions: fingerprint(op), ..Key::new(op, op.operands().ids().iter().copied(), epoch) };
        let candidates = self.visible.entry(key.clone()).or_default();
        let Some(&earlier) =
            candidates.iter().find(|&&earlier| same_regions(module.op(earlier), op, &mut FxHashMap::default()))
        else {
            candidates.push(id);
            return self.added.push(key);
        };
        for (old, new) in results(module, id).into_iter().zip(results(module, earlier)) {
            module.replace_all_uses(old, new);
        }
        self.spare.push(id);
    }
}

/// `renamed` gives the value in `b` that stands for each value in `a`. Only regions of one block can be the same.
fn same_regions(a: Op<'_>, b: Op<'_>, renamed: &mut FxHashMap<ValueId, ValueId>) -> bool {
    a.regions().len() == b.regions().len()
        && a.regions().zip(b.regions()).all(|(a, b)| {
            renamed.extend(a.args().ids().iter().copied().zip(b.args().ids().iter().copied()));
            let is_alike = a.blocks().len().max(b.blocks().len()) <= 1 && a.args().types().eq(b.args().types());
            is_alike && a.ops().count() == b.ops().count() && a.ops().zip(b.ops()).all(|(a, b)| same_op(a, b, renamed))
        })
}

fn same_op(a: Op<'_>, b: Op<'_>, renamed: &mut FxHashMap<ValueId, ValueId>) -> bool {
    renamed.extend(a.results().ids().iter().copied().zip(b.results().ids().iter().copied()));
    let operands = a.operands().ids().iter().map(|id| *renamed.get(id).unwrap_or(id));
    Key::new(a, operands, None) == Key::new(b, b.operands().ids().iter().copied(), None) && same_regions(a, b, renamed)
}

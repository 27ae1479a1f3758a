//! Jumps that are decided, and blocks that nothing reaches or that can join another.

use itertools::Itertools;
use rilm_ir::{Block, BlockId, Builder, InsertPoint, Module, Op, OpId, Region, RegionId, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rewrite;
use super::branches::move_ops;
use crate::rewrite::passed_to;

/// A successor with the values that it is given.
type Edge = (BlockId, Vec<ValueId>);

fn edges(op: Op<'_>) -> Vec<Edge> {
    op.successors().enumerate().map(|(edge, block)| (block.id(), passed_to(op, edge).ids().to_vec())).collect()
}

/// Where an edge leads if its block does nothing but jump on, to a block that does more.
fn shortcut(module: &Module, (block, passed): &Edge) -> Option<Edge> {
    let only_jump = |block: BlockId| module.block(block).first().filter(|first| first.is("cf.br"));
    let (jump, arguments) = (only_jump(*block)?, module.block(*block).args());
    let (target, onward) = edges(jump).pop().filter(|(target, _)| only_jump(*target).is_none())?;
    let given = |value| arguments.ids().iter().position(|&argument| argument == value).map_or(value, |at| passed[at]);
    let stays_local = arguments.iter().flat_map(Value::users).all(|user| user == jump);
    stays_local.then(|| (target, onward.into_iter().map(given).collect()))
}

pub(super) fn rewrite(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let (flag, old) = (op.operands().first(), edges(op));
    let new = old.iter().map(|edge| shortcut(b.module, edge).unwrap_or(edge.clone())).collect_vec();
    let taken = match (op.name(), flag.and_then(Value::constant_int)) {
        ("cf.assert", known) => return (known == Some(1)).then(|| Rewrite::Replace(Vec::new())),
        ("cf.br", _) => (new != old).then_some(0),
        ("cf.cond_br", Some(known)) => Some(usize::from(known == 0)),
        ("cf.switch", Some(known)) => {
            Some(op.ints_attr("case_values").iter().position(|&case| case == known).map_or(0, |case| case + 1))
        }
        _ => new.iter().all_equal().then_some(0),
    };
    match (taken, &new[..]) {
        (Some(taken), _) => b.op("cf.br").operands(&new.get(taken)?.1).successor(new[taken].0).insert(),
        (None, [then, otherwise]) if op.is("cf.cond_br") && new != old => {
            let (flag, attrs) = (flag?.id(), op.attrs().to_vec());
            let branch = b.op("cf.cond_br").attrs(attrs).operand(flag).operands(&then.1).operands(&otherwise.1);
            branch.successor(then.0).successor(otherwise.0).insert()
        }
        _ => return None,
    };
    Some(Rewrite::Replace(Vec::new()))
}

/// Returns whether anything changed.
pub(super) fn simplify_blocks(module: &mut Module) -> bool {
    let mut regions = Vec::new();
    module
        .root()
        .walk(&mut |op| regions.extend(op.regions().filter(|region| region.blocks().len() > 1).map(Region::id)));
    regions
        .into_iter()
        .rev()
        .fold(false, |changed, region| erase_unreachable(module, region) | join_blocks(module, region) | changed)
}

fn erase_unreachable(module: &mut Module, region: RegionId) -> bool {
    let (mut reached, mut pending) = (FxHashSet::default(), module.region(region).entry().into_iter().collect_vec());
    while let Some(block) = pending.pop() {
        if reached.insert(block.id()) {
            pending.extend(block.successors());
        }
    }
    let count = module.region(region).blocks().len();
    module.erase_blocks(region, |block| !reached.contains(&block));
    reached.len() < count
}

/// Appends each block that only one `cf.br` reaches to the block of that branch.
fn join_blocks(module: &mut Module, region: RegionId) -> bool {
    let blocks = module.region(region).blocks().map(Block::id).collect_vec();
    let mut entries = FxHashMap::<BlockId, usize>::default();
    module
        .region(region)
        .blocks()
        .flat_map(Block::successors)
        .for_each(|target| *entries.entry(target.id()).or_default() += 1);
    let only_target = |branch: Op<'_>| branch.successors().next().map(Block::id);
    let mut joined = FxHashSet::default();
    for block in blocks {
        while let Some(branch) = module.block(block).last().filter(|last| last.is("cf.br"))
            && let Some(target) = only_target(branch).filter(|&target| target != block && entries[&target] == 1)
        {
            let (branch, passed) = (branch.id(), branch.operands().ids().to_vec());
            module.erase(branch);
            move_ops(module, target, &passed, InsertPoint::End(block));
            joined.insert(target);
        }
    }
    module.erase_blocks(region, |block| joined.contains(&block));
    !joined.is_empty()
}

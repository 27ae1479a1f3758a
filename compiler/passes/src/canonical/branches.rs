//! Structured branches that are decided, or that yield more than is needed.

use itertools::Itertools;
use rilm_ir::{Block, BlockId, Builder, InsertPoint, Module, Op, OpId, Region, RegionId, Value, ValueId};

use super::Rewrite;
use super::arith::negation_of;
use crate::build;
use crate::carried::without_results;

pub(super) fn rewrite(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let flag = op.operands().first().and_then(Value::constant_int);
    match (op.name(), flag) {
        ("scf.if", Some(flag)) => inline_region(b, op.region(usize::from(flag == 0)).id(), &[]),
        ("scf.if", None) => simplify_if(b, id),
        ("scf.index_switch", Some(flag)) => {
            let case = op.ints_attr("cases").iter().position(|&case| case == flag);
            inline_region(b, op.region(case.map_or(0, |case| case + 1)).id(), &[])
        }
        ("scf.execute_region", _) if op.attr("no_inline").is_none() => inline_region(b, op.region(0).id(), &[]),
        _ => None,
    }
}

/// Moves the ops of a block to `at`, with these values for its arguments.
pub(super) fn move_ops(module: &mut Module, block: BlockId, arguments: &[ValueId], at: InsertPoint) -> Option<OpId> {
    for (old, &new) in module.block(block).args().ids().to_vec().into_iter().zip(arguments) {
        module.replace_all_uses(old, new);
    }
    let ops = module.block(block).ops().map(Op::id).collect_vec();
    ops.iter().for_each(|&op| module.insert(at, op));
    ops.last().copied()
}

/// Replaces an op by the body of one of its regions, which has at most one block.
pub(super) fn inline_region(b: &mut Builder<'_>, region: RegionId, arguments: &[ValueId]) -> Option<Rewrite> {
    let block = b.module.region(region).blocks().at_most_one().ok()?;
    if block.is_some_and(|block| block.last().is_none_or(|last| !last.is("scf.yield"))) {
        return None;
    }
    let Some(terminator) = block.map(Block::id).and_then(|block| move_ops(b.module, block, arguments, b.at)) else {
        return Some(Rewrite::Replace(Vec::new()));
    };
    let yielded = crate::rewrite::operands(b.module, terminator);
    b.module.erase(terminator);
    Some(Rewrite::Replace(yielded))
}

pub(super) fn terminator(region: Region<'_>) -> Option<Op<'_>> {
    region.entry()?.last()
}

fn simplify_if(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let (condition, then, otherwise) = (op.operand(0), op.region(0), op.region(1));
    let ends = [terminator(then)?, terminator(otherwise)?];
    if op.results().is_empty() && ends[1].prev().is_none() {
        b.module.erase_blocks(otherwise.id(), |_| true);
        return Some(Rewrite::InPlace);
    }
    if let Some(flag) = negation_of(condition) {
        let (regions, blocks) = ([then.id(), otherwise.id()], [otherwise.entry()?.id(), then.entry()?.id()]);
        regions.into_iter().zip(blocks).for_each(|(region, block)| b.module.append_block(region, block));
        b.module.set_operand(id, 0, flag);
        return Some(Rewrite::InPlace);
    }
    // A result that neither branch computes is a selection.
    let is_computed = |at: usize| then.defines(ends[0].operand(at)) || otherwise.defines(ends[1].operand(at));
    let keep = (0..op.results().len()).map(|at| !op.result(at).is_unused() && is_computed(at)).collect_vec();
    if keep.iter().all(|&keep| keep) {
        return None;
    }
    let choices = (0..keep.len())
        .map(|at| (!keep[at] && !op.result(at).is_unused()).then(|| ends.map(|end| end.operand(at).id())));
    let (choices, condition) = (choices.collect_vec(), condition.id());
    // Any value will do for a result that is unused.
    let known = choices
        .into_iter()
        .zip(keep)
        .map(|(choice, keep)| (!keep).then(|| choice.map_or(condition, |[x, y]| build::select(b, condition, x, y))));
    let known = known.collect_vec();
    Some(Rewrite::Replace(without_results(b, id, &known)))
}

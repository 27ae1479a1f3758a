//! Making each block take every tensor that it needs as an argument, so that it can own them.

use std::collections::BTreeSet;

use rilm_ir::{
    Attr, BlockId, Builder, InsertPoint, Module, OPERAND_SEGMENTS, Op, OpId, Region, RegionId, Result, Value, ValueId,
    ValueMap,
};
use rustc_hash::FxHashMap;

use crate::rewrite::{operands, passed_to, unsupported};

type LiveIn = FxHashMap<BlockId, BTreeSet<ValueId>>;

pub(super) fn pass_tensors_explicitly(module: &mut Module) -> Result {
    let mut regions = Vec::new();
    let has_tensors = |region: &Region<'_>| {
        region.ops().any(|op| op.operands().types().chain(op.results().types()).any(|ty| ty.is_tensor()))
    };
    module.root().walk(&mut |op| {
        regions.extend(op.regions().filter(|region| region.blocks().len() > 1).filter(has_tensors).map(Region::id));
    });
    regions.into_iter().try_for_each(|region| convert_region(module, region))
}

fn blocks(module: &Module, region: RegionId) -> Vec<BlockId> {
    module.region(region).blocks().map(|block| block.id()).collect()
}

fn convert_region(module: &mut Module, region: RegionId) -> Result {
    let terminators =
        |module: &Module| module.region(region).blocks().filter_map(|it| it.last().map(Op::id)).collect::<Vec<_>>();
    for terminator in terminators(module) {
        split_edges(module, region, terminator)?;
    }
    let live_in = live_tensors(module, region);
    for block in blocks(module, region) {
        let argument = |&tensor: &ValueId| (tensor, module.add_argument(block, module.ty(tensor)));
        let renamed: ValueMap = live_in.get(&block).into_iter().flatten().map(argument).collect();
        let Some(terminator) = module.block(block).last() else { continue };
        let passed = terminator.successors().next().and_then(|successor| live_in.get(&successor.id()));
        let (terminator, passed) = (terminator.id(), Vec::from_iter(passed.into_iter().flatten().copied()));
        if module.op(terminator).is("cf.br") {
            module.set_operands(terminator, &[operands(module, terminator), passed].concat());
        } else if module.op(terminator).successors().len() > 0 {
            give_each_successor(module, terminator, &passed);
        }
        for op in module.block(block).ops().flat_map(Op::descendants).collect::<Vec<_>>() {
            for (position, value) in operands(module, op).into_iter().enumerate() {
                renamed.get(&value).into_iter().for_each(|&argument| module.set_operand(op, position, argument));
            }
        }
    }
    Ok(())
}

/// Puts a block on each edge of a conditional branch. There the tensors that the edge has no use for can be freed.
fn split_edges(module: &mut Module, region: RegionId, branch: OpId) -> Result {
    let op = module.op(branch);
    match op.name() {
        "cf.cond_br" | "cf.switch" => {}
        name if name == "cf.br" || op.successors().len() == 0 => return Ok(()),
        _ => return Err(unsupported(op, "in a region with tensors")),
    }
    let passed = |edge| passed_to(op, edge).ids().to_vec();
    let edges: Vec<_> = op.successors().enumerate().map(|(edge, target)| (target.id(), passed(edge))).collect();
    for (edge, (target, arguments)) in edges.into_iter().enumerate() {
        let between = module.create_block(&[]);
        module.append_block(region, between);
        module.set_successor(branch, edge, between);
        Builder::new(module, InsertPoint::End(between), branch)
            .op("cf.br")
            .operands(&arguments)
            .successor(target)
            .insert();
    }
    give_each_successor(module, branch, &[]);
    Ok(())
}

fn give_each_successor(module: &mut Module, branch: OpId, values: &[ValueId]) {
    let (selector, edges) = (module.op(branch).operand(0).id(), module.op(branch).successors().len());
    let count = values.len() as i64;
    module.set_operands(branch, &[vec![selector], values.repeat(edges)].concat());
    module.set_attr(branch, OPERAND_SEGMENTS, Attr::i32_array([1, count, count * (edges as i64 - 1)]));
    if module.op(branch).is("cf.switch") {
        module.set_attr(branch, "case_operand_segments", Attr::i32_array(vec![count; edges - 1]));
    }
}

/// What each block needs from others. The successors of one branch all need the same.
fn live_tensors(module: &Module, region: RegionId) -> LiveIn {
    let region = module.region(region);
    let mut predecessors: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
    let mut pending = Vec::new();
    // A function's arguments and its first constants are never owned, so any block may use them as they are.
    let may_be_owned = |tensor: &Value<'_>| {
        let is_lent = tensor.argument_of().is_some() || tensor.constant().is_some();
        tensor.block().is_some_and(|block| block.region() == Some(region) && !(is_lent && block.is_entry()))
    };
    for block in region.blocks() {
        block.successors().for_each(|successor| predecessors.entry(successor.id()).or_default().push(block.id()));
        for op in block.ops() {
            op.walk(&mut |inner| {
                let tensors = inner.operands().iter().filter(|value| value.ty().is_tensor()).filter(may_be_owned);
                pending.extend(tensors.map(|tensor| (block.id(), tensor.id())));
            });
        }
    }
    let mut live_in = LiveIn::default();
    while let Some((block, tensor)) = pending.pop() {
        if module.value(tensor).block() != Some(module.block(block)) && live_in.entry(block).or_default().insert(tensor)
        {
            for &predecessor in predecessors.get(&block).into_iter().flatten() {
                pending.push((predecessor, tensor));
                pending.extend(module.block(predecessor).successors().map(|sibling| (sibling.id(), tensor)));
            }
        }
    }
    live_in
}

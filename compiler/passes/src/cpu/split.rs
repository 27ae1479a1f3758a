//! The pass that cuts long functions into parts. LLVM's time grows faster than a function's length and depth.

use rilm_ir::{Block, BlockId, Builder, Flag, InsertPoint, Module, Op, OpId, Result, Type};
use rustc_hash::FxHashSet;

use super::KERNEL;
use super::outline::{Outliner, replace_by_call};
use crate::nest::region::capture;
use crate::rewrite::{erase_if_unused, find_ops, results};

/// A block that weighs more is cut. The unit is one arithmetic op.
const HEAVIEST_BLOCK: usize = 4000;
const PART_WEIGHT: usize = 500;
/// A loop also adds an eighth to what it holds. So a function keeps a hundred loops in a row, or twenty nested.
const LOOP_WEIGHT: usize = 40;
const CALL_WEIGHT: usize = 8;

pub(crate) fn split_long_functions(module: &mut Module) -> Result {
    let mut outliner = Outliner::new("part", "no_inline");
    for function in find_ops(module, |op| op.is("func.func") && op.attr(KERNEL).is_none()) {
        shorten_op(module, function, &mut outliner);
    }
    outliner.finish(module);
    Ok(())
}

/// Returns the weight that is left.
fn shorten_op(module: &mut Module, id: OpId, outliner: &mut Outliner) -> usize {
    let blocks: Vec<_> = module.op(id).regions().flat_map(|region| region.blocks()).map(Block::id).collect();
    let inside: usize = blocks.into_iter().map(|block| shorten_block(module, block, outliner)).sum();
    match module.op(id).name() {
        _ if module.op(id).has(Flag::ConstantLike) => 0,
        "scf.for" | "scf.while" | "scf.parallel" | "scf.forall" => LOOP_WEIGHT + inside + inside / 8,
        "func.call" | "memref.alloc" | "memref.dealloc" => CALL_WEIGHT,
        _ => 1 + inside,
    }
}

fn shorten_block(module: &mut Module, block: BlockId, outliner: &mut Outliner) -> usize {
    let ops: Vec<_> = module.block(block).ops().map(Op::id).collect();
    let weights: Vec<_> = ops.iter().map(|&op| shorten_op(module, op, outliner)).collect();
    let mut total = weights.iter().sum();
    if total <= HEAVIEST_BLOCK {
        return total;
    }
    let (mut part, mut weight) = (Vec::new(), 0);
    for (&id, own) in ops.iter().zip(weights) {
        let op = module.op(id);
        // These need nothing, so they stay in front of the part.
        if op.has(Flag::ConstantLike) || (op.is("memref.alloca") && op.operands().is_empty()) {
            continue;
        }
        if op.has(Flag::Terminator) || returns_stack_memory(op) {
            (part, weight) = (Vec::new(), 0);
            continue;
        }
        part.push(id);
        weight += own;
        if weight >= PART_WEIGHT {
            outline(module, &std::mem::take(&mut part), outliner);
            total -= std::mem::take(&mut weight) - CALL_WEIGHT;
        }
    }
    for op in ops {
        if module.op(op).has(Flag::ConstantLike) {
            erase_if_unused(module, op);
        }
    }
    total
}

/// The descriptor of an unranked memref is on the stack too.
fn returns_stack_memory(op: Op<'_>) -> bool {
    let is_unranked = |ty: Type| ty.is_memref() && !ty.has_rank();
    op.results().types().any(is_unranked)
        || (op.results().types().any(Type::is_memref) && op.any(|inner| inner.is("memref.alloca")))
}

/// Replaces the ops by a call in the place of the last.
fn outline(module: &mut Module, ops: &[OpId], outliner: &mut Outliner) {
    let inside: FxHashSet<_> = ops.iter().flat_map(|&op| module.op(op).descendants()).collect();
    let is_outside = |user: Op<'_>| !inside.contains(&user.id());
    let defined = ops.iter().flat_map(|&op| module.op(op).results().iter());
    let needed = defined.filter(|value| value.users().any(is_outside));
    let (yielded, types): (Vec<_>, Vec<_>) = needed.map(|value| (value.id(), value.ty())).unzip();
    let (region, body) = module.create_body(&[]);
    let b = &mut Builder::before(module, ops[ops.len() - 1]);
    let part = b.op("scf.execute_region").results(&types).region(region).insert();
    for (&old, new) in yielded.iter().zip(results(module, part)) {
        module.replace_uses_if(old, new, is_outside);
    }
    ops.iter().for_each(|&op| module.insert(InsertPoint::End(body), op));
    Builder::new(module, InsertPoint::End(body), part).op("scf.yield").operands(&yielded).insert();
    let captured = capture(module, part);
    let name = outliner.define(module, part, &captured);
    replace_by_call(module, part, &name, &captured);
}

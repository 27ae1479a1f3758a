//! Putting a function's body in the place of a call, where the call would stand in the way of fusion or of vectors.

use rilm_ir::{BlockId, Builder, Module, Op, OpId, Result, Type, ValueMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rewrite::{find_ops, operands};
use crate::symbols::{is_public, needed_symbols};

/// A function of more ops than this is inlined only if there is just one call to it.
const LARGEST_COPIED: usize = 200;
/// Each round inlines one more level of calls.
const MOST_ROUNDS: usize = 8;

/// Inlines the calls that pass tensors, and those in the body of a kernel.
pub(crate) fn inline_calls(module: &mut Module) -> Result {
    let mut inlined = FxHashSet::default();
    for _ in 0..MOST_ROUNDS {
        let mut calls: FxHashMap<OpId, Vec<OpId>> = FxHashMap::default();
        let sites = find_ops(module, hinders);
        sites
            .iter()
            .for_each(|&call| calls.entry(callee(module.op(call)).map_or(call, Op::id)).or_default().push(call));
        let bodies: FxHashMap<OpId, BlockId> = (calls.iter())
            .filter_map(|(&function, calls)| Some((body_to_copy(module.op(function), calls.len())?, calls)))
            .flat_map(|(body, calls)| calls.iter().map(move |&call| (call, body)))
            .collect();
        if bodies.is_empty() {
            break;
        }
        for (call, body) in sites.into_iter().filter_map(|call| Some((call, *bodies.get(&call)?))) {
            let arguments = operands(module, call);
            let values = Builder::before(module, call).inline_block(body, &arguments, &mut ValueMap::default());
            module.replace_op(call, &values);
            inlined.extend(module.block(body).parent_op().map(Op::id));
        }
    }
    erase_uncalled(module, &inlined);
    Ok(())
}

/// A private function with parameters is there only to be called.
fn erase_uncalled(module: &mut Module, inlined: &FxHashSet<OpId>) {
    if inlined.is_empty() {
        return;
    }
    let is_helper = |op: &Op<'_>| inlined.contains(&op.id()) && !is_public(*op) && !op.region(0).args().is_empty();
    let (helpers, others): (Vec<_>, Vec<_>) = module.root().children().partition(is_helper);
    let needed: FxHashSet<_> = needed_symbols(&others).into_iter().map(Op::id).collect();
    let uncalled: Vec<_> = helpers.into_iter().map(Op::id).filter(|helper| !needed.contains(helper)).collect();
    uncalled.into_iter().for_each(|helper| module.erase(helper));
}

fn callee(call: Op<'_>) -> Option<Op<'_>> {
    call.lookup_symbol(call.attr("callee")?).filter(|function| function.is("func.func"))
}

fn hinders(op: Op<'_>) -> bool {
    op.is("func.call")
        && op.attr("no_inline").is_none()
        && (op.operands().types().chain(op.results().types()).any(Type::is_tensor)
            || op.ancestors().any(|around| around.def().dialect() == "linalg"))
        && callee(op)
            .is_some_and(|function| function.region(0).blocks().len() == 1 && function.attr("no_inline").is_none())
}

/// The body of a function that has no such calls left itself, and so is not recursive.
fn body_to_copy(function: Op<'_>, calls: usize) -> Option<BlockId> {
    let (mut size, mut is_ready) = (0, true);
    function.walk(&mut |op| {
        size += 1;
        // Stack memory would pile up in a loop of the caller's.
        is_ready &= !hinders(op) && !op.is("memref.alloca");
    });
    let body = function.body().filter(|body| body.last().is_some_and(|last| last.is("func.return")))?;
    (is_ready && (calls == 1 || size <= LARGEST_COPIED)).then_some(body.id())
}

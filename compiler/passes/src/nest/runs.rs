//! Going over the generics of a module, in runs of neighbours.

use rilm_ir::{Attr, Flag, Module, Op, OpId, Result};

use super::buffers::{Sizes, is_view};
use super::read::{copy_to_generic, read_generic, touches};
use super::serial::generic_to_loops;
use super::{Access, Nest};
use crate::rewrite::{find_ops, replace_ops, unsupported};
use crate::symbols::is_public;

/// How many kernels may stand between a fill and the kernel that starts from its value.
const FURTHEST_FILL: usize = 64;

/// Gives `lower` each run of nests between which nothing reads or writes memory, to replace their generics.
/// A generic that is no nest becomes plain loops.
pub(crate) fn lower_generics(module: &mut Module, mut lower: impl FnMut(&mut Module, Vec<Member>) -> Result) -> Result {
    replace_ops(module, |op| op.is("memref.copy"), |b, copy| Ok(copy_to_generic(b, copy)))?;
    let is_outermost = |op: Op<'_>| is_kernel(op) && !op.ancestors().any(is_kernel);
    let blocks = find_ops(module, is_outermost).into_iter().filter_map(|op| Some(module.op(op).block()?.id()));
    let mut finish = |module: &mut Module, run| {
        let run = absorb_fills(module, run);
        lower(module, run)
    };
    for block in itertools::Itertools::unique(blocks).collect::<Vec<_>>() {
        let (mut sizes, mut run) = (Sizes::default(), Vec::new());
        for op in module.block(block).ops().map(Op::id).collect::<Vec<_>>() {
            match is_kernel(module.op(op)).then(|| read_generic(module, op, &mut sizes)).flatten() {
                Some(nest) if nest.loops.iter().any(|each| each.size.is(0)) => module.erase(op),
                Some(nest) => run.push(Member { op, nest }),
                None if !is_kernel(module.op(op)) && is_harmless(module.op(op)) => {}
                None => finish(module, std::mem::take(&mut run))?,
            }
        }
        finish(module, run)?;
    }
    remove_unused_buffers(module);
    // Lowering one may bring another out of its body.
    while !find_ops(module, is_kernel).is_empty() {
        replace_ops(module, is_kernel, |b, op| {
            generic_to_loops(b, op).map(Some).ok_or_else(|| unsupported(b.module.op(op), "to loops"))
        })?;
    }
    Ok(())
}

fn is_kernel(op: Op<'_>) -> bool {
    op.is("linalg.generic") && op.results().is_empty()
}

fn is_harmless(op: Op<'_>) -> bool {
    let bookkeeping = ["memref.alloc", "memref.alloca", "memref.dealloc", "memref.dim", "cf.assert"];
    bookkeeping.contains(&op.name()) || (op.is_pure() && !op.has(Flag::Terminator))
}

/// A nest, and the generic in whose place it runs.
pub(crate) struct Member {
    pub op: OpId,
    pub nest: Nest,
}

/// Starts outputs from the value of the fill before them. Returns the members that are left.
fn absorb_fills(module: &mut Module, members: Vec<Member>) -> Vec<Member> {
    let mut left: Vec<Member> = Vec::new();
    for member in members.into_iter().rev() {
        match absorb_fill(module, &member.nest, &mut left) {
            Some(()) => module.erase(member.op),
            None => left.push(member),
        }
    }
    left.reverse();
    left
}

/// `later` holds the members after the fill, last first.
fn absorb_fill(module: &Module, fill: &Nest, later: &mut [Member]) -> Option<()> {
    let ([output], [], [], None) = (&fill.outputs[..], &fill.inputs[..], &fill.steps[..], fill.reductions().next())
    else {
        return None;
    };
    let (buffer, span) =
        (output.access.buffer.filter(|_| output.next != output.current)?, fill.dense_span(&output.access)?);
    let nest =
        &mut later.iter_mut().rev().take(FURTHEST_FILL).find(|member| touches(module, &member.nest, buffer))?.nest;
    let covers = |access: &Access| {
        access.buffer == Some(buffer)
            && access.offset == output.access.offset
            && nest.dense_span(access).as_ref() == Some(&span)
    };
    let position = nest.outputs.iter().position(|output| covers(&output.access) && output.initial.is_none())?;
    let mut others = nest.clone();
    others.outputs.remove(position);
    (!touches(module, &others, buffer)).then(|| nest.outputs[position].initial = Some(output.next))
}

/// Fusion and packing leave buffers and constants that nothing reads.
fn remove_unused_buffers(module: &mut Module) {
    for op in
        find_ops(module, |op| is_view(op) || ["memref.alloc", "memref.get_global", "memref.dim"].contains(&op.name()))
            .into_iter()
            .rev()
    {
        if module.op(op).is("memref.alloc") {
            let users: Vec<_> = module.op(op).result(0).users().map(Op::id).collect();
            if users.iter().all(|&user| module.op(user).is("memref.dealloc")) {
                users.into_iter().for_each(|dealloc| module.erase(dealloc));
            }
        }
        if module.op(op).results().iter().all(|result| result.is_unused()) {
            module.erase(op);
        }
    }
    let mut used = rustc_hash::FxHashSet::default();
    module.root().walk(&mut |op| used.extend(op.attr("name").and_then(Attr::as_symbol).map(str::to_owned)));
    let is_unused = |op: Op<'_>| {
        op.is("memref.global") && !is_public(op) && op.symbol_name().is_some_and(|name| !used.contains(name))
    };
    find_ops(module, is_unused).into_iter().for_each(|global| module.erase(global));
}

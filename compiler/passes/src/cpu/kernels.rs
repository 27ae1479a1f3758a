//! The pass that turns each `linalg.generic` on memrefs into tiled, vectorised and threaded loops.

use rilm_ir::{Attr, BlockId, Builder, InsertPoint, Module, Op, OpId, Result, ValueId, ValueMap};

use super::buffers::{Sizes, flatten, is_view, users_of};
use super::fuse::{Group, Member, absorb_fills, group_by_rows};
use super::nest::Nest;
use super::read::{copy_to_generic, read_generic};
use super::schedule::Schedule;
use super::serial::generic_to_loops;
use super::{KERNEL, Target, pack, tasks};
use crate::rewrite::{find_ops, replace_ops, unsupported};

/// Each kernel becomes an `scf.execute_region` that is marked with [`KERNEL`].
pub fn vectorize_kernels(module: &mut Module, target: &Target) -> Result {
    replace_ops(module, |op| op.is("memref.copy"), |b, copy| Ok(copy_to_generic(b, copy)))?;
    let is_outermost = |op: Op<'_>| is_kernel(op) && !op.ancestors().any(is_kernel);
    let blocks = find_ops(module, is_outermost).into_iter().filter_map(|op| Some(module.op(op).block()?.id()));
    for block in itertools::Itertools::unique(blocks).collect::<Vec<_>>() {
        vectorize_block(module, target, block)?;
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

fn vectorize_block(module: &mut Module, target: &Target, block: BlockId) -> Result {
    let (mut sizes, mut run) = (Sizes::default(), Vec::new());
    for op in module.block(block).ops().map(Op::id).collect::<Vec<_>>() {
        let is_harmless = |op: Op<'_>| {
            let is_bookkeeping =
                ["memref.alloc", "memref.alloca", "memref.dealloc", "memref.dim", "cf.assert"].contains(&op.name());
            is_bookkeeping || (op.is_pure() && !op.has(rilm_ir::Flag::Terminator))
        };
        match is_kernel(module.op(op)).then(|| read_generic(module, op, &mut sizes)).flatten() {
            Some(nest) if nest.loops.iter().any(|each| each.size.is(0)) => module.erase(op),
            Some(nest) => run.push(Member { op, nest }),
            None if !is_kernel(module.op(op)) && is_harmless(module.op(op)) => {}
            None => vectorize_run(module, target, std::mem::take(&mut run))?,
        }
    }
    vectorize_run(module, target, run)
}

/// Nothing between the members reads or writes memory.
fn vectorize_run(module: &mut Module, target: &Target, run: Vec<Member>) -> Result {
    let run = absorb_fills(module, run);
    for mut group in group_by_rows(module, target, run) {
        let ops: Vec<_> = group.members.iter().map(|member| member.op).collect();
        let last = ops[ops.len() - 1];
        delay_deallocations(module, ops[0], last);
        let b = &mut Builder::before(module, last);
        match &mut group.members[..] {
            [member] => emit_alone(b, target, &mut member.nest)?,
            _ => emit_group(b, target, &mut group),
        }
        ops.into_iter().for_each(|op| module.erase(op));
    }
    Ok(())
}

/// A group runs in the place of its last member, so its buffers must live until then.
fn delay_deallocations(module: &mut Module, first: OpId, last: OpId) {
    let between = std::iter::successors(Some(module.op(first)), |op| op.next()).take_while(|op| op.id() != last);
    for dealloc in between.filter(|op| op.is("memref.dealloc")).map(Op::id).collect::<Vec<_>>() {
        let after = Builder::after(module, last).at;
        module.insert(after, dealloc);
    }
}

fn emit_alone(b: &mut Builder<'_>, target: &Target, nest: &mut Nest) -> Result {
    let schedule = Schedule::choose(b.module, target, nest, None);
    let mut packing = pack::pack(b, nest, &schedule)?;
    if let Some(pack::Packing { nest, lane_loop, .. }) = &mut packing {
        let schedule = Schedule::choose(b.module, target, nest, Some((*lane_loop, schedule.lane_count)));
        flatten_buffers(b, [&mut *nest], &[]);
        kernel(b, |b| tasks::emit(b, target, nest, &schedule));
    }
    flatten_buffers(b, [&mut *nest], &[]);
    kernel(b, |b| tasks::emit(b, target, nest, &schedule));
    if let Some(packing) = packing {
        b.op("memref.dealloc").operand(packing.buffer).insert();
    }
    Ok(())
}

fn emit_group(b: &mut Builder<'_>, target: &Target, group: &mut Group) {
    let temporaries = group.temporaries(b.module);
    let kept: Vec<_> = temporaries.iter().map(|&(buffer, _)| buffer).collect();
    flatten_buffers(b, group.members.iter_mut().map(|member| &mut member.nest), &kept);
    kernel(b, |b| group.emit(b, target, &temporaries));
}

fn flatten_buffers<'a>(b: &mut Builder<'_>, nests: impl IntoIterator<Item = &'a mut Nest>, except: &[ValueId]) {
    let mut flat: ValueMap = except.iter().map(|&buffer| (buffer, buffer)).collect();
    for buffer in nests.into_iter().flat_map(Nest::accesses_mut).filter_map(|access| access.buffer.as_mut()) {
        *buffer = *flat.entry(*buffer).or_insert_with(|| flatten(b, *buffer));
    }
}

fn kernel(b: &mut Builder<'_>, fill: impl FnOnce(&mut Builder<'_>)) {
    let (region, block) = b.module.create_body(&[]);
    b.op("scf.execute_region").attr(KERNEL, Attr::unit()).region(region).insert();
    let b = &mut b.at(InsertPoint::End(block));
    fill(b);
    b.op("scf.yield").insert();
}

/// Fusion and packing leave buffers and constants that nothing reads.
fn remove_unused_buffers(module: &mut Module) {
    for op in
        find_ops(module, |op| is_view(op) || op.is("memref.alloc") || op.is("memref.get_global")).into_iter().rev()
    {
        if module.op(op).is("memref.alloc") {
            let users = users_of(module.op(op).result(0));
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
    let is_private = |op: Op<'_>| op.attr("sym_visibility").and_then(Attr::as_str) == Some("private");
    let is_unused = |op: Op<'_>| {
        op.is("memref.global") && is_private(op) && op.symbol_name().is_some_and(|name| !used.contains(name))
    };
    find_ops(module, is_unused).into_iter().for_each(|global| module.erase(global));
}

//! The pass that turns each `linalg.generic` on memrefs into tiled, vectorised and threaded loops.

use rilm_ir::{Attr, Builder, InsertPoint, Module, Op, OpId, Result, ValueId, ValueMap};

use super::buffers::flatten;
use super::fuse::{Group, group_by_rows};
use super::nest::Nest;
use super::schedule::Schedule;
use super::{KERNEL, Target, pack, tasks};
use crate::nest::runs::{Member, lower_generics};

/// Each kernel becomes an `scf.execute_region` that is marked with [`KERNEL`].
pub(crate) fn vectorize_kernels(module: &mut Module, target: &Target) -> Result {
    lower_generics(module, |module, run| vectorize_run(module, target, run))?;
    crate::math::expand_spirv(module)
}

fn vectorize_run(module: &mut Module, target: &Target, run: Vec<Member>) -> Result {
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
    let mut schedule = Schedule::choose(b.module, target, nest, None);
    let mut packings = pack::pack(b, target, nest, &mut schedule)?;
    for pack::Packing { nest, lanes, .. } in &mut packings {
        let schedule = Schedule::choose(b.module, target, nest, *lanes);
        flatten_buffers(b, [&mut *nest], &[]);
        kernel(b, |b| tasks::emit(b, target, nest, &schedule));
    }
    flatten_buffers(b, [&mut *nest], &[]);
    kernel(b, |b| tasks::emit(b, target, nest, &schedule));
    for packing in packings {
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

//! The pass that makes a kernel of each `linalg.generic` on memrefs, with the schedule that suits its strides.

use rilm_ir::{Attr, Builder, Module, Op, Result};
use rustc_hash::FxHashMap;

use super::contraction::Contraction;
use super::index_width::{is_long, needs_wide_index};
use super::launch::Launcher;
use super::reduction::Reduction;
use super::transpose::Transpose;
use super::{Target, chunks, loops, pointwise};
use crate::build;
use crate::nest::Nest;
use crate::nest::combiner::Combiner;
use crate::nest::runs::{Member, lower_generics};

/// Marks a loop that the user wrote, whose length the mapping cannot bound.
pub(super) const WRITTEN_LOOP: &str = "rilm.written_loop";

/// Moves the work of the buffer form into `gpu.func`s, and leaves the code around it for the host.
pub(crate) fn map_to_gpu(module: &mut Module, target: &Target) -> Result {
    let mut launcher = Launcher::new(target);
    lower_generics(module, |module, run| {
        run.into_iter().for_each(|member| map_nest(module, &mut launcher, member));
        Ok(())
    })?;
    loops::map_loops(module, &mut launcher);
    Ok(())
}

fn map_nest(module: &mut Module, launcher: &mut Launcher<'_>, Member { op, mut nest }: Member) {
    launcher.begin(has_wide_index(module, &nest));
    allow_fused_products(module, &nest);
    if launcher.target.loop_limit.is_some() {
        for step in module.op(op).descendants() {
            if ["scf.for", "scf.while", "arith.remf"].contains(&module.op(step).name()) {
                module.set_attr(step, WRITTEN_LOOP, Attr::unit());
            }
        }
    }
    let b = &mut Builder::before(module, op);
    for buffer in nest.accesses_mut().filter_map(|access| access.buffer.as_mut()) {
        *buffer = launcher.flat(b, *buffer);
    }
    launch_within_limit(b, launcher, &nest);
    module.erase(op);
}

fn has_wide_index(module: &Module, nest: &Nest) -> bool {
    let mut known = FxHashMap::default();
    for input in nest.inputs.iter().filter(|input| input.access.buffer.is_none()) {
        let moving = (0..nest.loops.len()).filter(|&each| input.access.moves_along(each));
        known.extend(nest.volume(moving).as_const().map(|size| (input.value, size as f64)));
    }
    let is_huge =
        [nest.volume(nest.parallel()), nest.volume(nest.reductions())].iter().any(|it| it.as_const() > Some(1 << 30));
    let mut elements = nest.accesses().filter(|access| access.buffer.is_some()).map(|access| access.element);
    is_huge || elements.any(|ty| ty.is_index() || is_long(ty)) || needs_wide_index(module, &nest.steps, known)
}

/// A sum that may be reordered may also take in, without rounding, the product that it adds.
fn allow_fused_products(module: &mut Module, nest: &Nest) {
    for combiner in Combiner::all(module, nest).unwrap_or_default() {
        let term = module.value(combiner.term);
        let product = term.defining_op().filter(|op| op.is("arith.mulf") && term.has_one_use()).map(Op::id);
        let Some(product) = product.filter(|op| nest.steps.contains(op) && combiner.kind == "add") else { continue };
        for op in [product, combiner.op] {
            module.set_attr(op, "fastmath", build::dialect_enum(module, "arith.fastmath", "contract"));
        }
    }
}

fn launch_within_limit(b: &mut Builder<'_>, launcher: &mut Launcher<'_>, nest: &Nest) {
    // An eighth leaves room for the loops around the innermost, and for the lanes of a ragged end.
    let Some(most) = launcher.target.loop_limit.map(|limit| limit / 8) else { return launch(b, launcher, nest) };
    let shared =
        Reduction::of(b.module, nest, launcher.target).filter(|_| Contraction::of(nest, launcher.target).is_none());
    let most = most * shared.as_ref().map_or(1, |reduction| reduction.threads);
    if !chunks::may_exceed(nest, most) {
        return launch(b, launcher, nest);
    }
    chunks::in_chunks(b, nest, most, &mut |b, part| match &shared {
        Some(whole) if part.reductions().next().is_some() => whole.for_part(part).launch(b, launcher),
        _ => launch(b, launcher, part),
    });
}

fn launch(b: &mut Builder<'_>, launcher: &mut Launcher<'_>, nest: &Nest) {
    if let Some(contraction) = Contraction::of(nest, launcher.target) {
        contraction.launch(b, launcher);
    } else if let Some(reduction) = Reduction::of(b.module, nest, launcher.target) {
        reduction.launch(b, launcher);
    } else if let Some(transpose) = Transpose::of(nest, launcher.target) {
        transpose.launch(b, launcher);
    } else {
        pointwise::launch(b, launcher, nest);
    }
}

//! The sparse result of a kernel: its entries are listed as they come, or counted and then written by many threads.

use rilm_dialects::sparse_tensor::Encoding;
use rilm_ir::{Builder, Type, ValueId};

use super::bands::Bands;
use super::lattice::Operands;
use super::loops::Inputs;
use super::output::Output;
use crate::build::{self, Index};
use crate::sparse::emit;
use crate::sparse::entries::{Packer, Repeats};

/// `start` is what a reduction starts from.
pub(crate) fn sparse_result(b: &mut Builder<'_>, inputs: Inputs<'_>, absent: Operands, start: ValueId) -> ValueId {
    let (plan, sizes) = (inputs.plan, inputs.sizes);
    let run = |b: &mut Builder<'_>, packer: Option<&Packer>, band: Option<[Index; 2]>, state: &[ValueId]| {
        let output = Output::sparse(b, plan, sizes, start, packer);
        let state = inputs.writing(&output).emit(b, absent, band, state);
        output.free_workspace(b);
        state
    };
    let mut packer = packer(b, &inputs);
    let Some(bands) = packer.is_direct().then(|| bands(b, &inputs, absent)).flatten() else {
        let list = packer.start(b);
        let list = run(b, Some(&packer), None, &list);
        return packer.finish(b, &list, Repeats::Replace);
    };
    let firsts = emit::array(b, bands.count, Type::index());
    let none = build::index(b, 0);
    bands.each(b, |b, band, range| {
        let count = run(b, None, Some(range), &[none])[0];
        emit::put(b, count, firsts, band);
    });
    let total = build::for_loop(b, emit::upto(bands.count), &[none], |b, band, total| {
        let count = emit::get(b, firsts, band);
        emit::put(b, total[0], firsts, band);
        vec![build::binary(b, "arith.addi", total[0], count)]
    })[0];
    let [keys, values] = packer.reserve(b, total);
    bands.each(b, |b, band, range| {
        let first = emit::get(b, firsts, band);
        run(b, Some(&packer), Some(range), &[keys, values, first]);
    });
    build::dealloc(b, firsts);
    packer.finish(b, &[keys, values, total], Repeats::Replace)
}

fn packer(b: &mut Builder<'_>, Inputs { plan, .. }: &Inputs<'_>) -> Packer {
    let init = plan.kernel.outputs[0].0;
    let (ty, sizes) = (b.ty(init), build::dims(b, init));
    let levels = Encoding::or_dense(ty).dim_to_level.compose(plan.map(plan.output()));
    let outward = plan.order.iter().filter(|&&dim| plan.is_output_loop(dim)).map(|&dim| Some(dim));
    let is_in_order = levels.results.iter().map(|level| level.as_dim()).eq(outward);
    if is_in_order { Packer::in_order(b, ty, &sizes) } else { Packer::new(ty, &sizes) }
}

/// There are none unless the outermost loop counts through whole rows of the result.
fn bands(b: &mut Builder<'_>, inputs: &Inputs<'_>, absent: Operands) -> Option<Bands> {
    let (plan, &dim) = (inputs.plan, inputs.plan.order.first()?);
    let is_walked = |operand: usize| plan.subscripts(operand).any(|(at, is_stored)| is_stored && at.uses_dim(dim));
    let has_rows = plan.is_output_loop(dim) && plan.map(plan.output()).results.len() > 1;
    if !inputs.strategy.parallel || !has_rows || (0..plan.walks.len()).any(is_walked) {
        return None;
    }
    let starts = Bands::starts(inputs.sources, plan.starting_with(dim) & !absent);
    let workspace = plan.workspace_loop().map_or(Index::Const(0), |dim| inputs.sizes[dim]);
    Some(Bands::new(b, (plan, inputs.sizes), [Index::Const(0), inputs.sizes[dim]], starts, workspace))
}

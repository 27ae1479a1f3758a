//! Where a kernel's values go.

use rilm_dialects::sparse_tensor::Encoding;
use rilm_ir::{Builder, Type, ValueId};

use super::plan::Plan;
use crate::build::{self, Index};
use crate::sparse::emit::{self, get, put};
use crate::sparse::entries::{Packer, Repeats};
use crate::sparse::sort::{bit_set, sort_distinct};

/// One row of a sparse result, dense, with a flag for each element that has a value, and a list of those.
pub struct Workspace {
    /// The loop that goes along the row.
    dim: usize,
    values: ValueId,
    flags: ValueId,
    touched: ValueId,
    /// Room to sort that list in.
    bits: ValueId,
}

pub enum Target {
    Dense(ValueId),
    /// `start` is what a reduction starts from.
    Sparse {
        packer: Packer,
        start: ValueId,
        workspace: Option<Workspace>,
    },
}

/// The loops carry a state: a sparse result's list of entries, and from [`Output::depth`] inward an accumulator.
pub struct Output<'a> {
    plan: &'a Plan,
    target: Target,
    /// The number of loops that are outside the accumulator.
    pub depth: Option<usize>,
}

impl<'a> Output<'a> {
    pub fn dense(b: &mut Builder<'_>, plan: &'a Plan, init: ValueId) -> Output<'a> {
        let depth = plan.order.iter().rposition(|&dim| plan.is_output_loop(dim)).map_or(0, |last| last + 1);
        Output {
            plan,
            target: Target::Dense(emit::to_buffer(b, init, false)),
            depth: plan.accumulates.then_some(depth),
        }
    }

    pub fn sparse(b: &mut Builder<'_>, plan: &'a Plan, loop_sizes: &[Index], start: ValueId) -> Output<'a> {
        let (init, depth) = (plan.kernel.outputs[0].0, plan.order.iter().position(|&dim| !plan.is_output_loop(dim)));
        let inside = depth.and_then(|depth| plan.order[depth..].iter().find(|&&dim| plan.is_output_loop(dim)));
        let workspace = inside.map(|&dim| Workspace {
            dim,
            values: emit::array(b, loop_sizes[dim], b.ty(start)),
            flags: emit::zeros(b, loop_sizes[dim], Type::i1()),
            touched: emit::array(b, loop_sizes[dim], Type::index()),
            bits: bit_set(b, loop_sizes[dim]),
        });
        let sizes = build::dims(b, init);
        let ty = b.ty(init);
        let levels = Encoding::or_dense(ty).dim_to_level.compose(plan.map(plan.output()));
        let outward = plan.order.iter().filter(|&&dim| plan.is_output_loop(dim)).map(|&dim| Some(dim));
        let is_in_order = levels.results.iter().map(|level| level.as_dim()).eq(outward);
        let packer = if is_in_order { Packer::in_order(b, ty, &sizes) } else { Packer::new(ty, &sizes) };
        Output { plan, target: Target::Sparse { packer, start, workspace }, depth }
    }

    /// The memref of a dense result.
    pub fn buffer(&self) -> Option<ValueId> {
        if let Target::Dense(buffer) = self.target { Some(buffer) } else { None }
    }

    /// Whether the state inside the reductions starts with the accumulated value.
    pub fn carries_value(&self) -> bool {
        self.depth.is_some() && !matches!(self.target, Target::Sparse { workspace: Some(_), .. })
    }

    pub fn start(&self, b: &mut Builder<'_>) -> Vec<ValueId> {
        match &self.target {
            Target::Dense(_) => Vec::new(),
            Target::Sparse { packer, .. } => packer.start(b),
        }
    }

    pub fn finish(&self, b: &mut Builder<'_>, state: &[ValueId]) -> ValueId {
        match &self.target {
            Target::Dense(buffer) => emit::into_tensor(b, *buffer),
            Target::Sparse { packer, workspace, .. } => {
                workspace
                    .iter()
                    .flat_map(|it| [it.values, it.flags, it.touched, it.bits])
                    .for_each(|it| build::dealloc(b, it));
                packer.finish(b, state, Repeats::Replace)
            }
        }
    }

    fn write(&self, b: &mut Builder<'_>, indices: &[Index], state: &[ValueId], value: ValueId) -> Vec<ValueId> {
        let at = subscripts(b, self.plan, self.plan.output(), indices);
        match &self.target {
            Target::Dense(buffer) => {
                let at = build::index_values(b, &at);
                build::store(b, value, *buffer, &at);
                Vec::new()
            }
            Target::Sparse { packer, .. } => packer.push(b, state, &at, value),
        }
    }

    /// Writes what the loops from [`Output::depth`] inward have accumulated.
    pub fn accumulate(
        &self,
        b: &mut Builder<'_>,
        indices: &[Index],
        state: &[ValueId],
        loops: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> Vec<ValueId>,
    ) -> Vec<ValueId> {
        match &self.target {
            Target::Dense(buffer) => {
                let old = element(b, self.plan, self.plan.output(), *buffer, indices);
                let new = loops(b, &[old])[0];
                self.write(b, indices, state, new)
            }
            Target::Sparse { start, workspace: None, .. } => {
                let untouched = build::zero(b, Type::i1());
                let reduced = loops(b, &[*start, untouched]);
                emit::update_if(b, Some(reduced[1]), state, |b| self.write(b, indices, state, reduced[0]))
            }
            Target::Sparse { workspace: Some(row), .. } => {
                let none = build::index(b, 0);
                let count = loops(b, &[none])[0];
                sort_distinct(b, row.touched, count, row.bits);
                let cleared = build::zero(b, Type::i1());
                build::for_loop(b, emit::upto(count), state, |b, number, state| {
                    let (at, mut indices) = (get(b, row.touched, number), indices.to_vec());
                    indices[row.dim] = at.into();
                    put(b, cleared, row.flags, at);
                    let value = get(b, row.values, at);
                    self.write(b, &indices, state, value)
                })
            }
        }
    }

    /// At a point of the innermost loop. `compute` gets the accumulated value, if there is one, and gives the new one.
    pub fn visit(
        &self,
        b: &mut Builder<'_>,
        indices: &[Index],
        state: &[ValueId],
        compute: impl FnOnce(&mut Builder<'_>, Option<ValueId>) -> ValueId,
    ) -> Vec<ValueId> {
        match &self.target {
            _ if self.depth.is_none() => {
                let value = compute(b, None);
                self.write(b, indices, state, value)
            }
            Target::Dense(_) => vec![compute(b, Some(state[0]))],
            Target::Sparse { workspace: None, .. } => vec![compute(b, Some(state[0])), build::int(b, 1, Type::i1())],
            Target::Sparse { start, workspace: Some(row), .. } => {
                let (at, types) = (indices[row.dim], [b.ty(*start), Type::index()]);
                let is_touched = get(b, row.flags, at);
                let again = |b: &mut Builder<'_>| vec![get(b, row.values, at), state[0]];
                let old = build::if_else(b, is_touched, &types, again, |b| {
                    let touched = build::int(b, 1, Type::i1());
                    put(b, touched, row.flags, at);
                    emit::put_index(b, at, row.touched, state[0]);
                    vec![*start, emit::next(b, state[0])]
                });
                let new = compute(b, Some(old[0]));
                put(b, new, row.values, at);
                vec![old[1]]
            }
        }
    }
}

pub fn subscripts(b: &mut Builder<'_>, plan: &Plan, operand: usize, indices: &[Index]) -> Vec<Index> {
    plan.map(operand).results.iter().map(|subscript| build::affine(b, subscript, indices, &[])).collect()
}

/// The element of a dense operand at a point of the loops.
pub fn element(b: &mut Builder<'_>, plan: &Plan, operand: usize, buffer: ValueId, indices: &[Index]) -> ValueId {
    let at = subscripts(b, plan, operand, indices);
    let at = build::index_values(b, &at);
    build::load(b, buffer, &at)
}

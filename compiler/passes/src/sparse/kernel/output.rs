//! Where a kernel's values go.

use rilm_ir::{Builder, Type, ValueId};

use super::plan::Plan;
use crate::build::{self, Index};
use crate::sparse::emit::{self, get, put};
use crate::sparse::entries::Packer;
use crate::sparse::sort::{bit_set, list_with_slack, sort_distinct};

/// One row of a sparse result, dense, with a flag for each element that has a value, and a list of those.
pub(crate) struct Workspace {
    /// The loop that goes along the row.
    dim: usize,
    values: ValueId,
    flags: ValueId,
    touched: ValueId,
    /// Room to sort that list in.
    bits: ValueId,
}

impl Workspace {
    /// Lists the element if it is new, and gives the length of the list. It has no branch to mispredict.
    fn touch(&self, b: &mut Builder<'_>, at: Index, listed: ValueId) -> Vec<ValueId> {
        let (is_touched, touched) = (get(b, self.flags, at), build::int(b, 1, Type::i1()));
        put(b, touched, self.flags, at);
        emit::put_index(b, at, self.touched, listed);
        let longer = emit::next(b, listed);
        vec![build::select(b, is_touched, listed, longer)]
    }
}

pub(crate) enum Target<'a> {
    Dense(ValueId),
    /// `start` is what a reduction starts from. Without a packer, the entries are only counted.
    Sparse {
        packer: Option<&'a Packer>,
        start: ValueId,
        workspace: Option<Workspace>,
    },
}

/// The loops carry a state: a sparse result's list or count of entries, and from [`Output::depth`] inward an accumulator.
pub(crate) struct Output<'a> {
    plan: &'a Plan,
    target: Target<'a>,
    /// The number of loops that are outside the accumulator.
    pub depth: Option<usize>,
}

impl<'a> Output<'a> {
    pub(crate) fn dense(plan: &'a Plan, buffer: ValueId) -> Output<'a> {
        let depth = plan.order.iter().rposition(|&dim| plan.is_output_loop(dim)).map_or(0, |last| last + 1);
        Output { plan, target: Target::Dense(buffer), depth: plan.accumulates.then_some(depth) }
    }

    pub(crate) fn sparse(
        b: &mut Builder<'_>,
        plan: &'a Plan,
        loop_sizes: &[Index],
        start: ValueId,
        packer: Option<&'a Packer>,
    ) -> Output<'a> {
        let depth = plan.order.iter().position(|&dim| !plan.is_output_loop(dim));
        let workspace = plan.workspace_loop().map(|dim| Workspace {
            dim,
            values: emit::array(b, loop_sizes[dim], b.ty(start)),
            flags: emit::zeros(b, loop_sizes[dim], Type::i1()),
            touched: list_with_slack(b, loop_sizes[dim]),
            bits: bit_set(b, loop_sizes[dim]),
        });
        Output { plan, target: Target::Sparse { packer, start, workspace }, depth }
    }

    /// The memref of a dense result.
    pub(crate) fn buffer(&self) -> Option<ValueId> {
        if let Target::Dense(buffer) = self.target { Some(buffer) } else { None }
    }

    /// Whether the state inside the reductions starts with the accumulated value.
    pub(crate) fn carries_value(&self) -> bool {
        self.depth.is_some() && !matches!(self.target, Target::Sparse { workspace: Some(_), .. })
    }

    pub(crate) fn free_workspace(&self, b: &mut Builder<'_>) {
        if let Target::Sparse { workspace: Some(row), .. } = &self.target {
            [row.values, row.flags, row.touched, row.bits].into_iter().for_each(|array| build::dealloc(b, array));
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
            Target::Sparse { packer: Some(packer), .. } => packer.push(b, state, &at, value),
            Target::Sparse { packer: None, .. } => vec![emit::next(b, state[0])],
        }
    }

    /// Writes what the loops from [`Output::depth`] inward have accumulated.
    pub(crate) fn accumulate(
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
            Target::Sparse { workspace: Some(row), packer, .. } => {
                let none = build::index(b, 0);
                let count = loops(b, &[none])[0];
                if packer.is_some() {
                    sort_distinct(b, row.touched, count, row.bits);
                }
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
    pub(crate) fn visit(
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
            Target::Sparse { workspace: Some(row), packer: None, .. } => row.touch(b, indices[row.dim], state[0]),
            Target::Sparse { start, workspace: Some(row), .. } => {
                let at = indices[row.dim];
                let (is_touched, old) = (get(b, row.flags, at), get(b, row.values, at));
                let old = build::select(b, is_touched, old, *start);
                let new = compute(b, Some(old));
                put(b, new, row.values, at);
                row.touch(b, at, state[0])
            }
        }
    }
}

pub(crate) fn subscripts(b: &mut Builder<'_>, plan: &Plan, operand: usize, indices: &[Index]) -> Vec<Index> {
    plan.map(operand).results.iter().map(|subscript| build::affine(b, subscript, indices, &[])).collect()
}

/// The element of a dense operand at a point of the loops.
pub(crate) fn element(b: &mut Builder<'_>, plan: &Plan, operand: usize, buffer: ValueId, indices: &[Index]) -> ValueId {
    let at = subscripts(b, plan, operand, indices);
    let at = build::index_values(b, &at);
    build::load(b, buffer, &at)
}

//! A kernel as the back ends see it: loops, and operands that are each an offset plus a stride for every loop.

pub(crate) mod buffers;
pub(crate) mod combiner;
pub(crate) mod extent;
pub(crate) mod read;
pub(crate) mod region;
pub(crate) mod runs;
pub(crate) mod serial;

use rilm_ir::{Builder, Module, OpId, Type, ValueId, storage_bytes};
use rustc_hash::FxHashSet;

use self::extent::Extent;
use crate::build::{self, Index};

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub size: Extent,
    /// No output moves along a reduction, and every output moves along any other loop.
    pub reduces: bool,
    /// For a block of a longer loop, the static size of that loop. Only its last block has a ragged end.
    pub whole: Option<i64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Access {
    /// `None` where the position itself is the value, as for `linalg.index`.
    pub buffer: Option<ValueId>,
    pub element: Type,
    pub offset: Index,
    pub strides: Vec<Extent>,
    /// The lanes of a tile are adjacent and padded to a whole tile, whatever the stride from tile to tile.
    pub packed: bool,
}

/// The body's `value` is read from `access`.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub value: ValueId,
    pub access: Access,
}

/// The body turns the element's `current` value into its `next` one.
#[derive(Clone, Debug)]
pub(crate) struct Output {
    pub current: ValueId,
    pub next: ValueId,
    pub access: Access,
    /// What each element starts as, if not as what the buffer holds.
    pub initial: Option<ValueId>,
}

/// The body is that of a `linalg.generic`, whose ops and values serve as a template.
#[derive(Clone, Debug)]
pub(crate) struct Nest {
    pub loops: Vec<Loop>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    pub steps: Vec<OpId>,
}

impl Loop {
    pub(crate) fn new(size: impl Into<Extent>, reduces: bool) -> Loop {
        Loop { size: size.into(), reduces, whole: None }
    }
}

impl Access {
    pub(crate) fn element_bytes(&self) -> i64 {
        storage_bytes(self.element).unwrap_or(8) as i64
    }

    pub(crate) fn moves_along(&self, position: usize) -> bool {
        !self.strides[position].is(0)
    }

    /// The offset after this many iterations of a loop.
    pub(crate) fn advanced(&self, b: &mut Builder<'_>, offset: Index, position: usize, count: Index) -> Index {
        let distance = self.strides[position].times(&count.into()).emit(b);
        build::add(b, offset, distance)
    }
}

impl Nest {
    /// The inputs', then the outputs'.
    pub(crate) fn accesses(&self) -> impl Iterator<Item = &Access> + Clone {
        self.inputs.iter().map(|input| &input.access).chain(self.outputs.iter().map(|output| &output.access))
    }

    pub(crate) fn accesses_mut(&mut self) -> impl Iterator<Item = &mut Access> {
        let inputs = self.inputs.iter_mut().map(|input| &mut input.access);
        inputs.chain(self.outputs.iter_mut().map(|output| &mut output.access))
    }

    pub(crate) fn parallel(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.loops.len()).filter(|&position| !self.loops[position].reduces)
    }

    pub(crate) fn reductions(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.loops.len()).filter(|&position| self.loops[position].reduces)
    }

    pub(crate) fn size(&self, position: usize) -> &Extent {
        &self.loops[position].size
    }

    /// How often these loops run together.
    pub(crate) fn volume(&self, positions: impl IntoIterator<Item = usize>) -> Extent {
        Extent::product(positions.into_iter().map(|position| self.size(position)))
    }

    /// The memrefs that the body itself loads from.
    pub(crate) fn tables(&self, module: &Module) -> Vec<ValueId> {
        let mut tables = Vec::new();
        for &step in &self.steps {
            module.op(step).walk(&mut |op| tables.extend(op.is("memref.load").then(|| op.operand(0).id())));
        }
        tables
    }

    /// Drops the steps and inputs that no output needs, and returns the values that are needed.
    pub(crate) fn prune(&mut self, module: &Module) -> FxHashSet<ValueId> {
        let mut needed: FxHashSet<_> = self.outputs.iter().map(|output| output.next).collect();
        let is_input = |value: &ValueId| self.inputs.iter().any(|input| input.value == *value);
        self.steps.reverse();
        self.steps.retain(|&step| {
            let op = module.op(step);
            let is_needed = op.results().ids().iter().any(|result| needed.contains(result) && !is_input(result));
            let is_kept = is_needed || op.results().is_empty();
            if is_kept {
                op.walk(&mut |inner| needed.extend(inner.operands().ids()));
            }
            is_kept
        });
        self.steps.reverse();
        self.inputs.retain(|input| needed.contains(&input.value));
        needed
    }

    /// Keeps these loops, in this order.
    pub(crate) fn select_loops(&mut self, positions: &[usize]) {
        self.loops = positions.iter().map(|&position| self.loops[position].clone()).collect();
        for access in self.accesses_mut() {
            access.strides = positions.iter().map(|&position| access.strides[position].clone()).collect();
        }
    }

    /// Adds a loop of one iteration, and returns its position.
    pub(crate) fn add_unit_loop(&mut self) -> usize {
        self.loops.push(Loop::new(1, false));
        self.accesses_mut().for_each(|access| access.strides.push(0.into()));
        self.loops.len() - 1
    }

    /// Orders the parallel loops as the first output lies in memory, puts the reductions after them, drops loops of one
    /// iteration, and makes one loop of any two that every operand runs through as one.
    pub(crate) fn simplify(&mut self) {
        let mut order: Vec<_> = self.parallel().collect();
        order.sort_by_key(|&position| std::cmp::Reverse(self.outputs[0].access.strides[position].estimate()));
        order.extend(self.reductions());
        order.retain(|&position| !self.size(position).is(1));
        self.select_loops(&order);
        for inner in (1..self.loops.len()).rev() {
            let (outer, size) = (inner - 1, self.size(inner));
            let runs_on = |access: &Access| access.strides[outer] == access.strides[inner].times(size);
            if self.loops[outer].reduces == self.loops[inner].reduces && self.accesses().all(runs_on) {
                self.loops[outer] = Loop::new(self.volume([outer, inner]), self.loops[inner].reduces);
                self.loops.remove(inner);
                self.accesses_mut().for_each(|access| drop(access.strides.remove(outer)));
            }
        }
    }

    /// Narrows a loop to `size` iterations from `start`.
    pub(crate) fn restrict(&mut self, b: &mut Builder<'_>, position: usize, start: Index, size: Extent) {
        self.loops[position].size = size;
        for access in self.accesses_mut() {
            access.offset = access.advanced(b, access.offset, position, start);
        }
    }

    /// How many elements the access covers, if they are adjacent, in the order of the loops, and each in one place.
    pub(crate) fn dense_span(&self, access: &Access) -> Option<Extent> {
        let mut moving = (0..self.loops.len()).rev().filter(|&position| access.moves_along(position));
        moving.try_fold(Extent::from(1), |span, position| {
            (access.strides[position] == span).then(|| span.times(self.size(position)))
        })
    }
}

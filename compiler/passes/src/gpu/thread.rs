//! What one thread does at a point of a nest: find its coordinates, load, compute and store.

use rilm_ir::{Attr, Builder, Type, ValueId, ValueMap};

use crate::build::{self, Index};
use crate::nest::{Access, Nest, Output};

/// A coordinate for each loop of a nest.
pub(super) type Point = Vec<Index>;

pub(super) fn origin(nest: &Nest) -> Point {
    vec![Index::Const(0); nest.loops.len()]
}

/// The quotient and the remainder of numbers that are not negative, which is cheaper than with signs.
pub(super) fn div_rem(b: &mut Builder<'_>, x: Index, y: impl Into<Index>) -> (Index, Index) {
    match (x, y.into()) {
        (_, Index::Const(1)) => (x, Index::Const(0)),
        (Index::Const(x), Index::Const(y @ 1..)) => (Index::Const(x / y), Index::Const(x % y)),
        (_, y) => {
            let (dividend, divisor) = (build::index(b, x), build::index(b, y));
            let quotient = build::binary(b, "arith.divui", dividend, divisor);
            let whole = build::mul(b, quotient, y);
            (quotient.into(), build::sub(b, x, whole))
        }
    }
}

pub(super) fn is_below(b: &mut Builder<'_>, x: impl Into<Index>, bound: impl Into<Index>) -> ValueId {
    let (x, bound) = (build::index(b, x), build::index(b, bound));
    build::cmpi(b, "ult", x, bound)
}

/// Runs `then` where each index is below its bound.
pub(super) fn within(b: &mut Builder<'_>, bounds: &[(Index, Index)], then: impl FnOnce(&mut Builder<'_>)) {
    let tests: Vec<_> = bounds.iter().map(|&(index, bound)| is_below(b, index, bound)).collect();
    match tests.into_iter().reduce(|x, y| build::binary(b, "arith.andi", x, y)) {
        Some(all) => build::if_then(b, all, then),
        None => then(b),
    }
}

/// The last index of an axis in place of those past its end, whose results nobody stores.
pub(super) fn clamped(b: &mut Builder<'_>, index: Index, size: Index) -> Index {
    let last = build::sub(b, size, 1);
    build::min(b, index, last)
}

/// `base`, with the coordinates that these loops have at their `position`th iteration together.
pub(super) fn located(b: &mut Builder<'_>, nest: &Nest, base: &Point, loops: &[usize], mut position: Index) -> Point {
    let mut point = base.clone();
    let Some((&outermost, inner)) = loops.split_first() else { return point };
    for &each in inner.iter().rev() {
        let size = nest.size(each).emit(b);
        (position, point[each]) = div_rem(b, position, size);
    }
    point[outermost] = position;
    point
}

pub(super) fn address(b: &mut Builder<'_>, access: &Access, point: &Point) -> Index {
    point.iter().enumerate().fold(access.offset, |offset, (each, &count)| access.advanced(b, offset, each, count))
}

pub(super) fn load_at(b: &mut Builder<'_>, buffer: ValueId, position: Index) -> ValueId {
    let position = build::index(b, position);
    build::load(b, buffer, &[position])
}

pub(super) fn store_at(b: &mut Builder<'_>, value: ValueId, buffer: ValueId, position: Index) {
    let position = build::index(b, position);
    build::store(b, value, buffer, &[position]);
}

pub(super) fn load(b: &mut Builder<'_>, access: &Access, point: &Point) -> ValueId {
    let position = address(b, access, point);
    match access.buffer {
        Some(buffer) => load_at(b, buffer, position),
        None => build::index(b, position),
    }
}

pub(super) fn load_inputs(b: &mut Builder<'_>, nest: &Nest, point: &Point) -> Vec<ValueId> {
    nest.inputs.iter().map(|input| load(b, &input.access, point)).collect()
}

pub(super) fn store(b: &mut Builder<'_>, value: ValueId, access: &Access, point: &Point) {
    let position = address(b, access, point);
    store_at(b, value, access.buffer.expect("an output has a buffer"), position);
}

pub(super) fn store_outputs(b: &mut Builder<'_>, nest: &Nest, values: &[ValueId], point: &Point) {
    nest.outputs.iter().zip(values).for_each(|(output, &value)| store(b, value, &output.access, point));
}

/// What an output's elements start as, unless that has to be read.
pub(super) fn known_start(b: &mut Builder<'_>, nest: &Nest, output: &Output) -> Option<ValueId> {
    let is_ignored = nest.reductions().next().is_none() && b.module.value(output.current).is_unused();
    output.initial.or_else(|| is_ignored.then(|| build::zero(b, output.access.element)))
}

pub(super) fn starts(b: &mut Builder<'_>, nest: &Nest, point: &Point) -> Vec<ValueId> {
    let start = |output| known_start(b, nest, output).unwrap_or_else(|| load(b, &output.access, point));
    nest.outputs.iter().map(start).collect()
}

/// Copies the body for these elements, and returns the next value of each output.
pub(super) fn compute(b: &mut Builder<'_>, nest: &Nest, inputs: &[ValueId], currents: &[ValueId]) -> Vec<ValueId> {
    let template = nest.inputs.iter().map(|input| input.value).chain(nest.outputs.iter().map(|output| output.current));
    let mut map: ValueMap = template.zip(inputs.iter().chain(currents).copied()).collect();
    for &step in &nest.steps {
        b.clone_op(step, &mut map);
    }
    nest.outputs.iter().map(|output| *map.get(&output.next).unwrap_or(&output.next)).collect()
}

/// An array that the threads of a workgroup share.
pub(super) fn shared(b: &mut Builder<'_>, length: i64, element: Type) -> ValueId {
    let space = build::dialect_enum(b.module, "gpu.address_space", "workgroup");
    b.op("memref.alloca").operands(&[]).operands(&[]).value(Type::memref_with(&[length], element, None, Some(space)))
}

pub(super) fn barrier(b: &mut Builder<'_>) {
    b.op("gpu.barrier").insert();
}

/// One of `gpu.thread_id`, `gpu.block_id` and `gpu.grid_dim`.
pub(super) fn grid_value(b: &mut Builder<'_>, op: &str, dimension: &str) -> Index {
    let dimension: Attr = build::dialect_enum(b.module, "gpu.dim", dimension);
    b.op(op).attr("dimension", dimension).value(Type::index()).into()
}

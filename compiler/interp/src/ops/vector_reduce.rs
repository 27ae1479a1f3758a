//! The vector ops that combine lanes. Lanes are combined in row-major order.

use itertools::Itertools;
use rilm_ir::{AffineMap, Attr, Op, Result, Type};
use rilm_passes::scalar::ScalarOp;
use rilm_runtime::{Offsets, contiguous_strides};
use smallvec::smallvec;

use super::numbers::{Combiner, apply, neutral};
use super::tensor::element;
use super::vector::{lanes, outer_mask};
use super::{Step, unsupported};
use crate::machine::ValueList;
use crate::{Machine, Value};

pub(super) fn step(op: Op<'_>) -> Option<Step<'_>> {
    Some(match op.name() {
        "vector.reduction" | "vector.multi_reduction" => Step::Value(reduce),
        "vector.contract" => Step::Value(contract),
        "vector.outerproduct" => Step::Value(outer_product),
        "vector.scan" => Step::Values(scan),
        _ => return None,
    })
}

/// For each point of `loops`, the position in a vector that `map` picks.
fn positions(loops: &[i64], map: &AffineMap) -> Vec<usize> {
    let own = contiguous_strides(&map.evaluate(loops).unwrap_or_default());
    let strides = (0..loops.len()).map(|dim| map.position_of(dim).map_or(0, |at| own[at])).collect_vec();
    Offsets::new(loops, &strides, 0).map(|offset| offset as usize).collect()
}

/// The lanes of the accumulator, which the op may leave out.
fn accumulator(m: &Machine<'_>, op: Op<'_>) -> Vec<u128> {
    let count = op.result(0).ty().element_count().unwrap_or(1) as usize;
    match op.values("acc").first() {
        Some(start) => (0..count).map(|lane| m.get(start).bits_at(lane)).collect(),
        None => vec![neutral(op.enum_attr("kind").unwrap_or("add"), element(op)); count],
    }
}

/// The points of the op's loops that its mask leaves on.
fn active_points(m: &Machine<'_>, op: Op<'_>, count: usize) -> impl Iterator<Item = usize> + use<> {
    let mask = outer_mask(m, op);
    (0..count).filter(move |&point| mask.as_ref().is_none_or(|mask| mask.bits(point) != 0))
}

fn reduce(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (source, combiner, mut totals) = (m.array(op.operand(0)), Combiner::of(op, element(op))?, accumulator(m, op));
    let (rank, reduced) = (source.shape().len(), op.ints_attr("reduction_dims"));
    let kept = (0..rank).filter(|&dim| op.is("vector.multi_reduction") && !reduced.contains(&(dim as i64)));
    let targets = positions(source.shape(), &AffineMap::projection(rank, kept));
    for point in active_points(m, op, source.len()) {
        totals[targets[point]] = combiner.combine(totals[targets[point]], source.bits(point));
    }
    lanes(op, totals)
}

fn contract(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let maps = op.attr("indexing_maps").and_then(Attr::as_array).unwrap_or_default();
    let maps = maps.iter().filter_map(Attr::as_affine_map).collect_array().ok_or_else(|| unsupported(op))?;
    sum_products(m, op, maps)
}

fn outer_product(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let rank = op.result(0).ty().rank();
    sum_products(
        m,
        op,
        [&AffineMap::projection(rank, 0..1), &AffineMap::projection(rank, 1..rank), &AffineMap::identity(rank)],
    )
}

/// The lanes of an operand, widened to the type of the result.
fn widened(m: &mut Machine<'_>, op: Op<'_>, operand: usize) -> Result<Vec<u128>> {
    let (source, to): (_, Type) = (m.elements(op, op.operand(operand))?, element(op));
    let widen = ScalarOp::conversion(if to.is_float() { "arith.extf" } else { "arith.extsi" }, source.element(), to);
    let widen = widen.ok_or_else(|| unsupported(op))?;
    source.iter().map(|bits| Ok(apply(op, &widen, &[bits])?[0])).collect()
}

/// `maps` are those of the two factors and of the result.
fn sum_products(m: &mut Machine<'_>, op: Op<'_>, maps: [&AffineMap; 3]) -> Result<Value> {
    let size = |dim| (0..2).find_map(|factor| Some(op.operand(factor).ty().shape()[maps[factor].position_of(dim)?]));
    let loops: Vec<_> = (0..maps[0].dims).map(size).collect::<Option<_>>().ok_or_else(|| unsupported(op))?;
    let [left_at, right_at, total_at] = maps.map(|map| positions(&loops, map));
    let (left, right, mut totals) = (widened(m, op, 0)?, widened(m, op, 1)?, accumulator(m, op));
    let (times, combiner) = (Combiner::new(op, "mul", element(op))?, Combiner::of(op, element(op))?);
    let accumulates = !op.values("acc").is_empty();
    for point in active_points(m, op, total_at.len()) {
        let (product, total) =
            (times.combine(left[left_at[point]], right[right_at[point]]), &mut totals[total_at[point]]);
        *total = if accumulates { combiner.combine(*total, product) } else { product };
    }
    lanes(op, totals)
}

fn scan(m: &mut Machine<'_>, op: Op<'_>) -> Result<ValueList> {
    let (source, mut last) = (m.array(op.operand(0)), m.owned_array(op, op.operand(1))?);
    let (combiner, dim) = (Combiner::of(op, element(op))?, op.int_attr("reduction_dim").unwrap_or(0) as usize);
    let (shape, is_inclusive) = (source.shape(), op.int_attr("inclusive") == Some(1));
    let rows = positions(shape, &AffineMap::projection(shape.len(), (0..shape.len()).filter(|&other| other != dim)));
    let stride = contiguous_strides(shape)[dim] as usize;
    let mut scanned = Vec::with_capacity(source.len());
    for (lane, row) in rows.into_iter().enumerate() {
        let value = match ((lane / stride).is_multiple_of(shape[dim] as usize), is_inclusive) {
            (true, true) => source.bits(lane),
            (true, false) => last.bits(row),
            (false, _) => {
                combiner.combine(last.bits(row), source.bits(if is_inclusive { lane } else { lane - stride }))
            }
        };
        last.set_bits(row, value);
        scanned.push(value);
    }
    Ok(smallvec![lanes(op, scanned)?, last.into()])
}

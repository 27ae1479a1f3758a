//! The ops that move vectors to and from memrefs and tensors. Each says, lane by lane, which element it touches.

use itertools::Itertools;
use rilm_ir::{Attr, Op, Result, Type, wrap_int};
use rilm_runtime::unravel;
use smallvec::smallvec;

use super::affine::subscripts;
use super::vector::{lanes, outer_mask};
use super::{Step, unsupported};
use crate::access::position;
use crate::machine::ValueList;
use crate::{Machine, Value};

/// The index of the element that each lane touches, unless the lane is off.
type Targets = Vec<Option<Vec<i64>>>;

pub(super) fn step(op: Op<'_>) -> Option<Step<'_>> {
    Some(match op.name().split_once('.')?.1 {
        "load" | "vector_load" | "maskedload" | "expandload" | "gather" | "transfer_read" => Step::Value(read),
        "store" | "vector_store" | "maskedstore" | "compressstore" | "scatter" | "transfer_write" => {
            Step::Values(write)
        }
        _ => return None,
    })
}

fn operand<'m>(op: Op<'m>, names: [&str; 2]) -> Option<rilm_ir::Value<'m>> {
    names.into_iter().find_map(|name| op.values(name).first())
}

/// The memref or tensor, seen as one of scalars.
fn base(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    Ok(match m.take(op, operand(op, ["base", "memref"]).ok_or_else(|| unsupported(op))?) {
        Value::MemRef(memref) if memref.element.is_vector() => memref.scalars().into(),
        scalars => scalars,
    })
}

fn read(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let source = base(m, op)?;
    let masked = op.parent().filter(|parent| parent.is("vector.mask")).and_then(|mask| mask.values("passthru").first());
    let fallback =
        masked.or(operand(op, ["padding", "pass_thru"])).map(|value| m.get(value).clone()).unwrap_or_default();
    let fallback_lanes = fallback.shape().iter().product::<i64>() as usize;
    let targets = targets(m, op, op.result(0).ty(), source.shape())?;
    let lane = |(lane, target): (usize, Option<Vec<i64>>)| match target {
        Some(index) => Ok(m.load(op, &source, &index)?.bits()),
        None => Ok(fallback.bits_at(lane % fallback_lanes)),
    };
    lanes(op, targets.into_iter().enumerate().map(lane).collect::<Result<Vec<_>>>()?)
}

fn write(m: &mut Machine<'_>, op: Op<'_>) -> Result<ValueList> {
    let stored = operand(op, ["valueToStore", "value"]).ok_or_else(|| unsupported(op))?;
    let (vector, mut target) = (m.array(stored), base(m, op)?);
    for (bits, index) in vector.iter().zip(targets(m, op, stored.ty(), target.shape())?) {
        index.map_or(Ok(()), |index| m.store(op, &mut target, &index, &Value::Scalar(bits)))?;
    }
    Ok(smallvec![target])
}

fn targets(m: &Machine<'_>, op: Op<'_>, vector: Type, shape: &[i64]) -> Result<Targets> {
    let is_indexed = matches!(op.name(), "vector.gather" | "vector.scatter");
    let mut start = if is_indexed { m.ints(op.values("offsets")) } else { subscripts(m, op)? };
    start.resize(shape.len(), 0);
    let mask = op.values("mask").first().map(|mask| m.array(mask)).or_else(|| outer_mask(m, op));
    let count = vector.element_count().unwrap_or(0) as usize;
    if op.name().starts_with("vector.transfer") {
        return (0..count)
            .map(|lane| transfer_target(op, &start, shape, &unravel(lane, vector.shape()), mask.as_deref()))
            .collect();
    }
    let (mut next, is_packed) = (0.., matches!(op.name(), "vector.expandload" | "vector.compressstore"));
    let steps = is_indexed.then(|| m.array(op.value("indices")));
    let mut target = |lane: usize| match &steps {
        Some(steps) => carried(moved(&start, &[wrap_int(steps.bits(lane) as i128, steps.element()) as i64]), shape),
        None if is_packed => moved(&start, next.next().as_slice()),
        None => moved(&start, &unravel(lane, vector.shape())),
    };
    Ok((0..count).map(|lane| mask.as_ref().is_none_or(|mask| mask.bits(lane) != 0).then(|| target(lane))).collect())
}

/// `start`, with `by` added to its innermost dimensions.
fn moved(start: &[i64], by: &[i64]) -> Vec<i64> {
    let mut index = start.to_vec();
    index.iter_mut().rev().zip(by.iter().rev()).for_each(|(index, &by)| *index = index.wrapping_add(by));
    index
}

/// An index that runs past the end of a row goes on in the next.
fn carried(mut index: Vec<i64>, shape: &[i64]) -> Vec<i64> {
    for dim in (1..index.len()).rev().filter(|&dim| shape[dim] > 0) {
        index[dim - 1] = index[dim - 1].wrapping_add(index[dim].div_euclid(shape[dim]));
        index[dim] = index[dim].rem_euclid(shape[dim]);
    }
    index
}

fn transfer_target(
    op: Op<'_>,
    start: &[i64],
    shape: &[i64],
    lane: &[i64],
    mask: Option<&rilm_runtime::Tensor>,
) -> Result<Option<Vec<i64>>> {
    let map = op.attr("permutation_map").and_then(Attr::as_affine_map).ok_or_else(|| unsupported(op))?;
    let in_bounds = op.ints_attr("in_bounds");
    // The lane's last dimensions, which the map leaves out, are those of a memref's vector elements.
    let mut index = moved(start, &lane[map.results.len()..]);
    let walked =
        map.results.iter().enumerate().filter_map(|(at, result)| Some((result.as_dim()?, at))).sorted().collect_vec();
    for &(dim, at) in &walked {
        index[dim] = index[dim].wrapping_add(lane[at]);
        if in_bounds.get(at) != Some(&1) && !(0..shape[dim]).contains(&index[dim]) {
            return Ok(None);
        }
    }
    // The mask's dimensions are in the order of the source, and it has none for a broadcast.
    let mask_index = walked.iter().map(|&(_, at)| lane[at]).collect_vec();
    let is_on = match mask {
        Some(mask) if mask.len() > 1 => mask.bits(position(op, &mask_index, mask.shape())?) != 0,
        _ => mask.is_none_or(|mask| mask.bits(0) != 0),
    };
    Ok(is_on.then(|| carried(index, shape)))
}

//! The affine dialect.

use itertools::Itertools;
use rilm_dialects::affine::{Applied, ForLoop};
use rilm_ir::{AffineMap, Attr, Op, Result};

use super::control::{for_each_point, iterate};
use super::numbers::Combiner;
use super::{Step, unsupported};
use crate::machine::{ValueList, fault};
use crate::{Machine, Value};

pub(super) fn step(op: Op<'_>) -> Option<Step<'_>> {
    Some(match op.name() {
        "affine.apply" | "affine.min" => Step::Value(|m, op| extreme(m, op, i64::min)),
        "affine.max" => Step::Value(|m, op| extreme(m, op, i64::max)),
        "affine.load" => Step::Value(|m, op| m.load(op, &m.get(op.operand(0)).clone(), &subscripts(m, op)?)),
        "affine.store" => Step::Effect(|m, op| {
            let (element, mut memref) = (m.get(op.operand(0)).clone(), m.get(op.operand(1)).clone());
            m.store(op, &mut memref, &subscripts(m, op)?, &element)
        }),
        "affine.prefetch" => Step::Effect(|_, _| Ok(())),
        "affine.vector_load" | "affine.vector_store" => super::vector_memory::step(op)?,
        "affine.for" => Step::Values(for_loop),
        "affine.parallel" => Step::Values(parallel),
        "affine.if" => Step::Values(branch),
        "affine.linearize_index" => Step::Value(linearize),
        "affine.delinearize_index" => Step::Values(delinearize),
        _ => return None,
    })
}

pub(super) fn evaluate(op: Op<'_>, map: &AffineMap, inputs: &[i64]) -> Result<Vec<i64>> {
    map.evaluate(inputs).ok_or_else(|| fault(op, format!("divides by zero or overflows in its map, at {inputs:?}")))
}

fn apply(m: &Machine<'_>, op: Op<'_>, applied: Option<Applied<'_>>) -> Result<Vec<i64>> {
    let applied = applied.ok_or_else(|| unsupported(op))?;
    evaluate(op, applied.map, &m.ints(applied.operands))
}

/// The index of a load or store, whether it has a map or not.
pub(super) fn subscripts(m: &Machine<'_>, op: Op<'_>) -> Result<Vec<i64>> {
    match Applied::of(op, "map", "indices") {
        None => Ok(m.ints(op.values("indices"))),
        applied => apply(m, op, applied),
    }
}

fn extreme(m: &Machine<'_>, op: Op<'_>, pick: fn(i64, i64) -> i64) -> Result<Value> {
    let applied = op.attr("map").and_then(Attr::as_affine_map).map(|map| Applied { map, operands: op.operands() });
    apply(m, op, applied)?.into_iter().reduce(pick).map(Value::index).ok_or_else(|| unsupported(op))
}

fn for_loop<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<ValueList> {
    let view = ForLoop::of(op).ok_or_else(|| unsupported(op))?;
    let start = apply(m, op, Some(view.lower))?.into_iter().max().unwrap_or(0);
    let end = apply(m, op, Some(view.upper))?.into_iter().min().unwrap_or(0);
    let inits = m.take_all(op, view.inits);
    iterate(m, op, [start, end, view.step].map(i128::from), inits)
}

fn parallel<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<ValueList> {
    let map = |name| op.attr(name).and_then(Attr::as_affine_map).ok_or_else(|| unsupported(op));
    let (lower, upper, operands) = (map("lowerBoundsMap")?, map("upperBoundsMap")?, m.ints(op.operands()));
    let bounds = |map, operands, groups, pick: fn(i64, i64) -> i64| -> Result<Vec<i64>> {
        let mut results = evaluate(op, map, operands)?.into_iter();
        Ok(op
            .ints_attr(groups)
            .iter()
            .filter_map(|&count| results.by_ref().take(count as usize).reduce(pick))
            .collect())
    };
    let starts = bounds(lower, &operands[..lower.inputs()], "lowerBoundsGroups", i64::max)?;
    let ends = bounds(upper, &operands[lower.inputs()..], "upperBoundsGroups", i64::min)?;
    let kinds = op.attr("reductions").and_then(Attr::as_array).unwrap_or_default();
    let reduction = |(kind, ty): (&Attr, _)| Combiner::reducing(op, kind, ty);
    let mut totals: Vec<_> = kinds.iter().zip(op.results().types()).map(reduction).try_collect()?;
    for_each_point(op, &[starts, ends, op.ints_attr("steps")], |index| {
        for ((combiner, total), part) in totals.iter_mut().zip(m.run_region(op.region(0), index)?) {
            *total = combiner.combine(*total, part.bits());
        }
        Ok(())
    })?;
    Ok(totals.into_iter().map(|(_, total)| Value::Scalar(total)).collect())
}

fn branch<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<ValueList> {
    let set = op.attr("condition").and_then(Attr::as_integer_set).ok_or_else(|| unsupported(op))?;
    let sides = AffineMap::new(set.dims, set.symbols, set.constraints.iter().map(|(side, _)| side.clone()));
    let sides = evaluate(op, &sides, &m.ints(op.operands()))?;
    let holds =
        sides.iter().zip(&set.constraints).all(|(&side, &(_, is_equality))| side == 0 || (side > 0 && !is_equality));
    m.run_region(op.region(usize::from(!holds)), ValueList::new())
}

/// The sizes of all dimensions but the outermost, which plays no part.
fn inner_basis(m: &Machine<'_>, op: Op<'_>, rank: usize) -> Vec<i64> {
    let mut basis = m.mixed(op, "static_basis", "dynamic_basis");
    basis.split_off((basis.len() + 1).saturating_sub(rank.max(1)))
}

fn linearize(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let index = m.ints(op.values("multi_index"));
    let sizes = std::iter::once(1).chain(inner_basis(m, op, index.len()));
    Ok(Value::index(
        index.into_iter().zip(sizes).fold(0, |outer, (index, size)| outer.wrapping_mul(size).wrapping_add(index)),
    ))
}

fn delinearize(m: &mut Machine<'_>, op: Op<'_>) -> Result<ValueList> {
    let (mut rest, mut index) = (m.int(op.operand(0)), ValueList::new());
    for size in inner_basis(m, op, op.results().len()).into_iter().rev() {
        if size <= 0 {
            return Err(fault(op, format!("has the size {size} in its basis")));
        }
        index.insert(0, Value::index(rest.rem_euclid(size)));
        rest = rest.div_euclid(size);
    }
    index.insert(0, Value::index(rest));
    Ok(index)
}

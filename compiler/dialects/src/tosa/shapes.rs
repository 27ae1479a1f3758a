//! Ops on `!tosa.shape`, whose values are known when the program is compiled.

use itertools::Itertools;
use rilm_ir::{Attr, Focus, Instance, Op, Value, Verdict, ensure};

use super::types::{first_element, rank, shape_length};
use crate::shared::query::is_opaque;

pub(super) fn verify_type(shape: &Instance) -> Result<(), String> {
    match shape.param("rank").and_then(Attr::as_int) {
        Some(rank) if rank < 0 => Err(format!("invalid rank (must be >= 0): {rank}")),
        _ => Ok(()),
    }
}

pub(super) fn resolvable_operands(op: Op<'_>) -> Verdict {
    let resolves = |source: Op<'_>| source.implements("TosaShapeOperator") || is_opaque(source);
    let is_unknown =
        |value: Value<'_>| shape_length(value.ty()).is_some() && !value.defining_op().is_some_and(resolves);
    match op.operands().iter().position(is_unknown) {
        Some(index) => Err(op.error("shape operand is not compile time resolvable").with_focus(Focus::Operand(index))),
        None => Ok(()),
    }
}

pub(super) fn same_ranks(op: Op<'_>) -> Verdict {
    let operands = op.operands().types().map(shape_length);
    ensure!(op, operands.clone().all_equal(), "operands don't have matching ranks");
    let results = op.results().types().map(shape_length);
    ensure!(op, operands.chain(results).all_equal(), "result shape has different rank than operands");
    Ok(())
}

fn result_length(op: Op<'_>) -> i64 {
    shape_length(op.result(0).ty()).unwrap_or_default()
}

pub(super) fn constant(op: Op<'_>) -> Verdict {
    let values = op.attr("values").and_then(Attr::ty).map_or(&[][..], |ty| ty.shape());
    let &[count] = values else { rilm_ir::bail!(op, "expect elements in attribute values with rank 1") };
    let length = result_length(op);
    ensure!(
        op,
        count == length || (count, length) == (1, 0),
        "expect number of elements in attribute values ({count}) to be equal to the rank ({length}) for the result shape type"
    );
    Ok(())
}

pub(super) fn dim(op: Op<'_>) -> Verdict {
    ensure!(op, result_length(op) == 1, "expect output shape type to contain one element, got '{}'", op.result(0).ty());
    let (Some(rank), Some(axis)) = (rank(op.operand(0).ty()), op.int_attr("axis")) else { return Ok(()) };
    ensure!(op, (0..rank as i64).contains(&axis), "expect axis to be in the range [0, {rank}), got {axis}");
    Ok(())
}

pub(super) fn concat(op: Op<'_>) -> Verdict {
    let (sum, length) = (op.operands().types().filter_map(shape_length).sum::<i64>(), result_length(op));
    ensure!(
        op,
        sum == length,
        "requires output shape rank to be equal to the sum of the input shape ranks ({sum}), got {length}"
    );
    Ok(())
}

pub(super) fn slice(op: Op<'_>) -> Verdict {
    let [start, size] = ["start", "size"].map(|name| first_element(op.value(name))?.as_int());
    if let Some(start) = start {
        ensure!(op, start >= 0, "expected non-negative start index, got {start}");
    }
    let Some(size) = size else { return Ok(()) };
    ensure!(op, size > 0, "expected positive size, got {size}");
    let length = result_length(op);
    ensure!(op, length == size, "expected output type size to be equal to size attribute, got {length} vs {size}");
    let (Some(start), Some(whole)) = (start, shape_length(op.type_of("input"))) else { return Ok(()) };
    let end = start.saturating_add(size);
    ensure!(
        op,
        end <= whole,
        "expected start + size to be less than or equal to input shape rank ({whole}), got {end}"
    );
    Ok(())
}

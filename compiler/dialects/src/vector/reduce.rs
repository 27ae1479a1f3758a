//! The verifiers of the ops that combine elements: contractions, reductions and scans.

use itertools::Itertools;
use rilm_ir::{AffineMap, Op, OpInputs, Type, Verdict, bail, ensure};

use super::mask::{dims, loop_extent, vector_of};
use crate::shared::query::{items, numbers};

fn kind(op: Op<'_>) -> &'static str {
    op.enum_attr("kind").unwrap_or("add")
}

fn combines(op: Op<'_>, element: Type) -> bool {
    match kind(op) {
        "add" | "mul" => element.is_scalar(),
        kind if kind.ends_with('f') => element.is_float(),
        _ => element.is_int_or_index(),
    }
}

pub(super) fn reduction(op: Op<'_>) -> Verdict {
    let (rank, element) = (op.operand(0).ty().rank(), op.result(0).ty());
    ensure!(op, rank <= 1, "unsupported reduction rank: {rank}");
    ensure!(op, combines(op, element), "unsupported reduction type ''{element}'' for kind '{}'", kind(op));
    Ok(())
}

pub(super) fn multi_reduction(op: Op<'_>) -> Verdict {
    let (source, result, reduced) = (op.operand(0).ty(), op.result(0).ty(), numbers(op, "reduction_dims"));
    let left = (0..).zip(dims(source)).filter(|(dim, _)| !reduced.contains(dim)).map(|(_, size)| size).collect_vec();
    let expected = if left.is_empty() { source.element() } else { vector_of(left, source.element()) };
    ensure!(op, result == expected, "destination type '{result}' is incompatible with source type '{source}'");
    Ok(())
}

pub(super) fn multi_reduction_type(op: OpInputs<'_>) -> Result<Vec<Type>, String> {
    op.operands.get(1).map(|&accumulator| vec![accumulator]).ok_or_else(String::new)
}

pub(super) fn scan(op: Op<'_>) -> Verdict {
    let (source, initial) = (op.operand(0).ty(), op.operand(1).ty());
    let (axis, rank) = (op.int_attr("reduction_dim").unwrap_or(0), source.rank() as i64);
    ensure!(op, axis < rank, "reduction dimension {axis} has to be less than {rank}");
    ensure!(
        op,
        initial.rank() as i64 == rank - 1,
        "initial value rank {} has to be equal to {}",
        initial.rank(),
        rank - 1
    );
    let others = (0..).zip(source.shape()).filter(|&(dim, _)| dim != axis).map(|(_, size)| size);
    ensure!(op, others.eq(initial.shape()), "incompatible input/initial value shapes");
    ensure!(
        op,
        combines(op, source.element()),
        "unsupported reduction type '{}' for kind '{}'",
        source.element(),
        kind(op)
    );
    Ok(())
}

pub(super) fn outer_product(op: Op<'_>) -> Verdict {
    let (lhs, rhs, result) = (op.operand(0).ty(), op.operand(1).ty(), op.result(0).ty());
    ensure!(op, lhs.rank() == 1, "expected 1-d vector for operand #1");
    ensure!(op, !rhs.is_vector() || rhs.rank() == 1, "expected 1-d vector for operand #2");
    let rank = 1 + usize::from(rhs.is_vector());
    ensure!(op, result.rank() == rank, "expected {rank}-d vector result");
    ensure!(op, lhs.shape()[0] == result.shape()[0], "expected #1 operand dim to match result dim #1");
    if rhs.is_vector() {
        ensure!(op, rhs.shape()[0] == result.shape()[1], "expected #2 operand dim to match result dim #2");
        ensure!(
            op,
            rhs.is_scalable() || !lhs.is_scalable(),
            "expected either both or only #2 operand dim to be scalable"
        );
    }
    ensure!(
        op,
        op.operands().get(2).is_none_or(|acc| acc.ty() == result),
        "expected operand #3 of same type as result type"
    );
    ensure!(op, combines(op, result.element()), "unsupported outerproduct type");
    Ok(())
}

pub(super) fn contraction_maps(op: Op<'_>) -> Option<[&AffineMap; 3]> {
    let [lhs, rhs, acc] = op.attr("indexing_maps")?.as_array()? else { return None };
    Some([lhs.as_affine_map()?, rhs.as_affine_map()?, acc.as_affine_map()?])
}

pub(super) fn contract(op: Op<'_>) -> Verdict {
    let (lhs, rhs) = (op.operand(0).ty(), op.operand(1).ty());
    ensure!(op, !lhs.element().is_int() || lhs.element().is_signless_int(), "only supports signless integer types");
    let Some(maps) = contraction_maps(op) else { bail!(op, "expected an indexing map for each vector operand") };
    let iterators = items(op.attr("iterator_types"));
    for (index, (map, ty)) in maps.iter().zip(op.operands().types()).enumerate() {
        let rank = ty.scalable_dims().len();
        ensure!(op, map.symbols == 0, "expected indexing map {index} to have no symbols");
        ensure!(
            op,
            map.dims == iterators.len(),
            "expected indexing map {index} to have {} number of inputs",
            iterators.len()
        );
        ensure!(op, map.results.len() == rank, "expected indexing map {index} to have {rank} number of outputs");
        ensure!(
            op,
            map.is_projected_permutation(),
            "expected indexing map {index} to be a projected permutation of its inputs"
        );
    }
    // For each loop of this kind that both inputs have, whether they give it the same size.
    let shared = |keyword: &str| {
        let agrees = |dim| Some(lhs.shape()[maps[0].position_of(dim)?] == rhs.shape()[maps[1].position_of(dim)?]);
        iterators.iter().positions(|case| case.enum_keyword() == Some(keyword)).filter_map(agrees).collect_vec()
    };
    let (contracted, batched) = (shared("reduction"), shared("parallel"));
    ensure!(op, !contracted.is_empty(), "expected at least one contracting dimension pair");
    ensure!(op, !contracted.contains(&false), "invalid contracting dimension map");
    ensure!(op, !batched.contains(&false), "invalid batch dimension map");
    accumulator_shape(op, maps, lhs.rank() + rhs.rank() > 2 * contracted.len() + batched.len())?;
    ensure!(op, combines(op, op.result(0).ty().element()), "unsupported contraction type");
    Ok(())
}

fn accumulator_shape(op: Op<'_>, [lhs, rhs, output]: [&AffineMap; 3], has_dims: bool) -> Verdict {
    let (acc, result) = (op.operand(2).ty(), op.result(0).ty());
    ensure!(
        op,
        acc.is_vector() == has_dims && result.is_vector() == has_dims,
        "invalid accumulator/result vector shape"
    );
    if !has_dims {
        return Ok(());
    }
    let inputs = [(lhs, op.operand(0).ty()), (rhs, op.operand(1).ty())];
    let Some(extents) = (0..lhs.dims).map(|dim| loop_extent(&inputs, dim)).collect::<Option<Vec<_>>>() else {
        bail!(op, "expected all dimensions to be either a LHS or a RHS dimension");
    };
    let expected =
        result.with_shape(&output.results.iter().filter_map(|dim| Some(extents[dim.as_dim()?].0)).collect_vec());
    ensure!(
        op,
        result == expected && acc == expected,
        "invalid accumulator/result vector shape, expected: '{expected}'"
    );
    Ok(())
}

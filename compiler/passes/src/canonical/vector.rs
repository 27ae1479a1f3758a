//! The vector ops that give back an operand, or a constant.

use rilm_ir::Op;

use super::shaped::{constant_elements, fold_element, reshaped_constant, reshaped_splat};
use super::{Folded, source};

pub(super) fn fold(op: Op<'_>) -> Option<Folded> {
    let (ty, input) = (op.result(0).ty(), op.operands().first()?);
    match op.name() {
        "vector.broadcast" | "vector.shape_cast" | "vector.bitcast" | "vector.extract_strided_slice"
            if input.ty() == ty =>
        {
            Some(input.into())
        }
        "vector.transpose" if op.ints_attr("permutation").is_sorted() => Some(input.into()),
        "vector.broadcast" | "vector.transpose" | "vector.extract_strided_slice" => reshaped_splat(input, ty),
        "vector.shape_cast" => reshaped_splat(input, ty).or_else(|| reshaped_constant(input, ty)),
        "vector.from_elements" => constant_elements(op),
        "vector.extract" => fold_extract(op),
        _ => None,
    }
}

fn fold_extract(op: Op<'_>) -> Option<Folded> {
    let (ty, whole, index) = (op.result(0).ty(), op.operand(0), op.ints_attr("static_position"));
    let is_known = index.iter().all(|&index| index >= 0);
    if let Some(insert) =
        source(op, "vector.insert").filter(|insert| is_known && insert.ints_attr("static_position") == index)
    {
        return Some(insert.operand(0).into());
    }
    if ty.is_vector() {
        return if index.is_empty() { Some(whole.into()) } else { reshaped_splat(whole, ty) };
    }
    let step = |outer: i64, (&index, &size): (&i64, &i64)| outer.checked_mul(size)?.checked_add(index);
    let position = index.iter().zip(whole.ty().shape()).try_fold(0, step).filter(|_| is_known);
    fold_element(whole, position.map(|position| position as usize))
}

//! The verifiers of the ops that pick, move or reinterpret elements.

use std::ops::Range;

use itertools::Itertools;
use rilm_ir::{DYNAMIC, Op, OpInputs, Type, Verdict, bail, ensure, ensure_plain};

use super::mask::{Dim, dims, vector_of};
use super::memory::row_bits;
use crate::memref::canonical_layout;
use crate::shaped::checks::count_dynamic;
use crate::shared::query::numbers;

/// The index of an element that is left undefined.
const POISON: i64 = -1;

pub(super) fn broadcast(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    if source == result.element() {
        return Ok(());
    }
    ensure!(op, source.is_vector(), "source type is not a vector");
    ensure!(op, source.rank() <= result.rank(), "source rank higher than destination rank");
    let written = |(size, scalable): Dim| if scalable { format!("[{size}]") } else { size.to_string() };
    for (from, to) in dims(source).zip(dims(result).skip(result.rank() - source.rank())) {
        ensure!(op, from == to || from == (1, false), "dimension mismatch ({} vs. {})", written(from), written(to));
    }
    Ok(())
}

pub(super) fn shuffle(op: Op<'_>) -> Verdict {
    let (first, second, result) = (op.operand(0).ty(), op.operand(1).ty(), op.result(0).ty());
    ensure!(op, first.rank() == second.rank() && first.rank().max(1) == result.rank(), "rank mismatch");
    let rows_fit = |ty: Type| ty.shape().iter().skip(1).eq(&result.shape()[1..]);
    ensure!(op, rows_fit(first) && rows_fit(second), "dimension mismatch");
    let mask = numbers(op, "mask");
    ensure!(op, !mask.is_empty(), "invalid mask length");
    ensure!(op, mask.len() as i64 == result.shape()[0], "mask length mismatch");
    let rows = |ty: Type| ty.shape().first().copied().unwrap_or(1);
    match mask.iter().position(|index| !(POISON..rows(first).saturating_add(rows(second))).contains(index)) {
        Some(index) => bail!(op, "mask index #{} out of range", index + 1),
        None => Ok(()),
    }
}

pub(super) fn shuffle_type(op: OpInputs<'_>) -> Result<Vec<Type>, String> {
    let first = op.operands.first().filter(|ty| ty.is_vector()).ok_or_else(String::new)?;
    let rows = op.attr("mask").and_then(|mask| mask.as_dense_array()).ok_or_else(String::new)?.len() as i64;
    Ok(vec![Type::vector(
        &std::iter::once(rows).chain(first.shape().iter().copied().skip(1)).collect_vec(),
        first.element(),
    )])
}

pub(super) const DOUBLED: &str = "type of 'result' is double the width of the inputs";
pub(super) const EVEN: &str = "the trailing dimension of the source vector has an even number of elements";
pub(super) const HALVED: &str = "the trailing dimension of the results is half the width of source trailing dimension";

fn doubled(vector: Type) -> Type {
    let (last, outer) = vector.shape().split_last().unwrap_or((&1, &[]));
    vector.with_shape(&[outer, &[last.saturating_mul(2)]].concat())
}

pub(super) fn interleave(op: Op<'_>) -> Verdict {
    ensure!(op, op.result(0).ty() == doubled(op.operand(0).ty()), "failed to verify that {DOUBLED}");
    Ok(())
}

pub(super) fn has_even_rows(op: Op<'_>) -> Verdict {
    ensure!(op, op.operand(0).ty().shape().last().is_some_and(|size| size % 2 == 0), "failed to verify that {EVEN}");
    Ok(())
}

pub(super) fn deinterleave(op: Op<'_>) -> Verdict {
    ensure!(op, op.operand(0).ty() == doubled(op.result(0).ty()), "failed to verify that {HALVED}");
    Ok(())
}

pub(super) fn to_elements_types(op: OpInputs<'_>) -> Result<Vec<Type>, String> {
    const MOST_RESULTS: i64 = 1 << 16;
    let source = op.operands.first().filter(|ty| ty.is_vector()).ok_or_else(String::new)?;
    let count = source.element_count().filter(|&count| count <= MOST_RESULTS);
    let count = count.ok_or_else(|| format!("'{source}' has more than {MOST_RESULTS} elements"))?;
    Ok(vec![source.element(); count as usize])
}

/// The number, from one, of the first static position that is outside the vector.
fn stray_position(position: &[i64], vector: Type) -> Option<usize> {
    let is_stray = |(&index, &size): (&i64, &i64)| index != DYNAMIC && !(POISON..size).contains(&index);
    position.iter().zip(vector.shape()).position(is_stray).map(|dim| dim + 1)
}

pub(super) fn extract(op: Op<'_>) -> Verdict {
    let (source, result, position) = (op.operand(0).ty(), op.result(0).ty(), numbers(op, "static_position"));
    ensure_plain!(
        op,
        !result.is_vector() || result.rank() > 0,
        "expected a scalar instead of a 0-d vector as the result type"
    );
    ensure!(
        op,
        count_dynamic(position) == op.operands().len() - 1,
        "mismatch between dynamic and static positions (kDynamic marker but no corresponding dynamic position) -- \
         this can only happen due to an incorrect fold/rewrite"
    );
    ensure!(op, position.len() <= source.rank(), "expected position attribute of rank no greater than vector rank");
    if let Some(number) = stray_position(position, source) {
        bail!(
            op,
            "expected position attribute #{number} to be a non-negative integer smaller than the corresponding \
             vector dimension or poison (-1)"
        );
    }
    Ok(())
}

pub(super) fn extract_type(op: OpInputs<'_>) -> Result<Vec<Type>, String> {
    let source = op.operands.first().filter(|ty| ty.is_vector()).ok_or_else(String::new)?;
    let fixed = op.attr("static_position").and_then(|position| position.as_dense_array()).map_or(0, <[i64]>::len);
    Ok(vec![if fixed == source.rank() {
        source.element()
    } else {
        vector_of(dims(*source).skip(fixed), source.element())
    }])
}

/// A scalar and a vector of one element may stand for each other.
pub(super) fn extracted_alike(inferred: &[Type], written: &[Type]) -> bool {
    let wraps =
        |a: &[Type], b: &[Type]| matches!((a, b), ([a], [b]) if a.is_vector() && a.shape() == [1] && a.element() == *b);
    inferred == written || wraps(inferred, written) || wraps(written, inferred)
}

pub(super) fn insert(op: Op<'_>) -> Verdict {
    let (part, dest, position) = (op.operand(0).ty(), op.operand(1).ty(), numbers(op, "static_position"));
    ensure_plain!(
        op,
        !part.is_vector() || part.rank() > 0,
        "expected a scalar instead of a 0-d vector as the source operand"
    );
    ensure!(op, position.len() <= dest.rank(), "expected position attribute of rank no greater than dest vector rank");
    if part.is_vector() {
        ensure!(
            op,
            position.len() + part.rank() == dest.rank(),
            "expected position attribute rank + source rank to match dest vector rank"
        );
    } else {
        ensure!(op, position.len() == dest.rank(), "expected position attribute rank to match the dest vector rank");
    }
    match stray_position(position, dest) {
        Some(number) => bail!(
            op,
            "expected position attribute #{number} to be a non-negative integer smaller than the corresponding dest \
             vector dimension"
        ),
        None => Ok(()),
    }
}

/// Each number is in the range that `range` gives for the vector's size in that dimension.
fn confined(op: Op<'_>, name: &str, numbers: &[i64], vector: Type, range: fn(i64) -> Range<i64>) -> Verdict {
    for (dim, (number, &size)) in numbers.iter().zip(vector.shape()).enumerate() {
        let range = range(size);
        ensure!(
            op,
            range.contains(number),
            "expected {name} dimension {dim} to be confined to [{}, {})",
            range.start,
            range.end
        );
    }
    Ok(())
}

fn lengths(size: i64) -> Range<i64> {
    1..size.saturating_add(1)
}

fn unit_strides_within(op: Op<'_>, sum: &str, offsets: &[i64], sizes: &[i64], vector: Type) -> Verdict {
    ensure!(op, op.ints_attr("strides").iter().all(|&stride| stride == 1), "expected strides to be confined to [1, 2)");
    let ends = offsets.iter().zip(sizes).map(|(offset, size)| offset.saturating_add(*size).max(1)).collect_vec();
    confined(op, &format!("sum(offsets, {sum})"), &ends, vector, lengths)
}

fn whole_scalable_dim(op: Op<'_>, dim: usize, part: i64, (size, scalable): Dim) -> Verdict {
    ensure!(
        op,
        !scalable || part == size,
        "expected size at idx={dim} to match the corresponding base size from the input vector ({part} vs {size})"
    );
    Ok(())
}

pub(super) fn insert_strided_slice(op: Op<'_>) -> Verdict {
    let (part, dest, offsets) = (op.operand(0).ty(), op.operand(1).ty(), op.ints_attr("offsets"));
    ensure!(op, offsets.len() == dest.rank(), "expected offsets of same size as destination vector rank");
    ensure!(op, op.ints_attr("strides").len() == part.rank(), "expected strides of same size as source vector rank");
    let Some(leading) = dest.rank().checked_sub(part.rank()) else {
        bail!(op, "expected source rank to be no greater than destination rank");
    };
    confined(op, "offsets", &offsets, dest, |size| 0..size)?;
    unit_strides_within(op, "source vector shape", &offsets, &[&vec![0; leading], part.shape()].concat(), dest)?;
    for (dim, (from, to)) in dims(part).zip(dims(dest).skip(leading)).enumerate() {
        ensure!(op, from.1 == to.1, "mismatching scalable flags (at source vector idx={dim})");
        whole_scalable_dim(op, dim, from.0, to)?;
    }
    Ok(())
}

pub(super) fn extract_strided_slice(op: Op<'_>) -> Verdict {
    let (source, [offsets, sizes, strides]) =
        (op.operand(0).ty(), ["offsets", "sizes", "strides"].map(|name| op.ints_attr(name)));
    ensure!(
        op,
        offsets.len() == sizes.len() && offsets.len() == strides.len(),
        "expected offsets, sizes and strides attributes of same size"
    );
    ensure!(op, offsets.len() <= source.rank(), "expected offsets attribute of rank no greater than vector rank");
    confined(op, "offsets", &offsets, source, |size| 0..size)?;
    confined(op, "sizes", &sizes, source, lengths)?;
    unit_strides_within(op, "sizes", &offsets, &sizes, source)?;
    let expected = source.with_shape(&[&sizes, &source.shape()[sizes.len()..]].concat());
    ensure!(op, op.result(0).ty() == expected, "expected result type to be '{expected}'");
    sizes
        .iter()
        .zip(dims(source))
        .enumerate()
        .try_for_each(|(dim, (&size, whole))| whole_scalable_dim(op, dim, size, whole))
}

pub(super) fn shape_cast(op: Op<'_>) -> Verdict {
    let types = [op.operand(0).ty(), op.result(0).ty()];
    ensure!(op, types[0].element() == types[1].element(), "has different source and result element types");
    let [from, to] = types.map(|ty| ty.element_count().unwrap_or(0));
    ensure!(op, from == to, "has different number of elements at source ({from}) and result ({to})");
    let [from, to] = types.map(|ty| dims(ty).filter(|&(_, scalable)| scalable).count());
    ensure!(op, from == to, "has different number of scalable dims at source ({from}) and result ({to})");
    Ok(())
}

pub(super) fn bitcast(op: Op<'_>) -> Verdict {
    let types = [op.operand(0).ty(), op.result(0).ty()];
    if let Some(dim) = types[0].shape().iter().zip(types[1].shape()).dropping_back(1).position(|(from, to)| from != to)
    {
        bail!(op, "dimension size mismatch at: {dim}");
    }
    let what = if types[0].rank() == 0 { "0-D vector element types" } else { "minor 1-D vectors" };
    if let [Some(from), Some(to)] = types.map(row_bits) {
        ensure!(op, from == to, "source/result bitwidth of the {what} must be equal");
    }
    Ok(())
}

pub(super) fn type_cast(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    ensure!(op, canonical_layout(source).layout().is_none(), "expects operand to be a memref with identity layout");
    ensure!(op, canonical_layout(result).layout().is_none(), "expects result to be a memref with identity layout");
    ensure!(op, source.memory_space() == result.memory_space(), "expects result in same memory space");
    ensure!(
        op,
        source.element().element() == result.element().element(),
        "expects result and operand with same underlying scalar type: '{result}'"
    );
    let sizes = |ty: Type| ty.shape().iter().chain(ty.element().shape());
    ensure!(
        op,
        sizes(source).eq(sizes(result)),
        "expects concatenated result and operand shapes to be equal: '{result}'"
    );
    Ok(())
}

pub(super) fn transpose(op: Op<'_>) -> Verdict {
    let (source, result, order) = (op.operand(0).ty().shape(), op.result(0).ty().shape(), numbers(op, "permutation"));
    ensure!(op, source.len() == result.len(), "vector result rank mismatch: {}", result.len());
    ensure!(op, order.len() == result.len(), "transposition length mismatch: {}", order.len());
    for (dim, &from) in order.iter().enumerate() {
        let Some(&size) = source.get(from as usize) else { bail!(op, "transposition index out of range: {from}") };
        ensure!(op, !order[..dim].contains(&from), "duplicate position index: {from}");
        ensure!(op, size == result[dim], "dimension size mismatch at: {from}");
    }
    Ok(())
}

//! The verifiers of the ops that give another view of the same memory.

use itertools::Itertools;
use rilm_ir::check::compatible_types;
use rilm_ir::{
    Attr, DYNAMIC, Focus, Op, OpInputs, Type, Verdict, bail, compatible_shapes, ensure, ensure_plain, static_product,
};

use super::layout::{
    canonical_layout, collapsed_type, expanded_type, has_identity_layout, subview_type, transposed_type,
};
use super::verify::same_space_and_element;
use crate::shaped::checks::{self, SliceMismatch, written_groups};
use crate::shaped::{Slice, reassociation};
use crate::shared::query::numbers;

/// Whether a `memref.cast` between these types is valid.
pub fn can_cast(from: Type, to: Type) -> bool {
    let layouts_fit = match (from.has_rank(), to.has_rank()) {
        (true, true) => from.layout() == to.layout() || may_share_strides(from, to),
        (from, to) => from || to,
    };
    layouts_fit
        && from.element() == to.element()
        && from.memory_space() == to.memory_space()
        && compatible_types(from, to)
}

fn may_share_strides(a: Type, b: Type) -> bool {
    let (Some(first), Some(second)) = (a.strides_and_offset(), b.strides_and_offset()) else { return false };
    compatible_shapes(&[first.1], &[second.1]) && compatible_shapes(&first.0, &second.0)
}

pub(super) fn can_change_space(from: Type, to: Type) -> bool {
    from.element() == to.element() && from.ranked_shape() == to.ranked_shape() && from.layout() == to.layout()
}

pub(super) fn same_kind(op: Op<'_>) -> Verdict {
    ensure_plain!(
        op,
        op.operand(0).ty().has_rank() == op.result(0).ty().has_rank(),
        "expected source and target types of the same kind"
    );
    Ok(())
}

/// The base buffer, the offset, and a size and a stride for each dimension.
pub(super) fn strided_metadata_types(op: OpInputs<'_>) -> Result<Vec<Type>, String> {
    let source = op.operands.first().filter(|source| source.is_ranked_memref()).ok_or_else(String::new)?;
    Ok([vec![source.with_shape(&[])], vec![Type::index(); 1 + 2 * source.rank()]].concat())
}

pub(super) fn reinterpret_cast(op: Op<'_>) -> Verdict {
    same_space_and_element(op, "source type")?;
    let result = op.result(0).ty();
    let agree = |noun: &str, in_type: &[i64], written: &[i64]| {
        let mut pairs = in_type.iter().zip(written);
        let Some((dim, (found, &expected))) =
            pairs.find_position(|(found, written)| **found != DYNAMIC && found != written)
        else {
            return Ok(());
        };
        let expected = if expected == DYNAMIC { "dynamic".to_owned() } else { expected.to_string() };
        let place = if noun == "offset" { String::new() } else { format!(" in dim = {dim}") };
        Err(op.plain_error(format!("expected result type with {noun} = {expected} instead of {found}{place}")))
    };
    agree("size", result.shape(), numbers(op, "static_sizes"))?;
    let Some((strides, offset)) = result.strides_and_offset() else { return Ok(()) };
    agree("offset", &[offset], numbers(op, "static_offsets"))?;
    agree("stride", &strides, numbers(op, "static_strides"))
}

pub(super) fn reshape(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    ensure!(
        op,
        source.element() == result.element(),
        "element types of source and destination memref types should be the same"
    );
    ensure!(op => Focus::Operand(0), has_identity_layout(source), "source memref type should have identity affine map");
    ensure!(op => Focus::Result(0), has_identity_layout(result), "result memref type should have identity affine map");
    checks::shape_operand(op, "memref")
}

pub(super) fn expand_shape(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    let (from, to) = (source.rank(), result.rank());
    ensure!(op, from <= to, "has source rank {from} and result rank {to}. This is not an expansion ({from} > {to}).");
    regrouping(op, result.shape(), source.shape())?;
    let Some(expected) = expanded_type(source, result.shape(), &reassociation(op)) else {
        bail!(op, "invalid source layout map")
    };
    ensure!(
        op => Focus::Result(0),
        expected == result,
        "expected expanded type to be '{expected}' but found '{result}'"
    );
    checks::output_shape(op, "bounds")?;
    let mut sizes = result.shape().iter().zip(numbers(op, "static_output_shape"));
    match sizes.position(|(&size, &written)| size != DYNAMIC && size != written) {
        Some(dim) => bail!(op, "invalid output shape provided at pos {dim}"),
        None => Ok(()),
    }
}

pub(super) fn collapse_shape(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    let (from, to) = (source.rank(), result.rank());
    ensure!(op, from >= to, "has source rank {from} and result rank {to}. This is not a collapse ({from} < {to}).");
    regrouping(op, source.shape(), result.shape())?;
    let Some(expected) = collapsed_type(source, &reassociation(op)) else {
        bail!(op, "invalid source layout map or collapsing non-contiguous dims");
    };
    ensure!(
        op => Focus::Result(0),
        expected == result,
        "expected collapsed type to be '{expected}' but found '{result}'"
    );
    Ok(())
}

fn regrouping(op: Op<'_>, expanded: &[i64], collapsed: &[i64]) -> Verdict {
    let groups = written_groups(op);
    ensure!(
        op,
        groups.len() == collapsed.len(),
        "invalid number of reassociation groups: found {}, expected {}",
        groups.len(),
        collapsed.len()
    );
    let mut next = 0;
    for (index, (group, &size)) in groups.zip(collapsed).enumerate() {
        let start = next;
        for dim in group {
            ensure!(op, dim == next as i64, "reassociation indices must be contiguous");
            ensure!(op, next < expanded.len(), "reassociation index {dim} is out of bounds");
            next += 1;
        }
        let sizes = &expanded[start..next];
        ensure!(
            op,
            sizes.contains(&DYNAMIC) == (size == DYNAMIC),
            "collapsed dim ({index}) must be dynamic if and only if reassociation group is dynamic"
        );
        let product = sizes.iter().copied().fold(1, static_product);
        ensure!(
            op,
            size == DYNAMIC || size == product,
            "collapsed dim size ({size}) must equal reassociation group size ({product})"
        );
    }
    if collapsed.is_empty() {
        ensure!(
            op,
            expanded.iter().all(|&size| size == 1),
            "rank 0 memrefs can only be extended/collapsed with/from ones"
        );
    } else {
        ensure!(
            op,
            next == expanded.len(),
            "expanded rank ({}) inconsistent with number of reassociation indices ({next})",
            expanded.len()
        );
    }
    Ok(())
}

pub(super) fn subview(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    ensure_plain!(
        op,
        source.memory_space() == result.memory_space(),
        "different memory spaces specified for base memref type '{source}' and subview memref type '{result}'"
    );
    let Some(full) = subview_type(source, &Slice::of(op)) else {
        return Err(op.plain_error(format!("base type '{source}' is not strided")));
    };
    let differs_in = |what| format!("type to be '{full}' or a rank-reduced version. (mismatch of result {what})");
    let expected = match SliceMismatch::find(full.shape(), full.element(), result) {
        None if keeps_layout(full, result) => return checks::slice_in_bounds(op, source),
        None => differs_in("layout"),
        Some(SliceMismatch::Sizes) => differs_in("sizes"),
        Some(SliceMismatch::Rank) => "rank to be smaller or equal to the source rank".to_owned(),
        Some(SliceMismatch::Element) => format!("element type to be '{}'", full.element()),
    };
    Err(op.plain_error(format!("expected result {expected}, but got '{result}'")))
}

/// Whether `reduced` has the offset of `full`, and its strides but for those of the dimensions that it drops.
fn keeps_layout(full: Type, reduced: Type) -> bool {
    let (Some((strides, offset)), Some((kept, kept_offset))) =
        (full.strides_and_offset(), reduced.strides_and_offset())
    else {
        return false;
    };
    // A stride that has become rarer was lost with the outermost dimensions of size one that had it.
    let count = |list: &[i64], stride: i64| list.iter().filter(|&&found| found == stride).count();
    let mut lost = Vec::new();
    let remaining = full.shape().iter().zip(&strides).filter(|&(&size, &stride)| {
        let drops = size == 1 && count(&strides, stride) > count(&kept, stride) + count(&lost, stride);
        lost.extend(drops.then_some(stride));
        !drops
    });
    offset == kept_offset && remaining.map(|(_, stride)| stride).eq(&kept)
}

pub(super) fn transpose(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    let Some(map) = op.attr("permutation").and_then(Attr::as_affine_map) else { return Ok(()) };
    ensure!(op, map.is_permutation(), "expected a permutation map");
    ensure!(op, map.dims == source.rank(), "expected a permutation map of same rank as the input");
    let order = map.results.iter().filter_map(|dim| dim.as_dim()).collect_vec();
    let Some(expected) = transposed_type(source, &order).map(canonical_layout) else { return Ok(()) };
    ensure!(
        op => Focus::Result(0),
        canonical_layout(result) == expected,
        "result type '{result}' is not equivalent to the canonical transposed input type '{expected}'"
    );
    Ok(())
}

pub(super) fn view(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    ensure_plain!(
        op => Focus::Operand(0),
        has_identity_layout(source),
        "unsupported map for base memref type '{source}'"
    );
    ensure_plain!(
        op => Focus::Result(0),
        has_identity_layout(result),
        "unsupported map for result memref type '{result}'"
    );
    ensure_plain!(
        op,
        source.memory_space() == result.memory_space(),
        "different memory spaces specified for base memref type '{source}' and view memref type '{result}'"
    );
    checks::dynamic_sizes(op, "sizes")
}

//! Rules that several dialects apply to shaped types.

use itertools::Itertools;
use rilm_ir::limits::MAX_RANK;
use rilm_ir::{Attr, Code, DYNAMIC, Focus, Op, Type, Verdict, ensure, ensure_plain};

use super::dropped_dims;
use crate::shared::query::{items, numbers};

pub(crate) fn count_dynamic(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// Whether the numbers are distinct dimensions of something of this rank.
pub(crate) fn are_distinct_dims(dims: &[i64], rank: usize) -> bool {
    dims.iter().all(|dim| (0..rank as i64).contains(dim)) && dims.iter().all_unique()
}

/// The operands `sizes` give the first result's dynamic dimensions.
pub(crate) fn dynamic_sizes(op: Op<'_>, sizes: &str) -> Verdict {
    let (given, needed) = (op.values(sizes).len(), op.result(0).ty().dynamic_dim_count());
    ensure!(op, given == needed, "incorrect number of dynamic sizes, has {given}, expected {needed}");
    Ok(())
}

/// The `output_shape` of an `expand_shape`, whose entries the dialect calls `noun`.
pub(crate) fn output_shape(op: Op<'_>, noun: &str) -> Verdict {
    let (shape, rank) = (numbers(op, "static_output_shape"), op.result(0).ty().rank());
    ensure!(
        op,
        shape.len() == rank,
        "expected number of static shape {noun} to be equal to the output rank ({rank}) but found {} inputs instead",
        shape.len()
    );
    let (dynamic, given) = (count_dynamic(shape), op.values("output_shape").len());
    ensure!(
        op,
        dynamic == given,
        "mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape has {dynamic} dynamic \
         dims while output_shape has {given} values"
    );
    Ok(())
}

/// The `shape` operand of the `reshape` of a tensor or a memref, as `noun` says.
pub(crate) fn shape_operand(op: Op<'_>, noun: &str) -> Verdict {
    let (length, result) = (op.type_of("shape").shape().first().copied(), op.result(0).ty());
    if result.has_rank() {
        ensure!(
            op,
            length != Some(DYNAMIC),
            "cannot use shape operand with dynamic length to reshape to statically-ranked {noun} type"
        );
        ensure!(
            op,
            length == Some(result.rank() as i64),
            "length of shape operand differs from the result's {noun} rank"
        );
    }
    Ok(())
}

/// The dimensions in each group of a reassociation that has not been verified.
pub(crate) fn written_groups(op: Op<'_>) -> impl ExactSizeIterator<Item = impl Iterator<Item = i64> + Clone> + Clone {
    let groups = items(op.attr("reassociation"));
    groups.iter().map(|group| group.as_array().unwrap_or_default().iter().filter_map(Attr::as_int))
}

/// Why a type is not a slice's, with or without its dimensions of size one.
#[derive(Clone, Copy)]
pub(crate) enum SliceMismatch {
    Rank,
    Sizes,
    Element,
}

impl SliceMismatch {
    pub(crate) fn find(sizes: &[i64], element: Type, part: Type) -> Option<SliceMismatch> {
        if part.rank() > sizes.len() {
            Some(SliceMismatch::Rank)
        } else if sizes != part.shape() && dropped_dims(sizes, part.shape()).is_none() {
            Some(SliceMismatch::Sizes)
        } else {
            (element != part.element()).then_some(SliceMismatch::Element)
        }
    }
}

/// The slice lies within `whole`, as far as both are static.
pub(crate) fn slice_in_bounds(op: Op<'_>, whole: Type) -> Verdict {
    let [offsets, sizes, strides] = ["static_offsets", "static_sizes", "static_strides"].map(|name| numbers(op, name));
    for (dim, (&extent, &offset, &size, &stride)) in
        itertools::izip!(whole.shape(), offsets, sizes, strides).enumerate()
    {
        if extent == DYNAMIC || offset == DYNAMIC {
            continue;
        }
        ensure_plain!(op, offset < extent, "offset {dim} is out-of-bounds: {offset} >= {extent}");
        if size != DYNAMIC && stride != DYNAMIC {
            let last = i128::from(offset) + (i128::from(size) - 1) * i128::from(stride);
            ensure_plain!(
                op,
                last < extent.into(),
                "slice along dimension {dim} runs out-of-bounds: {last} >= {extent}"
            );
        }
    }
    Ok(())
}

/// `ShapedDimOpInterface`.
pub(crate) fn dim_op(op: Op<'_>) -> Verdict {
    ensure_plain!(op, op.results().len() == 1, "expected single op result");
    ensure_plain!(op, op.result(0).ty().is_index(), "expect index result type");
    Ok(())
}

/// `1, 2, 3`, for a message.
pub(crate) fn list(numbers: &[i64]) -> String {
    numbers.iter().join(", ")
}

/// The shape in the attribute `name` has no more dimensions than a type may, so a splat of them can be expanded.
pub(crate) fn within_rank_limit(op: Op<'_>, name: &'static str) -> Verdict {
    if op.attr(name).and_then(Attr::as_dense).is_none_or(|sizes| sizes.len() <= MAX_RANK) {
        return Ok(());
    }
    let error = op.error(format!("shape exceeds the limit of {MAX_RANK} dimensions"));
    Err(error.with_code(Code::Limit).with_focus(Focus::Attr(name)))
}

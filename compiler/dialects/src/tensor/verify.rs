//! The verifiers of the tensor ops.

use itertools::Itertools;
use rilm_ir::check::compatible_types;
use rilm_ir::print::op_summary;
use rilm_ir::{DYNAMIC, Focus, Op, Type, Verdict, bail, compatible_shapes, ensure, ensure_plain, static_sum};

use crate::shaped::checks::{self, SliceMismatch, written_groups};
use crate::shaped::{collapsed_shape, reassociation};
use crate::shared::query::{is_opaque, last_op, numbers};

pub(super) fn can_cast(from: Type, to: Type) -> bool {
    from.element() == to.element() && compatible_types(from, to)
}

pub(super) fn can_bitcast(from: Type, to: Type) -> bool {
    from.element().width() == to.element().width() && compatible_types(from, to)
}

pub(super) fn concat(op: Op<'_>) -> Verdict {
    let (inputs, result) = (op.operands().types(), op.result(0).ty());
    ensure!(op, inputs.len() > 0, "requires at least one input");
    ensure!(
        op,
        inputs.clone().all(|input| input.rank() == result.rank()),
        "rank of concatenated inputs must match result rank"
    );
    ensure!(
        op,
        inputs.clone().all(|input| input.element() == result.element()),
        "inputs and result element type must match"
    );
    let axis = op.int_attr("dim").unwrap_or(0) as usize;
    ensure!(op, axis < result.rank(), "concatenation dim must be less than the tensor rank");
    let size = |dim: usize| {
        let sizes = inputs.clone().map(|input| input.shape()[dim]);
        if dim == axis {
            return Ok(sizes.fold(0, static_sum));
        }
        let mut known = sizes.filter(|&size| size != DYNAMIC).dedup();
        let size = known.next().unwrap_or(DYNAMIC);
        ensure!(
            op,
            known.next().is_none(),
            "static concatenation size mismatch along non-concatenated dimension {dim}"
        );
        Ok(size)
    };
    let shape: Vec<_> = (0..result.rank()).map(size).try_collect()?;
    ensure!(
        op => Focus::Result(0),
        compatible_shapes(&shape, result.shape()),
        "result type '{result}'does not match inferred shape '{}' static sizes",
        Type::tensor(&shape, result.element())
    );
    Ok(())
}

pub(super) fn extract(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.operands().len() == 1 + op.operand(0).ty().rank(),
        "incorrect number of indices for extract_element"
    );
    Ok(())
}

pub(super) fn insert(op: Op<'_>) -> Verdict {
    ensure!(op, op.operands().len() == 2 + op.operand(1).ty().rank(), "incorrect number of indices");
    Ok(())
}

pub(super) fn gather(op: Op<'_>) -> Verdict {
    let dims = indexed_dims(op, "gather", "source")?;
    gathered_type(op, dims, "source", "result")
}

pub(super) fn scatter(op: Op<'_>) -> Verdict {
    let dims = indexed_dims(op, "scatter", "dest")?;
    ensure!(op, op.attr("unique").is_some(), "requires 'unique' attribute to be set");
    gathered_type(op, dims, "dest", "source")
}

/// The dimensions of the operand `whole` that a gather or scatter has indices for.
fn indexed_dims<'m>(op: Op<'m>, verb: &str, whole: &str) -> rilm_ir::Result<&'m [i64]> {
    let (dims, rank) = (numbers(op, &format!("{verb}_dims")), op.type_of(whole).rank());
    ensure!(op, !dims.is_empty(), "{verb}_dims must be non-empty");
    ensure!(op, dims.len() <= rank, "{verb}_dims overflow {whole} rank");
    ensure!(
        op,
        op.type_of("indices").shape().last() == Some(&(dims.len() as i64)),
        "{verb}_dims length must match the size of last dimension of indices"
    );
    for &dim in dims {
        ensure!(op, dim >= 0, "{verb}_dims value must be non-negative");
        ensure!(op, dim < rank as i64, "{verb}_dims value must be smaller than {whole} rank");
    }
    ensure!(op, dims.is_sorted_by(|a, b| a < b), "{verb}_dims values must be strictly increasing");
    Ok(dims)
}

fn gathered_type(op: Op<'_>, dims: &[i64], whole: &str, part: &str) -> Verdict {
    let (whole, found) = (op.type_of(whole), op.type_of(part));
    let batch = op.type_of("indices").shape().split_last().map_or(&[][..], |(_, batch)| batch);
    let [full, reduced] = [Some(1), None].map(|indexed| {
        let sizes =
            (0..).zip(whole.shape()).filter_map(|(dim, &size)| if dims.contains(&dim) { indexed } else { Some(size) });
        whole.with_shape(&batch.iter().copied().chain(sizes).collect_vec())
    });
    ensure!(
        op,
        found == full || found == reduced,
        "{part} type mismatch: expected '{full}' or its rank-reduced variant '{reduced}' (got: '{found}')"
    );
    Ok(())
}

fn yields_element(op: Op<'_>) -> bool {
    let yielded = last_op(op, 0).and_then(|last| last.operands().first());
    yielded.is_some_and(|value| value.ty() == op.result(0).ty().element())
}

pub(super) fn generate_body(op: Op<'_>) -> Verdict {
    let args = op.region(0).args();
    ensure_plain!(op, args.types().all(Type::is_index), "all body arguments must be index");
    ensure_plain!(op, args.len() == op.result(0).ty().rank(), "must have one body argument per input dimension");
    ensure!(op, yields_element(op), "body must be terminated with a `yield` operation of the tensor element type");
    Ok(())
}

pub(super) fn pad(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    let (low, high) = (numbers(op, "static_low"), numbers(op, "static_high"));
    ensure_plain!(
        op,
        low.len() == source.rank() && high.len() == source.rank(),
        "failed to infer expectedType from sourceType '{source}', specified resultType is '{result}'"
    );
    let shape =
        itertools::izip!(source.shape(), low, high).map(|(&size, &low, &high)| static_sum(static_sum(size, low), high));
    let fits = shape.clone().zip(result.shape()).all(|(padded, &written)| padded == written || padded == DYNAMIC);
    ensure_plain!(
        op => Focus::Result(0),
        fits && source.rank() == result.rank(),
        "specified type '{result}' does not match the inferred type '{}'",
        Type::tensor(&shape.collect_vec(), source.element())
    );
    Ok(())
}

pub(super) fn pad_body(op: Op<'_>) -> Verdict {
    let (args, rank) = (op.region(0).args(), op.result(0).ty().rank());
    ensure_plain!(op, args.len() == rank, "expected the block to have {rank} arguments");
    if let Some(index) = args.types().position(|ty| !ty.is_index()) {
        bail!(op, "expected block argument {} to be an index", index + 1);
    }
    ensure!(op, yields_element(op), "expected yield type to match shape element type");
    Ok(())
}

pub(super) fn reshape(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    ensure!(
        op,
        source.element() == result.element(),
        "element types of source and destination tensor types should be the same"
    );
    if let (Some(before), Some(after)) = (source.element_count(), result.element_count()) {
        ensure!(op, before == after, "source and destination tensor should have the same number of elements");
    }
    checks::shape_operand(op, "tensor")
}

pub(super) fn expand_shape(op: Op<'_>) -> Verdict {
    checks::output_shape(op, "dims")?;
    regrouping(op, op.result(0).ty(), op.operand(0).ty())
}

pub(super) fn collapse_shape(op: Op<'_>) -> Verdict {
    ensure!(op, written_groups(op).all(|mut group| group.next().is_some()), "reassociation indices must not be empty");
    regrouping(op, op.operand(0).ty(), op.result(0).ty())
}

fn regrouping(op: Op<'_>, expanded: Type, collapsed: Type) -> Verdict {
    ensure!(op, expanded.has_rank() && collapsed.has_rank(), "expected ranked source and result types");
    ensure!(
        op,
        expanded.rank() >= collapsed.rank(),
        "expected the expanded type, '{expanded}' to have a higher (or same) rank than the collapsed type, \
         '{collapsed}'."
    );
    let groups = written_groups(op);
    ensure!(
        op,
        groups.len() == collapsed.rank(),
        "expected collapsed rank ({}) to equal the number of reassociation maps ({}).",
        collapsed.rank(),
        groups.len()
    );
    let covered = groups.clone().flatten().map(|dim| dim as u32).max().unwrap_or(0).wrapping_add(1);
    ensure!(
        op,
        groups.len() == 0 || covered as usize == expanded.rank(),
        "expected reassociation map #0 to have size equal to the expanded rank ({}), but it is  {covered}.",
        expanded.rank()
    );
    let mut dims = 0..;
    if let Some(index) = groups.clone().position(|mut group| group.any(|dim| Some(dim) != dims.next())) {
        bail!(op, "expected reassociation map #{index} to be valid and contiguous.");
    }
    let shape = collapsed_shape(expanded.shape(), &reassociation(op));
    match shape.iter().zip(collapsed.shape()).find_position(|(expected, written)| expected != written) {
        Some((dim, (&DYNAMIC, _))) => bail!(
            op,
            "expected dimension {dim} of collapsed type to be dynamic since one or more of the corresponding \
             dimensions in the expanded type is dynamic"
        ),
        Some((dim, (size, _))) => bail!(op, "expected dimension {dim} of collapsed type to be static value of {size}"),
        None => {}
    }
    ensure!(
        op,
        expanded.element() == collapsed.element(),
        "expected collapsed type to be '{}', but got '{collapsed}'",
        Type::tensor(&shape, expanded.element())
    );
    Ok(())
}

pub(super) fn extract_slice(op: Op<'_>) -> Verdict {
    slice(op, op.operand(0).ty(), op.result(0).ty())
}

pub(super) fn insert_slice(op: Op<'_>) -> Verdict {
    slice(op, op.operand(1).ty(), op.operand(0).ty())
}

pub(super) fn parallel_insert_slice(op: Op<'_>) -> Verdict {
    if let Some(parent) = op.parent().filter(|&parent| !is_opaque(parent)) {
        ensure_plain!(
            op,
            parent.implements("InParallelOpInterface"),
            "expected InParallelOpInterface parent, got:{}",
            op_summary(parent)
        );
    }
    insert_slice(op)
}

fn slice(op: Op<'_>, whole: Type, part: Type) -> Verdict {
    let sizes = numbers(op, "static_sizes");
    let message = match SliceMismatch::find(sizes, whole.element(), part) {
        None => return checks::slice_in_bounds(op, whole),
        Some(SliceMismatch::Rank) => "expected rank to be smaller or equal to the other rank. ".to_owned(),
        Some(SliceMismatch::Sizes) => {
            format!("expected type to be '{}' or a rank-reduced version. (size mismatch) ", whole.with_shape(sizes))
        }
        Some(SliceMismatch::Element) => format!("expected element type to be '{}'", whole.element()),
    };
    Err(op.plain_error(message))
}

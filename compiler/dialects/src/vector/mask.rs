//! Masks: the ops that make them, the type that an op calls for, and `vector.mask`.

use rilm_ir::{AffineMap, Attr, Focus, Op, Type, TypeKind, Verdict, bail, ensure, ensure_plain};

use super::reduce::contraction_maps;
use crate::shared::query::{is_opaque, numbers};

/// A size of a vector, and whether it is scalable.
pub(super) type Dim = (i64, bool);

pub(super) fn dims(ty: Type) -> impl Iterator<Item = Dim> + Clone {
    ty.shape().iter().copied().zip(ty.scalable_dims().iter().copied())
}

pub(super) fn vector_of(dims: impl IntoIterator<Item = Dim>, element: Type) -> Type {
    let (shape, scalable) = dims.into_iter().unzip();
    Type::new(TypeKind::Vector { shape, scalable, element })
}

/// The dimension of the first operand whose map has the loop `dim` for a subscript.
pub(super) fn loop_extent(operands: &[(&AffineMap, Type)], dim: usize) -> Option<Dim> {
    operands.iter().find_map(|&(map, ty)| dims(ty).nth(map.position_of(dim)?))
}

/// The mask of a transfer has the vector's dimensions in the order of the source's, without broadcast ones.
pub(super) fn transfer_mask_type(vector: Type, permutation: &AffineMap) -> Type {
    let mut sizes = (0..permutation.dims).filter_map(|dim| loop_extent(&[(permutation, vector)], dim)).peekable();
    if sizes.peek().is_some() { vector_of(sizes, Type::i1()) } else { Type::vector(&[1], Type::i1()) }
}

/// `None` if the op is not one of ours, or is too broken to tell.
fn mask_type(op: Op<'_>) -> Option<Type> {
    let operand = |index| op.operands().get(index).map(|value| value.ty()).filter(|ty| ty.is_vector());
    let result = || op.results().first().map(|value| value.ty()).filter(|ty| ty.is_vector());
    let permutation = || op.attr("permutation_map").and_then(Attr::as_affine_map);
    let shaped_like = match op.name() {
        "vector.transfer_read" => transfer_mask_type(result()?, permutation()?),
        "vector.transfer_write" => transfer_mask_type(operand(0)?, permutation()?),
        "vector.reduction" | "vector.multi_reduction" => operand(0)?,
        "vector.outerproduct" | "vector.gather" => result()?,
        "vector.contract" => {
            let [lhs, rhs, _] = contraction_maps(op)?;
            let inputs = [(rhs, operand(1)?), (lhs, operand(0)?)];
            vector_of((0..lhs.dims).map(|dim| loop_extent(&inputs, dim)).collect::<Option<Vec<_>>>()?, Type::i1())
        }
        _ => return None,
    };
    Some(shaped_like.with_element(Type::i1()))
}

pub(super) fn mask(op: Op<'_>) -> Verdict {
    let (first, terminator) = match op.children().take(3).collect::<Vec<_>>()[..] {
        [terminator] => (None, terminator),
        [masked, terminator] => (Some(masked), terminator),
        [] => bail!(op, "expects a terminator within the mask region"),
        _ => bail!(op, "expects only one operation to mask"),
    };
    ensure!(op, terminator.is("vector.yield"), "expects a terminator within the mask region");
    let results = op.results();
    ensure!(
        op,
        terminator.operands().len() == results.len(),
        "expects number of results to match mask region yielded values"
    );
    let Some(masked) = first.filter(|&masked| !is_opaque(masked)) else { return Ok(()) };
    ensure!(op, masked.implements("MaskableOpInterface"), "expects a MaskableOpInterface within the mask region");
    ensure!(
        op,
        masked.results().len() == results.len(),
        "expects number of results to match maskable operation number of results"
    );
    ensure!(
        op,
        masked.results().ids() == terminator.operands().ids(),
        "expects all the results from the MaskableOpInterface to match all the values returned by the terminator"
    );
    ensure!(
        op,
        masked.results().types().eq(results.types()),
        "expects result type to match maskable operation result type"
    );
    ensure!(op, results.types().filter(|ty| ty.is_vector()).count() <= 1, "multiple vector results not supported");
    if let Some(expected) = mask_type(masked) {
        ensure!(
            op => Focus::Operand(0),
            op.operand(0).ty() == expected,
            "expects a '{expected}' mask for the maskable operation"
        );
    }
    if let Some(passthru) = op.operands().get(1) {
        ensure!(
            op => Focus::Operand(1),
            matches!(masked.name(), "vector.gather" | "vector.transfer_read"),
            "doesn't expect a passthru argument for this maskable operation"
        );
        ensure!(op, results.len() == 1, "expects result when passthru argument is provided");
        ensure!(
            op => Focus::Operand(1),
            passthru.ty() == results.at(0).ty(),
            "expects passthru type to match result type"
        );
    }
    Ok(())
}

pub(super) fn constant_mask(op: Op<'_>) -> Verdict {
    let (ty, set) = (op.result(0).ty(), numbers(op, "mask_dim_sizes"));
    if ty.rank() == 0 {
        ensure_plain!(op, set.len() == 1, "array attr must have length 1 for 0-D vectors");
        ensure_plain!(op, matches!(set[0], 0 | 1), "mask dim size must be either 0 or 1 for 0-D vectors");
        return Ok(());
    }
    ensure!(op, set.len() == ty.rank(), "must specify array attr of size equal vector result rank");
    for (&set, (size, scalable)) in set.iter().zip(dims(ty)) {
        ensure!(op, (0..=size).contains(&set), "array attr of size out of bounds of vector result dimension size");
        ensure!(op, !scalable || set == 0 || set == size, "only supports 'none set' or 'all set' scalable dimensions");
    }
    ensure!(
        op,
        !set.contains(&0) || set.iter().all(|&set| set == 0),
        "expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim"
    );
    Ok(())
}

pub(super) fn create_mask(op: Op<'_>) -> Verdict {
    match (op.result(0).ty().rank(), op.operands().len()) {
        (0, given) => ensure!(op, given == 1, "must specify exactly one operand for 0-D create_mask"),
        (rank, given) => ensure!(op, given == rank, "must specify an operand for each result vector dimension"),
    }
    Ok(())
}

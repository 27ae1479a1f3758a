//! The verifiers of the ops that move vectors from and to tensors and memrefs.

use rilm_ir::{AffineExpr, AffineMap, Attr, Focus, Op, Type, Verdict, bail, ensure};

use super::mask::transfer_mask_type;
use crate::memref::has_unit_last_stride;
use crate::shared::query::items;

/// The bits in the last dimension of a vector, or in a scalar.
pub(super) fn row_bits(ty: Type) -> Option<i128> {
    let element = ty.element();
    let bits = element.scalar_width().or_else(|| Some(2 * element.complex_part()?.width()?))?;
    Some(i128::from(bits) * i128::from(ty.shape().last().copied().unwrap_or(1)))
}

/// What an op reads into or writes from, with the name that messages give it.
fn moved(op: Op<'_>) -> (Type, &'static str) {
    match op.values("valueToStore").first() {
        Some(stored) => (stored.ty(), "valueToStore"),
        None => (op.result(0).ty(), "result"),
    }
}

fn index_count(op: Op<'_>, indices: &str) -> Verdict {
    let rank = op.type_of("base").rank();
    ensure!(op, op.values(indices).len() == rank, "requires {rank} indices");
    Ok(())
}

/// The base holds the vector's elements, and has an index for each dimension among the operands `indices`.
fn addressing(op: Op<'_>, indices: &str) -> Verdict {
    let (vector, noun) = moved(op);
    ensure!(op, op.type_of("base").element() == vector.element(), "base and {noun} element type should match");
    index_count(op, indices)
}

fn pass_thru(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.values("pass_thru").types().all(|ty| ty == moved(op).0),
        "expected pass_thru of same type as result type"
    );
    Ok(())
}

pub(super) fn load_or_store(op: Op<'_>) -> Verdict {
    let (base, (vector, noun)) = (op.type_of("base"), moved(op));
    let loads = !op.results().is_empty();
    let is_single = !vector.is_scalable() && vector.element_count() == Some(1);
    let is_contiguous = || base.layout().is_none() || has_unit_last_stride(base);
    ensure!(op, is_single || is_contiguous(), "most minor memref dim must have unit stride");
    let (side, value) = if loads { ("destination", "result vector") } else { ("source", "vector to store") };
    ensure!(op, base.rank() >= vector.rank(), "{side} memref has lower rank than the {value}");
    if base.element().is_vector() {
        ensure!(op, base.element() == vector, "base memref and {noun} vector types should match");
    } else {
        ensure!(
            op,
            base.element() == vector.element(),
            "base and {noun} element {} should match",
            if loads { "types" } else { "type" }
        );
    }
    index_count(op, "indices")
}

pub(super) fn masked(op: Op<'_>) -> Verdict {
    addressing(op, "indices")?;
    let (vector, noun) = moved(op);
    ensure!(op, vector.shape() == op.type_of("mask").shape(), "expected {noun} shape to match mask shape");
    pass_thru(op)
}

pub(super) fn expand_or_compress(op: Op<'_>) -> Verdict {
    addressing(op, "indices")?;
    let (vector, noun) = moved(op);
    ensure!(op, vector.shape().first() == op.type_of("mask").shape().first(), "expected {noun} dim to match mask dim");
    pass_thru(op)
}

pub(super) fn gather_or_scatter(op: Op<'_>) -> Verdict {
    ensure!(op, op.type_of("base").has_rank(), "requires base to be a memref or ranked tensor type");
    addressing(op, "offsets")?;
    let (vector, noun) = moved(op);
    for other in ["indices", "mask"] {
        ensure!(op, vector.shape() == op.type_of(other).shape(), "expected {noun} dim to match {other} dim");
    }
    pass_thru(op)
}

pub(super) fn transfer_read(op: Op<'_>) -> Verdict {
    let Some(map) = op.attr("permutation_map").and_then(Attr::as_affine_map) else { return Ok(()) };
    index_count(op, "indices")?;
    transfer(op, map)?;
    let (element, padding) = (op.type_of("base").element(), op.type_of("padding"));
    if element.is_vector() {
        ensure!(op, padding == element, "requires source element type and padding type to match.");
    } else {
        ensure!(
            op,
            padding.is_scalar() || padding.instance().is_some(),
            "requires valid padding vector elemental type"
        );
        ensure!(op, padding == element, "requires formal padding and source of the same elemental type");
    }
    permutation(op, map)
}

pub(super) fn transfer_write(op: Op<'_>) -> Verdict {
    let Some(map) = op.attr("permutation_map").and_then(Attr::as_affine_map) else { return Ok(()) };
    index_count(op, "indices")?;
    ensure!(
        op => Focus::Attr("permutation_map"),
        !map.results.contains(&AffineExpr::Const(0)),
        "should not have broadcast dimensions"
    );
    transfer(op, map)?;
    permutation(op, map)
}

fn transfer(op: Op<'_>, map: &AffineMap) -> Verdict {
    let (base, vector, mask) = (op.type_of("base"), moved(op).0, op.values("mask").first());
    ensure!(op, op.attr("masked").is_none(), "masked attribute has been removed. Use in_bounds instead.");
    ensure!(
        op,
        base.is_ranked_tensor() || base.is_ranked_memref(),
        "requires source to be a memref or ranked tensor type"
    );
    let element = base.element();
    let unit = if element.is_vector() { "minor 1-D vector of the source" } else { "source element type" };
    let left_over = row_bits(vector).zip(row_bits(element)).and_then(|(row, unit)| row.checked_rem(unit));
    ensure!(
        op,
        left_over.unwrap_or(0) == 0,
        "requires the bitwidth of the minor 1-D vector to be an integral multiple of the bitwidth of the {unit}"
    );
    let Some(rank) = vector.rank().checked_sub(element.rank()) else {
        bail!(op, "requires source vector element and vector result ranks to match.");
    };
    ensure!(
        op => Focus::Attr("permutation_map"),
        map.results.len() == rank,
        "requires a permutation_map with result dims of the same rank as the vector type"
    );
    ensure!(op, mask.is_none() || !element.is_vector(), "does not support masks with vector element type");
    ensure!(op, map.symbols == 0, "requires permutation_map without symbols");
    ensure!(
        op => Focus::Attr("permutation_map"),
        map.dims == base.rank(),
        "requires a permutation_map with input dims of the same rank as the source type"
    );
    if let Some((found, expected)) = mask.map(|mask| (mask.ty(), transfer_mask_type(vector, map))) {
        ensure!(
            op,
            found == expected,
            "inferred mask type ('{expected}') and mask operand type ('{found}') don't match"
        );
    }
    let flags = items(op.attr("in_bounds")).len();
    ensure!(
        op => Focus::Attr("in_bounds"),
        flags == rank,
        "expects the in_bounds attr of same rank as permutation_map results: affine_map<{map}> vs inBounds of size: \
         {flags}"
    );
    Ok(())
}

fn permutation(op: Op<'_>, map: &AffineMap) -> Verdict {
    for (index, result) in map.results.iter().enumerate().filter(|(_, result)| **result != AffineExpr::Const(0)) {
        ensure!(
            op => Focus::Attr("permutation_map"),
            result.as_dim().is_some(),
            "requires a projected permutation_map (at most one dim or the zero constant can appear in each result)"
        );
        ensure!(
            op => Focus::Attr("permutation_map"),
            !map.results[..index].contains(result),
            "requires a permutation_map that is a permutation (found one dim used more than once)"
        );
    }
    Ok(())
}

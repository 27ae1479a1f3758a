//! The verifiers of the ops that allocate and access memory.

use itertools::Itertools;
use rilm_ir::{AttrKind, Code, Op, Type, Values, Verdict, bail, ensure, ensure_plain};

use super::layout::{has_identity_layout, layout_symbols};
use crate::shaped::checks::{self};
use crate::shared::query::{is_opaque, type_attr};

pub(super) fn alloc(op: Op<'_>) -> Verdict {
    checks::dynamic_sizes(op, "dynamicSizes")?;
    let Some(needed) = layout_symbols(op.result(0).ty()) else { return Ok(()) };
    let given = op.values("symbolOperands").len();
    ensure!(
        op,
        given == needed,
        "symbol operand count does not equal memref symbol count: expected {needed}, got {given}"
    );
    Ok(())
}

pub(super) fn alloca(op: Op<'_>) -> Verdict {
    let is_scope = |outer: Op<'_>| outer.implements("AutomaticAllocationScope") || is_opaque(outer);
    ensure!(op, op.ancestors().any(is_scope), "requires an ancestor op with AutomaticAllocationScope trait");
    alloc(op)
}

pub(super) fn realloc(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    ensure_plain!(op, has_identity_layout(source), "unsupported layout for source memref type '{source}'");
    ensure_plain!(op, has_identity_layout(result), "unsupported layout for result memref type '{result}'");
    same_space_and_element(op, "source memref type")?;
    let sized = op.operands().len() > 1;
    ensure_plain!(
        op,
        sized != result.has_static_shape(),
        "{} dimension operand for result type '{result}'",
        if sized { "unnecessary" } else { "missing" }
    );
    Ok(())
}

/// Compares the first operand, which the message calls `noun`, with the result.
pub(super) fn same_space_and_element(op: Op<'_>, noun: &str) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    ensure_plain!(
        op,
        source.memory_space() == result.memory_space(),
        "different memory spaces specified for {noun} '{source}' and result memref type '{result}'"
    );
    ensure_plain!(
        op,
        source.element() == result.element(),
        "different element types specified for {noun} '{source}' and result memref type '{result}'"
    );
    Ok(())
}

pub(super) fn assume_alignment(op: Op<'_>) -> Verdict {
    ensure!(op, (op.int_attr("alignment").unwrap_or(0) as u32).is_power_of_two(), "alignment must be power of 2");
    Ok(())
}

pub(super) fn distinct_objects(op: Op<'_>) -> Verdict {
    ensure!(op, op.operands().types().eq(op.results().types()), "operand types and result types must match");
    ensure!(op, !op.operands().is_empty(), "expected at least one operand");
    Ok(())
}

pub(super) fn load(op: Op<'_>) -> Verdict {
    let (rank, given) = (op.operand(0).ty().rank(), op.operands().len() - 1);
    ensure!(op, rank == given, "incorrect number of indices for load, expected {rank} but got {given}");
    Ok(())
}

pub(super) fn store(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.operands().len() == 2 + op.operand(1).ty().rank(),
        "store index operand count not equal to memref rank"
    );
    Ok(())
}

pub(super) fn prefetch(op: Op<'_>) -> Verdict {
    ensure!(op, op.operands().len() == 1 + op.operand(0).ty().rank(), "too few indices");
    Ok(())
}

/// The operands are the source, the destination, the length and the tag, each memref with its indices, and then
/// perhaps a stride and the number of elements in it.
pub(super) fn dma_start(op: Op<'_>) -> Verdict {
    let operands = op.operands();
    let are_indices = |values: Values<'_>| values.types().all(Type::is_index);
    let (mut next, mut needed) = (0, 4);
    ensure!(op, operands.len() >= needed, "expected at least 4 operands");
    for role in ["source", "destination", "tag"] {
        if role == "tag" {
            ensure!(op, operands.at(next).ty().is_index(), "expected num elements to be of index type");
            next += 1;
        }
        let memref = operands.at(next).ty();
        ensure!(op, memref.is_ranked_memref(), "expected {role} to be of memref type");
        needed += memref.rank();
        ensure!(op, operands.len() >= needed, "expected at least {needed} operands");
        ensure!(
            op,
            are_indices(operands.slice(next + 1..=next + memref.rank())),
            "expected {role} indices to be of index type"
        );
        next += 1 + memref.rank();
    }
    let strides = operands.slice(next..);
    ensure!(op, matches!(strides.len(), 0 | 2), "incorrect number of operands");
    ensure!(op, are_indices(strides), "expected stride and num elements per stride to be of type index");
    Ok(())
}

pub(super) fn dma_wait(op: Op<'_>) -> Verdict {
    let (rank, given) = (op.operand(0).ty().rank(), op.values("tagIndices").len());
    ensure!(
        op,
        rank == given,
        "expected tagIndices to have the same number of elements as the tagMemRef rank, expected {rank}, but got \
         {given}"
    );
    Ok(())
}

pub(super) fn atomic_rmw(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.values("indices").len() == op.type_of("memref").rank(),
        "expects the number of subscripts to be equal to memref rank"
    );
    let ty = op.type_of("value");
    match op.enum_attr("kind") {
        None | Some("assign" | "maxnumf" | "minnumf") => {}
        Some(kind) if kind.ends_with('f') => {
            ensure!(op, ty.is_float(), "with kind '{kind}' expects a floating-point type")
        }
        Some(kind) => ensure!(op, ty.is_int(), "with kind '{kind}' expects an integer type"),
    }
    Ok(())
}

pub(super) fn generic_atomic_rmw(op: Op<'_>) -> Verdict {
    let args = op.region(0).args();
    ensure!(op, args.len() == 1, "expected single number of entry block arguments");
    ensure!(op, args.at(0).ty() == op.result(0).ty(), "expected block argument of the same type result type");
    op.children().try_for_each(free_of_effects)
}

fn free_of_effects(op: Op<'_>) -> Verdict {
    op.children().try_for_each(free_of_effects)?;
    ensure_plain!(
        op,
        op.is_pure() || is_opaque(op),
        "body of 'memref.generic_atomic_rmw' should contain only operations with no side effects"
    );
    Ok(())
}

pub(super) fn atomic_yield(op: Op<'_>) -> Verdict {
    let Some(result) = op.parent().and_then(|parent| parent.results().first()) else { return Ok(()) };
    let (yielded, expected) = (op.operand(0).ty(), result.ty());
    ensure!(op, yielded == expected, "types mismatch between yield op: '{yielded}' and its parent: '{expected}'");
    Ok(())
}

pub(super) fn global(op: Op<'_>) -> Verdict {
    let Some(ty) = type_attr(op, "type") else { return Ok(()) };
    ensure!(op, ty.has_static_shape(), "type should be static shaped memref, but got '{ty}'");
    let Some(value) = op.attr("initial_value").filter(|value| *value.kind() != AttrKind::Unit) else { return Ok(()) };
    let Some(found) = value.ty().filter(|_| value.is_elements()) else {
        bail!(op, "initial value should be a unit or elements attribute, but got {value}");
    };
    ensure!(
        op,
        found.element() == ty.element(),
        "initial value element expected to be of type '{}', but was of type '{}'",
        ty.element(),
        found.element()
    );
    ensure!(
        op,
        found.shape() == ty.shape(),
        "initial value shape expected to be {} but was {}",
        ty.shape().iter().format(", "),
        found.shape().iter().format(", ")
    );
    Ok(())
}

pub(super) fn get_global(op: Op<'_>) -> Verdict {
    let Some(reference) = op.attr("name") else { return Ok(()) };
    let name = reference.as_symbol().unwrap_or_default();
    let Some(global) = op.lookup_symbol(reference).filter(|global| global.is("memref.global")) else {
        return Err(op.error(format!("'{name}' does not reference a valid global memref")).with_code(Code::Symbol));
    };
    let result = op.result(0).ty();
    if let Some(declared) = type_attr(global, "type") {
        ensure!(
            op,
            declared == result,
            "result type '{result}' does not match type '{declared}' of the global memref @{name}"
        );
    }
    Ok(())
}

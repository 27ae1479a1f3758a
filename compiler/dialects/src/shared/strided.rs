//! `OffsetSizeAndStrideOpInterface`, and lists that mix numbers with operands.

use rilm_ir::{DYNAMIC, Focus, Op, Verdict};

use super::query::numbers;
use crate::shaped::checks::count_dynamic;

/// That the attribute `statics` has `length` entries, and the operands `dynamics` fill its gaps. `what` is one entry.
pub(crate) fn verify_list(op: Op<'_>, what: &str, length: usize, statics: &'static str, dynamics: &str) -> Verdict {
    let numbers = numbers(op, statics);
    let message = match count_dynamic(numbers) {
        _ if numbers.len() != length => format!("expected {length} {what} values, got {}", numbers.len()),
        gaps if gaps != op.values(dynamics).len() => format!("expected {gaps} dynamic {what} values"),
        _ => return Ok(()),
    };
    Err(op.plain_error(message).with_focus(Focus::Attr(statics)))
}

/// The lists have an entry for each dimension of `dest`, or else of `source`.
pub(crate) fn verify(op: Op<'_>) -> Verdict {
    if op.is("memref.reinterpret_cast") {
        return verify_lengths(op, 1, op.result(0).ty().rank());
    }
    let whole = op.values("dest").first().or_else(|| op.values("source").first());
    match whole.and_then(|whole| whole.ty().ranked_shape()) {
        Some(shape) if op.is_inherent("static_offsets") => verify_lengths(op, shape.len(), shape.len()),
        _ => Ok(()),
    }
}

fn verify_lengths(op: Op<'_>, offset_count: usize, rank: usize) -> Verdict {
    let fail = |message: String| Err(op.plain_error(message));
    for (statics, name) in [("static_sizes", "sizes"), ("static_strides", "strides"), ("static_offsets", "offsets")] {
        let (found, gaps) = (op.values(name).len(), count_dynamic(numbers(op, statics)));
        if found != gaps {
            return fail(format!(
                "expected the number of '{name}' to match the number of dynamic entries in '{statics}' ({found} vs {gaps})"
            ));
        }
    }
    let [offsets, sizes, strides] = ["static_offsets", "static_sizes", "static_strides"].map(|name| numbers(op, name));
    let ranks = |one: &str, left: &[i64], other: &str, right: &[i64]| {
        let (left, right) = (left.len(), right.len());
        fail(format!(
            "expected mixed {one} rank to match mixed {other} rank ({left} vs {right}) so the rank of the result type is \
             well-formed."
        ))
    };
    if offsets.len() != sizes.len() && (offsets.len(), offset_count) != (1, 1) {
        return ranks("offsets", offsets, "sizes", sizes);
    }
    if sizes.len() != strides.len() {
        return ranks("sizes", sizes, "strides", strides);
    }
    verify_list(op, "offset", offset_count, "static_offsets", "offsets")?;
    verify_list(op, "size", rank, "static_sizes", "sizes")?;
    verify_list(op, "stride", rank, "static_strides", "strides")?;
    for (name, list) in [("offsets", offsets), ("sizes", sizes)] {
        if let Some(negative) = list.iter().find(|&&number| number < 0 && number != DYNAMIC) {
            return fail(format!("expected {name} to be non-negative, but got {negative}"));
        }
    }
    Ok(())
}

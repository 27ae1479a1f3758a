//! The ops that take arrays, structs and vectors apart.

use rilm_ir::{Attr, Focus, Op, Result, Type, Verdict, ensure};
use rilm_syntax::format::{Directive, Slots};
use rilm_syntax::{Hooks, Parser};

use super::structure::member;
use super::types::{array, is_compatible, is_vector, mnemonic, vector_like};

const BOUNDED: &str = "vectors are not bigger than 2^17 bits.";
const DOUBLED: &str = "result has twice as many elements as 'vec1'";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("extractvalue").verify(verify_extract);
    hooks.op("insertvalue").verify(verify_insert);
    hooks.op("shufflevector").verify(verify_shuffle);
    hooks.ops(&["intr.vector.insert", "intr.vector.extract"], |op| op.condition(BOUNDED, verify_bounded));
    hooks.op("intr.vector.interleave2").condition(DOUBLED, verify_doubled);
    // These read and print nothing: they derive a type from what came before.
    hooks.directive("InsertExtractValueElementType", Directive::new(derive_element, |_, _| {}));
    hooks.directive("ShuffleType", Directive::new(derive_shuffled, |_, _| {}));
}

fn element_at(container: Type, position: Option<&Attr>) -> std::result::Result<Type, String> {
    if !is_compatible(container) {
        return Err(format!("expected LLVM IR Dialect type, got '{container}'"));
    }
    position.and_then(Attr::as_dense_array).unwrap_or_default().iter().try_fold(container, |ty, &index| {
        let element = match array(ty) {
            Some((element, length)) => u64::try_from(index).is_ok_and(|index| index < length).then_some(element),
            None if mnemonic(ty) == "struct" => member(ty, index),
            None => return Err(format!("expected LLVM IR structure/array type, got: '{ty}'")),
        };
        element.ok_or_else(|| format!("position out of bounds: {index}"))
    })
}

fn derive_element(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let container = slots.ty(1).unwrap_or_else(Type::wildcard);
    let element = element_at(container, slots.attr(2)).map_err(|message| p.error(message))?;
    slots.add_types(0, [element]);
    Ok(())
}

/// The container's type, and that of the element at the op's position.
fn accessed(op: Op<'_>) -> Result<(Type, Type)> {
    let container = op.operand(0).ty();
    let element = element_at(container, op.attr("position"));
    Ok((container, element.map_err(|message| op.error(message).with_focus(Focus::Attr("position")))?))
}

fn verify_extract(op: Op<'_>) -> Verdict {
    let ((container, element), result) = (accessed(op)?, op.result(0).ty());
    ensure!(
        op => Focus::Result(0),
        result == element,
        "Type mismatch: extracting from '{container}' should produce '{element}' but this op returns '{result}'"
    );
    Ok(())
}

fn verify_insert(op: Op<'_>) -> Verdict {
    let ((container, element), value) = (accessed(op)?, op.operand(1).ty());
    ensure!(op => Focus::Operand(1), value == element, "Type mismatch: cannot insert '{value}' into '{container}'");
    Ok(())
}

fn derive_shuffled(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let source =
        slots.ty(0).filter(|&ty| is_vector(ty)).ok_or_else(|| p.error("expected an LLVM compatible vector type"))?;
    let length = slots.attr(2).and_then(Attr::as_dense_array).map_or(0, <[i64]>::len);
    slots.add_types(1, [vector_like(source, length as i64, source.element())]);
    Ok(())
}

fn verify_shuffle(op: Op<'_>) -> Verdict {
    let is_splat = || op.ints_attr("mask").iter().all(|&index| index == 0);
    ensure!(op, !op.operand(0).ty().is_scalable() || is_splat(), "expected a splat operation for scalable vectors");
    Ok(())
}

fn verify_bounded(op: Op<'_>) -> Verdict {
    let bits = |ty: Type| Some(ty.element_count()?.saturating_mul(ty.element().width()?.into()));
    let mut sizes = op.operands().types().chain(op.results().types()).filter_map(bits);
    ensure!(op, sizes.all(|bits| bits <= 1 << 17), "failed to verify that {BOUNDED}");
    Ok(())
}

fn verify_doubled(op: Op<'_>) -> Verdict {
    let half = op.operand(0).ty();
    let Some(length) = half.element_count() else { return Ok(()) };
    let whole = vector_like(half, length.saturating_mul(2), half.element());
    ensure!(op => Focus::Result(0), op.result(0).ty() == whole, "failed to verify that {DOUBLED}");
    Ok(())
}

//! Constants.

use std::iter::successors;

use rilm_ir::{Attr, AttrKind, FloatKind, Op, Type, Verdict, bail, ensure};
use rilm_syntax::Hooks;
use rustc_hash::FxHashSet;

use super::types::{array, holds_string, lacks_zero, members, mnemonic, target_name};
use crate::shared::query::is_number;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("mlir.constant").verify(verify_constant);
    hooks.op("mlir.zero").verify(verify_zero);
}

fn verify_zero(op: Op<'_>) -> Verdict {
    ensure!(op, !lacks_zero(op.result(0).ty()), "target extension type does not support zero-initializer");
    Ok(())
}

fn verify_constant(op: Op<'_>) -> Verdict {
    let (Some(value), ty) = (op.attr("value"), op.result(0).ty()) else { return Ok(()) };
    if let Some(text) = value.as_bytes() {
        ensure!(
            op,
            holds_string(ty, text),
            "expected array type of {} i8 elements for the string constant",
            text.len()
        );
        return Ok(());
    }
    if let Some(members) = members(ty) {
        return verify_struct(op, value, &members);
    }
    ensure!(op, target_name(ty).is_none(), "does not support target extension type.");
    match value.kind() {
        AttrKind::Int(..) | AttrKind::WideInt(..) => ensure!(op, ty.is_int(), "expected integer type"),
        AttrKind::Float(_, float) => verify_float(op, float.float_kind(), ty)?,
        AttrKind::Array(items) => match array(ty) {
            Some(array) => verify_array(op, items, array, 0, &mut FxHashSet::default())?,
            None => bail!(op, "expected array or struct type for array attribute"),
        },
        _ if value.is_elements() => verify_elements(op, value, ty)?,
        _ => bail!(op, "only supports integer, float, string or elements attributes"),
    }
    Ok(())
}

fn verify_struct(op: Op<'_>, value: &Attr, members: &[Type]) -> Verdict {
    let Some(items) = value.as_array() else { bail!(op, "expected array attribute for struct type") };
    ensure!(op, items.len() == members.len(), "expected array attribute of size {}", members.len());
    for (index, (item, &ty)) in items.iter().zip(members).enumerate() {
        ensure!(
            op,
            ty.is_signless_int() || ty.is_index() || ty.is_float(),
            "expected struct element types to be floating point type or integer type"
        );
        ensure!(op, is_number(item), "expected element of array attribute to be floating point or integer");
        ensure!(op, item.ty() == Some(ty), "struct element at index {index} is of wrong type");
    }
    Ok(())
}

/// A float that LLVM has no type for is held in an integer of its width.
fn verify_float(op: Op<'_>, kind: Option<FloatKind>, ty: Type) -> Verdict {
    let Some(kind) = kind else { return Ok(()) };
    ensure!(
        op,
        ty.float_kind().is_none_or(|other| other == kind) && mnemonic(ty) != "ppc_fp128",
        "attribute and type have different float semantics"
    );
    ensure!(op, !ty.is_int() || ty.width() == Some(kind.width()), "expected integer type of width {}", kind.width());
    Ok(())
}

fn verify_elements(op: Op<'_>, value: &Attr, ty: Type) -> Verdict {
    let levels = successors(Some(ty), |&ty| Some(array(ty)?.0));
    let innermost = levels.clone().last().unwrap_or(ty);
    if innermost.is_scalable() {
        ensure!(
            op,
            value.as_dense().is_some_and(|it| it.is_splat()),
            "scalable vector type requires a splat attribute"
        );
        return Ok(());
    }
    ensure!(op, ty.is_vector() || innermost != ty, "expected vector or array type");
    let written = value.ty().unwrap_or(ty);
    let lengths = levels.filter_map(array).map(|(_, length)| length as i64);
    let expected = lengths.fold(innermost.element_count().unwrap_or(1), i64::wrapping_mul);
    let found = written.element_count().unwrap_or_default();
    ensure!(op, expected == found, "type and attribute have a different number of elements: {expected} vs. {found}");
    ensure!(
        op,
        !written.element().is_int() || innermost.element().is_int(),
        "expected integer element type for integer elements attribute"
    );
    verify_float(op, written.element().float_kind(), innermost.element())
}

/// An array of structs, or of such arrays. `seen` has the inner arrays so far, which aliases may repeat.
fn verify_array<'m>(
    op: Op<'m>,
    items: &'m [Attr],
    (element, length): (Type, u64),
    dimension: usize,
    seen: &mut FxHashSet<(&'m Attr, Type)>,
) -> Verdict {
    const NESTED: &str = "must be a zero, or undef, or array attribute";
    let count = items.len();
    ensure!(
        op,
        count as u64 == length,
        "array attribute size does not match array type size in dimension {dimension}: {count} vs. {length}"
    );
    let is_spelled_out = |item: &Attr| item.instance_of("llvm.zero").or(item.instance_of("llvm.undef")).is_none();
    let mut items = items.iter().enumerate().filter(|(_, item)| is_spelled_out(item));
    if let Some(inner) = array(element) {
        return items.try_for_each(|(index, item)| match item.as_array() {
            Some(_) if !seen.insert((item, element)) => Ok(()),
            Some(items) => verify_array(op, items, inner, dimension + 1, seen),
            None => bail!(op, "nested attribute for sub-array in dimension {dimension} at index {index} {NESTED}"),
        });
    }
    let Some(expected) = members(element).map(|members| members.len()) else {
        bail!(op, "for array with an array attribute must have a struct element type")
    };
    items.try_for_each(|(index, item)| match item.as_array().map(<[Attr]>::len) {
        Some(found) if found == expected => Ok(()),
        Some(found) => bail!(
            op,
            "nested array attribute size for struct element at index {index} must match struct size: {found} vs. {expected}"
        ),
        None => bail!(op, "nested attribute for struct element at index {index} {NESTED}"),
    })
}

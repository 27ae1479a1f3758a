//! Checks on element types, shapes and zero points that many of the ops share.

use rilm_ir::limits::MAX_RANK;
use rilm_ir::{Attr, AttrKind, DYNAMIC, Op, Type, Value, Verdict, ensure};

use crate::quant::Quantized;

/// The element type, with a quantized type replaced by the integer that stores it.
pub(crate) fn stored_element(ty: Type) -> Type {
    let element = ty.element();
    Quantized::of(element).and_then(Quantized::signed_storage).unwrap_or(element)
}

pub(super) fn is_int_of(ty: Type, width: u32) -> bool {
    ty.is_int() && ty.width() == Some(width)
}

/// The size of a dimension, which is dynamic without a rank.
pub(super) fn dim(ty: Type, index: usize) -> i64 {
    ty.shape().get(index).copied().unwrap_or(DYNAMIC)
}

/// Both sizes are known, and differ.
pub(super) fn conflict(a: i64, b: i64) -> bool {
    a != b && a != DYNAMIC && b != DYNAMIC
}

/// The rank, if there is one.
pub(super) fn rank(ty: Type) -> Option<usize> {
    ty.ranked_shape().map(<[i64]>::len)
}

/// The number of sizes in a `!tosa.shape`.
pub(super) fn shape_length(ty: Type) -> Option<i64> {
    ty.instance_of("tosa.shape")?.param("rank")?.as_int()
}

/// The sizes in a `!tosa.shape` value that is a constant, unless there are more than even a padding can have.
pub(super) fn constant_shape(value: Value<'_>) -> Option<Vec<i64>> {
    let sizes = value.defining_op().filter(|op| op.is("tosa.const_shape"))?.attr("values")?;
    (sizes.as_dense()?.len() <= 2 * MAX_RANK).then(|| sizes.to_ints())?
}

/// The first element of a constant tensor.
pub(super) fn first_element(value: Value<'_>) -> Option<Attr> {
    let dense = value.constant()?.as_dense()?;
    (!dense.is_empty() && dense.ty().element().is_scalar()).then(|| dense.get(0))
}

pub(super) fn same_elements(op: Op<'_>, input: Type, output: Type) -> Verdict {
    same_elements_of(op, ("input", input), ("output", output))
}

/// Types such as `!tosa.mxint8` are left alone.
pub(super) fn same_elements_of(op: Op<'_>, (one, a): (&str, Type), (other, b): (&str, Type)) -> Verdict {
    let is_compared = |ty: Type| ty.is_scalar() || Quantized::of(ty).is_some_and(Quantized::is_per_tensor);
    let (a, b) = (a.element(), b.element());
    let differ = a != b && is_compared(a) && is_compared(b);
    ensure!(op, !differ, "expect {one} and {other} to have same element type, got '{a}' and '{b}'");
    Ok(())
}

/// A constant zero point. Any float but zero counts as -1.
pub(super) fn zero_point(value: Value<'_>, signed: bool) -> Option<i64> {
    let element = first_element(value)?;
    match element.kind() {
        AttrKind::Int(_, ty) => {
            let (bits, unused) = (element.as_bits()? as u64, 64 - ty.scalar_width()?.clamp(1, 64));
            Some(if signed { (bits << unused) as i64 >> unused } else { bits as i64 })
        }
        _ => Some(-i64::from(element.as_float() != Some(0.0))),
    }
}

/// That the operand `NAME_zp` is of the type that stores the elements of `NAME`.
fn zero_point_type(op: Op<'_>, name: &str, zero_point: &str) -> Verdict {
    let (element, zero) = (stored_element(op.type_of(name)), stored_element(op.type_of(zero_point)));
    ensure!(
        op,
        element == zero,
        "expect both {name} and its zero point are the same element type, got '{element}' and '{zero}'"
    );
    Ok(())
}

pub(super) fn zero_point_value(op: Op<'_>, name: &str, operand: &str) -> Verdict {
    let value = op.value(operand);
    let allowed = is_int_of(value.ty().element(), 8) || zero_point(value, true).is_none_or(|zero| zero == 0);
    ensure!(op, allowed, "{name} zero point must be zero for non-int8 integer types");
    Ok(())
}

/// The types and then the values of two zero points, each given as the name of its tensor and its own.
pub(super) fn zero_points(op: Op<'_>, pairs: [(&str, &str); 2]) -> Verdict {
    pairs.iter().try_for_each(|(name, operand)| zero_point_type(op, name, operand))?;
    pairs.iter().try_for_each(|(name, operand)| zero_point_value(op, name, operand))
}

/// `dividend / divisor + 1`, the number of places that a window takes, if the division is exact.
pub(super) fn positions(dividend: i128, divisor: i64) -> Option<i128> {
    (dividend.checked_rem(divisor.into())? == 0).then(|| dividend / i128::from(divisor) + 1)
}

pub(super) fn output_size(op: Op<'_>, name: &str, calculated: i128, expected: i64) -> Verdict {
    ensure!(
        op,
        expected == DYNAMIC || calculated == expected.into(),
        "calculated output {name} did not match expected: calculated={calculated}, expected={expected}"
    );
    Ok(())
}

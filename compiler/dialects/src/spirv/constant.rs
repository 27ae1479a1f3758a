//! `spirv.Constant`.

use rilm_ir::{Attr, AttrKind, Op, Result, Type, Value, Verdict, bail, ensure};
use rilm_syntax::{Hooks, Namer, OpState, Parser, Printer, TokenKind};

use super::SpirvType;
use crate::shared::query::{is_a, items, reachable};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("Constant").syntax(parse, print).verify(verify).result_names(name_result);
}

/// The number that a `spirv.Constant` gives the value.
pub(super) fn integer(value: Value<'_>) -> Option<i64> {
    value.defining_op().filter(|op| op.is("spirv.Constant"))?.int_attr("value")
}

/// Whether one of these ops of the dialect defines the value.
pub(super) fn comes_from(value: Value<'_>, names: &[&str]) -> bool {
    value.defining_op().and_then(|op| op.name().strip_prefix("spirv.")).is_some_and(|name| names.contains(&name))
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let value = p.attr()?;
    let ty = match value.ty().filter(|&ty| ty != Type::none() && !ty.is_tensor()) {
        Some(ty) if ty.instance_of("spirv.arm.tensor").is_none() || !p.at(TokenKind::Colon) => ty,
        _ => p.colon_type()?,
    };
    state.set_attr("value", value);
    state.result_types.push(ty);
    Ok(())
}

fn print(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    op.attr("value").into_iter().for_each(|value| p.attr(value));
    let ty = op.result(0).ty();
    if ty.instance_of("spirv.array").is_some() {
        p.str(" : ");
        p.ty(ty);
    }
}

fn name_result(op: Op<'_>, name: Namer<'_>) {
    let (ty, value) = (op.result(0).ty(), op.attr("value").map(Attr::kind));
    let text = match (value, ty.shape()) {
        (Some(AttrKind::Int(value, _)), _) if ty.width() == Some(1) => (*value != 0).to_string(),
        (Some(AttrKind::Int(value, _)), _) => format!("cst{value}_{ty}"),
        _ if ty.is_int_or_float() => format!("cst_{ty}"),
        (_, [length, ..]) if ty.is_vector() => format!("cst_vec_{length}x{}", ty.element()),
        _ => "cst".to_owned(),
    };
    name(op.result(0), &text);
}

fn verify(op: Op<'_>) -> Verdict {
    let Some(value) = op.attr("value") else { return Ok(()) };
    let mut parts = reachable((value, op.result(0).ty()), |(value, ty)| {
        let element = SpirvType::part(ty, 0).unwrap_or(ty);
        items(Some(value)).iter().map(move |item| (item, element))
    });
    parts.try_for_each(|(value, ty)| verify_value(op, value, ty))
}

fn verify_value(op: Op<'_>, value: &Attr, ty: Type) -> Verdict {
    match (value.kind(), value.ty()) {
        (AttrKind::Int(..) | AttrKind::WideInt(..) | AttrKind::Float(..), Some(found)) => {
            ensure!(op, found == ty, "result type ('{ty}') does not match value type ('{found}')");
            Ok(())
        }
        (AttrKind::Dense(_) | AttrKind::Sparse { .. }, Some(found)) => verify_elements(op, value, found, ty),
        (AttrKind::Array(_), _) if is_a(ty, "spirv.array") => Ok(()),
        (AttrKind::Array(_), _) => bail!(op, "must have spirv.array result type for array value"),
        _ => bail!(op, "cannot have attribute: {value}"),
    }
}

fn verify_elements(op: Op<'_>, value: &Attr, found: Type, ty: Type) -> Verdict {
    if ty.instance_of("spirv.coopmatrix").is_some() && !value.as_dense().is_some_and(|dense| dense.is_splat()) {
        bail!(op, "expected a splat dense attribute for cooperative matrix constant, but found {value}");
    }
    if found == ty {
        return Ok(());
    }
    let (mut scalar, mut total) = (ty, 1_i64);
    while let Some(SpirvType::Array { element, count, .. }) = SpirvType::of(scalar) {
        (scalar, total) = (element, total.saturating_mul(count.into()));
    }
    ensure!(
        op,
        scalar != ty,
        "result or element type ('{ty}') does not match value type ('{found}'), must be the same or spirv.array"
    );
    ensure!(op, scalar.is_int_or_float(), "only support nested array result type");
    let (element, count) = (found.element(), found.element_count().unwrap_or(0));
    ensure!(op, element == scalar, "result element type ('{scalar}') does not match value element type ('{element}')");
    ensure!(
        op,
        count == total,
        "result number of elements ({total}) does not match value number of elements ({count})"
    );
    Ok(())
}

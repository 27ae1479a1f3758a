//! The types that can be written in C.

use rilm_ir::check::Function;
use rilm_ir::{Attr, Instance, Result, Type, TypeKind};
use rilm_syntax::{Hooks, Parser};

use crate::shared::query::{is_a, reachable, wrapped};
use crate::shared::types::{print_shaped, sizes_and_element};
use crate::shared::{Refusal, require};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.checks.functions.extend([
        ("isSupportedEmitCType", Function::TypeTest(is_supported)),
        ("isSupportedIntegerType", Function::TypeTest(is_integer)),
        ("isSupportedFloatType", Function::TypeTest(is_float)),
        ("isIntegerIndexOrOpaqueType", Function::TypeTest(is_integer_like)),
    ]);
    hooks.ty("array").syntax(|p| p.enclosed("", parse_array), print_shaped).shape(sizes_and_element).verify(|it| {
        require!(sizes_and_element(it).is_none_or(|(shape, _)| shape != Some(&[])), "shape must not be empty");
        Ok(())
    });
    hooks.ty("lvalue").verify(verify_lvalue);
    hooks.ty("opaque").verify(verify_opaque);
    hooks.ty("ptr").verify(|it| {
        require!(held(it).and_then(referent).is_none(), "pointers to lvalues are not allowed");
        Ok(())
    });
}

pub(super) fn is_array(ty: Type) -> bool {
    is_a(ty, "emitc.array")
}

pub(super) fn is_opaque(ty: Type) -> bool {
    is_a(ty, "emitc.opaque")
}

pub(super) fn pointee(ty: Type) -> Option<Type> {
    wrapped(ty, "emitc.ptr")
}

/// The type of what an lvalue holds.
pub(super) fn referent(ty: Type) -> Option<Type> {
    wrapped(ty, "emitc.lvalue")
}

pub(super) fn is_pointer_wide(ty: Type) -> bool {
    ["emitc.size_t", "emitc.ssize_t", "emitc.ptrdiff_t"].iter().any(|name| is_a(ty, name))
}

fn is_integer(ty: Type) -> bool {
    ty.is_int() && matches!(ty.width(), Some(1 | 8 | 16 | 32 | 64))
}

fn is_float(ty: Type) -> bool {
    [Type::f16(), Type::bf16(), Type::f32(), Type::f64()].contains(&ty)
}

pub(super) fn is_integer_like(ty: Type) -> bool {
    ty.is_index() || is_integer(ty) || is_opaque(ty) || is_pointer_wide(ty)
}

/// A number, a pointer or an opaque type.
pub(super) fn is_scalar(ty: Type) -> bool {
    is_integer_like(ty) || is_float(ty) || pointee(ty).is_some()
}

pub(super) fn is_supported(ty: Type) -> bool {
    reachable(ty, |ty| parts(ty).unwrap_or_default()).all(|ty| match parts(ty) {
        Some(parts) => pointee(ty).is_some() || !parts.into_iter().any(is_array),
        None => is_scalar(ty),
    })
}

/// The types directly in a pointer, a tuple, an array or a tensor.
fn parts(ty: Type) -> Option<Vec<Type>> {
    match ty.kind() {
        TypeKind::Tuple(members) => Some(members.clone()),
        _ if is_array(ty) || (ty.is_tensor() && ty.has_static_shape()) => Some(vec![ty.element()]),
        _ => pointee(ty).map(|pointee| vec![pointee]),
    }
}

fn held(it: &Instance) -> Option<Type> {
    it.params.first()?.as_type()
}

fn parse_array(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let (sizes, start, element) = (p.dimensions(false, true)?, p.span(), p.ty()?);
    if !is_scalar(element) {
        return Err(p.error_at(start, format!("invalid array element type ''{element}''")));
    }
    Ok(vec![Attr::i64_array(sizes), Attr::of_type(element)])
}

fn verify_lvalue(it: &Instance) -> Refusal {
    let Some(ty) = held(it) else { return Ok(()) };
    require!(is_supported(ty), "!emitc.lvalue must wrap supported emitc type, but got '{ty}'");
    require!(!is_array(ty), "!emitc.lvalue cannot wrap !emitc.array type");
    Ok(())
}

fn verify_opaque(it: &Instance) -> Refusal {
    let name = it.params.first().and_then(Attr::as_bytes).unwrap_or_default();
    require!(!name.is_empty(), "expected non empty string in !emitc.opaque type");
    require!(!name.ends_with(b"*"), "pointer not allowed as outer type with !emitc.opaque, use !emitc.ptr instead");
    Ok(())
}

//! The verifiers of functions, globals and fields, and of the ops that name them.

use rilm_ir::{Code, Op, Type, Verdict, bail, ensure};
use rilm_syntax::Hooks;

use super::types::{is_array, is_supported, referent};
use crate::shared::query::{has_parent, is_opaque, text, type_attr};
use crate::shared::{call, function};

const FUNCTION: &str = "emitc.func";
const CLASS: &str = "emitc.class";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("func").verify(verify_function);
    hooks.op("return").verify(verify_return);
    hooks.op("call").verify_symbols(|op| call::verify(op, FUNCTION));
    hooks.op("declare_func").verify_symbols(|op| {
        let missing = |name: &str| op.error(format!("'{name}' does not reference a valid function"));
        call::resolve(op, "sym_name", FUNCTION, missing).map(drop)
    });
    hooks.op("global").verify(verify_global);
    hooks.op("get_global").verify_symbols(verify_get_global);
    hooks.op("field").verify(verify_field);
    hooks.op("get_field").verify(verify_in_class).verify_symbols(verify_get_field);
}

/// An array is initialized by a tensor.
pub(super) fn initializer_type(ty: Type) -> Type {
    if is_array(ty) { Type::tensor(ty.shape(), ty.element()) } else { ty }
}

fn verify_function(op: Op<'_>) -> Verdict {
    let (inputs, results) = function::signature(op).unwrap_or_default();
    ensure!(op, inputs.iter().all(|&ty| referent(ty).is_none()), "cannot have lvalue type as argument");
    ensure!(op, results.len() <= 1, "requires zero or exactly one result, but has {}", results.len());
    ensure!(op, !results.iter().copied().any(is_array), "cannot return array type");
    Ok(())
}

fn verify_return(op: Op<'_>) -> Verdict {
    function::verify_return(op).map_err(|mut error| {
        error.message = error.message.replacen("type of return operand 0", "type of the return operand", 1);
        error
    })
}

fn verify_global(op: Op<'_>) -> Verdict {
    let Some(ty) = type_attr(op, "type") else { return Ok(()) };
    ensure!(op, is_supported(ty), "expected valid emitc type");
    if let Some((value, found)) = op.attr("initial_value").and_then(|value| Some((value, value.ty()?))) {
        ensure!(op, !value.is_elements() || is_array(ty), "expected array type, but got '{ty}'");
        ensure!(
            op,
            value.is_elements() || value.as_bits().is_some(),
            "initial value should be a integer, float, elements or opaque attribute, but got {value}"
        );
        ensure!(
            op,
            found == initializer_type(ty),
            "initial value expected to be of type '{ty}', but was of type '{found}'"
        );
    }
    ensure!(
        op,
        op.attr("static_specifier").and(op.attr("extern_specifier")).is_none(),
        "cannot have both static and extern specifiers"
    );
    Ok(())
}

fn verify_get_global(op: Op<'_>) -> Verdict {
    let missing = |name: &str| op.error(format!("'{name}' does not reference a valid emitc.global"));
    let global = call::resolve(op, "name", "emitc.global", missing)?;
    let (Some(ty), result, name) = (type_attr(global, "type"), op.result(0).ty(), text(global, "sym_name")) else {
        return Ok(());
    };
    if is_array(ty) {
        ensure!(
            op,
            ty == result,
            "on array type expects result type '{result}' to match type '{ty}' of the global @{name}"
        );
        return Ok(());
    }
    let Some(held) = referent(result) else {
        bail!(op, "on non-array type expects result type to be an lvalue type for the global @{name}")
    };
    ensure!(
        op,
        held == ty,
        "on non-array type expects result inner type '{held}' to match type '{ty}' of the global @{name}"
    );
    Ok(())
}

fn verify_field(op: Op<'_>) -> Verdict {
    ensure!(op, type_attr(op, "type").is_none_or(is_supported), "expected valid emitc type");
    ensure!(op, has_parent(op, CLASS), "field must be nested within an emitc.class operation");
    ensure!(op, !text(op, "sym_name").is_empty(), "field must have a non-empty symbol name");
    Ok(())
}

fn verify_in_class(op: Op<'_>) -> Verdict {
    let is_in_class = op.ancestors().any(|around| around.is(CLASS) || is_opaque(around));
    ensure!(op, is_in_class, " must be nested within an emitc.class operation");
    Ok(())
}

fn verify_get_field(op: Op<'_>) -> Verdict {
    let missing = |name: &str| op.error(format!("field '@{name}' not found in the class"));
    let field = call::resolve(op, "field_name", "emitc.field", missing)?;
    let result = op.result(0).ty();
    let Some(ty) = type_attr(field, "type").filter(|&ty| ty != result) else { return Ok(()) };
    let message = format!("result type '{result}' does not match field '@{}' type '{ty}'", text(field, "sym_name"));
    Err(op.error(message).with_code(Code::TypeMismatch))
}

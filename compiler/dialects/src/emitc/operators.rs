//! The verifiers of operators, constants and verbatim text.

use rilm_ir::{Attr, AttrKind, Op, Type, Verdict, bail, ensure};
use rilm_syntax::Hooks;

use super::types::{is_array, is_integer_like, is_opaque, is_pointer_wide, is_scalar, pointee, referent};
use crate::shared::cast;
use crate::shared::query::{is_a, items, text};
use crate::shared::tables::verifiers;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("cast").interface(cast::INTERFACE, |op| cast::verify(op, can_cast));
    verifiers(
        hooks,
        &[
            ("add", add),
            ("address_of", address_of),
            ("apply", apply),
            ("assign", assign),
            ("call_opaque", call_opaque),
            ("constant", constant),
            ("dereference", dereference),
            ("literal", literal),
            ("sub", sub),
            ("subscript", subscript),
            ("variable", initial_value),
            ("verbatim", verbatim),
        ],
    );
}

fn can_cast(from: Type, to: Type) -> bool {
    if is_array(from) {
        return pointee(to) == Some(from.element()) && matches!(from.shape(), [size] if *size >= 1);
    }
    is_scalar(from) && is_scalar(to)
}

fn is_pointer(ty: Type) -> bool {
    pointee(ty).is_some()
}

fn is_offset(ty: Type) -> bool {
    ty.is_int() || is_opaque(ty)
}

fn add(op: Op<'_>) -> Verdict {
    let (left, right) = (op.operand(0).ty(), op.operand(1).ty());
    ensure!(op, !is_pointer(left) || !is_pointer(right), "requires that at most one operand is a pointer");
    ensure!(
        op,
        (!is_pointer(left) || is_offset(right)) && (!is_pointer(right) || is_offset(left)),
        "requires that one operand is an integer or of opaque type if the other is a pointer"
    );
    Ok(())
}

fn sub(op: Op<'_>) -> Verdict {
    let (left, right, result) = (op.operand(0).ty(), op.operand(1).ty(), op.result(0).ty());
    ensure!(op, is_pointer(left) || !is_pointer(right), "rhs can only be a pointer if lhs is a pointer");
    ensure!(
        op,
        !is_pointer(left) || is_offset(right) || is_pointer(right),
        "requires that rhs is an integer, pointer or of opaque type if lhs is a pointer"
    );
    ensure!(
        op,
        !is_pointer(right) || is_offset(result) || is_a(result, "emitc.ptrdiff_t"),
        "requires that the result is an integer, ptrdiff_t or of opaque type if lhs and rhs are pointers"
    );
    Ok(())
}

fn address_of(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        referent(op.operand(0).ty()) == pointee(op.result(0).ty()),
        "requires result to be a pointer to the type referenced by operand"
    );
    Ok(())
}

fn dereference(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        pointee(op.operand(0).ty()) == referent(op.result(0).ty()),
        "requires result to be an lvalue of the type pointed to by operand"
    );
    Ok(())
}

fn apply(op: Op<'_>) -> Verdict {
    let operand = op.operand(0).ty();
    match &*text(op, "applicableOperator") {
        "" => bail!(op, "applicable operator must not be empty"),
        "&" => {
            ensure!(op, referent(operand).is_some(), "operand type must be an lvalue when applying `&`");
            ensure!(op, is_pointer(op.result(0).ty()), "result type must be a pointer when applying `&`");
        }
        "*" => ensure!(op, is_pointer(operand), "operand type must be a pointer when applying `*`"),
        _ => bail!(op, "applicable operator is illegal"),
    }
    Ok(())
}

fn assign(op: Op<'_>) -> Verdict {
    ensure!(op, op.operand(0).argument_of().is_none(), "cannot assign to block argument");
    let value = op.operand(1).ty();
    match referent(op.operand(0).ty()).filter(|&held| held != value) {
        Some(held) => bail!(op, "requires value's type ('{value}') to match variable's type ('{held}')"),
        None => Ok(()),
    }
}

fn is_opaque_attr(attr: &Attr) -> bool {
    attr.instance_of("emitc.opaque").is_some()
}

fn call_opaque(op: Op<'_>) -> Verdict {
    ensure!(op, !text(op, "callee").is_empty(), "callee must not be empty");
    for argument in items(op.attr("args")) {
        if let AttrKind::Int(index, ty) = argument.kind() {
            let is_in_range = (0..op.operands().len() as i128).contains(index);
            ensure!(op, !ty.is_index() || is_in_range, "index argument is out of range");
        }
        ensure!(op, argument.as_array().is_none(), "array argument has no type");
    }
    let is_allowed = |it: &Attr| it.as_type().is_some() || it.as_bits().is_some() || is_opaque_attr(it);
    ensure!(op, items(op.attr("template_args")).iter().all(is_allowed), "template argument has invalid type");
    ensure!(op, !op.results().types().any(is_array), "cannot return array type");
    Ok(())
}

fn initial_value(op: Op<'_>) -> Verdict {
    let Some(value) = op.attr("value").filter(|value| !is_opaque_attr(value)) else { return Ok(()) };
    ensure!(op, value.as_bytes().is_none(), "string attributes are not supported, use #emitc.opaque instead");
    let result = op.result(0).ty();
    let (result, Some(found)) = (referent(result).unwrap_or(result), value.ty()) else { return Ok(()) };
    ensure!(
        op,
        found == result || (is_pointer_wide(result) && found.is_index()),
        "requires attribute to either be an #emitc.opaque attribute or it's type ('{found}') to match the op's result \
         type ('{result}')"
    );
    Ok(())
}

fn constant(op: Op<'_>) -> Verdict {
    let written = op.attr("value").and_then(|value| value.instance_of("emitc.opaque")?.params.first()?.as_bytes());
    ensure!(op, written != Some(b""), "value must not be empty");
    initial_value(op)
}

fn literal(op: Op<'_>) -> Verdict {
    ensure!(op, !text(op, "value").is_empty(), "value must not be empty");
    Ok(())
}

fn subscript(op: Op<'_>) -> Verdict {
    let (base, indices) = (op.operand(0).ty(), op.operands().slice(1..));
    let (count, result) = (indices.len(), referent(op.result(0).ty()));
    let stray = indices.types().enumerate().find(|&(_, ty)| !is_integer_like(ty));
    let (what, noun, element) = if is_array(base) {
        ensure!(
            op,
            count == base.rank(),
            "on array operand requires number of indices ({count}) to match the rank of the array type ({})",
            base.rank()
        );
        if let Some((index, ty)) = stray {
            bail!(op, "on array operand requires index operand {index} to be integer-like, but got '{ty}'");
        }
        ("array", "element", base.element())
    } else if let Some(pointee) = pointee(base) {
        ensure!(op, count == 1, "on pointer operand requires one index operand, but got {count}");
        if let Some((_, ty)) = stray {
            bail!(op, "on pointer operand requires index operand to be integer-like, but got '{ty}'");
        }
        ("pointer", "pointee", pointee)
    } else {
        return Ok(());
    };
    match result.filter(|&result| result != element) {
        Some(result) => {
            bail!(op, "on {what} operand requires {noun} type ('{element}') and result type ('{result}') to match")
        }
        None => Ok(()),
    }
}

/// With operands, the text is a format: `{}` takes one, and `{{` is a brace.
fn verbatim(op: Op<'_>) -> Verdict {
    if op.operands().is_empty() {
        return Ok(());
    }
    let (format, mut holes) = (text(op, "value"), 0);
    let mut rest = format.chars();
    while rest.any(|character| character == '{') {
        match rest.next() {
            Some('{') => {}
            Some('}') => holes += 1,
            Some(_) => bail!(op, "expected '}}' after unescaped '{{'"),
            None => bail!(op, "expected '}}' after unescaped '{{' at end of string"),
        }
    }
    ensure!(op, holes == op.operands().len(), "requires operands for each placeholder in the format string");
    Ok(())
}

//! The verifiers of calls.

use rilm_ir::{Attr, Code, Focus, Location, Op, Value, Values, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::function::type_of;
use super::types::{FunctionType, is_pointer, is_void};
use super::{FUNCTION, IFUNC};
use crate::shared::query::{items, reachable, type_attr};
use crate::shared::{call, first_mismatch};

pub(super) const CALLEE: &str = "callee";
pub(super) const CALLEE_TYPE: &str = "var_callee_type";
pub(super) const BUNDLE_SIZES: &str = "op_bundle_sizes";
pub(super) const BUNDLE_TAGS: &str = "op_bundle_tags";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("call").verify(verify_bundles).verify_symbols(verify_call);
    hooks.op("invoke").verify(verify_invoke);
    hooks.op("call_intrinsic").verify(verify_intrinsic);
    hooks.op("intr.assume").verify(verify_bundles);
    hooks.op("inline_asm").verify(verify_assembly);
}

/// What a call or an invoke passes to its callee.
pub(super) fn arguments(op: Op<'_>) -> Values<'_> {
    op.operand_group(0).slice(usize::from(op.attr(CALLEE).is_none())..)
}

fn verify_bundles(op: Op<'_>) -> Verdict {
    let tags = items(op.attr(BUNDLE_TAGS));
    ensure_plain!(op, tags.iter().all(|tag| tag.as_bytes().is_some()), "operand bundle tag must be a StringAttr");
    let (expected, found) = (op.ints_attr(BUNDLE_SIZES).len(), tags.len());
    ensure_plain!(op, expected == found, "expected {expected} operand bundle tags, but actually got {found}");
    Ok(())
}

/// The callee's type, which a call with a variable number of arguments spells out.
fn verify_variadic_type(op: Op<'_>) -> Verdict {
    let Some(ty) = type_attr(op, CALLEE_TYPE).and_then(FunctionType::of) else { return Ok(()) };
    let (arguments, expected) = (arguments(op), ty.result);
    ensure!(op, ty.variadic, "expected {CALLEE_TYPE} to be a variadic function type");
    ensure!(
        op,
        ty.inputs().len() <= arguments.len(),
        "expected {CALLEE_TYPE} to have at most {} parameters",
        arguments.len()
    );
    if let Some((_, expected, found)) = first_mismatch(ty.inputs(), arguments.types()) {
        bail!(op, "{CALLEE_TYPE} parameter type mismatch: '{expected}' != '{found}'");
    }
    match op.results().first().map(Value::ty) {
        None => ensure!(op, is_void(expected), "expected {CALLEE_TYPE} to return void"),
        Some(found) => ensure!(op, found == expected, "{CALLEE_TYPE} return type mismatch: '{expected}' != '{found}'"),
    }
    Ok(())
}

fn verify_call(op: Op<'_>) -> Verdict {
    verify_variadic_type(op)?;
    let Some(reference) = op.attr(CALLEE) else {
        let Some(callee) = op.operands().types().next() else {
            bail!(op, "must have either a `callee` attribute or at least an operand")
        };
        ensure!(op => Focus::Operand(0), is_pointer(callee), "indirect call expects a pointer as callee: '{callee}'");
        return Ok(());
    };
    let ty = match op.lookup_symbol(reference) {
        Some(indirect) if indirect.is(IFUNC) => {
            let Some(ty) = type_attr(indirect, "i_func_type") else { return Ok(()) };
            Some(
                FunctionType::of(ty)
                    .ok_or_else(|| op.error(format!("callee does not have a functional type: '{ty}'")))?,
            )
        }
        found => {
            let what = if found.is_some() { "a valid LLVM function or IFunc" } else { "a symbol in the current scope" };
            let missing = |name: &str| op.error(format!("'{name}' does not reference {what}"));
            let callee = call::resolve(op, CALLEE, FUNCTION, missing)?;
            verify_location(op, callee)?;
            type_of(callee)
        }
    };
    ty.map_or(Ok(()), |ty| verify_types(op, &ty).map_err(|error| error.with_code(Code::TypeMismatch)))
}

fn verify_types(op: Op<'_>, ty: &FunctionType) -> Verdict {
    let (found, expected) = (arguments(op).len(), ty.inputs().len());
    if ty.variadic {
        ensure!(op, op.attr(CALLEE_TYPE).is_some(), "missing {CALLEE_TYPE} attribute for vararg call");
        ensure!(
            op,
            found >= expected,
            "incorrect number of operands ({found}) for varargs callee (expecting at least: {expected})"
        );
    } else {
        ensure!(op, found == expected, "incorrect number of operands ({found}) for callee (expecting: {expected})");
    }
    if let Some((index, found, expected)) = first_mismatch(arguments(op).types(), ty.inputs()) {
        let message = format!("operand type mismatch for operand {index}: '{found}' != '{expected}'");
        return Err(op.error(message).with_focus(Focus::Operand(index)));
    }
    match (op.results().first().map(Value::ty), ty.results()) {
        (None, [_]) => bail!(op, "expected function call to produce a value"),
        (Some(_), []) => bail!(op, "calling function with void result must not produce values"),
        (Some(found), &[expected]) if found != expected => bail!(op, "result type mismatch: '{found}' != '{expected}'"),
        _ => Ok(()),
    }
}

fn names_subprogram(location: &Attr) -> bool {
    fn parts(location: &Attr) -> Vec<&Attr> {
        match location.as_location() {
            Some(Location::Fused { locations, metadata }) => locations.iter().chain(metadata).collect(),
            Some(Location::Name { child, .. }) => child.iter().collect(),
            Some(Location::CallSite { callee, caller }) => vec![callee, caller],
            _ => Vec::new(),
        }
    }
    reachable(location, parts).any(|part| part.instance_of("llvm.di_subprogram").is_some())
}

/// Inlining between functions that have debug information needs the place of the call.
fn verify_location(op: Op<'_>, callee: Op<'_>) -> Verdict {
    let has_debug_info = |function: Op<'_>| function.location().is_some_and(names_subprogram);
    let caller = || op.ancestors().find(|outer| outer.implements("FunctionOpInterface"));
    ensure_plain!(
        op,
        op.location().and_then(Attr::as_location) != Some(&Location::Unknown)
            || callee.body().is_none()
            || !has_debug_info(callee)
            || !caller().is_some_and(has_debug_info),
        "inlinable function call in a function with a DISubprogram location must have a debug location"
    );
    Ok(())
}

fn verify_invoke(op: Op<'_>) -> Verdict {
    verify_variadic_type(op)?;
    let first = op.successors().nth(1).and_then(|block| block.first());
    ensure_plain!(op, first.is_some(), "must have at least one operation in unwind destination");
    ensure_plain!(
        op,
        first.is_some_and(|first| first.is("llvm.landingpad")),
        "first operation in unwind destination should be a llvm.landingpad operation"
    );
    verify_bundles(op)
}

fn verify_intrinsic(op: Op<'_>) -> Verdict {
    let name = op.attr("intrin").and_then(Attr::as_bytes).unwrap_or_default();
    ensure!(op => Focus::Attr("intrin"), name.starts_with(b"llvm."), "intrinsic name must start with 'llvm.'");
    verify_bundles(op)
}

fn verify_assembly(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.attr("tail_call_kind").and_then(Attr::enum_keyword) != Some("musttail"),
        "tail call kind 'musttail' is not supported by this operation"
    );
    Ok(())
}

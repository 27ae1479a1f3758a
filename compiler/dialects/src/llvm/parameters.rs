//! The attributes on the arguments and results of functions.

use rilm_ir::{Attr, AttrKind, Focus, NamedAttr, Op, Type, Verdict, ensure_plain};
use rilm_syntax::Hooks;

use super::types::{FunctionType, is_compatible, is_pointer, is_void};
use crate::shared::function::TYPE;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.checks.argument_attr = Some(|op, index, attr| verify(op, type_at(op, index, false), attr));
    hooks.checks.result_attr = Some(verify_on_result);
}

/// A description and its test.
type Requirement<T> = (&'static str, fn(T) -> bool);

/// The type of an argument or a result of any dialect's function.
fn type_at(op: Op<'_>, index: usize, is_result: bool) -> Option<Type> {
    let ty = op.attr(TYPE)?.as_type()?;
    match FunctionType::of(ty) {
        Some(function) if is_result => function.results().get(index).copied(),
        Some(function) => function.input(index),
        None => {
            ty.signature().and_then(|(inputs, results)| if is_result { results } else { inputs }.get(index).copied())
        }
    }
}

fn verify(op: Op<'_>, ty: Option<Type>, NamedAttr { name, value }: &NamedAttr) -> Verdict {
    let unit: Requirement<&Attr> = ("a unit", |value| *value.kind() == AttrKind::Unit);
    let number: Requirement<&Attr> = ("an integer", |value| value.as_int().is_some());
    let a_type: Requirement<&Attr> = ("a type", |value| value.as_type().is_some());
    let pointer: Option<Requirement<Type>> = Some(("pointer", is_pointer));
    let integer: Option<Requirement<Type>> = Some(("integer", Type::is_int));
    let ((kind, is_of_kind), carrier) = match name.trim_start_matches("llvm.") {
        "noalias" | "readonly" | "readnone" | "writeonly" | "nest" | "nocapture" | "nofree" | "nonnull" => {
            (unit, pointer)
        }
        "sret" | "byval" | "byref" | "elementtype" | "inalloca" | "preallocated" => (a_type, pointer),
        "align" | "dereferenceable" | "dereferenceable_or_null" => (number, pointer),
        "signext" | "zeroext" => (unit, integer),
        "alignstack" => (number, None),
        "noundef" | "inreg" | "returned" => (unit, None),
        _ => return Ok(()),
    };
    ensure_plain!(op => Focus::Attr(name), is_of_kind(value), "\"{name}\" should be {kind} attribute");
    // A type that is not yet LLVM's may still become the right one.
    if let Some(((class, is_of_class), ty)) = carrier.zip(ty.filter(|&ty| is_compatible(ty))) {
        ensure_plain!(op => Focus::Attr(name), is_of_class(ty), "\"{name}\" attribute attached to non-{class} LLVM type");
    }
    Ok(())
}

fn verify_on_result(op: Op<'_>, index: usize, attr: &NamedAttr) -> Verdict {
    const ON_ARGUMENTS_ONLY: &str = "allocalign allocptr byval byref inalloca nest nocapture nofree preallocated \
                                     readnone readonly returned alignstack sret writeonly";
    let (ty, name) = (type_at(op, index, true), attr.name);
    ensure_plain!(op, !ty.is_some_and(is_void), "cannot attach result attributes to functions with a void return");
    ensure_plain!(
        op => Focus::Attr(name),
        !ON_ARGUMENTS_ONLY.split(' ').any(|each| name.strip_prefix("llvm.") == Some(each)),
        "\"{name}\" is not a valid result attribute"
    );
    verify(op, ty, attr)
}

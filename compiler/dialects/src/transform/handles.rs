//! The kinds of handle, and which ops consume the handles that they are given.

use rilm_ir::check::Function;
use rilm_ir::{Attr, Error, Op, OpKind, Type, TypeKind, Value, Verdict, find_attr};
use rilm_syntax::Hooks;

use crate::shared::function::ARGUMENT_ATTRS;
use crate::shared::pieces::{is_a, items};
use crate::shared::require;

pub(super) const TRANSFORM: &str = "TransformOpInterface";
pub(super) const CONSUMED: &str = "transform.consumed";
pub(super) const READONLY: &str = "transform.readonly";

const OPS: &str = "TransformHandleTypeInterface";
const VALUES: &str = "TransformValueHandleTypeInterface";
const PARAMS: &str = "TransformParamTypeInterface";

/// Ops that say in C++ that they consume their first operand.
const CONSUME_TARGET: [&str; 13] = [
    "transform.alternatives",
    "transform.apply_registered_pass",
    "transform.foreach_match",
    "transform.structured.fuse",
    "transform.structured.fuse_into_containing_op",
    "transform.structured.pack",
    "transform.structured.pack_greedily",
    "transform.structured.pad",
    "transform.structured.replace",
    "transform.structured.split",
    "transform.structured.tile_using_for",
    "transform.structured.tile_using_forall",
    "transform.structured.vectorize",
];

pub(super) fn register(hooks: &mut Hooks) {
    let tests: [(_, fn(Type) -> bool); 3] = [(OPS, holds_ops), (VALUES, holds_values), (PARAMS, holds_params)];
    hooks.checks.functions.extend(tests.map(|(name, test)| (name, Function::TypeTest(test))));
    hooks.ty("param").verify(|it| {
        let width = it.params.first().and_then(Attr::as_type).filter(|ty| ty.is_int()).and_then(Type::width);
        require!(width.is_some_and(|width| width <= 64), "only supports integer types with width <=64");
        Ok(())
    });
}

/// A type that we have no definition of may be a handle of any kind.
fn may_implement(ty: Type, interface: &str) -> bool {
    matches!(ty.kind(), TypeKind::Opaque { .. } | TypeKind::Wildcard)
        || ty.instance().is_some_and(|it| it.def.implements(interface))
}

pub(super) fn holds_ops(ty: Type) -> bool {
    may_implement(ty, OPS) || is_a(ty, "pdl.operation")
}

pub(super) fn holds_values(ty: Type) -> bool {
    may_implement(ty, VALUES)
}

pub(super) fn holds_params(ty: Type) -> bool {
    may_implement(ty, PARAMS)
}

pub(super) fn same_kind(a: Type, b: Type) -> bool {
    [holds_ops, holds_values, holds_params].iter().any(|holds| holds(a) && holds(b))
}

/// The first position at which two lists have handles of different kinds.
pub(super) fn kind_mismatch(a: impl IntoIterator<Item = Type>, b: impl IntoIterator<Item = Type>) -> Option<usize> {
    a.into_iter().zip(b).position(|(a, b)| !same_kind(a, b))
}

/// Whether the op is known not to have the interface. Any extension may have added a `transform` op.
pub(super) fn lacks(op: Op<'_>, interface: &str) -> bool {
    match op.def().kind {
        OpKind::Registered => !op.implements(interface),
        OpKind::Unregistered => op.def().dialect() != "transform",
        OpKind::Opaque => false,
    }
}

/// Whether an argument of a function has this attribute.
pub(super) fn is_marked(function: Op<'_>, index: usize, mark: &str) -> bool {
    let attrs = items(function.attr(ARGUMENT_ATTRS)).get(index).and_then(Attr::as_dict);
    attrs.is_some_and(|attrs| find_attr(attrs, mark).is_some())
}

pub(super) fn included(include: Op<'_>) -> Option<Op<'_>> {
    include.lookup_symbol(include.attr("target")?).filter(|callee| callee.is("transform.named_sequence"))
}

/// Whether the op is known to consume its operand.
fn consumes(op: Op<'_>, index: usize) -> bool {
    match op.name() {
        "transform.include" => included(op).is_some_and(|callee| is_marked(callee, index, CONSUMED)),
        "transform.sequence" | "transform.foreach" => {
            op.body().and_then(|body| body.args().get(index)).is_some_and(is_consumed_in_block)
        }
        name if CONSUME_TARGET.contains(&name) => index == 0,
        _ => op.implements("FunctionalStyleTransformOpTrait"),
    }
}

/// Whether an op directly in the argument's block is known to consume it.
pub(super) fn is_consumed_in_block(argument: Value<'_>) -> bool {
    argument.uses().any(|(user, index)| user.block() == argument.block() && consumes(user, index))
}

/// `fault` words the error, given how the message ends.
pub(super) fn verify_single_consumer(handle: Value<'_>, fault: impl FnOnce(&str) -> Error) -> Verdict {
    let mut consumers = handle.uses().filter(|&(user, index)| lacks(user, TRANSFORM) || consumes(user, index));
    let (Some(first), Some(second)) = (consumers.next(), consumers.next()) else { return Ok(()) };
    Err([first, second].into_iter().fold(fault("has more than one potential consumer"), |error, (user, index)| {
        error.with_note(user.span(), format!("used here as operand #{index}"))
    }))
}

//! The kinds of handle, and which ops consume the handles that they are given.

use rilm_ir::check::Function;
use rilm_ir::{Attr, Error, Op, OpKind, Type, TypeKind, Value, Verdict, find_attr};
use rilm_syntax::Hooks;
use rustc_hash::FxHashSet;

use crate::shared::function::ARGUMENT_ATTRS;
use crate::shared::query::{dict_at, is_a, type_implements};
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
    hooks.checks.functions.extend([
        (OPS, Function::TypeTest(holds_ops)),
        (VALUES, Function::TypeTest(holds_values)),
        (PARAMS, Function::TypeTest(holds_params)),
    ]);
    hooks.ty("param").verify(|it| {
        let width = it.params.first().and_then(Attr::as_type).filter(|ty| ty.is_int()).and_then(Type::width);
        require!(width.is_some_and(|width| width <= 64), "only supports integer types with width <=64");
        Ok(())
    });
}

/// A type that we have no definition of may be a handle of any kind.
fn may_implement(ty: Type, interface: &str) -> bool {
    matches!(ty.kind(), TypeKind::Opaque { .. } | TypeKind::Wildcard) || type_implements(ty, interface)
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
    find_attr(dict_at(function, ARGUMENT_ATTRS, index), mark).is_some()
}

pub(super) fn included(include: Op<'_>) -> Option<Op<'_>> {
    include.lookup_symbol(include.attr("target")?).filter(|callee| callee.is("transform.named_sequence"))
}

/// Whether the op is known to consume one of these operands, itself or through the argument of its body.
fn any_consumed<'m>(uses: impl IntoIterator<Item = (Op<'m>, usize)>) -> bool {
    let (mut pending, mut seen) = (Vec::from_iter(uses), FxHashSet::default());
    while let Some((op, index)) = pending.pop() {
        let is_consumed = match op.name() {
            "transform.include" => included(op).is_some_and(|callee| is_marked(callee, index, CONSUMED)),
            "transform.sequence" | "transform.foreach" => {
                let argument = op.body().and_then(|body| body.args().get(index));
                pending.extend(argument.filter(|it| seen.insert(it.id())).into_iter().flat_map(uses_in_block));
                false
            }
            name if CONSUME_TARGET.contains(&name) => index == 0,
            _ => op.implements("FunctionalStyleTransformOpTrait"),
        };
        if is_consumed {
            return true;
        }
    }
    false
}

fn uses_in_block(argument: Value<'_>) -> impl Iterator<Item = (Op<'_>, usize)> {
    argument.uses().filter(move |(user, _)| user.block() == argument.block())
}

/// Whether an op directly in the argument's block is known to consume it.
pub(super) fn is_consumed_in_block(argument: Value<'_>) -> bool {
    any_consumed(uses_in_block(argument))
}

/// `fault` words the error, given how the message ends.
pub(super) fn verify_single_consumer(handle: Value<'_>, fault: impl FnOnce(&str) -> Error) -> Verdict {
    let mut consumers = handle.uses().filter(|&(user, index)| lacks(user, TRANSFORM) || any_consumed([(user, index)]));
    let (Some(first), Some(second)) = (consumers.next(), consumers.next()) else { return Ok(()) };
    Err([first, second].into_iter().fold(fault("has more than one potential consumer"), |error, (user, index)| {
        error.with_note(user.span(), format!("used here as operand #{index}"))
    }))
}

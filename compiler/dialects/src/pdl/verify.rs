//! The verifiers of patterns and of the ops in them.

use rilm_ir::spec::Arity;
use rilm_ir::{Op, Verdict, bail, ensure};
use rilm_syntax::Hooks;
use rustc_hash::FxHashSet;

use super::{RANGE, is_operation, may_infer_results, verify_range};
use crate::shared::query::{has_parent, is_a, items, last_op, text};
use crate::shared::tables::verifiers;

const PATTERN: &str = "pdl.pattern";
const REWRITE: &str = "pdl.rewrite";
const OPERATION: &str = "pdl.operation";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("pattern").verify_regions(pattern);
    hooks.op("rewrite").verify_regions(rewrite);
    hooks.ops(&["operand", "operands"], |op| op.verify(bound));
    hooks.ops(&["type", "types"], |op| op.verify(|op| if is_constant(op) { Ok(()) } else { bound(op) }));
    verifiers(
        hooks,
        &[
            ("apply_native_constraint", native_constraint),
            ("apply_native_rewrite", native_rewrite),
            ("attribute", attribute),
            ("operation", operation),
            ("range", verify_range),
            ("replace", replace),
            ("results", results),
        ],
    );
}

fn is_constant(op: Op<'_>) -> bool {
    op.attr("constantType").or(op.attr("constantTypes")).is_some()
}

fn is_result(op: Op<'_>) -> bool {
    matches!(op.name(), "pdl.result" | "pdl.results")
}

fn is_input(op: Op<'_>) -> bool {
    matches!(op.name(), "pdl.operand" | "pdl.operands" | OPERATION)
}

fn users(op: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    op.results().iter().flat_map(|result| result.users())
}

/// What a pattern matches must be used, other than to take results that are unused in turn.
fn bound(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        !has_parent(op, PATTERN) || users(op).any(|user| !is_result(user) || users(user).next().is_some()),
        "expected a bindable user when defined in the matcher body of a `pdl.pattern`"
    );
    Ok(())
}

fn native_constraint(op: Op<'_>) -> Verdict {
    ensure!(op, !op.operands().is_empty(), "expected at least one argument");
    ensure!(op, !op.results().types().any(is_operation), "returning an operation from a constraint is not supported");
    Ok(())
}

fn native_rewrite(op: Op<'_>) -> Verdict {
    ensure!(op, op.operands().len() + op.results().len() > 0, "expected at least one argument or result");
    Ok(())
}

fn attribute(op: Op<'_>) -> Verdict {
    if op.attr("value").is_none() {
        ensure!(op, !has_parent(op, REWRITE), "expected constant value when specified within a `pdl.rewrite`");
        return bound(op);
    }
    ensure!(op, op.operands().is_empty(), "expected only one of [`type`, `value`] to be set");
    Ok(())
}

fn operation(op: Op<'_>) -> Verdict {
    let is_created = has_parent(op, REWRITE);
    ensure!(
        op,
        !is_created || op.attr("opName").is_some(),
        "must have an operation name when nested within a `pdl.rewrite`"
    );
    let (names, values) = (items(op.attr("attributeValueNames")).len(), op.values("attributeValues").len());
    ensure!(
        op,
        names == values,
        "expected the same number of attribute values and attribute names, got {names} names and {values} values"
    );
    if is_created && let Some(reason) = unknown_result_type(op) {
        let error = op.error("must have inferable or constrained result types when nested within `pdl.rewrite`");
        return Err(error.with_note(op.span(), reason));
    }
    bound(op)
}

/// Why a result type of an op that a rewrite creates cannot be known.
fn unknown_result_type(op: Op<'_>) -> Option<String> {
    let name = text(op, "opName");
    let replaces = op.result(0).uses().any(|(user, index)| user.is("pdl.replace") && index > 0);
    if replaces || may_infer_results(op, &name)? {
        return None;
    }
    let types = op.values("typeValues");
    if types.is_empty() {
        let results = &op.module().catalog().op(&name)?.spec.results;
        return results.iter().any(|result| result.arity == Arity::One).then(|| {
            format!(
                "operation is created in a non-inferrable context, but '{name}' does not implement InferTypeOpInterface"
            )
        });
    }
    let is_matched = |ty: Op<'_>| {
        *ty.memoized("is a matched type", || users(ty).any(|user| !has_parent(user, REWRITE) && is_input(user)))
    };
    let is_free = |ty: Op<'_>| matches!(ty.name(), "pdl.type" | "pdl.types") && !is_constant(ty) && !is_matched(ty);
    let index = types.iter().position(|ty| ty.defining_op().is_some_and(is_free))?;
    Some(format!("result type #{index} was not constrained"))
}

fn replace(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.values("replOperation").is_empty() || op.values("replValues").is_empty(),
        "expected no replacement values to be provided when the replacement operation is present"
    );
    Ok(())
}

fn results(op: Op<'_>) -> Verdict {
    let ty = op.result(0).ty();
    ensure!(
        op,
        op.attr("index").is_some() || is_a(ty, RANGE),
        "expected `pdl.range<value>` result type when no index is specified, but got: '{ty}'"
    );
    Ok(())
}

fn rewrite(op: Op<'_>) -> Verdict {
    if op.attr("name").is_some() {
        ensure!(op, op.body().is_none(), "expected rewrite region to be empty when rewrite is external");
        return Ok(());
    }
    ensure!(op, op.body().is_some(), "expected rewrite region to be non-empty if external name is not specified");
    ensure!(
        op,
        op.values("externalArgs").is_empty(),
        "expected no external arguments when the rewrite is specified inline"
    );
    Ok(())
}

fn pattern(op: Op<'_>) -> Verdict {
    if let Some(last) = last_op(op, 0).filter(|last| !last.is(REWRITE)) {
        let error = op.error("expected body to terminate with `pdl.rewrite`");
        return Err(error.with_note(last.span(), "see terminator defined here"));
    }
    op.try_walk(&mut |inner| match inner.def().dialect() {
        "pdl" => Ok(()),
        _ => Err(op
            .error("expected only `pdl` operations within the pattern body")
            .with_note(inner.span(), "see non-`pdl` operation defined here")),
    })?;
    if !op.children().any(|child| child.is(OPERATION)) {
        bail!(op, "the pattern must contain at least one `pdl.operation`");
    }
    connected(op)
}

/// All that the rewrite takes from the match must be reachable from one op.
fn connected<'m>(op: Op<'m>) -> Verdict {
    let is_rewritten = |child: Op<'m>| users(child).any(|user| user.is(REWRITE) || has_parent(user, REWRITE));
    let mut needed = op.children().filter(|&child| (is_input(child) || is_result(child)) && is_rewritten(child));
    let (mut pending, mut reached) = (Vec::from_iter(needed.next()), FxHashSet::default());
    while let Some(next) = pending.pop() {
        if has_parent(next, PATTERN) && !next.is(REWRITE) && reached.insert(next.id()) {
            let sources = next.values(if next.is(OPERATION) { "operandValues" } else { "parent" });
            pending.extend(sources.iter().filter_map(|source| source.defining_op()).chain(users(next)));
        }
    }
    needed.find(|child| !reached.contains(&child.id())).map_or(Ok(()), |child| {
        let error = op.error("the operations must form a connected component");
        Err(error.with_note(child.span(), "see a disconnected value / operation here"))
    })
}

//! Named sequences, and the ops that call them.

use rilm_ir::{Attr, Code, Error, Flag, NamedAttr, Op, OpId, Result, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;
use rustc_hash::FxHashMap;

use super::handles::{self, CONSUMED, READONLY, TRANSFORM, holds_ops, included, is_marked, kind_mismatch};
use crate::shared::query::{is_opaque, items};
use crate::shared::{call, first_mismatch, function};

const NAMED: &str = "transform.named_sequence";
const WITH_NAMED: &str = "transform.with_named_sequence";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.checks.op_attr = Some(verify_attr);
    hooks.op("named_sequence").verify(verify_named);
    hooks.op("include").verify(verify_include_effects).verify_symbols(verify_include);
    hooks.op("collect_matching").verify_symbols(verify_collect);
    hooks.op("foreach_match").verify(verify_pairs).verify_symbols(verify_foreach_match);
}

fn verify_attr(op: Op<'_>, NamedAttr { name, value }: &NamedAttr) -> Verdict {
    match *name {
        WITH_NAMED => {
            ensure_plain!(
                op,
                op.has(Flag::SymbolTable),
                "\"{name}\" attribute can only be attached to operations with symbol tables"
            );
            return verify_no_recursion(op);
        }
        "transform.target_tag" => {
            ensure_plain!(op, value.as_bytes().is_some(), "\"{name}\" attribute must be a string")
        }
        CONSUMED | READONLY | "transform.silence_tracking_failures" => {
            ensure_plain!(op, *value == Attr::unit(), "\"{name}\" must be a unit attribute");
        }
        _ => return Err(op.plain_error(format!("unknown attribute: \"{name}\""))),
    }
    Ok(())
}

fn callees(sequence: Op<'_>) -> Vec<Op<'_>> {
    let mut callees = Vec::new();
    sequence.walk(&mut |op| callees.extend(op.is("transform.include").then(|| included(op)).flatten()));
    callees
}

fn verify_no_recursion(table: Op<'_>) -> Verdict {
    let mut is_finished: FxHashMap<OpId, bool> = FxHashMap::default();
    let roots: Vec<_> = table.children().filter(|child| child.is(NAMED)).collect();
    let mut path = vec![(table, roots.into_iter())];
    while let Some((caller, pending)) = path.last_mut() {
        let caller = *caller;
        let Some(callee) = pending.next() else {
            is_finished.insert(caller.id(), true);
            path.pop();
            continue;
        };
        match is_finished.get(&callee.id()) {
            Some(true) => {}
            Some(false) => {
                let cycle = path.iter().map(|(op, _)| *op).skip_while(|&op| op != callee).filter(|&op| op != caller);
                let error = caller.plain_error("recursion not allowed in named sequences");
                return Err(cycle.fold(error, |error, op| error.with_note(op.span(), "operation on recursion stack")));
            }
            None => {
                is_finished.insert(callee.id(), false);
                path.push((callee, callees(callee).into_iter()));
            }
        }
    }
    Ok(())
}

/// That a region's terminator gives the op's results, which have these types.
pub(super) fn verify_yield(op: Op<'_>, last: Op<'_>, results: &[rilm_ir::Type]) -> Verdict {
    if is_opaque(last) {
        return Ok(());
    }
    if !last.is("transform.yield") {
        return Err(op.plain_error("expected 'transform.yield' as terminator").with_note(last.span(), "terminator"));
    }
    ensure_plain!(
        last,
        last.operands().len() == results.len(),
        "expected terminator to have as many operands as the parent op has results"
    );
    let Some((index, found, wanted)) = first_mismatch(last.operands().types(), results.iter().copied()) else {
        return Ok(());
    };
    Err(last.plain_error(format!(
        "the type of the terminator operand #{index} must match the type of the corresponding parent op result \
         ('{found}' vs '{wanted}')"
    )))
}

fn verify_named(op: Op<'_>) -> Verdict {
    if let Some(table) = op.ancestors().find(|it| it.has(Flag::SymbolTable)).filter(|it| it.attr(WITH_NAMED).is_none())
    {
        let error = op.plain_error(format!("expects the parent symbol table to have the '{WITH_NAMED}' attribute"));
        return Err(error.with_note(table.span(), "symbol table operation"));
    }
    if let Some(around) = op.ancestors().find(|around| around.implements(TRANSFORM)) {
        let error = op.plain_error("cannot be defined inside another transform op");
        return Err(error.with_note(around.span(), "ancestor transform op"));
    }
    if let Some(body) = op.body() {
        let last = body.last().ok_or_else(|| op.plain_error("expected a non-empty body block"))?;
        verify_yield(op, last, function::signature(op).unwrap_or_default().1)?;
    }
    verify_marks(op, op.body().is_none())
}

/// That the marks on a sequence's arguments are true of its body and, if `required`, that each has one.
fn verify_marks(sequence: Op<'_>, required: bool) -> Verdict {
    for index in 0..function::signature(sequence).unwrap_or_default().0.len() {
        let (consumed, readonly) = (is_marked(sequence, index, CONSUMED), is_marked(sequence, index, READONLY));
        ensure_plain!(sequence, !(consumed && readonly), "argument #{index} cannot be both readonly and consumed");
        ensure_plain!(
            sequence,
            consumed || readonly || !required,
            "must provide consumed/readonly status for arguments of external or called ops"
        );
        let argument = sequence.body().and_then(|body| body.args().get(index));
        ensure_plain!(
            sequence,
            !readonly || !argument.is_some_and(handles::is_consumed_in_block),
            "argument #{index} is consumed in the body but is not marked as such"
        );
    }
    Ok(())
}

/// The marks of a sequence that is called, perhaps from many places.
fn verify_called(sequence: Op<'_>) -> Verdict {
    Verdict::clone(&sequence.memoized("marks of a called sequence", || verify_marks(sequence, true)))
}

/// An include does to its operands what the marks of its callee say.
fn verify_include_effects(op: Op<'_>) -> Verdict {
    let Some(callee) = included(op) else { return Ok(()) };
    let is_unmarked = |&index: &usize| !is_marked(callee, index, CONSUMED) && !is_marked(callee, index, READONLY);
    let Some(index) = (0..op.operands().len()).find(is_unmarked) else { return Ok(()) };
    Err(op
        .plain_error("TransformOpInterface requires memory effects on operands to be specified")
        .with_note(op.span(), format!("no effects specified for operand #{index}"))
        .with_help(format!("mark the callee's argument {{{READONLY}}} or {{{CONSUMED}}}")))
}

fn verify_include(op: Op<'_>) -> Verdict {
    let callee = call::resolve(op, "target", NAMED, |_| op.error("does not reference a named transform sequence"))?;
    let Some((inputs, results)) = function::signature(callee) else { return Ok(()) };
    ensure_plain!(op, inputs.len() == op.operands().len(), "incorrect number of operands for callee");
    call::verify_types(op, op.operands(), inputs, &op.results().types().collect::<Vec<_>>())?;
    ensure_plain!(op, results.len() == op.results().len(), "incorrect number of results for callee");
    if let Some(index) = kind_mismatch(op.results().types(), results.iter().copied()) {
        bail!(
            op,
            "type of result #{index} must implement the same transform dialect interface as the corresponding callee \
             result"
        );
    }
    verify_called(callee)
}

/// The sequence that is the `role` of the op.
fn resolve<'m>(op: Op<'m>, symbol: &Attr, role: &str) -> Result<Op<'m>> {
    let found = op.lookup_symbol(symbol).filter(|it| it.implements(TRANSFORM) && it.implements("FunctionOpInterface"));
    found.ok_or_else(|| op.plain_error(format!("unresolved {role} symbol {symbol}")).with_code(Code::Symbol))
}

fn verify_collect(op: Op<'_>) -> Verdict {
    let Some(symbol) = op.attr("matcher") else { return Ok(()) };
    let matcher = resolve(op, symbol, "matcher")?;
    let Some((inputs, results)) = function::signature(matcher) else { return Ok(()) };
    let takes_handle = matches!(inputs, [only] if holds_ops(*only));
    ensure_plain!(op, takes_handle, "expected the matcher to take one operation handle argument");
    ensure_plain!(op, is_marked(matcher, 0, READONLY), "expected the matcher argument to be marked readonly");
    let (wanted, found) = (op.results().len(), results.len());
    ensure_plain!(
        op,
        wanted == found,
        "expected the matcher to yield as many values as op has results ({wanted}), got {found}"
    );
    kind_mismatch(results.iter().copied(), op.results().types()).map_or(Ok(()), |index| {
        Err(op.plain_error(format!("mismatching type interfaces for matcher result and op result #{index}")))
    })
}

fn verify_pairs(op: Op<'_>) -> Verdict {
    let (matchers, actions) = (items(op.attr("matchers")).len(), items(op.attr("actions")).len());
    ensure!(op, matchers == actions, "expected the same number of matchers and actions");
    ensure!(op, matchers > 0, "expected at least one match/action pair");
    Ok(())
}

fn verify_foreach_match(op: Op<'_>) -> Verdict {
    for names in items(op.attr("matchers")).iter().zip(items(op.attr("actions"))) {
        let (matcher, action) = (resolve(op, names.0, "matcher")?, resolve(op, names.1, "action")?);
        verify_called(matcher)?;
        verify_called(action)?;
        verify_matcher(op, matcher, names.0).map_err(|error| declared_at(error, matcher))?;
        verify_action(op, (matcher, action), names)?;
    }
    Ok(())
}

fn declared_at(error: Error, sequence: Op<'_>) -> Error {
    error.with_note(sequence.span(), "symbol declaration")
}

fn verify_matcher(op: Op<'_>, matcher: Op<'_>, name: &Attr) -> Verdict {
    let (operands, inputs) = (op.operands().len(), function::signature(matcher).unwrap_or_default().0);
    ensure_plain!(
        op,
        operands == inputs.len(),
        "the number of operands ({operands}) doesn't match the number of matcher arguments ({}) for {name}",
        inputs.len()
    );
    for (index, (operand, &input)) in op.operands().types().zip(inputs).enumerate() {
        ensure!(
            op,
            !is_marked(matcher, index, CONSUMED),
            "does not expect matcher symbol to consume its operand #{index}"
        );
        ensure_plain!(
            op,
            handles::same_kind(operand, input),
            "mismatching type interfaces for operand and matcher argument #{index} of matcher {name}"
        );
    }
    Ok(())
}

fn verify_action(op: Op<'_>, (matcher, action): (Op<'_>, Op<'_>), (from, to): (&Attr, &Attr)) -> Verdict {
    let matched = function::signature(matcher).unwrap_or_default().1;
    let (inputs, results) = function::signature(action).unwrap_or_default();
    ensure_plain!(
        op,
        matched.len() == inputs.len(),
        "mismatching number of matcher results and action arguments between {from} ({}) and {to} ({})",
        matched.len(),
        inputs.len()
    );
    if let Some(index) = kind_mismatch(matched.iter().copied(), inputs.iter().copied()) {
        return Err(op.plain_error(format!(
            "mismatching type interfaces for matcher result and action argument #{index}of matcher {from} and action {to}"
        )));
    }
    let forwarded = op.results().slice(1..);
    let message = match kind_mismatch(results.iter().copied(), forwarded.types()) {
        _ if results.len() != forwarded.len() => format!(
            "the number of action results ({}) for {to} doesn't match the number of extra op results ({})",
            results.len(),
            forwarded.len()
        ),
        Some(index) => format!("mismatching type interfaces for action result #{index} of action {to} and op result"),
        None => return Ok(()),
    };
    Err(declared_at(op.plain_error(message), action))
}

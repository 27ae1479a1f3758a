//! The verifiers of expressions and of structured control flow.

use rilm_ir::{Flag, Op, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::types::is_integer_like;
use crate::shared::query::{is_opaque, last_op, text};
use crate::shared::region_branch;
use crate::shared::switch::verify_case_regions;
use crate::shared::tables::verifiers;

const YIELD: &str = "emitc.yield";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("if").interface(region_branch::INTERFACE, region_branch::verify_alternatives);
    hooks.op("for").verify_regions(for_body);
    verifiers(hooks, &[("do", do_while), ("expression", expression), ("switch", switch), ("yield", yielded)]);
}

fn has_side_effects(op: Op<'_>) -> bool {
    match op.name() {
        "emitc.apply" => text(op, "applicableOperator") == "*",
        name => matches!(name, "emitc.call" | "emitc.call_opaque" | "emitc.load"),
    }
}

fn expression(op: Op<'_>) -> Verdict {
    let last = last_op(op, 0).filter(|last| last.is(YIELD));
    let Some(value) = last.and_then(|last| last.operands().first()) else {
        bail!(op, "must yield a value at termination")
    };
    let Some(root) = value.defining_op() else { bail!(op, "yielded value has no defining op") };
    ensure!(op, root.parent() == Some(op), "yielded value not defined within expression");
    ensure!(op, value.ty() == op.result(0).ty(), "requires yielded type to match return type");
    for child in op.children().filter(|&child| Some(child) != last && !is_opaque(child)) {
        ensure!(op, child.implements("CExpressionInterface"), "contains an unsupported operation");
        ensure!(op, child.results().len() == 1, "requires exactly one result for each operation");
        ensure!(op, !child.result(0).is_unused(), "contains an unused operation");
    }
    ensure!(
        op,
        op.children().filter(|&child| has_side_effects(child)).all(|child| child.result(0).has_one_use()),
        "requires exactly one use for operations with side effects"
    );
    Ok(())
}

fn for_body(op: Op<'_>) -> Verdict {
    let arguments = op.region(0).args();
    ensure!(op, arguments.len() == 1, "expected body to have a single block argument for the induction variable");
    ensure!(
        op,
        arguments.at(0).ty() == op.operand(0).ty(),
        "expected induction variable to be same type as bounds and step"
    );
    Ok(())
}

fn yielded(op: Op<'_>) -> Verdict {
    let Some(parent) = op.parent().filter(|&parent| !parent.is("emitc.do") && !is_opaque(parent)) else {
        return Ok(());
    };
    let results = parent.results().len();
    ensure!(op, op.operands().is_empty() || results == 1, "yields a value not returned by parent");
    ensure!(op, !op.operands().is_empty() || results == 0, "does not yield a value to be returned by parent");
    Ok(())
}

fn switch(op: Op<'_>) -> Verdict {
    let ty = op.operand(0).ty();
    ensure!(op, is_integer_like(ty), "unsupported type '{ty}'");
    verify_case_regions(op, YIELD)
}

fn do_while(op: Op<'_>) -> Verdict {
    let condition: Vec<_> = op.region(1).ops().collect();
    let &[first, last] = condition.as_slice() else {
        bail!(
            op,
            "condition region must contain exactly two operations: 'emitc.expression' followed by 'emitc.yield', but \
             found {} operations",
            condition.len()
        )
    };
    ensure!(
        op,
        first.is("emitc.expression"),
        "expected first op in condition region to be 'emitc.expression', but got {}",
        first.name()
    );
    if let Some(ty) = first.results().types().find(|&ty| ty != Type::i1()) {
        bail!(op, "emitc.expression in condition region must return 'i1', but returns '{ty}'");
    }
    ensure!(op, last.is(YIELD), "expected last op in condition region to be 'emitc.yield', but got {}", last.name());
    let count = last.operands().len();
    ensure!(op, count == 1, "expected condition region to return 1 value, but it returns {count} values");
    ensure_plain!(
        op,
        last.operands().first() == first.results().first(),
        "'emitc.yield' must return result of 'emitc.expression' from this condition region"
    );
    ensure!(
        op,
        !last_op(op, 0).is_some_and(|last| last.has(Flag::Terminator)),
        "body region must not contain terminator"
    );
    Ok(())
}

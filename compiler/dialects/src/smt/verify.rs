//! The verifiers of the smt ops.

use rilm_ir::{Op, Verdict, ensure};
use rilm_syntax::Hooks;

use super::{is_data, width};
use crate::shared::query::{is_a, items, last_op, same_types};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ops(&["eq", "distinct"], |op| op.verify(comparison));
    hooks.ops(&["exists", "forall"], |op| op.verify(quantifier).verify_regions(quantifier_regions));
    hooks.op("bv.extract").verify(extract);
    hooks.op("bv.repeat").verify(repeat);
    hooks.op("check").verify_regions(check);
    hooks.op("solver").verify_regions(solver);
}

fn comparison(op: Op<'_>) -> Verdict {
    ensure!(op, op.operands().len() >= 2, "'inputs' must have at least size 2, but got {}", op.operands().len());
    Ok(())
}

/// Those of the operand and of the result.
fn widths(op: Op<'_>) -> Option<(i64, i64)> {
    width(op.operand(0).ty()).zip(width(op.result(0).ty()))
}

fn extract(op: Op<'_>) -> Verdict {
    let (Some((input, length)), Some(low)) = (widths(op), op.int_attr("lowBit")) else { return Ok(()) };
    let (low, end) = (low as u32, length.saturating_add((low as u32).into()));
    ensure!(
        op,
        end <= input,
        "range to be extracted is too big, expected range starting at index {low} of length {length} requires input \
         width of at least {end}, but the input width is only {input}"
    );
    Ok(())
}

fn repeat(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        widths(op).is_none_or(|(input, result)| result.checked_rem(input) == Some(0)),
        "result bit-vector width must be a multiple of the input bit-vector width"
    );
    Ok(())
}

fn yields_results(op: Op<'_>, region: usize) -> bool {
    last_op(op, region).is_none_or(|last| same_types(last.operands().types(), op.results().types()))
}

fn solver(op: Op<'_>) -> Verdict {
    ensure!(op, yields_results(op, 0), "types of yielded values must match return values");
    ensure!(
        op,
        same_types(op.region(0).args().types(), op.operands().types()),
        "block argument types must match the types of the 'inputs'"
    );
    Ok(())
}

fn check(op: Op<'_>) -> Verdict {
    for (region, name) in ["sat", "unknown", "unsat"].into_iter().enumerate() {
        ensure!(op, yields_results(op, region), "types of yielded values in '{name}' region must match return values");
    }
    Ok(())
}

fn quantifier(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.regions().len() == 1 || op.attr("noPattern").is_none(),
        "patterns and the no_pattern attribute must not be specified at the same time"
    );
    Ok(())
}

fn quantifier_regions(op: Op<'_>) -> Verdict {
    let variables = op.region(0).args();
    ensure!(
        op,
        op.attr("boundVarNames").is_none() || items(op.attr("boundVarNames")).len() == variables.len(),
        "number of bound variable names must match number of block arguments"
    );
    ensure!(op, variables.types().all(is_data), "bound variables must by any non-function SMT value");
    if let Some(yielded) = last_op(op, 0).map(Op::operands) {
        ensure!(op, yielded.len() == 1, "must have exactly one yielded value");
        ensure!(op, is_a(yielded.at(0).ty(), "smt.bool"), "yielded value must be of '!smt.bool' type");
    }
    for (index, pattern) in op.regions().skip(1).enumerate() {
        ensure!(
            op,
            same_types(pattern.args().types(), variables.types()),
            "block argument number and types of the 'body' and 'patterns' region #{index} must match"
        );
        ensure!(
            op,
            last_op(op, index + 1).is_none_or(|last| !last.operands().is_empty()),
            "'patterns' region #{index} must have at least one yielded value"
        );
        pattern.ops().try_for_each(|child| child.try_walk(&mut |inner| in_pattern(op, index, inner)))?;
    }
    Ok(())
}

fn in_pattern(op: Op<'_>, index: usize, inner: Op<'_>) -> Verdict {
    let (rule, note) = match inner.name() {
        "smt.forall" | "smt.exists" => ("must not contain any variable binding", "first violating operation here"),
        _ if inner.def().dialect() != "smt" => ("may only contain SMT dialect", "first non-SMT operation here"),
        _ => return Ok(()),
    };
    Err(op.error(format!("the 'patterns' region #{index} {rule} operations")).with_note(inner.span(), note))
}

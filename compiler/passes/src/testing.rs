//! The constants inside `util` and `check` ops.

use rilm_ir::{Module, Op, Result};

use crate::build;
use crate::rewrite::{replace_ops, results};

/// Makes each such constant an `arith.constant`, behind a barrier or as the second operand of an expectation.
pub(crate) fn extract_test_constants(module: &mut Module) -> Result {
    let holds_constant = |op: Op<'_>| matches!(op.def().dialect(), "util" | "check") && op.attr("value").is_some();
    replace_ops(module, holds_constant, |b, op| {
        let view = b.module.op(op);
        let (name, first) = (view.name(), view.operands().ids().first().copied());
        let (value, others): (Vec<_>, Vec<_>) = view.attrs().iter().cloned().partition(|attr| attr.name == "value");
        let new = match (name.strip_suffix("_const"), first) {
            _ if !view.def().is_registered() => return Ok(None),
            (Some(name), Some(actual)) => {
                let expected = build::constant(b, value[0].value.clone());
                b.op(name).operands(&[actual, expected]).attrs(others).insert()
            }
            _ => {
                let constant = build::constant(b, value[0].value.clone());
                let ty = b.ty(constant);
                b.op("util.optimization_barrier").operand(constant).results(&[ty]).insert()
            }
        };
        Ok(Some(results(b.module, new)))
    })
}

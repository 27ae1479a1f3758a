//! `CastOpInterface`. Each op says which types it can cast between.

use rilm_ir::print::quoted;
use rilm_ir::{Op, Type, Verdict, bail, ensure};

pub(crate) const INTERFACE: &str = "CastOpInterface";

/// `compatible` is given the types of the first operand and the first result.
pub(crate) fn verify(op: Op<'_>, compatible: impl FnOnce(Type, Type) -> bool) -> Verdict {
    ensure!(op, !op.results().is_empty(), "expected at least one result for cast operation");
    let to = op.result(0).ty();
    if op.operands().types().next().is_some_and(|from| from.is_wildcard() || compatible(from, to)) {
        return Ok(());
    }
    let list = |values: rilm_ir::Values<'_>| match values.len() {
        0 => "s []".to_owned(),
        1 => format!(" {}", quoted(values.types())),
        _ => format!("s {}", quoted(values.types())),
    };
    bail!(op, "operand type{} and result type{} are cast incompatible", list(op.operands()), list(op.results()))
}

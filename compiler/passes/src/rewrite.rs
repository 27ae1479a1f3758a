//! Going over a module and replacing its ops.

use rilm_ir::{Builder, Code, Error, Module, Op, OpId, Result, ValueId};

/// `cannot lower 'dialect.op' HOW`, at the op.
pub fn unsupported(op: Op<'_>, how: impl std::fmt::Display) -> Error {
    op.plain_error(format!("cannot lower '{}' {how}", op.name())).with_code(Code::Unsupported)
}

/// The ops under the root that pass the test, in the order of the text.
pub fn find_ops(module: &Module, mut wanted: impl FnMut(Op<'_>) -> bool) -> Vec<OpId> {
    let mut found = Vec::new();
    module.root().walk(&mut |op| found.extend(wanted(op).then_some(op.id())));
    found
}

/// Calls `lower` on each op that passes the test, with a builder in front of it. Where that gives values, they replace
/// the op. Ops that `lower` makes are not visited.
pub fn replace_ops(
    module: &mut Module,
    wanted: impl FnMut(Op<'_>) -> bool,
    mut lower: impl FnMut(&mut Builder<'_>, OpId) -> Result<Option<Vec<ValueId>>>,
) -> Result {
    for op in find_ops(module, wanted) {
        if !module.op(op).is_erased()
            && let Some(values) = lower(&mut Builder::before(module, op), op)?
        {
            module.replace_op(op, &values);
        }
    }
    Ok(())
}

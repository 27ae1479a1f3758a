//! Going over a module and replacing its ops.

use rilm_dialects::shaped::{Index, mixed_list};
use rilm_dialects::shared::branch::successor_operands;
use rilm_ir::{Builder, Code, Error, Module, Op, OpId, Result, Value, ValueId, Values};

/// `cannot lower 'dialect.op' HOW`, at the op.
pub fn unsupported(op: Op<'_>, how: impl std::fmt::Display) -> Error {
    op.plain_error(format!("cannot lower '{}' {how}", op.name())).with_code(Code::Unsupported)
}

/// Adds the target to an [`unsupported`] error of a pass that all targets share.
pub(crate) fn naming_target(mut error: Error, target: &str) -> Error {
    if error.code == Code::Unsupported {
        error.message += &format!(" for target {target}");
    }
    error
}

/// The ops under the root that pass the test, in the order of the text.
pub fn find_ops(module: &Module, mut wanted: impl FnMut(Op<'_>) -> bool) -> Vec<OpId> {
    let mut found = Vec::new();
    module.root().walk(&mut |op| found.extend(wanted(op).then_some(op.id())));
    found
}

/// Calls `lower` on each op that passes the test, with a builder in front of it. Where that gives values, they replace
/// the op. Ops that `lower` makes are not visited.
pub(crate) fn replace_ops(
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

/// The operands of the op, to keep while the module changes.
pub(crate) fn operands(module: &Module, op: OpId) -> Vec<ValueId> {
    module.op(op).operands().ids().to_vec()
}

/// The results of the op, to keep while the module changes.
pub(crate) fn results(module: &Module, op: OpId) -> Vec<ValueId> {
    module.op(op).results().ids().to_vec()
}

/// What a branch passes to the successor at this position.
pub fn passed_to(branch: Op<'_>, successor: usize) -> Values<'_> {
    branch.operands().slice(successor_operands(branch, successor).unwrap_or_default())
}

/// The op that defines the value, if it has this name.
pub(crate) fn defined_by<'m>(value: Value<'m>, name: &str) -> Option<Op<'m>> {
    value.defining_op().filter(|op| op.is(name))
}

/// Erases the ops inside `within` that compute what nobody uses.
pub(crate) fn erase_unused(module: &mut Module, within: OpId) {
    for op in module.op(within).descendants().into_iter().skip(1).rev() {
        erase_if_unused(module, op);
    }
}

pub(crate) fn erase_if_unused(module: &mut Module, op: OpId) {
    let view = module.op(op);
    if !view.results().is_empty() && view.results().iter().all(Value::is_unused) && view.is_pure() {
        module.erase(op);
    }
}

/// The start, end and step of each loop of an op; none for an op that is no counted loop.
pub fn loop_ranges(op: Op<'_>) -> Vec<[Index; 3]> {
    let values = |name| op.values(name).ids().iter().map(|&value| Index::from(value)).collect();
    let [starts, ends, steps]: [Vec<Index>; 3] = match op.name() {
        "scf.for" | "scf.parallel" => ["lowerBound", "upperBound", "step"].map(values),
        "scf.forall" => ["LowerBound", "UpperBound", "Step"]
            .map(|name| mixed_list(op, &format!("static{name}"), &format!("dynamic{name}"))),
        _ => Default::default(),
    };
    itertools::izip!(starts, ends, steps).map(<[Index; 3]>::from).collect()
}

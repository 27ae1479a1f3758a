//! Dropping what a loop or a branch returns just as it got it: a tensor that it only reads, or a memref that it updates
//! in place.

use rilm_ir::{Builder, Module, Op, Value, ValueId};

use crate::carried::{BOUNDS, without_results};
use crate::rewrite::find_ops;

pub(super) fn drop_unchanged(module: &mut Module) {
    let returns_arrays =
        |op: Op<'_>| matches!(op.name(), "scf.for" | "scf.if") && op.results().types().any(|ty| ty.is_shaped());
    for op in find_ops(module, returns_arrays).into_iter().rev() {
        let known: Vec<_> = module.op(op).results().iter().map(|result| unchanged(module.op(op), result)).collect();
        if known.iter().any(Option::is_some) {
            let values = without_results(&mut Builder::before(module, op), op, &known);
            module.replace_op(op, &values);
        }
    }
}

fn unchanged<'m>(op: Op<'m>, result: Value<'m>) -> Option<ValueId> {
    let position = result.index();
    let yielded =
        |region| Some(op.region(region).entry()?.last()?.operand(position)).filter(|value| value.ty().is_shaped());
    match op.name() {
        "scf.for" => (yielded(0)? == op.body()?.arg(1 + position)).then(|| op.operand(BOUNDS + position).id()),
        _ => (yielded(0)? == yielded(1)?).then_some(yielded(0)?.id()),
    }
}

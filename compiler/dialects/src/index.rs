//! The `index` dialect.

use rilm_ir::Op;
use rilm_syntax::Hooks;

use crate::shared::cast;

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.ops(&["casts", "castu"], |op| {
        op.interface(cast::INTERFACE, |op| cast::verify(op, |from, to| from.is_index() != to.is_index()))
    });
    hooks.op("constant").result_names(|op, name| name(op.result(0), &format!("idx{}", value(op))));
    hooks
        .op("bool.constant")
        .result_names(|op, name| name(op.result(0), if value(op) == 0 { "false" } else { "true" }));
}

fn value(op: Op<'_>) -> i64 {
    op.int_attr("value").unwrap_or_default()
}

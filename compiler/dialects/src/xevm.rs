//! The `xevm` dialect.

use rilm_ir::{Op, Type, Verdict, ensure};
use rilm_syntax::Hooks;

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("blockload").verify(|op| verify_block(op, op.result(0).ty()));
    hooks.op("blockstore").verify(|op| verify_block(op, op.type_of("val")));
    hooks.op("mma").verify(|op| {
        ensure!(
            op,
            op.values("c").types().all(|ty| ty == op.result(0).ty()),
            "type of C operand must match result type"
        );
        Ok(())
    });
}

fn verify_block(op: Op<'_>, data: Type) -> Verdict {
    match (data.element_count(), data.element().width()) {
        (None, _) => {}
        (Some(count), Some(8)) => {
            ensure!(op, matches!(count, 2 | 4 | 8 | 16), "vector size must be 2, 4, 8 or 16 for 8-bit element type")
        }
        (Some(count), _) => {
            ensure!(op, matches!(count, 2 | 4 | 8), "vector size must be 2, 4 or 8 for element type > 8 bits")
        }
    }
    Ok(())
}

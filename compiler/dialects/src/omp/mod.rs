//! The `omp` dialect, for OpenMP.

mod bindings;
mod canonical;
mod clause_syntax;
mod clauses;
mod constructs;
mod declarations;
mod loops;
mod target;

use rilm_ir::{Attr, Op};
use rilm_syntax::Hooks;

pub(crate) fn register(hooks: &mut Hooks) {
    crate::shared::atomic::register(hooks);
    bindings::register(hooks);
    canonical::register(hooks);
    clause_syntax::register(hooks);
    constructs::register(hooks);
    declarations::register(hooks);
    loops::register(hooks);
    target::register(hooks);
}

fn is_omp(op: Op<'_>) -> bool {
    op.def().dialect() == "omp"
}

/// Whether the op has operands or an attribute of this name.
fn has(op: Op<'_>, name: &str) -> bool {
    !op.values(name).is_empty() || op.attr(name).is_some()
}

/// The case of an enum attribute.
fn case(op: Op<'_>, name: &str) -> Option<&'static str> {
    op.attr(name).and_then(Attr::enum_keyword)
}

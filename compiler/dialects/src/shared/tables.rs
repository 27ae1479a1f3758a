//! Registering one kind of hook for many ops at once.

use rilm_syntax::Hooks;

/// Gives the first result of each op the name beside it.
macro_rules! result_names {
    ($hooks:expr, $($op:literal => $name:literal),* $(,)?) => {$(
        $hooks.op($op).result_names(|op, name| op.results().first().into_iter().for_each(|result| name(result, $name)));
    )*};
}
pub(crate) use result_names;

/// Gives each op the verifier beside it.
pub(crate) fn verifiers(hooks: &mut Hooks, table: &[(&'static str, rilm_ir::Check)]) {
    for &(name, check) in table {
        hooks.op(name).verify(check);
    }
}

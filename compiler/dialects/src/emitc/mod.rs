//! The `emitc` dialect.

mod control;
mod operators;
mod symbols;
mod syntax;
mod types;

use rilm_syntax::Hooks;

pub(crate) fn register(hooks: &mut Hooks) {
    control::register(hooks);
    operators::register(hooks);
    symbols::register(hooks);
    syntax::register(hooks);
    types::register(hooks);
}

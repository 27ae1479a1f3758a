//! The `transform` dialect, with the extensions that other dialects add to it.

mod extensions;
mod handles;
mod sequences;
mod structured;
mod syntax;
mod verify;

use rilm_syntax::Hooks;

pub(crate) fn register(hooks: &mut Hooks) {
    extensions::register(hooks);
    handles::register(hooks);
    sequences::register(hooks);
    structured::register(hooks);
    syntax::register(hooks);
    verify::register(hooks);
}

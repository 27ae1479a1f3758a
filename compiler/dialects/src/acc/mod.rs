//! The `acc` dialect, for OpenACC.

mod constructs;
mod data;
mod loops;
mod routine;
mod syntax;

use rilm_ir::Attr;
use rilm_syntax::Hooks;

/// The device type of a clause that names none.
const ANY_DEVICE: &str = "none";

pub(crate) fn register(hooks: &mut Hooks) {
    crate::shared::atomic::register(hooks);
    constructs::register(hooks);
    data::register(hooks);
    loops::register(hooks);
    routine::register(hooks);
    syntax::register(hooks);
}

/// The keywords of a list of device types.
fn devices(list: Option<&Attr>) -> impl Iterator<Item = &'static str> + Clone {
    crate::shared::query::items(list).iter().filter_map(Attr::enum_keyword)
}

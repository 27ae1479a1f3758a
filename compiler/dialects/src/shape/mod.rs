//! The `shape` dialect.

mod inference;
mod syntax;
mod verify;

use rilm_ir::Type;
use rilm_syntax::Hooks;

use crate::shared::query::is_a;

const SHAPE: &str = "shape.shape";
const SIZE: &str = "shape.size";

pub(crate) fn register(hooks: &mut Hooks) {
    inference::register(hooks);
    syntax::register(hooks);
    verify::register(hooks);
}

fn is_shape(ty: Type) -> bool {
    is_a(ty, SHAPE)
}

fn is_size(ty: Type) -> bool {
    is_a(ty, SIZE)
}

fn is_extent(ty: Type) -> bool {
    is_size(ty) || ty.is_index()
}

/// Whether a value of the type may stand for an error.
fn holds_errors(ty: Type) -> bool {
    is_shape(ty) || is_size(ty) || is_a(ty, "shape.value_shape")
}

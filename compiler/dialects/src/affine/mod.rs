//! The `affine` dialect.

mod dma;
mod scope;
mod syntax;
mod syntax_loops;
mod verify;
mod views;

use rilm_syntax::Hooks;
pub use views::{Applied, ForLoop, access};

use crate::shared::tables::verifiers;
use crate::shared::{loop_like, region_branch};

pub(crate) fn register(hooks: &mut Hooks) {
    syntax::register(hooks);
    syntax_loops::register(hooks);
    dma::register(hooks);
    verifiers(
        hooks,
        &[
            ("apply", verify::apply),
            ("delinearize_index", verify::delinearize_index),
            ("if", verify::conditional),
            ("linearize_index", verify::linearize_index),
            ("load", verify::load),
            ("max", verify::min_or_max),
            ("min", verify::min_or_max),
            ("parallel", verify::parallel),
            ("prefetch", verify::prefetch),
            ("store", verify::store),
            ("vector_load", verify::vector_access),
            ("vector_store", verify::vector_access),
            ("yield", verify::yielded),
        ],
    );

    hooks
        .op("for")
        .interface(loop_like::INTERFACE, verify::carried)
        .interface(region_branch::INTERFACE, verify::loop_edges)
        .verify_regions(verify::for_loop);
    hooks.op("if").interface(region_branch::INTERFACE, verify::branches);
}

//! The `memref` dialect.

mod layout;
mod syntax;
mod verify;
mod verify_views;

pub(crate) use layout::{canonical_layout, has_unit_last_stride, layout_symbols};
pub use layout::{collapsed_type, expanded_type, subview_dropped_dims};
use rilm_ir::Op;
use rilm_syntax::{Hooks, Namer};
pub use verify_views::can_cast;

use crate::shared::tables::{result_names, verifiers};
use crate::shared::{cast, region_branch};

pub(crate) fn register(hooks: &mut Hooks) {
    syntax::register(hooks);
    verifiers(
        hooks,
        &[
            ("alloc", verify::alloc),
            ("alloca", verify::alloca),
            ("assume_alignment", verify::assume_alignment),
            ("atomic_rmw", verify::atomic_rmw),
            ("atomic_yield", verify::atomic_yield),
            ("collapse_shape", verify_views::collapse_shape),
            ("distinct_objects", verify::distinct_objects),
            ("dma_start", verify::dma_start),
            ("dma_wait", verify::dma_wait),
            ("expand_shape", verify_views::expand_shape),
            ("generic_atomic_rmw", verify::generic_atomic_rmw),
            ("global", verify::global),
            ("load", verify::load),
            ("prefetch", verify::prefetch),
            ("realloc", verify::realloc),
            ("reinterpret_cast", verify_views::reinterpret_cast),
            ("reshape", verify_views::reshape),
            ("store", verify::store),
            ("subview", verify_views::subview),
            ("transpose", verify_views::transpose),
            ("view", verify_views::view),
        ],
    );
    hooks.op("cast").interface(cast::INTERFACE, |op| cast::verify(op, verify_views::can_cast));
    hooks.op("memory_space_cast").interface(cast::INTERFACE, |op| cast::verify(op, verify_views::can_change_space));
    hooks.op("memory_space_cast").interface("MemorySpaceCastOpInterface", verify_views::same_kind);
    hooks.op("alloca_scope").interface(region_branch::INTERFACE, region_branch::verify_alternatives);
    hooks.op("get_global").verify_symbols(verify::get_global);
    hooks.op("distinct_objects").infer(|op| Ok(op.operands.to_vec()));
    hooks.op("extract_strided_metadata").infer(verify_views::strided_metadata_types).result_names(name_metadata);
    result_names! { hooks,
        "alloc" => "alloc", "alloca" => "alloca", "assume_alignment" => "assume_align", "cast" => "cast",
        "collapse_shape" => "collapse_shape", "dim" => "dim", "expand_shape" => "expand_shape",
        "extract_aligned_pointer_as_index" => "intptr", "memory_space_cast" => "memspacecast",
        "reinterpret_cast" => "reinterpret_cast", "reshape" => "reshape", "subview" => "subview",
        "transpose" => "transpose", "view" => "view",
    }
}

fn name_metadata(op: Op<'_>, name: Namer<'_>) {
    for group in ["base_buffer", "offset", "sizes", "strides"] {
        op.values(group).first().into_iter().for_each(|result| name(result, group));
    }
}

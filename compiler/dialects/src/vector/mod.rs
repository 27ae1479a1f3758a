//! The `vector` dialect.

mod mask;
mod memory;
mod rearrange;
mod reduce;
mod syntax;

use rilm_syntax::Hooks;

use crate::shared::tables::{result_names, verifiers};

pub(crate) fn register(hooks: &mut Hooks) {
    syntax::register(hooks);
    verifiers(
        hooks,
        &[
            ("bitcast", rearrange::bitcast),
            ("broadcast", rearrange::broadcast),
            ("compressstore", memory::expand_or_compress),
            ("constant_mask", mask::constant_mask),
            ("contract", reduce::contract),
            ("create_mask", mask::create_mask),
            ("expandload", memory::expand_or_compress),
            ("extract", rearrange::extract),
            ("extract_strided_slice", rearrange::extract_strided_slice),
            ("gather", memory::gather_or_scatter),
            ("insert", rearrange::insert),
            ("insert_strided_slice", rearrange::insert_strided_slice),
            ("load", memory::load_or_store),
            ("mask", mask::mask),
            ("maskedload", memory::masked),
            ("maskedstore", memory::masked),
            ("multi_reduction", reduce::multi_reduction),
            ("outerproduct", reduce::outer_product),
            ("reduction", reduce::reduction),
            ("scan", reduce::scan),
            ("scatter", memory::gather_or_scatter),
            ("shape_cast", rearrange::shape_cast),
            ("shuffle", rearrange::shuffle),
            ("store", memory::load_or_store),
            ("transfer_read", memory::transfer_read),
            ("transfer_write", memory::transfer_write),
            ("transpose", rearrange::transpose),
            ("type_cast", rearrange::type_cast),
        ],
    );
    hooks.op("extract").infer(rearrange::extract_type).compatible_results(rearrange::extracted_alike);
    hooks.op("interleave").condition(rearrange::DOUBLED, rearrange::interleave);
    hooks
        .op("deinterleave")
        .condition(rearrange::EVEN, rearrange::has_even_rows)
        .condition(rearrange::HALVED, rearrange::deinterleave);
    hooks.op("multi_reduction").infer(reduce::multi_reduction_type);
    hooks.op("shuffle").infer(rearrange::shuffle_type);
    hooks.op("to_elements").infer(rearrange::to_elements_types);
    result_names! { hooks, "vscale" => "vscale" }
}

//! The `tensor` dialect.

mod verify;

use rilm_syntax::Hooks;

use crate::shaped::checks::dynamic_sizes;
use crate::shared::cast;
use crate::shared::tables::{result_names, verifiers};

pub(crate) fn register(hooks: &mut Hooks) {
    verifiers(
        hooks,
        &[
            ("collapse_shape", verify::collapse_shape),
            ("concat", verify::concat),
            ("empty", |op| dynamic_sizes(op, "dynamicSizes")),
            ("expand_shape", verify::expand_shape),
            ("extract", verify::extract),
            ("extract_slice", verify::extract_slice),
            ("gather", verify::gather),
            ("generate", |op| dynamic_sizes(op, "dynamicExtents")),
            ("insert", verify::insert),
            ("insert_slice", verify::insert_slice),
            ("pad", verify::pad),
            ("parallel_insert_slice", verify::parallel_insert_slice),
            ("reshape", verify::reshape),
            ("scatter", verify::scatter),
            ("splat", |op| dynamic_sizes(op, "dynamicSizes")),
        ],
    );
    hooks.op("bitcast").interface(cast::INTERFACE, |op| cast::verify(op, verify::can_bitcast));
    hooks.op("cast").interface(cast::INTERFACE, |op| cast::verify(op, verify::can_cast));
    hooks.op("generate").verify_regions(verify::generate_body);
    hooks.op("pad").verify_regions(verify::pad_body);
    result_names! { hooks,
        "cast" => "cast", "collapse_shape" => "collapsed", "concat" => "concat", "dim" => "dim",
        "expand_shape" => "expanded", "extract" => "extracted", "extract_slice" => "extracted_slice",
        "from_elements" => "from_elements", "gather" => "gather", "generate" => "generated", "insert" => "inserted",
        "insert_slice" => "inserted_slice", "pad" => "padded", "rank" => "rank", "reshape" => "reshape",
        "scatter" => "scatter", "splat" => "splat",
    }
}

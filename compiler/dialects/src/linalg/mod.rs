//! The `linalg` dialect.

mod body;
mod interfaces;
mod named;
mod structured;
mod syntax;
mod syntax_named;
mod verify;
mod verify_aggregates;

use rilm_ir::{Attr, NamedAttr, Op, Region, Verdict, ensure_plain};
use rilm_syntax::{Hooks, Namer};
use structured::MEMOIZED_MAPS;

use crate::shared::tables::{result_names, verifiers};

pub use structured::{IteratorType, Structured};

pub(crate) fn register(hooks: &mut Hooks) {
    syntax::register(hooks);
    syntax_named::register(hooks);
    hooks.interface("LinalgOp").verify_regions(interfaces::structured);
    hooks.interface("ContractionOpInterface").verify_regions(interfaces::contraction);
    hooks.interface("ConvolutionOpInterface").verify(interfaces::convolution);
    hooks.interface("FillOpInterface").verify(interfaces::fill);
    verifiers(
        hooks,
        &[
            ("batch_matmul", verify::batch_matmul),
            ("batch_reduce_matmul", verify::batch_matmul),
            ("broadcast", verify::broadcast),
            ("contract", verify::contract),
            ("index", interfaces::index),
            ("map", verify::map),
            ("matmul", verify::matmul),
            ("pack", verify_aggregates::pack),
            ("reduce", verify::reduce),
            ("softmax", verify_aggregates::softmax),
            ("transpose", verify::transpose),
            ("unpack", verify_aggregates::unpack),
            ("winograd_filter_transform", verify_aggregates::winograd_filter),
            ("winograd_input_transform", verify_aggregates::winograd_input),
            ("winograd_output_transform", verify_aggregates::winograd_output),
            ("yield", interfaces::yielded),
        ],
    );
    hooks.checks.op_attr = Some(verify_op_attr);
    for name in named::Named::names() {
        hooks.op(name).generic_attr(memoized_maps);
    }
    hooks.op("generic").argument_names(|region, name| name_arguments(region, name, "out"));
    hooks.ops(&["map", "reduce"], |op| op.argument_names(|region, name| name_arguments(region, name, "init")));
    result_names! { hooks,
        "broadcast" => "broadcasted", "map" => "mapped", "pack" => "pack", "reduce" => "reduced",
        "transpose" => "transposed", "unpack" => "unpack",
    }
}

fn name_arguments(region: Region<'_>, name: Namer<'_>, init: &str) {
    let inputs = region.parent_op().map_or(0, |op| op.operand_range(0).len());
    region
        .args()
        .iter()
        .enumerate()
        .for_each(|(index, argument)| name(argument, if index < inputs { "in" } else { init }));
}

fn memoized_maps(op: Op<'_>) -> Option<NamedAttr> {
    let view = Structured::of(op).filter(|view| view.maps_attr_name() == Some(MEMOIZED_MAPS))?;
    Some(NamedAttr::new(MEMOIZED_MAPS, Attr::array(view.indexing_maps().into_iter().map(Attr::affine_map))))
}

fn verify_op_attr(op: Op<'_>, attr: &NamedAttr) -> Verdict {
    ensure_plain!(op, attr.name == MEMOIZED_MAPS, "attribute '\"{}\"' not supported by the linalg dialect", attr.name);
    Ok(())
}

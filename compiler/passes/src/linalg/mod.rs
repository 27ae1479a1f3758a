//! Ops that are short for `linalg.generic`.

mod elementwise;
mod kernel;
mod linear;
mod pack;
mod softmax;

use rilm_dialects::linalg::Structured;
use rilm_ir::{Module, Result};

pub(crate) use elementwise::convert_elementwise_to_linalg;
pub(crate) use kernel::{Access, Kernel};
pub(crate) use linear::{Linear, substituted};

use crate::build;
use crate::rewrite::{replace_ops, results};

/// Rewrites each structured op, softmax, pack and unpack in terms of `linalg.generic`.
pub(crate) fn generalize_named_ops(module: &mut Module) -> Result {
    replace_ops(
        module,
        |op| op.def().dialect() == "linalg" && !op.is("linalg.generic"),
        |b, op| {
            Ok(match b.module.op(op).name() {
                "linalg.softmax" => Some(softmax::lower(b, op)),
                "linalg.pack" => Some(pack::lower_pack(b, op)),
                "linalg.unpack" => Some(pack::lower_unpack(b, op)),
                _ if Structured::of(b.module.op(op)).is_some() => {
                    let kernel = Kernel::of(b.module.op(op));
                    let region = b.module.take_region(b.module.op(op).region(0).id());
                    let generic =
                        build::generic_with_region(b, &kernel.inputs, &kernel.outputs, &kernel.reductions, region);
                    Some(results(b.module, generic))
                }
                _ => None,
            })
        },
    )
}

//! From tosa to kernels.

use rilm_ir::{Module, Result};

use crate::build;
use crate::linalg_ext::Reverse;
use crate::rewrite::{replace_ops, unsupported};

pub fn tosa_to_linalg(module: &mut Module) -> Result {
    replace_ops(
        module,
        |op| op.def().dialect() == "tosa",
        |b, op| {
            let view = b.module.op(op);
            let ty = view.results().types().next();
            match (view.name(), ty) {
                ("tosa.const", _) => Ok(view.attr("values").cloned().map(|values| vec![build::constant(b, values)])),
                ("tosa.reverse", Some(ty)) if view.operand(0).ty().has_rank() => {
                    let (input, axis) = (view.operand(0).id(), view.int_attr("axis").unwrap_or(0) as usize);
                    let sizes = build::dims(b, input);
                    let output = build::empty(b, &sizes, ty.element());
                    let reversed = Reverse { input, output, dims: (axis..sizes.len()).take(1).collect() }.build(b);
                    Ok(Some(vec![build::cast(b, reversed[0], ty)]))
                }
                _ => Err(unsupported(view, "to kernels")),
            }
        },
    )
}

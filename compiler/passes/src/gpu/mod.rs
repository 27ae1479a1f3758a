//! From the buffer form to kernels for a GPU, in MLIR's gpu dialect. SPIR-V and PTX are both made from that.
//!
//! Each `linalg.generic` is read as a nest of loops and strides, as for the CPU. [`kernels`] picks a schedule for it:
//! [`contraction`], [`reduction`], [`transpose`] or else [`pointwise`]. A schedule writes the code of one thread, of
//! which [`launch`] makes a `gpu.func`. What remains around the launches is the host's code.

mod chunks;
mod contraction;
mod describe;
mod index_width;
mod interface;
mod kernels;
mod launch;
mod loops;
mod math_to_spirv;
mod pointwise;
mod reduction;
mod remainder;
mod target;
mod thread;
mod transpose;

use rilm_ir::{Module, Op, Result};

use crate::math::{Arithmetic, MathOptions, expand_math_where};
use crate::rewrite::{naming_target, operands, replace_ops, unsupported};
use crate::{Options, lower_to_buffers};
pub use describe::describe;
pub use index_width::index_bits;
pub use interface::{Kernel, Parameter, scalar_functions};
pub(crate) use kernels::map_to_gpu;
pub(crate) use math_to_spirv::convert_math_to_spirv;
pub use math_to_spirv::{InstructionSet, spirv_instructions};
pub use target::{Target, first_env};

/// The whole lowering, but for the math functions. `name` is the target's, for errors.
pub fn lower_for_gpu(module: &mut Module, options: &Options, target: &Target, name: &str) -> Result {
    module.root().try_walk(&mut |op| match crate::sparse::touches_sparse(op) {
        true => Err(unsupported(op, format_args!("for target {name}: sparse tensors are not supported on GPUs"))
            .with_help("sparse kernels run on the CPU")),
        false => Ok(()),
    })?;
    lower_to_buffers(module, options).map_err(|error| naming_target(error, name))?;
    map_to_gpu(module, target)
}

/// Expands the math functions that pass the test, with what a GPU's arithmetic guarantees.
pub fn expand_math_for_gpu(module: &mut Module, options: &Options, wanted: impl Fn(Op<'_>) -> bool) -> Result {
    replace_ops(
        module,
        |op| op.is("arith.remf") && wanted(op),
        |b, op| {
            let operands = operands(b.module, op);
            Ok((b.ty(operands[0]).rank() <= 1).then(|| vec![remainder::remainder(b, operands[0], operands[1])]))
        },
    )?;
    expand_math_where(module, MathOptions { arithmetic: Arithmetic::Gpu, approximate: options.fast_math }, wanted)
}

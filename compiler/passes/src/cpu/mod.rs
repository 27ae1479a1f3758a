//! From the buffer form to loops and vectors for a CPU.
//!
//! Each `linalg.generic` is read as a [`nest::Nest`], in which an operand is only an offset and a stride for each loop.
//! All that follows goes by those strides: [`fuse`] joins nests, [`schedule`] picks a register tile, [`pack`] reorders
//! an operand that is used often, [`tasks`] cuts blocks for the cache and the threads, and [`loops`] writes the code.

mod body;
mod checks;
mod fuse;
mod kernels;
mod lanes;
mod loops;
mod outline;
mod pack;
mod pairs;
mod parallel;
mod schedule;
mod split;
mod target;
mod tasks;
mod tile;

use rilm_ir::{Attr, Module, Result};

use crate::nest::{self, buffers, combiner, extent};
use crate::rewrite::{find_ops, naming_target};
use crate::{Options, lower_to_buffers};
pub use buffers::{global_value, repeated_element};
pub use checks::checks_to_assertions;
pub use combiner::identity_of;
pub(crate) use kernels::vectorize_kernels;
pub(crate) use outline::outline_kernels;
pub(crate) use parallel::thread_parallel_loops;
pub(crate) use split::split_long_functions;
pub use target::{Architecture, Target, UnknownTarget};
pub(crate) use tasks::for_each_task;

/// Marks the region of a kernel, and then its function.
pub const KERNEL: &str = "rilm.kernel";
/// Marks an `scf.parallel` whose iterations are tasks for the thread pool.
pub const THREADED: &str = "rilm.threaded";
/// On a function, the positions of the arguments that were tensors, and so may be copied.
pub const TENSOR_ARGUMENTS: &str = "rilm.tensor_arguments";

/// The whole lowering, down to the ops that have LLVM instructions.
pub fn lower_for_cpu(module: &mut Module, options: &Options, target: &Target) -> Result {
    // A sparse argument becomes several, so that comes first.
    crate::sparse::lower_sparse_tensors(module)?;
    mark_tensor_arguments(module);
    lower_to_buffers(module, options).map_err(|error| naming_target(error, "cpu"))?;
    thread_parallel_loops(module)?;
    vectorize_kernels(module, target)?;
    outline_kernels(module)?;
    crate::math::expand_math(
        module,
        crate::math::MathOptions { approximate: options.fast_math, ..Default::default() },
    )?;
    split_long_functions(module)
}

fn mark_tensor_arguments(module: &mut Module) {
    for function in find_ops(module, |op| op.is("func.func")) {
        let arguments = module.op(function).region(0).args().types().zip(0..);
        let tensors: Vec<_> = arguments.filter(|(ty, _)| ty.is_tensor()).map(|(_, position)| position).collect();
        module.set_attr(function, TENSOR_ARGUMENTS, (!tensors.is_empty()).then(|| Attr::i64_array(tensors)));
    }
}

//! The sparse compiler, which leaves ordinary tensors, memrefs and loops.
//!
//! [`kernel`] makes loops of each structured op. [`ops`] rewrites the other ops in terms of the arrays of
//! [`storage::Storage`], and [`flatten`] puts those arrays in the place of each sparse value. Until then, a cast
//! stands between a value and its arrays. Every new sparse tensor is packed from a list of [`entries`].

mod buffers;
mod copy;
mod emit;
mod entries;
mod exchange;
mod files;
mod flatten;
mod kernel;
mod ops;
mod print;
mod sort;
mod storage;

use rilm_dialects::shared::function::signature;
use rilm_ir::{Module, Op, Result};

pub(crate) use emit::TAKES_OVER;
pub use exchange::exchange_entries;
pub use kernel::{Explanation, explain};
pub(crate) use kernel::{Strategy, sparsify};
pub use storage::is_sparse;

/// Removes every sparse tensor from the module.
pub(crate) fn lower_sparse_tensors(module: &mut Module) -> Result {
    let is_concerned = |op: Op<'_>| {
        let signature = signature(op);
        op.def().dialect() == "sparse_tensor"
            || op.results().types().any(is_sparse)
            || signature.is_some_and(|(inputs, results)| inputs.iter().chain(results).copied().any(is_sparse))
    };
    if !module.root().any(is_concerned) {
        return Ok(());
    }
    crate::linalg::convert_elementwise_to_linalg(module)?;
    sparsify(module, Strategy { scatter: true, parallel: true, vectorize: true })?;
    files::number_file_names(module);
    ops::lower_ops(module)?;
    flatten::flatten(module)?;
    emit::supply_nested_modules(module);
    Ok(())
}

pub(crate) fn touches_sparse(op: Op<'_>) -> bool {
    op.operands().types().chain(op.results().types()).any(is_sparse)
}

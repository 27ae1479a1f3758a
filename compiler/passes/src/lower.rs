//! The part of the lowering that all back ends share.

use rilm_ir::{Module, Result};

use crate::build::dialect_enum;
use crate::rewrite::find_ops;
use crate::{
    affine, bufferize, canonical, forall, fusion, inline, linalg, linalg_ext, size_checks, tensor, testing, tosa,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Every float op may be treated as if it carried `fastmath<fast>`.
    pub fast_math: bool,
}

/// Rewrites the ops that are short for others, and no more: what is left is what the reference evaluator runs.
pub fn lower_for_evaluation(module: &mut Module) -> Result {
    crate::sparse::lower_sparse_tensors(module)?;
    tosa::tosa_to_linalg(module)?;
    linalg::generalize_named_ops(module)?;
    crate::math::expand_geometry(module)
}

/// Brings a module to the buffer form, which has no tensors, and whose only kernel is `linalg.generic` on memrefs.
pub fn lower_to_buffers(module: &mut Module, options: &Options) -> Result {
    const STAGES: &[fn(&mut Module) -> Result] = &[
        testing::extract_test_constants,
        crate::sparse::lower_sparse_tensors,
        inline::inline_calls,
        tosa::tosa_to_linalg,
        affine::lower_affine,
        forall::forall_to_for,
        linalg::convert_elementwise_to_linalg,
        linalg::generalize_named_ops,
        tensor::convert_tensor_to_linalg,
        size_checks::check_dynamic_sizes,
        linalg_ext::linalg_ext_to_linalg,
        fusion::fuse_elementwise_ops,
        bufferize::bufferize,
        canonical::eliminate_common_subexpressions,
    ];
    STAGES.iter().try_for_each(|stage| stage(module))?;
    if options.fast_math {
        allow_fast_math(module);
    }
    Ok(())
}

fn allow_fast_math(module: &mut Module) {
    let fast = dialect_enum(module, "arith.fastmath", "fast");
    for op in find_ops(module, |op| op.is_inherent("fastmath") && op.def().dialect() != "llvm") {
        module.set_attr(op, "fastmath", fast.clone());
    }
}

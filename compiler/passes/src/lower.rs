//! The part of the lowering that all back ends share.

use rilm_ir::{Module, Result};

use crate::rewrite::unsupported;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Every float op may be treated as if it carried `fastmath<fast>`.
    pub fast_math: bool,
}

/// Brings a module to the buffer form, which has no tensors, and whose only kernel is `linalg.generic` on memrefs.
pub fn lower_to_buffers(module: &mut Module, _options: &Options) -> Result {
    module.root().try_walk(&mut |op| match op.results().types().find(|ty| ty.is_tensor()) {
        Some(_) => Err(unsupported(op, "to buffers")),
        None => Ok(()),
    })
}

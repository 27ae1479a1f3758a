//! What the ops on tensors and those on memrefs have in common: slices and reshapes.

pub(crate) mod checks;
mod reshape;
mod slice;
pub(crate) mod syntax;

pub use reshape::{collapsed_shape, reassociation, reassociation_attr};
pub use slice::{Index, Slice, dropped_dims, mixed_list};

//! Short ways to make common ops. Each function inserts at the builder it is given.

mod control;
mod generic;
mod index;
mod reshape;
mod scalar;
mod shaped;

pub(crate) use control::*;
pub(crate) use generic::*;
pub(crate) use index::*;
pub(crate) use reshape::*;
pub(crate) use scalar::*;
pub(crate) use shaped::*;

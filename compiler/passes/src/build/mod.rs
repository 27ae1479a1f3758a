//! Short ways to make common ops. Each function inserts at the builder it is given.

mod control;
mod generic;
mod index;
mod reshape;
mod scalar;
mod shaped;

pub use control::*;
pub use generic::*;
pub use index::*;
pub use reshape::*;
pub use scalar::*;
pub use shaped::*;

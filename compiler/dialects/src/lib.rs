//! What MLIR's dialects define outside ODS.

pub mod affine;
pub mod linalg;
pub mod memref;
pub mod shaped;
pub mod shared;

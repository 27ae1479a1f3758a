//! The `affine` dialect.

mod views;

pub use views::{Applied, ForLoop, access};

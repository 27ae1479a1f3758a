//! The `memref` dialect.

mod layout;

pub use layout::{collapsed_type, expanded_type, subview_dropped_dims, subview_type, transposed_type, without_dims};

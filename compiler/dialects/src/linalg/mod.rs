//! The `linalg` dialect.

mod named;
mod structured;

pub use structured::{IteratorType, Structured, iterator_types_attr};

//! Short ways to make common ops. Each function inserts at the builder it is given.

mod control;
mod generic;
mod index;
mod scalar;
mod shaped;

pub use control::{assert, for_loop, if_else, if_then, loop_nest};
pub use generic::{generic, generic_with_region, loop_index};
pub use index::{Index, add, affine, ceil_div, div, index, index_values, max, min, mul, rem, sub};
pub use scalar::{
    binary, cmpf, cmpi, constant, dialect_enum, float, index_cast, int, op_enum, select, splat_attr, unary, zero,
};
pub use shaped::{alloc, dim, dims, empty, extract_slice, insert_slice, load, static_shape, store, subview};

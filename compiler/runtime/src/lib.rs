//! What running code needs: threads, tensors in files and devices.

mod strided;
mod tensor;

pub use strided::{Offsets, advance, contiguous_strides, unravel};
pub use tensor::{Tensor, TensorError, byte_count};

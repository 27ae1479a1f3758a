//! What running code needs: threads, tensors in files and devices.

pub mod embedded;
pub mod entries;
mod expect;
pub mod gpu;
mod library;
mod literal;
pub mod npy;
mod number;
pub mod print;
mod storage;
mod strided;
mod tensor;
mod tensor_files;

pub use expect::judge;
pub use library::{LibraryArgument, LibraryFunction};
pub use literal::LiteralError;
pub use number::show_element;
pub use strided::{Offsets, advance, contiguous_strides, unravel};
pub use tensor::{Tensor, TensorError, byte_count, read_bits, write_bits};

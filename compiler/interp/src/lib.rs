//! The reference evaluator. It runs each op as the op is defined, one element at a time, and reports undefined
//! behaviour at the op that has it.
//!
//! A [`Machine`] runs the functions of a verified module. Its buffers live in a [`Device`], which may also take over
//! copies and kernels; the machine then runs only the host code around them.

mod access;
mod calls;
mod device;
mod flops;
mod gpu;
mod machine;
mod memory;
mod ops;
mod value;

pub use device::{BufferId, Device, HostMemory};
pub use flops::count_float_operations;
pub use gpu::GpuDevice;
pub use machine::Machine;
pub use memory::MemRef;
pub use value::Value;

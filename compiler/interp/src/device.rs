//! Where buffers live.

use std::time::Duration;

use rilm_ir::{Op, Type, ValueId};
use rilm_runtime::Tensor;

use crate::{MemRef, Value};

/// A device's own name for a buffer. It may be given out again once it is freed.
pub type BufferId = usize;

/// Holds buffers, and may run the ops that work on whole buffers. The machine passes only buffers that are live.
/// Dropping the device frees those that the program did not.
pub trait Device {
    fn allocate(&mut self, bytes: usize) -> Result<BufferId, String>;

    fn free(&mut self, buffer: BufferId);

    /// The buffer for the host to read or write, once the work queued on it is done.
    /// This is called for each element that the host touches.
    fn bytes(&mut self, buffer: BufferId) -> Result<&mut [u8], String>;

    /// [`Device::bytes`] that the host will not change.
    fn bytes_to_read(&mut self, buffer: BufferId) -> Result<&[u8], String> {
        self.bytes(buffer).map(|bytes| &*bytes)
    }

    /// Runs the kernel of a `gpu.launch_func` on a grid of so many workgroups.
    fn launch(&mut self, op: Op<'_>, _groups: [i64; 3], _arguments: &[Value]) -> rilm_ir::Result {
        Err(rilm_passes::rewrite::unsupported(op, "for this device"))
    }

    /// For a device that runs kernels by itself, how long they have taken since the last call, by its own clock.
    fn take_kernel_time(&mut self) -> Result<Option<Duration>, String> {
        Ok(None)
    }

    /// Runs a `linalg.generic` on memrefs whose loops have these sizes, none of them zero. `values` gives its operands
    /// and what its body captures. Returns false to leave the op to the machine.
    fn dispatch(&mut self, _op: Op<'_>, _loops: &[i64], _values: &dyn Fn(ValueId) -> Value) -> rilm_ir::Result<bool> {
        Ok(false)
    }

    /// Copies between views of the same shape, which is not empty. Returns false to leave that to the machine.
    fn copy(&mut self, _op: Op<'_>, _from: &MemRef, _to: &MemRef) -> rilm_ir::Result<bool> {
        Ok(false)
    }
}

/// Buffers in the host's memory, which start as zeros.
#[derive(Default)]
pub struct HostMemory {
    buffers: Vec<Option<Tensor>>,
    vacant: Vec<BufferId>,
}

impl Device for HostMemory {
    fn allocate(&mut self, bytes: usize) -> Result<BufferId, String> {
        let storage = Tensor::zeros(Type::i8(), &[bytes as i64]).map_err(|error| error.to_string())?;
        let buffer = self.vacant.pop().unwrap_or_else(|| {
            self.buffers.push(None);
            self.buffers.len() - 1
        });
        self.buffers[buffer] = Some(storage);
        Ok(buffer)
    }

    fn free(&mut self, buffer: BufferId) {
        self.buffers[buffer] = None;
        self.vacant.push(buffer);
    }

    fn bytes(&mut self, buffer: BufferId) -> Result<&mut [u8], String> {
        Ok(self.buffers[buffer].as_mut().expect("the buffer is live").bytes_mut())
    }
}

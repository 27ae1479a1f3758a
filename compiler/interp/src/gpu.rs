//! A GPU as the machine's device. A buffer crosses to the other side only when that side needs what it holds.

use std::time::Duration;

use rilm_ir::{Code, Op, OpId, Result};
use rilm_passes::gpu::{Kernel, Parameter};
use rilm_runtime::gpu::{self, Argument, Gpu, Handle};
use rustc_hash::FxHashMap;

use crate::{BufferId, Device, HostMemory, Value};

/// Each side has storage for the buffer once it has used it.
#[derive(Default)]
struct Mirror {
    bytes: usize,
    host: Option<BufferId>,
    remote: Option<Handle>,
    /// The side that has changed it since the two last agreed.
    changed_on: Option<Side>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Host,
    Gpu,
}

pub struct GpuDevice {
    gpu: Box<dyn Gpu>,
    host: HostMemory,
    buffers: Vec<Mirror>,
    vacant: Vec<BufferId>,
    /// By `gpu.func`, with the width of its indices and how it takes each argument.
    kernels: FxHashMap<OpId, (Handle, u32, Vec<Parameter>)>,
}

fn refusal(op: Op<'_>, message: String) -> rilm_ir::Error {
    op.plain_error(message).with_code(Code::Runtime)
}

impl GpuDevice {
    pub fn new(gpu: Box<dyn Gpu>) -> GpuDevice {
        let (host, buffers, vacant, kernels) = Default::default();
        GpuDevice { gpu, host, buffers, vacant, kernels }
    }

    pub fn info(&self) -> &gpu::Info {
        self.gpu.info()
    }

    /// Gives the driver the code that was made for a kernel.
    pub fn load(&mut self, kernel: &Kernel<'_>, code: &[u8]) -> Result {
        let (info, buffers, scalar_bytes) = (self.gpu.info(), kernel.buffer_count(), kernel.scalar_bytes());
        let limits =
            [(buffers, info.most_buffers, "buffers"), (scalar_bytes, info.most_scalar_bytes, "bytes of scalars")];
        if let Some((needed, most, what)) = limits.into_iter().find(|(needed, most, _)| needed > most) {
            let message = format!("this kernel takes {needed} {what}, and {} allows {most}", info.name);
            return Err(kernel.op.plain_error(message).with_code(Code::Limit));
        }
        let code = gpu::Code { name: kernel.name, bytes: code, threads: kernel.threads, buffers, scalar_bytes };
        let handle = self.gpu.load(&code).map_err(|message| refusal(kernel.op, message))?;
        self.kernels
            .insert(kernel.op.id(), (handle, kernel.index_bits, kernel.parameters.iter().map(|it| it.1).collect()));
        Ok(())
    }

    fn on_host(&mut self, buffer: BufferId) -> gpu::Result<&mut [u8]> {
        let mirror = &mut self.buffers[buffer];
        let storage = mirror.host.map_or_else(|| self.host.allocate(mirror.bytes), Ok)?;
        let bytes = self.host.bytes(*mirror.host.insert(storage))?;
        if let (Some(Side::Gpu), Some(remote)) = (mirror.changed_on, mirror.remote) {
            self.gpu.download(remote, bytes)?;
            mirror.changed_on = None;
        }
        Ok(bytes)
    }

    fn on_gpu(&mut self, buffer: BufferId, is_written: bool) -> gpu::Result<Handle> {
        let (mirror, info) = (&mut self.buffers[buffer], self.gpu.info());
        if mirror.bytes as u64 > info.largest_buffer {
            return Err(format!(
                "a buffer has {} bytes, and {} allows {}",
                mirror.bytes, info.name, info.largest_buffer
            ));
        }
        let remote = mirror.remote.map_or_else(|| self.gpu.allocate(mirror.bytes), Ok)?;
        mirror.remote = Some(remote);
        if let (Some(Side::Host), Some(host)) = (mirror.changed_on, mirror.host) {
            self.gpu.upload(remote, self.host.bytes(host)?)?;
            mirror.changed_on = None;
        }
        mirror.changed_on = is_written.then_some(Side::Gpu).or(mirror.changed_on);
        Ok(remote)
    }

    fn start(&mut self, op: Op<'_>, groups: [u32; 3], values: &[Value]) -> gpu::Result {
        let loaded = Kernel::launched_by(op).and_then(|kernel| self.kernels.get(&kernel.id())).cloned();
        let (kernel, index_bits, parameters) = loaded.ok_or("cannot launch a kernel that rilm has not made")?;
        let argument =
            |((value, ty), parameter): ((&Value, rilm_ir::Type), Parameter)| match (value.as_memref(), parameter) {
                (Some(memref), Parameter::Buffer { is_written, .. }) if memref.byte_shift == 0 => {
                    self.on_gpu(memref.buffer(), is_written).map(Argument::Buffer)
                }
                (None, Parameter::Scalar { bytes, .. }) => match value.bits() as u64 {
                    bits if ty.is_index() && index_bits == 32 && i32::try_from(bits as i64).is_err() => {
                        Err(format!("the index {} does not fit the 32 bits that this kernel has for it", bits as i64))
                    }
                    bits => Ok(Argument::Scalar { bits, bytes }),
                },
                _ => Err("a kernel cannot take a memref.view that starts inside its buffer".to_owned()),
            };
        let typed = values.iter().zip(op.values("kernelOperands").types());
        let arguments = typed.zip(parameters).map(argument).collect::<gpu::Result<Vec<_>>>()?;
        self.gpu.launch(kernel, groups, &arguments)
    }
}

impl Device for GpuDevice {
    fn allocate(&mut self, bytes: usize) -> gpu::Result<BufferId> {
        let buffer = self.vacant.pop().unwrap_or_else(|| {
            self.buffers.push(Mirror::default());
            self.buffers.len() - 1
        });
        self.buffers[buffer].bytes = bytes;
        Ok(buffer)
    }

    fn free(&mut self, buffer: BufferId) {
        let Mirror { host, remote, .. } = std::mem::take(&mut self.buffers[buffer]);
        host.into_iter().for_each(|host| self.host.free(host));
        remote.into_iter().for_each(|remote| self.gpu.free(remote));
        self.vacant.push(buffer);
    }

    fn bytes(&mut self, buffer: BufferId) -> gpu::Result<&mut [u8]> {
        self.on_host(buffer)?;
        self.buffers[buffer].changed_on = Some(Side::Host);
        self.on_host(buffer)
    }

    fn bytes_to_read(&mut self, buffer: BufferId) -> gpu::Result<&[u8]> {
        self.on_host(buffer).map(|bytes| &*bytes)
    }

    fn launch(&mut self, op: Op<'_>, groups: [i64; 3], arguments: &[Value]) -> Result {
        if groups.iter().any(|&count| count <= 0) {
            return Ok(());
        }
        let groups = groups.map(|count| u16::try_from(count).ok().map(u32::from));
        let [Some(x), Some(y), Some(z)] = groups else {
            return Err(refusal(op, "this kernel has more workgroups than a grid holds".to_owned()));
        };
        self.start(op, [x, y, z], arguments).map_err(|message| refusal(op, message))
    }

    fn take_kernel_time(&mut self) -> gpu::Result<Option<Duration>> {
        self.gpu.take_kernel_time().map(Some)
    }
}

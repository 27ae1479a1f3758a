//! A CUDA device, through the driver's API. All work goes to the default stream.

use std::ffi::{CString, c_void};
use std::time::Duration;

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};

use super::{Argument, Class, Code, Gpu, Handle, Info, Result, choose};

/// What a kernel's parameters may take up together.
const PARAMETER_BYTES: u32 = 4096;

fn failed(error: DriverError) -> String {
    match error.0 {
        sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY => "the CUDA device is out of memory".to_owned(),
        code => format!("CUDA failed with {code:?}"),
    }
}

pub(crate) fn devices() -> Result<Vec<Info>> {
    // SAFETY: this only tries to load NVIDIA's library. Every other call panics without it.
    if !unsafe { sys::is_culib_present() } {
        return Err("no CUDA driver was found (libcuda cannot be loaded); it comes with NVIDIA's GPU driver".to_owned());
    }
    match result::init().and_then(|()| result::device::get_count()) {
        Ok(0) | Err(DriverError(sys::CUresult::CUDA_ERROR_NO_DEVICE)) => Err("the CUDA driver finds no GPU".to_owned()),
        count => count.and_then(|count| (0..count).map(describe).collect()).map_err(failed),
    }
}

fn describe(ordinal: i32) -> std::result::Result<Info, DriverError> {
    let device = result::device::get(ordinal)?;
    // SAFETY: the driver has just given this device.
    let attribute = |which| unsafe { result::device::get_attribute(device, which) }.map(|value| value as u32);
    Ok(Info {
        name: result::device::get_name(device)?,
        class: if attribute(Attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED)? == 0 {
            Class::Discrete
        } else {
            Class::Integrated
        },
        most_threads: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        workgroup_bytes: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?,
        // SAFETY: as above.
        largest_buffer: unsafe { result::device::total_mem(device) }? as u64,
        most_buffers: PARAMETER_BYTES / 16,
        most_scalar_bytes: PARAMETER_BYTES / 4,
        has_subgroups: true,
        has_f64: true,
        has_i64: true,
        exact_floats: Vec::new(),
        loop_limit: None,
    })
}

/// Its context is current on the thread that opened it, which it cannot leave.
pub(crate) struct Cuda {
    info: Info,
    device: sys::CUdevice,
    /// Every allocation with its size, and those that the program is done with.
    buffers: Vec<(sys::CUdeviceptr, usize)>,
    spare: Vec<Handle>,
    kernels: Vec<(sys::CUmodule, sys::CUfunction, u32)>,
    /// Once timing has started, the events before and after each launch.
    events: Option<Vec<sys::CUevent>>,
}

impl Cuda {
    pub(crate) fn open(wanted: Option<&str>) -> Result<Cuda> {
        let mut all = devices()?;
        let ordinal = choose(&all, wanted)?;
        let device = result::device::get(ordinal as i32).map_err(failed)?;
        // SAFETY: the driver has just given this device, and the context is released when `Cuda` is dropped.
        unsafe { result::primary_ctx::retain(device).and_then(|context| result::ctx::set_current(context)) }
            .map_err(failed)?;
        let (buffers, spare, kernels, events) = Default::default();
        Ok(Cuda { info: all.swap_remove(ordinal), device, buffers, spare, kernels, events })
    }

    fn stamp(&mut self) -> std::result::Result<(), DriverError> {
        let Some(events) = &mut self.events else { return Ok(()) };
        let event = result::event::create(sys::CUevent_flags::CU_EVENT_DEFAULT)?;
        events.push(event);
        // SAFETY: the event is live.
        unsafe { result::event::record(event, result::stream::null()) }
    }

    fn release_spare(&mut self) {
        for handle in self.spare.drain(..) {
            // SAFETY: the allocation is live and is forgotten here; the driver first waits for the work that uses it.
            _ = unsafe { result::free_sync(std::mem::take(&mut self.buffers[handle]).0) };
        }
    }
}

impl Gpu for Cuda {
    fn info(&self) -> &Info {
        &self.info
    }

    fn allocate(&mut self, bytes: usize) -> Result<Handle> {
        let bytes = bytes.max(1);
        if let Some(position) = self.spare.iter().rposition(|&handle| self.buffers[handle].1 == bytes) {
            return Ok(self.spare.swap_remove(position));
        }
        // SAFETY: the memory is read only after a copy or a kernel has written it, or else as bytes of no meaning.
        let allocate = || unsafe { result::malloc_sync(bytes) };
        let address = allocate().or_else(|_| {
            self.release_spare();
            allocate()
        });
        self.buffers.push((address.map_err(failed)?, bytes));
        Ok(self.buffers.len() - 1)
    }

    fn free(&mut self, buffer: Handle) {
        self.spare.push(buffer);
    }

    fn upload(&mut self, buffer: Handle, bytes: &[u8]) -> Result {
        assert!(bytes.len() <= self.buffers[buffer].1);
        // SAFETY: the allocation is live and large enough.
        unsafe { result::memcpy_htod_sync(self.buffers[buffer].0, bytes) }.map_err(failed)
    }

    fn download(&mut self, buffer: Handle, bytes: &mut [u8]) -> Result {
        assert!(bytes.len() <= self.buffers[buffer].1);
        // SAFETY: the allocation is live and large enough.
        unsafe { result::memcpy_dtoh_sync(bytes, self.buffers[buffer].0) }.map_err(failed)
    }

    fn load(&mut self, code: &Code<'_>) -> Result<Handle> {
        let [text, name] =
            [code.bytes, code.name.as_bytes()].map(|bytes| CString::new(bytes).map_err(|error| error.to_string()));
        // SAFETY: the text is PTX that ends in a zero, and the module is unloaded once only.
        unsafe {
            let module = result::module::load_data(text?.as_ptr().cast()).map_err(failed)?;
            let function =
                result::module::get_function(module, name?).inspect_err(|_| _ = result::module::unload(module));
            self.kernels.push((module, function.map_err(failed)?, code.threads));
        }
        Ok(self.kernels.len() - 1)
    }

    fn launch(&mut self, kernel: Handle, groups: [u32; 3], arguments: &[Argument]) -> Result {
        let value = |argument: &Argument| match *argument {
            Argument::Buffer(handle) => self.buffers[handle].0,
            Argument::Scalar { bits, .. } => bits,
        };
        let (mut values, (_, function, threads)) =
            (arguments.iter().map(value).collect::<Vec<u64>>(), self.kernels[kernel]);
        let mut addresses: Vec<*mut c_void> = values.iter_mut().map(|value| std::ptr::from_mut(value).cast()).collect();
        self.stamp().map_err(failed)?;
        // SAFETY: there is a value for each parameter, of which the driver copies as many low bytes as the kernel declares.
        unsafe {
            result::launch_kernel(function, groups.into(), (threads, 1, 1), 0, result::stream::null(), &mut addresses)
        }
        .map_err(failed)?;
        self.stamp().map_err(failed)
    }

    fn take_kernel_time(&mut self) -> Result<Duration> {
        result::ctx::synchronize().map_err(failed)?;
        let events = self.events.replace(Vec::new()).unwrap_or_default();
        // SAFETY: the events have been reached, and are not used once they are destroyed.
        let milliseconds: std::result::Result<f32, _> = unsafe {
            let total = events.chunks_exact(2).map(|pair| result::event::elapsed(pair[0], pair[1])).sum();
            events.iter().for_each(|&event| _ = result::event::destroy(event));
            total
        };
        Ok(Duration::from_secs_f32(milliseconds.map_err(failed)?.max(0.0) / 1000.0))
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // SAFETY: all of these are live, and none is used again.
        unsafe {
            self.buffers
                .iter()
                .filter(|(address, _)| *address != 0)
                .for_each(|&(address, _)| _ = result::free_sync(address));
            self.kernels.iter().for_each(|&(module, ..)| _ = result::module::unload(module));
            self.events.iter().flatten().for_each(|&event| _ = result::event::destroy(event));
            _ = result::primary_ctx::release(self.device);
        }
    }
}

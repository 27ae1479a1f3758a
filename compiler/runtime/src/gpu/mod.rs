//! GPUs: finding them, and running compiled kernels on buffers that live there. Drivers are loaded on first use.

mod cuda;
mod vulkan;

use std::fmt;
use std::time::Duration;

/// What went wrong, in words for the user.
pub type Result<T = ()> = std::result::Result<T, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    Vulkan,
    Cuda,
}

/// From the most to the least preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Discrete,
    Integrated,
    Virtual,
    Software,
}

#[derive(Clone, Debug)]
pub struct Info {
    pub name: String,
    pub class: Class,
    pub most_threads: u32,
    pub workgroup_bytes: u32,
    pub largest_buffer: u64,
    /// Of one kernel.
    pub most_buffers: u32,
    pub most_scalar_bytes: u32,
    pub has_subgroups: bool,
    pub has_f64: bool,
    pub has_i64: bool,
    /// The widths of float for which a kernel can ask to keep infinities, NaNs and the signs of zeros.
    pub exact_floats: Vec<u32>,
    /// The driver ends every loop of a thread once it has run this many iterations in all.
    pub loop_limit: Option<i64>,
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, format!("{:?}", self.class).to_lowercase())
    }
}

/// A kernel, as the driver takes it.
pub struct Code<'a> {
    pub name: &'a str,
    /// SPIR-V or PTX.
    pub bytes: &'a [u8],
    pub threads: u32,
    pub buffers: u32,
    pub scalar_bytes: u32,
}

/// A GPU's own number for a buffer or a kernel.
pub type Handle = usize;

#[derive(Clone, Copy)]
pub enum Argument {
    Buffer(Handle),
    Scalar { bits: u64, bytes: u32 },
}

/// Work runs in the order in which it is given, and may still be running when a method returns.
pub trait Gpu {
    fn info(&self) -> &Info;

    /// The contents are undefined.
    fn allocate(&mut self, bytes: usize) -> Result<Handle>;

    fn free(&mut self, buffer: Handle);

    fn upload(&mut self, buffer: Handle, bytes: &[u8]) -> Result;

    fn download(&mut self, buffer: Handle, bytes: &mut [u8]) -> Result;

    fn load(&mut self, code: &Code<'_>) -> Result<Handle>;

    /// No axis of the grid is empty.
    fn launch(&mut self, kernel: Handle, groups: [u32; 3], arguments: &[Argument]) -> Result;

    /// Waits, and returns how long kernels have run since the last call, by the device's own clock.
    /// Timing starts with the first call.
    fn take_kernel_time(&mut self) -> Result<Duration>;
}

impl Driver {
    /// There is at least one.
    pub fn devices(self) -> Result<Vec<Info>> {
        match self {
            Driver::Vulkan => vulkan::devices(),
            Driver::Cuda => cuda::devices(),
        }
    }

    /// `wanted` is a position in [`Driver::devices`] or part of a name. Without it, a real GPU is preferred.
    pub fn open(self, wanted: Option<&str>) -> Result<Box<dyn Gpu>> {
        match self {
            Driver::Vulkan => Ok(Box::new(vulkan::Vulkan::open(wanted)?)),
            Driver::Cuda => Ok(Box::new(cuda::Cuda::open(wanted)?)),
        }
    }
}

/// The position of the device that [`Driver::open`] takes.
pub fn choose(devices: &[Info], wanted: Option<&str>) -> Result<usize> {
    let fits = |&at: &usize| {
        wanted.is_none_or(|wanted| match wanted.parse::<usize>() {
            Ok(number) if number < devices.len() || wanted.len() == 1 => number == at,
            _ => devices[at].name.to_lowercase().contains(&wanted.to_lowercase()),
        })
    };
    (0..devices.len()).filter(fits).min_by_key(|&at| devices[at].class).ok_or_else(|| {
        let listed: Vec<_> = devices.iter().enumerate().map(|(at, device)| format!("{at}: {device}")).collect();
        format!("no device matches '{}'; this machine has {}", wanted.unwrap_or_default(), listed.join(", "))
    })
}

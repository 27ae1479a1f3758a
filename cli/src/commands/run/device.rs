//! The devices that can run a function.

use std::io::{self, Write};
use std::time::Duration;

use rilm_db::lower::{Cpu, GpuTarget, Options, kernel_code, lower_for_device};
use rilm_interp::{GpuDevice, HostMemory, Machine};
use rilm_ir::{Module, Op, Result};
use rilm_llvm::Program;
use rilm_passes::gpu::Kernel;
use rilm_runtime::Tensor;
use rilm_runtime::gpu::Driver;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(super) enum Device {
    /// Machine code for this processor, on all its cores
    #[default]
    Cpu,
    /// The reference evaluator: slow, and it reports undefined behaviour at the op that has it
    Interp,
    /// Compute shaders on a Vulkan device
    Vulkan,
    /// PTX on an NVIDIA GPU
    Cuda,
}

/// A device that is ready for a module.
pub(super) enum Opened {
    Cpu,
    Interp,
    Gpu(GpuTarget, GpuDevice),
}

impl Device {
    fn gpu(self) -> Option<(GpuTarget, Driver)> {
        match self {
            Device::Cpu | Device::Interp => None,
            Device::Vulkan => Some((GpuTarget::VULKAN, Driver::Vulkan)),
            Device::Cuda => Some((GpuTarget::Cuda, Driver::Cuda)),
        }
    }

    pub(super) fn is_gpu(self) -> bool {
        self.gpu().is_some()
    }

    /// `wanted` is the number or part of the name of a GPU.
    pub(super) fn open(self, wanted: Option<&str>) -> anyhow::Result<Opened> {
        Ok(match self.gpu() {
            Some((target, driver)) => {
                Opened::Gpu(target, GpuDevice::new(driver.open(wanted).map_err(anyhow::Error::msg)?))
            }
            None if self == Device::Cpu => Opened::Cpu,
            None => Opened::Interp,
        })
    }

    /// Lists the GPUs of this kind or, for a device that is none, of every kind.
    pub(super) fn list_gpus(self, out: &mut dyn Write) -> anyhow::Result<()> {
        let kinds = [Device::Vulkan, Device::Cuda].into_iter().filter(|&kind| kind == self || !self.is_gpu());
        for (target, driver) in kinds.filter_map(Device::gpu) {
            match driver.devices() {
                Ok(devices) => {
                    let preferred = rilm_runtime::gpu::choose(&devices, None).ok();
                    for (number, device) in devices.iter().enumerate() {
                        let mark = if preferred == Some(number) { ", the default" } else { "" };
                        writeln!(out, "{} {number}: {device}{mark}", target.name())?;
                    }
                }
                Err(message) if self.is_gpu() => anyhow::bail!(message),
                Err(message) => writeln!(out, "{}: {message}", target.name())?,
            }
        }
        Ok(())
    }
}

impl Opened {
    pub(super) fn lower(&self, module: &mut Module, options: &Options) -> Result {
        match self {
            Opened::Cpu => rilm_passes::cpu::lower_for_cpu(module, options, &Cpu::default()),
            Opened::Interp => rilm_passes::lower_for_evaluation(module),
            Opened::Gpu(target, device) => lower_for_device(module, options, *target, device.info()),
        }
    }

    /// Makes these functions of a module that [`Opened::lower`] has lowered ready to call.
    pub(super) fn load<'m>(self, module: &'m Module, functions: &[Op<'m>]) -> Result<Box<dyn Runner<'m> + 'm>> {
        Ok(match self {
            Opened::Cpu => Box::new(Program::compile(module, functions)?),
            Opened::Interp => Box::new(Evaluator(HostMemory::default())),
            Opened::Gpu(target, mut device) => {
                for kernel in Kernel::all(module) {
                    device.load(&kernel, &kernel_code(&kernel, target, device.info())?)?;
                }
                Box::new(Evaluator(device))
            }
        })
    }
}

pub(super) trait Runner<'m> {
    fn call(&mut self, function: Op<'m>, arguments: &mut [Tensor], out: &mut (dyn Write + Send))
    -> Result<Vec<Tensor>>;

    /// Calls the function for as long as `again`, which is told the time of each call, says so. Nothing is printed.
    fn repeat(&mut self, function: Op<'m>, arguments: &mut [Tensor], again: &mut dyn FnMut(Duration) -> bool)
    -> Result;
}

impl<'m> Runner<'m> for Program<'m> {
    fn call(
        &mut self,
        function: Op<'m>,
        arguments: &mut [Tensor],
        out: &mut (dyn Write + Send),
    ) -> Result<Vec<Tensor>> {
        Program::call(self, function, arguments, out)
    }

    fn repeat(
        &mut self,
        function: Op<'m>,
        arguments: &mut [Tensor],
        again: &mut dyn FnMut(Duration) -> bool,
    ) -> Result {
        while again(self.time(function, arguments, &mut io::sink())?) {}
        Ok(())
    }
}

/// The reference evaluator, with its buffers on this device.
struct Evaluator<D>(D);

impl<'m, D: rilm_interp::Device> Runner<'m> for Evaluator<D> {
    fn call(
        &mut self,
        function: Op<'m>,
        arguments: &mut [Tensor],
        out: &mut (dyn Write + Send),
    ) -> Result<Vec<Tensor>> {
        Machine::new(function.module(), &mut self.0, out).run(function, arguments)
    }

    fn repeat(
        &mut self,
        function: Op<'m>,
        arguments: &mut [Tensor],
        again: &mut dyn FnMut(Duration) -> bool,
    ) -> Result {
        let mut out = io::sink();
        let mut machine = Machine::new(function.module(), &mut self.0, &mut out);
        while again(machine.time(function, arguments)?) {}
        Ok(())
    }
}

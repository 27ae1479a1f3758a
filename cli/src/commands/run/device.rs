//! The devices that can run a function.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use rilm_db::lower::{Cpu, Options};
use rilm_interp::{HostMemory, Machine};
use rilm_ir::{Module, Op, Result};
use rilm_llvm::Program;
use rilm_runtime::Tensor;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Device {
    /// Machine code for this processor, on all its cores
    #[default]
    Cpu,
    /// The reference evaluator: slow, and it reports undefined behaviour at the op that has it
    Interp,
}

impl Device {
    pub fn lower(self, module: &mut Module, options: &Options) -> Result {
        match self {
            Device::Cpu => rilm_passes::cpu::lower_for_cpu(module, options, &Cpu::default()),
            Device::Interp => rilm_passes::lower_for_evaluation(module),
        }
    }

    /// Makes these functions of a module that [`Device::lower`] has lowered ready to call.
    pub fn load<'m>(self, module: &'m Module, functions: &[Op<'m>]) -> Result<Box<dyn Runner<'m> + 'm>> {
        Ok(match self {
            Device::Cpu => Box::new(Program::compile(module, functions)?),
            Device::Interp => Box::new(Evaluator(HostMemory::default())),
        })
    }
}

pub trait Runner<'m> {
    fn call(&mut self, function: Op<'m>, arguments: &[Tensor], out: &mut (dyn Write + Send)) -> Result<Vec<Tensor>>;

    /// Calls the function for as long as `again`, which is told the time of each call, says so. Nothing is printed.
    fn repeat(&mut self, function: Op<'m>, arguments: &[Tensor], again: &mut dyn FnMut(Duration) -> bool) -> Result;
}

impl<'m> Runner<'m> for Program<'m> {
    fn call(&mut self, function: Op<'m>, arguments: &[Tensor], out: &mut (dyn Write + Send)) -> Result<Vec<Tensor>> {
        Program::call(self, function, &mut arguments.to_vec(), out)
    }

    fn repeat(&mut self, function: Op<'m>, arguments: &[Tensor], again: &mut dyn FnMut(Duration) -> bool) -> Result {
        let mut arguments = arguments.to_vec();
        while again(self.time(function, &mut arguments, &mut io::sink())?) {}
        Ok(())
    }
}

/// The reference evaluator, with its buffers on this device.
struct Evaluator<D>(D);

impl<'m, D: rilm_interp::Device> Runner<'m> for Evaluator<D> {
    fn call(&mut self, function: Op<'m>, arguments: &[Tensor], out: &mut (dyn Write + Send)) -> Result<Vec<Tensor>> {
        Machine::new(function.module(), &mut self.0, out).run(function, arguments)
    }

    fn repeat(&mut self, function: Op<'m>, arguments: &[Tensor], again: &mut dyn FnMut(Duration) -> bool) -> Result {
        let mut out = io::sink();
        let mut machine = Machine::new(function.module(), &mut self.0, &mut out);
        loop {
            let start = Instant::now();
            machine.run(function, arguments)?;
            if !again(start.elapsed()) {
                return Ok(());
            }
        }
    }
}

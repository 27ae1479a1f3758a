//! LLVM's passes and code generator.

use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{self, CodeModel, FileType, InitializationConfig, RelocMode, TargetMachine, TargetTriple};
use rilm_ir::{Op, Result};
use rilm_passes::cpu::{Architecture, KERNEL, Target};

use crate::plan::Plan;

/// Kernels are vectorised and tiled already; they only need their addresses tidied.
const FOR_KERNELS: &str = "cgscc(inline),function(early-cse,simplifycfg,loop-mssa(licm),adce),globaldce";
/// Loops that the user wrote get the passes that matter most for scalar code.
const FOR_LOOPS: &str = "cgscc(inline),function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,\
    loop-mssa(licm,indvars),gvn,loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg),globaldce";

pub(crate) fn triple(architecture: Architecture) -> &'static str {
    match architecture {
        Architecture::X86_64 => "x86_64-unknown-linux-gnu",
        Architecture::AArch64 => "aarch64-unknown-linux-gnu",
    }
}

fn initialize() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // SAFETY: every use of LLVM starts with a `Machine`, and so here.
        unsafe { crate::constructors::run() };
        let config = InitializationConfig { asm_parser: false, disassembler: false, ..InitializationConfig::default() };
        targets::Target::initialize_x86(&config);
        targets::Target::initialize_aarch64(&config);
        targets::Target::initialize_nvptx(&config);
        // Without these, wide integers would need a support library.
        let options =
            [c"rilm", c"-expand-div-rem-bits=64", c"-expand-fp-convert-bits=64"].map(|option| option.as_ptr());
        // SAFETY: the options are C strings, and `Once` keeps other threads out of LLVM until they are set.
        unsafe {
            inkwell::llvm_sys::support::LLVMParseCommandLineOptions(
                options.len() as i32,
                options.as_ptr(),
                c"".as_ptr(),
            )
        };
    });
}

pub(crate) struct Machine(TargetMachine);

impl Machine {
    pub(crate) fn for_unit(plan: &Plan<'_>, unit: usize) -> Machine {
        let is_plain = plan.symbols_of(unit).any(|symbol| plan.is_tangled(symbol))
            && plan.symbols_of(unit).all(|symbol| symbol.attr(KERNEL).is_none());
        Machine::new(&plan.target, if is_plain { OptimizationLevel::None } else { OptimizationLevel::Default })
    }

    pub(crate) fn new(target: &Target, level: OptimizationLevel) -> Machine {
        let (cpu, features) = match target.cpu {
            Some(cpu) => (cpu.to_owned(), String::new()),
            None => {
                (TargetMachine::get_host_cpu_name().to_string(), TargetMachine::get_host_cpu_features().to_string())
            }
        };
        Machine::of(triple(target.architecture()), &cpu, &features, level)
    }

    /// The driver compiles this for any later GPU too.
    pub(crate) fn for_cuda() -> Machine {
        Machine::of("nvptx64-nvidia-cuda", "sm_70", "+ptx63", OptimizationLevel::Default)
    }

    fn of(triple: &str, cpu: &str, features: &str, level: OptimizationLevel) -> Machine {
        initialize();
        let triple = TargetTriple::create(triple);
        let machine = targets::Target::from_triple(&triple).ok().and_then(|backend| {
            backend.create_target_machine(&triple, cpu, features, level, RelocMode::PIC, CodeModel::Small)
        });
        Machine(machine.expect("LLVM has these back ends"))
    }

    pub(crate) fn adopt(&self, module: &Module<'_>) {
        module.set_triple(&self.0.get_triple());
        module.set_data_layout(&self.0.get_target_data().get_data_layout());
    }

    pub(crate) fn run_passes(&self, module: &Module<'_>, passes: &str) {
        module.run_passes(passes, &self.0, PassBuilderOptions::create()).expect("LLVM knows these passes");
    }

    /// One unit of the plan as optimised LLVM IR.
    pub(crate) fn unit<'c>(&self, context: &'c Context, plan: &Plan<'_>, unit: usize) -> Result<Module<'c>> {
        let module = crate::translate::translate(context, plan, unit)?;
        self.adopt(&module);
        if cfg!(debug_assertions)
            && let Err(fault) = module.verify()
        {
            panic!("the translation is not valid LLVM IR: {}", fault.to_string());
        }
        self.run_passes(&module, if plan.symbols_of(unit).any(has_users_loop) { FOR_LOOPS } else { FOR_KERNELS });
        Ok(module)
    }

    pub(crate) fn emit(&self, module: &Module<'_>, kind: FileType) -> Vec<u8> {
        self.0.write_to_memory_buffer(module, kind).expect("the back end writes this kind of file").as_slice().to_vec()
    }

    pub(crate) fn object(plan: &Plan<'_>, unit: usize) -> Result<Vec<u8>> {
        let (machine, context) = (Machine::for_unit(plan, unit), Context::create());
        let module = machine.unit(&context, plan, unit)?;
        Ok(machine.emit(&module, FileType::Object))
    }
}

fn has_users_loop(function: Op<'_>) -> bool {
    let is_loop = |op: Op<'_>| op.implements("LoopLikeOpInterface") || op.successors().len() > 0;
    function.attr(KERNEL).is_none() && function.any(is_loop)
}

/// Runs the jobs at the same time, and gives their results in order.
pub(crate) fn in_parallel<T: Send>(count: usize, job: impl Fn(usize) -> Result<T> + Sync + Send) -> Result<Vec<T>> {
    use rayon::prelude::*;
    if count == 1 {
        return Ok(vec![job(0)?]);
    }
    let results: Vec<_> =
        rilm_ir::limits::thread_pool().install(|| (0..count).into_par_iter().with_max_len(1).map(job).collect());
    results.into_iter().collect()
}

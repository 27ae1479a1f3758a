//! What a target cannot do with a function, found by building the function for it.

use rilm_ir::{Diagnostic, Module, Op};
use rilm_passes::gpu::first_env;
use rilm_syntax::Chunk;

use crate::lower::{Artifact, Cpu, CpuOutput, GpuOutput, GpuTarget, Options, build_for_cpu, build_for_gpu};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Cpu,
    Vulkan,
    Opencl,
    Cuda,
}

impl Target {
    pub fn gpu(self) -> Option<GpuTarget> {
        match self {
            Target::Cpu => None,
            Target::Vulkan => Some(GpuTarget::VULKAN),
            Target::Opencl => Some(GpuTarget::OPENCL),
            Target::Cuda => Some(GpuTarget::Cuda),
        }
    }

    /// The one that the module's `spirv.target_env` describes.
    pub fn stated_in(module: &Module) -> Option<Target> {
        let offers = first_env(module)?.offers;
        let is_opencl = offers.has_capability("Kernel") && !offers.has_capability("Shader");
        Some(if is_opencl { Target::Opencl } else { Target::Vulkan })
    }

    /// The first thing that stops the module from being built.
    fn obstacle(self, mut module: Module) -> Option<Box<Diagnostic>> {
        match self.gpu() {
            Some(gpu) => build_for_gpu(&mut module, &Options::default(), gpu, GpuOutput::Binary).err(),
            None => build_for_cpu(
                &mut module,
                &Options::default(),
                &Cpu::new(None, None).ok()?,
                CpuOutput::Compiled(Artifact::LlvmIr),
            )
            .err(),
        }
    }
}

/// The functions of a chunk that can be built, those in inner modules included.
pub fn functions(chunk: &Chunk) -> Vec<Op<'_>> {
    fn collect<'m>(op: Op<'m>, found: &mut Vec<Op<'m>>) {
        match op.name() {
            "builtin.module" => op.children().for_each(|child| collect(child, found)),
            "func.func" if op.body().is_some() && op.symbol_name().is_some() => found.push(op),
            _ => {}
        }
    }
    let mut found = Vec::new();
    collect(chunk.module().root(), &mut found);
    found
}

/// The targets to build a function for: those named, and the one that a `spirv.target_env` around it describes.
pub fn targets_of(function: Op<'_>, extracted: &Module, named: &[Target]) -> Vec<Target> {
    let stated = has_target_env(function).then(|| Target::stated_in(extracted)).flatten();
    named.iter().copied().chain(stated.filter(|stated| !named.contains(stated))).collect()
}

/// For each valid function of the file and each of its targets, the first thing that stops it from being built.
pub fn target_warnings(db: &dyn salsa::Database, file: crate::File, named: &[Target]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for part in &crate::analysis(db, file).parts {
        for function in
            functions(&part.chunk).into_iter().filter(|&function| !named.is_empty() || has_target_env(function))
        {
            let Ok(module) = crate::lower::extract(&part.chunk, function) else { continue };
            let found = own_obstacles(&module, function.place().whole, &targets_of(function, &module, named));
            warnings.extend(found.into_iter().map(|found| crate::report::moved(found, part.offset)));
        }
    }
    warnings
}

/// As warnings, and only those within the function's span: a fault in one that it calls is reported there.
pub fn own_obstacles(extracted: &Module, function: rilm_ir::Span, targets: &[Target]) -> Vec<Diagnostic> {
    let all = targets.iter().filter_map(|target| target.obstacle(extracted.clone()));
    all.filter(|found| function.covers(found.span)).map(|found| *found.warning()).collect()
}

pub fn has_target_env(function: Op<'_>) -> bool {
    std::iter::once(function).chain(function.ancestors()).any(|op| op.attr("spirv.target_env").is_some())
}

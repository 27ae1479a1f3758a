//! From a file to the code of each target. The command line and the server's side view both go through here.

use rilm_ir::{Diagnostic, Module, Op, OpId, Result};
pub use rilm_llvm::Artifact;
pub use rilm_passes::Options;
pub use rilm_passes::cpu::Target as Cpu;
use rilm_passes::symbols::needed_symbols;
use rilm_syntax::{Chunk, PrintOptions, print_module};

pub use crate::gpu::{GpuBuild, GpuOutput, GpuTarget, build_for_gpu, kernel_code, lower_for_device};
use crate::{File, analysis, diagnostics};

/// The file as one verified module to lower, or its errors.
pub fn verified_module(db: &dyn salsa::Database, file: File) -> std::result::Result<Module, Vec<Diagnostic>> {
    let errors =
        |all: &[Diagnostic]| match all.iter().filter(|diagnostic| diagnostic.is_error()).cloned().collect::<Vec<_>>() {
            errors if errors.is_empty() => Ok(()),
            errors => Err(errors),
        };
    errors(diagnostics(db, file))?;
    if let [part] = &analysis(db, file).parts[..] {
        return errors(part.chunk.diagnostics()).map(|()| part.chunk.module().clone());
    }
    // As to mlir-opt without -split-input-file, the marks between chunks are mere comments.
    let whole = Chunk::new(file.project(db).registry(db), file.source(db).clone(), rilm_syntax::Options::RECOVERING);
    errors(whole.diagnostics()).map(|()| whole.into_module())
}

/// A module of its own with one function of a chunk and all that it needs, or the first error in those.
pub fn extract<'c>(chunk: &'c Chunk, function: Op<'c>) -> std::result::Result<Module, &'c Diagnostic> {
    let (source, mut needed) = (chunk.module(), needed_symbols(&[function]));
    let is_needed = |found: &&Diagnostic| needed.iter().any(|op| op.place().whole.touches(found.span.start));
    if let Some(error) = chunk.diagnostics().iter().filter(|found| found.is_error()).find(is_needed) {
        return Err(error);
    }
    let mut module = Module::new(source.catalog());
    let (region, block) = module.create_body(&[]);
    needed.sort_by_key(|op| op.span());
    for op in needed {
        let copy = module.copy_op(Some(source), op.id(), &mut Default::default());
        module.insert(rilm_ir::InsertPoint::End(block), copy);
    }
    let root = function.parent().unwrap_or(source.root());
    let root = module.create_op(rilm_ir::NewOp {
        def: root.def(),
        operands: &[],
        result_types: &[],
        attrs: root.attrs(),
        regions: &[region],
        successors: &[],
        place: root.place(),
        location: None,
    });
    module.set_attr(root, "spirv.target_env", function.ancestors().find_map(|op| op.attr("spirv.target_env")).cloned());
    module.set_root(root);
    module.resources = source.resources.clone();
    Ok(module)
}

/// Drops the functions and globals that these functions do not need, so that nothing in them can stop the lowering.
pub fn keep_only(module: &mut Module, functions: &[OpId]) {
    let roots: Vec<_> = functions.iter().map(|&function| module.op(function)).collect();
    let needed: std::collections::HashSet<_> = needed_symbols(&roots).into_iter().map(Op::id).collect();
    let is_spare = |op: Op<'_>| (op.is("func.func") || op.is("memref.global")) && !needed.contains(&op.id());
    rilm_passes::rewrite::find_ops(module, is_spare).into_iter().for_each(|op| module.erase(op));
}

/// What is made for a CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CpuOutput {
    /// The loops and vectors that LLVM is given.
    Mlir,
    Compiled(Artifact),
}

/// Leaves the module lowered, as [`rilm_llvm::c_header`] needs it.
pub fn build_for_cpu(module: &mut Module, options: &Options, cpu: &Cpu, output: CpuOutput) -> Result<Vec<u8>> {
    rilm_passes::cpu::lower_for_cpu(module, options, cpu)?;
    match output {
        CpuOutput::Mlir => Ok(module_text(module)),
        CpuOutput::Compiled(artifact) => {
            rilm_passes::cpu::checks_to_assertions(module)?;
            rilm_llvm::build(module, cpu, artifact)
        }
    }
}

pub(crate) fn module_text(module: &Module) -> Vec<u8> {
    let mut text = Vec::new();
    print_module(module, &PrintOptions::default(), &mut text).expect("a vector takes any bytes");
    text
}

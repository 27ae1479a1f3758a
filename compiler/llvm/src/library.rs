//! What `rilm build` writes.

use std::process::Command;

use inkwell::attributes::AttributeLoc;
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Linkage;
use inkwell::targets::FileType;
use inkwell::values::BasicValue;
use inkwell::{GlobalVisibility, OptimizationLevel};
use itertools::Itertools;
use rilm_ir::{Code, Module, Result};
use rilm_passes::cpu::{Architecture, TENSOR_ARGUMENTS, THREADED, Target};

use crate::machine::{Machine, in_parallel};
use crate::plan::{Plan, c_name, public_functions};
use crate::translate::{Flavor, deferred_splat};

const SUPPORT_BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rilm_runtime.bc"));
const SUPPORT_OBJECT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rilm_runtime.o"));
/// A version script for the linker.
const EXPORTS: &str = "{ global: _mlir_ciface_*; local: *; };";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Artifact {
    Object,
    SharedLibrary,
    Assembly,
    LlvmIr,
}

/// The bytes of a file that exports `_mlir_ciface_NAME` for each public function.
pub fn build(module: &Module, target: &Target, artifact: Artifact) -> Result<Vec<u8>> {
    let entries = public_functions(module);
    if let Some(&twin) = entries.iter().duplicates_by(|&&function| c_name(function)).next() {
        return Err(twin.plain_error(format!("two public functions would be exported as '{}'", c_name(twin))));
    }
    let plan = Plan::new(entries, *target, Flavor::Library, artifact == Artifact::SharedLibrary);
    let support = Support::needed_by(&plan);
    if artifact == Artifact::SharedLibrary {
        let mut objects = in_parallel(plan.units.len(), |unit| Machine::object(&plan, unit))?;
        objects.extend(support.map(|support| support.object(target)));
        return link(&objects, target.architecture())
            .map_err(|fault| module.root().plain_error(fault.to_string()).with_code(Code::Link));
    }
    let (machine, context) = (Machine::for_unit(&plan, 0), Context::create());
    let code = machine.unit(&context, &plan, 0)?;
    if let Some(support) = support {
        code.link_in_module(support.load(&context, &machine)).expect("the support has names of its own");
    }
    Ok(match artifact {
        Artifact::LlvmIr => code.print_to_string().to_bytes().to_vec(),
        Artifact::Assembly => machine.emit(&code, FileType::Assembly),
        _ => machine.emit(&code, FileType::Object),
    })
}

/// The part of [`rilm_runtime::embedded`] that a library carries.
#[derive(Clone, Copy)]
struct Support {
    has_threads: bool,
    has_splats: bool,
    /// The library is for another architecture than rilm's own.
    is_foreign: bool,
}

impl Support {
    fn needed_by(plan: &Plan<'_>) -> Option<Support> {
        let has_threads = plan.symbols.iter().any(|symbol| symbol.any(|op| op.attr(THREADED).is_some()));
        let has_splats = plan.symbols.iter().any(|&symbol| deferred_splat(symbol).is_some());
        let takes_tensors = plan.entries.iter().any(|entry| entry.attr(TENSOR_ARGUMENTS).is_some());
        (has_threads || has_splats || takes_tensors).then_some(Support {
            has_threads,
            has_splats,
            is_foreign: plan.target.architecture() != Target::default().architecture(),
        })
    }

    fn object(self, target: &Target) -> Vec<u8> {
        if !self.is_foreign {
            return SUPPORT_OBJECT.to_vec();
        }
        let (machine, context) = (Machine::new(target, OptimizationLevel::Default), Context::create());
        machine.emit(&self.load(&context, &machine), FileType::Object)
    }

    fn load<'c>(self, context: &'c Context, machine: &Machine) -> inkwell::module::Module<'c> {
        let bitcode = MemoryBuffer::create_from_memory_range(SUPPORT_BITCODE, "support");
        let module =
            inkwell::module::Module::parse_bitcode_from_buffer(&bitcode, context).expect("LLVM reads rustc's bitcode");
        machine.adopt(&module);
        for function in module.get_functions().filter(|function| function.count_basic_blocks() > 0) {
            function.remove_string_attribute(AttributeLoc::Function, "target-cpu");
            function.remove_string_attribute(AttributeLoc::Function, "target-features");
            function.set_linkage(Linkage::Internal);
        }
        if self.is_foreign {
            // The hint in a spin loop is an instruction of the processor that rustc compiled for.
            for hint in
                ["llvm.x86.sse2.pause", "llvm.aarch64.isb"].into_iter().filter_map(|name| module.get_function(name))
            {
                while let Some(call) = hint.as_global_value().as_pointer_value().get_first_use() {
                    call.get_user().into_instruction_value().erase_from_basic_block();
                }
            }
        }
        let wanted = [
            Some("rilm_gather"),
            self.has_threads.then_some("rilm_parallel_for"),
            self.has_splats.then_some("rilm_splat"),
        ];
        for entry in wanted.into_iter().flatten().filter_map(|name| module.get_function(name)) {
            // Objects that are linked into one program then share one pool.
            entry.set_linkage(Linkage::WeakODR);
            entry.as_global_value().set_visibility(GlobalVisibility::Hidden);
        }
        for global in module.get_globals().collect_vec() {
            match global.get_linkage() {
                Linkage::Appending if self.has_threads => {}
                // SAFETY: nothing refers to the list that keeps the pool's finaliser.
                Linkage::Appending => unsafe { global.delete() },
                _ => global.set_linkage(Linkage::Internal),
            }
        }
        machine.run_passes(&module, "globaldce");
        module
    }
}

/// Calls the system's linker directly, since a compiler's driver would take as long again.
fn link(objects: &[Vec<u8>], architecture: Architecture) -> std::io::Result<Vec<u8>> {
    let linker = match architecture {
        _ if architecture == Target::default().architecture() => "ld",
        Architecture::X86_64 => "x86_64-linux-gnu-ld",
        Architecture::AArch64 => "aarch64-linux-gnu-ld",
    };
    let folder = tempfile::tempdir()?;
    let mut command = Command::new(linker);
    command.current_dir(folder.path()).args([
        "-shared",
        "--eh-frame-hdr",
        "-z",
        "noexecstack",
        "-z",
        "relro",
        "-o",
        "library.so",
    ]);
    std::fs::write(folder.path().join("exports"), EXPORTS)?;
    command.args(["--version-script", "exports"]);
    for (index, object) in objects.iter().enumerate() {
        let name = format!("unit{index}.o");
        std::fs::write(folder.path().join(&name), object)?;
        command.arg(name);
    }
    let explain = |fault: &dyn std::fmt::Display| {
        std::io::Error::other(format!("cannot link with '{linker}', of binutils: {fault}"))
    };
    let output = command.args(["--as-needed", "-lm", "-lc"]).output().map_err(|fault| explain(&fault))?;
    if !output.status.success() {
        return Err(explain(&String::from_utf8_lossy(&output.stderr).trim_end()));
    }
    std::fs::read(folder.path().join("library.so"))
}

//! What MLIR's dialects define outside ODS.

mod acc;
pub mod affine;
mod amdgpu;
mod amx;
mod arith;
mod arm_sme;
mod asynchronous;
mod bufferization;
mod builtin;
mod cf;
mod complex;
mod dlti;
mod emitc;
mod func;
mod gpu;
mod index;
mod irdl;
pub mod linalg;
mod linalg_ext;
mod llvm;
pub mod memref;
mod ml_program;
mod nvgpu;
mod nvvm;
mod older;
mod omp;
mod pdl;
mod ptr;
pub mod quant;
mod rocdl;
mod scf;
mod shape;
pub mod shaped;
mod shard;
pub mod shared;
mod smt;
pub mod sparse_tensor;
pub mod spirv;
mod tensor;
mod tosa;
mod transform;
mod vector;
mod wasmssa;
mod x86vector;
mod xegpu;
mod xevm;

use std::sync::LazyLock;

use rilm_ods::Library;
use rilm_syntax::{Builtins, Hooks, Registry};

/// The dialects that MLIR ships, and our own.
pub fn builtins() -> Builtins {
    static LIBRARY: LazyLock<Library> =
        LazyLock::new(|| Library::new(include_bytes!(concat!(env!("OUT_DIR"), "/builtin.ods"))));
    Builtins { library: *LIBRARY, register, register_shared: shared::register, older: older::spelling }
}

/// The folder that holds LLVM's `bin` and `include`, with which a project's own dialects are imported.
pub fn llvm_prefix() -> std::path::PathBuf {
    std::env::var_os("RILM_LLVM_PREFIX").unwrap_or_else(|| env!("RILM_BUILT_WITH_LLVM").into()).into()
}

/// The registry of a file that has no dialects of its own.
pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<&Registry> = LazyLock::new(|| Registry::new(builtins(), &[]));
    &REGISTRY
}

/// Adds the hooks of a dialect, when it is first used.
fn register(dialect: &str, hooks: &mut Hooks) {
    match dialect {
        "affine" => affine::register(hooks),
        "bufferization" => bufferization::register(hooks),
        "linalg" => linalg::register(hooks),
        "memref" => memref::register(hooks),
        "sparse_tensor" => sparse_tensor::register(hooks),
        "spirv" => spirv::register(hooks),
        "amx" => amx::register(hooks),
        "arm_sme" => arm_sme::register(hooks),
        "dlti" => dlti::register(hooks),
        "llvm" => llvm::register(hooks),
        "ptr" => ptr::register(hooks),
        "x86vector" => x86vector::register(hooks),
        "tensor" => tensor::register(hooks),
        "vector" => vector::register(hooks),
        "amdgpu" => amdgpu::register(hooks),
        "nvvm" => nvvm::register(hooks),
        "nvgpu" => nvgpu::register(hooks),
        "rocdl" => rocdl::register(hooks),
        "xegpu" => xegpu::register(hooks),
        "xevm" => xevm::register(hooks),
        "arith" => arith::register(hooks),
        "builtin" => builtin::register(hooks),
        "cf" => cf::register(hooks),
        "complex" => complex::register(hooks),
        "func" => func::register(hooks),
        "gpu" => gpu::register(hooks),
        "index" => index::register(hooks),
        "linalg_ext" => linalg_ext::register(hooks),
        "quant" => quant::register(hooks),
        "scf" => scf::register(hooks),
        "tosa" => tosa::register(hooks),
        "emitc" => emitc::register(hooks),
        "pdl" => pdl::register(hooks),
        "pdl_interp" => pdl::interp::register(hooks),
        "smt" => smt::register(hooks),
        "transform" => transform::register(hooks),
        "acc" => acc::register(hooks),
        "async" => asynchronous::register(hooks),
        "irdl" => irdl::register(hooks),
        "ml_program" => ml_program::register(hooks),
        "omp" => omp::register(hooks),
        "shape" => shape::register(hooks),
        "shard" => shard::register(hooks),
        "wasmssa" => wasmssa::register(hooks),
        _ => {}
    }
}

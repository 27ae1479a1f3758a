//! The LLVM back end: for a CPU, LLVM IR, objects, shared libraries and a JIT; for CUDA, PTX.
//!
//! Every function here but [`ptx`] takes a module that [`rilm_passes::cpu::lower_for_cpu`] has lowered.

mod constructors;
mod header;
mod jit;
mod library;
mod machine;
mod plan;
mod ptx;
mod translate;

use rilm_ir::{Attr, Op};

pub use header::c_header;
pub use jit::Program;
pub use library::{Artifact, build};
pub use ptx::ptx;

/// What generated code means when it stops at this op.
fn failure_message(op: Op<'_>) -> String {
    match op.name() {
        "cf.assert" => format!("assertion failed: {}", op.attr("msg").and_then(Attr::as_str).unwrap_or_default()),
        "ub.unreachable" => "reached code that is marked unreachable".to_owned(),
        "func.call" | "func.call_indirect" => "the stack has run out: calls nest too deeply".to_owned(),
        "memref.alloca" => {
            let limit = translate::LARGEST_ALLOCA >> 20;
            format!("cannot allocate a buffer on the stack: its size is negative, or over the limit of {limit} MiB")
        }
        _ => "cannot allocate a buffer: its size is negative, or memory has run out".to_owned(),
    }
}

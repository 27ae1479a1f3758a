//! Transformations from IR to IR.
//!
//! A pass is a plain function on a verified module, and leaves it valid. It works on what [`rilm_ir::Module::root`]
//! holds. [`PASSES`] names each pass for `rilm opt`, and [`lower_to_buffers`] is the part of the lowering that all
//! back ends share.

mod affine;
mod bufferize;
mod build;
mod canonical;
mod carried;
pub mod cpu;
mod forall;
mod fusion;
pub mod gpu;
mod inline;
mod linalg;
mod linalg_ext;
mod lower;
pub mod math;
mod nest;
mod pipeline;
pub mod rewrite;
pub mod scalar;
mod size;
mod size_checks;
pub mod sparse;
pub mod symbols;
mod table;
mod tensor;
mod testing;
mod tosa;

pub use lower::{Options, lower_for_evaluation, lower_to_buffers};
pub use pipeline::{Arguments, Moment, OptionKind, Pass, PassOption, Pipeline, PipelineError};
pub use table::PASSES;

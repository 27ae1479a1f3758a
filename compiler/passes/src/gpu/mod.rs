//! Lowering for GPUs.

mod math_to_spirv;

pub use math_to_spirv::{InstructionSet, convert_math_to_spirv, spirv_instructions};

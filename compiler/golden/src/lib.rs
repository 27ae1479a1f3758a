//! Golden tests: FileCheck, expected diagnostics and RUN lines.
//!
//! This crate works on text alone and knows nothing of the IR.

pub mod expected;
pub mod filecheck;
mod posix;

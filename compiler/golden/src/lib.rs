//! Golden tests: FileCheck, expected diagnostics and RUN lines.
//!
//! This crate works on text alone and knows nothing of the IR. Lines count from 1, and ranges are in bytes.

pub mod assist;
mod edit;
pub mod expected;
pub mod filecheck;
mod lit;
mod posix;
pub mod runner;
mod update;

pub use edit::Edit;

/// Text pasted from a web page has it for a space.
const NO_BREAK_SPACE: char = '\u{A0}';

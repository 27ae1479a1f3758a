//! Ops, types, attributes and enums as their TableGen (ODS) definitions describe them.
//!
//! The importer turns `llvm-tblgen --dump-json` into bytes, at build time for the built-in dialects and at run time
//! for a project's own. A [`Library`] reads those bytes one definition at a time.
//!
//! This crate depends on no other part of rilm, so that the build script that calls it seldom runs again.

pub mod format;
pub mod import;
mod library;
pub mod predicate;
mod records;
mod shared;
pub mod spec;
pub mod traits;

pub use library::{Definitions, Library};
pub use shared::Shared;
pub use spec::*;

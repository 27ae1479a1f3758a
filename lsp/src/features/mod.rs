//! One module a feature: plain functions from a document or a cursor to the protocol's types.

pub mod calls;
mod check_variables;
pub mod commands;
pub mod completion;
pub mod diagnostics;
pub mod fixes;
pub mod formatting;
pub mod hints;
pub mod hover;
pub mod links;
pub mod lowering;
pub mod navigation;
mod op_facts;
pub mod op_page;
pub mod ranges;
pub mod rename;
pub mod signature;
mod snippet;
mod sparse;
pub mod symbols;
pub mod target_warnings;
pub mod tokens;

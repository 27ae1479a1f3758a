//! One module a feature: plain functions from a document or a cursor to the protocol's types.

pub(crate) mod calls;
mod check_variables;
pub(crate) mod commands;
pub(crate) mod completion;
pub(crate) mod diagnostics;
pub(crate) mod fixes;
pub(crate) mod formatting;
pub(crate) mod hints;
pub(crate) mod hover;
pub(crate) mod links;
pub(crate) mod lowering;
pub(crate) mod navigation;
mod op_facts;
pub(crate) mod op_page;
pub(crate) mod ranges;
pub(crate) mod rename;
pub(crate) mod signature;
mod snippet;
mod sparse;
pub(crate) mod symbols;
pub(crate) mod target_warnings;
pub(crate) mod tokens;

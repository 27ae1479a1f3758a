//! MLIR text: parser, name linker and printer.
//!
//! Reading has two steps. The parser makes ops whose operands are still names, so what it makes of an op depends on
//! little but the op's own text, and can be kept across edits. The linker then resolves names in one linear pass.
//! Neither fails: both return IR and diagnostics.

mod aliases;
mod chunk;
pub mod format;
mod hooks;
mod layout;
pub mod lexer;
mod link;
mod notices;
mod parse;
mod print;
mod registry;
mod source;
mod tables;

pub use aliases::Alias;
pub use chunk::{Chunk, Options};
pub use hooks::{Hooks, InterfaceHooks, Namer, OpEntry, ParamEntry, ParseOp, ParseParams, PrintOp, PrintParams};
pub use layout::layout;
pub use lexer::{Token, TokenKind};
pub use notices::{Notice, NoticeKind, upgrade};
pub use parse::{
    Argument, Delimiter, Expected, OpState, Operand, Parser, Rewrite, Site, Spelling, parse_attr, parse_type,
};
pub use print::{PrintOptions, Printer, RegionStyle, file_location, print_module};
pub use registry::{Builtins, Registry, Support};
pub use rilm_ir::print::{AttrPrinter, Print};
pub use source::{Position, Source, utf16_length};
pub use tables::Name;

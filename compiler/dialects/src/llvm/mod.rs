//! The `llvm` dialect.

mod aggregate;
mod arithmetic;
mod attributes;
mod call;
mod call_syntax;
mod constant;
mod control;
mod debug_info;
mod function;
mod global;
mod keywords;
mod memory;
mod parameters;
mod structure;
mod symbols;
mod type_syntax;
pub(crate) mod types;

use rilm_syntax::Hooks;

pub(crate) use memory::{fits_atomic_access, part_at, register_alias_analysis, verify_ordering};
pub(crate) use type_syntax::parse_inner;

const FUNCTION: &str = "llvm.func";
const GLOBAL: &str = "llvm.mlir.global";
const ALIAS: &str = "llvm.mlir.alias";
const IFUNC: &str = "llvm.mlir.ifunc";
const ADDRESS_OF: &str = "llvm.mlir.addressof";

pub(crate) fn register(hooks: &mut Hooks) {
    aggregate::register(hooks);
    arithmetic::register(hooks);
    attributes::register(hooks);
    call::register(hooks);
    call_syntax::register(hooks);
    constant::register(hooks);
    control::register(hooks);
    debug_info::register(hooks);
    function::register(hooks);
    global::register(hooks);
    memory::register(hooks);
    parameters::register(hooks);
    structure::register(hooks);
    symbols::register(hooks);
    type_syntax::register(hooks);
    types::register(hooks);
}

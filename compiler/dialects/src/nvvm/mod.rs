//! The `nvvm` dialect.

mod attributes;
mod convert;
mod memory;
mod mma;
mod mma_syntax;
mod sync;
mod tensor_core;
mod wmma;

use rilm_ir::{Attr, Op, Type};
use rilm_syntax::Hooks;

use crate::llvm::types::{address_space, members};
pub(crate) use attributes::verify_module;

/// The numbers of address spaces.
const GENERIC: i64 = 0;
const GLOBAL: i64 = 1;
const SHARED: i64 = 3;
const CONSTANT: i64 = 4;
const LOCAL: i64 = 5;
const TENSOR: i64 = 6;
const CLUSTER: i64 = 7;

pub(crate) fn register(hooks: &mut Hooks) {
    attributes::register(hooks);
    convert::register(hooks);
    memory::register(hooks);
    mma::register(hooks);
    mma_syntax::register(hooks);
    sync::register(hooks);
    tensor_core::register(hooks);
    wmma::register(hooks);
}

/// The keyword of an enum attribute; empty if it is absent.
fn case(op: Op<'_>, name: &str) -> &'static str {
    op.enum_attr(name).unwrap_or_default()
}

/// Whether the op has this optional operand or result, or this attribute and it is not false.
fn has(op: Op<'_>, name: &str) -> bool {
    !op.values(name).is_empty() || op.attr(name).is_some_and(|attr| attr.as_bool() != Some(false))
}

/// The address space of an operand, if it is a pointer.
fn space(op: Op<'_>, name: &str) -> Option<i64> {
    address_space(op.type_of(name))
}

/// `m`, `n` and `k` of the op's shape, or of the op itself; 0 for one that it lacks.
fn sizes(op: Op<'_>) -> [i64; 3] {
    let shape = op.attr("shape").and_then(Attr::instance);
    ["m", "n", "k"]
        .map(|name| shape.map_or(op.attr(name), |shape| shape.param(name)).and_then(Attr::as_int).unwrap_or(0))
}

fn half_pair() -> Type {
    Type::vector(&[2], Type::f16())
}

/// Some registers of one type.
#[derive(Clone, Copy)]
struct Registers(i64, Type);

impl Registers {
    fn are(self, types: impl IntoIterator<Item = Type>) -> bool {
        types.into_iter().eq((0..self.0).map(|_| self.1))
    }

    fn make_up(self, structure: Type) -> bool {
        members(structure).is_some_and(|members| self.are(members))
    }
}

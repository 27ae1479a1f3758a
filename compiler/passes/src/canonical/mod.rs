//! Folding, dead code removal and common subexpression elimination.
//!
//! Each dialect's module has a `fold`, which only reads and names what the op's results are equal to, and may have a
//! `rewrite`, which makes new ops. The driver visits ops in the order that MLIR's does, so constants end up in the
//! same places.

mod affine;
mod arith;
mod blocks;
mod branches;
mod complex;
mod constants;
mod cse;
mod driver;
mod effects;
mod loops;
mod shaped;
mod slices;
mod tosa;
mod vector;

use rilm_ir::{Attr, Builder, Op, OpId, Value, ValueId};

pub(crate) use self::cse::eliminate_common_subexpressions;
pub(crate) use self::driver::{OPTIONS as CANONICALIZE_OPTIONS, canonicalize};

/// What a result is known to be.
#[derive(Clone)]
enum Folded {
    Value(ValueId),
    Constant(Attr),
}

impl From<Value<'_>> for Folded {
    fn from(value: Value<'_>) -> Folded {
        Folded::Value(value.id())
    }
}

impl From<Attr> for Folded {
    fn from(constant: Attr) -> Folded {
        Folded::Constant(constant)
    }
}

enum Rewrite {
    /// These values take the place of the results, and the op goes.
    Replace(Vec<ValueId>),
    /// The op stays, and has changed.
    InPlace,
}

impl From<ValueId> for Rewrite {
    fn from(value: ValueId) -> Rewrite {
        Rewrite::Replace(vec![value])
    }
}

fn fold(op: Op<'_>) -> Option<Vec<Folded>> {
    let single = match op.def().dialect() {
        _ if op.results().len() != 1 => None,
        "arith" | "index" => arith::fold(op),
        "complex" => complex::fold(op),
        "builtin" => fold_conversion(op),
        "affine" => affine::fold(op),
        "tensor" | "memref" => shaped::fold(op),
        "tosa" => tosa::fold(op),
        "vector" => vector::fold(op),
        _ => None,
    };
    let fits = |folded: &Folded| match folded {
        Folded::Value(value) => op.module().ty(*value) == op.result(0).ty() && *value != op.result(0).id(),
        Folded::Constant(_) => true,
    };
    single.filter(fits).map(|folded| vec![folded]).or_else(|| constants::evaluate(op))
}

/// An `unrealized_conversion_cast` that changes nothing, or that undoes another.
fn fold_conversion(op: Op<'_>) -> Option<Folded> {
    let only_operand = |op: Op<'_>| (op.operands().len() == 1 && op.results().len() == 1).then(|| op.operand(0).id());
    let mut candidates = std::iter::once(only_operand(op)?).chain(source(op, op.name()).and_then(only_operand));
    candidates.find(|&value| op.module().ty(value) == op.result(0).ty()).map(Folded::Value)
}

fn rewrite(b: &mut Builder<'_>, op: OpId) -> Option<Rewrite> {
    match b.module.op(op).def().dialect() {
        "arith" => arith::rewrite(b, op),
        "affine" => affine::rewrite(b, op),
        "cf" => blocks::rewrite(b, op),
        "scf" => branches::rewrite(b, op).or_else(|| loops::rewrite(b, op)),
        "tensor" | "memref" | "tosa" | "vector" => shaped::rewrite(b, op).or_else(|| slices::rewrite(b, op)),
        _ => None,
    }
}

/// The op that defines the first operand, if it has this name.
fn source<'m>(op: Op<'m>, name: &str) -> Option<Op<'m>> {
    crate::rewrite::defined_by(op.operands().first()?, name)
}

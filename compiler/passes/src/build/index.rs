//! Arithmetic on indices, which makes no op where the answer is known.

pub(crate) use rilm_dialects::shaped::Index;
use rilm_ir::{AffineExpr, AffineOp, Attr, Builder, Type, ValueId};

use super::{binary, constant};

/// The index as a value.
pub(crate) fn index(b: &mut Builder<'_>, index: impl Into<Index>) -> ValueId {
    match index.into() {
        Index::Const(value) => constant(b, Attr::int(value, Type::index())),
        Index::Value(value) => value,
    }
}

pub(crate) fn index_values(b: &mut Builder<'_>, indices: &[Index]) -> Vec<ValueId> {
    indices.iter().map(|&each| index(b, each)).collect()
}

/// `known` gives the answer wherever no op is needed.
fn fold_or_make(
    b: &mut Builder<'_>,
    name: &str,
    (x, y): (Index, Index),
    known: impl FnOnce(Index, Index) -> Option<Index>,
) -> Index {
    known(x.folded(b.module), y.folded(b.module)).unwrap_or_else(|| {
        let (x, y) = (index(b, x), index(b, y));
        Index::Value(binary(b, name, x, y))
    })
}

fn of_constants(x: Index, y: Index, operation: impl FnOnce(i64, i64) -> Option<i64>) -> Option<Index> {
    operation(x.as_const()?, y.as_const()?).map(Index::Const)
}

pub(crate) fn add(b: &mut Builder<'_>, x: impl Into<Index>, y: impl Into<Index>) -> Index {
    fold_or_make(b, "arith.addi", (x.into(), y.into()), |x, y| match (x, y) {
        (Index::Const(0), other) | (other, Index::Const(0)) => Some(other),
        _ => of_constants(x, y, i64::checked_add),
    })
}

pub(crate) fn sub(b: &mut Builder<'_>, x: impl Into<Index>, y: impl Into<Index>) -> Index {
    fold_or_make(b, "arith.subi", (x.into(), y.into()), |x, y| match y {
        Index::Const(0) => Some(x),
        _ if x == y => Some(Index::Const(0)),
        _ => of_constants(x, y, i64::checked_sub),
    })
}

pub(crate) fn mul(b: &mut Builder<'_>, x: impl Into<Index>, y: impl Into<Index>) -> Index {
    fold_or_make(b, "arith.muli", (x.into(), y.into()), |x, y| match (x, y) {
        (Index::Const(0), _) | (_, Index::Const(0)) => Some(Index::Const(0)),
        (Index::Const(1), other) | (other, Index::Const(1)) => Some(other),
        _ => of_constants(x, y, i64::checked_mul),
    })
}

/// `x * factor + y`.
pub(crate) fn mul_add(
    b: &mut Builder<'_>,
    x: impl Into<Index>,
    factor: impl Into<Index>,
    y: impl Into<Index>,
) -> Index {
    let product = mul(b, x, factor);
    add(b, product, y)
}

fn quotient(
    b: &mut Builder<'_>,
    name: &str,
    operands: (Index, Index),
    operation: fn(i64, i64) -> Option<i64>,
) -> Index {
    fold_or_make(b, name, operands, |x, y| if y == Index::Const(1) { Some(x) } else { of_constants(x, y, operation) })
}

/// Rounds toward zero.
pub(crate) fn div(b: &mut Builder<'_>, x: impl Into<Index>, y: impl Into<Index>) -> Index {
    quotient(b, "arith.divsi", (x.into(), y.into()), i64::checked_div)
}

pub(crate) fn ceil_div(b: &mut Builder<'_>, x: impl Into<Index>, y: impl Into<Index>) -> Index {
    quotient(b, "arith.ceildivsi", (x.into(), y.into()), |x, y| AffineOp::CeilDiv.evaluate(x, y))
}

fn floor_div(b: &mut Builder<'_>, x: Index, y: Index) -> Index {
    quotient(b, "arith.floordivsi", (x, y), |x, y| AffineOp::FloorDiv.evaluate(x, y))
}

/// What [`div`] leaves.
pub(crate) fn rem(b: &mut Builder<'_>, x: impl Into<Index>, y: impl Into<Index>) -> Index {
    fold_or_make(b, "arith.remsi", (x.into(), y.into()), |x, y| match y {
        Index::Const(1) => Some(Index::Const(0)),
        _ => of_constants(x, y, i64::checked_rem),
    })
}

fn extreme(b: &mut Builder<'_>, name: &str, operands: (Index, Index), pick: fn(i64, i64) -> i64) -> Index {
    fold_or_make(b, name, operands, |x, y| if x == y { Some(x) } else { of_constants(x, y, |x, y| Some(pick(x, y))) })
}

pub(crate) fn min(b: &mut Builder<'_>, x: impl Into<Index>, y: impl Into<Index>) -> Index {
    extreme(b, "arith.minsi", (x.into(), y.into()), i64::min)
}

pub(crate) fn max(b: &mut Builder<'_>, x: impl Into<Index>, y: impl Into<Index>) -> Index {
    extreme(b, "arith.maxsi", (x.into(), y.into()), i64::max)
}

/// The value of an affine expression.
pub(crate) fn affine(b: &mut Builder<'_>, expr: &AffineExpr, dims: &[Index], symbols: &[Index]) -> Index {
    let (op, sides) = match expr {
        AffineExpr::Dim(position) => return dims[*position],
        AffineExpr::Symbol(position) => return symbols[*position],
        AffineExpr::Const(value) => return Index::Const(*value),
        AffineExpr::Binary(op, sides) => (op, sides),
    };
    let (x, y) = (affine(b, &sides.0, dims, symbols), affine(b, &sides.1, dims, symbols));
    match op {
        AffineOp::Add => add(b, x, y),
        AffineOp::Mul => mul(b, x, y),
        AffineOp::FloorDiv => floor_div(b, x, y),
        AffineOp::CeilDiv => ceil_div(b, x, y),
        AffineOp::Mod => {
            let times = floor_div(b, x, y);
            let multiple = mul(b, times, y);
            sub(b, x, multiple)
        }
    }
}

pub(crate) fn product(b: &mut Builder<'_>, factors: &[Index]) -> Index {
    factors.iter().fold(Index::Const(1), |product, &factor| mul(b, product, factor))
}

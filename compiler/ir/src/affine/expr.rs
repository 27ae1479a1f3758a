//! Affine expressions. The operators simplify exactly as far as MLIR's do, since the result is printed.

use std::ops::{Add, Mul, Neg, Rem, Sub};
use std::sync::Arc;

use AffineExpr::{Binary, Const, Dim, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    Dim(usize),
    Symbol(usize),
    Const(i64),
    Binary(AffineOp, Arc<(AffineExpr, AffineExpr)>),
}

impl AffineOp {
    /// `None` on overflow, division by zero, or a modulus that is not positive.
    pub fn evaluate(self, a: i64, b: i64) -> Option<i64> {
        let inexact = || a.checked_rem(b) != Some(0);
        match self {
            AffineOp::Add => a.checked_add(b),
            AffineOp::Mul => a.checked_mul(b),
            AffineOp::Mod => (b > 0).then(|| a.rem_euclid(b)),
            AffineOp::FloorDiv => Some(a.checked_div(b)? - i64::from(inexact() && (a < 0) != (b < 0))),
            AffineOp::CeilDiv => Some(a.checked_div(b)? + i64::from(inexact() && (a < 0) == (b < 0))),
        }
    }
}

impl AffineExpr {
    pub fn binary(op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
        let simpler = match (op, &lhs, &rhs) {
            (_, Const(a), Const(b)) => op.evaluate(*a, *b).map(Const),
            (AffineOp::Add | AffineOp::Mul, ..) if belongs_right(&lhs, &rhs) => {
                return AffineExpr::binary(op, rhs, lhs);
            }
            (AffineOp::Add, ..) => simplify_sum(&lhs, &rhs),
            (AffineOp::Mul, ..) => simplify_product(&lhs, &rhs),
            (AffineOp::Mod, _, Const(modulus @ 1..)) => simplify_remainder(&lhs, *modulus),
            (AffineOp::FloorDiv | AffineOp::CeilDiv, _, Const(by)) if *by != 0 => simplify_quotient(op, &lhs, *by),
            _ => None,
        };
        simpler.unwrap_or_else(|| Binary(op, Arc::new((lhs, rhs))))
    }

    pub fn floor_div(self, by: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(AffineOp::FloorDiv, self, by.into())
    }

    pub fn ceil_div(self, by: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(AffineOp::CeilDiv, self, by.into())
    }

    pub fn as_dim(&self) -> Option<usize> {
        if let Dim(position) = self { Some(*position) } else { None }
    }

    pub fn as_const(&self) -> Option<i64> {
        if let Const(value) = self { Some(*value) } else { None }
    }

    /// The two sides, if this is an `op`.
    pub fn sides(&self, op: AffineOp) -> Option<(&AffineExpr, &AffineExpr)> {
        match self {
            Binary(found, sides) if *found == op => Some((&sides.0, &sides.1)),
            _ => None,
        }
    }

    /// `x` and `c`, if this is `x op c` for a constant `c`.
    pub fn with_const(&self, op: AffineOp) -> Option<(&AffineExpr, i64)> {
        let (lhs, rhs) = self.sides(op)?;
        Some((lhs, rhs.as_const()?))
    }

    /// Whether this or any subexpression passes the test.
    pub fn any(&self, test: &mut impl FnMut(&AffineExpr) -> bool) -> bool {
        test(self) || matches!(self, Binary(_, sides) if sides.0.any(test) || sides.1.any(test))
    }

    /// Made of symbols and constants only.
    pub fn is_symbolic(&self) -> bool {
        !self.any(&mut |part| matches!(part, Dim(_)))
    }

    pub fn uses_dim(&self, position: usize) -> bool {
        self.any(&mut |part| *part == Dim(position))
    }

    /// Replaces each dimension, symbol and constant, and simplifies again.
    fn map_leaves(&self, replace: &mut impl FnMut(&AffineExpr) -> AffineExpr) -> AffineExpr {
        match self {
            Binary(op, sides) => AffineExpr::binary(*op, sides.0.map_leaves(replace), sides.1.map_leaves(replace)),
            leaf => replace(leaf),
        }
    }

    /// Positions beyond the given lists stay as they are.
    pub fn substitute(&self, dims: &[AffineExpr], symbols: &[AffineExpr]) -> AffineExpr {
        self.map_leaves(&mut |leaf| match leaf {
            Dim(position) => dims.get(*position).unwrap_or(leaf).clone(),
            Symbol(position) => symbols.get(*position).unwrap_or(leaf).clone(),
            _ => leaf.clone(),
        })
    }

    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self {
            Dim(position) => dims.get(*position).copied(),
            Symbol(position) => symbols.get(*position).copied(),
            Const(value) => Some(*value),
            Binary(op, sides) => op.evaluate(sides.0.evaluate(dims, symbols)?, sides.1.evaluate(dims, symbols)?),
        }
    }

    /// The largest number known to divide every value of this expression.
    fn known_divisor(&self) -> i64 {
        let Binary(op, sides) = self else { return self.as_const().map_or(1, i64::wrapping_abs) };
        let (left, right) = (sides.0.known_divisor(), sides.1.known_divisor());
        match op {
            AffineOp::Mul => left.checked_mul(right).unwrap_or(1),
            AffineOp::Add | AffineOp::Mod => gcd(left, right),
            _ if sides.1.as_const().is_some() && left.checked_rem(right) == Some(0) => left / right,
            _ => 1,
        }
    }

    fn is_multiple_of(&self, factor: i64) -> bool {
        self.known_divisor().checked_rem(factor) == Some(0)
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    a.checked_rem(b).map_or(a, |rest| gcd(b, rest))
}

/// In a sum or product, dimensions come first and in order, then symbols, then constants.
fn belongs_right(lhs: &AffineExpr, rhs: &AffineExpr) -> bool {
    match (lhs, rhs) {
        (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) => a > b,
        (Const(_), _) => true,
        _ => !rhs.is_symbolic() && lhs.is_symbolic(),
    }
}

fn simplify_sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if *rhs == Const(0) {
        return Some(lhs.clone());
    }
    let offset = lhs.with_const(AffineOp::Add);
    if let (Some((base, first)), Some(second)) = (offset, rhs.as_const()) {
        return Some(base.clone() + first.checked_add(second)?);
    }
    let (left, left_factor) = lhs.with_const(AffineOp::Mul).unwrap_or((lhs, 1));
    let (right, right_factor) = rhs.with_const(AffineOp::Mul).unwrap_or((rhs, 1));
    if left == right {
        return Some(left.clone() * left_factor.checked_add(right_factor)?);
    }
    if let Some((base, constant)) = offset {
        return Some(base.clone() + rhs.clone() + constant);
    }
    // x - (x floordiv q) * q is x mod q.
    if right_factor == -1
        && let Some((quotient, factor)) = right.sides(AffineOp::Mul)
    {
        return (quotient.sides(AffineOp::FloorDiv)? == (lhs, factor)).then(|| lhs.clone() % factor.clone());
    }
    let (dividend, divisor) = rhs.sides(AffineOp::Mul)?.0.sides(AffineOp::FloorDiv)?;
    if dividend == lhs && right_factor < 0 && *divisor == Const(right_factor.wrapping_neg()) {
        return Some(lhs.clone() % divisor.clone());
    }
    let (first, last) = lhs.sides(AffineOp::Add)?;
    Some(first.clone() + simplify_sum(last, rhs)?)
}

fn simplify_product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.with_const(AffineOp::Mul), rhs) {
        (_, Const(1)) => Some(lhs.clone()),
        (_, Const(0)) => Some(Const(0)),
        (Some((base, first)), Const(second)) => Some(base.clone() * first.checked_mul(*second)?),
        (Some((base, factor)), _) if rhs.is_symbolic() => Some(base.clone() * rhs.clone() * factor),
        _ => None,
    }
}

fn simplify_quotient(op: AffineOp, lhs: &AffineExpr, by: i64) -> Option<AffineExpr> {
    if by == 1 {
        return Some(lhs.clone());
    }
    if let Some((base, factor)) = lhs.with_const(AffineOp::Mul) {
        return (factor.checked_rem(by)? == 0).then(|| base.clone() * (factor / by));
    }
    let (a, b) = lhs.sides(AffineOp::Add).filter(|_| op == AffineOp::FloorDiv)?;
    (a.is_multiple_of(by) || b.is_multiple_of(by)).then(|| a.clone().floor_div(by) + b.clone().floor_div(by))
}

fn simplify_remainder(lhs: &AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if lhs.is_multiple_of(modulus) {
        return Some(Const(0));
    }
    let rest = match (lhs.sides(AffineOp::Add), lhs.with_const(AffineOp::Mod)) {
        (Some((a, b)), _) if a.is_multiple_of(modulus) => b,
        (Some((a, b)), _) if b.is_multiple_of(modulus) => a,
        (_, Some((base, inner))) if inner >= 1 && inner % modulus == 0 => base,
        _ => return None,
    };
    Some(rest.clone() % modulus)
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> AffineExpr {
        Const(value)
    }
}

impl<T: Into<AffineExpr>> Add<T> for AffineExpr {
    type Output = AffineExpr;
    fn add(self, other: T) -> AffineExpr {
        AffineExpr::binary(AffineOp::Add, self, other.into())
    }
}

impl<T: Into<AffineExpr>> Mul<T> for AffineExpr {
    type Output = AffineExpr;
    fn mul(self, other: T) -> AffineExpr {
        AffineExpr::binary(AffineOp::Mul, self, other.into())
    }
}

impl<T: Into<AffineExpr>> Rem<T> for AffineExpr {
    type Output = AffineExpr;
    fn rem(self, other: T) -> AffineExpr {
        AffineExpr::binary(AffineOp::Mod, self, other.into())
    }
}

impl<T: Into<AffineExpr>> Sub<T> for AffineExpr {
    type Output = AffineExpr;
    fn sub(self, other: T) -> AffineExpr {
        self.add(other.into().neg())
    }
}

impl Neg for AffineExpr {
    type Output = AffineExpr;
    fn neg(self) -> AffineExpr {
        self.mul(-1)
    }
}

//! Subscripts that are sums of multiples of loop indices.

use rilm_ir::{AffineExpr, AffineMap, AffineOp};

/// `constant + sum(factors[i] * d_i)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Linear {
    pub factors: Vec<i64>,
    pub constant: i64,
}

impl Linear {
    pub(crate) fn of(expr: &AffineExpr, dims: usize) -> Option<Linear> {
        let mut linear = Linear { factors: vec![0; dims], constant: 0 };
        linear.add(expr, 1).map(|()| linear)
    }

    fn add(&mut self, expr: &AffineExpr, times: i64) -> Option<()> {
        match expr {
            AffineExpr::Dim(dim) => self.factors[*dim] = self.factors[*dim].checked_add(times)?,
            AffineExpr::Const(value) => self.constant = self.constant.checked_add(value.checked_mul(times)?)?,
            AffineExpr::Binary(AffineOp::Add, sides) => self.add(&sides.0, times).and(self.add(&sides.1, times))?,
            _ => {
                let (inner, factor) = expr.with_const(AffineOp::Mul)?;
                self.add(inner, times.checked_mul(factor)?)?;
            }
        }
        Some(())
    }

    /// Each loop that counts, with its factor.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (usize, i64)> {
        self.factors.iter().copied().enumerate().filter(|&(_, factor)| factor != 0)
    }

    fn to_expr(&self) -> AffineExpr {
        self.terms().fold(AffineExpr::Const(0), |sum, (dim, factor)| sum + AffineExpr::Dim(dim) * factor)
            + self.constant
    }
}

/// `map(loops(dims))`, in a form that is the same for equal linear maps.
pub(crate) fn substituted(map: &AffineMap, loops: &AffineMap) -> AffineMap {
    let subscript = |result: &AffineExpr| match result.substitute(&loops.results, &[]) {
        composed @ AffineExpr::Binary(..) => Linear::of(&composed, loops.dims).map_or(composed, |sum| sum.to_expr()),
        leaf => leaf,
    };
    AffineMap::new(loops.dims, 0, map.results.iter().map(subscript))
}

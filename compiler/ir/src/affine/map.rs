//! Affine maps and integer sets.

use super::{AffineExpr, AffineOp};
use crate::{DYNAMIC, static_product, static_sum};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AffineMap {
    pub dims: usize,
    pub symbols: usize,
    pub results: Vec<AffineExpr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    pub dims: usize,
    pub symbols: usize,
    /// Each expression is `== 0` where its flag is set, and `>= 0` otherwise.
    pub constraints: Vec<(AffineExpr, bool)>,
}

impl AffineMap {
    pub fn new(dims: usize, symbols: usize, results: impl IntoIterator<Item = AffineExpr>) -> AffineMap {
        AffineMap { dims, symbols, results: results.into_iter().collect() }
    }

    /// The map that picks these of its `dims` dimensions.
    pub fn projection(dims: usize, picked: impl IntoIterator<Item = usize>) -> AffineMap {
        AffineMap::new(dims, 0, picked.into_iter().map(AffineExpr::Dim))
    }

    pub fn identity(dims: usize) -> AffineMap {
        AffineMap::projection(dims, 0..dims)
    }

    /// The identity on the last `results` dimensions.
    pub fn minor_identity(dims: usize, results: usize) -> AffineMap {
        AffineMap::projection(dims, dims.saturating_sub(results)..dims)
    }

    pub fn constant(value: i64) -> AffineMap {
        AffineMap::new(0, 0, [AffineExpr::Const(value)])
    }

    pub fn inputs(&self) -> usize {
        self.dims + self.symbols
    }

    pub fn is_identity(&self) -> bool {
        self.results.len() == self.dims && self.results.iter().enumerate().all(|(i, result)| result.as_dim() == Some(i))
    }

    /// Every result is a dimension, and none comes twice.
    pub fn is_projected_permutation(&self) -> bool {
        let mut seen = smallvec::SmallVec::<[bool; 64]>::from_elem(false, self.dims);
        let mut is_new = |dim: usize| seen.get_mut(dim).is_some_and(|seen| !std::mem::replace(seen, true));
        self.symbols == 0 && self.results.iter().map(AffineExpr::as_dim).all(|dim| dim.is_some_and(&mut is_new))
    }

    pub fn is_permutation(&self) -> bool {
        self.results.len() == self.dims && self.is_projected_permutation()
    }

    /// The first result that is exactly this dimension.
    pub fn position_of(&self, dim: usize) -> Option<usize> {
        self.results.iter().position(|result| result.as_dim() == Some(dim))
    }

    /// The map from the results back to the dimensions, if each dimension is a result.
    pub fn inverse_permutation(&self) -> Option<AffineMap> {
        let positions: Option<Vec<_>> = (0..self.dims).map(|dim| self.position_of(dim)).collect();
        Some(AffineMap::projection(self.results.len(), positions?))
    }

    /// `self(inner(dims))`. The symbols of `inner` follow those of `self`.
    pub fn compose(&self, inner: &AffineMap) -> AffineMap {
        let moved: Vec<_> = (0..inner.symbols).map(|i| AffineExpr::Symbol(self.symbols + i)).collect();
        let dims: Vec<_> = inner.results.iter().map(|result| result.substitute(&[], &moved)).collect();
        AffineMap::new(inner.dims, self.symbols + inner.symbols, self.results.iter().map(|r| r.substitute(&dims, &[])))
    }

    /// `inputs` holds the dimensions, then the symbols.
    pub fn evaluate(&self, inputs: &[i64]) -> Option<Vec<i64>> {
        let (dims, symbols) = inputs.split_at_checked(self.dims)?;
        self.results.iter().map(|result| result.evaluate(dims, symbols)).collect()
    }

    /// Reads a memref layout of the form `sum(dim * stride) + offset`.
    pub(crate) fn strides_and_offset(&self) -> Option<(Vec<i64>, i64)> {
        let [address] = &self.results[..] else { return None };
        let (mut strides, mut offset) = (vec![0; self.dims], 0);
        let mut terms = vec![(address, 1)];
        while let Some((term, factor)) = terms.pop() {
            if let Some((a, b)) = term.sides(AffineOp::Add) {
                terms.extend([(a, factor), (b, factor)]);
            } else if let Some((a, b)) = term.sides(AffineOp::Mul) {
                terms.push((a, static_product(factor, b.as_const().unwrap_or(DYNAMIC))));
            } else if let Some(dim) = term.as_dim() {
                strides[dim] = static_sum(strides[dim], factor);
            } else if let AffineExpr::Binary(..) = term {
                return None;
            } else {
                offset = static_sum(offset, static_product(factor, term.as_const().unwrap_or(DYNAMIC)));
            }
        }
        Some((strides, offset))
    }
}

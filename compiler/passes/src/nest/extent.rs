//! Sizes and strides as products, which can be compared even where they are not known.

use rilm_ir::{Builder, ValueId};
use smallvec::SmallVec;

use crate::build::{self, Index};

/// A number times some values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Extent {
    coefficient: i64,
    /// Sorted, and empty if the coefficient is zero.
    factors: SmallVec<[ValueId; 2]>,
}

impl From<i64> for Extent {
    fn from(coefficient: i64) -> Extent {
        Extent { coefficient, factors: SmallVec::new() }
    }
}

impl From<Index> for Extent {
    fn from(index: Index) -> Extent {
        Extent { coefficient: index.as_const().unwrap_or(1), factors: index.as_value().into_iter().collect() }
    }
}

impl Extent {
    pub(crate) fn product<'a>(extents: impl IntoIterator<Item = &'a Extent>) -> Extent {
        extents.into_iter().fold(1.into(), |product, extent| product.times(extent))
    }

    pub(crate) fn as_const(&self) -> Option<i64> {
        self.factors.is_empty().then_some(self.coefficient)
    }

    pub(crate) fn is(&self, number: i64) -> bool {
        self.as_const() == Some(number)
    }

    /// A guess at the magnitude, for choices that only affect speed.
    pub(crate) fn estimate(&self) -> i64 {
        const TYPICAL_SIZE: i64 = 1000;
        /// More than any memory holds, and small enough to compute with.
        const LARGEST: i64 = 1 << 48;
        let start = self.coefficient.saturating_abs();
        self.factors.iter().fold(start, |product, _| product.saturating_mul(TYPICAL_SIZE)).min(LARGEST)
    }

    pub(crate) fn times(&self, other: &Extent) -> Extent {
        let coefficient = self.coefficient.wrapping_mul(other.coefficient);
        let mut factors: SmallVec<_> = self.factors.iter().chain(&other.factors).copied().collect();
        factors.retain(|_| coefficient != 0);
        factors.sort_unstable();
        Extent { coefficient, factors }
    }

    pub(crate) fn plus(&self, other: &Extent, b: &mut Builder<'_>) -> Extent {
        match (self.coefficient, other.coefficient) {
            (0, _) => other.clone(),
            (_, 0) => self.clone(),
            _ => {
                let (x, y) = (self.emit(b), other.emit(b));
                build::add(b, x, y).into()
            }
        }
    }

    /// The exact quotient, if it is plain that there is one.
    pub(crate) fn over(&self, divisor: &Extent) -> Option<Extent> {
        let mut factors = self.factors.clone();
        for factor in &divisor.factors {
            factors.remove(factors.iter().position(|other| other == factor)?);
        }
        (self.coefficient.checked_rem(divisor.coefficient)? == 0)
            .then(|| Extent { coefficient: self.coefficient / divisor.coefficient, factors })
    }

    pub(crate) fn emit(&self, b: &mut Builder<'_>) -> Index {
        self.factors.iter().fold(Index::Const(self.coefficient), |product, &factor| build::mul(b, product, factor))
    }
}

//! Iteration lattices: the combinations of operands for which a loop has something to do.

use std::cmp::Reverse;

/// A bit for each operand of a kernel.
pub(crate) type Operands = u64;

pub(crate) fn members(set: Operands) -> impl Iterator<Item = usize> + Clone {
    (0..Operands::BITS as usize).filter(move |operand| set >> operand & 1 == 1)
}

/// A point is the operands that store a coordinate; the empty point stands for every coordinate. The union of two
/// points is a point too, and larger ones come first. So the first point that fits a coordinate says all about it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lattice(Vec<Operands>);

impl Lattice {
    /// Dense operands have no bits, so points that differ only in those become one here.
    fn new(points: impl Iterator<Item = Operands>) -> Lattice {
        let mut points: Vec<_> = points.collect();
        points.sort_unstable_by_key(|&point| (Reverse(point.count_ones()), point));
        points.dedup();
        Lattice(points)
    }

    pub(crate) fn point(operands: Operands) -> Lattice {
        Lattice(vec![operands])
    }

    pub(crate) fn everywhere() -> Lattice {
        Lattice::point(0)
    }

    pub(crate) fn points(&self) -> &[Operands] {
        &self.0
    }

    pub(crate) fn is_everywhere(&self) -> bool {
        self.0.last() == Some(&0)
    }

    /// The conjunction.
    pub(crate) fn and(&self, other: &Lattice) -> Lattice {
        Lattice::new(self.0.iter().flat_map(|x| other.0.iter().map(move |y| x | y)))
    }

    /// The disjunction.
    pub(crate) fn or(&self, other: &Lattice) -> Lattice {
        self.and(other).with(self).with(other)
    }

    pub(crate) fn with(&self, other: &Lattice) -> Lattice {
        Lattice::new(self.0.iter().chain(&other.0).copied())
    }

    /// The same cases, and one for where none of them holds.
    pub(crate) fn completed(&self) -> Lattice {
        self.with(&Lattice::everywhere())
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&Operands) -> bool) {
        self.0.retain(keep);
    }
}

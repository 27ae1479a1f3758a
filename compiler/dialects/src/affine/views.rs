//! Affine ops as passes read them.

use rilm_ir::{AffineMap, Attr, Op, Value, Values};

/// A map with its operands: first the dimensions, then the symbols.
#[derive(Clone, Copy)]
pub struct Applied<'m> {
    pub map: &'m AffineMap,
    pub operands: Values<'m>,
}

impl<'m> Applied<'m> {
    /// The op's map attribute `map`, applied to the operands that ODS calls `operands`.
    pub fn of(op: Op<'m>, map: &str, operands: &str) -> Option<Applied<'m>> {
        Some(Applied { map: op.attr(map).and_then(Attr::as_affine_map)?, operands: op.values(operands) })
    }
}

/// An `affine.for`. It runs from the greatest result of `lower` up to the least of `upper`.
#[derive(Clone, Copy)]
pub struct ForLoop<'m> {
    pub lower: Applied<'m>,
    pub upper: Applied<'m>,
    pub step: i64,
    pub inits: Values<'m>,
}

impl<'m> ForLoop<'m> {
    pub fn of(op: Op<'m>) -> Option<ForLoop<'m>> {
        Some(ForLoop {
            lower: Applied::of(op, "lowerBoundMap", "lowerBoundOperands")?,
            upper: Applied::of(op, "upperBoundMap", "upperBoundOperands")?,
            step: op.int_attr("step")?,
            inits: op.values("inits"),
        })
    }
}

/// An `affine.parallel`. The results of each bound come in groups, one group a loop, with the sizes given here.
pub(super) struct ParallelLoop<'m> {
    pub lower: Applied<'m>,
    pub upper: Applied<'m>,
    pub lower_groups: Vec<usize>,
    pub upper_groups: Vec<usize>,
    pub steps: Vec<i64>,
}

impl<'m> ParallelLoop<'m> {
    pub(super) fn of(op: Op<'m>) -> Option<ParallelLoop<'m>> {
        let (lower, upper) = (op.attr("lowerBoundsMap")?.as_affine_map()?, op.attr("upperBoundsMap")?.as_affine_map()?);
        let groups = |name| op.ints_attr(name).into_iter().map(|size| size as u32 as usize).collect();
        Some(ParallelLoop {
            lower: Applied { map: lower, operands: op.operands().slice(..lower.inputs()) },
            upper: Applied { map: upper, operands: op.operands().slice(lower.inputs()..) },
            lower_groups: groups("lowerBoundsGroups"),
            upper_groups: groups("upperBoundsGroups"),
            steps: op.ints_attr("steps"),
        })
    }
}

/// The memref and the subscripts of an affine load, store or prefetch.
pub fn access(op: Op<'_>) -> Option<(Value<'_>, Applied<'_>)> {
    Some((op.values("memref").first()?, Applied::of(op, "map", "indices")?))
}

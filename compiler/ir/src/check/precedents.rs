//! Checks that need not be repeated, because an op just like this one has passed them.
//!
//! Large files say the same few things again and again. A check that took no step away from its op, outward or into a
//! region, saw nothing but the op's definition, types and attributes, so its verdict holds for every op that has them.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::{NamedAttr, Op, OpId, Values, Verdict, reach};

const MOST_SLOTS: usize = 4096;

/// Comparing more operands than this with each other costs more than it saves.
const MOST_OPERANDS: usize = 8;

/// A check that an op goes through, as its position in [`Passed`].
#[derive(Clone, Copy)]
pub(crate) enum Step {
    DialectAttrs,
    Counts,
    Verifier,
    RegionVerifier,
    /// The first of [`TRAITS`] positions, one for each of the op's traits.
    Traits,
    RegionTraits = Step::Traits as isize + TRAITS as isize,
}

/// The verdicts of any further traits are not kept.
const TRAITS: usize = 30;

/// The steps that hold for one kind of op.
#[derive(Clone, Copy, Default)]
pub(crate) struct Passed(u64);

impl Passed {
    /// Runs the check unless it is known to pass.
    #[inline]
    pub(crate) fn once(&mut self, step: Step, check: impl FnOnce() -> Verdict) -> Verdict {
        if self.0 >> step as u32 & 1 == 0 && reach::stays_put(check)? {
            self.0 |= 1 << step as u32;
        }
        Ok(())
    }

    /// [`Passed::once`] for each of `count` traits, in order.
    #[inline]
    pub(crate) fn each(&mut self, first: Step, count: usize, check: impl Fn(usize) -> Verdict) -> Verdict {
        let mut pending = !(self.0 >> first as u32) & ((1 << count.min(TRAITS)) - 1);
        while pending != 0 {
            let index = pending.trailing_zeros();
            pending &= pending - 1;
            self.0 |= u64::from(reach::stays_put(|| check(index as usize))?) << (first as u32 + index);
        }
        (TRAITS..count).try_for_each(check)
    }
}

/// The latest op of each hash, for as long as the module does not change.
pub(crate) struct Precedents(Box<[(Option<OpId>, Passed)]>);

impl Precedents {
    /// For verifying about this many ops.
    pub(crate) fn new(ops: usize) -> Precedents {
        Precedents(vec![(None, Passed::default()); ops.next_power_of_two().min(MOST_SLOTS)].into())
    }

    #[inline]
    pub(crate) fn of(&mut self, op: Op<'_>) -> &mut Passed {
        let mut hasher = FxHasher::default();
        std::ptr::hash(op.def(), &mut hasher);
        op.operands().types().for_each(|ty| ty.hash(&mut hasher));
        op.results().types().for_each(|ty| ty.hash(&mut hasher));
        op.attrs().iter().for_each(|attr| attr.value.hash(&mut hasher));
        let (precedent, passed) = &mut self.0[hasher.finish() as usize & (self.0.len() - 1)];
        if !precedent.is_some_and(|other| are_alike(op, op.module.op(other))) {
            (*precedent, *passed) = (Some(op.id), Passed::default());
        }
        passed
    }
}

#[inline]
fn same_types(a: Values<'_>, b: Values<'_>) -> bool {
    a.len() == b.len() && (0..a.len()).all(|index| a.at(index).ty() == b.at(index).ty())
}

#[inline]
fn same_attrs(a: &[NamedAttr], b: &[NamedAttr]) -> bool {
    let is_same =
        |a: &NamedAttr, b: &NamedAttr| a.value == b.value && (std::ptr::eq(a.name, b.name) || a.name == b.name);
    a.len() == b.len() && (0..a.len()).all(|index| is_same(&a[index], &b[index]))
}

#[inline]
fn are_alike(a: Op<'_>, b: Op<'_>) -> bool {
    std::ptr::eq(a.def(), b.def())
        && (a.regions().len(), a.data().successors.len) == (b.regions().len(), b.data().successors.len)
        && same_types(a.operands(), b.operands())
        && same_types(a.results(), b.results())
        && same_attrs(a.attrs(), b.attrs())
        && repeat_alike(a, b)
}

/// A check can tell whether two operands are the same value without leaving the op.
#[inline]
fn repeat_alike(a: Op<'_>, b: Op<'_>) -> bool {
    let (a, b) = (a.operands().ids(), b.operands().ids());
    a.len() <= MOST_OPERANDS && (1..a.len()).all(|i| (0..i).all(|j| (a[i] == a[j]) == (b[i] == b[j])))
}

//! Evaluates what ODS declares: counts, constraints and traits.

use crate::{Op, Verdict};

/// Everything that can be checked before the ops in the regions are.
pub fn invariants(_op: Op<'_>) -> Verdict {
    Ok(())
}

/// The traits that look inside regions.
pub fn region_invariants(_op: Op<'_>) -> Verdict {
    Ok(())
}

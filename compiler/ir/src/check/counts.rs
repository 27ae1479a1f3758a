//! How many regions, results, successors and operands an op has.

use rilm_ods::spec::{Arity, ValueSpec};

use super::violation;
use crate::{Attr, Op, Verdict};

/// The number of groups that hold exactly one thing, and whether there are others.
#[derive(Clone, Copy)]
struct Expected {
    fixed: usize,
    or_more: bool,
}

impl Expected {
    #[inline]
    fn of<T>(groups: &[T], is_fixed: impl Fn(&T) -> bool) -> Expected {
        let fixed = groups.iter().filter(|group| is_fixed(group)).count();
        Expected { fixed, or_more: fixed < groups.len() }
    }

    #[inline]
    fn unless(self, found: usize) -> Option<(usize, bool)> {
        (found != self.fixed && (found < self.fixed || !self.or_more)).then_some((self.fixed, self.or_more))
    }
}

pub(super) fn check(op: Op<'_>) -> Verdict {
    let spec = op.def().spec;
    if spec.name.is_empty() {
        // An op that is defined outside ODS counts its own parts.
        return Ok(());
    }
    let is_single = |group: &ValueSpec| matches!(group.arity, Arity::One);
    if let Some(expected) = Expected::of(&spec.regions, |region| !region.variadic).unless(op.regions().len()) {
        return Err(violation(op, count_message("region", expected)));
    }
    if let Some(expected) = Expected::of(&spec.results, is_single).unless(op.results().len()) {
        return Err(violation(op, count_message("result", expected)));
    }
    let found = op.successors().len();
    if let Some((count, or_more)) = Expected::of(&spec.successors, |successor| !successor.variadic).unless(found) {
        let at_least = if or_more { "at least " } else { "" };
        let plural = if count == 1 && !or_more { "" } else { "s" };
        return Err(violation(op, format!("requires {at_least}{count} successor{plural} but found {found}")));
    }
    let found = op.operands().len();
    let message = match Expected::of(&spec.operands, is_single).unless(found) {
        None => return Ok(()),
        Some((count, true)) => format!("expected {count} or more operands, but found {found}"),
        Some((0, _)) => "requires zero operands".to_owned(),
        Some((1, _)) => "requires a single operand".to_owned(),
        Some((count, _)) => format!("expected {count} operands, but found {found}"),
    };
    Err(violation(op, message))
}

fn count_message(thing: &str, expected: (usize, bool)) -> String {
    match expected {
        (count, true) => format!("expected {count} or more {thing}s"),
        (0, _) => format!("requires zero {thing}s"),
        (1, _) => format!("requires one {thing}"),
        (count, _) => format!("expected {count} {thing}s"),
    }
}

/// That the attribute `name` cuts `total` values into runs. An op's own segments are zeros unless they are given.
pub(super) fn segments(op: Op<'_>, name: &str, what: &str, total: usize, groups: Option<usize>) -> Verdict {
    let sizes = op.attr(name).and_then(Attr::as_dense_array);
    let message = match (sizes, groups) {
        (None, None) => format!("requires dense i32 array attribute '{name}'"),
        (Some(sizes), Some(groups)) if sizes.len() != groups => format!(
            "'{name}' attribute for specifying {what} segments must have {groups} elements, but got {}",
            sizes.len()
        ),
        (Some(sizes), _) if sizes.iter().any(|&size| size < 0) => {
            format!("'{name}' attribute cannot have negative elements")
        }
        _ => match sizes.unwrap_or_default().iter().fold(0, |sum: i64, &size| sum.saturating_add(size)) {
            sum if sum == total as i64 => return Ok(()),
            sum => format!(
                "{what} count ({total}) does not match with the total size ({sum}) specified in attribute '{name}'"
            ),
        },
    };
    Err(violation(op, message))
}

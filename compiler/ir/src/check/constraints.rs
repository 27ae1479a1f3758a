//! The constraints on an op's attributes, operands, results and regions.

use std::ops::Range;

use rilm_ods::spec::{Arity, AttrSpec, ValueSpec};

use super::{Datum, Scope, counts, violation};
use crate::{Error, Focus, Op, Values, Verdict, nearest};

pub(super) fn check(op: Op<'_>) -> Verdict {
    let (spec, scope) = (op.def().spec, Scope::of(op));
    attributes(op, scope)?;
    let operands = Side { word: "operand", focus: Focus::Operand, groups: &spec.operands, values: op.operands() };
    operands.check(op, scope, |group| op.operand_range(group))?;
    let results = Side { word: "result", focus: Focus::Result, groups: &spec.results, values: op.results() };
    results.check(op, scope, |group| op.result_range(group))
}

fn is_required(spec: &AttrSpec) -> bool {
    !spec.optional && spec.default.is_none() && spec.property.is_none()
}

fn attributes(op: Op<'_>, scope: Scope<'_>) -> Verdict {
    for spec in &op.def().spec.attributes {
        let holds = match op.attr(spec.name) {
            Some(attr) => scope.accepts_attr(&spec.constraint.predicate, attr) != Some(false),
            None => !is_required(spec),
        };
        if !holds {
            return Err(missing_attribute(op).unwrap_or_else(|| {
                let (name, summary) = (spec.name, spec.constraint.summary);
                let kind = if spec.property.is_some() { "property" } else { "attribute" };
                violation(op, format!("{kind} '{name}' failed to satisfy constraint: {summary}"))
                    .with_focus(Focus::Attr(name))
            }));
        }
    }
    Ok(())
}

/// A missing attribute is reported before a wrong one, and the first by name before the others.
#[cold]
fn missing_attribute(op: Op<'_>) -> Option<Error> {
    let required = op.def().spec.attributes.iter().filter(|spec| is_required(spec)).map(|spec| spec.name);
    let name = required.filter(|name| op.attr(name).is_none()).min()?;
    let error = violation(op, format!("requires attribute '{name}'"));
    Some(match nearest(name, op.attrs().iter().map(|attr| attr.name).filter(|name| !op.is_inherent(name))) {
        Some(slip) => error.with_help(format!("did you mean '{name}' for '{slip}'?")).with_focus(Focus::Attr(slip)),
        None => error,
    })
}

/// The operands or the results.
struct Side<'m> {
    word: &'static str,
    focus: fn(usize) -> Focus,
    groups: &'static [ValueSpec],
    values: Values<'m>,
}

impl Side<'_> {
    #[inline]
    fn check(&self, op: Op<'_>, scope: Scope<'_>, range_of: impl Fn(usize) -> Range<usize>) -> Verdict {
        let all_single = self.groups.iter().all(|group| matches!(group.arity, Arity::One));
        for (position, group) in self.groups.iter().enumerate() {
            let range = if all_single { position..position + 1 } else { self.sized(op, group, range_of(position))? };
            for index in range {
                let ty = self.values.at(index).ty();
                let fails = |ty| scope.accepts_type(&group.constraint.predicate, ty) == Some(false);
                if fails(ty) && op.def().hooks.stand_in.is_none_or(|stand_in| fails(stand_in(ty))) {
                    let message =
                        format!("{} #{index} must be {}, but got '{ty}'", self.word, group.constraint.summary);
                    return Err(violation(op, message).with_focus((self.focus)(index)));
                }
            }
        }
        Ok(())
    }

    fn sized(&self, op: Op<'_>, group: &ValueSpec, range: Range<usize>) -> crate::Result<Range<usize>> {
        let allowed = match group.arity {
            Arity::One if range.len() != 1 => "1",
            Arity::Optional if range.len() > 1 => "0 or 1",
            Arity::VariadicOfVariadic(sizes) => {
                return counts::segments(op, sizes, group.name, range.len(), None).map(|()| range);
            }
            _ => return Ok(range),
        };
        let (word, start, found) = (self.word, range.start, range.len());
        Err(violation(op, format!("{word} group starting at #{start} requires {allowed} element, but found {found}")))
    }
}

pub(super) fn regions(op: Op<'_>) -> Verdict {
    let specs = &op.def().spec.regions;
    for (index, region) in op.regions().enumerate() {
        // Only the last can be variadic.
        let Some(spec) = specs.get(index).or(specs.last()) else { break };
        if Scope::of(op).test(&spec.constraint.predicate, Datum::Region(region), Some(op)) == Some(false) {
            let name = if spec.name.is_empty() { String::new() } else { format!("('{}') ", spec.name) };
            let summary = spec.constraint.summary;
            return Err(violation(op, format!("region #{index} {name}failed to verify constraint: {summary}")));
        }
    }
    Ok(())
}

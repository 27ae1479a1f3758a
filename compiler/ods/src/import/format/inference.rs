//! Decides where the types come from that a format does not spell out.

use crate::format::{Argument, Group, Index, TypeOrigin, TypeSource, Typed};
use crate::records::Record;
use crate::spec::{Flag, OpSpec, ValueSpec};
use crate::traits::Transformer;

/// The parts of an op that its format has a place for.
pub(super) struct Seen(pub Vec<Argument>);

impl Seen {
    pub(super) fn operand(&self, index: usize) -> bool {
        self.group(index as Index, Argument::Operands)
    }

    pub(super) fn attr(&self, index: usize) -> bool {
        self.0.contains(&Argument::Attr(index as Index))
    }

    fn group(&self, index: Index, part: impl Fn(Group) -> Argument) -> bool {
        self.0.contains(&part(Group::One(index))) || self.0.contains(&part(Group::All))
    }

    fn type_of(&self, origin: TypeOrigin) -> bool {
        match origin {
            TypeOrigin::Operand(index) => self.group(index, |group| Argument::Types(Typed::Operands(group))),
            TypeOrigin::Result(index) => self.group(index, |group| Argument::Types(Typed::Results(group))),
            TypeOrigin::Attr(index) => self.attr(index as usize),
        }
    }
}

type Sources = Option<Vec<TypeSource>>;

/// The sources of the operands' types and of the results', and whether C++ computes the latter.
pub(super) fn plan_types(op: &OpSpec, traits: &[Record<'_>], seen: &Seen) -> (Sources, Sources, bool) {
    let sources = |values: &[ValueSpec], origin: fn(Index) -> TypeOrigin, all: Typed| -> Sources {
        let source = |(index, value): (usize, &ValueSpec)| {
            if seen.type_of(origin(index as Index)) {
                return TypeSource::Written;
            }
            let implied = traits.iter().rev().find_map(|&record| implied(op, record, value.name, origin(0), seen));
            implied.unwrap_or(value.constraint.buildable.map_or(TypeSource::Unknown, |_| TypeSource::Buildable))
        };
        (!seen.0.contains(&Argument::Types(all))).then(|| values.iter().enumerate().map(source).collect())
    };
    let operands = sources(&op.operands, TypeOrigin::Operand, Typed::Operands(Group::All));
    let results = sources(&op.results, TypeOrigin::Result, Typed::Results(Group::All));
    let none_written = |sources: &Vec<_>| sources.iter().all(|source| !matches!(source, TypeSource::Written));
    let infers =
        op.has(Flag::InfersResultTypes) && !op.results.is_empty() && results.as_ref().is_some_and(none_written);
    (operands, results, infers)
}

/// What one trait says about the type of the operand or result `name`. `side` tells which of the two it is.
fn implied(op: &OpSpec, record: Record<'_>, name: &str, side: TypeOrigin, seen: &Seen) -> Option<TypeSource> {
    let written = |name: &str| origin(op, name).filter(|&origin| seen.type_of(origin));
    let first_written = |with_results: bool| {
        let operands = (0..op.operands.len() as Index).map(TypeOrigin::Operand);
        let results = (0..op.results.len() as Index).map(TypeOrigin::Result).filter(|_| with_results);
        operands.chain(results).find(|&origin| seen.type_of(origin)).map(TypeSource::Same)
    };
    if record.is_a("AllTypesMatch") && record.strings("values").any(|value| value == name) {
        record.strings("values").rev().find_map(written).map(TypeSource::Same)
    } else if record.is_a("TypesMatchWith") && record.text("rhs") == name {
        let transformer = Box::new(Transformer::compile(record.text("transformer")));
        Some(TypeSource::Transformed(written(record.text("lhs"))?, transformer))
    } else if record.is_a("ShapedTypeMatchesElementCountAndTypes") && record.text("elements") == name {
        written(record.text("shaped")).map(TypeSource::Elements)
    } else if record.text("trait") == "SameOperandsAndResultType" {
        first_written(true)
    } else if record.text("trait") == "SameTypeOperands" && matches!(side, TypeOrigin::Operand(_)) {
        first_written(false)
    } else {
        None
    }
}

fn origin(op: &OpSpec, name: &str) -> Option<TypeOrigin> {
    let position = |values: &[ValueSpec]| values.iter().position(|value| value.name == name).map(|at| at as Index);
    let attribute = op.attributes.iter().position(|attribute| attribute.name == name);
    (position(&op.operands).map(TypeOrigin::Operand))
        .or(position(&op.results).map(TypeOrigin::Result))
        .or(attribute.map(|index| TypeOrigin::Attr(index as Index)))
}

//! Prints the parameters of a type or an attribute by its format.

use rilm_ir::print::{AttrPrinter, Print};
use rilm_ir::spec::ParamKind;
use rilm_ir::{Attr, Instance};
use rilm_ods::format::{Index, ParamArgument, ParamElement, Step};

use super::{BoundParameter, ParamFormat, ParamValues, enums, held_parameter};

impl ParamFormat {
    pub(crate) fn print(&self, p: &mut AttrPrinter, instance: &Instance) {
        self.print_steps(p, self.steps, &instance.params);
    }

    fn is_shown(&self, index: Index, values: &[Attr]) -> bool {
        values.get(usize::from(index)).is_some_and(|value| !self.parameter(index).is_default(value))
    }

    fn print_steps(&self, p: &mut AttrPrinter, steps: &[Step<ParamElement>], values: &[Attr]) {
        for step in steps {
            if matches!(step.element, ParamElement::Parameter { index, .. } if !self.is_shown(index, values)) {
                continue;
            }
            if step.space {
                p.str(" ");
            }
            self.print_element(p, &step.element, values);
        }
    }

    fn print_element(&self, p: &mut AttrPrinter, element: &ParamElement, values: &[Attr]) {
        let is_shown = |element: &&ParamElement| self.is_shown(held_parameter(element), values);
        match element {
            ParamElement::Literal(literal) => p.str(literal.text()),
            ParamElement::Space => {}
            ParamElement::Newline => p.str("\n"),
            &ParamElement::Parameter { index, qualified } => {
                let parameter = self.parameter(index);
                match parameter.syntax {
                    Some(syntax) => {
                        (syntax.print)(p, ParamValues { arguments: &[ParamArgument::Parameter(index)], values })
                    }
                    None => parameter.print(p, &parameter.spec.kind, &values[usize::from(index)], qualified),
                }
            }
            ParamElement::List(items) => {
                p.list(items.iter().filter(is_shown), |p, item| self.print_element(p, item, values))
            }
            ParamElement::Struct(fields) => p.list(fields.iter().filter(is_shown), |p, field| {
                p.str(self.parameter(held_parameter(field)).spec.name);
                p.str(" = ");
                self.print_element(p, field, values);
            }),
            ParamElement::Custom { directive, arguments } => {
                (self.directives[usize::from(*directive)].print)(p, ParamValues { arguments, values });
            }
            ParamElement::Optional(group) => {
                let is_present = group.anchors.iter().any(|&index| self.is_shown(index, values)) != group.inverted;
                self.print_steps(p, if is_present { &group.then } else { &group.otherwise }, values);
            }
        }
    }
}

impl BoundParameter {
    fn print(&self, p: &mut AttrPrinter, kind: &ParamKind, value: &Attr, qualified: bool) {
        let number = value.enum_value().unwrap_or_default();
        match (kind, self.class.as_ref().filter(|_| !qualified), value.as_type()) {
            (ParamKind::Integer { signed: false, .. }, ..) => p.int(number),
            (ParamKind::Bool | ParamKind::Integer { .. } | ParamKind::Float | ParamKind::String, ..) => {
                p.untyped_attr(value)
            }
            (ParamKind::Enum { cases, lists_cases: true }, ..) => p.str(&cases.spell(number)),
            (ParamKind::Enum { cases, .. }, ..) => enums::print_enum(p, cases, number),
            (ParamKind::Type(_), Some(class), Some(ty)) => class.print_type(p, ty),
            (ParamKind::Attr(_), Some(class), _) => class.print_attr(p, value),
            (ParamKind::AffineMap, ..) if let Some(map) = value.as_affine_map() => p.affine_map(map),
            (ParamKind::Array(element), ..) => {
                p.list(value.as_array().unwrap_or_default(), |p, item| self.print(p, element, item, qualified));
            }
            _ => p.attr(value),
        }
    }
}

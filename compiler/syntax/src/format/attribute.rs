//! An op's attribute at its own place in the format.

use rilm_ir::check::Scope;
use rilm_ir::print::AttrPrinter;
use rilm_ir::{Attr, Code, Result, Type};
use rilm_ods::format::AttrSyntax;

use super::{BoundAttr, enums, property};
use crate::Parser;

impl BoundAttr {
    /// `None` if the attribute is optional at this place, and not there.
    pub(super) fn parse(
        &self,
        p: &mut Parser<'_>,
        scope: Scope<'_>,
        syntax: AttrSyntax,
        optional: bool,
    ) -> Result<Option<Attr>> {
        match (syntax, &self.spec.property, self.spec.enumeration()) {
            (AttrSyntax::Property, Some(kind), _) if optional && !property::is_next(p, kind) => Ok(None),
            (AttrSyntax::Property, Some(kind), _) => {
                let start = p.span();
                property::parse(p, kind).map(Some).map_err(|error| {
                    let (name, summary) = (self.spec.name, self.spec.constraint.summary);
                    let second = p.error_at(start, format!("invalid value for property {name}, expected {summary}"));
                    if optional || error.code == Code::Unsupported { error } else { p.followed_by(error, second) }
                })
            }
            (AttrSyntax::Enum, _, Some(cases)) => {
                let ty = self.value_type.unwrap_or_else(|| Type::int(cases.width));
                Ok(enums::parse_attr_case(p, cases, self.spec.name, optional)?.map(|value| Attr::int(value, ty)))
            }
            (AttrSyntax::SymbolName, ..) if optional => Ok(p.optional_symbol_name()),
            (AttrSyntax::SymbolName, ..) => p.symbol_name().map(Some),
            // Here upstream reads the full form only, and leaves the class to the verifier.
            _ if optional => {
                let is_next = self
                    .class
                    .as_ref()
                    .and_then(|class| class.first_token())
                    .map_or_else(|| p.at_attr(), |kind| p.at(kind));
                is_next.then(|| p.attr_of_type(self.value_type)).transpose()
            }
            _ => match &self.class {
                Some(class) => class.parse_attr(p, scope, self.value_type, syntax != AttrSyntax::Full).map(Some),
                None => p.attr_of_type(self.value_type).map(Some),
            },
        }
    }

    pub(super) fn print(&self, p: &mut AttrPrinter, syntax: AttrSyntax, attr: &Attr) {
        match (syntax, &self.spec.property, self.spec.enumeration()) {
            (AttrSyntax::Property, Some(kind), _) => property::print(p, kind, attr),
            (AttrSyntax::Enum, _, Some(cases)) => {
                enums::print_attr_case(p, cases, attr.enum_value().unwrap_or_default())
            }
            (AttrSyntax::SymbolName, ..) => p.symbol_name(attr.as_bytes().unwrap_or_default()),
            (AttrSyntax::Untyped, ..) => p.untyped_attr(attr),
            (AttrSyntax::Stripped, ..) if let Some(class) = &self.class => class.print_attr(p, attr),
            _ => p.attr(attr),
        }
    }
}

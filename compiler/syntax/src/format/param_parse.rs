//! Reads the parameters of a type or an attribute by its format.

use rilm_ir::spec::ParamKind;
use rilm_ir::{Attr, AttrKind, Code, Error, FloatKind, Result, Span, Type, nearest};
use rilm_ods::format::{Index, Optional, ParamArgument, ParamElement, Step};
use smallvec::SmallVec;

use super::{
    BoundParameter, ParamFormat, ParamSlots, consumes, eat_literal, enums, expect_literal, held_parameter, property,
};
use crate::{Delimiter, Parser, TokenKind};

impl ParamFormat {
    /// `self_type` is the type written after the attribute, or implied by its place.
    pub(crate) fn parse(&self, p: &mut Parser<'_>, self_type: Option<Type>) -> Result<Vec<Attr>> {
        let start = p.span();
        let initial = |parameter: &BoundParameter| match self_type.filter(|_| parameter.spec.is_self_type) {
            Some(ty) if parameter.class.as_ref().is_none_or(|class| class.accepts_type(self.scope, ty)) => {
                Ok(Attr::of_type(ty))
            }
            Some(_) => Err(p.error_at(start, "invalid kind of type specified")),
            None => Ok(parameter.default.clone()),
        };
        let mut values = self.parameters.iter().map(initial).collect::<Result<Vec<_>>>()?;
        self.steps(p, self.steps, &mut values)?;
        self.check_constraints(p, start, &values).map(|()| values)
    }

    fn check_constraints(&self, p: &Parser<'_>, start: Span, values: &[Attr]) -> Result {
        for (parameter, value) in self.spec.parameters.iter().zip(values) {
            let Some(constraint) = parameter.constraint.map(|constraint| constraint.get()) else { continue };
            let holds = match (value.as_type(), &parameter.kind) {
                (Some(ty), ParamKind::Type(_)) => self.scope.accepts_type(&constraint.predicate, ty),
                _ => value.present().and_then(|value| self.scope.accepts_attr(&constraint.predicate, value)),
            };
            if holds == Some(false) {
                let message = format!("failed to verify '{}': {}", parameter.name, constraint.summary);
                return Err(p.error_at(start, message).with_code(Code::Constraint));
            }
        }
        Ok(())
    }

    fn steps(&self, p: &mut Parser<'_>, steps: &[Step<ParamElement>], values: &mut [Attr]) -> Result {
        steps.iter().try_for_each(|step| self.element(p, &step.element, values))
    }

    fn element(&self, p: &mut Parser<'_>, element: &ParamElement, values: &mut [Attr]) -> Result {
        match element {
            ParamElement::Literal(literal) => expect_literal(p, *literal),
            ParamElement::Space | ParamElement::Newline => Ok(()),
            ParamElement::Parameter { index, .. } => self.read_parameter(p, *index, values).map_err(|error| {
                let (record, spec) = (self.spec.record, self.parameter(*index).spec);
                let message =
                    format!("failed to parse {record} parameter '{}' which is to be a `{}`", spec.name, spec.cpp_type);
                followed_by(p, error, message)
            }),
            ParamElement::List(items) => self.list(p, items, values),
            ParamElement::Struct(fields) => self.fields(p, fields, values),
            ParamElement::Custom { directive, arguments } => {
                (self.directives[usize::from(*directive)].parse)(p, &mut ParamSlots { arguments, values })
            }
            ParamElement::Optional(group) => self.optional(p, group, values),
        }
    }

    fn read_parameter(&self, p: &mut Parser<'_>, index: Index, values: &mut [Attr]) -> Result {
        let parameter = self.parameter(index);
        if let Some(syntax) = parameter.syntax {
            return (syntax.parse)(p, &mut ParamSlots { arguments: &[ParamArgument::Parameter(index)], values });
        }
        let may_be_missing = parameter.spec.cpp_type.contains("optional<");
        let is_next = |p: &Parser<'_>| match parameter.spec.kind {
            ParamKind::Enum { .. } => p.at(TokenKind::Word) || p.at(TokenKind::String),
            ParamKind::Integer { .. } => property::is_next(p, &rilm_ir::spec::Property::Bool),
            _ => p.at_attr(),
        };
        if !may_be_missing || is_next(p) {
            values[usize::from(index)] = self.value(p, parameter, &parameter.spec.kind)?;
        }
        Ok(())
    }

    fn value(&self, p: &mut Parser<'_>, parameter: &BoundParameter, kind: &ParamKind) -> Result<Attr> {
        Ok(match (kind, &parameter.class) {
            (ParamKind::Bool, _) => Attr::bool(property::integer(p, 1)? != 0),
            (ParamKind::Integer { width: 0, .. }, _) => {
                let value = p.integer::<i128>()?;
                i64::try_from(value).map_or_else(|_| Attr::int(value, Type::int(128)), Attr::i64)
            }
            (&ParamKind::Integer { width, signed }, _) => {
                let (value, unused) = (property::integer(p, width)?, 128 - width);
                Attr::i64(if signed {
                    (value << unused >> unused) as i64
                } else {
                    ((value as u128) << unused >> unused) as i64
                })
            }
            (ParamKind::Float, _) => Attr::new(AttrKind::Float(p.float_of(FloatKind::F64)?, Type::f64())),
            (ParamKind::String, _) => Attr::string(p.string()?),
            (ParamKind::Enum { cases, lists_cases: true }, _) => Attr::i64(enums::parse_listed_case(p, cases)? as i64),
            (ParamKind::Enum { cases, .. }, _) => Attr::i64(enums::parse_enum(p, cases)? as i64),
            (ParamKind::Type(_), Some(class)) => Attr::of_type(class.parse_type(p, self.scope)?),
            (ParamKind::Type(_), None) => Attr::of_type(p.ty()?),
            (ParamKind::Attr(_), Some(class)) => class.parse_attr(p, self.scope, None, true)?,
            (ParamKind::Attr(_) | ParamKind::Unknown, _) => p.attr()?,
            (ParamKind::AffineMap, _) => Attr::affine_map(p.affine_map()?),
            (ParamKind::Array(element), _) => {
                Attr::array(p.list(Delimiter::None, |p| self.value(p, parameter, element))?)
            }
        })
    }

    fn is_optional(&self, element: &ParamElement) -> bool {
        self.parameter(held_parameter(element)).spec.optional
    }

    /// `a, b, c`, which may end early where the rest is optional.
    fn list(&self, p: &mut Parser<'_>, items: &[ParamElement], values: &mut [Attr]) -> Result {
        for (position, item) in items.iter().enumerate() {
            self.element(p, item, values)?;
            let (rest, index) = (&items[position + 1..], held_parameter(item));
            if rest.is_empty() || self.parameter(index).is_default(&values[usize::from(index)]) {
                continue;
            }
            if !rest.iter().all(|item| self.is_optional(item)) {
                p.expect(TokenKind::Comma)?;
            } else if !p.eat(TokenKind::Comma) {
                break;
            }
        }
        Ok(())
    }

    /// `name = value` pairs in any order.
    fn fields(&self, p: &mut Parser<'_>, fields: &[ParamElement], values: &mut [Attr]) -> Result {
        let name = |field| self.parameter(held_parameter(field)).spec.name;
        let required = fields.iter().filter(|field| !self.is_optional(field));
        let required_count = required.clone().count();
        if required_count == 0 && !p.at(TokenKind::Word) {
            return Ok(());
        }
        let mut seen = SmallVec::<[&str; 8]>::new();
        loop {
            let span = p.span();
            let key =
                p.keyword().map_err(|error| followed_by(p, error, "expected a parameter name in struct".to_owned()))?;
            p.expect(TokenKind::Equal)?;
            let Some(field) = fields.iter().find(|field| name(field) == key && !seen.contains(&key)) else {
                let error = p.error(format!("duplicate or unknown struct parameter name: {key}"));
                return Err(error.suggesting(span, nearest(key, fields.iter().map(name))));
            };
            seen.push(name(field));
            self.element(p, field, values)?;
            if required_count < fields.len() {
                if !p.eat(TokenKind::Comma) {
                    break;
                }
            } else if seen.len() < fields.len() {
                p.expect(TokenKind::Comma)?;
            } else {
                break;
            }
        }
        match required.map(name).find(|name| !seen.contains(name)) {
            Some(missing) => Err(p.error(format!("struct is missing required parameter: {missing}"))),
            None => Ok(()),
        }
    }

    fn optional(&self, p: &mut Parser<'_>, group: &Optional<ParamElement, Index>, values: &mut [Attr]) -> Result {
        let first =
            group.then.iter().position(|step| !matches!(step.element, ParamElement::Space | ParamElement::Newline));
        let (first, rest) = (&group.then[first.unwrap_or(0)].element, &group.then[first.unwrap_or(0) + 1..]);
        let is_present = match first {
            ParamElement::Literal(literal) => eat_literal(p, *literal),
            _ => consumes(p, |p| self.element(p, first, values))?,
        };
        self.steps(p, if is_present { rest } else { &group.otherwise }, values)
    }
}

/// Adds the second error that MLIR gives for the same fault, at the next token.
#[cold]
fn followed_by(p: &mut Parser<'_>, error: Error, message: String) -> Error {
    if error.code == Code::Unsupported {
        return error;
    }
    let second = p.error(message);
    p.followed_by(error, second)
}

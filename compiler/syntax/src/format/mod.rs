//! The interpreter of declarative assembly formats, for ops and for dialects' types and attributes.
//!
//! The importer has compiled each format to steps with indices. Binding adds what only a registry knows: parsed
//! types, definitions and hooks. After that, reading and printing look nothing up by name.

mod attribute;
mod class;
mod derived;
mod directive;
mod enums;
mod op_parse;
mod op_print;
mod op_types;
mod param_parse;
mod param_print;
mod property;

use rilm_ir::check::Scope;
use rilm_ir::spec::{Arity, AttrSpec, OpSpec, ParamKind, ParamSpec, ParameterSpec, Property, ValueSpec};
use rilm_ir::{Attr, Result, Type};
use rilm_ods::format::{self as compiled, Element, Index, Literal, ParamElement, Punct, Step};

use self::class::BoundClass;
pub use self::directive::{Directive, ParamDirective, ParamSlots, ParamValues, Parts, Slot, Slots};
pub use self::enums::{parse_enum, print_enum};
use crate::{Hooks, Parser, Registry, TokenKind, parse_attr, parse_type};

pub(crate) struct OpFormat {
    spec: &'static OpSpec,
    format: &'static compiled::Format,
    scope: Scope<'static>,
    operands: Vec<BoundValue>,
    results: Vec<BoundValue>,
    attributes: Vec<BoundAttr>,
    directives: Vec<Directive>,
    /// Every operand is one value, so its group is its position.
    has_single_operands: bool,
    /// Some operand is a variadic of variadics.
    has_operand_lists: bool,
}

struct BoundValue {
    arity: Arity,
    buildable: Option<Type>,
    class: Option<BoundClass>,
}

struct BoundAttr {
    spec: &'static AttrSpec,
    value_type: Option<Type>,
    class: Option<BoundClass>,
}

impl OpFormat {
    /// `None` if the op has no format, or one that needs C++ for which none of `hooks` stands in.
    pub(crate) fn bind(registry: &'static Registry, spec: &'static OpSpec, hooks: &[&Hooks]) -> Option<OpFormat> {
        let format = spec.format.as_ref()?;
        let directive = |name: &&str| hooks.iter().find_map(|hooks| hooks.directives.get(name).copied());
        let directives: Vec<_> = format.directives.iter().map(directive).collect::<Option<_>>()?;
        if spec.place.is_some() && !is_public(spec, &format.steps, &directives) {
            return None;
        }
        let ty = |text: Option<&str>| parse_type(registry, text?).ok();
        let value = |value: &'static ValueSpec| BoundValue {
            arity: value.arity,
            buildable: ty(value.constraint.buildable),
            class: value.constraint.class.map(|class| BoundClass::of_type(registry, class.get())),
        };
        let attribute = |spec: &'static AttrSpec| BoundAttr {
            spec,
            value_type: ty(spec.value_type),
            class: spec.constraint.class.map(|class| BoundClass::of_attr(registry, class.get())),
        };
        Some(OpFormat {
            spec,
            format,
            scope: Scope::new(registry, spec.name),
            operands: spec.operands.iter().map(value).collect(),
            results: spec.results.iter().map(value).collect(),
            attributes: spec.attributes.iter().map(attribute).collect(),
            directives,
            has_single_operands: spec.operands.iter().all(|operand| operand.arity == Arity::One),
            has_operand_lists: spec
                .operands
                .iter()
                .any(|operand| matches!(operand.arity, Arity::VariadicOfVariadic(_))),
        })
    }
}

/// Whether these steps of a project's op need only what MLIR offers to every dialect.
fn is_public(spec: &OpSpec, steps: &[Step<Element>], directives: &[Directive]) -> bool {
    let holds = |steps| is_public(spec, steps, directives);
    steps.iter().all(|step| match &step.element {
        Element::Custom { directive, arguments } => {
            directives[usize::from(*directive)].fits.is_some_and(|fits| fits(arguments))
        }
        Element::Attr { index, .. } => {
            !matches!(spec.attributes[usize::from(*index)].property, Some(Property::Unknown))
        }
        Element::Optional(group) => holds(&group.then) && holds(&group.otherwise),
        Element::Clauses(clauses) => clauses.iter().all(|clause| holds(&clause.steps)),
        _ => true,
    })
}

pub(crate) struct ParamFormat {
    spec: &'static ParamSpec,
    steps: &'static [Step<ParamElement>],
    scope: Scope<'static>,
    parameters: Vec<BoundParameter>,
    directives: Vec<ParamDirective>,
}

struct BoundParameter {
    spec: &'static ParameterSpec,
    /// Absent where there is none.
    default: Attr,
    /// That of the parameter, or of its elements.
    class: Option<BoundClass>,
    syntax: Option<ParamDirective>,
}

impl BoundParameter {
    fn bind(registry: &'static Registry, spec: &'static ParameterSpec, hooks: &[&Hooks]) -> BoundParameter {
        let class = match if let ParamKind::Array(element) = &spec.kind { element } else { &spec.kind } {
            ParamKind::Type(Some(class)) => Some(BoundClass::of_type(registry, class.get())),
            ParamKind::Attr(Some(class)) => Some(BoundClass::of_attr(registry, class.get())),
            _ => None,
        };
        BoundParameter {
            spec,
            default: spec.default.and_then(|text| parse_attr(registry, text).ok()).unwrap_or_else(Attr::absent),
            class,
            syntax: param_directive(hooks, spec.custom_syntax.unwrap_or(spec.cpp_type)),
        }
    }

    fn has_known_syntax(&self) -> bool {
        self.syntax.is_some() || self.spec.custom_syntax.is_none() && !matches!(self.spec.kind, ParamKind::Unknown)
    }

    /// Whether the text may leave this value out.
    fn is_default(&self, value: &Attr) -> bool {
        let is_empty_list =
            matches!(self.spec.kind, ParamKind::Array(_)) && value.as_array().is_some_and(<[_]>::is_empty);
        value.present().is_none() || self.spec.optional && (*value == self.default || is_empty_list)
    }
}

fn param_directive(hooks: &[&Hooks], name: &str) -> Option<ParamDirective> {
    hooks.iter().find_map(|hooks| hooks.param_directives.get(name).copied())
}

impl ParamFormat {
    /// `None` if its syntax is not known.
    pub(crate) fn bind(registry: &'static Registry, spec: &'static ParamSpec, hooks: &[&Hooks]) -> Option<ParamFormat> {
        let (steps, directives) = match &spec.format {
            Some(format) => (format.steps.as_slice(), format.directives.as_slice()),
            None if spec.has_custom_format => return None,
            None => (&[][..], &[][..]),
        };
        let format = ParamFormat {
            spec,
            steps,
            scope: Scope::new(registry, spec.name),
            parameters: spec.parameters.iter().map(|spec| BoundParameter::bind(registry, spec, hooks)).collect(),
            directives: directives.iter().map(|name| param_directive(hooks, name)).collect::<Option<_>>()?,
        };
        steps.iter().all(|step| format.is_known(&step.element)).then_some(format)
    }

    fn is_known(&self, element: &ParamElement) -> bool {
        match element {
            ParamElement::Parameter { index, .. } => self.parameter(*index).has_known_syntax(),
            ParamElement::List(elements) | ParamElement::Struct(elements) => elements.iter().all(|e| self.is_known(e)),
            ParamElement::Optional(group) => {
                group.then.iter().chain(&group.otherwise).all(|step| self.is_known(&step.element))
            }
            ParamElement::Literal(_) | ParamElement::Space | ParamElement::Newline | ParamElement::Custom { .. } => {
                true
            }
        }
    }

    fn parameter(&self, index: Index) -> &BoundParameter {
        &self.parameters[usize::from(index)]
    }
}

/// The parameter that a field of a `struct` or an item of `params` holds.
fn held_parameter(element: &ParamElement) -> Index {
    match element {
        ParamElement::Parameter { index, .. } => *index,
        ParamElement::Custom { arguments, .. } => (arguments.iter())
            .find_map(
                |argument| if let compiled::ParamArgument::Parameter(index) = argument { Some(*index) } else { None },
            )
            .expect("the importer checks that a field holds a parameter"),
        _ => unreachable!("the importer checks that a field holds a parameter"),
    }
}

fn token_kind(punct: Punct) -> TokenKind {
    macro_rules! same_name {
        ($($name:ident)*) => { match punct { $(Punct::$name => TokenKind::$name,)* } };
    }
    same_name!(Arrow Colon Comma Equal Less Greater LBrace RBrace LParen RParen LSquare RSquare Question Plus Minus Star Slash Bar Ellipsis)
}

#[inline]
fn expect_literal(p: &mut Parser<'_>, literal: Literal) -> Result {
    match literal {
        Literal::Keyword(keyword) => p.expect_keyword(keyword),
        Literal::Punct(punct) => p.expect(token_kind(punct)),
    }
}

#[inline]
fn eat_literal(p: &mut Parser<'_>, literal: Literal) -> bool {
    match literal {
        Literal::Keyword(keyword) => p.eat_keyword(keyword),
        Literal::Punct(punct) => p.eat(token_kind(punct)),
    }
}

/// Runs `read`, and tells whether it consumed anything.
fn consumes<'s>(p: &mut Parser<'s>, read: impl FnOnce(&mut Parser<'s>) -> Result) -> Result<bool> {
    let start = p.span().start;
    read(p).map(|()| p.span().start != start)
}

//! The syntax of functions: `private @name(%a: i32 {attrs}) -> (f32 {attrs}) attributes {...} { ... }`.

use rilm_ir::{Attr, NamedAttr, Op, Result, Type};
use rilm_syntax::{Argument, Delimiter, OpState, Parser, Print, Printer, RegionStyle, TokenKind};

use super::function::{self, ARGUMENT_ATTRS, RESULT_ATTRS, TYPE};
use super::query::dict_at;
use super::symbol::{NAME, VISIBILITY};
use super::syntax::print_symbol_name;

/// The attributes that a function's own syntax shows.
const SHOWN: [&str; 5] = [NAME, VISIBILITY, TYPE, ARGUMENT_ATTRS, RESULT_ATTRS];

#[derive(Default)]
pub(crate) struct Signature {
    pub arguments: Vec<Argument>,
    /// The arguments end in `...`.
    pub variadic: bool,
    pub results: Vec<Type>,
    pub result_attrs: Vec<Vec<NamedAttr>>,
}

impl Signature {
    /// `(arguments)` and any `-> results`. Either all arguments have names, or none has.
    pub(crate) fn parse(p: &mut Parser<'_>, allow_variadic: bool) -> Result<Signature> {
        let mut signature = Signature::default();
        p.each_in_list(Delimiter::Paren, "", |p| signature.parse_argument(p, allow_variadic))?;
        if p.eat(TokenKind::Arrow) {
            signature.parse_results(p)?;
        }
        Ok(signature)
    }

    fn parse_argument(&mut self, p: &mut Parser<'_>, allow_variadic: bool) -> Result {
        if self.variadic {
            return Err(p.error("variadic arguments must be in the end of the argument list"));
        }
        self.variadic = allow_variadic && p.eat(TokenKind::Ellipsis);
        let (start, named) = (p.span(), self.arguments.last().map(|last| last.name.is_some()));
        if p.at(TokenKind::Percent) {
            self.arguments.push(p.argument(true, true)?);
            if named == Some(false) {
                return Err(p.error_at(start, "expected type instead of SSA identifier"));
            }
        } else if !self.variadic {
            if named == Some(true) {
                return Err(p.error("expected SSA identifier"));
            }
            let mut argument = Argument::new(None, p.ty()?);
            p.optional_dict(&mut argument.attrs)?;
            p.argument_location(&mut argument)?;
            self.arguments.push(argument);
        }
        Ok(())
    }

    /// One type, or types with their attributes in parentheses.
    pub(crate) fn parse_results(&mut self, p: &mut Parser<'_>) -> Result {
        if !p.at(TokenKind::LParen) {
            self.results.push(p.ty()?);
            return Ok(());
        }
        p.each_in_list(Delimiter::Paren, "", |p| {
            self.results.push(p.ty()?);
            p.optional_dict(self.result_attrs.push_mut(Vec::new()))
        })
    }

    pub(crate) fn inputs(&self) -> Vec<Type> {
        self.arguments.iter().map(|argument| argument.ty).collect()
    }

    /// Gives the op the attributes of its arguments and results, if there are any.
    pub(crate) fn add_attrs(&self, state: &mut OpState) {
        let arguments: Vec<_> = self.arguments.iter().map(|argument| &argument.attrs).collect();
        for (name, lists) in [(ARGUMENT_ATTRS, arguments), (RESULT_ATTRS, self.result_attrs.iter().collect())] {
            if lists.iter().any(|attrs| !attrs.is_empty()) {
                state.set_attr(name, Attr::array(lists.into_iter().map(|attrs| Attr::dict(attrs.iter().cloned()))));
            }
        }
    }

    /// Adds the body to the op, which is an empty region where the text has none.
    pub(crate) fn parse_body(&self, p: &mut Parser<'_>, state: &mut OpState) -> Result {
        let start = p.span();
        match p.optional_region(state, &self.arguments)? {
            Some(body) if p.module.region(body).is_empty() => {
                Err(p.error_at(start, "expected non-empty function body"))
            }
            Some(_) => Ok(()),
            None => {
                p.empty_region(state);
                Ok(())
            }
        }
    }
}

/// Any visibility, and `@name`.
fn parse_name(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    if let Some(visibility) = p.optional_keyword_of(&["public", "private", "nested"]) {
        state.set_attr(VISIBILITY, Attr::string(visibility));
    }
    p.symbol_name().map(|name| state.set_attr(NAME, name))
}

/// A whole function of the builtin function type.
pub(crate) fn parse_function(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_function_as(p, state, |signature| Type::function(signature.inputs(), signature.results.as_slice()))
}

/// A whole function, whose type `make_type` gives.
pub(crate) fn parse_function_as(
    p: &mut Parser<'_>,
    state: &mut OpState,
    make_type: impl FnOnce(&Signature) -> Type,
) -> Result {
    parse_name(p, state)?;
    let signature = Signature::parse(p, false)?;
    state.set_attr(TYPE, Attr::of_type(make_type(&signature)));
    let (start, mut attrs) = (p.span(), Vec::new());
    p.optional_dict_with_keyword(&mut attrs)?;
    if let Some(name) = [VISIBILITY, NAME, TYPE].into_iter().find(|name| attrs.iter().any(|attr| attr.name == *name)) {
        let message = format!(
            "'{name}' is an inferred attribute and should not be specified in the explicit attribute dictionary"
        );
        return Err(p.error_at(start, message));
    }
    state.attrs.append(&mut attrs);
    signature.add_attrs(state);
    signature.parse_body(p, state)
}

/// ` private @name`.
pub(crate) fn print_name(p: &mut Printer<'_>, op: Op<'_>) {
    if let Some(visibility) = op.attr(VISIBILITY).and_then(Attr::as_str) {
        write!(p, " {visibility}");
    }
    print_symbol_name(p, op);
}

/// `(arguments)` and any ` -> results`. The arguments have names if the op has a body.
pub(crate) fn print_signature(p: &mut Printer<'_>, op: Op<'_>, inputs: &[Type], variadic: bool, results: &[Type]) {
    p.str("(");
    p.list(inputs.iter().enumerate(), |p, (index, &ty)| {
        let attrs = dict_at(op, ARGUMENT_ATTRS, index);
        match op.body().and_then(|body| body.args().get(index)) {
            Some(argument) => p.argument(argument, attrs, true),
            None => {
                p.ty(ty);
                p.optional_dict(attrs);
            }
        }
    });
    if variadic {
        p.str(if inputs.is_empty() { "..." } else { ", ..." });
    }
    p.str(")");
    if !results.is_empty() {
        p.str(" -> ");
        print_results(p, op, results);
    }
}

/// What [`Signature::parse_results`] reads.
fn print_results(p: &mut Printer<'_>, op: Op<'_>, results: &[Type]) {
    match results {
        [only] if only.signature().is_none() && dict_at(op, RESULT_ATTRS, 0).is_empty() => p.ty(*only),
        _ => p.delimited("(", results.iter().enumerate(), ")", |p, (index, &ty)| {
            p.ty(ty);
            p.optional_dict(dict_at(op, RESULT_ATTRS, index));
        }),
    }
}

/// A space and the body, if there is one.
pub(crate) fn print_body(p: &mut Printer<'_>, op: Op<'_>) {
    if op.body().is_some() {
        p.str(" ");
        p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    }
}

/// What [`parse_function`] reads.
pub(crate) fn print_function(p: &mut Printer<'_>, op: Op<'_>) {
    let (inputs, results) = function::signature(op).unwrap_or_default();
    print_name(p, op);
    print_signature(p, op, inputs, false, results);
    p.attr_dict_with_keyword(op, &SHOWN);
    print_body(p, op);
}

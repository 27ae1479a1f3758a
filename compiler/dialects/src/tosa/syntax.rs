//! The ops whose syntax is not declarative.

use rilm_ir::{Attr, Catalog, DYNAMIC, Dense, NamedAttr, Op, Result, Type, intern};
use rilm_syntax::{Delimiter, OpState, Parser, Print, Printer, RegionStyle, TokenKind};

use super::control::variable_type;
use crate::shared::control_syntax::{
    apply_typing, parse_branches, parse_function_type, print_branches, print_initializers,
};
use crate::shared::symbol::NAME;
use crate::shared::syntax::print_symbol_name;

/// The attributes that may be a bare keyword: the name, the enum attribute, and what messages call it.
const KEYWORD_ATTRS: [(&str, &str, &str); 4] = [
    ("rounding_mode", "tosa.rounding_mode", "rounding_mode"),
    ("mode", "tosa.resize_mode", "resize mode"),
    ("nan_mode", "tosa.nan_mode", "nan_mode"),
    ("block_size", "tosa.block_size", "block_size"),
];

fn parse_entry(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let name = intern(p.keyword()?);
    p.expect(TokenKind::Equal)?;
    let is_own = |(attr, ..): &(&str, _, _)| *attr == name && state.def.is_inherent(name) && p.at(TokenKind::Word);
    let value = match KEYWORD_ATTRS.into_iter().find(is_own) {
        None => p.attr()?,
        Some((_, attr, word)) => {
            let keyword = p.keyword()?;
            let cases = p.registry.attr_def(attr).and_then(|def| def.spec?.enumeration());
            let Some((width, number)) = cases.and_then(|cases| Some((cases.width, cases.value_of(keyword)?))) else {
                return Err(p.error(format!("invalid {word} value: {keyword}")));
            };
            p.registry.make_attr(attr, vec![Attr::int(number, Type::int(width))])
        }
    };
    state.attrs.push(NamedAttr::new(name, value));
    Ok(())
}

pub(super) fn parse_with_keywords(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let operands = p.list(Delimiter::None, |p| p.operand())?;
    p.each_in_list(Delimiter::OptionalBrace, "", |p| parse_entry(p, state))?;
    p.expect(TokenKind::Colon)?;
    let (inputs, results) = parse_function_type(p)?;
    state.result_types.extend(results);
    p.resolve(state, &operands, inputs, p.span())
}

pub(super) fn print_with_keywords(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.values(op.operands());
    let keyword = |attr: &NamedAttr| {
        let is_listed = |(_, name, _): &(_, &str, _)| attr.value.instance_of(name).is_some();
        attr.value.enum_keyword().filter(|_| KEYWORD_ATTRS.iter().any(is_listed))
    };
    let shown = op.attrs().iter().filter(|attr| attr.name != "nan_mode" || keyword(attr) != Some("PROPAGATE"));
    if shown.clone().next().is_some() {
        p.delimited(" {", shown, "}", |p, attr| {
            write!(p, "{} = ", attr.name);
            match keyword(attr) {
                Some(keyword) => p.str(keyword),
                None => p.attr(&attr.value),
            }
        });
    }
    p.str(" : ");
    p.functional_type(op.operands().types(), op.results().types());
}

pub(super) fn parse_conditional(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (condition, inputs) = (p.operand()?, p.optional_assignment_list()?);
    let explained = |p: &mut Parser<'_>, error, message| p.followed_by(error, p.error(message));
    let ty = p.colon_type().map_err(|error| explained(p, error, "expected type for condition operand"))?;
    state.operand(condition, ty);
    if let Some((_, inputs)) = inputs {
        let message = "expected list of types for block arguments followed by arrow type and list of return types";
        let ty = parse_function_type(p).map_err(|error| explained(p, error, message))?;
        apply_typing(p, state, &inputs, ty, p.span())?;
    } else {
        state.result_types = p.optional_arrow_type_list()?;
    }
    parse_branches(p, state, false)
}

pub(super) fn print_conditional(p: &mut Printer<'_>, op: Op<'_>) {
    let inputs = op.operands().slice(1..);
    p.str(" ");
    p.value(op.operand(0));
    print_initializers(p, " ", op.region(0).args(), inputs);
    p.str(" : ");
    p.ty(op.operand(0).ty());
    if !inputs.is_empty() {
        p.delimited(" (", inputs.types(), ")", |p, ty| p.ty(ty));
    }
    p.arrow_types(op.results().types());
    print_branches(p, op, RegionStyle::FULL);
}

/// `@name {attributes} = value`, or `: type` in place of the value.
pub(super) fn parse_variable(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.set_attr(NAME, p.symbol_name()?);
    p.optional_dict(&mut state.attrs)?;
    let explained = |p: &mut Parser<'_>, error, message| p.followed_by(error, p.error(message));
    let ty = if p.eat(TokenKind::Equal) {
        let value = p.attr().map_err(|error| explained(p, error, "expected attribute"))?;
        let ty = value.ty().ok_or_else(|| p.error("expected Typed attr"))?;
        state.set_attr("initial_value", value);
        ty
    } else {
        p.colon_type().map_err(|error| explained(p, error, "expected type after colon"))?
    };
    let missing = || p.error(if ty.is_shaped() { "expected ranked type" } else { "expected shaped type" });
    let sizes = ty.ranked_shape().ok_or_else(missing)?.iter().map(|&size| if size == DYNAMIC { -1 } else { size });
    state.set_attr("var_shape", Attr::dense(Dense::from_ints(Type::tensor(&[ty.rank() as i64], Type::index()), sizes)));
    state.set_attr("type", Attr::of_type(ty.element()));
    Ok(())
}

pub(super) fn print_variable(p: &mut Printer<'_>, op: Op<'_>) {
    print_symbol_name(p, op);
    p.attr_dict(op, &[NAME, "var_shape", "type", "initial_value"]);
    let value = op.attr("initial_value");
    if value.is_none_or(|value| value.ty().is_none()) {
        p.delimited(" : ", variable_type(op), "", |p, ty| p.ty(ty));
    }
    if let Some(value) = value {
        p.delimited(" = ", [value], "", |p, value| p.attr(value));
    }
}

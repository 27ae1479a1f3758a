//! The syntax that the emitc ops have in C++.

use rilm_ir::{Attr, Op, Result, Type};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Argument, Delimiter, Hooks, OpState, Parser, Print, Printer, RegionStyle, TokenKind};

use super::symbols::initializer_type;
use crate::shared::control_syntax::{parse_branches, parse_terminated_body, print_branches};
use crate::shared::query::text;
use crate::shared::signature;
use crate::shared::syntax::parse_flag;

const BARE: RegionStyle = RegionStyle::WITHOUT_ARGUMENTS.with_terminators(false);
const STANDARD: &str = "is_standard_include";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("do").syntax(parse_do, print_do);
    hooks.op("expression").syntax(parse_expression, print_expression).own_names();
    hooks.op("for").syntax(parse_for, print_for);
    hooks.op("func").syntax(signature::parse_function, signature::print_function);
    hooks.op("if").syntax(parse_if, print_if);
    hooks.op("include").syntax(parse_include, print_include);
    hooks.directive("EmitCFieldOpTypeAndInitialValue", Directive::new(parse_initialized, print_initialized));
    hooks.directive("EmitCGlobalOpTypeAndInitialValue", Directive::new(parse_initialized, print_initialized));
    hooks.directive("SwitchCases", crate::scf::switch_cases());
}

fn parse_do(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let body = p.region(state, &[])?;
    p.ensure_block(body);
    p.expect_keyword("while")?;
    p.region(state, &[])?;
    p.optional_dict_with_keyword(&mut state.attrs)
}

fn print_do(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    p.str(" while ");
    p.region(op.region(1), RegionStyle::FULL);
    p.attr_dict_with_keyword(op, &[]);
}

/// The region's arguments have the names of the operands.
fn parse_expression(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let operands = p.operand_list(Delimiter::None)?;
    parse_flag(p, state, "noinline", "do_not_inline");
    let (inputs, results) = p.colon_type()?.signature().ok_or_else(|| p.error("expected function type"))?;
    p.resolve(state, &operands, inputs, p.span())?;
    if results.len() != 1 {
        return Err(p.error("expected single return type"));
    }
    state.result_types.extend(results);
    let arguments: Vec<_> = operands.iter().zip(inputs).map(|(&name, &ty)| Argument::new(name, ty)).collect();
    p.region(state, &arguments).map(drop)
}

fn print_expression(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.operands().iter(), " : ", Printer::value);
    p.functional_type(op.operands().types(), op.results().types());
    p.shadow_arguments(op.region(0), op.operands());
    p.str(" ");
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
}

fn parse_for(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let counter = p.operand()?;
    p.expect(TokenKind::Equal)?;
    let mut bounds = vec![p.operand()?];
    for keyword in ["to", "step"] {
        p.expect_keyword(keyword)?;
        bounds.push(p.operand()?);
    }
    let ty = if p.eat(TokenKind::Colon) { p.ty()? } else { Type::index() };
    state.operands_of(&bounds, ty);
    parse_terminated_body(p, state, &[Argument::new(counter, ty)])
}

fn print_for(p: &mut Printer<'_>, op: Op<'_>) {
    let values = op.region(0).args().iter().chain(op.operands().iter());
    for (before, value) in [" ", " = ", " to ", " step "].into_iter().zip(values) {
        p.str(before);
        p.value(value);
    }
    p.str(" ");
    if !op.operand(0).ty().is_index() {
        p.delimited(" : ", [op.operand(0).ty()], " ", |p, ty| p.ty(ty));
    }
    p.region(op.region(0), BARE);
    p.attr_dict(op, &[]);
}

fn parse_if(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.operand(p.operand()?, Type::i1());
    parse_branches(p, state, true)
}

fn print_if(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.operands().iter(), "", Printer::value);
    print_branches(p, op, BARE);
}

fn parse_include(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let is_standard = p.eat(TokenKind::Less);
    let file = p.optional_string().ok_or_else(|| p.error_at(state.name_span, "expected string attribute"))?;
    state.set_attr("include", Attr::string(file));
    if is_standard {
        if !p.eat(TokenKind::Greater) {
            return Err(p.error_at(state.name_span, "expected trailing '>' for standard include"));
        }
        state.set_attr(STANDARD, Attr::unit());
    }
    Ok(())
}

fn print_include(p: &mut Printer<'_>, op: Op<'_>) {
    let (open, close) = if op.attr(STANDARD).is_some() { (" <", ">") } else { (" ", "") };
    p.delimited(open, [text(op, "include")], close, |p, file| p.string(&*file));
}

/// `type`, and any `= value`.
fn parse_initialized(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let ty = p.ty()?;
    slots.set_attr(0, Attr::of_type(ty));
    if p.eat(TokenKind::Equal) {
        let value = p.attr_of_type(Some(initializer_type(ty)))?;
        let is_number = value.as_bits().is_some();
        if !is_number && !value.is_elements() && value.instance_of("emitc.opaque").is_none() {
            let message = "initial value should be a integer, float, elements or opaque attribute";
            return Err(p.error_at(slots.name_span(), message));
        }
        slots.set_attr(1, value);
    }
    Ok(())
}

fn print_initialized(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(parts.attr(0), |p, ty| p.attr(ty));
    if let Some(value) = parts.attr(1) {
        p.str(" = ");
        p.untyped_attr(value);
    }
}

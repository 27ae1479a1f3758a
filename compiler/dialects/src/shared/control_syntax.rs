//! Syntax that the loops and conditionals of several dialects share.

use rilm_ir::{Op, Region, Result, Span, Type, Values};
use rilm_syntax::{Argument, OpState, Operand, Parser, Print, Printer, RegionStyle, TokenKind};

/// `prefix(%argument = %init, ...)`, or nothing if there are none.
pub(crate) fn print_initializers(p: &mut Printer<'_>, prefix: &str, arguments: Values<'_>, inits: Values<'_>) {
    if inits.is_empty() {
        return;
    }
    p.str(prefix);
    p.delimited("(", arguments.iter().zip(inits.iter()), ")", |p, (argument, init)| {
        p.value(argument);
        p.str(" = ");
        p.value(init);
    });
}

type Typing = (&'static [Type], &'static [Type]);

/// The inputs and results of `(inputs) -> results`.
pub(crate) fn parse_function_type(p: &mut Parser<'_>) -> Result<Typing> {
    Ok(p.type_of_class("builtin.function", |ty| ty.signature().is_some())?.signature().unwrap_or_default())
}

/// Adds `operands` and results of these types to the op. If the counts differ, the error is at `at`.
pub(crate) fn apply_typing(
    p: &Parser<'_>,
    state: &mut OpState,
    operands: &[Operand],
    (inputs, results): Typing,
    at: Span,
) -> Result {
    if inputs.len() != operands.len() {
        let (operands, inputs) = (operands.len(), inputs.len());
        return Err(
            p.error_at(at, format!("expected as many input types as operands (expected {operands} got {inputs})"))
        );
    }
    state.result_types.extend(results);
    p.resolve(state, operands, inputs, at)
}

/// `(%a = %x) : (inputs) -> results { ... } do { ... }`.
pub(crate) fn parse_while(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (mut arguments, inits) = p.optional_assignment_list()?.unwrap_or_default();
    let at = p.span();
    p.expect(TokenKind::Colon)?;
    let typing @ (inputs, _) = parse_function_type(p)?;
    apply_typing(p, state, &inits, typing, at)?;
    arguments.iter_mut().zip(inputs).for_each(|(argument, &ty)| argument.ty = ty);
    p.region(state, &arguments)?;
    p.expect_keyword("do")?;
    p.region(state, &[])?;
    p.optional_dict_with_keyword(&mut state.attrs)
}

pub(crate) fn print_while(p: &mut Printer<'_>, op: Op<'_>) {
    print_initializers(p, " ", op.region(0).args(), op.operands());
    p.str(" : ");
    p.functional_type(op.operands().types(), op.results().types());
    p.str(" ");
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    p.str(" do ");
    p.region(op.region(1), RegionStyle::FULL);
    p.attr_dict_with_keyword(op, &[]);
}

/// `{ ... }`, any `else { ... }`, and attributes. With `terminate`, the regions get the implicit terminator.
pub(crate) fn parse_branches(p: &mut Parser<'_>, state: &mut OpState, terminate: bool) -> Result {
    let branch = |p: &mut Parser<'_>, state: &mut OpState| {
        p.region(state, &[]).map(|region| terminate.then(|| p.ensure_terminator(state, region)))
    };
    branch(p, state)?;
    if p.eat_keyword("else") {
        branch(p, state)?;
    } else {
        p.empty_region(state);
    }
    p.optional_dict(&mut state.attrs)
}

/// What [`parse_branches`] reads, after a space.
pub(crate) fn print_branches(p: &mut Printer<'_>, op: Op<'_>, style: RegionStyle) {
    p.str(" ");
    p.region(op.region(0), style);
    if !op.region(1).is_empty() {
        p.str(" else ");
        p.region(op.region(1), style);
    }
    p.attr_dict(op, &[]);
}

/// A region that gets the op's implicit terminator, and the attributes after it.
pub(crate) fn parse_terminated_body(p: &mut Parser<'_>, state: &mut OpState, arguments: &[Argument]) -> Result {
    let body = p.region(state, arguments)?;
    p.ensure_terminator(state, body);
    p.optional_dict(&mut state.attrs)
}

/// Hides the arguments of a region, and its terminator if the op has no results.
pub(crate) fn yielding_style(op: Op<'_>) -> RegionStyle {
    RegionStyle::WITHOUT_ARGUMENTS.with_terminators(!op.results().is_empty())
}

/// A space and a region in the [`yielding_style`].
pub(crate) fn print_yielding(p: &mut Printer<'_>, op: Op<'_>, region: Region<'_>) {
    p.str(" ");
    p.region(region, yielding_style(op));
}

/// ` -> (types)`, or nothing.
pub(crate) fn print_result_list(p: &mut Printer<'_>, op: Op<'_>) {
    if !op.results().is_empty() {
        p.delimited(" -> (", op.results().types(), ")", |p, ty| p.ty(ty));
    }
}

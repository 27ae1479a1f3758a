//! The syntax that the shape ops have in C++.

use rilm_ir::{Attr, Dense, Op, Result};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, RegionStyle};

use super::inference::extents;
use crate::shared::control_syntax::{parse_terminated_body, print_result_list, print_yielding};
use crate::shared::signature;
use crate::shared::symbol::NAME;
use crate::shared::syntax::{print_symbol_name, print_types};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("assuming").syntax(parse_assuming, print_assuming);
    hooks.op("const_shape").syntax(parse_constant, print_constant);
    hooks.op("func").syntax(signature::parse_function, signature::print_function);
    hooks.op("function_library").syntax(parse_library, print_library);
    hooks.op("reduce").syntax(parse_reduce, print_reduce);
    hooks
        .op("const_size")
        .result_names(|op, name| name(op.result(0), &format!("c{}", op.int_attr("value").unwrap_or(0))));
}

fn parse_assuming(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.operand(p.operand()?, p.registry.make_type("shape.witness", Vec::new()));
    state.result_types = p.optional_arrow_type_list()?;
    parse_terminated_body(p, state, &[])
}

fn print_assuming(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.operands().iter(), "", Printer::value);
    print_result_list(p, op);
    print_yielding(p, op, op.region(0));
    p.attr_dict(op, &[]);
}

fn parse_constant(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    p.optional_dict(&mut state.attrs)?;
    let sizes =
        p.attr_of_class("", None, |it| it.as_array().and(it.to_ints()).is_some())?.to_ints().unwrap_or_default();
    state.set_attr("shape", Attr::dense(Dense::from_ints(extents(sizes.len() as i64), sizes)));
    p.colon_type().map(|ty| state.result_types.push(ty))
}

fn print_constant(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.attr_dict(op, &["shape"]);
    p.int_list(&op.ints_attr("shape"));
    print_types(p, op.results().types());
}

fn parse_library(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.set_attr(NAME, p.symbol_name()?);
    p.optional_dict_with_keyword(&mut state.attrs)?;
    p.region(state, &[])?;
    p.expect_keyword("mapping")?;
    p.attr_of_class("", None, |mapping| mapping.as_dict().is_some()).map(|mapping| state.set_attr("mapping", mapping))
}

fn print_library(p: &mut Printer<'_>, op: Op<'_>) {
    print_symbol_name(p, op);
    p.attr_dict_with_keyword(op, &[NAME, "mapping"]);
    p.str(" ");
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    p.delimited(" mapping ", op.attr("mapping"), "", |p, mapping| p.attr(mapping));
}

fn parse_reduce(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (operands, shape) = (p.operand_list(Delimiter::Paren)?, p.colon_type()?);
    state.result_types = p.optional_arrow_type_list()?;
    let types = [&[shape], state.result_types.as_slice()].concat();
    p.resolve(state, &operands, &types, state.name_span)?;
    p.region(state, &[])?;
    p.optional_dict(&mut state.attrs)
}

fn print_reduce(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited("(", op.operands().iter(), ")", Printer::value);
    print_types(p, op.operands().types().take(1));
    p.optional_arrow_types(op.results().types());
    p.str(" ");
    p.region(op.region(0), RegionStyle::FULL);
    p.attr_dict(op, &[]);
}

//! The syntax of the affine ops that apply a map or access memory.

use rilm_ir::{Attr, Op, Result, Type, Values};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, TokenKind};

use super::views::{Applied, access};
use crate::shaped::syntax::{self, Indexed, colon_memref_type};
use crate::shared::syntax::print_types;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ops(&["apply", "min", "max"], |op| op.syntax(parse_applied, print_applied));
    hooks.ops(&["load", "store", "vector_load", "vector_store"], |op| op.syntax(parse_access, print_access));
    hooks.op("prefetch").syntax(parse_prefetch, print_prefetch);
}

/// `(%i, %j)[%n]`. Returns how many dimensions and symbols there are.
pub(super) fn parse_inputs(p: &mut Parser<'_>, state: &mut OpState) -> Result<(usize, usize)> {
    let mut count = |delimiter| {
        let before = state.operands.len();
        p.each_operand(delimiter, |operand| state.operand(operand, Type::index()))
            .map(|()| state.operands.len() - before)
    };
    Ok((count(Delimiter::Paren)?, count(Delimiter::OptionalSquare)?))
}

/// A map or a set, and its inputs.
pub(super) fn print_with_inputs(p: &mut Printer<'_>, attr: &Attr, inputs: Values<'_>) {
    let dims = attr.as_affine_map().map(|map| map.dims).or_else(|| Some(attr.as_integer_set()?.dims)).unwrap_or(0);
    p.attr(attr);
    p.delimited("(", inputs.iter().take(dims), ")", Printer::value);
    if inputs.len() > dims {
        p.delimited("[", inputs.iter().skip(dims), "]", Printer::value);
    }
}

fn parse_applied(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let attr = p.attr_of_class("", None, |attr| attr.as_affine_map().is_some())?;
    let inputs = parse_inputs(p, state)?;
    p.optional_dict(&mut state.attrs)?;
    let results = match attr.as_affine_map().filter(|_| state.def.name == "affine.apply") {
        Some(map) if inputs != (map.dims, map.symbols) => {
            return Err(p.error_at(state.name_span, "dimension or symbol index mismatch"));
        }
        Some(map) => map.results.len(),
        None => 1,
    };
    state.result_types.resize(results, Type::index());
    state.set_attr("map", attr);
    Ok(())
}

fn print_applied(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.attr("map"), "", |p, map| print_with_inputs(p, map, op.operands()));
    p.attr_dict(op, &["map"]);
}

/// `%memref[%i + 1]`, whose map becomes the attribute `name`.
pub(super) fn parse_address(p: &mut Parser<'_>, state: &mut OpState, name: &'static str) -> Result<Indexed> {
    let (base, (map, indices)) = (p.operand()?, p.affine_map_of_operands(Delimiter::Square)?);
    state.set_attr(name, Attr::affine_map(map));
    Ok(Indexed { base, indices })
}

pub(super) fn print_address(p: &mut Printer<'_>, (memref, subscripts): (rilm_ir::Value<'_>, Applied<'_>)) {
    p.value(memref);
    p.str("[");
    p.affine_map_of_values(subscripts.map, subscripts.operands);
    p.str("]");
}

fn parse_access(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let stores = state.def.spec.results.is_empty();
    let stored =
        stores.then(|| p.operand().and_then(|value| p.expect(TokenKind::Comma).map(|()| value))).transpose()?;
    let address = parse_address(p, state, "map")?;
    p.optional_dict(&mut state.attrs)?;
    let memref = colon_memref_type(p)?;
    let mut moved = memref.element();
    if state.def.name.starts_with("affine.vector_") {
        p.expect(TokenKind::Comma)?;
        moved = p.type_of_class("builtin.vector", Type::is_vector)?;
    }
    match stored {
        Some(value) => state.operand(value, moved),
        None => state.result_types.push(moved),
    }
    address.resolve(state, memref);
    Ok(())
}

fn print_access(p: &mut Printer<'_>, op: Op<'_>) {
    let moved = op.results().first().unwrap_or_else(|| op.operand(0));
    p.str(" ");
    if op.results().is_empty() {
        p.value(moved);
        p.str(", ");
    }
    p.list(access(op), print_address);
    p.attr_dict(op, &["map"]);
    let vector = op.name().starts_with("affine.vector_").then(|| moved.ty());
    print_types(p, op.values("memref").types().chain(vector));
}

fn parse_prefetch(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let address = parse_address(p, state, "map")?;
    syntax::parse_prefetch(p, state, address)
}

fn print_prefetch(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", access(op), "", print_address);
    syntax::print_prefetch(p, op);
}

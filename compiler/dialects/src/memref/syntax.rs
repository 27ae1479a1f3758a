//! The syntax of the memref ops that have no declarative format.

use rilm_ir::{Attr, AttrKind, Op, Result, Type};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Hooks, OpState, Parser, Print, Printer, RegionStyle, TokenKind};

use crate::shaped::syntax::{self, Indexed, colon_memref_type, memref_type, print_indexed};
use crate::shared::control_syntax::{parse_terminated_body, print_result_list, print_yielding};
use crate::shared::syntax::print_types;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("alloca_scope").syntax(parse_alloca_scope, print_alloca_scope);
    hooks.op("dma_start").syntax(parse_dma_start, print_dma_start);
    hooks.op("generic_atomic_rmw").syntax(parse_generic_atomic_rmw, print_generic_atomic_rmw);
    hooks.op("prefetch").syntax(parse_prefetch, print_prefetch);
    hooks.op("transpose").syntax(parse_transpose, print_transpose);
    hooks.directive("GlobalMemrefOpTypeAndInitialValue", Directive::new(parse_global_value, print_global_value));
}

fn parse_alloca_scope(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.result_types = p.optional_arrow_type_list()?;
    parse_terminated_body(p, state, &[])
}

fn print_alloca_scope(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    print_result_list(p, op);
    print_yielding(p, op, op.region(0));
    p.attr_dict(op, &[]);
}

fn parse_dma_start(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let source = Indexed::parse(p)?;
    p.expect(TokenKind::Comma)?;
    let destination = Indexed::parse(p)?;
    p.expect(TokenKind::Comma)?;
    let length = p.operand()?;
    p.expect(TokenKind::Comma)?;
    let tag = Indexed::parse(p)?;
    syntax::parse_dma_start(p, state, [source, destination, tag], (2, length), "fewer/more types expected")
}

fn print_dma_start(p: &mut Printer<'_>, op: Op<'_>) {
    let (mut rest, mut types) = (op.operands(), Vec::new());
    let parts = std::iter::from_fn(|| {
        let ty = rest.first()?.ty();
        let part = rest.slice(..=ty.rank());
        rest = rest.slice(1 + ty.rank()..);
        types.extend(ty.is_memref().then_some(ty));
        Some(part)
    });
    p.delimited(
        " ",
        parts,
        "",
        |p, part| if part.at(0).ty().is_memref() { print_indexed(p, part) } else { p.values(part) },
    );
    p.attr_dict(op, &[]);
    print_types(p, types);
}

fn parse_generic_atomic_rmw(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let address = Indexed::parse(p)?;
    let ty = p.colon_type()?;
    address.resolve(state, ty);
    state.result_types.push(ty.element());
    p.region(state, &[])?;
    p.optional_dict(&mut state.attrs)
}

fn print_generic_atomic_rmw(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", [op.operands()], "", print_indexed);
    print_types(p, [op.operand(0).ty()]);
    p.str(" ");
    p.region(op.region(0), RegionStyle::FULL);
    p.attr_dict(op, &[]);
}

fn parse_prefetch(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let address = Indexed::parse(p)?;
    syntax::parse_prefetch(p, state, address)
}

fn print_prefetch(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", [op.operands()], "", print_indexed);
    syntax::print_prefetch(p, op);
}

fn parse_transpose(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (source, permutation) = (p.operand()?, p.affine_map()?);
    p.optional_dict(&mut state.attrs)?;
    state.operand(source, colon_memref_type(p)?);
    p.expect_keyword("to")?;
    state.result_types.push(memref_type(p)?);
    state.set_attr("permutation", Attr::affine_map(permutation));
    Ok(())
}

fn print_transpose(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.operands().iter(), " ", Printer::value);
    op.attr("permutation").and_then(Attr::as_affine_map).into_iter().for_each(|map| p.affine_map(map));
    p.attr_dict(op, &["permutation"]);
    print_types(p, op.operands().types());
    p.str(" to ");
    p.ty(op.result(0).ty());
}

/// The type of a global, and then any `= uninitialized` or `= dense<...>`.
fn parse_global_value(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let ty = p.ty()?;
    if !ty.is_ranked_memref() || !ty.has_static_shape() {
        return Err(p.error_at(slots.name_span(), format!("type should be static shaped memref, but got '{ty}'")));
    }
    slots.set_attr(0, Attr::of_type(ty));
    if !p.eat(TokenKind::Equal) {
        return Ok(());
    }
    if p.eat_keyword("uninitialized") {
        slots.set_attr(1, Attr::unit());
        return Ok(());
    }
    let value = p.attr_of_type(Some(Type::tensor(ty.shape(), ty.element())))?;
    if !value.is_elements() {
        return Err(p.error_at(slots.name_span(), "initial value should be a unit or elements attribute"));
    }
    slots.set_attr(1, value);
    Ok(())
}

fn print_global_value(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.types(parts.attr(0).and_then(Attr::as_type));
    match parts.attr(1) {
        None => {}
        Some(value) if *value.kind() == AttrKind::Unit => p.str(" = uninitialized"),
        Some(value) => p.delimited(" = ", [value], "", |p, value| p.untyped_attr(value)),
    }
}

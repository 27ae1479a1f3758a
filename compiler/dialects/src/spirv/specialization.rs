//! Specialization constants, and the constants that repeat one value.

use itertools::Itertools;
use rilm_ir::{Attr, Op, Result, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, TokenKind};

use super::syntax::{flat_symbol, print_attr, print_symbol};
use super::types::{is_composite, is_scalar, part_count};
use super::variable::{SPECIALIZATIONS, declared_type, referenced};
use super::{SpirvType, constant};
use crate::shared::query::is_number;
use crate::shared::symbol::NAME;
use crate::shared::syntax::{parenthesized, print_types};
use crate::shared::types::dialect_type;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("SpecConstant").syntax(parse_scalar, print_scalar).verify(verify_scalar);
    hooks.op("SpecConstantComposite").syntax(parse_composite, print_composite).verify(verify_composite);
    hooks.op("EXT.SpecConstantCompositeReplicate").syntax(parse_splat, print_composite).verify(verify_splat);
    hooks.op("SpecConstantOperation").syntax(parse_operation, print_operation).verify_regions(verify_operation);
    hooks.op("mlir.referenceof").verify(verify_reference);
    hooks.op("EXT.ConstantCompositeReplicate").verify(verify_replicated);
}

fn parse_scalar(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.set_attr(NAME, p.symbol_name()?);
    if p.eat_keyword("spec_id") {
        state.set_attr("spec_id", parenthesized(p, |p| p.attr_of_class("", None, |id| id.as_int().is_some()))?);
    }
    p.expect(TokenKind::Equal)?;
    p.attr().map(|value| state.set_attr("default_value", value))
}

fn print_scalar(p: &mut Printer<'_>, op: Op<'_>) {
    print_symbol(p, op, NAME);
    op.int_attr("spec_id").into_iter().for_each(|id| write!(p, " spec_id({id})"));
    print_attr(p, op, " = ", "default_value");
}

/// The type of a specialization constant.
fn type_of(constant: Op<'_>) -> Type {
    constant.attr("default_value").and_then(Attr::ty).unwrap_or_else(|| declared_type(constant))
}

fn verify_scalar(op: Op<'_>) -> Verdict {
    ensure!(op, op.int_attr("spec_id").is_none_or(|id| id >= 0), "SpecId cannot be negative");
    ensure!(
        op,
        op.attr("default_value").is_some_and(is_number),
        "default value can only be a bool, integer, or float scalar"
    );
    ensure!(op, is_scalar(type_of(op)), "default value bitwidth disallowed");
    Ok(())
}

fn parse_parts(p: &mut Parser<'_>, state: &mut OpState, read: fn(&mut Parser<'_>) -> Result<Attr>) -> Result<Attr> {
    state.set_attr(NAME, p.symbol_name()?);
    let parts = parenthesized(p, read)?;
    state.set_attr("type", Attr::of_type(p.colon_type()?));
    Ok(parts)
}

fn parse_composite(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let parts = parse_parts(p, state, |p| p.list(Delimiter::None, flat_symbol).map(Attr::array))?;
    state.set_attr("constituents", parts);
    Ok(())
}

fn parse_splat(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_parts(p, state, flat_symbol).map(|part| state.set_attr("constituent", part))
}

fn constituents(op: Op<'_>) -> &[Attr] {
    let one = || op.attr("constituent").map(std::slice::from_ref);
    op.attr("constituents").and_then(Attr::as_array).or_else(one).unwrap_or_default()
}

fn print_composite(p: &mut Printer<'_>, op: Op<'_>) {
    print_symbol(p, op, NAME);
    p.delimited(" (", constituents(op), ")", |p, symbol| p.attr(symbol));
    print_types(p, [declared_type(op)]);
}

fn composite_type(op: Op<'_>) -> Result<Type> {
    let ty = declared_type(op);
    ensure_plain!(op, is_composite(ty), "result type must be a composite type, but provided '{ty}'");
    Ok(ty)
}

fn verify_composite(op: Op<'_>) -> Verdict {
    let (ty, parts) = (composite_type(op)?, constituents(op));
    let count = part_count(ty).ok_or_else(|| op.plain_error(format!("unsupported composite type  '{ty}'")))?;
    ensure_plain!(
        op,
        parts.len() as i64 == count,
        "has incorrect number of operands: expected {count}, but provided {}",
        parts.len()
    );
    for (index, part) in parts.iter().enumerate() {
        let constant = op.lookup_symbol(part).filter(|found| SPECIALIZATIONS.contains(&found.name()));
        let found = type_of(constant.ok_or_else(|| op.plain_error("constituent is not a spec constant"))?);
        let expected = SpirvType::part(ty, index).unwrap_or(found);
        ensure_plain!(
            op,
            found == expected,
            "has incorrect types of operands: expected '{expected}', but provided '{found}'"
        );
    }
    Ok(())
}

fn verify_splat(op: Op<'_>) -> Verdict {
    let ty = composite_type(op)?;
    let constant = constituents(op).first().and_then(|part| op.lookup_symbol(part));
    let constant =
        constant.ok_or_else(|| op.plain_error("splat spec constant reference defining constituent not found"))?;
    ensure_plain!(op, constant.is("spirv.SpecConstant"), "constituent is not a spec constant");
    let found = type_of(constant);
    let expected = SpirvType::part(ty, 0).unwrap_or(found);
    ensure_plain!(
        op,
        found == expected,
        "constituent has incorrect type: expected '{expected}', but provided '{found}'"
    );
    Ok(())
}

fn verify_reference(op: Op<'_>) -> Verdict {
    let Some(constant) = referenced(op, "spec_const", &SPECIALIZATIONS) else {
        bail!(op, "expected spirv.SpecConstant or spirv.SpecConstantComposite symbol")
    };
    let agree = op.result(0).ty() == type_of(constant);
    ensure!(op, agree, "result type mismatch with the referenced specialization constant's type");
    Ok(())
}

fn parse_operation(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    p.expect_keyword("wraps")?;
    let (start, region) = (p.span(), p.empty_region(state));
    let block = p.ensure_block(region);
    p.generic_op_into(block)?;
    let result = p.module.block(block).last().and_then(|wrapped| wrapped.results().first());
    let (value, ty) =
        result.map(|it| (it.id(), it.ty())).ok_or_else(|| p.error_at(start, "expected an op with a result"))?;
    p.builder(state, block).op("spirv.mlir.yield").operand(value).insert();
    state.result_types.push(ty);
    p.optional_dict(&mut state.attrs)
}

fn print_operation(p: &mut Printer<'_>, op: Op<'_>) {
    if let Some(wrapped) = op.children().next() {
        write!(p, " wraps \"{}\"", wrapped.name());
        p.generic_op_after_name(wrapped);
    }
}

fn verify_operation(op: Op<'_>) -> Verdict {
    let Some((wrapped, _)) = op.children().collect_tuple() else { bail!(op, "expected exactly 2 nested ops") };
    ensure!(op, wrapped.implements("UsableInSpecConstantOp"), "invalid enclosed op");
    let is_constant = |value| constant::comes_from(value, &["Constant", "mlir.referenceof", "SpecConstantOperation"]);
    ensure!(op, wrapped.operands().iter().all(is_constant), "invalid operand, must be defined by a constant operation");
    Ok(())
}

/// The type of a constant, where a list is a `spirv.array` of its first item.
fn value_type(op: Op<'_>, value: &Attr) -> Option<Type> {
    let Some(items) = value.as_array() else { return value.ty() };
    let params = vec![Attr::of_type(value_type(op, items.first()?)?), Attr::i64(items.len() as i64), Attr::absent()];
    dialect_type(op.module().catalog(), "spirv.array", params)
}

fn verify_replicated(op: Op<'_>) -> Verdict {
    let found = op.attr("value").and_then(|value| value_type(op, value));
    let found = found.ok_or_else(|| op.plain_error("unknown value attribute type"))?;
    let parts = || std::iter::successors(Some(op.result(0).ty()), |&ty| SpirvType::part(ty, 0)).skip(1);
    let listed = || parts().map(|ty| format!("'{ty}'")).join(" or ");
    ensure_plain!(op, parts().contains(&found), "expected value attribute type {}, but got: '{found}'", listed());
    Ok(())
}

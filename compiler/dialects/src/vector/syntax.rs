//! The syntax of the vector ops that have no declarative format.

use itertools::Itertools;
use rilm_ir::{AffineExpr, AffineMap, Attr, Block, OPERAND_SEGMENTS, Op, Result, Span, Type};
use rilm_syntax::{Delimiter, Hooks, OpState, Operand, Parser, Print, Printer, TokenKind};

use super::mask::{dims, transfer_mask_type, vector_of};
use crate::shaped::syntax::{Indexed, print_indexed, print_trait_dict, read_iterator_types};
use crate::shared::syntax::{print_discardable, print_types, trailing_operands};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("contract").syntax(parse_contract, print_contract);
    hooks.op("mask").syntax(parse_mask, print_mask);
    hooks.op("outerproduct").syntax(parse_outer_product, print_outer_product);
    hooks.op("transfer_read").syntax(parse_transfer_read, print_transfer);
    hooks.op("transfer_write").syntax(parse_transfer_write, print_transfer);
}

fn operand_after_comma(p: &mut Parser<'_>) -> Result<Operand> {
    p.expect(TokenKind::Comma).and_then(|()| p.operand())
}

fn optional_operand_after_comma(p: &mut Parser<'_>) -> Result<Option<Operand>> {
    p.eat(TokenKind::Comma).then(|| p.operand()).transpose()
}

fn parse_contract(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let start = p.span();
    p.dict_attr(&mut state.attrs)?;
    let (lhs, rhs, acc, masks) =
        (p.operand()?, operand_after_comma(p)?, operand_after_comma(p)?, trailing_operands(p)?);
    p.optional_dict(&mut state.attrs)?;
    let (colon, types) = (p.span(), p.colon_type_list()?);
    p.expect_keyword("into")?;
    let result = p.ty()?;
    p.resolve(state, &[lhs, rhs], &types[..types.len().min(2)], colon)?;
    state.operand(acc, result);
    state.result_types.push(result);
    read_iterator_types(p, state, "vector.iterator_type", start, start)?;
    if !matches!(masks.len(), 0 | 2) {
        return Err(p.error_at(state.name_span, "expected zero or exactly 2 vector mask operands"));
    }
    state.operands.extend(masks.into_iter().zip(types.iter().map(|ty| ty.with_element(Type::i1()))));
    check_kind(p, state)
}

fn print_contract(p: &mut Printer<'_>, op: Op<'_>) {
    print_trait_dict(p, op, |name| op.is_inherent(name));
    p.delimited(" ", op.operands().iter(), "", Printer::value);
    print_discardable(p, op);
    print_types(p, op.operands().types().take(2));
    p.str(" into ");
    p.ty(op.result(0).ty());
}

fn parse_outer_product(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let operands = p.operand_list(Delimiter::None)?;
    p.optional_dict(&mut state.attrs)?;
    let lhs = p.colon_type()?;
    p.expect(TokenKind::Comma)?;
    let rhs = p.ty()?;
    if operands.len() < 2 {
        return Err(p.error_at(state.name_span, "expected at least 2 operands"));
    }
    if !lhs.is_vector() {
        return Err(p.error_at(state.name_span, "expected vector type for operand #1"));
    }
    let result = vector_of(dims(lhs).take(1).chain(dims(rhs).take(1)), lhs.element());
    state.operands.extend(operands.into_iter().zip([lhs, rhs, result]));
    state.result_types.push(result);
    check_kind(p, state)
}

fn check_kind(p: &Parser<'_>, state: &OpState) -> Result {
    if state.attr("kind").is_none_or(|kind| kind.instance_of("vector.kind").is_some()) {
        return Ok(());
    }
    let message =
        format!("'{}' op expected 'kind' attribute of type CombiningKind (e.g. 'vector.kind<add>')", state.def.name);
    Err(p.plain_error_at(state.name_span, message))
}

fn print_outer_product(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.operands().iter(), "", Printer::value);
    if op.operands().len() > 2 {
        p.attr_dict(op, &[]);
    }
    print_types(p, op.operands().types().take(2));
}

/// The types at the end of a transfer.
struct TransferTypes {
    base: Type,
    vector: Type,
    span: Span,
}

impl TransferTypes {
    /// Reads the attributes too. A read has the base's type first, and a write the vector's.
    fn parse(p: &mut Parser<'_>, state: &mut OpState, reads: bool) -> Result<TransferTypes> {
        p.optional_dict(&mut state.attrs)?;
        let span = p.span();
        let [first, second] = p.colon_type_list()?[..] else { return Err(p.error_at(span, "requires two types")) };
        let (base, vector) = if reads { (first, second) } else { (second, first) };
        let base_fault =
            (!base.is_ranked_memref() && !base.is_ranked_tensor()).then_some("requires memref or ranked tensor type");
        let vector_fault = (!vector.is_vector()).then_some("requires vector type");
        let first_fault = if reads { base_fault.or(vector_fault) } else { vector_fault.or(base_fault) };
        first_fault.map_or(Ok(()), |fault| Err(p.error_at(span, fault)))?;
        let types = TransferTypes { base, vector, span };
        types.default_attrs(p, state).map(|()| types)
    }

    fn default_map(&self, p: &Parser<'_>) -> Result<AffineMap> {
        let rank = self.vector.rank().saturating_sub(self.base.element().rank());
        if self.base.rank() < rank {
            return Err(
                p.error_at(self.span, "expected a custom permutation_map when rank(source) != rank(destination)")
            );
        }
        let is_scalar_base = self.base.rank() == 0 && self.vector.shape() == [1];
        Ok(if is_scalar_base {
            AffineMap::new(0, 0, [AffineExpr::Const(0)])
        } else {
            AffineMap::minor_identity(self.base.rank(), rank)
        })
    }

    /// Fills in the attributes that may be left out.
    fn default_attrs(&self, p: &Parser<'_>, state: &mut OpState) -> Result {
        let attr = state.take_attr("permutation_map").map_or_else(|| self.default_map(p).map(Attr::affine_map), Ok)?;
        let map = attr
            .as_affine_map()
            .ok_or_else(|| p.error_at(self.span, "expected permutation_map to be an affine map"))?;
        if state.attr("in_bounds").is_none() {
            state.set_attr("in_bounds", Attr::array(vec![Attr::bool(false); map.results.len()]));
        }
        state.set_attr("permutation_map", attr);
        Ok(())
    }

    fn add_mask(&self, p: &Parser<'_>, state: &mut OpState, mask: Option<Operand>) -> Result {
        let (Some(mask), Some(map)) = (mask, state.attr("permutation_map").and_then(Attr::as_affine_map)) else {
            return Ok(());
        };
        if self.base.element().is_vector() {
            return Err(p.error_at(mask.span, "does not support masks with vector element type"));
        }
        if self.vector.rank() != map.results.len() {
            return Err(
                p.error_at(self.span, "expected the same rank for the vector and the results of the permutation map")
            );
        }
        state.operand(mask, transfer_mask_type(self.vector, map));
        Ok(())
    }
}

fn parse_transfer_read(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (address, padding, mask) = (Indexed::parse(p)?, operand_after_comma(p)?, optional_operand_after_comma(p)?);
    let types = TransferTypes::parse(p, state, true)?;
    address.resolve(state, types.base);
    state.operand(padding, types.base.element());
    state.result_types.push(types.vector);
    state.set_segment_sizes(&[1, address.indices.len(), 1, mask.as_slice().len()]);
    types.add_mask(p, state, mask)
}

fn parse_transfer_write(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let vector = p.operand()?;
    p.expect(TokenKind::Comma)?;
    let (address, mask) = (Indexed::parse(p)?, optional_operand_after_comma(p)?);
    let types = TransferTypes::parse(p, state, false)?;
    state.operand(vector, types.vector);
    address.resolve(state, types.base);
    state.result_types.extend(types.base.is_tensor().then_some(types.base));
    state.set_segment_sizes(&[1, 1, address.indices.len(), mask.as_slice().len()]);
    types.add_mask(p, state, mask)
}

fn print_transfer(p: &mut Printer<'_>, op: Op<'_>) {
    let (operands, base) = (op.operands(), op.values("valueToStore").len());
    let after = base + 1 + op.values("indices").len();
    p.str(" ");
    operands.iter().take(base).for_each(|stored| p.delimited("", [stored], ", ", Printer::value));
    print_indexed(p, operands.slice(base..after));
    operands.iter().skip(after).for_each(|other| p.delimited(", ", [other], "", Printer::value));
    let is_default = |name, value: &Attr| match name {
        "permutation_map" => {
            value.as_affine_map().is_some_and(|map| *map == AffineMap::minor_identity(map.dims, map.results.len()))
        }
        "in_bounds" => value.as_array().is_some_and(|flags| flags.iter().all(|flag| flag.as_bool() == Some(false))),
        _ => name == OPERAND_SEGMENTS,
    };
    p.optional_dict(op.attrs().iter().filter(|attr| !is_default(attr.name, &attr.value)));
    print_types(p, operands.types().take(base + 1).chain(op.values("vector").types()));
}

fn parse_mask(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (mask, passthru) = (p.operand()?, optional_operand_after_comma(p)?);
    let region = p.region(state, &[])?;
    let only_op = p.module.region(region).entry().and_then(|block| Some((block.id(), block.ops().exactly_one().ok()?)));
    match only_op.filter(|(_, masked)| !masked.is("vector.yield")) {
        Some((block, masked)) => {
            let results = masked.results().ids().to_vec();
            p.builder(state, block).op("vector.yield").operands(&results).insert();
        }
        None => p.ensure_terminator(state, region),
    }
    p.optional_dict(&mut state.attrs)?;
    state.operand(mask, p.colon_type()?);
    state.result_types = p.optional_arrow_type_list()?;
    if let Some(passthru) = passthru {
        let ty = state.result_types.first().copied();
        state.operand(
            passthru,
            ty.ok_or_else(|| p.error_at(state.name_span, "expects a result if passthru operand is provided"))?,
        );
    }
    Ok(())
}

fn print_mask(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.operands().iter(), "", Printer::value);
    p.delimited(" { ", op.body().and_then(Block::first), " }", Printer::op_without_results);
    p.attr_dict(op, &[]);
    print_types(p, [op.operand(0).ty()]);
    if !op.results().is_empty() {
        p.delimited(" -> ", op.results().types(), "", |p, ty| p.ty(ty));
    }
}

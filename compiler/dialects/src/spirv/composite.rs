//! Making composites, and taking them apart.

use rilm_ir::{Attr, Op, Result, Type, Verdict, ensure};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Printer};

use super::SpirvType;
use super::syntax::print_attr;
use super::types::{is_composite, part_count, scalar_of};
use crate::shared::require;
use crate::shared::syntax::print_types;

const INDICES: &str = "indices";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("CompositeConstruct").verify(verify_construct);
    hooks.op("CompositeExtract").syntax(parse_extract, print).verify(verify_extract);
    hooks.op("CompositeInsert").syntax(parse_insert, print).verify(verify_insert);
    hooks.op("VectorShuffle").verify(verify_shuffle);
}

fn verify_construct(op: Op<'_>) -> Verdict {
    let (ty, given) = (op.result(0).ty(), op.operands().len() as i64);
    let count = if ty.instance_of("spirv.coopmatrix").is_some() {
        ensure!(op, given == 1, "has incorrect number of operands: expected 1, but provided {given}");
        Some(1)
    } else {
        part_count(ty)
    };
    if count == Some(given) {
        for (index, found) in op.operands().types().enumerate() {
            let expected = SpirvType::part(ty, index).unwrap_or(found);
            let agree = SpirvType::same(expected, found);
            ensure!(op, agree, "operand type mismatch: expected operand type '{expected}', but provided '{found}'");
        }
        return Ok(());
    }
    ensure!(
        op,
        ty.is_vector(),
        "expected to return a vector or cooperative matrix when the number of constituents is less than what the result \
         needs"
    );
    for part in op.operands().types() {
        ensure!(
            op,
            part.is_vector() || part.is_int_or_float(),
            "operand type mismatch: expected operand to have a scalar or vector type, but provided '{part}'"
        );
        let (expected, found) = (ty.element(), scalar_of(part));
        ensure!(
            op,
            expected == found,
            "operand element type mismatch: expected to be '{expected}', but provided '{found}'"
        );
    }
    let (count, total) =
        (count.unwrap_or(0), op.operands().types().map(|part| part_count(part).unwrap_or(1)).sum::<i64>());
    ensure!(op, count == total, "has incorrect number of operands: expected {count}, but provided {total}");
    Ok(())
}

/// The type that the indices lead to.
fn part_at(mut ty: Type, indices: Option<&Attr>) -> std::result::Result<Type, String> {
    let indices = indices.and_then(Attr::as_array).ok_or("expected a 32-bit integer array attribute for 'indices'")?;
    require!(!indices.is_empty(), "expected at least one index for spirv.CompositeExtract");
    let number = |index: &Attr| {
        index.as_int().ok_or_else(|| format!("expected an 32-bit integer for index, but found '{index}'"))
    };
    for index in indices.iter().map(number).collect::<std::result::Result<Vec<_>, _>>()? {
        require!(is_composite(ty), "cannot extract from non-composite type '{ty}' with index {index}");
        require!(
            part_count(ty).is_none_or(|count| (0..count).contains(&index)),
            "index {index} out of bounds for '{ty}'"
        );
        ty = SpirvType::part(ty, index as usize).unwrap_or(ty);
    }
    Ok(ty)
}

fn parse_extract(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (composite, start, indices, ty) = (p.operand()?, p.span(), p.attr()?, p.colon_type()?);
    state.operand(composite, ty);
    state.result_types.push(part_at(ty, Some(&indices)).map_err(|message| p.error_at(start, message))?);
    state.set_attr(INDICES, indices);
    Ok(())
}

fn parse_insert(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let operands = p.operand_list_of(2, Delimiter::None)?;
    state.set_attr(INDICES, p.attr()?);
    let object = p.colon_type()?;
    p.expect_keyword("into")?;
    let composite = p.ty()?;
    state.result_types.push(composite);
    p.resolve(state, &operands, &[object, composite], state.name_span)
}

fn print(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.values(op.operands());
    print_attr(p, op, "", INDICES);
    print_types(p, [op.operand(0).ty()]);
    if let Some(composite) = op.operands().get(1) {
        p.str(" into ");
        p.ty(composite.ty());
    }
}

fn indexed_part(op: Op<'_>) -> Result<Type> {
    part_at(op.type_of("composite"), op.attr(INDICES)).map_err(|message| op.plain_error(message))
}

fn verify_extract(op: Op<'_>) -> Verdict {
    let (expected, found) = (indexed_part(op)?, op.result(0).ty());
    ensure!(op, SpirvType::same(expected, found), "invalid result type: expected '{expected}' but provided '{found}'");
    Ok(())
}

fn verify_insert(op: Op<'_>) -> Verdict {
    let (expected, found) = (indexed_part(op)?, op.operand(0).ty());
    ensure!(op, SpirvType::same(expected, found), "object operand type should be '{expected}', but found '{found}'");
    let (composite, result) = (op.operand(1).ty(), op.result(0).ty());
    ensure!(
        op,
        composite == result,
        "result type should be the same as the composite type, but found '{composite}' vs '{result}'"
    );
    Ok(())
}

fn verify_shuffle(op: Op<'_>) -> Verdict {
    let (length, selectors) = (part_count(op.result(0).ty()).unwrap_or(0), op.ints_attr("components"));
    ensure!(
        op,
        length == selectors.len() as i64,
        "result type element count ({length}) mismatch with the number of component selectors ({})",
        selectors.len()
    );
    let total: i64 = op.operands().types().filter_map(part_count).sum();
    for selector in selectors.into_iter().map(|selector| selector as u32) {
        ensure!(
            op,
            i64::from(selector) < total || selector == u32::MAX,
            "component selector {selector} out of range: expected to be in [0, {total}) or 0xffffffff"
        );
    }
    Ok(())
}

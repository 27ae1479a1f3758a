//! What the switches of several dialects have in common, be their cases blocks or regions.

use itertools::Itertools;
use rilm_ir::{Attr, Dense, Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::format::Slots;
use rilm_syntax::{Delimiter, Operand, Parser, TokenKind};

use super::first_mismatch;
use super::query::{is_opaque, last_op, numbers};

/// `^block` and any `(%a : i32)`, into a slot of successors and the slot of types two after it. Returns the operands.
pub(crate) fn parse_destination(p: &mut Parser<'_>, slots: &mut Slots<'_>, slot: usize) -> Result<Vec<Operand>> {
    slots.add_successor(slot, p.successor()?);
    if !p.eat(TokenKind::LParen) {
        return Ok(Vec::new());
    }
    let operands = p.operand_list(Delimiter::None)?;
    slots.add_types(slot + 2, p.colon_type_list()?);
    p.expect(TokenKind::RParen).map(|()| operands)
}

/// Stores the cases' values, which have the type in slot 0.
pub(crate) fn set_case_values(slots: &mut Slots<'_>, slot: usize, values: Vec<i64>) {
    if let Some(flag) = slots.ty(0).filter(|flag| flag.is_int() && !values.is_empty()) {
        slots.set_attr(slot, Attr::dense(Dense::from_ints(Type::vector(&[values.len() as i64], flag), values)));
    }
}

/// The op has a default region and one for each of its `cases`, which give its results to the op called `terminator`.
pub(crate) fn verify_case_regions(op: Op<'_>, terminator: &str) -> Verdict {
    let (cases, regions) = (numbers(op, "cases"), op.regions().len() - 1);
    ensure!(op, cases.len() == regions, "has {regions} case regions but {} case values", cases.len());
    if let Some(repeated) = cases.iter().duplicates().next() {
        bail!(op, "has duplicate case value: {repeated}");
    }
    for index in 0..=regions {
        let Some(last) = last_op(op, index).filter(|&last| !is_opaque(last)) else { continue };
        ensure!(op, last.is(terminator), "expected region to end with {terminator}, but got {}", last.name());
        let name = || index.checked_sub(1).map_or("default region".to_owned(), |case| format!("case region #{case}"));
        let (wanted, found) = (op.results().len(), last.operands().len());
        if wanted != found {
            let error =
                op.error(format!("expected each region to return {wanted} values, but {} returns {found}", name()));
            return Err(error.with_note(last.span(), "see yield operation here"));
        }
        if let Some((result, wanted, found)) = first_mismatch(op.results().types(), last.operands().types()) {
            let error = op.error(format!("expected result #{result} of each region to be '{wanted}'"));
            return Err(error.with_note(last.span(), format!("{} returns '{found}' here", name())));
        }
    }
    Ok(())
}

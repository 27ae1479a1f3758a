//! `affine.dma_start` and `affine.dma_wait`, which no .td file defines.
//!
//! Their operands are each memref followed by the inputs of its map, then the length, and then perhaps a stride and
//! the number of elements in it.

use rilm_ir::{Attr, Op, Result, Type, Value, Values, Verdict, bail, ensure};
use rilm_syntax::{Hooks, OpState, Parser, Print, Printer, TokenKind};

use super::syntax::{parse_address, print_address};
use super::verify::all_are_dims;
use super::views::Applied;
use crate::shaped::syntax::{self};
use crate::shared::syntax::print_types;

/// The attribute that holds each map, and what messages call its memref and its indices.
const PARTS: [(&str, &str, &str); 3] =
    [("src_map", "source", "src "), ("dst_map", "destination", "dst "), ("tag_map", "tag", "tag ")];
const TAG_ONLY: [(&str, &str, &str); 1] = [("tag_map", "tag", "")];

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("dma_start").outside_ods().syntax(parse_start, print).verify(verify);
    hooks.op("dma_wait").outside_ods().syntax(parse_wait, print).verify(verify);
}

fn parts(op: Op<'_>) -> &'static [(&'static str, &'static str, &'static str)] {
    if op.is("affine.dma_wait") { &TAG_ONLY } else { &PARTS }
}

/// Each memref with its subscripts, and the operands that follow the last.
fn addresses(op: Op<'_>) -> Result<(Vec<(Value<'_>, Applied<'_>)>, Values<'_>)> {
    let (mut rest, mut found) = (op.operands(), Vec::new());
    for (name, noun, _) in parts(op) {
        let Some(map) = op.attr(name).and_then(Attr::as_affine_map) else { bail!(op, "requires attribute '{name}'") };
        ensure!(op, rest.len() > map.inputs(), "incorrect number of operands");
        ensure!(op, rest.at(0).ty().is_ranked_memref(), "expected DMA {noun} to be of memref type");
        found.push((rest.at(0), Applied { map, operands: rest.slice(1..=map.inputs()) }));
        rest = rest.slice(1 + map.inputs()..);
    }
    Ok((found, rest))
}

fn verify(op: Op<'_>) -> Verdict {
    ensure!(op, op.results().is_empty(), "requires zero results");
    ensure!(op, op.regions().len() == 0, "requires zero regions");
    let (addresses, rest) = addresses(op)?;
    ensure!(op, rest.len() == 1 || (rest.len() == 3 && addresses.len() == 3), "incorrect number of operands");
    let mnemonic = op.name().trim_start_matches("affine.");
    for ((_, subscripts), (_, _, whose)) in addresses.iter().zip(parts(op)) {
        ensure!(
            op,
            subscripts.operands.types().all(Type::is_index),
            "{whose}index to {mnemonic} must have 'index' type"
        );
        ensure!(
            op,
            all_are_dims(op, subscripts.operands),
            "{whose}index must be a valid dimension or symbol identifier"
        );
    }
    Ok(())
}

fn parse_start(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let mut address =
        |part: usize| parse_address(p, state, PARTS[part].0).and_then(|read| p.expect(TokenKind::Comma).map(|()| read));
    let addresses = [address(0)?, address(1)?, address(2)?];
    let length = p.operand()?;
    syntax::parse_dma_start(p, state, addresses, (3, length), "expected three types")
}

fn parse_wait(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let tag = parse_address(p, state, "tag_map")?;
    p.expect(TokenKind::Comma)?;
    let (length, ty) = (p.operand()?, p.colon_type()?);
    tag.resolve(state, ty);
    state.operand(length, Type::index());
    if ty.is_ranked_memref() { Ok(()) } else { Err(p.error_at(state.name_span, "expected tag to be of memref type")) }
}

fn print(p: &mut Printer<'_>, op: Op<'_>) {
    let Ok((addresses, rest)) = addresses(op) else { return };
    p.delimited(" ", addresses.iter().copied(), ", ", print_address);
    p.values(rest);
    print_types(p, addresses.iter().map(|(memref, _)| memref.ty()));
}

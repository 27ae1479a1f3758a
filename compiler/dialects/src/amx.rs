//! The `amx` dialect.

use rilm_ir::{Attr, Instance, Op, Result, Type, Verdict, ensure};
use rilm_syntax::{Hooks, Parser};

use crate::memref::has_unit_last_stride;
use crate::shared::types::{print_shaped, sizes_and_element};
use crate::shared::{Refusal, require};

const MOST_ROWS: i64 = 16;
const MOST_ROW_BITS: i64 = 512;

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.ty("tile").syntax(parse_tile, print_shaped).shape(sizes_and_element).verify(verify_element);
    hooks.op("tile_zero").verify(|op| verify_size(op, op.type_of("res")).map(drop));
    hooks.op("tile_load").verify(|op| verify_transfer(op, op.type_of("res")));
    hooks.op("tile_store").verify(|op| verify_transfer(op, op.type_of("val")));
    hooks.ops(&["tile_mulf", "tile_muli"], |op| op.verify(verify_product));
}

fn parse_tile(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    p.enclosed("", |p| Ok(vec![Attr::i64_array(p.dimensions(false, true)?), Attr::of_type(p.ty()?)]))
}

fn verify_element(it: &Instance) -> Refusal {
    let elements = [Type::f32(), Type::f16(), Type::bf16(), Type::i32(), Type::i8()];
    require!(
        sizes_and_element(it).is_some_and(|(_, element)| elements.contains(&element)),
        "failed to verify 'elementType': 32-bit float or 16-bit float or bfloat16 type or 32-bit signless integer or \
         8-bit signless integer"
    );
    Ok(())
}

/// Returns the rows of a tile, and its columns in 32-bit words.
fn verify_size(op: Op<'_>, tile: Type) -> Result<(i64, i64)> {
    let size = |dim: usize| tile.shape().get(dim).copied().unwrap_or(1);
    let (rows, bits) = (size(0), size(1).saturating_mul(tile.element().width().unwrap_or(0).into()));
    ensure!(op, rows <= MOST_ROWS, "bad row height: {rows}");
    ensure!(op, bits <= MOST_ROW_BITS && bits % 32 == 0, "bad column width: {}", bits / 8);
    Ok((rows, bits / 32))
}

fn verify_transfer(op: Op<'_>, tile: Type) -> Verdict {
    let base = op.type_of("base");
    ensure!(op, op.values("indices").len() == base.rank(), "requires {} indices", base.rank());
    verify_size(op, tile)?;
    if op.values("stride").is_empty() {
        ensure!(op, base.rank() >= 2, "requires at least 2D memref");
        ensure!(op, has_unit_last_stride(base), "requires memref with unit innermost stride");
    }
    Ok(())
}

fn verify_product(op: Op<'_>) -> Verdict {
    let [left, right, sum] = ["lhs", "rhs", "acc"].map(|name| op.type_of(name));
    let ((rows, depth), (right_depth, columns)) = (verify_size(op, left)?, verify_size(op, right)?);
    let (m, n) = verify_size(op, sum)?;
    ensure!(op, (rows, columns, depth) == (m, n, right_depth), "bad mult shape: {m} x {n} x {depth}");
    ensure!(op, left.element() == right.element(), "unsupported type combination");
    Ok(())
}

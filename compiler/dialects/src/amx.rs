//! The `amx` dialect.

use rilm_ir::{Attr, Instance, Op, Result, Type, Verdict, ensure};
use rilm_syntax::{AttrPrinter, Hooks, Parser, Print};

use crate::shared::{Refusal, require};

const MOST_ROWS: i64 = 16;
const MOST_ROW_BITS: i64 = 512;

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.ty("tile").syntax(parse_tile, print_tile).shape(shape).verify(verify_element);
    hooks.op("tile_zero").verify(|op| verify_size(op, op.type_of("res")).map(drop));
    hooks.op("tile_load").verify(|op| verify_transfer(op, op.type_of("res")));
    hooks.op("tile_store").verify(|op| verify_transfer(op, op.type_of("val")));
    hooks.ops(&["tile_mulf", "tile_muli"], |op| op.verify(verify_product));
}

fn parse_tile(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    p.enclosed("", |p| Ok(vec![Attr::i64_array(p.dimensions(false, true)?), Attr::of_type(p.ty()?)]))
}

fn shape(it: &Instance) -> Option<(Option<&[i64]>, Type)> {
    Some((it.params.first()?.as_dense_array(), it.params.get(1)?.as_type()?))
}

fn print_tile(p: &mut AttrPrinter, it: &Instance) {
    let Some((Some(sizes), element)) = shape(it) else { return };
    p.str("<");
    p.separated("x", sizes, |p, &size| p.int(size));
    write!(p, "x{element}>");
}

fn verify_element(it: &Instance) -> Refusal {
    let elements = [Type::f32(), Type::f16(), Type::bf16(), Type::i32(), Type::i8()];
    require!(
        shape(it).is_some_and(|(_, element)| elements.contains(&element)),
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
        let is_dense = base.strides_and_offset().is_some_and(|(strides, _)| strides.last() == Some(&1));
        ensure!(op, is_dense, "requires memref with unit innermost stride");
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

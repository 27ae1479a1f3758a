//! The verifiers of the ops that are no single loop nest: packing, softmax and the Winograd transforms.

use itertools::Itertools;
use rilm_ir::check::compatible_types;
use rilm_ir::{AffineOp, DYNAMIC, Focus, Op, Type, Verdict, compatible_shapes, ensure, ensure_plain, static_product};

use crate::shaped::checks::are_distinct_dims;
use crate::shaped::{Index, mixed_list};
use crate::shared::query::numbers;

/// The size of each tile where it is a number or a constant.
fn known_tiles(op: Op<'_>) -> Vec<Option<i64>> {
    let known = |tile: Index| tile.folded(op.module()).as_const();
    mixed_list(op, "static_inner_tiles", "inner_tiles").into_iter().map(known).collect()
}

fn relayout(op: Op<'_>, plain: Type, packed: Type) -> Verdict {
    let [tiles, tiled_dims, order] =
        ["static_inner_tiles", "inner_dims_pos", "outer_dims_perm"].map(|name| numbers(op, name));
    let rank = plain.rank();
    ensure_plain!(op, !known_tiles(op).contains(&Some(0)), "invalid zero tile factor");
    ensure_plain!(
        op => Focus::Attr("inner_dims_pos"),
        are_distinct_dims(tiled_dims, rank),
        "invalid inner_dims_pos vector"
    );
    ensure_plain!(
        op => Focus::Attr("outer_dims_perm"),
        are_distinct_dims(order, rank),
        "invalid outer_dims_perm vector"
    );
    ensure_plain!(
        op => Focus::Attr("outer_dims_perm"),
        order.is_empty() || order.len() == rank,
        "outer_dims_perm must be a permutation or empty"
    );
    ensure_plain!(
        op,
        tiles.len() <= rank,
        "tiling factors must be less than or equal to the input rank for pack or output rank for unpack"
    );
    ensure_plain!(op, tiles.len() == tiled_dims.len(), "tiling factors must equal the number of dimensions to tile");
    ensure_plain!(
        op,
        packed.rank() == rank + tiles.len(),
        "packed rank != (unpacked rank + num tiling factors), got {} != {}",
        packed.rank(),
        rank + tiles.len()
    );
    ensure_plain!(
        op,
        packed.shape()[rank..] == *tiles,
        "mismatch in inner tile sizes specified and shaped of tiled dimension in the packed type"
    );
    let mut shape = plain.shape().to_vec();
    for (&dim, &tile) in tiled_dims.iter().zip(tiles) {
        let size = &mut shape[dim as usize];
        *size =
            AffineOp::CeilDiv.evaluate(*size, tile).filter(|_| *size != DYNAMIC && tile != DYNAMIC).unwrap_or(DYNAMIC);
    }
    if !order.is_empty() {
        shape = order.iter().map(|&dim| shape[dim as usize]).collect_vec();
    }
    shape.extend(tiles);
    ensure_plain!(
        op,
        compatible_shapes(&shape, packed.shape()),
        "expected '{}' for the packed domain value, got '{packed}'",
        Type::tensor(&shape, plain.element())
    );
    Ok(())
}

pub(super) fn pack(op: Op<'_>) -> Verdict {
    let (plain, packed) = (op.operand(0).ty(), op.operand(1).ty());
    relayout(op, plain, packed)?;
    if let Some(padding) = op.values("padding_value").first() {
        ensure!(
            op => Focus::Operand(2),
            padding.ty() == plain.element(),
            "expected padding_value has '{}' but got: '{}'",
            plain.element(),
            padding.ty()
        );
        return Ok(());
    }
    let order = numbers(op, "outer_dims_perm");
    for (&dim, tile) in numbers(op, "inner_dims_pos").iter().zip(known_tiles(op)) {
        // Where the size of a tile is unknown, their number must still divide the dimension.
        let count = packed.shape()[order.iter().position(|&from| from == dim).unwrap_or(dim as usize)];
        let (size, divisor) = (plain.shape()[dim as usize], tile.unwrap_or(count));
        ensure!(
            op,
            size == DYNAMIC || divisor == DYNAMIC || size.checked_rem(divisor).is_none_or(|rest| rest == 0),
            "invalid tile factor or output size provided. Only full tiles are supported when padding_value is not set"
        );
    }
    Ok(())
}

pub(super) fn unpack(op: Op<'_>) -> Verdict {
    relayout(op, op.operand(1).ty(), op.operand(0).ty())
}

pub(super) fn softmax(op: Op<'_>) -> Verdict {
    let input = op.operand(0).ty();
    ensure!(op => Focus::Operand(1), compatible_types(input, op.operand(1).ty()), "incompatible output shape");
    ensure!(
        op,
        op.int_attr("dimension").is_some_and(|dim| (0..input.rank() as i64).contains(&dim)),
        "incorrect dimension specified"
    );
    Ok(())
}

/// F(m, r): tiles of `m` outputs of a filter of size `r`, each from `input` inputs.
struct Winograd {
    m: i64,
    r: i64,
    input: i64,
}

impl Winograd {
    fn of(op: Op<'_>) -> Winograd {
        let (m, r) = match op.enum_attr("fmr") {
            Some("F_4_3") => (4, 3),
            Some("F_2_5") => (2, 5),
            _ => (2, 3),
        };
        Winograd { m, r, input: m + r - 1 }
    }
}

fn output_shape_is(op: Op<'_>, shape: &[i64]) -> Verdict {
    ensure!(
        op => Focus::Operand(1),
        compatible_shapes(shape, op.operand(1).ty().shape()),
        "the output shape is not expected"
    );
    Ok(())
}

pub(super) fn winograd_filter(op: Op<'_>) -> Verdict {
    let (Winograd { r, input, .. }, &[filters, height, width, channels]) =
        (Winograd::of(op), op.operand(0).ty().shape())
    else {
        return Ok(());
    };
    ensure!(op, height == r || height == 1, "expect filter height either equals to r or 1");
    ensure!(op, width == r || width == 1, "expect filter width either equals to r or 1");
    ensure!(op, height == r || width == r, "expect either filter height or width equals to r");
    let transformed = |size| if size == r { input } else { 1 };
    output_shape_is(op, &[transformed(height), transformed(width), channels, filters])
}

pub(super) fn winograd_input(op: Op<'_>) -> Verdict {
    let Winograd { m, r, input } = Winograd::of(op);
    let (&[batch, height, width, channels], &[tile_height, tile_width, ..]) =
        (op.operand(0).ty().shape(), op.operand(1).ty().shape())
    else {
        return Ok(());
    };
    let tiling = |size, tile| match (size, tile) {
        (DYNAMIC, _) => (input, DYNAMIC),
        (_, 1) => (1, size),
        _ => (input, (size - (r - 1)) / m),
    };
    let (rows, columns) = (tiling(height, tile_height), tiling(width, tile_width));
    output_shape_is(op, &[rows.0, columns.0, rows.1, columns.1, batch, channels])
}

pub(super) fn winograd_output(op: Op<'_>) -> Verdict {
    let (Winograd { m, input, .. }, &[height, width, rows, columns, batch, filters]) =
        (Winograd::of(op), op.operand(0).ty().shape())
    else {
        return Ok(());
    };
    let size = |noun, tile, count| {
        if tile == DYNAMIC || count == DYNAMIC {
            return Ok(DYNAMIC);
        }
        ensure!(op, tile == 1 || tile == input, "expect input {noun} equals to input tile size");
        Ok(if tile == 1 { count } else { static_product(m, count) })
    };
    output_shape_is(op, &[batch, size("height", height, rows)?, size("width", width, columns)?, filters])
}

//! The `xevm` dialect.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rilm_ir::{Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::Hooks;

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("blockload").verify(|op| verify_block(op, op.result(0).ty()));
    hooks.op("blockstore").verify(|op| verify_block(op, op.type_of("val")));
    hooks.op("blockload2d").verify(verify_load);
    hooks.op("blockstore2d").verify(verify_store);
    hooks.op("blockprefetch2d").verify(|op| verify_tile(op).and_then(|()| verify_row(op, &[8, 16])));
    hooks.op("mma").verify(|op| {
        ensure!(
            op,
            op.values("c").types().all(|ty| ty == op.result(0).ty()),
            "type of C operand must match result type"
        );
        Ok(())
    });
}

fn verify_block(op: Op<'_>, data: Type) -> Verdict {
    match (data.element_count(), data.element().width()) {
        (None, _) => {}
        (Some(count), Some(8)) => {
            ensure!(op, matches!(count, 2 | 4 | 8 | 16), "vector size must be 2, 4, 8 or 16 for 8-bit element type")
        }
        (Some(count), _) => {
            ensure!(op, matches!(count, 2 | 4 | 8), "vector size must be 2, 4 or 8 for element type > 8 bits")
        }
    }
    Ok(())
}

const SUBGROUP: i64 = 16;
const HEIGHT: &str = "tile_height";
const WIDTH: &str = "tile_width";
const BLOCKS: &str = "v_blocks";
const BITS: &str = "elem_size_in_bits";

/// A store has no count of blocks, and takes one.
fn size(op: Op<'_>, name: &str) -> i64 {
    op.int_attr(name).map_or(1, |size| (size as u32).into())
}

fn within(op: Op<'_>, name: &str, range: RangeInclusive<i64>) -> Verdict {
    ensure!(
        op,
        range.contains(&size(op, name)),
        "expecting {name} to be between {} and {}",
        range.start(),
        range.end()
    );
    Ok(())
}

fn one_of(op: Op<'_>, name: &str, allowed: &[i64]) -> Verdict {
    ensure!(op, allowed.contains(&size(op, name)), "expecting {name} to be {}", alternatives(allowed));
    Ok(())
}

fn alternatives(numbers: &[i64]) -> String {
    match numbers {
        [first, last] => format!("{first} or {last}"),
        [others @ .., last] if !others.is_empty() => format!("{}, or {last}", others.iter().join(", ")),
        _ => numbers.iter().join(""),
    }
}

/// A row has from 4 to 64 bytes. Returns how many elements it may have.
fn row_limit(op: Op<'_>) -> Result<i64> {
    one_of(op, BITS, &[8, 16, 32, 64])?;
    let bits = size(op, BITS);
    within(op, WIDTH, (32 / bits).max(1)..=512 / bits).map(|()| 512 / bits)
}

fn blocks_fit(op: Op<'_>, most: i64) -> Verdict {
    let (bits, total) = (size(op, BITS), size(op, WIDTH) * size(op, BLOCKS));
    ensure!(op, total <= most, "tile_width * v_blocks should be less than or equal to {most} for {bits} bit elements");
    Ok(())
}

/// The rules that loads, stores and prefetches share.
fn verify_tile(op: Op<'_>) -> Verdict {
    let [width, pitch] = ["base_width", "base_pitch"].map(|name| op.value(name).constant_int());
    let fits = width.zip(pitch).is_none_or(|(width, pitch)| pitch >= width);
    ensure!(op, fits, "4th operand (base pitch) should be >= 2nd operand (base width)");
    ensure!(op, matches!(size(op, BITS), 8 | 16 | 32), "expecting 'elem_size_in_bits' to be 8, 16, or 32");
    one_of(op, HEIGHT, &[1, 2, 4, 8, 16, 32])?;
    one_of(op, BLOCKS, &[1, 2, 4, 8])
}

fn verify_row(op: Op<'_>, for_words: &[i64]) -> Verdict {
    let bits = size(op, BITS);
    let allowed = match bits {
        8 => &[16, 32],
        16 => &[16][..],
        _ => for_words,
    };
    let fits = allowed.contains(&size(op, WIDTH));
    ensure!(op, fits, "tile_width for {bits} bit elements should be equal to {}", alternatives(allowed));
    Ok(())
}

fn verify_store(op: Op<'_>) -> Verdict {
    within(op, HEIGHT, 1..=8)?;
    row_limit(op)?;
    verify_tile(op)?;
    verify_row(op, &[16])
}

fn verify_load(op: Op<'_>) -> Verdict {
    let (result, packs) = (op.result(0).ty(), op.int_attr("pack_register") == Some(1));
    let width = i64::from(result.element().width().unwrap_or(0));
    let found = result.element_count().unwrap_or(1).saturating_mul(width);
    let expected =
        [BITS, HEIGHT, WIDTH, BLOCKS].map(|name| size(op, name)).into_iter().fold(1, i64::saturating_mul) / SUBGROUP;
    ensure!(op, found == expected, "result size of {found} bits does not match the expected size of {expected} bits");
    match (op.int_attr("transpose") == Some(1), packs) {
        (true, true) => bail!(op, "transpose and pack_register are mutually exclusive"),
        (true, false) => verify_transposed(op)?,
        (false, true) => verify_packed(op)?,
        (false, false) => {
            within(op, HEIGHT, 1..=32)?;
            let most = row_limit(op)?;
            one_of(op, BLOCKS, &[1, 2, 4][..(most / 8).ilog2().min(2) as usize + 1])?;
            blocks_fit(op, most)?;
        }
    }
    verify_tile(op)?;
    ensure!(op, width == 32 || !(packs || size(op, BITS) == 32), "expecting result element type to be 32 bits");
    ensure!(
        op,
        !packs || size(op, WIDTH) == SUBGROUP,
        "tile_width when pack_register is true should be equal to subgroup size (16 elements)"
    );
    Ok(())
}

fn verify_transposed(op: Op<'_>) -> Verdict {
    one_of(op, BLOCKS, &[1])?;
    match size(op, BITS) {
        32 => within(op, HEIGHT, 1..=32).and_then(|()| within(op, WIDTH, 1..=8)),
        64 if size(op, HEIGHT) == 8 => one_of(op, WIDTH, &[1, 2, 4]),
        64 => bail!(op, "expecting tile_height to be 8 for 64 bit elements"),
        _ => bail!(op, "transpose is only supported for 32 and 64 bit elements"),
    }
}

fn verify_packed(op: Op<'_>) -> Verdict {
    one_of(op, BLOCKS, &[1, 2, 4])?;
    let bits = size(op, BITS);
    ensure!(op, matches!(bits, 8 | 16), "pack_register is only supported for 8 and 16 bit elements");
    within(op, HEIGHT, 32 / bits..=32)?;
    within(op, WIDTH, 32 / bits..=16)?;
    blocks_fit(op, 512 / bits)
}

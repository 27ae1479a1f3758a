//! Asynchronous copies, prefetches, and loads and stores of matrices.

use rilm_ir::{Op, Result, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::{CLUSTER, CONSTANT, GENERIC, GLOBAL, LOCAL, Registers, SHARED, case, has, sizes, space};
use crate::shared::tables::verifiers;

pub(super) fn register(hooks: &mut Hooks) {
    verifiers(
        hooks,
        &[
            ("cp.async.shared.global", copy),
            ("cp.async.bulk.shared.cluster.global", |op| multicast(op, space(op, "dstMem") == Some(SHARED))),
            ("cp.async.bulk.tensor.shared.cluster.global", tensor_load),
            ("cp.async.bulk.tensor.prefetch", load_coordinates),
            ("cp.async.bulk.tensor.global.shared.cta", tensor_store),
            ("cp.async.bulk.tensor.reduce", tensor_reduce),
            ("st.bulk", fill),
            ("prefetch", prefetch),
            ("ldmatrix", load_matrix),
            ("stmatrix", store_matrix),
        ],
    );
}

fn copy(op: Op<'_>) -> Verdict {
    let (modifier, size) = (case(op, "modifier"), op.int_attr("size").unwrap_or(0));
    ensure_plain!(op, matches!(modifier, "cg" | "ca"), "Only CG and CA cache modifiers are supported.");
    ensure_plain!(op, matches!(size, 4 | 8 | 16), "expected byte size to be either 4, 8 or 16.");
    ensure_plain!(op, modifier != "cg" || size == 16, "CG cache modifier is only support for 16 bytes copy.");
    Ok(())
}

fn multicast(op: Op<'_>, is_local: bool) -> Verdict {
    ensure_plain!(op, !is_local || !has(op, "multicastMask"), "Multicast is not supported with shared::cta mode.");
    Ok(())
}

fn tensor_rank(op: Op<'_>) -> Result<usize> {
    let rank = op.values("coordinates").len();
    ensure_plain!(op, (1..=5).contains(&rank), "expects coordinates between 1 to 5 dimension");
    Ok(rank)
}

fn load_coordinates(op: Op<'_>) -> Verdict {
    let (rank, mode, found) = (tensor_rank(op)?, case(op, "mode"), op.values("im2colOffsets").len());
    ensure_plain!(op, mode != "tile_gather4" || rank == 5, "Gather4 mode expects 5 coordinates");
    let is_unfolded = mode.starts_with("im2col");
    ensure_plain!(op, !is_unfolded || rank >= 3, "to use {mode} mode, the tensor has to be at least 3-dimensional");
    let expected = if mode == "im2col" { rank - 2 } else { 2 * usize::from(is_unfolded) };
    ensure_plain!(op, found == expected, " im2col offsets expected {expected} (provided {found})");
    Ok(())
}

fn tensor_load(op: Op<'_>) -> Verdict {
    let is_local = has(op, "isCTAOnly");
    if has(op, "predicate") {
        ensure_plain!(op, !is_local, "Predicate is supported only for shared::cluster mode.");
        ensure_plain!(
            op,
            matches!(case(op, "mode"), "tile" | "im2col"),
            "Predicate is supported only for Tile and Im2col modes."
        );
    } else {
        let (scope, expected) = if is_local { ("cta", SHARED) } else { ("cluster", CLUSTER) };
        ensure_plain!(
            op,
            space(op, "dstMem") == Some(expected),
            "Shared::{scope} destination requires address-space {expected}."
        );
        multicast(op, is_local)?;
        ensure_plain!(op, !is_local || !has(op, "group"), "CTAGroup is not supported with shared::cta mode.");
    }
    load_coordinates(op)
}

fn store_coordinates(op: Op<'_>) -> Verdict {
    let fits = tensor_rank(op)? >= 3 || case(op, "mode") != "im2col";
    ensure_plain!(op, fits, "to use im2col mode, the tensor has to be at least 3-dimensional");
    Ok(())
}

fn tensor_store(op: Op<'_>) -> Verdict {
    if has(op, "predicate") {
        ensure_plain!(op, case(op, "mode") == "tile", "Inline-ptx lowering supported only for Tile mode.");
        ensure_plain!(op, !has(op, "l2CacheHint"), "Inline-ptx lowering unsupported with L2 cache-hint.");
    }
    let fits = case(op, "mode") != "tile_scatter4" || op.values("coordinates").len() == 5;
    ensure_plain!(op, fits, "Scatter4 mode expects 5 coordinates");
    store_coordinates(op)
}

fn tensor_reduce(op: Op<'_>) -> Verdict {
    ensure_plain!(op, case(op, "mode") != "tile_scatter4", "Scatter mode unsupported for CpAsyncBulkTensorReduceOp");
    store_coordinates(op)
}

fn fill(op: Op<'_>) -> Verdict {
    let value = op.int_attr("initVal").unwrap_or(0) as u64;
    ensure!(op, value == 0, "only 0 is supported for initVal, got {value}");
    Ok(())
}

fn prefetch(op: Op<'_>) -> Verdict {
    let (space, level, priority) =
        (space(op, "addr").unwrap_or(GENERIC), case(op, "cacheLevel"), case(op, "evictPriority"));
    if has(op, "tensormap") {
        ensure!(op, level.is_empty(), "cannot specify both tensormap and cache level");
        ensure!(op, matches!(space, GENERIC | CONSTANT), "prefetch tensormap requires a generic or constant pointer");
        ensure!(op, priority.is_empty(), "prefetch tensormap does not support eviction priority");
        ensure!(
            op,
            !has(op, "in_param_space") || space == GENERIC,
            "in_param_space can only be specified for a generic pointer"
        );
        return Ok(());
    }
    ensure!(op, !level.is_empty(), "requires specification of either cache level or tensormap");
    ensure!(
        op,
        matches!(space, GENERIC | GLOBAL | LOCAL),
        "prefetch to cache level requires a generic, global, or local pointer"
    );
    if has(op, "uniform") {
        ensure!(op, level == "L1", "unsupported cache level, the only supported uniform cache level is L1");
        ensure!(op, space == GENERIC, "prefetch to uniform cache requires a generic pointer");
    }
    if !priority.is_empty() {
        ensure!(op, level == "L2", "cache eviction priority supported only for cache level L2");
        ensure!(op, space == GLOBAL, "cache eviction priority requires a global pointer");
        ensure!(
            op,
            matches!(priority, "evict_normal" | "evict_last"),
            "unsupported cache eviction priority, only evict_last and evict_normal are supported"
        );
    }
    ensure!(op, !has(op, "predicate"), "predicate supported only on prefetch tensormap");
    Ok(())
}

fn load_matrix(op: Op<'_>) -> Verdict {
    const PADDED: &str = "b8x16.b4x16_p64 or b8x16.b6x16_p32";
    let ([m, n, _], count, element) = (sizes(op), op.int_attr("num").unwrap_or(0), case(op, "eltType"));
    let (counts, layout, fits, elements) = match (m, n) {
        (8, 8) => ("1, 2 or 4", None, element == "b16", "b16".to_owned()),
        (8, 16) => ("1, 2 or 4", Some("row"), element.starts_with("b8x16"), PADDED.to_owned()),
        (16, 16) => ("1 or 2", Some("col"), element.starts_with("b8"), format!("b8, {PADDED}")),
        _ => bail!(op, "expected shape to be 8x8, 8x16 or 16x16"),
    };
    let registers = count.saturating_mul(m / 8);
    ensure!(op, matches!(registers, 1 | 2 | 4), "expected num attribute to be {counts} for {m}x{n} matrix");
    if let Some(layout) = layout {
        ensure!(op, case(op, "layout") == layout, "expected layout to be {layout} for {m}x{n} matrix");
    }
    ensure!(op, fits, "expected element type to be {elements} for {m}x{n} matrix");
    let result = op.result(0).ty();
    ensure!(op, registers > 1 || result == Type::i32(), "expected destination type is i32");
    let fits = registers == 1 || Registers(registers, Type::i32()).make_up(result);
    ensure!(op, fits, "expected destination type is a structure of {registers} elements of type i32");
    Ok(())
}

fn store_matrix(op: Op<'_>) -> Verdict {
    ensure!(op, matches!(op.values("sources").len(), 1 | 2 | 4), "expected num attribute to be 1, 2 or 4");
    match sizes(op) {
        [8, 8, _] => ensure!(op, case(op, "eltType") == "b16", "expected element type to be B16 for 8x8 matrix"),
        [16, 8, _] => {
            ensure!(op, case(op, "eltType") == "b8", "expected element type to be B8 for 16x8 matrix");
            ensure!(op, case(op, "layout") == "col", "expected layout to be col for 16x8 matrix");
        }
        _ => bail!(op, "expected shape to be 8x8 or 16x8"),
    }
    Ok(())
}

//! The `shard` dialect.

use itertools::Itertools;
use rilm_ir::print::AttrPrinter;
use rilm_ir::{Attr, DYNAMIC, Op, Result, Verdict, ensure, ensure_plain, static_product};
use rilm_syntax::Hooks;

use crate::shared::call;
use crate::shared::query::{items, numbers, text};
use crate::shared::tables::result_names;

const COLLECTIVES: [&str; 12] = [
    "all_gather",
    "all_reduce",
    "all_slice",
    "all_to_all",
    "broadcast",
    "gather",
    "recv",
    "reduce",
    "reduce_scatter",
    "scatter",
    "send",
    "shift",
];

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.ops(&COLLECTIVES, |op| {
        op.verify_symbols(verify_collective)
            .result_names(|op, name| name(op.result(0), op.name().trim_start_matches("shard.")))
    });
    hooks.ops(&["grid_shape", "process_multi_index"], |op| op.verify_symbols(verify_query));
    hooks.ops(&["neighbors_linear_indices", "process_linear_index", "update_halo"], |op| {
        op.verify_symbols(|op| grid(op).map(drop))
    });
    hooks.op("grid").verify(verify_grid);
    hooks.op("sharding").verify(verify_sharding).verify_symbols(verify_offsets);
    hooks.op("neighbors_linear_indices").result_names(|op, name| {
        op.results().iter().zip(["down_linear_idx", "up_linear_idx"]).for_each(|(result, text)| name(result, text));
    });
    result_names!(hooks,
        "grid_shape" => "grid_shape",
        "process_linear_index" => "proc_linear_idx",
        "process_multi_index" => "proc_linear_idx",
        "shard" => "sharding_annotated",
        "shard_shape" => "shard_shape",
        "sharding" => "sharding",
    );
}

fn verify_grid(op: Op<'_>) -> Verdict {
    let shape = numbers(op, "shape");
    ensure!(op, !shape.is_empty(), "rank of grid is expected to be a positive integer");
    ensure!(
        op,
        shape.iter().all(|&size| size >= 0 || size == DYNAMIC),
        "dimension size of a grid is expected to be non-negative or dynamic"
    );
    Ok(())
}

fn grid(op: Op<'_>) -> Result<Op<'_>> {
    call::resolve(op, "grid", "shard.grid", |name| {
        op.plain_error(format!("Undefined required grid symbol \"{name}\"."))
    })
}

/// The size of the op's grid along each of the axes that the attribute lists.
fn sizes_along(op: Op<'_>, axes: &str) -> Result<Vec<i64>> {
    let (grid, axes) = (grid(op)?, numbers(op, axes));
    ensure_plain!(op, axes.iter().all_unique(), "Grid axes contains duplicate elements.");
    let shape = numbers(grid, "shape");
    let outside = |axis: i64| {
        op.plain_error(format!(
            "0-based grid axis index {axis} is out of bounds. The referenced grid \"{}\" is of rank {}.",
            text(grid, "sym_name"),
            shape.len()
        ))
    };
    axes.iter().map(|&axis| shape.get(axis as usize).copied().ok_or_else(|| outside(axis))).collect()
}

fn verify_query(op: Op<'_>) -> Verdict {
    let listed = sizes_along(op, "axes")?.len();
    let (found, expected) = (op.results().len(), if listed == 0 { numbers(grid(op)?, "shape").len() } else { listed });
    ensure_plain!(op, found == expected, "Unexpected number of results {found}. Expected {expected}.");
    Ok(())
}

fn verify_collective(op: Op<'_>) -> Verdict {
    let group = sizes_along(op, "grid_axes")?;
    for role in ["root", "source", "destination"].into_iter().filter(|role| op.is_inherent(role)) {
        op.attr(role).map_or(Ok(()), |_| verify_device(op, role, &group))?;
    }
    let axis = |name| op.int_attr(name).filter(|_| op.is_inherent(name));
    if let Some(axis) = axis("shift_axis") {
        ensure_plain!(
            op,
            numbers(op, "grid_axes").contains(&axis),
            "Invalid shift axis {axis}. It must be one of the grouping grid axes."
        );
    }
    let (input, result) = (op.operand(0).ty().shape(), op.result(0).ty().shape());
    let devices = group.into_iter().fold(1, static_product);
    let mut expected = input.to_vec();
    if let Some(axis) = axis("gather_axis") {
        let rank = result.len() as i64;
        ensure_plain!(op, (0..rank).contains(&axis), "Gather axis {axis} is out of bounds [0, {rank}).");
        expected.get_mut(axis as usize).into_iter().for_each(|size| *size = static_product(*size, devices));
    } else if let Some(axis) = axis("scatter_axis").or(axis("slice_axis")) {
        let Some(size) = expected.get_mut(axis as usize) else { return Ok(()) };
        ensure_plain!(
            op,
            *size == DYNAMIC || devices == DYNAMIC || share(*size, devices) != DYNAMIC,
            "Operand dimension size {size} is not divisible by collective device group size {devices} for tensor axis \
             {axis}."
        );
        *size = share(*size, devices);
    } else if let Some((split, concat)) = axis("split_axis").zip(axis("concat_axis")) {
        if split != concat {
            expected.get_mut(concat as usize).into_iter().for_each(|size| *size = static_product(*size, devices));
            expected.get_mut(split as usize).into_iter().for_each(|size| *size = share(*size, devices));
        }
    } else {
        return Ok(());
    }
    // MLIR looks at the axis that an all-to-all splits last.
    let sizes = expected.iter().zip(result).enumerate();
    for (axis, (&expected, &found)) in sizes.sorted_by_key(|&(index, _)| Some(index as i64) == axis("split_axis")) {
        ensure_plain!(
            op,
            found == DYNAMIC || found == expected,
            "Dimension size mismatch for result axis {axis}. Expected {}, but got {found}.",
            AttrPrinter::render(|p| if expected == DYNAMIC { p.str("dynamic") } else { p.int(expected) })
        );
    }
    Ok(())
}

/// Each device's part of a dimension, where that is known and even.
fn share(size: i64, devices: i64) -> i64 {
    if size != DYNAMIC && devices > 0 && size % devices == 0 { size / devices } else { DYNAMIC }
}

fn verify_device(op: Op<'_>, role: &str, group: &[i64]) -> Verdict {
    let device = numbers(op, role);
    ensure_plain!(
        op,
        device.len() == group.len(),
        "In-group device \"{role}\" has unexpected multi-index size {}. Expected {}.",
        device.len(),
        group.len()
    );
    for (index, (&at, &size)) in device.iter().zip(group).enumerate() {
        ensure_plain!(
            op,
            size == DYNAMIC || at < size,
            "Out of bounds coordinate {index} for in-group device \"{role}\". Got {at}, but expected value in the range \
             [0, {}].",
            size - 1
        );
    }
    Ok(())
}

/// The grid axes of each dimension that is split.
fn split_axes(op: Op<'_>) -> impl Iterator<Item = Vec<i64>> {
    let lists = items(op.attr("split_axes").and_then(|axes| axes.instance()?.params.first()));
    lists.iter().filter_map(Attr::to_ints).filter(|axes| !axes.is_empty())
}

fn verify_sharding(op: Op<'_>) -> Verdict {
    ensure_plain!(op, split_axes(op).flatten().all(|axis| axis >= 0), "grid axis is expected to be non-negative");
    ensure_plain!(op, split_axes(op).flatten().all_unique(), "grid axis duplicated");
    let halos = numbers(op, "static_halo_sizes").len();
    ensure!(
        op,
        halos == 0 || numbers(op, "static_sharded_dims_offsets").is_empty(),
        "halo sizes and shard offsets are mutually exclusive"
    );
    ensure_plain!(
        op,
        halos == 0 || halos == 2 * split_axes(op).count(),
        "halo sizes must be specified for all split axes."
    );
    Ok(())
}

/// Each dimension that is split has an offset for each of its shards, and one for its end.
fn verify_offsets(op: Op<'_>) -> Verdict {
    let (shape, mut offsets) = (numbers(grid(op)?, "shape"), numbers(op, "static_sharded_dims_offsets"));
    if offsets.is_empty() {
        return Ok(());
    }
    ensure_plain!(
        op,
        !shape.contains(&DYNAMIC),
        "sharded dims offsets are not allowed for device grids with dynamic shape."
    );
    for axes in split_axes(op) {
        let count = axes
            .iter()
            .filter_map(|&axis| shape.get(axis as usize))
            .fold(1, |sum: usize, &size| sum.saturating_add(size as usize));
        let known = offsets.iter().take(count).filter(|&&offset| offset != DYNAMIC);
        ensure_plain!(op, std::iter::once(&0).chain(known).is_sorted(), "sharded dims offsets must be non-decreasing.");
        offsets = offsets.get(count..).ok_or_else(|| op.plain_error("sharded dims offsets has wrong size."))?;
    }
    Ok(())
}

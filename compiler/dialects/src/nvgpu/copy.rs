//! Asynchronous copies, and the tensor maps that describe them.

use itertools::Itertools;
use rilm_ir::{Attr, Op, Type, Verdict, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::{SHARED, described, element_width};
use crate::gpu::is_shared;
use crate::memref::has_unit_last_stride;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("device_async_copy").verify(copy);
    hooks.ops(&["tma.async.load", "tma.async.store"], |op| op.verify(transfer));
    hooks.op("tma.create.descriptor").verify(|op| {
        few_coordinates(op, "boxDimensions")?;
        tensor_map(op, op.result(0).ty())
    });
    hooks.op("warpgroup.generate.descriptor").verify(|op| {
        let map = op.type_of("tensorMap");
        tensor_map(op, map)?;
        ensure_plain!(
            op,
            swizzle_bytes(map) == Some(128),
            "supports only swizzle_128b is supported for the time being"
        );
        Ok(())
    });
}

fn copy(op: Op<'_>) -> Verdict {
    let (source, target) = (op.type_of("src"), op.type_of("dst"));
    let sides = [(source, "srcIndices", "source"), (target, "dstIndices", "destination")];
    for (memref, _, what) in sides {
        ensure_plain!(op, has_unit_last_stride(memref), "{what} memref most minor dim must have unit stride");
    }
    ensure_plain!(op, is_shared(target), "destination memref must have {SHARED}");
    ensure_plain!(op, source.element() == target.element(), "source and destination must have the same element type");
    for (memref, indices, what) in sides {
        let (rank, found) = (memref.rank(), op.values(indices).len());
        ensure!(op, rank == found, "expected {rank} {what} indices, got {found}");
    }
    let (count, width) = (op.int_attr("dstElements").unwrap_or(0), element_width(target));
    let bytes = count.saturating_mul(width) / 8;
    ensure_plain!(
        op,
        matches!(bytes, 4 | 8 | 16),
        "Requested copy elements is {count} with width {width}. But copy elements could be one of {}.",
        [32, 64, 128].into_iter().map(|bits| bits / width).filter(|&count| count > 0).join(", ")
    );
    ensure!(
        op,
        bytes == 16 || op.attr("bypassL1").is_none(),
        "bypassL1 does not satify alignment for '{target}' with destination element {count}. Unset bypassL1, or set \
         destination element to {}",
        128 / width
    );
    Ok(())
}

/// The number of the case that one of a tensor map's enums has; 0 is `none`.
fn option(map: Type, name: &str) -> u64 {
    map.instance().and_then(|it| it.param(name)).and_then(Attr::enum_value).unwrap_or(0)
}

fn swizzle_bytes(map: Type) -> Option<i64> {
    Some(option(map, "swizzle")).filter(|case| (1..=3).contains(case)).map(|case| 16 << case)
}

fn row_bytes(memref: Type) -> i64 {
    memref.shape().last().unwrap_or(&0).saturating_mul(element_width(memref)) / 8
}

fn tensor_map(op: Op<'_>, map: Type) -> Verdict {
    let tensor = described(map);
    ensure_plain!(op, option(map, "interleave") == 0, "Interleave options are not supported yet.");
    ensure_plain!(
        op,
        is_shared(tensor),
        "the tensor map descriptor has incorrect address space, it must be shared memory address space."
    );
    ensure_plain!(op, tensor.has_static_shape(), "the tensor map descriptor must be static shaped");
    for size in tensor.shape() {
        ensure_plain!(
            op,
            (1..=256).contains(size),
            "the tensor map descriptor must have dimensions between 1 and 256 but it is {size}"
        );
    }
    if let Some(expected) = swizzle_bytes(map).filter(|_| tensor.rank() > 1) {
        let found = row_bytes(tensor);
        ensure_plain!(
            op,
            found == expected,
            "the tensormap descriptor must have last dimension of {expected} bytes but it is {found} bytes"
        );
    }
    Ok(())
}

fn few_coordinates(op: Op<'_>, name: &str) -> Verdict {
    ensure_plain!(op, op.values(name).len() <= 5, "Maximum 5 coordinates are supported.");
    Ok(())
}

fn transfer(op: Op<'_>) -> Verdict {
    let (map, memref) = (op.type_of("tensorMapDescriptor"), op.operand(0).ty());
    let tensor = described(map);
    tensor_map(op, map)?;
    ensure_plain!(
        op,
        tensor.element() == memref.element(),
        "the element type of tensor map descriptor and memref must be same"
    );
    ensure_plain!(
        op,
        is_shared(memref),
        "the destination memref has incorrect address space, it must be shared memory address space."
    );
    ensure_plain!(op, memref.has_static_shape(), "the destination memref must be static shaped");
    ensure_plain!(
        op,
        memref.rank() == tensor.rank(),
        "the shape of tensor map descriptor and memref must have same rank"
    );
    ensure_plain!(
        op,
        memref.shape() == tensor.shape(),
        "memref and tensor map shapes mismatch '{tensor}' != '{memref}'"
    );
    ensure_plain!(
        op,
        row_bytes(tensor) % 16 == 0,
        "the bytes in the last dimension of the tensor map must be a multiple of 16"
    );
    few_coordinates(op, "coordinates")?;
    ensure_plain!(
        op,
        op.values("coordinates").len() == tensor.rank(),
        "number of coordinates do not match with the rank of tensor descriptor map."
    );
    Ok(())
}

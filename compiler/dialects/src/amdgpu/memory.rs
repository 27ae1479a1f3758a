//! Buffers, loads into local memory, and tensor transfers.

use rilm_ir::{Attr, AttrKind, Instance, Op, Type, Verdict, bail, ensure, row_major_strides};
use rilm_syntax::Hooks;

use super::{element_width, length};
use crate::gpu::{address_space, is_shared};
use crate::memref::has_unit_last_stride;
use crate::shared::query::type_attr;
use crate::shared::{Refusal, enum_case, require};

const SPACE: &str = "amdgpu.address_space";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.each_op(|name, op| {
        if name.starts_with("amdgpu.raw_buffer_") {
            op.verify(raw_buffer);
        }
    });
    hooks.op("fat_raw_buffer_cast").verify(buffer_cast);
    hooks.op("gather_to_lds").verify(gather);
    hooks.op("transpose_load").verify(transpose_load);
    hooks.ops(&["make_dma_base", "make_gather_dma_base"], |op| op.verify(base));
    hooks.op("make_dma_descriptor").verify(descriptor);
    hooks.op("make_gather_dma_descriptor").verify(gather_descriptor);
    hooks.ty("tdm_gather_base").verify(gather_base_type);
}

fn is_global(memref: Type) -> bool {
    memref.memory_space().is_none_or(|space| space.as_int() == Some(1)) || address_space(memref) == Some("global")
}

fn has_whole_bytes(ty: Type) -> bool {
    matches!(element_width(ty), 8 | 16 | 32 | 64)
}

fn raw_buffer(op: Op<'_>) -> Verdict {
    let memref = op.type_of("memref");
    ensure!(op, is_global(memref), "Buffer ops must operate on a memref in global memory");
    ensure!(op, op.values("indices").len() == memref.rank(), "Expected {} indices to memref", memref.rank());
    Ok(())
}

fn buffer_cast(op: Op<'_>) -> Verdict {
    let (source, found) = (op.operand(0).ty(), op.result(0).ty());
    let layout = match source.layout().filter(|_| op.attr("resetOffset").is_some()).map(Attr::kind) {
        None => source.layout().cloned(),
        Some(AttrKind::Strided { strides, .. }) => {
            let is_known = source.has_static_shape() || source.rank() <= 1;
            (!is_known || *strides != row_major_strides(source.shape())).then(|| Attr::strided(strides.clone(), 0))
        }
        Some(_) => bail!(op, "source type '{source}' can't have its offset reset"),
    };
    let space = enum_case(op.module().catalog(), SPACE, "fat_raw_buffer");
    let expected = Type::memref_with(source.shape(), source.element(), layout, space);
    ensure!(op, expected == found, "expected result type to be '{expected}' but got '{found}'");
    Ok(())
}

fn gather(op: Op<'_>) -> Verdict {
    let (source, target) = (op.type_of("src"), op.type_of("dst"));
    let is_contiguous = has_unit_last_stride(target) || target.shape().last() == Some(&1);
    ensure!(op, is_contiguous, "destination type inner most dim must be contiguous");
    ensure!(op, source.element() == target.element(), "source and destination element types must match");
    let bits = type_attr(op, "transferType").map_or(0, |ty| length(ty).saturating_mul(element_width(ty)));
    ensure!(op, matches!(bits, 8 | 16 | 32 | 96 | 128), "Transfering type size must be 8, 16, 32, 96 or 128 bits");
    let is_buffer =
        source.memory_space().is_some_and(|it| it.as_int() == Some(7) || it.enum_keyword() == Some("fat_raw_buffer"));
    ensure!(op, is_global(source) || is_buffer, "source memory address space must be global or fat raw buffer");
    ensure!(op, is_shared(target), "destination memory address space must be Workgroup");
    Ok(())
}

fn transpose_load(op: Op<'_>) -> Verdict {
    ensure!(op, is_shared(op.operand(0).ty()), "source memory address space must be Workgroup");
    let expected = match element_width(op.result(0).ty()) {
        4 | 6 => 16,
        8 => 8,
        16 => 4,
        bits => bail!(op, "Unsupported element type size for transpose load: {bits} bits"),
    };
    ensure!(
        op,
        length(op.result(0).ty()) == expected,
        "Transferring type size mismatch: expected num of elements: {expected}"
    );
    Ok(())
}

fn base(op: Op<'_>) -> Verdict {
    let local = op.type_of("lds");
    ensure!(op, is_shared(local), "lds memref must have workgroup address space attribute.");
    ensure!(op, is_global(op.type_of("global")), "global memref must have global address space attribute.");
    let bits = element_width(local);
    ensure!(op, has_whole_bytes(local), "element type must be 1, 2, 4, or 8 bytes long but type was {bits} bits long.");
    Ok(())
}

fn gather_base_type(it: &Instance) -> Refusal {
    let [Some(element), Some(index)] = ["elementType", "indexType"].map(|name| it.param(name)?.as_type()) else {
        return Ok(());
    };
    let bytes = element_width(element) / 8;
    require!(
        matches!(bytes, 1 | 2 | 4 | 8),
        "element type must be 1, 2, 4, or 8 bytes wide but type '{element}' is {bytes} bytes wide."
    );
    require!([Type::i16(), Type::i32()].contains(&index), "index type must be i16 or i32 but index type is '{index}'.");
    Ok(())
}

fn base_parameter(op: Op<'_>, name: &str) -> Option<Type> {
    op.operand(0).ty().instance()?.param(name)?.as_type()
}

fn descriptor(op: Op<'_>) -> Verdict {
    let [sizes, strides, tile] =
        ["global_static_sizes", "global_static_strides", "shared_static_sizes"].map(|name| op.ints_attr(name));
    ensure!(op, !strides.is_empty(), "strides must not be empty.");
    ensure!(op, strides.last() == Some(&1), "strides for the innermost dimension must be 1.");
    ensure!(op, sizes.len() <= 5, "tensor and tile must be at most of rank 5.");
    ensure!(op, sizes.len() == strides.len(), "strides and sizes must have same rank.");
    ensure!(op, sizes.len() == tile.len(), "tensor must have same rank as tile.");
    if let Some(element) = base_parameter(op, "elementType") {
        let bits = element_width(element);
        ensure!(
            op,
            has_whole_bytes(element),
            "element type width must be 1, 2, 4 or 8 bytes, but was {bits} bits long"
        );
    }
    ensure!(op, op.values("atomic_barrier_address").types().all(is_shared), "atomic barrier address must be in LDS.");
    let applies = op.values("early_timeout").is_empty() || !op.values("workgroup_mask").is_empty();
    ensure!(op, applies, "early timeout does not apply when workgroup_mask is not set.");
    Ok(())
}

fn gather_descriptor(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.ints_attr("global_static_sizes").len() <= 2,
        "tensor and tile must be at most of rank two in gather mode."
    );
    let agree = base_parameter(op, "indexType").is_none_or(|ty| ty == op.type_of("indices").element());
    ensure!(op, agree, "indices' element type must match base's element type.");
    descriptor(op)
}

//! Slices whose offsets, sizes or strides are constants take them as attributes.

use itertools::{Itertools, izip};
use rilm_dialects::memref::subview_dropped_dims;
use rilm_dialects::shaped::{Index, Slice};
use rilm_ir::{Builder, DYNAMIC, OpId};

use super::Rewrite;
use crate::build;

/// Whether the verifier, which sees only what is static, accepts the slice.
fn may_fit(slice: &Slice, shape: &[i64]) -> bool {
    izip!(&slice.offsets, &slice.sizes, &slice.strides, shape).all(|(offset, size, stride, &whole)| {
        let [offset, size, stride] = [offset, size, stride].map(|entry| entry.as_const().map(i128::from));
        let last = offset.zip(size).zip(stride).map(|((offset, size), stride)| offset + (size - 1) * stride);
        let is_inside = |at: i128| whole == DYNAMIC || (0..whole.into()).contains(&at);
        [offset, size].into_iter().flatten().all(|entry| entry >= 0)
            && [offset, last].into_iter().flatten().all(is_inside)
    })
}

pub(super) fn rewrite(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let (whole, part) = match op.name() {
        "tensor.extract_slice" | "memref.subview" => (op.operand(0), op.result(0).ty()),
        "tensor.insert_slice" => (op.operand(1), op.operand(0).ty()),
        _ => return None,
    };
    let old = Slice::of(op);
    let [offsets, sizes, strides] = [&old.offsets, &old.sizes, &old.strides].map(|list| {
        let known =
            |entry: &Index| b.module.value(entry.as_value()?).constant_int().filter(|&number| number != DYNAMIC);
        list.iter().map(|entry| known(entry).map_or(*entry, Index::Const)).collect()
    });
    let new = Slice { offsets, sizes, strides };
    if new == old || op.attrs().iter().any(|attr| !op.is_inherent(attr.name)) || !may_fit(&new, whole.ty().shape()) {
        return None;
    }
    let dropped = match part.is_memref() {
        true => subview_dropped_dims(op)?.into_iter().positions(|dropped| dropped).collect(),
        false => old.dropped_for(part),
    };
    let (name, ty, first, whole) = (op.name(), op.result(0).ty(), op.operand(0).id(), whole.id());
    let made = match name {
        "tensor.extract_slice" => build::extract_slice(b, whole, new.lists(), &dropped),
        "memref.subview" => build::subview(b, whole, new.lists(), &dropped),
        _ => {
            let sizes = new.shape().into_iter().enumerate().filter(|(dim, _)| !dropped.contains(dim));
            let inserted = build::cast(b, first, part.with_shape(&sizes.map(|(_, size)| size).collect_vec()));
            build::insert_slice(b, inserted, whole, new.lists())
        }
    };
    Some(build::cast(b, made, ty).into())
}

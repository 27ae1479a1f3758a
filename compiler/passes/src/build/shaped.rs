//! Tensors and memrefs.

pub(crate) use rilm_dialects::shaped::Slice;
use rilm_ir::{Attr, Builder, DYNAMIC, OpBuilder, Type, ValueId, static_product, static_sum};

use super::{Index, index};
use crate::size::Size;

/// The size of a dimension of a ranked tensor or memref. It is a constant exactly where the type's is.
pub(crate) fn dim(b: &mut Builder<'_>, value: ValueId, dim: usize) -> Index {
    let ty = b.ty(value);
    if ty.shape()[dim] != DYNAMIC {
        return Index::Const(ty.shape()[dim]);
    }
    // The op that made the value may hold the size. Otherwise ask the earliest value, so that later ones may die.
    let (mut value, mut dim) = (value, dim);
    let known = Size::Dim(value, dim).origins(b.module).find_map(|size| match size {
        Size::Known(index) => Some(index),
        Size::Dim(earlier, position) => {
            (value, dim) = (earlier, position);
            None
        }
    });
    Index::Value(match known {
        Some(size) => index(b, size),
        None => {
            let position = index(b, dim as i64);
            b.value(if ty.is_memref() { "memref.dim" } else { "tensor.dim" }, &[value, position], Type::index())
        }
    })
}

pub(crate) fn dims(b: &mut Builder<'_>, value: ValueId) -> Vec<Index> {
    (0..b.ty(value).rank()).map(|position| dim(b, value, position)).collect()
}

/// The sizes as a type holds them.
pub(crate) fn static_shape(sizes: &[Index]) -> Vec<i64> {
    sizes.iter().map(|size| size.or_dynamic()).collect()
}

pub(super) fn dynamic_values(indices: &[Index]) -> Vec<ValueId> {
    indices.iter().filter_map(|index| index.as_value()).collect()
}

/// A `tensor.empty`.
pub(crate) fn empty(b: &mut Builder<'_>, sizes: &[Index], element: Type) -> ValueId {
    b.value("tensor.empty", &dynamic_values(sizes), Type::tensor(&static_shape(sizes), element))
}

/// A `memref.alloc`.
pub(crate) fn alloc(b: &mut Builder<'_>, sizes: &[Index], element: Type) -> ValueId {
    let ty = Type::memref(&static_shape(sizes), element);
    b.op("memref.alloc").operands(&dynamic_values(sizes)).operands(&[]).value(ty)
}

/// An element of a tensor or a memref.
pub(crate) fn load(b: &mut Builder<'_>, source: ValueId, indices: &[ValueId]) -> ValueId {
    let ty = b.ty(source);
    let name = if ty.is_memref() { "memref.load" } else { "tensor.extract" };
    b.op(name).operand(source).operands(indices).value(ty.element())
}

pub(crate) fn store(b: &mut Builder<'_>, value: ValueId, memref: ValueId, indices: &[ValueId]) {
    b.op("memref.store").operands(&[value, memref]).operands(indices).insert();
}

fn with_window<'b, 'm>(op: OpBuilder<'b, 'm>, window: [&[Index]; 3]) -> OpBuilder<'b, 'm> {
    let lists = ["static_offsets", "static_sizes", "static_strides"].into_iter().zip(window);
    lists
        .fold(op, |op, (name, list)| op.operands(&dynamic_values(list)).attr(name, Attr::i64_array(static_shape(list))))
}

/// The verifier refuses static offsets that are out of bounds, even those of an empty part or in code that never runs.
/// So these become values.
fn accepted_offsets(b: &mut Builder<'_>, whole: ValueId, [offsets, sizes, strides]: [&[Index]; 3]) -> Vec<Index> {
    let shape = b.ty(whole).shape();
    let accepted = |(dim, &extent): (usize, &i64)| {
        let is_outside = |position: i64| position < 0 || (extent != DYNAMIC && position >= extent);
        let Index::Const(first) = offsets[dim] else { return offsets[dim] };
        let span = sizes[dim].as_const().zip(strides[dim].as_const());
        let last = span.map_or(first, |(size, stride)| first.saturating_add((size - 1).max(0).saturating_mul(stride)));
        if is_outside(first) || is_outside(last) { index(b, first).into() } else { offsets[dim] }
    };
    shape.iter().enumerate().map(accepted).collect()
}

fn kept<T: Copy>(items: &[T], dropped: &[usize]) -> Vec<T> {
    items.iter().enumerate().filter(|(dim, _)| !dropped.contains(dim)).map(|(_, &item)| item).collect()
}

/// `window` is the offsets, sizes and strides. The result lacks the `dropped` dimensions, whose size is 1.
pub(crate) fn extract_slice(b: &mut Builder<'_>, source: ValueId, window: [&[Index]; 3], dropped: &[usize]) -> ValueId {
    let window = [&accepted_offsets(b, source, window), window[1], window[2]];
    let ty = b.ty(source).with_shape(&kept(&static_shape(window[1]), dropped));
    with_window(b.op("tensor.extract_slice").operand(source), window).value(ty)
}

pub(crate) fn insert_slice(
    b: &mut Builder<'_>,
    source: ValueId,
    destination: ValueId,
    window: [&[Index]; 3],
) -> ValueId {
    let window = [&accepted_offsets(b, destination, window), window[1], window[2]];
    let ty = b.ty(destination);
    with_window(b.op("tensor.insert_slice").operand(source).operand(destination), window).value(ty)
}

/// [`extract_slice`] for a memref with strides.
pub(crate) fn subview(b: &mut Builder<'_>, source: ValueId, window: [&[Index]; 3], dropped: &[usize]) -> ValueId {
    let window = [&accepted_offsets(b, source, window), window[1], window[2]];
    let ty = b.ty(source);
    let (strides, offset) = ty.strides_and_offset().expect("a strided memref");
    let scaled = |list: &[Index]| -> Vec<i64> {
        list.iter().zip(&strides).map(|(index, &stride)| static_product(index.or_dynamic(), stride)).collect()
    };
    let layout =
        Attr::strided(kept(&scaled(window[2]), dropped), scaled(window[0]).into_iter().fold(offset, static_sum));
    let shape = kept(&static_shape(window[1]), dropped);
    let ty = Type::memref_with(&shape, ty.element(), Some(layout), ty.memory_space().cloned());
    with_window(b.op("memref.subview").operand(source), window).value(ty)
}

/// A `tensor.cast` or `memref.cast`, unless the value has that type.
pub(crate) fn cast(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    if b.ty(value) == ty {
        return value;
    }
    b.value(if ty.is_memref() { "memref.cast" } else { "tensor.cast" }, &[value], ty)
}

/// Sizes for a new value of this ranked type: its own where it has them, and otherwise those that `size` gives.
pub(crate) fn sizes_for(
    b: &mut Builder<'_>,
    ty: Type,
    mut size: impl FnMut(&mut Builder<'_>, usize) -> Index,
) -> Vec<Index> {
    let entry = |(dim, &known): (usize, &i64)| match known {
        DYNAMIC => {
            let size = size(b, dim);
            Index::Value(index(b, size))
        }
        _ => Index::Const(known),
    };
    ty.shape().iter().enumerate().map(entry).collect()
}

/// Sizes for a new value of this ranked type, with `dynamic` for those that it lacks.
pub(crate) fn sizes_with(ty: Type, dynamic: &[ValueId]) -> Vec<Index> {
    let mut dynamic = dynamic.iter().map(|&size| Index::Value(size));
    ty.shape().iter().filter_map(|&size| if size == DYNAMIC { dynamic.next() } else { Some(size.into()) }).collect()
}

/// That part of a tensor or a memref, at the same rank.
pub(crate) fn slice(b: &mut Builder<'_>, source: ValueId, slice: &Slice) -> ValueId {
    let take = if b.ty(source).is_memref() { subview } else { extract_slice };
    take(b, source, slice.lists(), &[])
}

/// The tensor with one element replaced.
pub(crate) fn insert(b: &mut Builder<'_>, element: ValueId, tensor: ValueId, indices: &[ValueId]) -> ValueId {
    let ty = b.ty(tensor);
    b.op("tensor.insert").operands(&[element, tensor]).operands(indices).value(ty)
}

/// A new memref with the same elements.
pub(crate) fn clone_memref(b: &mut Builder<'_>, memref: ValueId) -> ValueId {
    let sizes = dims(b, memref);
    let clone = alloc(b, &sizes, b.ty(memref).element());
    super::copy(b, memref, clone);
    clone
}

pub(crate) fn dealloc(b: &mut Builder<'_>, memref: ValueId) {
    b.op("memref.dealloc").operand(memref).insert();
}

/// Stores a tensor's elements in a memref of its shape.
pub(crate) fn write_tensor(b: &mut Builder<'_>, tensor: ValueId, memref: ValueId) {
    let op = b.op("bufferization.materialize_in_destination");
    op.operands(&[tensor, memref]).attr("writable", Attr::unit()).insert();
}

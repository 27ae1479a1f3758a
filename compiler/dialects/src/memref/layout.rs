//! The types of views of a memref. Each is `None` where the source's layout has no strides.

use std::ops::Range;

use rilm_ir::{
    AffineExpr, AffineMap, Attr, AttrKind, DYNAMIC, Op, Type, row_major_strides, static_product, static_sum,
};

use crate::shaped::checks::count_dynamic;
use crate::shaped::{Index, Slice, collapsed_shape};

/// MLIR asks this of the layout as an affine map, so `strided<[1]>` passes and `strided<[4, 1]>` never does.
pub(super) fn has_identity_layout(ty: Type) -> bool {
    ty.layout()
        .is_none_or(|layout| matches!(layout.kind(), AttrKind::Strided { strides, offset: 0 } if *strides == [1]))
}

/// The one spelling of all the types with these strides: no layout if they are row-major, and else an affine map.
pub(crate) fn canonical_layout(ty: Type) -> Type {
    let Some((strides, offset)) = ty.strides_and_offset() else { return ty };
    if offset == 0 && strides == row_major_strides(ty.shape()) {
        return ty.with_shape(ty.shape());
    }
    let mut symbols = 0;
    let mut term = |number: i64| {
        symbols += usize::from(number == DYNAMIC);
        if number == DYNAMIC { AffineExpr::Symbol(symbols - 1) } else { AffineExpr::Const(number) }
    };
    let offset = term(offset);
    let mut terms: Vec<_> =
        strides.iter().enumerate().map(|(dim, &stride)| AffineExpr::Dim(dim) * term(stride)).collect();
    // Among products of symbols, MLIR puts a symbolic offset second.
    let second = offset.as_const().is_none() && strides.contains(&DYNAMIC);
    terms.insert(if second { 1 } else { terms.len() }, offset);
    let map = AffineMap::new(strides.len(), symbols, terms.into_iter().reduce(|sum, term| sum + term));
    Type::memref_with(ty.shape(), ty.element(), Some(Attr::affine_map(map)), ty.memory_space().cloned())
}

fn strided_like(source: Type, shape: &[i64], strides: Vec<i64>, offset: i64) -> Type {
    Type::memref_with(shape, source.element(), Some(Attr::strided(strides, offset)), source.memory_space().cloned())
}

/// The type of a `memref.subview` that drops no dimension.
pub(super) fn subview_type(source: Type, slice: &Slice) -> Option<Type> {
    let (strides, offset) = source.strides_and_offset()?;
    let scaled = |(entry, &stride): (&Index, &i64)| static_product(entry.or_dynamic(), stride);
    let offset = slice.offsets.iter().zip(&strides).map(scaled).fold(offset, static_sum);
    Some(strided_like(source, &slice.shape(), slice.strides.iter().zip(&strides).map(scaled).collect(), offset))
}

/// Which dimensions of its source a valid `memref.subview` drops. Among several of size one, the strides tell.
pub fn subview_dropped_dims(op: Op<'_>) -> Option<Vec<bool>> {
    let full = subview_type(op.type_of("source"), &Slice::of(op))?;
    let reduced = op.type_of("result");
    dropped_by_strides(full, reduced).or_else(|| crate::shaped::dropped_dims(full.shape(), reduced.shape()))
}

fn dropped_by_strides(full: Type, reduced: Type) -> Option<Vec<bool>> {
    let dims = |ty: Type| Some(ty.shape().iter().copied().zip(ty.strides_and_offset()?.0));
    let mut kept = dims(reduced)?.peekable();
    let drops =
        |dim: (i64, i64)| if kept.next_if_eq(&dim).is_some() { Some(false) } else { (dim.0 == 1).then_some(true) };
    let dropped: Option<Vec<_>> = dims(full)?.map(drops).collect();
    dropped.filter(|_| kept.peek().is_none())
}

/// The type of a `memref.expand_shape` to `shape`.
pub fn expanded_type(source: Type, shape: &[i64], groups: &[Range<usize>]) -> Option<Type> {
    if has_identity_layout(source) {
        return Some(source.with_shape(shape));
    }
    let (source_strides, offset) = source.strides_and_offset()?;
    let mut strides = vec![1; shape.len()];
    for (group, mut stride) in groups.iter().zip(source_strides) {
        for dim in group.clone().rev() {
            strides[dim] = stride;
            stride = static_product(stride, shape[dim]);
        }
    }
    Some(strided_like(source, shape, strides, offset))
}

/// The type of a `memref.collapse_shape`; `None` too where a group is known not to be contiguous.
pub fn collapsed_type(source: Type, groups: &[Range<usize>]) -> Option<Type> {
    let shape = collapsed_shape(source.shape(), groups);
    if has_identity_layout(source) {
        return Some(source.with_shape(&shape));
    }
    let (strides, offset) = source.strides_and_offset()?;
    let stride = |group: &Range<usize>| group_stride(&source.shape()[group.clone()], &strides[group.clone()]);
    Some(strided_like(source, &shape, groups.iter().map(stride).collect::<Option<_>>()?, offset))
}

fn group_stride(sizes: &[i64], strides: &[i64]) -> Option<i64> {
    // The stride of a dimension of size one means nothing, and a dynamic size may turn out to be one.
    let innermost = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    let stride = if innermost > 0 && sizes[innermost] == DYNAMIC { DYNAMIC } else { *strides.get(innermost)? };
    let mut span = stride;
    for dim in (1..sizes.len()).rev() {
        span = static_product(span, sizes[dim]);
        if sizes[dim - 1] != 1 && span != DYNAMIC && ![span, DYNAMIC].contains(&strides[dim - 1]) {
            return None;
        }
    }
    Some(stride)
}

/// The type of a `memref.transpose` whose dimension `i` is the source's `order[i]`.
pub(super) fn transposed_type(source: Type, order: &[usize]) -> Option<Type> {
    let (strides, offset) = source.strides_and_offset()?;
    let shape: Vec<_> = order.iter().map(|&dim| source.shape()[dim]).collect();
    Some(strided_like(source, &shape, order.iter().map(|&dim| strides[dim]).collect(), offset))
}

pub(crate) fn has_unit_last_stride(memref: Type) -> bool {
    memref.strides_and_offset().is_some_and(|(strides, _)| strides.last().is_none_or(|&last| last == 1))
}

/// How many symbols the layout has; `None` for a layout of another dialect.
pub(crate) fn layout_symbols(memref: Type) -> Option<usize> {
    match memref.layout().map(Attr::kind) {
        None => Some(0),
        Some(AttrKind::Strided { strides, offset }) => Some(count_dynamic(strides) + usize::from(*offset == DYNAMIC)),
        Some(AttrKind::AffineMap(map)) => Some(map.symbols),
        Some(_) => None,
    }
}

//! The same elements in another shape.

use std::ops::Range;

use rilm_dialects::memref::{collapsed_type, expanded_type};
use rilm_dialects::shaped::{collapsed_shape, reassociation_attr};
use rilm_ir::{Attr, Builder, DYNAMIC, Module, Value, ValueId};

use super::shaped::dynamic_values;
use super::{Index, cast, static_shape};
use crate::size::Size;

/// Makes one dimension of each group. A memref's groups must be contiguous.
pub(crate) fn collapse(b: &mut Builder<'_>, source: ValueId, groups: &[Range<usize>]) -> ValueId {
    let ty = b.ty(source);
    if groups.len() == ty.rank() {
        return source;
    }
    let (name, ty) = match ty.is_memref() {
        true => ("memref.collapse_shape", collapsed_type(ty, groups).expect("contiguous groups")),
        false => ("tensor.collapse_shape", ty.with_shape(&collapsed_shape(ty.shape(), groups))),
    };
    b.op(name).operand(source).attr("reassociation", reassociation_attr(groups)).value(ty)
}

/// Splits each dimension into a group of `sizes`.
pub(crate) fn expand(b: &mut Builder<'_>, mut source: ValueId, groups: &[Range<usize>], sizes: &[Index]) -> ValueId {
    let (ty, shape) = (b.ty(source), static_shape(sizes));
    if ty.is_tensor() {
        source = cast(b, source, ty.with_shape(&collapsed_shape(&shape, groups)));
    }
    if groups.len() == sizes.len() {
        return source;
    }
    let (name, ty) = match ty.is_memref() {
        true => ("memref.expand_shape", expanded_type(ty, &shape, groups).expect("a strided memref")),
        false => ("tensor.expand_shape", ty.with_shape(&shape)),
    };
    let op = b.op(name).operand(source).operands(&dynamic_values(sizes));
    op.attr("reassociation", reassociation_attr(groups)).attr("static_output_shape", Attr::i64_array(shape)).value(ty)
}

/// The operand of the `tensor.expand_shape` or `tensor.collapse_shape` that defines the value.
pub(crate) fn reshape_source(value: Value<'_>) -> Option<Value<'_>> {
    let op = value.defining_op()?;
    matches!(op.name(), "tensor.expand_shape" | "tensor.collapse_shape").then(|| op.operand(0))
}

/// A ranked tensor with other sizes, in as few ops as its origin allows.
pub(crate) fn reshape(b: &mut Builder<'_>, tensor: ValueId, sizes: &[Index]) -> ValueId {
    const FURTHEST_ORIGIN: usize = 8;
    let target =
        Shape { written: static_shape(sizes), sizes: sizes.iter().map(|&size| Size::of(b.module, size)).collect() };
    let origins = std::iter::successors(Some(b.module.value(tensor)), |&value| reshape_source(value));
    let one_step = |origin: Value<'_>| {
        let shape = Shape::of(b.module, origin.id());
        let expands = shape.written.len() < sizes.len();
        let groups = if expands { target.groups_for(&shape) } else { shape.groups_for(&target) };
        Some((origin.id(), expands, groups?))
    };
    let reshaped = match origins.take(FURTHEST_ORIGIN).filter_map(one_step).last() {
        Some((origin, true, groups)) => expand(b, origin, &groups, sizes),
        Some((origin, false, groups)) => collapse(b, origin, &groups),
        None => by_way_of_one_dim(b, tensor, sizes),
    };
    cast(b, reshaped, b.ty(tensor).with_shape(&target.written))
}

fn by_way_of_one_dim(b: &mut Builder<'_>, tensor: ValueId, sizes: &[Index]) -> ValueId {
    let all = |rank: usize| std::iter::once(0..rank).collect::<Vec<_>>();
    let flat = match b.ty(tensor).rank() {
        0 => expand(b, tensor, &[], &[1.into()]),
        rank => collapse(b, tensor, &all(rank)),
    };
    if sizes.is_empty() {
        let single = cast(b, flat, b.ty(flat).with_shape(&[1]));
        return collapse(b, single, &[]);
    }
    expand(b, flat, &all(sizes.len()), sizes)
}

struct Shape {
    /// As in the type.
    written: Vec<i64>,
    sizes: Vec<Size>,
}

impl Shape {
    fn of(module: &Module, value: ValueId) -> Shape {
        let written = module.ty(value).shape().to_vec();
        Shape { sizes: (0..written.len()).map(|dim| Size::of_dim(module, value, dim)).collect(), written }
    }

    /// The groups of this shape that are known to make up the dimensions of `collapsed`.
    fn groups_for(&self, collapsed: &Shape) -> Option<Vec<Range<usize>>> {
        let (mut groups, mut end) = (Vec::<Range<usize>>::new(), 0);
        for &wanted in &collapsed.sizes {
            let start = end;
            end = (start + 1..=self.sizes.len()).find(|&end| self.product(start..end) == Some(wanted))?;
            groups.push(start..end);
        }
        if let Some(last) = groups.last_mut() {
            last.end = self.sizes.len();
        }
        self.written[end..].iter().all(|&size| size == 1).then_some(groups)
    }

    fn product(&self, dims: Range<usize>) -> Option<Size> {
        let times = |product: Size, dim: usize| match (product.as_const(), self.written[dim]) {
            (Some(1), _) => Some(self.sizes[dim]),
            (_, 1) => Some(product),
            (None, _) | (_, DYNAMIC) => None,
            (Some(so_far), size) => Some(Size::Known(so_far.checked_mul(size)?.into())),
        };
        dims.into_iter().try_fold(Size::Known(1.into()), times)
    }
}

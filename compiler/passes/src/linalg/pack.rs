//! `linalg.pack` and `linalg.unpack`, as a pad or slice, a reshape and a transpose.

use std::ops::Range;

use rilm_dialects::shaped::mixed_list;
use rilm_ir::{AffineMap, Builder, Op, OpId, ValueId};

use crate::build::{self, Index, Slice};
use crate::tensor::pad;

/// Between the plain and the packed tensor stands the split one, where each tile follows the count of its tiles.
struct Layout {
    /// The packed dimension of each split one.
    packed_dims: Vec<usize>,
    /// The split dimensions of each plain one.
    groups: Vec<Range<usize>>,
}

impl Layout {
    fn of(op: Op<'_>, rank: usize) -> Layout {
        let (order, tiled) = (op.ints_attr("outer_dims_perm"), op.ints_attr("inner_dims_pos"));
        let mut layout = Layout { packed_dims: Vec::new(), groups: Vec::new() };
        for dim in 0..rank {
            let position = |list: &[i64]| list.iter().position(|&entry| entry == dim as i64);
            let start = layout.packed_dims.len();
            layout.packed_dims.push(position(&order).unwrap_or(dim));
            layout.packed_dims.extend(position(&tiled).map(|tile| rank + tile));
            layout.groups.push(start..layout.packed_dims.len());
        }
        layout
    }

    fn split_sizes(&self, packed: &[Index]) -> Vec<Index> {
        self.packed_dims.iter().map(|&dim| packed[dim]).collect()
    }

    fn packed_to_split(&self) -> AffineMap {
        AffineMap::projection(self.packed_dims.len(), self.packed_dims.iter().copied())
    }
}

pub(super) fn lower_pack(b: &mut Builder<'_>, op: OpId) -> Vec<ValueId> {
    let view = b.module.op(op);
    let (mut source, destination) = (view.value("source").id(), view.value("dest").id());
    let (layout, padding) =
        (Layout::of(view, b.ty(source).rank()), view.values("padding_value").ids().first().copied());
    let tiles = mixed_list(view, "static_inner_tiles", "inner_tiles");
    let mut packed = build::dims(b, destination);
    packed.splice(layout.groups.len().., tiles);
    let split = layout.split_sizes(&packed);
    if let Some(padding) = padding {
        let padded: Vec<_> = layout.groups.iter().map(|group| build::product(b, &split[group.clone()])).collect();
        source = pad(b, source, &vec![0.into(); padded.len()], &padded, |_, _| padding);
    }
    let source = build::expand(b, source, &layout.groups, &split);
    let result = build::rearrange(b, &packed, source, layout.packed_to_split());
    vec![build::cast(b, result, b.ty(destination))]
}

pub(super) fn lower_unpack(b: &mut Builder<'_>, op: OpId) -> Vec<ValueId> {
    let view = b.module.op(op);
    let (source, destination) = (view.value("source").id(), view.value("dest").id());
    let layout = Layout::of(view, b.ty(destination).rank());
    let split = layout.split_sizes(&build::dims(b, source));
    let split = build::rearrange(b, &split, source, layout.packed_to_split().inverse_permutation().unwrap_or_default());
    let padded = build::collapse(b, split, &layout.groups);
    let sizes = build::dims(b, destination);
    vec![build::slice(b, padded, &Slice::leading(&sizes))]
}

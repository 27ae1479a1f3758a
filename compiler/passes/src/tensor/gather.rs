//! `tensor.gather` and `tensor.scatter`.

use rilm_ir::{Builder, OpId, Type, ValueId};

use crate::build::{self, Index};

/// How a stack of pieces relates to the whole that they are taken from, or put into.
struct Pieces {
    /// For each piece, its position along each of `indexed`.
    positions: ValueId,
    indexed: Vec<i64>,
    whole_rank: usize,
    /// The dimension of the whole for each dimension of a piece. A piece may keep the indexed ones, with size one.
    piece_dims: Vec<usize>,
}

impl Pieces {
    fn new(b: &Builder<'_>, positions: ValueId, indexed: Vec<i64>, whole: Type, stack: Type) -> Pieces {
        let keeps_indexed = stack.rank() + 1 == b.ty(positions).rank() + whole.rank();
        let piece_dims = (0..whole.rank()).filter(|&dim| keeps_indexed || !indexed.contains(&(dim as i64))).collect();
        Pieces { positions, indexed, whole_rank: whole.rank(), piece_dims }
    }

    fn indices_in_whole(&self, b: &mut Builder<'_>, in_stack: &[ValueId]) -> Vec<ValueId> {
        let (piece, within) = in_stack.split_at(in_stack.len() - self.piece_dims.len());
        let index = |dim: usize| match self.indexed.iter().position(|&indexed| indexed == dim as i64) {
            Some(coordinate) => {
                let at = [piece, &[build::index(b, coordinate as i64)]].concat();
                let position = build::load(b, self.positions, &at);
                build::index_cast(b, position, Type::index())
            }
            None => within[self.piece_dims.partition_point(|&kept| kept < dim)],
        };
        (0..self.whole_rank).map(index).collect()
    }
}

pub(super) fn lower_gather(b: &mut Builder<'_>, op: OpId) -> ValueId {
    let view = b.module.op(op);
    let (source, ty) = (view.value("source").id(), view.result(0).ty());
    let pieces = Pieces::new(b, view.value("indices").id(), view.ints_attr("gather_dims"), b.ty(source), ty);
    let sizes = build::sizes_for(b, ty, |b, dim| match dim.checked_sub(ty.rank() - pieces.piece_dims.len()) {
        Some(within) => build::dim(b, source, pieces.piece_dims[within]),
        None => build::dim(b, pieces.positions, dim),
    });
    build::tabulate(b, &sizes, ty.element(), &[], |b, _| {
        let indices = build::loop_indices(b, ty.rank());
        let indices = pieces.indices_in_whole(b, &indices);
        build::load(b, source, &indices)
    })
}

pub(super) fn lower_scatter(b: &mut Builder<'_>, op: OpId) -> ValueId {
    let view = b.module.op(op);
    let (source, whole) = (view.value("source").id(), view.value("dest").id());
    let pieces = Pieces::new(b, view.value("indices").id(), view.ints_attr("scatter_dims"), b.ty(whole), b.ty(source));
    let ranges: Vec<[Index; 3]> = build::dims(b, source).into_iter().map(|size| [0.into(), size, 1.into()]).collect();
    build::loop_nest(b, &ranges, &[whole], |b, indices, whole| {
        let (element, at) = (build::load(b, source, indices), pieces.indices_in_whole(b, indices));
        vec![build::insert(b, element, whole[0], &at)]
    })[0]
}

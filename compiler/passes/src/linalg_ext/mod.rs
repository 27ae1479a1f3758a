//! `linalg_ext.reverse`, as loops, as tiles and as a kernel.

mod overlap;

use rilm_ir::{AffineExpr, AffineMap, Attr, Builder, DYNAMIC, Dense, Module, OpId, Result, Type, ValueId};

use self::overlap::Overlap;
use crate::build::{self, Index, Slice};
use crate::rewrite::{replace_ops, results, unsupported};

#[derive(Clone)]
struct Reverse {
    input: ValueId,
    output: ValueId,
    dims: Vec<usize>,
}

/// A `linalg_ext.reverse` of a tensor.
pub(crate) fn reversed(b: &mut Builder<'_>, input: ValueId, dims: &[usize]) -> ValueId {
    let sizes = build::dims(b, input);
    let output = build::empty(b, &sizes, b.ty(input).element());
    Reverse { input, output, dims: dims.to_vec() }.build(b)[0]
}

impl Reverse {
    /// Makes the op, and returns its results.
    fn build(&self, b: &mut Builder<'_>) -> Vec<ValueId> {
        let list = Type::tensor(&[self.dims.len() as i64], Type::i64());
        let dims = Attr::dense(Dense::from_ints(list, self.dims.iter().map(|&dim| dim as i64)));
        let types = Vec::from_iter(Some(b.ty(self.output)).filter(|ty| ty.is_tensor()));
        let op = b.op("linalg_ext.reverse").operand(self.input).operand(self.output);
        let op = op.attr("dimensions", dims).results(&types).insert();
        results(b.module, op)
    }

    /// The output if it is a tensor, to be carried through loops.
    fn carried(&self, b: &Builder<'_>) -> Vec<ValueId> {
        Vec::from_iter(b.ty(self.output).is_tensor().then_some(self.output))
    }

    /// Lowers the same reverse of a copy of the input, so that writing the output cannot disturb it.
    fn of_copy(&self, b: &mut Builder<'_>, lower: impl Fn(&mut Builder<'_>, &Reverse) -> Vec<ValueId>) {
        let input = build::clone_memref(b, self.input);
        lower(b, &Reverse { input, ..self.clone() });
        build::dealloc(b, input);
    }
}

/// What to do about memrefs that may overlap, although the text does not show it.
#[derive(Clone, Copy, PartialEq)]
enum Strangers {
    AreApart,
    AreCompared,
}

fn lower_each(
    module: &mut Module,
    strangers: Strangers,
    lower: impl Fn(&mut Builder<'_>, &Reverse) -> Vec<ValueId> + Copy,
) -> Result {
    let lower_one = |b: &mut Builder<'_>, op: OpId| {
        let view = b.module.op(op);
        if view.operands().types().any(|ty| !ty.is_ranked_tensor() && ty.strides_and_offset().is_none()) {
            return Err(unsupported(view, "on anything but ranked tensors and strided memrefs"));
        }
        let dims = view.ints_attr("dimensions").into_iter().map(|dim| dim as usize).collect();
        let reverse = Reverse { input: view.operand(0).id(), output: view.operand(1).id(), dims };
        match Overlap::of(view.operand(0), view.operand(1)) {
            Overlap::Likely => reverse.of_copy(b, lower),
            Overlap::Unknown if strangers == Strangers::AreCompared => {
                let overlap = overlap::test(b, reverse.input, reverse.output);
                let by_copy = |b: &mut Builder<'_>| {
                    reverse.of_copy(b, lower);
                    Vec::new()
                };
                build::if_else(b, overlap, &[], by_copy, |b| lower(b, &reverse));
            }
            _ => return Ok(Some(lower(b, &reverse))),
        }
        Ok(Some(Vec::new()))
    };
    replace_ops(module, |op| op.is("linalg_ext.reverse"), lower_one)
}

/// Makes each reverse a nest of loops that store to the mirrored index.
pub(crate) fn linalg_ext_to_loops(module: &mut Module) -> Result {
    lower_each(module, Strangers::AreApart, to_loops)
}

fn to_loops(b: &mut Builder<'_>, reverse: &Reverse) -> Vec<ValueId> {
    let (zero, one) = (build::index(b, 0), build::index(b, 1));
    let positions: Vec<_> = (0..b.ty(reverse.input).rank() as i64)
        .map(|dim| [zero, one].get(dim as usize).copied().unwrap_or_else(|| build::index(b, dim)))
        .collect();
    let size = |b: &mut Builder<'_>, dim: usize| match b.ty(reverse.input) {
        ty if ty.shape()[dim] != DYNAMIC => Index::Const(ty.shape()[dim]),
        ty => {
            let name = if ty.is_memref() { "memref.dim" } else { "tensor.dim" };
            b.value(name, &[reverse.input, positions[dim]], Type::index()).into()
        }
    };
    let ranges: Vec<_> = (0..positions.len()).map(|dim| [zero.into(), size(b, dim), one.into()]).collect();
    build::loop_nest(b, &ranges, &reverse.carried(b), |b, indices, carried| {
        let mut mirrored = indices.to_vec();
        for &dim in &reverse.dims {
            let size = size(b, dim);
            let last = build::sub(b, size, one);
            let index = build::sub(b, last, indices[dim]);
            mirrored[dim] = build::index(b, index);
        }
        let element = build::load(b, reverse.input, indices);
        if carried.is_empty() {
            build::store(b, element, reverse.output, &mirrored);
        }
        carried.iter().map(|&output| build::insert(b, element, output, &mirrored)).collect()
    })
}

/// Makes each reverse a nest of loops over tiles. A dimension whose size is 0 or missing is not tiled.
pub(crate) fn linalg_ext_tile(module: &mut Module, tile_sizes: &[i64]) -> Result {
    if let Some(size) = tile_sizes.iter().find(|&&size| size < 0) {
        return Err(module.root().plain_error(format!("a tile size cannot be negative, but one is {size}")));
    }
    lower_each(module, Strangers::AreApart, |b, reverse| to_tiles(b, reverse, tile_sizes))
}

fn to_tiles(b: &mut Builder<'_>, reverse: &Reverse, tile_sizes: &[i64]) -> Vec<ValueId> {
    let sizes = build::dims(b, reverse.input);
    let tiled: Vec<_> = (0..sizes.len().min(tile_sizes.len())).filter(|&dim| tile_sizes[dim] > 0).collect();
    if tiled.is_empty() {
        return reverse.build(b);
    }
    let ranges: Vec<_> = tiled.iter().map(|&dim| [0.into(), sizes[dim], tile_sizes[dim].into()]).collect();
    build::loop_nest(b, &ranges, &reverse.carried(b), |b, starts, carried| {
        let mut from = Slice::leading(&sizes);
        for (&dim, &start) in tiled.iter().zip(starts) {
            from.offsets[dim] = start.into();
            from.sizes[dim] = tile_sizes[dim].into();
            if sizes[dim].as_const().is_none_or(|size| size == 0 || size % tile_sizes[dim] != 0) {
                let rest = build::sub(b, sizes[dim], start);
                from.sizes[dim] = build::min(b, rest, tile_sizes[dim]);
            }
        }
        let mut to = from.clone();
        for &dim in &reverse.dims {
            let spare = build::sub(b, sizes[dim], from.sizes[dim]);
            to.offsets[dim] = build::sub(b, spare, from.offsets[dim]);
        }
        let input = build::slice(b, reverse.input, &from);
        let output = build::slice(b, *carried.first().unwrap_or(&reverse.output), &to);
        let tile = Reverse { input, output, dims: reverse.dims.clone() }.build(b);
        tile.iter().zip(carried).map(|(&tile, &whole)| build::insert_slice(b, tile, whole, to.lists())).collect()
    })
}

/// Makes each reverse a copy that reads backward: by its indexing map along a static dimension, and from a view with
/// a stride of -1 along a dynamic one.
pub(crate) fn linalg_ext_to_linalg(module: &mut Module) -> Result {
    lower_each(module, Strangers::AreCompared, to_kernel)
}

fn to_kernel(b: &mut Builder<'_>, reverse: &Reverse) -> Vec<ValueId> {
    let sizes = build::dims(b, reverse.input);
    let (identity, whole) = (AffineMap::identity(sizes.len()), Slice::leading(&sizes));
    let (mut map, mut backward) = (identity.clone(), whole.clone());
    for &dim in &reverse.dims {
        match sizes[dim] {
            Index::Const(0 | 1) => {}
            Index::Const(size) => map.results[dim] = -AffineExpr::Dim(dim) + (size - 1),
            size => {
                let last = build::sub(b, size, 1);
                (backward.offsets[dim], backward.strides[dim]) = (build::max(b, last, 0), Index::Const(-1));
            }
        }
    }
    let input = if backward == whole { reverse.input } else { build::slice(b, reverse.input, &backward) };
    let loops = vec![false; sizes.len()];
    let copy = build::generic(b, &[(input, map)], &[(reverse.output, identity)], &loops, |_, x| vec![x[0]]);
    results(b.module, copy)
}

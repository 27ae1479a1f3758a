//! The ops that move elements without changing them.

use rilm_ir::{AffineMap, Builder, DYNAMIC, Type, ValueId};

use super::Site;
use super::numbers::{signless, sole_element};
use super::shapes::Shapes;
use crate::build::{self, Index, Slice};
use crate::linalg_ext::reversed;
use crate::tensor;

/// Stands for a size that follows from the others.
const INFERRED: Index = Index::Const(-1);

pub(super) fn lower(b: &mut Builder<'_>, site: &Site<'_>, shapes: &Shapes) -> Option<ValueId> {
    let (operands, input) = (&site.operands[..], *site.operands.first()?);
    let (rank, axis) = (b.ty(input).rank(), site.int(b, "axis") as usize);
    let shape = |operand: usize| shapes.get(operands[operand]);
    Some(match site.name {
        "identity" => input,
        "reverse" if rank == 0 => input,
        "reverse" => reversed(b, input, &[axis]),
        "concat" => tensor::concat(b, operands, axis),
        "reshape" => reshape(b, site, shape(1)?),
        "transpose" => {
            let order: Vec<_> = site.ints(b, "perms").into_iter().map(|dim| dim as usize).collect();
            let sizes: Vec<_> = order.iter().map(|&dim| build::dim(b, input, dim)).collect();
            build::rearrange(b, &sizes, input, AffineMap::projection(rank, order).inverse_permutation()?)
        }
        "slice" => {
            let mut part = Slice { offsets: shape(1)?.to_vec(), ..Slice::leading(shape(2)?) };
            for (dim, size) in part.sizes.iter_mut().enumerate().filter(|(_, size)| **size == INFERRED) {
                let whole = build::dim(b, input, dim);
                *size = build::sub(b, whole, part.offsets[dim]);
            }
            build::slice(b, input, &part)
        }
        "pad" => {
            let padding = sole_element(b, operands[2]);
            padded(b, input, shape(1).filter(|amounts| amounts.len() == 2 * rank)?, padding)
        }
        "tile" => tile(b, site, shape(1).filter(|multiples| multiples.len() == rank)?),
        "gather" => gather(b, input, operands[1]),
        "scatter" => scatter(b, input, operands[1], operands[2]),
        _ => return None,
    })
}

/// `amounts` has the padding before and after each dimension. `padding` is signless.
pub(super) fn padded(b: &mut Builder<'_>, input: ValueId, amounts: &[Index], padding: ValueId) -> ValueId {
    let low: Vec<_> = amounts.iter().copied().step_by(2).collect();
    let mut sizes = build::dims(b, input);
    for (size, around) in sizes.iter_mut().zip(amounts.chunks(2)) {
        *size = around.iter().fold(*size, |size, &amount| build::add(b, size, amount));
    }
    let padding = build::with_signedness(b, padding, b.ty(input).element());
    tensor::pad(b, input, &low, &sizes, |_, _| padding)
}

fn reshape(b: &mut Builder<'_>, site: &Site<'_>, wanted: &[Index]) -> ValueId {
    let is_inferred = |size: Index| size == INFERRED || size == Index::Const(DYNAMIC);
    let mut sizes: Vec<_> = wanted.iter().enumerate().map(|(dim, &size)| site.size_or(dim, size)).collect();
    if let Some(open) = sizes.iter().position(|&size| is_inferred(size)) {
        let old = build::dims(b, site.operands[0]);
        let others: Vec<_> = sizes.iter().copied().filter(|&size| !is_inferred(size)).collect();
        let (mut above, mut below) = (factors(b, &old), factors(b, &others));
        // Static factors cancel first, so that a size which stays as it was is seen to.
        if let (Index::Const(x), Index::Const(y @ 1..)) = (above[0], below[0])
            && x % y == 0
        {
            (above[0], below[0]) = (Index::Const(x / y), Index::Const(1));
        }
        let [above, below] = [above, below].map(|[fixed, varying]| build::mul(b, fixed, varying));
        let below = build::max(b, below, 1);
        sizes[open] = build::div(b, above, below);
    }
    build::reshape(b, site.operands[0], &sizes)
}

/// The product of the static sizes, and that of the others.
fn factors(b: &mut Builder<'_>, sizes: &[Index]) -> [Index; 2] {
    let (fixed, varying): (Vec<_>, Vec<_>) = sizes.iter().partition(|size| size.as_const().is_some());
    [fixed, varying].map(|sizes| build::product(b, &sizes))
}

/// Broadcasts along a new dimension in front of each old one, and merges the two.
fn tile(b: &mut Builder<'_>, site: &Site<'_>, multiples: &[Index]) -> ValueId {
    let (input, mut sizes) = (site.operands[0], Vec::new());
    for (dim, &multiple) in multiples.iter().enumerate() {
        let size = build::dim(b, input, dim);
        let multiple = if multiple == INFERRED { build::div(b, site.size_or(dim, INFERRED), size) } else { multiple };
        sizes.extend([multiple, size]);
    }
    let copies = build::rearrange(b, &sizes, input, AffineMap::projection(sizes.len(), (1..sizes.len()).step_by(2)));
    build::collapse(b, copies, &Vec::from_iter((0..multiples.len()).map(|dim| 2 * dim..2 * dim + 2)))
}

fn as_index(b: &mut Builder<'_>, position: ValueId) -> ValueId {
    let position = signless(b, position);
    build::index_cast(b, position, Type::index())
}

fn gather(b: &mut Builder<'_>, values: ValueId, positions: ValueId) -> ValueId {
    let sizes = [build::dim(b, values, 0), build::dim(b, positions, 1), build::dim(b, values, 2)];
    build::tabulate(b, &sizes, b.ty(values).element(), &[(positions, AffineMap::projection(3, [0, 1]))], |b, x| {
        let indices = [build::loop_index(b, 0), as_index(b, x[0]), build::loop_index(b, 2)];
        build::load(b, values, &indices)
    })
}

fn scatter(b: &mut Builder<'_>, values: ValueId, positions: ValueId, updates: ValueId) -> ValueId {
    let sizes = build::dims(b, updates);
    let ranges = [0, 1].map(|dim| [0.into(), sizes[dim], 1.into()]);
    build::loop_nest(b, &ranges, &[values], |b, at, carried| {
        let mut row = Slice::leading(&[1.into(), 1.into(), sizes[2]]);
        (row.offsets[0], row.offsets[1]) = (at[0].into(), at[1].into());
        let (update, position) = (build::slice(b, updates, &row), build::load(b, positions, at));
        row.offsets[1] = as_index(b, position).into();
        vec![build::insert_slice(b, update, carried[0], row.lists())]
    })[0]
}

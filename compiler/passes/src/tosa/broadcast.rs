//! Elementwise kernels whose operands stretch along their dimensions of size one.

use itertools::Itertools;
use rilm_ir::{AffineExpr, AffineMap, Builder, Type, ValueId};

use super::numbers::signless;
use crate::build::{self, Index, Slice};
use crate::size::Size;

/// `body` gets signless elements, and returns one.
pub(super) fn elementwise(
    b: &mut Builder<'_>,
    operands: &[ValueId],
    element: Type,
    body: impl Fn(&mut Builder<'_>, &[ValueId]) -> ValueId,
) -> ValueId {
    let rank = operands.iter().map(|&operand| b.ty(operand).rank()).max().unwrap_or(0);
    let own_sizes: Vec<_> = operands.iter().map(|&operand| build::dims(b, operand)).collect();
    let along = |from_end: usize| own_sizes.iter().filter_map(move |sizes| sizes.iter().rev().nth(from_end).copied());
    let sizes: Vec<_> = (0..rank).rev().map(|from_end| common_size(b, along(from_end))).collect();
    let kernel = |b: &mut Builder<'_>, stretches_rows: bool| {
        let inputs: Vec<_> = operands.iter().map(|&operand| stretched(b, operand, &sizes, stretches_rows)).collect();
        vec![build::tabulate(b, &sizes, element, &inputs, |b, elements| {
            let elements: Vec<_> = elements.iter().map(|&x| signless(b, x)).collect();
            let result = body(b, &elements);
            build::with_signedness(b, result, element)
        })]
    };
    // A stride that is known only at run time would keep the usual case from using vectors, so rows get two kernels.
    let doubtful: Vec<_> = along(0).filter(|&size| may_stretch(b, size, sizes[rank - 1])).collect();
    let agrees = |size| {
        let (own, common) = (build::index(b, size), build::index(b, sizes[rank - 1]));
        build::cmpi(b, "eq", own, common)
    };
    let agreements: Vec<_> = doubtful.into_iter().map(agrees).collect();
    match agreements.into_iter().reduce(|x, y| build::binary(b, "arith.andi", x, y)) {
        None => kernel(b, false)[0],
        Some(all_agree) => {
            let ty = Type::tensor(&build::static_shape(&sizes), element);
            let result = build::if_else(b, all_agree, &[ty], |b| kernel(b, false), |b| kernel(b, true))[0];
            // Says what its sizes are, for later ops to rely on.
            build::slice(b, result, &Slice::leading(&sizes))
        }
    }
}

fn common_size(b: &mut Builder<'_>, sizes: impl Iterator<Item = Index>) -> Index {
    let sizes: Vec<_> =
        sizes.filter(|&size| size != Index::Const(1)).unique_by(|&size| Size::of(b.module, size)).collect();
    let either = |first: Index, second: Index| {
        let [first, second, one] = [first, second, 1.into()].map(|size| build::index(b, size));
        let is_one = build::cmpi(b, "eq", first, one);
        build::select(b, is_one, second, first).into()
    };
    let known = sizes.iter().copied().find(|size| size.as_const().is_some());
    known.or_else(|| sizes.into_iter().reduce(either)).unwrap_or(1.into())
}

/// Whether only the run will tell if `own` is one or `common`.
fn may_stretch(b: &Builder<'_>, own: Index, common: Index) -> bool {
    own.as_const().is_none() && Size::of(b.module, own) != Size::of(b.module, common)
}

fn stretched(b: &mut Builder<'_>, operand: ValueId, sizes: &[Index], stretches_rows: bool) -> (ValueId, AffineMap) {
    let whole = Slice::leading(&build::dims(b, operand));
    let (mut view, mut map) = (whole.clone(), AffineMap::minor_identity(sizes.len(), whole.sizes.len()));
    for (dim, (&own, &common)) in whole.sizes.iter().zip(&sizes[sizes.len() - whole.sizes.len()..]).enumerate() {
        if own == Index::Const(1) && common != own {
            map.results[dim] = AffineExpr::Const(0);
        } else if may_stretch(b, own, common) && (stretches_rows || dim + 1 < whole.sizes.len()) {
            let [size, wanted, zero, one] = [own, common, 0.into(), 1.into()].map(|size| build::index(b, size));
            let (is_one, is_wanted) = (build::cmpi(b, "eq", size, one), build::cmpi(b, "eq", size, wanted));
            let fits = build::binary(b, "arith.ori", is_one, is_wanted);
            let named =
                Size::of(b.module, own).describe(b.module).unwrap_or_else(|| format!("dimension {dim} of an operand"));
            build::assert(b, fits, &format!("{named} must be 1 or equal that of the other operands"));
            (view.sizes[dim], view.strides[dim]) = (common, build::select(b, is_one, zero, one).into());
        }
    }
    (if view == whole { operand } else { build::slice(b, operand, &view) }, map)
}

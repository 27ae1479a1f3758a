//! Elementwise kernels whose operands stretch along their dimensions of size one.

use itertools::Itertools;
use rilm_ir::{AffineExpr, AffineMap, Builder, ValueId};

use super::Site;
use super::numbers::signless;
use crate::build::{self, Index, Slice};
use crate::size::Size;

/// A dimension of the result.
#[derive(Clone, Copy)]
struct Common {
    size: Index,
    /// Only the run will tell whether an operand's dynamic size is this one, or is one.
    is_doubtful: bool,
}

/// `body` gets signless elements, and returns one of the op's element type.
pub(super) fn elementwise(
    b: &mut Builder<'_>,
    site: &Site<'_>,
    operands: &[ValueId],
    body: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> ValueId,
) -> ValueId {
    let own_sizes: Vec<_> = operands.iter().map(|&operand| build::dims(b, operand)).collect();
    let rank = own_sizes.iter().map(Vec::len).max().unwrap_or(0);
    let along = |from_end: usize| own_sizes.iter().filter_map(move |sizes| sizes.iter().rev().nth(from_end).copied());
    let common: Vec<_> = (0..rank).rev().map(|from_end| common_size(b, site, along(from_end))).collect();
    let inputs: Vec<_> = operands.iter().map(|&operand| stretched(b, operand, &common)).collect();
    let (sizes, element) = (Vec::from_iter(common.iter().map(|dim| dim.size)), site.element());
    build::tabulate(b, &sizes, element, &inputs, |b, elements| {
        let elements: Vec<_> = elements.iter().map(|&x| signless(b, x)).collect();
        let result = body(b, &elements);
        build::with_signedness(b, result, element)
    })
}

fn common_size(b: &mut Builder<'_>, site: &Site<'_>, sizes: impl Iterator<Item = Index>) -> Common {
    let sizes = sizes.filter(|&size| size != Index::Const(1)).sorted_by_key(|size| size.as_const().is_none());
    let sizes: Vec<_> = sizes.unique_by(|&size| Size::of(b.module, size)).collect();
    let first = sizes.first().copied().unwrap_or(Index::Const(1));
    let is_doubtful = sizes.len() > 1 && !site.assumptions.is_some_and(|assumed| assumed.equate(b.module, &sizes));
    if !is_doubtful || first.as_const().is_some() {
        return Common { size: first, is_doubtful };
    }
    let size = sizes[1..].iter().fold(first, |so_far, &next| {
        let [so_far, next, one] = [so_far, next, 1.into()].map(|size| build::index(b, size));
        let is_one = build::cmpi(b, "eq", so_far, one);
        build::select(b, is_one, next, so_far).into()
    });
    Common { size, is_doubtful }
}

/// A static size of one is subscripted by zero, and a dynamic one gets a stride of zero.
fn stretched(b: &mut Builder<'_>, operand: ValueId, common: &[Common]) -> (ValueId, AffineMap) {
    let whole = Slice::leading(&build::dims(b, operand));
    let (mut view, mut map) = (whole.clone(), AffineMap::minor_identity(common.len(), whole.sizes.len()));
    for (dim, (&own, common)) in whole.sizes.iter().zip(&common[common.len() - whole.sizes.len()..]).enumerate() {
        if own == Index::Const(1) && common.size != own {
            map.results[dim] = AffineExpr::Const(0);
        } else if common.is_doubtful && own.as_const().is_none() {
            let [size, wanted, zero, one] = [own, common.size, 0.into(), 1.into()].map(|size| build::index(b, size));
            let (is_one, is_wanted) = (build::cmpi(b, "eq", size, one), build::cmpi(b, "eq", size, wanted));
            let fits = build::binary(b, "arith.ori", is_one, is_wanted);
            let named = Size::of(b.module, own).describe(b.module);
            let named = named.unwrap_or_else(|| format!("dimension {dim} of an operand"));
            build::assert(b, fits, &format!("{named} must be 1 or equal that of the other operands"));
            (view.sizes[dim], view.strides[dim]) = (common.size, build::select(b, is_one, zero, one).into());
        }
    }
    (if view == whole { operand } else { build::slice(b, operand, &view) }, map)
}

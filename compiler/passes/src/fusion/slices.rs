//! A slice of an elementwise kernel is that kernel on slices.

use itertools::Itertools;
use rilm_ir::{AffineExpr, AffineMap, Builder, Module, Op, OpId, Value, ValueId};

use super::cost::producer_of;
use crate::build::{self, Index, Slice};
use crate::linalg::{Access, Kernel, Linear};
use crate::rewrite::{defined_by, erase_if_unused, find_ops};

/// Returns whether any slice was moved.
pub(super) fn move_above_producers(module: &mut Module) -> bool {
    let (mut pending, mut changed) = (find_ops(module, |op| op.is("tensor.extract_slice")), false);
    while let Some(op) = pending.pop() {
        if module.op(op).is_erased() {
            continue;
        }
        let Some(origin) = module.op(op).operand(0).defining_op().map(|origin| origin.id()) else { continue };
        let b = &mut Builder::before(module, op);
        if let Some(value) = merge(b, op, &mut pending).or_else(|| move_above(b, op, &mut pending)) {
            module.replace_op(op, &[value]);
            erase_if_unused(module, origin);
            changed = true;
        }
    }
    changed
}

/// Takes a slice that is to be looked at in its turn.
fn take(b: &mut Builder<'_>, source: ValueId, slice: &Slice, dropped: &[usize], pending: &mut Vec<OpId>) -> ValueId {
    let part = build::extract_slice(b, source, slice.lists(), dropped);
    pending.extend(b.module.value(part).defining_op().map(|op| op.id()));
    part
}

/// `offset + stride * position`.
fn along(b: &mut Builder<'_>, offset: Index, stride: Index, position: Index) -> Index {
    let step = build::mul(b, stride, position);
    build::add(b, offset, step)
}

/// One slice for a slice of a slice.
fn merge(b: &mut Builder<'_>, op: OpId, pending: &mut Vec<OpId>) -> Option<ValueId> {
    let view = b.module.op(op);
    let inner = defined_by(view.operand(0), "tensor.extract_slice")?;
    let (source, outer, mut merged) = (inner.operand(0).id(), Slice::of(view), Slice::of(inner));
    let (skipped, ty) = (merged.dropped_for(inner.result(0).ty()), view.result(0).ty());
    for (position, dim) in (0..merged.sizes.len()).filter(|dim| !skipped.contains(dim)).enumerate() {
        merged.offsets[dim] = along(b, merged.offsets[dim], merged.strides[dim], outer.offsets[position]);
        merged.strides[dim] = build::mul(b, merged.strides[dim], outer.strides[position]);
        merged.sizes[dim] = outer.sizes[position];
    }
    Some(take(b, source, &merged, &merged.dropped_for(ty), pending))
}

/// A subscript of one loop at most: that loop with its factor, and the constant.
type Subscript = (Option<(usize, i64)>, i64);

fn subscripts((_, map): &Access) -> Option<Vec<Subscript>> {
    let read = |subscript| {
        Linear::of(subscript, map.dims).and_then(|sum| Some((sum.terms().at_most_one().ok()?, sum.constant)))
    };
    map.results.iter().map(read).collect()
}

/// Whether the tensor is only used through a few slices that together are no larger than it is.
fn is_divided(whole: Value<'_>) -> bool {
    const MOST_PARTS: usize = 4;
    let part = |user: Op<'_>| user.is("tensor.extract_slice").then(|| user.result(0).ty().element_count())?;
    let total = || whole.users().try_fold(0, |total: i64, user| total.checked_add(part(user)?));
    whole.users().nth(MOST_PARTS).is_none() && total().is_some_and(|total| Some(total) <= whole.ty().element_count())
}

fn move_above(b: &mut Builder<'_>, op: OpId, pending: &mut Vec<OpId>) -> Option<ValueId> {
    let view = b.module.op(op);
    let (whole, result, window) = (view.operand(0), view.result(0).id(), Slice::of(view));
    let producer = producer_of(whole).filter(|producer| {
        matches!(&producer.outputs[..], [(_, map)] if map.is_identity())
            && (whole.has_one_use() || is_divided(whole))
            && b.module.op(producer.op).block() == view.block()
    })?;
    let all_subscripts: Vec<_> = producer.inputs.iter().map(subscripts).collect::<Option<_>>()?;
    let sliced = |((value, _), subscripts): (&Access, Vec<Subscript>)| {
        let (mut part, mut map) = (Slice::default(), AffineMap::new(producer.loops(), 0, []));
        for (term, constant) in subscripts {
            let (dim, factor) = term.unwrap_or((0, 0));
            let of_window = |list: &[Index], otherwise: i64| if term.is_some() { list[dim] } else { otherwise.into() };
            part.offsets.push(along(b, constant.into(), factor.into(), of_window(&window.offsets, 0)));
            part.sizes.push(of_window(&window.sizes, 1));
            part.strides.push(if term.is_some() { build::mul(b, factor, window.strides[dim]) } else { 1.into() });
            map.results.push(term.map_or(AffineExpr::Const(0), |_| AffineExpr::Dim(dim)));
        }
        (if part.sizes.is_empty() { *value } else { take(b, *value, &part, &[], pending) }, map)
    };
    let inputs: Vec<_> = producer.inputs.iter().zip(all_subscripts).map(sliced).collect();
    let output = (build::empty(b, &window.sizes, b.ty(result).element()), AffineMap::identity(producer.loops()));
    let (_, parts) = Kernel::build(b, &inputs, &[output], &producer.reductions, |b, elements| {
        producer.inline_body(b, elements, |b, dim| {
            let position = build::loop_index(b, dim);
            along(b, window.offsets[dim], window.strides[dim], position.into())
        })
    });
    let sizes = build::dims(b, result);
    Some(build::reshape(b, parts[0], &sizes))
}

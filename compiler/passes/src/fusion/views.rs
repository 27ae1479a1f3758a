//! Folding the casts, reshapes and slices that would hide a producer from its consumer.

use rilm_dialects::shaped::reassociation;
use rilm_ir::{Block, Builder, DYNAMIC, Module, OpId, Type, Value, ValueId, compatible_shapes};
use rustc_hash::FxHashMap;

use super::cost::{body_cost, producer_of};
use crate::build::{self, Index, Slice};
use crate::rewrite::{defined_by, find_ops, operands};
use crate::size::{Size, queried_dim};

/// A simpler value for the result of a tensor op.
pub(super) fn fold(b: &mut Builder<'_>, op: OpId) -> Option<ValueId> {
    let view = b.module.op(op);
    let (source, result) = (view.operands().first()?, view.results().first()?);
    let (is_uniform, ty) = (is_blank(source) || filled_with(source).is_some(), result.ty());
    if source.ty().encoding().is_some() || ty.encoding().is_some() {
        return None;
    }
    let (hides_origin, is_cast) =
        (build::reshape_source(source).is_some(), defined_by(source, "tensor.cast").is_some());
    let (source, result) = (source.id(), result.id());
    match view.name() {
        "tensor.dim" => {
            let (_, dim) = queried_dim(view)?;
            Size::Dim(source, dim).origins(b.module).nth(1)?;
            let size = build::dim(b, source, dim);
            Some(build::index(b, size))
        }
        "tensor.rank" => {
            let rank = b.ty(source).ranked_shape()?.len();
            Some(build::index(b, rank as i64))
        }
        "tensor.extract" => filled_with(b.module.value(source)),
        "tensor.cast" if is_cast || is_uniform || b.ty(source) == ty => Some(recast(b, source, ty)),
        "tensor.expand_shape" | "tensor.collapse_shape" if hides_origin || is_uniform => {
            let sizes = sizes_ahead_of(b, result)?;
            Some(reshaped(b, source, &sizes))
        }
        "tensor.extract_slice" if is_uniform => {
            let sizes = sizes_ahead_of(b, result)?;
            uniform_like(b, source, &sizes)
        }
        "tensor.extract_slice" => (b.ty(source) == ty && covers(b, &Slice::of(view), source)).then_some(source),
        "tensor.insert_slice" => {
            (b.ty(source) == ty && covers(b, &Slice::of(view), view.value("dest").id())).then_some(source)
        }
        _ => None,
    }
}

/// Leaves one of the reshapes that are alike, so that their uses are seen to be the same.
pub(super) fn merge_equal_reshapes(module: &mut Module) {
    let mut first = FxHashMap::default();
    for op in find_ops(module, |op| matches!(op.name(), "tensor.expand_shape" | "tensor.collapse_shape")) {
        let view = module.op(op);
        let (result, groups) = (view.result(0), reassociation(view));
        let key = (view.block().map(Block::id), operands(module, op), groups, result.ty());
        let (result, earliest) = (result.id(), *first.entry(key).or_insert(result.id()));
        if earliest != result {
            module.replace_op(op, &[earliest]);
        }
    }
}

/// The sizes of a result, if they can be had before its op.
fn sizes_ahead_of(b: &mut Builder<'_>, result: ValueId) -> Option<Vec<Index>> {
    let is_traced = |dim| Size::Dim(result, dim).origins(b.module).nth(1).is_some();
    (0..b.ty(result).rank()).all(is_traced).then(|| build::dims(b, result))
}

fn covers(b: &Builder<'_>, slice: &Slice, whole: ValueId) -> bool {
    let is_whole = |(dim, &size): (usize, &Index)| Size::of(b.module, size) == Size::of_dim(b.module, whole, dim);
    *slice == Slice::leading(&slice.sizes) && slice.sizes.iter().enumerate().all(is_whole)
}

fn is_blank(tensor: Value<'_>) -> bool {
    defined_by(tensor, "tensor.empty").is_some()
}

/// The scalar that every element is.
fn filled_with(tensor: Value<'_>) -> Option<ValueId> {
    let op = defined_by(tensor, "linalg.generic").filter(|&op| op.operands().len() == 1 && body_cost(op) == 0)?;
    let scalar = *producer_of(tensor)?.yielded(tensor.module()).first()?;
    (!op.region(0).defines(tensor.module().value(scalar))).then_some(scalar)
}

/// A tensor of other sizes that is blank or filled as this one is.
fn uniform_like(b: &mut Builder<'_>, tensor: ValueId, sizes: &[Index]) -> Option<ValueId> {
    if is_blank(b.module.value(tensor)) {
        return Some(build::empty(b, sizes, b.ty(tensor).element()));
    }
    filled_with(b.module.value(tensor)).map(|scalar| build::fill(b, sizes, scalar))
}

pub(super) fn reshaped(b: &mut Builder<'_>, tensor: ValueId, sizes: &[Index]) -> ValueId {
    if b.ty(tensor).rank() == 0 && sizes.is_empty() {
        return tensor;
    }
    uniform_like(b, tensor, sizes).unwrap_or_else(|| build::reshape(b, tensor, sizes))
}

/// The tensor as another type, by one cast at most.
pub(super) fn recast(b: &mut Builder<'_>, mut tensor: ValueId, ty: Type) -> ValueId {
    let fits = |other: Type| !other.has_rank() || !ty.has_rank() || compatible_shapes(other.shape(), ty.shape());
    while b.ty(tensor) != ty
        && let Some(cast) = defined_by(b.module.value(tensor), "tensor.cast").filter(|cast| fits(cast.operand(0).ty()))
    {
        tensor = cast.operand(0).id();
    }
    let refines = b.ty(tensor).has_rank() && ty.has_rank() && {
        let mut sizes = ty.shape().iter().zip(b.ty(tensor).shape());
        b.ty(tensor) != ty && sizes.all(|(&new, &old)| new != DYNAMIC || old == DYNAMIC)
    };
    if refines {
        let sizes = build::sizes_for(b, ty, |b, dim| build::dim(b, tensor, dim));
        tensor = uniform_like(b, tensor, &sizes).unwrap_or(tensor);
    }
    build::cast(b, tensor, ty)
}

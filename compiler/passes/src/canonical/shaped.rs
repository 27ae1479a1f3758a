//! Tensors and memrefs: sizes and elements that are known, and casts, slices and reshapes that change nothing.

use itertools::Itertools;
use rilm_dialects::shaped::{Index, Slice, reassociation};
use rilm_ir::{Attr, Builder, DYNAMIC, Op, OpId, Type, Value, ValueId, Values, compatible_shapes};

use super::constants::{element, filled, from_elements};
use super::{Folded, Rewrite, source};
use crate::rewrite::defined_by;

pub(super) fn fold(op: Op<'_>) -> Option<Folded> {
    let (stem, ty, first) = (op.name().split_once('.')?.1, op.result(0).ty(), op.operands().first()?);
    match stem {
        "dim" => fold_dim(first, usize::try_from(op.operand(1).constant_int()?).ok()?),
        "rank" => Some(Attr::index(first.ty().ranked_shape()?.len() as i64).into()),
        "cast" if first.ty() != ty => reshaped_constant(first, ty),
        "cast" | "bitcast" | "memory_space_cast" => Some(first.into()),
        "extract" => {
            let indices = op.operands().slice(1..);
            let inserted =
                source(op, "tensor.insert").filter(|insert| insert.operands().slice(2..).ids() == indices.ids());
            inserted
                .map(|insert| insert.operand(0).into())
                .or_else(|| fold_element(first, position(indices, first.ty().shape())))
        }
        "from_elements" => constant_elements(op),
        "splat" => filled(element(first.constant()?, 0)?, ty),
        "expand_shape" | "collapse_shape" => reshaped_constant(first, ty).or_else(|| {
            let is_inverse = |inner: &Op<'_>| {
                inner.name().ends_with("_shape")
                    && inner.name() != op.name()
                    && reassociation(*inner) == reassociation(op)
            };
            // With two dynamic sizes in a group, the type does not tell how a collapsed dimension is split.
            let is_determined = stem == "collapse_shape" || ty.dynamic_dim_count() < 2;
            Some(
                first
                    .defining_op()
                    .filter(|inner| is_determined && is_inverse(inner))
                    .map_or(first, |inner| inner.operand(0))
                    .into(),
            )
        }),
        "reshape" if ty.is_tensor() && ty.has_rank() && ty.rank() < 2 && first.ty() == ty => Some(first.into()),
        "reshape" if ty.is_tensor() => reshaped_constant(first, ty),
        "insert_slice" if first.ty().element_count() == Some(0) => Some(op.operand(1).into()),
        "extract_slice" | "subview" | "insert_slice" if covers_all(op) => Some(first.into()),
        "extract_slice" => {
            let inserted = source(op, "tensor.insert_slice").filter(|insert| Slice::of(*insert) == Slice::of(op));
            inserted.map(|insert| insert.operand(0).into()).or_else(|| reshaped_splat(first, ty))
        }
        "insert_slice" => {
            let taken = source(op, "tensor.extract_slice")?;
            (taken.operand(0) == op.operand(1) && Slice::of(taken) == Slice::of(op)).then(|| op.operand(1).into())
        }
        "pad" if op.attr("nofold").is_none() && ty.has_static_shape() => Some(first.into()),
        "concat" if op.operands().len() == 1 => Some(first.into()),
        _ => None,
    }
}

/// The same elements in the shape of `ty`.
pub(super) fn reshaped_constant(value: Value<'_>, ty: Type) -> Option<Folded> {
    let dense = value.constant()?.as_dense()?;
    let fits = ty.element_count() == Some(dense.len() as i64)
        && ty.element() == dense.ty().element()
        && ty.encoding().is_none();
    (fits && (dense.is_splat() || value.has_one_use())).then(|| Attr::dense(dense.reshaped(ty)).into())
}

/// A constant of type `ty` with the one element that `value` holds everywhere.
pub(super) fn reshaped_splat(value: Value<'_>, ty: Type) -> Option<Folded> {
    let constant = value.constant().filter(|constant| constant.as_dense().is_none_or(|dense| dense.is_splat()))?;
    filled(element(constant, 0).filter(|_| value.ty().element() == ty.element())?, ty)
}

pub(super) fn constant_elements(op: Op<'_>) -> Option<Folded> {
    let elements: Vec<_> = op.operands().iter().map(|value| element(value.constant()?, 0)).collect::<Option<_>>()?;
    from_elements(op.result(0).ty(), &elements).map(Folded::from)
}

fn covers_all(op: Op<'_>) -> bool {
    let (slice, ty) = (Slice::of(op), op.result(0).ty());
    let all_are = |list: &[Index], number| list.iter().all(|&entry| entry.or_dynamic() == number);
    ty.has_static_shape()
        && op.operand(0).ty() == ty
        && slice.shape() == ty.shape()
        && all_are(&slice.offsets, 0)
        && all_are(&slice.strides, 1)
}

fn fold_dim(shaped: Value<'_>, dim: usize) -> Option<Folded> {
    let shape = shaped.ty().shape();
    if *shape.get(dim)? != DYNAMIC {
        return Some(Attr::index(shape[dim]).into());
    }
    let maker = shaped.defining_op()?;
    let sizes = match maker.name() {
        "tensor.empty" | "tensor.generate" | "memref.alloc" | "memref.alloca" => maker.operand_group(0),
        "tensor.extract_slice" | "memref.subview" | "memref.view" => maker.values("sizes"),
        _ => return None,
    };
    let sizes = Some(sizes).filter(|sizes| sizes.len() == shaped.ty().dynamic_dim_count())?;
    Some(sizes.at(shape[..dim].iter().filter(|&&size| size == DYNAMIC).count()).into())
}

/// Where constant indices come in row-major order.
fn position(indices: Values<'_>, shape: &[i64]) -> Option<usize> {
    let step = |outer: i64, (index, &size): (Value<'_>, &i64)| {
        outer.checked_mul(size)?.checked_add(index.constant_int().filter(|index| (0..size).contains(index))?)
    };
    indices.iter().zip(shape).try_fold(0, step).map(|position| position as usize)
}

/// An element of a tensor or vector, whose position may be unknown.
pub(super) fn fold_element(shaped: Value<'_>, position: Option<usize>) -> Option<Folded> {
    let (maker, ty) = (shaped.defining_op()?, shaped.ty().element());
    match maker.name() {
        "tensor.splat" | "vector.broadcast" if maker.operand(0).ty() == ty => Some(maker.operand(0).into()),
        "tensor.from_elements" | "vector.from_elements" => Some(maker.operands().get(position?)?.into()),
        _ => reshaped_splat(shaped, ty).or_else(|| filled(element(shaped.constant()?, position?)?, ty)),
    }
}

pub(super) fn rewrite(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    match op.name() {
        "tensor.empty" | "memref.alloc" | "memref.alloca" => erase_unread(b, id).or_else(|| with_static_sizes(b, id)),
        "memref.copy" if op.operand(0) == op.operand(1) => Some(Rewrite::Replace(Vec::new())),
        "tensor.cast" if source(op, "tensor.empty").is_some() && op.result(0).ty().has_static_shape() => {
            let ty = op.result(0).ty();
            Some(b.value("tensor.empty", &[], ty).into())
        }
        _ => {
            let (operand, earlier) =
                op.operands().iter().enumerate().find_map(|(at, value)| Some((at, bypass(op, at, value)?)))?;
            b.module.set_operand(id, operand, earlier);
            Some(Rewrite::InPlace)
        }
    }
}

/// A value that serves the op as well as this operand of it, and comes before it.
fn bypass<'m>(op: Op<'m>, operand: usize, value: Value<'m>) -> Option<ValueId> {
    let maker = value.defining_op()?;
    let earlier = maker.operands().first()?;
    let is_cast = maker.name().ends_with(".cast") && maker.def().dialect() == op.def().dialect();
    let is_ranked_cast = is_cast && earlier.ty().has_rank();
    let serves = match (op.name(), operand) {
        ("tensor.dim" | "memref.dim" | "tensor.extract" | "memref.load" | "memref.dealloc", 0)
        | ("memref.store", 1) => is_ranked_cast,
        ("tensor.cast" | "memref.cast", 0) => {
            is_ranked_cast && checks_no_more(earlier.ty(), value.ty(), op.result(0).ty())
        }
        (
            "tosa.reshape" | "tensor.reshape" | "tensor.bitcast" | "vector.shape_cast" | "vector.broadcast"
            | "vector.bitcast",
            0,
        ) => maker.name() == op.name(),
        _ => false,
    };
    let inserted_into = || {
        defined_by(value, "tensor.insert_slice")
            .filter(|insert| op.is("tensor.insert_slice") && operand == 1 && Slice::of(*insert) == Slice::of(op))
    };
    serves.then_some(earlier).or_else(|| Some(inserted_into()?.operand(1))).map(Value::id)
}

/// Whether the middle type of two casts says nothing that the outer ones do not.
fn checks_no_more(first: Type, middle: Type, last: Type) -> bool {
    let is_implied = |(dim, &size): (usize, &i64)| {
        size == DYNAMIC || [first, last].iter().any(|ty| ty.shape().get(dim) == Some(&size))
    };
    first == last
        || (first.is_tensor()
            && compatible_shapes(first.shape(), last.shape())
            && last.has_rank()
            && middle.shape().iter().enumerate().all(is_implied))
}

/// A buffer that is only stored to and freed.
fn erase_unread(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let uses = b.module.op(id).result(0).uses();
    let writers = uses.map(|(user, operand)| {
        (user.is("memref.dealloc") || (user.is("memref.store") && operand == 1)).then(|| user.id())
    });
    writers.collect::<Option<Vec<_>>>()?.into_iter().for_each(|writer| b.module.erase(writer));
    Some(Rewrite::Replace(Vec::new()))
}

/// Moves constant sizes into the type, and casts back.
fn with_static_sizes(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let (ty, name, mut sizes) = (op.result(0).ty(), op.name(), op.operand_group(0).iter().collect_vec().into_iter());
    let known = |size: Value<'_>| size.constant_int().filter(|&size| size >= 0);
    let shape = ty
        .shape()
        .iter()
        .map(|&size| if size == DYNAMIC { sizes.next().and_then(known).unwrap_or(DYNAMIC) } else { size })
        .collect_vec();
    if shape == ty.shape() || ty.layout().is_some() {
        return None;
    }
    let dynamic = op.operand_group(0).iter().filter(|&size| known(size).is_none()).map(Value::id).collect_vec();
    let attrs = op.attrs().to_vec();
    let made = b.op(name).attrs(attrs).operands(&dynamic).operands(&[]).value(ty.with_shape(&shape));
    Some(crate::build::cast(b, made, ty).into())
}

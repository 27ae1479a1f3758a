//! Ops that only move entries: conversions, concatenations, reshapes, slices and padding.

use std::collections::BTreeMap;

use rilm_dialects::shaped::mixed_list;
use rilm_dialects::sparse_tensor::Encoding;
use rilm_ir::{Attr, AttrKind, Builder, DYNAMIC, Dense, OpId, Type, Value, ValueId};

use super::emit::{self, compare};
use super::entries::{Packer, Repeats};
use super::storage::{Layout, Storage, Visitor, is_sparse};
use crate::build::{self, Index, Slice};
use crate::rewrite::{operands, results};

/// Gets the number of a source and the coordinates of its entry. Returns those in the result, and whether it is there.
type Placement<'a> = dyn Fn(&mut Builder<'_>, usize, &[Index]) -> (Vec<Index>, Option<ValueId>) + 'a;

/// The coordinates in order, and the values, of a `sparse<>` constant, which lists its zeros too.
fn listed_entries(tensor: Value<'_>) -> Option<[Dense; 2]> {
    let AttrKind::Sparse { ty, indices, values } = tensor.constant()?.kind() else { return None };
    let (indices, values) = (indices.to_ints()?, values.as_dense()?);
    let entries: BTreeMap<_, _> =
        indices.chunks(ty.rank().max(1)).enumerate().rev().map(|(at, key)| (key, at)).collect();
    let keys: Vec<i64> = entries.keys().flat_map(|key| key.iter().copied()).collect();
    let bytes: Vec<u8> = entries.values().flat_map(|&at| values.element_bytes(at).iter().copied()).collect();
    (!entries.is_empty()).then(|| {
        let keys = Dense::from_ints(Type::tensor(&[keys.len() as i64], Type::i64()), keys);
        [keys, Dense::from_bytes(Type::tensor(&[entries.len() as i64], ty.element()), bytes)]
    })
}

/// Visits the first `count` entries of a list: an array of coordinate tuples, and one of values.
pub(crate) fn for_each_listed(
    b: &mut Builder<'_>,
    ([keys, values], count, rank): ([ValueId; 2], Index, usize),
    state: &[ValueId],
    visit: &mut Visitor<'_>,
) -> Vec<ValueId> {
    build::for_loop(b, emit::upto(count), state, |b, entry, state| {
        let coordinate = |dim: i64| {
            let at = build::mul_add(b, entry, rank as i64, dim);
            emit::get_index(b, keys, at)
        };
        let coordinates: Vec<_> = (0..rank as i64).map(coordinate).collect();
        let value = emit::get(b, values, entry);
        visit(b, &coordinates, value, state)
    })
}

/// Visits what a tensor stores, which for a dense one is everything.
pub(crate) fn for_each(
    b: &mut Builder<'_>,
    tensor: ValueId,
    state: &[ValueId],
    visit: &mut Visitor<'_>,
) -> Vec<ValueId> {
    let ty = b.ty(tensor);
    if is_sparse(ty) {
        return Storage::of(b, tensor).for_each(b, state, visit);
    }
    if let Some(listed) = listed_entries(b.module.value(tensor)) {
        let count = Index::Const(listed[1].len() as i64);
        let arrays = listed.map(|array| build::constant(b, Attr::dense(array)));
        return for_each_listed(b, (arrays, count, ty.rank()), state, visit);
    }
    let ranges: Vec<_> = build::dims(b, tensor).into_iter().map(emit::upto).collect();
    build::loop_nest(b, &ranges, state, |b, indices, state| {
        let (value, coordinates) = (build::load(b, tensor, indices), indices.iter().map(|&index| index.into()));
        visit(b, &coordinates.collect::<Vec<Index>>(), value, state)
    })
}

fn may_repeat(ty: Type) -> bool {
    Encoding::of(ty).is_some_and(|encoding| encoding.levels.iter().any(|level| !level.unique))
}

/// A new tensor with the entries of the sources. It lacks the zeros of dense sources, and with `drops_zeros` all.
fn gather(
    b: &mut Builder<'_>,
    (ty, sizes): (Type, &[Index]),
    sources: &[ValueId],
    drops_zeros: bool,
    place: &Placement<'_>,
) -> ValueId {
    let repeats = if sources.iter().any(|&source| may_repeat(b.ty(source))) { Repeats::Add } else { Repeats::Replace };
    let send = |b: &mut Builder<'_>, mut state: Vec<ValueId>, sink: &mut Visitor<'_>| {
        for (number, &source) in sources.iter().enumerate() {
            let is_dense = !is_sparse(b.ty(source)) && listed_entries(b.module.value(source)).is_none();
            state = for_each(b, source, &state, &mut |b, coordinates, value, state| {
                let (coordinates, is_inside) = place(b, number, coordinates);
                let counts = (is_sparse(ty) && (drops_zeros || is_dense)).then(|| emit::is_nonzero(b, value));
                let conditions: Vec<_> = is_inside.into_iter().chain(counts).collect();
                let is_kept = (!conditions.is_empty()).then(|| emit::all(b, &conditions));
                emit::update_if(b, is_kept, state, |b| {
                    let value = emit::convert_number(b, value, ty.element());
                    sink(b, &coordinates, value, state)
                })
            });
        }
        state
    };
    if is_sparse(ty) {
        let packer = Packer::new(ty, sizes);
        let list = packer.start(b);
        let list = send(b, list, &mut |b, coordinates, value, list| packer.push(b, list, coordinates, value));
        return packer.finish(b, &list, repeats);
    }
    scatter_to_dense(b, (ty, sizes), repeats, |b, sink| drop(send(b, Vec::new(), sink)))
}

/// A dense tensor that is zero but for the entries which `send` gives to its visitor.
pub(crate) fn scatter_to_dense(
    b: &mut Builder<'_>,
    (ty, sizes): (Type, &[Index]),
    repeats: Repeats,
    send: impl FnOnce(&mut Builder<'_>, &mut Visitor<'_>),
) -> ValueId {
    let (sizes, zero) = (build::sizes_for(b, ty, |_, dim| sizes[dim]), emit::zero(b, ty.element()));
    let zeros = build::fill(b, &sizes, zero);
    let buffer = emit::to_buffer(b, zeros, false);
    send(b, &mut |b, coordinates, mut value, _| {
        let indices = build::index_values(b, coordinates);
        if repeats == Repeats::Add {
            let earlier = build::load(b, buffer, &indices);
            value = emit::sum(b, earlier, value);
        }
        build::store(b, value, buffer, &indices);
        Vec::new()
    });
    emit::into_tensor(b, buffer)
}

pub(crate) fn convert(b: &mut Builder<'_>, source: ValueId, ty: Type) -> ValueId {
    let (from, sizes) = (b.ty(source), build::dims(b, source));
    for (&size, &wanted) in sizes.iter().zip(ty.shape()).filter(|(_, wanted)| **wanted != DYNAMIC) {
        emit::assert_equal(b, size, wanted.into(), "the tensor does not have this shape");
    }
    match from.encoding() == ty.encoding() && from.element() == ty.element() {
        true if is_sparse(ty) => Storage { layout: Layout::of(ty), ..Storage::of(b, source) }.join(b),
        true => build::cast(b, source, ty),
        false => gather(b, (ty, &sizes), &[source], false, &|_, _, coordinates| (coordinates.to_vec(), None)),
    }
}

pub(crate) fn concatenate(b: &mut Builder<'_>, sources: &[ValueId], axis: usize, ty: Type) -> ValueId {
    let (mut sizes, mut starts) = (build::dims(b, sources[0]), vec![Index::Const(0)]);
    for &source in &sources[1..] {
        starts.push(sizes[axis]);
        for (dim, size) in build::dims(b, source).into_iter().enumerate() {
            match dim == axis {
                true => sizes[dim] = build::add(b, sizes[dim], size),
                false => emit::assert_equal(b, sizes[dim], size, "the sizes of the concatenated tensors differ"),
            }
        }
    }
    gather(b, (ty, &sizes), sources, true, &|b, source, coordinates| {
        let mut moved = coordinates.to_vec();
        moved[axis] = build::add(b, moved[axis], starts[source]);
        (moved, None)
    })
}

/// Any of the three ops that keep the row-major order of the elements.
pub(crate) fn reshape(b: &mut Builder<'_>, op: OpId, ty: Type) -> ValueId {
    let (operands, name) = (operands(b.module, op), b.module.op(op).name());
    let old = build::dims(b, operands[0]);
    let sizes = build::sizes_for(b, ty, |b, dim| match name {
        "tensor.expand_shape" => mixed_list(b.module.op(op), "static_output_shape", "output_shape")[dim],
        "tensor.collapse_shape" => {
            let group = rilm_dialects::shaped::reassociation(b.module.op(op)).swap_remove(dim);
            build::product(b, &old[group])
        }
        _ => emit::get_index(b, operands[1], dim as i64),
    });
    let [before, after] = [&old, &sizes].map(|sizes| build::product(b, sizes));
    emit::assert_equal(b, before, after, "the new shape has another number of elements");
    gather(b, (ty, &sizes), &operands[..1], false, &|b, _, coordinates| {
        let terms = coordinates.iter().zip(&old);
        let mut rest = terms.fold(Index::Const(0), |linear, (&at, &size)| build::mul_add(b, linear, size, at));
        let mut moved = Vec::new();
        for &size in sizes.iter().rev() {
            moved.insert(0, build::rem(b, rest, size));
            rest = build::div(b, rest, size);
        }
        (moved, None)
    })
}

pub(crate) fn extract_slice(b: &mut Builder<'_>, op: OpId, ty: Type) -> ValueId {
    let (slice, source) = (Slice::of(b.module.op(op)), b.module.op(op).operand(0).id());
    let dropped = slice.dropped_for(ty);
    let kept = |all: &[Index]| -> Vec<Index> {
        all.iter().enumerate().filter(|(dim, _)| !dropped.contains(dim)).map(|(_, &index)| index).collect()
    };
    gather(b, (ty, &kept(&slice.sizes)), &[source], false, &|b, _, coordinates| {
        let (mut moved, mut conditions) = (Vec::new(), Vec::new());
        for (dim, &at) in coordinates.iter().enumerate() {
            let distance = build::sub(b, at, slice.offsets[dim]);
            let (steps, rest) =
                (build::div(b, distance, slice.strides[dim]), build::rem(b, distance, slice.strides[dim]));
            conditions.extend([compare(b, "eq", rest, 0), compare(b, "ult", steps, slice.sizes[dim])]);
            moved.push(steps);
        }
        (kept(&moved), Some(emit::all(b, &conditions)))
    })
}

/// `None` unless the padding is zero.
pub(crate) fn pad(b: &mut Builder<'_>, op: OpId, ty: Type) -> Option<ValueId> {
    let view = b.module.op(op);
    view.body()?.last()?.operand(0).constant()?.as_bits().filter(|&bits| bits == 0)?;
    let (low, high) = (mixed_list(view, "static_low", "low"), mixed_list(view, "static_high", "high"));
    let source = view.operand(0).id();
    let add = |b: &mut Builder<'_>, x: &[Index], y: &[Index]| -> Vec<Index> {
        x.iter().zip(y).map(|(&x, &y)| build::add(b, x, y)).collect()
    };
    let (inner, border) = (build::dims(b, source), add(b, &low, &high));
    let sizes = add(b, &inner, &border);
    Some(gather(b, (ty, &sizes), &[source], false, &|b, _, coordinates| {
        // Negative padding cuts entries off.
        let moved = add(b, coordinates, &low);
        let conditions: Vec<_> = moved.iter().zip(&sizes).map(|(&at, &size)| compare(b, "ult", at, size)).collect();
        (moved, Some(emit::all(b, &conditions)))
    }))
}

pub(crate) fn dense_type(ty: Type) -> Type {
    Type::tensor(ty.shape(), ty.element())
}

/// Gives the op a dense copy of a sparse operand.
pub(crate) fn densify_operand(b: &mut Builder<'_>, op: OpId, position: usize) {
    let operand = b.module.op(op).operand(position).id();
    if is_sparse(b.ty(operand)) {
        let dense = b.value("sparse_tensor.convert", &[operand], dense_type(b.ty(operand)));
        b.module.set_operand(op, position, dense);
    }
}

/// Makes the op's results dense, and gives their users sparse copies.
pub(crate) fn densify_results(b: &mut Builder<'_>, op: OpId) {
    for result in results(b.module, op) {
        let ty = b.ty(result);
        if is_sparse(ty) {
            b.module.set_type(result, dense_type(ty));
            let mut after = Builder::after(b.module, op);
            let convert = after.op("sparse_tensor.convert").operand(result).results(&[ty]).insert();
            let sparse = b.module.op(convert).result(0).id();
            b.module.replace_uses_if(result, sparse, |user| user.id() != convert);
        }
    }
}

/// Lets the op work on dense copies.
pub(crate) fn densify(b: &mut Builder<'_>, op: OpId) {
    (0..b.module.op(op).operands().len()).for_each(|position| densify_operand(b, op, position));
    densify_results(b, op);
}

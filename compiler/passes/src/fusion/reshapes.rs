//! Splitting the loops of a producer and its consumer until the reshape between them is gone.

use rilm_ir::{AffineExpr, AffineMap, Builder, DYNAMIC, Module, OpId, Value};

use super::cost::{is_contraction, producer_of, rereads};
use super::simplify::with_loops;
use super::views;
use crate::build::{self, Index};
use crate::linalg::{Access, Kernel, substituted};
use crate::rewrite::find_ops;
use crate::size::Size;

/// For each dimension, the sizes that it is split into.
type Splits = Vec<Vec<i64>>;

/// Returns whether any loop was split.
pub(super) fn split_loops(module: &mut Module) -> bool {
    let mut changed = false;
    for op in find_ops(module, Kernel::is_on_tensors) {
        if module.op(op).is_erased() {
            continue;
        }
        let consumer = Kernel::of(module.op(op));
        let plan = consumer.inputs.iter().find_map(|input| plan(module, &consumer, input));
        for (op, splits) in plan.into_iter().flatten().filter(|(_, splits)| splits.iter().any(|parts| parts.len() > 1))
        {
            split(module, op, &splits);
            changed = true;
        }
    }
    changed
}

/// How to split the producer of this input and the consumer, if they could then be fused.
fn plan(module: &Module, consumer: &Kernel, input: &Access) -> Option<[(OpId, Splits); 2]> {
    let reshaped = module.value(input.0);
    let chain = || std::iter::successors(build::reshape_source(reshaped), |&value| build::reshape_source(value));
    let made = chain().last()?;
    let producer = producer_of(made)?;
    let worth_it = reshaped.users().all(|user| user.id() == consumer.op)
        && chain().all(Value::has_one_use)
        && module.op(producer.op).block() == module.op(consumer.op).block()
        && !is_contraction(module, consumer)
        && !rereads(module, input, &consumer.ranges(module));
    let [of_made, of_reshaped] = worth_it.then(|| common_splits([made, reshaped]))??;
    let of_producer = loop_splits(module, &producer, &producer.outputs[made.index()].1, of_made)?;
    Some([(producer.op, of_producer), (consumer.op, loop_splits(module, consumer, &input.1, of_reshaped)?)])
}

/// Splits of two tensors that give the same shape. A dynamic dimension must be the same in both.
fn common_splits(tensors: [Value<'_>; 2]) -> Option<[Splits; 2]> {
    let shapes = tensors.map(|tensor| tensor.ty().shape());
    if shapes.iter().any(|shape| shape.contains(&0) || shape.contains(&1)) {
        return None;
    }
    let mut splits = shapes.map(|shape| vec![Vec::new(); shape.len()]);
    let (mut rest, mut dims) = (shapes.map(<[i64]>::to_vec), [0, 0]);
    while dims[0] < rest[0].len() && dims[1] < rest[1].len() {
        let part = rest[0][dims[0]].min(rest[1][dims[1]]);
        let origin = |side: usize| Size::of_dim(tensors[side].module(), tensors[side].id(), dims[side]);
        if part == DYNAMIC && (origin(0) != origin(1) || rest[0][dims[0]] != rest[1][dims[1]]) {
            return None;
        }
        for side in 0..2 {
            let size = &mut rest[side][dims[side]];
            *size = (*size % part == 0).then_some(*size / part)?;
            splits[side][dims[side]].push(part);
            dims[side] += usize::from(*size == 1);
        }
    }
    (dims == shapes.map(<[i64]>::len)).then_some(splits)
}

/// The splits of the loops that give these splits of an operand.
fn loop_splits(module: &Module, kernel: &Kernel, map: &AffineMap, of_operand: Splits) -> Option<Splits> {
    let mut splits: Splits = kernel.ranges(module).into_iter().map(|range| vec![range]).collect();
    for (subscript, parts) in map.results.iter().zip(of_operand).filter(|(_, parts)| parts.len() > 1) {
        let (dim, _) = whole_loop(subscript, parts.iter().product(), &splits)?;
        splits[dim] = parts;
    }
    Some(splits)
}

/// The loop that the subscript runs through a dimension of this size with, and whether it runs backward.
fn whole_loop(subscript: &AffineExpr, size: i64, splits: &Splits) -> Option<(usize, bool)> {
    let mut loops = (0..splits.len()).filter(|&dim| size != DYNAMIC && splits[dim].iter().product::<i64>() == size);
    loops.find_map(|dim| {
        let backward = *subscript == -AffineExpr::Dim(dim) + (size - 1);
        (backward || subscript.as_dim() == Some(dim)).then_some((dim, backward))
    })
}

fn split(module: &mut Module, op: OpId, splits: &Splits) {
    let (kernel, b) = (Kernel::of(module.op(op)), &mut Builder::before(module, op));
    let (mut parts, mut reductions) = (Vec::new(), Vec::new());
    for (sizes, &reduces) in splits.iter().zip(&kernel.reductions) {
        parts.push((reductions.len()..).map(AffineExpr::Dim).zip(sizes.iter().copied()).collect::<Vec<_>>());
        reductions.extend(sizes.iter().map(|_| reduces));
    }
    let joined = |parts: &Vec<(AffineExpr, i64)>| {
        parts.iter().cloned().fold(AffineExpr::Const(0), |sum, (dim, size)| sum * size + dim)
    };
    let loops = AffineMap::new(reductions.len(), 0, parts.iter().map(joined));
    let expanded = |(value, map): &Access| {
        let mut dims = Vec::new();
        for (old, new, size) in itertools::izip!(&map.results, substituted(map, &loops).results, build::dims(b, *value))
        {
            match whole_loop(old, size.or_dynamic(), splits) {
                Some((dim, is_backward)) => dims.extend(
                    parts[dim]
                        .iter()
                        .cloned()
                        .map(|(dim, size)| (if is_backward { -dim + (size - 1) } else { dim }, Index::Const(size))),
                ),
                None => dims.push((new, size)),
            }
        }
        let (subscripts, sizes): (Vec<_>, Vec<_>) = dims.into_iter().unzip();
        (views::reshaped(b, *value, &sizes), AffineMap::new(loops.dims, 0, subscripts))
    };
    let accesses: Vec<_> = kernel.accesses().map(expanded).collect();
    let (_, values) = with_loops(b, &kernel, &accesses, &reductions, &loops);
    module.replace_op(op, &values);
}

//! The normal form of a kernel: every operand is needed, sizes are as static as they can be, no dimension has size
//! one, and an elementwise kernel writes new tensors in the order of its loops.

use itertools::Itertools;
use rilm_ir::{AffineExpr, AffineMap, Builder, DYNAMIC, Module, Op, OpId, ValueId};
use rustc_hash::FxHashSet;

use super::views;
use crate::build::{self, Index};
use crate::linalg::{Access, Kernel, substituted};
use crate::rewrite::{erase_unused, find_ops, results};
use crate::size::Size;

/// A kernel if there still is one, and the values that replace the old one's results.
type Rewritten = (Option<OpId>, Vec<ValueId>);
type Rule = fn(&mut Builder<'_>, &Kernel) -> Option<Rewritten>;

const RULES: [Rule; 6] = [skip_idle, prune_outputs, prune_inputs, use_static_sizes, write_new_tensors, drop_unit_dims];

pub(super) fn simplify(module: &mut Module) {
    for op in find_ops(module, |op| op.def().dialect() == "tensor" || Kernel::is_on_tensors(op)) {
        if module.op(op).is_erased() {
            continue;
        }
        if !module.op(op).is("linalg.generic") {
            if let Some(value) = views::fold(&mut Builder::before(module, op), op) {
                module.replace_op(op, &[value]);
            }
            continue;
        }
        erase_unused(module, op);
        let mut current = Some(op);
        while let Some(op) = current.take() {
            let (kernel, b) = (Kernel::of(module.op(op)), &mut Builder::before(module, op));
            if let Some((next, values)) = RULES.iter().find_map(|rule| rule(b, &kernel)) {
                let pairs = values.into_iter().zip(results(b.module, op));
                let values: Vec<_> = pairs.map(|(new, old)| build::cast(b, new, b.ty(old))).collect();
                module.replace_op(op, &values);
                current = next;
            }
        }
    }
}

/// The same loops over other operands. `arguments` picks the old body's from the new one's.
fn with_operands(
    b: &mut Builder<'_>,
    kernel: &Kernel,
    (inputs, outputs): (&[Access], &[Access]),
    arguments: impl FnOnce(&[ValueId]) -> Vec<ValueId>,
) -> Rewritten {
    let (op, results) = Kernel::build(b, inputs, outputs, &kernel.reductions, |b, elements| {
        kernel.inline_at(b, &arguments(elements), &AffineMap::identity(kernel.loops()))
    });
    (Some(op), results)
}

/// A kernel without points leaves its outputs as they are, and a plain copy is its input.
fn skip_idle(b: &mut Builder<'_>, kernel: &Kernel) -> Option<Rewritten> {
    if kernel.ranges(b.module).contains(&0) {
        return Some((None, kernel.outputs.iter().map(|(init, _)| *init).collect()));
    }
    let body = b.module.block(kernel.body);
    let copied = |(&element, (_, written)): (&ValueId, &Access)| {
        let (source, read) =
            kernel.accesses().nth(body.args().ids().iter().position(|&argument| argument == element)?)?;
        (read == written && b.ty(*source).is_tensor()).then_some(*source)
    };
    let sources: Option<_> = kernel.yielded(b.module).iter().zip(&kernel.outputs).map(copied).collect();
    sources.filter(|_| kernel.is_elementwise() && body.first() == body.last()).map(|sources| (None, sources))
}

fn sizes_every_loop<'a>(accesses: impl Iterator<Item = &'a Access> + Clone, loops: usize) -> bool {
    (0..loops).all(|dim| accesses.clone().any(|(_, map)| map.position_of(dim).is_some()))
}

/// The values that go into `roots` in the body.
fn contributors(body: rilm_ir::Block<'_>, roots: impl Iterator<Item = ValueId>) -> FxHashSet<ValueId> {
    let mut needed: FxHashSet<_> = roots.collect();
    for op in std::iter::successors(body.last().and_then(Op::prev), |op| op.prev()) {
        if !op.is_pure() || op.results().ids().iter().any(|result| needed.contains(result)) {
            op.walk(&mut |inner| needed.extend(inner.operands().ids()));
        }
    }
    needed
}

fn prune_outputs(b: &mut Builder<'_>, kernel: &Kernel) -> Option<Rewritten> {
    let (op, body, first) = (b.module.op(kernel.op), b.module.block(kernel.body), kernel.inputs.len());
    let (kept, dropped): (Vec<_>, Vec<_>) = (0..kernel.outputs.len()).partition(|&k| !op.result(k).is_unused());
    if kept.is_empty() || dropped.is_empty() {
        return None;
    }
    let needed = contributors(body, kept.iter().map(|&k| kernel.yielded(b.module)[k]));
    let outputs: Vec<_> = kept.iter().map(|&k| kernel.outputs[k].clone()).collect();
    if dropped.iter().any(|k| needed.contains(&body.arg(first + k).id()))
        || !sizes_every_loop(kernel.inputs.iter().chain(&outputs), kernel.loops())
    {
        return None;
    }
    let mut arguments = body.args().ids().to_vec();
    let (op, new) = Kernel::build(b, &kernel.inputs, &outputs, &kernel.reductions, |b, elements| {
        (0..first).chain(kept.iter().map(|k| first + k)).zip(elements).for_each(|(old, &new)| arguments[old] = new);
        let yielded = kernel.inline_at(b, &arguments, &AffineMap::identity(kernel.loops()));
        kept.iter().map(|&k| yielded[k]).collect()
    });
    let mut results: Vec<_> = kernel.outputs.iter().map(|(init, _)| *init).collect();
    kept.iter().zip(new).for_each(|(&k, result)| results[k] = result);
    Some((Some(op), results))
}

/// Drops scalars, which the body can use directly, repeats, and inputs that neither are read nor size a loop.
fn prune_inputs(b: &mut Builder<'_>, kernel: &Kernel) -> Option<Rewritten> {
    let tensors = kernel.inputs.iter().enumerate().filter(|(_, (value, _))| b.ty(*value).is_tensor());
    let read = tensors.clone().filter(|&(position, _)| kernel.reads(b.module, position));
    let mut inputs: Vec<_> = read.map(|(_, input)| input.clone()).unique().collect();
    for (_, input) in tensors {
        let is_sized = |dim| inputs.iter().chain(&kernel.outputs).any(|(_, map)| map.position_of(dim).is_some());
        if input.1.results.iter().filter_map(AffineExpr::as_dim).any(|dim| !is_sized(dim)) {
            inputs.push(input.clone());
        }
    }
    (inputs.len() < kernel.inputs.len()).then(|| {
        with_operands(b, kernel, (&inputs, &kernel.outputs), |elements| {
            let element =
                |input: &Access| inputs.iter().position(|kept| kept == input).map_or(input.0, |k| elements[k]);
            kernel.inputs.iter().map(element).chain(elements[inputs.len()..].iter().copied()).collect()
        })
    })
}

/// Gives each dimension that a loop subscripts plainly the loop's size, where anything shows that size.
fn use_static_sizes(b: &mut Builder<'_>, kernel: &Kernel) -> Option<Rewritten> {
    let known = |dim| kernel.sources(dim).filter_map(|(value, at)| Size::of_dim(b.module, value, at).as_const());
    let ranges: Vec<_> =
        (0..kernel.loops()).map(|dim| known(dim).all_equal_value().ok().filter(|&size| size >= 0)).collect();
    let refined = |(value, map): &Access| {
        let size =
            |(subscript, &size): (&AffineExpr, &i64)| subscript.as_dim().and_then(|dim| ranges[dim]).unwrap_or(size);
        let shape: Vec<_> = map.results.iter().zip(b.ty(*value).shape()).map(size).collect();
        Some(b.ty(*value)).filter(|ty| ty.shape() == shape).unwrap_or_else(|| b.ty(*value).with_shape(&shape))
    };
    let types: Vec<_> = kernel.accesses().map(refined).collect();
    if kernel.accesses().zip(&types).all(|((value, _), &ty)| b.ty(*value) == ty) {
        return None;
    }
    let retyped = |((value, map), ty): (&Access, _)| (views::recast(b, *value, ty), map.clone());
    let accesses: Vec<_> = kernel.accesses().zip(types).map(retyped).collect();
    Some(with_operands(b, kernel, accesses.split_at(kernel.inputs.len()), <[ValueId]>::to_vec))
}

/// An elementwise kernel reads an old output as it would an input, and so depends on no destination.
fn write_new_tensors(b: &mut Builder<'_>, kernel: &Kernel) -> Option<Rewritten> {
    let written = &kernel.outputs[0].1;
    if !kernel.is_elementwise() || (written.is_identity() && kernel.defines_every_element(b.module)) {
        return None;
    }
    let loops = written.inverse_permutation()?;
    let inputs: Vec<_> = kernel.accesses().map(|(value, map)| (*value, substituted(map, &loops))).collect();
    let blank = |(init, map): &Access| {
        let sizes = build::dims(b, *init);
        (build::empty(b, &sizes, b.ty(*init).element()), map.clone())
    };
    let outputs: Vec<_> = inputs[kernel.inputs.len()..].iter().map(blank).collect();
    let (op, results) = Kernel::build(b, &inputs, &outputs, &kernel.reductions, |b, x| kernel.inline_at(b, x, &loops));
    Some((Some(op), results))
}

fn drop_unit_dims(b: &mut Builder<'_>, kernel: &Kernel) -> Option<Rewritten> {
    if !kernel.accesses().any(|(value, _)| b.ty(*value).shape().contains(&1)) {
        return None;
    }
    let ranges = kernel.ranges(b.module);
    let kept: Vec<_> = (0..ranges.len()).filter(|&dim| ranges[dim] != 1).collect();
    let index = |dim| kept.binary_search(&dim).map_or(AffineExpr::Const(0), AffineExpr::Dim);
    let loops = AffineMap::new(kept.len(), 0, (0..ranges.len()).map(index));
    let mut maps = Vec::new();
    for (value, old) in kernel.accesses() {
        let mut map = AffineMap::new(kept.len(), 0, []);
        for (old, new, &size) in itertools::izip!(&old.results, substituted(old, &loops).results, b.ty(*value).shape())
        {
            // A subscript that turns plain would claim that the loop covers its dimension.
            let turns_plain = new.as_dim().filter(|_| old.as_dim().is_none());
            if turns_plain.is_some_and(|dim| size == DYNAMIC || size != ranges[kept[dim]]) {
                return None;
            }
            map.results.extend((size != 1).then_some(new));
        }
        maps.push(map);
    }
    let squeezed = |((value, _), map): (&Access, _)| {
        let sizes: Vec<_> = build::dims(b, *value).into_iter().filter(|&size| size != Index::Const(1)).collect();
        (views::reshaped(b, *value, &sizes), map)
    };
    let accesses: Vec<_> = kernel.accesses().zip(maps).map(squeezed).collect();
    let reductions: Vec<_> = kept.iter().map(|&dim| kernel.reductions[dim]).collect();
    let (op, results) = with_loops(b, kernel, &accesses, &reductions, &loops);
    Some((Some(op), results))
}

/// The kernel with other loops and reshaped operands. The results have their old shapes.
pub(super) fn with_loops(
    b: &mut Builder<'_>,
    kernel: &Kernel,
    accesses: &[Access],
    reductions: &[bool],
    loops: &AffineMap,
) -> (OpId, Vec<ValueId>) {
    let (inputs, outputs) = accesses.split_at(kernel.inputs.len());
    let (op, results) = Kernel::build(b, inputs, outputs, reductions, |b, x| kernel.inline_at(b, x, loops));
    let restored = |(result, (init, _)): (ValueId, &Access)| {
        let sizes = build::dims(b, *init);
        build::reshape(b, result, &sizes)
    };
    (op, results.into_iter().zip(&kernel.outputs).map(restored).collect())
}

//! From `linalg.generic` and `memref.copy` to a [`Nest`].

use rilm_dialects::linalg::{IteratorType, Structured};
use rilm_ir::{AffineExpr, AffineMap, Builder, Flag, InsertPoint, Module, Op, OpId, Type, ValueId};

use super::buffers::{Sizes, layout, may_overlap, root_of};
use super::extent::Extent;
use super::serial::subscripts;
use super::{Access, Input, Loop, Nest, Output};
use crate::build::{self, Index};
use crate::linalg::Linear;

/// No kernel of more points will ever finish, and the arithmetic of its schedule would overflow.
const MOST_POINTS: i64 = 1 << 56;

fn linear_map(map: &AffineMap) -> Option<Vec<Linear>> {
    map.results.iter().map(|result| Linear::of(result, map.dims)).collect()
}

/// Whether the order in which the op runs among others of its kind cannot matter.
fn only_reads(op: Op<'_>) -> bool {
    let is_harmless = ["memref.load", "memref.dim", "cf.assert", "linalg.index"].contains(&op.name());
    let computes = ["arith.", "math.", "index.", "complex."].iter().any(|dialect| op.name().starts_with(dialect));
    is_harmless || computes || op.is_pure() || (op.has(Flag::RecursiveEffects) && op.children().all(only_reads))
}

/// Replaces a copy between ranked memrefs by a generic.
pub(crate) fn copy_to_generic(b: &mut Builder<'_>, copy: OpId) -> Option<Vec<ValueId>> {
    let [source, target] = b.module.op(copy).operands().ids().try_into().ok()?;
    let rank = b.ty(source).has_rank().then(|| b.ty(target).ranked_shape())??.len();
    let map = AffineMap::identity(rank);
    build::generic(b, &[(source, map.clone())], &[(target, map)], &vec![false; rank], |_, elements| vec![elements[0]]);
    Some(Vec::new())
}

/// `None` for a generic whose iterations must run one by one, in order.
pub(crate) fn read_generic(module: &mut Module, op: OpId, sizes: &mut Sizes) -> Option<Nest> {
    let generic = Structured::of(module.op(op))?;
    let (maps, kinds, sources) = (generic.indexing_maps(), generic.iterator_types(), generic.loop_sources()?);
    let (operands, input_count, body) = (generic.op.operands().ids().to_vec(), generic.inputs().len(), generic.body()?);
    let (arguments, terminator) = (body.args().ids().to_vec(), body.last()?);
    let terminator = terminator.id();
    let is_strided = |ty: Type| !ty.is_shaped() || (ty.strides_and_offset().is_some() && !ty.element().is_shaped());
    let ranges = generic.static_loop_ranges();
    let is_regular = generic.op.operands().types().all(is_strided)
        && body.ops().all(|inner| inner.id() == terminator || only_reads(inner))
        && input_count < operands.len()
        && ranges.iter().fold(1, |points: i64, &size| points.saturating_mul(size.max(1))) <= MOST_POINTS;
    let reduces = reducing_loops(&maps[input_count..], &kinds, &ranges).filter(|_| is_regular)?;
    let body = body.id();

    let b = &mut Builder::before(module, op);
    let loops = sources
        .iter()
        .zip(reduces)
        .map(|(&(operand, dim), reduces)| Loop::new(sizes.of(b, operands[operand], dim), reduces));
    let mut nest = Nest { loops: loops.collect(), inputs: Vec::new(), outputs: Vec::new(), steps: Vec::new() };
    let mut written = Vec::new();
    for (position, (&operand, map)) in operands.iter().zip(&maps).enumerate() {
        let value = arguments[position];
        if !b.ty(operand).is_memref() {
            b.module.replace_all_uses(value, operand);
        } else if let Some(access) = access(b, operand, map, &nest.loops, sizes) {
            if position < input_count {
                nest.inputs.push(Input { value, access })
            } else {
                written.push((value, access))
            }
        } else {
            let first = b.module.block(body).first()?.id();
            let loaded = load_by_map(&mut b.at(InsertPoint::Before(first)), operand, map);
            b.module.replace_all_uses(value, loaded);
        }
    }
    for step in b.module.op(op).descendants().into_iter().skip(1).filter(|&step| step != terminator) {
        let inner = b.module.op(step);
        if inner.is("linalg.index") {
            let dim = inner.int_attr("dim")? as usize;
            let strides = (0..nest.loops.len()).map(|position| i64::from(position == dim).into()).collect();
            let access =
                Access { buffer: None, element: Type::index(), offset: Index::Const(0), strides, packed: false };
            nest.inputs.push(Input { value: inner.result(0).id(), access });
            // In a nested region, the op would be copied with it.
            let first = b.module.block(body).first()?.id();
            b.module.insert(InsertPoint::Before(first), step);
        } else if inner.has(Flag::ConstantLike) {
            b.module.insert(InsertPoint::Before(op), step);
        }
    }
    let nexts = module.op(terminator).operands().ids().iter().zip(written);
    nest.outputs = nexts.map(|(&next, (current, access))| Output { current, next, access, initial: None }).collect();
    nest.steps = module.block(body).ops().map(Op::id).filter(|&step| step != terminator).collect();
    nest.prune(module);
    nest.simplify();
    (!reads_what_it_writes(module, &nest)).then_some(nest)
}

/// Which loops are reductions, if all outputs agree on that and no two parallel iterations meet.
fn reducing_loops(output_maps: &[AffineMap], kinds: &[IteratorType], sizes: &[i64]) -> Option<Vec<bool>> {
    let outputs: Vec<_> = output_maps.iter().map(linear_map).collect::<Option<_>>()?;
    let loops_of = |result: &Linear| result.factors.iter().filter(|&&coefficient| coefficient != 0).count();
    if outputs.iter().flatten().any(|result| loops_of(result) > 1) {
        return None;
    }
    let reduces = |dim: usize| {
        let moving = outputs.iter().filter(|map| map.iter().any(|result| result.factors[dim] != 0)).count();
        let is_parallel = sizes[dim] == 1 || (moving == outputs.len() && kinds[dim] == IteratorType::Parallel);
        (is_parallel || moving == 0).then_some(!is_parallel)
    };
    (0..kinds.len()).map(reduces).collect()
}

/// Whether one iteration plainly may see what another has written.
fn reads_what_it_writes(module: &Module, nest: &Nest) -> bool {
    let tables = nest.tables(module);
    nest.outputs.iter().any(|Output { access: written, .. }| {
        let is_same = |table: &ValueId| Some(root_of(module.value(*table)).id()) == written.buffer;
        let sees_partial_result = |read: &Access| read.buffer == written.buffer && nest.reductions().next().is_some();
        let is_stuck = nest.parallel().any(|position| !written.moves_along(position));
        is_stuck || tables.iter().any(is_same) || nest.inputs.iter().any(|input| sees_partial_result(&input.access))
    })
}

fn access(b: &mut Builder<'_>, memref: ValueId, map: &AffineMap, loops: &[Loop], sizes: &mut Sizes) -> Option<Access> {
    let (subscripts, ty) = (linear_map(map)?, b.ty(memref));
    let size = |(dim, result): (usize, &AffineExpr)| match result.as_dim() {
        Some(position) if ty.shape()[dim] == rilm_ir::DYNAMIC => loops[position].size.clone(),
        _ => sizes.of(b, memref, dim).into(),
    };
    let shape: Vec<_> = map.results.iter().enumerate().map(size).collect();
    let (offset, own_strides) = layout(b, memref, &shape);
    let mut along = |start: Extent, factor: &dyn Fn(&Linear) -> i64| {
        let terms =
            subscripts.iter().zip(&own_strides).map(|(subscript, stride)| stride.times(&factor(subscript).into()));
        terms.fold(start, |sum, term| sum.plus(&term, b))
    };
    let strides = (0..loops.len()).map(|position| along(0.into(), &|subscript| subscript.factors[position])).collect();
    let offset = along(offset.into(), &|subscript| subscript.constant).emit(b);
    Some(Access {
        buffer: Some(root_of(b.module.value(memref)).id()),
        element: ty.element(),
        offset,
        strides,
        packed: false,
    })
}

fn load_by_map(b: &mut Builder<'_>, memref: ValueId, map: &AffineMap) -> ValueId {
    let indices: Vec<_> = (0..map.dims).map(|dim| build::loop_index(b, dim)).collect();
    let subscripts = subscripts(b, map, &indices);
    build::load(b, memref, &subscripts)
}

/// Whether the nest may read or write this buffer.
pub(crate) fn touches(module: &Module, nest: &Nest, buffer: ValueId) -> bool {
    let tables = nest.tables(module).into_iter().map(|table| root_of(module.value(table)).id());
    nest.accesses().filter_map(|access| access.buffer).chain(tables).any(|other| may_overlap(module, other, buffer))
}

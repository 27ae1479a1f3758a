//! Products of narrow integers, two to a lane. x86 multiplies pairs of `i16` and adds each pair in one instruction.

use rilm_ir::{AffineMap, Attr, Builder, Op, OpId, Type, Value, ValueId, ValueMap};

use super::nest::{Input, Loop, Nest};
use super::schedule::{REUSE_FOR_PACKING, Schedule, Style};
use super::{Architecture, Target};
use crate::build;
use crate::rewrite::defined_by;

/// A factor that fits `i16`: the input that it is made from, and the ops that make it.
struct Factor {
    input: usize,
    steps: Vec<OpId>,
    value: ValueId,
}

/// Halves the innermost reduction of a product of narrow integers, and makes each factor the `i32` that holds two of
/// its elements. Returns each factor's input and new value, for the caller to pack.
pub(crate) fn pair_factors(
    b: &mut Builder<'_>,
    target: &Target,
    nest: &mut Nest,
    schedule: &mut Schedule,
) -> Option<[(ValueId, ValueId); 2]> {
    let module = &*b.module;
    let [combiner] = schedule.combiners.as_deref()? else { return None };
    let product =
        defined_by(module.value(combiner.term), "arith.muli").filter(|_| module.value(combiner.term).has_one_use())?;
    let factors = [factor(nest, product.operand(0))?, factor(nest, product.operand(1))?];
    let (depth, lane_loop, row_loop) = (nest.reductions().next_back()?, schedule.lane_loop, schedule.row_loop);
    let moves = |factor: &Factor| {
        [lane_loop, row_loop, depth].map(|position| nest.inputs[factor.input].access.moves_along(position))
    };
    let is_product = [[true, false, true], [false, true, true]]
        .iter()
        .all(|wanted| factors.iter().any(|factor| moves(factor) == *wanted));
    let pays = target.architecture() == Architecture::X86_64
        && schedule.style == Style::Sharing
        && !nest.loops[lane_loop].reduces
        && [lane_loop, row_loop].iter().all(|&position| nest.size(position).estimate() >= REUSE_FOR_PACKING);
    let is_sum = module.op(combiner.op).is("arith.addi") && product.result(0).ty() == Type::i32();
    let half = nest.size(depth).over(&2.into()).filter(|_| is_product && pays && is_sum)?;

    let product = product.id();
    let paired = factors.map(|factor| (nest.inputs[factor.input].value, pair(b, nest, &factor, depth, product)));
    b.module.set_operands(product, &paired.map(|(_, value)| value));
    nest.loops[depth] = Loop::new(half, true);
    nest.accesses_mut().for_each(|access| access.strides[depth] = access.strides[depth].times(&2.into()));
    let body = b.module.op(product).block()?;
    nest.steps = body.ops().filter(|&op| Some(op) != body.last()).map(Op::id).collect();
    nest.prune(b.module);
    schedule.multiplies_pairs = true;
    Some(paired)
}

fn factor(nest: &Nest, value: Value<'_>) -> Option<Factor> {
    const LARGEST_ZERO_POINT: i64 = 1 << 14;
    let is_small = |op: &Op<'_>| op.operand(1).constant_int().is_some_and(|point| point.abs() <= LARGEST_ZERO_POINT);
    let shift = defined_by(value, "arith.subi").filter(is_small);
    let extension = shift.map_or(value, |shift| shift.operand(0)).defining_op()?;
    let widest = match extension.name() {
        "arith.extsi" if shift.is_none() => 16,
        "arith.extsi" | "arith.extui" => 8,
        _ => return None,
    };
    let source = Some(extension.operand(0)).filter(|source| source.ty().width() <= Some(widest))?;
    let input = nest.inputs.iter().position(|input| input.value == source.id())?;
    Some(Factor { input, steps: [extension].into_iter().chain(shift).map(Op::id).collect(), value: value.id() })
}

/// Adds the next element along `depth` to the nest's inputs and body, and returns the two in one value.
fn pair(b: &mut Builder<'_>, nest: &mut Nest, factor: &Factor, depth: usize, product: OpId) -> ValueId {
    let Input { value: first, mut access } = nest.inputs[factor.input].clone();
    access.offset = access.advanced(b, access.offset, depth, 1.into());
    let second = b.module.placeholder(access.element);
    nest.inputs.push(Input { value: second, access });
    let [mask, width] = [0xffff, 16].map(|number| build::int(b, number, Type::i32()));
    let b = &mut Builder::before(b.module, product);
    let mut copies = ValueMap::from_iter([(first, second)]);
    for &step in &factor.steps {
        b.clone_op(step, &mut copies);
    }
    let (low, high) = (
        build::binary(b, "arith.andi", factor.value, mask),
        build::binary(b, "arith.shli", copies[&factor.value], width),
    );
    build::binary(b, "arith.ori", low, high)
}

/// `total + x.low * y.low + x.high * y.high`, on vectors of `i32`.
pub(crate) fn add_products(b: &mut Builder<'_>, [x, y, total]: [ValueId; 3]) -> ValueId {
    let ty = b.ty(total);
    let lanes = ty.element_count().unwrap_or(1);
    let [x, y] = [x, y].map(|pairs| {
        let pairs = b.value("vector.broadcast", &[pairs], Type::vector(&[lanes], Type::i32()));
        let halves = b.value("vector.bitcast", &[pairs], Type::vector(&[2 * lanes], Type::i16()));
        b.value("vector.shape_cast", &[halves], Type::vector(&[ty.shape(), &[2]].concat(), Type::i16()))
    });
    let loops = ty.rank() + 1;
    let maps = [loops, loops, loops - 1].map(|count| Attr::affine_map(AffineMap::projection(loops, 0..count)));
    let kinds = ["parallel", "reduction"].map(|kind| build::dialect_enum(b.module, "vector.iterator_type", kind));
    let kinds = Attr::array(kinds[2 - loops..].iter().cloned());
    b.op("vector.contract")
        .operands(&[x, y, total])
        .attr("indexing_maps", Attr::array(maps))
        .attr("iterator_types", kinds)
        .value(ty)
}

//! Cutting a nest into blocks that fit the cache, and that are worth handing to another thread.
//!
//! The blocks depend on sizes alone, so results do not depend on the number of threads.

use rilm_ir::{Attr, Builder, Type, ValueId};

use super::extent::Extent;
use super::nest::{Access, Input, Loop, Nest};
use super::schedule::{Schedule, Style, ceil_div};
use super::{THREADED, Target, loops};
use crate::build::{self, Index};

/// The work in a task: enough to hide the handing over, and little enough to share out evenly.
pub(crate) const TASK_CYCLES: f64 = 16_000.0;
/// Rows that share operands take as many rows at a time as keep this much in the cache.
const SHARED_BYTES: i64 = 256 << 10;
/// The least side of a transposed block, in bytes.
const TRANSPOSED_BYTES: i64 = 1024;
const LONGEST_SIDE: i64 = 256;
/// A reduction with few results is split into no more than this many parts.
const MOST_PARTS: i64 = 64;

/// Runs `task(index)` for each index below `count`.
pub(crate) fn for_each_task(
    b: &mut Builder<'_>,
    count: Index,
    threaded: bool,
    task: impl FnOnce(&mut Builder<'_>, Index),
) {
    if count == Index::Const(1) {
        return task(b, Index::Const(0));
    }
    let [start, end, step] = [0.into(), count, 1.into()].map(|bound| build::index(b, bound));
    let region = b.body(&[Type::index()], |b, index| {
        task(b, index[0].into());
        b.op("scf.reduce").insert();
    });
    let op = b.op("scf.parallel").operand(start).operand(end).operand(step).operands(&[]).region(region).insert();
    b.module.set_attr(op, THREADED, threaded.then(Attr::unit));
}

/// Whether threads would pay for this many cycles. Where sizes are unknown, the number of tasks decides.
pub(crate) fn is_worth_threads(cycles: f64) -> bool {
    cycles >= 2.0 * TASK_CYCLES
}

pub(crate) fn cycles(nest: &Nest, schedule: &Schedule) -> f64 {
    schedule.cost * nest.volume(0..nest.loops.len()).estimate() as f64
}

/// The start and the size of block `index` of a loop.
pub(crate) fn block_range(b: &mut Builder<'_>, size: &Extent, block: Index, index: Index) -> (Index, Extent) {
    let start = build::mul(b, index, block);
    if size.over(&block.into()).is_some() {
        return (start, block.into());
    }
    let size = size.emit(b);
    let left = build::sub(b, size, start);
    (start, build::min(b, block, left).into())
}

fn restrict_to_block(b: &mut Builder<'_>, nest: &mut Nest, position: usize, block: Index, index: Index) {
    let (start, size) = block_range(b, nest.size(position), block, index);
    nest.loops[position].whole = nest.size(position).as_const();
    nest.restrict(b, position, start, size);
}

fn round_up(b: &mut Builder<'_>, number: Index, step: i64) -> Index {
    let steps = build::ceil_div(b, number, step);
    build::mul(b, steps, step)
}

/// How many of `points` are left for outer loops, once each holds these.
pub(crate) fn share_out(b: &mut Builder<'_>, points: Index, inner: &Extent) -> Index {
    let inner = inner.emit(b);
    let inner = build::max(b, inner, 1);
    let left = build::div(b, points, inner);
    build::max(b, left, 1)
}

pub(crate) fn emit(b: &mut Builder<'_>, target: &Target, nest: &Nest, schedule: &Schedule) {
    let is_static = nest.volume(0..nest.loops.len()).as_const().is_some();
    if is_static && !is_worth_threads(cycles(nest, schedule)) {
        return loops::emit(b, nest, schedule);
    }
    if split_reduction(b, target, nest, schedule).is_some() {
        return;
    }
    let blocks = choose_blocks(b, nest, schedule);
    let total = blocks.iter().fold(Index::Const(1), |total, block| build::mul(b, total, block.count));
    for_each_task(b, total, true, |b, mut index| {
        let mut nest = nest.clone();
        for (done, block) in blocks.iter().enumerate() {
            let own = if done + 1 == blocks.len() { index } else { build::rem(b, index, block.count) };
            restrict_to_block(b, &mut nest, block.position, block.size, own);
            index = if done + 1 == blocks.len() { index } else { build::div(b, index, block.count) };
        }
        loops::emit(b, &nest, schedule);
    });
}

struct Block {
    position: usize,
    size: Index,
    count: Index,
}

/// The loops that are cut, with the one that moves from each task to the next first.
fn choose_blocks(b: &mut Builder<'_>, nest: &Nest, schedule: &Schedule) -> Vec<Block> {
    let Schedule { lane_loop, inner_loop, row_loop, .. } = *schedule;
    let whole = nest.volume(nest.reductions().chain([inner_loop]));
    let mut points = share_out(b, Index::Const((TASK_CYCLES / schedule.cost) as i64), &whole);
    let tile = if schedule.style == Style::Sharing { [row_loop, lane_loop] } else { [lane_loop, row_loop] };
    let order = itertools::Itertools::unique(tile.into_iter().chain(nest.parallel().rev()));
    let mut blocks = Vec::new();
    for position in order.filter(|&position| position != inner_loop && !nest.loops[position].reduces) {
        let wanted = match schedule.style {
            Style::Sharing if position == row_loop => {
                let least = shared_rows(b, nest, schedule);
                build::max(b, points, least)
            }
            Style::Transposing if tile.contains(&position) => {
                let piece = nest.outputs[0].access.element_bytes() * nest.size(inner_loop).estimate();
                let side = (TRANSPOSED_BYTES / piece).clamp(1, LONGEST_SIDE);
                if position == lane_loop { side.into() } else { build::max(b, points, side) }
            }
            _ => points,
        };
        // Blocks are made equal, so that the last is not a scrap.
        let total = nest.size(position).emit(b);
        let count = build::div(b, total, wanted);
        let count = build::max(b, count, 1);
        let size = build::ceil_div(b, total, count);
        let size = build::max(b, size, 1);
        let size = round_up(b, size, schedule.step(position));
        let count = build::ceil_div(b, total, size);
        let held = build::min(b, size, total);
        points = share_out(b, points, &held.into());
        if count != Index::Const(1) {
            blocks.push(Block { position, size, count });
        }
    }
    blocks.sort_by_key(|block| block.position != lane_loop);
    blocks
}

/// The rows of a block: as many as stay in the cache, if that leaves enough tasks.
fn shared_rows(b: &mut Builder<'_>, nest: &Nest, schedule: &Schedule) -> Index {
    const ENOUGH_TASKS: i64 = 16;
    const LEAST_TILES: i64 = 32;
    let depth = nest.volume(nest.reductions()).times(&nest.outputs[0].access.element_bytes().into());
    let cached = share_out(b, SHARED_BYTES.into(), &depth);
    let cached = build::max(b, cached, LEAST_TILES * schedule.row_count);
    let others = nest.parallel().filter(|&position| position != schedule.row_loop);
    let tiles = others.map(|position| ceil_div(nest.size(position).estimate(), schedule.step(position)));
    let blocks = ceil_div(ENOUGH_TASKS, tiles.fold(1, i64::saturating_mul).clamp(1, ENOUGH_TASKS));
    let rows = nest.size(schedule.row_loop).emit(b);
    let even = build::ceil_div(b, rows, blocks);
    build::min(b, cached, even)
}

/// Where there are too few results to share out, each task reduces a part into a buffer, which is then reduced in turn.
fn split_reduction(b: &mut Builder<'_>, target: &Target, nest: &Nest, schedule: &Schedule) -> Option<()> {
    const MOST_TILES: i64 = 15;
    const MOST_RESULTS: i64 = 256;
    let combiners = schedule.combiners.as_ref()?;
    let (position, results) = (nest.reductions().next()?, nest.volume(nest.parallel()).as_const()?);
    let tiles = nest.parallel().map(|position| ceil_div(nest.size(position).estimate(), schedule.step(position)));
    if tiles.fold(1, i64::saturating_mul) > MOST_TILES || results > MOST_RESULTS {
        return None;
    }
    let others = nest.volume((0..nest.loops.len()).filter(|&other| other != position));
    let least = share_out(b, Index::Const((TASK_CYCLES / schedule.cost) as i64), &others);
    let total = nest.size(position).emit(b);
    let even = build::ceil_div(b, total, MOST_PARTS);
    let block = build::max(b, least, even);
    let block = round_up(b, block, schedule.step(position));
    let count = build::ceil_div(b, total, block);

    let (mut partial, mut last) = (nest.clone(), nest.clone());
    (last.inputs, last.steps) = (Vec::new(), combiners.iter().map(|combiner| combiner.op).collect());
    for other in nest.reductions() {
        last.loops[other] = Loop::new(if other == position { count } else { Index::Const(1) }, true);
    }
    for (output, combiner) in partial.outputs.iter_mut().zip(combiners) {
        let stride = |own: usize| match nest.loops[own].reduces {
            true => 0.into(),
            false => nest.volume(nest.parallel().filter(|&inner| inner > own)),
        };
        let buffer = Some(scratch(b, MOST_PARTS * results, output.access.element));
        output.access =
            Access { buffer, offset: 0.into(), strides: (0..nest.loops.len()).map(stride).collect(), ..output.access };
        output.initial = Some(build::constant(b, combiner.identity.clone()));
        let mut access = output.access.clone();
        access.strides[position] = results.into();
        last.inputs.push(Input { value: combiner.term, access });
    }
    for_each_task(b, count, true, |b, index| {
        restrict_to_block(b, &mut partial, position, block, index);
        partial.outputs.iter_mut().for_each(|output| output.access.offset = build::mul(b, index, results));
        loops::emit(b, &partial, schedule);
    });
    last.simplify();
    let schedule = Schedule::choose(b.module, target, &mut last, None);
    loops::emit(b, &last, &schedule);
    Some(())
}

/// A buffer on the stack.
pub(crate) fn scratch(b: &mut Builder<'_>, length: i64, element: Type) -> ValueId {
    b.op("memref.alloca").operands(&[]).operands(&[]).value(Type::memref(&[length], element))
}

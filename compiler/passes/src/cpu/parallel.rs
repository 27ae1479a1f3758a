//! The pass that gives the user's own `scf.parallel` and `scf.forall` loops to threads, where their work pays for it.

use rilm_dialects::linalg::Structured;
use rilm_ir::{Builder, DYNAMIC, Module, Op, OpId, Result, ValueMap};

use super::THREADED;
use super::tasks::{TASK_CYCLES, block_range, for_each_task, share_out};
use crate::build::{self, Index};
use crate::rewrite::{loop_ranges, replace_ops};

/// The guess for a loop whose length is not known before the parallel loop starts.
const UNKNOWN_TRIPS: i64 = 16;
/// What a `memref.alloca` may take of a worker's stack, which is small.
const MOST_STACK_ELEMENTS: i64 = 1 << 17;

pub(crate) fn thread_parallel_loops(module: &mut Module) -> Result {
    replace_ops(module, is_candidate, |b, op| Ok(thread(b, op).map(|()| Vec::new())))
}

/// Calls, prints, checks and atomics keep their order.
fn is_candidate(op: Op<'_>) -> bool {
    let is_ordered = |inner: Op<'_>| {
        matches!(inner.def().dialect(), "func" | "check") || inner.is("vector.print") || inner.name().contains("atomic")
    };
    (op.is("scf.parallel") || op.is("scf.forall"))
        && op.results().is_empty()
        && op.attr(THREADED).is_none()
        && !op.any(|inner| is_ordered(inner) || needs_large_stack(inner))
}

fn needs_large_stack(op: Op<'_>) -> bool {
    op.is("memref.alloca") && op.result(0).ty().element_count().is_none_or(|count| count > MOST_STACK_ELEMENTS)
}

fn trips(b: &mut Builder<'_>, [start, end, step]: [Index; 3]) -> Index {
    let length = build::sub(b, end, start);
    let trips = build::ceil_div(b, length, step);
    build::max(b, trips, 0)
}

fn thread(b: &mut Builder<'_>, op: OpId) -> Option<()> {
    let (mut ranges, body) = (loop_ranges(b.module.op(op)), b.module.op(op).body()?.id());
    let [start, _, step] = *ranges.first()?;
    let (total, work) = (trips(b, ranges[0]), work_inside(b, op, &ranges[1..], op));
    let block = share_out(b, Index::Const(TASK_CYCLES as i64), &work.into());
    let count = build::ceil_div(b, total, block);
    if count.as_const().is_some_and(|count| count <= 1) {
        return None;
    }
    for_each_task(b, count, true, |b, index| {
        let (first, size) = block_range(b, &total.into(), block, index);
        let (skipped, length) = (build::mul(b, first, step), size.times(&step.into()).emit(b));
        let start = build::add(b, start, skipped);
        ranges[0] = [start, build::add(b, start, length), step];
        build::loop_nest(b, &ranges, &[], |b, indices, _| b.inline_block(body, indices, &mut ValueMap::default()));
    });
    Some(())
}

/// About the cycles that the op's body takes over these ranges, as far as is known before `outermost` starts.
fn work_inside(b: &mut Builder<'_>, op: OpId, ranges: &[[Index; 3]], outermost: OpId) -> Index {
    let mut work = Index::Const(1);
    for child in b.module.op(op).children().map(Op::id).collect::<Vec<_>>() {
        let inner = work_inside(b, child, &loop_ranges(b.module.op(child)), outermost);
        work = build::add(b, work, inner);
    }
    let points = Structured::of(b.module.op(op)).map(Structured::static_loop_ranges).unwrap_or_default();
    let points = points.into_iter().map(|size| if size == DYNAMIC { UNKNOWN_TRIPS } else { size });
    work = build::mul(b, work, points.fold(1, i64::saturating_mul));
    for range in ranges {
        let is_known = |bound: &Index| {
            let value = bound.as_value().map(|value| b.module.value(value));
            value.is_none_or(|value| value.ty().is_index() && !b.module.op(outermost).region(0).defines(value))
        };
        let range = range.map(|bound| {
            bound.as_value().and_then(|value| b.module.value(value).constant_int()).map_or(bound, Index::Const)
        });
        // A loop under a condition may have a step of zero.
        let has_step = range[2].as_const().is_some_and(|step| step > 0);
        let trips = if has_step && range.iter().all(is_known) { trips(b, range) } else { UNKNOWN_TRIPS.into() };
        work = build::mul(b, work, trips);
    }
    work
}

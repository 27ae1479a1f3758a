//! Kernels from loops of loads and stores: a thread for each iteration of an `scf.parallel`, and one for any other loop.

use rilm_ir::{Builder, Module, Op, OpId, ValueMap};
use rustc_hash::FxHashMap;

use super::index_width::needs_wide_index;
use super::launch::Launcher;
use super::thread;
use crate::build::{self, Index};
use crate::rewrite::find_ops;

pub(super) fn map_loops(module: &mut Module, launcher: &mut Launcher<'_>) {
    let is_loop = |op: Op<'_>| ["scf.for", "scf.parallel"].contains(&op.name()) && op.results().is_empty();
    for op in find_ops(module, |op| is_loop(op) && !op.ancestors().any(|op| op.is("gpu.module"))) {
        if module.op(op).is_erased() || !suits_a_kernel(module.op(op), launcher) {
            continue;
        }
        launcher.begin(needs_wide_index(module, &[op], FxHashMap::default()));
        let b = &mut Builder::before(module, op);
        if b.module.op(op).is("scf.parallel") {
            launch_parallel(b, launcher, op);
        } else {
            launcher.launch(b, 1.into(), 1, |b, _, _| _ = b.clone_op(op, &mut ValueMap::default()));
        }
        module.erase(op);
    }
}

/// Whether a thread can run the op, given that it can run those inside it.
fn runs_in_a_thread(op: Op<'_>) -> bool {
    let is_strided = |ty: rilm_ir::Type| ty.strides_and_offset().is_some() && !ty.element().is_shaped();
    let is_plain = |ty: rilm_ir::Type| ty.is_scalar() || ty.complex_part().is_some();
    match op.name() {
        "memref.load" | "memref.store" => is_strided(op.type_of("memref")),
        "memref.dim" => op.operand(0).ty().has_rank(),
        "scf.for" | "scf.while" | "scf.if" | "scf.yield" | "scf.condition" | "cf.assert" => {
            op.operands().types().all(is_plain)
        }
        _ => {
            ["arith", "math", "index", "complex", "ub", "spirv"].contains(&op.def().dialect())
                && op.operands().types().chain(op.results().types()).all(is_plain)
        }
    }
}

fn suits_a_kernel(op: Op<'_>, launcher: &Launcher<'_>) -> bool {
    let (mut stores, mut is_possible) = (false, true);
    for child in op.children().filter(|child| !child.is("scf.reduce")) {
        child.walk(&mut |inner| {
            stores |= inner.is("memref.store");
            is_possible &= runs_in_a_thread(inner);
        });
    }
    let own = if op.is("scf.parallel") { inner_iterations(op) } else { iterations(op) };
    stores && is_possible && launcher.target.loop_limit.is_none_or(|limit| own.is_some_and(|own| own < limit / 2))
}

/// How often the loops in the op go round in all, if that is known.
fn inner_iterations(op: Op<'_>) -> Option<i64> {
    op.children().try_fold(0_i64, |sum, child| sum.checked_add(iterations(child)?))
}

fn iterations(op: Op<'_>) -> Option<i64> {
    match op.name() {
        "scf.while" => None,
        "scf.for" => {
            let [start, end, step] = [0, 1, 2].map(|at| op.operand(at).constant_int());
            let trips = end?.checked_sub(start?)?.checked_div(step?)?.max(0).checked_add(1)?;
            trips.checked_mul(inner_iterations(op)?.checked_add(1)?)
        }
        _ => inner_iterations(op),
    }
}

fn launch_parallel(b: &mut Builder<'_>, launcher: &mut Launcher<'_>, op: OpId) {
    let view = b.module.op(op);
    let [starts, ends, steps] = ["lowerBound", "upperBound", "step"].map(|name| view.values(name).ids().to_vec());
    let body = view.body().expect("a loop has a body").id();
    let trips = |at: usize| {
        let length = build::sub(b, ends[at], starts[at]);
        let trips = build::ceil_div(b, length, steps[at]);
        build::max(b, trips, 0)
    };
    let trips: Vec<_> = (0..starts.len()).map(trips).collect();
    let total = trips.iter().fold(Index::Const(1), |total, &each| build::mul(b, total, each));
    let threads = launcher.target.threads();
    let groups = build::ceil_div(b, total, threads);
    launcher.launch(b, groups, threads, |b, group, thread| {
        let mut rest = build::mul_add(b, group, threads, thread);
        thread::within(b, &[(rest, total)], |b| {
            let mut indices = starts.clone();
            for at in (0..starts.len()).rev() {
                let trip;
                (rest, trip) = thread::div_rem(b, rest, trips[at]);
                let index = build::mul_add(b, trip, steps[at], starts[at]);
                indices[at] = build::index(b, index);
            }
            b.inline_block(body, &indices, &mut ValueMap::default());
        });
    });
}

//! The verifier of `acc.loop`.

use itertools::Itertools;
use rilm_ir::{Attr, Op, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::constructs::{grouped, one_per_device, privatized};
use super::{ANY_DEVICE, devices};
use crate::shared::query::{is_opaque, items, numbers};

/// The attributes that list the devices on which the loop is parallel.
const LEVELS: [&str; 6] =
    ["gang", "gangOperandsDeviceType", "worker", "workerNumOperandsDeviceType", "vector", "vectorOperandsDeviceType"];

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("loop").verify(verify);
}

fn verify(op: Op<'_>) -> Verdict {
    let count = op.values("upperbound").len();
    for (operands, noun) in [("step", "steps"), ("lowerbound", "lowerbounds")] {
        let is_same = op.values(operands).len() == count;
        ensure_plain!(op, is_same, "number of upperbounds expected to be the same as number of {noun}");
    }
    ensure_plain!(
        op,
        count == 0 || op.attr("inclusiveUpperbound").is_none() || numbers(op, "inclusiveUpperbound").len() == count,
        "inclusiveUpperbound size is expected to be the same as upperbound size"
    );
    clauses(op)?;
    parallelism(op)?;
    privatized(op)?;
    ensure_plain!(op, op.body().is_some(), "expected non-empty body.");
    let has_counters = !op.region(0).args().is_empty();
    if op.attr("unstructured").is_some() {
        ensure_plain!(op, !has_counters, "unstructured acc.loop must not have induction variables");
    } else if !has_counters {
        return contained_loops(op);
    }
    Ok(())
}

fn clauses(op: Op<'_>) -> Verdict {
    if let Some(collapse) = op.attr("collapse") {
        let targets = op.attr("collapseDeviceType");
        ensure!(op, targets.is_some(), "collapse device_type attr must be define when collapse attr is present");
        ensure!(
            op,
            items(targets).len() == items(Some(collapse)).len(),
            "collapse attribute count must match collapse device_type count"
        );
    }
    if let count @ 1.. = op.values("gangOperands").len() {
        let kinds = op.attr("gangOperandsArgType");
        ensure!(op, kinds.is_some(), "gangOperandsArgType attribute must be defined when gang operands are present");
        ensure!(op, items(kinds).len() == count, "gangOperandsArgType attribute count must match gangOperands count");
    }
    for attr in std::iter::once("collapseDeviceType").chain(LEVELS).filter(|&attr| attr != "gangOperandsDeviceType") {
        if let Some(device) = devices(op.attr(attr)).duplicates().next() {
            bail!(op, "duplicate device_type `{device}` found in {attr} attribute");
        }
    }
    grouped(op, "gang", "gangOperands", i64::MAX)?;
    one_per_device(op, "worker", "workerNumOperands")?;
    one_per_device(op, "vector", "vectorOperands")?;
    grouped(op, "tile", "tileOperands", i64::MAX)
}

fn parallelism(op: Op<'_>) -> Verdict {
    let modes = ["auto_", "independent", "seq"].into_iter().flat_map(|mode| devices(op.attr(mode)));
    ensure_plain!(op, modes.clone().all_unique(), "only one of auto, independent, seq can be present at the same time");
    ensure_plain!(op, modes.clone().contains(&ANY_DEVICE), "at least one of auto, independent, seq must be present");
    let mut parallel = LEVELS.into_iter().flat_map(|level| devices(op.attr(level)));
    ensure_plain!(
        op,
        !parallel.any(|device| devices(op.attr("seq")).contains(&device)),
        "gang, worker or vector cannot appear with seq"
    );
    Ok(())
}

/// A loop without counters stands for as many loops in it as it collapses, each in the one before.
fn contained_loops(op: Op<'_>) -> Verdict {
    let depth = items(op.attr("collapse")).iter().filter_map(Attr::as_int).fold(1, i64::max);
    let is_loop = |it: &Op<'_>| it.implements("LoopLikeOpInterface");
    let (mut loops, mut has_unknown) = (Vec::new(), false);
    op.walk(&mut |inner| {
        has_unknown |= is_opaque(inner);
        loops.extend(Some(inner).filter(is_loop));
    });
    if has_unknown {
        return Ok(());
    }
    // The op itself is the first of them.
    let mut pairs = loops.iter().tuple_windows().take(depth as usize);
    ensure_plain!(
        op,
        pairs.all(|(&outer, inner)| inner.ancestors().find(is_loop) == Some(outer)),
        "found sibling loops inside container-like acc.loop"
    );
    ensure_plain!(
        op,
        loops.len() as i64 > depth,
        "failed to find enough loop-like operations inside container-like acc.loop"
    );
    Ok(())
}

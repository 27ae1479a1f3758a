//! The verifiers of the loops and branches.

use rilm_ir::{Attr, Block, Focus, Op, Region, Result, Value, Verdict, bail, ensure};

use crate::shared::loop_like::Carried;
use crate::shared::query::{attr_implements, is_opaque, items, last_op, numbers};
use crate::shared::region_branch::{Target, verify_edges, verify_exits, verify_loop};
use crate::shared::{first_mismatch, strided};

/// The op called `name` that ends the region; `None` if that cannot be told.
fn terminator<'m>(op: Op<'m>, region: Region<'m>, name: &str, message: &str) -> Result<Option<Op<'m>>> {
    match region.entry().and_then(Block::last) {
        Some(last) if last.is(name) => Ok(Some(last)),
        Some(last) if is_opaque(last) => Ok(None),
        Some(last) => Err(op.error(format!("{message} '{name}'")).with_note(last.span(), "terminator here")),
        None => Err(op.error(format!("{message} '{name}'"))),
    }
}

pub(super) fn execute_region(op: Op<'_>) -> Verdict {
    ensure!(op, !op.region(0).is_empty(), "region needs to have at least one block");
    ensure!(op, op.region(0).args().is_empty(), "region cannot have any arguments");
    Ok(())
}

pub(super) fn for_loop(op: Op<'_>) -> Verdict {
    let carried = op.values("initArgs").len();
    ensure!(op, carried == op.results().len(), "mismatch in number of loop-carried values and defined values");
    Ok(())
}

pub(super) fn for_carried(op: Op<'_>) -> Verdict {
    Carried::of(op, op.values("initArgs"), 1).verify(op)
}

pub(super) fn for_edges(op: Op<'_>) -> Verdict {
    verify_loop(op, op.values("initArgs"), op.region(0).args().slice(1..))
}

pub(super) fn for_body(op: Op<'_>) -> Verdict {
    let counter = op.region(0).args().types().next();
    ensure!(op, counter == Some(op.operand(0).ty()), "expected induction variable to be same type as bounds and step");
    Ok(())
}

pub(super) fn forall(op: Op<'_>) -> Verdict {
    let (rank, outputs, arguments) =
        (op.ints_attr("staticLowerBound").len(), op.values("outputs"), op.region(0).args());
    let (results, count) = (op.results().len(), outputs.len());
    ensure!(op, results == count, "produces {results} results, but has only {count} outputs");
    ensure!(op, arguments.len() == rank + count, "region expects {rank} arguments");
    if let Some(index) = arguments.types().take(rank).position(|ty| !ty.is_index()) {
        bail!(op, "expects {index}-th block argument to be an index");
    }
    if let Some((index, ..)) = first_mismatch(outputs.types(), arguments.slice(rank..).types()) {
        bail!(op, "type mismatch between {index}-th output and corresponding block argument");
    }
    mapping(op, rank)?;
    super::FORALL_BOUNDS
        .iter()
        .try_for_each(|&(what, statics, dynamics)| strided::verify_list(op, what, rank, statics, dynamics))
}

fn mapping(op: Op<'_>, rank: usize) -> Verdict {
    let entries = items(op.attr("mapping"));
    let is_mask = |entry: &&Attr| attr_implements(entry, "DeviceMaskingAttrInterface");
    let masks = entries.iter().filter(is_mask).count();
    ensure!(op, entries.is_empty() || entries.len() - masks == rank, "mapping attribute size must match op rank");
    ensure!(op, masks <= 1, "\"mapping\" supports at most one device masking attribute");
    Ok(())
}

pub(super) fn in_parallel(op: Op<'_>) -> Verdict {
    let Some(forall) = op.parent().filter(|parent| parent.is("scf.forall")) else { return Ok(()) };
    let counters = forall.region(0).args().slice(..numbers(forall, "staticLowerBound").len());
    let is_output = |value: Value<'_>| value.argument_of() == forall.body() && !counters.ids().contains(&value.id());
    for child in op.children().filter(|&child| !is_opaque(child)) {
        ensure!(op, child.implements("ParallelCombiningOpInterface"), "expected only ParallelCombiningOpInterface ops");
        let is_shared = child.values("dest").iter().all(|dest| dest.is_placeholder() || is_output(dest));
        ensure!(child, is_shared, "may only insert into an output block argument");
    }
    Ok(())
}

pub(super) fn conditional(op: Op<'_>) -> Verdict {
    ensure!(op, op.results().is_empty() || !op.region(1).is_empty(), "must have an else block if defining values");
    Ok(())
}

pub(super) fn parallel(op: Op<'_>) -> Verdict {
    let (steps, counters) = (op.values("step"), op.region(0).args());
    ensure!(op, !steps.is_empty(), "needs at least one tuple element for lowerBound, upperBound and step");
    if let Some(index) = steps.iter().position(|step| step.constant_int().is_some_and(|step| step <= 0)) {
        let operand = op.operand_range(2).start + index;
        return Err(op.error("constant step operand must be positive").with_focus(Focus::Operand(operand)));
    }
    let (found, rank) = (counters.len(), steps.len());
    ensure!(
        op,
        found == rank,
        "expects the same number of induction variables: {found} as bound and step values: {rank}"
    );
    ensure!(
        op,
        counters.types().all(|ty| ty.is_index()),
        "expects arguments for the induction variable to be of index type"
    );
    let Some(reduce) = terminator(op, op.region(0), "scf.reduce", "expects body to terminate with")? else {
        return Ok(());
    };
    let results = op.results().len();
    for (what, count) in [("reductions", reduce.regions().len()), ("initial values", op.values("initVals").len())] {
        ensure!(
            op,
            results == count,
            "expects number of results: {results} to be the same as number of {what}: {count}"
        );
    }
    match first_mismatch(reduce.operands().types(), op.results().types()) {
        Some((i, operand, result)) if reduce.operands().len() == results => bail!(
            reduce,
            "expects type of {i}-th reduction operand: '{operand}' to be the same as the {i}-th result type: '{result}'"
        ),
        _ => Ok(()),
    }
}

pub(super) fn reduce(op: Op<'_>) -> Verdict {
    let (regions, operands) = (op.regions().len(), op.operands().len());
    ensure!(
        op,
        regions == operands,
        "expects number of reduction regions: {regions} to be the same as number of reduction operands: {operands}"
    );
    for (index, (region, ty)) in op.regions().zip(op.operands().types()).enumerate() {
        let Some(last) = region.entry().and_then(Block::last) else {
            bail!(op, "{index}-th reduction has an empty body")
        };
        let fits = region.args().types().eq([ty, ty]);
        ensure!(op, fits, "expected two block arguments with type '{ty}' in the {index}-th reduction region");
        ensure!(op, last.is("scf.reduce.return"), "reduction bodies must be terminated with an 'scf.reduce.return' op");
    }
    Ok(())
}

pub(super) fn reduce_return(op: Op<'_>) -> Verdict {
    match op.block().and_then(|block| block.args().types().next()) {
        Some(ty) if ty != op.operand(0).ty() => bail!(op, "must have type '{ty}' (the type of the reduction inputs)"),
        _ => Ok(()),
    }
}

pub(super) fn while_loop(op: Op<'_>) -> Verdict {
    terminator(op, op.region(0), "scf.condition", "expects the 'before' region to terminate with")?;
    terminator(op, op.region(1), "scf.yield", "expects the 'after' region to terminate with").map(drop)
}

pub(super) fn while_edges(op: Op<'_>) -> Verdict {
    let [before, after] = [0, 1].map(|index| Target::region(index, op.region(index).args()));
    verify_edges(op, op, op.operands(), &[before])?;
    if let Some(condition) = last_op(op, 0).filter(|last| last.is("scf.condition")) {
        verify_edges(op, condition, condition.values("args"), &[Target::results(op), after])?;
    }
    verify_exits(op, op.region(1), &[before])
}

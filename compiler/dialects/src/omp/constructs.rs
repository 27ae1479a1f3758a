//! The verifiers of constructs other than loops and offloading.

use rilm_ir::{Block, Flag, Op, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::loops::COMPOSITE;
use super::{case, clauses, has, is_omp};
use crate::shared::atomic;
use crate::shared::query::{ancestor, has_parent, is_opaque};
use crate::shared::tables::verifiers;

pub(super) fn register(hooks: &mut Hooks) {
    hooks
        .ops(&["atomic.capture", "critical.declare", "sections", "task", "taskgroup"], |op| op.verify(clauses::common));
    hooks.ops(&["cancel", "cancellation_point"], |op| op.verify(cancellation));
    hooks.ops(&["ordered", "ordered.region"], |op| op.verify(ordered));
    hooks.op("atomic.capture").verify_regions(capture);
    hooks.op("parallel").verify_regions(parallel_region);
    hooks.op("sections").verify_regions(sections_region);
    hooks.op("critical").verify_symbols(|op| {
        op.attr("name").map_or(Ok(()), |name| {
            clauses::declaration(op, name, &["omp.critical.declare"], "critical declaration").map(drop)
        })
    });
    verifiers(
        hooks,
        &[
            ("allocate_dir", allocate),
            ("atomic.read", |op| atomic::read(op).and_then(|()| memory_order(op, "release", "reads"))),
            ("atomic.update", |op| atomic::update(op).and_then(|()| memory_order(op, "acquire", "updates"))),
            ("atomic.write", |op| atomic::write(op).and_then(|()| memory_order(op, "acquire", "writes"))),
            ("parallel", |op| clauses::common(op).and_then(|()| clauses::privates(op))),
            ("scan", scan),
            ("single", |op| clauses::common(op).and_then(|()| clauses::copyprivates(op))),
            ("teams", teams),
            ("workdistribute", workdistribute),
        ],
    );
}

fn allocate(op: Op<'_>) -> Verdict {
    match op.int_attr("align").filter(|&align| align > 0 && align.count_ones() != 1) {
        Some(align) => Err(op.plain_error(format!("ALIGN value : {align} must be power of 2"))),
        None => Ok(()),
    }
}

fn memory_order(op: Op<'_>, ruled_out: &str, accesses: &str) -> Verdict {
    ensure_plain!(
        op,
        case(op, "memory_order").is_none_or(|order| order != "acq_rel" && order != ruled_out),
        "memory-order must not be acq_rel or {ruled_out} for atomic {accesses}"
    );
    clauses::common(op)
}

fn capture(op: Op<'_>) -> Verdict {
    atomic::capture(op)?;
    for clause in ["hint", "memory_order"] {
        ensure!(
            op,
            op.children().all(|child| child.attr(clause).is_none()),
            "operations inside capture region must not have {clause} clause"
        );
    }
    Ok(())
}

fn parallel_region(op: Op<'_>) -> Verdict {
    let count = op.children().filter(|child| child.is("omp.distribute")).count();
    ensure_plain!(op, count <= 1, "multiple 'omp.distribute' nested inside of 'omp.parallel'");
    if count == 0 {
        ensure_plain!(op, !has(op, COMPOSITE), "'{COMPOSITE}' attribute present in non-composite operation");
        return Ok(());
    }
    ensure_plain!(op, has(op, COMPOSITE), "'{COMPOSITE}' attribute missing from composite operation");
    let stray = op.children().find(|&it| is_omp(it) && !it.is("omp.distribute") && !it.has(Flag::Terminator));
    stray.map_or(Ok(()), |it| {
        Err(op.plain_error(format!("unexpected OpenMP operation inside of composite 'omp.parallel': {}", it.name())))
    })
}

fn sections_region(op: Op<'_>) -> Verdict {
    let fits = |child: Op<'_>| matches!(child.name(), "omp.section" | "omp.terminator");
    ensure!(op, op.children().all(fits), "expected omp.section op or terminator op inside region");
    Ok(())
}

fn teams(op: Op<'_>) -> Verdict {
    ensure_plain!(
        op,
        has_parent(op, "omp.target") || !op.ancestors().any(is_omp),
        "expected to be nested inside of omp.target or not nested in any OpenMP dialect operations"
    );
    if let Some(lower) = op.values("num_teams_lower").types().next() {
        let upper = op.values("num_teams_upper").types().next();
        ensure_plain!(
            op,
            upper.is_some(),
            "expected num_teams upper bound to be defined if the lower bound is defined"
        );
        ensure_plain!(op, upper == Some(lower), "expected num_teams upper bound and lower bound to be the same type");
    }
    clauses::common(op)
}

fn cancellation(op: Op<'_>) -> Verdict {
    let is_cancel = op.is("omp.cancel");
    let Some(around) = op.ancestors().find(|&around| is_omp(around)) else {
        bail!(op, "Orphaned {}", if is_cancel { "cancel construct" } else { "cancellation point" })
    };
    let kind = case(op, "cancel_directive").unwrap_or_default();
    let (region, noun, fits) = match kind {
        "parallel" => ("parallel", "", around.is("omp.parallel")),
        "loop" => ("worksharing-loop", "worksharing", has_parent(around, "omp.wsloop")),
        "sections" => ("sections", "sections", has_parent(around, "omp.sections")),
        _ => ("task", "", around.is("omp.task") || has_parent(around, "omp.taskloop")),
    };
    ensure!(
        op,
        fits,
        "{} {kind} must appear inside a {region} region",
        if is_cancel { "cancel" } else { "cancellation point" }
    );
    let Some(construct) = around.parent().filter(|_| is_cancel && !noun.is_empty()) else { return Ok(()) };
    for (article, clause) in [("a", "nowait"), ("an", "ordered")] {
        ensure_plain!(
            op,
            !has(construct, clause),
            "A {noun} construct that is canceled must not have {article} {clause} clause"
        );
    }
    Ok(())
}

fn ordered(op: Op<'_>) -> Verdict {
    let has_region = op.is("omp.ordered.region");
    let Some(wrapper) = ancestor(op, "omp.loop_nest").and_then(Op::parent) else {
        ensure!(op, has_region, "must be nested inside of a loop");
        return Ok(());
    };
    if wrapper.is("omp.wsloop") {
        let Some(depth) = wrapper.int_attr("ordered") else {
            bail!(op, "the enclosing worksharing-loop region must have an ordered clause")
        };
        let must = if has_region { "must not" } else { "must" };
        ensure!(op, (depth == 0) == has_region, "the enclosing loop's ordered clause {must} have a parameter present");
    } else {
        ensure!(op, wrapper.is("omp.simd"), "must be nested inside of a worksharing, simd or worksharing simd loop");
    }
    let depth = ancestor(op, "omp.wsloop").map(|around| around.int_attr("ordered"));
    ensure!(
        op,
        has_region || depth == Some(op.int_attr("doacross_num_loops")),
        "number of variables in depend clause does not match number of iteration variables in the doacross loop"
    );
    Ok(())
}

fn scan(op: Op<'_>) -> Verdict {
    ensure_plain!(
        op,
        has(op, "inclusive_vars") != has(op, "exclusive_vars"),
        "Exactly one of EXCLUSIVE or INCLUSIVE clause is expected"
    );
    let mut loops = ["omp.wsloop", "omp.simd"].into_iter().filter_map(|name| ancestor(op, name));
    ensure_plain!(
        op,
        loops.any(|around| case(around, "reduction_mod") == Some("inscan")),
        "SCAN directive needs to be enclosed within a parent worksharing loop construct or SIMD construct with INSCAN \
         reduction modifier"
    );
    Ok(())
}

fn workdistribute(op: Op<'_>) -> Verdict {
    let Some(body) = op.body() else { bail!(op, "region cannot be empty") };
    ensure!(op, !body.is_empty(), "region must contain a structured block");
    let exits = op.region(0).blocks().filter_map(Block::last).filter(|last| last.is("omp.terminator")).count();
    ensure!(op, exits <= 1, "region must have exactly one terminator");
    ensure!(op, exits == 1, "region must be terminated with omp.terminator");
    op.try_walk(&mut |inner| match inner.name() {
        "omp.barrier" => Err(op.error("explicit barriers are not allowed in workdistribute region")),
        "omp.parallel" => Err(op.error("nested parallel constructs not allowed in workdistribute")),
        "omp.teams" => Err(op.error("nested teams constructs not allowed in workdistribute")),
        _ => Ok(()),
    })?;
    let is_under_teams = op.parent().is_some_and(|parent| parent.is("omp.teams") || is_opaque(parent));
    ensure!(op, is_under_teams, "workdistribute must be nested under teams");
    Ok(())
}

//! `omp.loop_nest`, and the constructs that wrap it.

use itertools::Itertools;
use rilm_ir::{Attr, Op, Result, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, RegionStyle, TokenKind};

use super::{case, clauses, has};
use crate::shared::query::{ancestor, items, numbers, same_types};
use crate::shared::syntax::{parenthesized, parse_flag};
use crate::shared::tables::verifiers;

pub(super) const COMPOSITE: &str = "omp.composite";
const WRAPPER: &str = "LoopWrapperInterface";
const COLLAPSE: &str = "collapse_num_loops";
const INCLUSIVE: &str = "loop_inclusive";
const TILES: &str = "tile_sizes";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.interface(WRAPPER).verify_regions(wrapper);
    hooks.op("loop_nest").syntax(parse_nest, print_nest);
    hooks.ops(&["distribute", "taskloop", "wsloop"], |op| op.verify_regions(composition));
    hooks.ops(&["loop", "workshare.loop_wrapper"], |op| op.verify_regions(standalone));
    hooks.op("simd").verify_regions(|op| {
        ensure!(op, nested_wrapper(op).is_none(), "must wrap an 'omp.loop_nest' directly");
        Ok(())
    });
    verifiers(
        hooks,
        &[
            ("distribute", distribute),
            ("loop", clauses::common),
            ("loop_nest", nest),
            ("simd", simd),
            ("taskloop", taskloop),
            ("workshare.loop_wrapper", workshare),
            ("wsloop", |op| clauses::common(op).and_then(|()| linear(op))),
        ],
    );
}

fn parse_nest(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (mut counters, ty) = (p.argument_list(Delimiter::Paren, false, false)?, p.colon_type()?);
    counters.iter_mut().for_each(|counter| counter.ty = ty);
    let bounds = |p: &mut Parser<'_>, state: &mut OpState| {
        p.operand_list_of(counters.len(), Delimiter::Paren).map(|bounds| state.operands_of(&bounds, ty))
    };
    p.expect(TokenKind::Equal)?;
    bounds(p, state)?;
    p.expect_keyword("to")?;
    bounds(p, state)?;
    parse_flag(p, state, "inclusive", INCLUSIVE);
    p.expect_keyword("step")?;
    bounds(p, state)?;
    if p.eat_keyword("collapse")
        && let depth @ 2.. = parenthesized(p, |p| p.integer::<i64>())?
    {
        state.set_attr(COLLAPSE, Attr::i64(depth));
    }
    if p.eat_keyword("tiles") {
        state.set_attr(TILES, Attr::i64_array(p.list(Delimiter::Paren, |p| p.integer::<i64>())?));
    }
    p.region(state, &counters)?;
    p.optional_dict(&mut state.attrs)
}

fn print_nest(p: &mut Printer<'_>, op: Op<'_>) {
    let counters = op.region(0).args();
    p.delimited(" (", counters.iter(), ") : ", Printer::value);
    p.types(counters.types().take(1));
    for (group, open) in
        [" = (", " to (", if has(op, INCLUSIVE) { " inclusive step (" } else { " step (" }].into_iter().enumerate()
    {
        p.delimited(open, op.operand_group(group).iter(), ")", Printer::value);
    }
    if let Some(depth @ 2..) = op.int_attr(COLLAPSE) {
        write!(p, " collapse({depth})");
    }
    if has(op, TILES) {
        p.delimited(" tiles(", numbers(op, TILES), ")", |p, &size| p.int(size));
    }
    p.str(" ");
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
}

fn is_wrapped(op: Op<'_>) -> bool {
    op.parent().is_some_and(|parent| parent.implements(WRAPPER))
}

fn nested_wrapper(op: Op<'_>) -> Option<Op<'_>> {
    op.children().next().filter(|child| child.implements(WRAPPER))
}

fn nest(op: Op<'_>) -> Verdict {
    let (bounds, counters) = (op.operand_group(0), op.region(0).args());
    ensure!(op, !bounds.is_empty(), "must represent at least one loop");
    ensure!(op, bounds.len() == counters.len(), "number of range arguments and IVs do not match");
    ensure!(
        op,
        same_types(bounds.types(), counters.types()),
        "range argument type does not match corresponding IV type"
    );
    ensure!(
        op,
        op.int_attr(COLLAPSE).is_none_or(|depth| depth <= counters.len() as i64),
        "collapse value is larger than the number of loops"
    );
    ensure!(op, numbers(op, TILES).len() <= counters.len(), "too few canonical loops for tile dimensions");
    ensure!(op, is_wrapped(op), "expects parent op to be a loop wrapper");
    Ok(())
}

fn wrapper(op: Op<'_>) -> Verdict {
    let Ok(child) = op.children().exactly_one() else {
        bail!(op, "loop wrapper does not contain exactly one nested op")
    };
    ensure!(
        op,
        child.is("omp.loop_nest") || child.implements(WRAPPER),
        "nested in loop wrapper is not another loop wrapper or `omp.loop_nest`"
    );
    Ok(())
}

/// That a wrapper is marked as composite if and only if it `is_leaf` of a composite construct.
fn marked(op: Op<'_>, is_leaf: bool) -> Verdict {
    ensure_plain!(op, has(op, COMPOSITE) || !is_leaf, "'{COMPOSITE}' attribute missing from composite wrapper");
    ensure_plain!(op, !has(op, COMPOSITE) || is_leaf, "'{COMPOSITE}' attribute present in non-composite wrapper");
    Ok(())
}

fn composition(op: Op<'_>) -> Verdict {
    let nested = nested_wrapper(op);
    marked(op, nested.is_some() || (op.is("omp.wsloop") && is_wrapped(op)))?;
    let message = match (op.name(), nested.map(Op::name)) {
        (_, None | Some("omp.simd")) => return Ok(()),
        ("omp.distribute", Some("omp.wsloop")) => {
            if op.parent().is_some_and(|parent| parent.is("omp.parallel") && has(parent, COMPOSITE)) {
                return Ok(());
            }
            "an 'omp.wsloop' nested wrapper is only allowed when a composite 'omp.parallel' is the direct parent"
        }
        ("omp.distribute", _) => "only supported nested wrappers are 'omp.simd' and 'omp.wsloop'",
        _ => "only supported nested wrapper is 'omp.simd'",
    };
    Err(op.plain_error(message))
}

fn standalone(op: Op<'_>) -> Verdict {
    ensure!(op, !is_wrapped(op) && nested_wrapper(op).is_none(), "expected to be a standalone loop wrapper");
    Ok(())
}

fn distribute(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        !has(op, "dist_schedule_chunk_size") || has(op, "dist_schedule_static"),
        "chunk size set without dist_schedule_static being present"
    );
    clauses::common(op)
}

fn linear(op: Op<'_>) -> Verdict {
    let (count, types) = (op.values("linear_vars").len(), op.attr("linear_var_types"));
    let fits = count == 0 || types.is_none() || items(types).len() == count;
    ensure_plain!(op, fits, "Ill-formed type attributes for linear variables");
    Ok(())
}

fn simd(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.int_attr("simdlen").zip(op.int_attr("safelen")).is_none_or(|(preferred, safe)| preferred <= safe),
        "simdlen clause and safelen clause are both present, but the simdlen value is not less than or equal to safelen \
         value"
    );
    let (aligned, alignments) = (op.values("aligned_vars").ids(), op.ints_attr("alignments"));
    ensure!(op, !aligned.is_empty() || !has(op, "alignments"), "unexpected alignment values attribute");
    ensure!(op, aligned.len() == alignments.len(), "expected as many alignment values as aligned variables");
    ensure!(op, aligned.iter().all_unique(), "aligned variable used more than once");
    ensure!(op, alignments.iter().all(|&alignment| alignment > 0), "alignment should be greater than 0");
    ensure!(op, op.values("nontemporal_vars").ids().iter().all_unique(), "nontemporal variable used more than once");
    marked(op, is_wrapped(op))?;
    for symbol in items(op.attr("private_syms")) {
        let missing = || op.plain_error(format!("Cannot find privatizer '{symbol}'"));
        let privatizer = clauses::privatizer(op, symbol).ok_or_else(missing)?;
        ensure_plain!(
            op,
            case(privatizer, "data_sharing_type") != Some("firstprivate"),
            "FIRSTPRIVATE cannot be used with SIMD"
        );
    }
    linear(op)
}

fn taskloop(op: Op<'_>) -> Verdict {
    clauses::common(op)?;
    let (reduced, joined) = (op.values("reduction_vars").ids(), op.values("in_reduction_vars").ids());
    ensure_plain!(
        op,
        reduced.is_empty() || !has(op, "nogroup"),
        "if a reduction clause is present on the taskloop directive, the nogroup clause must not be specified"
    );
    ensure_plain!(
        op,
        !reduced.iter().any(|variable| joined.contains(variable)),
        "the same list item cannot appear in both a reduction and an in_reduction clause"
    );
    ensure_plain!(
        op,
        !has(op, "grainsize") || !has(op, "num_tasks"),
        "the grainsize clause and num_tasks clause are mutually exclusive and may not appear on the same taskloop directive"
    );
    Ok(())
}

fn workshare(op: Op<'_>) -> Verdict {
    ensure!(op, ancestor(op, "omp.workshare").is_some(), "must be nested in an omp.workshare");
    Ok(())
}

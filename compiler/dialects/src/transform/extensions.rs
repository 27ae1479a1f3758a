//! The verifiers of the smaller extensions.

use rilm_ir::{Attr, Block, Op, Region, Type, Verdict, bail, ensure};
use rilm_syntax::Hooks;

use super::sequences::verify_yield;
use super::verify::children_implement;
use crate::shared::query::{is_a, last_op, numbers, text, wrapped};
use crate::shared::tables::verifiers;

pub(super) fn register(hooks: &mut Hooks) {
    verifiers(
        hooks,
        &[
            ("affine.simplify_bounded_affine_ops", bounded_values),
            ("bufferization.one_shot_bufferize", one_shot),
            ("func.cast_and_call", cast_and_call),
            ("gpu.map_forall_to_blocks", map_to_blocks),
            ("irdl.collect_matching", collect_matching),
            ("smt.constrain_params", constrain_params),
            ("tune.alternatives", alternatives),
            ("tune.knob", knob),
        ],
    );
}

fn bounded_values(op: Op<'_>) -> Verdict {
    let values = op.values("bounded_values").len();
    for (side, name) in [("lower", "lower_bounds"), ("upper", "upper_bounds")] {
        let bounds = numbers(op, name).len();
        ensure!(op, bounds == values, "incorrect number of {side} bounds, expected {values} but found {bounds}");
    }
    Ok(())
}

fn one_shot(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.attr("memcpy_op").is_none() || matches!(&*text(op, "memcpy_op"), "memref.copy" | "linalg.copy"),
        "unsupported memcpy op"
    );
    for name in ["print_conflicts", "dump_alias_sets"] {
        ensure!(
            op,
            op.int_attr(name) != Some(1) || op.int_attr("test_analysis_only") == Some(1),
            "'{name}' requires 'test_analysis_only'"
        );
    }
    Ok(())
}

fn cast_and_call(op: Op<'_>) -> Verdict {
    children_implement(op, 0, "children ops", "TypeConverterBuilderOpInterface")?;
    let (by_handle, by_name) = (!op.values("function").is_empty(), op.attr("function_name").is_some());
    ensure!(op, by_handle || by_name, "expected a function handle or name to call");
    ensure!(op, !(by_handle && by_name), "function handle and name are mutually exclusive");
    Ok(())
}

fn map_to_blocks(op: Op<'_>) -> Verdict {
    ensure!(op, matches!(numbers(op, "grid_dims").len(), 0 | 3), "transform requires empty or size-3 grid_dims");
    Ok(())
}

fn collect_matching(op: Op<'_>) -> Verdict {
    let mut children = op.children();
    let (Some(dialect), None) = (children.next(), children.next()) else {
        bail!(op, "expects a single operation in the body")
    };
    ensure!(op, dialect.is("irdl.dialect"), "expects the body operation to be irdl.dialect");
    let count = |name| dialect.children().filter(|child| child.is(name)).count();
    ensure!(op, count("irdl.operation") == 1, "expects IRDL to contain exactly one operation");
    ensure!(op, count("irdl.type") + count("irdl.attribute") == 0, "IRDL types and attributes are not yet supported");
    Ok(())
}

/// That `what`, of an SMT type, can stand for a parameter, which is the op's `role`.
fn models(at: Op<'_>, what: &str, smt: Type, role: &str, param: Type) -> Verdict {
    let width = crate::smt::width(smt);
    ensure!(
        at,
        width.is_some() || is_a(smt, "smt.bool") || is_a(smt, "smt.int"),
        "the type of {what} is expected to be either a !smt.bool, a !smt.int, or a !smt.bv"
    );
    let Some(held) = wrapped(param, "transform.param").and_then(Type::width).map(i64::from) else { return Ok(()) };
    let though = format!("though the corresponding {role} type ('{param}') is not wrapping");
    ensure!(at, !is_a(smt, "smt.bool") || held == 1, "the type of {what} is !smt.bool {though} i1");
    ensure!(
        at,
        width.is_none_or(|width| width == held),
        "the type of {what} is '{smt}' {though} an integer type of the same bitwidth"
    );
    Ok(())
}

fn constrain_params(op: Op<'_>) -> Verdict {
    let Some(last) = last_op(op, 0).filter(|last| last.is("smt.yield")) else {
        bail!(op, "expected 'smt.yield' as terminator")
    };
    let arguments = op.region(0).args();
    ensure!(op, arguments.len() == op.operands().len(), "must have the same number of block arguments as operands");
    for (index, (smt, param)) in arguments.types().zip(op.operands().types()).enumerate() {
        models(op, &format!("block arg #{index}"), smt, "operand", param)?;
    }
    ensure!(
        op,
        op.children().all(|child| child.def().dialect() == "smt"),
        "ops contained in region should belong to SMT-dialect"
    );
    ensure!(
        last,
        last.operands().len() == op.results().len(),
        "expected terminator to have as many operands as the parent op has results"
    );
    let mut pairs = last.operands().types().zip(op.results().types()).enumerate();
    pairs.try_for_each(|(index, (smt, param))| {
        models(last, &format!("terminator operand #{index}"), smt, "result", param)
    })
}

fn alternatives(op: Op<'_>) -> Verdict {
    let (results, count) = (op.results().types().collect::<Vec<_>>(), op.regions().len());
    for last in op.regions().filter_map(Region::entry).filter_map(Block::last) {
        verify_yield(op, last, &results)?;
    }
    if let Some(index) = op.int_attr("selected_region_attr").filter(|&index| index as usize >= count) {
        bail!(op, "'selected_region' attribute specifies region at index {index} while op has only {count} regions");
    }
    Ok(())
}

fn knob(op: Op<'_>) -> Verdict {
    let choice = op.attr("selected").zip(op.attr("options").and_then(Attr::as_array));
    ensure!(
        op,
        choice.is_none_or(|(selected, options)| options.contains(selected)),
        "provided `selected` attribute is not an element of `options` array of attributes"
    );
    Ok(())
}

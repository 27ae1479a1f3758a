//! Conditionals, loops and variables.

use rilm_ir::check::compatible_types;
use rilm_ir::limits::MAX_RANK;
use rilm_ir::{Block, DYNAMIC, Op, Region, Type, Values, Verdict, ensure};

use super::types::is_int_of;
use crate::shared::call;

const INPUTS: &str = "'input_list'";
const OUTPUTS: &str = "'output_list'";

fn same_type(op: Op<'_>, (one, a): (&str, Type), (other, b): (&str, Type)) -> Verdict {
    let (left, right) = (a.element(), b.element());
    ensure!(op, left == right, "require same element type for {one} ('{left}') and {other} ('{right}')");
    ensure!(op, compatible_types(a, b), "require same shapes for {one} ('{a}') and {other} ('{b}')");
    Ok(())
}

fn same_types(op: Op<'_>, (one, a): (&str, Values<'_>), (other, b): (&str, Values<'_>)) -> Verdict {
    let (left, right) = (a.len(), b.len());
    ensure!(op, left == right, "require same number of values in {one} ({left}) and {other} ({right})");
    a.types().zip(b.types()).try_for_each(|(a, b)| same_type(op, (one, a), (other, b)))
}

fn yielded(region: Region<'_>) -> Option<Values<'_>> {
    region.entry().and_then(Block::last).filter(|last| last.is("tosa.yield")).map(Op::operands)
}

fn may_have_one_element(ty: Type) -> bool {
    ty.element_count().is_none_or(|count| count == 1)
}

pub(super) fn conditional(op: Op<'_>) -> Verdict {
    let graphs = || ["then_graph", "else_graph"].into_iter().zip(op.regions());
    for (name, graph) in graphs() {
        same_types(op, (&format!("'{name}' arguments"), graph.args()), (INPUTS, op.values("input_list")))?;
    }
    for (name, results) in graphs().filter_map(|(name, graph)| Some((name, yielded(graph)?))) {
        same_types(op, (&format!("'{name}' results"), results), (OUTPUTS, op.results()))?;
    }
    let condition = op.type_of("condition");
    ensure!(op, may_have_one_element(condition), "'condition' must be a size 1 tensor, got '{condition}'");
    Ok(())
}

pub(super) fn while_loop(op: Op<'_>) -> Verdict {
    let (inputs, test, body) = ((INPUTS, op.operands()), op.region(0), op.region(1));
    same_types(op, inputs, (OUTPUTS, op.results()))?;
    same_types(op, ("'cond_graph' arguments", test.args()), inputs)?;
    same_types(op, ("'body_graph' arguments", body.args()), inputs)?;
    if let Some(results) = yielded(body) {
        same_types(op, ("'body_graph' results", results), inputs)?;
    }
    let Some(results) = yielded(test) else { return Ok(()) };
    ensure!(op, results.len() == 1, "require 'cond_graph' only have one result");
    let condition = results.at(0).ty();
    ensure!(op, may_have_one_element(condition), "'cond_graph' result must be a size 1 tensor, got '{condition}'");
    ensure!(op, is_int_of(condition.element(), 1), "'cond_graph' result must be a boolean tensor, got '{condition}'");
    Ok(())
}

/// The type of the tensor that a `tosa.variable` holds. Its attribute has -1 for a dynamic size.
pub(super) fn variable_type(variable: Op<'_>) -> Option<Type> {
    let sizes = variable
        .attr("var_shape")?
        .as_dense()
        .filter(|sizes| sizes.len() <= MAX_RANK && sizes.ty().element().is_index())?;
    let shape: Vec<_> = sizes.ints().map(|size| if size == -1 { DYNAMIC } else { size }).collect();
    Some(Type::tensor(&shape, variable.attr("type")?.as_type()?))
}

/// A read or write of a variable through the value that ODS calls `value`.
pub(super) fn variable_access(op: Op<'_>, value: &str) -> Verdict {
    let variable = call::resolve(op, "name", "tosa.variable", |name| {
        op.error(format!("'{name}' has not been declared by 'tosa.variable'"))
    })?;
    match variable_type(variable) {
        Some(held) => same_type(op, (&format!("'{value}'"), op.type_of(value)), ("the input tensor", held)),
        None => Ok(()),
    }
}

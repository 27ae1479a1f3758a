//! The verifiers of the dialect's own ops, other than named sequences and their callers.

use rilm_ir::{Attr, Block, Flag, Op, Region, Result, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;
use rustc_hash::FxHashSet;

use super::handles::{self, TRANSFORM, holds_ops, holds_params, holds_values, kind_mismatch, lacks};
use super::syntax::marked_operand;
use crate::shared::cast;
use crate::shared::query::{ancestor, is_a, is_opaque, items, last_op, numbers, same_types, text, wrapped};
use crate::shared::tables::verifiers;

const TOP_LEVEL: &str = "PossibleTopLevelTransformOpTrait";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.interface(TOP_LEVEL).verify(top_level);
    // Its verifier asks that C++ declare the op's effects, which each of upstream's ops does.
    hooks.interface(TRANSFORM).verify(|_| Ok(()));
    hooks.op("cast").interface(cast::INTERFACE, |op| cast::verify(op, |from, to| holds_ops(from) && holds_ops(to)));
    hooks.ops(&["get_operand", "get_result"], |op| op.verify(|op| positions(op, "raw_position_list")));
    verifiers(
        hooks,
        &[
            ("alternatives", alternatives),
            ("apply_conversion_patterns", conversion_patterns),
            ("apply_conversion_patterns.dialect_to_llvm", dialect_to_llvm),
            ("apply_patterns", |op| children_implement(op, 0, "children ops", "PatternDescriptorOpInterface")),
            ("apply_registered_pass", pass_options),
            ("foreach", foreach),
            ("num_associations", num_associations),
            ("sequence", sequence),
            ("split_handle", split_handle),
            ("with_pdl_patterns", with_pdl_patterns),
        ],
    );
}

fn top_level(op: Op<'_>) -> Verdict {
    ensure!(op, op.regions().len() > 0, "expects at least one region");
    ensure!(op, op.region(0).blocks().len() == 1, "expects a single-block region");
    let arguments = op.region(0).args();
    let Some(root) = arguments.types().next() else {
        bail!(op, "expects the entry block to have at least one argument")
    };
    ensure!(
        op,
        holds_ops(root),
        "expects the first entry block argument to be of type implementing TransformHandleTypeInterface"
    );
    ensure!(
        op,
        op.operands().types().next().is_none_or(|operand| operand == root || operand.is_wildcard()),
        "expects the type of the block argument to match the type of the operand"
    );
    if let Some(index) = arguments.types().position(|ty| !holds_ops(ty) && !holds_values(ty) && !holds_params(ty)) {
        let error = op.error(
            "expects trailing entry block arguments to be of type implementing TransformHandleTypeInterface, \
             TransformValueHandleTypeInterface or TransformParamTypeInterface",
        );
        return Err(error.with_note(op.span(), format!("argument #{index} does not")));
    }
    match op.ancestors().find(|around| around.implements(TOP_LEVEL)) {
        Some(around) if op.operands().len() != arguments.len() => Err(op
            .error("expects operands to be provided for a nested op")
            .with_note(around.span(), "nested in another possible top-level op")),
        _ => Ok(()),
    }
}

/// A list of positions, which may be `all` or inverted.
pub(super) fn positions(op: Op<'_>, list: &str) -> Verdict {
    let (listed, is_all) = (numbers(op, list), op.attr("is_all").is_some());
    ensure!(
        op,
        !is_all || op.attr("is_inverted").is_none(),
        "cannot request both 'all' and 'inverted' values in the list"
    );
    ensure!(op, !is_all || listed.is_empty(), "cannot both request 'all' and specific values in the list");
    ensure!(op, is_all || !listed.is_empty(), "must request specific values in the list if 'all' is not specified");
    ensure!(op, listed.windows(2).all(|pair| pair[0] != pair[1]), "expected the listed values to be unique");
    Ok(())
}

/// That the ops in a region, which the message calls `what`, have an interface.
pub(super) fn children_implement(op: Op<'_>, region: usize, what: &str, interface: &str) -> Verdict {
    let mut children = op.regions().nth(region).into_iter().flat_map(Region::ops);
    children.find(|&child| lacks(child, interface)).map_or(Ok(()), |child| {
        Err(op
            .error(format!("expected {what} to implement {interface}"))
            .with_note(child.span(), "op without interface"))
    })
}

fn yields_results(op: Op<'_>, last: Op<'_>, message: &str) -> Verdict {
    if is_opaque(last) || same_types(last.operands().types(), op.results().types()) {
        return Ok(());
    }
    Err(op.error(message).with_note(last.span(), "terminator"))
}

fn alternatives(op: Op<'_>) -> Verdict {
    let message = "expects terminator operands to have the same type as results of the operation";
    let mut terminators = op.regions().filter_map(Region::entry).filter_map(Block::last);
    terminators.try_for_each(|last| yields_results(op, last, message))
}

fn conversion_patterns(op: Op<'_>) -> Verdict {
    ensure!(op, op.regions().len() <= 2, "expected 1 or 2 regions");
    children_implement(op, 0, "pattern children ops", "ConversionPatternDescriptorOpInterface")?;
    if let Some(converter) = op.regions().nth(1) {
        ensure!(op, converter.ops().count() == 1, "expected exactly one op in default type converter region");
    }
    children_implement(op, 1, "default converter child op", "TypeConverterBuilderOpInterface")
}

fn dialect_to_llvm(op: Op<'_>) -> Verdict {
    let name = text(op, "dialect_name");
    ensure!(op, op.module().catalog().dialect_checks(&name).is_some(), "unknown dialect or dialect not loaded: {name}");
    Ok(())
}

fn pass_options(op: Op<'_>) -> Verdict {
    let (mut is_used, mut plain) = (vec![false; op.values("dynamic_options").len()], FxHashSet::default());
    for option in op.attr("options").and_then(Attr::as_dict).unwrap_or_default() {
        use_operands(op, &option.value, &mut is_used, &mut plain)?;
    }
    ensure!(
        op,
        !is_used.contains(&false),
        "a param operand does not have a corresponding param_operand attr in the options dict"
    );
    Ok(())
}

/// Marks the operands in an option, and tells whether it has any. `plain` has those without, which aliases may repeat.
fn use_operands<'m>(
    op: Op<'m>,
    option: &'m Attr,
    is_used: &mut [bool],
    plain: &mut FxHashSet<&'m Attr>,
) -> Result<bool> {
    if let (Some(index), count) = (marked_operand(option), is_used.len()) {
        let Some(is_used) = is_used.get_mut(index as usize) else {
            bail!(op, "dynamic option index {index} is out of bounds for the number of dynamic options: {count}")
        };
        ensure!(op, !std::mem::replace(is_used, true), "dynamic option index {index} is already used in options");
        return Ok(true);
    }
    let mut has_any = false;
    for item in items(Some(option).filter(|option| !plain.contains(option))) {
        has_any |= use_operands(op, item, is_used, plain)?;
    }
    plain.extend((!has_any).then_some(option));
    Ok(has_any)
}

fn foreach(op: Op<'_>) -> Verdict {
    let (targets, arguments) = (op.operands(), op.region(0).args());
    ensure!(op, targets.len() == arguments.len(), "expects the same number of targets as the body has block arguments");
    ensure!(
        op,
        same_types(targets.types(), arguments.types()),
        "expects co-indexed targets and the body's block arguments to have the same op/value/param type"
    );
    let Some(yielded) = last_op(op, 0).filter(|last| last.is("transform.yield")).map(Op::operands) else {
        return Ok(());
    };
    ensure!(
        op,
        yielded.len() == op.results().len(),
        "expects the same number of results as the yield terminator has operands"
    );
    ensure!(
        op,
        same_types(yielded.types(), op.results().types()),
        "expects co-indexed results and yield operands to have the same op/value/param type"
    );
    Ok(())
}

fn num_associations(op: Op<'_>) -> Verdict {
    let result = op.result(0).ty();
    if let Some(held) = wrapped(result, "transform.param").filter(|&held| held != rilm_ir::Type::i64()) {
        let message =
            format!("expected the type of the parameter attribute ('i64') to match the parameter type ('{held}')");
        return Err(op.plain_error(message));
    }
    ensure_plain!(op, !is_a(result, "transform.affine_map"), "expected affine map attribute, got 0 : i64");
    ensure_plain!(op, !is_a(result, "transform.type"), "expected type attribute, got 0 : i64");
    Ok(())
}

fn sequence(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        !op.values("root").is_empty() || op.values("extra_bindings").is_empty(),
        "does not expect extra operands when used as top-level"
    );
    for (index, argument) in op.region(0).args().iter().enumerate() {
        handles::verify_single_consumer(argument, |fault| op.error(format!("block argument #{index} {fault}")))?;
    }
    let last = last_op(op, 0);
    for child in op.children() {
        if Some(child) != last && lacks(child, TRANSFORM) {
            let error = op.error("expected children ops to implement TransformOpInterface");
            return Err(error.with_note(child.span(), "op without interface"));
        }
        for (index, result) in child.results().iter().enumerate() {
            handles::verify_single_consumer(result, |fault| child.plain_error(format!("result #{index} {fault}")))?;
        }
    }
    let Some(last) = last.filter(|last| last.has(Flag::Terminator) || !last.def().is_registered()) else {
        bail!(op, "expects to have a terminator in the body")
    };
    yields_results(op, last, "expects the types of the terminator operands to match the types of the result")
}

fn split_handle(op: Op<'_>) -> Verdict {
    let overflow = op.int_attr("overflow_result");
    ensure!(
        op,
        overflow.is_none_or(|index| (index as usize) < op.results().len()),
        "overflow_result is not a valid result index"
    );
    ensure!(
        op,
        kind_mismatch(op.results().types(), std::iter::repeat(op.operand(0).ty())).is_none(),
        "expects result types to implement the same transform interface as the operand type"
    );
    Ok(())
}

fn with_pdl_patterns(op: Op<'_>) -> Verdict {
    let mut top: Option<Op<'_>> = None;
    for child in op.children().filter(|child| !child.is("pdl.pattern")) {
        if lacks(child, TOP_LEVEL) {
            let error = op.error("expects only pattern and top-level transform ops in its body");
            return Err(error.with_note(child.span(), "offending op"));
        }
        if let Some(first) = top.replace(child) {
            return Err(op
                .error("expects only one non-pattern op in its body")
                .with_note(first.span(), "first non-pattern op")
                .with_note(child.span(), "second non-pattern op"));
        }
    }
    if let Some(around) = ancestor(op, op.name()) {
        return Err(op.error("cannot be nested").with_note(around.span(), "parent operation"));
    }
    ensure!(op, top.is_some(), "expects at least one non-pattern op");
    Ok(())
}

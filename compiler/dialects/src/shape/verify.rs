//! The verifiers of the shape ops, and of `shape.lib`.

use rilm_ir::{Attr, Flag, NamedAttr, Op, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;
use rustc_hash::FxHashSet;

use super::{holds_errors, is_extent, is_shape, is_size};
use crate::shaped::checks::within_rank_limit;
use crate::shared::query::{is_opaque, same_types};
use crate::shared::tables::verifiers;
use crate::shared::{cast, first_mismatch, region_branch};

const LIBRARY: &str = "shape.function_library";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.checks.op_attr = Some(libraries);
    hooks.ops(&["add", "div", "get_extent", "mul", "num_elements", "rank"], |op| {
        op.verify(|op| propagates_errors(op, "size", is_size))
    });
    hooks.ops(&["broadcast", "shape_of"], |op| op.verify(|op| propagates_errors(op, "shape", is_shape)));
    hooks.op("assuming").interface(region_branch::INTERFACE, region_branch::verify_alternatives);
    hooks
        .op("size_to_index")
        .interface(cast::INTERFACE, |op| cast::verify(op, |from, to| is_extent(from) && to.is_index()));
    hooks.op("to_extent_tensor").interface(cast::INTERFACE, |op| cast::verify(op, to_extents));
    verifiers(
        hooks,
        &[
            ("assuming_all", assuming_all),
            ("const_shape", |op| within_rank_limit(op, "shape")),
            ("cstr_broadcastable", broadcastable),
            ("reduce", reduce),
            ("yield", yielded),
        ],
    );
}

fn propagates_errors(op: Op<'_>, name: &str, is_named: fn(Type) -> bool) -> Verdict {
    ensure!(
        op,
        !op.operands().types().any(holds_errors) || is_named(op.result(0).ty()),
        "if at least one of the operands can hold error values then the result must be of type `{name}` to propagate them"
    );
    Ok(())
}

fn to_extents(from: Type, to: Type) -> bool {
    let is_extents = from.is_ranked_tensor() && from.rank() == 1 && from.element().is_index();
    (is_extents || is_shape(from)) && to.is_tensor() && to.element().is_index()
}

fn assuming_all(op: Op<'_>) -> Verdict {
    ensure!(op, !op.operands().is_empty(), "no operands specified");
    Ok(())
}

fn broadcastable(op: Op<'_>) -> Verdict {
    ensure!(op, op.operands().len() >= 2, "required at least 2 input shapes");
    Ok(())
}

fn reduce(op: Op<'_>) -> Verdict {
    let (arguments, count) = (op.region(0).args(), op.operands().len() + 1);
    ensure!(op, arguments.len() == count, "ReduceOp body is expected to have {count} arguments");
    ensure!(op, arguments.at(0).ty().is_index(), "argument 0 of ReduceOp body is expected to be of IndexType");
    let (holds, wanted, subject) = match arguments.at(1).ty() {
        extent if is_shape(op.operand(0).ty()) => (is_size(extent), "SizeType", "a ShapeType"),
        extent => (extent.is_index(), "IndexType", "an extent tensor"),
    };
    ensure!(
        op,
        holds,
        "argument 1 of ReduceOp body is expected to be of {wanted} if the ReduceOp operates on {subject}"
    );
    match first_mismatch(arguments.types().skip(2), op.operands().types().skip(1)) {
        Some((index, ..)) => {
            bail!(op, "type mismatch between argument {} of ReduceOp body and initial value {index}", index + 2)
        }
        None => Ok(()),
    }
}

fn yielded(op: Op<'_>) -> Verdict {
    let Some(results) = op.parent().filter(|&parent| !is_opaque(parent)).map(Op::results) else { return Ok(()) };
    ensure!(
        op,
        results.len() == op.operands().len(),
        "number of operands does not match number of results of its parent"
    );
    ensure!(op, same_types(results.types(), op.operands().types()), "types mismatch between yield op and its parent");
    Ok(())
}

fn libraries(op: Op<'_>, NamedAttr { name, value }: &NamedAttr) -> Verdict {
    if *name != "shape.lib" {
        return Ok(());
    }
    ensure_plain!(op, op.has(Flag::SymbolTable), "shape.lib attribute may only be on op implementing SymbolTable");
    if value.as_symbol_path().is_some() {
        let found = op.lookup_inside(value);
        ensure_plain!(op, found.is_some(), "shape function library {value} not found");
        ensure_plain!(op, found.is_some_and(|it| it.is(LIBRARY)), "{value} required to be shape function library");
        return Ok(());
    }
    let wrong_kind = "only SymbolRefAttr or array of SymbolRefAttrs allowed as shape.lib attribute";
    let mut mapped = FxHashSet::default();
    for symbol in value.as_array().ok_or_else(|| op.plain_error(wrong_kind))? {
        ensure_plain!(op, symbol.as_symbol_path().is_some(), "only SymbolRefAttr allowed in shape.lib attribute array");
        let library = op.lookup_inside(symbol).filter(|it| it.is(LIBRARY));
        let library = library.ok_or_else(|| op.plain_error(format!("{symbol} does not refer to FunctionLibraryOp")))?;
        for NamedAttr { name, .. } in library.attr("mapping").and_then(Attr::as_dict).unwrap_or_default() {
            ensure_plain!(
                op,
                mapped.insert(*name),
                "only one op to shape mapping allowed, found multiple for `\"{name}\"`"
            );
        }
    }
    Ok(())
}

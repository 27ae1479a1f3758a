//! Functions, graphs, and calls.

use rilm_ir::{Attr, Op, Result, Type, Verdict, bail, ensure, ensure_plain, find_attr};
use rilm_syntax::{Hooks, OpState, Parser, Printer};

use super::syntax::{print_quoted, print_symbol, quoted_case};
use super::variable::holds_physical_pointers;
use super::{SpirvType, keyword};
use crate::shared::function::{self, ARGUMENT_ATTRS, RESULT_ATTRS, TYPE};
use crate::shared::query::dict_at;
use crate::shared::signature::{Signature, print_body, print_signature};
use crate::shared::symbol::NAME;
use crate::shared::{call, first_mismatch};

const CONTROL: &str = "function_control";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("func").syntax(parse, print).interface("FunctionOpInterface", verify_function);
    hooks.op("ARM.Graph").syntax(parse, print).interface("FunctionOpInterface", verify_graph);
    hooks.op("FunctionCall").verify_symbols(verify_call);
    // ODS bounds the results of a call, and a function or a graph checks what it returns.
    hooks.ops(&["FunctionCall", "Return", "ReturnValue", "ARM.GraphOutputs"], |op| op.verify(|_| Ok(())));
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.set_attr(NAME, p.symbol_name()?);
    let signature = Signature::parse(p, false)?;
    state.set_attr(TYPE, Attr::of_type(Type::function(signature.inputs(), signature.results.as_slice())));
    if state.def.is_inherent(CONTROL) {
        state.set_attr(CONTROL, quoted_case(p, CONTROL)?);
    }
    p.optional_dict_with_keyword(&mut state.attrs)?;
    signature.add_attrs(state);
    if p.optional_region(state, &signature.arguments)?.is_none() {
        p.empty_region(state);
    }
    Ok(())
}

fn print(p: &mut Printer<'_>, op: Op<'_>) {
    let (inputs, results) = function::signature(op).unwrap_or_default();
    print_symbol(p, op, NAME);
    print_signature(p, op, inputs, false, results);
    if op.is_inherent(CONTROL) {
        print_quoted(p, op, CONTROL);
    }
    p.attr_dict_with_keyword(op, &[NAME, CONTROL, TYPE, ARGUMENT_ATTRS, RESULT_ATTRS]);
    print_body(p, op);
}

fn verify_function(op: Op<'_>) -> Verdict {
    let Some((inputs, results)) = function::signature(op) else { return Ok(()) };
    ensure!(op, results.len() <= 1, "cannot have more than one result");
    inputs.iter().enumerate().try_for_each(|(index, &ty)| verify_aliasing(op, index, ty))?;
    function::verify(op)?;
    op.try_walk(&mut |inner| match (inner.name(), results) {
        ("spirv.Return", [_]) => bail!(inner, "cannot be used in functions returning value"),
        ("spirv.ReturnValue", []) => bail!(inner, "returns 1 value but enclosing function requires 0 results"),
        ("spirv.ReturnValue", _) => match first_mismatch(inner.operands().types(), results.iter().copied()) {
            Some((_, found, expected)) => {
                bail!(inner, " return value's type ('{found}') mismatch with function's result type ('{expected}')")
            }
            None => Ok(()),
        },
        _ => Ok(()),
    })
}

/// An argument that leads to a physical buffer says whether that may be aliased.
fn verify_aliasing(op: Op<'_>, index: usize, ty: Type) -> Verdict {
    let Some(pointee) = SpirvType::pointee(ty) else { return Ok(()) };
    let decoration = find_attr(dict_at(op, ARGUMENT_ATTRS, index), "spirv.decoration").map_or("", keyword);
    match SpirvType::of(pointee) {
        Some(SpirvType::Pointer { .. }) => ensure!(
            op,
            !holds_physical_pointers(pointee) || matches!(decoration, "AliasedPointer" | "RestrictPointer"),
            "with a pointer points to a physical buffer pointer must be decorated either 'AliasedPointer' or \
             'RestrictPointer'"
        ),
        kind => ensure!(
            op,
            !holds_physical_pointers(if matches!(kind, Some(SpirvType::Array { .. })) { pointee } else { ty })
                || matches!(decoration, "Aliased" | "Restrict"),
            "with physical buffer pointer must be decorated either 'Aliased' or 'Restrict'"
        ),
    }
    Ok(())
}

fn verify_graph(op: Op<'_>) -> Verdict {
    let Some((inputs, results)) = function::signature(op) else { return Ok(()) };
    ensure!(op, !results.is_empty(), "there should be at least one result");
    function::verify_attrs(op, inputs.len(), results.len())?;
    for (what, types) in [("argument", inputs), ("result", results)] {
        for (index, ty) in types.iter().enumerate() {
            let is_tensor = ty.instance_of("spirv.arm.tensor").is_some();
            ensure!(op, is_tensor, "type of {what} #{index} must be a TensorArmType, but got '{ty}'");
        }
    }
    function::verify_body(op, inputs).map_err(|mut error| {
        error.message = error.message.replace("function signature", "graph signature");
        error
    })?;
    op.try_walk(&mut |inner| if inner.is("spirv.ARM.GraphOutputs") { verify_outputs(inner, results) } else { Ok(()) })
}

fn verify_outputs(op: Op<'_>, results: &[Type]) -> Verdict {
    let (found, expected) = (op.operands().len(), results.len());
    ensure!(
        op,
        found == expected,
        "is returning {found} value(s) but enclosing spirv.ARM.Graph requires {expected} result(s)"
    );
    for (index, (found, &expected)) in op.operands().types().zip(results).enumerate() {
        ensure_plain!(
            op,
            found == expected || found.is_wildcard(),
            "type of return operand {index} ('{found}') doesn't match graph result type ('{expected}')"
        );
    }
    Ok(())
}

fn verify_call(op: Op<'_>) -> Verdict {
    let missing = |name: &str| op.error(format!("callee function '{name}' not found in nearest symbol table"));
    let callee = call::resolve(op, "callee", "spirv.func", missing)?;
    let Some((inputs, results)) = function::signature(callee) else { return Ok(()) };
    let (expected, found) = (inputs.len(), op.operands().len());
    ensure!(
        op,
        expected == found,
        "has incorrect number of operands for callee: expected {expected}, but provided {found}"
    );
    if let Some((index, found, expected)) = first_mismatch(op.operands().types(), inputs.iter().copied()) {
        bail!(
            op,
            "operand type mismatch: expected operand type '{expected}', but provided '{found}' for operand number {index}"
        );
    }
    let (expected, found) = (results.len(), op.results().len());
    ensure!(
        op,
        expected == found,
        "has incorrect number of results has for callee: expected {expected}, but provided {found}"
    );
    if let Some((_, found, expected)) = first_mismatch(op.results().types(), results.iter().copied()) {
        bail!(op, "result type mismatch: expected '{expected}', but provided '{found}'");
    }
    Ok(())
}

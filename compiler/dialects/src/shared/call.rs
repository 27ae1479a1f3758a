//! `CallOpInterface`: ops that call a function by its symbol.

use rilm_ir::print::quoted;
use rilm_ir::{Attr, Code, Error, Focus, Op, Result, Type, Values, Verdict, ensure};

use super::function;

/// The op called `kind` that the attribute `attr` names, as a reference or as a string.
/// `missing` words the error from the symbol's name.
pub(crate) fn resolve<'m>(
    op: Op<'m>,
    attr: &'static str,
    kind: &str,
    missing: impl FnOnce(&str) -> Error,
) -> Result<Op<'m>> {
    let as_reference = |attr: &Attr| attr.as_bytes().map_or_else(|| attr.clone(), Attr::symbol_ref);
    let reference = op.attr(attr).map(as_reference);
    let reference = reference.as_ref();
    if let Some(found) = reference.and_then(|reference| op.lookup_symbol(reference)).filter(|found| found.is(kind)) {
        return Ok(found);
    }
    let name = reference.and_then(|reference| reference.as_symbol()).unwrap_or_default();
    Err(missing(name).with_code(Code::Symbol).with_focus(Focus::Attr(attr)))
}

/// A call whose `callee` is an op called `kind`, and whose operands are all arguments.
pub(crate) fn verify(op: Op<'_>, kind: &str) -> Verdict {
    let callee = resolve(op, "callee", kind, |name| op.error(format!("'{name}' does not reference a valid function")))?;
    let Some((inputs, results)) = function::signature(callee) else { return Ok(()) };
    verify_types(op, op.operands(), inputs, results).map_err(|error| {
        let signature = Type::function(inputs, results);
        error.with_code(Code::TypeMismatch).with_help(format!("the callee has the type '{signature}'"))
    })
}

pub(crate) fn verify_types(op: Op<'_>, arguments: Values<'_>, inputs: &[Type], results: &[Type]) -> Verdict {
    ensure!(op, arguments.len() == inputs.len(), "incorrect number of operands for callee");
    if let Some((index, found, expected)) = super::first_mismatch(arguments.types(), inputs.iter().copied()) {
        let message = format!(
            "operand type mismatch: expected operand type '{expected}', but provided '{found}' for operand number {index}"
        );
        return Err(op.error(message).with_focus(Focus::Operand(index)));
    }
    ensure!(op, op.results().len() == results.len(), "incorrect number of results for callee");
    let Some((index, ..)) = super::first_mismatch(op.results().types(), results.iter().copied()) else { return Ok(()) };
    Err(op
        .error(format!("result type mismatch at index {index}"))
        .with_focus(Focus::Result(index))
        .with_note(op.span(), format!("      op result types: {}", quoted(op.results().types())))
        .with_note(op.span(), format!("function result types: {}", quoted(results))))
}

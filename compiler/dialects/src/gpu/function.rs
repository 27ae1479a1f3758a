//! `gpu.func` and `gpu.return`.

use rilm_ir::{Attr, Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::{Hooks, OpState, Parser, Printer};

use super::attributions::{self, COUNT, SPACES};
use super::has_unit_attr;
use crate::shared::first_mismatch;
use crate::shared::function::{self, ARGUMENT_ATTRS, RESULT_ATTRS, TYPE};
use crate::shared::signature::{Signature, print_body, print_signature};
use crate::shared::symbol::NAME;
use crate::shared::syntax::{parse_flag, print_symbol_name};

pub(super) const KERNEL: &str = "gpu.kernel";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("func").syntax(parse, print).interface("FunctionOpInterface", verify);
    hooks.op("return").verify(verify_return);
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.set_attr(NAME, p.symbol_name()?);
    let (start, mut signature) = (p.span(), Signature::parse(p, false)?);
    if signature.arguments.iter().any(|argument| argument.name.is_none()) {
        return Err(p.error_at(start, "gpu.func requires named arguments"));
    }
    state.set_attr(TYPE, Attr::of_type(Type::function(signature.inputs(), signature.results.as_slice())));
    signature.add_attrs(state);
    attributions::parse(p, state, &mut signature.arguments)?;
    parse_flag(p, state, "kernel", KERNEL);
    p.optional_dict_with_keyword(&mut state.attrs)?;
    p.region(state, &signature.arguments).map(drop)
}

fn print(p: &mut Printer<'_>, op: Op<'_>) {
    let (inputs, results) = function::signature(op).unwrap_or_default();
    print_symbol_name(p, op);
    print_signature(p, op, inputs, false, results);
    attributions::print(p, op, inputs.len());
    p.str(if has_unit_attr(op, KERNEL) { " kernel" } else { "" });
    p.attr_dict_with_keyword(op, &[NAME, COUNT, KERNEL, TYPE, ARGUMENT_ATTRS, RESULT_ATTRS, SPACES[0].1, SPACES[1].1]);
    print_body(p, op);
}

fn verify(op: Op<'_>) -> Verdict {
    let Some((inputs, results)) = function::signature(op) else { return Ok(()) };
    ensure!(op, !has_unit_attr(op, KERNEL) || results.is_empty(), "expected void return type for kernel function");
    function::verify_attrs(op, inputs.len(), results.len())?;
    let Some(body) = op.body() else { bail!(op, "expected body with at least one block") };
    let least = inputs.len() + attributions::workgroup_count(op);
    ensure!(op, body.args().len() >= least, "expected at least {least} arguments to body region");
    if let Some((index, expected, found)) = first_mismatch(inputs.iter().copied(), body.args().types()) {
        bail!(op, "expected body region argument #{index} to be of type '{expected}', got '{found}'");
    }
    attributions::verify(op, inputs.len())
}

fn verify_return(op: Op<'_>) -> Verdict {
    let Some((function, (_, results))) = op.parent().and_then(|it| Some((it, function::signature(it)?))) else {
        return Ok(());
    };
    if results.len() != op.operands().len() {
        let error = op.error(format!("expected {} result operands", results.len()));
        return Err(error.with_note(function.span(), "return type declared here"));
    }
    match first_mismatch(op.operands().types(), results.iter().copied()) {
        Some((index, found, _)) => bail!(op, "unexpected type `'{found}'' for operand #{index}"),
        None => Ok(()),
    }
}

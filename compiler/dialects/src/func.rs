//! The `func` dialect.

use rilm_ir::{Op, Type, Verdict, ensure};
use rilm_syntax::Hooks;

use crate::shared::{call, function, signature};

const FUNCTION: &str = "func.func";

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("func").syntax(signature::parse_function, signature::print_function);
    hooks.op("return").verify(function::verify_return);
    hooks.op("call").verify_symbols(|op| call::verify(op, FUNCTION));
    hooks.op("constant").verify_symbols(verify_constant).result_names(|op, name| name(op.result(0), "f"));
}

fn verify_constant(op: Op<'_>) -> Verdict {
    let target =
        call::resolve(op, "value", FUNCTION, |name| op.error(format!("reference to undefined function '{name}'")))?;
    let ty = function::signature(target).map(|(inputs, results)| Type::function(inputs, results));
    ensure!(op, ty.is_none_or(|ty| ty == op.result(0).ty()), "reference to function with mismatched type");
    Ok(())
}

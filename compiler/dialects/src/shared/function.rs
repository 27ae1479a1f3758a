//! `FunctionOpInterface`: the verifier.

use rilm_ir::{Code, DialectChecks, Focus, NamedAttr, Op, Type, Verdict, bail, ensure};

pub const TYPE: &str = "function_type";
pub(crate) const ARGUMENT_ATTRS: &str = "arg_attrs";
pub(crate) const RESULT_ATTRS: &str = "res_attrs";

/// The inputs and results of a function whose type is the builtin one.
pub fn signature(op: Op<'_>) -> Option<(&'static [Type], &'static [Type])> {
    op.attr(TYPE)?.as_type()?.signature()
}

pub(crate) fn verify(op: Op<'_>) -> Verdict {
    let Some((inputs, results)) = signature(op) else { return Ok(()) };
    verify_attrs(op, inputs.len(), results.len())?;
    // An op with attributions has more arguments than inputs, and checks them itself.
    if op.is_inherent("workgroup_attrib_attrs") { Ok(()) } else { verify_body(op, inputs) }
}

/// The dictionaries on the arguments and results.
pub(crate) fn verify_attrs(op: Op<'_>, arguments: usize, results: usize) -> Verdict {
    verify_dictionaries(op, ARGUMENT_ATTRS, "argument", arguments, |checks| checks.argument_attr)?;
    verify_dictionaries(op, RESULT_ATTRS, "result", results, |checks| checks.result_attr)
}

type AttrCheck = fn(Op<'_>, usize, &NamedAttr) -> Verdict;

fn verify_dictionaries(
    op: Op<'_>,
    name: &'static str,
    what: &str,
    count: usize,
    check_of: fn(&DialectChecks) -> Option<AttrCheck>,
) -> Verdict {
    let Some(dictionaries) = op.attr(name).and_then(|attr| attr.as_array()) else { return Ok(()) };
    ensure!(
        op,
        dictionaries.len() == count,
        "expects {what} attribute array to have the same number of elements as the number of function {what}s, got {}, \
         but expected {count}",
        dictionaries.len()
    );
    for (index, dictionary) in dictionaries.iter().enumerate() {
        let Some(attrs) = dictionary.as_dict() else {
            bail!(op, "expects {what} attribute dictionary to be a DictionaryAttr, but got `{dictionary}`")
        };
        for attr in attrs {
            let Some((dialect, _)) = attr.name.split_once('.') else {
                return Err(op
                    .error(format!("{what}s may only have dialect attributes"))
                    .with_focus(Focus::Attr(attr.name)));
            };
            if let Some(check) = op.module().catalog().dialect_checks(dialect).and_then(check_of) {
                check(op, index, attr)?;
            }
        }
    }
    Ok(())
}

/// That the entry block, if there is one, takes `inputs`.
pub(crate) fn verify_body(op: Op<'_>, inputs: &[Type]) -> Verdict {
    let Some(entry) = op.body() else { return Ok(()) };
    let count = inputs.len();
    ensure!(op, entry.args().len() == count, "entry block must have {count} arguments to match function signature");
    let Some((index, found, expected)) = super::first_mismatch(entry.args().types(), inputs.iter().copied()) else {
        return Ok(());
    };
    let message = format!(
        "type of entry block argument #{index}('{found}') must match the type of the corresponding argument in function \
         signature('{expected}')"
    );
    Err(op.error(message).with_code(Code::TypeMismatch))
}

/// That a `return` gives what the function around it promises.
pub(crate) fn verify_return(op: Op<'_>) -> Verdict {
    let Some((function, (_, results))) = op.parent().and_then(|parent| Some((parent, signature(parent)?))) else {
        return Ok(());
    };
    let (name, found, expected) = (function.symbol_name().unwrap_or_default(), op.operands().len(), results.len());
    if found != expected {
        let error = op.error(format!("has {found} operands, but enclosing function (@{name}) returns {expected}"));
        return Err(error.with_code(Code::TypeMismatch));
    }
    let Some((index, found, expected)) = super::first_mismatch(op.operands().types(), results.iter().copied()) else {
        return Ok(());
    };
    let message = format!(
        "type of return operand {index} ('{found}') doesn't match function result type ('{expected}') in function @{name}"
    );
    Err(op.plain_error(message).with_code(Code::TypeMismatch).with_focus(Focus::Operand(index)))
}

//! `SymbolOpInterface` and the `SymbolTable` trait.

use rilm_ir::{Code, Flag, Focus, Op, Verdict, bail, ensure};

pub(crate) const NAME: &str = "sym_name";
pub(crate) const VISIBILITY: &str = "sym_visibility";

/// The dialects in which a function without a body declares a symbol that is defined elsewhere.
const DECLARING_DIALECTS: [&str; 4] = ["func", "async", "ml_program", "shape"];

fn is_public(op: Op<'_>) -> bool {
    op.attr(VISIBILITY).is_none_or(|visibility| visibility.as_str() == Some("public"))
}

fn is_declaration(op: Op<'_>) -> bool {
    op.body().is_none() && op.implements("FunctionOpInterface") && DECLARING_DIALECTS.contains(&op.def().dialect())
}

pub(crate) fn verify(op: Op<'_>) -> Verdict {
    verify_parts(op).map_err(|error| error.with_code(Code::Symbol))
}

fn verify_parts(op: Op<'_>) -> Verdict {
    match op.attr(NAME) {
        None if op.def().spec.attribute(NAME).is_some_and(|name| name.optional) => return Ok(()),
        name => ensure!(op, name.is_some_and(|name| name.as_bytes().is_some()), "requires string attribute '{NAME}'"),
    }
    if let Some(visibility) = op.attr(VISIBILITY) {
        match visibility.as_bytes() {
            Some(b"public" | b"private" | b"nested") => {}
            Some(_) => {
                let message = format!(
                    r#"visibility expected to be one of ["public", "private", "nested"], but got {visibility}"#
                );
                return Err(op.error(message).with_focus(Focus::Attr(VISIBILITY)));
            }
            None => {
                bail!(op, "requires visibility attribute '{VISIBILITY}' to be a string attribute, but got {visibility}")
            }
        }
    }
    if is_declaration(op) && is_public(op) {
        let error = op.error("symbol declaration cannot have public visibility");
        return Err(error.with_help("write 'private' before the name, or give the function a body"));
    }
    ensure!(op, op.results().is_empty(), "symbols must not have results");
    let is_table = |parent: &rilm_ir::OpDef| parent.spec.has(Flag::SymbolTable) || !parent.is_registered();
    ensure!(op, op.parent_def().is_none_or(is_table), "symbol's parent must have the SymbolTable trait");
    Ok(())
}

/// The shape of a symbol table. The verifier's driver sees to it that its names are distinct.
pub(crate) fn verify_table(op: Op<'_>) -> Verdict {
    ensure!(op, op.regions().len() == 1, "Operations with a 'SymbolTable' must have exactly one region");
    ensure!(op, op.region(0).blocks().len() == 1, "Operations with a 'SymbolTable' must have exactly one block");
    Ok(())
}

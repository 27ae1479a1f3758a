//! The `builtin` dialect's ops.

use rilm_ir::{Focus, NamedAttr, Op, Verdict, ensure};
use rilm_syntax::Hooks;

use crate::shared::query::attr_implements;
use crate::shared::symbol::{NAME, VISIBILITY};

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("module").verify(verify_module);
    hooks.op("unrealized_conversion_cast").verify(verify_cast);
}

fn verify_module(op: Op<'_>) -> Verdict {
    let is_plain = |name: &&str| !name.contains('.') && ![NAME, VISIBILITY].contains(name);
    if let Some(name) = op.attrs().iter().map(|attr| attr.name).find(is_plain) {
        let message = format!("can only contain attributes with dialect-prefixed names, found: '{name}'");
        return Err(op.error(message).with_focus(Focus::Attr(name)));
    }
    let is_layout = |attr: &&NamedAttr| attr_implements(&attr.value, "DataLayoutSpecInterface");
    let layouts: Vec<_> = op.attrs().iter().filter(is_layout).take(2).collect();
    if layouts.len() < 2 {
        return Ok(());
    }
    Err(layouts.iter().fold(op.error("expects at most one data layout attribute"), |error, layout| {
        error.with_note(op.span(), format!("'{}' is a data layout attribute", layout.name))
    }))
}

fn verify_cast(op: Op<'_>) -> Verdict {
    ensure!(op, !op.results().is_empty(), "expected at least one result for cast operation");
    Ok(())
}

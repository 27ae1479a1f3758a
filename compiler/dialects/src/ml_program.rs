//! The `ml_program` dialect.

use rilm_ir::{Attr, Code, Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, Parser, Print, Printer, TokenKind};

use crate::shared::query::type_attr;
use crate::shared::syntax::parenthesized;
use crate::shared::{function, signature};

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.ops(&["func", "subgraph"], |op| op.syntax(signature::parse_function, signature::print_function));
    hooks.directive("SymbolVisibility", Directive::new(parse_visibility, print_visibility));
    hooks.directive("TokenOrdering", Directive::new(parse_ordering, print_ordering));
    hooks.directive("TypedInitialValue", Directive::new(parse_initial_value, print_initial_value));
    hooks.op("global").verify(verify_global);
    hooks.op("output").verify(verify_output);
    hooks.op("return").verify(function::verify_return);
    hooks.ops(&["global_load", "global_load_const", "global_load_graph"], |op| op.verify_symbols(verify_load));
    hooks.ops(&["global_store", "global_store_graph"], |op| op.verify_symbols(verify_store));
    hooks.ops(&["global_load", "global_load_const"], |op| {
        op.result_names(|op, name| name(op.result(0), op.attr("global").and_then(Attr::as_symbol).unwrap_or_default()))
    });
}

fn parse_visibility(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let keyword = p.optional_keyword_of(&["public", "private", "nested"]);
    slots.set_attr(0, Attr::string(keyword.ok_or_else(|| p.error("expected 'public', 'private', or 'nested'"))?));
    Ok(())
}

fn print_visibility(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.str(parts.attr(0).and_then(Attr::as_str).unwrap_or("public"));
}

/// `ordering(%a, %b -> type)`, with `()` for no tokens.
fn parse_ordering(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    p.expect_keyword("ordering")?;
    parenthesized(p, |p| {
        if p.at(TokenKind::LParen) {
            parenthesized(p, |_| Ok(()))?;
        } else {
            slots.add_operands(0, p.operand_list(Delimiter::None)?);
        }
        p.expect(TokenKind::Arrow)?;
        p.ty().map(|ty| slots.add_types(1, [ty]))
    })
}

fn print_ordering(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.str(if parts.values(0).is_empty() { " ordering(()" } else { " ordering(" });
    p.values(parts.values(0));
    p.delimited(" -> ", parts.types(1), ")", |p, ty| p.ty(ty));
}

/// Any `(value)`, and `: type`.
fn parse_initial_value(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if p.at(TokenKind::LParen) {
        slots.set_attr(1, parenthesized(p, |p| p.attr())?);
    }
    p.colon_type().map(|ty| slots.set_attr(0, Attr::of_type(ty)))
}

fn print_initial_value(p: &mut Printer<'_>, parts: Parts<'_>) {
    if let Some(value) = parts.attr(1) {
        p.delimited("(", [value], ")", |p, value| p.attr(value));
    }
    p.delimited(" : ", parts.attr(0), "", |p, ty| p.attr(ty));
}

fn is_mutable(global: Op<'_>) -> bool {
    global.attr("is_mutable").is_some()
}

fn verify_global(op: Op<'_>) -> Verdict {
    ensure!(op, is_mutable(op) || op.attr("value").is_some(), "immutable global must have an initial value");
    Ok(())
}

fn verify_output(op: Op<'_>) -> Verdict {
    function::verify_return(op).map_err(|mut error| {
        error.message = error.message.replacen(") returns ", ") outputs ", 1).replacen("of return", "of output", 1);
        error
    })
}

/// The global that the op names, in any symbol table around it; its name; and its type, unless that is `accessed`.
fn global(op: Op<'_>, accessed: Type) -> Result<(Op<'_>, &Attr, Option<Type>)> {
    let name = op.attr("global").ok_or_else(|| op.error("requires attribute 'global'"))?;
    let found = op.ancestors().filter_map(|around| around.lookup_symbol(name)).find(|it| it.is("ml_program.global"));
    let found = found.ok_or_else(|| op.error(format!("undefined global: {name}")).with_code(Code::Symbol))?;
    Ok((found, name, type_attr(found, "type").filter(|&ty| ty != accessed)))
}

fn verify_load(op: Op<'_>) -> Verdict {
    let loaded = op.result(0).ty();
    match global(op, loaded)? {
        (global, name, _) if op.is("ml_program.global_load_const") && is_mutable(global) => {
            bail!(op, "cannot load as const from mutable global {name}")
        }
        (.., Some(ty)) => bail!(op, "cannot load from global typed '{ty}' as '{loaded}'"),
        _ => Ok(()),
    }
}

fn verify_store(op: Op<'_>) -> Verdict {
    let stored = op.operand(0).ty();
    match global(op, stored)? {
        (global, name, _) if !is_mutable(global) => bail!(op, "cannot store to an immutable global {name}"),
        (.., Some(ty)) => bail!(op, "cannot store to a global typed '{ty}' from '{stored}'"),
        _ => Ok(()),
    }
}

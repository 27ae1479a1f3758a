//! Modules, their entry points, and where ops may stand.

use rilm_ir::check::Function;
use rilm_ir::{Attr, Flag, Op, Result, Type, Verdict, ensure_plain};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Printer, RegionStyle, TokenKind};
use rustc_hash::FxHashSet;

use super::syntax::{
    bare_case, flat_symbol, is_flat_symbol, print_attr, print_quoted, print_symbol, quoted_case, spelling, word,
};
use crate::shared::query::items;
use crate::shared::symbol::NAME;

const MODELS: [&str; 2] = ["addressing_model", "memory_model"];
const TRIPLE: &str = "vce_triple";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("module").syntax(parse_module, print_module).verify_regions(verify_module);
    // The module checks its entry points.
    hooks.op("EntryPoint").syntax(parse_entry_point, print_entry_point).verify(|_| Ok(()));
    hooks.op("ARM.GraphEntryPoint").syntax(parse_interface, print_interface);
    hooks.op("ExecutionMode").syntax(parse_mode, print_mode);
    hooks.checks.functions.extend([
        ("isDirectInModuleLikeOp", Function::OpTest(|op| op.has(Flag::SymbolTable))),
        (
            "isNestedInFunctionOpInterface",
            Function::OpTest(|op| is_within(op, |op| op.implements("FunctionOpInterface"))),
        ),
        ("isNestedInGraphARMOpInterface", Function::OpTest(|op| is_within(op, |op| op.is("spirv.ARM.Graph")))),
    ]);
}

/// Whether the op, or one around it in the same symbol table, passes the test.
fn is_within(op: Op<'_>, test: fn(Op<'_>) -> bool) -> bool {
    std::iter::once(op).chain(op.ancestors()).take_while(|op| !op.has(Flag::SymbolTable)).any(test)
}

fn parse_module(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    p.optional_symbol_name().into_iter().for_each(|name| state.set_attr(NAME, name));
    for model in MODELS {
        state.set_attr(model, bare_case(p, model)?);
    }
    if p.eat_keyword("requires") {
        state.set_attr(TRIPLE, p.attr_of_class("", None, |attr| attr.instance_of("spirv.vce").is_some())?);
    }
    p.optional_dict_with_keyword(&mut state.attrs)?;
    let body = p.region(state, &[])?;
    p.ensure_block(body);
    Ok(())
}

fn print_module(p: &mut Printer<'_>, op: Op<'_>) {
    print_symbol(p, op, NAME);
    MODELS.into_iter().for_each(|model| write!(p, " {}", spelling(op.attr(model))));
    print_attr(p, op, " requires ", TRIPLE);
    p.attr_dict_with_keyword(op, &[NAME, MODELS[0], MODELS[1], TRIPLE]);
    p.str(" ");
    p.region(op.region(0), RegionStyle::FULL);
}

fn verify_module(module: Op<'_>) -> Verdict {
    let mut entry_points = FxHashSet::default();
    let is_ours = |op: Op<'_>| op.def().dialect() == "spirv";
    for op in module.children() {
        ensure_plain!(op, is_ours(op), "'spirv.module' can only contain spirv.* ops");
        if op.is("spirv.EntryPoint") {
            verify_entry_point(module, op)?;
            let is_new =
                entry_points.insert((op.attr("fn").and_then(Attr::as_symbol), op.enum_attr("execution_model")));
            ensure_plain!(op, is_new, "duplicate of a previous EntryPointOp");
        } else if op.is("spirv.func") {
            let linkage = op.attr("linkage_attributes").and_then(|attr| attr.instance()?.params.last()?.enum_keyword());
            ensure_plain!(
                op,
                op.body().is_some() || linkage == Some("Import"),
                "'spirv.module' cannot contain external functions without 'Import' linkage_attributes (LinkageAttributes)"
            );
            for inner in op.children() {
                ensure_plain!(inner, is_ours(inner), "functions in 'spirv.module' can only contain spirv.* ops");
            }
        }
    }
    Ok(())
}

fn interface(op: Op<'_>) -> &[Attr] {
    items(op.attr("interface"))
}

fn verify_entry_point(module: Op<'_>, op: Op<'_>) -> Verdict {
    let names_a = |symbol: &Attr, kind: &str| module.lookup_inside(symbol).is_some_and(|found| found.is(kind));
    if let Some(function) = op.attr("fn") {
        let name = function.as_symbol().unwrap_or_default();
        ensure_plain!(op, names_a(function, "spirv.func"), "function '{name}' not found in 'spirv.module'");
    }
    for variable in interface(op) {
        ensure_plain!(
            op,
            is_flat_symbol(variable),
            "expected symbol reference for interface specification instead of '{variable}"
        );
        ensure_plain!(
            op,
            names_a(variable, "spirv.GlobalVariable"),
            "expected spirv.GlobalVariable symbol reference instead of'{variable}'"
        );
    }
    Ok(())
}

/// `@function, @variable, ...`.
fn parse_interface(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.set_attr("fn", p.attr_of_class("", Some(Type::none()), is_flat_symbol)?);
    let variables = if p.eat(TokenKind::Comma) { p.list(Delimiter::None, flat_symbol)? } else { Vec::new() };
    state.set_attr("interface", Attr::array(variables));
    Ok(())
}

fn print_interface(p: &mut Printer<'_>, op: Op<'_>) {
    print_symbol(p, op, "fn");
    interface(op).iter().for_each(|variable| write!(p, ", {variable}"));
}

fn parse_entry_point(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.set_attr("execution_model", quoted_case(p, "execution_model")?);
    parse_interface(p, state)
}

fn print_entry_point(p: &mut Printer<'_>, op: Op<'_>) {
    print_quoted(p, op, "execution_model");
    print_interface(p, op);
}

fn parse_mode(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.set_attr("fn", p.attr()?);
    state.set_attr("execution_mode", quoted_case(p, "execution_mode")?);
    let values = if p.eat(TokenKind::Comma) { p.list(Delimiter::None, word)? } else { Vec::new() };
    state.set_attr("values", Attr::array(values));
    Ok(())
}

fn print_mode(p: &mut Printer<'_>, op: Op<'_>) {
    print_symbol(p, op, "fn");
    print_quoted(p, op, "execution_mode");
    op.ints_attr("values").into_iter().for_each(|value| write!(p, ", {value}"));
}

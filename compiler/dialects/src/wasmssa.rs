//! The `wasmssa` dialect.

use rilm_ir::{Attr, Code, Op, OpInputs, Result, Type, Verdict, ensure_plain};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Hooks, OpState, Parser, Print, Printer, RegionStyle, TokenKind};

use crate::shared::function::{self, ARGUMENT_ATTRS, RESULT_ATTRS};
use crate::shared::query::{ancestor, is_opaque, text, type_attr, wrapped};
use crate::shared::signature;
use crate::shared::symbol::NAME;
use crate::shared::syntax::{parse_flag, print_flag};
use crate::shared::types::dialect_type;

const LOCAL: &str = "wasmssa.local";
const TYPE: &str = "functionType";
const EXPORTED: &str = "exported";
const MUTABLE: &str = "isMutable";

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.directive("ElseRegion", Directive::new(parse_else, print_else));
    hooks.op("func").syntax(parse_function, print_function).interface("FunctionOpInterface", verify_function);
    hooks.op("global").syntax(parse_global, print_global).verify(verify_initializer);
    hooks.op("import_global").syntax(parse_import, print_import);
    hooks.op("global_get").verify_symbols(verify_global_get);
    hooks.op("local").infer(infer_local);
    hooks.ops(&["local_get", "local_tee"], |op| {
        op.infer(|op| op.operands.first().and_then(|&local| held(local)).map(|ty| vec![ty]).ok_or_else(String::new))
    });
    hooks.op("local_set").verify(|op| verify_stored(op, "result type of local.set"));
    hooks.op("local_tee").verify(|op| verify_stored(op, "output type of local.tee"));
    hooks.interface("LabelLevelOpInterface").verify(|op| {
        let is_near =
            |target: rilm_ir::Block<'_>| target.parent_op().is_some_and(|it| it == op || Some(it) == op.parent());
        ensure_plain!(
            op,
            op.successors().all(is_near),
            "target should be a block defined in same level than operation or in its region."
        );
        Ok(())
    });
    hooks.op("extend").verify(verify_extend);
    hooks.op("reinterpret").verify(verify_reinterpret);
}

/// The type of the value in a local variable.
fn held(local: Type) -> Option<Type> {
    wrapped(local, LOCAL)
}

fn infer_local(op: OpInputs<'_>) -> std::result::Result<Vec<Type>, String> {
    Ok(vec![op.attr("type").and_then(|ty| dialect_type(op.catalog, LOCAL, vec![ty.clone()])).ok_or("")?])
}

/// MLIR prints `"else "`, so that is read as well as `else`.
fn parse_else(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if p.optional_keyword_or_string().is_some_and(|keyword| keyword.trim_end() == "else") {
        let region = slots.region(p, 0);
        p.region_into(region, &[])?;
    }
    Ok(())
}

fn print_else(p: &mut Printer<'_>, parts: Parts<'_>) {
    if !parts.region(0).is_empty() {
        p.string("else ");
        p.region(parts.region(0), RegionStyle::FULL);
    }
}

fn parse_exported(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    match p.optional_keyword_or_string() {
        Some(word) if word == EXPORTED => state.set_attr(EXPORTED, Attr::unit()),
        Some(word) => {
            return Err(p.error_at(state.name_span, format!("expecting either `exported` or symbol name. got {word}")));
        }
        None => {}
    }
    Ok(())
}

fn parse_mutable(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_flag(p, state, "mutable", MUTABLE);
    p.expect(TokenKind::Colon)
}

/// The arguments are local variables, and the function's type has what they hold.
fn parse_function(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_exported(p, state)?;
    signature::parse_function_as(p, state, |signature| {
        let inputs: Vec<_> = signature.inputs().into_iter().map(|ty| held(ty).unwrap_or(ty)).collect();
        Type::function(inputs, signature.results.as_slice())
    })?;
    state.attrs.iter_mut().filter(|attr| attr.name == function::TYPE).for_each(|attr| attr.name = TYPE);
    Ok(())
}

fn function_type(op: Op<'_>) -> (&'static [Type], &'static [Type]) {
    type_attr(op, TYPE).and_then(Type::signature).unwrap_or_default()
}

fn print_function(p: &mut Printer<'_>, op: Op<'_>) {
    let (inputs, results) = function_type(op);
    print_flag(p, op, EXPORTED, EXPORTED);
    signature::print_name(p, op);
    signature::print_signature(p, op, inputs, false, results);
    p.attr_dict_with_keyword(
        op,
        &[NAME, crate::shared::symbol::VISIBILITY, TYPE, EXPORTED, ARGUMENT_ATTRS, RESULT_ATTRS],
    );
    signature::print_body(p, op);
}

fn verify_function(op: Op<'_>) -> Verdict {
    let (inputs, results) = function_type(op);
    function::verify_attrs(op, inputs.len(), results.len())?;
    let Some(arguments) = op.body().map(|body| body.args()) else { return Ok(()) };
    ensure_plain!(
        op,
        arguments.len() == inputs.len(),
        "entry block should have same number of arguments as function type. Function type has {}, entry block has {}",
        inputs.len(),
        arguments.len()
    );
    for (index, (local, &input)) in arguments.types().zip(inputs).enumerate() {
        let stray =
            || format!("entry block argument type should be LocalRefType, got '{local}' for block argument {index}");
        let ty = held(local).ok_or_else(|| op.plain_error(stray()))?;
        ensure_plain!(
            op,
            ty == input,
            "func argument type #{index}('{input}') doesn't match entry block referenced type ('{ty}')"
        );
    }
    Ok(())
}

fn parse_global(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_exported(p, state)?;
    state.set_attr(NAME, p.symbol_name()?);
    state.set_attr("type", Attr::of_type(p.ty()?));
    parse_mutable(p, state)?;
    p.region(state, &[]).map(drop)
}

fn print_global(p: &mut Printer<'_>, op: Op<'_>) {
    print_flag(p, op, EXPORTED, EXPORTED);
    p.delimited(" ", [text(op, NAME)], " ", |p, name| p.symbol_name(&*name));
    p.types(type_attr(op, "type"));
    print_flag(p, op, "mutable", MUTABLE);
    p.str(" :");
    signature::print_body(p, op);
}

fn parse_import(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    for (name, keyword) in [("importName", "from"), ("moduleName", "as")] {
        state.set_attr(name, Attr::string(p.string()?));
        p.expect_keyword(keyword)?;
    }
    state.set_attr(NAME, p.symbol_name()?);
    parse_mutable(p, state)?;
    p.ty().map(|ty| state.set_attr("type", Attr::of_type(ty)))
}

fn print_import(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.attr("importName"), " from ", |p, name| p.attr(name));
    p.delimited("", op.attr("moduleName"), " as ", |p, name| p.attr(name));
    p.symbol_name(&*text(op, NAME));
    print_flag(p, op, "mutable", MUTABLE);
    p.str(" : ");
    p.types(type_attr(op, "type"));
}

fn verify_initializer(op: Op<'_>) -> Verdict {
    let is_allowed = |it: Op<'_>| it.is("wasmssa.return") || it.implements("ConstantExprOpTrait") || is_opaque(it);
    op.children().find(|&child| !is_allowed(child)).map_or(Ok(()), |child| {
        let shown = op.module().catalog().generic_text(child);
        Err(op.plain_error(format!("expected a constant initializer for this operator, got {shown}")))
    })
}

/// Only the initializer of a global is restricted in the globals that it reads.
fn verify_global_get(op: Op<'_>) -> Verdict {
    let Some(name) = op.attr("global").filter(|_| ancestor(op, "wasmssa.global").is_some()) else {
        return Ok(());
    };
    let undefined = || op.plain_error(format!("symbol {name} is undefined")).with_code(Code::Symbol);
    let global = op.lookup_symbol(name).ok_or_else(undefined)?;
    ensure_plain!(
        op,
        global.is("wasmssa.import_global") && global.attr(MUTABLE).is_none(),
        "global.get op is considered constant if it's referring to a import.global symbol marked non-mutable"
    );
    Ok(())
}

fn verify_stored(op: Op<'_>, other: &str) -> Verdict {
    let mut values = op.operands().types().skip(1).chain(op.results().types());
    ensure_plain!(op, values.all(|ty| held(op.operand(0).ty()) == Some(ty)), "input type and {other} do not match");
    Ok(())
}

fn verify_extend(op: Op<'_>) -> Verdict {
    let (bits, ty) = (op.int_attr("bitsToTake").unwrap_or(8), op.operand(0).ty());
    ensure_plain!(op, matches!(bits, 8 | 16 | 32), "extend op can only take 8, 16 or 32 bits. Got {bits}");
    ensure_plain!(
        op,
        ty.width().is_none_or(|width| bits < i64::from(width)),
        "trying to extend the {bits} low bits from a '{ty}' value is illegal"
    );
    Ok(())
}

fn verify_reinterpret(op: Op<'_>) -> Verdict {
    let (from, to) = (op.operand(0).ty(), op.result(0).ty());
    ensure_plain!(op, from != to, "reinterpret input and output type should be distinct");
    ensure_plain!(
        op,
        from.width() == to.width(),
        "input type ('{from}') and output type ('{to}') have incompatible bit widths"
    );
    Ok(())
}

//! `llvm.func`.

use rilm_ir::{Attr, Focus, NamedAttr, Op, Result, Span, Type, Verdict, ensure, ensure_plain};
use rilm_syntax::{Hooks, OpState, Parser, Print, Printer, TokenKind};
use rustc_hash::FxHashSet;

use super::keywords::{self, CONVENTION, Keyword, LINKAGE, UNNAMED_ADDRESS, VISIBILITY};
use super::symbols::{COMDAT, parse_comdat, print_comdat, verify_comdat};
use super::types::{FunctionType, is_compatible};
use crate::shared::function::{self, ARGUMENT_ATTRS, RESULT_ATTRS, TYPE};
use crate::shared::signature::{Signature, print_body, print_signature};
use crate::shared::symbol::NAME;
use crate::shared::syntax::print_symbol_name;

const KEYWORDS: [Keyword; 4] = [LINKAGE, VISIBILITY, UNNAMED_ADDRESS, CONVENTION];
const SCALE_RANGE: &str = "vscale_range";

pub(super) fn register(hooks: &mut Hooks) {
    let op = hooks.op("func").syntax(parse, print).interface("FunctionOpInterface", verify_signature);
    op.verify(verify).verify_regions(verify_arguments);
}

pub(super) fn type_of(function: Op<'_>) -> Option<FunctionType> {
    FunctionType::of(function.attr(TYPE)?.as_type()?)
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    keywords::parse(p, state, &KEYWORDS);
    let span = p.span();
    state.set_attr(NAME, p.symbol_name()?);
    let signature = Signature::parse(p, true)?;
    state.set_attr(TYPE, Attr::of_type(function_type(p, &signature, span)?));
    if p.eat_keyword(SCALE_RANGE) {
        let mut bound = |before| p.expect(before).and_then(|()| Ok(Attr::int(p.integer::<i64>()?, Type::i32())));
        let bounds = vec![bound(TokenKind::LParen)?, bound(TokenKind::Comma)?];
        p.expect(TokenKind::RParen)?;
        state.attrs.push(NamedAttr::new(SCALE_RANGE, p.registry.make_attr("llvm.vscale_range", bounds)));
    }
    parse_comdat(p, state)?;
    p.optional_dict_with_keyword(&mut state.attrs)?;
    signature.add_attrs(state);
    if p.optional_region(state, &signature.arguments)?.is_none() {
        p.empty_region(state);
    }
    Ok(())
}

fn function_type(p: &Parser<'_>, signature: &Signature, span: Span) -> Result<Type> {
    let failure =
        |expected: &str| Err(p.error_at(span, format!("failed to construct function type: expected {expected}")));
    let result = match signature.results[..] {
        [] => p.registry.make_type("llvm.void", Vec::new()),
        [result] => result,
        _ => return failure("zero or one function result"),
    };
    let inputs = signature.inputs();
    if !inputs.iter().all(|&input| is_compatible(input)) {
        return failure("LLVM type for function arguments");
    }
    if !is_compatible(result) {
        return failure(&format!("LLVM type for function results'{result}'"));
    }
    let inputs = Attr::array(inputs.into_iter().map(Attr::of_type));
    Ok(p.registry.make_type("llvm.func", vec![Attr::of_type(result), inputs, Attr::bool(signature.variadic)]))
}

fn print(p: &mut Printer<'_>, op: Op<'_>) {
    keywords::print(p, op, &KEYWORDS);
    print_symbol_name(p, op);
    if let Some(ty) = type_of(op) {
        print_signature(p, op, &Vec::from_iter(ty.inputs()), ty.variadic, ty.results());
    }
    if let Some(range) = op.attr(SCALE_RANGE).and_then(Attr::instance) {
        p.delimited(" vscale_range(", &range.params, ")", |p, bound| p.untyped_attr(bound));
    }
    print_comdat(p, op);
    let shown = [NAME, TYPE, ARGUMENT_ATTRS, RESULT_ATTRS, COMDAT, SCALE_RANGE];
    p.attr_dict_with_keyword(op, &[&shown[..], &KEYWORDS.map(|keyword| keyword.attr)].concat());
    print_body(p, op);
}

fn verify_signature(op: Op<'_>) -> Verdict {
    let Some(ty) = type_of(op) else { return Ok(()) };
    function::verify_attrs(op, ty.inputs().len(), ty.results().len())?;
    function::verify_body(op, &Vec::from_iter(ty.inputs()))
}

fn verify(op: Op<'_>) -> Verdict {
    let (linkage, has) = (LINKAGE.of(op), |name| op.attr(name).is_some());
    ensure!(op, linkage != "common", "functions cannot have 'common' linkage");
    verify_comdat(op)?;
    if op.body().is_none() {
        ensure!(
            op,
            matches!(linkage, "external" | "extern_weak"),
            "external functions must have 'external' or 'extern_weak' linkage"
        );
        return Ok(());
    }
    ensure_plain!(
        op => Focus::Attr("always_inline"),
        !(has("no_inline") && has("always_inline")),
        "no_inline and always_inline attributes are incompatible"
    );
    ensure!(op, !has("optimize_none") || has("no_inline"), "with optimize_none must also be no_inline");
    verify_body(op)
}

/// All exceptions in a function have one type, and no two of its blocks have one tag.
fn verify_body(function: Op<'_>) -> Verdict {
    let (mut exception, mut tags) = (None, FxHashSet::default());
    function.try_walk(&mut |op| {
        let (values, what) = match op.name() {
            "llvm.landingpad" => (op.results(), "result"),
            "llvm.resume" => (op.operands(), "input"),
            "llvm.blocktag" if let Some(tag) = op.attr("tag").and_then(Attr::enum_value) => {
                ensure_plain!(op, tags.insert(tag), "duplicate block tag '{tag}' in the same function: ");
                return Ok(());
            }
            _ => return Ok(()),
        };
        ensure_plain!(
            function,
            values.types().all(|ty| ty.is_wildcard() || *exception.get_or_insert(ty) == ty),
            "'{}' should have a consistent {what} type inside a function",
            op.name()
        );
        Ok(())
    })
}

fn verify_arguments(op: Op<'_>) -> Verdict {
    for (index, ty) in op.region(0).args().types().enumerate() {
        ensure!(op, is_compatible(ty), "entry block argument #{index} is not of LLVM type");
    }
    Ok(())
}

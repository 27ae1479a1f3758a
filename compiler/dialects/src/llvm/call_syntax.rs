//! The syntax of calls, and of the bundles of operands that they carry.

use rilm_ir::{Attr, AttrKind, NamedAttr, OPERAND_SEGMENTS, Op, Result, Span, Type, Values};
use rilm_syntax::format::{Directive, Slots};
use rilm_syntax::{Argument, Delimiter, Hooks, OpState, Operand, Parser, Print, Printer, TokenKind};

use super::call::{BUNDLE_SIZES, BUNDLE_TAGS, CALLEE, CALLEE_TYPE, arguments};
use super::keywords::{self, CONVENTION, TAIL_CALL, print_attr_dict};
use super::types::is_void;
use crate::shared::function::{ARGUMENT_ATTRS, RESULT_ATTRS};
use crate::shared::query::{items, numbers, type_attr};
use crate::shared::signature::{Signature, print_signature};

const INTRINSIC: &str = "intrin";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("call").syntax(parse_call, print_call);
    hooks.op("invoke").syntax(parse_invoke, print_invoke);
    hooks.op("call_intrinsic").syntax(parse_intrinsic, print_intrinsic);
    hooks.directive("OpBundles", Directive::new(parse_bundle_slots, |p, parts| print_bundles(p, parts.op)));
}

/// `"tag"(%a : i32)`.
struct Bundle {
    tag: Attr,
    operands: Vec<Operand>,
    types: Vec<Type>,
}

fn parse_bundles(p: &mut Parser<'_>) -> Result<Vec<Bundle>> {
    p.list(Delimiter::OptionalSquare, |p| {
        let tag = p.string().map_err(|error| p.followed_by(error, p.error("expect operand bundle tag")))?;
        let mut bundle = Bundle { tag: Attr::string(tag), operands: Vec::new(), types: Vec::new() };
        p.expect(TokenKind::LParen)?;
        if !p.eat(TokenKind::RParen) {
            (bundle.operands, bundle.types) = (p.operand_list(Delimiter::None)?, p.colon_type_list()?);
            p.expect(TokenKind::RParen)?;
        }
        Ok(bundle)
    })
}

fn tags(bundles: &[Bundle]) -> Option<Attr> {
    (!bundles.is_empty()).then(|| Attr::array(bundles.iter().map(|bundle| bundle.tag.clone())))
}

fn parse_bundle_slots(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let bundles = parse_bundles(p)?;
    slots.set_attr(2, tags(&bundles));
    for bundle in bundles {
        slots.add_operand_list(0, &bundle.operands);
        slots.add_types(1, bundle.types);
    }
    Ok(())
}

fn print_bundles(p: &mut Printer<'_>, op: Op<'_>) {
    let tags = items(op.attr(BUNDLE_TAGS));
    let mut rest = op.values("op_bundle_operands");
    p.delimited("[", tags.iter().zip(numbers(op, BUNDLE_SIZES)), "]", |p, (tag, &size)| {
        p.string(tag.as_bytes().unwrap_or_default());
        let operands = Some(rest.slice(..size as usize)).filter(|operands| !operands.is_empty());
        p.delimited("(", operands, ")", Printer::values_with_types);
        rest = rest.slice(size as usize..);
    });
}

/// `@callee(%a)` or `%pointer(%a)`. Returns all the operands.
fn parse_target(p: &mut Parser<'_>, state: &mut OpState) -> Result<Vec<Operand>> {
    let mut operands = Vec::from_iter(p.optional_operand()?);
    if operands.is_empty() {
        let is_symbol = |attr: &Attr| matches!(attr.kind(), AttrKind::SymbolRef(_));
        state.set_attr(CALLEE, p.attr_of_class("", None, is_symbol)?);
    }
    p.each_operand(Delimiter::Paren, |operand| operands.push(operand)).map(|()| operands)
}

fn print_target(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    match op.attr(CALLEE) {
        Some(callee) => p.attr(callee),
        None => p.values(op.operands().slice(..1)),
    }
    p.delimited("(", arguments(op).iter(), ")", Printer::value);
}

fn parse_variadic_type(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    if p.eat_keyword("vararg") {
        p.expect(TokenKind::LParen)?;
        state.set_attr(CALLEE_TYPE, p.attr_of_class("", None, |attr| attr.as_type().is_some())?);
        p.expect(TokenKind::RParen)?;
    }
    Ok(())
}

/// `: (i32) -> f32`, with the pointer's type first if the call is indirect.
fn parse_types(p: &mut Parser<'_>, state: &mut OpState, operands: &[Operand], is_direct: bool) -> Result {
    let (span, mut types) = (p.span(), Vec::new());
    p.expect(TokenKind::Colon)?;
    if !is_direct {
        types.push(p.ty()?);
        if !p.eat(TokenKind::Comma) {
            let error = p.error_at(span, "expected indirect call to have 2 trailing types");
            return Err(
                error.with_help("write the type of the callee, such as '!llvm.ptr,', before that of the function")
            );
        }
    }
    let malformed = |p: &Parser<'_>| match is_direct {
        true => p.error_at(span, "expected direct call to have 1 trailing types"),
        false => p.error_at(span, "expected trailing function type"),
    };
    let signature = parse_signature(p).map_err(|error| p.followed_by(error, malformed(p)))?;
    let signature = signature.ok_or_else(|| malformed(p))?;
    match signature.results[..] {
        [_, _, ..] => return Err(p.error_at(span, "expected function with 0 or 1 result")),
        [result] if is_void(result) => return Err(p.error_at(span, "expected a non-void result type")),
        _ => {}
    }
    types.extend(signature.inputs());
    signature.add_attrs(state);
    state.result_types.extend(signature.results);
    p.resolve(state, operands, &types, state.name_span)
}

/// A function type with attributes on its parts. `None` if it has no arrow.
fn parse_signature(p: &mut Parser<'_>) -> Result<Option<Signature>> {
    let arguments = p.list(Delimiter::Paren, |p| {
        let mut argument = Argument::new(None, p.ty()?);
        p.optional_dict(&mut argument.attrs).map(|()| argument)
    })?;
    let mut signature = Signature { arguments, ..Signature::default() };
    p.eat(TokenKind::Arrow).then(|| signature.parse_results(p).map(|()| signature)).transpose()
}

/// What follows the arguments and the successors. `passed` holds the operands of each successor.
fn parse_rest(
    p: &mut Parser<'_>,
    state: &mut OpState,
    operands: &[Operand],
    passed: &[Vec<(Operand, Type)>],
) -> Result {
    let is_direct = state.attr(CALLEE).or(state.attr(INTRINSIC)).is_some();
    let (span, bundles) = (p.span(), parse_bundles(p)?);
    state.attrs.extend(tags(&bundles).map(|tags| NamedAttr::new(BUNDLE_TAGS, tags)));
    p.optional_dict(&mut state.attrs)?;
    parse_types(p, state, operands, is_direct)?;
    state.operands.extend(passed.iter().flatten());
    let bundled = add_bundles(p, state, &bundles, span)?;
    let sizes: Vec<_> = [operands.len()].into_iter().chain(passed.iter().map(Vec::len)).chain([bundled]).collect();
    state.set_segment_sizes(&sizes);
    Ok(())
}

/// Returns how many operands they have.
fn add_bundles(p: &Parser<'_>, state: &mut OpState, bundles: &[Bundle], span: Span) -> Result<usize> {
    for (index, Bundle { operands, types, .. }) in bundles.iter().enumerate() {
        let (expected, found) = (operands.len(), types.len());
        if expected != found {
            let message = format!(
                "expected {expected} types for operand bundle operands for operand bundle #{index}, but actually got {found}"
            );
            return Err(p.error_at(span, message));
        }
        p.resolve(state, operands, types, span)?;
    }
    let sizes = bundles.iter().map(|bundle| bundle.operands.len());
    state.set_attr(BUNDLE_SIZES, Attr::i32_array(sizes.clone().map(|size| size as i64)));
    Ok(sizes.sum())
}

/// What [`parse_variadic_type`] and [`parse_rest`] read.
fn print_rest(p: &mut Printer<'_>, op: Op<'_>, arguments: Values<'_>, shown: &[&str]) {
    if let Some(ty) = type_attr(op, CALLEE_TYPE).filter(|_| op.is_inherent(CALLEE_TYPE)) {
        p.delimited(" vararg(", [ty], ")", |p, ty| p.ty(ty));
    }
    if !numbers(op, BUNDLE_SIZES).is_empty() {
        p.str(" ");
        print_bundles(p, op);
    }
    let always_shown = [OPERAND_SEGMENTS, BUNDLE_SIZES, BUNDLE_TAGS, ARGUMENT_ATTRS, RESULT_ATTRS];
    print_attr_dict(p, op, &[&always_shown[..], shown].concat());
    p.str(" : ");
    if let Some(pointer) = op.operands().first().filter(|_| op.attr(CALLEE).or(op.attr(INTRINSIC)).is_none()) {
        p.ty(pointer.ty());
        p.str(", ");
    }
    let (inputs, results): (Vec<_>, Vec<_>) = (arguments.types().collect(), op.results().types().collect());
    print_signature(p, op, &inputs, false, &results);
    p.str(if results.is_empty() { " -> ()" } else { "" });
}

fn parse_call(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    keywords::parse(p, state, &[CONVENTION, TAIL_CALL]);
    let operands = parse_target(p, state)?;
    parse_variadic_type(p, state)?;
    parse_rest(p, state, &operands, &[])
}

fn print_call(p: &mut Printer<'_>, op: Op<'_>) {
    keywords::print(p, op, &[CONVENTION, TAIL_CALL]);
    print_target(p, op);
    print_rest(p, op, arguments(op), &[CALLEE, CALLEE_TYPE, CONVENTION.attr, TAIL_CALL.attr]);
}

fn parse_invoke(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    keywords::parse(p, state, &[CONVENTION]);
    let (operands, mut passed) = (parse_target(p, state)?, Vec::new());
    for keyword in ["to", "unwind"] {
        p.expect_keyword(keyword)?;
        let (block, operands) = p.successor_with_operands()?;
        state.successors.push(block);
        passed.push(operands);
    }
    parse_variadic_type(p, state)?;
    parse_rest(p, state, &operands, &passed)
}

fn print_invoke(p: &mut Printer<'_>, op: Op<'_>) {
    keywords::print(p, op, &[CONVENTION]);
    print_target(p, op);
    for ((keyword, group), block) in [(" to ", 1), (" unwind ", 2)].into_iter().zip(op.successors()) {
        p.str(keyword);
        p.successor_with_operands(block, op.operand_group(group));
    }
    print_rest(p, op, arguments(op), &[CALLEE, CALLEE_TYPE, CONVENTION.attr]);
}

fn parse_intrinsic(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.set_attr(INTRINSIC, p.attr_of_class("", None, |attr| attr.as_bytes().is_some())?);
    p.expect(TokenKind::LParen)?;
    let operands = p.operand_list(Delimiter::None)?;
    p.expect(TokenKind::RParen)?;
    parse_rest(p, state, &operands, &[])
}

fn print_intrinsic(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.attr(INTRINSIC), "(", |p, name| p.untyped_attr(name));
    p.values(op.operand_group(0));
    p.str(")");
    print_rest(p, op, op.operand_group(0), &[INTRINSIC]);
}

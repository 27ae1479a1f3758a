//! The syntax of LLVM's types. Inside one of them, the others go without `!llvm.`.

use rilm_ir::{Attr, Catalog, Instance, Result, Type, TypeKind};
use rilm_syntax::format::{ParamDirective, ParamSlots, ParamValues};
use rilm_syntax::{AttrPrinter, Delimiter, Hooks, Parser, Print, TokenKind, parse_type};

use super::structure::refers_to_incompatible;
use super::types::{is_compatible, is_element, listed, mnemonic};
use crate::shared::{Refusal, require};

pub(super) fn register(hooks: &mut Hooks) {
    for name in ["void", "token", "label", "metadata"] {
        hooks.ty(name).syntax(|_| Ok(Vec::new()), |_, _| {});
    }
    hooks.ty("array").verify(verify_array);
    hooks.ty("func").verify(verify_function);
    hooks.unknown_type = Some(unknown);
    let inner = ParamDirective::new(
        |p, slots| parse_inner(p).map(|ty| slots.set(0, Attr::of_type(ty))),
        |p, values| p.list(values.get(0).and_then(Attr::as_type), print_inner),
    );
    hooks.param_directive("PrettyLLVMType", inner);
    hooks.param_directive("FunctionTypes", ParamDirective::new(parse_inputs, print_inputs));
    hooks.param_directive("ExtTypeParams", ParamDirective::new(parse_target_params, print_target_params));
}

fn unknown(word: &str) -> String {
    let is_container = matches!(word, "tensor" | "memref" | "vector" | "complex" | "tuple");
    match is_container || parse_type(crate::registry(), word).is_ok() {
        true => "unexpected type, expected keyword".to_owned(),
        false => format!("unknown LLVM type: {word}"),
    }
}

pub(crate) fn parse_inner(p: &mut Parser<'_>) -> Result<Type> {
    p.type_or_older(|p| {
        if p.at_type() {
            return p.ty();
        }
        let (span, word) = (p.span(), p.keyword()?);
        let def = p.registry.type_def(&format!("llvm.{word}")).ok_or_else(|| p.error_at(span, unknown(word)))?;
        Ok(Type::new(TypeKind::Dialect(p.instance(def, None)?)))
    })
}

pub(super) fn print_inner(p: &mut AttrPrinter, ty: Type) {
    match ty
        .instance()
        .filter(|_| !matches!(mnemonic(ty), "" | "ppc_fp128") && is_compatible(ty) && !refers_to_incompatible(ty))
    {
        Some(it) => {
            p.str(mnemonic(ty));
            (it.def.print)(p, it);
        }
        None => p.ty(ty),
    }
}

/// A function's inputs and the `)` after them.
fn parse_inputs(p: &mut Parser<'_>, slots: &mut ParamSlots<'_>) -> Result {
    let (mut inputs, mut variadic, mut more) = (Vec::new(), false, !p.at(TokenKind::RParen));
    while more {
        variadic = p.eat(TokenKind::Ellipsis);
        if !variadic {
            inputs.push(Attr::of_type(parse_inner(p)?));
        }
        more = !variadic && p.eat(TokenKind::Comma);
    }
    slots.set(0, Attr::array(inputs));
    slots.set(1, Attr::bool(variadic));
    p.expect(TokenKind::RParen)
}

fn print_inputs(p: &mut AttrPrinter, values: ParamValues<'_>) {
    let inputs = values.get(0).into_iter().flat_map(listed).map(Some);
    let ellipsis = (values.get(1).and_then(Attr::as_bool) == Some(true)).then_some(None);
    p.delimited("", inputs.chain(ellipsis), ")", |p, input| match input {
        Some(ty) => print_inner(p, ty),
        None => p.str("..."),
    });
}

/// Types, and then integers.
fn parse_target_params(p: &mut Parser<'_>, slots: &mut ParamSlots<'_>) -> Result {
    const FAILED: &str = "failed to parse parameter list for target extension type";
    let (mut types, mut numbers) = (Vec::new(), Vec::new());
    p.each_in_list(Delimiter::None, "", |p| {
        match p.optional_integer::<i64>()? {
            Some(number) => numbers.push(Attr::i64((number as u32).into())),
            None if numbers.is_empty() => {
                let ty = parse_inner(p).map_err(|error| p.followed_by(error, p.error(FAILED)))?;
                types.push(Attr::of_type(ty));
            }
            None => return Err(p.error(FAILED)),
        }
        Ok(())
    })?;
    slots.set(0, Attr::array(types));
    slots.set(1, Attr::array(numbers));
    Ok(())
}

fn print_target_params(p: &mut AttrPrinter, values: ParamValues<'_>) {
    let params = [0, 1].into_iter().filter_map(|slot| values.get(slot)?.as_array()).flatten();
    p.list(params, AttrPrinter::untyped_attr);
}

fn verify_array(it: &Instance) -> Refusal {
    let Some(element) = it.param("elementType").and_then(Attr::as_type) else { return Ok(()) };
    require!(is_element(element), "invalid array element type: '{element}'");
    Ok(())
}

fn verify_function(it: &Instance) -> Refusal {
    if let Some(result) = it.param("returnType").and_then(Attr::as_type) {
        require!(
            !matches!(mnemonic(result), "func" | "metadata" | "label"),
            "invalid function result type: '{result}'"
        );
    }
    for input in it.param("params").into_iter().flat_map(listed) {
        require!(!matches!(mnemonic(input), "void" | "func"), "invalid function argument type: '{input}'");
    }
    Ok(())
}

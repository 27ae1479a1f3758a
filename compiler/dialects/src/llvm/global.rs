//! Globals and aliases, and the other ops that stand directly in a module.

use rilm_ir::{Attr, AttrKind, Flag, Focus, Op, Result, Type, Value, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::format::Directive;
use rilm_syntax::{Hooks, OpState, Parser, Print, Printer, TokenKind};

use super::keywords::{self, LINKAGE, UNNAMED_ADDRESS, VISIBILITY};
use super::symbols::{COMDAT, is_module, parse_comdat, print_comdat, verify_comdat};
use super::types::{
    array, holds_string, is_foreign_pointee, is_local_only, is_outwardly_compatible, is_pointer, mnemonic, target_name,
};
use crate::shared::query::{is_opaque, items, reachable, type_attr};
use crate::shared::signature::print_body;
use crate::shared::symbol::NAME;
use crate::shared::syntax::{parse_flag, print_flag, print_symbol_name, print_types};

const GLOBAL_TYPE: &str = "global_type";
const ALIAS_TYPE: &str = "alias_type";
const VALUE: &str = "value";
const CONSTANT: &str = "constant";
const THREAD_LOCAL: &str = "thread_local_";
/// The attributes that both a global and an alias show before their name.
const QUALIFIERS: [&str; 5] = [NAME, LINKAGE.attr, VISIBILITY.attr, THREAD_LOCAL, UNNAMED_ADDRESS.attr];

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("mlir.global").syntax(parse_global, print_global).verify(verify_global).verify_regions(verify_initializer);
    hooks.op("mlir.alias").syntax(parse_alias, print_alias).verify(verify_alias).verify_regions(verify_aliasee);
    hooks.op("mlir.ifunc").verify(|op| verify_defining_linkage(op, false));
    let linkage = Directive::new(
        |p, slots| {
            let linkage = LINKAGE.parse(p, slots.state);
            slots.set_attr(0, linkage);
            Ok(())
        },
        |p, parts| p.str(LINKAGE.of(parts.op)),
    );
    hooks.directive("LLVMLinkage", linkage);
    hooks.op("linker_options").verify(verify_in_module);
    hooks.op("module_flags").verify(verify_flags);
}

fn parse_qualifiers(p: &mut Parser<'_>, state: &mut OpState) {
    keywords::parse(p, state, &[LINKAGE, VISIBILITY]);
    parse_flag(p, state, "thread_local", THREAD_LOCAL);
    keywords::parse(p, state, &[UNNAMED_ADDRESS]);
}

fn print_qualifiers(p: &mut Printer<'_>, op: Op<'_>) {
    write!(p, " {}", LINKAGE.of(op));
    keywords::print(p, op, &[VISIBILITY]);
    print_flag(p, op, "thread_local", THREAD_LOCAL);
    keywords::print(p, op, &[UNNAMED_ADDRESS]);
}

/// Any attributes, and any `: type`.
fn parse_attrs_and_type(p: &mut Parser<'_>, state: &mut OpState) -> Result<Option<Type>> {
    p.optional_dict(&mut state.attrs)?;
    match p.optional_colon_type_list()?[..] {
        [_, _, ..] => Err(p.error_at(state.name_span, "expected zero or one type")),
        ref types => Ok(types.first().copied()),
    }
}

fn declared_type(op: Op<'_>, name: &str) -> Type {
    type_attr(op, name).unwrap_or_else(Type::wildcard)
}

fn print_type_and_body(p: &mut Printer<'_>, op: Op<'_>, name: &str) {
    print_types(p, [declared_type(op, name)]);
    print_body(p, op);
}

fn parse_global(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_qualifiers(p, state);
    parse_flag(p, state, CONSTANT, CONSTANT);
    state.set_attr(NAME, p.symbol_name()?);
    p.expect(TokenKind::LParen)?;
    let mut length = None;
    if !p.eat(TokenKind::RParen) {
        let value = p.attr()?;
        length = value.as_bytes().map(<[u8]>::len);
        state.set_attr(VALUE, value);
        p.expect(TokenKind::RParen)?;
    }
    parse_comdat(p, state)?;
    let ty = match (parse_attrs_and_type(p, state)?, length) {
        (Some(ty), _) => p.optional_region(state, &[]).map(|_| ty)?,
        (None, Some(length)) => {
            p.registry.make_type("llvm.array", vec![Attr::of_type(Type::i8()), Attr::i64(length as i64)])
        }
        (None, None) => return Err(p.error_at(state.name_span, "type can only be omitted for string globals")),
    };
    if state.regions.is_empty() {
        p.empty_region(state);
    }
    state.set_attr(GLOBAL_TYPE, Attr::of_type(ty));
    Ok(())
}

fn print_global(p: &mut Printer<'_>, op: Op<'_>) {
    print_qualifiers(p, op);
    print_flag(p, op, CONSTANT, CONSTANT);
    print_symbol_name(p, op);
    p.delimited("(", op.attr(VALUE), ")", |p, value| p.attr(value));
    print_comdat(p, op);
    p.attr_dict(op, &[&QUALIFIERS[..], &[GLOBAL_TYPE, CONSTANT, VALUE, COMDAT]].concat());
    if op.attr(VALUE).and_then(Attr::as_bytes).is_none() {
        print_type_and_body(p, op, GLOBAL_TYPE);
    }
}

fn parse_alias(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_qualifiers(p, state);
    state.set_attr(NAME, p.symbol_name()?);
    let ty = parse_attrs_and_type(p, state)?.ok_or_else(|| p.wrong_token("expected ':'"))?;
    state.set_attr(ALIAS_TYPE, Attr::of_type(ty));
    p.region(state, &[]).map(drop)
}

fn print_alias(p: &mut Printer<'_>, op: Op<'_>) {
    print_qualifiers(p, op);
    print_symbol_name(p, op);
    p.attr_dict(op, &[&QUALIFIERS[..], &[ALIAS_TYPE]].concat());
    print_type_and_body(p, op, ALIAS_TYPE);
}

fn has_storage(ty: Type) -> bool {
    match is_outwardly_compatible(ty) {
        true => !matches!(mnemonic(ty), "void" | "token" | "metadata" | "label"),
        false => is_foreign_pointee(ty),
    }
}

fn verify_in_module(op: Op<'_>) -> Verdict {
    ensure!(op, op.parent().is_none_or(is_module), "must appear at the module level");
    Ok(())
}

fn is_zero(value: &Attr) -> bool {
    reachable(value, |value| items(Some(value))).all(|part| part.as_array().is_some() || is_zero_number(part))
}

/// One number, or all the elements of a tensor.
fn is_zero_number(value: &Attr) -> bool {
    match value.kind() {
        AttrKind::Int(value, _) => *value == 0,
        AttrKind::Float(..) => value.as_float() == Some(0.0),
        AttrKind::Dense(dense) if dense.ty().element().is_scalar() => {
            (0..if dense.is_splat() { 1 } else { dense.len() }).all(|index| is_zero_number(&dense.get(index)))
        }
        AttrKind::Dense(dense) => dense.bytes().iter().all(|&byte| byte == 0),
        AttrKind::Sparse { values, .. } => is_zero_number(values),
        _ => false,
    }
}

fn verify_global(op: Op<'_>) -> Verdict {
    let (ty, value) = (declared_type(op, GLOBAL_TYPE), op.attr(VALUE));
    ensure!(op, has_storage(ty), "expects type to be a valid element type for an LLVM global");
    verify_in_module(op)?;
    ensure!(
        op,
        value.and_then(Attr::as_bytes).is_none_or(|text| holds_string(ty, text)),
        "requires an i8 array type of the length equal to that of the string attribute"
    );
    ensure!(op, !is_local_only(ty), "this target extension type cannot be used in a global");
    ensure!(
        op,
        target_name(ty).is_none() || value.is_none(),
        "global with target extension type can only be initialized with zero-initializer"
    );
    match LINKAGE.of(op) {
        "common" => ensure!(op, value.is_none_or(is_zero), "expected zero value for 'common' linkage"),
        "appending" => ensure!(op, array(ty).is_some(), "expected array type for 'appending' linkage"),
        _ => {}
    }
    verify_comdat(op)?;
    ensure_plain!(
        op => Focus::Attr("alignment"),
        op.int_attr("alignment").is_none_or(|alignment| (alignment as u64).is_power_of_two()),
        "alignment attribute is not a power of 2"
    );
    Ok(())
}

/// What the body of a global or an alias returns.
pub(super) fn initial_value(op: Op<'_>) -> Option<Value<'_>> {
    op.body()?.last()?.operands().first()
}

fn verify_no_effects(op: Op<'_>, message: &str) -> Verdict {
    let is_inert = |inner: &Op<'_>| match inner.name() {
        "llvm.inline_asm" => inner.attr("has_side_effects").is_none(),
        _ => inner.has(Flag::Pure) || is_opaque(*inner),
    };
    op.children().find(|inner| !is_inert(inner)).map_or(Ok(()), |inner| Err(inner.plain_error(message)))
}

fn verify_initializer(op: Op<'_>) -> Verdict {
    if op.body().is_none() {
        return Ok(());
    }
    let Some(found) = initial_value(op).map(Value::ty) else { bail!(op, "initializer region cannot return void") };
    let expected = declared_type(op, GLOBAL_TYPE);
    ensure!(op, found == expected, "initializer region type '{found}' does not match global type '{expected}'");
    verify_no_effects(op, "ops with side effects not allowed in global initializers")?;
    ensure!(op, op.attr(VALUE).is_none(), "cannot have both initializer value and region");
    Ok(())
}

/// The linkage of an alias or an indirect function.
fn verify_defining_linkage(op: Op<'_>, is_alias: bool) -> Verdict {
    const OPTIONS: &str = "private, internal, linkonce, weak, linkonce_odr, weak_odr";
    let linkage = LINKAGE.of(op);
    let (kind, last) =
        if is_alias { ("aliases", "external or available_externally") } else { ("ifuncs", "or external linkage") };
    ensure!(
        op,
        !matches!(linkage, "appending" | "common" | "extern_weak") && (is_alias || linkage != "available_externally"),
        "'{linkage}' linkage not supported in {kind}, available options: {OPTIONS}, {last}"
    );
    Ok(())
}

fn verify_alias(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        has_storage(declared_type(op, ALIAS_TYPE)),
        "expects type to be a valid element type for an LLVM global alias"
    );
    verify_defining_linkage(op, true)
}

fn verify_aliasee(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        initial_value(op).is_some_and(|it| is_pointer(it.ty())),
        "initializer region must always return a pointer"
    );
    verify_no_effects(op, "ops with side effects are not allowed in alias initializers")
}

fn verify_flags(op: Op<'_>) -> Verdict {
    verify_in_module(op)?;
    let flags = items(op.attr("flags"));
    ensure!(
        op,
        flags.iter().all(|flag| flag.instance_of("llvm.mlir.module_flag").is_some()),
        "expected a module flag attribute"
    );
    Ok(())
}

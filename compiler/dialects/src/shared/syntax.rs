//! Small pieces of syntax that many dialects have in common.

use rilm_ir::{Attr, Catalog, NamedAttr, Op, Result, Type, Value};
use rilm_syntax::format::{Parts, Slot, Slots};
use rilm_syntax::{Delimiter, OpState, Operand, Parser, Print, Printer, TokenKind};

use super::query::items;

/// `%value : type`, into an operand slot and the type slot after it.
pub(crate) fn parse_typed(p: &mut Parser<'_>, slots: &mut Slots<'_>, slot: usize) -> Result {
    slots.add_operands(slot, [p.operand()?]);
    slots.add_types(slot + 1, [p.colon_type()?]);
    Ok(())
}

/// `%a, %b : type, type`, into an operand slot and the type slot after it.
pub(crate) fn parse_typed_list(p: &mut Parser<'_>, slots: &mut Slots<'_>, slot: usize) -> Result {
    slots.add_operands(slot, p.operand_list(Delimiter::None)?);
    slots.add_types(slot + 1, p.colon_type_list()?);
    Ok(())
}

pub(crate) fn print_typed(p: &mut Printer<'_>, value: Value<'_>) {
    p.value(value);
    p.str(" : ");
    p.ty(value.ty());
}

pub(crate) fn parenthesized<'s, T>(p: &mut Parser<'s>, read: impl FnOnce(&mut Parser<'s>) -> Result<T>) -> Result<T> {
    p.expect(TokenKind::LParen)?;
    let value = read(p)?;
    p.expect(TokenKind::RParen).map(|()| value)
}

pub(crate) fn parse_symbol_ref(p: &mut Parser<'_>) -> Result<Attr> {
    p.attr_of_class("", None, |attr| attr.as_symbol_path().is_some())
}

/// Any `{"name" = %value, ...}`, into a slot of operands and the slot of names after it.
pub(crate) fn parse_named_operands(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let names = p.list(Delimiter::OptionalBrace, |p| {
        let name = p.attr_of_class("", None, |name| name.as_bytes().is_some())?;
        p.expect(TokenKind::Equal)?;
        slots.add_operands(0, [p.operand()?]);
        Ok(name)
    })?;
    slots.set_attr(1, Attr::array(names));
    Ok(())
}

/// What [`parse_named_operands`] reads, with `open` for its brace.
pub(crate) fn print_named_operands(p: &mut Printer<'_>, parts: Parts<'_>, open: &str) {
    let names = items(parts.attr(1));
    if !names.is_empty() {
        p.delimited(open, names.iter().zip(parts.values(0).iter()), "}", |p, (name, value)| {
            p.attr(name);
            p.str(" = ");
            p.value(value);
        });
    }
}

/// The case with this keyword of the enum attribute that a slot holds.
pub(crate) fn slot_case(p: &Parser<'_>, slots: &Slots<'_>, slot: usize, keyword: &str) -> Option<Attr> {
    let Slot::Attr(index) = slots.kinds[slot] else { return None };
    let class = slots.state.def.spec.attributes[usize::from(index)].constraint.class?.get();
    let spec = p.registry.param_by_class(class.cpp)?;
    super::enum_case(p.registry, &format!("{}.{}", spec.dialect, spec.mnemonic), keyword)
}

/// Operands that follow a comma, if there is one.
pub(crate) fn trailing_operands(p: &mut Parser<'_>) -> Result<Vec<Operand>> {
    if p.eat(TokenKind::Comma) { p.operand_list(Delimiter::None) } else { Ok(Vec::new()) }
}

/// The dictionary of the attributes that the op's definition does not declare.
pub(crate) fn print_discardable(p: &mut Printer<'_>, op: Op<'_>) {
    p.optional_dict(op.attrs().iter().filter(|attr| !op.is_inherent(attr.name)));
}

/// ` : i32, f32`.
pub(crate) fn print_types(p: &mut Printer<'_>, types: impl IntoIterator<Item = Type>) {
    p.delimited(" : ", types, "", |p, ty| p.ty(ty));
}

/// A unit attribute that is written as `keyword`.
pub(crate) fn parse_flag(p: &mut Parser<'_>, state: &mut OpState, keyword: &str, attr: &'static str) {
    state.attrs.extend(p.eat_keyword(keyword).then(|| NamedAttr::new(attr, Attr::unit())));
}

pub(crate) fn print_flag(p: &mut Printer<'_>, op: Op<'_>, keyword: &str, attr: &str) {
    if op.attr(attr).is_some() {
        write!(p, " {keyword}");
    }
}

/// A space and `@name`, for an op that defines a symbol.
pub(crate) fn print_symbol_name(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.symbol_name(op.attr(super::symbol::NAME).and_then(Attr::as_bytes).unwrap_or_default());
}

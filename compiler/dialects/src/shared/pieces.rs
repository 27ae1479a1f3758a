//! Small pieces of syntax and small questions about IR that many dialects have in common.

use rilm_ir::{Attr, Block, Catalog, Op, OpKind, Result, Type, Value};
use rilm_syntax::format::{Parts, Slot, Slots};
use rilm_syntax::{Delimiter, Parser, Print, Printer, TokenKind};

/// `%value : type`, into an operand slot and the type slot after it.
pub fn parse_typed(p: &mut Parser<'_>, slots: &mut Slots<'_>, slot: usize) -> Result {
    slots.add_operands(slot, [p.operand()?]);
    slots.add_types(slot + 1, [p.colon_type()?]);
    Ok(())
}

/// `%a, %b : type, type`, into an operand slot and the type slot after it.
pub fn parse_typed_list(p: &mut Parser<'_>, slots: &mut Slots<'_>, slot: usize) -> Result {
    slots.add_operands(slot, p.operand_list(Delimiter::None)?);
    slots.add_types(slot + 1, p.colon_type_list()?);
    Ok(())
}

pub fn print_typed(p: &mut Printer<'_>, value: Value<'_>) {
    p.value(value);
    p.str(" : ");
    p.ty(value.ty());
}

pub fn parenthesized<'s, T>(p: &mut Parser<'s>, read: impl FnOnce(&mut Parser<'s>) -> Result<T>) -> Result<T> {
    p.expect(TokenKind::LParen)?;
    let value = read(p)?;
    p.expect(TokenKind::RParen).map(|()| value)
}

pub fn parse_symbol_ref(p: &mut Parser<'_>) -> Result<Attr> {
    p.attr_of_class("", None, |attr| attr.as_symbol_path().is_some())
}

/// Any `{"name" = %value, ...}`, into a slot of operands and the slot of names after it.
pub fn parse_named_operands(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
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
pub fn print_named_operands(p: &mut Printer<'_>, parts: Parts<'_>, open: &str) {
    let names = items(parts.attr(1));
    if !names.is_empty() {
        p.delimited(open, names.iter().zip(parts.values(0).iter()), "}", |p, (name, value)| {
            p.attr(name);
            p.str(" = ");
            p.value(value);
        });
    }
}

/// The elements of an array attribute; none if it is absent.
pub fn items(array: Option<&Attr>) -> &[Attr] {
    array.and_then(Attr::as_array).unwrap_or_default()
}

/// The bytes of a string attribute, as text; empty if it is absent.
pub fn text<'m>(op: Op<'m>, name: &str) -> std::borrow::Cow<'m, str> {
    String::from_utf8_lossy(op.attr(name).and_then(Attr::as_bytes).unwrap_or_default())
}

pub fn type_attr(op: Op<'_>, name: &str) -> Option<Type> {
    op.attr(name)?.as_type()
}

/// Whether it is the dialect type with this full name.
pub fn is_a(ty: Type, name: &str) -> bool {
    ty.instance_of(name).is_some()
}

/// `T`, for the type `!name<T>`.
pub fn wrapped(ty: Type, name: &str) -> Option<Type> {
    ty.instance_of(name)?.params.first()?.as_type()
}

/// Whether two lists of types are the same, as far as they are known.
pub fn same_types(left: impl ExactSizeIterator<Item = Type>, right: impl ExactSizeIterator<Item = Type>) -> bool {
    left.len() == right.len() && super::first_mismatch(left, right).is_none()
}

/// The last op of a region's entry block.
pub fn last_op(op: Op<'_>, region: usize) -> Option<Op<'_>> {
    op.regions().nth(region)?.entry().and_then(Block::last)
}

pub fn is_opaque(op: Op<'_>) -> bool {
    op.def().kind == OpKind::Opaque
}

pub fn has_parent(op: Op<'_>, name: &str) -> bool {
    op.parent().is_some_and(|parent| parent.is(name))
}

/// The case with this keyword of the enum attribute that a slot holds.
pub fn slot_case(p: &Parser<'_>, slots: &Slots<'_>, slot: usize, keyword: &str) -> Option<Attr> {
    let Slot::Attr(index) = slots.kinds[slot] else { return None };
    let class = slots.state.def.spec.attributes[usize::from(index)].constraint.class?.get();
    let spec = p.registry.param_by_class(class.cpp)?;
    super::enum_case(p.registry, &format!("{}.{}", spec.dialect, spec.mnemonic), keyword)
}

//! Pieces of syntax that several of the ops share.

use rilm_ir::{Attr, Op, Result, Span, Type};
use rilm_syntax::{Parser, Printer};

use super::enum_case;

/// A case of the enum attribute `spirv.KIND`, in quotes.
pub(super) fn quoted_case(p: &mut Parser<'_>, kind: &str) -> Result<Attr> {
    let start = p.span();
    let written = p.attr_of_type(Some(Type::none()))?;
    let text =
        written.as_str().ok_or_else(|| p.error_at(start, format!("expected {kind} attribute specified as string")))?;
    known_case(p, start, kind, text, &written)
}

/// A case of the enum attribute `spirv.KIND`, as a keyword.
pub(super) fn bare_case(p: &mut Parser<'_>, kind: &str) -> Result<Attr> {
    let (start, text) = (p.span(), p.keyword()?);
    known_case(p, start, kind, text, text)
}

fn known_case(p: &Parser<'_>, start: Span, kind: &str, text: &str, shown: impl std::fmt::Display) -> Result<Attr> {
    enum_case(p.registry, &format!("spirv.{kind}"), text)
        .ok_or_else(|| p.error_at(start, format!("invalid {kind} attribute specification: {shown}")))
}

/// The keyword of a case, or of each bit that it has.
pub(super) fn spelling(case: Option<&Attr>) -> String {
    let spell = |case: &Attr| Some(case.instance()?.def.spec?.enumeration()?.spell(case.enum_value()?));
    case.and_then(spell).unwrap_or_default().into_owned()
}

/// Whether a bit enum has the case with this keyword.
pub(super) fn has_bit(case: Option<&Attr>, keyword: &str) -> bool {
    let bit = |case: &Attr| Some(case.instance()?.def.spec?.enumeration()?.value_of(keyword)? & case.enum_value()?);
    case.and_then(bit).is_some_and(|bit| bit != 0)
}

/// A space and the op's enum attribute, in quotes.
pub(super) fn print_quoted(p: &mut Printer<'_>, op: Op<'_>, name: &str) {
    write!(p, " \"{}\"", spelling(op.attr(name)));
}

/// An integer, which is an `i32` without saying so.
pub(super) fn word(p: &mut Parser<'_>) -> Result<Attr> {
    p.attr_of_class("", Some(Type::i32()), |attr| attr.as_int().is_some())
}

pub(super) fn is_flat_symbol(attr: &Attr) -> bool {
    attr.as_symbol_path().is_some_and(|path| path.len() == 1)
}

pub(super) fn flat_symbol(p: &mut Parser<'_>) -> Result<Attr> {
    p.attr_of_class("", None, is_flat_symbol)
}

/// The op's attribute after `before`, if it has it.
pub(super) fn print_attr(p: &mut Printer<'_>, op: Op<'_>, before: &str, name: &str) {
    if let Some(attr) = op.attr(name) {
        p.str(before);
        p.attr(attr);
    }
}

/// A space and `@name`, from the op's attribute that is a string or a reference.
pub(super) fn print_symbol(p: &mut Printer<'_>, op: Op<'_>, name: &str) {
    if let Some(symbol) = op.attr(name).and_then(|attr| attr.as_symbol_path().map_or(Some(attr), <[Attr]>::first)) {
        p.str(" ");
        p.symbol_name(symbol.as_bytes().unwrap_or_default());
    }
}

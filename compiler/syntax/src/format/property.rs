//! Properties that are no attributes in C++. Each is held as the attribute that the generic form shows.

use rilm_ir::print::{AttrPrinter, Print};
use rilm_ir::spec::Property;
use rilm_ir::{Attr, Code, Result, Type};

use super::class::dense_array;
use super::enums::{parse_enum, print_enum};
use crate::{Delimiter, Parser, TokenKind};

/// An integer that fits in `width` bits, with or without a sign.
pub(super) fn integer(p: &mut Parser<'_>, width: u32) -> Result<i128> {
    let (start, value) = (p.span(), p.integer::<i128>()?);
    let fits = width >= 128 || (-(1 << (width - 1))..1 << width).contains(&value);
    if fits { Ok(value) } else { Err(p.error_at(p.span_from(start), "integer value too large")) }
}

/// Whether a value of the property starts at the next token.
pub(super) fn is_next(p: &Parser<'_>, property: &Property) -> bool {
    match property {
        Property::Unit => p.at_keyword("unit") || p.at_keyword("unit_absent"),
        Property::Bool | Property::Integer { .. } => {
            p.at(TokenKind::Integer) || p.at(TokenKind::Minus) || p.at_keyword("true") || p.at_keyword("false")
        }
        Property::String => p.at(TokenKind::String),
        Property::Enum { mnemonic: Some(mnemonic), .. } => p.at_keyword(mnemonic),
        Property::Enum { .. } => p.at(TokenKind::Word) || p.at(TokenKind::String),
        Property::Optional { element, bare } => {
            p.at_keyword("none") || if *bare { is_next(p, element) } else { p.at_keyword("some") }
        }
        Property::Array(_) | Property::DenseArray { .. } => p.at(TokenKind::LSquare),
        Property::Unknown => true,
    }
}

pub(super) fn parse(p: &mut Parser<'_>, property: &Property) -> Result<Attr> {
    Ok(match property {
        Property::Unit => match p.optional_keyword_of(&["unit", "unit_absent"]) {
            Some("unit") => Attr::unit(),
            Some(_) => Attr::bool(false),
            None => return Err(p.error("expected 'unit' or 'unit_absent'")),
        },
        Property::Bool => Attr::bool(integer(p, 1)? != 0),
        Property::Integer { width } => Attr::int(integer(p, *width)?, Type::int(*width)),
        Property::String => Attr::string(p.string()?),
        Property::Enum { cases, mnemonic } => {
            let value = match mnemonic {
                Some(mnemonic) => p.expect_keyword(mnemonic).and_then(|()| p.enclosed("", |p| parse_enum(p, cases)))?,
                None => parse_enum(p, cases)?,
            };
            Attr::int(value, Type::int(cases.width))
        }
        Property::Optional { .. } if p.eat_keyword("none") => Attr::array([]),
        Property::Optional { element, bare: true } => Attr::array([parse(p, element)?]),
        Property::Optional { element, .. } if p.eat_keyword("some") => {
            Attr::array([p.enclosed("", |p| parse(p, element))?])
        }
        Property::Optional { .. } => return Err(p.error("expected 'none' or 'some<prop>'")),
        Property::Array(element) => Attr::array(p.list(Delimiter::Square, |p| parse(p, element))?),
        Property::DenseArray { width } => dense_array(p, *width, false)?,
        Property::Unknown => {
            return Err(p.error("has a property whose syntax rilm does not know").with_code(Code::Unsupported));
        }
    })
}

pub(super) fn print(p: &mut AttrPrinter, property: &Property, value: &Attr) {
    let items = value.as_array().unwrap_or_default();
    match property {
        Property::Unit => p.str(if value.as_bool() == Some(false) { "unit_absent" } else { "unit" }),
        Property::Bool | Property::Integer { .. } | Property::String | Property::Unknown => p.untyped_attr(value),
        Property::Enum { cases, mnemonic } => {
            let value = value.enum_value().unwrap_or_default();
            match mnemonic {
                Some(mnemonic) => {
                    p.str(mnemonic);
                    p.delimited("<", [value], ">", |p, value| print_enum(p, cases, value));
                }
                None => print_enum(p, cases, value),
            }
        }
        Property::Optional { .. } if items.is_empty() => p.str("none"),
        Property::Optional { element, bare: true } => print(p, element, &items[0]),
        Property::Optional { element, .. } => p.delimited("some<", items, ">", |p, item| print(p, element, item)),
        Property::Array(element) => p.delimited("[", items, "]", |p, item| print(p, element, item)),
        Property::DenseArray { .. } => p.stripped_attr(value),
    }
}

//! Enum cases. Upstream generates three parsers for them, which differ in what they accept and in their errors.

use itertools::Itertools;
use rilm_ir::print::{AttrPrinter, is_bare_identifier};
use rilm_ir::spec::EnumSpec;
use rilm_ir::{Error, Result, Span, nearest};

use crate::{Parser, TokenKind};

fn keywords(cases: &EnumSpec) -> impl Iterator<Item = &'static str> + Clone {
    cases.cases.iter().map(|case| case.keyword)
}

fn offer(p: &Parser<'_>, cases: &EnumSpec) {
    p.expecting(|| keywords(cases).map(|case| crate::Expected::Case(case.to_owned())));
}

fn separator(cases: &EnumSpec) -> TokenKind {
    if cases.separator.contains('|') { TokenKind::Bar } else { TokenKind::Comma }
}

#[cold]
fn suggesting(error: Error, cases: &EnumSpec, span: Span, typed: &str) -> Error {
    let quote = if span.len() as usize > typed.len() { "\"" } else { "" };
    error.suggesting(span, nearest(typed, keywords(cases)).map(|near| format!("{quote}{near}{quote}")))
}

/// The value of an op's attribute called `name`: a keyword or a string. `None` if it is optional and not there.
pub(super) fn parse_attr_case(p: &mut Parser<'_>, cases: &EnumSpec, name: &str, optional: bool) -> Result<Option<u64>> {
    offer(p, cases);
    let (token, span) = (p.token(), p.span());
    if let Some(case) = cases.cases.iter().find(|case| token.is_word(case.keyword)) {
        p.bump();
        return Ok(Some(case.value));
    }
    match p.optional_string() {
        Some(text) if text.is_empty() => Ok(None),
        Some(text) => {
            let text = String::from_utf8_lossy(&text);
            let invalid = || p.error_at(span, format!("invalid {name} attribute specification: \"{text}\""));
            cases.value_of(&text).map(Some).ok_or_else(|| suggesting(invalid(), cases, span, &text))
        }
        None if optional => Ok(None),
        None => {
            let listed = keywords(cases).filter(|keyword| is_bare_identifier(keyword)).join(", ");
            let expected = "expected string or keyword containing one of the following enum values for attribute";
            Err(suggesting(p.error(format!("{expected} '{name}' [{listed}]")), cases, span, token.text()))
        }
    }
}

pub(super) fn print_attr_case(p: &mut AttrPrinter, cases: &EnumSpec, value: u64) {
    let text = cases.spell(value);
    if cases.is_bit && !value.is_power_of_two() { p.string(&*text) } else { p.keyword_or_string(&*text) }
}

/// The parameter of an `EnumAttr`.
pub(super) fn parse_listed_case(p: &mut Parser<'_>, cases: &EnumSpec) -> Result<u64> {
    let (start, mut value) = (p.span(), 0);
    loop {
        offer(p, cases);
        let (span, text) = (p.span(), p.keyword_or_string()?);
        value |= cases.value_of(&text).ok_or_else(|| {
            let message = format!("expected {} to be one of: {}", cases.cpp_type, keywords(cases).join(", "));
            suggesting(p.error_at(start, message), cases, span, &text)
        })?;
        if !cases.is_bit || !p.eat(separator(cases)) {
            return Ok(value);
        }
    }
}

/// A case, or for a bit enum several, as a property or a plain parameter is written.
pub fn parse_enum(p: &mut Parser<'_>, cases: &EnumSpec) -> Result<u64> {
    let (is_list, mut value) = (cases.is_bit && !cases.quotes_bits, 0);
    loop {
        offer(p, cases);
        let span = p.span();
        let text = if is_list { p.optional_keyword().map(Into::into) } else { p.optional_keyword_or_string() };
        let text = text.ok_or_else(|| p.error(format!("expected keyword for {}", cases.summary)))?;
        value |= cases.value_of(&text).ok_or_else(|| {
            let listed = keywords(cases).join(", ");
            let message = format!("expected one of [{listed}] for {}, got: {text}", cases.summary);
            suggesting(p.error_at(span, message), cases, span, &text)
        })?;
        if !is_list || !p.eat(separator(cases)) {
            return Ok(value);
        }
    }
}

/// What [`parse_enum`] reads.
pub fn print_enum(p: &mut AttrPrinter, cases: &EnumSpec, value: u64) {
    let text = cases.spell(value);
    if is_bare_identifier(&text) || cases.is_bit && !cases.quotes_bits { p.str(&text) } else { p.string(&*text) }
}

//! An old TOSA op taken apart, and the changes that can be made to it.

use itertools::Itertools;
use rilm_ir::{Attr, NamedAttr, Result, Span, Type};
use rilm_syntax::{Delimiter, Parser, TokenKind};

use crate::older::text::{mismatch, one_line, operand, type_after};

/// A value's name or a type, as it is written.
type Written = String;

pub(super) struct Parts {
    /// Without the dialect.
    pub name: &'static str,
    /// Where the operands start.
    pub span: Span,
    pub operands: Vec<(Written, Type, Written)>,
    pub result: Type,
    result_text: Written,
    /// Each with how its value is written.
    attrs: Vec<(NamedAttr, Written)>,
    /// The ops that make its new operands.
    before: String,
    pub is_changed: bool,
}

fn entries(p: &mut Parser<'_>) -> Result<Vec<(NamedAttr, Written)>> {
    p.list(Delimiter::OptionalBrace, |p| {
        let name = rilm_ir::intern(&p.keyword_or_string()?);
        let (value, text) =
            if p.eat(TokenKind::Equal) { p.spelled(Parser::attr)? } else { (Attr::unit(), "unit".into()) };
        Ok((NamedAttr::new(name, value), text))
    })
}

impl Parts {
    /// Reads the generic form or the custom one.
    pub(super) fn parse(p: &mut Parser<'_>, name: &'static str) -> Result<Parts> {
        let span = p.span();
        let names = match p.token().kind {
            TokenKind::LParen => p.list(Delimiter::Paren, operand)?,
            TokenKind::Percent => p.list(Delimiter::None, operand)?,
            _ => Vec::new(),
        };
        let mut attrs = if p.at(TokenKind::Less) { p.enclosed("", entries)? } else { Vec::new() };
        attrs.extend(entries(p)?);
        p.expect(TokenKind::Colon)?;
        let types = p.list(Delimiter::Paren, |p| p.spelled(Parser::ty))?;
        let (result, result_text) = type_after(p, TokenKind::Arrow)?;
        if names.len() != types.len() {
            return mismatch(p);
        }
        let operands = names.into_iter().zip(types).map(|(name, (ty, text))| (name, ty, text)).collect();
        Ok(Parts { name, span, operands, result, result_text, attrs, before: String::new(), is_changed: false })
    }

    /// The ops that make its new operands, and then the op, a line each.
    pub(super) fn text(&self) -> String {
        let (operands, types) =
            (self.operands.iter().map(|it| &it.0).join(", "), self.operands.iter().map(|it| &it.2).join(", "));
        let attrs = self.attrs.iter().map(|(attr, text)| format!("{} = {}", attr.name, one_line(text))).join(", ");
        let attrs = if attrs.is_empty() { attrs } else { format!(" {{{attrs}}}") };
        let head = match self.name {
            "const" => "\"tosa.const\"()".to_owned(),
            name => format!("tosa.{name} {operands}"),
        };
        format!("{}{}{attrs} : ({types}) -> {}", self.before, head.trim_end(), self.result_text)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Attr> {
        self.attrs.iter().find(|(attr, _)| attr.name == name).map(|(attr, _)| &attr.value)
    }

    pub(super) fn take(&mut self, name: &str) -> Option<Attr> {
        let (attr, _) = self.attrs.remove(self.attrs.iter().position(|(attr, _)| attr.name == name)?);
        self.is_changed = true;
        Some(attr.value)
    }

    pub(super) fn set(&mut self, name: &'static str, value: Attr) {
        self.set_as(name, value.to_string(), value);
    }

    /// An enum attribute, which is written as its keyword.
    pub(super) fn set_case(&mut self, name: &'static str, keyword: &str) {
        self.set_as(name, keyword.to_owned(), Attr::unit());
    }

    fn set_as(&mut self, name: &'static str, text: Written, value: Attr) {
        self.take(name);
        self.attrs.push((NamedAttr::new(name, value), text));
        self.is_changed = true;
    }

    pub(super) fn rename(&mut self, old: &str, today: &'static str) -> Option<()> {
        self.attrs.iter_mut().find(|(attr, _)| attr.name == old)?.0.name = today;
        self.is_changed = true;
        Some(())
    }

    /// Adds an op before this one, and its result to the operands.
    pub(super) fn add_operand(&mut self, p: &Parser<'_>, stem: &str, op: &str, inputs: &str, ty: Written) {
        self.before += &format!("{} = {op} : ({inputs}) -> {ty}\n", p.fresh_name(stem));
        self.operands.push((p.fresh_name(stem), Type::none(), ty));
        self.is_changed = true;
    }

    pub(super) fn add_shape(&mut self, p: &Parser<'_>, stem: &str, sizes: &[i64]) {
        let (rank, values) = (sizes.len(), if sizes.is_empty() { String::new() } else { format!("{sizes:?}") });
        let op = format!("tosa.const_shape {{values = dense<{values}> : tensor<{rank}xindex>}}");
        self.add_operand(p, stem, &op, "", format!("!tosa.shape<{rank}>"));
    }

    /// Turns the list attribute `name` into a shape.
    pub(super) fn shape_from_attr(&mut self, p: &Parser<'_>, name: &str) -> Option<()> {
        self.take(name)?.to_ints().map(|sizes| self.add_shape(p, name, &sizes))
    }

    /// A constant list of integers or floats.
    pub(super) fn add_numbers(&mut self, p: &Parser<'_>, stem: &str, numbers: &[i64], element: Type) -> Option<()> {
        let ty = Type::tensor(&[numbers.len() as i64], Some(element).filter(|element| element.is_int_or_float())?);
        let point = if element.is_float() { ".0" } else { "" };
        let values = numbers.iter().map(|number| format!("{number}{point}")).join(", ");
        let values = if numbers.len() == 1 { values } else { format!("[{values}]") };
        self.add_operand(
            p,
            stem,
            &format!("\"tosa.const\"() <{{values = dense<{values}> : {ty}}}>"),
            "",
            ty.to_string(),
        );
        Some(())
    }
}

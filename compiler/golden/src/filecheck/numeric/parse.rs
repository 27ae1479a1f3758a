//! Reads numeric blocks.

use bstr::ByteSlice;
use num_bigint::BigInt;

use super::{Block, Expression, Format, Operator, Step};
use crate::filecheck::variables::{NumericDeclaration, Variables, is_pseudo, read_name};
use crate::filecheck::{Parsed, eat, eat_number, eat_while, error_at};

const MAX_NESTING: usize = 1024;
const BAD_FORMAT: &str = "invalid matching format specification in expression";
const MISSING_OPERAND: &str = "missing operand in expression";

/// Reads what stands between `[[#` and `]]`. `line` is `None` on the command line.
pub(crate) fn parse_block<'a>(
    source: &'a [u8],
    line: Option<usize>,
    variables: &mut Variables<'a>,
) -> Parsed<'a, Block<'a>> {
    let (specifier, rest) = match source.split_once_str(",") {
        Some((specifier, rest)) if !specifier.contains(&b'(') => (parse_format(specifier.trim_ascii())?, rest),
        _ => (Specifier::default(), source),
    };
    let (name, rest) = rest.split_once_str(":").map_or((None, rest), |(name, rest)| (Some(name), rest));

    let mut parser = Parser::new(rest, line, variables);
    parser.has_explicit_format = specifier.format.is_some();
    let has_constraint = parser.eat("==");
    parser.rest = parser.rest.trim_ascii_start();
    let implied = match parser.rest {
        [] if has_constraint => {
            return Err(error_at(parser.rest, "empty numeric expression should not have a constraint"));
        }
        [] => None,
        _ => {
            parser.may_be_constraint = !has_constraint;
            parser.sum(b"")?
        }
    };
    let steps = parser.steps;
    let format = specifier.format.or(implied).unwrap_or(Format { precision: specifier.precision, ..Format::UNSIGNED });
    Ok(Block {
        format,
        defines: name.map(|name| declare(name.trim_ascii_start(), format, line, variables)).transpose()?,
        expression: (!steps.is_empty()).then_some(Expression { source, steps }),
    })
}

/// Reads the older `[[@LINE+1]]`.
pub(crate) fn parse_line_expression<'a>(
    source: &'a [u8],
    line: Option<usize>,
    variables: &mut Variables<'a>,
) -> Parsed<'a, Block<'a>> {
    let mut parser = Parser::new(source, line, variables);
    let name = read_name(&mut parser.rest)?;
    if parser.rest.starts_with(b"(") {
        return Err(error_at(name, "unexpected function call"));
    }
    parser.variable(name)?;
    if !parser.rest.is_empty() {
        let operator = parser.operator()?;
        if parser.rest.starts_with(b"(") {
            return Err(error_at(parser.rest, "parenthesized expression not permitted here"));
        }
        parser.constant(&[])?;
        parser.steps.push(Step::Apply(operator));
    }
    if !parser.rest.is_empty() {
        let rest = parser.rest;
        return Err(error_at(rest, format!("unexpected characters at end of expression '{}'", rest.as_bstr())));
    }
    Ok(Block { format: Format::UNSIGNED, defines: None, expression: Some(Expression { source, steps: parser.steps }) })
}

#[derive(Default)]
struct Specifier {
    format: Option<Format>,
    precision: u16,
}

fn parse_format(mut rest: &[u8]) -> Parsed<'_, Specifier> {
    if !eat(&mut rest, "%") {
        return Err(error_at(rest, BAD_FORMAT));
    }
    let flags = rest;
    let has_0x = eat(&mut rest, "#");
    let precision = if eat(&mut rest, ".") { eat_number(&mut rest) } else { Some(0) };
    let precision = precision.ok_or_else(|| error_at(rest, "invalid precision in format specifier"))?;
    let conversion = rest.first().copied();
    if conversion.is_some_and(|conversion| !b"udxX".contains(&conversion)) {
        return Err(error_at(rest, "invalid format specifier in expression"));
    }
    if has_0x && !matches!(conversion, Some(b'x' | b'X')) {
        return Err(error_at(flags, "alternate form only supported for hex values"));
    }
    if rest.len() > 1 {
        return Err(error_at(rest[1..].trim_ascii_start(), BAD_FORMAT));
    }
    Ok(Specifier { format: conversion.map(|conversion| Format { conversion, precision, has_0x }), precision })
}

fn declare<'a>(
    mut rest: &'a [u8],
    format: Format,
    line: Option<usize>,
    variables: &mut Variables<'a>,
) -> Parsed<'a, &'a [u8]> {
    let name = read_name(&mut rest)?;
    let rest = rest.trim_ascii_start();
    if is_pseudo(name) {
        return Err(error_at(name, "definition of pseudo numeric variable unsupported"));
    }
    if variables.declared_strings.contains(name) {
        return Err(error_at(name, format!("string variable with name '{}' already exists", name.as_bstr())));
    }
    if !rest.is_empty() {
        return Err(error_at(rest, "unexpected characters after numeric variable name"));
    }
    if variables.declared_numbers.entry(name).or_insert(NumericDeclaration { format, line }).format != format {
        return Err(error_at(rest, "format different from previous variable definition"));
    }
    Ok(name)
}

/// The format that an operand's variables imply.
type Implied = Option<Format>;

struct Parser<'a, 'v> {
    rest: &'a [u8],
    line: Option<usize>,
    variables: &'v mut Variables<'a>,
    steps: Vec<Step<'a>>,
    depth: usize,
    has_explicit_format: bool,
    /// Whether a bad first operand might be a mistyped `==`.
    may_be_constraint: bool,
}

impl<'a, 'v> Parser<'a, 'v> {
    fn new(rest: &'a [u8], line: Option<usize>, variables: &'v mut Variables<'a>) -> Self {
        Self {
            rest,
            line,
            variables,
            steps: Vec::new(),
            depth: 0,
            has_explicit_format: false,
            may_be_constraint: false,
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        eat(&mut self.rest, token)
    }

    /// Reads terms up to the end or one of `closers`.
    fn sum(&mut self, closers: &[u8]) -> Parsed<'a, Implied> {
        let start = self.rest;
        let mut left = self.spelled(Self::operand)?;
        while self.rest.trim_ascii_start().first().is_some_and(|next| !closers.contains(next)) {
            let operator = self.operator()?;
            let right = self.spelled(Self::operand)?;
            self.steps.push(Step::Apply(operator));
            left = (&start[..start.len() - self.rest.len()], self.common_format(start, left, right)?);
        }
        self.rest = self.rest.trim_ascii_start();
        Ok(left.1)
    }

    /// Runs `read`, and also gives the text that it took.
    fn spelled(&mut self, read: impl FnOnce(&mut Self) -> Parsed<'a, Implied>) -> Parsed<'a, (&'a [u8], Implied)> {
        let start = self.rest;
        let implied = read(self)?;
        Ok((start[..start.len() - self.rest.len()].trim_ascii_end(), implied))
    }

    fn common_format(&self, at: &'a [u8], left: (&[u8], Implied), right: (&[u8], Implied)) -> Parsed<'a, Implied> {
        match (left.1, right.1) {
            (Some(first), Some(second)) if first != second && !self.has_explicit_format => {
                let sides = format!("'{}' ({first}) and '{}' ({second})", left.0.as_bstr(), right.0.as_bstr());
                Err(error_at(
                    at,
                    format!("implicit format conflict between {sides}, need an explicit format specifier"),
                ))
            }
            (first, second) => Ok(first.or(second)),
        }
    }

    fn operator(&mut self) -> Parsed<'a, Operator> {
        let operator = if self.eat("+") {
            Operator::Add
        } else if self.eat("-") {
            Operator::Sub
        } else {
            let symbol = self.rest.chars().next().unwrap_or_default();
            return Err(error_at(self.rest, format!("unsupported operation '{symbol}'")));
        };
        self.rest = self.rest.trim_ascii_start();
        if self.rest.is_empty() { Err(error_at(self.rest, MISSING_OPERAND)) } else { Ok(operator) }
    }

    fn operand(&mut self) -> Parsed<'a, Implied> {
        if self.eat("(") {
            let implied = self.nested(b")")?;
            return self.close("nested").map(|()| implied);
        }
        match read_name(&mut self.rest) {
            Ok(name) if self.rest.trim_ascii_start().starts_with(b"(") => self.call(name),
            Ok(name) => self.variable(name),
            Err(_) => self.constant(&[("0x", 16), ("0X", 16), ("0b", 2), ("0B", 2), ("0o", 8)]).map(|()| None),
        }
    }

    fn nested(&mut self, closers: &[u8]) -> Parsed<'a, Implied> {
        self.rest = self.rest.trim_ascii_start();
        if self.rest.is_empty() {
            return Err(error_at(self.rest, MISSING_OPERAND));
        }
        if self.depth == MAX_NESTING {
            return Err(error_at(self.rest, format!("expression nested deeper than {MAX_NESTING} levels")));
        }
        self.depth += 1;
        let implied = self.sum(closers);
        self.depth -= 1;
        implied
    }

    fn close(&mut self, what: &str) -> Parsed<'a, ()> {
        if self.eat(")") {
            Ok(())
        } else {
            Err(error_at(self.rest, format!("missing ')' at end of {what} expression")))
        }
    }

    fn call(&mut self, name: &'a [u8]) -> Parsed<'a, Implied> {
        let operator = match name {
            b"add" => Operator::Add,
            b"sub" => Operator::Sub,
            b"mul" => Operator::Mul,
            b"div" => Operator::Div,
            b"min" => Operator::Min,
            b"max" => Operator::Max,
            _ => return Err(error_at(name, format!("call to undefined function '{}'", name.as_bstr()))),
        };
        let mut arguments = Vec::new();
        while self.eat(if arguments.is_empty() { "(" } else { "," }) {
            self.rest = self.rest.trim_ascii_start();
            match self.rest.first() {
                None => break,
                Some(b')') if arguments.is_empty() => break,
                Some(b',' | b')') => return Err(error_at(self.rest, "missing argument")),
                Some(_) => arguments.push(self.spelled(|parser| parser.nested(b",)"))?),
            }
        }
        self.close("call")?;
        let [left, right] = arguments[..] else {
            let (function, given) = (name.as_bstr(), arguments.len());
            return Err(error_at(name, format!("function '{function}' takes 2 arguments but {given} given")));
        };
        self.steps.push(Step::Apply(operator));
        self.common_format(name, left, right)
    }

    fn variable(&mut self, name: &'a [u8]) -> Parsed<'a, Implied> {
        if is_pseudo(name) {
            if name != b"@LINE" {
                return Err(error_at(name, format!("invalid pseudo numeric variable '{}'", name.as_bstr())));
            }
            self.steps.push(self.line.map_or(Step::Variable(name), |line| Step::Constant(line.into())));
            return Ok(Some(Format::UNSIGNED));
        }
        let undeclared = NumericDeclaration { format: Format::UNSIGNED, line: None };
        let declaration = self.variables.declared_numbers.entry(name).or_insert(undeclared);
        if declaration.line.is_some() && declaration.line == self.line {
            let message = format!("numeric variable '{}' defined earlier in the same CHECK directive", name.as_bstr());
            return Err(error_at(name, message));
        }
        self.steps.push(Step::Variable(name));
        Ok(Some(declaration.format))
    }

    /// Reads an integer. Where other `radixes` are allowed, a leading zero means octal.
    fn constant(&mut self, radixes: &[(&str, u32)]) -> Parsed<'a, ()> {
        let start = self.rest;
        let is_negative = eat(&mut self.rest, "-");
        let is_octal = !radixes.is_empty() && matches!(self.rest, [b'0', b'0'..=b'9', ..]);
        let marked = radixes.iter().find(|(mark, _)| eat(&mut self.rest, mark));
        let radix = marked.map_or(if is_octal { 8 } else { 10 }, |(_, radix)| *radix);
        let digits = eat_while(&mut self.rest, |byte| char::from(byte).is_digit(radix));
        let Some(value) = BigInt::parse_bytes(digits, radix) else {
            let is_first = self.may_be_constraint && self.steps.is_empty() && self.depth == 0;
            let alternative = if is_first { "matching constraint or " } else { "" };
            return Err(error_at(start, format!("invalid {alternative}operand format")));
        };
        self.steps.push(Step::Constant(if is_negative { -value } else { value }));
        Ok(())
    }
}

//! The pattern of one directive: its text, `{{regexes}}` and `[[variables]]`.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::directive::{Directive, Kind};
use super::numeric::{self, Block, Expression, Format};
use super::variables::{Variables, is_pseudo, read_name, undefined};
use super::{Options, Parsed, SyntaxError, eat, eat_while, error_at, is_blank};
use crate::posix::{Flags, Regex};

pub(crate) enum Piece<'a> {
    Text(&'a [u8]),
    /// What stands between `{{` and `}}`.
    Regex(&'a [u8]),
    /// What stands between `[[` and `]]`.
    Block(&'a [u8]),
}

/// Takes the next piece from the front of `rest`, which is not empty.
pub(crate) fn read_piece<'a>(rest: &mut &'a [u8]) -> Parsed<'a, Piece<'a>> {
    let start = *rest;
    if eat(rest, "{{") {
        let (regex, after) =
            rest.split_once_str("}}").ok_or_else(|| error_at(start, "found start of regex string with no end '}}'"))?;
        *rest = after;
        return Ok(Piece::Regex(regex));
    }
    if !start.starts_with(b"[[[") && eat(rest, "[[") {
        let length = block_length(rest)?.ok_or_else(|| error_at(start, "Invalid substitution block, no ]] found"))?;
        let block = &rest[..length];
        *rest = &rest[length + 2..];
        return Ok(Piece::Block(block));
    }
    let mut openers = memchr::memchr2_iter(b'{', b'[', start);
    let length = openers.find(|&at| at > 0 && start.get(at + 1) == Some(&start[at])).unwrap_or(start.len());
    *rest = &start[length..];
    Ok(Piece::Text(&start[..length]))
}

fn block_length(text: &[u8]) -> Parsed<'_, Option<usize>> {
    let (mut offset, mut depth) = (0, 0);
    while let Some(&byte) = text.get(offset) {
        match byte {
            b'\\' => offset += 1,
            b'[' => depth += 1,
            b']' if depth > 0 => depth -= 1,
            b']' if text.get(offset + 1) == Some(&b']') => return Ok(Some(offset)),
            b']' => return Err(error_at(&text[offset..], "missing closing \"]\" for regex variable")),
            _ => {}
        }
        offset += 1;
    }
    Ok(None)
}

/// A use of a variable, or an expression, whose text is known when the search starts.
pub(super) struct Substitution<'a> {
    pub spelling: &'a [u8],
    number: Option<Box<(Expression<'a>, Format)>>,
}

impl<'a> Substitution<'a> {
    pub(super) fn text(&self, variables: &Variables<'a>) -> Result<Cow<'a, [u8]>, Vec<SyntaxError<'a>>> {
        match self.number.as_deref() {
            Some((expression, format)) => Ok(expression.render(*format, variables)?.into_bytes().into()),
            None => variables
                .strings
                .get(self.spelling)
                .map(|&text| text.into())
                .ok_or_else(|| vec![undefined(self.spelling)]),
        }
    }
}

/// A variable that a match sets. The n-th is the regex's n-th capture.
pub(super) struct Definition<'a> {
    pub name: &'a [u8],
    pub format: Option<Format>,
}

/// Where a pattern was written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Line(usize),
    /// The n-th `--implicit-check-not`, from 1.
    Implicit(usize),
}

pub(super) struct Pattern<'a> {
    /// Its `pattern` is trimmed.
    pub directive: Directive<'a>,
    pub origin: Origin,
    pub regex: Regex,
    /// The n-th fills the regex's n-th hole.
    pub substitutions: Vec<Substitution<'a>>,
    pub definitions: Vec<Definition<'a>>,
}

impl<'a> Pattern<'a> {
    pub(super) fn parse(
        mut directive: Directive<'a>,
        origin: Origin,
        options: &Options,
        variables: &mut Variables<'a>,
    ) -> Parsed<'a, Self> {
        if !options.keeps_margins() {
            if matches!(origin, Origin::Line(_)) {
                eat_while(&mut directive.pattern, is_blank);
            }
            let margin = directive.pattern.iter().rev().take_while(|&&byte| is_blank(byte)).count();
            directive.pattern = &directive.pattern[..directive.pattern.len() - margin];
        }
        let regex = Regex::new(Flags { by_line: true, lower_case: options.ignore_case });
        let mut pattern = Self { directive, origin, regex, substitutions: Vec::new(), definitions: Vec::new() };
        let (text, prefix) = (directive.pattern, directive.prefix.as_bstr());
        match (directive.kind, text) {
            (Kind::End, _) => {}
            (Kind::Empty, []) => pattern.push_regex(b"\n$", text)?,
            (Kind::Empty, _) => {
                let message = format!("found non-empty check string for empty check with prefix '{prefix}:'");
                return Err(error_at(text, message));
            }
            (_, []) => return Err(error_at(text, format!("found empty check string with prefix '{prefix}:'"))),
            _ if directive.is_literal => pattern.regex.push_literal(text),
            (kind, _) if options.match_full_lines && kind != Kind::Not => {
                pattern.push_regex(if options.strict_whitespace { b"^" } else { b"^ *" }, text)?;
                pattern.push_pieces(variables)?;
                pattern.push_regex(if options.strict_whitespace { b"$" } else { b" *$" }, text)?;
            }
            _ => pattern.push_pieces(variables)?,
        }
        Ok(pattern)
    }

    pub(super) fn kind(&self) -> Kind {
        self.directive.kind
    }

    pub(super) fn has_string_definition_or_any_use(&self) -> bool {
        !self.substitutions.is_empty() || self.definitions.iter().any(|definition| definition.format.is_none())
    }

    fn line(&self) -> Option<usize> {
        if let Origin::Line(line) = self.origin { Some(line) } else { None }
    }

    fn push_pieces(&mut self, variables: &mut Variables<'a>) -> Parsed<'a, ()> {
        let mut rest = self.directive.pattern;
        while !rest.is_empty() {
            match read_piece(&mut rest)? {
                Piece::Text(text) => self.regex.push_literal(text),
                Piece::Regex(regex) => self.push_regex(regex, regex)?,
                Piece::Block([b'#', block @ ..]) => {
                    self.push_number(numeric::parse_block(block, self.line(), variables)?, block)?;
                }
                Piece::Block(block) => self.push_string_block(block, variables)?,
            }
        }
        Ok(())
    }

    fn push_regex(&mut self, regex: &[u8], at: &'a [u8]) -> Parsed<'a, ()> {
        self.regex.push_expression(regex).map_err(|error| error_at(at, format!("invalid regex: {error}")))
    }

    fn push_string_block(&mut self, block: &'a [u8], variables: &mut Variables<'a>) -> Parsed<'a, ()> {
        let colon = block.find_byte(b':');
        if let Some(blank) = block[..colon.unwrap_or(block.len())].iter().position(|&byte| is_blank(byte)) {
            return Err(error_at(&block[blank..], "unexpected whitespace"));
        }
        let mut rest = block;
        let name = read_name(&mut rest)?;
        if colon.is_some() {
            if is_pseudo(name) || !eat(&mut rest, ":") {
                return Err(error_at(name, "invalid name in string variable definition"));
            }
            variables.declare_string(name)?;
            let capture = self.open_definition(Definition { name, format: None });
            if !rest.is_empty() {
                self.push_regex(rest, rest)?;
            }
            self.regex.close_capture(capture);
        } else if is_pseudo(name) {
            self.push_number(numeric::parse_line_expression(block, self.line(), variables)?, block)?;
        } else if !rest.is_empty() {
            return Err(error_at(name, "invalid name in string variable use"));
        } else if let Some(capture) = self.definitions.iter().rposition(|it| it.name == name && it.format.is_none()) {
            self.regex.push_back_reference(capture);
        } else {
            self.push_substitution(Substitution { spelling: name, number: None });
        }
        Ok(())
    }

    fn push_number(&mut self, block: Block<'a>, spelling: &'a [u8]) -> Parsed<'a, ()> {
        let format = block.format;
        let capture = block.defines.map(|name| self.open_definition(Definition { name, format: Some(format) }));
        match block.expression {
            Some(expression) => {
                self.push_substitution(Substitution { spelling, number: Some(Box::new((expression, format))) })
            }
            None => self.push_regex(format.wildcard().as_bytes(), spelling)?,
        }
        if let Some(capture) = capture {
            self.regex.close_capture(capture);
        }
        Ok(())
    }

    fn open_definition(&mut self, definition: Definition<'a>) -> usize {
        self.definitions.push(definition);
        self.regex.open_capture()
    }

    fn push_substitution(&mut self, substitution: Substitution<'a>) {
        self.regex.push_hole(self.substitutions.len());
        self.substitutions.push(substitution);
    }
}

//! Finds the directives in a check file.

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::{Parsed, eat, eat_number, eat_while, error_at, range_in};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `CHECK`, or `CHECK-COUNT-n`.
    Plain(u32),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
    /// Stands for the end of the input, after the last `CHECK-NOT` or `CHECK-DAG`.
    End,
}

pub(crate) const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("EMPTY", Kind::Empty),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
];

impl Kind {
    /// Whether it must match after the ordered directive before it.
    pub(super) fn is_ordered(self) -> bool {
        !matches!(self, Self::Not | Self::Dag)
    }

    pub(super) fn count(self) -> u32 {
        if let Self::Plain(count) = self { count } else { 1 }
    }

    pub(super) fn suffix(self) -> Option<&'static str> {
        let named = SUFFIXES.iter().find(|(_, kind)| *kind == self).map(|(name, _)| *name);
        named.or((self.count() > 1).then_some("COUNT"))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Directive<'a> {
    pub prefix: &'a [u8],
    pub kind: Kind,
    pub is_literal: bool,
    /// From the colon to the end of the line.
    pub pattern: &'a [u8],
}

impl Directive<'_> {
    /// How messages call it.
    pub(super) fn name(&self) -> String {
        let (prefix, modifier) = (self.prefix.as_bstr(), if self.is_literal { "{LITERAL}" } else { "" });
        match self.kind.suffix() {
            _ if self.kind == Kind::End => "implicit EOF".to_owned(),
            Some(suffix) => format!("{prefix}-{suffix}{modifier}"),
            None => format!("{prefix}{modifier}"),
        }
    }
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

struct Prefix<'p> {
    finder: Finder<'p>,
    is_comment: bool,
    /// Its first occurrence that is not known to lie behind the scanner.
    next: Option<usize>,
}

/// The directives of a text, in order. It goes on after a malformed one.
pub(crate) struct Scanner<'a, 'p> {
    text: &'a [u8],
    offset: usize,
    prefixes: Vec<Prefix<'p>>,
}

impl<'a, 'p> Scanner<'a, 'p> {
    pub(crate) fn new(text: &'a [u8], prefixes: &[&'p str], comments: &[&'p str]) -> Self {
        let all = prefixes.iter().map(|name| (name, false)).chain(comments.iter().map(|name| (name, true)));
        let prefixes = all.filter(|(name, _)| !name.is_empty()).map(|(&name, is_comment)| {
            let finder = Finder::new(name);
            Prefix { next: finder.find(text), finder, is_comment }
        });
        Self { text, offset: 0, prefixes: prefixes.collect() }
    }

    /// The first prefix ahead, the longest of those that start there, and whether it starts a comment.
    fn next_prefix(&mut self) -> Option<(&'a [u8], bool)> {
        let (text, offset) = (self.text, self.offset);
        for prefix in self.prefixes.iter_mut().filter(|prefix| prefix.next.is_some_and(|next| next < offset)) {
            prefix.next = prefix.finder.find(&text[offset..]).map(|at| offset + at);
        }
        let ahead = self.prefixes.iter().filter_map(|prefix| Some((prefix.next?, prefix)));
        let (start, prefix) =
            ahead.min_by_key(|(start, prefix)| (*start, usize::MAX - prefix.finder.needle().len()))?;
        Some((&text[start..start + prefix.finder.needle().len()], prefix.is_comment))
    }

    fn take_line(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        self.offset = range_in(self.text, line).end;
        line
    }
}

impl<'a> Iterator for Scanner<'a, '_> {
    type Item = Parsed<'a, Directive<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (prefix, is_comment) = self.next_prefix()?;
            let place = range_in(self.text, prefix);
            let mut rest = &self.text[place.end..];
            self.offset = place.end + eat_while(&mut { rest }, is_word_byte).len();
            if self.text[..place.start].last().is_some_and(|&byte| is_word_byte(byte)) {
                continue;
            }
            if is_comment {
                if eat(&mut rest, ":") {
                    self.take_line(rest);
                }
                continue;
            }
            let is_misspelled = rest.starts_with(b"_");
            let kind = match read_kind(&mut rest, prefix) {
                Ok(Some(kind)) => kind,
                Ok(None) => continue,
                Err(error) => return Some(Err(error)),
            };
            let Some(is_literal) = read_modifiers(&mut rest) else { continue };
            let pattern = self.take_line(rest);
            if is_misspelled {
                let written = &self.text[place.start..range_in(self.text, pattern).start];
                return Some(Err(error_at(written, format!("misspelled directive '{}'", written.as_bstr()))));
            }
            return Some(Ok(Directive { prefix, kind, is_literal, pattern }));
        }
    }
}

fn read_kind<'a>(rest: &mut &'a [u8], prefix: &[u8]) -> Parsed<'a, Option<Kind>> {
    if !eat(rest, "-") && !eat(rest, "_") {
        return Ok(Some(Kind::Plain(1)));
    }
    let prefix = prefix.as_bstr();
    if eat(rest, "COUNT-") {
        return match eat_number::<i32>(rest) {
            Some(count @ 1..) if matches!(rest.first(), Some(b':' | b'{')) => {
                Ok(Some(Kind::Plain(count.unsigned_abs())))
            }
            _ => Err(error_at(rest, format!("invalid count in -COUNT specification on prefix '{prefix}'"))),
        };
    }
    let suffixes = *rest;
    let read_suffix = |rest: &mut &[u8]| SUFFIXES.iter().find(|(name, _)| eat(rest, name)).map(|(_, kind)| *kind);
    let kind = read_suffix(rest);
    let mut after = *rest;
    if eat(&mut after, "-")
        && let (Some(Kind::Not), Some(other)) | (Some(other), Some(Kind::Not)) = (kind, read_suffix(&mut after))
        && !matches!(other, Kind::Not | Kind::Label)
        && after.starts_with(b":")
    {
        return Err(error_at(suffixes, format!("unsupported -NOT combo on prefix '{prefix}'")));
    }
    Ok(kind)
}

/// Reads up to the colon. Gives whether `{LITERAL}` was there, or `None` where this is no directive.
fn read_modifiers(rest: &mut &[u8]) -> Option<bool> {
    if eat(rest, ":") {
        return Some(false);
    }
    let mut separator = "{";
    while eat(rest, separator) {
        *rest = rest.trim_ascii_start().strip_prefix(b"LITERAL")?.trim_ascii_start();
        separator = ",";
    }
    (separator == "," && eat(rest, "}:")).then_some(true)
}

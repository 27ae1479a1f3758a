//! Finds the `RUN:` lines of a test, and lit's other keywords.

use std::ops::Range;

use super::ScriptError;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keyword {
    Run,
    Define,
    Redefine,
    Requires,
    Unsupported,
    ExpectedFailure,
}

const KEYWORDS: [(&str, Keyword); 6] = [
    ("RUN", Keyword::Run),
    ("REDEFINE", Keyword::Redefine),
    ("DEFINE", Keyword::Define),
    ("REQUIRES", Keyword::Requires),
    ("UNSUPPORTED", Keyword::Unsupported),
    ("XFAIL", Keyword::ExpectedFailure),
];

/// A keyword's line, joined with those that continue it.
pub(crate) struct Statement {
    pub keyword: Keyword,
    pub line: usize,
    /// Of its first line, from the keyword on.
    pub range: Range<usize>,
    pub text: String,
}

pub(crate) fn has_run_line(text: &[u8]) -> bool {
    memchr::memmem::find(text, b"RUN:").is_some()
}

pub(crate) fn parse(text: &str) -> Result<Vec<Statement>, ScriptError> {
    let stop = memchr::memmem::find_iter(text.as_bytes(), "END.").find(|&at| {
        let rest_of_line = text[at + "END.".len()..].lines().next();
        rest_of_line.is_none_or(|rest| rest.trim().is_empty())
    });
    let text = &text[..stop.unwrap_or(text.len())];
    let mut statements: Vec<Statement> = Vec::new();
    let mut latest: [Option<usize>; KEYWORDS.len()] = Default::default();
    let (mut line, mut read) = (1, 0);
    for colon in memchr::memchr_iter(b':', text.as_bytes()) {
        if colon <= read || !text.as_bytes()[colon - 1].is_ascii_uppercase() {
            continue;
        }
        let Some(&(name, keyword)) = KEYWORDS.iter().find(|(name, _)| text[..colon].ends_with(name)) else { continue };
        let value = text[colon + 1..].lines().next().unwrap_or_default();
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[read..colon]).count();
        read = colon + 1 + value.len();
        let value = with_line_numbers(&value.trim().replace(crate::NO_BREAK_SPACE, " "), line);
        let previous = &mut latest[keyword as usize];
        match previous
            .map(|index| &mut statements[index])
            .filter(|earlier: &&mut Statement| earlier.text.ends_with('\\'))
        {
            Some(continued) => {
                continued.text.pop();
                continued.text.truncate(continued.text.trim_end().len());
                continued.text += &format!(" {value}");
            }
            None => {
                *previous = Some(statements.len());
                statements.push(Statement { keyword, line, range: colon - name.len()..read, text: value });
            }
        }
    }
    match statements.iter().find(|statement| statement.text.ends_with('\\')) {
        Some(open) => {
            Err(ScriptError { line: open.line, message: "the line ends in '\\', and nothing continues it".into() })
        }
        None => Ok(statements),
    }
}

/// Expands `%(line)` and `%(line+1)`.
fn with_line_numbers(text: &str, line: usize) -> String {
    let mut pieces = text.split("%(line");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |expanded, piece| {
        let number = piece.split_once(')').and_then(|(offset, rest)| {
            let offset = offset.replace(' ', "");
            Some((line.checked_add_signed(if offset.is_empty() { 0 } else { offset.parse().ok()? })?, rest))
        });
        match number {
            Some((number, rest)) => format!("{expanded}{number}{rest}"),
            None => format!("{expanded}%(line{piece}"),
        }
    })
}

//! Markdown in which a user's text stays text.

use tower_lsp::lsp_types::{MarkupContent, MarkupKind};

/// More of a value or a type than this is not shown.
const LONGEST_CODE: usize = 600;

pub(crate) fn clipped(text: &str, longest: usize) -> String {
    let kept = &text[..text.floor_char_boundary(longest)];
    format!("{kept}{}", if kept.len() < text.len() { " …" } else { "" })
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

pub(crate) fn code_block(language: &str, text: &str) -> String {
    let (text, fence) = (clipped(text, LONGEST_CODE), fence(text, 3));
    format!("{fence}{language}\n{text}\n{fence}")
}

pub(crate) fn code(text: &str) -> String {
    let (text, fence) = (clipped(text, LONGEST_CODE).replace(['\n', '\r'], " "), fence(text, 1));
    if fence.len() > 1 { format!("{fence} {text} {fence}") } else { format!("`{text}`") }
}

/// Text from a definition, where `<`, `*` and `_` are more often C++ than markup.
pub(crate) fn escaped(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words.chars().flat_map(|c| "\\`*_[]<>|&#!".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A description from ODS, which is markdown that is indented as a whole.
pub(crate) fn dedented(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let common = text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    text.lines().map(|line| &line[indent(line).min(common)..]).collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// Joins the paragraphs that are not empty.
pub(crate) fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn markup(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

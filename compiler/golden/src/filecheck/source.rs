//! The texts that FileCheck reads, and messages that quote them.

use std::cell::OnceCell;
use std::ops::Range;

use bstr::{ByteSlice, ByteVec};
use clap::builder::styling::{AnsiColor, Style};

use super::directive::is_word_byte;
use super::{SyntaxError, is_blank, range_in};
use crate::expected::Severity;

const TAB_STOP: usize = 8;

pub struct Source {
    pub(super) name: String,
    pub(super) text: Vec<u8>,
    line_starts: OnceCell<Vec<usize>>,
}

impl Source {
    /// Takes a file's content. CRLF becomes LF and, unless `strict_whitespace`, each run of blanks one space.
    pub fn new(name: &str, mut text: Vec<u8>, strict_whitespace: bool) -> Self {
        if text.find_byte(b'\r').is_some() {
            text = text.replace("\r\n", "\n");
        }
        if !strict_whitespace {
            collapse_blanks(&mut text);
        }
        Self::verbatim(name, text)
    }

    pub(super) fn verbatim(name: &str, text: Vec<u8>) -> Self {
        Self { name: name.to_owned(), text, line_starts: OnceCell::new() }
    }

    /// The line and the column of `offset`, both from 0.
    pub(super) fn position(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', &self.text).map(|at| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset) - 1;
        (line, offset - starts[line])
    }

    fn holds(&self, part: &[u8]) -> bool {
        let whole = self.text.as_ptr_range();
        (whole.start..=whole.end).contains(&part.as_ptr())
    }
}

/// Makes each no-break space two spaces, save in a variable's name, where FileCheck has an error for it.
fn blank_no_break_spaces(text: &mut [u8]) {
    let wanted = crate::NO_BREAK_SPACE.to_string();
    for at in text.find_iter(&wanted).collect::<Vec<_>>() {
        let name = text[..at].iter().rev().take_while(|&&byte| is_word_byte(byte)).count();
        if !text[..at - name].ends_with(b"[[") {
            text[at..at + wanted.len()].fill(b' ');
        }
    }
}

fn collapse_blanks(text: &mut Vec<u8>) {
    blank_no_break_spaces(text);
    if text.find_byte(b'\t').is_some() {
        text.iter_mut().for_each(|byte| *byte = if *byte == b'\t' { b' ' } else { *byte });
    }
    let finder = memchr::memmem::Finder::new("  ");
    let (mut read, mut written) = (0, 0);
    while read < text.len() {
        let end = finder.find(&text[read..]).map_or(text.len(), |at| read + at + 1);
        text.copy_within(read..end, written);
        written += end - read;
        read = end;
        while text.get(read) == Some(&b' ') {
            read += 1;
        }
    }
    text.truncate(written);
}

/// Writes messages in LLVM's layout.
pub(super) struct Messages<'a> {
    log: &'a mut Vec<u8>,
    sources: Vec<&'a Source>,
    color: bool,
}

impl<'a> Messages<'a> {
    pub(super) fn new(log: &'a mut Vec<u8>, color: bool) -> Self {
        Self { log, sources: Vec::new(), color }
    }

    pub(super) fn add_sources(&mut self, sources: impl IntoIterator<Item = &'a Source>) {
        self.sources.extend(sources);
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.log.push_str(bytes);
    }

    pub(super) fn line(&mut self, text: &str) {
        self.log.push_str(text);
        self.log.push(b'\n');
    }

    pub(super) fn paint(&self, color: AnsiColor, text: &str) -> String {
        let style = if self.color { color.on_default().bold() } else { Style::new() };
        format!("{style}{text}{style:#}")
    }

    pub(super) fn syntax_error(&mut self, error: &SyntaxError<'_>) {
        match error.at {
            Some(at) => self.point_at(at, Severity::Error, &error.message),
            None => self.line(&format!("error: {}", error.message)),
        }
    }

    /// A message about the start of `place`, which is a slice of a source.
    pub(super) fn point_at(&mut self, place: &[u8], severity: Severity, message: &str) {
        let holders = self.sources.iter().filter(|source| source.holds(place));
        // A slice may start where one source ends and the next allocation begins.
        if let Some(source) = holders.max_by_key(|source| source.text.as_ptr()) {
            let start = range_in(&source.text, place).start;
            self.underline(source, start..start, severity, message);
        }
    }

    pub(super) fn underline(&mut self, source: &Source, range: Range<usize>, severity: Severity, message: &str) {
        let text = &source.text;
        let line_start = text[..range.start].rfind_byteset("\r\n").map_or(0, |at| at + 1);
        let line_end = text[range.start..].find_byteset("\r\n").map_or(text.len(), |at| range.start + at);
        let color = match severity {
            Severity::Error => AnsiColor::Red,
            _ => AnsiColor::Blue,
        };
        let label = self.paint(color, &format!("{severity}:"));
        let (line, column) = (source.position(range.start).0 + 1, range.start - line_start + 1);
        self.line(&format!("{}:{line}:{column}: {label} {message}", source.name));

        let (mut quoted, mut marks) = (Vec::new(), String::new());
        for offset in line_start..=line_end {
            let byte = text.get(offset).copied().filter(|_| offset < line_end);
            let width = if byte == Some(b'\t') { TAB_STOP - quoted.len() % TAB_STOP } else { 1 };
            quoted.extend(
                byte.iter().flat_map(|&byte| std::iter::repeat_n(if is_blank(byte) { b' ' } else { byte }, width)),
            );
            let inside = range.contains(&offset) && byte.is_some();
            let mark = if offset == range.start {
                '^'
            } else if inside {
                '~'
            } else {
                ' '
            };
            marks.extend(std::iter::repeat_n(mark, width));
        }
        self.bytes(&quoted);
        self.line("");
        // Bytes are no measure of columns in other text.
        if quoted.is_ascii() {
            let marks = self.paint(AnsiColor::Green, marks.trim_end());
            self.line(&marks);
        }
    }
}

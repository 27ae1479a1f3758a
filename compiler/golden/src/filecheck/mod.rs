//! FileCheck: matches a program's output against the directives of a check file.
//!
//! Every place in a message is a slice of one of the [`Source`]s, which is how the message finds its file and line.

mod definitions;
pub(crate) mod directive;
mod dump;
mod matcher;
mod numeric;
mod options;
pub(crate) mod pattern;
mod report;
mod script;
mod source;
pub(crate) mod variables;

use std::cell::LazyCell;

pub use dump::HELP as DUMP_HELP;
pub use options::Options;
pub use source::Source;

use report::Report;
use script::Script;
use source::Messages;
use variables::Variables;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// The input does not match.
    Failed,
    /// The options, the check file or the input cannot be used.
    Unusable,
}

/// A check file of this many bytes takes long enough to parse that the input is read meanwhile.
const LARGE_CHECK_FILE: usize = 64 << 10;

/// Runs FileCheck and appends what it has to say to `log`.
pub fn check(
    options: &Options,
    check_file: &Source,
    read_input: impl FnOnce() -> Result<Source, String> + Send,
    log: &mut Vec<u8>,
) -> Verdict {
    let definitions = definitions::as_source(&options.definitions);
    let implicit: Vec<Source> = options.implicit_check_not.iter().map(|text| script::implicit_source(text)).collect();
    let mut messages = Messages::new(log, options.color);
    messages.add_sources([check_file, &definitions].into_iter().chain(&implicit));

    let mut variables = Variables::default();
    let mut input = LazyCell::new(read_input);
    let parsed = std::thread::scope(|scope| {
        if check_file.text.len() >= LARGE_CHECK_FILE {
            let input = &mut input;
            scope.spawn(move || _ = LazyCell::force(input));
        }
        definitions::define(&options.definitions, &definitions, &mut variables)?;
        Script::parse(check_file, &implicit, options, &mut variables).map_err(|error| vec![error])
    });
    let script = match parsed {
        Ok(script) => script,
        Err(errors) => {
            errors.iter().for_each(|error| messages.syntax_error(error));
            return Verdict::Unusable;
        }
    };
    let input = match &*input {
        Ok(input) => input,
        Err(message) => {
            messages.line(message);
            return Verdict::Unusable;
        }
    };
    messages.add_sources([input]);

    let mut report = Report::new(options, input, messages);
    let passed = matcher::run(&script, input, options, &mut variables, &mut report);
    report.finish(passed, check_file);
    if passed { Verdict::Passed } else { Verdict::Failed }
}

/// A fault in a check file or a definition.
pub(crate) struct SyntaxError<'a> {
    pub at: Option<&'a [u8]>,
    pub message: String,
}

type Parsed<'a, T> = Result<T, SyntaxError<'a>>;

fn error_at<'a>(at: &'a [u8], message: impl Into<String>) -> SyntaxError<'a> {
    SyntaxError { at: Some(at), message: message.into() }
}

/// Removes `prefix` from the front of `text`, if it is there.
#[inline]
fn eat(text: &mut &[u8], prefix: &str) -> bool {
    text.strip_prefix(prefix.as_bytes()).map(|rest| *text = rest).is_some()
}

/// Removes the bytes that satisfy `accept` from the front of `text`, and returns them.
fn eat_while<'a>(text: &mut &'a [u8], accept: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().position(|&byte| !accept(byte)).unwrap_or(text.len()));
    *text = rest;
    taken
}

fn eat_number<T: std::str::FromStr>(text: &mut &[u8]) -> Option<T> {
    str::from_utf8(eat_while(text, |byte| byte.is_ascii_digit())).ok()?.parse().ok()
}

#[inline]
fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// Where `part`, which is a slice of `whole`, lies in it.
pub(crate) fn range_in(whole: &[u8], part: &[u8]) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

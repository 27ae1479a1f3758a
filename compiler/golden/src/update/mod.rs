//! Rewrites a test's `expected-*` and CHECK lines from what its tools really said.

mod checks;
mod generate;
mod names;
mod outline;

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::edit::{self, Lines};
use crate::expected::{Expectations, Reported, Severity};
use crate::filecheck::Options;
use crate::lit::shell::{option_name, tool_of};

/// What one program of a RUN line has to teach.
pub(crate) enum Observation {
    /// The standard error of a tool that ran with `--verify-diagnostics`.
    Verified(String),
    FileCheck {
        options: Box<Options>,
        check_file: PathBuf,
        input: String,
    },
}

impl Observation {
    pub(crate) fn of(words: &[String], stdin: Vec<u8>, stderr: &[u8], working_dir: &Path) -> Option<Self> {
        let (tool, arguments) = tool_of(words);
        if tool != "FileCheck" {
            let verifies = arguments.iter().any(|argument| option_name(argument) == Some("verify-diagnostics"));
            return verifies.then(|| Self::Verified(stderr.to_str_lossy().into_owned()));
        }
        let options = Box::new(Options::from_arguments(arguments).ok()?);
        let input = if options.input_file == "-" {
            stdin
        } else {
            std::fs::read(working_dir.join(&options.input_file)).ok()?
        };
        let check_file = working_dir.join(options.check_file.as_ref()?);
        Some(Self::FileCheck { options, check_file, input: String::from_utf8(input).ok()? })
    }
}

/// One round of revision of `text`, which the tools read from `path`.
pub(crate) fn revise(text: &str, path: &Path, observations: &[Observation]) -> String {
    // What a tool says about lines holds only until they move, so annotations change in a round of their own.
    let mut annotated = observations.iter().filter_map(|observation| match observation {
        Observation::Verified(log) => Some(revise_annotations(text, path, log)),
        Observation::FileCheck { .. } => None,
    });
    annotated.find(|revised| revised != text).unwrap_or_else(|| {
        observations.iter().fold(text.to_owned(), |text, observation| match observation {
            Observation::FileCheck { options, check_file, input } if check_file == path => {
                checks::refresh(text, path, options, input)
            }
            _ => text,
        })
    })
}

fn revise_annotations(text: &str, path: &Path, log: &str) -> String {
    let (expectations, lines) = (Expectations::parse(text), Lines::new(text));
    let (mut unexpected, mut missing) = (Vec::new(), Vec::new());
    let path = path.to_string_lossy();
    for Reported { line, message, .. } in located_messages(log, &path) {
        if let Some((severity, message)) = message.strip_prefix("unexpected ").and_then(split_severity) {
            unexpected.push(Reported { severity, line, message });
        } else if message.ends_with("was not produced") {
            missing.extend(expectations.all().binary_search_by_key(&line, |it| Some(lines.number_at(it.range.start))));
        }
    }
    edit::apply(text, expectations.repair(&unexpected, &missing))
}

/// The lines of `log` that have the form `PATH:LINE:COLUMN: SEVERITY: MESSAGE`.
pub(crate) fn located_messages<'a>(log: &'a str, path: &str) -> impl Iterator<Item = Reported<'a>> {
    log.lines().filter_map(move |text| {
        let (line, rest) = text.strip_prefix(path)?.strip_prefix(':')?.split_once(':')?;
        let (severity, message) = split_severity(rest.split_once(": ")?.1)?;
        Some(Reported { severity, line: Some(line.parse().ok()?), message })
    })
}

fn split_severity(text: &str) -> Option<(Severity, &str)> {
    Severity::ALL
        .into_iter()
        .find_map(|severity| Some((severity, text.strip_prefix(severity.name())?.strip_prefix(": ")?)))
}

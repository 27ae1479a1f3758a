//! The `expected-error {{...}}` annotations of `--verify-diagnostics`.
//!
//! Lines count from 1 and ranges are in bytes, both within the text that was parsed.

mod older_wordings;
mod parse;
mod repair;

use std::cell::OnceCell;
use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::NO_BREAK_SPACE;
use crate::posix::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Remark,
    Note,
}

impl Severity {
    pub(crate) const ALL: [Self; 4] = [Self::Error, Self::Warning, Self::Remark, Self::Note];

    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note => "note",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A diagnostic that a tool gave. Each attached note is one of its own.
#[derive(Clone, Copy, Debug)]
pub struct Reported<'a> {
    pub severity: Severity,
    /// `None` for an unknown location. Use line 0 for a place in another file.
    pub line: Option<usize>,
    pub message: &'a str,
}

/// The value of `--verify-diagnostics`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Level {
    /// Every diagnostic must be expected, and every expectation met
    #[default]
    All,
    /// Every expectation must be met
    OnlyExpected,
}

/// One annotation.
pub struct Expectation<'a> {
    pub severity: Severity,
    /// The line that it speaks of; `None` for `@unknown`.
    pub line: Option<usize>,
    /// From `expected-` to the closing braces.
    pub range: Range<usize>,
    /// What stands between the outer braces.
    pub text: &'a str,
    regex: Option<Regex>,
}

impl Expectation<'_> {
    fn matches(&self, wording: &str) -> bool {
        match &self.regex {
            Some(regex) => regex.is_match(wording),
            None => wording.contains(self.text) || wording.contains(&self.text.replace(NO_BREAK_SPACE, " ")),
        }
    }
}

/// A reason why verification fails. It is reported as an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub message: String,
    pub kind: MismatchKind,
}

/// What is at fault. `reported` indexes the diagnostics that were passed in, `expectation` [`Expectations::all`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MismatchKind {
    /// The annotation cannot be read.
    Malformed { range: Range<usize> },
    /// Nothing expects this diagnostic.
    Unexpected { reported: usize },
    /// The words and the line are right, and the severity is not.
    WrongSeverity { reported: usize, expectation: usize, range: Range<usize> },
    /// No diagnostic meets this annotation.
    Missing { expectation: usize, range: Range<usize> },
}

/// The annotations of a file, or of one chunk of a split file.
#[derive(Default)]
pub struct Expectations<'a> {
    text: &'a str,
    /// In the order of the text.
    all: Vec<Expectation<'a>>,
    malformed: Vec<Mismatch>,
    layout: OnceCell<repair::Layout<'a>>,
}

impl<'a> Expectations<'a> {
    pub fn all(&self) -> &[Expectation<'a>] {
        &self.all
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.malformed.is_empty()
    }

    /// Everything that differs between the annotations and `reported`, in the order that `mlir-opt` says it.
    pub fn verify(&self, reported: &[Reported<'_>], level: Level) -> Vec<Mismatch> {
        let mut mismatches = self.malformed.clone();
        let mut met = vec![false; self.all.len()];
        let mut by_line: FxHashMap<Option<usize>, Vec<_>> = FxHashMap::default();
        for (index, expected) in self.all.iter().enumerate() {
            by_line.entry(expected.line).or_default().push((index, expected));
        }
        for (index, diagnostic) in reported.iter().enumerate() {
            let wordings = older_wordings::wordings_of(diagnostic.message);
            let on_line = by_line.get(&diagnostic.line).into_iter().flatten().copied();
            let mut alike = on_line.filter(|(_, expected)| wordings.iter().any(|wording| expected.matches(wording)));
            match alike.clone().find(|(_, expected)| expected.severity == diagnostic.severity) {
                Some((expectation, _)) => met[expectation] = true,
                None if level == Level::OnlyExpected => {}
                None => mismatches.push(surprise(index, diagnostic, alike.next_back())),
            }
        }
        let missing = self.all.iter().enumerate().filter(|(index, _)| !met[*index]);
        mismatches.extend(missing.map(|(expectation, expected)| Mismatch {
            message: format!("expected {} \"{}\" was not produced", expected.severity, expected.text),
            kind: MismatchKind::Missing { expectation, range: expected.range.clone() },
        }));
        mismatches
    }
}

fn surprise(reported: usize, diagnostic: &Reported<'_>, near_miss: Option<(usize, &Expectation<'_>)>) -> Mismatch {
    let severity = diagnostic.severity;
    match near_miss {
        Some((expectation, expected)) => Mismatch {
            message: format!("'{severity}' diagnostic emitted when expecting a '{}'", expected.severity),
            kind: MismatchKind::WrongSeverity { reported, expectation, range: expected.range.clone() },
        },
        None => Mismatch {
            message: format!("unexpected {severity}: {}", diagnostic.message),
            kind: MismatchKind::Unexpected { reported },
        },
    }
}

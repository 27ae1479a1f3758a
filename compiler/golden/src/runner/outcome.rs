//! How a test ended.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    /// `--update` rewrote it, and now it passes.
    Updated,
    Unsupported,
    ExpectedFailure,
    Failed,
    UnexpectedPass,
    TimedOut,
    Crashed,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        self >= Self::Failed
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Failure {
    /// The line of the test that is at fault: a CHECK line, an annotation or an op if a tool named one, else a RUN line.
    pub line: usize,
    pub message: String,
    /// The RUN line that failed, with its definitions expanded.
    pub command: String,
    /// What its programs wrote.
    pub output: String,
}

impl Failure {
    pub(super) fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), command: String::new(), output: String::new() }
    }
}

/// A line of `rilm test --format json`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Outcome {
    pub name: String,
    /// Absolute.
    pub path: PathBuf,
    pub verdict: Verdict,
    pub seconds: f64,
    pub failure: Option<Failure>,
}

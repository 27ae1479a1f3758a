//! Runs one test, inside a worker.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::interpreter::Interpreter;
use super::{Failure, InProcess, Test, Verdict};
use crate::expected::Severity;
use crate::lit::script::{self, Keyword, Statement};
use crate::lit::substitute::{self, RunLine};
use crate::lit::{ScriptError, condition};
use crate::update::{Observation, located_messages};

/// A failure shows this many bytes of what its programs wrote.
const MAX_LOG: usize = 32 << 10;

#[derive(Deserialize, Serialize)]
pub(super) struct Job {
    pub test: Test,
    /// A folder of its own, which does not exist yet.
    pub scratch: PathBuf,
    pub updates: bool,
}

pub(super) struct Execution<'a> {
    pub job: &'a Job,
    pub tools: &'a dyn InProcess,
    /// Hears of each RUN line before it runs.
    pub announce: &'a dyn Fn(&RunLine),
}

impl From<ScriptError> for Failure {
    fn from(error: ScriptError) -> Self {
        Self::at(error.line, error.message)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::at(1, error.to_string())
    }
}

impl Execution<'_> {
    pub(super) fn run(&self) -> (Verdict, Option<Failure>) {
        self.judge().unwrap_or_else(|failure| (Verdict::Failed, Some(failure)))
    }

    fn judge(&self) -> Result<(Verdict, Option<Failure>), Failure> {
        let test = &self.job.test;
        let saved = Bytes::from(fs::read(&test.path)?);
        let statements = script::parse(&rilm_files::decode(saved.clone()).to_str_lossy())?;
        let conditions = |keyword| evaluate(&statements, keyword, &test.config.features);
        let holding = |keyword| Ok::<_, Failure>(conditions(keyword)?.into_iter().find(|(_, holds)| *holds));
        if conditions(Keyword::Requires)?.iter().any(|(_, holds)| !holds) || holding(Keyword::Unsupported)?.is_some() {
            return Ok((Verdict::Unsupported, None));
        }
        let lines = self.run_lines(&statements)?;
        if let Some((line, _)) = holding(Keyword::ExpectedFailure)? {
            return Ok(match self.run_all(&lines, &test.path, None) {
                Ok(()) => (Verdict::UnexpectedPass, Some(Failure::at(line, "the test passes, but is marked XFAIL"))),
                Err(_) => (Verdict::ExpectedFailure, None),
            });
        }
        if self.job.updates && self.update(&saved)? {
            return Ok((Verdict::Updated, None));
        }
        self.run_all(&lines, &test.path, None).map_err(|mut failure| {
            if self.job.updates {
                failure.output += "No new CHECK or expected-* lines make this test pass, so it was left as it is.\n";
            }
            failure
        })?;
        Ok((Verdict::Passed, None))
    }

    pub(super) fn run_lines(&self, statements: &[Statement]) -> Result<Vec<RunLine>, Failure> {
        let Test { device, config, .. } = &self.job.test;
        let mut lines = substitute::run_lines(statements, &config.substitutions, &config.features)?;
        lines.extend(
            device.iter().map(|device| RunLine { line: 1, text: format!("rilm run --checks --device {device} %s") }),
        );
        if lines.is_empty() { Err(Failure::at(1, "the test has no RUN line before its 'END.'")) } else { Ok(lines) }
    }

    /// Runs up to the first failure, or, to collect `observations`, to the end.
    pub(super) fn run_all(
        &self,
        lines: &[RunLine],
        source: &Path,
        observations: Option<&mut Vec<Observation>>,
    ) -> Result<(), Failure> {
        let scratch = self.job.scratch.join("run");
        let mut interpreter = Interpreter::new(&self.job.test, source, &scratch, self.tools);
        interpreter.observations = observations.is_some().then(Vec::new);
        let mut outcome = Ok(());
        for line in lines {
            (self.announce)(line);
            let result = interpreter.run_line(&line.text);
            outcome = outcome.and(result.map_err(|complaint| self.blame(line, complaint, &interpreter.log, source)));
            if outcome.is_err() && observations.is_none() {
                break;
            }
        }
        if let Some(observations) = observations {
            *observations = interpreter.observations.unwrap_or_default();
        }
        // It is there only if the test used `%t`.
        _ = fs::remove_dir_all(&scratch);
        outcome
    }

    /// Finds the line of the test that the first error in `log` is about.
    fn blame(&self, run_line: &RunLine, complaint: String, log: &[u8], source: &Path) -> Failure {
        let mut output = log[..log.len().min(MAX_LOG)].to_str_lossy().into_owned();
        if log.len() > MAX_LOG {
            output += &format!("\n({} more bytes)\n", log.len() - MAX_LOG);
        }
        let source = source.to_string_lossy();
        let error = located_messages(&output, &source).find(|located| located.severity == Severity::Error);
        let (line, message) =
            error.and_then(|it| Some((it.line?, it.message.to_owned()))).unwrap_or((run_line.line, complaint));
        let test = &self.job.test;
        let output = if test.device.is_none() { output.replace(&*source, &test.name) } else { output };
        Failure { line, message, command: run_line.text.clone(), output }
    }
}

/// The line and the value of each condition after `keyword`.
fn evaluate(statements: &[Statement], keyword: Keyword, features: &[String]) -> Result<Vec<(usize, bool)>, Failure> {
    let mut values = Vec::new();
    for Statement { line, text, .. } in statements.iter().filter(|statement| statement.keyword == keyword) {
        for expression in text.split(',').map(str::trim).filter(|expression| !expression.is_empty()) {
            let holds = if expression == "*" { Ok(true) } else { condition::holds(expression, features) };
            values.push((*line, holds.map_err(|message| Failure::at(*line, message))?));
        }
    }
    Ok(values)
}

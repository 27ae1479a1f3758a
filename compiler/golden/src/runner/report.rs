//! Outcomes, for people and for CI.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Failure, Outcome, Verdict};

impl Verdict {
    /// lit's code for it, and how the summary counts it.
    fn labels(self) -> (&'static str, &'static str) {
        match self {
            Self::Passed => ("PASS", "passed"),
            Self::Updated => ("UPDATED", "updated"),
            Self::Unsupported => ("UNSUPPORTED", "unsupported"),
            Self::ExpectedFailure => ("XFAIL", "failed as expected"),
            Self::Failed => ("FAIL", "failed"),
            Self::UnexpectedPass => ("XPASS", "passed unexpectedly"),
            Self::TimedOut => ("TIMEOUT", "timed out"),
            Self::Crashed => ("CRASH", "crashed"),
        }
    }
}

/// One line for the test, and the details if it failed.
pub fn describe(outcome: &Outcome) -> String {
    let (code, name) = (outcome.verdict.labels().0, &outcome.name);
    match &outcome.failure {
        Some(failure) => format!("{code}: {name}, line {}: {}\n{}\n", failure.line, failure.message, details(failure)),
        None => format!("{code}: {name}\n"),
    }
}

fn details(Failure { command, output, .. }: &Failure) -> String {
    let command = if command.is_empty() { String::new() } else { format!("$ {command}\n") };
    (command + output)
        .lines()
        .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") })
        .collect()
}

/// The names of the tests that failed, and a count of each verdict.
pub fn summary(outcomes: &[Outcome], elapsed: Duration) -> String {
    let mut counts: BTreeMap<Verdict, usize> = BTreeMap::new();
    let mut text = String::new();
    for Outcome { name, verdict, .. } in outcomes {
        *counts.entry(*verdict).or_default() += 1;
        if verdict.is_failure() {
            text += &format!("{}: {name}\n", verdict.labels().0);
        }
    }
    let counts: Vec<String> = counts.iter().map(|(verdict, count)| format!("{count} {}", verdict.labels().1)).collect();
    let counts = if counts.is_empty() { "0 passed".to_owned() } else { counts.join(", ") };
    format!("{text}{counts} in {:.2} s\n", elapsed.as_secs_f64())
}

/// `None` for a path that is not Unicode, which JSON cannot hold.
pub fn json_line(outcome: &Outcome) -> Option<String> {
    serde_json::to_string(outcome).ok().map(|json| json + "\n")
}

pub fn junit_xml(outcomes: &[Outcome]) -> String {
    let failures = outcomes.iter().filter(|outcome| outcome.verdict.is_failure()).count();
    let skipped = outcomes.iter().filter(|outcome| outcome.verdict == Verdict::Unsupported).count();
    let (tests, time) = (outcomes.len(), outcomes.iter().map(|outcome| outcome.seconds).sum::<f64>());
    let cases: String = outcomes.iter().map(test_case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n\
         <testsuite name=\"rilm\" tests=\"{tests}\" failures=\"{failures}\" skipped=\"{skipped}\" time=\"{time:.3}\">\n\
         {cases}</testsuite>\n</testsuites>\n"
    )
}

fn test_case(outcome: &Outcome) -> String {
    let (folder, name) = outcome.name.rsplit_once('/').unwrap_or(("rilm", &outcome.name));
    let (class, name, time) = (xml_text(&folder.replace('/', ".")), xml_text(name), outcome.seconds);
    let content = match &outcome.failure {
        Some(failure) => {
            format!("<failure message=\"{}\">{}</failure>", xml_text(&failure.message), xml_text(&describe(outcome)))
        }
        None if outcome.verdict == Verdict::Unsupported => "<skipped/>".to_owned(),
        None => String::new(),
    };
    format!("<testcase classname=\"{class}\" name=\"{name}\" time=\"{time:.3}\">{content}</testcase>\n")
}

fn xml_text(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() && !matches!(c, '\t' | '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_forbidden, "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

//! What a file's RUN lines, CHECK lines and expected diagnostics add to its report, or take from it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rilm_golden::Edit;
use rilm_golden::assist::{Lint, LintKind, TestFile};
use rilm_golden::expected::{self, Expectations, Level, MismatchKind, Reported};
use rilm_ir::{Code, Diagnostic, Fix, Span};
use rilm_syntax::{Chunk, Options, Source};

use crate::{Part, expected_severity};

/// The text of a source, with `?` for each byte that is not UTF-8, so that offsets hold.
pub(crate) fn text_of(source: &Source) -> String {
    let bytes = source.bytes(source.span());
    bytes.utf8_chunks().fold(String::new(), |text, run| text + run.valid() + &"?".repeat(run.invalid().len()))
}

/// What the RUN lines say of how a chunk is judged.
#[derive(Clone, Copy, PartialEq)]
struct Rules {
    verifies_diagnostics: bool,
    allow_unregistered: bool,
    /// Nothing but parsing and verifying can meet an annotation.
    is_complete: bool,
}

/// The last judgement of a chunk, which takes a second parse.
#[derive(Default)]
pub(crate) struct Judged(Mutex<Option<(Rules, Vec<Diagnostic>)>>);

pub(crate) struct Test<'a> {
    file: Option<TestFile<'a>>,
    rules: Rules,
}

impl<'a> Test<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let file = TestFile::parse(text);
        let rules = Rules {
            verifies_diagnostics: text.contains("-verify-diagnostics"),
            allow_unregistered: text.contains("-allow-unregistered-dialect"),
            is_complete: file.as_ref().is_none_or(|file| !file.may_produce_other_diagnostics()),
        };
        Self { file, rules }
    }

    pub(crate) fn lints(&self) -> impl Iterator<Item = Diagnostic> {
        self.file.iter().flat_map(TestFile::lints).map(lint_diagnostic)
    }

    /// The diagnostics of a chunk that its annotations do not account for, and the annotations that are not met.
    pub(crate) fn diagnostics(&self, part: &Part) -> Vec<Diagnostic> {
        let mut judged = part.judged.0.lock().unwrap_or_else(PoisonError::into_inner);
        judged.take_if(|(rules, _)| *rules != self.rules);
        judged.get_or_insert_with(|| (self.rules, self.rules.judge(&part.chunk))).1.clone()
    }
}

impl Rules {
    fn judge(self, chunk: &Chunk) -> Vec<Diagnostic> {
        let text = text_of(chunk.source());
        let judge = Judge { source: chunk.source(), expectations: Expectations::parse(&text), text: &text };
        if judge.expectations.is_empty() && !self.verifies_diagnostics {
            return chunk.diagnostics().to_vec();
        }
        if judge.expectations.is_empty() {
            return judge.unaccounted(chunk.diagnostics(), false);
        }
        // Such a test is often broken in further ways that `opt` never gets to, and that nobody minds.
        let options = Options { allow_unregistered: self.allow_unregistered, ..Options::STRICT };
        let strict = Chunk::new(chunk.registry(), chunk.source().clone(), options);
        let found = judge.unaccounted(strict.diagnostics(), self.is_complete);
        // The test's own tool may know an op that stops ours.
        if found.iter().any(|found| matches!(found.code, Code::UnknownOp | Code::UnknownDialect)) {
            return judge.unaccounted(chunk.diagnostics(), false);
        }
        found
    }
}

struct Judge<'a> {
    source: &'a Source,
    text: &'a str,
    expectations: Expectations<'a>,
}

/// A diagnostic, or one of its notes.
struct Message<'a> {
    owner: usize,
    span: Span,
    reported: Reported<'a>,
}

impl Judge<'_> {
    /// `is_complete` says that nothing but `diagnostics` can meet an annotation.
    fn unaccounted(&self, diagnostics: &[Diagnostic], is_complete: bool) -> Vec<Diagnostic> {
        let messages = self.messages(diagnostics);
        let reported: Vec<_> = messages.iter().map(|message| message.reported).collect();
        let (mut found, mut surprises, mut unmet) = (Vec::new(), Vec::new(), Vec::new());
        for mismatch in self.expectations.verify(&reported, Level::All) {
            match mismatch.kind {
                MismatchKind::Unexpected { reported } | MismatchKind::WrongSeverity { reported, .. } => {
                    surprises.push(&messages[reported]);
                }
                MismatchKind::Missing { expectation, range } => unmet.push((expectation, range, mismatch.message)),
                MismatchKind::Malformed { range } => {
                    found.push(warning(Code::Expectation, span(range), mismatch.message))
                }
            }
        }
        let (mut unmet_by_line, mut corrections) = (HashMap::<_, Vec<usize>>::new(), HashMap::new());
        for &(expectation, ..) in unmet.iter().rev() {
            unmet_by_line.entry(self.expectations.all()[expectation].line).or_default().push(expectation);
        }
        for group in surprises.chunk_by(|first, second| first.owner == second.owner) {
            let (first, unexpected): (_, Vec<_>) = (group[0], group.iter().map(|message| message.reported).collect());
            let mut diagnostic = match first.reported.severity {
                expected::Severity::Note => {
                    warning(Code::Expectation, first.span, format!("unexpected note: {}", first.reported.message))
                }
                _ => diagnostics[first.owner].clone(),
            };
            let stale: Vec<usize> =
                unexpected.iter().filter_map(|reported| unmet_by_line.get_mut(&reported.line)?.pop()).collect();
            let title = if stale.is_empty() { "Expect this diagnostic" } else { "Correct the expectation" };
            let fix = self.fix(title, &unexpected, &stale);
            corrections.extend(stale.into_iter().map(|expectation| (expectation, fix.clone())));
            diagnostic.fix = diagnostic.fix.or(fix);
            found.push(diagnostic);
        }
        for (expectation, range, message) in unmet.into_iter().filter(|_| is_complete) {
            let correction = corrections.remove(&expectation).flatten();
            let fix = correction.or_else(|| self.fix("Remove the expectation", &[], &[expectation]));
            found.push(Diagnostic { fix, ..warning(Code::Expectation, span(range), message) });
        }
        found
    }

    fn messages<'d>(&self, diagnostics: &'d [Diagnostic]) -> Vec<Message<'d>> {
        let mut messages = Vec::new();
        for (owner, diagnostic) in diagnostics.iter().enumerate() {
            let first = (expected_severity(diagnostic.severity), diagnostic.span, &diagnostic.message);
            let notes = diagnostic.notes.iter().map(|note| (expected::Severity::Note, note.span, &note.message));
            messages.extend(std::iter::once(first).chain(notes).map(|(severity, span, message)| {
                let line = Some(self.source.position(span.start).line as usize + 1);
                Message { owner, span, reported: Reported { severity, line, message } }
            }));
        }
        messages
    }

    fn fix(&self, title: &str, unexpected: &[Reported<'_>], stale: &[usize]) -> Option<Fix> {
        Some(as_fix(title, Edit::merged(self.text, self.expectations.repair(unexpected, stale))?))
    }
}

fn span(range: Range<usize>) -> Span {
    Span::new(range.start as u32, range.end as u32)
}

fn warning(code: Code, span: Span, message: String) -> Diagnostic {
    *Diagnostic::error(code, span, message).warning()
}

fn as_fix(title: &str, edit: Edit) -> Fix {
    Fix { title: title.to_owned(), span: span(edit.range), text: edit.replacement }
}

fn lint_diagnostic(lint: Lint) -> Diagnostic {
    let code = match lint.kind {
        LintKind::MisspeltDirective => Code::MisspeltDirective,
        LintKind::MissingColon => Code::MissingColon,
        LintKind::UnusedPrefix => Code::UnusedPrefix,
        LintKind::UndefinedVariable => Code::UndefinedCheckVariable,
        LintKind::MalformedDirective => Code::MalformedDirective,
    };
    Diagnostic {
        fix: lint.fix.map(|edit| as_fix("Correct the directive", edit)),
        ..warning(code, span(lint.range), lint.message)
    }
}

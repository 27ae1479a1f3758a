//! All that `rilm check` and the editor say of a file.

use rilm_golden::expected;
use rilm_ir::{Diagnostic, Severity};

use crate::test_file::{Test, text_of};
use crate::{File, analysis};

pub fn expected_severity(severity: Severity) -> expected::Severity {
    match severity {
        Severity::Error => expected::Severity::Error,
        Severity::Warning => expected::Severity::Warning,
        Severity::Remark => expected::Severity::Remark,
    }
}

pub(crate) fn moved(mut diagnostic: Diagnostic, by: u32) -> Diagnostic {
    let notes = diagnostic.notes.iter_mut().map(|note| &mut note.span);
    let spans = notes.chain(diagnostic.fix.as_mut().map(|fix| &mut fix.span)).chain([&mut diagnostic.span]);
    spans.for_each(|span| *span = span.shifted(by));
    diagnostic
}

/// In the order of the text, with spans in the whole file.
#[salsa::tracked(returns(ref), no_eq)]
pub fn diagnostics(db: &dyn salsa::Database, file: File) -> Vec<Diagnostic> {
    let source = file.source(db);
    let text = source.has_test_comments().then(|| text_of(source));
    let test = text.as_deref().map(Test::new);
    let mut all: Vec<Diagnostic> = test.iter().flat_map(Test::lints).collect();
    for part in &analysis(db, file).parts {
        let found = test.as_ref().map_or_else(|| part.chunk.diagnostics().to_vec(), |test| test.diagnostics(part));
        all.extend(found.into_iter().map(|found| moved(found, part.offset)));
    }
    all.sort_by_key(|diagnostic| diagnostic.span.start);
    all
}

//! All that `rilm check` and the editor say of a file.

use rilm_golden::expected;
use rilm_ir::{Diagnostic, Severity};

use crate::{File, analysis};

pub fn expected_severity(severity: Severity) -> expected::Severity {
    match severity {
        Severity::Error => expected::Severity::Error,
        Severity::Warning => expected::Severity::Warning,
        Severity::Remark => expected::Severity::Remark,
    }
}

fn moved(mut diagnostic: Diagnostic, by: u32) -> Diagnostic {
    let notes = diagnostic.notes.iter_mut().map(|note| &mut note.span);
    let spans = notes.chain(diagnostic.fix.as_mut().map(|fix| &mut fix.span)).chain([&mut diagnostic.span]);
    spans.for_each(|span| *span = span.shifted(by));
    diagnostic
}

/// In the order of the text, with spans in the whole file.
#[salsa::tracked(returns(ref), no_eq)]
pub fn diagnostics(db: &dyn salsa::Database, file: File) -> Vec<Diagnostic> {
    let analysis = analysis(db, file);
    analysis
        .parts
        .iter()
        .flat_map(|part| part.chunk.diagnostics().iter().map(|found| moved(found.clone(), part.offset)))
        .collect()
}

//! Keeps the dialects of open documents in step with `rilm.toml` and the TableGen files.

use std::path::Path;
use std::sync::Arc;

use rilm_db::{Setup, SetupError, Setups};
use tower_lsp::lsp_types::*;

use crate::features::diagnostics;
use crate::workspace::path_of;

pub(crate) fn setup_of(setups: &Setups, uri: &Url) -> Arc<Setup> {
    setups.for_folder(path_of(uri).parent().unwrap_or(Path::new("")))
}

fn location(error: &SetupError) -> Option<Location> {
    let place = error.place.as_ref()?;
    let start = Position::new(place.line.saturating_sub(1), place.column.saturating_sub(1));
    Some(Location::new(Url::from_file_path(&place.file).ok()?, Range::new(start, start)))
}

/// The fault in the file that has it.
pub(crate) fn fault_in_place(error: &SetupError) -> Option<(Url, Diagnostic)> {
    let Location { uri, range } = location(error)?;
    Some((uri, diagnostics::plain(range, DiagnosticSeverity::ERROR, error.message.clone())))
}

/// Tells a document that its dialects are missing or out of date.
pub(crate) fn fault_in_document(error: &SetupError) -> Diagnostic {
    let related = |location| vec![DiagnosticRelatedInformation { location, message: error.message.clone() }];
    let message = format!("the project's dialects could not be loaded: {error}");
    Diagnostic {
        related_information: location(error).map(related),
        ..diagnostics::plain(Range::default(), DiagnosticSeverity::WARNING, message)
    }
}

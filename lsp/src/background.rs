//! What is too slow for each keystroke, and is done once typing pauses.

use std::sync::{Arc, PoisonError};
use std::time::Duration;

use tower_lsp::lsp_types::Url;

use crate::features::{diagnostics, target_warnings};
use crate::workspace::Workspace;

const PAUSE: Duration = Duration::from_millis(200);

pub(crate) async fn after_pause(workspace: Arc<Workspace>, uri: Url) {
    tokio::time::sleep(PAUSE).await;
    tokio::task::spawn_blocking(move || {
        // Not every editor watches files for us.
        workspace.refresh_projects();
        let Some(snapshot) = workspace.snapshot(&uri) else { return };
        let version = snapshot.version;
        if let Ok(unused) = snapshot.run(diagnostics::unused_values) {
            workspace.publish_late(&uri, version, "unused", unused);
        }
        // One document is lowered at a time, so a slow build cannot pile up behind typing.
        let mut known = workspace.target_warnings.lock().unwrap_or_else(PoisonError::into_inner);
        let known = known.entry(uri.clone()).or_default();
        let is_current = || workspace.snapshot(&uri).is_some_and(|snapshot| snapshot.version == version);
        let plan = workspace.snapshot(&uri).filter(|snapshot| snapshot.version == version);
        let plan = plan.and_then(|snapshot| snapshot.run(|document| target_warnings::plan(document, known)).ok());
        if let Some(warnings) = plan.and_then(|plan| plan.run(known, is_current)) {
            workspace.publish_late(&uri, version, "target", warnings);
        }
    });
}

//! What is too slow for each keystroke, and is done once typing pauses.

use std::sync::Arc;
use std::time::Duration;

use tower_lsp::lsp_types::Url;

use crate::features::diagnostics;
use crate::workspace::Workspace;

const PAUSE: Duration = Duration::from_millis(200);

pub async fn after_pause(workspace: Arc<Workspace>, uri: Url) {
    tokio::time::sleep(PAUSE).await;
    tokio::task::spawn_blocking(move || {
        // Not every editor watches files for us.
        workspace.refresh_projects();
        let Some(snapshot) = workspace.snapshot(&uri) else { return };
        let version = snapshot.version;
        if let Ok(unused) = snapshot.run(diagnostics::unused_values) {
            workspace.publish_late(&uri, version, "unused", unused);
        }
        let Some(snapshot) = workspace.snapshot(&uri).filter(|snapshot| snapshot.version == version) else { return };
        if let Ok(shortfalls) = snapshot.run(diagnostics::target_env_errors) {
            workspace.publish_late(&uri, version, "target", shortfalls);
        }
    });
}

//! The open documents, and the database that holds them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rilm_db::{Cancelled, Database, File, Project, Setups};
use rilm_ir::limits::MAX_FILE_BYTES;
use rilm_syntax::Source;
use rustc_hash::FxHashMap;
use tower_lsp::jsonrpc::{self, ErrorCode};
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::{
    Diagnostic, PublishDiagnosticsParams, TextDocumentContentChangeEvent, TextDocumentItem, Url,
};

use crate::document::{Document, span_of};
use crate::features::diagnostics;
use crate::projects;
use crate::transport::Output;

struct Open {
    file: File,
    version: i32,
    is_published: bool,
    /// What was found after the last edit by slower means than checking, by who found it.
    late: FxHashMap<&'static str, Vec<Diagnostic>>,
    /// The pause in typing that is being waited for.
    pause: Option<tokio::task::AbortHandle>,
}

#[derive(Default)]
struct State {
    db: Database,
    open: FxHashMap<Url, Open>,
    /// Inputs are never freed, so those of closed documents are kept for when they open again.
    closed: FxHashMap<Url, File>,
    /// The files of projects in which a fault is being shown.
    project_faults: FxHashMap<Url, Diagnostic>,
}

pub(crate) struct Workspace {
    state: Mutex<State>,
    setups: Setups,
    pub target_warnings: Mutex<FxHashMap<Url, crate::features::target_warnings::Known>>,
    output: Arc<Output>,
    tasks: tokio::runtime::Handle,
}

/// The database as it was when a request came.
pub(crate) struct Snapshot {
    db: Database,
    file: File,
    uri: Url,
    pub version: i32,
}

impl Snapshot {
    /// Fails if an edit overtakes the work, or if it panics.
    pub(crate) fn run<T>(self, work: impl FnOnce(&Document<'_>) -> T) -> jsonrpc::Result<T> {
        let guarded = || Cancelled::catch(AssertUnwindSafe(|| work(&Document::new(&self.db, self.file, &self.uri))));
        match catch_unwind(AssertUnwindSafe(guarded)) {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(_)) => Err(jsonrpc::Error::new(ErrorCode::ContentModified)),
            Err(_) => Err(jsonrpc::Error::internal_error()),
        }
    }
}

pub(crate) fn path_of(uri: &Url) -> PathBuf {
    uri.to_file_path().unwrap_or_else(|()| uri.path().into())
}

/// An editor may keep the byte-order mark in the text. It becomes a no-break space, which is as wide.
fn source_of(mut text: String) -> Source {
    if text.starts_with('\u{FEFF}') {
        text.replace_range(..3, "\u{A0}");
    }
    Source::new(if text.len() > MAX_FILE_BYTES { "the file exceeds the limit of 2 GiB".to_owned() } else { text })
}

impl Workspace {
    pub(crate) fn new(output: Arc<Output>, tasks: tokio::runtime::Handle) -> Workspace {
        Workspace {
            state: Mutex::default(),
            setups: Setups::default(),
            target_warnings: Mutex::default(),
            output,
            tasks,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn open(&self, document: TextDocumentItem) {
        let setup = projects::setup_of(&self.setups, &document.uri);
        let (state, source) = (&mut *self.state(), source_of(document.text));
        let known = state.closed.remove(&document.uri).or(state.open.get(&document.uri).map(|open| open.file));
        let file = match known {
            Some(file) => {
                state.db.change(file, source);
                state.db.set_setup(file, setup);
                file
            }
            None => state.db.open(path_of(&document.uri), source, Project::new(&state.db, setup)),
        };
        let open =
            Open { file, version: document.version, is_published: false, late: FxHashMap::default(), pause: None };
        state.open.insert(document.uri, open);
    }

    pub(crate) fn change(&self, uri: &Url, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let state = &mut *self.state();
        let Some(open) = state.open.get_mut(uri) else { return };
        let source =
            changes.into_iter().fold(open.file.source(&state.db).clone(), |source, change| match change.range {
                Some(range) => source.edited(span_of(&source, range), change.text.as_bytes()),
                None => source_of(change.text),
            });
        state.db.change(open.file, source);
        (open.version, open.is_published) = (version, false);
        open.late.clear();
    }

    pub(crate) fn close(&self, uri: Url) {
        let state = &mut *self.state();
        let Some(open) = state.open.remove(&uri) else { return };
        open.pause.iter().for_each(tokio::task::AbortHandle::abort);
        state.db.close(open.file);
        state.closed.insert(uri.clone(), open.file);
        self.output.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri, Vec::new(), None));
    }

    pub(crate) fn snapshot(&self, uri: &Url) -> Option<Snapshot> {
        let state = self.state();
        state.open.get(uri).map(|open| open.snapshot(&state.db, uri))
    }

    pub(crate) fn open_uris(&self) -> Vec<Url> {
        self.state().open.keys().cloned().collect()
    }

    /// Loads again each project whose files have changed. That may run TableGen, so no lock is held meanwhile.
    pub(crate) fn refresh_projects(self: &Arc<Self>) {
        let setups: Vec<_> =
            self.open_uris().into_iter().map(|uri| (projects::setup_of(&self.setups, &uri), uri)).collect();
        let faults: FxHashMap<_, _> =
            setups.iter().filter_map(|(setup, _)| projects::fault_in_place(setup.error.as_ref()?)).collect();
        let mut state = self.state();
        let State { db, open, project_faults, .. } = &mut *state;
        let mut is_changed = false;
        for (setup, uri) in setups {
            if let Some(open) = open.get_mut(&uri).filter(|open| db.set_setup(open.file, setup)) {
                (open.is_published, is_changed) = (false, true);
                open.late.clear();
            }
        }
        for uri in project_faults.keys().chain(faults.keys()).filter(|&uri| project_faults.get(uri) != faults.get(uri))
        {
            let found = faults.get(uri).cloned().into_iter().collect();
            self.output.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri.clone(), found, None));
        }
        *project_faults = faults;
        drop(state);
        if is_changed {
            self.publish_changed();
        }
    }

    /// Publishes the diagnostics of each document that changed since the last call.
    pub(crate) fn publish_changed(self: &Arc<Self>) {
        let state = &mut *self.state();
        for (uri, open) in state.open.iter_mut().filter(|(_, open)| !open.is_published) {
            self.publish(&state.db, uri, open);
            let pause = self.tasks.spawn(crate::background::after_pause(self.clone(), uri.clone()));
            open.pause.replace(pause.abort_handle()).iter().for_each(tokio::task::AbortHandle::abort);
        }
    }

    /// Adds diagnostics that `finder` made for this version, in place of its earlier ones.
    pub(crate) fn publish_late(&self, uri: &Url, version: i32, finder: &'static str, found: Vec<Diagnostic>) {
        let state = &mut *self.state();
        let Some(open) = state.open.get_mut(uri).filter(|open| open.version == version) else { return };
        let is_news = open.late.get(finder).map_or(&[][..], Vec::as_slice) != found;
        open.late.insert(finder, found);
        if is_news {
            self.publish(&state.db, uri, open);
        }
    }

    fn publish(&self, db: &Database, uri: &Url, open: &mut Open) {
        let mut found =
            open.snapshot(db, uri).run(diagnostics::checked).unwrap_or_else(|_| vec![diagnostics::internal_error()]);
        found.extend(open.file.project(db).setup(db).error.iter().map(projects::fault_in_document));
        found.extend(open.late.values().flatten().cloned());
        open.is_published = true;
        self.output.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri.clone(), found, Some(open.version)));
    }
}

impl Open {
    fn snapshot(&self, db: &Database, uri: &Url) -> Snapshot {
        Snapshot { db: db.clone(), file: self.file, uri: uri.clone(), version: self.version }
    }
}

//! The salsa database that the server and the command line share.
//!
//! A [`File`] is an input, and [`analysis`] and [`diagnostics`] are queries over it. No other crate knows salsa.

mod analysis;
mod gpu;
pub mod lower;
mod project;
mod report;
mod setup;
pub mod targets;
mod test_file;

use std::path::PathBuf;

pub use analysis::{Analysis, Part, analysis};
pub use project::Project;
pub use report::{diagnostics, expected_severity};
use rilm_syntax::Source;
pub use salsa::Cancelled;
use salsa::Setter;
pub use setup::{ErrorPlace, Settings, Setup, SetupError, Setups};

/// A clone is a snapshot for another thread. A change waits until all snapshots are dropped.
#[salsa::db]
#[derive(Clone, Default)]
pub struct Database {
    storage: salsa::Storage<Database>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::input]
pub struct File {
    #[returns(ref)]
    pub path: PathBuf,
    #[returns(ref)]
    pub source: Source,
    #[returns(copy)]
    pub project: Project,
    #[returns(ref)]
    latest: analysis::Latest,
}

impl Database {
    pub fn open(&self, path: PathBuf, source: Source, project: Project) -> File {
        File::new(self, path, source, project, analysis::Latest::default())
    }

    pub fn change(&mut self, file: File, source: Source) {
        file.set_source(self).to(source);
    }

    /// Unwinds with [`Cancelled`] if a change is waiting for this snapshot.
    pub fn poll(&self) {
        salsa::Database::unwind_if_revision_cancelled(self);
    }

    /// [`Database::poll`] for a caller that cannot be unwound through.
    pub fn is_cancelled(&self) -> bool {
        Cancelled::catch(std::panic::AssertUnwindSafe(|| self.poll())).is_err()
    }

    /// Frees the text and all that was made of it. The file may be changed again later.
    pub fn close(&mut self, file: File) {
        self.change(file, Source::default());
        diagnostics(self, file);
    }
}

//! The flags that load a project's own dialects.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rilm_db::{Settings, Setup, Setups};

use crate::io::Io;

#[derive(clap::Args)]
pub(crate) struct ProjectArgs {
    /// Load the ops, types and attributes that a TableGen file defines
    #[arg(long, value_name = "FILE.td")]
    dialect: Vec<PathBuf>,
    /// Search this folder for the files that a TableGen file includes
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
}

impl ProjectArgs {
    pub(crate) fn setups(&self, io: &Io<'_>) -> Setups {
        let resolve = |paths: &[PathBuf]| paths.iter().map(|path| io.resolve(path)).collect();
        Setups::new(Settings::new(resolve(&self.dialect), resolve(&self.include)))
    }

    /// The setup for one input, which may be `-`. One that cannot be loaded is an error.
    pub(crate) fn setup_for(&self, input: &Path, io: &Io<'_>) -> anyhow::Result<Arc<Setup>> {
        loaded(&self.setups(io), &io.resolve(input))
    }
}

/// The setup that holds for a file, unless it cannot be loaded.
pub(crate) fn loaded(setups: &Setups, file: &Path) -> anyhow::Result<Arc<Setup>> {
    let setup = setups.for_folder(&file.with_file_name(""));
    setup.error.clone().map_or(Ok(setup), |error| Err(error.into()))
}

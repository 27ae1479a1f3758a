//! The `[test]` table of `rilm.toml`.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

/// Once loaded, its paths are absolute.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct Config {
    /// Folders that are searched for programs before `PATH`.
    pub path: Vec<PathBuf>,
    /// Programs by name.
    pub tools: BTreeMap<String, PathBuf>,
    pub substitutions: BTreeMap<String, String>,
    pub features: Vec<String>,
    /// Endings of test files, besides `.mlir`.
    pub suffixes: Vec<String>,
    /// Names of files and folders that hold no tests, besides `Inputs`.
    pub excludes: Vec<String>,
    /// In seconds.
    pub timeout: Option<u64>,
}

#[derive(Deserialize)]
struct ProjectFile {
    #[serde(default)]
    test: Config,
}

impl Config {
    /// The configuration that holds in `folder`, which is absolute.
    pub(super) fn for_folder(folder: &Path) -> anyhow::Result<Self> {
        let Some(file) = rilm_files::project_file(folder) else {
            return Ok(Self::default());
        };
        let parse = || anyhow::Ok(toml::from_str::<ProjectFile>(&rilm_files::read_text(&file)?)?.test);
        let mut config = parse().with_context(|| format!("cannot read '{}'", file.display()))?;
        for path in config.path.iter_mut().chain(config.tools.values_mut()) {
            *path = file.with_file_name("").join(&path);
        }
        Ok(config)
    }
}

/// The features that hold on this machine without being asked for.
pub(super) fn host_features() -> [String; 4] {
    ["shell".to_owned(), "native".to_owned(), format!("system-{OS}"), format!("target={ARCH}-unknown-{OS}-gnu")]
}

//! Finds the tests under some paths.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::config::{Config, host_features};
use crate::lit::script::has_run_line;

#[derive(Clone, Deserialize, Serialize)]
pub struct Test {
    /// Its path as the user would write it, and its device if it has one.
    pub name: String,
    /// Absolute.
    pub path: PathBuf,
    /// Where the `check.expect_*` ops of a file without RUN lines run.
    pub(super) device: Option<String>,
    pub(super) size: usize,
    pub(super) config: Config,
}

/// The tests under `paths`, sorted by name. Each of `devices` and of `features` is a feature in them.
pub fn discover(paths: &[PathBuf], devices: &[String], features: &[String]) -> anyhow::Result<Vec<Test>> {
    let mut finder = Finder { devices, features, configs: BTreeMap::new(), tests: Vec::new() };
    for root in paths {
        root.metadata().with_context(|| format!("cannot read '{}'", root.display()))?;
        finder.walk(root)?;
    }
    let mut tests = finder.tests;
    tests.sort_by(|first, second| first.name.cmp(&second.name));
    tests.dedup_by(|first, second| first.name == second.name);
    Ok(tests)
}

struct Finder<'a> {
    devices: &'a [String],
    features: &'a [String],
    configs: BTreeMap<PathBuf, Config>,
    tests: Vec<Test>,
}

impl Finder<'_> {
    fn walk(&mut self, root: &Path) -> anyhow::Result<()> {
        let mut entries = WalkDir::new(root).into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry.map_err(|error| anyhow::anyhow!("{error}"))?;
            let path = std::path::absolute(entry.path())?;
            let (name, is_folder) = (entry.file_name().to_string_lossy(), entry.file_type().is_dir());
            let config = self.config_for(path.parent().unwrap_or(&path))?;
            let is_excluded = name.starts_with('.') || name == "Inputs" || config.excludes.iter().any(|it| *it == name);
            let has_suffix = name.ends_with(".mlir") || config.suffixes.iter().any(|suffix| name.ends_with(suffix));
            if entry.depth() > 0 && is_excluded {
                if is_folder {
                    entries.skip_current_dir();
                }
            } else if (entry.depth() == 0 || has_suffix) && path.is_file() {
                let config = config.clone();
                self.add(entry.path(), path, config)?;
            }
        }
        Ok(())
    }

    fn config_for(&mut self, folder: &Path) -> anyhow::Result<&Config> {
        Ok(match self.configs.entry(folder.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let mut config = Config::for_folder(folder)?;
                config.features.extend(host_features().iter().chain(self.devices).chain(self.features).cloned());
                slot.insert(config)
            }
        })
    }

    fn add(&mut self, given: &Path, path: PathBuf, config: Config) -> anyhow::Result<()> {
        let name = given.strip_prefix(".").unwrap_or(given).display().to_string();
        let text = rilm_files::decode(std::fs::read(&path).with_context(|| format!("cannot read '{name}'"))?.into());
        ensure!(path.to_str().is_some(), "the path of {name} is not UTF-8");
        let test = Test { name, path, device: None, size: text.len(), config };
        if has_run_line(&text) {
            self.tests.push(test);
        } else if text.contains_str("check.expect_") {
            let on = |device: &String| Test {
                name: format!("{} ({device})", test.name),
                device: Some(device.clone()),
                ..test.clone()
            };
            self.tests.extend(self.devices.iter().map(on));
        }
        Ok(())
    }
}

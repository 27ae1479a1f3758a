//! What `rilm.toml` and the command line say of a folder: its dialects, loaded, and its targets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use rilm_ods::import::ProjectImport;
pub use rilm_ods::import::{ErrorPlace, ImportError as SetupError};
use rilm_syntax::{Registry, Source};
use serde::Deserialize;

/// The contents of `rilm.toml`, or the flags that add to it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// TableGen files.
    pub dialects: Vec<PathBuf>,
    /// The folders in which those find what they include.
    pub include: Vec<PathBuf>,
    pub targets: Vec<crate::targets::Target>,
    /// The test runner reads this table itself.
    test: Ignored,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(expecting = "a table")]
struct Ignored {}

impl Settings {
    pub fn new(dialects: Vec<PathBuf>, include: Vec<PathBuf>) -> Settings {
        Settings { dialects, include, ..Settings::default() }
    }

    /// Paths in the file are relative to its folder.
    fn read(file: &Path) -> Result<Settings, SetupError> {
        let unreadable =
            |error| SetupError { message: format!("cannot read '{}': {error}", file.display()), place: None };
        let text = rilm_files::read_text(file).map_err(unreadable)?;
        let mut settings: Settings = toml::from_str(&text).map_err(|error| {
            let position = Source::new(text.clone()).position(error.span().map_or(0, |span| span.start as u32));
            let place = ErrorPlace { file: file.to_owned(), line: position.line + 1, column: position.column + 1 };
            SetupError { message: error.message().trim().to_owned(), place: Some(place) }
        })?;
        for path in settings.dialects.iter_mut().chain(&mut settings.include) {
            *path = file.with_file_name("").join(&path);
        }
        Ok(settings)
    }
}

/// When a file was last changed, and its size. `None` while it does not exist.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

pub struct Setup {
    pub registry: &'static Registry,
    pub targets: Vec<crate::targets::Target>,
    /// With an error, the registry is the last one that could be loaded, or has the built-in dialects only.
    pub error: Option<SetupError>,
    sources: Vec<(PathBuf, Stamp)>,
}

impl Default for Setup {
    fn default() -> Setup {
        Setup { registry: rilm_dialects::registry(), targets: Vec::new(), error: None, sources: Vec::new() }
    }
}

impl Setup {
    fn load(file: Option<&Path>, flags: &Settings, previous: Option<&Setup>) -> Setup {
        let mut setup = Setup::default();
        if let Err(error) = setup.fill(file, flags) {
            setup.watch(error.place.iter().map(|place| place.file.clone()));
            setup.watch(previous.iter().flat_map(|previous| &previous.sources).map(|(file, _)| file.clone()));
            setup.registry = previous.map_or(setup.registry, |previous| previous.registry);
            setup.error = Some(error);
        }
        setup
    }

    fn fill(&mut self, file: Option<&Path>, flags: &Settings) -> Result<(), SetupError> {
        self.watch(file.map(Path::to_owned));
        let settings = file.map(Settings::read).transpose()?.unwrap_or_default();
        self.targets = [&flags.targets[..], &settings.targets].concat();
        // The first definition of a name counts, and so does the first folder that has a file.
        let roots = [&flags.dialects[..], &settings.dialects].concat();
        if roots.is_empty() {
            return Ok(());
        }
        self.watch(roots.iter().cloned());
        let (builtins, llvm) = (rilm_dialects::builtins(), rilm_dialects::llvm_prefix());
        let import = ProjectImport {
            roots: &roots,
            include_dirs: &[&flags.include[..], &settings.include].concat(),
            tblgen: &llvm.join("bin/llvm-tblgen"),
            installed_dir: &llvm.join("include"),
            built_in: builtins.library,
            cache_dir: dirs::cache_dir().map(|dir| dir.join("rilm/dialects")),
        };
        let imported = import.load()?;
        self.registry = Registry::new(builtins, &[imported.library]);
        self.watch(imported.files);
        Ok(())
    }

    fn watch(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for file in files {
            if self.sources.iter().all(|(known, _)| *known != file) {
                let stamp = stamp(&file);
                self.sources.push((file, stamp));
            }
        }
    }

    /// The `rilm.toml` and the TableGen files that it was made from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().map(|(file, _)| file.as_path())
    }

    fn is_current(&self) -> bool {
        self.sources.iter().all(|(file, known)| stamp(file) == *known)
    }
}

/// The setups in use. Each is loaded once, and again after a change to any file that it came from.
#[derive(Default)]
pub struct Setups {
    flags: Settings,
    /// By the path of their `rilm.toml`.
    loaded: Mutex<HashMap<Option<PathBuf>, Arc<Setup>>>,
}

impl Setups {
    /// `flags` add to every `rilm.toml`, and win where they differ.
    pub fn new(flags: Settings) -> Setups {
        Setups { flags, loaded: Mutex::default() }
    }

    pub fn for_folder(&self, folder: &Path) -> Arc<Setup> {
        let file = rilm_files::project_file(folder);
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let previous = loaded.get(&file);
        if let Some(current) = previous.filter(|setup| setup.is_current()) {
            return current.clone();
        }
        let setup = Arc::new(Setup::load(file.as_deref(), &self.flags, previous.map(Arc::as_ref)));
        loaded.insert(file, setup.clone());
        setup
    }
}

//! Runs `llvm-tblgen`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{ErrorPlace, ImportError};

/// The version of MLIR that rilm agrees with.
pub const LLVM_MAJOR: u32 = 22;

pub struct TableGen {
    pub program: PathBuf,
    pub include_dirs: Vec<PathBuf>,
}

/// What one run printed.
pub struct Dump {
    pub json: String,
    /// The root file and all that it includes.
    pub files: Vec<PathBuf>,
}

impl TableGen {
    /// The root's own folder is searched for included files too.
    pub fn dump(&self, root: &Path) -> Result<Dump, ImportError> {
        let failed = |error: std::io::Error| ImportError::new(format!("cannot import '{}': {error}", root.display()));
        root.metadata().map_err(failed)?;
        let scratch = tempfile::tempdir().map_err(failed)?;
        let (json, dependencies) = (scratch.path().join("records.json"), scratch.path().join("records.d"));
        let mut command = Command::new(&self.program);
        command.arg("--dump-json").arg("-o").arg(&json).arg("-d").arg(&dependencies);
        let own_dir = root.parent().filter(|dir| !dir.as_os_str().is_empty());
        for dir in own_dir.into_iter().chain(self.include_dirs.iter().map(PathBuf::as_path)) {
            command.arg("-I").arg(dir);
        }
        let output = command.arg("--").arg(root).stdin(Stdio::null()).output().map_err(|error| match error.kind() {
            ErrorKind::NotFound => ImportError::new(format!(
                "cannot import '{}' without '{}': install the packages llvm-{LLVM_MAJOR} and libmlir-{LLVM_MAJOR}-dev",
                root.display(),
                self.program.display()
            )),
            _ => failed(error),
        })?;
        if !output.status.success() {
            return Err(first_error(&String::from_utf8_lossy(&output.stderr)));
        }
        let dependencies = std::fs::read_to_string(dependencies).map_err(failed)?;
        let json = String::from_utf8_lossy(&std::fs::read(json).map_err(failed)?).into_owned();
        Ok(Dump { json, files: std::iter::once(root.to_owned()).chain(included_files(&dependencies)).collect() })
    }
}

/// Reads `target: a.td b.td`. TableGen does not escape spaces, but every name ends in `.td`.
fn included_files(rule: &str) -> impl Iterator<Item = PathBuf> {
    let files = rule.split_once(".json:").map_or("", |(_, files)| files);
    files.split_inclusive(".td ").map(str::trim).filter(|file| !file.is_empty()).map(PathBuf::from)
}

fn first_error(stderr: &str) -> ImportError {
    let located = stderr.lines().find_map(|line| {
        let (place, message) = line.split_once(": error: ")?;
        let mut parts = place.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let place = ErrorPlace { file: parts.next()?.into(), line, column };
        Some(ImportError { message: message.to_owned(), place: Some(place) })
    });
    located.unwrap_or_else(|| ImportError::new(format!("llvm-tblgen failed: {}", stderr.trim())))
}

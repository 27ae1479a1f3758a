//! Files as people save them. Every text that a user wrote is decoded here, and every file that rilm writes is
//! replaced here, so that a failure or a kill leaves the old one whole.

mod encoding;
mod output;

use std::path::{Path, PathBuf};

pub use encoding::{decode, encode_like, read_text};
pub use output::{OutputFile, rewrite};

/// The `rilm.toml` in this folder or the nearest one above it.
pub fn project_file(folder: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(folder).canonicalize().or_else(|_| std::path::absolute(folder)).ok()?;
    folder.ancestors().map(|folder| folder.join("rilm.toml")).find(|file| file.is_file())
}

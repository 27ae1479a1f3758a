//! What a command reads, writes and returns.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

/// A command's view of its process. Commands use nothing else, so that `rilm test` can call them in process.
pub struct Io<'a> {
    pub stdin: &'a mut (dyn Read + Send),
    pub stdout: &'a mut (dyn Write + Send),
    pub stderr: &'a mut (dyn Write + Send),
    /// Empty for the process's own.
    pub working_dir: &'a Path,
    pub stderr_is_terminal: bool,
}

impl Io<'_> {
    /// The file that an argument names.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.working_dir.join(path)
    }
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// The input or a test is at fault.
    Failure = 1,
    WrongCall = 2,
}

//! What a command reads, writes and returns.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// A command's view of its process. Commands use nothing else, so that `rilm test` can call them in process.
pub(crate) struct Io<'a> {
    pub stdin: &'a mut (dyn Read + Send),
    pub stdout: &'a mut (dyn Write + Send),
    /// Never fails.
    pub stderr: &'a mut (dyn Write + Send),
    /// Empty for the process's own.
    pub working_dir: &'a Path,
    pub stdout_is_terminal: bool,
    pub stderr_is_terminal: bool,
}

impl Io<'_> {
    /// The file that an argument names.
    pub(crate) fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.working_dir.join(path)
    }
}

/// Drops what cannot be written, so that a failure stays one when nobody reads the reasons.
pub(crate) struct BestEffort<W>(pub W);

impl<W: Write> Write for BestEffort<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        _ = self.0.write_all(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        _ = self.0.flush();
        Ok(())
    }
}

/// An error in the arguments, which ends a command with [`Status::WrongCall`].
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct WrongCall(String);

impl WrongCall {
    pub(crate) fn new(message: impl ToString) -> WrongCall {
        WrongCall(message.to_string())
    }
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Success = 0,
    /// The input or a test is at fault.
    Failure = 1,
    WrongCall = 2,
}

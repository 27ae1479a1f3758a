//! Replacing a file in one step.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

/// A file that takes the place of the one at its path only once it is complete. It gets that one's permissions and
/// owner, and a symbolic link is written through. Its errors name it.
pub struct OutputFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// The temporary file and its destination; `None` where that is a device or a pipe, which is written directly.
    rename: Option<(tempfile::TempPath, PathBuf)>,
}

fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write '{}': {error}", path.display()))
}

impl OutputFile {
    /// Creates the file's folder too.
    pub fn create(path: &Path) -> io::Result<OutputFile> {
        let open = || {
            let existing = fs::metadata(path).ok();
            if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
                return Ok((File::create(path)?, None));
            }
            let target = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
            let folder = target.with_file_name("");
            fs::create_dir_all(&folder)?;
            let (file, temporary) = tempfile::Builder::new().make_in(folder, |at| File::create_new(at))?.into_parts();
            if let Some(existing) = existing {
                // Only root may give a file away.
                _ = fchown(&file, Some(existing.uid()), Some(existing.gid()));
                file.set_permissions(existing.permissions())?;
            }
            Ok((file, Some((temporary, target))))
        };
        let (file, rename) = open().map_err(|error| cannot_write(path, error))?;
        Ok(OutputFile { path: path.to_owned(), writer: BufWriter::with_capacity(64 << 10, file), rename })
    }

    /// A file that lacks only its [`commit`](Self::commit).
    pub fn holding(path: &Path, bytes: &[u8]) -> io::Result<OutputFile> {
        let mut file = OutputFile::create(path)?;
        file.write_all(bytes)?;
        file.flush().map(|()| file)
    }

    /// Without this call, the file at the path stays as it was.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        let Some((temporary, target)) = self.rename else { return Ok(()) };
        temporary.persist(target).map_err(|failure| cannot_write(&self.path, failure.error))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| cannot_write(&self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| cannot_write(&self.path, error))
    }
}

/// Replaces a user's source, unless it is marked read-only.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|found| found.permissions().readonly()) {
        return Err(cannot_write(path, io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only")));
    }
    OutputFile::holding(path, bytes)?.commit()
}

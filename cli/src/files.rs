//! Reading sources and writing results.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use bytes::Bytes;
use rilm_ir::limits::MAX_FILE_BYTES;

use crate::io::Io;

/// Copying a file of this size costs more than mapping it.
const MAPPED_FROM_BYTES: usize = 1 << 20;
const BYTECODE_MAGIC: &[u8] = b"ML\xEFR";

/// The text of a file as UTF-8, or of standard input for `-`.
pub fn read_source(path: &Path, io: &mut Io<'_>) -> anyhow::Result<Bytes> {
    if path == Path::new("-") { read_text(&mut io.stdin, path) } else { read_file(&io.resolve(path)) }
}

pub fn read_file(path: &Path) -> anyhow::Result<Bytes> {
    let file = File::open(path).with_context(|| format!("cannot open '{}'", path.display()))?;
    let size = file.metadata()?.len() as usize;
    check_size(path, size)?;
    if size < MAPPED_FROM_BYTES {
        return read_text(&file, path);
    }
    // SAFETY: like other compilers, we count on nobody changing a large source while we read it.
    let mapped = unsafe { memmap2::MmapOptions::new().populate().map(&file) };
    decoded(path, Bytes::from_owner(mapped.with_context(|| format!("cannot read '{}'", path.display()))?))
}

fn read_text(reader: impl Read, path: &Path) -> anyhow::Result<Bytes> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.with_context(|| format!("cannot read '{}'", path.display()))?;
    decoded(path, bytes.into())
}

fn decoded(path: &Path, bytes: Bytes) -> anyhow::Result<Bytes> {
    check_text(path, &bytes).map(|()| rilm_syntax::decode(bytes))
}

fn check_size(path: &Path, size: usize) -> anyhow::Result<()> {
    ensure!(size <= MAX_FILE_BYTES, "'{}' exceeds the limit of 2 GiB", path.display());
    Ok(())
}

/// Refuses what cannot be MLIR text.
pub fn check_text(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let name = path.display();
    ensure!(!bytes.starts_with(BYTECODE_MAGIC), "'{name}' is MLIR bytecode; `mlir-opt {name}` turns it into text");
    check_size(path, bytes.len())
}

/// The files that the paths name, and the `.mlir` files in the folders that they name, in a fixed order.
pub fn find_sources(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
            found.extend(
                Some(entry?.into_path()).filter(|path| path.extension() == Some("mlir".as_ref()) && path.is_file()),
            );
        }
    }
    ensure!(!found.is_empty(), "found no .mlir files");
    Ok(found)
}

/// A file that takes the place of the one at its path only once it is complete.
pub struct OutputFile {
    writer: BufWriter<File>,
    /// The temporary file and its destination; `None` where that is a device or a pipe, which is written directly.
    rename: Option<(tempfile::TempPath, PathBuf)>,
}

impl OutputFile {
    pub fn create(path: &Path) -> anyhow::Result<OutputFile> {
        let open = || -> io::Result<_> {
            let existing = fs::metadata(path).ok();
            if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
                return Ok((File::create(path)?, None));
            }
            let target = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
            let mut builder = tempfile::Builder::new();
            let temporary =
                builder.permissions(Permissions::from_mode(0o666)).tempfile_in(target.with_file_name(""))?;
            existing.map_or(Ok(()), |existing| temporary.as_file().set_permissions(existing.permissions()))?;
            let (file, temporary) = temporary.into_parts();
            Ok((file, Some((temporary, target))))
        };
        let (file, rename) = open().with_context(|| format!("cannot write '{}'", path.display()))?;
        Ok(OutputFile { writer: BufWriter::with_capacity(64 << 10, file), rename })
    }

    /// Without this call, the file at the path stays as it was.
    pub fn commit(mut self) -> anyhow::Result<()> {
        self.writer.flush()?;
        let Some((temporary, target)) = self.rename else { return Ok(()) };
        temporary.persist(&target).with_context(|| format!("cannot write '{}'", target.display()))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

//! Finding sources and reading them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use bytes::Bytes;
use itertools::Itertools;
use rilm_ir::limits::MAX_FILE_BYTES;

use crate::io::{Io, WrongCall};

/// The path of standard input, or of standard output.
pub(crate) const STANDARD_STREAM: &str = "-";

/// Copying a file of this size costs more than mapping it.
const MAPPED_FROM_BYTES: usize = 1 << 20;
const BYTECODE_MAGIC: &[u8] = b"ML\xEFR";

/// Reads an argument that names a file to write.
pub(crate) fn output_path(argument: &str) -> Result<PathBuf, &'static str> {
    match argument {
        STANDARD_STREAM => Err("this output needs a file; name /dev/stdout for standard output"),
        _ => Ok(argument.into()),
    }
}

/// What diagnostics call a source.
pub(crate) fn source_name(path: &Path) -> Cow<'_, str> {
    if path == STANDARD_STREAM { "<stdin>".into() } else { path.to_string_lossy() }
}

/// The text of a file as UTF-8, or of standard input for `-`.
pub(crate) fn read_source(path: &Path, io: &mut Io<'_>) -> anyhow::Result<Bytes> {
    if path == STANDARD_STREAM {
        read_stream(&mut io.stdin, path).map(rilm_files::decode)
    } else {
        read_file(&io.resolve(path))
    }
}

/// The text of a file as UTF-8.
pub(crate) fn read_file(path: &Path) -> anyhow::Result<Bytes> {
    read_saved(path).map(rilm_files::decode)
}

/// The bytes of a file, unless they cannot be MLIR text.
pub(crate) fn read_saved(path: &Path) -> anyhow::Result<Bytes> {
    let file = File::open(path).with_context(|| format!("cannot open '{}'", path.display()))?;
    let size = file.metadata()?.len() as usize;
    check_size(path, size)?;
    if size < MAPPED_FROM_BYTES {
        return read_stream(&file, path);
    }
    // SAFETY: like other compilers, we count on nobody changing a large source while we read it.
    let mapped = unsafe { memmap2::MmapOptions::new().populate().map(&file) };
    checked(path, Bytes::from_owner(mapped.with_context(|| format!("cannot read '{}'", path.display()))?))
}

/// The same for a stream.
pub(crate) fn read_stream(reader: impl Read, path: &Path) -> anyhow::Result<Bytes> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.with_context(|| format!("cannot read '{}'", path.display()))?;
    checked(path, bytes.into())
}

fn check_size(path: &Path, size: usize) -> anyhow::Result<()> {
    ensure!(size <= MAX_FILE_BYTES, "'{}' exceeds the limit of 2 GiB", path.display());
    Ok(())
}

fn checked(path: &Path, bytes: Bytes) -> anyhow::Result<Bytes> {
    let name = path.display();
    ensure!(!bytes.starts_with(BYTECODE_MAGIC), "'{name}' is MLIR bytecode; `mlir-opt {name}` turns it into text");
    let is_wide = matches!(bytes[..], [1..0x80, 0, 1..0x80, 0, ..] | [0, 1..0x80, 0, 1..0x80, ..]);
    ensure!(!is_wide, "'{name}' looks like UTF-16 without a byte-order mark; save it with one, or as UTF-8");
    check_size(path, bytes.len()).map(|()| bytes)
}

/// The files that the paths name, and the `.mlir` files in the folders that they name, each once and in a fixed order.
pub(crate) fn find_sources(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    refuse_stream_among(paths)?;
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
    ensure!(!found.is_empty(), "found no .mlir files in '{}'", paths.iter().map(|path| path.display()).join("', '"));
    Ok(found.into_iter().unique().collect())
}

pub(crate) fn refuse_stream_among(paths: &[PathBuf]) -> anyhow::Result<()> {
    let is_alone = paths.len() == 1 || paths.iter().all(|path| path != STANDARD_STREAM);
    ensure!(is_alone, WrongCall::new("'-', for standard input, cannot be one of several paths"));
    Ok(())
}

/// Refuses outputs that would replace an input, or each other.
pub(crate) fn refuse_overwriting(inputs: &[&Path], outputs: &[&Path], working_dir: &Path) -> anyhow::Result<()> {
    let identity = |path: &Path| working_dir.join(path).canonicalize().ok().filter(|path| path.is_file());
    let inputs: HashSet<_> = inputs.iter().filter_map(|path| identity(path)).collect();
    if let Some(output) = outputs.iter().find(|path| identity(path).is_some_and(|path| inputs.contains(&path))) {
        bail!(WrongCall::new(format!("the output '{}' is also an input; name another", output.display())));
    }
    if let Some(output) = outputs.iter().duplicates().next() {
        bail!(WrongCall::new(format!("two outputs would both be written to '{}'", output.display())));
    }
    Ok(())
}

//! What `sparse_tensor.new` and `sparse_tensor.out` call. File number N is the one that `$TENSORN` names.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rilm_files::OutputFile;
use rilm_ir::Type;

use crate::entries::{self, Entries, Wanted};
use crate::{LibraryArgument, Tensor};

thread_local! {
    /// The file that was opened last.
    static OPENED: RefCell<Entries> = RefCell::default();
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFunction {
    /// Takes the file's number, the rank, and whether values may be complex. Returns the number of entries.
    Open,
    Size,
    Coordinate,
    /// The real or the imaginary part.
    Value,
    Integer,
    Write,
}

fn fault(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

fn path_of(number: usize) -> io::Result<PathBuf> {
    let name = format!("TENSOR{number}");
    std::env::var_os(&name)
        .map(PathBuf::from)
        .ok_or_else(|| fault(format!("the environment variable {name} is not set")))
}

fn save(path: &Path, parts: [&Tensor; 3]) -> io::Result<()> {
    let mut file = OutputFile::create(path)?;
    entries::write(path, parts, &mut file)?;
    file.commit()
}

impl FileFunction {
    pub(crate) fn named(name: &str, count: usize) -> Option<FileFunction> {
        Some(match (name, count) {
            ("rilmOpenTensor", 3) => Self::Open,
            ("rilmTensorSize", 1) => Self::Size,
            ("rilmTensorCoordinate", 2) => Self::Coordinate,
            ("rilmTensorValue", 2) => Self::Value,
            ("rilmTensorInteger", 1) => Self::Integer,
            (_, 4) if name.starts_with("rilmWriteTensor") => Self::Write,
            _ => return None,
        })
    }

    pub(crate) fn call(self, arguments: &[LibraryArgument], out: &mut dyn Write) -> io::Result<u128> {
        let index = |position: usize| arguments[position].elements.iter().next().unwrap_or(0) as usize;
        OPENED.with_borrow_mut(|opened| {
            let bits = match self {
                Self::Open => {
                    let path = path_of(index(0))?;
                    let failed = |cause: String| fault(format!("cannot read '{}': {cause}", path.display()));
                    let text = rilm_files::read_text(&path).map_err(|cause| failed(cause.to_string()))?;
                    // MLIR stores only the listed triangle of a symmetric matrix, and programs count on that.
                    let wanted = Wanted { rank: index(1), takes_complex: index(2) != 0, mirrors: false };
                    let parsed = Entries::parse(&text, wanted);
                    *opened = parsed.map_err(|cause| failed(cause.to_string()))?;
                    Some(opened.count() as u128)
                }
                Self::Size => opened.sizes.get(index(0)).map(|&size| size as u128),
                Self::Coordinate => {
                    opened.coordinates.get(index(0) * opened.sizes.len() + index(1)).map(|&at| at as u128)
                }
                Self::Value => opened.part(index(0), index(1)).map(|part| part.to_bits().into()),
                Self::Integer => opened.bits(index(0), Type::i64()),
                Self::Write => {
                    let (path, parts) = (path_of(index(0))?, [1, 2, 3].map(|it| &arguments[it].elements));
                    // An empty name stands for standard output.
                    let written = if path.as_os_str().is_empty() {
                        entries::write(&path, parts, out)
                    } else {
                        save(&path, parts)
                    };
                    written.map_err(|cause| fault(cause.to_string()))?;
                    Some(0)
                }
            };
            bits.ok_or_else(|| fault("the file has no such entry".into()))
        })
    }
}

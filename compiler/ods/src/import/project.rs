//! A project's own dialects, imported at run time and cached on disk.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::Write;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{ImportError, Importer, TableGen};
use crate::library::{Definitions, Library};
use crate::spec::Place;

/// What to import, and with what.
pub struct ProjectImport<'a> {
    pub roots: &'a [PathBuf],
    pub include_dirs: &'a [PathBuf],
    pub tblgen: &'a Path,
    /// The folder that holds the installed `mlir/IR/OpBase.td`. It is searched last.
    pub installed_dir: &'a Path,
    pub built_in: Library,
    pub cache_dir: Option<PathBuf>,
}

pub struct Imported {
    pub library: Library,
    /// The import is out of date once any of these changes, appears or goes.
    pub files: Vec<PathBuf>,
}

/// A file with the hash of its contents, or none where it must not exist.
type HashedFile = (PathBuf, Option<u64>);

#[derive(Serialize, Deserialize)]
struct CacheEntry<'a> {
    files: Vec<HashedFile>,
    checksum: u64,
    library: &'a [u8],
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

fn contents_hash(file: &Path) -> Option<u64> {
    fs::read(file).ok().map(hash)
}

impl ProjectImport<'_> {
    pub fn load(&self) -> Result<Imported, ImportError> {
        let cache_file = self.cache_file();
        if let Some(cached) = cache_file.as_deref().and_then(read_cache) {
            return Ok(cached);
        }
        let (bytes, files) = self.import()?;
        if let Some(cache_file) = cache_file {
            // Without a cache the next import is only slower.
            let _ = write_cache(&cache_file, &bytes, &files);
        }
        Ok(Imported { library: Library::new(bytes.leak()), files: files.into_iter().map(|(file, _)| file).collect() })
    }

    /// Another build of rilm may encode libraries in another way, so the executable is part of the key.
    fn cache_file(&self) -> Option<PathBuf> {
        let executable = std::env::current_exe().and_then(fs::metadata).ok()?;
        let build = (executable.len(), executable.modified().ok()?);
        let key = hash((build, std::env::current_dir().ok(), self.roots, self.include_dirs, self.tblgen));
        Some(self.cache_dir.as_ref()?.join(format!("{key:016x}.ods")))
    }

    fn import(&self) -> Result<(Vec<u8>, Vec<HashedFile>), ImportError> {
        let include_dirs = [self.include_dirs, &[self.installed_dir.to_owned()]].concat();
        let tblgen = TableGen { program: self.tblgen.to_owned(), include_dirs };
        let started = std::time::SystemTime::now();
        let mut importer = Importer::on_top_of(self.built_in);
        let mut files = Vec::new();
        for root in self.roots {
            let dump = tblgen.dump(root)?;
            importer.add(&dump)?;
            let search: Vec<&Path> =
                root.parent().into_iter().chain(tblgen.include_dirs.iter().map(AsRef::as_ref)).collect();
            files.extend(dump.files.iter().flat_map(|file| shadows(file, &search)));
            files.extend(dump.files);
        }
        files.sort();
        files.dedup();
        // A file that was saved during the import gets no hash, so the entry will not be used.
        let is_older = |file: &Path| fs::metadata(file).and_then(|data| data.modified()).is_ok_and(|at| at <= started);
        let hashed = |file: PathBuf| {
            let hash = contents_hash(&file).filter(|_| is_older(&file));
            (file, hash)
        };
        let files = files.into_iter().map(hashed).collect();
        Ok((self.own(importer.finish()).encode(), files))
    }

    /// Drops what the project merely includes. It has its own version of a built-in dialect only if it defines ops
    /// of that dialect.
    fn own(&self, mut definitions: Definitions) -> Definitions {
        let named_installed = self.roots.iter().any(|root| root.starts_with(self.installed_dir));
        let is_own = |place: Option<Place>| {
            named_installed || place.is_none_or(|place| !Path::new(place.file).starts_with(self.installed_dir))
        };
        let is_new = |dialect| self.built_in.dialect(dialect).is_none();
        definitions.ops.retain(|op| is_new(op.dialect()) || is_own(op.place));
        let with_ops: FxHashSet<&str> = definitions.ops.iter().map(|op| op.dialect()).collect();
        let keeps = |dialect, place| is_new(dialect) || with_ops.contains(dialect) && is_own(place);
        definitions.params.retain(|spec| {
            keeps(spec.dialect, spec.place) || self.built_in.by_class(spec.cpp_class).is_none() && is_own(spec.place)
        });
        definitions.dialects.retain(|dialect| keeps(dialect.name, dialect.place));
        definitions
    }
}

/// The paths at which a new file would be included in place of `file`.
fn shadows(file: &Path, search: &[&Path]) -> Vec<PathBuf> {
    let found = search.iter().enumerate().filter_map(|(index, dir)| Some((index, file.strip_prefix(dir).ok()?)));
    found.flat_map(|(index, relative)| search[..index].iter().map(move |dir| dir.join(relative))).collect()
}

fn read_cache(cache_file: &Path) -> Option<Imported> {
    let bytes = fs::read(cache_file).ok()?;
    let entry: CacheEntry<'_> = postcard::from_bytes(&bytes).ok()?;
    let is_current = entry.files.iter().all(|(file, recorded)| contents_hash(file) == *recorded);
    (is_current && hash(entry.library) == entry.checksum).then(|| Imported {
        library: Library::new(entry.library.to_vec().leak()),
        files: entry.files.into_iter().map(|(file, _)| file).collect(),
    })
}

fn write_cache(cache_file: &Path, library: &[u8], files: &[HashedFile]) -> Option<()> {
    let entry = CacheEntry { files: files.to_vec(), checksum: hash(library), library };
    let dir = cache_file.parent()?;
    fs::create_dir_all(dir).ok()?;
    let mut partial = tempfile::NamedTempFile::new_in(dir).ok()?;
    partial.write_all(&postcard::to_stdvec(&entry).ok()?).ok()?;
    partial.persist(cache_file).ok().map(drop)
}

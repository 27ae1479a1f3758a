//! The outline of a file, and the symbols of the workspace.
#![allow(deprecated, reason = "the protocol's structs have a field called `deprecated` that must be filled in")]

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use itertools::Itertools;
use rayon::prelude::*;
use rilm_db::{Database, Project};
use rilm_ir::{Flag, Op, Span};
use rilm_syntax::Source;
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::*;

use crate::cursor::Finder;
use crate::document::Document;
use crate::markdown::clipped;
use crate::transport::DEEPEST_ANSWER;
use crate::workspace::Workspace;

/// Larger files, and files beyond this count, are searched only while they are open.
const LARGEST_INDEXED_BYTES: u64 = 8 << 20;
const MOST_INDEXED_FILES: usize = 20_000;
const MOST_MATCHES: usize = 256;

pub(crate) fn outline(document: &Document<'_>) -> Vec<DocumentSymbol> {
    let mut symbols = Vec::new();
    for part in &document.analysis.parts {
        let finder = Finder::new(document, part);
        symbols.extend(part.chunk.aliases().filter(|(_, alias)| alias.value.as_location().is_none()).map(
            |(name, alias)| {
                let kind = if name.starts_with('!') { SymbolKind::TYPE_PARAMETER } else { SymbolKind::CONSTANT };
                symbol(&finder, name, kind, Span::new(alias.span.start, alias.end.max(alias.span.end)), alias.span)
            },
        ));
        collect(&finder, part.chunk.module().root(), 0, &mut symbols);
    }
    symbols
}

fn symbol(finder: &Finder<'_>, name: &str, kind: SymbolKind, whole: Span, name_span: Span) -> DocumentSymbol {
    let [range, selection_range] = [whole, name_span].map(|span| finder.document.range(finder.part, span));
    let name = if name.trim().is_empty() { format!("{name:?}") } else { name.to_owned() };
    DocumentSymbol { name, detail: None, kind, tags: None, deprecated: None, range, selection_range, children: None }
}

/// The entry of an op that defines a symbol or holds some.
pub(crate) fn entry<'d>(finder: &Finder<'d>, op: Op<'d>) -> Option<DocumentSymbol> {
    let is_table = op.has(Flag::SymbolTable) && !op.span().is_empty();
    let name = op
        .symbol_name()
        .filter(|_| op.def().is_registered() || op.results().is_empty())
        .or(is_table.then_some(op.name()))?;
    let kind = match op.regions().len() {
        _ if is_table => SymbolKind::MODULE,
        0 => SymbolKind::VARIABLE,
        _ => SymbolKind::FUNCTION,
    };
    let detail = op.attr("function_type").map_or(op.name().to_owned(), |ty| clipped(&ty.to_string(), 120));
    let name_span = finder.symbol_span(op).unwrap_or(op.span());
    Some(DocumentSymbol { detail: Some(detail), ..symbol(finder, name, kind, op.place().whole, name_span) })
}

fn collect<'d>(finder: &Finder<'d>, op: Op<'d>, depth: usize, symbols: &mut Vec<DocumentSymbol>) {
    finder.document.poll();
    let (entry, mut inner) = (entry(finder, op), Vec::new());
    if !op.implements("FunctionOpInterface") && depth < DEEPEST_ANSWER {
        op.children().for_each(|child| collect(finder, child, depth + usize::from(entry.is_some()), &mut inner));
    }
    match entry {
        Some(entry) => symbols.push(DocumentSymbol { children: (!inner.is_empty()).then_some(inner), ..entry }),
        None => symbols.append(&mut inner),
    }
}

fn flattened(uri: &Url, symbols: Vec<DocumentSymbol>, container: Option<&str>) -> Vec<SymbolInformation> {
    let each = symbols.into_iter().flat_map(|symbol| {
        let inner = flattened(uri, symbol.children.unwrap_or_default(), Some(&symbol.name));
        let (location, container_name) =
            (Location::new(uri.clone(), symbol.selection_range), container.map(str::to_owned));
        let own = SymbolInformation {
            name: symbol.name,
            kind: symbol.kind,
            tags: None,
            deprecated: None,
            location,
            container_name,
        };
        std::iter::once(own).chain(inner)
    });
    each.collect()
}

fn symbols_on_disk(path: &Path) -> Option<Vec<SymbolInformation>> {
    let (db, uri) = (Database::default(), Url::from_file_path(path).ok()?);
    let source = Source::new(rilm_files::decode(std::fs::read(path).ok()?.into()));
    let file = db.open(path.to_owned(), source, Project::plain(&db));
    Some(flattened(&uri, outline(&Document::new(&db, file, &uri)), None))
}

/// The symbols of the `.mlir` files in the workspace's folders, read at the first search and when a file changes.
#[derive(Default)]
pub(crate) struct Index {
    roots: OnceLock<Vec<PathBuf>>,
    files: Mutex<FxHashMap<PathBuf, (SystemTime, Vec<SymbolInformation>)>>,
}

impl Index {
    pub(crate) fn set_roots(&self, roots: impl Iterator<Item = PathBuf>) {
        self.roots.get_or_init(|| roots.unique().collect());
    }

    fn files_on_disk(&self) -> Vec<(PathBuf, SystemTime)> {
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries = self
            .roots
            .get()
            .into_iter()
            .flatten()
            .flat_map(|root| walkdir::WalkDir::new(root).into_iter().filter_entry(is_visible));
        let files =
            entries.flatten().filter(|entry| entry.path().extension() == Some("mlir".as_ref())).filter_map(|entry| {
                let modified = entry
                    .metadata()
                    .ok()
                    .filter(|file| file.is_file() && file.len() <= LARGEST_INDEXED_BYTES)?
                    .modified()
                    .ok()?;
                Some((entry.into_path(), modified))
            });
        files.take(MOST_INDEXED_FILES).collect()
    }

    pub(crate) fn search(&self, workspace: &Workspace, query: &str) -> Vec<SymbolInformation> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let (known, changed): (Vec<_>, Vec<_>) = self
            .files_on_disk()
            .into_iter()
            .partition(|(path, modified)| files.get(path).is_some_and(|(read, _)| read == modified));
        *files = known.into_iter().filter_map(|(path, _)| files.remove_entry(&path)).collect();
        let read =
            |(path, modified): (PathBuf, SystemTime)| symbols_on_disk(&path).map(|symbols| (path, (modified, symbols)));
        files.extend(
            rilm_ir::limits::thread_pool().install(|| changed.into_par_iter().filter_map(read).collect::<Vec<_>>()),
        );

        let open = workspace.open_uris();
        let edited = open
            .iter()
            .filter_map(|uri| Some(flattened(uri, workspace.snapshot(uri)?.run(outline).ok()?, None)))
            .flatten()
            .collect_vec();
        let saved =
            files.values().flat_map(|(_, symbols)| symbols).filter(|symbol| !open.contains(&symbol.location.uri));
        let query = query.trim_start_matches('@').to_lowercase();
        let is_match = |symbol: &&SymbolInformation| {
            let mut letters = symbol.name.chars().flat_map(char::to_lowercase);
            query.chars().all(|wanted| letters.any(|letter| letter == wanted))
        };
        let matches = edited.iter().chain(saved).filter(is_match);
        matches
            .k_smallest_by_key(MOST_MATCHES, |symbol| (symbol.name.len(), &symbol.name, &symbol.location.uri))
            .cloned()
            .collect()
    }
}

//! The commands that rewrite files in place: `rilm fmt` and `rilm upgrade`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use bytes::Bytes;
use itertools::Itertools;
use rayon::prelude::*;
use rilm_db::Setups;
use rilm_ir::Span;
use rilm_syntax::{Chunk, Options, Position, Registry, Source};

use crate::files::{STANDARD_STREAM, find_sources, read_saved, read_stream, source_name};
use crate::io::{Io, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files, and folders to search for .mlir files; `-` reads standard input and writes standard output
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Change nothing, and fail if a file would change
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    project: crate::project::ProjectArgs,
}

/// Gives the edits of one chunk, in order.
pub(super) type Rewrite = fn(&Chunk) -> Vec<(Span, String)>;

/// What became of one file.
struct Outcome {
    /// Its new bytes, if they differ.
    changed: Option<Vec<u8>>,
    /// The place and the message of the first syntax error of each chunk that has one.
    unread: Vec<(Position, String)>,
}

fn rewrite_once(text: &Bytes, rewrite: Rewrite, registry: &'static Registry) -> (Bytes, Vec<(Position, String)>) {
    let (source, mut result, mut unread) = (Source::new(text.clone()), Vec::new(), Vec::new());
    for (offset, part) in source.chunks() {
        let (chunk, mut copied) = (Chunk::new(registry, part.clone(), Options::RECOVERING), 0);
        for (span, replacement) in rewrite(&chunk) {
            result.extend_from_slice(&part.bytes(Span::new(std::mem::replace(&mut copied, span.end), span.start)));
            result.extend_from_slice(replacement.as_bytes());
        }
        result.extend_from_slice(&part.bytes(Span::new(copied, part.len())));
        let error = chunk.syntax_error().filter(|_| !part.text(part.span()).contains("expected-error"));
        unread.extend(error.map(|error| (source.position(offset + error.span.start), error.message.clone())));
    }
    (result.into(), unread)
}

/// Rewrites until nothing changes, since the text of an upgraded op may hold older types.
fn settle(path: &Path, saved: &Bytes, rewrite: Rewrite, setups: &Setups) -> anyhow::Result<Outcome> {
    const MOST_ROUNDS: usize = 4;
    let registry = crate::project::loaded(setups, path)?.registry;
    let original = rilm_files::decode(saved.clone());
    let (mut text, mut unread) = (original.clone(), Vec::new());
    for _ in 0..MOST_ROUNDS {
        let next;
        (next, unread) = rewrite_once(&text, rewrite, registry);
        if std::mem::replace(&mut text, next) == text {
            break;
        }
    }
    let changed = (text != original).then(|| rilm_files::encode_like(saved, text.into())).transpose();
    Ok(Outcome { changed: changed.with_context(|| format!("cannot rewrite '{}'", path.display()))?, unread })
}

impl Args {
    /// The lines that make the command fail.
    fn complaints(&self, path: &Path, outcome: &Outcome) -> Vec<String> {
        let name = source_name(path);
        let unread = outcome.unread.iter().map(|(Position { line, column }, message)| {
            format!("{name}:{}:{}: error: cannot read this part: {message}", line + 1, column + 1)
        });
        (outcome.changed.is_some() && self.check)
            .then(|| format!("{name} would change"))
            .into_iter()
            .chain(unread)
            .collect()
    }

    fn in_place(&self, path: &Path, rewrite: Rewrite, setups: &Setups) -> anyhow::Result<Vec<String>> {
        let outcome = settle(path, &read_saved(path)?, rewrite, setups)?;
        if let Some(bytes) = outcome.changed.as_ref().filter(|_| !self.check) {
            rilm_files::rewrite(path, bytes)?;
        }
        Ok(self.complaints(path, &outcome))
    }
}

pub(super) fn run(args: Args, rewrite: Rewrite, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let (paths, setups) = (find_sources(&args.paths)?, args.project.setups(io));
    let complaints: Vec<String> = if paths[0] == *STANDARD_STREAM {
        let saved = read_stream(&mut io.stdin, &paths[0])?;
        let outcome = settle(&paths[0], &saved, rewrite, &setups)?;
        if !args.check {
            io.stdout.write_all(outcome.changed.as_deref().unwrap_or(&saved))?;
        }
        args.complaints(&paths[0], &outcome)
    } else {
        let each = paths.par_iter().flat_map_iter(|path| {
            args.in_place(path, rewrite, &setups).unwrap_or_else(|error| vec![format!("error: {error:#}")])
        });
        rilm_ir::limits::thread_pool().install(|| each.collect())
    };
    complaints.iter().dedup().try_for_each(|complaint| writeln!(io.stderr, "{complaint}"))?;
    Ok(if complaints.is_empty() { Status::Success } else { Status::Failure })
}

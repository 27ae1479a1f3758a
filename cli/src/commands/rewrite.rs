//! The commands that rewrite files in place: `rilm fmt` and `rilm upgrade`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use bytes::Bytes;
use rayon::prelude::*;
use rilm_db::Setups;
use rilm_ir::Span;
use rilm_syntax::{Chunk, Options, Source};

use crate::files::{OutputFile, check_text, find_sources};
use crate::io::{Io, Status};

#[derive(clap::Args)]
pub struct Args {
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
pub type Rewrite = fn(&Chunk) -> Vec<(Span, String)>;

struct Rewritten {
    text: Vec<u8>,
    changed: bool,
    /// The line and the message of the first syntax error of each chunk that has one.
    unread: Vec<(u32, String)>,
}

fn rewritten(path: &Path, bytes: Bytes, rewrite: Rewrite, setups: &Setups) -> anyhow::Result<Rewritten> {
    let registry = crate::project::loaded(setups, path)?.registry;
    check_text(path, &bytes)?;
    let decoded = rilm_syntax::decode(bytes.clone());
    ensure!(bytes.ends_with(&decoded), "'{}' is UTF-16; save it as UTF-8 to have it rewritten", path.display());
    let (mut text, mut unread) = (bytes[..bytes.len() - decoded.len()].to_vec(), Vec::new());
    let source = Source::new(decoded);
    for (offset, part) in source.chunks() {
        let (chunk, mut copied) = (Chunk::new(registry, part.clone(), Options::RECOVERING), 0);
        for (span, replacement) in rewrite(&chunk) {
            text.extend_from_slice(&part.bytes(Span::new(std::mem::replace(&mut copied, span.end), span.start)));
            text.extend_from_slice(replacement.as_bytes());
        }
        text.extend_from_slice(&part.bytes(Span::new(copied, part.len())));
        let error = chunk.syntax_error().filter(|_| !part.text(part.span()).contains("expected-error"));
        unread.extend(error.map(|error| (source.position(offset + error.span.start).line + 1, error.message.clone())));
    }
    Ok(Rewritten { changed: text != bytes, text, unread })
}

/// Rewrites until nothing changes, since the text of an upgraded op may hold older types.
fn settled(path: &Path, bytes: Bytes, rewrite: Rewrite, setups: &Setups) -> anyhow::Result<Rewritten> {
    const MOST_ROUNDS: usize = 4;
    let mut result = rewritten(path, bytes, rewrite, setups)?;
    for _ in 1..if result.changed { MOST_ROUNDS } else { 0 } {
        let next = rewritten(path, result.text.clone().into(), rewrite, setups)?;
        if !next.changed {
            break;
        }
        result = next;
    }
    Ok(result)
}

pub fn run(args: Args, rewrite: Rewrite, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let (paths, setups) = (find_sources(&args.paths)?, args.project.setups(io));
    let in_place = |path: &PathBuf| {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read '{}'", path.display()))?;
        let result = settled(path, bytes.into(), rewrite, &setups)?;
        if result.changed && !args.check {
            let mut file = OutputFile::create(path)?;
            file.write_all(&result.text).with_context(|| format!("cannot write '{}'", path.display()))?;
            file.commit()?;
        }
        Ok(Rewritten { text: Vec::new(), ..result })
    };
    let results: Vec<anyhow::Result<Rewritten>> = if paths == [Path::new("-")] {
        let mut bytes = Vec::new();
        io.stdin.read_to_end(&mut bytes)?;
        let result = settled(&paths[0], bytes.into(), rewrite, &setups)?;
        io.stdout.write_all(if args.check { &[] } else { &result.text })?;
        vec![Ok(result)]
    } else {
        rilm_ir::limits::thread_pool().install(|| paths.par_iter().map(in_place).collect())
    };
    let mut complaints = Vec::new();
    for (path, result) in paths.iter().map(|path| path.display()).zip(results) {
        match result {
            Err(error) => complaints.push(format!("error: {error:#}")),
            Ok(result) => {
                complaints.extend((result.changed && args.check).then(|| format!("{path} would change")));
                complaints.extend(
                    result
                        .unread
                        .iter()
                        .map(|(line, message)| format!("{path}:{line}: error: cannot read this part: {message}")),
                );
            }
        }
    }
    complaints.iter().try_for_each(|complaint| writeln!(io.stderr, "{complaint}"))?;
    Ok(if complaints.is_empty() { Status::Success } else { Status::Failure })
}

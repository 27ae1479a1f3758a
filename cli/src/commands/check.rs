//! `rilm check`: the diagnostics that the editor shows, for files and folders.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use rayon::prelude::*;
use rilm_db::{Database, Project};
use rilm_ir::Severity;
use rilm_syntax::Source;

use crate::files::{find_sources, read_file, read_source};
use crate::io::{Io, Status};
use crate::report::{Format, Reporter, wants_color};

#[derive(clap::Args)]
pub struct Args {
    /// Files, and folders to search for .mlir files; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

/// What is printed for one file, and whether it passed.
type Outcome = anyhow::Result<(Vec<u8>, bool)>;

pub fn run(args: Args, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let (paths, color) = (find_sources(&args.paths)?, wants_color(io.stderr_is_terminal));
    let outcomes: Vec<Outcome> = match &paths[..] {
        [path] => vec![read_source(path, io).and_then(|text| args.check(path, text, color))],
        _ => rilm_ir::limits::thread_pool()
            .install(|| paths.par_iter().map(|path| args.check(path, read_file(path)?, color)).collect()),
    };
    let mut status = Status::Success;
    for outcome in outcomes {
        let (report, passed) =
            outcome.or_else(|error| writeln!(io.stderr, "error: {error:#}").map(|()| (Vec::new(), false)))?;
        // A reader that has gone away changes nothing about the status.
        _ = if args.format == Format::Json { &mut io.stdout } else { &mut io.stderr }.write_all(&report);
        if !passed {
            status = Status::Failure;
        }
    }
    Ok(status)
}

impl Args {
    /// Each file has a database of its own, so that memory does not grow with their number.
    fn check(&self, path: &Path, text: Bytes, color: bool) -> Outcome {
        let (db, source) = (Database::default(), Source::new(text));
        let file = db.open(path.to_owned(), source.clone(), Project::plain(&db));
        let reporter = Reporter { name: &path.to_string_lossy(), source: &source, format: self.format, color };
        let (diagnostics, mut report) = (rilm_db::diagnostics(&db, file), Vec::new());
        diagnostics.iter().try_for_each(|diagnostic| reporter.report(diagnostic, &mut report))?;
        let least_failing = if self.deny_warnings { Severity::Warning } else { Severity::Error };
        Ok((report, diagnostics.iter().all(|diagnostic| diagnostic.severity > least_failing)))
    }
}

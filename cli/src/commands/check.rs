//! `rilm check`: the diagnostics that the editor shows, for files and folders.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use itertools::Itertools;
use rayon::prelude::*;
use rilm_db::targets::{Target, target_warnings};
use rilm_db::{Database, Project, Setup, SetupError};
use rilm_ir::{Code, Diagnostic, Severity, Span};
use rilm_syntax::Source;

use crate::files::{find_sources, read_file, read_source, source_name};
use crate::io::{Io, Status};
use crate::project::ProjectArgs;
use crate::report::{Format, Reporter, wants_color};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files, and folders to search for .mlir files; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Also report what this target cannot do, as for those in rilm.toml or a spirv.target_env
    #[arg(long, value_enum)]
    target: Vec<Target>,
    #[command(flatten)]
    project: ProjectArgs,
}

/// What is printed for one file, and whether it passed.
type Outcome = anyhow::Result<(Vec<u8>, bool)>;

pub(super) fn run(args: Args, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let (paths, color) = (find_sources(&args.paths)?, wants_color(io.stderr_is_terminal));
    let (loader, mut by_folder, mut outcomes) = (args.project.setups(io), HashMap::new(), Vec::<Outcome>::new());
    let mut setup_of = |path: &PathBuf| {
        by_folder
            .entry(io.resolve(path).with_file_name(""))
            .or_insert_with_key(|folder| loader.for_folder(folder))
            .clone()
    };
    let files: Vec<_> = paths.iter().map(|path| (path, setup_of(path))).collect();
    let faults = files.iter().filter_map(|(_, setup)| setup.error.as_ref()).unique_by(|error| error.to_string());
    outcomes.extend(faults.map(|error| args.report_setup(error, color)));
    match &files[..] {
        [(path, setup)] => outcomes.push(read_source(path, io).and_then(|text| args.check(path, text, setup, color))),
        _ => rilm_ir::limits::thread_pool().install(|| {
            outcomes.par_extend(files.par_iter().map(|(path, setup)| args.check(path, read_file(path)?, setup, color)));
        }),
    }
    let mut status = Status::Success;
    for outcome in outcomes {
        let (report, passed) =
            outcome.or_else(|error| writeln!(io.stderr, "error: {error:#}").map(|()| (Vec::new(), false)))?;
        // A reader that has gone away changes nothing about the status.
        _ = if args.format == Format::Json { &mut *io.stdout } else { &mut *io.stderr }.write_all(&report);
        if !passed {
            status = Status::Failure;
        }
    }
    Ok(status)
}

impl Args {
    /// Shows a fault in `rilm.toml` or in a TableGen file at its place.
    fn report_setup(&self, error: &SetupError, color: bool) -> Outcome {
        let Some(place) = &error.place else { return Err(error.clone().into()) };
        let source = Source::new(read_file(&place.file)?);
        let line = source.line(place.line.saturating_sub(1));
        let span = Span::empty(line.end.min(line.start + place.column.saturating_sub(1)));
        let reporter = Reporter { name: &place.file.to_string_lossy(), source: &source, format: self.format, color };
        let mut report = Vec::new();
        reporter.report(&Diagnostic::error(Code::Project, span, &error.message), &mut report)?;
        Ok((report, false))
    }

    /// Each file has a database of its own, so that memory does not grow with their number.
    fn check(&self, path: &Path, text: Bytes, setup: &Arc<Setup>, color: bool) -> Outcome {
        let (db, source) = (Database::default(), Source::new(text));
        let file = db.open(path.to_owned(), source.clone(), Project::new(&db, setup.clone()));
        let reporter = Reporter { name: &source_name(path), source: &source, format: self.format, color };
        let (mut diagnostics, mut report) = (rilm_db::diagnostics(&db, file).clone(), Vec::new());
        diagnostics.extend(target_warnings(&db, file, &[&self.target[..], &setup.targets].concat()));
        diagnostics.iter().try_for_each(|diagnostic| reporter.report(diagnostic, &mut report))?;
        let least_failing = if self.deny_warnings { Severity::Warning } else { Severity::Error };
        Ok((report, diagnostics.iter().all(|diagnostic| diagnostic.severity > least_failing)))
    }
}

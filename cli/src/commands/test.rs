//! `rilm test`: runs the RUN lines of golden tests.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::ensure;
use regex::Regex;
use rilm_files::OutputFile;
use rilm_golden::runner::{self, InProcess, Outcome, Output, Pool, Test, Verdict, Watcher, report};

use crate::files::{output_path, refuse_overwriting};
use crate::io::{Io, Status, WrongCall};

const WATCH_INTERVAL: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub(super) struct Args {
    /// Test files, and folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose path matches
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
    /// Leave out the tests whose path matches
    #[arg(long, value_name = "REGEX")]
    filter_out: Option<Regex>,
    /// Where to run a file that has check.expect_* ops and no RUN line
    #[arg(long, value_delimiter = ',', default_value = "cpu", value_parser = ["cpu", "interp", "vulkan", "cuda"])]
    device: Vec<String>,
    /// Make a feature true for REQUIRES, UNSUPPORTED and XFAIL
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    feature: Vec<String>,
    /// Write or refresh CHECK and expected-* lines
    #[arg(long)]
    update: bool,
    /// Keep running, and run each test again when it changes
    #[arg(long)]
    watch: bool,
    /// How many tests to run at once [default: one a core]
    #[arg(short, long, visible_alias = "workers", value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The time limit of each test; 0 is none [default: 120]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// Deal the tests out to this many shards
    #[arg(long, value_name = "M", requires = "run_shard")]
    num_shards: Option<NonZeroUsize>,
    /// Run this shard, from 1
    #[arg(long, value_name = "N", requires = "num_shards")]
    run_shard: Option<NonZeroUsize>,
    /// Write the results as JUnit XML
    #[arg(long, visible_alias = "xunit-xml-output", value_name = "FILE", value_parser = output_path)]
    junit: Option<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Name the tests that pass too
    #[arg(short, long)]
    verbose: bool,
    /// Accepted because lit's users type `-sv`; the output is always brief
    #[arg(short, long, hide = true)]
    succinct: bool,
    /// Run the tests that another `rilm test` sends
    #[arg(long, hide = true)]
    worker: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Human,
    /// One object a test, each on a line, as the tests end
    Json,
}

pub(super) fn run(args: Args, io: &mut Io<'_>) -> anyhow::Result<Status> {
    if args.worker {
        runner::serve(&Commands)?;
        return Ok(Status::Success);
    }
    ensure!(args.run_shard <= args.num_shards, WrongCall::new("--run-shard is greater than --num-shards"));
    if !args.watch {
        return args.run_tests(&args.select()?, io);
    }
    let mut watcher = Watcher::default();
    let mut tests = watcher.changed(args.select()?);
    loop {
        if !tests.is_empty() {
            args.run_tests(&tests, io)?;
        }
        std::thread::sleep(WATCH_INTERVAL);
        // A file may be missing for a moment while an editor saves it.
        tests = watcher.changed(args.select().unwrap_or_default());
    }
}

impl Args {
    fn select(&self) -> anyhow::Result<Vec<Test>> {
        let mut tests = runner::discover(&self.paths, &self.device, &self.feature)?;
        ensure!(!tests.is_empty(), "found no tests: a test is a .mlir file with a RUN line or a check.expect_* op");
        let found = tests.len();
        tests.retain(|test| self.filter.as_ref().is_none_or(|filter| filter.is_match(&test.name)));
        tests.retain(|test| self.filter_out.as_ref().is_none_or(|filter| !filter.is_match(&test.name)));
        ensure!(!tests.is_empty(), "found no tests that pass the filter, of {found}");
        let [shard, shards] = [self.run_shard, self.num_shards].map(|number| number.map_or(1, NonZeroUsize::get));
        Ok(tests.into_iter().skip(shard - 1).step_by(shards).collect())
    }

    fn run_tests(&self, tests: &[Test], io: &mut Io<'_>) -> anyhow::Result<Status> {
        if let Some(report) = &self.junit {
            refuse_overwriting(
                &Vec::from_iter(tests.iter().map(|test| test.path.as_path())),
                &[report],
                io.working_dir,
            )?;
        }
        let pool = Pool {
            worker: (std::env::current_exe()?, &["test", "--worker"]),
            size: self.jobs.map_or_else(std::thread::available_parallelism, Ok)?,
            timeout: self.timeout,
            updates: self.update,
        };
        let start = Instant::now();
        let progress = crate::progress::bar(tests.len());
        let outcomes = pool.run(tests, |outcome| {
            progress.set_message(outcome.name.clone());
            progress.inc(1);
            // The exit status has to tell of a failure even if nobody reads on.
            if let Some(text) = self.render(outcome) {
                _ = progress.suspend(|| io.stdout.write_all(text.as_bytes()));
            }
        })?;
        progress.finish_and_clear();
        if let Some(path) = &self.junit {
            OutputFile::holding(path, report::junit_xml(&outcomes).as_bytes())?.commit()?;
        }
        if self.format == Format::Human {
            _ = write!(io.stdout, "{}", report::summary(&outcomes, start.elapsed()));
        }
        Ok(if outcomes.iter().any(|outcome| outcome.verdict.is_failure()) { Status::Failure } else { Status::Success })
    }

    fn render(&self, outcome: &Outcome) -> Option<String> {
        let is_news = self.verbose || outcome.verdict.is_failure() || outcome.verdict == Verdict::Updated;
        match self.format {
            Format::Json => report::json_line(outcome),
            Format::Human => is_news.then(|| report::describe(outcome)),
        }
    }
}

struct Commands;

impl InProcess for Commands {
    fn run(&self, arguments: &[String], mut stdin: &[u8], working_dir: &Path) -> Option<Output> {
        // The others run generated code, which prints by itself, or start programs.
        arguments.first().filter(|command| matches!(command.as_str(), "opt" | "filecheck"))?;
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let mut io = Io {
            stdin: &mut stdin,
            stdout: &mut stdout,
            stderr: &mut stderr,
            working_dir,
            stdout_is_terminal: false,
            stderr_is_terminal: false,
        };
        let status = super::run(std::iter::once("rilm".into()).chain(arguments.iter().map(OsString::from)), &mut io);
        Some(Output { status: Some(status as i32), stdout, stderr })
    }
}

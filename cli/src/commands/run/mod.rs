//! `rilm run`: compiles a function and calls it, or runs a file's checks.

mod benchmark;
mod device;
mod function;

use std::convert::Infallible;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rilm_db::lower::{Options, keep_only, verified_module};
use rilm_db::{Database, Project};
use rilm_files::OutputFile;
use rilm_ir::{Code, Diagnostic, Module, Op, limits};
use rilm_runtime::{Tensor, entries, npy};
use rilm_syntax::Source;

use self::device::Device;
use self::function::Function;
use crate::files::{output_path, read_source, refuse_overwriting, source_name};
use crate::io::{Io, Status, WrongCall};
use crate::project::ProjectArgs;
use crate::report::{Format, Reporter, wants_color};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The source; `-` is standard input
    #[arg(required_unless_present = "list_devices")]
    file: Option<PathBuf>,
    /// The function to call [default: main, or the only public one]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Call every function without arguments, and judge its check.expect_* ops
    #[arg(long, conflicts_with_all = ["function", "input", "output", "benchmark"])]
    checks: bool,
    /// What runs the code
    #[arg(long, value_enum, default_value_t)]
    device: Device,
    /// Which GPU to use: its number in --list-devices, or part of its name [default: a discrete one, if there is one]
    #[arg(long, value_name = "NUMBER|NAME")]
    gpu: Option<String>,
    /// List the GPUs that --device vulkan and --device cuda can use
    #[arg(long, conflicts_with = "file")]
    list_devices: bool,
    /// The next argument: a .npy, .mtx or .tns file, or a literal such as 2x3xf32=1,2,3,4,5,6
    #[arg(long, value_name = "VALUE", value_parser = |text: &str| Ok::<_, Infallible>(unmarked(text).to_owned()))]
    input: Vec<String>,
    /// Save the next result as a .npy, .mtx or .tns file instead of printing it
    #[arg(long, value_name = "FILE", value_parser = |text: &str| output_path(unmarked(text)))]
    output: Vec<PathBuf>,
    /// Call the function many times, and report its time, GB/s and GFLOP/s
    #[arg(long)]
    benchmark: bool,
    /// Treat every float op as if it carried fastmath<fast>
    #[arg(long)]
    fast_math: bool,
    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    project: ProjectArgs,
}

/// IREE's tools want an `@` before the name of a file.
fn unmarked(argument: &str) -> &str {
    argument.strip_prefix('@').unwrap_or(argument)
}

/// Why a run stopped: for a reason that has a place in the file, or for another.
enum Stop {
    InFile(Vec<Diagnostic>),
    Other(anyhow::Error),
}

impl From<rilm_ir::Error> for Stop {
    fn from(error: rilm_ir::Error) -> Stop {
        Stop::InFile(vec![*error])
    }
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Stop {
        Stop::Other(error)
    }
}

impl From<std::io::Error> for Stop {
    fn from(error: std::io::Error) -> Stop {
        Stop::Other(error.into())
    }
}

pub(super) fn run(args: Args, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let Some(path) = &args.file else { return args.device.list_gpus(io.stdout).map(|()| Status::Success) };
    ensure!(
        args.gpu.is_none() || args.device.is_gpu(),
        WrongCall::new("--gpu goes with --device vulkan or --device cuda")
    );
    refuse_overwriting(&[path], &Vec::from_iter(args.output.iter().map(PathBuf::as_path)), io.working_dir)?;
    let source = Source::new(read_source(path, io)?);
    let (setup, name) = (args.project.setup_for(path, io)?, source_name(path));
    let reporter =
        Reporter { name: &name, source: &source, format: args.format, color: wants_color(io.stderr_is_terminal) };
    let work = || {
        let db = Database::default();
        let module = verified_module(&db, db.open(path.clone(), source.clone(), Project::new(&db, setup)))
            .map_err(Stop::InFile)?;
        let run = Run { args: &args, reporter: &reporter, options: Options { fast_math: args.fast_math } };
        if args.checks { run.checks(module, io) } else { run.call(module, io) }
    };
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(limits::PROGRAM_STACK_BYTES).spawn_scoped(scope, work);
        thread.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    match outcome.context("there is no memory for the program's stack")? {
        Ok(status) => Ok(status),
        Err(Stop::Other(error)) => Err(error),
        Err(Stop::InFile(errors)) => {
            errors.iter().try_for_each(|error| reporter.report(error, io.stderr))?;
            Ok(Status::Failure)
        }
    }
}

struct Run<'a> {
    args: &'a Args,
    reporter: &'a Reporter<'a>,
    options: Options,
}

impl Run<'_> {
    fn checks(&self, mut module: Module, io: &mut Io<'_>) -> Result<Status, Stop> {
        let tests = Function::without_arguments(&module)?;
        let roots: Vec<_> = Function::ops(&tests, &module).into_iter().map(Op::id).collect();
        keep_only(&mut module, &roots);
        let device = self.args.device.open(self.args.gpu.as_deref())?;
        device.lower(&mut module, &self.options)?;
        let ops = Function::ops(&tests, &module);
        let (mut runner, mut failures) = (device.load(&module, &ops)?, 0);
        for (test, op) in tests.iter().zip(ops) {
            let outcome = buffered(io.stdout, |out| runner.call(op, &mut [], out))?;
            writeln!(io.stdout, "{} {test}", if outcome.is_ok() { "PASS" } else { "FAIL" })?;
            if let Err(error) = outcome {
                failures += 1;
                self.reporter.report(&error, io.stderr)?;
            }
        }
        writeln!(io.stdout, "{} passed, {failures} failed", tests.len() - failures)?;
        Ok(if failures == 0 { Status::Success } else { Status::Failure })
    }

    fn call(&self, mut module: Module, io: &mut Io<'_>) -> Result<Status, Stop> {
        let Args { device, input, output, .. } = self.args;
        let function = Function::chosen(&module, self.args.function.as_deref())?;
        let mut call = function.bind(&module, self.reporter.source, input, output, io)?;
        let root = function.op(&module).id();
        keep_only(&mut module, &[root]);
        rilm_passes::sparse::exchange_entries(&mut module, root, &call.listed_arguments, &call.listed_results)?;
        let work = self.args.benchmark.then(|| benchmark::float_operations(module.clone(), &function, &call.arguments));
        let device = device.open(self.args.gpu.as_deref())?;
        device.lower(&mut module, &self.options)?;
        let op = function.op(&module);
        let mut runner = device.load(&module, &[op])?;
        let results = buffered(io.stdout, |out| runner.call(op, &mut call.arguments, out))?.map_err(|error| {
            let help = call.dynamic_sizes().filter(|_| error.code == Code::Runtime && error.help.is_none());
            help.into_iter().fold(error, Diagnostic::with_help)
        })?;
        if let Some(operations) = work {
            let timing = benchmark::measure(&mut *runner, op, &mut call.arguments)?;
            let bytes = call.arguments.iter().chain(&results).map(|tensor| tensor.bytes().len()).sum();
            writeln!(io.stdout, "{function}: {}", timing.summary(bytes, operations))?;
        } else {
            call.grouped(&results).into_iter().skip(output.len()).try_for_each(|result| match result {
                [sizes, coordinates, values] => entries::write(Path::new(""), [sizes, coordinates, values], io.stdout),
                _ => writeln!(io.stdout, "{}", result[0]),
            })?;
        }
        save(&call.grouped(&results), output, io)?;
        Ok(Status::Success)
    }
}

/// What a program printed is out before its error is reported.
fn buffered<T>(out: &mut (dyn Write + Send), run: impl FnOnce(&mut (dyn Write + Send)) -> T) -> std::io::Result<T> {
    let mut buffer = BufWriter::new(out);
    let result = run(&mut buffer);
    buffer.flush().map(|()| result)
}

/// No file is replaced until all are written.
fn save(results: &[&[Tensor]], paths: &[PathBuf], io: &Io<'_>) -> anyhow::Result<()> {
    let mut written = Vec::new();
    for (result, path) in results.iter().zip(paths) {
        let mut file = OutputFile::create(&io.resolve(path))?;
        match result {
            [sizes, coordinates, values] => entries::write(path, [sizes, coordinates, values], &mut file)?,
            _ => npy::write(&result[0], &mut file)?,
        }
        file.flush()?;
        written.push(file);
    }
    Ok(written.into_iter().try_for_each(OutputFile::commit)?)
}

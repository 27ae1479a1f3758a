//! `rilm build`: compiles files and folders.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::ValueEnum;
use itertools::Itertools;
use rayon::prelude::*;
use rilm_db::lower::{
    Artifact, Cpu, CpuOutput, GpuOutput, Options, build_for_cpu, build_for_gpu, keep_only, verified_module,
};
use rilm_db::targets::Target;
use rilm_db::{Database, Project, Setups};
use rilm_files::OutputFile;
use rilm_ir::{Diagnostic, Module};
use rilm_passes::rewrite::find_ops;
use rilm_passes::symbols::is_public;
use rilm_syntax::Source;

use crate::files::{
    STANDARD_STREAM, find_sources, read_file, read_source, refuse_overwriting, refuse_stream_among, source_name,
};
use crate::io::{Io, Status, WrongCall};
use crate::project::{ProjectArgs, loaded};
use crate::report::{Format, Reporter, wants_color};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files, and folders to search for .mlir files; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// What runs the code [default: cpu, unless what is to be written belongs to another]
    #[arg(long, value_enum)]
    target: Option<Target>,
    /// What to write [default: by the extension of OUT, or else the target's usual]
    #[arg(long, value_enum)]
    emit: Option<Emit>,
    /// The file to write, `-` for standard output, or a folder for several [default: beside each input]
    #[arg(short, long = "output", value_name = "OUT")]
    out: Option<PathBuf>,
    /// The processor, such as x86-64-v3, znver4 or neoverse-n1 [default: this machine's]
    #[arg(long)]
    cpu: Option<String>,
    /// x86_64-linux-gnu or aarch64-linux-gnu [default: this machine's]
    #[arg(long)]
    triple: Option<String>,
    /// Treat every float op as if it carried fastmath<fast>
    #[arg(long)]
    fast_math: bool,
    /// Also write a C header, beside the output with the extension .h
    #[arg(long)]
    header: bool,
    /// Also write the inputs of each output to this file, for Make or Ninja
    #[arg(long, value_name = "FILE", value_parser = crate::files::output_path)]
    depfile: Option<PathBuf>,
    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    project: ProjectArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    /// A shared library
    So,
    /// An object file
    Obj,
    /// Assembly
    Asm,
    /// LLVM IR as text
    Llvm,
    /// A SPIR-V module
    Spv,
    /// SPIR-V as text
    Spvasm,
    /// PTX
    Ptx,
    /// The lowered MLIR
    Mlir,
}

/// What can be built for a target. The usual one comes first.
fn emits(target: Target) -> &'static [Emit] {
    match target {
        Target::Cpu => &[Emit::So, Emit::Obj, Emit::Asm, Emit::Llvm, Emit::Mlir],
        Target::Vulkan | Target::Opencl => &[Emit::Spv, Emit::Spvasm, Emit::Mlir],
        Target::Cuda => &[Emit::Ptx, Emit::Mlir],
    }
}

impl Emit {
    fn extension(self) -> &'static str {
        match self {
            Emit::So => "so",
            Emit::Obj => "o",
            Emit::Asm => "s",
            Emit::Llvm => "ll",
            Emit::Spv => "spv",
            Emit::Spvasm => "spvasm",
            Emit::Ptx => "ptx",
            Emit::Mlir => "mlir",
        }
    }
}

fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// A source and where its output goes, as the user would write them.
struct Job {
    source: PathBuf,
    output: PathBuf,
}

struct Build<'a> {
    args: &'a Args,
    target: Target,
    emit: Emit,
    cpu: Cpu,
    setups: Setups,
    working_dir: &'a Path,
    color: bool,
}

/// What a job prints.
#[derive(Default)]
struct Outcome {
    stdout: Vec<u8>,
    report: Vec<u8>,
    has_failed: bool,
}

pub(super) fn run(args: Args, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let build = Build::new(&args, args.project.setups(io), io.working_dir, wants_color(io.stderr_is_terminal))
        .map_err(WrongCall::new)?;
    let jobs = build.jobs()?;
    let is_shown = io.stdout_is_terminal && jobs[0].output == *STANDARD_STREAM;
    let is_binary = matches!(build.emit, Emit::So | Emit::Obj | Emit::Spv);
    ensure!(!is_shown || !is_binary, WrongCall::new("the output is binary; name a file with -o, or text with --emit"));
    let outcomes = match &jobs[..] {
        [job] => vec![build.run(job, read_source(&job.source, io))],
        _ => {
            let progress = crate::progress::bar(jobs.len());
            let each = jobs
                .par_iter()
                .with_max_len(1)
                .map(|job| build.run(job, read_file(&build.working_dir.join(&job.source))));
            let outcomes = rilm_ir::limits::thread_pool().install(|| each.inspect(|_| progress.inc(1)).collect());
            progress.finish_and_clear();
            outcomes
        }
    };
    for outcome in &outcomes {
        io.stdout.write_all(&outcome.stdout)?;
        if args.format == Format::Json { &mut *io.stdout } else { &mut *io.stderr }.write_all(&outcome.report)?;
    }
    let failures = outcomes.iter().filter(|outcome| outcome.has_failed).count();
    if failures > 0 && jobs.len() > 1 {
        writeln!(io.stderr, "error: {failures} of {} files failed to build", jobs.len())?;
    }
    if let (Some(depfile), 0) = (&args.depfile, failures) {
        build.write(&[(depfile.clone(), jobs.iter().map(|job| build.rule(job)).join("").into_bytes())])?;
    }
    Ok(if failures == 0 { Status::Success } else { Status::Failure })
}

impl<'a> Build<'a> {
    fn new(args: &'a Args, setups: Setups, working_dir: &'a Path, color: bool) -> anyhow::Result<Build<'a>> {
        let extension = args.out.as_ref().and_then(|out| out.extension());
        let is_asked_for =
            |emit: &Emit| args.emit.map_or(extension == Some(emit.extension().as_ref()), |it| it == *emit);
        let fitting = Target::value_variants().iter().copied().find(|&target| emits(target).iter().any(is_asked_for));
        let target = args.target.or(fitting).unwrap_or(Target::Cpu);
        let emits = emits(target);
        let emit = Emit::value_variants().iter().copied().find(is_asked_for).unwrap_or(emits[0]);
        let choices = emits.iter().copied().map(name_of).join(", ");
        ensure!(emits.contains(&emit), "--target {} emits {choices}, not {}", name_of(target), name_of(emit));
        for (flag, is_given) in
            [("--header", args.header), ("--cpu", args.cpu.is_some()), ("--triple", args.triple.is_some())]
        {
            ensure!(!is_given || target == Target::Cpu, "{flag} goes with --target cpu");
        }
        Ok(Build {
            args,
            target,
            emit,
            cpu: Cpu::new(args.triple.as_deref(), args.cpu.as_deref())?,
            setups,
            working_dir,
            color,
        })
    }

    /// In an output folder, the files of an input folder keep their places below it.
    fn jobs(&self) -> anyhow::Result<Vec<Job>> {
        let (Args { paths, out, .. }, mut jobs) = (self.args, Vec::new());
        refuse_stream_among(paths)?;
        let is_folder =
            |path: &Path| self.working_dir.join(path).is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let is_one_file = paths.len() == 1 && !is_folder(&paths[0]);
        for path in paths {
            let resolved = self.working_dir.join(path);
            for found in find_sources(std::slice::from_ref(&resolved))? {
                let below = found.strip_prefix(&resolved).ok().filter(|_| is_folder(path));
                let source = below.map_or_else(|| path.clone(), |below| path.join(below));
                let name = below.or(path.file_name().map(Path::new)).unwrap_or(path);
                let output = match out {
                    Some(out) if is_one_file && !is_folder(out) => out.clone(),
                    Some(out) if out == STANDARD_STREAM => {
                        bail!(WrongCall::new("several outputs cannot go to standard output"))
                    }
                    None if path == STANDARD_STREAM => path.clone(),
                    Some(folder) => folder.join(name).with_extension(self.emit.extension()),
                    None => source.with_extension(self.emit.extension()),
                };
                jobs.push(Job { source, output });
            }
        }
        self.check_outputs(&jobs).map(|()| jobs)
    }

    fn check_outputs(&self, jobs: &[Job]) -> anyhow::Result<()> {
        let Args { header, depfile, .. } = self.args;
        let is_streamed = jobs.iter().any(|job| job.output == *STANDARD_STREAM);
        ensure!(!header || !is_streamed, WrongCall::new("--header needs an output file; name one with -o"));
        let headers = jobs.iter().filter(|_| *header).map(|job| job.output.with_extension("h")).collect_vec();
        let outputs = jobs.iter().map(|job| &job.output).chain(&headers).chain(depfile).map(PathBuf::as_path);
        let sources = jobs.iter().map(|job| job.source.as_path());
        refuse_overwriting(&sources.collect_vec(), &outputs.collect_vec(), self.working_dir)
    }

    /// A line of a depfile.
    fn rule(&self, job: &Job) -> String {
        let escape = |path: &Path| path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
        let setup = self.setups.for_folder(&self.working_dir.join(&job.source).with_file_name(""));
        format!("{}: {}\n", escape(&job.output), [&*job.source].into_iter().chain(setup.files()).map(escape).join(" "))
    }

    fn run(&self, job: &Job, text: anyhow::Result<bytes::Bytes>) -> Outcome {
        text.and_then(|text| self.build(job, Source::new(text))).unwrap_or_else(|error| Outcome {
            report: format!("error: {error:#}\n").into_bytes(),
            has_failed: true,
            ..Outcome::default()
        })
    }

    fn build(&self, job: &Job, source: Source) -> anyhow::Result<Outcome> {
        let db = Database::default();
        let setup = loaded(&self.setups, &self.working_dir.join(&job.source))?;
        let file = db.open(job.source.clone(), source.clone(), Project::new(&db, setup));
        let (mut outcome, mut found) = (Outcome::default(), Vec::new());
        let compile = |module| self.compile(job, module, &mut found).map_err(|error| vec![*error]);
        match verified_module(&db, file).and_then(compile) {
            Ok(mut files) if job.output == Path::new(STANDARD_STREAM) => outcome.stdout = files.swap_remove(0).1,
            Ok(files) => self.write(&files)?,
            Err(errors) => (found, outcome.has_failed) = (errors, true),
        }
        let name = source_name(&job.source);
        let reporter = Reporter { name: &name, source: &source, format: self.args.format, color: self.color };
        found.iter().try_for_each(|diagnostic| reporter.report(diagnostic, &mut outcome.report))?;
        Ok(outcome)
    }

    /// The job's output, and then any files that go with it.
    fn compile(
        &self,
        job: &Job,
        mut module: Module,
        warnings: &mut Vec<Diagnostic>,
    ) -> rilm_ir::Result<Vec<(PathBuf, Vec<u8>)>> {
        let options = Options { fast_math: self.args.fast_math };
        let exported = find_ops(&module, |op| op.is("func.func") && is_public(op));
        keep_only(&mut module, &exported);
        if let Some(target) = self.target.gpu() {
            let output = match self.emit {
                Emit::Spv => GpuOutput::Binary,
                Emit::Mlir => GpuOutput::Mlir,
                _ => GpuOutput::Text,
            };
            let built = build_for_gpu(&mut module, &options, target, output)?;
            // Nothing belongs beside a stream or a device such as /dev/null.
            let is_file = job.output != Path::new(STANDARD_STREAM)
                && !self.working_dir.join(&job.output).metadata().is_ok_and(|found| !found.is_file());
            warnings.extend(built.warnings.into_iter().filter(|_| is_file));
            let description = built.description.filter(|_| is_file);
            let description = description.map(|json| (job.output.with_added_extension("json"), json.into_bytes()));
            return Ok([(job.output.clone(), built.code)].into_iter().chain(description).collect());
        }
        let output = match self.emit {
            Emit::So => CpuOutput::Compiled(Artifact::SharedLibrary),
            Emit::Obj => CpuOutput::Compiled(Artifact::Object),
            Emit::Asm => CpuOutput::Compiled(Artifact::Assembly),
            Emit::Llvm => CpuOutput::Compiled(Artifact::LlvmIr),
            _ => CpuOutput::Mlir,
        };
        let mut files = vec![(job.output.clone(), build_for_cpu(&mut module, &options, &self.cpu, output)?)];
        if self.args.header {
            files.push((job.output.with_extension("h"), rilm_llvm::c_header(&module)?.into_bytes()));
        }
        Ok(files)
    }

    /// No file is replaced until all are written.
    fn write(&self, files: &[(PathBuf, Vec<u8>)]) -> anyhow::Result<()> {
        let written = files.iter().map(|(path, bytes)| OutputFile::holding(&self.working_dir.join(path), bytes));
        Ok(written.collect::<Result<Vec<_>, _>>()?.into_iter().try_for_each(OutputFile::commit)?)
    }
}

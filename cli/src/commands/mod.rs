//! One module a command. Each has `run(args, io) -> anyhow::Result<Status>`; an `Err` is printed and is a failure.

mod build;
mod check;
mod explain;
mod filecheck;
mod lsp;
mod manual;
mod opt;
mod rewrite;
mod run;
mod test;

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::{CommandFactory, Parser, Subcommand};

use crate::io::{Io, Status, WrongCall};

/// A language server and toolchain for MLIR text
#[derive(Parser)]
#[command(name = "rilm", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report every error in files and folders
    Check(check::Args),
    /// Parse, verify, transform and print a file, as mlir-opt does
    Opt(opt::Args),
    /// Compile files and folders to libraries, objects or shaders
    Build(build::Args),
    /// Compile a function and call it, or run a file's checks
    Run(run::Args),
    /// Run golden tests: the RUN lines of .mlir files
    Test(Box<test::Args>),
    /// Check a program's output against CHECK lines, as LLVM's FileCheck does
    Filecheck(filecheck::Args),
    /// Format files in place, changing white space only
    Fmt(rewrite::Args),
    /// Rewrite the spellings of older MLIR releases in place, keeping comments and names
    Upgrade(rewrite::Args),
    /// Print the page of an op, the ops of a dialect, or the meaning of a diagnostic's code
    Explain(explain::Args),
    /// Serve an editor, on standard input and output
    Lsp(lsp::Args),
    /// Print the script that completes rilm's commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man {
        /// Write a page for each command into this folder instead
        folder: Option<std::path::PathBuf>,
    },
}

impl Command {
    fn run(self, io: &mut Io<'_>) -> anyhow::Result<Status> {
        match self {
            Self::Check(args) => check::run(args, io),
            Self::Opt(args) => opt::run(args, io),
            Self::Build(args) => build::run(args, io),
            Self::Run(args) => run::run(args, io),
            Self::Test(args) => test::run(*args, io),
            Self::Upgrade(args) => rewrite::run(args, rilm_syntax::upgrade, io),
            Self::Fmt(args) => rewrite::run(args, rilm_syntax::layout, io),
            Self::Explain(args) => explain::run(args, io),
            Self::Lsp(args) => lsp::run(args, io),
            Self::Completions { shell } => manual::completions(shell, io),
            Self::Man { folder } => manual::man(folder, io),
            Self::Filecheck(args) => filecheck::run(args, io),
        }
    }
}

/// Runs a whole command line, the program's name included.
pub(crate) fn run(arguments: impl IntoIterator<Item = OsString>, io: &mut Io<'_>) -> Status {
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    let outcome = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command.run(io),
        Err(error) => explain_usage(&described().try_get_matches_from(&arguments).err().unwrap_or(error), io),
    };
    match outcome.and_then(|status| Ok(io.stdout.flush().map(|()| status)?)) {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => Status::Success,
        Err(error) => {
            _ = writeln!(io.stderr, "error: {error:#}");
            if error.is::<WrongCall>() { Status::WrongCall } else { Status::Failure }
        }
    }
}

/// The command line for help, man pages and completions: with the flags that `opt` and `filecheck` read by themselves.
fn described() -> clap::Command {
    let filecheck = rilm_golden::filecheck::Options::command().no_binary_name(false);
    [("opt", opt::described()), ("filecheck", filecheck)]
        .into_iter()
        .fold(Cli::command(), |cli, (name, command)| cli.mut_subcommand(name, |_| command.name(name)))
}

/// Prints clap's answer to a wrong call, or to `--help` and `--version`.
fn explain_usage(error: &clap::Error, io: &mut Io<'_>) -> anyhow::Result<Status> {
    if error.use_stderr() {
        write!(io.stderr, "{error}")?;
        return Ok(Status::WrongCall);
    }
    write!(io.stdout, "{error}")?;
    Ok(Status::Success)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<std::io::Error>())
        .any(|io| io.kind() == ErrorKind::BrokenPipe)
}

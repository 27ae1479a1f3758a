//! Runs one program of a RUN line, in process where it can.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::config::Config;
use super::{InProcess, Output};
use crate::lit::shell::{Wrappers, tool_of};

/// Output is held in memory, so a program that never stops writing has to be stopped.
const MAX_OUTPUT: u64 = 2 << 30;

pub(super) struct Program<'a> {
    /// Never empty.
    pub words: &'a [String],
    pub wrappers: &'a Wrappers,
    pub stdin: &'a [u8],
    /// Whether both streams go to one place, so that their order matters.
    pub joins_streams: bool,
    pub working_dir: &'a Path,
    pub config: &'a Config,
}

impl Program<'_> {
    /// An `Err` is no answer of the program's, so `not` does not turn it into a success.
    pub(super) fn run(&self, tools: &dyn InProcess) -> Result<Output, String> {
        let (name, arguments) = (&self.words[0], &self.words[1..]);
        let outcome = match (self.config.tools.get(name), name.as_str()) {
            (Some(path), _) => self.spawn(path, arguments),
            (None, "rilm") => self.run_rilm(arguments, tools),
            (None, "FileCheck") => self.run_rilm(&[&["filecheck".to_owned()], tool_of(self.words).1].concat(), tools),
            (None, "count") => Ok(count(arguments, self.stdin)),
            (None, _) if name.contains('/') => self.spawn(self.working_dir.join(name), arguments),
            (None, _) => self.spawn(name, arguments),
        };
        outcome.map_err(|error| match error.kind() {
            ErrorKind::NotFound if name == "mlir-opt" => format!(
                "'{name}' was not found: put it on PATH, or add {name} = \"rilm opt\" under [test.substitutions] in rilm.toml"
            ),
            ErrorKind::NotFound => {
                format!("'{name}' was not found: put it on PATH, or name it under [test.tools] in rilm.toml")
            }
            _ => format!("cannot run '{name}': {error}"),
        })
    }

    fn run_rilm(&self, arguments: &[String], tools: &dyn InProcess) -> io::Result<Output> {
        // The worker's own environment and standard streams are not the command's.
        let names_a_stream =
            arguments.iter().any(|argument| argument.contains("/dev/std") || argument.contains("/dev/fd/"));
        let Wrappers { expects_crash, clears_environment, variables, .. } = self.wrappers;
        let can_share = !names_a_stream && !expects_crash && !clears_environment && variables.is_empty();
        match can_share.then(|| tools.run(arguments, self.stdin, self.working_dir)).flatten() {
            Some(output) => Ok(output),
            None => self.spawn(std::env::current_exe()?, arguments),
        }
    }

    fn search_path(&self) -> io::Result<Vec<PathBuf>> {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let own_folder = std::env::current_exe()?.with_file_name("");
        Ok(self.config.path.iter().cloned().chain(std::env::split_paths(&inherited)).chain([own_folder]).collect())
    }

    fn spawn(&self, program: impl AsRef<OsStr>, arguments: &[String]) -> io::Result<Output> {
        let mut command = Command::new(program);
        if self.wrappers.clears_environment {
            command.env_clear();
        }
        command.env("PATH", std::env::join_paths(self.search_path()?).map_err(io::Error::other)?);
        for (name, value) in &self.wrappers.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let ((stdout, stdout_end), (stderr, stderr_end)) = (io::pipe()?, io::pipe()?);
        let stderr_end = Some(stderr_end).filter(|_| !self.joins_streams).map_or_else(|| stdout_end.try_clone(), Ok)?;
        command
            .args(arguments)
            .current_dir(self.working_dir)
            .stdin(Stdio::piped())
            .stdout(stdout_end)
            .stderr(stderr_end);
        let mut child = command.spawn()?;
        // It holds the writing ends, which have to close for the readers to finish.
        drop(command);

        let input = child.stdin.take();
        let mut errors = Ok(Vec::new());
        let output = std::thread::scope(|scope| {
            // A program need not read its input.
            scope.spawn(|| input.map(|mut input| input.write_all(self.stdin)));
            scope.spawn(|| errors = read_bounded(stderr));
            read_bounded(stdout)
        });
        Ok(Output { status: child.wait()?.code(), stdout: output?, stderr: errors? })
    }
}

fn read_bounded(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match stream.take(MAX_OUTPUT).read_to_end(&mut bytes)? as u64 {
        MAX_OUTPUT => Err(io::Error::other("it wrote more than 2 GiB")),
        _ => Ok(bytes),
    }
}

/// LLVM's `count N`, which checks the number of lines.
fn count(arguments: &[String], stdin: &[u8]) -> Output {
    let (expected, actual) = (arguments.join(" "), memchr::memchr_iter(b'\n', stdin).count());
    let complaint = (expected.parse() != Ok(actual)).then(|| format!("Expected {expected} lines, got {actual}.\n"));
    Output {
        status: Some(complaint.is_some().into()),
        stdout: Vec::new(),
        stderr: complaint.unwrap_or_default().into(),
    }
}

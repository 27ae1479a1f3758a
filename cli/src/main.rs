//! The `rilm` command.

mod allocator;
mod commands;
mod files;
mod io;
mod progress;
mod project;
mod report;

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    // The main thread's stack is too small for the deepest nesting that we accept.
    let worker = std::thread::Builder::new().stack_size(rilm_ir::limits::STACK_BYTES).spawn(run);
    worker.expect("a thread starts").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run() -> ExitCode {
    let mut io = io::Io {
        stdin: &mut std::io::stdin(),
        stdout: &mut std::io::stdout(),
        stderr: &mut io::BestEffort(std::io::stderr()),
        working_dir: Path::new(""),
        stdout_is_terminal: std::io::stdout().is_terminal(),
        stderr_is_terminal: std::io::stderr().is_terminal(),
    };
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // A link of this name stands in for LLVM's program.
    if arguments.first().is_some_and(|program| Path::new(program).ends_with("FileCheck")) {
        arguments.insert(1, "filecheck".into());
    }
    ExitCode::from(commands::run(arguments, &mut io) as u8)
}

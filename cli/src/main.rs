//! The `rilm` command.

mod commands;
mod io;

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let mut io = io::Io {
        stdin: &mut std::io::stdin(),
        stdout: &mut std::io::stdout(),
        stderr: &mut std::io::stderr(),
        working_dir: Path::new(""),
        stderr_is_terminal: std::io::stderr().is_terminal(),
    };
    ExitCode::from(commands::run(std::env::args_os(), &mut io) as u8)
}

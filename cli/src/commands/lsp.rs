//! `rilm lsp`: the language server, on standard input and output.

use crate::io::{Io, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Accepted because some clients pass it; there is no other transport
    #[arg(long)]
    stdio: bool,
}

pub(super) fn run(_: Args, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let was_shut_down = rilm_lsp::serve(&mut io.stdin, std::io::stdout())?;
    Ok(if was_shut_down { Status::Success } else { Status::Failure })
}

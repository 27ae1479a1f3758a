//! `rilm completions` and `rilm man`: the command line, described to shells and to `man`.

use anyhow::Context;
use clap_mangen::Man;

use super::described;
use crate::io::{Io, Status};

pub(super) fn completions(shell: clap_complete::Shell, io: &mut Io<'_>) -> anyhow::Result<Status> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut described(), "rilm", &mut script);
    io.stdout.write_all(&script)?;
    Ok(Status::Success)
}

pub(super) fn man(folder: Option<std::path::PathBuf>, io: &mut Io<'_>) -> anyhow::Result<Status> {
    match folder.map(|folder| io.resolve(folder)) {
        Some(folder) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(described(), &folder))
            .with_context(|| format!("cannot write pages into '{}'", folder.display()))?,
        None => Man::new(described().disable_help_subcommand(true)).render(&mut io.stdout)?,
    }
    Ok(Status::Success)
}

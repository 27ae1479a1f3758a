//! `rilm explain`: the page of an op, the ops of a dialect, or the meaning of a code.

use anyhow::bail;
use itertools::Itertools;
use rilm_ir::{Catalog, Code, nearest};

use crate::io::{Io, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// An op, such as `tosa.reverse`, a dialect to list the ops of, or a diagnostic's code, such as `dominance`
    #[arg(value_name = "OP")]
    name: String,
    #[command(flatten)]
    project: crate::project::ProjectArgs,
}

/// What the manual's table of codes says of one.
fn meaning_of(code: &str) -> Option<&'static str> {
    let rows = include_str!("../../../docs/diagnostics.md").lines();
    let mut rows = rows.filter_map(|row| row.strip_prefix("| `")?.strip_suffix(" |")?.split_once("` | "));
    rows.find(|(name, _)| *name == code && Code::ALL.iter().any(|known| known.name() == code))
        .map(|(_, meaning)| meaning)
}

pub(super) fn run(args: Args, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let (registry, name) = (args.project.setup_for("-".as_ref(), io)?.registry, args.name.as_str());
    if let Some(def) = registry.op(name) {
        writeln!(io.stdout, "{}", rilm_lsp::op_page(def, &[]))?;
    } else if registry.dialect(name).is_some() {
        for def in registry.op_names_of(name).filter_map(|name| registry.op(name)) {
            let summary = def.spec.summary.split_whitespace().join(" ");
            writeln!(
                io.stdout,
                "{:48} {:8} {summary}",
                def.name,
                format!("{:?}", rilm_syntax::Support::of(def)).to_lowercase()
            )?;
        }
    } else if let Some(meaning) = meaning_of(name) {
        writeln!(io.stdout, "{meaning}")?;
    } else {
        let by_short_name = || registry.op_names().find(|known| known.ends_with(&format!(".{name}")));
        let near = nearest(name, registry.op_names().chain(registry.dialect_names())).or_else(by_short_name);
        bail!("no op is called '{name}'{}", near.map(|near| format!("; did you mean '{near}'?")).unwrap_or_default());
    }
    Ok(Status::Success)
}

//! `rilm explain`: the page of an op.

use anyhow::bail;
use rilm_ir::{Catalog, nearest};

use crate::io::{Io, Status};

#[derive(clap::Args)]
pub struct Args {
    /// An op, such as `tosa.reverse`, or a dialect to list the ops of
    #[arg(value_name = "OP")]
    name: String,
    #[command(flatten)]
    project: crate::project::ProjectArgs,
}

pub fn run(args: Args, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let (registry, name) = (args.project.setup_for("-".as_ref(), io)?.registry, args.name.as_str());
    if let Some(def) = registry.op(name) {
        writeln!(io.stdout, "{}", rilm_lsp::op_page(def, &[]))?;
    } else if registry.dialect(name).is_some() {
        for def in registry.op_names_of(name).filter_map(|name| registry.op(name)) {
            let summary = def.spec.summary.split_whitespace().collect::<Vec<_>>().join(" ");
            writeln!(
                io.stdout,
                "{:48} {:8} {summary}",
                def.name,
                format!("{:?}", rilm_syntax::Support::of(def)).to_lowercase()
            )?;
        }
    } else {
        let by_short_name = || registry.op_names().find(|known| known.ends_with(&format!(".{name}")));
        let near = nearest(name, registry.op_names().chain(registry.dialect_names())).or_else(by_short_name);
        bail!("no op is called '{name}'{}", near.map(|near| format!("; did you mean '{near}'?")).unwrap_or_default());
    }
    Ok(Status::Success)
}

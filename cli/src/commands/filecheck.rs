//! `rilm filecheck`: LLVM's FileCheck, with its flags and exit statuses.

use rilm_golden::filecheck::{self, DUMP_HELP, Options, Source, Verdict};

use crate::io::{Io, Status};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(super) struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub(super) fn run(args: Args, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let mut arguments = Vec::from_iter(io.stderr_is_terminal.then(|| "--color".to_owned()));
    arguments
        .extend(std::env::var("FILECHECK_OPTS").ok().and_then(|options| shlex::split(&options)).unwrap_or_default());
    arguments.extend_from_slice(&args.arguments);
    let options = match Options::from_arguments(arguments) {
        Ok(options) => options,
        // FileCheck ends with 1, not 2, on a flag that it does not know.
        Err(error) if error.use_stderr() => return super::explain_usage(&error, io).map(|_| Status::Failure),
        Err(help) => return super::explain_usage(&help, io),
    };
    if options.wants_dump_help() {
        write!(io.stdout, "{DUMP_HELP}")?;
        return Ok(Status::Success);
    }

    let mut log = Vec::new();
    let verdict = match read_check_file(&options, io) {
        Ok(check_file) => filecheck::check(&options, &check_file, || read_input(&options, &args, io), &mut log),
        Err(message) => {
            log = format!("{message}\n").into_bytes();
            Verdict::Unusable
        }
    };
    io.stderr.write_all(&log)?;
    Ok(match verdict {
        Verdict::Passed => Status::Success,
        Verdict::Failed => Status::Failure,
        Verdict::Unusable => Status::WrongCall,
    })
}

fn read_check_file(options: &Options, io: &mut Io<'_>) -> Result<Source, String> {
    let path = options.check_file.as_deref().ok_or("<check-file> not specified")?;
    options.validate()?;
    let (name, text) = read("check", path, io)?;
    Ok(Source::new(name, text, options.strict_whitespace))
}

fn read_input(options: &Options, args: &Args, io: &mut Io<'_>) -> Result<Source, String> {
    let (name, text) = read("input", &options.input_file, io)?;
    if text.is_empty() && !options.allow_empty {
        let arguments = args.arguments.join(" ");
        return Err(format!("FileCheck error: '{name}' is empty.\nFileCheck command line:  FileCheck {arguments}"));
    }
    Ok(Source::new(name, text, options.strict_whitespace))
}

/// The name that messages use for a file, and its content.
fn read<'a>(role: &str, path: &'a str, io: &mut Io<'_>) -> Result<(&'a str, Vec<u8>), String> {
    let mut text = Vec::new();
    let outcome = match path {
        "-" => io.stdin.read_to_end(&mut text).map(|_| ("<stdin>", text)),
        _ => std::fs::read(io.resolve(path)).map(|text| (path, text)),
    };
    let (name, text) = outcome.map_err(|error| format!("Could not open {role} file '{path}': {error}"))?;
    Ok((name, rilm_files::decode(text.into()).into()))
}

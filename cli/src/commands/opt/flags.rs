//! mlir-opt's command line: flags with one dash or two, among which those that name passes keep their order.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{ArgAction, CommandFactory, FromArgMatches};
use rilm_golden::expected::Level;
use rilm_passes::{Moment, PASSES, Pass, Pipeline};

/// Parse, verify, transform and print a file, as mlir-opt does
#[derive(clap::Parser)]
#[command(name = "rilm opt", version, args_override_self = true)]
#[command(mut_args = |arg| match arg.get_action() {
    ArgAction::SetTrue => arg.action(ArgAction::Set).num_args(0..=1).require_equals(true).default_value("false")
        .default_missing_value("true").value_parser(clap::builder::BoolishValueParser::new())
        .hide_default_value(true).hide_possible_values(true).value_name("BOOL"),
    _ => arg,
})]
pub(super) struct Flags {
    /// The input; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    pub input: PathBuf,
    /// The output; `-` is standard output
    #[arg(short, value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
    /// Treat each part between markers as a file of its own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = "// -----")]
    pub split_input_file: Option<String>,
    /// The line between the outputs of the parts
    #[arg(long, value_name = "MARKER", default_value = "// -----")]
    pub output_split_marker: String,
    /// Check diagnostics against the file's expected-* comments
    #[arg(long, value_enum, value_name = "LEVEL", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub verify_diagnostics: Option<Level>,
    /// Check that the printed text reads back as the same IR
    #[arg(long)]
    pub verify_roundtrip: bool,
    /// Verify the IR after the passes [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub verify_each: Option<bool>,
    /// Accept ops, types and attributes of unknown dialects in the generic form
    #[arg(long)]
    pub allow_unregistered_dialect: bool,
    /// Do not wrap the input in a module
    #[arg(long)]
    pub no_implicit_module: bool,
    /// The passes to run, such as `builtin.module(func.func(cse))`
    #[arg(long, short, value_name = "PIPELINE")]
    pub pass_pipeline: Option<String>,
    /// Print every op in the generic form
    #[arg(long)]
    pub mlir_print_op_generic: bool,
    /// Print without aliases
    #[arg(long)]
    pub mlir_print_local_scope: bool,
    /// Print locations
    #[arg(long)]
    pub mlir_print_debuginfo: bool,
    /// Leave out the values of constants with more elements
    #[arg(long, value_name = "N")]
    pub mlir_elide_elementsattrs_if_larger: Option<usize>,
    /// Leave out resources with more characters
    #[arg(long, value_name = "N")]
    pub mlir_elide_resource_strings_if_larger: Option<usize>,
    /// Print constants with more elements in hex; -1 never does
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub mlir_print_elementsattrs_with_hex_if_larger: Option<i64>,
    /// Print the IR before each pass, on standard error
    #[arg(long)]
    mlir_print_ir_before_all: bool,
    /// Print the IR after each pass, on standard error
    #[arg(long)]
    mlir_print_ir_after_all: bool,
    /// Print the IR before these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_names(), hide_possible_values = true)]
    mlir_print_ir_before: Vec<String>,
    /// Print the IR after these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_names(), hide_possible_values = true)]
    mlir_print_ir_after: Vec<String>,
    /// Accepted, since a diagnostic never prints its op
    #[arg(long)]
    mlir_print_op_on_diagnostic: bool,
    /// Accepted, since the output is the same on any number of threads
    #[arg(long)]
    mlir_disable_threading: bool,
    #[command(flatten)]
    pub project: crate::project::ProjectArgs,
    /// List the dialects
    #[arg(long)]
    pub show_dialects: bool,
}

fn pass_names() -> PossibleValuesParser {
    PossibleValuesParser::new(PASSES.iter().map(|pass| pass.name))
}

impl Flags {
    pub(super) fn dumps(&self, moment: Moment, pass: &Pass) -> bool {
        let (all, named) = match moment {
            Moment::Before => (self.mlir_print_ir_before_all, &self.mlir_print_ir_before),
            Moment::After => (self.mlir_print_ir_after_all, &self.mlir_print_ir_after),
        };
        all || named.iter().any(|name| name == pass.name)
    }
}

/// The flags with the passes among them, for help, man pages and completions.
pub(crate) fn described() -> clap::Command {
    let flag = |pass: &'static Pass| {
        let options = pass.options.iter().map(|option| format!("\n  {}: {}", option.name, option.summary));
        let flag = clap::Arg::new(pass.name).long(pass.name).help_heading("Passes").help(pass.summary);
        match pass.options {
            [] => flag.action(ArgAction::SetTrue),
            _ => flag
                .value_name("OPTIONS")
                .num_args(0..=1)
                .require_equals(true)
                .long_help(pass.summary.to_owned() + &options.collect::<String>()),
        }
    };
    Flags::command().args(PASSES.iter().map(flag))
}

pub(super) fn parse(arguments: &[String]) -> Result<(Flags, Pipeline), clap::Error> {
    let mut command = Flags::command();
    let known: Vec<_> = command
        .get_arguments()
        .filter_map(|arg| Some(arg.get_long()?.to_owned()))
        .chain(["help".into(), "version".into()])
        .collect();
    let (mut pipeline, mut rest) = (Pipeline::default(), vec!["rilm opt".to_owned()]);
    for argument in arguments {
        let flag = argument.trim_start_matches('-');
        let name = flag.split('=').next().unwrap_or_default();
        if flag.len() == argument.len()
            || name.len() <= 1
            || !name.starts_with(char::is_alphabetic)
            || argument.starts_with("-I")
        {
            rest.push(argument.clone());
        } else if known.iter().any(|known| known == name) {
            rest.push(format!("--{flag}"));
        } else if let Err(error) = pipeline.push_flag(flag) {
            let message = match rilm_ir::nearest(name, known.iter().map(String::as_str)) {
                Some(near) => format!("unknown flag '{argument}'; did you mean '--{near}'?"),
                None if name.starts_with("mlir-") => format!("unknown flag '{argument}'"),
                None => error.to_string(),
            };
            return Err(command.error(ErrorKind::UnknownArgument, message));
        }
    }
    if rest.iter().any(|argument| argument == "--help" || argument == "-h") {
        command = described();
    }
    let flags = Flags::from_arg_matches(&command.try_get_matches_from_mut(rest)?)?;
    match &flags.pass_pipeline {
        Some(_) if !pipeline.is_empty() => Err(command
            .error(ErrorKind::ArgumentConflict, "'--pass-pipeline' option can't be used with individual pass options")),
        Some(text) => Pipeline::parse(text)
            .map(|pipeline| (flags, pipeline))
            .map_err(|error| command.error(ErrorKind::InvalidValue, error)),
        None => Ok((flags, pipeline)),
    }
}

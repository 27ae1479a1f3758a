//! FileCheck's command line.

use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, ValueEnum};

use super::directive::is_word_byte;

/// Check a program's output against the directives in a file, as LLVM's FileCheck does
#[derive(Clone, Default, Parser)]
#[command(name = "FileCheck", version, no_binary_name = true, args_override_self = true)]
#[command(override_usage = "rilm filecheck [OPTIONS] CHECK_FILE")]
#[command(after_help = "Options take one dash or two, and are also read from FILECHECK_OPTS.")]
pub struct Options {
    /// The file with the directives
    pub check_file: Option<String>,
    /// The file to check
    #[arg(long, value_name = "FILE", default_value = "-")]
    pub input_file: String,
    /// The prefixes of directives [default: CHECK]
    #[arg(long, visible_alias = "check-prefix", value_name = "PREFIXES", value_delimiter = ',')]
    pub(super) check_prefixes: Vec<String>,
    /// The prefixes that hide the rest of their line [default: COM,RUN]
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',')]
    pub(super) comment_prefixes: Vec<String>,
    /// Define a variable: -DNAME=VALUE, or -D#NAME=EXPRESSION for a number
    #[arg(long = "define", value_name = "DEFINITION")]
    pub(crate) definitions: Vec<String>,
    /// Put a CHECK-NOT with this pattern around every directive
    #[arg(long, value_name = "PATTERN")]
    pub(super) implicit_check_not: Vec<String>,
    /// Tell tabs from spaces, and one space from several
    #[arg(long)]
    pub strict_whitespace: bool,
    /// Match whole lines only
    #[arg(long)]
    pub(crate) match_full_lines: bool,
    /// Take upper and lower case as the same
    #[arg(long)]
    pub(super) ignore_case: bool,
    /// Forget variables at each CHECK-LABEL, save those whose name starts with $
    #[arg(long)]
    pub(crate) enable_var_scope: bool,
    /// Accept an empty input
    #[arg(long)]
    pub allow_empty: bool,
    /// Accept a prefix that no directive has
    #[arg(long)]
    pub(super) allow_unused_prefixes: bool,
    /// Let the matches of a CHECK-DAG group overlap
    #[arg(long)]
    pub(super) allow_deprecated_dag_overlap: bool,
    /// When to print the annotated input [default: fail]
    #[arg(long, value_name = "WHEN")]
    dump_input: Vec<DumpInput>,
    /// Which lines of the annotated input to print [default: error, or all with --dump-input=always]
    #[arg(long, value_name = "LINES")]
    dump_input_filter: Vec<DumpFilter>,
    /// How many lines to print around those [default: 5]
    #[arg(long, value_name = "N")]
    dump_input_context: Vec<usize>,
    /// Report good matches too
    #[arg(short = 'v', long = "verbose")]
    verbose: bool,
    /// Report discarded matches and CHECK-NOTs that hold as well
    #[arg(long = "vv")]
    pub(super) very_verbose: bool,
    /// Colour the messages [default: on a terminal]
    #[arg(long)]
    pub color: bool,
}

/// Of several, the first listed here wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum DumpInput {
    Help,
    Always,
    Fail,
    Never,
}

/// Of several, the first listed here wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum DumpFilter {
    All,
    AnnotationFull,
    Annotation,
    Error,
}

impl Options {
    /// Reads the arguments that follow the program's name.
    pub fn from_arguments(arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, clap::Error> {
        let command = Self::command().mut_args(|argument| match argument.get_action() {
            ArgAction::SetTrue => argument
                .num_args(0..=1)
                .require_equals(true)
                .value_name("BOOL")
                .hide_possible_values(true)
                .value_parser(BoolishValueParser::new()),
            _ if argument.is_positional() => argument,
            _ => argument.allow_hyphen_values(true),
        });
        let arguments = in_gnu_style(arguments, &command)?;
        Self::from_arg_matches(&command.try_get_matches_from(arguments)?)
    }

    /// The same way of matching, for some of a file's directives and the part of the input that they speak of.
    pub(crate) fn for_excerpt(&self) -> Self {
        let dump_input = vec![DumpInput::Never];
        Self { implicit_check_not: Vec::new(), allow_unused_prefixes: true, color: false, dump_input, ..self.clone() }
    }

    pub fn wants_dump_help(&self) -> bool {
        self.dump_input() == DumpInput::Help
    }

    /// Finds what is wrong with the prefixes and the definitions.
    pub fn validate(&self) -> Result<(), String> {
        for definition in &self.definitions {
            match definition.find('=') {
                None => return Err(format!("Missing equal sign in command-line definition '-D{definition}'")),
                Some(0) => return Err(format!("Missing variable name in command-line definition '-D{definition}'")),
                Some(_) => {}
            }
        }
        let mut seen = Vec::new();
        let lists = [("check", &self.check_prefixes), ("comment", &self.comment_prefixes)];
        for ((_, given), in_effect) in lists.iter().zip([self.prefixes(), self.comments()]) {
            seen.extend(in_effect.into_iter().filter(|_| given.is_empty()));
        }
        for (kind, prefix) in lists.into_iter().flat_map(|(kind, list)| list.iter().map(move |prefix| (kind, prefix))) {
            let rule = if prefix.is_empty() {
                "not be the empty string".to_owned()
            } else if !prefix.bytes().all(is_word_byte) {
                format!(
                    "start with a letter and contain only alphanumeric characters, hyphens, and underscores: '{prefix}'"
                )
            } else if seen.contains(&prefix.as_str()) {
                format!("be unique among check and comment prefixes: '{prefix}'")
            } else {
                seen.push(prefix);
                continue;
            };
            return Err(format!("error: supplied {kind} prefix must {rule}"));
        }
        Ok(())
    }

    pub(crate) fn prefixes(&self) -> Vec<&str> {
        given_or(&self.check_prefixes, &["CHECK"])
    }

    pub(crate) fn comments(&self) -> Vec<&str> {
        given_or(&self.comment_prefixes, &["COM", "RUN"])
    }

    pub(super) fn verbose(&self) -> bool {
        self.verbose || self.very_verbose
    }

    /// Whether the blanks at the two ends of a pattern belong to it.
    pub(crate) fn keeps_margins(&self) -> bool {
        self.strict_whitespace && self.match_full_lines
    }

    pub(super) fn dump_input(&self) -> DumpInput {
        self.dump_input.iter().copied().min().unwrap_or(DumpInput::Fail)
    }

    pub(super) fn dump_filter(&self) -> DumpFilter {
        let default = if self.dump_input() == DumpInput::Always { DumpFilter::All } else { DumpFilter::Error };
        self.dump_input_filter.iter().copied().min().unwrap_or(default)
    }

    pub(super) fn dump_context(&self) -> usize {
        self.dump_input_context.iter().copied().max().unwrap_or(5)
    }
}

fn given_or<'a>(given: &'a [String], default: &[&'a str]) -> Vec<&'a str> {
    if given.is_empty() { default.to_vec() } else { given.iter().map(String::as_str).collect() }
}

/// Rewrites LLVM's `-option` and `-DNAME=VALUE` into what clap reads.
fn in_gnu_style(
    arguments: impl IntoIterator<Item = impl AsRef<str>>,
    command: &clap::Command,
) -> Result<Vec<String>, clap::Error> {
    let takes_value = |name: &str| {
        let mut options = command.get_arguments().filter(|option| !option.is_require_equals_set());
        options.any(|option| option.get_long() == Some(name))
    };
    let mut rewritten = Vec::new();
    let mut is_value = false;
    for argument in arguments {
        let argument = argument.as_ref();
        let name = argument.trim_start_matches('-');
        let is_option = !is_value && name.len() < argument.len() && !name.is_empty();
        is_value = is_option && takes_value(name);
        rewritten.push(match name.strip_prefix('D') {
            _ if !is_option => argument.to_owned(),
            Some("") => {
                return Err(clap::Error::raw(
                    ErrorKind::InvalidValue,
                    "FileCheck: for the -D option: requires a value!\n",
                ));
            }
            Some(definition) => format!("--define={definition}"),
            None if name.len() == 1 => format!("-{name}"),
            None => format!("--{name}"),
        });
    }
    Ok(rewritten)
}

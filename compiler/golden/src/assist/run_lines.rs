//! What a test's RUN lines would do.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::filecheck::Options;
use crate::lit::script::{self, Keyword};
use crate::lit::shell::{self, option_name, tool_of};
use crate::lit::substitute;

/// Options of an `opt` tool that change nothing but what it reads and how it prints.
const PASSIVE_OPTIONS: &[&str] = &[
    "",
    "o",
    "allow-unregistered-dialect",
    "split-input-file",
    "output-split-marker",
    "verify-diagnostics",
    "verify-each",
    "verify-roundtrip",
    "emit-bytecode",
];

/// Programs that only pass text on or judge it.
const PASSIVE_TOOLS: &[&str] = &["FileCheck", "count", "cat", "diff", "echo", "grep", "rm", "mkdir", "tee"];

pub(super) struct RunLines {
    pub first: Option<Range<usize>>,
    /// The runs of FileCheck that read this file's directives.
    pub file_checks: Vec<Options>,
    /// Whether `file_checks` is sure to be complete. A project's own substitutions may hide more.
    pub is_understood: bool,
    pub may_produce_other_diagnostics: bool,
}

impl RunLines {
    pub(super) fn none() -> Self {
        Self {
            first: None,
            file_checks: vec![Options::default()],
            is_understood: false,
            may_produce_other_diagnostics: false,
        }
    }

    pub(super) fn read(text: &str) -> Self {
        let statements = script::parse(text).unwrap_or_default();
        let first = statements.iter().find(|statement| statement.keyword == Keyword::Run).map(|run| run.range.clone());
        let Some(commands) = commands(&statements).filter(|commands| !commands.is_empty()) else {
            return Self { first, may_produce_other_diagnostics: true, ..Self::none() };
        };
        // Which branch of an `%if` is taken depends on the machine.
        let is_conditional = statements.iter().any(|statement| statement.text.contains("%if "));
        let mut run_lines = Self {
            first,
            file_checks: Vec::new(),
            is_understood: !is_conditional,
            may_produce_other_diagnostics: is_conditional,
        };
        for words in &commands {
            run_lines.add(shell::unwrap(words).1);
        }
        if run_lines.file_checks.is_empty() && commands.iter().any(|words| words[0].starts_with('%')) {
            run_lines.is_understood = false;
        }
        run_lines
    }

    fn add(&mut self, words: &[String]) {
        let (tool, arguments) = tool_of(words);
        let is_opaque = |argument: &String| argument.contains("%{") || argument.starts_with('%') && !is_path(argument);
        if tool.to_lowercase().contains("filecheck") {
            let options = Options::from_arguments(arguments).ok();
            self.is_understood &= tool == "FileCheck" && options.is_some() && !arguments.iter().any(is_opaque);
            // Directives that pass through `sed` or the like reach FileCheck from another file.
            self.is_understood &= options.as_ref().is_some_and(|it| it.check_file.as_deref() == Some("%s"));
            self.file_checks.extend(options.filter(|options| options.check_file.as_deref() == Some("%s")));
            return;
        }
        let is_passive = |argument: &String| {
            option_name(argument).is_none_or(|name| name.starts_with("mlir-") || PASSIVE_OPTIONS.contains(&name))
        };
        let only_verifies =
            matches!((tool, arguments.first().map(String::as_str)), ("mlir-opt", _) | ("rilm", Some("opt")))
                && arguments.iter().all(|argument| is_passive(argument) && !is_opaque(argument));
        self.may_produce_other_diagnostics |= !only_verifies && !PASSIVE_TOOLS.contains(&tool);
    }
}

fn is_path(word: &str) -> bool {
    matches!(word.split(['/', '.', '-', '_']).next(), Some("%s" | "%S" | "%p" | "%t" | "%T"))
}

/// The words of every command, or `None` if a line cannot be read.
fn commands(statements: &[script::Statement]) -> Option<Vec<Vec<String>>> {
    let mut commands = Vec::new();
    for line in substitute::run_lines(statements, &BTreeMap::new(), &[]).ok()? {
        let stages = shell::parse(&line.text).ok()?.into_iter().flat_map(|pipeline| pipeline.commands);
        commands.extend(stages.map(|command| command.words.into_iter().map(|word| word.text).collect()));
    }
    Some(commands)
}

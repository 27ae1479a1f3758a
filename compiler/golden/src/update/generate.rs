//! Turns lines of output into directives.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::names::{SourceNames, names_in, split_results};
use super::outline::{Unit, is_split_marker};
use crate::edit::{Lines, directive_triggers, indentation};
use crate::filecheck::Options;

/// A line's suffix, such as `-NEXT`, and its pattern.
pub(super) type Check = (&'static str, String);

pub(super) struct Generator<'a> {
    pub source: &'a Lines<'a>,
    pub output: &'a Lines<'a>,
    pub options: &'a Options,
    /// The folder that the test was read from, which differs from run to run.
    pub folder: &'a str,
    /// The attribute and type aliases that the current chunk has defined so far, with their sigils.
    pub aliases: Vec<Capture<'a>>,
}

pub(super) struct Capture<'a> {
    name: &'a str,
    variable: String,
    /// It is forgotten at the first line that is indented less.
    depth: usize,
}

/// The values of one unit.
struct Values<'a> {
    source_names: SourceNames<'a>,
    in_scope: Vec<Capture<'a>>,
    variables: FxHashSet<String>,
}

type Replacement = (Range<usize>, String);

impl<'a> Generator<'a> {
    pub fn checks(&mut self, unit: &Unit) -> Vec<Check> {
        let source_names = SourceNames::new(unit.code.clone().map(|line| self.source.line(line)));
        let mut values = Values { source_names, in_scope: Vec::new(), variables: FxHashSet::default() };
        let mut checks = Vec::new();
        let mut previous = None;
        for number in unit.output.clone() {
            let line = self.output.line(number);
            if self.is_framing(number) {
                continue;
            }
            let mut replacements = values.captures(line);
            replacements.extend(self.alias_captures(line));
            let first_variable = replacements.iter().map(|(range, _)| range.start - 1).min();
            replacements.extend(self.escapes(line));
            replacements.sort_by_key(|(range, _)| range.start);

            let text = if self.options.keeps_margins() {
                0..line.len()
            } else {
                indentation(line).len()..line.trim_end().len()
            };
            let pattern = |range: Range<usize>| splice(line, range, &replacements);
            match (unit.header == Some(number), first_variable) {
                (true, None) => checks.push(("-LABEL", pattern(text))),
                (true, Some(split)) if !self.options.match_full_lines => {
                    checks.extend([("-LABEL", pattern(text.start..split)), ("-SAME", pattern(split..text.end))]);
                }
                _ => checks.push((if previous == Some(number - 1) { "-NEXT" } else { "" }, pattern(text))),
            }
            previous = Some(number);
        }
        checks
    }

    /// Whether a line of the output is blank, or only there because the tool wraps or splits its input.
    fn is_framing(&self, number: usize) -> bool {
        let line = self.output.line(number);
        let mut above = (1..number).map(|number| self.output.line(number));
        match line.trim() {
            "}" => above
                .rfind(|it| it.ends_with('{') && indentation(it) == indentation(line))
                .is_some_and(|it| it.trim() == "module {"),
            text => text == "module {" || text.is_empty() || is_split_marker(text),
        }
    }

    /// An alias is numbered by the printer, like a value, and outlives a `CHECK-LABEL`.
    fn alias_captures(&mut self, line: &'a str) -> Vec<Replacement> {
        let capture = |range: Range<usize>| {
            let name = &line[range.start - 1..range.end];
            if range.start == 1 && line[range.end..].starts_with(" = ") {
                let variable =
                    format!("${}{}", if name.starts_with('!') { "TYPE_" } else { "" }, variable_name(&name[1..]));
                self.aliases.push(Capture { name, variable: variable.clone(), depth: 0 });
                return Some((range, format!("[[{variable}:.+]]")));
            }
            self.aliases
                .iter()
                .rfind(|alias| alias.name == name)
                .map(|alias| (range, format!("[[{}]]", alias.variable)))
        };
        names_in(line, &['#', '!']).into_iter().filter_map(capture).collect()
    }

    /// Regexes for what would not stand for itself in a directive, and for what changes between runs.
    fn escapes(&self, line: &str) -> Vec<Replacement> {
        let mut escapes: Vec<Replacement> = Vec::new();
        let mut offset = 0;
        for run in line.as_bytes().chunk_by(|first, second| b"[{".contains(first) && b"[{".contains(second)) {
            if run.windows(2).any(|pair| pair[0] == pair[1]) {
                let escaped: String = run.iter().flat_map(|&bracket| ['\\', char::from(bracket)]).collect();
                escapes.push((offset..offset + run.len(), format!("{{{{{escaped}}}}}")));
            }
            offset += run.len();
        }
        escapes.extend(directive_triggers(line).map(|at| (at..at + 1, format!("{{{{[{}]}}}}", &line[at..=at]))));
        escapes
            .extend(line.match_indices(self.folder).map(|(at, folder)| (at..at + folder.len(), "{{.*}}".to_owned())));
        for (at, lead) in line.match_indices("base@ = 0x") {
            let digits = line[at + lead.len()..].bytes().take_while(u8::is_ascii_hexdigit).count();
            escapes.push((at + lead.len()..at + lead.len() + digits, "{{[0-9a-f]+}}".to_owned()));
        }
        escapes
    }
}

impl<'a> Values<'a> {
    fn captures(&mut self, line: &'a str) -> Vec<Replacement> {
        let depth = indentation(line).len();
        let is_block = line.trim_start().starts_with('^');
        self.in_scope.retain(|capture| capture.depth <= depth || is_block);
        let ranges = names_in(line, &['%']);
        let mut fresh: Vec<&Range<usize>> = Vec::new();
        for range in &ranges {
            let name = &line[range.clone()];
            if self.in_scope.iter().all(|it| it.name != name) && fresh.iter().all(|it| &line[(*it).clone()] != name) {
                fresh.push(range);
            }
        }

        let written = (!fresh.is_empty()).then(|| self.source_names.take(line, fresh.len())).flatten();
        let results_end = split_results(line).0.len();
        for (index, &range) in fresh.iter().enumerate() {
            let name = &line[range.clone()];
            let wanted = variable_name(written.as_ref().map_or(name, |written| written[index]));
            let mut candidates =
                std::iter::once(wanted.clone()).chain((1..).map(|serial| format!("{wanted}_{serial}")));
            let variable = candidates.find(|variable| self.variables.insert(variable.clone())).unwrap_or_default();
            let is_argument = range.end > results_end && (is_block || line.ends_with('{'));
            self.in_scope.push(Capture { name, variable, depth: depth + usize::from(is_argument) });
        }
        let replace = |range: &Range<usize>| {
            let variable = &self.in_scope.iter().rfind(|capture| capture.name == &line[range.clone()])?.variable;
            Some((
                range.clone(),
                if fresh.contains(&range) { format!("[[{variable}:.*]]") } else { format!("[[{variable}]]") },
            ))
        };
        ranges.iter().filter_map(replace).collect()
    }
}

fn variable_name(name: &str) -> String {
    let lead = if name.starts_with(|first: char| first.is_ascii_digit()) { "V" } else { "" };
    let name = format!("{lead}{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_uppercase());
    // `[[RUN:.*]]` would be a RUN line, and `[[CHECK:.*]]` a directive.
    let is_keyword =
        ["RUN", "DEFINE", "REQUIRES", "UNSUPPORTED", "XFAIL"].iter().any(|keyword| name.ends_with(keyword));
    if is_keyword || name.starts_with("CHECK") { name + "_0" } else { name }
}

/// The text of `range`, with the replacements that lie in it.
fn splice(line: &str, range: Range<usize>, replacements: &[Replacement]) -> String {
    let (mut pattern, mut copied) = (String::new(), range.start);
    for (replaced, text) in replacements {
        if copied <= replaced.start && replaced.end <= range.end {
            pattern += &line[copied..replaced.start];
            pattern += text;
            copied = replaced.end;
        }
    }
    pattern + &line[copied..range.end]
}

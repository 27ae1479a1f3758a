//! Turns lines of output into directives.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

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
    /// The variable of each attribute and type alias that the current chunk has defined so far, by its name and sigil.
    pub aliases: FxHashMap<&'a str, String>,
}

/// The values of one unit.
#[derive(Default)]
struct Values<'a> {
    source_names: SourceNames<'a>,
    /// The variable of each name that is in scope.
    in_scope: FxHashMap<&'a str, String>,
    /// Those names by depth. Each is forgotten at the first line that is indented less.
    scopes: BTreeMap<usize, Vec<&'a str>>,
    /// Every variable so far, with the last serial number that was put on it to make another.
    variables: FxHashMap<String, usize>,
}

type Replacement = (Range<usize>, String);

impl<'a> Generator<'a> {
    pub(super) fn checks(&mut self, unit: &Unit) -> Vec<Check> {
        let source_names = SourceNames::new(unit.code.clone().map(|line| self.source.line(line)));
        let mut values = Values { source_names, ..Values::default() };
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
                self.aliases.insert(name, variable.clone());
                return Some((range, format!("[[{variable}:.+]]")));
            }
            self.aliases.get(name).map(|variable| (range, format!("[[{variable}]]")))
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
        if !is_block {
            for name in self.scopes.split_off(&(depth + 1)).into_values().flatten() {
                self.in_scope.remove(name);
            }
        }
        let (ranges, mut seen) = (names_in(line, &['%']), FxHashSet::default());
        let is_fresh = |range: &&Range<usize>| {
            let name = &line[(*range).clone()];
            !self.in_scope.contains_key(name) && seen.insert(name)
        };
        let fresh: Vec<&Range<usize>> = ranges.iter().filter(is_fresh).collect();

        let written = (!fresh.is_empty()).then(|| self.source_names.take(line, fresh.len())).flatten();
        let results_end = split_results(line).0.len();
        for (index, &range) in fresh.iter().enumerate() {
            let name = &line[range.clone()];
            let variable = self.unique(variable_name(written.as_ref().map_or(name, |written| written[index])));
            let is_argument = range.end > results_end && (is_block || line.ends_with('{'));
            self.in_scope.insert(name, variable);
            self.scopes.entry(depth + usize::from(is_argument)).or_default().push(name);
        }
        let replace = |range: &Range<usize>| {
            let variable = &self.in_scope[&line[range.clone()]];
            let is_definition = fresh.binary_search_by_key(&range.start, |fresh| fresh.start).is_ok();
            (range.clone(), if is_definition { format!("[[{variable}:.*]]") } else { format!("[[{variable}]]") })
        };
        ranges.iter().map(replace).collect()
    }

    fn unique(&mut self, wanted: String) -> String {
        let mut variable = wanted.clone();
        while self.variables.contains_key(&variable) {
            let serial = self.variables.entry(wanted.clone()).or_default();
            *serial += 1;
            variable = format!("{wanted}_{serial}");
        }
        self.variables.insert(variable.clone(), 0);
        variable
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

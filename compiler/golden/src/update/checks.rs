//! Replaces the CHECK lines that no longer hold, function by function, and keeps those that do.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;

use super::generate::{Check, Generator};
use super::located_messages;
use super::outline::{self, Unit};
use crate::edit::{self, Edit, Lines, indentation};
use crate::expected::Severity;
use crate::filecheck::directive::Scanner;
use crate::filecheck::{self, Options, Source, Verdict, range_in};

/// `text`, with directives that `input` passes, or as it was if there is no way to write such.
pub(super) fn refresh(text: String, path: &Path, options: &Options, input: &str) -> String {
    // A tool that printed nothing has failed, and is no model.
    if input.trim().is_empty() {
        return text;
    }
    let (source, output) = (Lines::new(&text), Lines::new(input));
    let units = outline::units(&source, &output);
    let folder = path.parent().unwrap_or(path).to_string_lossy();
    let mut generator = Generator { source: &source, output: &output, options, folder: &folder, aliases: Vec::new() };
    let mut generated = Vec::new();
    for chunk in units.chunk_by(|first, second| first.chunk == second.chunk) {
        generator.aliases.clear();
        generated.extend(chunk.iter().map(|unit| generator.checks(unit)));
    }

    let scanner = Scanner::new(text.as_bytes(), &options.prefixes(), &options.comments());
    let starts: Vec<usize> =
        scanner.flatten().map(|directive| range_in(text.as_bytes(), directive.prefix).start).collect();
    let own =
        |unit: &Unit| starts.iter().copied().filter(|&at| unit.territory.contains(&source.number_at(at))).collect();
    let directives = units.iter().map(own).collect();
    let revision = Revision { source: &source, options, units, directives, generated };
    revision.first_that_passes(input).unwrap_or(text)
}

struct Revision<'a> {
    source: &'a Lines<'a>,
    options: &'a Options,
    units: Vec<Unit>,
    /// For each unit, where its present directives start.
    directives: Vec<Vec<usize>>,
    /// For each unit, what would replace them.
    generated: Vec<Vec<Check>>,
}

impl Revision<'_> {
    /// Rewrites more and more units: those without directives, those that fail, their chunks, and at last all.
    fn first_that_passes(&self, input: &str) -> Option<String> {
        let all = 0..self.units.len();
        let mut rewritten: BTreeSet<usize> = all.clone().filter(|&unit| self.directives[unit].is_empty()).collect();
        loop {
            let edits: Vec<Vec<Edit>> = all
                .clone()
                .map(|unit| if rewritten.contains(&unit) { self.rewrite(unit) } else { Vec::new() })
                .collect();
            let candidate = edit::apply(self.source.text, edits.concat());
            let Err(lines) = failing_lines(&candidate, self.options, input) else { return Some(candidate) };

            let failing: Vec<usize> = lines.into_iter().map(|line| self.unit_at(line, &edits)).collect();
            let shares_chunk = |unit: &usize| failing.iter().any(|&it| self.units[it].chunk == self.units[*unit].chunk);
            let wider = [failing.clone(), all.clone().filter(shares_chunk).collect(), all.clone().collect()];
            rewritten.extend(wider.into_iter().find(|units| units.iter().any(|unit| !rewritten.contains(unit)))?);
        }
    }

    /// The unit that holds a line of the text that each unit's `edits` lead to.
    fn unit_at(&self, line: usize, edits: &[Vec<Edit>]) -> usize {
        let breaks = |text: &str| text.matches('\n').count();
        let (mut added, mut removed) = (0, 0);
        let holds_line = |(unit, edits): (&Unit, &Vec<Edit>)| {
            added += edits.iter().map(|edit| breaks(&edit.replacement)).sum::<usize>();
            removed += edits.iter().map(|edit| breaks(&self.source.text[edit.range.clone()])).sum::<usize>();
            line + removed < unit.territory.end + added
        };
        self.units.iter().zip(edits).position(holds_line).unwrap_or(self.units.len() - 1)
    }

    fn rewrite(&self, index: usize) -> Vec<Edit> {
        let (unit, old, checks) = (&self.units[index], &self.directives[index], &self.generated[index]);
        let mut edits: Vec<Edit> = old.iter().map(|&start| self.source.remove_comment(start)).collect();
        let line = old.first().map_or(unit.home, |&start| self.source.number_at(start).min(unit.home));
        let indent = indentation(self.source.line(if unit.header.is_some() { unit.home } else { line }));
        // Of `--check-prefixes=CHECK,MINE`, the last is the one that other RUN lines do not share.
        let prefix = self.options.prefixes().pop().unwrap_or_default();
        let written = checks.iter().map(|(suffix, pattern)| {
            let gap = if self.options.keeps_margins() { 0 } else { "-LABEL ".len() - suffix.len() };
            format!("{indent}// {prefix}{suffix}:{:gap$}{pattern}", "")
        });
        edits.extend((!checks.is_empty()).then(|| self.source.insert(line, written)));
        edits
    }
}

/// Runs FileCheck. The error holds the lines of `text` that it complains of.
fn failing_lines(text: &str, options: &Options, input: &str) -> Result<(), Vec<usize>> {
    let source = |name, text: &str| Source::new(name, text.into(), options.strict_whitespace);
    let mut log = Vec::new();
    if filecheck::check(options, &source("test", text), || Ok(source("input", input)), &mut log) == Verdict::Passed {
        return Ok(());
    }
    let log = log.to_str_lossy();
    Err(located_messages(&log, "test").filter(|it| it.severity == Severity::Error).filter_map(|it| it.line).collect())
}

//! Replaces the CHECK lines that no longer hold, function by function, and keeps those that do.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;

use super::generate::{Check, Generator};
use super::located_messages;
use super::outline::{self, Unit};
use crate::edit::{self, Edit, Lines, indentation};
use crate::expected::Severity;
use crate::filecheck::directive::{Directive, Kind, Scanner};
use crate::filecheck::{self, Options, Source, Verdict, range_in};

/// `text`, with directives that `input` passes, or as it was if there is no way to write such.
pub(super) fn refresh(text: String, path: &Path, options: &Options, input: &str) -> String {
    // A tool that printed nothing has failed, and is no model.
    if input.trim().is_empty() {
        return text;
    }
    let (source, output) = (Lines::new(&text), Lines::new(input));
    let line_of = |directive: &Directive<'_>| source.number_at(range_in(text.as_bytes(), directive.prefix).start);
    let present: Vec<_> = Scanner::new(text.as_bytes(), &options.prefixes(), &options.comments()).flatten().collect();
    let labels: Vec<usize> = present.iter().filter(|directive| directive.kind == Kind::Label).map(line_of).collect();
    let units = outline::units(&source, &output, &labels);
    let folder = path.parent().unwrap_or(path).to_string_lossy();
    let mut generator = Generator { source: &source, output: &output, options, folder: &folder, aliases: Vec::new() };
    let mut generated = Vec::new();
    for chunk in units.chunk_by(|first, second| first.chunk == second.chunk) {
        generator.aliases.clear();
        generated.extend(chunk.iter().map(|unit| generator.checks(unit)));
    }

    let own = |unit: &Unit| {
        let inside = present.iter().filter(|directive| unit.territory.contains(&line_of(directive)));
        inside.map(|directive| range_in(text.as_bytes(), directive.prefix).start).collect()
    };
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
    /// The units that have no directives and should.
    fn unchecked(&self) -> BTreeSet<usize> {
        let mut bare: BTreeSet<usize> =
            (0..self.units.len()).filter(|&unit| self.directives[unit].is_empty()).collect();
        if bare.len() < self.units.len() {
            // A prefix of its own that few functions have is there for something that only they show.
            let is_general = self.options.prefixes() == ["CHECK"] || bare.len() * 2 <= self.units.len();
            bare.retain(|&unit| is_general && self.units[unit].header.is_some());
        }
        bare
    }

    /// Rewrites more and more units: those without directives, those that fail, their chunks, and at last all.
    fn first_that_passes(&self, input: &str) -> Option<String> {
        let all = 0..self.units.len();
        let mut rewritten = self.unchecked();
        let is_sound = failing_lines(self.source.text, self.options, input).is_ok();
        loop {
            let edits: Vec<Vec<Edit>> = all
                .clone()
                .map(|unit| if rewritten.contains(&unit) { self.rewrite(unit) } else { Vec::new() })
                .collect();
            let candidate = edit::apply(self.source.text, edits.concat());
            let Err(lines) = failing_lines(&candidate, self.options, input) else { return Some(candidate) };

            // Directives that hold are worth more than new ones that do not fit in with them.
            if is_sound {
                return None;
            }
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
        let first = old.first().map(|&start| self.source.number_at(start));
        let line = first.filter(|line| unit.header.is_none() || !unit.code.contains(line)).unwrap_or(unit.home);
        let indent = indentation(self.source.line(line));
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

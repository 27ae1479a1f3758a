//! Replaces the CHECK lines that no longer hold, function by function, and keeps those that do.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteVec;

use super::generate::{Check, Generator};
use super::located_messages;
use super::outline::{self, Unit};
use crate::edit::{self, Edit, Lines, indentation};
use crate::expected::Severity;
use crate::filecheck::directive::{Directive, Kind, Scanner};
use crate::filecheck::{self, Options, Source, Verdict, range_in};

/// FileCheck stops at a label that fails, so a round may find one stale unit only. After this many rounds, the others
/// are looked for all at once.
const PATIENT_ROUNDS: usize = 8;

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
    let mut generator =
        Generator { source: &source, output: &output, options, folder: &folder, aliases: Default::default() };
    let mut generated = Vec::new();
    for chunk in units.chunk_by(|first, second| first.chunk == second.chunk) {
        generator.aliases.clear();
        generated.extend(chunk.iter().map(|unit| generator.checks(unit)));
    }

    let starts: Vec<usize> =
        present.iter().map(|directive| range_in(text.as_bytes(), directive.prefix).start).collect();
    let first_from = |line: usize| starts.partition_point(|&start| start < source.range(line).start);
    let directives = units.iter().map(|unit| &starts[first_from(unit.territory.start)..first_from(unit.territory.end)]);
    let revision =
        Revision { directives: directives.collect(), source: &source, output: &output, options, units, generated };
    revision.first_that_passes().unwrap_or(text)
}

struct Revision<'a> {
    source: &'a Lines<'a>,
    output: &'a Lines<'a>,
    options: &'a Options,
    units: Vec<Unit>,
    /// For each unit, where its present directives start.
    directives: Vec<&'a [usize]>,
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
    fn first_that_passes(&self) -> Option<String> {
        let (all, input) = (0..self.units.len(), self.output.text);
        let mut rewritten = self.unchecked();
        let is_sound = failing_lines(self.source.text, self.options, input).is_ok();
        for round in 1.. {
            let edits: Vec<Vec<Edit>> = all
                .clone()
                .map(|unit| if rewritten.contains(&unit) { self.rewrite(unit) } else { Vec::new() })
                .collect();
            let candidate = edit::apply(self.source.text, edits.concat());
            let Err(lines) = failing_lines(&candidate, self.options, input) else { return Some(candidate) };

            // Directives that hold are worth more than new ones that do not fit in with them.
            if is_sound {
                break;
            }
            let ends = self.territory_ends(&edits);
            let unit_at = |line: usize| ends.partition_point(|&end| end <= line).min(ends.len() - 1);
            let failing: Vec<usize> = lines.into_iter().map(unit_at).collect();
            let chunks: BTreeSet<usize> = failing.iter().map(|&unit| self.units[unit].chunk).collect();
            let shares_chunk = |unit: &usize| chunks.contains(&self.units[*unit].chunk);
            let wider = [failing, all.clone().filter(shares_chunk).collect(), all.clone().collect()];
            rewritten.extend(wider.into_iter().find(|units| units.iter().any(|unit| !rewritten.contains(unit)))?);
            if round == PATIENT_ROUNDS {
                let options = self.options.for_excerpt();
                rewritten.extend(all.clone().filter(|&unit| self.fails_alone(&self.units[unit], &options)));
            }
        }
        None
    }

    /// Where each unit's territory ends once each unit's `edits` are made.
    fn territory_ends(&self, edits: &[Vec<Edit>]) -> Vec<usize> {
        let breaks = |text: &str| text.matches('\n').count();
        let (mut added, mut removed) = (0, 0);
        let end = |(unit, edits): (&Unit, &Vec<Edit>)| {
            added += edits.iter().map(|edit| breaks(&edit.replacement)).sum::<usize>();
            removed += edits.iter().map(|edit| breaks(&self.source.text[edit.range.clone()])).sum::<usize>();
            (unit.territory.end + added).saturating_sub(removed)
        };
        self.units.iter().zip(edits).map(end).collect()
    }

    /// Whether a unit's directives fail on its own output, and not for want of another unit's variables.
    fn fails_alone(&self, unit: &Unit, options: &Options) -> bool {
        let (verdict, log) =
            file_check(self.source.excerpt(&unit.territory), options, self.output.excerpt(&unit.output));
        verdict == Verdict::Failed && !log.contains("error: undefined variable")
    }

    fn rewrite(&self, index: usize) -> Vec<Edit> {
        let (unit, old, checks) = (&self.units[index], self.directives[index], &self.generated[index]);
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

fn file_check(text: &str, options: &Options, input: &str) -> (Verdict, String) {
    let source = |name, text: &str| Source::new(name, text.into(), options.strict_whitespace);
    let mut log = Vec::new();
    let verdict = filecheck::check(options, &source("test", text), || Ok(source("input", input)), &mut log);
    (verdict, log.into_string_lossy())
}

/// The error holds the lines of `text` that FileCheck complains of.
fn failing_lines(text: &str, options: &Options, input: &str) -> Result<(), Vec<usize>> {
    let (verdict, log) = file_check(text, options, input);
    let errors = located_messages(&log, "test").filter(|it| it.severity == Severity::Error);
    if verdict == Verdict::Passed { Ok(()) } else { Err(errors.filter_map(|it| it.line).collect()) }
}

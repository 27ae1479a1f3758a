//! Runs a script over the input. Ranges are offsets into the input.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::directive::Kind;
use super::pattern::Pattern;
use super::report::{Attempt, Report};
use super::script::Script;
use super::variables::Variables;
use super::{Options, Source};
use crate::posix::Found;

pub(super) fn run<'a>(
    script: &Script<'a>,
    input: &'a Source,
    options: &Options,
    variables: &mut Variables<'a>,
    report: &mut Report<'a>,
) -> bool {
    let searched = if options.ignore_case { input.text.to_ascii_lowercase().into() } else { Cow::from(&input.text) };
    let mut matcher = Matcher { script, input: &input.text, searched: &searched, options, variables, report };
    let mut passed = true;
    let mut start = 0;
    // A failure ends its own block only, so the labels are found first.
    for (index, block) in script.patterns.split_inclusive(|pattern| pattern.kind() == Kind::Label).enumerate() {
        let mut end = searched.len();
        if let Some(label) = block.last().filter(|last| last.kind() == Kind::Label) {
            let Some(found) = matcher.require(label, start..end, 1) else { return false };
            end = found.end;
        }
        if index > 0 && options.enable_var_scope {
            matcher.variables.forget_locals();
        }
        let mut steps = block.split_inclusive(|pattern| pattern.kind().is_ordered());
        passed &= steps.try_fold(start, |start, step| matcher.step(step, start..end)).is_some();
        start = end;
    }
    passed
}

struct Matcher<'a, 'm> {
    script: &'m Script<'a>,
    input: &'a [u8],
    /// The input, in lower case with `--ignore-case`.
    searched: &'m [u8],
    options: &'m Options,
    variables: &'m mut Variables<'a>,
    report: &'m mut Report<'a>,
}

type Nots<'a, 'm> = SmallVec<[&'m Pattern<'a>; 4]>;

impl<'a, 'm> Matcher<'a, 'm> {
    /// Matches an ordered directive with the `CHECK-NOT`s and `CHECK-DAG`s before it. Gives where it ends.
    fn step(&mut self, step: &'m [Pattern<'a>], Range { mut start, end }: Range<usize>) -> Option<usize> {
        let (pattern, unordered) = step.split_last()?;
        let mut nots: Nots = self.script.implicit_nots.iter().collect();
        for group in unordered.chunk_by(|first, second| first.kind() == second.kind()) {
            if group[0].kind() == Kind::Not {
                nots.extend(group);
            } else {
                let covered = self.dag_group(group, start..end)?;
                self.exclude(std::mem::take(&mut nots), start..covered.start)?;
                start = covered.end;
            }
        }

        let mut found = self.require(pattern, start..end, 1)?;
        for repetition in 2..=pattern.kind().count() {
            found.end = self.require(pattern, found.end..end, repetition)?.end;
        }
        let skipped = start..found.start;
        let line_breaks = match pattern.kind() {
            Kind::Next | Kind::Empty => Some(1),
            Kind::Same => Some(0),
            _ => None,
        };
        if let Some(expected) = line_breaks {
            let actual = memchr::memchr2_iter(b'\n', b'\r', &self.input[skipped.clone()]).take(2).count();
            if actual != expected {
                self.report.wrong_line(pattern, start, found, actual);
                return None;
            }
        }
        self.exclude(nots, skipped)?;
        Some(found.end)
    }

    /// Matches consecutive `CHECK-DAG`s. Gives the range from the first match to the last.
    fn dag_group(&mut self, group: &'m [Pattern<'a>], region: Range<usize>) -> Option<Range<usize>> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for pattern in group {
            let mut start = region.start;
            loop {
                let attempt = self.attempt(pattern, start..region.end, 1);
                let Some(found) = attempt.range() else {
                    self.report.expected(&attempt);
                    return None;
                };
                let slot = taken.partition_point(|earlier| earlier.end <= found.start);
                match taken.get(slot) {
                    Some(earlier) if earlier.start < found.end && !self.options.allow_deprecated_dag_overlap => {
                        self.report.discarded(&attempt, earlier.clone());
                        start = earlier.end;
                    }
                    _ => {
                        self.report.expected(&attempt);
                        taken.insert(slot, found);
                        break;
                    }
                }
            }
        }
        taken.into_iter().reduce(|all, range| all.start.min(range.start)..all.end.max(range.end))
    }

    /// Reports every one of `nots` that occurs in `region`.
    fn exclude(&mut self, nots: Nots<'a, 'm>, region: Range<usize>) -> Option<()> {
        let mut held = true;
        for pattern in nots {
            let attempt = self.attempt(pattern, region.clone(), 1);
            held &= attempt.found.is_none() && attempt.errors.is_empty();
            self.report.excluded(&attempt);
        }
        held.then_some(())
    }

    fn require(&mut self, pattern: &'m Pattern<'a>, region: Range<usize>, repetition: u32) -> Option<Range<usize>> {
        let attempt = self.attempt(pattern, region, repetition);
        self.report.expected(&attempt);
        attempt.range()
    }

    /// Searches for `pattern`, and sets its variables if it is found.
    fn attempt(&mut self, pattern: &'m Pattern<'a>, region: Range<usize>, repetition: u32) -> Attempt<'a, 'm> {
        let mut attempt =
            Attempt { pattern, region, repetition, texts: SmallVec::new(), errors: Vec::new(), found: None };
        for substitution in &pattern.substitutions {
            let text = substitution.text(self.variables).map_err(|errors| attempt.errors.extend(errors));
            attempt.texts.push(text.ok());
        }
        if attempt.errors.is_empty() {
            attempt.found = self.search(&attempt);
        }
        let captures = attempt.found.iter().flat_map(|found| &found.captures);
        for (definition, capture) in pattern.definitions.iter().zip(captures) {
            let text = &self.input[capture.clone()];
            match definition.format {
                Some(format) => self.variables.numbers.extend(format.read(text).map(|value| (definition.name, value))),
                None => _ = self.variables.strings.insert(definition.name, text),
            }
        }
        attempt
    }

    fn search(&self, attempt: &Attempt<'a, 'm>) -> Option<Found> {
        let Attempt { pattern, region, .. } = attempt;
        let start = if pattern.kind() == Kind::End { region.end } else { region.start };
        let folded: Vec<Vec<u8>>;
        let mut holes = attempt.holes();
        if self.options.ignore_case {
            folded = holes.iter().map(|text| text.to_ascii_lowercase()).collect();
            holes = folded.iter().map(Vec::as_slice).collect();
        }
        let mut found = pattern.regex.find(&self.searched[start..region.end], &holes)?;
        for range in found.captures.iter_mut().chain([&mut found.range]) {
            *range = start + range.start..start + range.end;
        }
        // An empty line is found by the newline before it, which is no part of it.
        found.range.start += usize::from(pattern.kind() == Kind::Empty);
        Some(found)
    }
}

//! What an editor and `rilm check` can tell about a test without running it.

mod lints;
mod run_lines;
mod variables;

use std::ops::Range;

pub use lints::{Lint, LintKind};
pub use variables::Occurrence;

use crate::filecheck::directive::{Directive, Scanner};
use crate::filecheck::{Options, range_in};
use run_lines::RunLines;

/// The test side of a file: its RUN lines and its FileCheck directives.
pub struct TestFile<'a> {
    text: &'a str,
    run_lines: RunLines,
}

impl<'a> TestFile<'a> {
    /// Gives `None`, after a quick scan, for a file that has neither RUN lines nor the word `CHECK`.
    pub fn parse(text: &'a str) -> Option<Self> {
        let has_run_line = crate::lit::script::has_run_line(text.as_bytes());
        let run_lines = if has_run_line { RunLines::read(text) } else { RunLines::none() };
        (has_run_line || memchr::memmem::find(text.as_bytes(), b"CHECK").is_some()).then_some(Self { text, run_lines })
    }

    /// The first RUN line, from `RUN:` on: the place for a code lens.
    pub fn first_run_line(&self) -> Option<Range<usize>> {
        self.run_lines.first.clone()
    }

    /// Whether the RUN lines run a pass or a tool that may give diagnostics beyond those of parsing and verifying.
    /// If so, an `expected-error` that nothing matches is no fault.
    pub fn may_produce_other_diagnostics(&self) -> bool {
        self.run_lines.may_produce_other_diagnostics
    }

    /// Mistakes that FileCheck would pass over in silence, or report only when the test runs. Sorted by place.
    pub fn lints(&self) -> Vec<Lint> {
        lints::find(self)
    }

    /// The range of each directive's keyword, such as `CHECK-NEXT:`, in order.
    pub fn directive_keywords(&self) -> Vec<Range<usize>> {
        let directives = self.run_lines.file_checks.iter().flat_map(|options| self.scan(options).flatten());
        let mut keywords: Vec<_> = directives.map(|directive| self.keyword_range(&directive)).collect();
        keywords.sort_by_key(|range| range.start);
        keywords.dedup();
        keywords
    }

    /// Every definition and use of a FileCheck variable, in order.
    pub fn variables(&self) -> Vec<Occurrence> {
        variables::find(self)
    }

    fn scan<'o>(&self, options: &'o Options) -> Scanner<'a, 'o> {
        Scanner::new(self.text.as_bytes(), &options.prefixes(), &options.comments())
    }

    fn range_of(&self, part: &[u8]) -> Range<usize> {
        range_in(self.text.as_bytes(), part)
    }

    fn keyword_range(&self, directive: &Directive<'_>) -> Range<usize> {
        self.range_of(directive.prefix).start..self.range_of(directive.pattern).start
    }
}

//! Any text as a test: its RUN lines, directives and expectations are read, and nothing is run.
#![no_main]

use rilm_golden::assist::TestFile;
use rilm_golden::expected::Expectations;

libfuzzer_sys::fuzz_target!(|text: &str| {
    Expectations::parse(text);
    if let Some(file) = TestFile::parse(text) {
        assert!(
            file.directive_keywords().into_iter().chain(file.first_run_line()).all(|range| text.get(range).is_some())
        );
        file.lints();
        file.variables();
    }
});

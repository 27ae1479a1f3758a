//! Mistakes in FileCheck directives.

use std::ops::Range;

use super::TestFile;
use crate::Edit;
use crate::filecheck::directive::{SUFFIXES, is_word_byte};
use crate::filecheck::pattern::read_piece;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LintKind {
    MisspeltDirective,
    MissingColon,
    UnusedPrefix,
    UndefinedVariable,
    MalformedDirective,
}

/// A warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lint {
    pub kind: LintKind,
    pub range: Range<usize>,
    pub message: String,
    pub fix: Option<Edit>,
}

/// The first word of a comment.
struct Opener<'a> {
    word: &'a str,
    range: Range<usize>,
    /// The rest of the line.
    after: &'a str,
}

impl Opener<'_> {
    fn has_colon(&self) -> bool {
        self.after.starts_with(':') || self.after.starts_with("{LITERAL}:")
    }

    fn lint(&self, kind: LintKind, message: String, fix: Option<Edit>) -> Lint {
        Lint { kind, range: self.range.clone(), message, fix }
    }
}

pub(super) fn find(file: &TestFile<'_>) -> Vec<Lint> {
    let mut lints = keyword_lints(file);
    lints.extend(malformed_directives(file));
    if file.run_lines.is_understood {
        lints.extend(file.variables().into_iter().filter(|occurrence| occurrence.is_undefined).map(|occurrence| {
            let message =
                format!("no directive above, and no -D option, defines '{}'", &file.text[occurrence.range.clone()]);
            Lint { kind: LintKind::UndefinedVariable, range: occurrence.range, message, fix: None }
        }));
    }
    lints.sort_by_key(|lint| lint.range.start);
    lints.dedup_by_key(|lint| lint.range.start);
    lints
}

fn keyword_lints(file: &TestFile<'_>) -> Vec<Lint> {
    let used: Vec<&str> = file.run_lines.file_checks.iter().flat_map(|options| options.prefixes()).collect();
    let openers: Vec<Opener<'_>> = openers(file.text).collect();
    let mut reported_prefixes = Vec::new();
    let mut lints = Vec::new();
    for opener in &openers {
        let (word, prefix) = (opener.word, without_suffix(opener.word));
        if used.contains(&word) || used.contains(&prefix) {
            lints.extend(missing_colon(opener));
        } else if !opener.has_colon() {
            continue;
        } else if let Some(meant) = intended_keyword(word, &used) {
            let message = format!("FileCheck ignores '{word}'; did you mean '{meant}'?");
            let fix = Edit { range: opener.range.clone(), replacement: meant };
            lints.push(opener.lint(LintKind::MisspeltDirective, message, Some(fix)));
        } else if file.run_lines.is_understood
            && (prefix != word || word.starts_with("CHECK"))
            && !reported_prefixes.contains(&prefix)
        {
            reported_prefixes.push(prefix);
            let message = format!("no RUN line uses the prefix '{prefix}', so its directives check nothing");
            let first = openers.iter().find(|it| it.has_colon() && without_suffix(it.word) == prefix).unwrap_or(opener);
            lints.push(first.lint(LintKind::UnusedPrefix, message, None));
        }
    }
    lints
}

/// The comments that start with a word in capitals, as prose does not.
fn openers(text: &str) -> impl Iterator<Item = Opener<'_>> {
    let mut read = 0;
    memchr::memmem::find_iter(text.as_bytes(), "//").filter_map(move |start| {
        let comment = text[start..].lines().next().filter(|_| start >= read)?;
        read = start + comment.len();
        let content = comment.trim_start_matches(['/', ' ', '\t', crate::NO_BREAK_SPACE]);
        let (word, after) = content.split_at(content.bytes().take_while(|&byte| is_word_byte(byte)).count());
        let is_capitals = word.bytes().take(2).filter(|byte| !byte.is_ascii_lowercase()).count() == 2
            && word.starts_with(char::is_uppercase);
        is_capitals.then(|| Opener { word, range: read - content.len()..read - after.len(), after })
    })
}

/// `CHECK` for `CHECK-NEXT` and `CHECK-COUNT-2`.
fn without_suffix(word: &str) -> &str {
    let Some((rest, last)) = word.rsplit_once('-') else { return word };
    match rest.strip_suffix("-COUNT") {
        Some(prefix) if last.parse::<u32>().is_ok() => prefix,
        _ if SUFFIXES.iter().any(|(suffix, _)| *suffix == last) => rest,
        _ => word,
    }
}

fn missing_colon(opener: &Opener<'_>) -> Option<Lint> {
    let Opener { word, range, after } = opener;
    let rest = after.trim_start();
    // `// GPU kernels are outlined` and `// CHECK lines follow` are prose.
    let is_bare_prefix = without_suffix(word) == *word && (!word.starts_with("CHECK") || rest.starts_with("line"));
    if opener.has_colon() || is_bare_prefix && rest.starts_with(char::is_alphabetic) {
        return None;
    }
    let replaced = if rest.starts_with([':', ';']) { after.len() - rest.len() + 1 } else { 0 };
    let colon = range.end + if after.starts_with("{LITERAL}") { "{LITERAL}".len() } else { 0 };
    let fix = Edit { range: colon..colon + replaced, replacement: ":".to_owned() };
    Some(opener.lint(
        LintKind::MissingColon,
        format!("FileCheck ignores '{word}' without a colon right after it"),
        Some(fix),
    ))
}

/// The directive that `word` is a slip of the pen for.
fn intended_keyword(word: &str, used: &[&str]) -> Option<String> {
    let candidates = used.iter().flat_map(|prefix| {
        let suffixed = SUFFIXES.iter().map(move |(suffix, _)| (*prefix, format!("{prefix}-{suffix}")));
        suffixed.chain([(*prefix, (*prefix).to_owned())])
    });
    let scored = candidates.filter_map(|(prefix, keyword)| {
        let distance = strsim::osa_distance(&word.to_uppercase(), &keyword.to_uppercase());
        // `CHECK2` beside `CHECK`, or `SM80` beside `SM90`, is a prefix of its own.
        let has_same_digits = word.matches(char::is_numeric).eq(keyword.matches(char::is_numeric));
        let tolerance = match word.strip_prefix(prefix).map(str::len) {
            None => usize::from(prefix.len() >= "CHECK".len()),
            Some(_) if without_suffix(word) != word => 0,
            Some(length) => usize::from(length >= "NOT".len()) + usize::from(length > "-NOT".len()),
        };
        (has_same_digits && distance <= tolerance).then_some((distance, keyword))
    });
    scored.min().map(|(_, keyword)| keyword)
}

fn malformed_directives(file: &TestFile<'_>) -> Vec<Lint> {
    let directives = file.run_lines.file_checks.iter().flat_map(|options| file.scan(options));
    let errors = directives.filter_map(|directive| {
        let mut pattern = match directive {
            Ok(directive) if directive.is_literal => return None,
            Ok(directive) => directive.pattern,
            Err(error) => return Some(error),
        };
        std::iter::from_fn(|| (!pattern.is_empty()).then(|| read_piece(&mut pattern))).find_map(Result::err)
    });
    let lints = errors.filter_map(|error| {
        let start = file.range_of(error.at?).start;
        let length = file.text[start..].lines().next().map_or(0, str::len);
        Some(Lint {
            kind: LintKind::MalformedDirective,
            range: start..start + length,
            message: error.message,
            fix: None,
        })
    });
    lints.collect()
}

//! A whole check file, parsed.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::directive::{Directive, Kind, Scanner};
use super::pattern::{Origin, Pattern};
use super::variables::Variables;
use super::{Options, Parsed, Source, SyntaxError, error_at, range_in};

const MAX_RESERVED: usize = 1 << 17;
const IMPLICIT_LEAD: &str = "-implicit-check-not='";

pub(super) struct Script<'a> {
    /// The last is neither a `CHECK-NOT` nor a `CHECK-DAG`.
    pub patterns: Vec<Pattern<'a>>,
    pub implicit_nots: Vec<Pattern<'a>>,
}

/// The text that messages quote for an `--implicit-check-not`.
pub(super) fn implicit_source(pattern: &str) -> Source {
    Source::verbatim("command line", format!("{IMPLICIT_LEAD}{pattern}'").into_bytes())
}

impl<'a> Script<'a> {
    pub(super) fn parse(
        file: &'a Source,
        implicit: &'a [Source],
        options: &Options,
        variables: &mut Variables<'a>,
    ) -> Parsed<'a, Self> {
        // Room for a directive on every line costs nothing until it is used, and growing would copy them all.
        let lines = memchr::memchr_iter(b'\n', &file.text).count().min(MAX_RESERVED);
        let mut script = Self { patterns: Vec::with_capacity(lines + 2), implicit_nots: Vec::new() };
        for (index, source) in implicit.iter().enumerate() {
            let pattern = &source.text[IMPLICIT_LEAD.len()..source.text.len() - 1];
            let directive = Directive { prefix: b"IMPLICIT-CHECK", kind: Kind::Not, is_literal: false, pattern };
            script.implicit_nots.push(Pattern::parse(directive, Origin::Implicit(index + 1), options, variables)?);
        }

        let prefixes = options.prefixes();
        let mut unused: BTreeSet<&[u8]> = prefixes.iter().map(|prefix| prefix.as_bytes()).collect();
        let (mut line, mut offset) = (1, 0);
        let mut has_anchor = false;
        for directive in Scanner::new(&file.text, &prefixes, &options.comments()) {
            let directive = directive?;
            unused.remove(directive.prefix);
            let end = range_in(&file.text, directive.pattern).end;
            line += memchr::memchr_iter(b'\n', &file.text[offset..end]).count();
            offset = end;
            let pattern = Pattern::parse(directive, Origin::Line(line), options, variables)?;
            check_placement(&pattern, has_anchor)?;
            has_anchor |= pattern.kind().is_ordered();
            script.patterns.push(pattern);
        }

        let too_few = unused.len() == prefixes.len() || !unused.is_empty() && !options.allow_unused_prefixes;
        if too_few && (implicit.is_empty() || !options.check_prefixes.is_empty()) {
            return Err(unused_prefixes(&unused));
        }
        if !implicit.is_empty() || script.patterns.last().is_some_and(|last| !last.kind().is_ordered()) {
            let end =
                Directive { prefix: b"", kind: Kind::End, is_literal: false, pattern: &file.text[offset..offset] };
            script.patterns.push(Pattern::parse(end, Origin::Line(line), options, variables)?);
        }
        Ok(script)
    }
}

fn check_placement<'a>(pattern: &Pattern<'a>, has_anchor: bool) -> Parsed<'a, ()> {
    let Directive { prefix, kind, .. } = pattern.directive;
    let (name, suffix) = (prefix.as_bstr(), kind.suffix().unwrap_or_default());
    match kind {
        Kind::Label if pattern.has_string_definition_or_any_use() => {
            Err(error_at(prefix, format!("found '{name}-LABEL:' with variable definition or use")))
        }
        Kind::Next | Kind::Same | Kind::Empty if !has_anchor => {
            Err(error_at(prefix, format!("found '{name}-{suffix}' without previous '{name}: line")))
        }
        _ => Ok(()),
    }
}

fn unused_prefixes(unused: &BTreeSet<&[u8]>) -> SyntaxError<'static> {
    let names: Vec<String> = unused.iter().map(|prefix| format!("'{}:'", prefix.as_bstr())).collect();
    let plural = if names.len() > 1 { "es" } else { "" };
    SyntaxError { at: None, message: format!("no check strings found with prefix{plural} {}", names.join(", ")) }
}

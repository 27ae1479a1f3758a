//! Links the uses of FileCheck variables to their definitions.

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::TestFile;
use crate::filecheck::Options;
use crate::filecheck::directive::Kind;
use crate::filecheck::pattern::{Piece, read_piece};
use crate::filecheck::variables::{is_pseudo, read_name};

/// One mention of a variable in a directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// Of its name, with the `$` if it has one.
    pub range: Range<usize>,
    pub is_definition: bool,
    /// The same for a definition and the uses that see it, and for two definitions that different RUN lines let one
    /// use see. All of one binding are renamed together. `None` for a use of a `-D` variable or of no variable.
    pub binding: Option<usize>,
    /// In some run of FileCheck, nothing defines it.
    pub is_undefined: bool,
}

pub(super) fn find(file: &TestFile<'_>) -> Vec<Occurrence> {
    let (mut occurrences, mut bindings) = (BTreeMap::new(), Bindings::default());
    for options in &file.run_lines.file_checks {
        link(file, options, &mut occurrences, &mut bindings);
    }
    let resolve = |it: Occurrence| Occurrence { binding: it.binding.map(|start| bindings.root(start)), ..it };
    occurrences.into_values().map(resolve).collect()
}

/// Maps a definition to another that one use sees as well.
#[derive(Default)]
struct Bindings(FxHashMap<usize, usize>);

impl Bindings {
    fn root(&self, start: usize) -> usize {
        std::iter::successors(Some(start), |start| self.0.get(start).copied()).last().unwrap_or(start)
    }

    fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.root(first), self.root(second));
        if first != second {
            self.0.insert(first.max(second), first.min(second));
        }
    }
}

/// Adds what one run of FileCheck sees. Occurrences are keyed by their start, and a binding is a definition's start.
fn link(
    file: &TestFile<'_>,
    options: &Options,
    occurrences: &mut BTreeMap<usize, Occurrence>,
    bindings: &mut Bindings,
) {
    let predefined = options.definitions.iter().filter_map(|text| text.split('=').next()?.rsplit([',', '#']).next());
    let mut visible: FxHashMap<&[u8], Option<usize>> = predefined.map(|name| (name.trim().as_bytes(), None)).collect();
    let mut has_ended_block = false;
    for directive in file.scan(options).flatten().filter(|directive| !directive.is_literal) {
        if has_ended_block && options.enable_var_scope {
            visible.retain(|name, _| name.starts_with(b"$"));
        }
        has_ended_block = directive.kind == Kind::Label;
        for (name, is_definition) in mentions(directive.pattern) {
            let range = file.range_of(name);
            if is_definition {
                visible.insert(name, Some(range.start));
            }
            let seen = visible.get(name).copied();
            let binding = seen.flatten();
            let new = Occurrence { range: range.clone(), is_definition, binding, is_undefined: false };
            let occurrence = occurrences.entry(range.start).or_insert(new);
            occurrence.is_undefined |= seen.is_none();
            occurrence.binding = occurrence.binding.or(binding);
            if let Some((kept, other)) = occurrence.binding.zip(binding) {
                bindings.join(kept, other);
            }
        }
    }
}

/// The names in a pattern, in the order in which they take effect, and whether each is a definition.
fn mentions(mut pattern: &[u8]) -> Vec<(&[u8], bool)> {
    let mut mentions = Vec::new();
    while !pattern.is_empty()
        && let Ok(piece) = read_piece(&mut pattern)
    {
        match piece {
            Piece::Block([b'#', block @ ..]) => {
                let (target, expression) = block.split_once_str(":").unwrap_or((b"", block));
                mentions.extend(numeric_names(expression).map(|name| (name, false)));
                mentions.extend(numeric_names(target).map(|name| (name, true)));
            }
            Piece::Block(mut block) => {
                mentions.extend(read_name(&mut block).ok().map(|name| (name, block.starts_with(b":"))))
            }
            Piece::Text(_) | Piece::Regex(_) => {}
        }
    }
    mentions.retain(|(name, _)| !is_pseudo(name));
    mentions
}

/// The words of a numeric block that are no format, number or function.
fn numeric_names(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$@%#.".contains(byte);
    text.split_inclusive(move |byte| !is_in_word(byte))
        .filter(|word| !word.ends_with(b"("))
        .filter_map(|mut word| read_name(&mut word).ok())
}

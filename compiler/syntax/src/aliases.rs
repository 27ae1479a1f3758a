//! The aliases of a chunk. After an edit they are defined again over the old ones, which mostly stay where they are.

use indexmap::IndexMap;
use rilm_ir::{Attr, Span};
use rustc_hash::FxBuildHasher;

use crate::Name;

/// `#name = attribute` or `!name = type`.
#[derive(Clone)]
pub struct Alias {
    /// A type is held as a type attribute.
    pub value: Attr,
    /// The name in its definition.
    pub span: Span,
    /// The end of the definition.
    pub end: u32,
    pub(crate) depth: u32,
    /// About how many bytes it takes to print.
    pub(crate) printed_bytes: u32,
    /// As in [`crate::tables::OpRecord`].
    pub(crate) seen_bytes: u32,
    pub(crate) next_token: u32,
}

#[derive(Default)]
pub(crate) struct Aliases {
    /// Those that the parser has met, and then old ones that it has not yet come to.
    list: IndexMap<Name, Alias, FxBuildHasher>,
    defined: usize,
    /// How many, from the first on, are defined as they were.
    same: usize,
    old_count: usize,
}

impl Aliases {
    pub(crate) fn count(&self) -> usize {
        self.defined
    }

    pub(crate) fn same_count(&self) -> usize {
        self.same
    }

    #[inline]
    pub(crate) fn get(&self, name: Name) -> Option<&Alias> {
        self.list.get_full(&name).filter(|(index, ..)| *index < self.defined).map(|(.., alias)| alias)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Name, &Alias)> {
        self.list.iter().take(self.defined).map(|(&name, alias)| (name, alias))
    }

    /// The name must be new.
    pub(crate) fn define(&mut self, name: Name, alias: Alias) {
        match self.list.get_index_mut(self.defined).filter(|(old_name, _)| **old_name == name) {
            Some((_, old)) => {
                self.same += usize::from(self.same == self.defined && old.value == alias.value);
                *old = alias;
            }
            None => {
                self.list.truncate(self.defined);
                self.list.insert(name, alias);
            }
        }
        self.defined += 1;
    }

    /// Says that ops which were read with the aliases so far may be used.
    pub(crate) fn vouch_for_all(&mut self) {
        self.same = self.defined;
    }

    /// Starts over, for a text in which what follows `replaced` has moved by `delta`, which wraps.
    pub(crate) fn rewind(&mut self, replaced: Span, delta: u32) {
        for alias in self.list.values_mut() {
            if alias.span.start >= replaced.end {
                (alias.span, alias.end) = (alias.span.shifted(delta), alias.end.wrapping_add(delta));
            } else if alias.span.start + alias.seen_bytes > replaced.start {
                alias.seen_bytes = 0;
            }
        }
        (self.old_count, self.defined, self.same) = (self.list.len(), 0, 0);
    }

    /// Keeps the untouched definitions that follow each other from `start` on, if all before them are as they were.
    /// Returns where they end.
    pub(crate) fn keep_run(&mut self, mut start: u32) -> Option<u32> {
        let mut end = None;
        while self.same == self.defined
            && let Some((_, alias)) = self.list.get_index(self.defined)
            && alias.seen_bytes > 0
            && alias.span.start == start
        {
            (start, end) = (start + alias.next_token, Some(alias.end));
            (self.defined, self.same) = (self.defined + 1, self.same + 1);
        }
        end
    }

    /// Drops the old aliases that were not met again, and tells whether any is gone or changed.
    pub(crate) fn finish(&mut self) -> bool {
        self.list.truncate(self.defined);
        self.same < self.old_count
    }
}

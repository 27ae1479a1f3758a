//! Byte ranges in a source file.

use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    pub const fn empty(at: u32) -> Span {
        Span::new(at, at)
    }

    pub fn len(self) -> u32 {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// True at both ends, as a cursor just after a word is still on it.
    pub fn touches(self, offset: u32) -> bool {
        self.start <= offset && offset <= self.end
    }

    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn hull(self, other: Span) -> Span {
        Span::new(self.start.min(other.start), self.end.max(other.end))
    }

    /// Offsets wrap, so adding the negation of a base makes a span relative to it.
    pub fn shifted(self, by: u32) -> Span {
        Span::new(self.start.wrapping_add(by), self.end.wrapping_add(by))
    }
}

/// Where an op was written. An op that a pass makes has the place of the op it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// From the first result to the last token.
    pub whole: Span,
    /// The op's name, where MLIR reports its errors.
    pub name: Span,
}

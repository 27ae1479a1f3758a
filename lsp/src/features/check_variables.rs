//! FileCheck's variables, which live in comments.

use rilm_golden::assist::{Occurrence, TestFile};
use rilm_ir::Span;

use crate::cursor::Cursor;
use crate::document::Document;

pub(super) fn span_of(range: &std::ops::Range<usize>) -> Span {
    Span::new(range.start as u32, range.end as u32)
}

/// Runs `read` on the test side of a file that has one.
pub(super) fn with_test_file<T>(document: &Document<'_>, read: impl FnOnce(&TestFile<'_>) -> T) -> Option<T> {
    let text = document.source.has_test_comments().then(|| document.source.text(document.source.span()))?;
    TestFile::parse(&text).as_ref().map(read)
}

/// The mentions of the variable at the cursor, that one first, and then those of all other variables.
pub(super) fn at(cursor: &Cursor<'_>) -> Option<(Vec<Occurrence>, Vec<Occurrence>)> {
    let offset = cursor.offset + cursor.finder.part.offset;
    let all = with_test_file(cursor.finder.document, |test| test.variables()).filter(|_| cursor.token.is_none())?;
    let here = all.iter().find(|mention| span_of(&mention.range).touches(offset))?.clone();
    let (mut same, others): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|mention| *mention == here || (here.binding.is_some() && mention.binding == here.binding));
    same.sort_by_key(|mention| *mention != here);
    Some((same, others))
}

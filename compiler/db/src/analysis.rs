//! A file, read, linked and verified.

use std::sync::{Arc, Mutex, PoisonError};

use rilm_syntax::{Chunk, Options, Registry, Source};

use crate::File;
use crate::test_file::Judged;

/// A chunk of a file. The chunk's spans count from its own start.
pub struct Part {
    pub offset: u32,
    pub chunk: Chunk,
    pub(crate) judged: Judged,
}

#[derive(Default)]
pub struct Analysis {
    /// At least one.
    pub parts: Vec<Part>,
}

impl Analysis {
    /// The part that holds this offset in the file.
    pub fn part_at(&self, offset: u32) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.offset <= offset).saturating_sub(1)]
    }

    /// Pairs old chunks with new ones from both ends, so that one which is added or removed disturbs no other.
    fn updated(self, registry: &'static Registry, source: &Source) -> Analysis {
        let (texts, mut old) = (source.chunks(), self.parts);
        let same_end = old
            .iter()
            .rev()
            .zip(texts.iter().rev())
            .take_while(|(part, (_, text))| part.chunk.source() == text)
            .count();
        let (mut tail, mut head) = (old.split_off(old.len() - same_end).into_iter(), old.into_iter());
        let tail_start = texts.len() - same_end;
        let parts = texts.into_iter().enumerate().map(|(index, (offset, text))| {
            let chunk = match if index < tail_start { head.next() } else { tail.next() } {
                Some(part) if part.chunk.registry() == registry && *part.chunk.source() == text => {
                    return Part { offset, ..part };
                }
                Some(part) => part.chunk.updated(registry, text, Options::RECOVERING),
                None => Chunk::new(registry, text, Options::RECOVERING),
            };
            Part { offset, chunk, judged: Judged::default() }
        });
        Analysis { parts: parts.collect() }
    }
}

/// Holds the result of [`refresh`] in place of salsa's memo, because the next revision is made out of it: a copy of a
/// large module would cost more than the whole of an edit.
#[derive(Default)]
pub struct Latest(Mutex<Arc<Analysis>>);

#[salsa::tracked(no_eq)]
fn refresh(db: &dyn salsa::Database, file: File) {
    let (registry, source) = (file.project(db).registry(db), file.source(db));
    let mut latest = file.latest(db).0.lock().unwrap_or_else(PoisonError::into_inner);
    let previous = Arc::into_inner(std::mem::take(&mut *latest)).unwrap_or_default();
    *latest = Arc::new(previous.updated(registry, source));
}

/// Drop it before the next change. While it is held, the file has to be read again from the start.
pub fn analysis(db: &dyn salsa::Database, file: File) -> Arc<Analysis> {
    refresh(db, file);
    file.latest(db).0.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

//! The text of a file, as immutable pieces of whole lines.
//!
//! No token spans lines, so the lexer works within a piece, and an edit copies only the pieces that it touches.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use memchr::{memchr, memchr_iter, memmem, memrchr};
use rilm_ir::Span;

pub(crate) const PIECE_BYTES: usize = 8 << 10;
const SPLIT_MARKER: &[u8] = b"// -----";

/// How many UTF-16 units the characters that start in this UTF-8 text have.
#[inline]
pub fn utf16_length(text: &[u8]) -> u32 {
    text.iter().map(|&byte| u32::from(byte & 0xC0 != 0x80) + u32::from(byte >= 0xF0)).sum()
}

/// A line and a byte within it, both from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Default)]
struct Piece {
    bytes: Bytes,
    starts_chunk: bool,
    /// The offset after each newline.
    line_ends: OnceLock<Vec<u32>>,
    /// For a long line, the UTF-16 units until the end of each [`PIECE_BYTES`].
    units_until: OnceLock<Vec<u32>>,
    unclosed_braces: OnceLock<i64>,
    has_test_comments: OnceLock<bool>,
}

impl Piece {
    fn unclosed_braces(&self) -> i64 {
        *self.unclosed_braces.get_or_init(|| brace_balance(&self.bytes))
    }

    fn line_ends(&self) -> &[u32] {
        self.line_ends.get_or_init(|| memchr_iter(b'\n', &self.bytes).map(|at| at as u32 + 1).collect())
    }
}

/// A piece with its offset.
type Placed = (u32, Arc<Piece>);

#[derive(Default)]
struct Pieces {
    /// None is empty.
    list: Vec<Placed>,
    first_lines: OnceLock<Vec<u32>>,
}

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct Source(Arc<Pieces>);

fn is_boundary(line: &[u8]) -> bool {
    let ends_marker = |rest: &[u8]| rest.first().is_none_or(u8::is_ascii_whitespace) || rest.starts_with(b"//");
    line.trim_ascii_start().strip_prefix(SPLIT_MARKER).is_some_and(ends_marker)
}

fn line_start(text: &[u8], at: usize) -> usize {
    memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)
}

/// A long line gets a piece of its own, and a boundary between chunks starts one.
fn cut(mut text: Bytes) -> impl Iterator<Item = Arc<Piece>> {
    let marker = memmem::Finder::new(SPLIT_MARKER);
    std::iter::from_fn(move || {
        let head = &text[..text.len().min(PIECE_BYTES)];
        let boundary =
            marker.find_iter(head).map(|at| line_start(head, at)).find(|&at| at > 0 && is_boundary(&text[at..]));
        let whole_lines = if head.len() == text.len() { head.len() } else { line_start(head, head.len()) };
        let end = match boundary.unwrap_or(whole_lines) {
            0 => memchr(b'\n', &text).map_or(text.len(), |newline| newline + 1),
            end => end,
        };
        let bytes = text.split_to(end);
        let starts_chunk = is_boundary(&bytes[..memchr(b'\n', &bytes[..end.min(PIECE_BYTES)]).unwrap_or(end)]);
        (end > 0).then(|| Arc::new(Piece { bytes, starts_chunk, ..Piece::default() }))
    })
}

impl Source {
    /// The text must be within [`rilm_ir::limits::MAX_FILE_BYTES`].
    pub fn new(text: impl Into<Bytes>) -> Source {
        Source::from_pieces(cut(text.into()))
    }

    fn from_pieces(pieces: impl Iterator<Item = Arc<Piece>>) -> Source {
        let placed = pieces
            .scan(0, |next: &mut u32, piece| Some((std::mem::replace(next, *next + piece.bytes.len() as u32), piece)));
        Source(Arc::new(Pieces { list: placed.collect(), first_lines: OnceLock::new() }))
    }

    fn shared(&self, indices: std::ops::Range<usize>) -> impl Iterator<Item = Arc<Piece>> {
        self.0.list[indices].iter().map(|(_, piece)| piece.clone())
    }

    pub fn len(&self) -> u32 {
        self.0.list.last().map_or(0, |(start, piece)| start + piece.bytes.len() as u32)
    }

    pub fn is_empty(&self) -> bool {
        self.0.list.is_empty()
    }

    pub(crate) fn piece_at(&self, offset: u32) -> usize {
        self.0.list.partition_point(|(start, _)| *start <= offset).saturating_sub(1)
    }

    pub(crate) fn piece(&self, index: usize) -> Option<(u32, &Bytes)> {
        self.0.list.get(index).map(|(start, piece)| (*start, &piece.bytes))
    }

    /// The text in runs of whole lines, each with its offset.
    pub fn pieces(&self) -> impl DoubleEndedIterator<Item = (u32, &Bytes)> {
        self.0.list.iter().map(|(start, piece)| (*start, &piece.bytes))
    }

    /// The text with `span` replaced.
    pub fn edited(&self, span: Span, replacement: &[u8]) -> Source {
        let (first, count) = (self.piece_at(span.start), self.0.list.len());
        let end = (self.piece_at(span.end) + 1).min(count);
        let from = self.piece(first).map_or(0, |(start, _)| start);
        let until = self.piece(end).map_or(self.len(), |(start, _)| start);
        let (before, after) = (self.bytes(Span::new(from, span.start)), self.bytes(Span::new(span.end, until)));
        let middle = cut([&before, replacement, &after].concat().into());
        Source::from_pieces(self.shared(0..first).chain(middle).chain(self.shared(end..count)))
    }

    /// The parts between lines of `// -----`, each with its offset. A part starts with its marker.
    pub fn chunks(&self) -> Vec<(u32, Source)> {
        if self.0.list.iter().skip(1).all(|(_, piece)| !piece.starts_chunk) {
            return vec![(0, self.clone())];
        }
        // A marker between braces that open before it and close after it is a mere comment, unless a RUN line splits there.
        let is_split = memmem::find(&self.0.list[0].1.bytes, b"split-input-file").is_some();
        let (mut starts, mut unclosed, mut index) = (Vec::new(), Vec::<(usize, i64)>::new(), 0);
        for run in self.0.list.chunk_by(|_, (_, next)| !next.starts_chunk) {
            let mut balance: i64 = run.iter().map(|(_, piece)| piece.unclosed_braces()).sum();
            starts.push(index);
            while balance < 0
                && let Some((count, open)) = unclosed.pop()
            {
                starts.truncate(count);
                balance += open;
            }
            unclosed.extend((balance > 0 && !is_split).then_some((starts.len(), balance)));
            index += run.len();
        }
        starts.push(index);
        starts.windows(2).map(|run| (self.0.list[run[0]].0, Source::from_pieces(self.shared(run[0]..run[1])))).collect()
    }

    /// The part of this text that `new` replaces, and the length of what stands there instead.
    pub fn difference(&self, new: &Source) -> (Span, u32) {
        let (ours, theirs) = (&self.0.list, &new.0.list);
        let is_shared = |(a, b): &(&Placed, &Placed)| Arc::ptr_eq(&a.1, &b.1) || a.1.bytes == b.1.bytes;
        let size = |(a, _): (&Placed, _)| a.1.bytes.len() as u32;
        let shortest = self.len().min(new.len());
        let mut prefix: u32 = ours.iter().zip(theirs).take_while(is_shared).map(size).sum();
        let mut suffix: u32 = ours.iter().rev().zip(theirs.iter().rev()).take_while(is_shared).map(size).sum();
        suffix = suffix.min(shortest - prefix);
        let (old_text, new_text) =
            (self.bytes(Span::new(prefix, self.len() - suffix)), new.bytes(Span::new(prefix, new.len() - suffix)));
        let head = old_text.iter().zip(new_text.iter()).take_while(|(a, b)| a == b).count();
        let tail = old_text[head..].iter().rev().zip(new_text[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        (prefix, suffix) = (prefix + head as u32, suffix + tail as u32);
        (Span::new(prefix, self.len() - suffix), new.len() - prefix - suffix)
    }

    pub fn bytes(&self, span: Span) -> Cow<'_, [u8]> {
        let pieces = self.0.list[self.piece_at(span.start)..].iter().take_while(|(start, _)| *start < span.end);
        let mut parts = pieces.map(|(start, piece)| {
            let clip = |offset: u32| (offset.saturating_sub(*start) as usize).min(piece.bytes.len());
            &piece.bytes[clip(span.start)..clip(span.end).max(clip(span.start))]
        });
        let mut text = Cow::Borrowed(parts.next().unwrap_or_default());
        parts.for_each(|part| text.to_mut().extend_from_slice(part));
        text
    }

    pub fn text(&self, span: Span) -> Cow<'_, str> {
        match self.bytes(span) {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }

    /// The whole text.
    pub fn span(&self) -> Span {
        Span::new(0, self.len())
    }

    fn first_lines(&self) -> &[u32] {
        self.0.first_lines.get_or_init(|| {
            let counts = self.0.list.iter().map(|(_, piece)| piece.line_ends().len() as u32);
            counts.scan(0, |line, count| Some(std::mem::replace(line, *line + count))).collect()
        })
    }

    pub fn position(&self, offset: u32) -> Position {
        let index = self.piece_at(offset);
        let Some((start, piece)) = self.0.list.get(index) else { return Position::default() };
        let within = offset.min(self.len()) - start;
        let lines = piece.line_ends().partition_point(|&end| end <= within);
        let line_start = lines.checked_sub(1).map_or(0, |line| piece.line_ends()[line]);
        Position { line: self.first_lines()[index] + lines as u32, column: within - line_start }
    }

    /// [`Source::position`] with the column in UTF-16 units, which is quick in a long line too.
    pub fn utf16_position(&self, offset: u32) -> Position {
        let (position, index) = (self.position(offset), self.piece_at(offset));
        let Some((start, piece)) = self.0.list.get(index) else { return position };
        let (end, bytes) = ((offset.min(self.len()) - start) as usize, position.column as usize);
        let rest = utf16_length(&piece.bytes[end - bytes % PIECE_BYTES..end]);
        let sums = || {
            piece.bytes.chunks(PIECE_BYTES).scan(0, |sum, part| {
                *sum += utf16_length(part);
                Some(*sum)
            })
        };
        let whole = (bytes / PIECE_BYTES).checked_sub(1);
        let before = whole.map_or(0, |last| piece.units_until.get_or_init(|| sums().collect())[last]);
        Position { column: before + rest, ..position }
    }

    /// A line without its line end; past the last one, the end of the text.
    pub fn line(&self, line: u32) -> Span {
        let index = self.first_lines().partition_point(|&first| first <= line).saturating_sub(1);
        let Some((start, piece)) = self.0.list.get(index) else { return Span::default() };
        let end_of = |line: usize| piece.line_ends().get(line).map_or(piece.bytes.len(), |&end| end as usize);
        let within = (line - self.first_lines()[index]) as usize;
        let from = within.checked_sub(1).map_or(0, end_of);
        let text = &piece.bytes[from..end_of(within)];
        let text = text.strip_suffix(b"\n").map_or(text, |text| text.strip_suffix(b"\r").unwrap_or(text));
        Span::new(from as u32, (from + text.len()) as u32).shifted(*start)
    }

    /// Whether a RUN line, a CHECK line or an expected diagnostic may stand in it. Very long lines do not count.
    pub fn has_test_comments(&self) -> bool {
        let search = |text: &[u8]| {
            let mut comments = memchr_iter(b'/', text).map(|at| &text[at..]).filter(|rest| rest.starts_with(b"//"));
            comments.next().is_some_and(|rest| {
                ["RUN:", "CHECK", "expected-"].iter().any(|word| memmem::find(rest, word.as_bytes()).is_some())
            })
        };
        let mut pieces = self.0.list.iter().map(|(_, piece)| piece).filter(|piece| piece.bytes.len() <= PIECE_BYTES);
        pieces.any(|piece| *piece.has_test_comments.get_or_init(|| search(&piece.bytes)))
    }

    /// How many more `{` there are than `}`, outside strings and comments.
    pub(crate) fn unclosed_braces(&self) -> i64 {
        self.0.list.iter().map(|(_, piece)| piece.unclosed_braces()).sum()
    }
}

fn brace_balance(mut text: &[u8]) -> i64 {
    let mut balance = 0;
    while let [byte, rest @ ..] = text {
        let skipped = match (byte, rest) {
            (b'"', _) => crate::lexer::string_length(text).0,
            (b'/', [b'/', ..]) => memchr(b'\n', text).unwrap_or(text.len()),
            _ => 1,
        };
        balance += i64::from(*byte == b'{') - i64::from(*byte == b'}');
        text = &text[skipped..];
    }
    balance
}

impl PartialEq for Source {
    fn eq(&self, other: &Source) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.len() == other.len() && self.difference(other).1 == 0)
    }
}

impl Eq for Source {}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Source({} bytes)", self.len())
    }
}

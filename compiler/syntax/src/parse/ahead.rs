//! Parsing a long block on several cores.
//!
//! Other threads guess that the lines further on which are indented like the current op start its siblings, and parse
//! them. The parser takes their ops as it takes those that an edit left alone: only where it would have read the same.
//! So a wrong guess costs time, and nothing else.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};

use rilm_ir::limits::{STACK_BYTES, thread_pool};
use rilm_ir::{Module, OpDef, Span};

use super::reuse::{Offer, reserve};
use super::{Caches, Parser};
use crate::tables::{Surroundings, Tables};
use crate::{Options, Registry, Source, TokenKind};

/// A block is long once this much of it has been read.
const LONG_BYTES: u32 = 32 << 10;
/// What one thread reads at a time.
const SHARE_BYTES: u32 = 64 << 10;
/// With more readers than this, taking their ops is all that the parser has time for.
const MOST_READERS_BESIDE_OWN_SHARE: usize = 3;
const MOST_READERS: usize = 7;

/// All that another thread needs to read the ops of the block.
struct Context {
    registry: &'static Registry,
    source: Source,
    options: Options,
    aliases: Tables,
    surroundings: Surroundings,
    owners: Vec<&'static OpDef>,
    indent: u16,
}

/// A thread that reads the shares that it is sent, until this is dropped.
struct Reader {
    shares: mpsc::Sender<Span>,
    offers: mpsc::Receiver<Offer>,
}

pub(super) struct Ahead {
    /// The parser calls [`Parser::read_ahead`] at the first op from here on.
    pub due_at: u32,
    readers: Vec<Reader>,
    /// Each with its reader.
    shares: VecDeque<(Span, usize)>,
    planned_until: u32,
    /// Since the readers started: the bytes that were offered, and the count of skipped bytes at that time.
    offered: u32,
    skipped_before: u32,
}

impl Ahead {
    pub(super) fn never() -> Ahead {
        Ahead::from(u32::MAX)
    }

    /// A thread of the pool shares the cores with others already.
    pub(super) fn for_whole(source: &Source) -> Ahead {
        let is_worthwhile = source.len() > 8 * SHARE_BYTES
            && thread_pool().current_thread_index().is_none()
            && thread_pool().current_num_threads() > 1;
        if is_worthwhile { Ahead::from(0) } else { Ahead::never() }
    }

    fn from(due_at: u32) -> Ahead {
        Ahead { due_at, readers: Vec::new(), shares: VecDeque::new(), planned_until: 0, offered: 0, skipped_before: 0 }
    }

    /// Keeps the readers two shares ahead.
    fn plan(&mut self, end: u32) {
        let turns = self.readers.len() + usize::from(self.readers.len() <= MOST_READERS_BESIDE_OWN_SHARE);
        while self.shares.len() < 2 * self.readers.len() && self.planned_until < end {
            let share = Span::new(self.planned_until, self.planned_until + SHARE_BYTES);
            let turn = (share.start / SHARE_BYTES) as usize % turns;
            if self.readers.get(turn).is_some_and(|reader| reader.shares.send(share).is_ok()) {
                self.shares.push_back((share, turn));
            }
            self.planned_until = share.end;
        }
        self.due_at = self.shares.front().map_or(u32::MAX, |(share, _)| share.start);
    }
}

impl Context {
    fn start_reader(self: Arc<Self>) -> Option<Reader> {
        let ((shares, wanted), (found, offers)) = (mpsc::channel(), mpsc::channel());
        let read_all = move || {
            let mut caches = Caches::default();
            _ = wanted.iter().try_for_each(|share| found.send(self.read(share, &mut caches)).ok());
        };
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(read_all).ok().map(|_| Reader { shares, offers })
    }

    /// The ops that start in the span.
    fn read<'s>(&'s self, share: Span, caches: &mut Caches<'s>) -> Offer {
        let (mut module, mut tables) = (Module::new(self.registry), Tables::default());
        reserve(&mut module, &mut tables, share.len() as usize);
        let mut p = Parser::new(self.registry, &self.source, self.options, module, tables);
        (p.known, p.surroundings, p.owners) = (Some(&self.aliases), self.surroundings, self.owners.clone());
        p.caches = Caches { named_results: Default::default(), ..std::mem::take(caches) };
        let (block, mut from) = (p.module.create_block(&[]), share.start);
        while let Some(start) = self.next_op(from, share.end) {
            p.seek(start - u32::from(self.indent));
            while p.token.start < share.end && p.token.indent == Some(self.indent) && starts_op(p.token.kind) {
                if p.op(block).is_err() {
                    break;
                }
            }
            from = p.token.start.max(start + 1);
        }
        *caches = std::mem::take(&mut p.caches);
        Offer::of(p, block)
    }

    /// The start of the first line within these bounds that may be an op of the block.
    fn next_op(&self, from: u32, until: u32) -> Option<u32> {
        let pieces = (self.source.piece_at(from)..).map_while(|index| self.source.piece(index));
        let mut lines = pieces.take_while(|(base, _)| *base < until).flat_map(|(base, text)| {
            // A longer piece is a single line.
            let ends = memchr::memchr_iter(b'\n', &text[..text.len().min(crate::source::PIECE_BYTES)]);
            std::iter::once(0).chain(ends.map(|end| end + 1)).map(move |start| (base + start as u32, &text[start..]))
        });
        lines.find_map(|(line, text)| {
            let (blank, rest) = text.split_at_checked(self.indent.into())?;
            let may_be_op = matches!(rest.first()?, b'%' | b'"' | b'a'..=b'z' | b'A'..=b'Z');
            Some(line + u32::from(self.indent)).filter(|start| {
                may_be_op && (from..until).contains(start) && blank.iter().all(|byte| b" \t".contains(byte))
            })
        })
    }
}

fn starts_op(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Percent | TokenKind::Word | TokenKind::String)
}

impl Parser<'_> {
    /// Takes what other threads have read from the next op on, and sets them to read further.
    #[cold]
    pub(super) fn read_ahead(&mut self) {
        let start = self.token.start;
        if self.ahead.readers.is_empty() {
            return self.start_reading_ahead();
        }
        if self.ahead.offered / 2 > self.reusable.bytes_skipped - self.ahead.skipped_before + SHARE_BYTES {
            // The guesses are wrong, because the block has ended or is full of branches.
            self.ahead = Ahead::from(start.saturating_mul(3));
            return;
        }
        while let Some((share, reader)) = self.ahead.shares.pop_front_if(|(share, _)| share.start <= start) {
            self.ahead.planned_until = self.ahead.planned_until.max(start.next_multiple_of(SHARE_BYTES));
            self.ahead.plan(self.source.len());
            if let Some(offer) = self.ahead.readers[reader].offers.recv().ok().filter(|_| start < share.end) {
                self.ahead.offered += offer.bytes_read;
                self.accept(offer);
            }
        }
    }

    fn start_reading_ahead(&mut self) {
        let start = self.token.start;
        let Some(indent) = self.token.indent.filter(|_| start - self.op_start > LONG_BYTES) else { return };
        let context = Arc::new(Context {
            registry: self.registry,
            source: self.source.clone(),
            options: self.options,
            aliases: self.tables.with_aliases_alone(),
            surroundings: self.surroundings,
            owners: self.owners.clone(),
            indent,
        });
        self.tables.aliases.vouch_for_all();
        self.ahead.planned_until = (start + 1).next_multiple_of(SHARE_BYTES);
        self.ahead.skipped_before = self.reusable.bytes_skipped;
        let count = (thread_pool().current_num_threads() - 1).min(MOST_READERS);
        self.ahead.readers = (0..count).map_while(|_| context.clone().start_reader()).collect();
        self.ahead.plan(self.source.len());
    }
}

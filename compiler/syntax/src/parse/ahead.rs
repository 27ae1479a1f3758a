//! Parsing a long block on several cores.
//!
//! Other threads guess that the lines further on which are indented like the current op start its siblings, and parse
//! them. The parser takes their ops as it takes those that an edit left alone: only where it would have read the same.
//! So a wrong guess costs time, and nothing else.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};

use rilm_ir::limits::thread_pool;
use rilm_ir::{Module, OpDef, Span};

use super::Parser;
use super::reuse::{Offer, reserve};
use crate::tables::{Surroundings, Tables};
use crate::{Options, Registry, Source, TokenKind};

/// A block is long once this much of it has been read.
const LONG_BYTES: u32 = 32 << 10;
/// What one thread reads at a time.
const SHARE_BYTES: u32 = 64 << 10;
/// With more threads than this, taking their ops is all that the parser has time for.
const MOST_THREADS_BESIDE_OWN_SHARE: usize = 4;
const MOST_THREADS: usize = 8;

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

pub(super) struct Ahead {
    /// The parser calls [`Parser::read_ahead`] at the first op from here on.
    pub due_at: u32,
    context: Option<Arc<Context>>,
    shares: VecDeque<(Span, mpsc::Receiver<Offer>)>,
    planned_until: u32,
    /// Since the context was made: the bytes that were offered, and the count of skipped bytes at that time.
    offered: u32,
    skipped_before: u32,
}

impl Ahead {
    pub(super) fn never() -> Ahead {
        Ahead::from(u32::MAX)
    }

    /// A thread of the pool must not wait for another, and has company already.
    pub(super) fn for_whole(source: &Source) -> Ahead {
        let is_worthwhile = source.len() > 8 * SHARE_BYTES
            && thread_pool().current_thread_index().is_none()
            && thread_pool().current_num_threads() > 1;
        if is_worthwhile { Ahead::from(0) } else { Ahead::never() }
    }

    fn from(due_at: u32) -> Ahead {
        Ahead { due_at, context: None, shares: VecDeque::new(), planned_until: 0, offered: 0, skipped_before: 0 }
    }

    /// Keeps the other threads two shares ahead.
    fn plan(&mut self, context: &Arc<Context>) {
        let threads = thread_pool().current_num_threads().min(MOST_THREADS);
        while self.shares.len() < 2 * (threads - 1) && self.planned_until < context.source.len() {
            let share = Span::new(self.planned_until, self.planned_until + SHARE_BYTES);
            self.planned_until = share.end;
            let is_own = threads <= MOST_THREADS_BESIDE_OWN_SHARE
                && ((share.start / SHARE_BYTES) as usize).is_multiple_of(threads);
            if !is_own {
                let (context, (sender, receiver)) = (context.clone(), mpsc::channel());
                thread_pool().spawn(move || _ = sender.send(context.read(share)));
                self.shares.push_back((share, receiver));
            }
        }
        self.due_at = self.shares.front().map_or(u32::MAX, |(share, _)| share.start);
    }
}

impl Context {
    /// The ops that start in the span.
    fn read(&self, share: Span) -> Offer {
        let (mut module, mut tables) = (Module::new(self.registry), Tables::default());
        reserve(&mut module, &mut tables, share.len() as usize);
        let mut p = Parser::new(self.registry, &self.source, self.options, module, tables);
        (p.known, p.surroundings, p.owners) = (Some(&self.aliases), self.surroundings, self.owners.clone());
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
        let Some(context) = self.ahead.context.clone() else { return self.start_reading_ahead() };
        if self.ahead.offered / 2 > self.reusable.bytes_skipped - self.ahead.skipped_before + SHARE_BYTES {
            // The guesses are wrong, because the block has ended or is full of branches.
            self.ahead = Ahead::from(start.saturating_mul(3));
            return;
        }
        while let Some((share, result)) = self.ahead.shares.pop_front_if(|(share, _)| share.start <= start) {
            self.ahead.planned_until = self.ahead.planned_until.max(start.next_multiple_of(SHARE_BYTES));
            self.ahead.plan(&context);
            if start < share.end
                && let Ok(offer) = result.recv()
            {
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
        self.ahead.plan(&context);
        self.ahead.context = Some(context);
    }
}

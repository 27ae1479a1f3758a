//! Keeping the ops that an edit did not touch.
//!
//! After an edit the parser runs from the top as ever. Where it is about to read an op whose text and surroundings are
//! what they were, it moves the old op into the new tree and skips its text.

use rilm_ir::{BlockId, Module, Op, OpId, Span};

use super::Parser;
use crate::Notice;
use crate::tables::{OpRecord, Surroundings, Tables};

#[derive(Default)]
pub(crate) struct Reusable {
    /// The outermost untouched ops, last first.
    ops: Vec<OpId>,
    /// Those that the parser went past.
    missed: Vec<OpId>,
    notices: Vec<Notice>,
    pub(super) bytes_skipped: u32,
}

/// Ops that another parser has read further on in the text.
pub(super) struct Offer {
    module: Module,
    tables: Tables,
    ops: Vec<OpId>,
    notices: Vec<Notice>,
    pub bytes_read: u32,
}

impl Offer {
    pub(super) fn of(parser: Parser<'_>, block: BlockId) -> Offer {
        let Parser { mut module, tables, notices, .. } = parser;
        let (mut ops, mut lost) = (Vec::new(), Vec::new());
        module.block(block).ops().for_each(|op| sort(op, &tables, Span::default(), &mut ops, &mut lost));
        let bytes_read = module.block(block).ops().map(|op| op.place().whole.len()).sum();
        lost.into_iter().for_each(|op| module.abandon(op));
        Offer { module, tables, ops, notices, bytes_read }
    }
}

/// Makes room for the ops that this much text is likely to hold.
pub(crate) fn reserve(module: &mut Module, tables: &mut Tables, bytes: usize) {
    const LEAST_BYTES_AN_OP: usize = 40;
    module.reserve(bytes / LEAST_BYTES_AN_OP);
    tables.reserve(bytes / LEAST_BYTES_AN_OP);
}

/// Finds the outermost ops that can be used again once `replaced` is gone, and those around them that cannot.
fn sort(op: Op<'_>, tables: &Tables, replaced: Span, kept: &mut Vec<OpId>, lost: &mut Vec<OpId>) {
    let (start, seen) = (op.place().whole.start, tables.op(op.id()).seen_bytes);
    if seen > 0 && (start + seen <= replaced.start || start >= replaced.end) {
        kept.push(op.id());
    } else {
        lost.push(op.id());
        op.children().for_each(|child| sort(child, tables, replaced, kept, lost));
    }
}

impl Reusable {
    /// Takes apart the old tree, in which `new_length` bytes now stand for `replaced`. What is kept gets its new place.
    pub(crate) fn salvage(
        module: &mut Module,
        tables: &mut Tables,
        mut notices: Vec<Notice>,
        replaced: Span,
        new_length: u32,
    ) -> Reusable {
        let (mut ops, mut lost) = (Vec::new(), Vec::new());
        sort(module.root(), tables, replaced, &mut ops, &mut lost);
        module.forget_indexes();
        lost.into_iter().for_each(|op| module.abandon(op));
        let delta = new_length.wrapping_sub(replaced.len());
        module.shift_places(replaced.end, delta);
        ops.sort_by_key(|&op| std::cmp::Reverse(module.op(op).place().whole.start));
        notices.retain(|notice| notice.span.start < replaced.start || notice.span.start >= replaced.end);
        for notice in notices.iter_mut().filter(|notice| notice.span.start >= replaced.end) {
            notice.span = notice.span.shifted(delta);
        }
        notices.sort_by_key(|notice| notice.span.start);
        tables.aliases.rewind(replaced, delta);
        Reusable { ops, notices, ..Reusable::default() }
    }

    /// Erases the old ops that found no place.
    pub(super) fn discard(&mut self, module: &mut Module) {
        let unplaced = self.ops.drain(..).chain(self.missed.drain(..));
        unplaced
            .flat_map(|op| module.op(op).descendants())
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|op| module.abandon(op));
    }
}

impl Parser<'_> {
    /// How many bytes from `start` the parser has looked at. The lexer tells where a token ends by at most three more.
    pub(super) fn seen_since(&self, start: u32) -> u32 {
        self.looked_until.get().max(self.token.end()) + 3 - start
    }

    /// Lets the offer take the place of any earlier one.
    pub(super) fn accept(&mut self, offer: Offer) {
        let shift = self.module.absorb(offer.module);
        self.tables.absorb(offer.tables, shift);
        let Reusable { ops, missed, notices, .. } = &mut self.reusable;
        missed.append(ops);
        ops.extend(offer.ops.into_iter().map(|op| shift.op(op)));
        ops.sort_by_key(|&op| std::cmp::Reverse(self.module.op(op).place().whole.start));
        *notices = offer.notices;
        notices.sort_by_key(|notice| notice.span.start);
    }

    /// Skips the definitions of aliases that are next, as far as they are untouched.
    pub(super) fn reuse_aliases(&mut self) -> bool {
        let Some(end) = self.tables.aliases.keep_run(self.token.start) else { return false };
        self.reusable.bytes_skipped += end - self.token.start;
        self.seek(end);
        true
    }

    /// Appends the old op that starts at the next token, if it would be read the same again, and with it those that
    /// still follow it directly.
    #[inline]
    pub(super) fn reuse(&mut self, block: BlockId, surroundings: Surroundings) -> bool {
        let start = self.token.start;
        let Some((mut whole, mut record)) = self.take_reusable(block, start, |old| old == surroundings) else {
            return false;
        };
        let is_sibling = |old: Surroundings| {
            old == Surroundings { indent: old.indent, ..surroundings } && old.indent >= surroundings.indent
        };
        // An op that stands further out has to be checked for a missing brace before it.
        let continues = surroundings.depth == 0 || surroundings.indent > self.surroundings.indent.map(|own| own + 1);
        while continues && let Some(next) = self.take_reusable(block, whole.start + record.next_token, is_sibling) {
            (whole, record) = next;
        }
        let notices =
            &self.reusable.notices[self.reusable.notices.partition_point(|notice| notice.span.start < start)..];
        self.notices.extend(notices.iter().take_while(|notice| notice.span.start < whole.end).cloned());
        self.reusable.bytes_skipped += whole.end - start;
        self.seek(whole.end);
        true
    }

    #[inline]
    fn take_reusable(
        &mut self,
        block: BlockId,
        start: u32,
        fits: impl Fn(Surroundings) -> bool,
    ) -> Option<(Span, OpRecord)> {
        let module = &self.module;
        let start_of = |op: OpId| module.op(op).place().whole.start;
        while let Some(passed) = self.reusable.ops.pop_if(|op| start_of(*op) < start) {
            self.reusable.missed.push(passed);
        }
        let op = self.reusable.ops.last().copied().filter(|&op| start_of(op) == start)?;
        let record = self.tables.op(op);
        if !fits(record.surroundings) || record.aliases_before as usize > self.tables.aliases.same_count() {
            return None;
        }
        self.reusable.ops.pop();
        self.module.adopt(block, op);
        self.looked_at(start + record.seen_bytes);
        Some((self.module.op(op).place().whole, record))
    }
}

//! How far a verifier looked beyond its op.
//!
//! Every step outward or sideways in the IR widens a span kept per thread. A verdict that stayed within some op's text
//! holds for as long as that text is unchanged, so no verifier has to declare what it depends on.

use std::cell::Cell;

use crate::{Damage, Op, OpKind, Result, Span, Verdict};

#[derive(Clone, Copy)]
pub(crate) struct Reach {
    pub span: Span,
    /// It met an op that is broken or opaque, so its complaint may be false.
    pub met_broken_op: bool,
}

pub(crate) const EVERYWHERE: Span = Span::new(0, u32::MAX);

thread_local! {
    static REACH: Cell<Reach> = const { Cell::new(Reach { span: EVERYWHERE, met_broken_op: false }) };
    static MOVED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `check` on `op`, and tells what it looked at.
pub(crate) fn measure<T>(op: Op<'_>, check: impl FnOnce() -> T) -> (T, Reach) {
    REACH.set(Reach { span: op.place().whole, met_broken_op: false });
    (check(), REACH.get())
}

/// [`measure`] amid another check, whose own reach stays as it was.
pub(crate) fn measure_apart<T>(op: Op<'_>, work: impl FnOnce() -> T) -> (T, Reach) {
    let outer = REACH.get();
    let measured = measure(op, work);
    REACH.set(outer);
    measured
}

/// Runs `check`, and tells whether it looked at nothing but its op: neither outward nor into a region.
#[inline]
pub(crate) fn stays_put(check: impl FnOnce() -> Verdict) -> Result<bool> {
    // One check may run inside another.
    let earlier = MOVED.replace(false);
    check().map(|()| !MOVED.replace(earlier || MOVED.get()))
}

/// Notes a look at more than the op's types and attributes, which still stays within its text.
#[inline]
pub(crate) fn enter() {
    MOVED.set(true);
}

#[inline]
pub(crate) fn visit(op: Op<'_>) -> Op<'_> {
    widen(op.place().whole, op.damage() == Damage::Broken || op.def().kind == OpKind::Opaque);
    op
}

#[inline]
pub(crate) fn widen(span: Span, broken: bool) {
    MOVED.set(true);
    let reach = REACH.get();
    REACH.set(Reach { span: reach.span.hull(span), met_broken_op: reach.met_broken_op || broken });
}

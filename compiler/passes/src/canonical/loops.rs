//! Loops that run at most once, and carried values that do not change or do not matter.

use itertools::Itertools;
use rilm_ir::{Builder, Op, OpId, Value, ValueId};

use super::Rewrite;
use super::branches::{inline_region, terminator};
use crate::carried::{BOUNDS, without_results};

pub(super) fn rewrite(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = Some(b.module.op(id)).filter(|op| op.is("scf.for"))?;
    let inits = op.operands().slice(BOUNDS..);
    match trip_count(op) {
        Some(0) => Some(Rewrite::Replace(inits.ids().to_vec())),
        Some(1) => {
            let arguments = [&[op.operand(0).id()], inits.ids()].concat();
            inline_region(b, op.region(0).id(), &arguments)
        }
        Some(_) if let Some(yielded) = yields_only(op) => Some(Rewrite::Replace(yielded)),
        _ => drop_carried(b, id),
    }
}

/// What a body yields that does nothing else, if all of it comes from outside.
fn yields_only(op: Op<'_>) -> Option<Vec<ValueId>> {
    let end = terminator(op.region(0)).filter(|end| end.prev().is_none())?;
    end.operands().iter().all(|value| !op.region(0).defines(value)).then(|| end.operands().ids().to_vec())
}

fn trip_count(op: Op<'_>) -> Option<u128> {
    if op.operand(0) == op.operand(1) {
        return Some(0);
    }
    let bound = |operand: usize| {
        let value = op
            .operand(operand)
            .constant()
            .filter(|_| op.operand(0).ty().scalar_width().is_some_and(|width| (2..=64).contains(&width)))?;
        if op.attr("unsignedCmp").is_some() {
            value.as_bits().map(|bits| bits as i128)
        } else {
            value.as_int().map(i128::from)
        }
    };
    let length = (bound(1)? - bound(0)?).max(0) as u128;
    if length == 0 { Some(0) } else { Some(length.div_ceil(bound(2).filter(|&step| step > 0)? as u128)) }
}

fn drop_carried(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let (body, end, inits) = (op.body()?, terminator(op.region(0))?, op.operands().slice(BOUNDS..));
    let matters = |at: usize, init: Value<'_>| {
        let (carried, yielded) = (body.arg(at + 1), end.operand(at));
        let is_steady = yielded.id() == carried.id() || yielded.id() == init.id();
        let is_ignored = carried.is_unused() && op.result(at).is_unused();
        !is_steady && !is_ignored
    };
    let known = inits.iter().enumerate().map(|(at, init)| (!matters(at, init)).then_some(init.id())).collect_vec();
    known.iter().any(Option::is_some).then(|| Rewrite::Replace(without_results(b, id, &known)))
}

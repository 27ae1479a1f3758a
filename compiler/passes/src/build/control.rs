//! Loops and branches.

use rilm_ir::{Attr, Builder, RegionId, Type, ValueId};

use super::{Index, index};
use crate::rewrite::results;

/// A region of one block that ends by yielding what `fill` returns.
fn yielding(
    b: &mut Builder<'_>,
    types: &[Type],
    fill: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> Vec<ValueId>,
) -> RegionId {
    b.body(types, |b, arguments| {
        let values = fill(b, arguments);
        b.op("scf.yield").operands(&values).insert();
    })
}

/// An `scf.for` over `[start, end, step]`. `body` gets the index and the carried values, and returns their next ones.
pub(crate) fn for_loop(
    b: &mut Builder<'_>,
    range: [Index; 3],
    inits: &[ValueId],
    body: impl FnOnce(&mut Builder<'_>, ValueId, &[ValueId]) -> Vec<ValueId>,
) -> Vec<ValueId> {
    let range = range.map(|bound| index(b, bound));
    let types: Vec<_> = range[..1].iter().chain(inits).map(|&value| b.ty(value)).collect();
    let region = yielding(b, &types, |b, arguments| body(b, arguments[0], &arguments[1..]));
    let op = b.op("scf.for").operands(&range).operands(inits).results(&types[1..]).region(region).insert();
    results(b.module, op)
}

type NestBody<'a> = dyn FnMut(&mut Builder<'_>, &[ValueId], &[ValueId]) -> Vec<ValueId> + 'a;

/// One [`for_loop`] a range, the first outermost. `body` is called once, with all the indices.
pub(crate) fn loop_nest(
    b: &mut Builder<'_>,
    ranges: &[[Index; 3]],
    inits: &[ValueId],
    mut body: impl FnMut(&mut Builder<'_>, &[ValueId], &[ValueId]) -> Vec<ValueId>,
) -> Vec<ValueId> {
    fn nest(
        b: &mut Builder<'_>,
        ranges: &[[Index; 3]],
        outer: &[ValueId],
        carried: &[ValueId],
        body: &mut NestBody<'_>,
    ) -> Vec<ValueId> {
        let Some((&range, inner)) = ranges.split_first() else { return body(b, outer, carried) };
        for_loop(b, range, carried, |b, index, carried| nest(b, inner, &[outer, &[index]].concat(), carried, body))
    }
    nest(b, ranges, &[], inits, &mut body)
}

/// An `scf.if` with results of these types.
pub(crate) fn if_else(
    b: &mut Builder<'_>,
    condition: ValueId,
    types: &[Type],
    then: impl FnOnce(&mut Builder<'_>) -> Vec<ValueId>,
    otherwise: impl FnOnce(&mut Builder<'_>) -> Vec<ValueId>,
) -> Vec<ValueId> {
    let (then, otherwise) = (yielding(b, &[], |b, _| then(b)), yielding(b, &[], |b, _| otherwise(b)));
    let op = b.op("scf.if").operand(condition).results(types).region(then).region(otherwise).insert();
    results(b.module, op)
}

pub(crate) fn if_then(b: &mut Builder<'_>, condition: ValueId, then: impl FnOnce(&mut Builder<'_>)) {
    let then = yielding(b, &[], |b, _| {
        then(b);
        Vec::new()
    });
    let otherwise = b.module.create_region();
    b.op("scf.if").operand(condition).region(then).region(otherwise).insert();
}

/// Stops the program with the message unless the condition holds.
pub(crate) fn assert(b: &mut Builder<'_>, condition: ValueId, message: &str) {
    b.op("cf.assert").operand(condition).attr("msg", Attr::string(message)).insert();
}

//! `arith.remf` by long division, which is exact. A GPU's own is `x - y * trunc(x / y)`.

use rilm_ir::{Attr, Builder, Type, ValueId};

use crate::build::{binary, cmpf, float, select, unary};

pub(super) fn remainder(b: &mut Builder<'_>, x: ValueId, y: ValueId) -> ValueId {
    let ty = b.ty(x);
    if let (true, &[lanes]) = (ty.is_vector(), ty.shape()) {
        let lane = |lane| {
            let position = Attr::i64_array([lane]);
            let [x, y] = [x, y].map(|it| {
                b.op("vector.extract").operand(it).attr("static_position", position.clone()).value(ty.element())
            });
            remainder(b, x, y)
        };
        let lanes: Vec<_> = (0..lanes).map(lane).collect();
        return b.value("vector.from_elements", &lanes, ty);
    }
    if ty.width().is_some_and(|width| width < 32) {
        let [x, y] = [x, y].map(|it| b.value("arith.extf", &[it], Type::f32()));
        let wide = remainder(b, x, y);
        return b.value("arith.truncf", &[wide], ty);
    }
    let [zero, one, two, half, infinity, nan] =
        [0.0, 1.0, 2.0, 0.5, f64::INFINITY, f64::NAN].map(|it| float(b, it, ty));
    let [size, divisor] = [x, y].map(|it| unary(b, "math.absf", it));
    let (is_finite, divides) = (cmpf(b, "olt", size, infinity), cmpf(b, "ogt", divisor, zero));
    let is_defined = binary(b, "arith.andi", is_finite, divides);
    let (size, divisor) = (select(b, is_defined, size, zero), select(b, is_defined, divisor, one));
    let can_double = |b: &mut Builder<'_>, it: &[ValueId]| {
        let doubled = binary(b, "arith.mulf", it[0], two);
        cmpf(b, "ole", doubled, size)
    };
    let top = repeat(b, &[divisor], can_double, |b, it| vec![binary(b, "arith.mulf", it[0], two)])[0];
    let subtract = |b: &mut Builder<'_>, it: &[ValueId]| {
        let (fits, less) = (cmpf(b, "oge", it[0], it[1]), binary(b, "arith.subf", it[0], it[1]));
        vec![select(b, fits, less, it[0]), binary(b, "arith.mulf", it[1], half)]
    };
    let rest = repeat(b, &[size, top], |b, it| cmpf(b, "oge", it[0], divisor), subtract)[0];
    let signed = binary(b, "math.copysign", rest, x);
    select(b, is_defined, signed, nan)
}

/// An `scf.while` that passes on all that it carries.
fn repeat(
    b: &mut Builder<'_>,
    starts: &[ValueId],
    goes_on: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> ValueId,
    step: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> Vec<ValueId>,
) -> Vec<ValueId> {
    let types: Vec<_> = starts.iter().map(|&start| b.ty(start)).collect();
    let before = b.body(&types, |b, carried| {
        let condition = goes_on(b, carried);
        b.op("scf.condition").operand(condition).operands(carried).insert();
    });
    let after = b.body(&types, |b, carried| {
        let nexts = step(b, carried);
        b.op("scf.yield").operands(&nexts).insert();
    });
    let op = b.op("scf.while").operands(starts).results(&types).region(before).region(after).insert();
    crate::rewrite::results(b.module, op)
}

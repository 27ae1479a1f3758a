//! `tosa.fft2d` and `tosa.rfft2d`, as one plain transform along each axis.

use std::f64::consts::TAU;

use rilm_ir::{AffineMap, Builder, Type, ValueId};

use super::Site;
use super::numbers::convert;
use crate::build::{self, Index, binary};
use crate::rewrite::results;

pub(super) fn lower(b: &mut Builder<'_>, site: &Site<'_>) -> Vec<ValueId> {
    let (real, turn) = (site.operands[0], if site.int(b, "inverse") != 0 { TAU } else { -TAU });
    let (mut sizes, zero) = (build::dims(b, real), build::zero(b, site.element()));
    let imaginary = site.operands.get(1).copied().unwrap_or_else(|| build::fill(b, &sizes, zero));
    if site.name == "rfft2d" {
        let half = build::div(b, sizes[2], 2);
        sizes[2] = build::add(b, half, 1);
    }
    [2, 1].into_iter().fold(vec![real, imaginary], |parts, axis| transform(b, &parts, &sizes, axis, turn))
}

/// The loops are those of the result and then the position along the axis.
fn transform(b: &mut Builder<'_>, parts: &[ValueId], sizes: &[Index], axis: usize, turn: f64) -> Vec<ValueId> {
    let (element, length) = (b.ty(parts[0]).element(), build::dim(b, parts[0], axis));
    let roots = ["math.cos", "math.sin"].map(|function| roots_of_unity(b, length, turn, function, element));
    let read = AffineMap::projection(4, (0..3).map(|dim| if dim == axis { 3 } else { dim }));
    let zero = build::zero(b, element);
    let outputs = [(); 2].map(|()| (build::fill(b, sizes, zero), AffineMap::projection(4, 0..3)));
    let inputs = [(parts[0], read.clone()), (parts[1], read)];
    let op = build::generic(b, &inputs, &outputs, &[false, false, false, true], |b, x| {
        let [frequency, position] = [axis, 3].map(|dim| build::loop_index(b, dim));
        let phase = build::mul(b, frequency, position);
        let phase = build::rem(b, phase, length);
        let phase = build::index(b, phase);
        let [cosine, sine] = roots.map(|table| build::load(b, table, &[phase]));
        let parts = [("arith.subf", [cosine, sine], x[2]), ("arith.addf", [sine, cosine], x[3])];
        let add_term = |(combine, factors, so_far): (&str, [ValueId; 2], ValueId)| {
            let [first, second] = [0, 1].map(|part| binary(b, "arith.mulf", x[part], factors[part]));
            let term = binary(b, combine, first, second);
            binary(b, "arith.addf", so_far, term)
        };
        parts.map(add_term).to_vec()
    });
    results(b.module, op)
}

/// `function(turn * k / length)` for each `k`.
fn roots_of_unity(b: &mut Builder<'_>, length: Index, turn: f64, function: &str, element: Type) -> ValueId {
    build::tabulate(b, &[length], element, &[], |b, _| {
        let [k, length] = [build::loop_index(b, 0), build::index(b, length)].map(|index| {
            let number = build::index_cast(b, index, Type::i32());
            convert(b, number, Type::i32(), element)
        });
        let (fraction, turn) = (binary(b, "arith.divf", k, length), build::float(b, turn, element));
        let angle = binary(b, "arith.mulf", fraction, turn);
        build::unary(b, function, angle)
    })
}

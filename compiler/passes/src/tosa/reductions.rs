//! Reductions along one axis, and `tosa.matmul`.

use rilm_ir::{AffineMap, Builder, Type, ValueId};

use super::Site;
use super::broadcast::elementwise;
use super::numbers::{self, ADD, MUL, by_kind, convert, extreme_op, extreme_start, signless, sole_element};
use crate::build::{self, Index};
use crate::linalg::Access;

pub(super) fn lower(b: &mut Builder<'_>, site: &Site<'_>) -> Option<ValueId> {
    match site.name.strip_prefix("reduce_") {
        Some(_) if b.ty(site.operands[0]).rank() == 0 => Some(site.operands[0]),
        Some("all" | "any") if site.element().is_float() => None,
        Some(kind) => Some(reduce(b, site, kind)),
        None if site.name == "argmax" => Some(argmax(b, site)),
        None => (site.name == "matmul").then(|| matmul(b, site)),
    }
}

/// The accumulated tensor with the op's element type.
pub(super) fn finished(b: &mut Builder<'_>, site: &Site<'_>, accumulated: ValueId) -> ValueId {
    let (from, to) = (b.ty(accumulated).element(), site.element());
    if from == to { accumulated } else { elementwise(b, site, &[accumulated], |b, x| convert(b, x[0], from, to)) }
}

/// Short floats are summed in `f32`, where small terms still count.
fn sum_type(element: Type) -> Type {
    if element.is_float() && element.width() < Some(32) { Type::f32() } else { build::signless(element) }
}

/// The input with its map, and the sizes and the map of what is left without the axis.
fn along_axis(b: &mut Builder<'_>, site: &Site<'_>) -> (Access, Vec<Index>, AffineMap) {
    let (input, axis) = (site.operands[0], site.int(b, "axis") as usize);
    let rank = b.ty(input).rank();
    let kept = (0..rank).filter(|&dim| dim != axis);
    let sizes = kept.clone().map(|dim| build::dim(b, input, dim)).collect();
    ((input, AffineMap::identity(rank)), sizes, AffineMap::projection(rank, kept))
}

fn reduce(b: &mut Builder<'_>, site: &Site<'_>, kind: &str) -> ValueId {
    let (input, mut sizes, map) = along_axis(b, site);
    let (element, ignores_nan) = (b.ty(input.0).element(), site.ignores_nan(b));
    let (by_kind, wide) = (usize::from(!element.is_float()), sum_type(element));
    let (combine, start) = match kind {
        "sum" => (ADD[by_kind], build::zero(b, wide)),
        "product" if element.is_float() => (MUL[0], build::float(b, 1.0, wide)),
        "product" => (MUL[1], build::int(b, 1, wide)),
        "all" => ("arith.andi", build::int(b, -1, wide)),
        "any" => ("arith.ori", build::zero(b, wide)),
        _ => (extreme_op(element, kind == "max", ignores_nan), extreme_start(b, element, kind == "max", ignores_nan)),
    };
    let init = build::fill(b, &sizes, start);
    let reduced = build::accumulate(b, &[input], (init, map), |b, x| {
        let term = signless(b, x[0]);
        let term = convert(b, term, element, b.ty(start));
        build::binary(b, combine, term, x[1])
    });
    sizes.insert(site.int(b, "axis") as usize, 1.into());
    let reduced = finished(b, site, reduced);
    build::reshape(b, reduced, &sizes)
}

/// The first greatest element wins. Unless NaNs are ignored, the first of those does.
fn argmax(b: &mut Builder<'_>, site: &Site<'_>) -> ValueId {
    let (input, sizes, map) = along_axis(b, site);
    let (element, axis) = (b.ty(input.0).element(), site.int(b, "axis") as usize);
    let starts = [extreme_start(b, element, true, false), build::zero(b, build::signless(site.element()))];
    let outputs = starts.map(|start| (build::fill(b, &sizes, start), map.clone()));
    let reductions: Vec<_> = (0..map.dims).map(|dim| dim == axis).collect();
    let op = build::generic(b, &[input], &outputs, &reductions, |b, x| {
        let (candidate, best) = (signless(b, x[0]), x[1]);
        let wins = match element.is_float() {
            false => build::cmpi(b, if element.is_unsigned() { "ugt" } else { "sgt" }, candidate, best),
            true if site.ignores_nan(b) => build::cmpf(b, "ogt", candidate, best),
            true => {
                let (beats, is_open) = (build::cmpf(b, "ugt", candidate, best), build::cmpf(b, "ord", best, best));
                build::binary(b, "arith.andi", beats, is_open)
            }
        };
        let position = build::loop_index(b, axis);
        let position = build::index_cast(b, position, b.ty(x[2]));
        vec![build::select(b, wins, candidate, best), build::select(b, wins, position, x[2])]
    });
    let positions = b.module.op(op).result(1).id();
    finished(b, site, positions)
}

/// Adds the products of two inputs, each less its zero point, to `output`.
pub(super) fn contract(
    b: &mut Builder<'_>,
    inputs: &[Access; 2],
    zero_points: [ValueId; 2],
    output: Access,
) -> ValueId {
    build::accumulate(b, inputs, output, |b, x| {
        let [left, right] = [0, 1].map(|side| numbers::centred(b, x[side], zero_points[side], b.ty(x[2])));
        let product = by_kind(b, MUL, left, right);
        by_kind(b, ADD, x[2], product)
    })
}

fn matmul(b: &mut Builder<'_>, site: &Site<'_>) -> ValueId {
    let (left, right) = (site.operands[0], site.operands[1]);
    let sizes = [build::dim(b, left, 0), build::dim(b, left, 1), build::dim(b, right, 2)];
    let (zero, zero_points) =
        (build::zero(b, sum_type(site.element())), [2, 3].map(|k| sole_element(b, site.operands[k])));
    let inputs = [(left, AffineMap::projection(4, [0, 1, 3])), (right, AffineMap::projection(4, [0, 3, 2]))];
    let output = (build::fill(b, &sizes, zero), AffineMap::projection(4, 0..3));
    let product = contract(b, &inputs, zero_points, output);
    finished(b, site, product)
}

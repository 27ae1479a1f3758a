//! `tosa.resize`.

use rilm_ir::{AffineExpr, Builder, Type, ValueId};

use super::Site;
use super::numbers::{ADD, MUL, SUB, by_kind, convert, signless};
use super::shapes::Shapes;
use crate::build::{self, Index};

/// Along one axis, output position `o` samples the input at `(o * step + offset) / unit`.
struct Axis {
    unit: i64,
    step: i64,
    offset: i64,
    input_size: Index,
}

/// Where a sample lies between two neighbouring input positions.
struct Sample {
    neighbours: [ValueId; 2],
    /// From the first neighbour, in `1 / unit`.
    distance: ValueId,
    unit: i64,
}

impl Axis {
    fn sample(&self, b: &mut Builder<'_>, dim: usize) -> Sample {
        let (scaled, at) = (AffineExpr::Dim(0) * self.step + self.offset, [build::loop_index(b, dim).into()]);
        let (before, last) =
            (build::affine(b, &scaled.clone().floor_div(self.unit), &at, &[]), build::sub(b, self.input_size, 1));
        let neighbours = [0, 1].map(|step| {
            let position = build::add(b, before, step);
            let position = build::max(b, position, 0);
            let position = build::min(b, position, last);
            build::index(b, position)
        });
        let distance = build::affine(b, &(scaled % self.unit), &at, &[]);
        Sample { neighbours, distance: build::index(b, distance), unit: self.unit }
    }
}

impl Sample {
    fn nearest(&self, b: &mut Builder<'_>) -> ValueId {
        let half = build::index(b, (self.unit + 1) / 2);
        let is_past_half = build::cmpi(b, "sge", self.distance, half);
        build::select(b, is_past_half, self.neighbours[1], self.neighbours[0])
    }

    /// The weighted sum of the values at the two neighbours. Integer weights add up to `unit`, and not to one.
    fn blend(&self, b: &mut Builder<'_>, values: [ValueId; 2]) -> ValueId {
        let (ty, distance) = (b.ty(values[0]), build::index_cast(b, self.distance, Type::i32()));
        let mut second = convert(b, distance, Type::i32(), ty);
        let whole = if ty.is_float() {
            let unit = build::float(b, self.unit as f64, ty);
            second = build::binary(b, "arith.divf", second, unit);
            build::float(b, 1.0, ty)
        } else {
            build::int(b, self.unit, ty)
        };
        let first = by_kind(b, SUB, whole, second);
        let (first, second) = (by_kind(b, MUL, values[0], first), by_kind(b, MUL, values[1], second));
        by_kind(b, ADD, first, second)
    }
}

pub(super) fn lower(b: &mut Builder<'_>, site: &Site<'_>, shapes: &Shapes) -> Option<ValueId> {
    let constants =
        |operand: usize| shapes.get(site.operands[operand])?.iter().map(|it| it.as_const()).collect::<Option<Vec<_>>>();
    let (input, scale, offset, border) = (site.operands[0], constants(1)?, constants(2)?, constants(3)?);
    if scale.iter().any(|&factor| factor <= 0) {
        return None;
    }
    let mut sizes = build::dims(b, input);
    let axes = [0, 1].map(|k| Axis {
        unit: scale[2 * k],
        step: scale[2 * k + 1],
        offset: offset[k],
        input_size: sizes[1 + k],
    });
    for (k, axis) in axes.iter().enumerate() {
        let size = ((AffineExpr::Dim(0) - 1) * axis.unit + (border[k] - axis.offset)).floor_div(axis.step) + 1;
        sizes[1 + k] = site.size_or(1 + k, build::affine(b, &size, &[axis.input_size], &[]));
    }
    let (from, to, is_bilinear) = (b.ty(input).element(), site.element(), site.is(b, "mode", "BILINEAR"));
    let wide = if to.is_float() && to.width() < Some(32) { Type::f32() } else { build::signless(to) };
    Some(build::tabulate(b, &sizes, to, &[], |b, _| {
        let ([batch, channel], [row, column]) =
            ([0, 3].map(|dim| build::loop_index(b, dim)), [0, 1].map(|k| axes[k].sample(b, 1 + k)));
        let element = |b: &mut Builder<'_>, y, x| {
            let element = build::load(b, input, &[batch, y, x, channel]);
            let element = signless(b, element);
            convert(b, element, from, wide)
        };
        let value = if is_bilinear {
            let rows = row.neighbours.map(|y| {
                let pair = column.neighbours.map(|x| element(b, y, x));
                column.blend(b, pair)
            });
            row.blend(b, rows)
        } else {
            let (y, x) = (row.nearest(b), column.nearest(b));
            element(b, y, x)
        };
        let value = convert(b, value, wide, to);
        build::with_signedness(b, value, to)
    }))
}

//! Moving lanes between memory and vectors, whatever their offsets.

use std::ops::Range;

use itertools::Itertools;
use rilm_ir::{Attr, Builder, Dense, Type, ValueId};

use crate::build::{self, Index};

/// A load may skip this far from one element to the next, and still be one load.
const WIDEST_GAP: i64 = 4;

/// The fewest ranges that hold all offsets, with no step longer than `gap` inside one.
pub(crate) fn runs(offsets: &[i64], gap: i64) -> Vec<Range<i64>> {
    let singles = offsets.iter().sorted_unstable().map(|&offset| offset..offset + 1);
    singles
        .coalesce(|run, next| if next.end - run.end <= gap { Ok(run.start..next.end) } else { Err((run, next)) })
        .collect()
}

fn length(b: &Builder<'_>, vector: ValueId) -> i64 {
    b.ty(vector).shape()[0]
}

pub(crate) fn broadcast(b: &mut Builder<'_>, scalar: ValueId, width: i64) -> ValueId {
    let ty = Type::vector(&[width], b.ty(scalar));
    match b.module.value(scalar).constant().filter(|value| value.as_bits().is_some()).cloned() {
        Some(value) => build::constant(b, build::splat_attr(value, ty)),
        None => b.value("vector.broadcast", &[scalar], ty),
    }
}

pub(crate) fn constants(b: &mut Builder<'_>, element: Type, values: &[i64]) -> ValueId {
    let ty = Type::vector(&[values.len() as i64], element);
    build::constant(b, Attr::dense(Dense::from_ints(ty, values.iter().copied())))
}

pub(crate) fn shuffle(b: &mut Builder<'_>, x: ValueId, y: ValueId, lanes: impl IntoIterator<Item = i64>) -> ValueId {
    let lanes: Vec<_> = lanes.into_iter().collect();
    if lanes.iter().copied().eq(0..length(b, x)) {
        return x;
    }
    let ty = b.ty(x).with_shape(&[lanes.len() as i64]);
    b.op("vector.shuffle").operands(&[x, y]).attr("mask", Attr::i64_array(lanes)).value(ty)
}

pub(crate) fn reverse(b: &mut Builder<'_>, vector: ValueId) -> ValueId {
    shuffle(b, vector, vector, (0..length(b, vector)).rev())
}

pub(crate) fn concatenate(b: &mut Builder<'_>, vectors: &[ValueId]) -> ValueId {
    if let [vector] = vectors {
        return *vector;
    }
    let (first, second) = vectors.split_at(vectors.len().next_power_of_two() / 2);
    let (x, y) = (concatenate(b, first), concatenate(b, second));
    shuffle(b, x, y, 0..length(b, x) + length(b, y))
}

pub(crate) fn extract(b: &mut Builder<'_>, vector: ValueId, lane: i64) -> ValueId {
    let element = b.ty(vector).element();
    b.op("vector.extract").operand(vector).attr("static_position", Attr::i64_array([lane])).value(element)
}

/// The last element fills the rest of the width.
pub(crate) fn from_elements(b: &mut Builder<'_>, mut elements: Vec<ValueId>, width: i64) -> ValueId {
    let last = *elements.last().expect("a vector has a lane");
    elements.resize(width as usize, last);
    b.value("vector.from_elements", &elements, Type::vector(&[width], b.ty(last)))
}

/// An element of a memref, from which lanes lie at offsets along the last dimension.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub memref: ValueId,
    pub outer: &'a [ValueId],
    pub last: Index,
}

impl Origin<'_> {
    pub(crate) fn flat(memref: ValueId, index: Index) -> Origin<'static> {
        Origin { memref, outer: &[], last: index }
    }

    fn indices(self, b: &mut Builder<'_>, offset: impl Into<Index>) -> Vec<ValueId> {
        let last = build::add(b, self.last, offset);
        [self.outer, &[build::index(b, last)]].concat()
    }

    pub(crate) fn load_scalar(self, b: &mut Builder<'_>, offset: impl Into<Index>) -> ValueId {
        let indices = self.indices(b, offset);
        build::load(b, self.memref, &indices)
    }

    pub(crate) fn store_scalar(self, b: &mut Builder<'_>, offset: impl Into<Index>, value: ValueId) {
        let indices = self.indices(b, offset);
        build::store(b, value, self.memref, &indices);
    }

    /// Asks for the element in the second cache. It need not exist.
    pub(crate) fn prefetch(self, b: &mut Builder<'_>) {
        let indices = self.indices(b, 0);
        let op = b.op("memref.prefetch").operand(self.memref).operands(&indices).attr("isWrite", Attr::bool(false));
        op.attr("localityHint", Attr::i32(2)).attr("isDataCache", Attr::bool(true)).insert();
    }

    /// Lanes that the mask turns off are zero.
    pub(crate) fn load_run(self, b: &mut Builder<'_>, run: Range<i64>, mask: Option<ValueId>) -> ValueId {
        let (indices, ty) =
            (self.indices(b, run.start), Type::vector(&[run.end - run.start], b.ty(self.memref).element()));
        let masking = mask.map(|mask| vec![mask, build::zero(b, ty)]).unwrap_or_default();
        let name = if mask.is_some() { "vector.maskedload" } else { "vector.load" };
        b.op(name).operand(self.memref).operands(&indices).operands(&masking).value(ty)
    }

    pub(crate) fn store_run(self, b: &mut Builder<'_>, start: i64, vector: ValueId, mask: Option<ValueId>) {
        let indices = self.indices(b, start);
        match mask {
            Some(mask) => {
                b.op("vector.maskedstore").operand(self.memref).operands(&indices).operands(&[mask, vector]).insert()
            }
            None => b.op("vector.store").operands(&[vector, self.memref]).operands(&indices).insert(),
        };
    }

    /// The elements at these offsets, with the last repeated to fill the width.
    pub(crate) fn load(self, b: &mut Builder<'_>, offsets: &[i64], width: i64) -> ValueId {
        let runs = runs(offsets, WIDEST_GAP);
        if runs.iter().all(|run| run.end - run.start == 1) {
            let elements = offsets.iter().map(|&offset| self.load_scalar(b, offset)).collect();
            return from_elements(b, elements, width);
        }
        let pieces: Vec<_> = runs.iter().map(|run| self.load_run(b, run.clone(), None)).collect();
        let all = concatenate(b, &pieces);
        let lane_of = |offset: i64| runs.iter().map(|run| offset.clamp(run.start, run.end) - run.start).sum();
        shuffle(b, all, all, (0..width as usize).map(|lane| lane_of(offsets[lane.min(offsets.len() - 1)])))
    }

    /// Stores the first lanes at these offsets.
    pub(crate) fn store(self, b: &mut Builder<'_>, offsets: &[i64], vector: ValueId) {
        let lane_of = |offset| offsets.iter().position(|&other| other == offset).expect("runs have no gaps") as i64;
        for run in runs(offsets, 1) {
            if run.end - run.start == 1 {
                let element = extract(b, vector, lane_of(run.start));
                self.store_scalar(b, run.start, element);
            } else {
                let piece = shuffle(b, vector, vector, run.clone().map(lane_of));
                self.store_run(b, run.start, piece, None);
            }
        }
    }
}

/// Given `n` vectors, transposes each square of `n` lanes of them all.
pub(crate) fn transpose_squares(b: &mut Builder<'_>, mut vectors: Vec<ValueId>) -> Vec<ValueId> {
    let (side, width) = (vectors.len() as i64, length(b, vectors[0]));
    let interleave = |half: i64| {
        (0..width).map(move |lane| lane % 2 * width + lane / side * side + half * side / 2 + lane % side / 2)
    };
    for _ in 0..side.ilog2() {
        let (low, high) = vectors.split_at(vectors.len() / 2);
        let pairs = low.iter().zip(high).cartesian_product(0..2);
        vectors = pairs.map(|((&x, &y), half)| shuffle(b, x, y, interleave(half))).collect();
    }
    vectors
}

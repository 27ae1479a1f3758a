//! The loads and stores of one tile.

use rilm_ir::{Builder, Type, ValueId, ValueMap};

use super::body::{Body, Lanes};
use super::lanes::{self, Origin};
use super::nest::{Access, Nest};
use super::schedule::{SHUFFLE_BYTES, Schedule};
use crate::build::{self, Index};

/// Where a tile begins.
#[derive(Clone)]
pub(crate) struct Cursor {
    /// One for each of [`Nest::accesses`].
    pub offsets: Vec<Index>,
    /// The inputs that have been loaded outside the loops that are left.
    pub loaded: ValueMap,
}

/// The lanes of a tile.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    /// Iterations of the lanes' loop.
    pub count: i64,
    /// Lanes in a vector: a power of two, and 1 for scalars. Spare lanes repeat the last.
    pub width: i64,
    /// Which of the iterations exist, where that is known only at run time.
    pub mask: Option<ValueId>,
}

pub(crate) struct Tile<'a> {
    pub nest: &'a Nest,
    pub schedule: &'a Schedule,
    pub rows: i64,
    pub span: Span,
}

impl Tile<'_> {
    /// Runs the body. `currents` and the result hold each output of each row.
    pub(crate) fn evaluate(&self, b: &mut Builder<'_>, cursor: &Cursor, currents: &[Option<ValueId>]) -> Vec<ValueId> {
        let (nest, mut nexts) = (self.nest, Vec::new());
        let mut body = Body::new(nest, self.schedule, self.span, &cursor.loaded);
        let mut inputs: Vec<Vec<Lanes>> = vec![Vec::new(); nest.inputs.len()];
        for (row, currents) in currents.chunks(nest.outputs.len()).enumerate() {
            for ((input, rows), &offset) in nest.inputs.iter().zip(&mut inputs).zip(&cursor.offsets) {
                if cursor.loaded.contains_key(&input.value) {
                    continue;
                }
                // Each row is loaded as late as it can be, which keeps few values alive.
                if rows.len() == row {
                    match rows.first() {
                        Some(&first) if !input.access.moves_along(self.schedule.row_loop) => rows.push(first),
                        _ => rows.extend(self.load_rows(b, &input.access, offset, row as i64)),
                    }
                }
                body.bind(input.value, rows[row]);
            }
            nexts.extend(body.run(b, currents));
        }
        nexts
    }

    /// This row of an input, and the next ones if they come with it.
    fn load_rows(&self, b: &mut Builder<'_>, access: &Access, offset: Index, row: i64) -> Vec<Lanes> {
        let (side, offset) = (SHUFFLE_BYTES / access.element_bytes(), self.row_offset(b, access, offset, row));
        let Span { count, width, mask } = self.span;
        let is_square = row + side <= self.rows && width >= side && mask.is_none();
        let Some(buffer) = access.buffer.filter(|_| self.schedule.transposes(access) && is_square) else {
            return vec![self.load(b, access, offset)];
        };
        let is_reversed = access.strides[self.schedule.row_loop].is(-1);
        let run = if is_reversed { 1 - side..1 } else { 0..side };
        let mut column = |lane: i64| {
            let start = access.advanced(b, offset, self.schedule.lane_loop, lane.min(count - 1).into());
            Origin::flat(buffer, start).load_run(b, run.clone(), None)
        };
        let columns: Vec<Vec<_>> =
            (0..side).map(|first| (first..width).step_by(side as usize).map(&mut column).collect()).collect();
        let vectors = columns.iter().map(|pieces| lanes::concatenate(b, pieces)).collect();
        let rows = lanes::transpose_squares(b, vectors).into_iter().map(Lanes::Varying);
        if is_reversed { rows.rev().collect() } else { rows.collect() }
    }

    fn row_offset(&self, b: &mut Builder<'_>, access: &Access, offset: Index, row: i64) -> Index {
        access.advanced(b, offset, self.schedule.row_loop, row.into())
    }

    /// The offset of each lane that is not spare, if the strides are known.
    fn lane_offsets(&self, access: &Access) -> Option<Vec<i64>> {
        if access.packed {
            return Some((0..self.span.width).collect());
        }
        let loops = [self.schedule.lane_loop, self.schedule.inner_loop];
        let strides = [access.strides[loops[0]].as_const()?, access.strides[loops[1]].as_const()?];
        Some(
            rilm_runtime::Offsets::new(&[self.span.count, self.nest.size(loops[1]).as_const()?], &strides, 0).collect(),
        )
    }

    fn lane_offset(&self, b: &mut Builder<'_>, access: &Access, lane: i64) -> Index {
        access.advanced(b, Index::Const(0), self.schedule.lane_loop, lane.into())
    }

    /// The mask as it lies in memory, and the offset of its first lane.
    fn masking(&self, b: &mut Builder<'_>, access: &Access) -> Option<(ValueId, i64)> {
        let mask = self.span.mask.filter(|_| !access.packed)?;
        let is_reversed = access.strides[self.schedule.lane_loop].is(-1);
        Some(if is_reversed { (lanes::reverse(b, mask), 1 - self.span.width) } else { (mask, 0) })
    }

    pub(crate) fn load(&self, b: &mut Builder<'_>, access: &Access, offset: Index) -> Lanes {
        let (offsets, Span { count, width, .. }) = (self.lane_offsets(access), self.span);
        let is_uniform =
            width == 1 || offsets.as_ref().is_some_and(|offsets| offsets.iter().all(|&offset| offset == 0));
        let Some(buffer) = access.buffer else {
            let first = build::index(b, offset);
            return if is_uniform {
                Lanes::Uniform(first)
            } else {
                self.count_from(b, first, offsets.unwrap_or_default())
            };
        };
        let origin = Origin::flat(buffer, offset);
        if is_uniform {
            return Lanes::Uniform(origin.load_scalar(b, 0));
        }
        Lanes::Varying(match (self.masking(b, access), offsets) {
            (Some((mask, start)), _) => {
                let vector = origin.load_run(b, start..start + width, Some(mask));
                if start < 0 { lanes::reverse(b, vector) } else { vector }
            }
            (None, Some(offsets)) => origin.load(b, &offsets, width),
            (None, None) => {
                let element = |lane| {
                    let offset = self.lane_offset(b, access, lane);
                    origin.load_scalar(b, offset)
                };
                let elements = (0..count).map(element).collect();
                lanes::from_elements(b, elements, width)
            }
        })
    }

    fn count_from(&self, b: &mut Builder<'_>, first: ValueId, mut offsets: Vec<i64>) -> Lanes {
        if self.nest.size(self.schedule.inner_loop).is(1) {
            return Lanes::Ramp(first, offsets[1]);
        }
        offsets.resize(self.span.width as usize, offsets[offsets.len() - 1]);
        let (firsts, offsets) =
            (lanes::broadcast(b, first, self.span.width), lanes::constants(b, Type::index(), &offsets));
        Lanes::Varying(build::binary(b, "arith.addi", firsts, offsets))
    }

    pub(crate) fn store(&self, b: &mut Builder<'_>, access: &Access, offset: Index, value: ValueId) {
        let origin = Origin::flat(access.buffer.expect("an output is a buffer"), offset);
        if self.span.width == 1 {
            return origin.store_scalar(b, 0, value);
        }
        match (self.masking(b, access), self.lane_offsets(access)) {
            (Some((mask, start)), _) => {
                let vector = if start < 0 { lanes::reverse(b, value) } else { value };
                origin.store_run(b, start, vector, Some(mask));
            }
            (None, Some(offsets)) => origin.store(b, &offsets, value),
            (None, None) => {
                for lane in 0..self.span.count {
                    let (offset, element) = (self.lane_offset(b, access, lane), lanes::extract(b, value, lane));
                    origin.store_scalar(b, offset, element);
                }
            }
        }
    }
}

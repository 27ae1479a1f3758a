//! The loops around a tile, on one thread.

use rilm_ir::{Attr, Builder, Type, ValueId, ValueMap};

use super::body::Lanes;
use super::combiner::Combiner;
use super::lanes::Origin;
use super::nest::{Access, Nest, Output};
use super::schedule::{Schedule, Style};
use super::tile::{Cursor, Span, Tile};
use crate::build::{self, Index};

/// A reduction is unrolled if that makes no more than this many copies of a step.
const UNROLLED_STEPS: i64 = 48;
const SCALAR: Span = Span { count: 1, width: 1, mask: None };

/// Fills a loop. It is given the cursor, what part of the loop to run, and the carried values, and returns their next.
type Fill<'f, Part> = &'f mut dyn FnMut(&mut Builder<'_>, &Cursor, Part, &[ValueId]) -> Vec<ValueId>;

struct Emitter<'a> {
    nest: &'a Nest,
    schedule: &'a Schedule,
    /// Whether the body looks at each output's current value.
    reads: Vec<bool>,
    /// What to prefetch. Its offset is the last of a cursor.
    ahead: Option<Access>,
}

/// The nest's buffers are flat.
pub(crate) fn emit(b: &mut Builder<'_>, nest: &Nest, schedule: &Schedule) {
    let needed = nest.clone().prune(b.module);
    let reduces = nest.reductions().next().is_some();
    let reads = nest.outputs.iter().map(|output| reduces || needed.contains(&output.current)).collect();
    let emitter = Emitter { nest, schedule, reads, ahead: next_panel(b, nest, schedule) };
    let cursor =
        Cursor { offsets: emitter.accesses().map(|access| access.offset).collect(), loaded: ValueMap::default() };
    let outer = emitter.outside_tile(nest.parallel());
    emitter.plain_loops(b, &outer, false, &cursor, &[], &mut |b, cursor, (), _| emitter.tiles(b, cursor));
}

/// An access that creeps through the next panel of the prefetched input, while all rows go over this one.
fn next_panel(b: &mut Builder<'_>, nest: &Nest, schedule: &Schedule) -> Option<Access> {
    let mut access = nest.inputs.iter().find(|input| Some(input.value) == schedule.prefetched)?.access.clone();
    let depth = access.strides[schedule.lane_loop].as_const()?;
    access.offset = build::add(b, access.offset, depth * schedule.lane_count);
    access.strides[schedule.row_loop] = (depth / schedule.row_count).into();
    for position in nest.reductions() {
        access.strides[position] = access.strides[position].over(&schedule.lane_count.into())?;
    }
    Some(access)
}

impl Emitter<'_> {
    fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.nest.accesses().chain(&self.ahead)
    }

    fn outside_tile(&self, loops: impl Iterator<Item = usize>) -> Vec<usize> {
        let Schedule { lane_loop, inner_loop, row_loop, .. } = *self.schedule;
        loops.filter(|position| ![lane_loop, inner_loop, row_loop].contains(position)).collect()
    }

    fn tile(&self, rows: i64, span: Span) -> Tile<'_> {
        Tile { nest: self.nest, schedule: self.schedule, rows, span }
    }

    fn advance(&self, b: &mut Builder<'_>, cursor: &Cursor, position: usize, count: Index) -> Cursor {
        let offsets =
            self.accesses().zip(&cursor.offsets).map(|(access, &offset)| access.advanced(b, offset, position, count));
        Cursor { offsets: offsets.collect(), loaded: cursor.loaded.clone() }
    }

    /// One loop over `[start, end, step]`, or its body alone if it runs once.
    fn stepped(
        &self,
        b: &mut Builder<'_>,
        (position, range): (usize, [Index; 3]),
        cursor: &Cursor,
        carried: &[ValueId],
        fill: Fill<'_, ()>,
    ) -> Vec<ValueId> {
        let mut at = |b: &mut Builder<'_>, index, carried: &[ValueId]| {
            let cursor = self.advance(b, cursor, position, index);
            fill(b, &cursor, (), carried)
        };
        match range.map(Index::as_const) {
            [Some(start), Some(end), _] if start >= end => carried.to_vec(),
            [Some(start), Some(end), Some(step)] if end - start <= step => at(b, range[0], carried),
            _ => build::for_loop(b, range, carried, |b, index, carried| at(b, index.into(), carried)),
        }
    }

    fn plain_loops(
        &self,
        b: &mut Builder<'_>,
        loops: &[usize],
        may_unroll: bool,
        cursor: &Cursor,
        carried: &[ValueId],
        fill: Fill<'_, ()>,
    ) -> Vec<ValueId> {
        let Some((&position, inner)) = loops.split_first() else { return fill(b, cursor, (), carried) };
        let mut rest = |b: &mut Builder<'_>, cursor: &Cursor, (), carried: &[ValueId]| {
            self.plain_loops(b, inner, may_unroll, cursor, carried, fill)
        };
        let copies = (self.nest.steps.len() + self.nest.inputs.len()) as i64 * self.schedule.row_count;
        match self.nest.size(position).emit(b) {
            Index::Const(size)
                if may_unroll
                    && self.nest.volume(loops.iter().copied()).estimate() <= UNROLLED_STEPS / copies.max(1) =>
            {
                (0..size).fold(carried.to_vec(), |carried, index| {
                    let cursor = self.advance(b, cursor, position, index.into());
                    rest(b, &cursor, (), &carried)
                })
            }
            size => self.stepped(b, (position, [0.into(), size, 1.into()]), cursor, carried, &mut rest),
        }
    }

    /// Runs the whole tiles of a loop, then its ragged end.
    fn sweep(
        &self,
        b: &mut Builder<'_>,
        position: usize,
        cursor: &Cursor,
        carried: &[ValueId],
        fill: Fill<'_, (i64, Option<Index>)>,
    ) -> Vec<ValueId> {
        let (step, this) = (self.schedule.step(position), &self.nest.loops[position]);
        let size = this.size.emit(b);
        let known_rest =
            this.size.as_const().or(this.whole).map(|size| size % step).or(this.size.over(&step.into()).map(|_| 0));
        let rest = if known_rest == Some(0) { Index::Const(0) } else { build::rem(b, size, step) };
        let end = build::sub(b, size, rest);
        let whole_tiles = (position, [0.into(), end, step.into()]);
        let carried = self.stepped(b, whole_tiles, cursor, carried, &mut |b, cursor, (), carried| {
            fill(b, cursor, (step, None), carried)
        });
        if rest == Index::Const(0) {
            return carried;
        }
        let is_lanes = position == self.schedule.lane_loop;
        let cursor = self.advance(b, cursor, position, end);
        let part = match known_rest {
            Some(count) if is_lanes || self.schedule.style == Style::Sharing => (count, None),
            None if is_lanes && self.schedule.masks => (step, Some(rest)),
            _ => {
                let singly = Emitter {
                    nest: &self.within_tile(position),
                    schedule: self.schedule,
                    reads: Vec::new(),
                    ahead: self.ahead.clone(),
                };
                let range = (position, [0.into(), rest, 1.into()]);
                return singly.stepped(b, range, &cursor, &carried, &mut |b, cursor, (), carried| {
                    fill(b, cursor, (1, None), carried)
                });
            }
        };
        // This loop runs once if there is a ragged end.
        let once = (self.nest.loops.len() - 1, [0.into(), rest, step.into()]);
        self.stepped(b, once, &cursor, &carried, &mut |b, cursor, (), carried| fill(b, cursor, part, carried))
    }

    /// The nest as it is between two iterations of one tile, where packed lanes are adjacent.
    fn within_tile(&self, position: usize) -> Nest {
        let mut nest = self.nest.clone();
        let packed = nest.accesses_mut().filter(|access| access.packed && position == self.schedule.lane_loop);
        packed.for_each(|access| access.strides[position] = 1.into());
        nest
    }

    fn sweep_rows(&self, b: &mut Builder<'_>, cursor: &Cursor, fill: &mut dyn FnMut(&mut Builder<'_>, &Cursor, i64)) {
        self.sweep(b, self.schedule.row_loop, cursor, &[], &mut |b, cursor, (rows, _), _| {
            fill(b, cursor, rows);
            Vec::new()
        });
    }

    fn sweep_lanes(
        &self,
        b: &mut Builder<'_>,
        cursor: &Cursor,
        carried: &[ValueId],
        fill: Fill<'_, Span>,
    ) -> Vec<ValueId> {
        let (cursor, schedule) = (self.load_invariants(b, cursor), self.schedule);
        let inner = self.nest.size(schedule.inner_loop).as_const().unwrap_or(1);
        self.sweep(b, schedule.lane_loop, &cursor, carried, &mut |b, cursor, (count, existing), carried| {
            let lanes = if self.nest.loops[schedule.lane_loop].reduces { schedule.lane_count } else { count * inner };
            let width = (lanes as u64).next_power_of_two() as i64;
            let mask = existing.map(|count| prefix_mask(b, count, width));
            fill(b, cursor, Span { count, width, mask }, carried)
        })
    }

    /// Loads the inputs that are the same throughout a sweep of the lanes.
    fn load_invariants(&self, b: &mut Builder<'_>, cursor: &Cursor) -> Cursor {
        let Schedule { lane_loop, inner_loop, row_loop, .. } = *self.schedule;
        let reductions = self.nest.reductions().filter(|_| !self.nest.loops[lane_loop].reduces);
        let inside = reductions.chain([lane_loop, inner_loop, row_loop]);
        let mut cursor = cursor.clone();
        for (input, &offset) in self.nest.inputs.iter().zip(&cursor.offsets) {
            if !inside.clone().any(|position| input.access.moves_along(position)) {
                cursor
                    .loaded
                    .insert(input.value, self.tile(1, SCALAR).load(b, &input.access, offset).widened(b, SCALAR));
            }
        }
        cursor
    }

    /// Each output of each row, with its offset.
    fn places(&self, b: &mut Builder<'_>, cursor: &Cursor, rows: i64) -> Vec<(usize, &Output, Index)> {
        let outputs = self.nest.outputs.iter().zip(&cursor.offsets[self.nest.inputs.len()..]).enumerate();
        let places = itertools::iproduct!(0..rows, outputs).map(|(row, (position, (output, &offset)))| {
            (position, output, output.access.advanced(b, offset, self.schedule.row_loop, row.into()))
        });
        places.collect()
    }

    fn tiles(&self, b: &mut Builder<'_>, cursor: &Cursor) -> Vec<ValueId> {
        match &self.schedule.combiners {
            Some(combiners) if self.nest.loops[self.schedule.lane_loop].reduces => {
                self.sweep_rows(b, cursor, &mut |b, cursor, rows| self.reduce_across_lanes(b, cursor, rows, combiners));
            }
            // What the rows share stays in the cache while they all go by.
            _ if self.schedule.style != Style::Streaming => {
                drop(self.sweep_lanes(b, cursor, &[], &mut |b, cursor, span, _| {
                    self.sweep_rows(b, cursor, &mut |b, cursor, rows| {
                        self.parallel_tile(b, cursor, &self.tile(rows, span))
                    });
                    Vec::new()
                }))
            }
            _ => drop(self.sweep_lanes(b, cursor, &[], &mut |b, cursor, span, _| {
                self.parallel_tile(b, cursor, &self.tile(1, span));
                Vec::new()
            })),
        }
        Vec::new()
    }

    fn parallel_tile(&self, b: &mut Builder<'_>, cursor: &Cursor, tile: &Tile<'_>) {
        let places = self.places(b, cursor, tile.rows);
        let current = |&(position, output, offset): &(usize, &Output, Index)| {
            let lanes = || output.initial.map_or_else(|| tile.load(b, &output.access, offset), Lanes::Uniform);
            self.reads[position].then(lanes).map(|lanes| lanes.widened(b, tile.span))
        };
        let currents: Vec<_> = places.iter().map(current).collect();
        let nexts = match &self.nest.reductions().collect::<Vec<_>>()[..] {
            [] => tile.evaluate(b, cursor, &currents),
            loops => {
                let currents: Vec<_> = currents.into_iter().flatten().collect();
                self.plain_loops(b, loops, true, cursor, &currents, &mut |b, cursor, (), carried| {
                    if let Some((buffer, &offset)) =
                        self.ahead.as_ref().and_then(|it| it.buffer).zip(cursor.offsets.last())
                    {
                        Origin::flat(buffer, offset).prefetch(b);
                    }
                    tile.evaluate(b, cursor, &some(carried))
                })
            }
        };
        for ((_, output, offset), next) in places.into_iter().zip(nexts) {
            tile.store(b, &output.access, offset, next);
        }
    }

    fn reduce_across_lanes(&self, b: &mut Builder<'_>, cursor: &Cursor, rows: i64, combiners: &[Combiner]) {
        let (places, width) = (self.places(b, cursor, rows), self.schedule.lane_count);
        let identity = |&(position, output, _): &(usize, &Output, Index)| {
            let ty = Type::vector(&[width], output.access.element);
            build::constant(b, build::splat_attr(combiners[position].identity.clone(), ty))
        };
        let identities: Vec<_> = places.iter().map(identity).collect();
        let outer = self.outside_tile(self.nest.reductions());
        let totals = self.plain_loops(b, &outer, false, cursor, &identities, &mut |b, cursor, (), carried| {
            self.sweep_lanes(b, cursor, carried, &mut |b, cursor, span, carried| {
                let nexts = self.tile(rows, span).evaluate(b, cursor, &some(carried));
                let mask = span.mask.or_else(|| (span.count < width).then(|| prefix_mask(b, span.count.into(), width)));
                let kept = |(next, &current)| mask.map_or(next, |mask| build::select(b, mask, next, current));
                nexts.into_iter().zip(carried).map(kept).collect()
            })
        });
        for ((position, output, offset), total) in places.into_iter().zip(totals) {
            let origin = Origin::flat(output.access.buffer.expect("an output is a buffer"), offset);
            let initial = output.initial.unwrap_or_else(|| origin.load_scalar(b, 0));
            let result = reduce(b, &combiners[position], total, initial);
            origin.store_scalar(b, 0, result);
        }
    }
}

fn some(values: &[ValueId]) -> Vec<Option<ValueId>> {
    values.iter().copied().map(Some).collect()
}

fn prefix_mask(b: &mut Builder<'_>, count: Index, width: i64) -> ValueId {
    let count = build::index(b, count);
    b.value("vector.create_mask", &[count], Type::vector(&[width], Type::i1()))
}

fn reduce(b: &mut Builder<'_>, combiner: &Combiner, vector: ValueId, initial: ValueId) -> ValueId {
    const REASSOCIATE: u64 = 1;
    let (kind, ty) = (build::dialect_enum(b.module, "vector.kind", combiner.kind), b.ty(initial));
    let flags = b.module.op(combiner.op).attr("fastmath").and_then(|flags| {
        let params = vec![Attr::int(flags.enum_value()? | REASSOCIATE, Type::i32())];
        let flags = Attr::new(rilm_ir::AttrKind::Dialect(rilm_ir::Instance { def: flags.instance()?.def, params }));
        Some(rilm_ir::NamedAttr::new("fastmath", flags))
    });
    b.op("vector.reduction").operands(&[vector, initial]).attr("kind", kind).attrs(flags).value(ty)
}

//! The schedule for matrix products and convolutions: any reduction over two inputs, each of which ignores some of the
//! parallel loops. Slabs of both go through workgroup memory, and a thread keeps a small tile of results.

use itertools::Itertools;
use rilm_ir::{Builder, ValueId};

use super::Target;
use super::launch::Launcher;
use super::thread::{self, Point};
use crate::build::{self, Index};
use crate::nest::Nest;

/// The steps of the reduction that a slab holds, and the threads along a row of the tile.
const DEPTH: i64 = 16;
const SHORTEST_SIDE: i64 = 8;
/// The body is copied for each result of a thread.
const MOST_STEPS: usize = 12;

/// The rows or the columns of the result.
struct Side {
    /// The input that moves along these loops, which the other ignores.
    input: usize,
    loops: Vec<usize>,
    threads: i64,
    per_thread: i64,
}

impl Side {
    fn tile(&self) -> i64 {
        self.threads * self.per_thread
    }

    fn pitch(&self) -> i64 {
        self.tile() + 1
    }
}

/// A side, as one thread sees it.
struct Placed<'a> {
    side: &'a Side,
    size: Index,
    start: Index,
    /// Where in the tile the thread's results are.
    own: Vec<Index>,
    slab: ValueId,
}

pub(super) struct Contraction<'a> {
    nest: &'a Nest,
    sides: [Side; 2],
    batch: Vec<usize>,
    depth: Vec<usize>,
}

impl<'a> Contraction<'a> {
    pub(super) fn of(nest: &'a Nest, target: &Target) -> Option<Contraction<'a>> {
        let (inner, depth) = (nest.parallel().next_back()?, nest.reductions().collect_vec());
        let is_simple = nest.inputs.len() == 2 && nest.outputs.len() == 1 && nest.steps.len() <= MOST_STEPS;
        let is_deep = nest.volume(nest.reductions()).estimate() >= SHORTEST_SIDE;
        (is_simple && is_deep && target.threads() >= 4 * DEPTH).then_some(())?;
        let columns = nest.inputs.iter().position(|input| input.access.moves_along(inner))?;
        let side = |input: usize, threads: i64, most: i64| {
            let moves = |at: usize, each| nest.inputs[at].access.moves_along(each);
            let loops = nest.parallel().filter(|&each| moves(input, each) && !moves(1 - input, each)).collect_vec();
            let size = nest.volume(loops.iter().copied()).estimate();
            (size >= SHORTEST_SIDE).then(|| Side { input, loops, threads, per_thread: (size / threads).clamp(1, most) })
        };
        let bytes = |side: &Side| side.pitch() * DEPTH * nest.inputs[side.input].access.element_bytes().max(4);
        let sides = [4, 2].into_iter().find_map(|most| {
            let sides = [side(1 - columns, target.threads() / DEPTH, most)?, side(columns, DEPTH, most)?];
            (sides.iter().map(bytes).sum::<i64>() <= target.workgroup_bytes).then_some(sides)
        })?;
        let batch = nest.parallel().filter(|each| sides.iter().all(|side| !side.loops.contains(each))).collect();
        Some(Contraction { nest, sides, batch, depth })
    }

    fn size(&self, b: &mut Builder<'_>, loops: &[usize]) -> Index {
        self.nest.volume(loops.iter().copied()).emit(b)
    }

    fn is_ragged(&self, loops: &[usize], tile: i64) -> bool {
        self.nest.volume(loops.iter().copied()).over(&tile.into()).is_none()
    }

    fn tiles(&self, b: &mut Builder<'_>, side: &Side) -> Index {
        let size = self.size(b, &side.loops);
        build::ceil_div(b, size, side.tile())
    }

    pub(super) fn launch(&self, b: &mut Builder<'_>, launcher: &mut Launcher<'_>) {
        let (nest, threads) = (self.nest, launcher.target.threads());
        let groups = self.sides.iter().fold(self.size(b, &self.batch), |groups, side| {
            let tiles = self.tiles(b, side);
            build::mul(b, groups, tiles)
        });
        launcher.launch(b, groups, threads, |b, mut group, thread| {
            let (down, along) = thread::div_rem(b, thread, DEPTH);
            let [columns, rows] = [(&self.sides[1], along), (&self.sides[0], down)].map(|(side, first)| {
                let (tiles, tile);
                tiles = self.tiles(b, side);
                (group, tile) = thread::div_rem(b, group, tiles);
                Placed {
                    side,
                    size: self.size(b, &side.loops),
                    start: build::mul(b, tile, side.tile()),
                    own: (0..side.per_thread).map(|step| build::add(b, first, step * side.threads)).collect(),
                    slab: thread::shared(b, side.pitch() * DEPTH, nest.inputs[side.input].access.element),
                }
            });
            let base = thread::located(b, nest, &thread::origin(nest), &self.batch, group);
            self.run(b, &base, [&rows, &columns], (thread, threads));
        });
    }

    /// `base` moved to this place along the tile's side, and the place's position among all of that side.
    fn moved(&self, b: &mut Builder<'_>, base: &Point, placed: &Placed<'_>, place: Index) -> (Point, Index) {
        let position = build::add(b, placed.start, place);
        let is_ragged = self.is_ragged(&placed.side.loops, placed.side.tile());
        let valid = if is_ragged { thread::clamped(b, position, placed.size) } else { position };
        (thread::located(b, self.nest, base, &placed.side.loops, valid), position)
    }

    fn run(&self, b: &mut Builder<'_>, base: &Point, sides: [&Placed<'_>; 2], threads: (Index, i64)) {
        let (nest, [rows, columns], mut cells) = (self.nest, sides, Vec::new());
        for &row in &rows.own {
            let (point, row) = self.moved(b, base, rows, row);
            for &column in &columns.own {
                let (point, column) = self.moved(b, &point, columns, column);
                let ragged =
                    sides.iter().zip([row, column]).filter(|(it, _)| self.is_ragged(&it.side.loops, it.side.tile()));
                cells.push((point, ragged.map(|(it, position)| (position, it.size)).collect_vec()));
            }
        }
        let starts = cells.iter().flat_map(|(point, _)| thread::starts(b, nest, point)).collect_vec();
        let depth = self.size(b, &self.depth);
        let results = build::for_loop(b, [0.into(), depth, DEPTH.into()], &starts, |b, first, currents| {
            sides.iter().for_each(|side| self.stage(b, base, side, first.into(), threads));
            thread::barrier(b);
            let left = if self.is_ragged(&self.depth, DEPTH) { build::sub(b, depth, first) } else { DEPTH.into() };
            let steps = build::min(b, left, DEPTH);
            let results = build::for_loop(b, [0.into(), steps, 1.into()], currents, |b, step, currents| {
                self.accumulate(b, sides, step.into(), currents)
            });
            thread::barrier(b);
            results
        });
        for ((point, bounds), result) in cells.iter().zip(results) {
            thread::within(b, bounds, |b| thread::store_outputs(b, nest, &[result], point));
        }
    }

    /// Fills a slab. Neighbouring threads take what is adjacent in memory.
    fn stage(
        &self,
        b: &mut Builder<'_>,
        base: &Point,
        placed: &Placed<'_>,
        first: Index,
        (thread, threads): (Index, i64),
    ) {
        let (side, access) = (placed.side, &self.nest.inputs[placed.side.input].access);
        let stride = |loops: &[usize]| loops.last().map(|&each| access.strides[each].estimate());
        for pass in 0..side.tile() * DEPTH / threads {
            let number = build::add(b, thread, pass * threads);
            let (place, step) = if stride(&self.depth) < stride(&side.loops) {
                thread::div_rem(b, number, DEPTH)
            } else {
                let (step, place) = thread::div_rem(b, number, side.tile());
                (place, step)
            };
            let (point, _) = self.moved(b, base, placed, place);
            let mut position = build::add(b, first, step);
            if self.is_ragged(&self.depth, DEPTH) {
                let depth = self.size(b, &self.depth);
                position = thread::clamped(b, position, depth);
            }
            let point = thread::located(b, self.nest, &point, &self.depth, position);
            let (value, slot) = (thread::load(b, access, &point), build::mul_add(b, step, side.pitch(), place));
            thread::store_at(b, value, placed.slab, slot);
        }
    }

    fn accumulate(
        &self,
        b: &mut Builder<'_>,
        sides: [&Placed<'_>; 2],
        step: Index,
        currents: &[ValueId],
    ) -> Vec<ValueId> {
        let [rows, columns] = sides.map(|placed| {
            let element = |&place: &Index| {
                let slot = build::mul_add(b, step, placed.side.pitch(), place);
                thread::load_at(b, placed.slab, slot)
            };
            placed.own.iter().map(element).collect_vec()
        });
        let cell = |((&row, &column), &current)| {
            let inputs = if self.sides[0].input == 0 { [row, column] } else { [column, row] };
            thread::compute(b, self.nest, &inputs, &[current])
        };
        rows.iter().cartesian_product(&columns).zip(currents).flat_map(cell).collect()
    }
}

//! The schedule for inputs that lie across the output: a tile goes through workgroup memory, so that both are accessed
//! along their rows.

use rilm_ir::{Builder, ValueId};

use super::Target;
use super::launch::Launcher;
use super::thread::{self, Point};
use crate::build::{self, Index};
use crate::nest::{Access, Nest};

const TILE: i64 = 32;
/// One more than a row, so that a column is spread over the memory's banks.
const PITCH: i64 = TILE + 1;
const SHORTEST_SIDE: i64 = 16;

pub(super) struct Transpose<'a> {
    nest: &'a Nest,
    /// The loop along which the staged inputs are contiguous, and that along which the output is.
    axes: [usize; 2],
    /// Positions among the inputs.
    staged: Vec<usize>,
}

impl<'a> Transpose<'a> {
    pub(super) fn of(nest: &'a Nest, target: &Target) -> Option<Transpose<'a>> {
        let inner = nest.parallel().next_back().filter(|_| nest.reductions().next().is_none())?;
        let lies_along = |access: &Access, each: usize| {
            access.buffer.is_some() && access.strides[each].estimate() == 1 && access.strides[inner].estimate() > 1
        };
        let across = (0..inner).rfind(|&each| nest.inputs.iter().any(|input| lies_along(&input.access, each)))?;
        let staged: Vec<_> = (0..nest.inputs.len()).filter(|&at| lies_along(&nest.inputs[at].access, across)).collect();
        let bytes: i64 = staged.iter().map(|&at| TILE * PITCH * nest.inputs[at].access.element_bytes().max(4)).sum();
        let pays = [across, inner].iter().all(|&each| nest.size(each).estimate() >= SHORTEST_SIDE)
            && nest.outputs[0].access.element_bytes() >= 4;
        let fits = bytes <= target.workgroup_bytes && target.threads() >= 2 * TILE;
        (pays && fits).then_some(Transpose { nest, axes: [across, inner], staged })
    }

    pub(super) fn launch(&self, b: &mut Builder<'_>, launcher: &mut Launcher<'_>) {
        let (nest, threads) = (self.nest, launcher.target.threads());
        let others: Vec<_> = nest.parallel().filter(|each| !self.axes.contains(each)).collect();
        let tiles = |b: &mut Builder<'_>| {
            self.axes.map(|each| {
                let size = nest.size(each).emit(b);
                build::ceil_div(b, size, TILE)
            })
        };
        let ([down, along], planes) = (tiles(b), nest.volume(others.iter().copied()).emit(b));
        let plane = build::mul(b, down, along);
        let groups = build::mul(b, plane, planes);
        launcher.launch(b, groups, threads, |b, group, thread| {
            let [down, along] = tiles(b);
            let (rest, column) = thread::div_rem(b, group, along);
            let (plane, row) = thread::div_rem(b, rest, down);
            let mut corner = thread::located(b, nest, &thread::origin(nest), &others, plane);
            (corner[self.axes[0]], corner[self.axes[1]]) = (build::mul(b, row, TILE), build::mul(b, column, TILE));
            let element = |&at: &usize| thread::shared(b, TILE * PITCH, nest.inputs[at].access.element);
            let arrays: Vec<_> = self.staged.iter().map(element).collect();
            let (slow, fast) = thread::div_rem(b, thread, TILE);
            let rows: Vec<_> =
                (0..TILE * TILE / threads).map(|pass| build::add(b, slow, pass * threads / TILE)).collect();
            for &row in &rows {
                self.at(b, &corner, [fast, row], |b, point, slot| self.stage(b, &arrays, point, slot));
            }
            thread::barrier(b);
            for &row in &rows {
                self.at(b, &corner, [row, fast], |b, point, slot| self.finish(b, &arrays, point, slot));
            }
        });
    }

    /// Gives `work` the point at these steps from the corner, if there is one, and its slot in a tile.
    fn at(
        &self,
        b: &mut Builder<'_>,
        corner: &Point,
        steps: [Index; 2],
        work: impl FnOnce(&mut Builder<'_>, &Point, Index),
    ) {
        let (mut point, mut bounds) = (corner.clone(), Vec::new());
        for (each, step) in self.axes.into_iter().zip(steps) {
            point[each] = build::add(b, point[each], step);
            if self.nest.size(each).over(&TILE.into()).is_none() {
                bounds.push((point[each], self.nest.size(each).emit(b)));
            }
        }
        let slot = build::mul_add(b, steps[0], PITCH, steps[1]);
        thread::within(b, &bounds, |b| work(b, &point, slot));
    }

    fn stage(&self, b: &mut Builder<'_>, arrays: &[ValueId], point: &Point, slot: Index) {
        for (&at, &array) in self.staged.iter().zip(arrays) {
            let value = thread::load(b, &self.nest.inputs[at].access, point);
            thread::store_at(b, value, array, slot);
        }
    }

    fn finish(&self, b: &mut Builder<'_>, arrays: &[ValueId], point: &Point, slot: Index) {
        let input = |at: usize| match self.staged.iter().position(|&staged| staged == at) {
            Some(array) => thread::load_at(b, arrays[array], slot),
            None => thread::load(b, &self.nest.inputs[at].access, point),
        };
        let inputs: Vec<_> = (0..self.nest.inputs.len()).map(input).collect();
        let currents = thread::starts(b, self.nest, point);
        let results = thread::compute(b, self.nest, &inputs, &currents);
        thread::store_outputs(b, self.nest, &results, point);
    }
}

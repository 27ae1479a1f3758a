//! Cutting a kernel's outermost loop into bands of about equally many stored entries, for threads to share.

use rilm_dialects::sparse_tensor::{Field, LevelFormat};
use rilm_ir::{Builder, ValueId};

use super::lattice::{Operands, members};
use super::loops::Source;
use super::plan::Plan;
use crate::build::{self, Index};
use crate::cpu::for_each_task;
use crate::sparse::emit::{self, compare};

/// Enough products in a band to hide the handing over.
const BAND_WORK: i64 = 8192;
const MOST_BANDS: i64 = 256;
/// So many elements of a workspace are cleared in the time of one product.
const CLEARED_PER_PRODUCT: i64 = 16;

pub(crate) struct Bands {
    range: [Index; 2],
    /// For each operand that has them, where the entries below each iteration start.
    starts: Vec<ValueId>,
    pub count: Index,
}

impl Bands {
    /// The loop goes over the positions in the first level of each of `operands`.
    pub(crate) fn starts(sources: &[Source], operands: Operands) -> Vec<ValueId> {
        let start = |operand: usize| match &sources[operand] {
            Source::Sparse(it) if it.layout.depth() > 1 && it.layout.format(1) == LevelFormat::Compressed => {
                Some(it.array(Field::Positions(1)))
            }
            _ => None,
        };
        members(operands).filter_map(start).collect()
    }

    /// Each band first clears a workspace of `workspace` elements.
    pub(crate) fn new(
        b: &mut Builder<'_>,
        (plan, sizes): (&Plan, &[Index]),
        range: [Index; 2],
        starts: Vec<ValueId>,
        workspace: Index,
    ) -> Bands {
        let mut bands = Bands { range, starts, count: Index::Const(1) };
        let inner = plan.order[1..].iter().filter(|&&dim| !plan.is_sparse_loop(dim)).map(|&dim| sizes[dim]);
        let factors: Vec<_> = inner.chain([bands.weights(b)[1]]).collect();
        let (work, clearing) = (build::product(b, &factors), build::div(b, workspace, CLEARED_PER_PRODUCT));
        let least = build::max(b, clearing, BAND_WORK);
        let count = build::div(b, work, least);
        let count = build::min(b, count, MOST_BANDS);
        bands.count = build::max(b, count, 1);
        bands
    }

    /// The iterations and entries before an iteration. It rises strictly.
    fn weight_before(&self, b: &mut Builder<'_>, iteration: Index) -> Index {
        self.starts.iter().fold(iteration, |sum, &starts| {
            let start = emit::get_index(b, starts, iteration);
            build::add(b, sum, start)
        })
    }

    /// The weight before the range, and within it.
    fn weights(&self, b: &mut Builder<'_>) -> [Index; 2] {
        let [first, last] = self.range.map(|bound| self.weight_before(b, bound));
        [first, build::sub(b, last, first)]
    }

    /// Runs `body(band, range)` for each band, on any threads.
    pub(crate) fn each(&self, b: &mut Builder<'_>, body: impl FnOnce(&mut Builder<'_>, Index, [Index; 2])) {
        let [before, within] = self.weights(b);
        for_each_task(b, self.count, true, |b, band| {
            let range = [band, build::add(b, band, 1)].map(|band| {
                let share = build::mul(b, within, band);
                let share = build::div(b, share, self.count);
                let wanted = build::add(b, before, share);
                emit::partition_point(b, self.range, |b, iteration| {
                    let weight = self.weight_before(b, iteration.into());
                    compare(b, "ult", weight, wanted)
                })
                .into()
            });
            body(b, band, range);
        });
    }
}

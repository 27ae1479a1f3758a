//! The choice of a nest's register tile.
//!
//! A tile has *lanes* along one loop, which make a vector, and *rows* along another, each a copy of the body. A vector
//! may be several registers wide. If the lanes' loop is parallel, any reductions run inside the tile with the
//! accumulators in registers. If it is a reduction, the lanes are combined at the end.

use rilm_ir::{Module, Op, ValueId, storage_bytes};

use super::Target;
use super::combiner::Combiner;
use super::lanes::runs;
use super::nest::{Access, Nest};
use crate::math;

/// A transposition works within this many bytes of a register, as the cheap shuffles of x86 do.
pub(crate) const SHUFFLE_BYTES: i64 = 16;
const LINE_BYTES: i64 = 64;
/// With fewer, too little of each line that is loaded is used at once.
const LEAST_TRANSPOSED_ROWS: i64 = 8;
/// About what the expansion of a math function takes.
const FUNCTION_INSTRUCTIONS: i64 = 24;
/// An operand is worth packing if each of its elements is used this often.
pub(crate) const REUSE_FOR_PACKING: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// Each element is visited once.
    Streaming,
    /// An input is contiguous along the rows, and is transposed in registers.
    Transposing,
    /// The rows of a reduction share the vectors that they load, as in a matrix product.
    Sharing,
}

#[derive(Clone)]
pub(crate) struct Schedule {
    pub style: Style,
    pub lane_loop: usize,
    /// Iterations of the lanes' loop in a tile.
    pub lane_count: i64,
    /// A short loop that each of those iterations runs whole, in further lanes.
    pub inner_loop: usize,
    pub row_loop: usize,
    pub row_count: i64,
    /// A ragged end of unknown length is one masked tile, rather than a scalar loop.
    pub masks: bool,
    pub combiners: Option<Vec<Combiner>>,
    pub fuses_products: bool,
    /// Each factor holds two `i16`.
    pub multiplies_pairs: bool,
    /// A packed input that is likely to come from memory, as a model's weights do.
    pub prefetched: Option<ValueId>,
    /// An estimate of the cycles for one point of the nest.
    pub cost: f64,
}

/// Whether the op can be applied to vectors, or to each lane in turn.
fn is_vectorizable(op: Op<'_>) -> bool {
    let is_known =
        op.is("memref.load") || op.is("memref.dim") || op.implements("Elementwise") || math::expands_lane_by_lane(op);
    is_known
        && op.results().types().all(|ty| ty.is_scalar())
        && op.operands().types().all(|ty| ty.element().is_scalar() && !ty.is_vector())
}

fn may_trap(op: Op<'_>) -> bool {
    op.is("memref.load")
        || (op.result(0).ty().is_int_or_index() && (op.name().contains("div") || op.name().contains("rem")))
}

struct Chooser<'a> {
    module: &'a Module,
    target: &'a Target,
    nest: &'a Nest,
    /// The elements in a register.
    register: i64,
    /// Instructions for the body.
    work: i64,
}

impl Schedule {
    /// Gives the nest a loop of one iteration, which stands in for each loop that the tile lacks.
    /// `lanes` fixes the lanes' loop and count.
    pub(crate) fn choose(module: &Module, target: &Target, nest: &mut Nest, lanes: Option<(usize, i64)>) -> Schedule {
        let unit = nest.add_unit_loop();
        let chooser = Chooser::new(module, target, nest);
        let mut schedule = Schedule {
            style: Style::Streaming,
            lane_loop: unit,
            lane_count: 1,
            inner_loop: unit,
            row_loop: unit,
            row_count: 1,
            masks: false,
            combiners: Combiner::all(module, nest),
            fuses_products: target.has_fma(),
            multiplies_pairs: false,
            prefetched: None,
            cost: chooser.cost(),
        };
        if chooser.register > 1 && unit > 0 {
            match nest.reductions().next() {
                Some(_) => chooser.tile_reduction(&mut schedule),
                None => chooser.tile_elementwise(&mut schedule, lanes),
            }
        }
        schedule
    }

    /// The iterations of a loop in one tile.
    pub(crate) fn step(&self, position: usize) -> i64 {
        match position {
            _ if position == self.lane_loop => self.lane_count,
            _ if position == self.row_loop => self.row_count,
            _ => 1,
        }
    }

    /// Whether this input is loaded along the rows.
    pub(crate) fn transposes(&self, access: &Access) -> bool {
        self.style == Style::Transposing && self.lane_count > 1 && is_crossed(access, self.lane_loop, self.row_loop)
    }
}

fn is_crossed(access: &Access, lane_loop: usize, row_loop: usize) -> bool {
    let is_regular =
        access.buffer.is_some() && (access.element_bytes() as u64).is_power_of_two() && access.element_bytes() <= 8;
    let [lane_stride, row_stride] = [lane_loop, row_loop].map(|position| &access.strides[position]);
    is_regular && (row_stride.is(1) || row_stride.is(-1)) && lane_stride.estimate() > 4
}

fn power_of_two_above(number: i64) -> i64 {
    (number.clamp(1, 1 << 20) as u64).next_power_of_two() as i64
}

impl<'a> Chooser<'a> {
    fn new(module: &'a Module, target: &'a Target, nest: &'a Nest) -> Chooser<'a> {
        let steps = || nest.steps.iter().map(|&step| module.op(step));
        let vectorizes = steps().all(is_vectorizable) && nest.accesses().all(|access| access.element.is_scalar());
        let stored = nest.accesses().filter(|access| access.buffer.is_some()).map(Access::element_bytes);
        // Narrow floats are computed as `f32`. A few wider values do not make it worth narrowing the others.
        let bytes = |ty: rilm_ir::Type| {
            if ty.is_float() { 4 } else { storage_bytes(ty).map_or(1, |bytes| bytes.min(4) as i64) }
        };
        let widest = stored.chain(steps().flat_map(|op| op.results().types()).map(bytes)).max().unwrap_or(1);
        let register = if vectorizes { target.vector_bytes() / power_of_two_above(widest) } else { 1 };
        let instructions = |op: Op<'_>| match op.name() {
            "arith.divf" | "math.sqrt" => 8,
            _ if math::expands_lane_by_lane(op) && !op.is("math.fpowi") => FUNCTION_INSTRUCTIONS,
            _ if op.regions().len() > 0 => op.descendants().len() as i64,
            _ if vectorizes && may_trap(op) => 2 * register,
            _ => 1,
        };
        Chooser { module, target, nest, register: register.max(1), work: steps().map(instructions).sum() }
    }

    fn cost(&self) -> f64 {
        (self.work + 2 * self.nest.accesses().count() as i64) as f64 / 2.0 / self.register as f64
    }

    /// A vector of up to `registers` registers, but no longer than the loop needs.
    fn set_lanes(&self, schedule: &mut Schedule, position: usize, registers: i64) {
        let (nest, size) = (self.nest, self.nest.size(position));
        let is_maskable = |access: &Access| match access.strides[position].as_const() {
            _ if access.buffer.is_none() || access.packed => true,
            Some(-1 | 1) => self.target.masks(access.element_bytes()),
            stride => stride == Some(0),
        };
        schedule.masks =
            nest.accesses().all(is_maskable) && !nest.steps.iter().any(|&step| may_trap(self.module.op(step)));
        let registers = if size.as_const().is_some() || schedule.masks { registers } else { 1 };
        schedule.lane_loop = position;
        schedule.lane_count = (self.register * registers).min(power_of_two_above(size.estimate()));
    }

    fn tile_elementwise(&self, schedule: &mut Schedule, fixed: Option<(usize, i64)>) {
        let (nest, unit) = (self.nest, schedule.inner_loop);
        let innermost = fixed.map_or(unit - 1, |(position, _)| position);
        if fixed.is_none()
            && innermost > 0
            && (self.spans_short_loop(schedule, innermost) || self.transposes_short_runs(schedule, innermost))
        {
            return;
        }
        // More registers at a time let the long chains of a math function overlap, but make more code.
        let registers = match self.work {
            ..FUNCTION_INSTRUCTIONS | 200..800 => 2,
            800.. => 1,
            _ => 4,
        };
        self.set_lanes(schedule, innermost, registers);
        let crossing = |row_loop: usize| {
            let input = nest.inputs.iter().find(|input| is_crossed(&input.access, innermost, row_loop))?;
            let rows = SHUFFLE_BYTES / input.access.element_bytes();
            (nest.size(row_loop).estimate() >= rows && nest.size(innermost).estimate() >= rows)
                .then_some((row_loop, rows))
        };
        if let Some((row_loop, rows)) = (0..unit).filter(|&position| position != innermost).find_map(crossing) {
            let line = LINE_BYTES / nest.outputs[0].access.element_bytes();
            let lanes = if self.work > 16 { self.register } else { line.min(2 * self.register).min(32) };
            schedule.lane_count = lanes.min(power_of_two_above(nest.size(innermost).estimate())).max(rows);
            (schedule.style, schedule.row_loop, schedule.row_count) =
                (Style::Transposing, row_loop, rows.max(LEAST_TRANSPOSED_ROWS));
        }
        if let Some((_, count)) = fixed {
            schedule.lane_count = count;
        }
    }

    /// Fills the lanes with several runs of a loop that is shorter than a register, if each operand then has long runs.
    fn spans_short_loop(&self, schedule: &mut Schedule, inner: usize) -> bool {
        const MOST_REGISTERS: i64 = 8;
        let (nest, outer) = (self.nest, inner - 1);
        let Some(length) = nest.size(inner).as_const().filter(|&length| length < self.register) else { return false };
        let count = (self.register >> length.trailing_zeros()).min(power_of_two_above(nest.size(outer).estimate()));
        let has_long_runs = |access: &Access| {
            let (outer, inner) = (access.strides[outer].as_const()?, access.strides[inner].as_const()?);
            let offsets: Vec<_> = rilm_runtime::Offsets::new(&[count, length], &[outer, inner], 0).collect();
            (access.buffer.is_none() || runs(&offsets, 1).len() as i64 <= length).then_some(())
        };
        let fits = count * length <= MOST_REGISTERS * self.register && self.work <= 32;
        let spans = fits && nest.accesses().all(|access| has_long_runs(access).is_some());
        if spans {
            (schedule.lane_loop, schedule.lane_count, schedule.inner_loop) = (outer, count, inner);
        }
        spans
    }

    /// Treats each run of a short innermost loop as one element, if an input has those in another order than the output.
    fn transposes_short_runs(&self, schedule: &mut Schedule, inner: usize) -> bool {
        let (nest, outer) = (self.nest, inner - 1);
        let Some(length) = nest.size(inner).as_const().filter(|&length| length <= self.register) else { return false };
        let is_static = |access: &Access| access.strides.iter().all(|stride| stride.as_const().is_some());
        let crosses = |access: &Access, row: usize| {
            access.strides[row].estimate() == length && access.strides[outer].estimate() > length
        };
        let row_loop = (0..outer).find(|&row| nest.inputs.iter().any(|input| crosses(&input.access, row)));
        let Some(row_loop) = row_loop.filter(|_| nest.accesses().all(is_static)) else { return false };
        (schedule.style, schedule.lane_loop, schedule.inner_loop) = (Style::Transposing, outer, inner);
        (schedule.row_loop, schedule.row_count) = (row_loop, 2);
        true
    }

    fn tile_reduction(&self, schedule: &mut Schedule) {
        let nest = self.nest;
        let innermost = nest.reductions().next_back();
        let reorderable = nest.reductions().filter(|_| schedule.combiners.is_some());
        let candidates = nest.parallel().filter(|&position| position != schedule.inner_loop).chain(reorderable);
        let Some(position) = candidates.rev().min_by(|&a, &b| self.lane_cost(a).total_cmp(&self.lane_cost(b))) else {
            return;
        };
        let accumulators = ((self.target.registers() * 3 / 4) / nest.outputs.len() as i64).max(1);
        let reduces = nest.loops[position].reduces;
        match self.sharing_loop(position) {
            Some(row_loop) if self.work <= 16 => {
                let is_wide = !reduces && (accumulators > 12 || 4 * nest.size(row_loop).estimate() <= accumulators);
                self.set_lanes(schedule, position, if is_wide { 4 } else { 2 });
                let registers = (schedule.lane_count / self.register).max(1);
                let most = (accumulators / registers).clamp(1, if reduces { 4 } else { 8 });
                // Even tiles, so that the last is not short of work to overlap.
                let size = nest.size(row_loop).estimate();
                let rows = if size > 4 * most { most } else { ceil_div(size, ceil_div(size, most)) };
                (schedule.style, schedule.row_loop, schedule.row_count) = (Style::Sharing, row_loop, rows);
                schedule.cost = self.work as f64 / 4.0 / self.register as f64;
            }
            _ => {
                let is_long = !reduces && innermost.is_some_and(|loop_| nest.size(loop_).estimate() >= 64);
                let is_contiguous = nest.inputs.iter().all(|input| input.access.strides[position].estimate() <= 1);
                let most = if self.work > 200 || !is_contiguous {
                    2
                } else if is_long && self.work <= 8 {
                    8
                } else {
                    4
                };
                self.set_lanes(schedule, position, most.min(1 << accumulators.ilog2()));
            }
        }
    }

    /// The best parallel loop along which some vector that is loaded stays the same.
    fn sharing_loop(&self, lane_loop: usize) -> Option<usize> {
        let nest = self.nest;
        let varies =
            |access: &Access| access.moves_along(lane_loop) && nest.reductions().any(|loop_| access.moves_along(loop_));
        let shares = |&position: &usize| {
            let is_shared =
                |access: &Access| access.buffer.is_some() && varies(access) && !access.moves_along(position);
            position != lane_loop
                && nest.size(position).estimate() > 1
                && nest.inputs.iter().any(|input| is_shared(&input.access))
        };
        nest.parallel().filter(shares).max_by_key(|&position| nest.size(position).estimate().min(24))
    }

    /// Instructions for each point of a reduction, with the lanes along this loop.
    fn lane_cost(&self, position: usize) -> f64 {
        let (nest, register) = (self.nest, self.register as f64);
        let transfer = |access: &Access| match access.strides[position].estimate() {
            _ if access.buffer.is_none() => 1.0,
            0 => 0.5,
            1 => 1.0,
            stride @ 2..=4 => 2.0 * stride as f64,
            _ => 2.0 * register,
        };
        let reduces = nest.loops[position].reduces;
        let shares = self.sharing_loop(position).is_some();
        let load = |access: &Access| {
            let reuse = nest.volume(nest.parallel().filter(|&loop_| !access.moves_along(loop_))).estimate();
            match reuse >= REUSE_FOR_PACKING && !reduces {
                true => transfer(access).min(1.0 + transfer(access) / reuse as f64) / if shares { 4.0 } else { 1.0 },
                false => transfer(access),
            }
        };
        let ending = |access: &Access| if reduces { 8.0 + register } else { 2.0 * transfer(access) };
        let (size, depth) = (nest.size(position).estimate() as f64, nest.volume(nest.reductions()).estimate() as f64);
        let per_step = self.work as f64 + nest.inputs.iter().map(|input| load(&input.access)).sum::<f64>();
        let lanes_in_use = size / (size / register).ceil();
        let per_ending: f64 = nest.outputs.iter().map(|output| ending(&output.access)).sum();
        per_step / lanes_in_use + per_ending / depth / if reduces { 1.0 } else { lanes_in_use }
    }
}

pub(crate) fn ceil_div(a: i64, b: i64) -> i64 {
    (a + b - 1) / b
}

//! The schedule that fits any nest: a thread takes one point of the parallel loops, or four adjacent ones, and runs the
//! reductions in order.

use rilm_ir::{Attr, Builder, Type, ValueId};

use super::launch::Launcher;
use super::thread::{self, Point};
use crate::build::{self, Index};
use crate::nest::extent::Extent;
use crate::nest::{Access, Nest};

const LANES: i64 = 4;
/// A body with more math ops than this is not bound by memory, and is not worth copying for each lane.
const MOST_MATH_OPS: usize = 2;

/// How the points of a thread lie.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lanes {
    One,
    /// In one row of the innermost parallel loop.
    InRow,
    /// One after another, even from the end of a row into the next.
    AcrossRows,
}

struct Pointwise<'a> {
    nest: &'a Nest,
    parallel: Vec<usize>,
    lanes: Lanes,
}

pub(super) fn launch(b: &mut Builder<'_>, launcher: &mut Launcher<'_>, nest: &Nest) {
    let mut schedule = Pointwise { nest, parallel: nest.parallel().collect(), lanes: Lanes::One };
    schedule.choose_lanes(b);
    let volume = nest.volume(nest.parallel());
    let (threads, width) = (launcher.target.threads(), schedule.width());
    let points = volume.emit(b);
    let groups = build::ceil_div(b, points, threads * width);
    launcher.launch(b, groups, threads, |b, group, thread| {
        let points = volume.emit(b);
        let number = build::mul_add(b, group, threads, thread);
        let first = build::mul(b, number, width);
        if volume.over(&(threads * width).into()).is_some() {
            return schedule.run(b, first);
        }
        let last = build::add(b, first, width - 1);
        if schedule.lanes != Lanes::AcrossRows || volume.over(&width.into()).is_some() {
            return thread::within(b, &[(last, points)], |b| schedule.run(b, first));
        }
        let is_whole = thread::is_below(b, last, points);
        let single = Pointwise { nest, parallel: schedule.parallel.clone(), lanes: Lanes::One };
        let whole = |b: &mut Builder<'_>| {
            schedule.run(b, first);
            Vec::new()
        };
        build::if_else(b, is_whole, &[], whole, |b| {
            build::for_loop(b, [first, points, 1.into()], &[], |b, position, _| {
                single.run(b, position.into());
                Vec::new()
            })
        });
    });
}

impl Pointwise<'_> {
    fn width(&self) -> i64 {
        if self.lanes == Lanes::One { 1 } else { LANES }
    }

    /// Narrow outputs always want whole words, since a part of one may take atomic operations to store.
    fn choose_lanes(&mut self, b: &Builder<'_>) {
        let (nest, output) = (self.nest, &self.nest.outputs[0].access);
        let math_ops = nest.steps.iter().filter(|&&step| b.module.op(step).def().dialect() != "arith").count();
        let is_light = nest.reductions().next().is_none() && math_ops <= MOST_MATH_OPS;
        let Some(&inner) = self.parallel.last().filter(|_| is_light || output.element_bytes() < 4) else { return };
        self.lanes = if nest.size(inner).over(&LANES.into()).is_some() { Lanes::InRow } else { Lanes::AcrossRows };
        if self.direction(output).is_none() {
            self.lanes = Lanes::One;
        }
    }

    /// 1 or -1, if the elements of a thread's lanes are an aligned vector in that order.
    fn direction(&self, access: &Access) -> Option<i64> {
        let is_plain = access.element.is_scalar() && [1, 2, 4, 8].contains(&access.element_bytes());
        let (&inner, outer) = self.parallel.split_last().filter(|_| is_plain && access.buffer.is_some())?;
        let step = access.strides[inner].as_const().filter(|step| step.abs() == 1)?;
        let is_aligned = |each: usize| access.strides[each].over(&LANES.into()).is_some();
        let runs_on = |(at, &each): (usize, &usize)| {
            access.strides[each] == self.nest.volume(self.parallel[at + 1..].iter().copied()).times(&Extent::from(step))
        };
        let rows_fit = match self.lanes {
            Lanes::One => false,
            Lanes::InRow => outer.iter().copied().all(is_aligned),
            Lanes::AcrossRows => outer.iter().enumerate().all(runs_on),
        };
        let lowest = access.offset.as_const()? + (step * (LANES - 1)).min(0);
        (rows_fit && lowest % LANES == 0 && self.nest.reductions().all(is_aligned)).then_some(step)
    }

    fn points(&self, b: &mut Builder<'_>, first: Index) -> Vec<Point> {
        let (nest, origin) = (self.nest, thread::origin(self.nest));
        let mut points = vec![thread::located(b, nest, &origin, &self.parallel, first)];
        for lane in 1..self.width() {
            points.push(if self.lanes == Lanes::InRow {
                let (mut point, inner) = (points[0].clone(), self.parallel[self.parallel.len() - 1]);
                point[inner] = build::add(b, point[inner], lane);
                point
            } else {
                let position = build::add(b, first, lane);
                thread::located(b, nest, &origin, &self.parallel, position)
            });
        }
        points
    }

    /// The buffer and the index of the vector that holds the lanes, and whether it holds them backwards.
    fn vector(&self, b: &mut Builder<'_>, access: &Access, points: &[Point]) -> Option<([ValueId; 2], bool)> {
        let is_reversed = self.direction(access)? < 0;
        let lowest = thread::address(b, access, &points[if is_reversed { points.len() - 1 } else { 0 }]);
        Some(([access.buffer?, build::index(b, lowest)], is_reversed))
    }

    fn load(&self, b: &mut Builder<'_>, access: &Access, points: &[Point]) -> Vec<ValueId> {
        let Some((place, is_reversed)) = self.vector(b, access, points) else {
            if self.lanes == Lanes::InRow && self.parallel.last().is_some_and(|&inner| !access.moves_along(inner)) {
                return vec![thread::load(b, access, &points[0]); points.len()];
            }
            return points.iter().map(|point| thread::load(b, access, point)).collect();
        };
        let ty = Type::vector(&[LANES], access.element);
        let vector = b.op("vector.load").operands(&place).attr("alignment", alignment(access)).value(ty);
        let lane = |lane| {
            let position = Attr::i64_array([if is_reversed { LANES - 1 - lane } else { lane }]);
            b.op("vector.extract").operand(vector).attr("static_position", position).value(access.element)
        };
        (0..LANES).map(lane).collect()
    }

    fn store(&self, b: &mut Builder<'_>, mut values: Vec<ValueId>, access: &Access, points: &[Point]) {
        let Some((place, is_reversed)) = self.vector(b, access, points) else {
            return values.iter().zip(points).for_each(|(&value, point)| thread::store(b, value, access, point));
        };
        if is_reversed {
            values.reverse();
        }
        let vector = b.value("vector.from_elements", &values, Type::vector(&[LANES], access.element));
        b.op("vector.store").operand(vector).operands(&place).attr("alignment", alignment(access)).insert();
    }

    /// Values that belong to several lanes are kept lane by lane.
    fn run(&self, b: &mut Builder<'_>, first: Index) {
        let (nest, points) = (self.nest, self.points(b, first));
        let start = |output| match thread::known_start(b, nest, output) {
            Some(value) => vec![value; points.len()],
            None => self.load(b, &output.access, &points),
        };
        let starts: Vec<_> = nest.outputs.iter().map(start).collect();
        let starts: Vec<_> = (0..points.len()).flat_map(|lane| starts.iter().map(move |lanes| lanes[lane])).collect();
        let ranges: Vec<_> = nest.reductions().map(|each| [0.into(), nest.size(each).emit(b), 1.into()]).collect();
        let results = build::loop_nest(b, &ranges, &starts, |b, indices, currents| {
            let mut points = points.clone();
            for (each, &index) in nest.reductions().zip(indices) {
                points.iter_mut().for_each(|point| point[each] = index.into());
            }
            let inputs: Vec<_> = nest.inputs.iter().map(|input| self.load(b, &input.access, &points)).collect();
            let lane = |(lane, currents)| {
                let inputs: Vec<_> = inputs.iter().map(|lanes: &Vec<_>| lanes[lane]).collect();
                thread::compute(b, nest, &inputs, currents)
            };
            currents.chunks(nest.outputs.len()).enumerate().flat_map(lane).collect()
        });
        for (position, output) in nest.outputs.iter().enumerate() {
            let lanes = results.iter().skip(position).step_by(nest.outputs.len()).copied().collect();
            self.store(b, lanes, &output.access, &points);
        }
    }
}

fn alignment(access: &Access) -> Attr {
    Attr::i64(access.element_bytes() * LANES)
}

//! The loops of a kernel: one for each point of each lattice.

use rilm_ir::{AffineExpr, Builder, Type, ValueId};

use super::Strategy;
use super::bands::Bands;
use super::evaluate::Evaluator;
use super::expression::{Node, Rule};
use super::lanes::Counted;
use super::lattice::{Lattice, Operands, members};
use super::output::{Output, element};
use super::plan::Plan;
use crate::build::{self, Index};
use crate::sparse::emit::{self, compare};
use crate::sparse::storage::Storage;

pub(crate) enum Source {
    Unread,
    Dense(ValueId),
    Sparse(Box<Storage>),
}

/// What is known inside some of the loops.
#[derive(Clone)]
pub(crate) struct Point {
    /// The number of loops that have been entered.
    depth: usize,
    /// By loop; zero for one that has not been entered.
    pub indices: Vec<Index>,
    /// For each sparse operand, its next level and its position in the level above.
    pub cursors: Vec<(usize, Index)>,
    pub absent: Operands,
    /// The part of the outermost loop that is to be run, if not all.
    band: Option<[Index; 2]>,
}

impl Point {
    fn advance(&mut self, operand: usize, position: Index) {
        self.cursors[operand] = (self.cursors[operand].0 + 1, position);
    }
}

/// When the result is computed at the places where no sparse operand has an entry.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DensePart {
    /// In step with the entries.
    Interleaved,
    /// Before the loops, which then only scatter.
    Done,
    /// At the start of each iteration of the outermost loop, so that the row is in the cache for the scatter.
    ByRows,
}

/// All that the loops need but their output.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub plan: &'a Plan,
    pub sizes: &'a [Index],
    pub sources: &'a [Source],
    pub dense_part: DensePart,
    pub strategy: Strategy,
}

impl<'a> Inputs<'a> {
    pub(crate) fn writing(self, output: &'a Output<'a>) -> Loops<'a> {
        let Inputs { plan, sizes, sources, dense_part, strategy } = self;
        Loops { plan, sizes, sources, output, dense_part, strategy }
    }
}

pub(crate) struct Loops<'a> {
    pub plan: &'a Plan,
    pub sizes: &'a [Index],
    pub sources: &'a [Source],
    pub output: &'a Output<'a>,
    pub dense_part: DensePart,
    pub strategy: Strategy,
}

/// One loop's walk along its operands, below a point.
struct Sweep<'a> {
    point: &'a Point,
    lattice: Lattice,
    walked: Operands,
    /// By operand, the next position and the end.
    ranges: Vec<[Index; 2]>,
    /// The next coordinate, where the loop visits all.
    next: Index,
}

impl Loops<'_> {
    pub(crate) fn emit(
        &self,
        b: &mut Builder<'_>,
        absent: Operands,
        band: Option<[Index; 2]>,
        state: &[ValueId],
    ) -> Vec<ValueId> {
        let (indices, cursors) =
            (vec![Index::Const(0); self.sizes.len()], vec![(0, Index::Const(0)); self.sources.len()]);
        self.enter(b, Point { depth: 0, indices, cursors, absent, band }, state)
    }

    fn storage(&self, operand: usize) -> &Storage {
        let Source::Sparse(storage) = &self.sources[operand] else { unreachable!("the operand is sparse") };
        storage
    }

    fn is_done(&self, absent: Operands) -> bool {
        self.dense_part != DensePart::Interleaved && self.plan.sparse() & !absent == 0
    }

    /// The subscript of each level that the operand has not gone down yet, and whether it has coordinates.
    pub(crate) fn levels_left(&self, point: &Point, operand: usize) -> std::vec::IntoIter<(&AffineExpr, bool)> {
        self.plan.subscripts(operand).skip(point.cursors[operand].0).collect::<Vec<_>>().into_iter()
    }

    /// Goes down the dense levels whose subscripts are known by now. Returns an operand and a coordinate to search for.
    fn descend(&self, b: &mut Builder<'_>, point: &mut Point) -> Option<(usize, Index)> {
        for operand in members(self.plan.sparse() & !point.absent) {
            for (subscript, is_stored) in self.levels_left(point, operand) {
                if self.plan.order[point.depth..].iter().any(|&dim| subscript.uses_dim(dim)) {
                    break;
                }
                let ((level, parent), at) = (point.cursors[operand], build::affine(b, subscript, &point.indices, &[]));
                if is_stored {
                    return Some((operand, at));
                }
                let size = self.storage(operand).level_size(b, level);
                point.advance(operand, build::mul_add(b, parent, size, at));
            }
        }
        None
    }

    fn enter(&self, b: &mut Builder<'_>, mut point: Point, state: &[ValueId]) -> Vec<ValueId> {
        if self.is_done(point.absent) || self.plan.lattice(0, point.absent).points().is_empty() {
            return state.to_vec();
        }
        if let Some((operand, at)) = self.descend(b, &mut point) {
            let ((level, parent), types) = (point.cursors[operand], emit::types_of(b, state));
            let (is_there, position) = self.storage(operand).find(b, level, parent, at);
            let missed = Point { absent: point.absent | (1 << operand), ..point.clone() };
            point.advance(operand, position);
            let found = |b: &mut Builder<'_>| self.enter(b, point, state);
            return build::if_else(b, is_there, &types, found, |b| self.enter(b, missed, state));
        }
        let inner = |b: &mut Builder<'_>, state: &[ValueId]| match point.depth == self.plan.order.len() {
            true => self.innermost(b, &point, state),
            false => self.next_loop(b, &point, state),
        };
        match self.output.depth == Some(point.depth) {
            true => self.output.accumulate(b, &point.indices, state, inner),
            false => inner(b, state),
        }
    }

    fn next_loop(&self, b: &mut Builder<'_>, point: &Point, state: &[ValueId]) -> Vec<ValueId> {
        let dim = self.plan.order[point.depth];
        let is_walked = |&operand: &usize| {
            let next = self.levels_left(point, operand).next();
            next.is_some_and(|(subscript, is_stored)| is_stored && subscript.as_dim() == Some(dim))
        };
        let walked: Operands = members(self.plan.sparse() & !point.absent).filter(is_walked).map(|it| 1 << it).sum();
        let mut lattice = self.plan.lattice(walked, point.absent);
        lattice.retain(|&case| !self.is_done(point.absent | (walked & !case)));
        let mut ranges = vec![[Index::Const(0); 2]; self.sources.len()];
        for operand in members(lattice.points().first().copied().unwrap_or(0)) {
            let (level, parent) = point.cursors[operand];
            ranges[operand] = self.storage(operand).children(b, level, parent);
        }
        let (cases, mut state) = (lattice.points().to_vec(), state.to_vec());
        let mut sweep = Sweep { point, lattice, walked, ranges, next: Index::Const(0) };
        for case in cases {
            state = match case.count_ones() + u32::from(sweep.lattice.is_everywhere()) {
                1 => self.count_through(b, &sweep, case, &state),
                _ => self.co_iterate(b, &mut sweep, case, &state),
            };
        }
        state
    }

    fn coordinate(&self, b: &mut Builder<'_>, sweep: &Sweep<'_>, operand: usize, position: ValueId) -> Index {
        self.storage(operand).coordinate(b, sweep.point.cursors[operand].0, position)
    }

    /// The point at a coordinate of the loop, which these operands have at these positions and the others lack.
    fn inside(&self, sweep: &Sweep<'_>, at: Index, present: &[(usize, ValueId)]) -> Point {
        let mut point = sweep.point.clone();
        point.indices[self.plan.order[point.depth]] = at;
        point.depth += 1;
        point.absent |= sweep.walked;
        for &(operand, position) in present {
            point.absent &= !(1 << operand);
            point.advance(operand, position.into());
        }
        point
    }

    /// A counted loop over the rest of one operand's entries, or of all coordinates.
    fn count_through(&self, b: &mut Builder<'_>, sweep: &Sweep<'_>, case: Operands, state: &[ValueId]) -> Vec<ValueId> {
        let (dim, walked) = (self.plan.order[sweep.point.depth], members(case).next());
        let range = walked.map_or([sweep.next, self.sizes[dim]], |operand| sweep.ranges[operand]);
        let range = sweep.point.band.filter(|_| sweep.point.depth == 0).unwrap_or(range);
        let point_at = |b: &mut Builder<'_>, counter: ValueId| match walked {
            Some(operand) => self.inside(sweep, self.coordinate(b, sweep, operand, counter), &[(operand, counter)]),
            None => self.inside(sweep, counter.into(), &[]),
        };
        let fills_row = self.dense_part == DensePart::ByRows && sweep.point.depth == 0;
        let body = |b: &mut Builder<'_>, counter: ValueId, state: &[ValueId]| {
            let point = point_at(b, counter);
            if fills_row {
                let empty = Point { absent: point.absent | self.plan.sparse(), ..point.clone() };
                Loops { dense_part: DensePart::Interleaved, ..*self }.enter(b, empty, state);
            }
            self.enter(b, point, state)
        };
        let [start, end] = range;
        if self.strategy.vectorize
            && sweep.point.depth + 1 == self.plan.order.len()
            && sweep.lattice.points().len() == 1
        {
            let outer = Point { absent: sweep.point.absent | (sweep.walked & !case), ..sweep.point.clone() };
            let lane = |b: &mut Builder<'_>, counter: ValueId| {
                let mut point = point_at(b, counter);
                self.descend(b, &mut point);
                point
            };
            if let Some((rest, state)) = self.in_vectors(b, (&outer, Counted { dim, walked, range }), &lane, state) {
                return build::for_loop(b, [rest, end, Index::Const(1)], &state, body);
            }
        }
        let has_own_elements =
            self.output.buffer().is_some() && self.plan.map(self.plan.output()).position_of(dim).is_some();
        if !(self.strategy.parallel && sweep.point.depth == 0 && has_own_elements) {
            return build::for_loop(b, [start, end, Index::Const(1)], state, body);
        }
        let by_row = walked.map_or(self.plan.starting_with(dim) & !sweep.point.absent, |operand| {
            Operands::from(sweep.point.cursors[operand].0 == 0) << operand
        });
        let starts = Bands::starts(self.sources, by_row);
        if !starts.is_empty() && !fills_row {
            Bands::new(b, (self.plan, self.sizes), range, starts, Index::Const(0)).each(b, |b, _, [start, end]| {
                build::for_loop(b, [start, end, Index::Const(1)], &[], body);
            });
            return Vec::new();
        }
        let [start, end, step] = [start, end, Index::Const(1)].map(|bound| build::index(b, bound));
        let region = b.body(&[Type::index()], |b, counter| {
            body(b, counter[0], &[]);
            b.op("scf.reduce").insert();
        });
        b.op("scf.parallel").operand(start).operand(end).operand(step).operands(&[]).region(region).insert();
        Vec::new()
    }

    /// Walks the operands of the case together until one of them runs out.
    fn co_iterate(
        &self,
        b: &mut Builder<'_>,
        sweep: &mut Sweep<'_>,
        case: Operands,
        state: &[ValueId],
    ) -> Vec<ValueId> {
        let (operands, is_everywhere) = (members(case).collect::<Vec<_>>(), sweep.lattice.is_everywhere());
        let counters =
            operands.iter().map(|&operand| sweep.ranges[operand][0]).chain(is_everywhere.then_some(sweep.next));
        let counters = build::index_values(b, &counters.collect::<Vec<_>>());
        let all_go_on = |b: &mut Builder<'_>, carried: &[ValueId]| {
            let each =
                operands.iter().zip(carried).map(|(&operand, &at)| compare(b, "ult", at, sweep.ranges[operand][1]));
            let each: Vec<_> = each.collect();
            emit::all(b, &each)
        };
        let mut ends = emit::while_loop(b, &[&counters[..], state].concat(), all_go_on, |b, carried| {
            let heads: Vec<_> = operands.iter().copied().zip(carried.iter().copied()).collect();
            let ahead: Vec<_> = heads.iter().map(|&(operand, at)| self.coordinate(b, sweep, operand, at)).collect();
            let at = match is_everywhere {
                true => carried[operands.len()].into(),
                false => ahead[1..].iter().fold(ahead[0], |least, &other| build::min(b, least, other)),
            };
            let hits: Vec<_> = ahead.iter().map(|&ahead| compare(b, "eq", ahead, at)).collect();
            let cases: Vec<_> = sweep.lattice.points().iter().copied().filter(|other| other & !case == 0).collect();
            let state = self.choose(b, sweep, (at, &heads, &hits), &cases, &carried[counters.len()..]);
            let mut next = Vec::new();
            for (&(_, position), &hit) in heads.iter().zip(&hits) {
                let following = emit::next(b, position);
                next.push(build::select(b, hit, following, position));
            }
            next.extend(is_everywhere.then(|| emit::next(b, at)));
            [next, state].concat()
        });
        operands.iter().zip(&ends).for_each(|(&operand, &end)| sweep.ranges[operand][0] = end.into());
        if is_everywhere {
            sweep.next = ends[operands.len()].into();
        }
        ends.split_off(counters.len())
    }

    /// The body for the first of the cases whose operands all have the coordinate.
    fn choose(
        &self,
        b: &mut Builder<'_>,
        sweep: &Sweep<'_>,
        step: (Index, &[(usize, ValueId)], &[ValueId]),
        cases: &[Operands],
        state: &[ValueId],
    ) -> Vec<ValueId> {
        let ((at, heads, hits), Some((&case, others))) = (step, cases.split_first()) else { return state.to_vec() };
        let needed =
            heads.iter().copied().zip(hits.iter().copied()).filter(|((operand, _), _)| case >> operand & 1 == 1);
        let (present, hits): (Vec<_>, Vec<_>) = needed.unzip();
        let body = |b: &mut Builder<'_>| self.enter(b, self.inside(sweep, at, &present), state);
        if case == 0 {
            return body(b);
        }
        let (fits, types) = (emit::all(b, &hits), emit::types_of(b, state));
        build::if_else(b, fits, &types, body, |b| self.choose(b, sweep, step, others, state))
    }

    pub(crate) fn leaf(
        &self,
        b: &mut Builder<'_>,
        point: &Point,
        node: &Node,
        accumulated: Option<ValueId>,
    ) -> ValueId {
        match (node, accumulated) {
            (&Node::Index(dim), _) => build::index(b, point.indices[dim]),
            (&Node::Operand(operand), Some(accumulated)) if operand == self.plan.output() => accumulated,
            (&Node::Operand(operand), _) => match &self.sources[operand] {
                Source::Dense(buffer) => element(b, self.plan, operand, *buffer, &point.indices),
                _ => emit::get(b, self.storage(operand).values, point.cursors[operand].1),
            },
            _ => unreachable!("the node is a leaf"),
        }
    }

    fn innermost(&self, b: &mut Builder<'_>, point: &Point, state: &[ValueId]) -> Vec<ValueId> {
        if self.plan.is_idle(point.absent) {
            return state.to_vec();
        }
        let (expression, root) = (&self.plan.expression, self.plan.expression.root());
        // What a `sparse_tensor.select` drops is neither stored nor reduced.
        let candidates = match expression.op(root) {
            Some((_, Rule::Reduce, children)) if self.plan.updates => &children[..2],
            _ if self.plan.accumulates => &[],
            _ => std::slice::from_ref(&root),
        };
        let filter = candidates.iter().find(|&&node| matches!(expression.op(node), Some((_, Rule::Filter, _))));
        let is_kept = filter.map(|&filter| {
            Evaluator::new(expression, point.absent, &|b, node| self.leaf(b, point, node, None)).passes(b, filter)
        });
        emit::update_if(b, is_kept, state, |b| {
            self.output.visit(b, &point.indices, state, |b, accumulated| {
                let leaves = |b: &mut Builder<'_>, node: &Node| self.leaf(b, point, node, accumulated);
                Evaluator::new(expression, point.absent, &leaves).value(b, root)
            })
        })
    }
}

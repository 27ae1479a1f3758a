//! An innermost loop, several iterations at a time.

use rilm_ir::{AffineMap, Attr, Builder, Flag, Module, OpBuilder, Type, ValueId};

use super::evaluate::Evaluator;
use super::expression::{Node, Rule};
use super::loops::{Loops, Point, Source};
use super::output::subscripts;
use super::plan::Plan;
use crate::build::{self, Index};
use crate::sparse::emit;

const VECTOR_BITS: u32 = 256;

/// A counted loop: over the stored entries of one operand, or over all coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Counted {
    pub dim: usize,
    pub walked: Option<usize>,
    pub range: [Index; 2],
}

/// Gives the point of an iteration, from the loop's counter.
pub(crate) type PointAt<'a> = dyn Fn(&mut Builder<'_>, ValueId) -> Point + 'a;

impl Plan {
    fn has_vector_ops(&self, module: &Module) -> bool {
        let expression = &self.expression;
        let is_word = |ty: Type| (ty.is_float() || ty.is_signless_int()) && matches!(ty.width(), Some(32 | 64));
        let fits = |(node, &value): (&Node, &ValueId)| {
            is_word(module.ty(value))
                && match node {
                    Node::Op { op, rule, .. } => {
                        let op = module.op(*op);
                        op.is("arith.constant")
                            || (op.has(Flag::Elementwise) && op.results().len() == 1 && *rule != Rule::Choice)
                    }
                    _ => true,
                }
        };
        expression.nodes.iter().zip(&expression.values).all(fits)
    }

    /// Whether the result is a matrix whose rows are all visited, and can be computed from whole vectors.
    pub(crate) fn has_vector_rows(&self, module: &Module) -> bool {
        let [row, column] = self.order[..] else { return false };
        let fits = |operand: usize| match self.walks[operand] {
            Some(_) => {
                self.subscripts(operand).all(|(at, is_stored)| !is_stored || (at.uses_dim(column) && !at.uses_dim(row)))
            }
            None => {
                let mut inward = self.map(operand).results.iter().rev();
                inward.next().is_none_or(|last| last.as_dim() == Some(column) || !last.uses_dim(column))
                    && inward.all(|subscript| !subscript.uses_dim(column))
            }
        };
        *self.map(self.output()) == AffineMap::projection(2, [row, column])
            && (0..self.walks.len()).all(fits)
            && self.has_vector_ops(module)
    }
}

impl Loops<'_> {
    /// Runs as many whole vectors as the innermost loop has, if it can. Returns where the rest starts, and the state.
    pub(crate) fn in_vectors(
        &self,
        b: &mut Builder<'_>,
        (outer, counted): (&Point, Counted),
        point_at: &PointAt<'_>,
        state: &[ValueId],
    ) -> Option<(Index, Vec<ValueId>)> {
        let element = b.ty(self.plan.kernel.outputs[0].0).element();
        let sums = !self.plan.is_output_loop(counted.dim) && self.output.carries_value() && self.is_plain_sum(b.module);
        let buffer = self.output.buffer().filter(|_| self.is_contiguous(self.plan.output(), counted));
        if !(sums || buffer.is_some()) || !self.has_vector_body(b.module, outer, counted) {
            return None;
        }
        let lanes = i64::from(VECTOR_BITS / element.width()?);
        let (ty, [start, end]) = (Type::vector(&[lanes], element), counted.range);
        let length = build::sub(b, end, start);
        let vectors = build::div(b, length, lanes);
        let rest = build::mul_add(b, vectors, lanes, start);
        let range = [start, rest, lanes.into()];
        if let Some(buffer) = buffer {
            build::for_loop(b, range, &[], |b, counter, _| {
                let points = lane_points(b, point_at, counter, lanes);
                let at = subscripts(b, self.plan, self.plan.output(), &points[0].indices);
                let old = self.plan.accumulates.then(|| read(b, buffer, &at, lanes));
                let (new, at) = (self.vector_value(b, &points, counted, old), build::index_values(b, &at));
                in_bounds(b.op("vector.transfer_write").operand(new).operand(buffer).operands(&at), at.len()).insert();
                Vec::new()
            });
            return Some((rest, state.to_vec()));
        }
        let has_vectors = emit::compare(b, "sgt", vectors, 0);
        let state = emit::update_if(b, Some(has_vectors), state, |b| {
            let nothing = if element.is_float() { build::float(b, -0.0, ty) } else { build::zero(b, ty) };
            let partial = build::for_loop(b, range, &[nothing], |b, counter, partial| {
                let points = lane_points(b, point_at, counter, lanes);
                vec![self.vector_value(b, &points, counted, Some(partial[0]))]
            });
            let kind = build::dialect_enum(b.module, "vector.kind", "add");
            let total =
                b.op("vector.reduction").operand(partial[0]).operand(state[0]).attr("kind", kind).value(element);
            self.output.visit(b, &outer.indices, state, |_, _| total)
        });
        Some((rest, state))
    }

    /// Whether the root adds something to the accumulator.
    fn is_plain_sum(&self, module: &Module) -> bool {
        let root = self.plan.expression.op(self.plan.expression.root());
        self.plan.commutes() && root.is_some_and(|(op, ..)| matches!(module.op(op).name(), "arith.addf" | "arith.addi"))
    }

    /// Whether each iteration evaluates the same arithmetic, with no search.
    fn has_vector_body(&self, module: &Module, outer: &Point, counted: Counted) -> bool {
        let stored_below =
            |operand: usize| self.levels_left(outer, operand).filter(|&(_, is_stored)| is_stored).count();
        let mut present = super::lattice::members(self.plan.sparse() & !outer.absent);
        !self.plan.is_idle(outer.absent)
            && self.plan.has_vector_ops(module)
            && present.all(|operand| stored_below(operand) == usize::from(counted.walked == Some(operand)))
    }

    /// Whether consecutive iterations take consecutive elements of the operand.
    fn is_contiguous(&self, operand: usize, counted: Counted) -> bool {
        let mut subscripts: Vec<_> = match &self.plan.walks[operand] {
            Some(_) => self.plan.subscripts(operand).map(|(subscript, _)| subscript).collect(),
            None => self.plan.map(operand).results.iter().collect(),
        };
        counted.walked.is_none_or(|walked| walked == operand)
            && subscripts.pop().is_some_and(|last| last.as_dim() == Some(counted.dim))
            && !subscripts.iter().any(|subscript| subscript.uses_dim(counted.dim))
    }

    fn vector_value(&self, b: &mut Builder<'_>, points: &[Point], counted: Counted, old: Option<ValueId>) -> ValueId {
        let (lanes, first) = (points.len() as i64, &points[0]);
        let leaves = |b: &mut Builder<'_>, node: &Node| {
            let &Node::Operand(operand) = node else { unreachable!("an index has no vector body") };
            if let Some(old) = old.filter(|_| operand == self.plan.output()) {
                return old;
            }
            if !self.plan.map(operand).results.iter().any(|subscript| subscript.uses_dim(counted.dim)) {
                return self.leaf(b, first, node, None);
            }
            match &self.sources[operand] {
                Source::Dense(buffer) if self.is_contiguous(operand, counted) => {
                    let at = subscripts(b, self.plan, operand, &first.indices);
                    read(b, *buffer, &at, lanes)
                }
                Source::Sparse(storage) if self.is_contiguous(operand, counted) => {
                    read(b, storage.values, &[first.cursors[operand].1], lanes)
                }
                _ => {
                    let elements: Vec<_> = points.iter().map(|point| self.leaf(b, point, node, None)).collect();
                    b.value("vector.from_elements", &elements, Type::vector(&[lanes], b.ty(elements[0])))
                }
            }
        };
        let value = Evaluator::new(&self.plan.expression, first.absent, &leaves).value(b, self.plan.expression.root());
        emit::in_lanes(b, value, lanes)
    }
}

fn lane_points(b: &mut Builder<'_>, point_at: &PointAt<'_>, counter: ValueId, lanes: i64) -> Vec<Point> {
    let point = |lane: i64| {
        let counter = build::add(b, counter, lane);
        let counter = build::index(b, counter);
        point_at(b, counter)
    };
    (0..lanes).map(point).collect()
}

/// Finishes a transfer along the last dimension, without a mask.
fn in_bounds<'b, 'm>(transfer: OpBuilder<'b, 'm>, rank: usize) -> OpBuilder<'b, 'm> {
    let map = Attr::affine_map(AffineMap::minor_identity(rank, 1));
    transfer.operands(&[]).attr("permutation_map", map).attr("in_bounds", Attr::array([Attr::bool(true)]))
}

fn read(b: &mut Builder<'_>, buffer: ValueId, at: &[Index], lanes: i64) -> ValueId {
    let element = b.ty(buffer).element();
    let (at, padding) = (build::index_values(b, at), build::zero(b, element));
    let transfer = b.op("vector.transfer_read").operand(buffer).operands(&at).operand(padding);
    in_bounds(transfer, at.len()).value(Type::vector(&[lanes], element))
}

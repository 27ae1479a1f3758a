//! A nest's body, applied to all lanes of a tile.

use rilm_ir::{Builder, Module, OpId, Type, ValueId, ValueMap};
use rustc_hash::FxHashMap;

use super::lanes::{self, Origin};
use super::nest::Nest;
use super::schedule::Schedule;
use super::tile::Span;
use crate::build::{self, Index};

/// The value in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lanes {
    Uniform(ValueId),
    /// The index in the first lane, and the step to each next one.
    Ramp(ValueId, i64),
    Varying(ValueId),
}

impl Lanes {
    /// A value of the span's width.
    pub(crate) fn widened(self, b: &mut Builder<'_>, span: Span) -> ValueId {
        match self {
            Lanes::Uniform(scalar) if span.width > 1 => lanes::broadcast(b, scalar, span.width),
            Lanes::Uniform(value) | Lanes::Varying(value) => value,
            Lanes::Ramp(first, step) => {
                let offsets: Vec<_> = (0..span.width).map(|lane| lane.min(span.count - 1).wrapping_mul(step)).collect();
                let (firsts, offsets) =
                    (lanes::broadcast(b, first, span.width), lanes::constants(b, Type::index(), &offsets));
                build::binary(b, "arith.addi", firsts, offsets)
            }
        }
    }

    /// The first lane and the step, if the lanes are evenly spaced.
    fn as_ramp(self) -> Option<(ValueId, i64)> {
        match self {
            Lanes::Uniform(value) => Some((value, 0)),
            Lanes::Ramp(first, step) => Some((first, step)),
            Lanes::Varying(_) => None,
        }
    }

    fn lane(self, b: &mut Builder<'_>, lane: i64) -> ValueId {
        match self {
            Lanes::Uniform(value) => value,
            Lanes::Ramp(first, step) => {
                let index = build::add(b, first, lane.wrapping_mul(step));
                build::index(b, index)
            }
            Lanes::Varying(vector) => lanes::extract(b, vector, lane),
        }
    }
}

pub(crate) struct Body<'a> {
    nest: &'a Nest,
    schedule: &'a Schedule,
    span: Span,
    values: FxHashMap<ValueId, Lanes>,
    /// Rows share what a step gave for the same operands.
    done: FxHashMap<(OpId, Vec<Lanes>), Vec<Lanes>>,
    widened: FxHashMap<Lanes, ValueId>,
}

impl<'a> Body<'a> {
    pub(crate) fn new(nest: &'a Nest, schedule: &'a Schedule, span: Span, loaded: &ValueMap) -> Body<'a> {
        let values = loaded.iter().map(|(&value, &scalar)| (value, Lanes::Uniform(scalar))).collect();
        Body { nest, schedule, span, values, done: FxHashMap::default(), widened: FxHashMap::default() }
    }

    pub(crate) fn bind(&mut self, value: ValueId, lanes: Lanes) {
        self.values.insert(value, lanes);
    }

    fn get(&self, value: ValueId) -> Lanes {
        self.values.get(&value).copied().unwrap_or(Lanes::Uniform(value))
    }

    fn vector(&mut self, b: &mut Builder<'_>, lanes: Lanes) -> ValueId {
        *self.widened.entry(lanes).or_insert_with(|| lanes.widened(b, self.span))
    }

    /// The next value of each output, once the inputs are bound.
    pub(crate) fn run(&mut self, b: &mut Builder<'_>, currents: &[Option<ValueId>]) -> Vec<ValueId> {
        let (nest, held) = (self.nest, if self.span.width == 1 { Lanes::Uniform } else { Lanes::Varying });
        for (output, current) in nest.outputs.iter().zip(currents) {
            self.values.extend(current.map(|current| (output.current, held(current))));
        }
        let fused: Vec<_> =
            nest.steps.iter().filter_map(|&step| Some((step, self.fused_product(b.module, step)?))).collect();
        for &step in nest.steps.iter().filter(|&&step| fused.iter().all(|(_, fma)| fma.product != step)) {
            let results = match fused.iter().find(|(sum, _)| *sum == step) {
                Some((_, fma)) => {
                    let operands = fma.operands.map(|operand| self.vector(b, self.get(operand)));
                    vec![held(match self.schedule.multiplies_pairs {
                        true => super::pairs::add_products(b, operands),
                        false => b.value("math.fma", &operands, b.ty(operands[0])),
                    })]
                }
                None => self.step(b, step),
            };
            self.values.extend(b.module.op(step).results().ids().iter().copied().zip(results));
        }
        nest.outputs.iter().map(|output| self.vector(b, self.get(output.next))).collect()
    }

    /// A sum that may be reordered takes in the product that it adds.
    fn fused_product(&self, module: &Module, step: OpId) -> Option<FusedProduct> {
        let (sum, product) = match self.schedule {
            Schedule { multiplies_pairs: true, .. } => ("arith.addi", "arith.muli"),
            Schedule { fuses_products: true, .. } => ("arith.addf", "arith.mulf"),
            _ => return None,
        };
        let combiners = self.schedule.combiners.as_ref()?;
        let position = combiners.iter().position(|combiner| combiner.op == step && module.op(step).is(sum))?;
        let term = module.value(combiners[position].term);
        let product = term.defining_op().filter(|op| op.is(product) && self.nest.steps.contains(&op.id()))?;
        let operands = [product.operand(0).id(), product.operand(1).id(), self.nest.outputs[position].current];
        (term.has_one_use() && term.ty().width() >= Some(32))
            .then_some(FusedProduct { product: product.id(), operands })
    }

    fn step(&mut self, b: &mut Builder<'_>, step: OpId) -> Vec<Lanes> {
        let mut used = Vec::new();
        b.module.op(step).walk(&mut |op| used.extend(op.operands().ids()));
        let key = (step, used.iter().map(|&value| self.get(value)).collect::<Vec<_>>());
        if let Some(results) = self.done.get(&key) {
            return results.clone();
        }
        let operands = &key.1;
        let results = if operands.iter().all(|lanes| matches!(lanes, Lanes::Uniform(_))) {
            on_first_lane(b, step, &used, operands).into_iter().map(Lanes::Uniform).collect()
        } else if let Some(stride) = ramp_step(b.module, step, operands) {
            vec![Lanes::Ramp(on_first_lane(b, step, &used, operands)[0], stride)]
        } else if b.module.op(step).is("memref.load") {
            vec![Lanes::Varying(self.look_up(b, used[0], &operands[1..]))]
        } else {
            self.on_vectors(b, step, operands)
        };
        self.done.insert(key, results.clone());
        results
    }

    fn on_vectors(&mut self, b: &mut Builder<'_>, step: OpId, operands: &[Lanes]) -> Vec<Lanes> {
        let operands: Vec<_> = operands.iter().map(|&lanes| self.vector(b, lanes)).collect();
        let op = b.module.op(step);
        let types: Vec<_> = op.results().types().map(|ty| Type::vector(&[self.span.width], ty)).collect();
        let (name, attrs) = (op.name(), op.attrs().to_vec());
        let made = b.op(name).operands(&operands).attrs(attrs).results(&types).insert();
        b.module.op(made).results().ids().iter().map(|&result| Lanes::Varying(result)).collect()
    }

    fn look_up(&self, b: &mut Builder<'_>, memref: ValueId, indices: &[Lanes]) -> ValueId {
        let Span { count, width, .. } = self.span;
        let is_contiguous = b.ty(memref).strides_and_offset().is_some_and(|(strides, _)| strides.last() == Some(&1));
        let ramps: Option<Vec<_>> = indices.iter().map(|index| index.as_ramp()).collect();
        if let Some([outer @ .., (first, step)]) = ramps.as_deref()
            && is_contiguous
            && outer.iter().all(|&(_, step)| step == 0)
        {
            let outer: Vec<_> = outer.iter().map(|&(index, _)| index).collect();
            let offsets: Vec<_> = (0..count).map(|lane| lane.wrapping_mul(*step)).collect();
            return Origin { memref, outer: &outer, last: Index::Value(*first) }.load(b, &offsets, width);
        }
        let element = |lane| {
            let indices: Vec<_> = indices.iter().map(|index| index.lane(b, lane)).collect();
            build::load(b, memref, &indices)
        };
        let inner = self.nest.size(self.schedule.inner_loop).as_const().unwrap_or(1);
        let elements = (0..count * inner).map(element).collect();
        lanes::from_elements(b, elements, width)
    }
}

struct FusedProduct {
    product: OpId,
    operands: [ValueId; 3],
}

/// Copies the op, with the first lane of each value that it uses.
fn on_first_lane(b: &mut Builder<'_>, step: OpId, used: &[ValueId], operands: &[Lanes]) -> Vec<ValueId> {
    let firsts = used.iter().zip(operands).filter_map(|(&value, lanes)| Some((value, lanes.as_ramp()?.0)));
    let copy = b.clone_op(step, &mut firsts.filter(|(value, first)| value != first).collect());
    b.module.op(copy).results().ids().to_vec()
}

/// The step of the op's result, if that is evenly spaced because its operands are.
fn ramp_step(module: &Module, step: OpId, operands: &[Lanes]) -> Option<i64> {
    let &[x, y] = operands else { return None };
    let ((x, x_step), (y, y_step)) = (x.as_ramp()?, y.as_ramp()?);
    match module.op(step).name() {
        "arith.addi" => x_step.checked_add(y_step),
        "arith.subi" => x_step.checked_sub(y_step),
        "arith.muli" if y_step == 0 => x_step.checked_mul(module.value(y).constant_int()?),
        "arith.muli" if x_step == 0 => y_step.checked_mul(module.value(x).constant_int()?),
        _ => None,
    }
}

//! Affine maps: constants and the maps of other `affine.apply` ops go into them, and unused operands go out.

use itertools::Itertools;
use rilm_dialects::affine::ForLoop;
use rilm_ir::{
    AffineExpr, AffineMap, AffineOp, Attr, AttrKind, Builder, IntegerSet, OPERAND_SEGMENTS, Op, OpId, Value, ValueId,
    Values,
};

use super::{Folded, Rewrite};
use crate::rewrite::defined_by;

/// A map with more parts stays in its own op, since each step of a chain may double what it takes in.
const LARGEST_ABSORBED: usize = 100;

fn is_small(map: &AffineMap) -> bool {
    let mut parts = 0..LARGEST_ABSORBED;
    !map.results.iter().any(|result| result.any(&mut |_| parts.next().is_none()))
}

fn map_of(op: Op<'_>) -> Option<&AffineMap> {
    op.attr("map")?.as_affine_map()
}

pub(super) fn fold(op: Op<'_>) -> Option<Folded> {
    let map = map_of(op).filter(|_| matches!(op.name(), "affine.apply" | "affine.min" | "affine.max"))?;
    match map.results[..] {
        [AffineExpr::Dim(position)] => Some(op.operand(position).into()),
        [AffineExpr::Symbol(position)] => Some(op.operand(map.dims + position).into()),
        _ => {
            let operands: Vec<_> = op.operands().iter().map(Value::constant_int).collect::<Option<_>>()?;
            let results = map.evaluate(&operands)?.into_iter();
            Some(Attr::index(if op.is("affine.max") { results.max() } else { results.min() }?).into())
        }
    }
}

/// The operands of a map that is being built.
#[derive(Default)]
struct Operands<'m> {
    dims: Vec<Value<'m>>,
    symbols: Vec<Value<'m>>,
}

impl<'m> Operands<'m> {
    /// The map's results in terms of these operands, which grow as needed.
    fn absorb(&mut self, map: &AffineMap, operands: &[Value<'m>], is_symbolic: bool) -> Vec<AffineExpr> {
        let mut inputs = operands
            .iter()
            .enumerate()
            .map(|(at, &value)| self.input(value, is_symbolic || at >= map.dims))
            .collect_vec();
        let symbols = inputs.split_off(map.dims);
        map.results.iter().map(|result| result.substitute(&inputs, &symbols)).collect()
    }

    fn input(&mut self, value: Value<'m>, is_symbolic: bool) -> AffineExpr {
        if let Some(constant) = value.constant_int() {
            return constant.into();
        }
        // One level at a time, so that a long chain costs no more than its length.
        let inner = defined_by(value, "affine.apply")
            .filter(|inner| inner.operands().iter().all(|value| defined_by(value, "affine.apply").is_none()));
        if let Some((inner, map)) = inner.and_then(|inner| Some((inner, map_of(inner).filter(|map| is_small(map))?))) {
            return self.absorb(map, &inner.operands().iter().collect_vec(), is_symbolic).remove(0);
        }
        let is_symbol = is_symbolic
            || value
                .block()
                .and_then(|block| block.parent_op())
                .is_some_and(|outer| outer.has(rilm_ir::Flag::AffineScope));
        let (list, make): (_, fn(usize) -> AffineExpr) =
            if is_symbol { (&mut self.symbols, AffineExpr::Symbol) } else { (&mut self.dims, AffineExpr::Dim) };
        make(list.iter().position(|&known| known == value).unwrap_or_else(|| {
            list.push(value);
            list.len() - 1
        }))
    }

    /// The map with these results, and only the operands that it uses.
    fn finish(self, results: &[AffineExpr]) -> (AffineMap, Vec<Value<'m>>) {
        let compact = |values: &[Value<'m>], make: fn(usize) -> AffineExpr| {
            let is_used = |at: &usize| results.iter().any(|result| result.any(&mut |part| *part == make(*at)));
            let used = (0..values.len()).filter(is_used).collect_vec();
            let renamed = (0..values.len()).map(|at| make(used.partition_point(|&kept| kept < at))).collect_vec();
            (renamed, used.into_iter().map(|at| values[at]).collect_vec())
        };
        let ((dims, dim_values), (symbols, symbol_values)) =
            (compact(&self.dims, AffineExpr::Dim), compact(&self.symbols, AffineExpr::Symbol));
        let results = results.iter().map(|result| result.substitute(&dims, &symbols));
        (AffineMap::new(dim_values.len(), symbol_values.len(), results), [dim_values, symbol_values].concat())
    }
}

/// Multiplies out sums and gathers like terms: dimensions, then symbols, then the rest, then the constant.
fn normalized(expr: &AffineExpr) -> Option<AffineExpr> {
    let (mut terms, mut constant, mut pending) = (Vec::<(AffineExpr, i64)>::new(), 0i64, vec![(expr, 1i64)]);
    while let Some((part, factor)) = pending.pop() {
        if let Some((a, b)) = part.sides(AffineOp::Add) {
            pending.extend([(b, factor), (a, factor)]);
        } else if let Some((base, by)) = part.with_const(AffineOp::Mul) {
            pending.push((base, factor.checked_mul(by)?));
        } else if let Some(value) = part.as_const() {
            constant = constant.checked_add(factor.checked_mul(value)?)?;
        } else if let Some((_, sum)) = terms.iter_mut().find(|(term, _)| term == part) {
            *sum = sum.checked_add(factor)?;
        } else {
            terms.push((part.clone(), factor));
        }
    }
    terms.sort_by_key(|(term, _)| match term {
        AffineExpr::Dim(position) => (0, *position),
        AffineExpr::Symbol(position) => (1, *position),
        _ => (2, 0),
    });
    Some(terms.into_iter().fold(AffineExpr::Const(0), |sum, (term, factor)| sum + term * factor) + constant)
}

/// The simplest map that gives the same results, and its operands.
fn simplified(map: &AffineMap, operands: Values<'_>) -> (AffineMap, Vec<ValueId>) {
    let mut gathered = Operands::default();
    let results = gathered.absorb(map, &operands.iter().collect_vec(), false);
    let results = results.iter().map(|result| normalized(result).unwrap_or(result.clone())).collect_vec();
    let (map, operands) = gathered.finish(&results);
    (map, operands.into_iter().map(Value::id).collect())
}

/// The results of a minimum or maximum, each once, and in the order of their coefficients if all are linear.
fn as_choices(map: AffineMap) -> AffineMap {
    let mut results = map.results.iter().unique().cloned().collect_vec();
    let at = |result: &AffineExpr, input: Option<usize>| {
        let point = (0..map.inputs()).map(|position| (Some(position) == input).into()).collect_vec();
        result.evaluate(&point[..map.dims], &point[map.dims..]).map(i128::from)
    };
    let is_curved = &mut |part: &AffineExpr| matches!(part, AffineExpr::Binary(op, _) if ![AffineOp::Add, AffineOp::Mul].contains(op));
    if !results.iter().any(|result| result.any(is_curved)) {
        results.sort_by_cached_key(|result| {
            let slopes = (0..map.inputs()).map(|input| Some(at(result, Some(input))? - at(result, None)?));
            slopes.chain([at(result, None)]).collect_vec()
        });
    }
    AffineMap { results, ..map }
}

fn simplify_condition(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let set = op.attr("condition")?.as_integer_set()?;
    let sides = AffineMap::new(set.dims, set.symbols, set.constraints.iter().map(|(side, _)| side.clone()));
    let (map, operands) = simplified(&sides, op.operands());
    if map == sides && operands == op.operands().ids() {
        return None;
    }
    let constraints =
        map.results.into_iter().zip(set.constraints.iter().map(|&(_, is_equality)| is_equality)).collect();
    b.module.set_attr(
        id,
        "condition",
        Attr::new(AttrKind::IntegerSet(IntegerSet { dims: map.dims, symbols: map.symbols, constraints })),
    );
    b.module.set_operands(id, &operands);
    Some(Rewrite::InPlace)
}

fn simplify_bounds(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let view = ForLoop::of(b.module.op(id))?;
    let [lower, upper] = [view.lower, view.upper].map(|bound| simplified(bound.map, bound.operands));
    let operands = [&lower.1[..], &upper.1[..], view.inits.ids()].concat();
    if lower.0 == *view.lower.map && upper.0 == *view.upper.map && operands == b.module.op(id).operands().ids() {
        return None;
    }
    let counts = [lower.1.len(), upper.1.len(), view.inits.len()].map(|count| count as i64);
    b.module.set_attr(id, OPERAND_SEGMENTS, Attr::i32_array(counts));
    b.module.set_attr(id, "lowerBoundMap", Attr::affine_map(lower.0));
    b.module.set_attr(id, "upperBoundMap", Attr::affine_map(upper.0));
    b.module.set_operands(id, &operands);
    Some(Rewrite::InPlace)
}

pub(super) fn rewrite(b: &mut Builder<'_>, id: OpId) -> Option<Rewrite> {
    let op = b.module.op(id);
    let leading = match op.name() {
        "affine.if" => return simplify_condition(b, id),
        "affine.for" => return simplify_bounds(b, id),
        "affine.apply" | "affine.min" | "affine.max" => 0,
        "affine.load" | "affine.vector_load" | "affine.prefetch" => 1,
        "affine.store" | "affine.vector_store" => 2,
        _ => return None,
    };
    let (map, old) = (map_of(op)?, op.operands().slice(leading..));
    let (simpler, new) = simplified(map, old);
    let simpler = if leading == 0 { as_choices(simpler) } else { simpler };
    if simpler == *map && new == old.ids() {
        return None;
    }
    let all = [op.operands().slice(..leading).ids(), &new].concat();
    let becomes_apply = leading == 0 && simpler.results.len() == 1 && !op.is("affine.apply");
    if becomes_apply {
        return Some(
            b.op("affine.apply")
                .operands(&all)
                .attr("map", Attr::affine_map(simpler))
                .value(rilm_ir::Type::index())
                .into(),
        );
    }
    b.module.set_attr(id, "map", Attr::affine_map(simpler));
    b.module.set_operands(id, &all);
    Some(Rewrite::InPlace)
}

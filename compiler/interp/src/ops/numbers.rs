//! Constants and elementwise arithmetic.

use itertools::Itertools;
use rilm_ir::{Attr, Flag, Op, Result, Type};
use rilm_passes::scalar::{Fault, ScalarOp};
use rilm_runtime::{Tensor, show_element};

use super::{Step, unsupported};
use crate::machine::{AtOp, fault};
use crate::{Machine, Value};

pub(super) fn step(op: Op<'_>) -> Result<Option<Step<'_>>> {
    if op.is("arith.select") && !op.operand(0).ty().is_shaped() {
        return Ok(Some(Step::Value(
            |m, op| Ok(m.take(op, op.operand(if m.int(op.operand(0)) != 0 { 1 } else { 2 }))),
        )));
    }
    if let Some(rule) = ScalarOp::of(op) {
        return Ok(Some(if op.result(0).ty().is_shaped() { Step::Elementwise(rule) } else { Step::Scalar(rule) }));
    }
    Ok(constant(op)?.map(Step::Constant))
}

fn constant(op: Op<'_>) -> Result<Option<Value>> {
    let Some(ty) = op.results().first().map(|result| result.ty()) else { return Ok(None) };
    let tensor = match (op.name(), op.attr("value").or(op.attr("values"))) {
        ("index.sizeof", _) => return Ok(Some(Value::index(64))),
        ("ub.poison", _) if !ty.is_memref() => Tensor::zeros(ty.element(), ty.shape()),
        ("complex.constant", Some(parts)) => {
            let parts = parts.as_array().unwrap_or_default().iter().filter_map(Attr::as_bits).collect_vec();
            let create = ty.complex_part().and_then(|part| ScalarOp::conversion("complex.create", part, ty));
            return create.map(|create| Ok(Value::Scalar(apply(op, &create, &parts)?[0]))).transpose();
        }
        (name, Some(value)) if op.has(Flag::ConstantLike) || name == "util.unfoldable_constant" => {
            Tensor::from_attr(op.module(), value)
        }
        _ => return Ok(None),
    };
    let tensor = tensor.at(op)?;
    // A `!tosa.shape` is not a shaped type, but holds several numbers.
    Ok(Some(if tensor.shape().is_empty() { Value::of_type(tensor, ty) } else { tensor.into() }))
}

/// Poison is not reported, since a program may compute it and leave it unused.
pub(crate) fn apply(op: Op<'_>, rule: &ScalarOp, operands: &[u128]) -> Result<[u128; 2]> {
    let what = match rule.apply(operands) {
        Ok(results) => return Ok(results),
        Err(Fault::Poison(bits)) => return Ok([bits, 0]),
        Err(Fault::DivisionByZero) => "divides by zero",
        Err(Fault::DivisionOverflow) => "overflows in a division",
    };
    let shown = operands.iter().zip(op.operands().types()).map(|(&bits, ty)| show_element(bits, ty.element()));
    Err(fault(op, format!("{what}: its operands are {}", shown.format(" and "))))
}

pub(crate) fn elementwise(m: &mut Machine<'_>, op: Op<'_>, rule: &ScalarOp) -> Result {
    let operands = m.take_all(op, op.operands());
    let mut shapes = operands.iter().filter_map(Value::as_array).map(|array| array.shape()).dedup();
    let shape = shapes.next().unwrap_or_default();
    if let Some(other) = shapes.next() {
        return Err(fault(op, format!("has operands of the different shapes {shape:?} and {other:?}")));
    }
    let results = op.results().types().map(|ty| Tensor::zeros(ty.element(), shape).at(op));
    let (mut results, mut bits) = (results.collect::<Result<Vec<_>>>()?, vec![0; operands.len()]);
    for position in 0..results[0].len() {
        bits.iter_mut().zip(&operands).for_each(|(bits, operand)| *bits = operand.bits_at(position));
        results.iter_mut().zip(apply(op, rule, &bits)?).for_each(|(result, bits)| result.set_bits(position, bits));
    }
    m.bind(op.results().ids(), results.into_iter().map(Value::from));
    Ok(())
}

/// The function that a combining kind of vector, or an atomic kind of arith, names.
pub(super) struct Combiner(Option<ScalarOp>);

impl Combiner {
    pub(crate) fn new(op: Op<'_>, kind: &str, ty: Type) -> Result<Combiner> {
        let suffix = match kind {
            "assign" => return Ok(Combiner(None)),
            "add" | "mul" if ty.is_float() => "f",
            "add" | "mul" | "and" | "or" | "xor" | "maxs" | "maxu" | "mins" | "minu" => "i",
            _ => "",
        };
        let rule = ScalarOp::named(&format!("arith.{kind}{suffix}"), ty).ok_or_else(|| unsupported(op))?;
        Ok(Combiner(Some(rule)))
    }

    /// The op's `kind` attribute, which is `add` by default.
    pub(crate) fn of(op: Op<'_>, ty: Type) -> Result<Combiner> {
        Combiner::new(op, op.enum_attr("kind").unwrap_or("add"), ty)
    }

    /// An atomic kind that is given by its number, with the value that a reduction starts from.
    pub(crate) fn reducing(op: Op<'_>, kind: &Attr, ty: Type) -> Result<(Combiner, u128)> {
        let kinds =
            op.module().catalog().op("memref.atomic_rmw").and_then(|def| def.spec.attribute("kind")?.enumeration());
        let kind = kinds.and_then(|kinds| kinds.keyword_of(kind.enum_value()?)).ok_or_else(|| unsupported(op))?;
        let combiner = Combiner::new(op, kind, ty)?;
        Ok((combiner, neutral(kind, ty)))
    }

    pub(crate) fn combine(&self, old: u128, new: u128) -> u128 {
        self.0.as_ref().and_then(|rule| rule.apply(&[old, new]).ok()).map_or(new, |results| results[0])
    }
}

/// The value that changes nothing when it is combined with another.
pub(super) fn neutral(kind: &str, ty: Type) -> u128 {
    let ones = u128::MAX >> (128 - ty.scalar_width().unwrap_or(1).clamp(1, 128));
    match (ty.float_kind(), kind) {
        (Some(float), "mul" | "mulf") => float.encode(1.0),
        (Some(float), "maximumf") => float.encode(f64::NEG_INFINITY),
        (Some(float), "minimumf") => float.encode(f64::INFINITY),
        (Some(float), "maxnumf" | "minnumf") => float.encode(f64::NAN),
        (_, "mul" | "muli") => 1,
        (_, "and" | "andi" | "minu" | "minui") => ones,
        (_, "mins" | "minsi") => ones >> 1,
        (_, "maxs" | "maxsi") => ones ^ ones >> 1,
        _ => 0,
    }
}

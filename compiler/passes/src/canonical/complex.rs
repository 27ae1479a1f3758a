//! Identities of complex numbers.

use rilm_ir::{Attr, Op, Value};

use super::{Folded, source};
use crate::rewrite::defined_by;

fn is(value: Value<'_>, real: f64) -> bool {
    let parts = value.constant().and_then(Attr::as_array).unwrap_or_default();
    parts.iter().map(Attr::as_float).eq([Some(real), Some(0.0)])
}

pub(super) fn fold(op: Op<'_>) -> Option<Folded> {
    let first = op.operands().first()?;
    match op.name().strip_prefix("complex.")? {
        "neg" | "conj" => Some(source(op, op.name())?.operand(0).into()),
        "bitcast" => Some(source(op, op.name()).map_or(first, |inner| inner.operand(0)).into()),
        "add" | "sub" if is(op.operand(1), 0.0) => Some(first.into()),
        "mul" | "div" if is(op.operand(1), 1.0) => Some(first.into()),
        "create" => {
            let (re, im) = (source(op, "complex.re")?, defined_by(op.operand(1), "complex.im")?);
            (re.operand(0) == im.operand(0)).then(|| re.operand(0).into())
        }
        stem @ ("re" | "im") => {
            let part = usize::from(stem == "im");
            let constant = || Some(first.constant()?.as_array()?.get(part)?.clone().into());
            source(op, "complex.create").map(|create| create.operand(part).into()).or_else(constant)
        }
        _ => None,
    }
}

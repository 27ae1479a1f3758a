//! The judgement of `check.expect_*` ops, for every device.

use rilm_ir::{Attr, Code, Op, Result};

use crate::number::Number;
use crate::{Tensor, unravel};

/// Judges the op, given the values of its operands. An op with a constant has only its `lhs` as an operand.
pub fn judge(op: Op<'_>, operands: &[&Tensor]) -> Result {
    let constant = op.attr("value").map(|value| Tensor::from_attr(op.module(), value));
    let constant = constant.transpose().map_err(|error| op.plain_error(error.to_string()).with_code(Code::Runtime))?;
    let found = operands[0];
    let fault = match operands.get(1).copied().or(constant.as_ref()) {
        Some(expected) => difference(found, expected, Tolerance::of(op)),
        None if op.is("check.expect_false") => (found.bits(0) != 0).then(|| format!("expected zero, but got {found}")),
        None => found.iter().position(|bits| bits == 0).map(|position| {
            format!("expected a value other than zero{}, but got zero", at_index(position, found.shape()))
        }),
    };
    fault.map_or(Ok(()), |fault| Err(op.plain_error(format!("check failed: {fault}")).with_code(Code::CheckFailed)))
}

#[derive(Clone, Copy)]
struct Tolerance {
    absolute: f64,
    relative: f64,
}

impl Tolerance {
    fn of(op: Op<'_>) -> Option<Tolerance> {
        let limit = |name| op.attr_or_default(name).and_then(Attr::as_float);
        let tolerance = Tolerance { absolute: limit("atol").unwrap_or(1e-4), relative: limit("rtol").unwrap_or(0.0) };
        op.name().contains("almost").then_some(tolerance)
    }
}

/// A NaN equals a NaN, and the two zeros are equal.
fn agrees(found: Number, expected: Number, tolerance: Option<Tolerance>) -> bool {
    if matches!(found, Number::Int(_)) {
        return found == expected;
    }
    found.parts().into_iter().zip(expected.parts()).all(|(found, expected)| {
        let is_close = |limit: Tolerance| (found - expected).abs() <= limit.absolute + limit.relative * expected.abs();
        found == expected
            || (found.is_nan() && expected.is_nan())
            || (expected.is_finite() && tolerance.is_some_and(is_close))
    })
}

fn difference(found: &Tensor, expected: &Tensor, tolerance: Option<Tolerance>) -> Option<String> {
    if found.shape() != expected.shape() {
        return Some(format!("expected a {}, but got a {}", expected.ty(), found.ty()));
    }
    let decode = |bits| Number::decode(bits, found.element());
    let pairs = found.iter().map(decode).zip(expected.iter().map(decode)).enumerate();
    let mut wrong = pairs.filter(|&(_, (found, expected))| !agrees(found, expected, tolerance));
    let (position, (got, wanted)) = wrong.next()?;
    let (place, count) = (at_index(position, found.shape()), 1 + wrong.count());
    let share = if count > 1 { format!(" ({count} of {} elements differ)", found.len()) } else { String::new() };
    Some(format!("expected {wanted}{place}, but got {got}{share}"))
}

fn at_index(position: usize, shape: &[i64]) -> String {
    if shape.is_empty() { String::new() } else { format!(" at {:?}", unravel(position, shape)) }
}

//! What each elementwise op of arith, math, complex, index, `spirv.GL` and `spirv.CL` computes on one element.
//! The folder and the reference evaluator share these rules.
//!
//! An element is its bit pattern, without bits beyond its width; a complex number has its real part in the low bytes.

pub(crate) mod complex;
mod float;
mod int;
pub(crate) mod real;

use rilm_ir::{Op, Type};

/// Why an op has no proper result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    DivisionByZero,
    /// The least signed integer was divided by -1.
    DivisionOverflow,
    /// The result is poison, which does no harm unless it is used. These bits may stand for it.
    Poison(u128),
}

/// An op has one result or two.
pub type Outcome = Result<[u128; 2], Fault>;
type Rule = Box<dyn Fn(&[u128]) -> Outcome>;

/// All that decides what an op computes.
struct Signature<'a> {
    name: &'a str,
    /// The element types of the first operand, the last operand and the first result.
    first: Type,
    last: Type,
    result: Type,
    /// A predicate or a rounding mode.
    keyword: Option<&'static str>,
}

/// An op, ready to be applied to many elements.
pub struct ScalarOp(Rule);

impl ScalarOp {
    /// `None` for an op that is not elementwise arithmetic, for integers above 128 bits and for floats above 64.
    pub fn of(op: Op<'_>) -> Option<ScalarOp> {
        if !matches!(op.def().dialect(), "arith" | "math" | "complex" | "index" | "spirv") {
            return None;
        }
        ScalarOp::new(&Signature {
            name: op.name(),
            first: op.operands().first()?.ty().element(),
            last: op.operands().types().next_back()?.element(),
            result: op.results().first()?.ty().element(),
            keyword: ["predicate", "pred", "roundingmode"].into_iter().find_map(|name| op.enum_attr(name)),
        })
    }

    /// The op with this name whose operands and result all have the type `ty`.
    pub fn named(name: &str, ty: Type) -> Option<ScalarOp> {
        ScalarOp::conversion(name, ty, ty)
    }

    /// The op with this name from `from` to `to`.
    pub fn conversion(name: &str, from: Type, to: Type) -> Option<ScalarOp> {
        ScalarOp::new(&Signature { name, first: from, last: from, result: to, keyword: None })
    }

    /// Whether `math.NAME` is a function from one float to another.
    pub fn is_unary_function(name: &str) -> bool {
        real::Unary::named(name).is_some()
    }

    fn new(signature: &Signature<'_>) -> Option<ScalarOp> {
        let rule = match signature.name {
            "arith.select" => single(|x| if x[0] != 0 { x[1] } else { x[2] }),
            "arith.bitcast" | "complex.bitcast" => single(|x| x[0]),
            name if name.starts_with("complex.") => complex::rule(signature)?,
            _ if signature.first.is_float() || signature.result.is_float() => float::rule(signature)?,
            _ => int::rule(signature)?,
        };
        Some(ScalarOp(rule))
    }

    pub fn apply(&self, operands: &[u128]) -> Outcome {
        (self.0)(operands)
    }
}

fn single(rule: impl Fn(&[u128]) -> u128 + 'static) -> Rule {
    Box::new(move |operands| Ok([rule(operands), 0]))
}

fn fallible(rule: impl Fn(&[u128]) -> Result<u128, Fault> + 'static) -> Rule {
    Box::new(move |operands| Ok([rule(operands)?, 0]))
}

//! Numeric blocks: `[[#%x,NAME:EXPRESSION]]`.

mod format;
mod parse;

pub(super) use format::Format;
use num_bigint::{BigInt, Sign};
pub(super) use parse::{parse_block, parse_line_expression};

use super::variables::{Variables, undefined};
use super::{SyntaxError, error_at};

pub(super) struct Block<'a> {
    pub format: Format,
    pub defines: Option<&'a [u8]>,
    pub expression: Option<Expression<'a>>,
}

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
}

enum Step<'a> {
    Constant(BigInt),
    Variable(&'a [u8]),
    Apply(Operator),
}

pub(super) struct Expression<'a> {
    source: &'a [u8],
    /// In postfix order.
    steps: Vec<Step<'a>>,
}

impl<'a> Expression<'a> {
    pub(super) fn evaluate(&self, variables: &Variables<'a>) -> Result<BigInt, Vec<SyntaxError<'a>>> {
        let mut stack: Vec<BigInt> = Vec::new();
        let mut errors = Vec::new();
        let mut divides_by_zero = false;
        for step in &self.steps {
            let value = match step {
                Step::Constant(value) => value.clone(),
                Step::Variable(name) => variables.numbers.get(name).cloned().unwrap_or_else(|| {
                    errors.push(undefined(name));
                    BigInt::ZERO
                }),
                Step::Apply(operator) => {
                    let (right, left) = (stack.pop().unwrap_or_default(), stack.pop().unwrap_or_default());
                    let result = operator.apply(left, right);
                    divides_by_zero |= result.is_none();
                    result.unwrap_or_default()
                }
            };
            stack.push(value);
        }
        if divides_by_zero && errors.is_empty() {
            errors.push(self.overflow());
        }
        stack.pop().filter(|_| errors.is_empty()).ok_or(errors)
    }

    /// The text that the expression matches.
    pub(super) fn render(&self, format: Format, variables: &Variables<'a>) -> Result<String, Vec<SyntaxError<'a>>> {
        format.render(&self.evaluate(variables)?).ok_or_else(|| vec![self.overflow()])
    }

    fn overflow(&self) -> SyntaxError<'a> {
        error_at(self.source, "unable to substitute variable or numeric expression: overflow error")
    }
}

impl Operator {
    fn apply(self, left: BigInt, right: BigInt) -> Option<BigInt> {
        Some(match self {
            Self::Add => left + right,
            Self::Sub => left - right,
            Self::Mul => left * right,
            Self::Div if right.sign() == Sign::NoSign => return None,
            Self::Div => left / right,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        })
    }
}

//! What each op does. Every module here has a `step` that knows the ops of its dialects.

mod affine;
mod control;
mod linalg;
mod memref;
mod numbers;
mod tensor;
mod vector;
mod vector_memory;
mod vector_reduce;

use rilm_ir::{Block, Code, Error, Flag, Op, Result, Values};
use rilm_passes::scalar::ScalarOp;

pub(crate) use self::numbers::{apply, elementwise};
use crate::machine::ValueList;
use crate::{Machine, Value};

/// How to run an op. It is worked out once, when the op's block first runs.
pub(crate) enum Step<'m> {
    Constant(Value),
    Scalar(ScalarOp),
    Elementwise(ScalarOp),
    /// An op with one result, with any number, and with none.
    Value(fn(&mut Machine<'m>, Op<'m>) -> Result<Value>),
    Values(fn(&mut Machine<'m>, Op<'m>) -> Result<ValueList>),
    Effect(fn(&mut Machine<'m>, Op<'m>) -> Result),
    Call(Op<'m>),
    /// Gives the position of a successor, and its arguments.
    Branch(fn(&Machine<'m>, Op<'m>) -> (usize, Values<'m>)),
    /// Leaves the region with the op's operands.
    Leave,
}

pub(crate) fn decode(op: Op<'_>) -> Result<Step<'_>> {
    let holds_numbers = |ty: rilm_ir::Type| !ty.is_tensor() || (ty.encoding().is_none() && !ty.element().is_vector());
    let step = match op.def().dialect() {
        _ if !op.def().is_registered() || !op.results().types().all(holds_numbers) => None,
        "affine" => affine::step(op),
        "func" | "gpu" | "cf" | "scf" | "check" | "util" | "ub" => control::step(op),
        "linalg" | "linalg_ext" => linalg::step(op),
        "memref" | "bufferization" => memref::step(op),
        "tensor" => tensor::step(op),
        "vector" => vector::step(op).or_else(|| vector_memory::step(op)).or_else(|| vector_reduce::step(op)),
        _ => None,
    };
    let leaves = op.has(Flag::Terminator) && op.successors().len() == 0;
    Ok(match step {
        Some(step) => step,
        None if leaves => Step::Leave,
        None => numbers::step(op)?.unwrap_or(Step::Effect(|_, op| Err(unsupported(op)))),
    })
}

fn unsupported(op: Op<'_>) -> Error {
    let types = op.operands().types().chain(op.results().types());
    let on = types.take(1).map(|ty| format!(" on {ty}")).collect::<String>();
    op.plain_error(format!("cannot evaluate '{}'{on}", op.name())).with_code(Code::Unsupported)
}

/// The terminator of the op's body.
fn terminator(op: Op<'_>) -> Op<'_> {
    op.body().and_then(Block::last).expect("the verifier asks for a terminator")
}

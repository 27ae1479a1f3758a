//! Ops that work along one axis: reversal, reductions and `argmax`.

use rilm_ir::check::compatible_types;
use rilm_ir::{Code, DYNAMIC, Focus, Op, OpInputs, Type, Verdict, compatible_shapes, ensure};

use super::types::{dim, rank, same_elements};
use crate::shaped::checks::list;
use crate::shared::types::tensor_of;

fn axis(op: Op<'_>) -> i64 {
    op.int_attr("axis").unwrap_or_default()
}

fn ends(op: Op<'_>) -> (Type, Type) {
    (op.operand(0).ty(), op.result(0).ty())
}

/// Lets a tensor of rank 0 pass where ODS asks for at least one dimension.
pub(super) fn at_least_one_dimension(ty: Type) -> Type {
    if ty.is_ranked_tensor() && ty.rank() == 0 { ty.with_shape(&[1]) } else { ty }
}

/// A tensor of rank 0 has the axis 0. `verb` names the op's work.
fn axis_in_range(op: Op<'_>, verb: &str) -> Verdict {
    let ((input, output), axis) = (ends(op), axis(op));
    let has_axis = |side: &str, ty: Type| match rank(ty) {
        Some(rank) if axis >= rank.max(1) as i64 => Err(op
            .error(format!("expect {side} tensor rank ({rank}) to be larger than {verb} axis ({axis})"))
            .with_focus(Focus::Attr("axis"))),
        _ => Ok(()),
    };
    has_axis("input", input)?;
    let same_rank = rank(input).zip(rank(output)).is_none_or(|(input, output)| input == output);
    ensure!(op, same_rank, "expect output tensor rank to be equal to input tensor rank");
    has_axis("output", output)
}

pub(super) fn reverse(op: Op<'_>) -> Verdict {
    if axis(op) < 0 {
        return Err(op.error("expected non-negative reverse axis").with_focus(Focus::Attr("axis")));
    }
    axis_in_range(op, "reverse")?;
    let (input, output) = ends(op);
    same_elements(op, input, output)
}

pub(super) fn lint_rank_zero(op: Op<'_>) -> Verdict {
    let (input, output) = ends(op);
    if rank(input) != Some(0) && rank(output) != Some(0) {
        return Ok(());
    }
    let warning = op.error("on a tensor of rank 0 is refused by MLIR 22").warning().with_code(Code::Portability);
    Err(warning.with_help("the result is the input, so use that"))
}

pub(super) fn lint_reverse(op: Op<'_>) -> Verdict {
    let (input, output) = ends(op);
    if compatible_types(input, output) {
        return lint_rank_zero(op);
    }
    let error = op.error(format!("expect input and output to have the same shape, got '{input}' and '{output}'"));
    Err(error.with_focus(Focus::Result(0)).with_help("a reversal keeps the size of every dimension"))
}

pub(super) fn reduce(op: Op<'_>) -> Verdict {
    if axis(op) < 0 {
        return Err(op.error("reduce axis must not be negative").with_focus(Focus::Attr("axis")));
    }
    axis_in_range(op, "reduce")?;
    let size = dim(op.result(0).ty(), axis(op) as usize);
    ensure!(op, size == 1 || size == DYNAMIC, "expect reduced dimension size to be 1, got {size}");
    Ok(())
}

pub(super) fn infer_reduce(inputs: OpInputs<'_>) -> Result<Vec<Type>, String> {
    let input = *inputs.operands.first().ok_or_else(String::new)?;
    let mut shape = input.shape().to_vec();
    let axis = inputs.attr("axis").and_then(|axis| usize::try_from(axis.as_int()?).ok());
    let reduced = axis.and_then(|axis| shape.get_mut(axis)).map(|size| *size = 1);
    Ok(vec![tensor_of(reduced.map(|()| shape.as_slice()), input.element())])
}

pub(super) fn arg_max(op: Op<'_>) -> Verdict {
    let ((input, output), axis) = (ends(op), axis(op));
    ensure!(op, output.element().is_int_or_index(), "result tensor is not of integer type");
    let Some(shape) = input.ranked_shape() else { return Ok(()) };
    ensure!(op, (0..shape.len() as i64).contains(&axis), "specified axis is outside the rank of the tensor");
    let mut expected = shape.to_vec();
    expected.remove(axis as usize);
    let fits = output.ranked_shape().is_none_or(|shape| compatible_shapes(&expected, shape));
    ensure!(op, fits, "expected output shape '{}', got '{}'", list(&expected), list(output.shape()));
    Ok(())
}

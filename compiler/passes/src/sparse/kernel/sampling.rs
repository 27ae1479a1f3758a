//! Fusing a dense product into the sparse kernel that samples it.

use rilm_dialects::linalg::Structured;
use rilm_ir::{Builder, Op, OpId, Value, ValueId};

use super::is_expression;
use crate::build;
use crate::linalg::Kernel;
use crate::sparse::storage::is_sparse;
use crate::sparse::{emit, touches_sparse};

/// The one op that gives the kernel's result, if it has one of these names and takes this argument and another value.
fn combines<'m>(kernel: Op<'m>, names: [&str; 2], argument: usize) -> Option<(Op<'m>, Value<'m>)> {
    let body = kernel.body()?;
    let op = body.last()?.operands().first()?.defining_op().filter(|op| names.contains(&op.name()))?;
    let side = op.operands().iter().position(|operand| operand == body.arg(argument))?;
    body.arg(argument).has_one_use().then(|| (op, op.operand(1 - side)))
}

fn is_all_zeros(tensor: Value<'_>) -> bool {
    let filled = tensor.defining_op().filter(|op| op.is("linalg.fill")).map(|fill| fill.operand(0));
    let scalar = filled
        .unwrap_or(tensor)
        .constant()
        .and_then(|it| it.as_dense().map_or(Some(it.clone()), |it| it.splat_value()));
    scalar.and_then(|scalar| scalar.as_bits()) == Some(0)
}

/// For `sparse * sum`, where nothing else uses the dense sum: the kernel of the sum, and the sparse input's number.
fn sampled_sum(op: Op<'_>) -> Option<(Kernel, usize)> {
    let consumer = Some(op).filter(|&op| is_expression(op)).map(Kernel::of)?;
    let [first, second] = &consumer.inputs[..] else { return None };
    let (sampler, (sum, map)) = if is_sparse(op.operand(0).ty()) { (0, second) } else { (1, first) };
    let (_, factor) = combines(op, ["arith.mulf", "arith.muli"], sampler)?;
    let sum = Some(op.module().value(*sum))
        .filter(|sum| sum.has_one_use() && factor == op.body().expect("a body").arg(1 - sampler))?;
    let producer = sum.defining_op().filter(|&it| it.block() == op.block() && Structured::of(it).is_some())?;
    let kernel = Some(producer).filter(|&it| is_expression(it) && !touches_sparse(it)).map(Kernel::of)?;
    combines(producer, ["arith.addf", "arith.addi"], kernel.inputs.len())?;
    let (init, written) = &kernel.outputs[0];
    let fits = is_sparse(op.operand(sampler).ty()) && map.is_identity() && consumer.outputs[0].1.is_identity();
    (fits && written.is_projected_permutation() && is_all_zeros(op.module().value(*init))).then_some((kernel, sampler))
}

/// Makes `sum(sparse * term)` of `sparse * sum(term)`.
pub(crate) fn fuse_sampled_sum(b: &mut Builder<'_>, op: OpId) -> Option<Vec<ValueId>> {
    let (sum, sampler) = sampled_sum(b.module.op(op))?;
    let (consumer, written) = (Kernel::of(b.module.op(op)), &sum.outputs[0].1);
    let ((sparse, map), init) = (&consumer.inputs[sampler], consumer.outputs[0].0);
    let (ty, sizes) = (b.ty(init), build::dims(b, init));
    let dynamic: Vec<_> = sizes.iter().filter_map(|size| size.as_value()).collect();
    let blank = b.value("tensor.empty", &dynamic, ty);
    let inputs = [&sum.inputs[..], &[(*sparse, map.compose(written))]].concat();
    let (_, results) = Kernel::build(b, &inputs, &[(blank, written.clone())], &sum.reductions, |b, elements| {
        let (own, added) = elements.split_at(sum.inputs.len());
        let arguments = [own, &[emit::zero(b, ty.element())]].concat();
        let term = sum.inline_body(b, &arguments, |b, dim| build::loop_index(b, dim).into())[0];
        let scaled =
            build::binary(b, if ty.element().is_float() { "arith.mulf" } else { "arith.muli" }, added[0], term);
        vec![emit::sum(b, added[1], scaled)]
    });
    // The old kernel is the last user of the sum.
    b.module.set_operand(op, 1 - sampler, blank);
    b.module.erase(sum.op);
    Some(results)
}

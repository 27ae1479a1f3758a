//! Scalar ops that are applied to whole tensors.

use rilm_ir::{AffineMap, Builder, Flag, Module, Op, OpId, Result, Type, ValueId};

use crate::build;
use crate::rewrite::{operands, replace_ops, results};

/// Makes a `linalg.generic` of each arith or math op on tensors.
pub(crate) fn convert_elementwise_to_linalg(module: &mut Module) -> Result {
    let on_tensors = |op: Op<'_>| op.has(Flag::Elementwise) && op.results().types().any(Type::is_tensor);
    replace_ops(module, on_tensors, |b, op| Ok(choose_whole(b, op).or_else(|| lower(b, op))))
}

/// A select by a scalar may choose between tensors of different sizes.
fn choose_whole(b: &mut Builder<'_>, op: OpId) -> Option<Vec<ValueId>> {
    let &[condition, then, otherwise] = &operands(b.module, op)[..] else { return None };
    let ty = b.ty(then);
    (b.module.op(op).is("arith.select") && !b.ty(condition).is_tensor() && !ty.has_static_shape())
        .then(|| build::if_else(b, condition, &[ty], |_| vec![then], |_| vec![otherwise]))
}

fn lower(b: &mut Builder<'_>, op: OpId) -> Option<Vec<ValueId>> {
    let view = b.module.op(op);
    let (name, attrs, types) = (view.name(), view.attrs().to_vec(), view.results().types().collect::<Vec<_>>());
    let shaped = view.operands().iter().find(|operand| operand.ty().is_tensor())?.id();
    if view.operands().types().chain(view.results().types()).any(|ty| ty.is_tensor() && !ty.has_rank()) {
        return None;
    }
    let rank = b.ty(shaped).rank();
    let access = |value| (value, AffineMap::projection(rank, 0..b.ty(value).rank()));
    let inputs: Vec<_> = operands(b.module, op).into_iter().map(access).collect();
    let output = |&ty: &Type| {
        let sizes = build::sizes_for(b, ty, |b, dim| build::dim(b, shaped, dim));
        let empty = build::empty(b, &sizes, ty.element());
        b.module.set_type(empty, ty);
        (empty, AffineMap::identity(rank))
    };
    let outputs: Vec<_> = types.iter().map(output).collect();
    let generic = build::generic(b, &inputs, &outputs, &vec![false; rank], |b, elements| {
        let types: Vec<_> = types.iter().map(|ty| ty.element()).collect();
        let scalar = b.op(name).operands(&elements[..inputs.len()]).attrs(attrs).results(&types).insert();
        results(b.module, scalar)
    });
    Some(results(b.module, generic))
}

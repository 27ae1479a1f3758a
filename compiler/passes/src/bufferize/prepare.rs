//! Rearrangements on tensors that let more ops work in place.

use rilm_dialects::shaped::dropped_dims;
use rilm_ir::{Builder, InsertPoint, Module, OpId, Result, Value, ValueId, ValueMap};

use super::{branches, unchanged};
use crate::build::{self, Slice};
use crate::fusion::is_free;
use crate::rewrite::{defined_by, erase_unused, find_ops, operands, replace_ops};
use crate::size::queried_dim;

pub(super) fn prepare(module: &mut Module) -> Result {
    let root = module.root().id();
    replace_ops(module, |op| op.is("util.optimization_barrier"), |b, op| Ok(Some(operands(b.module, op))))?;
    unchanged::drop_unchanged(module);
    replace_ops(module, |op| op.is("tensor.dim"), |b, op| Ok(ask_size_at_once(b, op).map(|size| vec![size])))?;
    replace_ops(module, |op| op.is("vector.mask"), |b, op| Ok(unmask_write(b, op)))?;
    erase_unused(module, root);
    for op in find_ops(module, |op| matches!(op.name(), "linalg.generic" | "tensor.insert_slice")) {
        let view = module.op(op);
        if view.is("linalg.generic") {
            view.operand_range(1).for_each(|position| refill(module, op, position));
        } else {
            refill(module, op, 1);
            bring_source_near(module, op);
        }
    }
    erase_unused(module, root);
    branches::pass_tensors_explicitly(module)
}

/// Asks for a size right after the tensor is made, so that the question does not keep its buffer alive.
fn ask_size_at_once(b: &mut Builder<'_>, op: OpId) -> Option<ValueId> {
    let (tensor, dim) = queried_dim(b.module.op(op))?;
    let value = b.module.value(tensor);
    let next = value.defining_op().map_or_else(|| value.block()?.first(), |definition| definition.next())?.id();
    let b = &mut b.at(InsertPoint::Before(next));
    let size = build::dim(b, tensor, dim);
    Some(build::index(b, size))
}

/// A write to a tensor takes the mask as its operand, since the mask's region has no room for a copy.
fn unmask_write(b: &mut Builder<'_>, mask: OpId) -> Option<Vec<ValueId>> {
    let mask = b.module.op(mask);
    let write = mask.children().next().filter(|op| op.is("vector.transfer_write") && !op.results().is_empty())?;
    let (attrs, mask, ty) = (write.attrs().to_vec(), mask.operand(0).id(), write.result(0).ty());
    let [vector, tensor, indices] = [0, 1, 2].map(|group| write.operand_group(group).ids().to_vec());
    let write = b.op("vector.transfer_write").attrs(attrs).operands(&vector).operands(&tensor);
    Some(vec![write.operands(&indices).operand(mask).value(ty)])
}

/// Gives the op a fill or broadcast of its own to update: making it again costs less than copying it.
fn refill(module: &mut Module, op: OpId, position: usize) {
    let destination = module.op(op).operand(position);
    if let Some(producer) = destination.defining_op().filter(|_| is_free(destination)).map(|producer| producer.id()) {
        let copy = Builder::before(module, op).clone_op(producer, &mut ValueMap::default());
        module.set_operand(op, position, module.op(copy).result(0).id());
    }
}

/// Moves the kernel that makes an inserted part right in front of the insertion, where it can write to the whole.
fn bring_source_near(module: &mut Module, insert: OpId) {
    let large = |value: Value<'_>| value.ty().shape().iter().filter(|&&size| size != 1).collect::<Vec<_>>();
    let part = module.op(insert).operand(0);
    let squeezed = defined_by(part, "tensor.expand_shape").map(|expand| expand.operand(0)).filter(|&source| {
        let fits = dropped_dims(&Slice::of(module.op(insert)).shape(), source.ty().shape());
        part.has_one_use() && large(source) == large(part) && fits.is_some()
    });
    let source = squeezed.unwrap_or(part);
    let kernel = defined_by(source, "linalg.generic").filter(|&kernel| {
        let is_alone = kernel.results().len() == 1 && source.has_one_use();
        is_alone && kernel.block() == module.op(insert).block() && kernel.is_pure()
    });
    if let Some((kernel, source)) = kernel.map(|kernel| (kernel.id(), source.id())) {
        let expand = squeezed.and(part.defining_op()).map(|expand| expand.id());
        module.set_operand(insert, 0, source);
        expand.into_iter().for_each(|expand| module.erase(expand));
        module.insert(InsertPoint::Before(insert), kernel);
    }
}

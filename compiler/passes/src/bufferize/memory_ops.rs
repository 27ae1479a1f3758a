//! The `bufferization` dialect, where a program itself crosses between tensors and memrefs.

use rilm_dialects::memref::can_cast;
use rilm_ir::{Block, Builder, Flag, InsertPoint, OpId, Result, Type, Value, ValueId};

use super::{Buffer, Bufferizer};
use crate::build;
use crate::rewrite::{operands, results, unsupported};
use crate::sparse::TAKES_OVER;

impl Bufferizer {
    /// Returns whether the op was replaced.
    pub(super) fn convert_memory_op(&mut self, b: &mut Builder<'_>, op: OpId) -> Result<bool> {
        let (view, operands, results) = (b.module.op(op), operands(b.module, op), results(b.module, op));
        let is_ranked = operands.iter().all(|&operand| !b.ty(operand).is_shaped() || b.ty(operand).has_rank());
        match view.name() {
            "bufferization.dealloc_tensor" => {}
            "bufferization.to_tensor" if view.result(0).is_unused() => {}
            "bufferization.to_tensor" if view.attr(TAKES_OVER).is_some() => {
                let buffer = self.owned(operands[0]);
                self.bind(results[0], buffer);
            }
            "bufferization.to_tensor" => {
                // A tensor keeps its value, so it may live in the memref only if nothing else can write there.
                let is_private = view.attr("restrict").is_some() && view.operand(0).has_one_use();
                let lends = !is_ranked || (is_private && b.ty(operands[0]).layout().is_none());
                let buffer = if lends { Buffer::whole(operands[0]) } else { self.copy_of(b, operands[0]) };
                self.bind(results[0], buffer);
            }
            "bufferization.to_buffer" | "bufferization.clone" if !fits_new_memory(view.result(0).ty()) => {
                return Err(unsupported(view, "to a memref that a new allocation cannot be cast to"));
            }
            "bufferization.to_buffer" => {
                let block = view.block().filter(|&block| !escapes(view.result(0), block));
                let end = block.and_then(Block::last).map(|terminator| terminator.id());
                let memref = self.hand_over(b, op, operands[0])?;
                end.into_iter().for_each(|end| build::dealloc(&mut b.at(InsertPoint::Before(end)), memref));
                replace_by_cast(b, results[0], memref);
            }
            "bufferization.materialize_in_destination" if is_ranked && results.is_empty() => {
                let source = self.view(b, operands[0]);
                build::copy(b, source, operands[1]);
            }
            "bufferization.clone" if is_ranked => {
                let clone = build::clone_memref(b, operands[0]);
                replace_by_cast(b, results[0], clone);
            }
            "bufferization.dealloc" => free_unless_retained(b, op),
            _ => return Err(unsupported(view, "to buffers")),
        }
        Ok(true)
    }
}

fn fits_new_memory(ty: Type) -> bool {
    can_cast(Type::memref(ty.shape(), ty.element()), ty)
}

fn replace_by_cast(b: &mut Builder<'_>, old: ValueId, memref: ValueId) {
    let cast = build::cast(b, memref, b.ty(old));
    b.module.replace_all_uses(old, cast);
}

/// Whether the program may free the memref itself, or use it after this block.
fn escapes<'m>(memref: Value<'m>, block: Block<'m>) -> bool {
    memref.uses().any(|(user, position)| {
        let is_inside = std::iter::once(user).chain(user.ancestors()).any(|op| op.block() == Some(block));
        !is_inside
            || user.has(Flag::Terminator)
            || user.attr(TAKES_OVER).is_some()
            || user.name().ends_with(".dealloc")
            || (user.is("memref.store") && position == 0)
            || user.results().iter().any(|result| result.ty().is_memref() && escapes(result, block))
    })
}

/// Frees each allocation among the memrefs once, if its condition holds and it is not retained.
fn free_unless_retained(b: &mut Builder<'_>, op: OpId) {
    let [memrefs, conditions, retained] =
        ["memrefs", "conditions", "retained"].map(|name| b.module.op(op).values(name).ids().to_vec());
    let mut address = |&memref: &ValueId| b.value("memref.extract_aligned_pointer_as_index", &[memref], Type::index());
    let candidates: Vec<_> = memrefs.iter().map(&mut address).zip(conditions).collect();
    let retained: Vec<_> = retained.iter().map(address).collect();
    let always = build::int(b, 1, Type::i1());
    // Whether any of `others` whose condition holds is at this address.
    let is_among = |b: &mut Builder<'_>, address, others: &[(ValueId, ValueId)]| {
        others.iter().fold(build::zero(b, Type::i1()), |found, &(other, condition)| {
            let same = build::cmpi(b, "eq", address, other);
            let counts = build::binary(b, "arith.andi", same, condition);
            build::binary(b, "arith.ori", found, counts)
        })
    };
    let mut spared: Vec<_> = retained.iter().map(|&address| (address, always)).collect();
    for (&memref, &(address, condition)) in memrefs.iter().zip(&candidates) {
        let is_spared = is_among(b, address, &spared);
        let frees = build::cmpi(b, "ugt", condition, is_spared);
        build::if_then(b, frees, |b| build::dealloc(b, memref));
        spared.push((address, condition));
    }
    for (result, address) in results(b.module, op).into_iter().zip(retained) {
        let is_owned = is_among(b, address, &candidates);
        b.module.replace_all_uses(result, is_owned);
    }
}

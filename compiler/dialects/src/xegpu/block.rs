//! The ops on descriptors of whole blocks.

use rilm_ir::{Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Hooks, Parser, Printer, TokenKind};

use super::{Descriptor, READING, WRITING, cache_hints, same_memory};
use crate::shared::directives::{parse_index_list_slots, print_index_list_parts};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.directive("OptionalDynamicIndexList", Directive::new(parse_offsets, print_offsets));
    hooks.op("create_nd_tdesc").verify(create);
    hooks.op("load_nd").verify(load);
    hooks.op("store_nd").verify(store);
    hooks.op("prefetch_nd").verify(|op| {
        descriptor(op)?;
        cache_hints(op, READING)?;
        offsets(op)
    });
    hooks.op("update_nd_offset").verify(|op| {
        ensure!(op, descriptor(op)?.0.rank() == op.ints_attr("const_offsets").len(), "Invalid number of offsets.");
        Ok(())
    });
}

fn parse_offsets(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if p.at(TokenKind::LSquare) { parse_index_list_slots(p, slots) } else { Ok(()) }
}

fn print_offsets(p: &mut Printer<'_>, parts: Parts<'_>) {
    if parts.attr(1).and_then(|offsets| offsets.as_dense_array()).is_some_and(|offsets| !offsets.is_empty()) {
        print_index_list_parts(p, parts);
    }
}

fn descriptor(op: Op<'_>) -> Result<(Type, Descriptor)> {
    let ty = op.type_of("TensorDesc");
    let descriptor = Descriptor::of(ty);
    ensure!(op, !descriptor.is_scattered, "Expects a non-scattered TensorDesc.\n");
    Ok((ty, descriptor))
}

fn offsets(op: Op<'_>) -> Verdict {
    let fits = [0, op.type_of("TensorDesc").rank()].contains(&op.ints_attr("const_offsets").len());
    ensure!(op, fits, "Mismatched ranks between offsets and tensor descriptor");
    Ok(())
}

fn create(op: Op<'_>) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result(0).ty());
    same_memory(op, &Descriptor::of(result))?;
    let [rank, strides] =
        ["const_shape", "const_strides"].map(|name| op.attr(name).map_or(source.rank(), |_| op.ints_attr(name).len()));
    ensure!(
        op,
        !source.is_int() || (rank > 0 && strides > 0),
        "expecting strides and shape to be present for integer source."
    );
    ensure!(
        op,
        rank == strides && [0, rank].contains(&op.ints_attr("const_offsets").len()),
        "Expecting the rank of shape, strides, offsets, and source (if source is a memref) should match with each other."
    );
    ensure!(
        op,
        result.rank() <= rank,
        "Expecting the TensorDesc rank is not greater than the ranks of shape, strides, offsets or the memref source."
    );
    ensure!(
        op,
        !source.is_memref() || source.element() == result.element(),
        "TensorDesc should have the same element type with the source if it is a memref.\n"
    );
    descriptor(op).map(drop)
}

/// The descriptor of a load or a store.
fn accessed(op: Op<'_>, hints: [&str; 4]) -> Result<(Type, Descriptor)> {
    let (ty, descriptor) = descriptor(op)?;
    ensure!(op, ty.rank() <= 2, "Expects a 1D or 2D TensorDesc.\n");
    cache_hints(op, hints).map(|()| (ty, descriptor))
}

/// The value is either one lane's share of the block, or all of it in the shape `whole`.
fn value_fits(op: Op<'_>, descriptor: &Descriptor, whole: &[i64], what: &str) -> Verdict {
    let (ty, shape) = (op.type_of("TensorDesc"), op.type_of("value").shape());
    let total = ty.element_count().unwrap_or(0).saturating_mul(descriptor.blocks);
    match *shape {
        [share] if share < total => {
            ensure!(op, descriptor.layout.is_none(), "TensorDesc doesn't need LayoutAttr for SIMT code");
            let divides = total.checked_rem(share) == Some(0);
            ensure!(op, divides, "{what} shape {shape:?} is not a valid distribution for tensor descriptor '{ty}'");
            Ok(())
        }
        _ if shape == whole => offsets(op),
        _ => bail!(op, "{what} shape {shape:?} is not consistent with tensor descriptor '{ty}'"),
    }
}

fn load(op: Op<'_>) -> Verdict {
    let (ty, descriptor) = accessed(op, READING)?;
    let transposed = op.ints_attr("transpose").into_iter().map(|dim| ty.shape().get(dim as usize).copied());
    let transposed = transposed.collect::<Option<Vec<_>>>().filter(|shape| !shape.is_empty());
    let mut whole = transposed.unwrap_or_else(|| ty.shape().to_vec());
    if let (Some(_), &[rows, columns], Some(&packed @ 1..)) =
        (op.attr("packed"), &whole[..], op.result(0).ty().shape().last())
    {
        whole = vec![rows / packed, columns, packed];
    }
    if descriptor.blocks > 1 {
        whole.insert(0, descriptor.blocks);
    }
    value_fits(op, &descriptor, &whole, "Result")
}

fn store(op: Op<'_>) -> Verdict {
    let (ty, descriptor) = accessed(op, WRITING)?;
    ensure!(op, descriptor.blocks <= 1, "array length is not supported by store_nd.\n");
    value_fits(op, &descriptor, ty.shape(), "Value")
}

//! Allocating and copying buffers.

use rilm_ir::{Flag, Op, Verdict, compatible_shapes, ensure};
use rilm_syntax::Hooks;

use crate::shaped::checks::dynamic_sizes;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("alloc").verify(alloc);
    hooks.op("memcpy").verify(copy);
    hooks.op("dynamic_shared_memory").verify(shared_memory);
}

fn alloc(op: Op<'_>) -> Verdict {
    dynamic_sizes(op, "dynamicSizes")?;
    let symbols = crate::memref::layout_symbols(op.result(0).ty()).unwrap_or(0);
    ensure!(
        op,
        op.values("symbolOperands").len() == symbols,
        "symbol operand count does not equal memref symbol count"
    );
    Ok(())
}

fn copy(op: Op<'_>) -> Verdict {
    let (source, target) = (op.type_of("src"), op.type_of("dst"));
    ensure!(op, source.element() == target.element(), "arguments have incompatible element type");
    ensure!(op, compatible_shapes(source.shape(), target.shape()), "arguments have incompatible shape");
    Ok(())
}

fn shared_memory(op: Op<'_>) -> Verdict {
    let ty = op.result(0).ty();
    ensure!(op, op.ancestors().any(|outer| outer.has(Flag::SymbolTable)), "must be inside an op with symbol table");
    ensure!(op, super::address_space(ty) == Some("workgroup"), "address space must be address_space<workgroup>");
    ensure!(op, !ty.has_static_shape(), "result memref type must be memref<?xi8, #gpu.address_space<workgroup>>");
    Ok(())
}

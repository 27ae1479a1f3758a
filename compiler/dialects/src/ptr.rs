//! The `ptr` dialect.

use std::mem::discriminant;

use rilm_ir::check::Function;
use rilm_ir::{Attr, AttrKind, Instance, Op, OpInputs, Type, Verdict, ensure_plain};
use rilm_syntax::Hooks;

use crate::llvm::types::is_loadable;
use crate::llvm::{fits_atomic_access, verify_ordering};
use crate::shared::{Refusal, require};

const POINTER: &str = "ptr.ptr";

pub(crate) fn register(hooks: &mut Hooks) {
    // Any dialect may give one of its attributes the interface from outside.
    let is_space = |attr: &Attr| matches!(attr.kind(), AttrKind::Dialect(_) | AttrKind::Opaque { .. });
    hooks.checks.functions.push(("MemorySpaceAttrInterface", Function::AttrTest(is_space)));
    hooks.attr("spec").verify(verify_spec);
    hooks.ty("ptr_metadata").verify(verify_metadata);
    hooks.op("from_ptr").verify(|op| verify_cast(op, op.result(0).ty(), "the result type cannot be"));
    hooks.op("to_ptr").verify(|op| verify_cast(op, op.operand(0).ty(), "the input value cannot be of type"));
    hooks.op("ptr_add").infer(infer_sum);
    hooks.op("ptr_diff").verify(verify_difference);
    hooks.op("load").verify(|op| verify_access(op, "ptr", "value", "release"));
    hooks.op("store").verify(|op| verify_access(op, "ptr", "value", "acquire"));
    hooks.op("masked_load").verify(|op| verify_access(op, "ptr", "result", ""));
    hooks.op("masked_store").verify(|op| verify_access(op, "ptr", "value", ""));
    hooks.op("gather").verify(|op| verify_access(op, "ptrs", "result", ""));
    hooks.op("scatter").verify(|op| verify_access(op, "ptrs", "value", ""));
}

fn verify_spec(it: &Instance) -> Refusal {
    let bits = |name| it.param(name).and_then(Attr::as_int).filter(|&bits| bits != i64::from(u32::MAX));
    for name in ["size", "abi", "preferred", "index"] {
        require!(bits(name).is_none_or(|bits| bits % 8 == 0), "{name} entry must be divisible by 8");
    }
    require!(
        bits("abi") <= bits("preferred"),
        "preferred alignment is expected to be at least as large as ABI alignment"
    );
    Ok(())
}

fn verify_metadata(it: &Instance) -> Refusal {
    let pointer = it.param("type").and_then(Attr::as_type).and_then(|ty| ty.instance_of(POINTER));
    require!(pointer.is_none(), "the ptr-like type has no metadata");
    Ok(())
}

fn memory_space(ty: Type) -> Option<&'static Attr> {
    ty.instance_of(POINTER).map_or(ty.memory_space(), |it| it.param("memorySpace"))
}

/// `other` is the side of the cast that is only like a pointer.
fn verify_cast(op: Op<'_>, other: Type, refusal: &str) -> Verdict {
    ensure_plain!(op, other.instance_of(POINTER).is_none(), "{refusal} `!ptr.ptr`");
    ensure_plain!(
        op,
        !other.is_memref() || memory_space(op.operand(0).ty()) == memory_space(op.result(0).ty()),
        "expected the input and output to have the same memory space"
    );
    Ok(())
}

fn infer_sum(op: OpInputs<'_>) -> Result<Vec<Type>, String> {
    let &[base, offset] = op.operands else { return Err(String::new()) };
    if base.is_shaped() && offset.is_shaped() {
        require!(base.shape() == offset.shape(), "shapes of base and offset must match");
        require!(discriminant(base.kind()) == discriminant(offset.kind()), "the shaped containers type must match");
    }
    Ok(vec![if base.is_shaped() { base } else { offset.with_element(base) }])
}

fn verify_difference(op: Op<'_>) -> Verdict {
    let (operand, result) = (op.operand(0).ty(), op.result(0).ty());
    ensure_plain!(
        op,
        !operand.is_shaped() || operand.with_element(result.element()) == result,
        "expected the result to have the same container type as the operands when operands are shaped"
    );
    Ok(())
}

/// `pointer` and `data` name the op's values. `unsupported` is an ordering that it cannot have.
fn verify_access(op: Op<'_>, pointer: &str, data: &str, unsupported: &str) -> Verdict {
    let (space, ty) = (memory_space(op.type_of(pointer).element()), op.type_of(data));
    let ordering = op.enum_attr("ordering").unwrap_or("not_atomic");
    if space.is_some_and(|space| space.instance_of("llvm.address_space").is_some()) {
        ensure_plain!(op, is_loadable(ty), "type must be LLVM type with size, but got '{ty}'");
        ensure_plain!(
            op,
            ordering == "not_atomic" || fits_atomic_access(ty),
            "unsupported type '{ty}' for atomic access"
        );
    }
    let alignment = op.ints_attr("alignment").first().copied();
    ensure_plain!(op, alignment.is_none_or(|it| it > 0), "alignment must be positive");
    ensure_plain!(op, alignment.is_none_or(|it| it.count_ones() == 1), "alignment must be a power of 2");
    verify_ordering(op, ordering, unsupported, alignment.is_some())
}

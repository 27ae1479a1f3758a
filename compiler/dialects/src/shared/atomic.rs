//! What OpenACC and OpenMP have in common: pointer-like types and the atomic ops.

use rilm_ir::check::Function;
use rilm_ir::{Op, Type, TypeKind, Verdict, ensure_plain};
use rilm_syntax::Hooks;

use super::query::{is_a, last_op};

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.checks.functions.push(("PointerLikeType", Function::TypeTest(is_pointer_like)));
    hooks.op("atomic.read").verify(read);
    hooks.op("atomic.write").verify(write);
    hooks.op("atomic.update").verify(update).verify_regions(update_region);
    hooks.op("atomic.capture").verify_regions(capture);
}

/// A type that we have no definition of, such as Flang's references, may be one.
pub(crate) fn is_pointer_like(ty: Type) -> bool {
    ty.is_memref() || is_a(ty, "llvm.ptr") || matches!(ty.kind(), TypeKind::Opaque { .. })
}

/// What a pointer-like type says that it points to.
pub(crate) fn pointee(ty: Type) -> Option<Type> {
    ty.is_memref().then(|| ty.element())
}

pub(crate) fn read(op: Op<'_>) -> Verdict {
    ensure_plain!(
        op,
        op.operand(0) != op.operand(1),
        "read and write must not be to the same location for atomic reads"
    );
    Ok(())
}

pub(crate) fn write(op: Op<'_>) -> Verdict {
    let fits = pointee(op.operand(0).ty()).is_none_or(|ty| ty == op.operand(1).ty());
    ensure_plain!(op, fits, "address must dereference to value type");
    Ok(())
}

pub(crate) fn update(op: Op<'_>) -> Verdict {
    let arguments = op.region(0).args();
    ensure_plain!(op, arguments.len() == 1, "the region must accept exactly one argument");
    ensure_plain!(
        op,
        pointee(op.operand(0).ty()).is_none_or(|ty| ty == arguments.at(0).ty()),
        "the type of the operand must be a pointer type whose element type is the same as that of the region argument"
    );
    Ok(())
}

fn update_region(op: Op<'_>) -> Verdict {
    let Some(yielded) = last_op(op, 0).map(Op::operands) else { return Ok(()) };
    ensure_plain!(op, yielded.len() == 1, "only updated value must be returned");
    ensure_plain!(
        op,
        yielded.types().eq(op.region(0).args().types()),
        "input and yielded value must have the same type"
    );
    Ok(())
}

pub(crate) fn capture(op: Op<'_>) -> Verdict {
    let children: Vec<_> = op.children().collect();
    let &[first, second, _] = children.as_slice() else {
        return Err(
            op.plain_error("expected three operations in atomic.capture region (one terminator, and two atomic ops)")
        );
    };
    let kind = |op: Op<'_>| op.name().split_once(".atomic.").map_or("", |(_, kind)| kind);
    let message = match (kind(first), kind(second)) {
        ("update", "read") => "updated variable in atomic.update must be captured in second operation",
        ("read", "update" | "write") => "captured variable in atomic.read must be updated in second operation",
        _ => return Err(first.plain_error("invalid sequence of operations in the capture region")),
    };
    ensure_plain!(first, first.operands().first() == second.operands().first(), "{message}");
    Ok(())
}

//! Conversions between numbers and between pointers.

use rilm_ir::{Op, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::SpirvType;
use super::types::{bit_width, storage_class};
use crate::shared::query::ancestor;

pub(super) fn register(hooks: &mut Hooks) {
    // These take any widths, so ODS says all.
    hooks.ops(&["ConvertFToS", "ConvertFToU", "ConvertSToF", "ConvertUToF"], |op| op.verify(|_| Ok(())));
    hooks.ops(&["FConvert", "SConvert", "UConvert"], |op| op.verify(verify_resize));
    hooks.op("Bitcast").verify(verify_bitcast);
    hooks.op("ConvertPtrToU").verify(|op| verify_address(op, op.result(0).ty(), op.operand(0).ty(), "operand"));
    hooks.op("ConvertUToPtr").verify(|op| verify_address(op, op.operand(0).ty(), op.result(0).ty(), "result"));
    hooks.op("PtrCastToGeneric").verify(verify_to_generic);
    hooks.ops(&["GenericCastToPtr", "GenericCastToPtrExplicit"], |op| op.verify(verify_from_generic));
}

fn types(op: Op<'_>) -> [Type; 2] {
    [op.operand(0).ty(), op.result(0).ty()]
}

fn verify_resize(op: Op<'_>) -> Verdict {
    let [from, to] = types(op);
    let is_same_kind = from.is_vector() == to.is_vector() && from.instance().is_some() == to.instance().is_some();
    ensure!(op, is_same_kind, "incompatible operand and result types");
    let [from, to] = [from, to].map(|ty| SpirvType::part(ty, 0).unwrap_or(ty));
    ensure!(
        op,
        from.width() != to.width(),
        "expected the different bit widths for operand type and result type, but provided '{from}' and '{to}'"
    );
    Ok(())
}

fn verify_bitcast(op: Op<'_>) -> Verdict {
    let [from, to] = types(op);
    ensure_plain!(op, from != to, "result type must be different from operand type");
    let kinds = [from, to].map(|ty| if SpirvType::pointee(ty).is_some() { "pointer" } else { "non-pointer" });
    ensure_plain!(
        op,
        kinds[0] == kinds[1],
        "unhandled bit cast conversion from {} type to {} type",
        kinds[0],
        kinds[1]
    );
    let [from, to] = [from, to].map(bit_width);
    if from != to {
        bail!(op, "mismatch in result type bitwidth {to} and operand type bitwidth {from}");
    }
    Ok(())
}

/// `role` says which of the two is the pointer.
fn verify_address(op: Op<'_>, integer: Type, pointer: Type, role: &str) -> Verdict {
    ensure_plain!(op, integer.is_signless_int(), "result must be a scalar type of unsigned integer");
    let module = ancestor(op, "spirv.module");
    let is_physical = match module.and_then(|module| module.enum_attr("addressing_model")) {
        Some("Logical") => false,
        Some("PhysicalStorageBuffer64") => storage_class(pointer) == "PhysicalStorageBuffer",
        _ => true,
    };
    ensure_plain!(op, is_physical, "{role} must be a physical pointer");
    Ok(())
}

fn verify_specific(op: Op<'_>, pointer: Type, role: &str) -> Verdict {
    let is_specific = matches!(storage_class(pointer), "Workgroup" | "CrossWorkgroup" | "Function");
    ensure_plain!(op, is_specific, "{role} must point to the Workgroup, CrossWorkgroup, or Function Storage Class");
    Ok(())
}

fn verify_same_pointee(op: Op<'_>) -> Verdict {
    let [from, to] = types(op).map(|ty| SpirvType::pointee(ty).unwrap_or(ty));
    ensure!(
        op,
        from == to,
        "pointer operand's pointee type must have the same as the op result type, but found '{from}' vs '{to}'"
    );
    Ok(())
}

fn verify_to_generic(op: Op<'_>) -> Verdict {
    let [from, to] = types(op);
    verify_specific(op, from, "pointer")?;
    ensure_plain!(op, storage_class(to) == "Generic", "result type must be of storage class Generic");
    verify_same_pointee(op)
}

fn verify_from_generic(op: Op<'_>) -> Verdict {
    let [from, to] = types(op);
    ensure_plain!(op, storage_class(from) == "Generic", "pointer type must be of storage class Generic");
    verify_specific(op, to, "result")?;
    verify_same_pointee(op)
}

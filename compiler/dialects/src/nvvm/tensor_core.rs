//! The `tcgen05` ops, which work on tensor memory.

use rilm_ir::{Op, Type, Verdict, ensure_plain};
use rilm_syntax::Hooks;

use super::{TENSOR, case, has, space};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("tcgen05.cp").verify(copy);
    hooks.op("tcgen05.ld").verify(|op| access(op, op.result(0).ty(), "result type"));
    hooks.op("tcgen05.st").verify(|op| access(op, op.type_of("val"), "input"));
    hooks.ops(&["tcgen05.mma", "tcgen05.mma.sp"], |op| op.verify(multiply));
    hooks.ops(&["tcgen05.mma.block_scale", "tcgen05.mma.sp.block_scale"], |op| op.verify(scaled_multiply));
}

fn copy(op: Op<'_>) -> Verdict {
    let multicast = case(op, "multicast");
    let (fits, rule) = match case(op, "shape") {
        "shape_64x128b" => {
            (multicast.starts_with("warpx2"), "Shape 64x128b requires multicast warpx2_01_23 or warpx2_02_13")
        }
        "shape_32x128b" => (multicast == "warpx4", "Shape 32x128b requires multicast warpx4"),
        _ => (!multicast.starts_with("warp"), "Invalid multicast type"),
    };
    ensure_plain!(op, fits, "{rule} for tcgen05.cp Op");
    Ok(())
}

fn access(op: Op<'_>, data: Type, what: &str) -> Verdict {
    let (shape, length) = (case(op, "shape"), data.element_count().unwrap_or(1));
    let (is_split, has_offset) = (shape == "shape_16x32bx2", has(op, "offset"));
    ensure_plain!(op, !is_split || has_offset, "shape 16x32bx2 requires offset argument");
    ensure_plain!(
        op,
        is_split || !has_offset || op.results().is_empty(),
        "offset argument is only supported for shape 16x32bx2"
    );
    let is_short = matches!((shape, length), ("shape_16x128b", ..2) | ("shape_16x256b", ..4));
    ensure_plain!(
        op,
        !is_short,
        "invalid {what} length {length} for shape {shape} in {} Op",
        op.name().trim_start_matches("nvvm.")
    );
    Ok(())
}

fn multiply(op: Op<'_>) -> Verdict {
    if let Some(length) = op.values("disableOutputLane").types().find_map(Type::element_count) {
        let expected = if case(op, "ctaGroup") == "cta_1" { 4 } else { 8 };
        ensure_plain!(
            op,
            length == expected,
            "Disable Output Lane of length {length} is incompatible with CtaGroupAttr"
        );
    }
    if has(op, "aShift") {
        ensure_plain!(
            op,
            space(op, "matrixA") == Some(TENSOR),
            "A-shift can be applied only when matrix A is in tensor memory"
        );
        let keeps = matches!(case(op, "collectorOp"), "fill" | "use");
        ensure_plain!(op, !keeps, "Cannot use collector buffer operation fill or use with ashift");
    }
    Ok(())
}

fn scaled_multiply(op: Op<'_>) -> Verdict {
    let (kind, scale) = (case(op, "kind"), case(op, "blockScale"));
    ensure_plain!(op, kind != "mxf4nvf4" || scale != "default", "mxf4nvf4 requires block scale attribute");
    ensure_plain!(op, kind == "mxf4nvf4" || scale != "block16", "{kind} kind does not support block16 attribute");
    Ok(())
}

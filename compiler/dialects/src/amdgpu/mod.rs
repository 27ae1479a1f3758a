//! The `amdgpu` dialect.

mod matrix;
mod memory;

use rilm_ir::{Attr, Op, Type, Verdict, bail, ensure};
use rilm_syntax::Hooks;

pub(crate) fn register(hooks: &mut Hooks) {
    matrix::register(hooks);
    memory::register(hooks);
    hooks.ops(&["packed_scaled_trunc", "packed_stoch_round_fp8", "packed_trunc_2xfp8"], |op| op.verify(packing));
    hooks.op("scaled_ext_packed_matrix").verify(scaled_extension);
    hooks.op("dpp").verify(lane_permutation);
    hooks.op("permlane_swap").verify(|op| {
        ensure!(op, matches!(number(op, "row_length"), 16 | 32), "row_length attribute must either be 16 or 32.");
        Ok(())
    });
}

fn number(op: Op<'_>, name: &str) -> i64 {
    op.int_attr(name).unwrap_or(0)
}

fn element_width(ty: Type) -> i64 {
    ty.element().width().unwrap_or(0).into()
}

/// 1 for a scalar.
fn length(ty: Type) -> i64 {
    ty.element_count().unwrap_or(1)
}

fn packing(op: Op<'_>) -> Verdict {
    let agree = op.values("existing").types().all(|ty| ty == op.result(0).ty());
    ensure!(op, agree, "existing values must have same type as result");
    Ok(())
}

fn scaled_extension(op: Op<'_>) -> Verdict {
    let [block, lane, byte] = ["blockSize", "firstScaleLane", "firstScaleByte"].map(|name| number(op, name));
    if element_width(op.operand(0).ty()) < 8 {
        let other = block / 16;
        ensure!(
            op,
            byte == 0 || byte == other,
            "blockSize of {block} can only have firstScaleByte be 0 or {other} for f4 and f6."
        );
    } else {
        ensure!(
            op,
            block != 16 || matches!((lane, byte), (0, 0) | (16, 2)),
            "blockSize of 16 can only have (firstScaleLane, firstScaleByte) be (0, 0) or (16, 2) for f8."
        );
    }
    Ok(())
}

fn lane_permutation(op: Op<'_>) -> Verdict {
    let fits = element_width(op.type_of("src")) <= 64;
    ensure!(op, fits, "integer and floating point types larger than 64 bits are not supported");
    match (op.enum_attr("kind").unwrap_or_default(), op.attr("permArgument")) {
        ("quad_perm", argument) => {
            let lanes = argument.and_then(Attr::to_ints).unwrap_or_default();
            ensure!(op, lanes.len() == 4, "quad_perm attribute must have exactly 4 elements");
            ensure!(
                op,
                lanes.iter().all(|lane| (0..4).contains(lane)),
                "Each element of quad_perm must be in the range [0, 3]"
            );
        }
        (kind @ ("row_shl" | "row_shr" | "row_ror"), argument) => {
            let Some(shift) = argument else { bail!(op, "Attribute '{kind}' value not specified") };
            ensure!(
                op,
                shift.as_int().is_none_or(|shift| (1..16).contains(&shift)),
                "Attribute value must be between 1 and 15"
            );
        }
        (_, argument) => ensure!(
            op,
            argument.is_none_or(|argument| *argument == Attr::unit()),
            "Expected unit attribute for permArgument, but found non-trivial argument"
        ),
    }
    Ok(())
}

//! Conversions between float formats.

use rilm_ir::{Attr, Op, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::{case, has};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.each_op(|name, op| {
        if name.starts_with("nvvm.convert.") {
            op.verify(verify);
        }
    });
}

fn verify(op: Op<'_>) -> Verdict {
    let Some((from, to)) = op.name().trim_start_matches("nvvm.convert.").split_once(".to.") else { return Ok(()) };
    let rounding = case(op, "rnd");
    match (from, to) {
        (_, "tf32") => {
            ensure_plain!(op, rounding != "rna" || !has(op, "relu"), "Relu not supported with rna rounding mode.");
            let is_known = matches!(rounding, "rn" | "rz" | "rna");
            ensure_plain!(op, is_known, "Only {{rn,rz,rna}} rounding modes supported for ConvertFloatToTF32Op.");
        }
        ("f32x2", "f16x2" | "bf16x2") => match (rounding, has(op, "random_bits")) {
            ("rs", true) | ("rn" | "rz", false) => {}
            ("rs", false) => bail!(op, "random_bits is required for RS rounding mode."),
            ("rn" | "rz", true) => bail!(op, "random_bits not supported for RN and RZ rounding modes."),
            _ => bail!(op, "Only RN, RZ, and RS rounding modes are supported for conversions from f32x2 to {to}."),
        },
        ("f32x2", "f8x2") => to_bytes(op)?,
        _ => {
            small_format(op, from, to)?;
            ensure!(
                op,
                from != "bf16x2" || matches!(rounding, "rz" | "rp"),
                "Only RZ and RP rounding modes are supported for conversions from bf16x2 to f8x2."
            );
        }
    }
    Ok(())
}

fn named_format(op: Op<'_>) -> Option<&'static str> {
    Some(op.attr("dstTy").or(op.attr("srcType")).and_then(Attr::as_type)?.float_kind()?.name())
}

/// The narrow one of the two formats is named by an attribute.
fn small_format(op: Op<'_>, from: &str, to: &str) -> Verdict {
    let involves = |prefix| from.starts_with(prefix) || to.starts_with(prefix);
    let formats: &[_] = match () {
        () if involves("f4") => &["f4E2M1FN"],
        () if involves("f6") => &["f6E2M3FN", "f6E3M2FN"],
        () if involves("bf16") => &["f8E8M0FNU"],
        () => &["f8E4M3FN", "f8E5M2"],
    };
    ensure!(
        op,
        named_format(op).is_some_and(|format| formats.contains(&format)),
        "Only '{}' {} supported for conversions from {from} to {to}.",
        formats.join("' and '"),
        if formats.len() == 1 { "type is" } else { "types are" }
    );
    Ok(())
}

fn to_bytes(op: Op<'_>) -> Verdict {
    const CONTEXT: &str = "supported for conversions from f32x2 to";
    match named_format(op) {
        Some("f8E4M3FN" | "f8E5M2") => {
            ensure!(op, case(op, "rnd") == "rn", "Only RN rounding mode is {CONTEXT} 'f8E4M3FN' and 'f8E5M2' types");
            let saturates = case(op, "sat") == "satfinite";
            ensure!(op, saturates, "Only SATFINITE saturation mode is {CONTEXT} 'f8E4M3FN' and 'f8E5M2' types");
        }
        Some("f8E8M0FNU") => {
            ensure!(
                op,
                matches!(case(op, "rnd"), "rz" | "rp"),
                "Only RZ and RP rounding modes are {CONTEXT} 'f8E8M0FNU' type"
            );
            ensure!(op, !has(op, "relu"), "relu not supported for conversions to 'f8E8M0FNU' type");
        }
        _ => bail!(op, "Only 'f8E4M3FN', 'f8E5M2', and 'f8E8M0FNU' types are {CONTEXT} f8x2"),
    }
    Ok(())
}

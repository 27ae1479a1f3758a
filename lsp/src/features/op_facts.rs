//! What can be said of one op in a file, beyond its definition.

use itertools::Itertools;
use rilm_ir::{DYNAMIC, Damage, Op, check};
use rilm_passes::gpu::{InstructionSet, spirv_instructions};

use crate::markdown::{code, code_block};

pub(super) fn facts(op: Op<'_>) -> Vec<String> {
    index_map(op)
        .map(|map| code_block("", &map))
        .into_iter()
        .chain(spirv_lowering(op))
        .chain(super::sparse::kernel_facts(op))
        .collect()
}

/// For a valid math op, the instructions that `--convert-math-to-spirv` makes of it.
fn spirv_lowering(op: Op<'_>) -> Option<String> {
    let is_valid = op.def().dialect() == "math"
        && op.def().is_registered()
        && op.damage() != Damage::Broken
        && check::invariants(op).is_ok();
    let line = |(target, set)| {
        let instructions = spirv_instructions(op, set).map(|names| names.into_iter().map(code).join(", "));
        format!("- {target}: {}", instructions.unwrap_or_else(|| "no instruction for this type".into()))
    };
    let sets = [("Vulkan (GL)", InstructionSet::Gl), ("OpenCL (CL)", InstructionSet::Cl)];
    is_valid.then(|| format!("**Lowers to SPIR-V**\n{}", sets.map(line).join("\n")))
}

/// For a reverse, where each element goes, such as `out[i, 4 - j] = in[i, j]`.
fn index_map(op: Op<'_>) -> Option<String> {
    let reversed = match op.name() {
        "tosa.reverse" => vec![op.attr("axis")?.as_int()?],
        "linalg_ext.reverse" => op.attr("dimensions")?.to_ints()?,
        _ => return None,
    };
    let shape = op.operands().first()?.ty().ranked_shape()?;
    let index =
        |dim: usize| if shape.len() <= 6 { char::from(b'i' + dim as u8).to_string() } else { format!("i{dim}") };
    let mirrored = shape.iter().enumerate().map(|(dim, &size)| match size {
        _ if !reversed.contains(&(dim as i64)) => index(dim),
        DYNAMIC => format!("dim(in, {dim}) - 1 - {}", index(dim)),
        _ => format!("{} - {}", size - 1, index(dim)),
    });
    Some(format!("out[{}] = in[{}]", mirrored.format(", "), (0..shape.len()).map(index).format(", ")))
}

//! The casts between quantized values, floats and stored integers.

use rilm_ir::{DYNAMIC, Op, Type, Verdict};

use super::types::{Granularity, Parameter, Quantized};

/// The quantized element type on either side of the cast, and the other side's element type.
fn sides(op: Op<'_>) -> Option<(Quantized<'static>, Type)> {
    let (input, result) = (op.operand(0).ty().element(), op.result(0).ty().element());
    Quantized::of(input).map(|quantized| (quantized, result)).or_else(|| Some((Quantized::of(result)?, input)))
}

pub(super) fn float_cast(op: Op<'_>) -> Verdict {
    verify(op, Quantized::expressed, "expressed type in quantized type expected to match float type")
}

pub(super) fn storage_cast(op: Op<'_>) -> Verdict {
    verify(op, Quantized::storage, "storage type in quantized type expected to match integer type")
}

fn verify(op: Op<'_>, counterpart: fn(Quantized<'static>) -> Option<Type>, mismatch: &str) -> Verdict {
    let Some((quantized, other)) = sides(op) else { return Ok(()) };
    let container = op.operand(0).ty();
    let fault = match quantized.granularity() {
        _ if counterpart(quantized) != Some(other) => Some(mismatch.to_owned()),
        Some(Granularity::PerAxis(axis)) => per_axis_fault(quantized, axis, container).map(str::to_owned),
        Some(Granularity::Blocks(blocks)) => block_fault(quantized, blocks, container),
        _ => None,
    };
    fault.map_or(Ok(()), |message| Err(op.plain_error(message)))
}

fn per_axis_fault(quantized: Quantized<'_>, axis: i64, container: Type) -> Option<&'static str> {
    if !container.is_tensor() {
        return Some("scalar types may not use per-axis quantization");
    }
    match container.ranked_shape()?.get(axis as usize) {
        None => Some("quantized dimension must be less than tensor rank"),
        Some(&size) if size == DYNAMIC || size == quantized.numbers(Parameter::Scales).len() as i64 => None,
        Some(_) => Some("quantized dimension size does not match number of scales"),
    }
}

fn block_fault(quantized: Quantized<'_>, blocks: &[[i64; 2]], container: Type) -> Option<String> {
    if !container.is_tensor() {
        return Some("scalar types may not use sub-channel quantization".into());
    }
    let Some(shape) = container.ranked_shape() else {
        return Some("tensor containing the sub-channel quantized type must be ranked".into());
    };
    let rank = shape.len();
    let mut expected = vec![1; rank];
    for &[axis, block] in blocks {
        expected[axis as usize] = match shape.get(axis as usize) {
            None => return Some(format!("quantized dimension {axis} must be less than tensor rank {rank}")),
            Some(&DYNAMIC) => DYNAMIC,
            Some(size) if size % block == 0 => size / block,
            Some(size) => {
                return Some(format!(
                    "tensor dimension size {size} at axis {axis} must be divisible by the corresponding block size {block}"
                ));
            }
        };
    }
    if shape.contains(&0) {
        return Some("tensor dimension size of zero is not allowed with sub-channel quantization".into());
    }
    let scales = quantized.numbers(Parameter::ScalesShape);
    if scales.len() != rank {
        return Some(format!("Rank of scales {} must match the rank of the tensor {rank}", scales.len()));
    }
    let axis = (0..rank).find(|&axis| expected[axis] != DYNAMIC && expected[axis] != scales[axis])?;
    let size = expected[axis];
    Some(format!(
        "dimension size {size} of scales tensor at axis {axis} should match (tensor dimension at axis / block sizes at \
         axis) = {size}"
    ))
}

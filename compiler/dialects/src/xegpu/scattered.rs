//! The ops that gather and scatter.

use rilm_ir::{Op, Result, Type, Verdict, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::{Descriptor, READING, WRITING, cache_hints, same_memory};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("create_tdesc").verify(create);
    hooks.op("prefetch").verify(prefetch);
    hooks.op("load").verify(|op| access(op, op.operand(0).ty(), READING));
    hooks.op("store").verify(|op| access(op, op.operand(1).ty(), WRITING));
    hooks.op("update_offset").verify(|op| {
        let ty = op.operand(0).ty();
        let agree = without_chunk(ty.shape(), scattered(op, ty, "\n")?.chunk) == shape(op.operand(1).ty());
        ensure!(op, agree, "Offsets should match TensorDesc except the chunk size dim.");
        Ok(())
    });
}

/// `[1]` for a scalar.
fn shape(ty: Type) -> &'static [i64] {
    ty.ranked_shape().unwrap_or(&[1])
}

fn without_chunk(shape: &[i64], chunk: i64) -> &[i64] {
    &shape[..shape.len().saturating_sub(usize::from(chunk > 1))]
}

/// `end` is how MLIR's message ends for this op.
fn scattered(op: Op<'_>, ty: Type, end: &str) -> Result<Descriptor> {
    let descriptor = Descriptor::of(ty);
    ensure!(op, descriptor.is_scattered, "Expects a scattered TensorDesc.{end}");
    Ok(descriptor)
}

fn create(op: Op<'_>) -> Verdict {
    let result = op.result(0).ty();
    let descriptor = scattered(op, result, "\n")?;
    same_memory(op, &descriptor)?;
    let mut expected = shape(op.operand(1).ty()).to_vec();
    expected.extend((descriptor.chunk != 1).then_some(descriptor.chunk));
    ensure!(op, expected == result.shape(), "Incorrect TensorDesc shape. Expected is {expected:?}\n");
    Ok(())
}

/// The descriptor, unless the op takes memory and offsets in its place.
fn addressing(op: Op<'_>, memory: Type, hints: [&str; 4]) -> Result<Option<Descriptor>> {
    let is_described = memory.instance().is_some();
    let fault = if is_described { "offsets not allowed." } else { "Expects offsets." };
    ensure!(op, is_described == op.values("offsets").is_empty(), "{fault}");
    let descriptor = is_described.then(|| scattered(op, memory, "")).transpose()?;
    cache_hints(op, hints).map(|()| descriptor)
}

fn prefetch(op: Op<'_>) -> Verdict {
    let source = op.operand(0).ty();
    addressing(op, source, READING)?;
    let rule = if source.is_int() { "is required" } else { "only allowed" };
    ensure!(
        op,
        source.is_int() == op.attr("offset_align_byte").is_some(),
        "offset_align_byte {rule} with integer source."
    );
    Ok(())
}

fn access(op: Op<'_>, memory: Type, hints: [&str; 4]) -> Verdict {
    let (descriptor, value, mask) = (addressing(op, memory, hints)?, op.type_of("value"), op.type_of("mask"));
    let chunk = descriptor.as_ref().map_or_else(|| op.int_attr("chunk_size").unwrap_or(1), |it| it.chunk);
    let agree = memory.element() == value.element();
    ensure_plain!(op, agree || !memory.is_memref(), "Value should have the same element type as MemRef.");
    ensure!(op, value.is_vector() || chunk <= 1, "Expecting chunk size == 1 for scalar result");
    let Some(descriptor) = descriptor else { return by_offsets(op, value, mask, chunk) };
    if !value.is_vector() {
        ensure!(op, !mask.is_vector(), "Expecting a vector type result.");
        return Ok(());
    }
    ensure!(op, agree, "Value should have the same element type as TensorDesc.");
    ensure!(
        op,
        without_chunk(memory.shape(), chunk) == shape(mask),
        "Mask should match TensorDesc except the chunk size dim."
    );
    if value.shape() == [chunk] {
        ensure!(op, descriptor.layout.is_none(), "TensorDesc doesn't need LayoutAttr for SIMT code");
        return Ok(());
    }
    ensure!(
        op,
        value.shape() == memory.shape(),
        "Value shape {:?} is neither a valid distribution for SIMT nor consistent with the tensor descriptor for SIMD \
         '{memory}'",
        value.shape()
    );
    Ok(())
}

fn by_offsets(op: Op<'_>, value: Type, mask: Type, chunk: i64) -> Verdict {
    let is_one_lane = !mask.is_vector() && !op.values("offsets").types().any(Type::is_vector);
    let Some(count) = value.element_count() else {
        ensure!(op, is_one_lane, "Expecting scalar mask and offsets.");
        return Ok(());
    };
    ensure!(op, is_one_lane || mask.is_vector(), "Expecting a vector type mask.");
    let is_one_chunk = is_one_lane || (chunk > 1 && value.rank() == 1);
    ensure!(op, !is_one_chunk || count == chunk, "value elements must match chunk size {chunk}");
    let lanes = mask.element_count().unwrap_or(1);
    let agree = (chunk > 1 || count == lanes) && (lanes == 1 || without_chunk(value.shape(), chunk) == mask.shape());
    ensure!(op, is_one_lane || agree, "Mask should match value except the chunk size dim.");
    Ok(())
}

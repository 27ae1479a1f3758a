//! Ops on tensors in which each block of elements shares a scale.

use rilm_ir::check::compatible_types;
use rilm_ir::print::{AttrPrinter, Print};
use rilm_ir::{DYNAMIC, Op, Verdict, compatible_shapes, ensure};

use super::types::{conflict, dim, same_elements_of};

fn block_size(op: Op<'_>) -> i64 {
    op.attr("block_size").and_then(|size| size.enum_value()).map_or(1, |size| size.max(1) as i64)
}

/// `data` and `scale` name the side of the cast that is in blocks.
pub(super) fn cast(op: Op<'_>, data: &str, scale: &str) -> Verdict {
    let (input, output, block) = (op.type_of("input_data"), op.type_of("output_data"), block_size(op));
    let fits = compatible_types(input, output);
    ensure!(op, fits, "require compatible shapes for input_data ('{input}') and output_data ('{output}')");
    if let Some(&size) = input.shape().last().filter(|&&size| size != DYNAMIC) {
        ensure!(
            op,
            size % block == 0,
            "expect last dimension of input_data ({size}) to be divisible by block_size ({block})"
        );
    }
    let (data_type, scale_type) = (op.type_of(data), op.type_of(scale));
    let ([outer @ .., size], [scale_outer @ .., scales]) = (data_type.shape(), scale_type.shape()) else {
        return Ok(());
    };
    ensure!(
        op,
        compatible_shapes(outer, scale_outer),
        "require compatible shapes for {data} ('{data_type}') and {scale} ('{scale_type}') except for the last dimension"
    );
    ensure!(
        op,
        *size == DYNAMIC || !conflict(size / block, *scales),
        "expect last dimension of {scale} ({scales}) to be equal to last dimension of {data} / block_size ({})",
        size / block
    );
    Ok(())
}

pub(super) fn matmul(op: Op<'_>) -> Verdict {
    same_elements_of(op, ("A_data", op.type_of("a_data")), ("B_data", op.type_of("b_data")))?;
    let shared = |what: &str, (first, at): (&str, usize), (second, index): (&str, usize)| {
        let (size, other) = (dim(op.type_of(first), at), dim(op.type_of(second), index));
        ensure!(op, !conflict(size, other), "expected {what} of {second} to match size {size}, got {other}");
        Ok::<_, rilm_ir::Error>(size.max(other))
    };
    let batch = shared("batch", ("a_data", 0), ("a_scale", 0))?;
    let height = shared("height", ("a_data", 1), ("a_scale", 1))?;
    let channels = shared("channels", ("a_data", 2), ("b_data", 2))?;
    let b_batch = shared("batch", ("b_data", 0), ("b_scale", 0))?;
    let width = shared("width", ("b_data", 1), ("b_scale", 1))?;
    let blocks = shared("C/block_size", ("a_scale", 2), ("b_scale", 2))?;
    ensure!(
        op,
        b_batch == 1 || !conflict(batch, b_batch),
        "expect B matrix batch size to be broadcast compatible with A, got D={b_batch} vs N={batch}"
    );
    if channels != DYNAMIC {
        let block = block_size(op);
        ensure!(
            op,
            channels % block == 0,
            "expect C to be a multiple of block size, got C={channels}, block_size={block}"
        );
        ensure!(
            op,
            !conflict(blocks, channels / block),
            "expect scale operands dimension 2 to equal C/block_size ({channels}/{block}), got {blocks}"
        );
    }
    let expected = [if batch == DYNAMIC { b_batch } else { batch }, height, width];
    let Some(output) = op.result(0).ty().ranked_shape() else { return Ok(()) };
    let spell = |shape: &[i64]| AttrPrinter::render(|p| p.list(shape, |p, &size| p.size(size)));
    ensure!(
        op,
        compatible_shapes(output, &expected),
        "expected output shape {} to be compatible with expected output shape {}",
        spell(output),
        spell(&expected)
    );
    Ok(())
}

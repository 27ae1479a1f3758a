//! Matrix products, and matrices in shared memory.

use rilm_ir::{Op, Type, Verdict, bail, ensure, ensure_plain, find_attr, row_major_strides};
use rilm_syntax::Hooks;

use super::layout::Layout;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("dpas").verify(product);
    hooks.op("load_matrix").verify(|op| access(op, op.result(0).ty()));
    hooks.op("store_matrix").verify(|op| access(op, op.operand(0).ty()));
}

fn product(op: Op<'_>) -> Verdict {
    let (right, result) = (op.operand(1).ty(), op.result(0).ty());
    ensure!(op, op.values("acc").types().all(|ty| ty == result), "Expecting the acc type to be the same as result.");
    let (m, k, depth, n, rows, columns) = match (op.operand(0).ty().shape(), right.shape(), result.shape()) {
        ([_], &[count], [_]) => {
            let packing = i64::from(32 / right.element().width().unwrap_or(32).clamp(1, 32));
            ensure!(op, count % packing == 0, "Expecting B operand to be a multiple of 32 bits.");
            return Ok(());
        }
        (&[m, k], &[depth, n], &[rows, columns]) => (m, k, depth, n, rows, columns),
        (&[m, k], &[depth, n, packed], &[rows, columns]) => (m, k, depth.saturating_mul(packed), n, rows, columns),
        _ => bail!(op, "expecting lhs and result to be a 2D vector, and rhs to be either 2D or 3D (packed) vector."),
    };
    for (agree, name) in [(k == depth, 'K'), (m == rows, 'M'), (n == columns, 'N')] {
        ensure!(op, agree, "{name}-dimension mismatch.");
    }
    Ok(())
}

/// A list in the `#xegpu.mem_layout` of a descriptor.
fn memory_layout(memory: Type, name: &str) -> Option<Vec<i64>> {
    find_attr(memory.instance()?.param("mem_layout")?.instance()?.params.first()?.as_dict()?, name)?.to_ints()
}

fn access(op: Op<'_>, data: Type) -> Verdict {
    let (memory, by_blocks) = (op.type_of("mem_desc"), op.attr("subgroup_block_io").is_some());
    if !data.is_vector() {
        ensure_plain!(op, !by_blocks, "subgroup_block_io are only allowed when result is a VectorType.");
        return Ok(());
    }
    ensure_plain!(op, memory.rank() == 2, "mem_desc must be 2D.");
    let strides = memory_layout(memory, "stride").unwrap_or_else(|| row_major_strides(memory.shape()));
    if let Some(layout) = op.attr("layout").and_then(Layout::of).filter(|it| by_blocks && !it.lane_data.is_empty()) {
        let is_contiguous = layout.lane_data.iter().rev().skip(1).all(|&size| size == 1);
        ensure_plain!(op, is_contiguous, "With subgroup_block_io, accessed data must be contiguous and coalesced.");
        let block = memory_layout(memory, "block").unwrap_or_else(|| memory.shape().to_vec());
        for (lanes, size, &stride) in itertools::izip!(layout.lanes, block, &strides) {
            ensure_plain!(op, lanes == size, "With subgroup_block_io, the block shape must match the lane layout.");
            ensure_plain!(
                op,
                lanes == 1 || stride == 1,
                "With subgroup_block_io, the distributed dimensions must be contiguous."
            );
        }
    }
    if data.rank() == 2 {
        let fits = data.shape().iter().zip(memory.shape()).all(|(part, whole)| part <= whole);
        ensure_plain!(op, fits, "data shape must not exceed mem_desc shape.");
    } else {
        let is_by_rows = !by_blocks || strides.first() != Some(&1);
        ensure_plain!(op, is_by_rows, "mem_desc should be row major when subgroup_block_io is set.");
    }
    Ok(())
}

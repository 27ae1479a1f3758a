//! Matrix multiplication by a warp and by a group of warps.

use rilm_ir::{Op, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::{SHARED, described, element_width};

const WARP: i64 = 32;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("ldmatrix").verify(load);
    hooks.op("mma.sync").verify(|op| multiply(op, 1));
    hooks.op("mma.sp.sync").verify(|op| {
        ensure!(
            op,
            matches!(op.int_attr("sparsitySelector"), None | Some(0 | 1)),
            "sparsity selector should be 0 or 1"
        );
        multiply(op, 2)
    });
    hooks.op("warpgroup.mma").verify(group_multiply);
    hooks.op("warpgroup.mma.store").verify(group_store);
    hooks.op("warpgroup.mma.init.accumulator").verify(group_accumulator);
}

fn load(op: Op<'_>) -> Verdict {
    let result = op.result(0).ty();
    let width = element_width(result);
    ensure_plain!(
        op,
        crate::gpu::is_shared(op.operand(0).ty()),
        "expected nvgpu.ldmatrix srcMemref must have {SHARED}"
    );
    ensure_plain!(op, width <= 32, "nvgpu.ldmatrix works for 32b or lower");
    ensure_plain!(
        op,
        width == 16 || op.int_attr("transpose") != Some(1),
        "nvgpu.ldmatrix transpose works only at 16b granularity"
    );
    let &[tiles, each] = result.shape() else { return Err(op.plain_error("results must be 2 dimensional vector")) };
    ensure_plain!(op, each == 32 / width, "expected vector register shape[1] = {}", 32 / width);
    ensure_plain!(
        op,
        Some(tiles) == op.int_attr("numTiles"),
        "expected vector register shape[0] and numTiles to match"
    );
    Ok(())
}

/// Only one in `sparsity` of the elements of A is given.
fn multiply(op: Op<'_>, sparsity: i64) -> Verdict {
    let &[m, n, k] = op.ints_attr("mmaShape").as_slice() else { bail!(op, "expected mmaShape to have 3 elements") };
    let (matrices, names) = ([0, 1, 2].map(|index| op.operand(index).ty()), ["A", "B", "C"]);
    let element = matrices[0].element();
    let (width, is_double) = (element_width(element), element == Type::f64());
    ensure_plain!(op, !is_double || sparsity == 1, "f64 is not supported for sparse mode");
    let is_supported = [Type::f64(), Type::f32(), Type::bf16(), Type::f16()].contains(&element)
        || (element.is_int() && matches!(width, 4 | 8));
    ensure_plain!(op, is_supported, "expected input data type (i4,i8,f16,bf16,tf32,f64) supported by {}", op.name());
    for (matrix, name) in matrices.iter().zip(names) {
        ensure_plain!(op, matrix.rank() == 2, "matrix{name} must be 2 dimensional vector");
    }
    let (depth, each) = if is_double { (4, 1) } else { (128 / width, 32 / width) };
    let parts = [([m, k], [8, depth], each, sparsity), ([k, n], [depth, 8], each, 1), ([m, n], [8, 8], 2, 1)];
    let all = || itertools::izip!(matrices, names, parts);
    for (matrix, name, ([rows, columns], _, _, sparsity)) in all() {
        let (held, total) = (matrix.element_count().unwrap_or(0).saturating_mul(WARP), rows.saturating_mul(columns));
        ensure!(op, held == total / sparsity, "expected {total} warp-wide matrix {name} elements");
    }
    ensure!(
        op,
        op.attr("tf32Enabled").is_none() || element == Type::f32(),
        "expected tf32 tensor cores only for F32 operands"
    );
    for (matrix, name, ([rows, columns], tile, each, sparsity)) in all() {
        let tiles = (rows / tile[0]).saturating_mul(columns / tile[1]);
        ensure!(
            op,
            matrix.shape() == [tiles / sparsity, each],
            "expected matrix {name} to be shaped ({tiles} x {each})"
        );
    }
    Ok(())
}

/// Whether a group of warps can make a product with this many columns.
pub(crate) fn is_warpgroup_width(columns: i64, is_integer: bool) -> bool {
    (8..=256).contains(&columns) && columns % if is_integer && columns > 32 { 16 } else { 8 } == 0
}

/// The name of a float's format, or `i` and the width of an integer.
fn format_name(element: Type) -> String {
    if element.is_int() { format!("i{}", element_width(element)) } else { element.to_string() }
}

fn fits_width(columns: i64, element: Type) -> bool {
    match &*format_name(element) {
        "bf16" | "f16" | "f32" | "tf32" | "f8E4M3FN" | "f8E5M2" => is_warpgroup_width(columns, false),
        name => matches!(name, "i8" | "i1") && is_warpgroup_width(columns, true),
    }
}

fn can_accumulate(sum: Type, a: Type, b: Type) -> bool {
    match (&*format_name(sum), &*format_name(a), &*format_name(b)) {
        ("f32" | "f16", "f8E4M3FN" | "f8E5M2", "f8E4M3FN" | "f8E5M2") => true,
        ("f32" | "f16", "f16" | "bf16", _) | ("f32", "tf32", _) | ("i32", "i16" | "i1", _) => a == b,
        _ => false,
    }
}

fn group_multiply(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.attr("transposeA").is_none() || op.attr("transposeB").is_some(),
        "supports non-transpose A (Row Major) and transpose B (Column Major) for the time being "
    );
    let [a, b, c] = [0, 1, 2].map(|index| described(op.operand(index).ty()));
    ensure!(op, c == described(op.result(0).ty()), "type of matrix C and matrix D must be the same");
    let (&[m, k], &[depth, n], &[rows, columns]) = (a.shape(), b.shape(), c.shape()) else {
        bail!(op, "has matrices A, B, C and D, they must be 2 dimensional")
    };
    ensure!(op, k == depth, "2nd dim matrix-A ({k})!= 1st dim matrix-B ({depth} )");
    ensure!(op, m == rows, "1st dim matrix-A ( {m} )!= 1st dim matrix-C ( {rows} )");
    ensure!(op, n == columns, "2nd dim matrix-B ( {n} ) != 2nd dim matrix-C ( {columns} )");
    let (left, right, sum) = (a.element(), b.element(), c.element());
    ensure!(op, can_accumulate(sum, left, right), "'{sum}' += '{left}' * '{right}', it is not supported.");
    ensure!(op, fits_width(n, left), "has input type '{b}' n is set to {n}, it is not supported");
    let is_done = sum == Type::f32() || [Type::f16(), Type::bf16()].contains(&left);
    ensure!(op, is_done, "hit a limitation: '{sum}' += '{left}' * '{right}', it is not supported yet");
    Ok(())
}

fn group_store(op: Op<'_>) -> Verdict {
    let (values, memref) = (described(op.operand(0).ty()), op.operand(1).ty());
    ensure!(op, values.element() == Type::f32(), "hit a limitation: only f32 results for the time being");
    if let (&[m, n, ..], &[rows, columns, ..]) = (values.shape(), memref.shape()) {
        ensure!(
            op,
            (m, n) == (rows, columns),
            "results ['{values}'][{n}] values. However, destination memref[{rows}][{columns}]  does not have same size as \
             results"
        );
    }
    Ok(())
}

fn group_accumulator(op: Op<'_>) -> Verdict {
    let values = described(op.result(0).ty());
    ensure!(
        op,
        matches!(*values.shape(), [rows, columns, ..] if rows % 64 == 0 && fits_width(columns, values.element())),
        "has type '{values}'. It does not fit into warp-group level (wgmma) matrix multiplication instruction (or not \
         supported yet)"
    );
    Ok(())
}

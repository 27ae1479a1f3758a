//! Matrix multiplication by a warp on opaque fragments, and by a group of warps.

use rilm_ir::{Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::Hooks;

use super::{GENERIC, GLOBAL, Registers, SHARED, case, half_pair, members, sizes, space};
use crate::nvgpu::is_warpgroup_width;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("wmma.load").verify(load);
    hooks.op("wmma.store").verify(store);
    hooks.op("wmma.mma").verify(multiply);
    hooks.op("wgmma.mma_async").verify(group_multiply);
}

/// What each thread holds of the matrix `a`, `b` or `c`, whose element type the attribute names.
fn fragment(op: Op<'_>, element: &str, matrix: &str) -> Result<Registers> {
    let shape @ [m, n, _] = sizes(op);
    let is_common = matches!(shape, [16, 16, 16] | [32, 8, 16] | [8, 32, 16]);
    Ok(match (case(op, element), matrix == "c") {
        ("f16", is_sum) if is_common => Registers(if is_sum { 4 } else { 8 }, half_pair()),
        ("f32", true) if is_common || shape == [16, 16, 8] => Registers(8, Type::f32()),
        ("s32", true) if is_common => Registers(8, Type::i32()),
        ("s8" | "u8", false) if is_common => Registers(if matrix == "a" { m } else { n } / 8, Type::i32()),
        ("tf32", false) if shape == [16, 16, 8] => Registers(4, Type::i32()),
        ("f64", is_sum) if shape == [8, 8, 4] => Registers(1 + i64::from(is_sum), Type::f64()),
        _ => bail!(op, "invalid attribute combination"),
    })
}

fn is_reachable(op: Op<'_>) -> bool {
    matches!(space(op, "ptr"), Some(GENERIC | GLOBAL | SHARED))
}

fn returns(op: Op<'_>, registers @ Registers(count, ty): Registers) -> Verdict {
    let result = op.result(0).ty();
    if count == 1 && ty == Type::f64() {
        ensure!(op, result == ty, "expected destination type to be f64");
    } else {
        ensure!(
            op,
            registers.make_up(result),
            "expected destination type is a structure of {count} elements of type '{ty}'"
        );
    }
    Ok(())
}

fn load(op: Op<'_>) -> Verdict {
    ensure!(op, is_reachable(op), "expected source pointer in memory space 0, 1, 3");
    returns(op, fragment(op, "eltype", case(op, "frag"))?)
}

fn store(op: Op<'_>) -> Verdict {
    ensure!(op, is_reachable(op), "expected operands to be a source pointer in memory space 0, 1, 3");
    let (registers @ Registers(count, ty), data) = (fragment(op, "eltype", "c")?, op.values("args"));
    ensure!(op, data.len() as i64 == count, "expected {count} data operands");
    ensure!(op, registers.are(data.types()), "expected data operands of type '{ty}'");
    Ok(())
}

fn multiply(op: Op<'_>) -> Verdict {
    let all = [fragment(op, "eltypeA", "a")?, fragment(op, "eltypeA", "b")?, fragment(op, "eltypeB", "c")?];
    let is_integer = |name| case(op, name).starts_with(['s', 'u']);
    ensure!(op, is_integer("eltypeA") == is_integer("eltypeB"), "invalid attribute combination");
    let types: Vec<_> = all.iter().flat_map(|&Registers(count, ty)| (0..count).map(move |_| ty)).collect();
    ensure!(op, op.operands().len() == types.len(), "expected {} arguments", types.len());
    if let Some((index, _, expected)) = crate::shared::first_mismatch(op.operands().types(), types) {
        bail!(op, "expected argument {index} to be of type '{expected}'");
    }
    returns(op, all[2])
}

/// The `k` of a group's product, if it can add products of `a` and `b` to a sum of this type.
fn group_depth(sum: &str, a: &str, b: &str) -> Option<i64> {
    match (sum, a, b) {
        ("f32", "tf32", "tf32") => Some(8),
        ("f32" | "f16", "f16" | "bf16", _) if a == b => Some(16),
        ("s32", "u8" | "s8", "u8" | "s8") | ("f32" | "f16", "e4m3" | "e5m2", "e4m3" | "e5m2") => Some(32),
        ("s32", "b1", "b1") => Some(256),
        _ => None,
    }
}

fn group_multiply(op: Op<'_>) -> Verdict {
    let Some(results) = members(op.result(0).ty()) else { bail!(op, "expected results to be struct") };
    if let Some(other) = results.iter().find(|&&ty| ty != results[0]) {
        bail!(op, "all elements in struct must be same type but there is '{other}'");
    }
    let ([a, b, sum], [m, n, k]) = (["typeA", "typeB", "typeD"].map(|name| case(op, name)), sizes(op));
    ensure!(op, matches!(sum, "f32" | "f16" | "s32"), "does not support the given output type {sum}");
    let negates = [case(op, "scaleA"), case(op, "scaleB")].contains(&"neg");
    ensure!(op, sum != "s32" || !negates, "has s32 output, scaleA and scaleB cannot be neg");
    let Some(depth) = group_depth(sum, a, b) else { bail!(op, "{sum} += {a} * {b}, it is not supported.") };
    ensure!(op, m == 64, "shape 'm' must be 64");
    ensure!(op, k == depth, "shape 'k' must be {depth} for input type {a}");
    ensure!(op, is_warpgroup_width(n, sum == "s32"), "has input type {a} n is set to {n}, it is not supported.");
    let (left, right) = (case(op, "layoutA"), case(op, "layoutB"));
    ensure!(
        op,
        depth == 16 || (left, right) == ("row", "col"),
        "given layouts layout_a = {left} and layout_b = {right} for input types {a} and {b} requires transpose. However, \
         this is only supported for: f16 and bf16"
    );
    let expected = n / if sum == "f16" { 4 } else { 2 };
    ensure!(
        op,
        results.len() as i64 == expected,
        "results {expected}, however output struct has {} elements",
        results.len()
    );
    ensure!(
        op,
        sum == "s32" || case(op, "satfinite") != "satfinite",
        " `satfinite` can be only used with s32 accumulator, however the current accumulator is {sum}"
    );
    Ok(())
}

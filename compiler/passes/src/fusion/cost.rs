//! What a kernel costs, in units of about one addition an element.

use rilm_ir::{AffineMap, DYNAMIC, Flag, Module, Op, Value};

use crate::linalg::{Kernel, Linear};

fn op_cost(op: Op<'_>) -> usize {
    let (dialect, name) = op.name().split_once('.').unwrap_or_default();
    match (dialect, name) {
        _ if op.has(Flag::ConstantLike) || op.has(Flag::Terminator) => 0,
        ("builtin", _) => 0,
        ("arith" | "index", _) if name.contains("div") || name.contains("rem") => 8,
        ("arith" | "index" | "linalg", _) | ("math", "absf" | "absi" | "fma" | "floor" | "ceil") => 1,
        ("tensor", "extract") => 8,
        _ => 20 + op.children().map(op_cost).sum::<usize>(),
    }
}

pub(super) fn body_cost(op: Op<'_>) -> usize {
    op.children().map(op_cost).sum()
}

/// The kernel that makes the value, if any element of it can be computed by itself.
pub(super) fn producer_of(value: Value<'_>) -> Option<Kernel> {
    let op = value.defining_op().filter(|&op| Kernel::is_on_tensors(op) && op.is_pure())?;
    Some(Kernel::of(op)).filter(|kernel| kernel.defines_every_element(value.module()))
}

/// Whether a fill, copy, transpose or broadcast makes the value.
pub(crate) fn is_free(value: Value<'_>) -> bool {
    let is_light = |op: Op<'_>| op.is("linalg.generic") && op.results().len() == 1 && body_cost(op) == 0;
    value.defining_op().is_some_and(is_light) && producer_of(value).is_some()
}

/// Whether loops of these ranges come to some element of the operand more than once.
pub(super) fn rereads(module: &Module, (value, map): &(rilm_ir::ValueId, AffineMap), ranges: &[i64]) -> bool {
    if let Some(elements) = module.ty(*value).element_count().filter(|_| !ranges.contains(&DYNAMIC)) {
        return ranges.iter().fold(1, |points: i64, &range| points.saturating_mul(range)) > elements;
    }
    let sole_loop = |subscript| {
        let terms: Vec<_> = Linear::of(subscript, map.dims)?.terms().collect();
        if let [(dim, _)] = terms[..] { Some(dim) } else { None }
    };
    (0..map.dims).any(|dim| !map.results.iter().any(|subscript| sole_loop(subscript) == Some(dim)))
}

/// A reduction that rereads every input, as a matmul or a convolution does. Its speed comes from a bare inner loop.
pub(super) fn is_contraction(module: &Module, kernel: &Kernel) -> bool {
    let ranges = kernel.ranges(module);
    kernel.reductions.contains(&true) && kernel.inputs.iter().all(|input| rereads(module, input, &ranges))
}

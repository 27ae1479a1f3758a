//! `linalg.softmax`.

use rilm_ir::{AffineMap, Builder, OpId, Type, ValueId};

use crate::build;

/// `exp(x - max) / sum`, where taking the maximum off keeps `exp` from overflowing.
pub(super) fn lower(b: &mut Builder<'_>, op: OpId) -> Vec<ValueId> {
    let view = b.module.op(op);
    let (mut input, output) = (view.value("input").id(), view.value("output").id());
    let (axis, ty) = (view.int_attr("dimension").unwrap_or(0) as usize, b.ty(input));
    if ty.is_memref() {
        input = b.value("bufferization.to_tensor", &[input], Type::tensor(ty.shape(), ty.element()));
    }
    let sizes = build::dims(b, input);
    let (element, whole) = (ty.element(), AffineMap::identity(ty.rank()));
    let row = AffineMap::projection(ty.rank(), (0..ty.rank()).filter(|&dim| dim != axis));
    let reduce = |b: &mut Builder<'_>, source, start, combine| {
        let start = build::float(b, start, element);
        let init = build::fill(b, &[&sizes[..axis], &sizes[axis + 1..]].concat(), start);
        let inputs = [(source, whole.clone())];
        let reduced = build::accumulate(b, &inputs, (init, row.clone()), |b, x| build::binary(b, combine, x[0], x[1]));
        [(source, whole.clone()), (reduced, row.clone())]
    };
    let with_max = reduce(b, input, f64::NEG_INFINITY, "arith.maxnumf");
    let powers = build::tabulate(b, &sizes, element, &with_max, |b, x| {
        let shifted = build::binary(b, "arith.subf", x[0], x[1]);
        build::unary(b, "math.exp", shifted)
    });
    let with_sum = reduce(b, powers, 0.0, "arith.addf");
    let result = build::tabulate(b, &sizes, element, &with_sum, |b, x| build::binary(b, "arith.divf", x[0], x[1]));
    if b.ty(output).is_tensor() {
        return vec![build::cast(b, result, b.ty(output))];
    }
    build::write_tensor(b, result, output);
    Vec::new()
}

//! The result types that the shape ops infer, and the written ones that agree with them.

use rilm_ir::check::compatible_types;
use rilm_ir::{Attr, DYNAMIC, OpInputs, Type};
use rilm_syntax::Hooks;

use super::{SHAPE, SIZE, holds_errors, is_extent, is_shape, is_size};
use crate::shared::types::dialect_type;

type Inferred = Result<Vec<Type>, String>;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ops(&["add", "div", "mul", "num_elements", "rank"], |op| op.infer(extent).compatible_results(both_extents));
    hooks.op("dim").infer(|op| Ok(op.operands.iter().skip(1).copied().collect())).compatible_results(both_extents);
    hooks.op("get_extent").infer(|_| Ok(vec![Type::index()])).compatible_results(both_extents);
    hooks.ops(&["max", "min"], |op| op.infer(extreme));
    hooks.op("meet").infer(meet).compatible_results(|a, b| both_extents(a, b) || agreeing_shapes(a, b));
    hooks.op("shape_of").infer(shape_of).compatible_results(agreeing_shapes);
    hooks
        .op("const_shape")
        .infer(|op| {
            Ok(op.attr("shape").and_then(Attr::as_dense).map(|it| extents(it.len() as i64)).into_iter().collect())
        })
        .compatible_results(|a, b| a == b || b.iter().copied().all(is_shape));
}

fn named(op: OpInputs<'_>, name: &str) -> Inferred {
    Ok(vec![dialect_type(op.catalog, name, Vec::new()).ok_or("")?])
}

pub(super) fn extents(count: i64) -> Type {
    Type::tensor(&[count], Type::index())
}

fn extent(op: OpInputs<'_>) -> Inferred {
    if op.operands.iter().copied().any(holds_errors) { named(op, SIZE) } else { Ok(vec![Type::index()]) }
}

fn both_extents(inferred: &[Type], written: &[Type]) -> bool {
    inferred.iter().chain(written).copied().all(is_extent)
}

fn agreeing_shapes(inferred: &[Type], written: &[Type]) -> bool {
    let (&[a], &[b]) = (inferred, written) else { return false };
    let describes_shape = |ty: Type| is_shape(ty) || ty.is_shaped();
    describes_shape(a) && describes_shape(b) && (is_shape(a) || is_shape(b) || compatible_types(a, b))
}

fn extreme(op: OpInputs<'_>) -> Inferred {
    match *op.operands {
        [a, b] if a == b => Ok(vec![a]),
        _ => named(op, SIZE),
    }
}

fn meet(op: OpInputs<'_>) -> Inferred {
    let &[a, b] = op.operands else { return Err(String::new()) };
    if is_extent(a) != is_extent(b) {
        return Err("requires all sizes or shapes".into());
    }
    match (a.shape(), b.shape()) {
        _ if is_shape(b) || is_size(b) => Ok(vec![b]),
        (&[left], &[right]) if left != DYNAMIC && right == DYNAMIC => Ok(vec![b]),
        (&[left], &[right]) if left != DYNAMIC && left != right => Err("unequal shape cardinality".into()),
        _ => Ok(vec![a]),
    }
}

fn shape_of(op: OpInputs<'_>) -> Inferred {
    match op.operands.first() {
        Some(ty) if ty.is_shaped() => Ok(vec![extents(ty.ranked_shape().map_or(DYNAMIC, |shape| shape.len() as i64))]),
        _ => named(op, SHAPE),
    }
}

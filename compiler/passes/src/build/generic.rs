//! `linalg.generic`.

use rilm_ir::{AffineMap, Attr, Builder, OpId, RegionId, Type, ValueId};

use super::dialect_enum;

/// A generic on tensors or memrefs. `reductions` tells for each loop whether it is one. `body` gets an element of each
/// input and output, and returns the new element of each output.
pub fn generic(
    b: &mut Builder<'_>,
    inputs: &[(ValueId, AffineMap)],
    outputs: &[(ValueId, AffineMap)],
    reductions: &[bool],
    body: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> Vec<ValueId>,
) -> OpId {
    let element = |ty: Type| if ty.is_vector() { ty } else { ty.element() };
    let types: Vec<_> = inputs.iter().chain(outputs).map(|(value, _)| element(b.ty(*value))).collect();
    let region = b.body(&types, |b, elements| {
        let values = body(b, elements);
        b.op("linalg.yield").operands(&values).insert();
    });
    generic_with_region(b, inputs, outputs, reductions, region)
}

/// [`generic`] with a finished body that no op owns.
pub fn generic_with_region(
    b: &mut Builder<'_>,
    inputs: &[(ValueId, AffineMap)],
    outputs: &[(ValueId, AffineMap)],
    reductions: &[bool],
    region: RegionId,
) -> OpId {
    let values = |operands: &[(ValueId, AffineMap)]| operands.iter().map(|(value, _)| *value).collect::<Vec<_>>();
    let results: Vec<_> = outputs.iter().map(|(value, _)| b.ty(*value)).filter(|ty| ty.is_tensor()).collect();
    let maps = Attr::array(inputs.iter().chain(outputs).map(|(_, map)| Attr::affine_map(map.clone())));
    let kinds = ["parallel", "reduction"].map(|kind| dialect_enum(b.module, "linalg.iterator_type", kind));
    b.op("linalg.generic")
        .operands(&values(inputs))
        .operands(&values(outputs))
        .results(&results)
        .attr("indexing_maps", maps)
        .attr("iterator_types", Attr::array(reductions.iter().map(|&reduces| kinds[usize::from(reduces)].clone())))
        .region(region)
        .insert()
}

/// In the body of a generic, the index of one of its loops.
pub fn loop_index(b: &mut Builder<'_>, dim: usize) -> ValueId {
    b.op("linalg.index").attr("dim", Attr::i64(dim as i64)).value(Type::index())
}

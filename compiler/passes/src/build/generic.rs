//! `linalg.generic`.

use rilm_ir::{AffineMap, Attr, Builder, OpId, RegionId, Type, ValueId};

use super::{Index, dialect_enum, empty};

/// A generic on tensors or memrefs. `reductions` tells for each loop whether it is one. `body` gets an element of each
/// input and output, and returns the new element of each output.
pub(crate) fn generic(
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
pub(crate) fn generic_with_region(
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
pub(crate) fn loop_index(b: &mut Builder<'_>, dim: usize) -> ValueId {
    b.op("linalg.index").attr("dim", Attr::i64(dim as i64)).value(Type::index())
}

/// A new tensor, of which `body` computes one element from an element of each input.
pub(crate) fn tabulate(
    b: &mut Builder<'_>,
    sizes: &[Index],
    element: Type,
    inputs: &[(ValueId, AffineMap)],
    body: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> ValueId,
) -> ValueId {
    let output = (empty(b, sizes, element), AffineMap::identity(sizes.len()));
    let op = generic(b, inputs, &[output], &vec![false; sizes.len()], |b, all| vec![body(b, &all[..inputs.len()])]);
    b.module.op(op).result(0).id()
}

/// A tensor whose every element is `scalar`.
pub(crate) fn fill(b: &mut Builder<'_>, sizes: &[Index], scalar: ValueId) -> ValueId {
    tabulate(b, sizes, b.ty(scalar), &[], |_, _| scalar)
}

/// A new tensor whose element at each index is that of `source` at `map(index)`.
pub(crate) fn rearrange(b: &mut Builder<'_>, sizes: &[Index], source: ValueId, map: AffineMap) -> ValueId {
    tabulate(b, sizes, b.ty(source).element(), &[(source, map)], |_, elements| elements[0])
}

/// Folds the inputs into `output`, a tensor. The loops that its map lacks are the reductions. `body` gets an element
/// of each input and then the value so far.
pub(crate) fn accumulate(
    b: &mut Builder<'_>,
    inputs: &[(ValueId, AffineMap)],
    output: (ValueId, AffineMap),
    body: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> ValueId,
) -> ValueId {
    let reductions: Vec<_> = (0..output.1.dims).map(|dim| output.1.position_of(dim).is_none()).collect();
    let op = generic(b, inputs, &[output], &reductions, |b, elements| vec![body(b, elements)]);
    b.module.op(op).result(0).id()
}

/// Copies between memrefs of the same shape that do not overlap.
pub(crate) fn copy(b: &mut Builder<'_>, from: ValueId, to: ValueId) {
    if [from, to].iter().all(|&memref| b.ty(memref).layout().is_none()) {
        b.op("memref.copy").operands(&[from, to]).insert();
    } else {
        let map = AffineMap::identity(b.ty(to).rank());
        generic(b, &[(from, map.clone())], &[(to, map.clone())], &vec![false; map.dims], |_, all| vec![all[0]]);
    }
}

/// [`loop_index`] of each of so many loops.
pub(crate) fn loop_indices(b: &mut Builder<'_>, loops: usize) -> Vec<ValueId> {
    (0..loops).map(|dim| loop_index(b, dim)).collect()
}

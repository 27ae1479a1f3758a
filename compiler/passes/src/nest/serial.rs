//! Plain loops for a generic whose iterations must run in order.

use rilm_dialects::linalg::Structured;
use rilm_ir::{AffineMap, Builder, OpId, ValueId, ValueMap};

use crate::build::{self, Index};

pub(crate) fn subscripts(b: &mut Builder<'_>, map: &AffineMap, indices: &[ValueId]) -> Vec<ValueId> {
    let indices: Vec<_> = indices.iter().map(|&index| Index::Value(index)).collect();
    let subscripts: Vec<_> = map.results.iter().map(|result| build::affine(b, result, &indices, &[])).collect();
    build::index_values(b, &subscripts)
}

pub(crate) fn generic_to_loops(b: &mut Builder<'_>, op: OpId) -> Option<Vec<ValueId>> {
    let generic = Structured::of(b.module.op(op))?;
    let (maps, sources, body) = (generic.indexing_maps(), generic.loop_sources()?, generic.body()?.id());
    let (operands, input_count) = (generic.op.operands().ids().to_vec(), generic.inputs().len());
    let is_own_index = |inner: rilm_ir::Op<'_>| {
        inner.is("linalg.index") && inner.ancestors().find(|owner| Structured::of(*owner).is_some()) == Some(generic.op)
    };
    let own_indices: Vec<_> =
        generic.op.descendants().into_iter().filter(|&inner| is_own_index(b.module.op(inner))).collect();
    let ranges: Vec<_> =
        sources.iter().map(|&(operand, dim)| [0.into(), build::dim(b, operands[operand], dim), 1.into()]).collect();
    build::loop_nest(b, &ranges, &[], |b, indices, _| {
        for &index in &own_indices {
            let dim = b.module.op(index).int_attr("dim").unwrap_or(0);
            b.module.replace_op(index, &[indices[dim as usize]]);
        }
        let places: Vec<_> =
            operands.iter().zip(&maps).map(|(&operand, map)| (operand, subscripts(b, map, indices))).collect();
        let read = |(operand, at): &(ValueId, Vec<_>)| {
            if b.ty(*operand).is_memref() { build::load(b, *operand, at) } else { *operand }
        };
        let elements: Vec<_> = places.iter().map(read).collect();
        for (value, (output, at)) in
            b.inline_block(body, &elements, &mut ValueMap::default()).into_iter().zip(&places[input_count..])
        {
            build::store(b, value, *output, at);
        }
        Vec::new()
    });
    Some(Vec::new())
}

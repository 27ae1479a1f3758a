//! The rules that all structured ops keep, and those of contractions, convolutions and fills.

use rilm_ir::{
    AffineExpr, AffineMap, AffineOp, Block, DYNAMIC, Focus, Op, Type, Value, Verdict, bail, ensure, ensure_plain,
};
use smallvec::SmallVec;

use super::structured::Maps;
use super::{IteratorType, Structured};
use crate::shared::query::is_opaque;

/// What the loops run over; a vector is a single element.
fn iterated_shape(ty: Type) -> &'static [i64] {
    if ty.is_vector() { &[] } else { ty.shape() }
}

/// What the region sees of an operand.
pub(super) fn region_type(ty: Type) -> Type {
    if ty.is_ranked_tensor() || ty.is_ranked_memref() { ty.element() } else { ty }
}

pub(super) fn structured(op: Op<'_>) -> Verdict {
    let Some(view) = Structured::of(op) else { return Ok(()) };
    let types: SmallVec<[Type; 6]> = op.operands().types().collect();
    let (tensors, buffers) = (types.iter().any(|ty| ty.is_tensor()), types.iter().any(|ty| ty.is_memref()));
    ensure!(op, tensors != buffers || types.is_empty(), "expected to have pure tensor or buffer semantics");
    let maps = view.maps();
    indexing(op, &maps, &types)?;
    let loops = view.loop_count();
    if let Some(index) = maps.iter().position(|map| map.dims != loops) {
        bail!(op, "expected indexing_map #{index} to have {loops} dim(s) to match the number of loops");
    }
    let Some(body) = view.body() else { bail!(op, "expects to have 1 region with 1 block") };
    ensure!(
        op,
        body.args().len() == types.len(),
        "expected as many non-induction variable region arguments as the number of input/output operands"
    );
    for (index, (found, &operand)) in body.args().types().zip(&types).enumerate() {
        let expected = region_type(operand);
        ensure!(
            op => Focus::Operand(index),
            found == expected,
            "expected type of bb argument #{index} ('{found}') to match element or self type of the corresponding \
             operand ('{expected}')"
        );
    }
    Ok(())
}

/// The maps fit the operands, and give each loop a size with which no subscript leaves its operand.
fn indexing(op: Op<'_>, maps: &Maps<'_>, types: &[Type]) -> Verdict {
    ensure!(
        op => Focus::Attr("indexing_maps"),
        maps.len() == types.len(),
        "expected the number of indexing_map ({}) to be equal to the number of input/output operands ({})",
        maps.len(),
        types.len()
    );
    let dims = maps.iter().map(|map| map.dims).max().unwrap_or(0);
    let mut sizes: SmallVec<[Option<i64>; 8]> = smallvec::smallvec![None; dims];
    // In the usual op each subscript is a loop and all sizes agree, which leaves nothing to evaluate.
    let mut plain = true;
    for (index, (map, &ty)) in maps.iter().zip(types).enumerate() {
        let shape = iterated_shape(ty);
        ensure!(op => Focus::Attr("indexing_maps"), map.symbols == 0, "unexpected symbols in indexing_map #{index}");
        ensure!(
            op => Focus::Operand(index),
            map.results.len() == shape.len(),
            "expected operand #{index} rank ({}) to match the result rank of indexing_map ({})",
            shape.len(),
            map.results.len()
        );
        for (subscript, &size) in map.results.iter().zip(shape) {
            plain &= subscript.as_dim().is_some_and(|dim| *sizes[dim].get_or_insert(size) == size);
        }
    }
    if sizes.contains(&None) {
        let all = AffineMap::new(dims, 0, maps.iter().flat_map(|map| map.results.iter().cloned()));
        bail!(op, "invalid indexing maps are non-invertible: ({all})");
    }
    if plain || sizes.contains(&Some(DYNAMIC)) {
        return Ok(());
    }
    let first: SmallVec<[i64; 8]> = smallvec::smallvec![0; dims];
    let last: SmallVec<[i64; 8]> = sizes.iter().flatten().map(|size| size - 1).collect();
    maps.iter()
        .zip(types)
        .enumerate()
        .try_for_each(|(index, (map, &ty))| in_bounds(op, index, map, ty, [&first, &last]))
}

fn in_bounds(op: Op<'_>, operand: usize, map: &AffineMap, ty: Type, corners: [&[i64]; 2]) -> Verdict {
    for (dim, (subscript, &size)) in map.results.iter().zip(iterated_shape(ty)).enumerate() {
        let [Some(start), Some(end)] = corners.map(|corner| subscript.evaluate(corner, &[])) else { continue };
        if size == DYNAMIC || size == 0 {
            continue;
        }
        ensure!(
            op => Focus::Operand(operand),
            start.min(end) >= 0,
            "unexpected result less than 0 at expression #{dim} in {map}"
        );
        let needed = start.max(end).saturating_add(1);
        let (fits, relation) = if subscript.as_dim().is_some() {
            (needed == size, "")
        } else {
            (needed <= size, "greater than or equal to ")
        };
        ensure!(
            op => Focus::Operand(operand),
            fits,
            "inferred input/output operand #{operand} has shape's dimension #{dim} to be {relation}{needed}, but \
             found {size}"
        );
    }
    Ok(())
}

pub(super) fn fill(op: Op<'_>) -> Verdict {
    ensure_plain!(
        op,
        op.operand_group(0).len() == 1 && op.operands().len() == 2,
        "expected op with 1 input and 1 output"
    );
    let (value, element) = (op.operand(0).ty(), op.operand(1).ty().element());
    ensure_plain!(op => Focus::Operand(0), !value.is_tensor() && !value.is_memref(), "expected op with scalar input");
    ensure!(
        op => Focus::Operand(0),
        value == element,
        "expected fill value type ('{value}') to match output element type ('{element}')"
    );
    Ok(())
}

pub(super) fn contraction(op: Op<'_>) -> Verdict {
    let Some(view) = Structured::of(op) else { return Ok(()) };
    ensure_plain!(op, view.inputs().len() == 2 && view.inits().len() == 1, "expected op with 2 inputs and 1 output");
    ensure_plain!(op, view.iterator_types().contains(&IteratorType::Reduction), "expected at least 1 reduction");
    ensure_plain!(
        op,
        view.maps().iter().all(|map| map.is_projected_permutation()),
        "expected indexing maps to be projected permutations"
    );
    ensure_plain!(op, view.body().and_then(adds_product).is_some(), "expected add/mul op in the body");
    Ok(())
}

/// `Some` if the block yields `out + a * b`, with any casts in between.
fn adds_product(body: Block<'_>) -> Option<()> {
    let uncast = |value| {
        let source = |value: &Value<'_>| {
            value.defining_op().filter(|op| op.operands().len() == 1 && op.is_pure()).map(|op| op.operand(0).id())
        };
        let chain = std::iter::successors(Some(value), |value| source(value).map(|id| body.module().value(id)));
        chain.take(rilm_ir::limits::MAX_NESTING as usize).last().unwrap_or(value)
    };
    let binary = |value| {
        let op = uncast(value).defining_op().filter(|op| op.operands().len() == 2 && op.results().len() == 1)?;
        Some((op.name(), [uncast(op.operand(0)), uncast(op.operand(1))]))
    };
    let (a, b, out) = (body.args().get(0)?, body.args().get(1)?, body.args().get(2)?);
    let (add, terms) = binary(body.last()?.operands().first()?)?;
    let (multiply, factors) = binary(terms[1 - terms.iter().position(|&term| term == out)?])?;
    let is_semiring = matches!(
        (multiply, add),
        ("arith.mulf", "arith.addf")
            | ("arith.muli", "arith.addi")
            | ("complex.mul", "complex.add")
            | ("arith.andi", "arith.ori")
    );
    (is_semiring && (factors == [a, b] || factors == [b, a])).then_some(())
}

/// How a convolution's input is subscripted by a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ImageUse {
    Unused,
    Alone,
    InWindow,
}

pub(super) fn convolution(op: Op<'_>) -> Verdict {
    let Some(view) = Structured::of(op) else { return Ok(()) };
    ensure_plain!(op, view.inputs().len() >= 2 && view.inits().len() == 1, "expected op with 2 inputs and 1 output");
    let (maps, loops) = (view.maps(), view.iterator_types());
    let [image, filter, .., output] = &maps[..] else { return Ok(()) };
    let Some(uses) = image_uses(image, loops.len()) else {
        return Err(op.plain_error("unexpected input index map for convolutions"));
    };
    ensure_plain!(
        op,
        filter.is_projected_permutation() && output.is_projected_permutation(),
        "expected output/filter indexing maps to be projected permutations"
    );
    for (dim, (&in_image, &iterator)) in uses.iter().zip(&loops).enumerate() {
        let (in_filter, in_output) = (filter.position_of(dim).is_some(), output.position_of(dim).is_some());
        let has_role = match in_image {
            ImageUse::Unused => in_filter && in_output,
            ImageUse::Alone => in_filter || in_output,
            ImageUse::InWindow => in_filter != in_output,
        };
        ensure_plain!(op, has_role, "unexpected loop dimension for convolution op");
        let reduces = iterator == IteratorType::Reduction;
        ensure_plain!(op, !(in_output && reduces), "expected all iterators used to access outputs to be parallel");
        ensure_plain!(op, in_output || reduces, "expected all iterators not used to access outputs to be reduction");
    }
    ensure_plain!(op, uses.contains(&ImageUse::InWindow), "expected convolved dim to be non-empty");
    Ok(())
}

/// `None` unless each subscript is a loop or a sum of two scaled loops, and no loop comes twice.
fn image_uses(map: &AffineMap, loops: usize) -> Option<Vec<ImageUse>> {
    let mut uses = vec![ImageUse::Unused; loops.max(map.dims)];
    let mut mark = |term: &AffineExpr, used| {
        (std::mem::replace(&mut uses[term.as_dim()?], used) == ImageUse::Unused).then_some(())
    };
    for subscript in &map.results {
        match subscript.sides(AffineOp::Add) {
            None => mark(subscript, ImageUse::Alone)?,
            Some((a, b)) => [a, b].into_iter().try_for_each(|term| {
                mark(term.sides(AffineOp::Mul).map_or(term, |(dim, _)| dim), ImageUse::InWindow)
            })?,
        }
    }
    Some(uses)
}

/// The structured op directly around `op`; `None` if the op there is one that we know nothing of.
fn enclosing(op: Op<'_>) -> rilm_ir::Result<Option<Structured<'_>>> {
    let Some(parent) = op.parent().filter(|&parent| !is_opaque(parent)) else { return Ok(None) };
    let view = Structured::of(parent);
    ensure!(op, view.is_some() || parent.implements("LinalgOp"), "expected parent op with LinalgOp interface");
    Ok(view)
}

pub(super) fn yielded(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.parent().is_none_or(|parent| parent.regions().len() == 1),
        "expected single non-empty parent region"
    );
    let Some(inits) = enclosing(op)?.map(Structured::inits) else { return Ok(()) };
    ensure!(
        op,
        op.operands().len() == inits.len(),
        "expected number of yield values ({}) to match the number of inits / outs operands of the enclosing LinalgOp \
         ({})",
        op.operands().len(),
        inits.len()
    );
    for (number, (found, expected)) in (1..).zip(op.operands().types().zip(inits.types().map(region_type))) {
        ensure!(
            op => Focus::Operand(number - 1),
            found == expected,
            "type of yield operand {number} ('{found}') doesn't match the element type of the enclosing \
             linalg.generic op ('{expected}')"
        );
    }
    Ok(())
}

pub(super) fn index(op: Op<'_>) -> Verdict {
    let Some(loops) = enclosing(op)?.map(Structured::loop_count) else { return Ok(()) };
    let dim = op.int_attr("dim").unwrap_or(0);
    ensure!(
        op,
        dim < loops as i64,
        "expected dim ({dim}) to be lower than the number of loops ({loops}) of the enclosing LinalgOp"
    );
    Ok(())
}

//! The verifiers of the structured ops that have rules of their own.

use itertools::Itertools;
use rilm_ir::{AffineMap, Focus, Op, Type, Values, Verdict, bail, ensure, ensure_plain};

use super::Structured;
use crate::shaped::checks::{are_distinct_dims, list};
use crate::shared::query::numbers;

pub(super) fn map(op: Op<'_>) -> Verdict {
    let (inputs, args) = (op.values("inputs"), op.region(0).args());
    ensure!(
        op,
        inputs.len() + 1 == args.len(),
        "expects number of operands to match the arity of mapper, but got: {} and {}",
        inputs.len() + 1,
        args.len()
    );
    for (element, arg) in inputs.types().map(Type::element).zip(args.types()) {
        ensure!(op, element == arg, "expected element type of input '{element}' to match bbArg type '{arg}'");
    }
    let output = op.type_of("init").shape();
    for input in inputs.types().map(Type::shape) {
        ensure!(
            op,
            input == output,
            "expected shape of input ({}) to match shape of output ({})",
            list(input),
            list(output)
        );
    }
    Ok(())
}

fn common_shape(op: Op<'_>, values: Values<'_>, noun: &str) -> rilm_ir::Result<&'static [i64]> {
    let Some(first) = values.first().map(|first| first.ty().shape()) else { bail!(op, "expects at least one {noun}") };
    match values.types().position(|ty| ty.shape() != first) {
        Some(index) => bail!(
            op,
            "expects all {noun}s to have the same shapes. Shape at {noun}-index {index} is not equal to the shape at \
             {noun}-index 0."
        ),
        None => Ok(first),
    }
}

pub(super) fn reduce(op: Op<'_>) -> Verdict {
    let (inputs, inits, dims) = (op.values("inputs"), op.values("inits"), numbers(op, "dimensions"));
    let (input, init) = (common_shape(op, inputs, "input")?, common_shape(op, inits, "output")?);
    let rank = input.len() as i64;
    ensure!(
        op => Focus::Attr("dimensions"),
        dims.iter().all(|dim| (0..rank).contains(dim)),
        "dimensions for reduction should be in the range [0, {}].",
        rank - 1
    );
    let left = (0..).zip(input).filter(|(dim, _)| !dims.contains(dim)).map(|(_, &size)| size).collect_vec();
    ensure!(
        op,
        left.len() == init.len(),
        "number of dimensions after reduction {} doesn't match the init rank {}",
        left.len(),
        init.len()
    );
    ensure!(
        op => Focus::Operand(inputs.len()),
        left == init,
        "init dimensions [{}] doesn't match input dimensions after reduction [{}]",
        list(init),
        list(&left)
    );
    let args = op.region(0).args();
    ensure!(op, args.len() == op.operands().len(), "mismatching number of operands and block arguments");
    for (noun, values, args) in [("input", inputs, args), ("output", inits, args.slice(args.len() - inits.len()..))] {
        for (element, arg) in values.types().map(Type::element).zip(args.types()) {
            ensure!(
                op,
                element == arg,
                "{noun} element type '{element}' does not match corresponding block argument type '{arg}'"
            );
        }
    }
    Ok(())
}

pub(super) fn transpose(op: Op<'_>) -> Verdict {
    let (input, init, order) = (op.operand(0).ty().shape(), op.operand(1).ty().shape(), numbers(op, "permutation"));
    ensure!(op => Focus::Attr("permutation"), are_distinct_dims(order, order.len()), "permutation is not valid");
    ensure!(op, input.len() == init.len(), "input rank {} does not match init rank {}", input.len(), init.len());
    ensure!(
        op => Focus::Attr("permutation"),
        order.len() == input.len(),
        "size of permutation {} does not match the argument rank {}",
        order.len(),
        input.len()
    );
    for (dim, (&from, &size)) in order.iter().zip(init).enumerate() {
        let source = input[from as usize];
        ensure!(
            op => Focus::Operand(1),
            source == size,
            "dim(result, {dim}) = {size} doesn't match dim(input, permutation[{dim}]) = {source}"
        );
    }
    Ok(())
}

pub(super) fn broadcast(op: Op<'_>) -> Verdict {
    let (input, init, added) = (op.operand(0).ty().shape(), op.operand(1).ty().shape(), numbers(op, "dimensions"));
    ensure!(
        op,
        input.len() + added.len() == init.len(),
        "input rank plus added dimensions does not match init rank. input rank: {}, dimensions size: {}, init rank: {}",
        input.len(),
        added.len(),
        init.len()
    );
    let rank = init.len() as i64;
    for (index, dim) in added.iter().enumerate() {
        ensure!(
            op => Focus::Attr("dimensions"),
            (0..rank).contains(dim),
            "dimension {index} is out of range. expected range: [0, {}], got: {dim}",
            rank - 1
        );
    }
    let kept = (0..).zip(init).filter(|(dim, _)| !added.contains(dim));
    for (from, (source, (to, size))) in input.iter().zip(kept).enumerate() {
        ensure!(
            op => Focus::Operand(1),
            source == size,
            "input dim {from} should match init dim {to}. input: {source}, init: {size}"
        );
    }
    Ok(())
}

/// Whether each subscript depends on the loop that is listed for it.
fn follows(map: &AffineMap, loops: &[usize]) -> bool {
    map.results.len() == loops.len() && map.results.iter().zip(loops).all(|(subscript, &dim)| subscript.uses_dim(dim))
}

fn picks_from(map: &AffineMap, default: &AffineMap) -> bool {
    map.results.iter().all(|subscript| default.results.contains(subscript))
}

/// Written maps may transpose or broadcast the inputs.
pub(super) fn matmul(op: Op<'_>) -> Verdict {
    let Some(view) = Structured::of(op) else { return Ok(()) };
    for (map, default) in view.maps().iter().zip(view.implied_maps().iter()).take(2) {
        ensure!(
            op => Focus::Attr("indexing_maps"),
            picks_from(map, default),
            "Unexpected dim expression in map result."
        );
        ensure!(
            op => Focus::Attr("indexing_maps"),
            map.results.len() >= 2 || follows(map, &[2]),
            "Invalid broadcast requested, should be (d2)."
        );
    }
    Ok(())
}

pub(super) fn batch_matmul(op: Op<'_>) -> Verdict {
    const BROADCASTS: [[&[usize]; 3]; 2] = [[&[3], &[0, 3], &[1, 3]], [&[3], &[0, 3], &[3, 2]]];
    let Some(view) = Structured::of(op) else { return Ok(()) };
    let (maps, defaults) = (view.maps(), view.implied_maps());
    ensure!(op, maps.len() == 3, "Indexing_map attribute must have 3 affine maps.");
    for (map, default, broadcasts) in itertools::izip!(&maps, defaults.iter(), BROADCASTS) {
        ensure!(
            op => Focus::Attr("indexing_maps"),
            picks_from(map, default),
            "Unexpected result dim expression (outside the set of default result dims)."
        );
        ensure!(op, map.results.len() <= 3, "no. of result dim expressions exceeds 3.");
        if map.results.len() < 3 {
            ensure!(
                op => Focus::Attr("indexing_maps"),
                broadcasts.iter().any(|loops| follows(map, loops)),
                "Invalid broadcast requested."
            );
        } else {
            ensure!(
                op => Focus::Attr("indexing_maps"),
                map.results[0].uses_dim(0),
                "Invalid batch dimension expression."
            );
        }
    }
    let loops = defaults[2].results.iter().filter_map(|subscript| subscript.as_dim()).collect_vec();
    ensure!(
        op,
        maps[2].results.len() == loops.len(),
        "expects {} dims, but got ({}).",
        loops.len(),
        maps[2].results.len()
    );
    ensure!(op => Focus::Attr("indexing_maps"), follows(&maps[2], &loops), "Invalid output map result dimension.");
    Ok(())
}

pub(super) fn contract(op: Op<'_>) -> Verdict {
    let Some(view) = Structured::of(op) else { return Ok(()) };
    let mut maps = view.maps();
    maps.truncate(op.operands().len().min(3));
    for (map, ty) in maps.iter().zip(op.operands().types()) {
        ensure_plain!(op, map.is_projected_permutation(), "provided affine_map is not a projected permutation");
        ensure_plain!(
            op,
            !ty.is_shaped() || map.results.len() == ty.rank(),
            "ranks of shaped operand and results of corresponding affine_map differ"
        );
        ensure_plain!(
            op,
            ty.is_shaped() || map.results.is_empty(),
            "affine_map specifies shaped access while operand has non-shaped type"
        );
        ensure_plain!(op, map.dims == maps[0].dims, "iteration spaces of provided affine_maps differ");
    }
    let mut contracts = false;
    for dim in 0..maps.first().map_or(0, |map| map.dims) {
        let [lhs, rhs, output] =
            [0, 1, 2].map(|operand| maps.get(operand).is_some_and(|map| map.position_of(dim).is_some()));
        ensure_plain!(op, lhs || rhs || output, "iteration space dim at index {dim} not used to access any operand");
        ensure_plain!(
            op,
            lhs == rhs || output,
            "iteration space dim at index {dim} is neither a contracting dim nor of parallel iteration type"
        );
        contracts |= !output;
    }
    ensure_plain!(op, contracts, "'indexing_maps' do not specify a contracting dimension");
    Ok(())
}

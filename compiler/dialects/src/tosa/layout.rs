//! Ops that move elements without computing: concatenation, padding, reshaping, gathering and the like.

use itertools::Itertools;
use rilm_ir::check::inferred_results;
use rilm_ir::{DYNAMIC, Op, OpInputs, Type, Verdict, bail, ensure, static_sum};

use super::types::{conflict, constant_shape, dim, rank, same_elements, shape_length};
use crate::shared::types::tensor_of;

/// The types of the first operand and the result, once their elements are known to agree.
fn same_ends(op: Op<'_>) -> rilm_ir::Result<(Type, Type)> {
    let (input, output) = (op.operand(0).ty(), op.result(0).ty());
    same_elements(op, input, output).map(|()| (input, output))
}

/// The ranks of two types that both have one, if they differ.
fn rank_conflict(a: Type, b: Type) -> Option<(usize, usize)> {
    rank(a).zip(rank(b)).filter(|(a, b)| a != b)
}

pub(super) fn concat(op: Op<'_>) -> Verdict {
    let (inputs, output) = (op.operands().types(), op.result(0).ty());
    ensure!(op, inputs.len() > 0, "expect at least one input");
    inputs.clone().try_for_each(|input| same_elements(op, input, output))?;
    let Some(first) = inputs.clone().find(|input| input.has_rank()) else { return Ok(()) };
    let axis = op.int_attr("axis").unwrap_or_default();
    let Some(axis) = usize::try_from(axis).ok().filter(|&axis| axis < first.rank()) else {
        bail!(op, "expect axis to be within range 0 < axis < rank(input1[firstRankedTensorIdx]), got {axis}")
    };
    if !inputs.clone().all(Type::has_rank) {
        return Ok(());
    }
    for (number, input) in inputs.clone().enumerate() {
        if let Some((first, other)) = rank_conflict(first, input) {
            bail!(
                op,
                "expect all operands to have the same rank, but got {first} vs {other} on operands 0 and {number}"
            );
        }
        for (index, (&size, &first)) in input.shape().iter().zip(first.shape()).enumerate() {
            ensure!(
                op,
                index == axis || !conflict(size, first),
                "expect all operand shapes to have the same sizes on non-axis dimensions, but got {size} vs {first} at \
                 index {index} on operands 0 and {number}"
            );
        }
    }
    if let Some((output, input)) = rank_conflict(output, first) {
        bail!(op, "expect output rank to match inputs rank, got {output} vs {input}");
    }
    let (sum, size) = (inputs.map(|input| dim(input, axis)).fold(0, static_sum), dim(output, axis));
    ensure!(
        op,
        !conflict(sum, size),
        "requires sum of axis dimensions of input1 equal to output axis dimension, got {sum} and {size}"
    );
    Ok(())
}

pub(super) fn infer_concat(inputs: OpInputs<'_>) -> Result<Vec<Type>, String> {
    let element = inputs.operands.first().ok_or_else(String::new)?.element();
    let Some(first) = inputs.operands.iter().find(|input| input.has_rank()) else {
        return Ok(vec![tensor_of(None, element)]);
    };
    let axis = inputs.attr("axis").and_then(|axis| axis.as_int());
    let size_at = |index: usize| {
        let sizes = inputs.operands.iter().map(|&input| dim(input, index));
        if axis == Some(index as i64) {
            return Ok(sizes.fold(0, static_sum));
        }
        let known = sizes.filter(|&size| size != DYNAMIC).dedup().at_most_one();
        let message = |_| format!("Cannot concat tensors with different sizes on the non-axis dimension {index}");
        known.map(|size| size.unwrap_or(DYNAMIC)).map_err(message)
    };
    let shape: Vec<_> = (0..first.rank()).map(size_at).try_collect()?;
    Ok(vec![Type::tensor(&shape, element)])
}

pub(super) fn pad(op: Op<'_>) -> Verdict {
    let (input, output) = same_ends(op)?;
    same_elements(op, op.type_of("pad_const"), output)?;
    if let Some((input, output)) = rank_conflict(input, output) {
        bail!(op, "expect same input and output tensor rank, but got inputRank: {input}, outputRank: {output}");
    }
    let (Some(rank), Some(padding)) = (rank(input).and(rank(output)), constant_shape(op.value("padding"))) else {
        return Ok(());
    };
    let (count, found) = (2 * rank, padding.len());
    ensure!(op, found == count, "padding tensor must have {rank} * 2 = {count} elements, but got {found}");
    for (index, &[before, after]) in padding.as_chunks().0.iter().enumerate() {
        ensure!(
            op,
            before >= -1 && after >= -1,
            "invalid padding values at dimension {index}: values must be non-negative or -1 for dynamic padding, got \
             [{before}, {after}]"
        );
        let (size, result) = (dim(input, index), dim(output, index));
        let sum = [before, after].into_iter().fold(size, static_sum);
        ensure!(
            op,
            !conflict(sum, result),
            "mismatch in output shape at dimension {index}: expected {size} + {before} + {after} = {sum}, but got {result}"
        );
    }
    Ok(())
}

pub(super) fn slice(op: Op<'_>) -> Verdict {
    let (input, output) = same_ends(op)?;
    if let Some((input, output)) = rank_conflict(input, output) {
        bail!(op, "expect input1 and output to have the same ranks, got {input} and {output}");
    }
    for name in ["start", "size"].into_iter().filter(|_| input.has_rank()) {
        let fits = shape_length(op.type_of(name)) == Some(input.rank() as i64);
        ensure!(op, fits, "length of {name} is not equal to rank of input shape");
    }
    Ok(())
}

pub(super) fn tile(op: Op<'_>) -> Verdict {
    let (input, output) = same_ends(op)?;
    let length = shape_length(op.type_of("multiples")).unwrap_or_default() as usize;
    match (rank(input), rank(output)) {
        (Some(rank), _) if rank != length => bail!(op, "expect 'multiples' to have rank {rank} but got {length}."),
        (Some(input), Some(output)) if input != output => bail!(op, "expect same input and output tensor rank."),
        (_, Some(rank)) if rank != length => {
            bail!(op, "expect 'multiples' array to have length {rank} but got {length}.")
        }
        _ => {}
    }
    let valid = constant_shape(op.value("multiples")).unwrap_or_default().iter().all(|&times| times > 0 || times == -1);
    ensure!(op, valid, "expect element of 'multiples' to be positive integer or -1.");
    Ok(())
}

fn known_product(sizes: &[i64]) -> i64 {
    sizes.iter().filter(|&&size| size > 0).fold(1, |product: i64, &size| product.saturating_mul(size))
}

pub(super) fn reshape(op: Op<'_>) -> Verdict {
    let (input, output) = same_ends(op)?;
    let Some(sizes) = constant_shape(op.value("shape")) else { return Ok(()) };
    ensure!(
        op,
        sizes.iter().filter(|&&size| size == -1).count() <= 1,
        "expected at most one target dimension to be -1"
    );
    let Some(shape) = output.ranked_shape() else { return Ok(()) };
    ensure!(op, sizes.len() == shape.len(), "new shape does not match result rank");
    for (&size, &result) in sizes.iter().zip(shape) {
        ensure!(op, size == -1 || !conflict(size, result), "new shape is inconsistent with result shape");
        ensure!(op, size >= -1 || size == DYNAMIC, "new shape has invalid tensor dimension size {size}");
    }
    let Some(count) = input.element_count() else { return Ok(()) };
    if let Some(other) = output.element_count().filter(|&other| other != count) {
        bail!(op, "cannot reshape {count} elements into {other}");
    }
    let product = known_product(&sizes);
    let fits = if sizes.iter().all(|&size| size > 0) { product == count } else { product <= count };
    ensure!(op, fits, "cannot reshape {count} elements into {product}");
    Ok(())
}

/// The inference reads the constant behind an operand, so it runs on the finished op.
pub(super) fn reshape_result(op: Op<'_>) -> Verdict {
    let (input, shape) = (op.operand(0).ty(), op.value("shape"));
    if input.element() == op.result(0).ty().element() {
        return Ok(());
    }
    let sizes = match constant_shape(shape) {
        Some(sizes) => {
            let rest = input.element_count().map_or(DYNAMIC, |count| count / known_product(&sizes));
            sizes.iter().map(|&size| if size == -1 || size == DYNAMIC { rest } else { size }).collect()
        }
        None if shape_length(shape.ty()).is_some_and(|length| length <= rilm_ir::limits::MAX_RANK as i64) => {
            vec![DYNAMIC; shape_length(shape.ty()).unwrap_or_default() as usize]
        }
        None => return Ok(()),
    };
    inferred_results(op, Ok(vec![Type::tensor(&sizes, input.element())]))
}

pub(super) fn transpose(op: Op<'_>) -> Verdict {
    let (input, output) = same_ends(op)?;
    let order = op.ints_attr("perms");
    let has_length = |side: &str, ty: Type| match rank(ty) {
        Some(rank) if rank != order.len() => {
            bail!(op, "expected perms attribute to have size {rank} ({side} rank) but got size {}", order.len())
        }
        _ => Ok(()),
    };
    has_length("input", input)?;
    ensure!(op, rank_conflict(input, output).is_none(), "expected input tensor rank to equal result tensor rank");
    has_length("output", output)?;
    ensure!(op, order.iter().copied().sorted().eq(0..order.len() as i64), "expected valid permutation indices");
    if let Some((from, to)) = input.element_count().zip(output.element_count()).filter(|(from, to)| from != to) {
        bail!(op, "expected input1 and output to have same numbers of elements, got {from} and {to}");
    }
    for (index, &source) in order.iter().enumerate() {
        let size = dim(input, source as usize);
        let fits = !conflict(size, dim(output, index));
        ensure!(op, fits, "expected output tensor dim {index} to match input dim {source} with value of {size}");
    }
    Ok(())
}

/// Matches the dimensions of each named value against sizes that it shares with the others, and returns those sizes.
fn shared_sizes(op: Op<'_>, values: &[(&str, &[usize])]) -> rilm_ir::Result<[i64; 4]> {
    let mut sizes = [DYNAMIC; 4];
    for &(name, letters) in values {
        for (index, &letter) in letters.iter().enumerate() {
            let (size, found) = (sizes[letter], dim(op.type_of(name), index));
            ensure!(op, !conflict(size, found), "requires {name} dimension {index} to have size {size}, got {found}");
            sizes[letter] = size.max(found);
        }
    }
    Ok(sizes)
}

/// The batch, the rows of the table, the rows that are picked, and the channels.
const N: usize = 0;
const K: usize = 1;
const W: usize = 2;
const C: usize = 3;

pub(super) fn gather(op: Op<'_>) -> Verdict {
    same_ends(op)?;
    shared_sizes(op, &[("values", &[N, K, C]), ("indices", &[N, W]), ("output", &[N, W, C])]).map(drop)
}

pub(super) fn scatter(op: Op<'_>) -> Verdict {
    let (_, output) = same_ends(op)?;
    same_elements(op, op.type_of("input"), output)?;
    let values: [(_, &[_]); 4] =
        [("values_in", &[N, K, C]), ("indices", &[N, W]), ("input", &[N, W, C]), ("values_out", &[N, K, C])];
    let [_, rows, picked, _] = shared_sizes(op, &values)?;
    ensure!(op, rows == DYNAMIC || rows >= picked, "requires dimensions K >= W, got K={rows} and W={picked}");
    Ok(())
}

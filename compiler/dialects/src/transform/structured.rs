//! The verifiers of the ops that match and transform linalg ops.

use itertools::Itertools;
use rilm_ir::{Attr, DYNAMIC, Flag, Op, Verdict, bail, ensure};
use rilm_syntax::Hooks;

use super::handles::{holds_ops, lacks};
use super::syntax::CHUNK_SIZES;
use super::verify::positions;
use crate::shaped::checks::are_distinct_dims;
use crate::shared::query::{is_opaque, items, numbers, text};
use crate::shared::tables::verifiers;

const MATERIALIZE: &str = "bufferization.materialize_in_destination";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.interface("StructuredOpPredicateOpTrait").verify(predicate);
    hooks.ops(&["match.structured.init", "match.structured.input"], |op| op.verify(match_operand));
    hooks.ops(&["structured.hoist_pad", "structured.hoist_pad.build_packing_loop_nest"], |op| {
        op.verify(|op| permutation(op, "transpose"))
    });
    hooks.ops(&["structured.continuous_tile_sizes", "structured.multitile_sizes"], |op| op.verify(uniform_results));
    verifiers(
        hooks,
        &[
            ("match.structured", match_structured),
            ("match.structured.body", match_body),
            ("match.structured.dim", match_dim),
            ("match.structured.result", match_result),
            ("structured.bufferize_to_allocation", bufferize),
            ("structured.fuse", fuse),
            ("structured.interchange", |op| permutation(op, "iterator_interchange")),
            ("structured.pack_greedily", pack_greedily),
            ("structured.pack_transpose", pack_transpose),
            ("structured.pad", pad),
            ("structured.replace", replace),
            ("structured.split", split),
            ("structured.tile_using_for", tile_using_for),
            ("structured.tile_using_forall", tile_using_forall),
            ("structured.vectorize", vectorize),
        ],
    );
    hooks.op("structured.pad_tiling_interface").verified_by_traits();
}

fn is_permutation(dims: &[i64]) -> bool {
    are_distinct_dims(dims, dims.len())
}

fn permutation(op: Op<'_>, name: &str) -> Verdict {
    let dims = numbers(op, name);
    ensure!(op, is_permutation(dims), "expects {name} to be a permutation, found {}", dims.iter().join(", "));
    Ok(())
}

fn count_of(op: Op<'_>, names: &[&str]) -> usize {
    names.iter().filter(|name| op.attr(name).is_some()).count()
}

fn predicate(op: Op<'_>) -> Verdict {
    let Some(parent) = op.parent().filter(|&parent| !is_opaque(parent)) else { return Ok(()) };
    ensure!(op, parent.is("transform.match.structured"), "expects parent op to be 'transform.match.structured'");
    let subject = parent.body().and_then(|body| body.args().first());
    ensure!(
        op,
        subject.is_none() || subject == op.operands().first(),
        "expected predicate to apply to the surrounding structured op"
    );
    Ok(())
}

fn match_structured(op: Op<'_>) -> Verdict {
    let arguments = op.region(0).args();
    ensure!(op, arguments.len() == 1, "expected one body argument");
    ensure!(op, holds_ops(arguments.at(0).ty()), "expected body argument to implement TransformHandleTypeInterface");
    let stray = op.children().find(|&child| child.next().is_some() && lacks(child, "MatchOpInterface"));
    stray.map_or(Ok(()), |child| {
        let error = op.error("expects nested operations to implement MatchOpInterface");
        Err(error.with_note(child.span(), "offending operation"))
    })
}

fn match_body(op: Op<'_>) -> Verdict {
    const KINDS: [&str; 4] = ["reduction_position", "passthrough", "elementwise", "contraction"];
    ensure!(op, count_of(op, &KINDS) <= 1, "only one of {{\"{}\"}} is allowed", KINDS.join("\", \""));
    ensure!(
        op,
        op.attr("contraction").is_none() || items(op.attr("contraction")).len() == 2,
        "expects \"contraction\" to contain two elements"
    );
    Ok(())
}

fn match_dim(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        count_of(op, &["parallel", "reduction"]) <= 1,
        "cannot request the same dimension to be both parallel and reduction"
    );
    positions(op, "raw_dim_list")
}

fn match_operand(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        count_of(op, &["permutation", "projected_permutation"]) <= 1,
        "\"permutation\" and \"projected_permutation\" are mutually exclusive"
    );
    ensure!(
        op,
        numbers(op, "raw_position_list").len() <= 1 || op.results().is_empty(),
        "cannot bind multiple inputs/inits to the same value"
    );
    positions(op, "raw_position_list")
}

fn match_result(op: Op<'_>) -> Verdict {
    let keywords = count_of(op, &["any", "single"]);
    ensure!(
        op,
        (keywords > 0) == holds_ops(op.result(0).ty()),
        "expects either the any/single keyword or the type value handle result type"
    );
    ensure!(op, keywords <= 1, "'any' and 'single' are mutually exclusive");
    Ok(())
}

fn uniform_results(op: Op<'_>) -> Verdict {
    ensure!(op, op.results().types().all_equal(), "expects all results type to be the same");
    Ok(())
}

fn bufferize(op: Op<'_>) -> Verdict {
    let is_among = |name, allowed: &[&str]| op.attr(name).is_none() || allowed.contains(&&*text(op, name));
    ensure!(op, is_among("memcpy_op", &[MATERIALIZE, "memref.copy", "linalg.copy"]), "unsupported memcpy op");
    ensure!(op, is_among("alloc_op", &["memref.alloc", "memref.alloca"]), "unsupported alloc op");
    Ok(())
}

fn tiled_loops(op: Op<'_>, sizes: &str) -> usize {
    numbers(op, sizes).iter().filter(|&&size| size != 0).count()
}

fn fuse(op: Op<'_>) -> Verdict {
    let (rank, order) = (numbers(op, "static_tile_sizes").len(), numbers(op, "static_tile_interchange"));
    ensure!(
        op,
        order.len() <= rank,
        "interchange length exceeds iteration space dimensions ({rank}), found {}",
        order.iter().join(", ")
    );
    for (position, &dim) in order.iter().enumerate().filter(|&(_, &dim)| dim != DYNAMIC) {
        ensure!(
            op,
            (0..rank as i64).contains(&dim),
            "expects interchange values to be in range [0, {rank}), found: {dim}"
        );
        ensure!(op, !order[..position].contains(&dim), "found duplicate interchange value: {dim}");
    }
    let loops = if op.attr("use_forall").is_some() { 1 } else { tiled_loops(op, "static_tile_sizes") };
    ensure!(op, loops == op.values("loops").len(), "expects {loops} loop results");
    Ok(())
}

fn pack_greedily(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        is_permutation(numbers(op, "matmul_inner_dims_order")),
        "\"matmul_inner_dims_order\" is not a valid permutation"
    );
    let mut pairs =
        numbers(op, "static_matmul_packed_sizes").iter().zip(numbers(op, "matmul_padded_sizes_next_multiple_of"));
    ensure!(
        op,
        pairs.all(|(&size, &multiple)| size == 0 || multiple == 0),
        "at most one of the packed_size and the padded_sizes_next_multiple_of can be nonzero for the matmul strategy"
    );
    Ok(())
}

fn pack_transpose(op: Op<'_>) -> Verdict {
    const NAMES: [&str; 2] = ["inner_perm", "outer_perm"];
    for name in NAMES {
        ensure!(op, is_permutation(numbers(op, name)), "\"{name}\" is not a valid permutation");
    }
    ensure!(
        op,
        NAMES.iter().any(|name| !numbers(op, name).is_empty()),
        " at least one of \"inner_perm\" or \"outer_perm\" must be specified"
    );
    Ok(())
}

fn pad(op: Op<'_>) -> Verdict {
    let (flags, dims) = (op.ints_attr("nofold_flags"), op.ints_attr("padding_dimensions"));
    ensure!(
        op,
        flags.iter().all(|flag| matches!(flag, 0 | 1)),
        "expects nofold_flags to contain booleans (0/1), found {flags:?}"
    );
    ensure!(
        op,
        dims.iter().all(|&dim| dim >= 0),
        "expects padding_dimensions to contain positive integers, found {dims:?}"
    );
    let multiples = numbers(op, "static_pad_to_multiple_of").len();
    ensure!(op, multiples == 0 || multiples == dims.len(), "expects as many multiples as padding_dimensions");
    for order in items(op.attr("transpose_paddings")).iter().filter_map(Attr::to_ints) {
        ensure!(op, is_permutation(&order), "expects transpose_paddings to be a permutation, found {order:?}");
    }
    ensure!(
        op,
        op.attr("copy_back_op").is_none() || [MATERIALIZE, "linalg.copy", "none"].contains(&&*text(op, "copy_back_op")),
        "invalid copy_back_op"
    );
    Ok(())
}

fn replace(op: Op<'_>) -> Verdict {
    ensure!(op, op.region(0).blocks().len() == 1, "expected one block");
    let Ok(replacement) = op.children().exactly_one() else { bail!(op, "expected one operation in block") };
    ensure!(replacement, replacement.operands().is_empty(), "expected replacement without operands");
    ensure!(
        replacement,
        replacement.regions().len() == 0 || replacement.has(Flag::IsolatedFromAbove) || is_opaque(replacement),
        "expect op that is isolated from above"
    );
    Ok(())
}

fn split(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        (op.int_attr(CHUNK_SIZES) == Some(DYNAMIC)) == (op.operands().len() > 1),
        "expects either a dynamic or a static split point to be provided"
    );
    Ok(())
}

fn tile_using_for(op: Op<'_>) -> Verdict {
    let (sizes, scalable) = (numbers(op, "static_sizes").len(), numbers(op, "scalable_sizes").len());
    ensure!(op, sizes == scalable, "expected same number of sizes ({sizes}) and scalable sizes ({scalable})");
    let (tiled, loops) = (tiled_loops(op, "static_sizes"), op.values("loops").len());
    ensure!(
        op,
        tiled == loops,
        "expected number of loops to tile ({tiled}) to match number of `loops` results ({loops})"
    );
    Ok(())
}

fn tile_using_forall(op: Op<'_>) -> Verdict {
    let mut given = 0;
    for name in ["num_threads", "tile_sizes"] {
        let is_listed = !numbers(op, &format!("static_{name}")).is_empty();
        let ways = usize::from(is_listed) + op.values(&format!("packed_{name}")).len();
        ensure!(op, ways <= 1, "{name} and packed_{name} are mutually exclusive");
        given += ways;
    }
    ensure!(op, given > 0, "either (packed_)num_threads or (packed_)tile_sizes must be specified");
    Ok(())
}

fn vectorize(op: Op<'_>) -> Verdict {
    let (sizes, scalable) = (numbers(op, "static_vector_sizes").len(), numbers(op, "scalable_sizes").len());
    ensure!(op, sizes == scalable, "expected same number of vector sizes ({sizes}) and scalable sizes ({scalable})");
    Ok(())
}

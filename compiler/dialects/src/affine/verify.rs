//! The verifiers of the affine ops.

use rilm_ir::{
    AffineMap, Attr, DYNAMIC, Focus, Op, Signedness, Type, Value, Values, Verdict, bail, ensure, ensure_plain,
};

use super::scope::{Role, Scope};
use super::views::{Applied, ForLoop, ParallelLoop, access};
use crate::shaped::checks::count_dynamic;
use crate::shared::loop_like::Carried;
use crate::shared::query::{is_opaque, items, numbers};
use crate::shared::region_branch::{self, Target};

fn focus_on(op: Op<'_>, operand: Value<'_>) -> Focus {
    op.operands().ids().iter().position(|&id| id == operand.id()).map_or(Focus::Name, Focus::Operand)
}

/// The first `dims` of the operands are valid dimensions, and the others valid symbols.
fn roles(op: Op<'_>, operands: Values<'_>, dims: usize) -> Verdict {
    if operands.is_empty() {
        return Ok(());
    }
    let scope = Scope::of(op);
    for (index, operand) in operands.iter().enumerate() {
        let (role, noun) = if index < dims { (Role::Dim, "dimension id") } else { (Role::Symbol, "symbol") };
        ensure!(op => focus_on(op, operand), scope.admits(operand, role), "operand cannot be used as a {noun}");
    }
    Ok(())
}

pub(super) fn all_are_dims(op: Op<'_>, operands: Values<'_>) -> bool {
    let scope = Scope::of(op);
    operands.iter().all(|operand| scope.admits(operand, Role::Dim))
}

fn applied_map(op: Op<'_>) -> rilm_ir::Result<&AffineMap> {
    match op.attr("map").and_then(Attr::as_affine_map) {
        Some(map) if map.inputs() == op.operands().len() => Ok(map),
        _ => bail!(op, "operand count and affine map dimension and symbol count must match"),
    }
}

pub(super) fn apply(op: Op<'_>) -> Verdict {
    let map = applied_map(op)?;
    ensure!(op, map.results.len() == 1, "mapping must produce one value");
    for symbol in op.operands().slice(map.dims..).iter() {
        let scope = Scope::of(op);
        ensure_plain!(op => focus_on(op, symbol), scope.admits(symbol, Role::Symbol) || !scope.admits(symbol, Role::Dim),
            "dimensional operand cannot be used as a symbol"
        );
    }
    Ok(())
}

pub(super) fn min_or_max(op: Op<'_>) -> Verdict {
    ensure!(op, !applied_map(op)?.results.is_empty(), "affine map expect at least one result");
    Ok(())
}

pub(super) fn carried(op: Op<'_>) -> Verdict {
    Carried { results: None, ..Carried::of(op, op.values("inits"), 1) }.verify(op)
}

pub(super) fn loop_edges(op: Op<'_>) -> Verdict {
    region_branch::verify_loop(op, op.values("inits"), op.region(0).args().slice(1..))
}

pub(super) fn for_loop(op: Op<'_>) -> Verdict {
    let Some(ForLoop { lower, upper, inits, .. }) = ForLoop::of(op) else { return Ok(()) };
    let args = op.region(0).args();
    ensure!(
        op,
        args.first().is_some_and(|first| first.ty().is_index()),
        "expected body to have a single index argument for the induction variable"
    );
    for bound in [lower, upper].into_iter().filter(|bound| bound.map.inputs() > 0) {
        roles(op, bound.operands, bound.map.dims)?;
    }
    ensure!(op, !lower.map.results.is_empty(), "expected lower bound map to have at least one result");
    ensure!(op, !upper.map.results.is_empty(), "expected upper bound map to have at least one result");
    let results = op.results().len();
    ensure!(
        op,
        results == 0 || inits.len() == results,
        "mismatch between the number of loop-carried values and results"
    );
    ensure!(
        op,
        results == 0 || args.len() - 1 == results,
        "mismatch between the number of basic block args and results"
    );
    Ok(())
}

pub(super) fn conditional(op: Op<'_>) -> Verdict {
    let Some(set) = op.attr("condition").and_then(Attr::as_integer_set) else { return Ok(()) };
    ensure!(
        op,
        op.operands().len() == set.dims + set.symbols,
        "operand count and condition integer set dimension and symbol count must match"
    );
    roles(op, op.operands(), set.dims)
}

pub(super) fn branches(op: Op<'_>) -> Verdict {
    if op.region(1).is_empty() {
        region_branch::verify_edges(op, op, op.operands().slice(..0), &[Target::results(op)])?;
    }
    region_branch::verify_alternatives(op)
}

pub(super) fn parallel(op: Op<'_>) -> Verdict {
    let Some(ParallelLoop { lower, upper, lower_groups, upper_groups, steps }) = ParallelLoop::of(op) else {
        return Ok(());
    };
    let [args, lowers, uppers, steps] =
        [op.region(0).args().len(), lower_groups.len(), upper_groups.len(), steps.len()];
    ensure!(
        op,
        [args, lowers, uppers] == [steps; 3],
        "the number of region arguments ({args}) and the number of map groups for lower ({lowers}) and upper bound \
         ({uppers}), and the number of steps ({steps}) must all match"
    );
    for (side, bound, groups) in [("lower", lower, lower_groups), ("upper", upper, upper_groups)] {
        ensure!(op, !groups.contains(&0), "expected {side} bound map to have at least one result");
        let total: usize = groups.iter().sum();
        ensure!(op, total == bound.map.results.len(), "expected {side} bounds map to have {total} results");
    }
    let reductions = items(op.attr("reductions"));
    ensure!(op, reductions.len() == op.results().len(), "a reduction must be specified for each output");
    for (kind, ty) in reductions.iter().zip(op.results().types()) {
        let Some(kind) = reduction_name(kind) else { bail!(op, "invalid reduction attribute") };
        ensure!(op, reduces(kind, ty), "result type cannot match reduction attribute");
    }
    roles(op, lower.operands, lower.map.dims)?;
    roles(op, upper.operands, upper.map.dims)
}

/// The reductions of `affine.parallel`, which are those of `memref.atomic_rmw`.
pub(super) fn reduction_kinds() -> &'static rilm_ir::spec::EnumSpec {
    let atomic = rilm_ir::Catalog::op(crate::registry(), "memref.atomic_rmw");
    atomic.and_then(|def| def.spec.attribute("kind")?.enumeration()).expect("memref is built in")
}

pub(super) fn reduction_name(kind: &Attr) -> Option<&'static str> {
    reduction_kinds().keyword_of(kind.enum_value()?)
}

fn reduces(kind: &str, ty: Type) -> bool {
    match kind {
        "assign" => true,
        "addf" | "mulf" | "maximumf" | "minimumf" => ty.is_float(),
        "addi" | "muli" | "andi" | "ori" => ty.is_int(),
        "maxs" | "mins" => ty.signedness() == Some(Signedness::Signed),
        "maxu" | "minu" => ty.is_unsigned(),
        _ => false,
    }
}

pub(super) fn yielded(op: Op<'_>) -> Verdict {
    let Some(parent) = op.parent().filter(|&parent| !is_opaque(parent)) else { return Ok(()) };
    ensure!(
        op,
        matches!(parent.name(), "affine.if" | "affine.for" | "affine.parallel"),
        "only terminates affine.if/for/parallel regions"
    );
    ensure!(
        op,
        parent.results().len() == op.operands().len(),
        "parent of yield must have same number of results as the yield operands"
    );
    ensure!(op, parent.results().types().eq(op.operands().types()), "types mismatch between yield op and its parent");
    Ok(())
}

fn subscripts(op: Op<'_>) -> Verdict {
    let Some((memref, Applied { map, operands })) = access(op) else { return Ok(()) };
    ensure!(op, map.results.len() == memref.ty().rank(), "affine map num results must equal memref rank");
    ensure!(op, map.inputs() == operands.len(), "expects as many subscripts as affine map inputs");
    roles(op, operands, map.dims)
}

pub(super) fn load(op: Op<'_>) -> Verdict {
    ensure!(op, op.result(0).ty() == op.operand(0).ty().element(), "result type must match element type of memref");
    subscripts(op)
}

pub(super) fn store(op: Op<'_>) -> Verdict {
    ensure!(
        op => Focus::Operand(0),
        op.operand(0).ty() == op.operand(1).ty().element(),
        "value to store must have the same type as memref element type"
    );
    subscripts(op)
}

pub(super) fn vector_access(op: Op<'_>) -> Verdict {
    subscripts(op)?;
    let vector = op.results().first().unwrap_or_else(|| op.operand(0)).ty();
    ensure!(
        op,
        vector.element() == op.type_of("memref").element(),
        "requires memref and vector types of the same elemental type"
    );
    Ok(())
}

pub(super) fn prefetch(op: Op<'_>) -> Verdict {
    let Some((memref, Applied { map, operands })) = access(op) else { return Ok(()) };
    ensure!(
        op,
        map.results.len() == memref.ty().rank(),
        "affine.prefetch affine map num results must equal memref rank"
    );
    ensure!(op, map.inputs() == operands.len(), "too few operands");
    ensure!(op, all_are_dims(op, operands), "index must be a valid dimension or symbol identifier");
    Ok(())
}

/// Whether a basis has an entry for each of `indices`, or for all but the first.
fn basis_fits(op: Op<'_>, indices: Values<'_>) -> bool {
    matches!(indices.len().checked_sub(numbers(op, "static_basis").len()), Some(0 | 1))
}

fn dynamic_basis(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        count_dynamic(numbers(op, "static_basis")) == op.values("dynamic_basis").len(),
        "mismatch between dynamic and static basis (kDynamic marker but no corresponding dynamic basis entry) -- \
         this can only happen due to an incorrect fold/rewrite"
    );
    Ok(())
}

pub(super) fn delinearize_index(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        basis_fits(op, op.results()),
        "should return an index for each basis element and up to one extra index"
    );
    dynamic_basis(op)?;
    ensure!(
        op,
        numbers(op, "static_basis").iter().all(|&size| size > 0 || size == DYNAMIC),
        "no basis element may be statically non-positive"
    );
    Ok(())
}

pub(super) fn linearize_index(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        basis_fits(op, op.values("multi_index")),
        "should be passed a basis element for each index except possibly the first"
    );
    dynamic_basis(op)
}

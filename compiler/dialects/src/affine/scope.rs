//! Which values may be the dimensions and the symbols of an affine map.

use rilm_ir::{Block, DYNAMIC, Flag, Op, Region, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::shaped::checks::count_dynamic;
use crate::shared::query::is_opaque;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Dim,
    Symbol,
}

/// That a value has a role.
type Claim = (ValueId, Role);

/// Past this many definitions it is quicker to judge all the values of a scope at once.
const LONGEST_WALK: usize = 32;

/// The region of the nearest op around a user that starts an affine scope. What it defines directly is a symbol.
#[derive(Clone, Copy)]
pub(super) struct Scope<'m>(Option<Region<'m>>);

/// An op that we know nothing of may be a scope.
fn starts_scope(op: Op<'_>) -> bool {
    op.has(Flag::AffineScope) || is_opaque(op)
}

fn region_around(op: Op<'_>) -> Option<Region<'_>> {
    op.block()?.region()
}

impl<'m> Scope<'m> {
    pub(super) fn of(user: Op<'m>) -> Scope<'m> {
        Scope(user.regions_around().find(|region| region.parent_op().is_some_and(starts_scope)))
    }

    pub(super) fn admits(self, value: Value<'m>, role: Role) -> bool {
        // A work list, since chains of definitions may be long, share links, or even form a cycle.
        let (mut pending, mut seen) = (Vec::new(), FxHashSet::<Claim>::default());
        let first = (value, role);
        let mut next = Some(first);
        while let Some((value, role)) = next {
            if !self.admits_given(value, role, &mut pending) {
                return false;
            }
            if seen.len() > LONGEST_WALK {
                return !self.refuses(first);
            }
            next = std::iter::from_fn(|| pending.pop()).find(|&(value, role)| seen.insert((value.id(), role)));
        }
        true
    }

    /// Looks the value up among all the false claims in the op of this scope.
    fn refuses(self, (value, role): (Value<'m>, Role)) -> bool {
        let holder = self.0.and_then(Region::parent_op).unwrap_or_else(|| value.module().root());
        let of_regions = holder.memoized("false affine claims", || {
            holder.regions().map(|region| Scope(self.0.and(Some(region))).false_claims(region)).collect::<Vec<_>>()
        });
        of_regions.get(self.0.map_or(0, Region::index)).is_some_and(|claims| claims.contains(&(value.id(), role)))
    }

    /// The roles that the indices used in `region`, and the values that those come from, do not have.
    fn false_claims(self, region: Region<'m>) -> FxHashSet<Claim> {
        let (mut pending, mut refused) = (Vec::new(), Vec::new());
        let mut use_operands = |op: Op<'m>| {
            let indices = op.operands().iter().filter(|operand| operand.ty().is_index());
            pending.extend(indices.flat_map(|index| [(index, Role::Dim), (index, Role::Symbol)]));
        };
        region.ops().for_each(|op| op.walk(&mut use_operands));
        let (mut seen, mut dependents) = (FxHashSet::default(), FxHashMap::<Claim, Vec<Claim>>::default());
        while let Some((value, role)) = pending.pop() {
            let (claim, others) = ((value.id(), role), pending.len());
            if seen.insert(claim) && !self.admits_given(value, role, &mut pending) {
                refused.push(claim);
            }
            pending[others..]
                .iter()
                .for_each(|&(value, role)| dependents.entry((value.id(), role)).or_default().push(claim));
        }
        let spread = std::iter::from_fn(|| {
            refused.pop().inspect(|claim| refused.extend(dependents.remove(claim).into_iter().flatten()))
        });
        spread.collect()
    }

    /// Whether the value has this role, provided that those added to `pending` have theirs.
    fn admits_given(self, value: Value<'m>, role: Role, pending: &mut Vec<(Value<'m>, Role)>) -> bool {
        if value.is_placeholder() || value.ty().is_wildcard() {
            return true;
        }
        if !value.ty().is_index() {
            return false;
        }
        if self.is_at_or_above_top(value) {
            return true;
        }
        let Some(op) = value.defining_op() else { return role == Role::Dim && is_induction_variable(value) };
        if op.implements("ShapedDimOpInterface") {
            return size_is_symbol(op, pending);
        }
        let keeps_dims = matches!(op.name(), "affine.apply" | "affine.linearize_index" | "affine.delinearize_index");
        let role = if keeps_dims { role } else { Role::Symbol };
        pending.extend(op.operands().iter().map(|operand| (operand, role)));
        op.has(Flag::ConstantLike) || can_be_hoisted(op)
    }

    fn is_at_or_above_top(self, value: Value<'m>) -> bool {
        let outward =
            |region: &Region<'m>| region_around(region.parent_op().filter(|op| !op.has(Flag::IsolatedFromAbove))?);
        let home = value.block().and_then(Block::region);
        self.0.is_some()
            && (self.0 == home || std::iter::successors(self.0, outward).any(|region| Some(region) == home))
    }
}

fn is_induction_variable(value: Value<'_>) -> bool {
    let owner = value.argument_of().and_then(Block::parent_op);
    owner.is_some_and(|op| {
        op.is("affine.parallel")
            || (op.is("affine.for") && op.body().and_then(|body| body.args().first()) == Some(value))
    })
}

fn can_be_hoisted(op: Op<'_>) -> bool {
    let divisor = || op.operands().get(1).and_then(Value::constant_int);
    let cannot_trap = match op.name() {
        "arith.divui" | "arith.ceildivui" => divisor().is_some_and(|by| by != 0),
        "arith.divsi" | "arith.ceildivsi" => divisor().is_some_and(|by| by != 0 && by != -1),
        _ if op.implements("RecursivelySpeculatableImplTrait") => op.children().all(can_be_hoisted),
        _ => op.has(Flag::AlwaysSpeculatable),
    };
    cannot_trap && op.is_pure()
}

/// A `dim` is a symbol if it is taken of a value at the top of a scope, or of a size that is itself a symbol.
fn size_is_symbol<'m>(dim: Op<'m>, pending: &mut Vec<(Value<'m>, Role)>) -> bool {
    let Some(shaped) = dim.operands().first() else { return false };
    if shaped.block().and_then(Block::parent_op).is_some_and(starts_scope) {
        return true;
    }
    let before_cast = |op: &Op<'m>| {
        op.is("memref.cast").then(|| op.operands().first().filter(|from| from.ty().has_rank())?.defining_op())?
    };
    let origin =
        std::iter::successors(shaped.defining_op(), before_cast).take(rilm_ir::limits::MAX_NESTING as usize).last();
    let (Some(origin), Some(index)) = (origin, dim.operands().get(1).and_then(Value::constant_int)) else {
        return false;
    };
    let sizes = match origin.name() {
        "memref.alloc" => origin.values("dynamicSizes"),
        "memref.view" | "memref.subview" => origin.values("sizes"),
        _ => return false,
    };
    let shape = origin.results().first().map_or(&[][..], |result| result.ty().shape());
    let Some(&size) = shape.get(index as usize) else { return false };
    if size == DYNAMIC {
        pending.extend(sizes.get(count_dynamic(&shape[..index as usize])).map(|size| (size, Role::Symbol)));
    }
    true
}

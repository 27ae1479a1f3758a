//! Which values may be the dimensions and the symbols of an affine map.

use rilm_ir::{Block, DYNAMIC, Flag, Op, OpKind, Region, Value, ValueId};
use rustc_hash::FxHashSet;

use crate::shaped::checks::count_dynamic;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Dim,
    Symbol,
}

/// The region of the nearest op around a user that starts an affine scope. What it defines directly is a symbol.
#[derive(Clone, Copy)]
pub(super) struct Scope<'m>(Option<Region<'m>>);

/// An op that we know nothing of may be a scope.
fn starts_scope(op: Op<'_>) -> bool {
    op.has(Flag::AffineScope) || op.def().kind == OpKind::Opaque
}

fn region_around(op: Op<'_>) -> Option<Region<'_>> {
    op.block()?.region()
}

impl<'m> Scope<'m> {
    pub fn of(user: Op<'m>) -> Scope<'m> {
        let mut regions = std::iter::successors(region_around(user), |region| region_around(region.parent_op()?));
        Scope(regions.find(|region| region.parent_op().is_some_and(starts_scope)))
    }

    pub fn admits(self, value: Value<'m>, role: Role) -> bool {
        // A work list, since chains of definitions may be long, share links, or even form a cycle.
        let (mut pending, mut seen) = (Vec::new(), FxHashSet::<(ValueId, Role)>::default());
        let mut next = Some((value, role));
        while let Some((value, role)) = next {
            if !self.admits_given(value, role, &mut pending) {
                return false;
            }
            next = std::iter::from_fn(|| pending.pop()).find(|&(value, role)| seen.insert((value.id(), role)));
        }
        true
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
    owner.is_some_and(|op| op.is("affine.parallel") || (op.is("affine.for") && value.index() == 0))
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

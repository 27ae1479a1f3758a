//! Computing constants, and where they stand.

use std::collections::hash_map::Entry;

use itertools::Itertools;
use rilm_ir::{
    Attr, AttrKind, Block, Builder, Dense, Flag, InsertPoint, Module, Op, OpId, Type, Value, ValueId, storage_bytes,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Folded, Rewrite};
use crate::scalar::ScalarOp;

/// The block at whose start the op's constants stand: the entry of the nearest region that sees nothing outside.
fn home(op: Op<'_>) -> Option<Block<'_>> {
    let is_closed = |outer: Op<'_>| {
        let holds_its_constants = outer.is("tosa.cond_if") || outer.is("tosa.while_loop") || outer.is("gpu.launch");
        outer.has(Flag::IsolatedFromAbove)
            || !outer.def().is_registered()
            || outer.parent().is_none()
            || holds_its_constants
    };
    let inner = std::iter::once(op).chain(op.ancestors()).find(|inner| inner.parent().is_some_and(is_closed))?;
    inner.block()?.region()?.entry()
}

/// Keeps one of each constant, at the start of its function. Returns the ops that are left, in the order of the text.
pub(super) fn gather(module: &mut Module) -> Vec<OpId> {
    let mut ops = module.root().descendants();
    let (mut known, mut placed) = (FxHashMap::default(), FxHashSet::default());
    ops.retain(|&id| {
        let op = module.op(id);
        let is_constant = op.has(Flag::ConstantLike) && op.results().len() == 1 && op.operands().is_empty();
        let Some(home) = is_constant.then(|| home(op)).flatten() else { return true };
        match known.entry((home.id(), op.name(), op.result(0).constant().cloned(), op.result(0).ty())) {
            Entry::Occupied(first) => module.replace_op(id, &[*first.get()]),
            Entry::Vacant(entry) => {
                entry.insert(op.result(0).id());
                let is_in_place = op.block() == Some(home) && op.prev().is_none_or(|prev| placed.contains(&prev.id()));
                if let Some(first) = home.first().filter(|_| !is_in_place).map(Op::id) {
                    module.insert(InsertPoint::Before(first), id);
                }
                placed.insert(id);
            }
        }
        placed.contains(&id)
    });
    ops
}

/// Makes an op in front of `op` for each constant, in the dialect that suits it.
pub(super) fn materialize(module: &mut Module, op: OpId, folded: Vec<Folded>) -> Vec<ValueId> {
    let (dialect, types) = (module.op(op).def().dialect(), module.op(op).results().types().collect_vec());
    let mut b = Builder::before(module, op);
    let value = |(folded, ty): (Folded, Type)| match folded {
        Folded::Value(value) => value,
        Folded::Constant(constant) => {
            let (name, attribute) = match dialect {
                "tosa" => ("tosa.const", "values"),
                "index" if ty.is_index() => ("index.constant", "value"),
                "index" if ty == Type::i1() => ("index.bool.constant", "value"),
                _ if ty.complex_part().is_some() => ("complex.constant", "value"),
                _ => ("arith.constant", "value"),
            };
            b.op(name).attr(attribute, constant).value(ty)
        }
    };
    folded.into_iter().zip(types).map(value).collect()
}

/// Puts the constant operands of a commutative op last.
pub(super) fn move_right(module: &mut Module, id: OpId) -> Option<Rewrite> {
    let op = module.op(id);
    let is_constant = |value: &Value<'_>| value.constant().is_some();
    if !op.has(Flag::Commutative) || op.operands().iter().is_sorted_by_key(|value| is_constant(&value)) {
        return None;
    }
    let sorted = op.operands().iter().sorted_by_key(is_constant).map(Value::id).collect_vec();
    module.set_operands(id, &sorted);
    Some(Rewrite::InPlace)
}

/// The number that a constant holds in every element.
pub(super) fn uniform(value: Value<'_>) -> Option<Attr> {
    let constant = value.constant()?;
    constant.as_dense().map_or_else(|| constant.as_bits().map(|_| constant.clone()), Dense::splat_value)
}

/// The constant of type `ty` that holds this bit pattern in every element, if the type has constants.
pub(super) fn filled(bits: u128, ty: Type) -> Option<Folded> {
    from_elements(ty, &[bits]).map(Folded::from)
}

/// There is one bit pattern for each element of `ty`, or one for all.
pub(super) fn from_elements(ty: Type, elements: &[u128]) -> Option<Attr> {
    let (element, size) = (ty.element(), storage_bytes(ty.element()).filter(|&size| size <= size_of::<u128>())?);
    match element.complex_part() {
        _ if ty.is_shaped() => {
            let bytes = elements.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect_vec();
            (ty.has_static_shape() && ty.encoding().is_none()).then(|| Attr::dense(Dense::from_bytes(ty, bytes)))
        }
        Some(part) => {
            let (width, bits) = (4 * size, *elements.first()?);
            part.is_float().then(|| {
                Attr::array([bits & ((1 << width) - 1), bits >> width].map(|bits| Attr::from_bits(bits, part)))
            })
        }
        None => Some(Attr::from_bits(*elements.first()?, ty)),
    }
}

/// The bit pattern of an element of a constant; a scalar stands for every element.
pub(super) fn element(constant: &Attr, position: usize) -> Option<u128> {
    match constant.kind() {
        AttrKind::Dense(dense) if storage_bytes(dense.ty().element())? <= size_of::<u128>() => {
            (position < dense.len()).then(|| dense.bits(position))
        }
        AttrKind::Array(parts) => {
            let [re, im] = parts.iter().collect_array()?;
            Some(re.as_bits()? | im.as_bits()?.checked_shl(8 * storage_bytes(re.ty()?)? as u32)?)
        }
        _ => constant.as_bits(),
    }
}

/// The results of an elementwise op on constants. An op that has no proper result stays.
pub(super) fn evaluate(op: Op<'_>) -> Option<Vec<Folded>> {
    let operands: Vec<_> = op.operands().iter().map(Value::constant).collect::<Option<_>>()?;
    let dialect = op.def().dialect();
    // The width of `index` is the target's, so only what holds in 32 bits too is folded there.
    let wraps_alike =
        matches!(op.name(), "index.add" | "index.sub" | "index.mul" | "index.and" | "index.or" | "index.xor");
    let is_portable = |constant: &Attr| {
        dialect != "index" || wraps_alike || constant.as_int().is_some_and(|value| i32::try_from(value).is_ok())
    };
    if !matches!(dialect, "arith" | "math" | "index") || !operands.iter().all(|constant| is_portable(constant)) {
        return None;
    }
    apply(op, &ScalarOp::of(op)?, &operands)
}

pub(super) fn apply(op: Op<'_>, rule: &ScalarOp, operands: &[&Attr]) -> Option<Vec<Folded>> {
    let varying = operands.iter().filter_map(|constant| constant.as_dense()).find(|dense| !dense.is_splat());
    let mut results = [Vec::new(), Vec::new()];
    for position in 0..varying.map_or(1, Dense::len) {
        let bits: Vec<_> = operands.iter().map(|constant| element(constant, position)).collect::<Option<_>>()?;
        let outcome = rule.apply(&bits).ok().filter(|outcome| !loses_information(op, &bits, outcome[0]))?;
        results.iter_mut().zip(outcome).for_each(|(result, bits)| result.push(bits));
    }
    op.results().types().zip(results).map(|(ty, elements)| from_elements(ty, &elements).map(Folded::from)).collect()
}

/// MLIR leaves a function outside its domain, and an inexact narrowing, to the target.
fn loses_information(op: Op<'_>, operands: &[u128], result: u128) -> bool {
    let decode = |ty: Type, bits| ty.element().float_kind().map(|kind| kind.decode(bits));
    let (before, after) = (decode(op.operand(0).ty(), operands[0]), decode(op.result(0).ty(), result));
    match op.name() {
        "arith.truncf" => op.attr("roundingmode").is_none() && before != after,
        name => name.starts_with("math.") && after.is_some_and(f64::is_nan),
    }
}

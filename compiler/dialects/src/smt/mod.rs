//! The `smt` dialect.

mod syntax;
mod verify;

use rilm_ir::check::Function;
use rilm_ir::{Attr, AttrKind, Instance, OpInputs, Type};
use rilm_syntax::Hooks;

use crate::shared::query::{is_a, items};
use crate::shared::types::dialect_type;
use crate::shared::{Refusal, require};

const BITS: &str = "smt.bv";

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.checks.functions.push(("isAnySMTValueType", Function::TypeTest(is_value)));
    hooks.checks.functions.push(("isAnyNonFuncSMTValueType", Function::TypeTest(is_data)));
    hooks.ty("array").verify(verify_array);
    hooks.ty("func").verify(verify_function);
    hooks.ty("bv").verify(|it| {
        require!(it.params.first().and_then(Attr::as_int) > Some(0), "bit-vector must have at least a width of one");
        Ok(())
    });
    hooks.ty("sort").verify(|it| {
        require!(types(it, 1).all(is_data), "sort parameter types must be any non-function SMT type");
        Ok(())
    });
    hooks.op("bv.constant").infer(|op| Ok(op.attr("value").and_then(bits).map(|(_, ty)| ty).into_iter().collect()));
    hooks.op("bv.concat").infer(infer_concat);
    syntax::register(hooks);
    verify::register(hooks);
}

/// The width of a bit-vector.
pub(crate) fn width(ty: Type) -> Option<i64> {
    ty.instance_of(BITS)?.params.first()?.as_int()
}

/// The value and the type of a `#smt.bv`.
fn bits(attr: &Attr) -> Option<(i128, Type)> {
    bits_of(attr.instance_of(BITS)?)
}

fn bits_of(it: &Instance) -> Option<(i128, Type)> {
    let AttrKind::Int(value, _) = it.params.first()?.kind() else { return None };
    Some((*value, it.params.get(1)?.as_type()?))
}

fn is_value(ty: Type) -> bool {
    ty.instance().is_some_and(|it| it.def.dialect() == "smt")
}

fn is_data(ty: Type) -> bool {
    is_value(ty) && !is_a(ty, "smt.func")
}

/// A parameter that is one type or a list of them.
fn types(it: &Instance, index: usize) -> impl Iterator<Item = Type> {
    it.params.get(index).into_iter().chain(items(it.params.get(index))).filter_map(Attr::as_type)
}

fn verify_array(it: &Instance) -> Refusal {
    require!(types(it, 0).all(is_value), "domain must be any SMT value type");
    require!(types(it, 1).all(is_value), "range must be any SMT value type");
    Ok(())
}

fn verify_function(it: &Instance) -> Refusal {
    require!(types(it, 0).all(is_data), "domain types must be any non-function SMT type");
    require!(types(it, 1).all(is_data), "range type must be any non-function SMT type");
    Ok(())
}

fn infer_concat(op: OpInputs<'_>) -> Result<Vec<Type>, String> {
    let total = op.operands.iter().try_fold(0, |total: i64, &ty| total.checked_add(width(ty)?));
    Ok(vec![total.and_then(|total| dialect_type(op.catalog, BITS, vec![Attr::i64(total)])).ok_or("")?])
}

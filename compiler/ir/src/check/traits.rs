//! MLIR's native traits.

use std::mem::discriminant;

use itertools::Itertools;
use rilm_ods::traits::NativeTrait;

use super::{broadcast_shapes, compatible_shaped_types, compatible_types, counts, violation};
use crate::print::{AttrPrinter, Print};
use crate::{
    Code, Error, Flag, OPERAND_SEGMENTS, Op, OpKind, RESULT_SEGMENTS, Region, Type, Verdict, compatible_shapes,
};

fn all_types(op: Op<'_>) -> impl Iterator<Item = Type> + Clone {
    op.operands().types().chain(op.results().types())
}

/// The op has operands and results, all of one type.
pub(super) fn is_uniform(op: Op<'_>) -> bool {
    !op.operands().is_empty() && !op.results().is_empty() && all_types(op).all_equal()
}

pub(super) fn has_wildcard(op: Op<'_>) -> bool {
    all_types(op).any(Type::is_wildcard)
}

#[cold]
fn structural(op: Op<'_>, message: impl std::fmt::Display) -> Error {
    op.error(message).with_code(Code::Structure)
}

pub(super) fn native(op: Op<'_>, native: NativeTrait) -> Verdict {
    let spec = op.def().spec;
    match native {
        NativeTrait::AttrSizedOperandSegments => {
            counts::segments(op, OPERAND_SEGMENTS, "operand", op.operands().len(), Some(spec.operands.len()))
        }
        NativeTrait::AttrSizedResultSegments => {
            counts::segments(op, RESULT_SEGMENTS, "result", op.results().len(), Some(spec.results.len()))
        }
        NativeTrait::IsTerminator if op.next().is_some() => {
            Err(structural(op, "must be the last operation in the parent block"))
        }
        NativeTrait::NoRegionArguments => match op.regions().position(|region| !region.args().is_empty()) {
            None => Ok(()),
            Some(_) if op.regions().len() == 1 => Err(structural(op, "region should have no arguments")),
            Some(index) => Err(structural(op, format!("region #{index} should have no arguments"))),
        },
        NativeTrait::SingleBlock => single_block(op),
        NativeTrait::ResultsBroadcastableShape => broadcastable(op),
        _ => match type_fault(op, native) {
            Some(message) if !has_wildcard(op) => Err(violation(op, message)),
            _ => Ok(()),
        },
    }
}

fn single_block(op: Op<'_>) -> Verdict {
    for (index, region) in op.regions().enumerate() {
        if region.blocks().len() > 1 {
            return Err(structural(op, format!("expects region #{index} to have 0 or 1 blocks")));
        }
        if !op.has(Flag::NoTerminator) && region.entry().is_some_and(|block| block.is_empty()) {
            return Err(structural(op, "expects a non-empty block"));
        }
    }
    Ok(())
}

fn type_fault(op: Op<'_>, native: NativeTrait) -> Option<&'static str> {
    use NativeTrait::*;
    let (operands, results) = (op.operands().types(), op.results().types());
    let unless = |holds: bool, message| (!holds).then_some(message);
    let scalar = |ty: Type| if ty.is_memref() { ty } else { ty.element().element() };
    let is_integer = |ty: Type| scalar(ty).is_signless_int() || scalar(ty).is_index();
    match native {
        SameOperandsShape | SameOperandsElementType | SameOperandsAndResultRank if operands.len() == 0 => {
            Some("expected 1 or more operands, but found 0")
        }
        SameOperandsAndResultShape | SameOperandsAndResultElementType | SameOperandsAndResultType
            if operands.len() == 0 || results.len() == 0 =>
        {
            unless(operands.len() > 0, "expected 1 or more operands, but found 0")
                .or(Some("expected 1 or more results"))
        }
        SameTypeOperands => unless(operands.clone().all_equal(), "requires all operands to have the same type"),
        SameOperandsShape => unless(compatible_shaped_types(operands), "requires the same shape for all operands"),
        SameOperandsAndResultShape => {
            unless(compatible_shaped_types(all_types(op)), "requires the same shape for all operands and results")
        }
        SameOperandsElementType => unless(same_elements(operands), "requires the same element type for all operands"),
        SameOperandsAndResultElementType => {
            unless(same_elements(all_types(op)), "requires the same element type for all operands and results")
        }
        SameOperandsAndResultType => same_type_fault(op),
        SameOperandsAndResultRank => unless(same_ranks(operands), "operands don't have matching ranks")
            .or(unless(same_ranks(all_types(op)), "result type has different rank than operands")),
        Elementwise => elementwise_fault(op),
        OperandsAreFloatLike => unless(operands.map(scalar).all(Type::is_float), "requires a float type"),
        ResultsAreFloatLike => unless(results.map(scalar).all(Type::is_float), "requires a floating point type"),
        ResultsAreBoolLike => {
            unless(results.map(scalar).all(|ty| ty.is_int() && ty.width() == Some(1)), "requires a bool result type")
        }
        OperandsAreSignlessIntegerLike => unless(operands.clone().all(is_integer), "requires an integer or index type"),
        ResultsAreSignlessIntegerLike => unless(results.clone().all(is_integer), "requires an integer or index type"),
        _ => None,
    }
}

/// The element type of a dialect's shaped type is its parameter of that name.
fn element(ty: Type) -> Type {
    let shaped = ty.instance().filter(|instance| instance.def.implements("ShapedType"));
    shaped.and_then(|instance| instance.param("elementType")?.as_type()).unwrap_or(ty.element())
}

fn same_elements(types: impl Iterator<Item = Type>) -> bool {
    types.map(element).all_equal()
}

fn same_ranks(types: impl Iterator<Item = Type>) -> bool {
    types.filter_map(Type::ranked_shape).map(<[i64]>::len).all_equal()
}

fn same_type_fault(op: Op<'_>) -> Option<&'static str> {
    let first = op.result(0).ty();
    op.results().types().chain(op.operands().types()).find_map(|ty| {
        if ty.element() != first.element() || !compatible_types(ty, first) {
            return Some("requires the same type for all operands and results");
        }
        let differs = first.encoding().is_some() && ty.encoding() != first.encoding();
        differs.then_some("requires the same encoding for all operands and results")
    })
}

fn elementwise_fault(op: Op<'_>) -> Option<&'static str> {
    let is_mappable = |ty: &Type| ty.is_vector() || ty.is_tensor();
    let (operands, results) = (op.operands().types().filter(is_mappable), op.results().types().filter(is_mappable));
    let mappable = operands.clone().chain(results.clone());
    match (operands.count(), results.count()) {
        (0, 0) => None,
        (0, _) => Some("if a result is non-scalar, then at least one operand must be non-scalar"),
        (_, 0) => Some("if an operand is non-scalar, then there must be at least one non-scalar result"),
        (_, count) if count < op.results().len() => {
            Some("if an operand is non-scalar, then all results must be non-scalar")
        }
        _ if mappable.clone().map(|ty| discriminant(ty.kind())).all_equal() && compatible_shaped_types(mappable) => {
            None
        }
        _ => Some("all non-scalar operands/results must have the same shape and base type"),
    }
}

fn broadcastable(op: Op<'_>) -> Verdict {
    if all_types(op).any(Type::is_tensor) && all_types(op).any(Type::is_vector) {
        return Err(op.plain_error("cannot broadcast vector with tensor").with_code(Code::Constraint));
    }
    let mut operands = op.operands().types().filter(|ty| ty.is_ranked_tensor()).map(Type::shape);
    let Some(first) = operands.next() else { return Ok(()) };
    let Some(shape) = operands.try_fold(first.to_vec(), |shape, other| broadcast_shapes(&shape, other)) else {
        return Err(violation(op, "operands don't have broadcast-compatible shapes"));
    };
    let mut results = op.results().types().filter(|ty| ty.is_ranked_tensor()).map(Type::shape);
    let fits = |result: &[i64]| compatible_shapes(&shape, &result[result.len().saturating_sub(shape.len())..]);
    let Some(result) = results.find(|result| !fits(result)) else { return Ok(()) };
    let spell = |shape: &[i64]| AttrPrinter::render(|p| p.separated("x", shape, |p, &size| p.size(size)));
    let (result, shape) = (spell(result), spell(&shape));
    let message =
        format!("result type '{result}' not broadcast compatible with broadcasted operands's shapes '{shape}'");
    Err(violation(op, message))
}

pub(super) fn has_parent(op: Op<'_>, classes: &[&str]) -> Verdict {
    let own = op.def().spec.cpp_class;
    let is_named = |parent: Op<'_>, class: &&str| {
        let namespace = parent.def().spec.cpp_class.strip_suffix(class);
        namespace.is_some_and(|namespace| {
            namespace.is_empty() || namespace == "mlir::" || (namespace.ends_with(':') && own.starts_with(namespace))
        })
    };
    let fits =
        |parent: Op<'_>| parent.def().kind == OpKind::Opaque || classes.iter().any(|class| is_named(parent, class));
    if op.parent().is_some_and(fits) {
        return Ok(());
    }
    let name = |class: &&str| {
        let namespaces = own.rmatch_indices("::").map(|(at, _)| &own[..at + 2]).chain(["", "mlir::"]);
        let mut candidates = namespaces.map(|namespace| format!("{namespace}{class}"));
        candidates.find_map(|class| op.module.catalog().op_by_class(&class)).map(|spec| spec.name)
    };
    // A class that no definition has may be another name for the parent's.
    let Some(names) = classes.iter().map(name).collect::<Option<Vec<_>>>() else { return Ok(()) };
    let one_of = if names.len() == 1 { "" } else { "to be one of " };
    Err(structural(op, format!("expects parent op {one_of}'{}'", names.join(", "))))
}

pub(super) fn implicit_terminator(op: Op<'_>) -> Verdict {
    let Some(wanted) = op.def().spec.implicit_terminator() else { return Ok(()) };
    let mut terminators = op.regions().filter_map(Region::entry).filter_map(|block| block.last());
    match terminators.find(|last| !last.is(wanted) && last.def().kind != OpKind::Opaque) {
        None => Ok(()),
        Some(last) => Err(structural(op, format!("expects regions to end with '{wanted}', found '{}'", last.name()))
            .with_note(op.span(), format!("in custom textual format, the absence of terminator implies '{wanted}'"))),
    }
}

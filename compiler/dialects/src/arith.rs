//! The `arith` dialect.

use std::cmp::Ordering;

use rilm_ir::check::compatible_types;
use rilm_ir::{Attr, AttrKind, Check, Focus, Op, Result, Type, Value, Verdict, bail, ensure};
use rilm_syntax::{Delimiter, Hooks, Namer, OpState, Parser, Printer, TokenKind};

use crate::shared::cast;

/// The casts that change a width.
const RESIZES: [(&[&str], Check); 4] = [
    (&["extsi", "extui"], |op| resize(op, Type::is_int, Ordering::Less)),
    (&["trunci"], |op| resize(op, Type::is_int, Ordering::Greater)),
    (&["extf", "scaling_extf"], |op| resize(op, Type::is_float, Ordering::Less)),
    (&["truncf", "scaling_truncf"], |op| resize(op, Type::is_float, Ordering::Greater)),
];

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("constant").verify(verify_constant).result_names(name_constant);
    hooks.op("muli").result_names(name_product);
    hooks.op("select").syntax(parse_select, print_select).verify(verify_select);

    for (names, check) in RESIZES {
        hooks.ops(names, |op| op.interface(cast::INTERFACE, check).verified_by_traits());
    }
    hooks.ops(&["sitofp", "uitofp"], |op| {
        op.interface(cast::INTERFACE, |op| convert(op, |a, b| a.is_int() && b.is_float()))
    });
    hooks.ops(&["fptosi", "fptoui"], |op| {
        op.interface(cast::INTERFACE, |op| convert(op, |a, b| a.is_float() && b.is_int()))
    });
    hooks.ops(&["index_cast", "index_castui"], |op| op.interface(cast::INTERFACE, verify_index_cast));
    hooks
        .op("bitcast")
        .interface(cast::INTERFACE, |op| convert(op, |a, b| a.width().is_some() && a.width() == b.width()));
}

/// A cast between types of one shape, whose elements pass the test.
fn convert(op: Op<'_>, elements: impl FnOnce(Type, Type) -> bool) -> Verdict {
    cast::verify(op, |from, to| {
        let same_encoding = !from.is_ranked_tensor() || !to.is_ranked_tensor() || from.encoding() == to.encoding();
        same_encoding && compatible_types(from, to) && elements(from.element(), to.element())
    })
}

fn resize(op: Op<'_>, is_kind: fn(Type) -> bool, order: Ordering) -> Verdict {
    convert(op, |from, to| is_kind(from) && is_kind(to) && from.width().cmp(&to.width()) == order)
}

fn verify_index_cast(op: Op<'_>) -> Verdict {
    convert(op, |from, to| (from.is_index() && to.is_signless_int()) || (from.is_signless_int() && to.is_index()))
}

fn verify_constant(op: Op<'_>) -> Verdict {
    let (ty, Some(value)) = (op.result(0).ty(), op.attr("value")) else { return Ok(()) };
    ensure!(op, !ty.is_int() || ty.is_signless_int(), "integer return type must be signless");
    let is_splat = match value.kind() {
        AttrKind::Int(..) | AttrKind::WideInt(..) | AttrKind::Float(..) => return Ok(()),
        AttrKind::Dense(dense) => dense.is_splat(),
        AttrKind::Dialect(instance) if instance.def.implements("ElementsAttr") => false,
        _ if value.is_elements() => false,
        _ => bail!(op, "value must be an integer, float, or elements attribute"),
    };
    ensure!(
        op,
        is_splat || !ty.is_scalable(),
        "intializing scalable vectors with elements attribute is not supported unless it's a vector splat"
    );
    Ok(())
}

fn name_constant(op: Op<'_>, name: Namer<'_>) {
    let ty = op.result(0).ty();
    let number =
        |number: &dyn std::fmt::Display| if ty.is_index() { format!("c{number}") } else { format!("c{number}_{ty}") };
    match op.attr("value").map(Attr::kind) {
        Some(AttrKind::Int(value, _)) if ty == Type::i1() => {
            name(op.result(0), if *value == 0 { "false" } else { "true" })
        }
        Some(AttrKind::Int(value, _)) => name(op.result(0), &number(value)),
        Some(AttrKind::WideInt(value, _)) => name(op.result(0), &number(value)),
        _ => name(op.result(0), "cst"),
    }
}

/// A constant multiple of `vector.vscale` is named for its factor.
fn name_product(op: Op<'_>, name: Namer<'_>) {
    let is_vscale = |value: Value<'_>| value.defining_op().is_some_and(|op| op.is("vector.vscale"));
    let factor = |scale: usize| is_vscale(op.operand(scale)).then(|| op.operand(1 - scale).constant_int())?;
    if op.result(0).ty().is_index()
        && let Some(factor) = factor(1).or_else(|| factor(0))
    {
        name(op.result(0), &format!("c{factor}_vscale"));
    }
}

fn parse_select(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let operands = p.operand_list_of(3, Delimiter::None)?;
    p.optional_dict(&mut state.attrs)?;
    let first = p.colon_type()?;
    let (condition, ty) = if p.eat(TokenKind::Comma) { (first, p.ty()?) } else { (Type::i1(), first) };
    state.result_types.push(ty);
    p.resolve(state, &operands, &[condition, ty, ty], state.name_span)
}

fn print_select(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.values(op.operands());
    p.attr_dict(op, &[]);
    p.str(" : ");
    p.types(op.operands().types().take(1).filter(|condition| condition.is_shaped()).chain(op.results().types()));
}

fn verify_select(op: Op<'_>) -> Verdict {
    let (condition, ty) = (op.operand(0).ty(), op.result(0).ty());
    if condition == Type::i1() {
        return Ok(());
    }
    let message = match ty.with_element(Type::i1()) {
        _ if !ty.is_tensor() && !ty.is_vector() => {
            format!("expected condition to be a signless i1, but got '{condition}'")
        }
        mask if mask != condition => format!(
            "expected condition type to have the same shape as the result type, expected '{mask}', but got '{condition}'"
        ),
        _ => return Ok(()),
    };
    Err(op.error(message).with_focus(Focus::Operand(0)))
}

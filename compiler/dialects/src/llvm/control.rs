//! Branches, returns and landing pads.

use rilm_ir::{Attr, Code, Focus, Op, Result, Type, Value, Verdict, ensure, ensure_plain};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, TokenKind};

use super::function::type_of;
use super::types::array;
use super::{ADDRESS_OF, FUNCTION};
use crate::shared::query::ancestor;
use crate::shared::switch::{parse_destination, set_case_values};
use crate::shared::syntax::{parse_flag, print_flag};

const CLEANUP: &str = "cleanup";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("switch").verify(verify_switch);
    hooks.directive("SwitchOpCases", Directive::new(parse_cases, print_cases));
    hooks.directive("IndirectBrOpSucessors", Directive::new(parse_targets, print_targets));
    hooks.op("return").verify(verify_return);
    hooks.op("landingpad").syntax(parse_landing_pad, print_landing_pad).verify(verify_landing_pad);
}

/// `^block(%a : i32)`, into the slot of the successors and the two after it.
fn parse_target(p: &mut Parser<'_>, slots: &mut Slots<'_>, slot: usize) -> Result {
    parse_destination(p, slots, slot).map(|operands| slots.add_operand_list(slot + 1, &operands))
}

/// `[1: ^a, 2: ^b]`.
fn parse_cases(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let values = p.list(Delimiter::Square, |p| {
        let value = p.integer::<i128>()? as i64;
        p.expect(TokenKind::Colon)?;
        parse_target(p, slots, 2).map(|()| value)
    })?;
    set_case_values(slots, 1, values);
    Ok(())
}

fn print_cases(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.str("[");
    if let Some(values) = parts.attr(1).and_then(Attr::as_dense) {
        p.separated(
            ",",
            values.ints().zip(parts.successors(2).zip(parts.value_lists(3))),
            |p, (value, (to, operands))| {
                p.newline();
                write!(p, "  {}: ", if values.ty().element() == Type::i1() { -value.abs() } else { value });
                p.successor_with_operands(to, operands);
            },
        );
    }
    p.newline();
    p.str("]");
}

fn verify_switch(op: Op<'_>) -> Verdict {
    let values = op.attr("case_values").and_then(Attr::ty);
    let count = values.and_then(Type::element_count).unwrap_or(0);
    ensure!(
        op,
        count == op.successors().len() as i64 - 1,
        "expects number of case values to match number of case destinations"
    );
    ensure_plain!(
        op,
        values.is_none_or(|values| values.element() == op.operand(0).ty()),
        "expects case value type to match condition value type"
    );
    Ok(())
}

fn parse_targets(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    p.each_in_list(Delimiter::Square, "", |p| parse_target(p, slots, 1))
}

fn print_targets(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.str("[");
    p.separated(",", parts.successors(1).zip(parts.value_lists(2)), |p, (to, operands)| {
        p.newline();
        p.successor_with_operands(to, operands);
    });
    if parts.successors(1).next().is_some() {
        p.newline();
    }
    p.str("]");
}

fn verify_return(op: Op<'_>) -> Verdict {
    let Some((function, ty)) = ancestor(op, FUNCTION).and_then(|it| Some((it, type_of(it)?))) else { return Ok(()) };
    let message = match (op.operands().first().map(Value::ty), ty.results()) {
        (Some(_), []) => "expected no operands",
        (None, [_]) => "expected 1 operand",
        (Some(found), &[expected]) if found != expected && !found.is_wildcard() => "mismatching result types",
        _ => return Ok(()),
    };
    Err(op.error(message).with_code(Code::TypeMismatch).with_note(function.span(), "when returning from function"))
}

/// `cleanup (catch %a : !llvm.ptr) : i32`.
fn parse_landing_pad(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_flag(p, state, CLEANUP, CLEANUP);
    while p.eat(TokenKind::LParen) && p.optional_keyword_of(&["filter", "catch"]).is_some() {
        state.operand(p.operand()?, p.colon_type()?);
        p.expect(TokenKind::RParen)?;
    }
    state.result_types.push(p.colon_type()?);
    Ok(())
}

fn is_filter(clause: Value<'_>) -> bool {
    array(clause.ty()).is_some()
}

fn print_landing_pad(p: &mut Printer<'_>, op: Op<'_>) {
    print_flag(p, op, CLEANUP, CLEANUP);
    p.str(" ");
    for clause in op.operands().iter() {
        p.delimited(if is_filter(clause) { "(filter " } else { "(catch " }, [clause], " : ", Printer::value);
        p.ty(clause.ty());
        p.str(") ");
    }
    p.attr_dict(op, &[CLEANUP]);
    p.str(": ");
    p.ty(op.result(0).ty());
}

fn verify_landing_pad(op: Op<'_>) -> Verdict {
    ensure_plain!(
        op,
        ancestor(op, FUNCTION).is_none_or(|function| function.attr("personality").is_some()),
        "llvm.landingpad needs to be in a function with a personality"
    );
    ensure_plain!(
        op,
        op.attr(CLEANUP).is_some() || !op.operands().is_empty(),
        "landingpad instruction expects at least one clause or cleanup attribute"
    );
    for (index, clause) in op.operands().iter().enumerate().filter(|&(_, clause)| !is_filter(clause)) {
        match clause.defining_op() {
            Some(cast) if cast.is("llvm.bitcast") => {
                if !cast.operands().first().and_then(Value::defining_op).is_some_and(|source| source.is(ADDRESS_OF)) {
                    let note = "global addresses expected as operand to bitcast used in clauses for landingpad";
                    return Err(op.plain_error("constant clauses expected").with_note(cast.span(), note));
                }
            }
            source => ensure_plain!(
                op => Focus::Operand(index),
                source.is_some_and(|source| source.is(ADDRESS_OF) || source.is("llvm.mlir.zero")),
                "clause #{index} is not a known constant - null, addressof, bitcast"
            ),
        }
    }
    Ok(())
}

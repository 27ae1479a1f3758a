//! The `pdl_interp` dialect.

use rilm_ir::{Attr, Op, Result, Verdict, ensure};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Hooks, OpState, Parser, Print, Printer, RegionStyle, TokenKind};

use super::{RANGE, may_infer_results, range_of};
use crate::shared::query::{text, wrapped};
use crate::shared::signature;
use crate::shared::syntax::{parenthesized, parse_typed_list, print_typed};

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("func").syntax(signature::parse_function, signature::print_function);
    hooks.op("foreach").syntax(parse_foreach, print_foreach).verify(verify_foreach);
    hooks.op("create_operation").verify(verify_create);
    hooks.op("create_range").verify(super::verify_range);
    hooks.each_op(|name, op| {
        if name.starts_with("pdl_interp.switch_") {
            op.verify(verify_switch);
        }
    });
    hooks.directive("CreateOperationOpAttributes", super::attributes());
    hooks.directive("CreateOperationOpResults", Directive::new(parse_results, print_results));
    hooks.directive("RangeType", Directive::new(super::parse_range_type, super::print_range_type));
}

/// Nothing, `-> <inferred>` or `-> (%types : types)`.
fn parse_results(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if !p.eat(TokenKind::Arrow) {
        return Ok(());
    }
    if p.at(TokenKind::Less) {
        slots.set_attr(2, Attr::unit());
        return p.enclosed("", |p| p.expect_keyword("inferred"));
    }
    parenthesized(p, |p| parse_typed_list(p, slots, 0))
}

fn print_results(p: &mut Printer<'_>, parts: Parts<'_>) {
    if parts.attr(2).is_some() {
        p.str(" -> <inferred>");
    } else if !parts.values(0).is_empty() {
        p.delimited(" -> (", [parts.values(0)], ")", Printer::values_with_types);
    }
}

fn parse_foreach(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let variable = p.argument(true, false)?;
    p.expect_keyword_in("in", " after loop variable")?;
    let range = p.operand()?;
    state.operand(range, range_of(p, variable.ty));
    p.region(state, &[variable])?;
    p.optional_dict(&mut state.attrs)?;
    p.expect(TokenKind::Arrow)?;
    p.successor().map(|block| state.successors.push(block))
}

fn print_foreach(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.region(0).args().iter(), " in ", print_typed);
    p.delimited("", op.operands().iter(), " ", Printer::value);
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    p.attr_dict(op, &[]);
    p.delimited(" -> ", op.successors(), "", Printer::successor);
}

fn verify_foreach(op: Op<'_>) -> Verdict {
    let arguments = op.region(0).args();
    ensure!(op, arguments.len() == 1, "requires exactly one argument");
    ensure!(
        op,
        wrapped(op.operand(0).ty(), RANGE) == Some(arguments.at(0).ty()),
        "operand must be a range of loop variable type"
    );
    Ok(())
}

fn verify_create(op: Op<'_>) -> Verdict {
    if op.attr("inferredResultTypes").is_none() {
        return Ok(());
    }
    ensure!(
        op,
        op.values("inputResultTypes").is_empty(),
        "with inferred results cannot also have explicit result types"
    );
    let name = text(op, "name");
    ensure!(
        op,
        may_infer_results(op, &name) == Some(true),
        "has inferred results, but the created operation '{name}' does not support result type inference (or is not \
         registered)"
    );
    Ok(())
}

fn verify_switch(op: Op<'_>) -> Verdict {
    let count = |values: &Attr| values.as_array().map(<[_]>::len).or_else(|| Some(values.as_dense()?.len()));
    let Some(values) = op.attr("caseValues").and_then(count) else { return Ok(()) };
    let cases = op.successors().len().saturating_sub(1);
    ensure!(
        op,
        cases == values,
        "expected number of cases to match the number of case values, got {cases} but expected {values}"
    );
    Ok(())
}

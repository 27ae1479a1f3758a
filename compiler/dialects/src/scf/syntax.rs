//! The syntax of the loops and branches.

use rilm_ir::{Attr, DYNAMIC, OPERAND_SEGMENTS, Op, Result, Type};
use rilm_syntax::format::{Parts, Slots};
use rilm_syntax::{Argument, Delimiter, OpState, Operand, Parser, Print, Printer, RegionStyle, TokenKind};

use super::FORALL_BOUNDS;
use crate::shared::control_syntax::{
    parse_branches, parse_terminated_body, print_branches, print_initializers, print_result_list, print_yielding,
    yielding_style,
};
use crate::shared::directives::{IndexList, print_indices};
use crate::shared::query::numbers;
use crate::shared::syntax::parse_flag;

fn typed(arguments: Vec<Argument>, types: impl IntoIterator<Item = Type>) -> impl Iterator<Item = Argument> {
    arguments.into_iter().zip(types).map(|(mut argument, ty)| {
        argument.ty = ty;
        argument
    })
}

/// `(%i, %j)`, as indices.
fn parse_counters(p: &mut Parser<'_>) -> Result<Vec<Argument>> {
    Ok(typed(p.argument_list(Delimiter::Paren, false, false)?, std::iter::repeat(Type::index())).collect())
}

fn expect_separator(p: &mut Parser<'_>, separator: &str) -> Result {
    if separator == "=" { p.expect(TokenKind::Equal) } else { p.expect_keyword(separator) }
}

/// What stands before the lower bounds, the upper bounds and the steps.
const SEPARATORS: [&str; 3] = ["=", "to", "step"];

pub(super) fn parse_execute_region(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.result_types = p.optional_arrow_type_list()?;
    parse_flag(p, state, "no_inline", "no_inline");
    p.region(state, &[])?;
    p.optional_dict(&mut state.attrs)
}

pub(super) fn print_execute_region(p: &mut Printer<'_>, op: Op<'_>) {
    p.optional_arrow_types(op.results().types());
    p.str(if op.attr("no_inline").is_some() { " no_inline " } else { " " });
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    p.attr_dict(op, &["no_inline"]);
}

pub(super) fn parse_for(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_flag(p, state, "unsigned", "unsignedCmp");
    let counter = p.operand()?;
    let mut bounds = [counter; 3];
    for (bound, separator) in bounds.iter_mut().zip(SEPARATORS) {
        expect_separator(p, separator)?;
        *bound = p.operand()?;
    }
    let (mut carried, mut inits) = Default::default();
    if p.eat_keyword("iter_args") {
        (carried, inits) = p.assignment_list()?;
        state.result_types = p.arrow_type_list()?;
    }
    let types = state.result_types.clone();
    if carried.len() != types.len() {
        return Err(p.error_at(state.name_span, "mismatch in number of loop-carried values and defined values"));
    }
    let ty = if p.eat(TokenKind::Colon) { p.ty()? } else { Type::index() };
    state.operands_of(&bounds, ty);
    p.resolve(state, &inits, &types, state.name_span)?;
    let arguments: Vec<_> = std::iter::once(Argument::new(counter, ty)).chain(typed(carried, types)).collect();
    parse_terminated_body(p, state, &arguments)
}

pub(super) fn print_for(p: &mut Printer<'_>, op: Op<'_>) {
    let arguments = op.region(0).args();
    p.str(if op.attr("unsignedCmp").is_some() { " unsigned " } else { " " });
    p.value(arguments.at(0));
    for (separator, bound) in SEPARATORS.into_iter().zip(op.operands().iter()) {
        p.delimited(" ", [separator], " ", |p, separator| p.str(separator));
        p.value(bound);
    }
    print_initializers(p, " iter_args", arguments.slice(1..), op.operands().slice(3..));
    print_result_list(p, op);
    p.str(" ");
    if !op.operand(0).ty().is_index() {
        p.delimited(" : ", [op.operand(0).ty()], " ", |p, ty| p.ty(ty));
    }
    p.region(op.region(0), yielding_style(op));
    p.attr_dict(op, &["unsignedCmp"]);
}

/// `(%n, 4)`.
fn parse_bounds(p: &mut Parser<'_>, state: &OpState) -> Result<(Vec<i64>, Vec<Operand>)> {
    IndexList::parse(p, state.name_span, Delimiter::Paren, false).map(|list| (list.constants, list.operands))
}

pub(super) fn parse_forall(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let mut arguments = parse_counters(p)?;
    let mut lists = [0, 0, 1].map(|number| (vec![number; arguments.len()], Vec::new()));
    if p.eat_keyword("in") {
        lists[1] = parse_bounds(p, state)?;
    } else {
        for (list, separator) in lists.iter_mut().zip(SEPARATORS) {
            expect_separator(p, separator)?;
            *list = parse_bounds(p, state)?;
        }
    }
    let mut segments = Vec::new();
    for ((numbers, operands), (_, name, _)) in lists.into_iter().zip(FORALL_BOUNDS) {
        state.set_attr(name, Attr::i64_array(numbers));
        state.operands_of(&operands, Type::index());
        segments.push(operands.len());
    }
    let start = p.span();
    if p.eat_keyword("shared_outs") {
        let ((shared, outputs), types) = (p.assignment_list()?, p.optional_arrow_type_list()?);
        p.resolve(state, &outputs, &types, start)?;
        arguments.extend(typed(shared, types.iter().copied()));
        state.result_types = types;
    }
    segments.push(state.result_types.len());
    state.set_segment_sizes(&segments);
    parse_terminated_body(p, state, &arguments)
}

pub(super) fn print_forall(p: &mut Printer<'_>, op: Op<'_>) {
    let list = |index: usize| {
        let (_, statics, dynamics) = FORALL_BOUNDS[index];
        (numbers(op, statics), op.values(dynamics))
    };
    let all_are = |index, wanted| {
        let (numbers, values) = list(index);
        numbers.iter().all(|&number| number == wanted || number == DYNAMIC)
            && values.iter().all(|value| value.constant_int() == Some(wanted))
    };
    let print_list = |p: &mut Printer<'_>, (index, separator)| {
        write!(p, " {separator} (");
        print_indices(p, list(index).0, list(index).1, &[], false);
        p.str(")");
    };
    let (arguments, rank) = (op.region(0).args(), list(0).0.len());
    p.delimited(" (", arguments.iter().take(rank), ")", Printer::value);
    if all_are(0, 0) && all_are(2, 1) {
        print_list(p, (1, "in"));
    } else {
        SEPARATORS.into_iter().enumerate().for_each(|list| print_list(p, list));
    }
    print_initializers(p, " shared_outs", arguments.slice(rank..), op.values("outputs"));
    print_result_list(p, op);
    print_yielding(p, op, op.region(0));
    let [lower, upper, steps] = FORALL_BOUNDS.map(|(_, name, _)| name);
    p.attr_dict(op, &[OPERAND_SEGMENTS, lower, upper, steps]);
}

pub(super) fn parse_in_parallel(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let region = p.region(state, &[])?;
    p.ensure_block(region);
    p.optional_dict(&mut state.attrs)
}

pub(super) fn print_in_parallel(p: &mut Printer<'_>, op: Op<'_>) {
    print_yielding(p, op, op.region(0));
    p.attr_dict(op, &[]);
}

pub(super) fn parse_if(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.operand(p.operand()?, Type::i1());
    state.result_types = p.optional_arrow_type_list()?;
    parse_branches(p, state, true)
}

pub(super) fn print_if(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.value(op.operand(0));
    print_result_list(p, op);
    print_branches(p, op, yielding_style(op));
}

pub(super) fn parse_parallel(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let counters = parse_counters(p)?;
    for separator in SEPARATORS {
        expect_separator(p, separator)?;
        state.operands_of(&p.operand_list_of(counters.len(), Delimiter::Paren)?, Type::index());
    }
    let inits = if p.eat_keyword("init") { p.operand_list(Delimiter::Paren)? } else { Vec::new() };
    let types = p.optional_arrow_type_list()?;
    state.set_segment_sizes(&[counters.len(), counters.len(), counters.len(), inits.len()]);
    parse_terminated_body(p, state, &counters)?;
    p.resolve(state, &inits, &types, state.name_span)?;
    state.result_types = types;
    Ok(())
}

pub(super) fn print_parallel(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" (", op.region(0).args().iter(), ")", Printer::value);
    for (group, separator) in SEPARATORS.into_iter().chain(["init"]).enumerate() {
        if !op.operand_group(group).is_empty() {
            write!(p, " {separator} ");
            p.delimited("(", op.operand_group(group).iter(), ")", Printer::value);
        }
    }
    p.optional_arrow_types(op.results().types());
    p.str(" ");
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    p.attr_dict(op, &[OPERAND_SEGMENTS]);
}

/// `case 1 { ... } case 2 { ... }`.
pub(super) fn parse_cases(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let mut values = Vec::new();
    while p.eat_keyword("case") {
        values.push(p.integer()?);
        let region = slots.region(p, 1);
        p.region_into(region, &[])?;
    }
    slots.set_attr(0, Attr::i64_array(values));
    Ok(())
}

pub(super) fn print_cases(p: &mut Printer<'_>, parts: Parts<'_>) {
    for (value, region) in parts.attr(0).and_then(Attr::as_dense_array).unwrap_or_default().iter().zip(parts.regions(1))
    {
        p.newline();
        write!(p, "case {value} ");
        p.region(region, RegionStyle::WITHOUT_ARGUMENTS);
    }
}

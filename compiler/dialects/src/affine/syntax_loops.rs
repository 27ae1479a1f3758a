//! The syntax of `affine.for`, `affine.parallel` and `affine.if`.

use rilm_ir::{AffineExpr, AffineMap, Attr, Dense, Op, Result, Type, Values};
use rilm_syntax::{Delimiter, Hooks, OpState, Operand, Parser, Print, Printer, TokenKind};

use super::syntax::{parse_inputs, print_with_inputs};
use super::verify::{reduction_kinds, reduction_name};
use super::views::{Applied, ParallelLoop};
use crate::shared::control_syntax::{
    parse_branches, parse_terminated_body, print_initializers, print_result_list, print_yielding,
};
use crate::shared::query::items;
use crate::shared::syntax::print_discardable;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("for").syntax(parse_for, print_for);
    hooks.op("if").syntax(parse_if, print_if);
    hooks.op("parallel").syntax(parse_parallel, print_parallel);
}

/// The inputs of a map or a set, as `noun` says, that has these many dimensions and symbols.
fn parse_counted_inputs(p: &mut Parser<'_>, state: &mut OpState, noun: &str, dims: usize, symbols: usize) -> Result {
    let wrong = match parse_inputs(p, state)? {
        (given, _) if given != dims => "dim",
        (_, given) if given != symbols => "symbol",
        _ => return Ok(()),
    };
    Err(p.error_at(state.name_span, format!("{wrong} operand count and {noun} {wrong} count must match")))
}

fn parse_bound(p: &mut Parser<'_>, state: &mut OpState, side: &str, combiner: &str) -> Result<Attr> {
    let combines = p.eat_keyword(combiner);
    match p.operand_list(Delimiter::None)?[..] {
        [] => {}
        [symbol] => {
            state.operand(symbol, Type::index());
            return Ok(Attr::affine_map(AffineMap::new(0, 1, [AffineExpr::Symbol(0)])));
        }
        _ => return Err(p.error_at(state.name_span, "expected only one loop bound operand")),
    }
    let (start, bound) = (p.span(), p.attr_of_type(Some(Type::index()))?);
    let Some(map) = bound.as_affine_map() else {
        let constant = bound.as_int().map(|number| Attr::affine_map(AffineMap::constant(number)));
        return constant
            .ok_or_else(|| p.error_at(state.name_span, "expected valid affine map representation for loop bounds"));
    };
    parse_counted_inputs(p, state, "affine map", map.dims, map.symbols)?;
    if map.results.len() > 1 && !combines {
        return Err(p.error_at(
            start,
            format!("{side} loop bound affine map with multiple results requires '{combiner}' prefix"),
        ));
    }
    Ok(bound)
}

fn print_bound(p: &mut Printer<'_>, bound: Option<&Attr>, operands: Values<'_>, combiner: &str) {
    let Some((bound, map)) = bound.and_then(|bound| Some((bound, bound.as_affine_map()?))) else { return };
    match (map.dims, map.symbols, &map.results[..]) {
        (0, 0, [AffineExpr::Const(number)]) => return p.int(*number),
        (0, 1, [AffineExpr::Symbol(_)]) => return p.values(operands),
        (_, _, [_]) => {}
        _ => p.str(combiner),
    }
    print_with_inputs(p, bound, operands);
}

fn parse_step(p: &mut Parser<'_>) -> Result<Attr> {
    let (start, step) = (p.span(), p.attr_of_class("", Some(Type::index()), |step| step.as_int().is_some())?);
    if step.as_int() < Some(0) {
        return Err(p.error_at(start, "expected step to be representable as a positive signed integer"));
    }
    Ok(step)
}

fn parse_for(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let mut arguments = vec![p.argument(false, false)?];
    arguments[0].ty = Type::index();
    p.expect(TokenKind::Equal)?;
    let lower = parse_bound(p, state, "lower", "max")?;
    let lower_inputs = state.operands.len();
    p.expect_keyword_in("to", " between bounds")?;
    let upper = parse_bound(p, state, "upper", "min")?;
    let upper_inputs = state.operands.len() - lower_inputs;
    let step = if p.eat_keyword("step") { parse_step(p)? } else { Attr::index(1) };
    if p.eat_keyword("iter_args") {
        let (carried, inits) = p.assignment_list()?;
        state.result_types = p.arrow_type_list()?;
        if inits.len() != state.result_types.len() {
            return Err(p.error_at(state.name_span, "mismatch between the number of loop-carried values and results"));
        }
        arguments.extend(carried);
        arguments[1..].iter_mut().zip(&state.result_types).for_each(|(argument, &ty)| argument.ty = ty);
        state.operands.extend(inits.into_iter().zip(state.result_types.iter().copied()));
    }
    state.set_attr("lowerBoundMap", lower);
    state.set_attr("upperBoundMap", upper);
    state.set_attr("step", step);
    state.set_segment_sizes(&[lower_inputs, upper_inputs, arguments.len() - 1]);
    parse_terminated_body(p, state, &arguments)
}

fn print_for(p: &mut Printer<'_>, op: Op<'_>) {
    let (args, inits) = (op.region(0).args(), op.values("inits"));
    p.delimited(" ", args.first(), " = ", |p, index| p.argument(index, &[], false));
    print_bound(p, op.attr("lowerBoundMap"), op.values("lowerBoundOperands"), "max ");
    p.str(" to ");
    print_bound(p, op.attr("upperBoundMap"), op.values("upperBoundOperands"), "min ");
    if let Some(step) = op.int_attr("step").filter(|&step| step != 1) {
        write!(p, " step {step}");
    }
    if !inits.is_empty() {
        print_initializers(p, " iter_args", args.slice(1..), inits);
        print_result_list(p, op);
    }
    print_yielding(p, op, op.region(0));
    print_discardable(p, op);
}

fn parse_if(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let condition = p.attr_of_class("", None, |attr| attr.as_integer_set().is_some())?;
    let (dims, symbols) = condition.as_integer_set().map_or((0, 0), |set| (set.dims, set.symbols));
    state.set_attr("condition", condition);
    parse_counted_inputs(p, state, "integer set", dims, symbols)?;
    state.result_types = p.optional_arrow_type_list()?;
    parse_branches(p, state, true)
}

fn print_if(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.attr("condition"), "", |p, set| print_with_inputs(p, set, op.operands()));
    p.optional_arrow_types(op.results().types());
    print_yielding(p, op, op.region(0));
    if !op.region(1).is_empty() {
        p.str(" else");
        print_yielding(p, op, op.region(1));
    }
    print_discardable(p, op);
}

/// Adds the operands that are new to `known`, and returns what stands for each of them.
fn merged(known: &mut Vec<Operand>, operands: &[Operand], leaf: fn(usize) -> AffineExpr) -> Vec<AffineExpr> {
    let position = |&operand: &Operand| {
        known.iter().position(|other| other.is_same_value(operand)).unwrap_or_else(|| {
            known.push(operand);
            known.len() - 1
        })
    };
    operands.iter().map(position).map(leaf).collect()
}

/// `(%i, max(%j, 0))`: one map with the results of all the bounds, and the number of results of each.
fn parse_bounds(
    p: &mut Parser<'_>,
    state: &mut OpState,
    combiner: &str,
    [map_name, groups_name]: [&'static str; 2],
) -> Result {
    let (mut dims, mut symbols, mut results) = (Vec::new(), Vec::new(), Vec::new());
    let groups = p.list(Delimiter::Paren, |p| {
        let (bounds, own_dims, own_symbols) = if p.eat_keyword(combiner) {
            let (map, mut operands) = p.affine_map_of_operands(Delimiter::Paren)?;
            let own_symbols = operands.split_off(map.dims);
            (map.results, operands, own_symbols)
        } else {
            p.affine_expr_of_operands().map(|(bound, dims, symbols)| (vec![bound], dims, symbols))?
        };
        let (dims, symbols) =
            (merged(&mut dims, &own_dims, AffineExpr::Dim), merged(&mut symbols, &own_symbols, AffineExpr::Symbol));
        results.extend(bounds.iter().map(|bound| bound.substitute(&dims, &symbols)));
        Ok(bounds.len() as i64)
    })?;
    state.operands_of(&dims, Type::index());
    state.operands_of(&symbols, Type::index());
    state.set_attr(map_name, Attr::affine_map(AffineMap::new(dims.len(), symbols.len(), results)));
    state.set_attr(
        groups_name,
        Attr::dense(Dense::from_ints(Type::tensor(&[groups.len() as i64], Type::i32()), groups)),
    );
    Ok(())
}

fn print_bounds(p: &mut Printer<'_>, Applied { map, operands }: Applied<'_>, groups: &[usize], combiner: &str) {
    let mut results = map.results.iter();
    p.delimited("(", groups, ")", |p, &size| {
        let (open, close) = if size == 1 { ("", "") } else { (combiner, ")") };
        p.delimited(open, results.by_ref().take(size), close, |p, bound| {
            p.affine_expr_of_values(bound, operands, operands.slice(map.dims..))
        });
    });
}

fn parse_reduction(p: &mut Parser<'_>) -> Result<Attr> {
    let (start, name) = (p.span(), p.attr_of_class("", Some(Type::none()), |name| name.as_bytes().is_some())?);
    let kind = name.as_str().and_then(|name| reduction_kinds().value_of(name));
    kind.map(|kind| Attr::i64(kind as i64)).ok_or_else(|| p.error_at(start, format!("invalid reduction value: {name}")))
}

fn parse_parallel(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let mut indices = p.argument_list(Delimiter::Paren, false, false)?;
    indices.iter_mut().for_each(|index| index.ty = Type::index());
    p.expect(TokenKind::Equal)?;
    parse_bounds(p, state, "max", ["lowerBoundsMap", "lowerBoundsGroups"])?;
    p.expect_keyword("to")?;
    parse_bounds(p, state, "min", ["upperBoundsMap", "upperBoundsGroups"])?;
    let mut steps = vec![1; indices.len()];
    if p.eat_keyword("step") {
        let written = p
            .affine_map_of_operands(Delimiter::Paren)?
            .0
            .results
            .iter()
            .map(AffineExpr::as_const)
            .collect::<Option<_>>();
        steps = written.ok_or_else(|| p.error_at(state.name_span, "steps must be constant integers"))?;
    }
    state.set_attr("steps", Attr::array(steps.into_iter().map(Attr::i64)));
    let reductions = if p.eat_keyword("reduce") { p.list(Delimiter::Paren, parse_reduction)? } else { Vec::new() };
    state.set_attr("reductions", Attr::array(reductions));
    state.result_types = p.optional_arrow_type_list()?;
    parse_terminated_body(p, state, &indices)
}

fn print_parallel(p: &mut Printer<'_>, op: Op<'_>) {
    let Some(ParallelLoop { lower, upper, lower_groups, upper_groups, steps }) = ParallelLoop::of(op) else { return };
    p.delimited(" (", op.region(0).args().iter(), ") = ", Printer::value);
    print_bounds(p, lower, &lower_groups, "max(");
    p.str(" to ");
    print_bounds(p, upper, &upper_groups, "min(");
    if steps.iter().any(|&step| step != 1) {
        p.delimited(" step (", steps, ")", |p, step| p.int(step));
    }
    if !op.results().is_empty() {
        let kinds = items(op.attr("reductions"));
        p.delimited(" reduce (", kinds.iter().filter_map(reduction_name), ")", |p, kind| p.string(kind));
        print_result_list(p, op);
    }
    print_yielding(p, op, op.region(0));
    print_discardable(p, op);
}

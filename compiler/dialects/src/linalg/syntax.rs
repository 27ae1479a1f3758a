//! `ins(...) outs(...)`, and the ops whose regions are written or follow from a short form.

use rilm_ir::{Attr, Block, Builder, NamedAttr, OPERAND_SEGMENTS, Op, OpDef, Result, Type, ValueId, Values};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, RegionStyle, TokenKind};
use smallvec::SmallVec;

use super::interfaces::region_type;
use crate::shaped::syntax::{print_trait_dict, read_iterator_types};
use crate::shared::query::numbers;
use crate::shared::syntax::{print_discardable, print_types};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("generic").syntax(parse_generic, print_generic);
    hooks.op("yield").syntax(parse_yield, print_yield);
    hooks.ops(&["map", "reduce"], |op| op.syntax(parse_with_payload, print_with_payload));
    hooks.ops(&["transpose", "broadcast"], |op| op.syntax(parse_copying, print_destination_style));
}

/// Reads `: types` into the op's operands from `first` on. Returns how many types there are.
fn operand_types(p: &mut Parser<'_>, state: &mut OpState, first: usize) -> Result<usize> {
    let mut count = 0;
    p.expect(TokenKind::Colon)?;
    p.each_in_list(Delimiter::None, "", |p| {
        let ty = p.ty()?;
        state.operands.get_mut(first + count).into_iter().for_each(|operand| operand.1 = ty);
        count += 1;
        Ok(())
    })?;
    Ok(count)
}

/// Reads operands straight into the op, and then lets `types` read their types. Returns how many there are.
fn typed_operands(
    p: &mut Parser<'_>,
    state: &mut OpState,
    types: fn(&mut Parser<'_>, &mut OpState, usize) -> Result<usize>,
) -> Result<usize> {
    let (start, first) = (p.span(), state.operands.len());
    p.each_operand(Delimiter::None, |operand| state.operand(operand, Type::wildcard()))?;
    let (count, types) = (state.operands.len() - first, types(p, state, first)?);
    if count == types { Ok(count) } else { Err(p.wrong_type_count(start, count, types)) }
}

/// `<properties> {attributes} ins(%a : t) outs(%b : u)`, where any part may be missing. Returns the number of inputs.
pub(super) fn parse_operands(p: &mut Parser<'_>, state: &mut OpState) -> Result<usize> {
    let properties = p.at(TokenKind::Less).then(|| p.enclosed("", Parser::attr)).transpose()?;
    let (dict, has_dict) = (p.span(), p.at(TokenKind::LBrace));
    p.optional_dict(&mut state.attrs)?;
    let mut counts = [0; 2];
    for (keyword, count) in ["ins", "outs"].into_iter().zip(&mut counts) {
        if p.eat_keyword(keyword) {
            p.expect(TokenKind::LParen)?;
            *count = typed_operands(p, state, |p, state, first| {
                let types = operand_types(p, state, first)?;
                p.expect(TokenKind::RParen).map(|()| types)
            })?;
        }
    }
    let has_segments = state.def.is_inherent(OPERAND_SEGMENTS);
    if has_segments {
        state.set_segment_sizes(&counts);
    }
    match properties {
        Some(written) => {
            let sizes = state.attrs.last().filter(|_| has_segments).cloned();
            let others = |entries: &[NamedAttr]| {
                entries.iter().filter(|entry| entry.name != OPERAND_SEGMENTS).cloned().collect::<Vec<_>>()
            };
            let completed = written.as_dict().map(|entries| Attr::dict(others(entries).into_iter().chain(sizes)));
            p.set_properties(state, completed.unwrap_or(written))?;
        }
        None if has_dict => p.check_inherent_attrs(state, dict)?,
        None => {}
    }
    Ok(counts[0])
}

pub(super) fn print_operands(p: &mut Printer<'_>, op: Op<'_>) {
    let (operands, inputs) = (op.operands(), op.operand_range(0).len());
    for (open, values) in [(" ins(", operands.slice(..inputs)), (" outs(", operands.slice(inputs..))] {
        if !values.is_empty() {
            p.delimited(open, [values], ")", Printer::values_with_types);
        }
    }
}

/// Adds a region with an argument for each operand, which yields what `fill` makes of them, if anything.
pub(super) fn implied_region<E>(
    p: &mut Parser<'_>,
    state: &mut OpState,
    fill: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> std::result::Result<Option<ValueId>, E>,
) -> std::result::Result<(), E> {
    let types: SmallVec<[Type; 5]> = state.operands.iter().map(|&(_, ty)| region_type(ty)).collect();
    let (region, block) = p.module.create_body(&types);
    state.regions.push(region);
    let args: SmallVec<[ValueId; 5]> = p.module.block(block).args().ids().into();
    let mut builder = p.builder(state, block);
    if let Some(value) = fill(&mut builder, &args)? {
        builder.op("linalg.yield").operand(value).insert();
    }
    Ok(())
}

fn parse_generic(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let start = p.span();
    p.dict_attr(&mut state.attrs)?;
    read_iterator_types(p, state, "linalg.iterator_type", start, p.span())?;
    parse_operands(p, state)?;
    if p.eat_keyword("attrs") {
        p.expect(TokenKind::Equal)?;
        p.optional_dict(&mut state.attrs)?;
    }
    p.region(state, &[])?;
    state.result_types.extend(p.optional_arrow_type_list()?);
    Ok(())
}

fn print_generic(p: &mut Printer<'_>, op: Op<'_>) {
    let is_own = |name: &str| matches!(name, "indexing_maps" | "iterator_types" | "doc" | "library_call");
    print_trait_dict(p, op, is_own);
    print_operands(p, op);
    if op.attrs().iter().any(|attr| !is_own(attr.name) && attr.name != OPERAND_SEGMENTS) {
        p.str(" attrs = ");
        print_discardable(p, op);
    }
    p.str(" ");
    p.region(op.region(0), RegionStyle::FULL);
    p.optional_arrow_types(op.results().types());
}

fn parse_yield(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    typed_operands(p, state, |p, state, first| {
        p.optional_dict(&mut state.attrs)?;
        if state.operands.is_empty() { Ok(0) } else { operand_types(p, state, first) }
    })
    .map(drop)
}

fn print_yield(p: &mut Printer<'_>, op: Op<'_>) {
    if op.operands().is_empty() {
        return p.attr_dict(op, &[]);
    }
    p.str(" ");
    p.values(op.operands());
    p.attr_dict(op, &[]);
    print_types(p, op.operands().types());
}

/// The operands, any list of dimensions that the op declares, and attributes. The results follow from the operands.
fn parse_destination_style(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let inputs = parse_operands(p, state)?;
    state.result_types.extend(state.operands[inputs..].iter().map(|&(_, ty)| ty).filter(|ty| ty.is_ranked_tensor()));
    if let Some(list) = state.def.spec.attributes.first() {
        p.expect_keyword(list.name)?;
        p.expect(TokenKind::Equal)?;
        state.set_attr(list.name, Attr::i64_array(p.list(Delimiter::Square, Parser::integer)?));
    }
    p.optional_dict(&mut state.attrs)
}

fn print_destination_style(p: &mut Printer<'_>, op: Op<'_>) {
    print_operands(p, op);
    if let Some(list) = op.def().spec.attributes.first() {
        write!(p, " {} = ", list.name);
        p.int_list(numbers(op, list.name));
        p.str(" ");
    }
    print_discardable(p, op);
}

fn parse_copying(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    parse_destination_style(p, state)?;
    implied_region(p, state, |_, args| Ok(args.first().copied()))
}

/// The arguments that the op of a short form takes: a map leaves the output out, and a reduction puts it first.
fn payload_operands(def: &OpDef, args: &[ValueId]) -> Vec<ValueId> {
    let Some((&output, inputs)) = args.split_last() else { return Vec::new() };
    (def.name == "linalg.reduce").then_some(output).into_iter().chain(inputs.iter().copied()).collect()
}

/// `{ arith.addf {attributes} }`.
fn parse_payload(p: &mut Parser<'_>) -> Result<(&'static OpDef, Vec<NamedAttr>)> {
    let (def, mut attrs) = (p.op_name()?, Vec::new());
    p.optional_dict(&mut attrs)?;
    p.expect(TokenKind::RBrace).map(|()| (def, attrs))
}

fn parse_with_payload(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let payload = p.eat(TokenKind::LBrace).then(|| parse_payload(p)).transpose()?;
    parse_destination_style(p, state)?;
    let Some((payload, attrs)) = payload else {
        let arguments = p.argument_list(Delimiter::Paren, true, true)?;
        return p.region(state, &arguments).map(drop);
    };
    let def = state.def;
    implied_region(p, state, |builder, args| {
        let ty = args.last().map(|&output| builder.ty(output));
        Ok(ty.map(|ty| builder.op_of(payload).operands(&payload_operands(def, args)).attrs(attrs).value(ty)))
    })
}

/// The only op in the block, if a short form would give the same block.
fn payload<'m>(def: &OpDef, body: Block<'m>) -> Option<Op<'m>> {
    let (first, last) = (body.first()?, body.last()?);
    let yields_it = |yielded: Values<'m>| yielded.len() == 1 && yielded.at(0).defining_op() == Some(first);
    let takes_arguments =
        !first.operands().is_empty() && first.operands().ids() == payload_operands(def, body.args().ids());
    (first.next() == Some(last) && takes_arguments && yields_it(last.operands())).then_some(first)
}

fn print_with_payload(p: &mut Printer<'_>, op: Op<'_>) {
    if let Some(payload) = op.body().and_then(|body| payload(op.def(), body)) {
        write!(p, " {{ {}", payload.name());
        p.optional_dict(
            payload.attrs().iter().filter(|attr| attr.name != "fastmath" || attr.value.enum_value() != Some(0)),
        );
        p.str(" }");
        return print_destination_style(p, op);
    }
    print_destination_style(p, op);
    p.indented(|p| {
        p.newline();
        p.delimited("(", op.region(0).args().iter(), ") ", |p, argument| p.argument(argument, &[], true));
        p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    });
}

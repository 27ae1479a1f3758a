//! The syntax that the transform ops have in C++.

use itertools::Itertools;
use rilm_ir::{Attr, DYNAMIC, NamedAttr, Op, Result, intern};
use rilm_syntax::format::{Directive, Parts, Slot, Slots};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, TokenKind};

use crate::shared::control_syntax::parse_function_type;
use crate::shared::directives::{IndexList, print_indices};
use crate::shared::query::items;
use crate::shared::signature;
use crate::shared::syntax::{parenthesized, print_types};

const PARAM_OPERAND: &str = "transform.param_operand";
pub(super) const CHUNK_SIZES: &str = "static_chunk_sizes";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("named_sequence").syntax(signature::parse_function, signature::print_function);
    hooks.op("structured.split").syntax(parse_split, print_split);
    hooks.op("test_transform_op").syntax(parse_message, print_message);
    hooks.op("foreach_match").result_names(|op, name| {
        let names = std::iter::once("updated_root").chain(std::iter::repeat("yielded"));
        op.results().iter().zip(names).for_each(|(result, text)| name(result, text));
    });
    let semi_function = Directive::new(parse_semi_function, print_semi_function);
    hooks.directive("SemiFunctionType", semi_function.public(|it| matches!(it, [Slot::Types(_), Slot::Types(_), ..])));
    let dims = Directive::new(parse_dims, print_dims);
    hooks
        .directive("TransformMatchDims", dims.public(|it| matches!(it, [Slot::Attr(_), Slot::Attr(_), Slot::Attr(_)])));
    hooks.directive("AlternativesOpSelectedRegion", Directive::new(parse_selection, print_selection));
    hooks.directive("ApplyRegisteredPassOptions", Directive::new(parse_options, print_options));
    hooks.directive("ContinuousTileSizeTypes", Directive::new(parse_size_types, print_size_types));
    hooks.directive("ForeachMatchSymbols", Directive::new(parse_actions, print_actions));
    hooks.directive("MultitileSizesTypes", Directive::new(parse_size_types, print_size_types));
    hooks.directive("PackedOrDynamicIndexList", Directive::new(parse_sizes, print_sizes));
    hooks.directive("SequenceOpOperands", Directive::new(parse_bindings, print_bindings));
}

/// `type`, or `(type) -> results`. A third argument of the directive rules out the short form.
fn parse_semi_function(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if slots.kinds.len() == 2 && !p.at(TokenKind::LParen) {
        slots.add_types(0, [p.ty()?]);
        return Ok(());
    }
    slots.add_types(0, [parenthesized(p, |p| p.ty())?]);
    p.expect(TokenKind::Arrow)?;
    let takes_many = slots.state.def.spec.results.iter().any(|it| it.arity == rilm_ir::spec::Arity::Variadic);
    let is_list = takes_many && p.at(TokenKind::LParen);
    slots.add_types(1, if is_list { parenthesized(p, |p| p.type_list())? } else { vec![p.ty()?] });
    Ok(())
}

fn print_semi_function(p: &mut Printer<'_>, parts: Parts<'_>) {
    if parts.values(1).is_empty() { p.types(parts.types(0)) } else { p.functional_type(parts.types(0), parts.types(1)) }
}

/// `all`, `1, 2` or `except(1, 2)`.
fn parse_dims(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let numbers = |p: &mut Parser<'_>| p.list(Delimiter::None, |p| p.integer::<i64>());
    let dims = if p.eat_keyword("all") {
        slots.set_attr(2, Attr::unit());
        Vec::new()
    } else if p.eat_keyword("except") {
        slots.set_attr(1, Attr::unit());
        parenthesized(p, numbers)?
    } else {
        numbers(p)?
    };
    slots.set_attr(0, Attr::i64_array(dims));
    Ok(())
}

fn print_dims(p: &mut Printer<'_>, parts: Parts<'_>) {
    let dims = parts.attr(0).and_then(Attr::as_dense_array).unwrap_or_default().iter().join(", ");
    match (parts.attr(1), parts.attr(2)) {
        (_, Some(_)) => p.str("all"),
        (Some(_), None) => write!(p, "except({dims})"),
        (None, None) => p.str(&dims),
    }
}

fn parse_selection(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if let Some(region) = p.optional_integer::<i64>()? {
        slots.set_attr(0, Attr::index(region));
        return Ok(());
    }
    let missing = "expected either an integer attribute or a transform.param operand";
    slots.add_operands(1, [p.optional_operand()?.ok_or_else(|| p.error(missing))?]);
    Ok(())
}

fn print_selection(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(parts.attr(0), |p, region| p.untyped_attr(region));
    p.values(parts.values(1));
}

/// `{"name" = value, ...}`, where a value may be or hold operands. A marker attribute stands in for each of those.
fn parse_options(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let mut options = Vec::new();
    p.each_in_list(Delimiter::Brace, " in options dictionary", |p| {
        let key = p.optional_keyword_or_string().filter(|key| !key.is_empty());
        let key = key.ok_or_else(|| p.error("expected key to either be an identifier or a string"))?;
        p.expect(TokenKind::Equal)?;
        options.push(NamedAttr::new(intern(&key), parse_option(p, slots)?));
        Ok(())
    })?;
    if !options.iter().map(|option| option.name).all_unique() {
        return Err(p.error("duplicate keys found in options dictionary"));
    }
    slots.set_attr(0, Attr::dict(options));
    Ok(())
}

fn parse_option(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result<Attr> {
    if p.at(TokenKind::LSquare) {
        return p.nested(|p| p.list(Delimiter::Square, |p| parse_option(p, slots))).map(Attr::array);
    }
    if let Some(operand) = p.optional_operand()? {
        let index = Attr::i64(slots.operands(1).len() as i64);
        slots.add_operands(1, [operand]);
        return Ok(p.registry.make_attr(PARAM_OPERAND, vec![index]));
    }
    let value = p.attr()?;
    if value.instance_of(PARAM_OPERAND).is_some() {
        return Err(p.error(
            "the param_operand attribute is a marker reserved for indicating a value will be passed via params and is \
             only used in the generic print format",
        ));
    }
    Ok(value)
}

/// Which of the op's dynamic options the marker stands for.
pub(super) fn marked_operand(option: &Attr) -> Option<i64> {
    option.instance_of(PARAM_OPERAND)?.params.first()?.as_int()
}

fn print_options(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.delimited("{", parts.attr(0).and_then(Attr::as_dict).unwrap_or_default(), "}", |p, option| {
        p.string(option.name);
        p.str(" = ");
        print_option(p, parts, &option.value);
    });
}

fn print_option(p: &mut Printer<'_>, parts: Parts<'_>, option: &Attr) {
    match (marked_operand(option), option.as_array()) {
        (Some(index), _) => p.list(parts.values(1).get(index as usize), Printer::value),
        (_, Some(options)) => p.delimited("[", options, "]", |p, option| print_option(p, parts, option)),
        _ => p.attr(option),
    }
}

/// `(target) -> size`, where all results have the one type.
fn parse_size_types(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let start = p.span();
    let (&[target], &[size]) = parse_function_type(p)? else {
        return Err(p.error_at(start, "expects a trailing functional type with one argument and one result"));
    };
    slots.add_types(0, [target]);
    (1..slots.kinds.len()).for_each(|slot| slots.add_types(slot, [size]));
    Ok(())
}

fn print_size_types(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.functional_type(parts.types(0), parts.types(1));
}

/// `@matcher -> @action, ...`.
fn parse_actions(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let symbol = |p: &mut Parser<'_>| p.symbol_name().map(|name| Attr::symbol_ref(name.as_bytes().unwrap_or_default()));
    let pairs = p.list(Delimiter::None, |p| {
        let matcher = symbol(p)?;
        p.expect(TokenKind::Arrow)?;
        Ok((matcher, symbol(p)?))
    })?;
    let (matchers, actions): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    slots.set_attr(0, Attr::array(matchers));
    slots.set_attr(1, Attr::array(actions));
    Ok(())
}

fn print_actions(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(items(parts.attr(0)).iter().zip(items(parts.attr(1))), |p, (matcher, action)| {
        p.newline();
        p.str("    ");
        p.separated(" -> ", [matcher, action], |p, symbol| p.attr(symbol));
    });
}

/// `*(%all)`, or `[1, %n]`.
fn parse_sizes(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let list = if p.eat(TokenKind::Star) {
        slots.add_operands(0, [parenthesized(p, |p| p.operand())?]);
        IndexList::default()
    } else {
        IndexList::parse(p, slots.name_span(), Delimiter::Square, false)?
    };
    slots.add_operands(1, list.operands);
    slots.set_attr(2, Attr::i64_array(list.constants));
    Ok(())
}

fn print_sizes(p: &mut Printer<'_>, parts: Parts<'_>) {
    if !parts.values(0).is_empty() {
        return p.delimited("*(", parts.values(0).iter(), ")", Printer::value);
    }
    p.str("[");
    print_indices(p, parts.attr(2).and_then(Attr::as_dense_array).unwrap_or_default(), parts.values(1), &[], false);
    p.str("]");
}

/// Nothing, `%root : type`, or `%root, %more : (type, type)`.
fn parse_bindings(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let operands = p.operand_list(Delimiter::None)?;
    let Some((&root, extras)) = operands.split_first() else { return Ok(()) };
    p.expect(TokenKind::Colon)?;
    p.eat(TokenKind::LParen);
    slots.add_operands(0, [root]);
    slots.add_types(1, [p.ty()?]);
    if !extras.is_empty() {
        p.expect(TokenKind::Comma)?;
        let types = p.type_list()?;
        if types.len() != extras.len() {
            return Err(p.error_at(slots.name_span(), "expected types to be provided for all operands"));
        }
        slots.add_operands(2, extras.iter().copied());
        slots.add_types(3, types);
    }
    p.eat(TokenKind::RParen);
    Ok(())
}

fn print_bindings(p: &mut Printer<'_>, parts: Parts<'_>) {
    let operands = parts.op.operands();
    match operands.len() {
        0 => {}
        1 => p.values_with_types(operands),
        _ => {
            p.values(operands);
            p.delimited(" : (", operands.types(), ")", |p, ty| p.ty(ty));
        }
    }
}

fn parse_split(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let target = p.operand()?;
    p.expect_keyword("after")?;
    let dynamic = p.optional_operand()?;
    let size = if dynamic.is_some() { DYNAMIC } else { p.integer()? };
    p.optional_dict(&mut state.attrs)?;
    let ty = p.colon_type()?;
    state.operand(target, ty);
    if let Some(dynamic) = dynamic {
        p.expect(TokenKind::Comma)?;
        state.operand(dynamic, p.ty()?);
    }
    state.set_attr(CHUNK_SIZES, Attr::i64(size));
    state.result_types.push(ty);
    Ok(())
}

fn print_split(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", [op.operand(0)], " after ", Printer::value);
    match op.operands().get(1) {
        Some(size) => p.value(size),
        None => p.int(op.int_attr(CHUNK_SIZES).unwrap_or(0)),
    }
    p.str(" ");
    p.attr_dict(op, &[CHUNK_SIZES]);
    print_types(p, op.operands().types());
}

fn parse_message(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.attrs.extend(p.optional_string().map(|message| NamedAttr::new("message", Attr::string(message))));
    Ok(())
}

fn print_message(p: &mut Printer<'_>, op: Op<'_>) {
    if let Some(message) = op.attr("message") {
        write!(p, " {message}");
    }
}

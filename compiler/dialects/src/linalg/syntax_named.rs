//! The syntax of the ops whose region follows from their name and their operands' types.

use rilm_ir::{AffineMap, Attr, Location, NamedAttr, OPERAND_SEGMENTS, Op, Result};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Printer, TokenKind};

use super::Structured;
use super::body::Scalars;
use super::named::{Body, Named};
use super::structured::MEMOIZED_MAPS;
use super::syntax::{implied_region, parse_operands, print_operands};

pub(super) fn register(hooks: &mut Hooks) {
    for name in Named::names() {
        hooks.op(name).syntax(parse_named, print_named);
    }
    hooks.op("contract").syntax(parse_contract, print_named);
    hooks.op("elementwise").syntax(parse_elementwise, print_named);
}

fn maps_attr(p: &mut Parser<'_>) -> Result<Attr> {
    let maps = p.attr_of_class("", None, |maps| maps.as_array().is_some())?;
    let all_are_maps = maps.as_array().unwrap_or_default().iter().all(|map| map.as_affine_map().is_some());
    if all_are_maps { Ok(maps) } else { Err(p.error("element of indexing_maps array is not an affine_map")) }
}

/// Unlike an attribute, the list cannot be an alias or be empty.
fn maps_list(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(TokenKind::LSquare)?;
    let maps = p.list(Delimiter::None, |p| {
        let map = p.attr()?;
        if map.as_affine_map().is_some() { Ok(map) } else { Err(p.error("expected affine map attribute")) }
    })?;
    p.expect(TokenKind::RSquare).map(|()| Attr::array(maps))
}

/// Adds `indexing_maps = [...]` to the op, if that is next.
fn optional_maps(p: &mut Parser<'_>, state: &mut OpState) -> Result<bool> {
    if !p.eat_keyword("indexing_maps") {
        return Ok(false);
    }
    p.expect(TokenKind::Equal)?;
    let maps =
        if matches!(state.def.name, "linalg.matmul" | "linalg.contract") { maps_attr(p)? } else { maps_list(p)? };
    state.attrs.push(NamedAttr::new("indexing_maps", maps));
    Ok(true)
}

fn parse_rest(p: &mut Parser<'_>, state: &mut OpState, body: Body) -> Result {
    let start = p.span();
    parse_operands(p, state)?;
    p.optional_dict(&mut state.attrs)?;
    state.result_types.extend(p.optional_arrow_type_list()?);
    let (needed, given) = (body.inputs() + 1, state.operands.len());
    if needed != given {
        return Err(p.error(format!(
            "[parseNamedStructuredOpRegion] ods-gen generated region expects {needed} args, got {given}"
        )));
    }
    let cast = state.attr("cast").filter(|_| state.def.is_inherent("cast"));
    let unsigned = cast.and_then(Attr::enum_keyword) == Some("cast_unsigned");
    let missing_cast = &mut None;
    let built = implied_region(p, state, |builder, args| {
        Scalars { builder, unsigned, missing_cast }.body(body, args).map(Some)
    });
    built.map_err(|fault| {
        let error = p.error_at(start, fault);
        let Some((from, to)) = *missing_cast else { return error };
        let mut warning =
            p.plain_error_at(start, format!("could not cast operand of type '{from}' to '{to}'")).warning();
        warning.location = Some(Attr::location(Location::Unknown));
        p.followed_by(error, warning)
    })
}

fn parse_named(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let named = Named::find(state.def.name).expect("the hook is on named ops");
    if let Some(subscripts) = &named.subscripts
        && state.def.is_inherent("indexing_maps")
        && !optional_maps(p, state)?
    {
        state.attrs.push(NamedAttr::new("indexing_maps", subscripts.plain_maps().clone()));
    }
    parse_rest(p, state, named.body)
}

fn parse_contract(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let missing = |p: &Parser<'_>| p.error("expected 'indexing_maps' attribute");
    match optional_maps(p, state) {
        Ok(true) => parse_rest(p, state, Body::Product),
        Ok(false) => Err(missing(p)),
        Err(error) => Err(p.followed_by(error, missing(p))),
    }
}

fn parse_elementwise(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    p.expect_keyword("kind")?;
    p.expect(TokenKind::Equal)?;
    let kind = p.attr().map_err(|error| p.followed_by(error, p.error("expected operation 'kind' attribute")))?;
    let body = kind.instance_of("linalg.elementwise_kind").and_then(|_| Body::applying(kind.enum_keyword()?));
    let body = body.ok_or_else(|| p.error("expected ElementwiseKind attribute"))?;
    state.attrs.push(NamedAttr::new("kind", kind));
    let has_maps = optional_maps(p, state)?;
    parse_rest(p, state, body).map_err(|error| p.followed_by(error, p.error("unable to parse elemwise op")))?;
    if !has_maps {
        let output = state.operands.last().map(|&(_, ty)| ty).filter(|ty| ty.is_shaped());
        let output = output.ok_or_else(|| p.error("return type needs to be shaped type"))?;
        let identity = Attr::affine_map(AffineMap::identity(output.rank()));
        state.attrs.push(NamedAttr::new("indexing_maps", Attr::array(vec![identity; state.operands.len()])));
    }
    Ok(())
}

fn print_named(p: &mut Printer<'_>, op: Op<'_>) {
    let own = |name| op.attr(name).filter(|_| op.is_inherent(name));
    if let Some(kind) = own("kind") {
        p.str(" kind=");
        p.attr(kind);
    }
    if let (Some(maps), Some(view)) = (own("indexing_maps"), Structured::of(op))
        && view.maps() != view.implied_maps()
    {
        p.str(" indexing_maps = ");
        p.attr(maps);
    }
    let is_shown = |name| matches!(name, "kind" | "indexing_maps") && op.is_inherent(name);
    p.optional_dict(
        op.attrs().iter().filter(|attr| !matches!(attr.name, OPERAND_SEGMENTS | MEMOIZED_MAPS) && !is_shown(attr.name)),
    );
    print_operands(p, op);
    p.optional_arrow_types(op.results().types());
}

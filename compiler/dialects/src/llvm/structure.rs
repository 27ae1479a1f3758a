//! `!llvm.struct`.
//!
//! Types are trees, so a struct that holds itself is kept as it is written: the inner mention is a *reference*, with
//! a name and no body. [`members`] puts the struct back in the place of its references.

use rilm_ir::{Attr, AttrKind, Catalog, Instance, Result, Span, Type, TypeKind};
use rilm_syntax::{AttrPrinter, Delimiter, Hooks, Parser, Print, TokenKind};
use rustc_hash::FxHashMap;

use super::type_syntax::{parse_inner, print_inner};
use super::types::{contents, inner_types, is_compatible, is_element, listed};
use crate::shared::enclosing;
use crate::shared::types::dialect_type;

const STRUCT: &str = "llvm.struct";
/// Marks a struct that holds a type which LLVM lacks, while its members are printed.
const INCOMPATIBLE: &str = "incompatible llvm.struct";

/// The parameters. An opaque struct and a reference have no body.
const NAME: usize = 0;
const BODY: usize = 1;
/// The keyword before the body, or in its place.
const FORM: usize = 2;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ty("struct").syntax(parse, print);
}

fn params(name: Attr, body: Attr, form: &str) -> Vec<Attr> {
    vec![name, body, Attr::string(form)]
}

/// A struct without a name.
pub(crate) fn literal_struct(catalog: &'static dyn Catalog, members: impl IntoIterator<Item = Type>) -> Type {
    let body = Attr::array(members.into_iter().map(Attr::of_type));
    dialect_type(catalog, STRUCT, params(Attr::absent(), body, "")).unwrap_or_else(Type::wildcard)
}

/// The member types of a struct; none for an opaque one.
pub(crate) fn members(ty: Type) -> Option<Vec<Type>> {
    let it = ty.instance_of(STRUCT)?;
    Some(listed(&it.params[BODY]).map(|member| unfolded(member, it)).collect())
}

/// One of [`members`].
pub(super) fn member(ty: Type, index: i64) -> Option<Type> {
    let it = ty.instance_of(STRUCT)?;
    Some(unfolded(it.params[BODY].as_array()?.get(usize::try_from(index).ok()?)?.as_type()?, it))
}

fn named(ty: Type) -> Option<&'static Instance> {
    ty.instance_of(STRUCT).filter(|it| it.params[NAME].present().is_some())
}

fn is_reference(it: &Instance) -> bool {
    it.params[BODY].present().is_none() && it.params[FORM].as_bytes() == Some(b"")
}

pub(super) fn reference_name(ty: Type) -> Option<&'static [u8]> {
    named(ty).filter(|it| is_reference(it))?.params[NAME].as_bytes()
}

/// A reference is spelled as the struct that it stands for would be.
pub(super) fn refers_to_incompatible(ty: Type) -> bool {
    match (reference_name(ty), ty.instance()) {
        (Some(name), _) => enclosing::includes(INCOMPATIBLE, name),
        (_, Some(it)) => contents(ty).has_reference && inner_types(it).any(refers_to_incompatible),
        _ => false,
    }
}

fn reference_to(it: &Instance) -> Type {
    let params = params(it.params[NAME].clone(), Attr::absent(), "");
    Type::new(TypeKind::Dialect(Instance { def: it.def, params }))
}

fn map_param(param: &Attr, change: &mut dyn FnMut(Type) -> Type) -> Attr {
    match param.kind() {
        AttrKind::Type(ty) => Attr::of_type(change(*ty)),
        AttrKind::Array(items) => Attr::array(items.iter().map(|item| map_param(item, change))),
        _ => param.clone(),
    }
}

/// The type with each type that is directly in it changed.
fn map_inner(it: &Instance, change: &mut dyn FnMut(Type) -> Type) -> Type {
    let params = it.params.iter().map(|param| map_param(param, change)).collect();
    Type::new(TypeKind::Dialect(Instance { def: it.def, params }))
}

/// A member of `outer`, as it is written on its own.
fn unfolded(member: Type, outer: &'static Instance) -> Type {
    if outer.params[NAME].present().is_some() { unfold(member, outer, &mut Vec::new()) } else { member }
}

fn unfold(ty: Type, outer: &'static Instance, around: &mut Vec<&'static Attr>) -> Type {
    if !contents(ty).has_reference {
        return ty;
    }
    let Some(it) = named(ty) else {
        return ty.instance().map_or(ty, |it| map_inner(it, &mut |inner| unfold(inner, outer, around)));
    };
    let name = &it.params[NAME];
    if around.contains(&name) {
        return reference_to(it);
    }
    around.push(name);
    let whole = map_inner(if *name == outer.params[NAME] { outer } else { it }, &mut |ty| unfold(ty, outer, around));
    around.pop();
    whole
}

/// The type with references for all its named structs, which is the same wherever it is written.
fn outline(ty: Type, known: &mut FxHashMap<Type, Type>) -> Type {
    let outlined = match (named(ty), known.get(&ty), ty.instance()) {
        (Some(it), ..) => return reference_to(it),
        (_, Some(&outlined), _) => return outlined,
        (.., None) => return ty,
        (.., Some(it)) => map_inner(it, &mut |inner| outline(inner, known)),
    };
    known.insert(ty, outlined);
    outlined
}

fn parse(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    p.expect(TokenKind::Less)?;
    let Some(text) = p.optional_string() else {
        return match p.at_keyword("opaque") {
            true => Err(p.error("only identified structs can be opaque")),
            false => parse_body(p, start, Attr::absent()),
        };
    };
    let name = Attr::string(&text);
    if p.at(TokenKind::Greater) {
        if !enclosing::includes(STRUCT, &text) {
            return Err(p.error("struct without a body only allowed in a recursive struct"));
        }
        p.bump();
        return Ok(params(name, Attr::absent(), ""));
    }
    p.expect(TokenKind::Comma)?;
    let body = p.span();
    let params = if p.eat_keyword("opaque") {
        p.expect(TokenKind::Greater)?;
        params(name, Attr::absent(), "opaque")
    } else if enclosing::includes(STRUCT, &text) {
        return Err(p.error("identifier already used for an enclosing struct"));
    } else {
        enclosing::inside(STRUCT, &text, || parse_body(p, start, name))?
    };
    check_redefinition(p, body, &params).map(|()| params)
}

/// `packed (members)>`.
fn parse_body(p: &mut Parser<'_>, start: Span, name: Attr) -> Result<Vec<Attr>> {
    let form = if p.eat_keyword("packed") { "packed" } else { "" };
    let members = p.list(Delimiter::Paren, parse_inner)?;
    p.expect(TokenKind::Greater)?;
    match members.iter().find(|&&ty| !is_element(ty)) {
        Some(ty) => Err(p.error_at(start, format!("invalid LLVM structure element type: '{ty}'"))),
        None => Ok(params(name, Attr::array(members.into_iter().map(Attr::of_type)), form)),
    }
}

/// A name stands for one body in the whole file.
fn check_redefinition(p: &mut Parser<'_>, span: Span, params: &[Attr]) -> Result {
    // After an edit only a part of the file is read again, so the first body may not have been seen.
    if p.is_recovering() {
        return Ok(());
    }
    let mut known = FxHashMap::default();
    let body = Attr::array(params.iter().map(|param| map_param(param, &mut |ty| outline(ty, &mut known))));
    match params[BODY].present() {
        _ if p.converted_attr(STRUCT, &params[NAME], |_| Ok(body.clone()))? == body => Ok(()),
        Some(_) => Err(p.error_at(span, "identified type already used with a different body")),
        None => Err(p.error_at(span, "redeclaring defined struct as opaque")),
    }
}

fn print(p: &mut AttrPrinter, it: &Instance) {
    let form = it.params[FORM].as_str().unwrap_or_default();
    p.str("<");
    if let Some(name) = it.params[NAME].as_bytes() {
        p.string(name);
        p.str(if is_reference(it) { "" } else { ", " });
    }
    p.str(form);
    if let Some(body) = it.params[BODY].present() {
        let mut print = || p.delimited(if form.is_empty() { "(" } else { " (" }, listed(body), ")", print_inner);
        match it.params[NAME].as_bytes().filter(|_| !listed(body).all(is_compatible)) {
            Some(name) => enclosing::inside(INCOMPATIBLE, name, print),
            None => print(),
        }
    }
    p.str(">");
}

//! The attributes that are not debug information.

use rilm_ir::check::Function;
use rilm_ir::{Attr, AttrKind, Instance, NamedAttr, Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::format::{ParamDirective, ParamSlots, ParamValues};
use rilm_syntax::{AttrPrinter, Delimiter, Hooks, Parser, Print, TokenKind};

use crate::shared::{Refusal, require};

const TBAA_MEMBER: &str = "llvm.tbaa_member";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.attr("constant_range").syntax(parse_range, print_range);
    hooks.attr("alias_scope").verify(verify_scope);
    hooks.attr("target_features").verify(verify_features);
    hooks.attr("mlir.module_flag").verify(verify_flag);
    hooks.param_directive("LLVM_TBAAMemberAttrArray", ParamDirective::new(parse_members, print_members));
    let is_node =
        |attr: &Attr| attr.instance_of("llvm.tbaa_root").or(attr.instance_of("llvm.tbaa_type_desc")).is_some();
    hooks.checks.functions.push(("TBAANodeAttr", Function::AttrTest(is_node)));
    hooks.checks.op_attr = Some(verify_on_op);
}

/// `<i32, 0, 8>`.
fn parse_range(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    p.enclosed("", |p| {
        let ty = Type::int(p.type_of_class("builtin.integer", Type::is_int)?.width().unwrap_or_default());
        let mut bound = || p.expect(TokenKind::Comma).and_then(|()| Ok(Attr::int(p.integer::<i128>()?, ty)));
        Ok(vec![bound()?, bound()?])
    })
}

fn print_range(p: &mut AttrPrinter, it: &Instance) {
    p.delimited("<", it.params.first().and_then(Attr::ty), ", ", AttrPrinter::ty);
    p.delimited("", &it.params, ">", |p, bound| match bound.as_bool() {
        Some(is_set) => p.int(-i32::from(is_set)),
        None => p.untyped_attr(bound),
    });
}

/// `{<#type, 0>, <#type, 8>}`.
fn parse_members(p: &mut Parser<'_>, slots: &mut ParamSlots<'_>) -> Result {
    p.expect(TokenKind::LBrace)?;
    let members = p.list(Delimiter::None, |p| {
        let (span, member) = (p.span(), p.stripped_attr(TBAA_MEMBER, None)?);
        match member.instance_of(TBAA_MEMBER) {
            Some(_) => Ok(member),
            None => Err(p.error_at(span, "invalid kind of attribute specified")),
        }
    })?;
    slots.set(0, Attr::array(members));
    p.expect(TokenKind::RBrace)
}

fn print_members(p: &mut AttrPrinter, values: ParamValues<'_>) {
    p.delimited("{", values.get(0).and_then(Attr::as_array).unwrap_or_default(), "}", AttrPrinter::stripped_attr);
}

fn verify_scope(it: &Instance) -> Refusal {
    require!(
        matches!(it.param("id").map(Attr::kind), Some(AttrKind::String(..) | AttrKind::Distinct(..))),
        "id of an alias scope must be a StringAttr or a DistrinctAttr"
    );
    Ok(())
}

fn verify_features(it: &Instance) -> Refusal {
    for feature in it.param("features").and_then(Attr::as_array).unwrap_or_default().iter().filter_map(Attr::as_bytes) {
        require!(!feature.is_empty(), "target features can not be null or empty");
        require!(matches!(feature, [b'+' | b'-', ..]), "target features must start with '+' or '-'");
        require!(!feature.contains(&b','), "target features can not contain ','");
    }
    Ok(())
}

fn verify_flag(it: &Instance) -> Refusal {
    let (Some(key), Some(value)) = (it.param("key"), it.param("value")) else { return Ok(()) };
    let is_entry = |entry: &Attr| entry.instance_of("llvm.cgprofile_entry").is_some();
    match key.as_str() {
        Some("CG Profile") => require!(
            value.as_array().is_some_and(|entries| entries.iter().all(is_entry)),
            "'CG Profile' key expects an array of '#llvm.cgprofile_entry'"
        ),
        Some("ProfileSummary") => require!(
            value.instance_of("llvm.profile_summary").is_some(),
            "'ProfileSummary' key expects a '#llvm.profile_summary' attribute"
        ),
        _ => require!(
            matches!(value.kind(), AttrKind::Int(..) | AttrKind::WideInt(..) | AttrKind::String(..)),
            "only integer and string values are currently supported for unknown key '{key}'"
        ),
    }
    Ok(())
}

/// Of a data layout, only the letter that starts each part is checked.
fn verify_on_op(op: Op<'_>, NamedAttr { name, value }: &NamedAttr) -> Verdict {
    const INVALID: &str = "invalid data layout descriptor";
    if *name != "llvm.data_layout" {
        return Ok(());
    }
    let Some(layout) = value.as_bytes() else { bail!(op, "expected '{name}' to be a string attributes") };
    for part in layout.split(|&byte| byte == b'-').filter(|_| !layout.is_empty()) {
        let Some(letter) = part.first() else { bail!(op, "{INVALID}: empty specification is not allowed") };
        ensure!(op, b"aAeEfFGimnpPsSv".contains(letter), "{INVALID}: unknown specifier '{}'", char::from(*letter));
    }
    Ok(())
}

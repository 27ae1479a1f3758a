//! The `dlti` dialect: data layouts and descriptions of targets.

use rilm_ir::{Attr, AttrKind, Focus, Instance, NamedAttr, Op, Result, Type, TypeKind, Verdict, ensure_plain};
use rilm_syntax::{AttrPrinter, Delimiter, Hooks, Parser, Print, TokenKind};
use rustc_hash::FxHashSet;

use crate::llvm::types::{members, mnemonic};
use crate::shared::{Refusal, require};

const ENTRY: &str = "dlti.dl_entry";
const LAYOUT: &str = "dlti.dl_spec";

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.attr("dl_entry").syntax(parse_entry, |p, it| p.delimited("<", &it.params, ">", AttrPrinter::attr));
    for name in ["dl_spec", "map"] {
        hooks.attr(name).syntax(|p| parse_entries(p, true), print_entries).verify(verify_keys);
    }
    hooks.attr("target_device_spec").syntax(parse_target, print_entries).verify(verify_device);
    hooks.attr("target_system_spec").syntax(parse_target, print_entries).verify(verify_system);
    hooks.checks.op_attr = Some(verify_on_op);
}

fn optional_key(p: &mut Parser<'_>, allows_types: bool) -> Result<Option<Attr>> {
    if allows_types && p.at_type() {
        Ok(Some(Attr::of_type(p.ty()?)))
    } else {
        Ok(p.optional_string().map(Attr::string))
    }
}

/// `<key, value>`.
fn parse_entry(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    p.enclosed("", |p| {
        let key = optional_key(p, true)?.ok_or_else(|| p.error("expected a type or a quoted string"))?;
        p.expect(TokenKind::Comma)?;
        Ok(vec![key, p.attr()?])
    })
}

/// `<key = value, ...>`, where an entry may also be written as an attribute.
fn parse_entries(p: &mut Parser<'_>, allows_types: bool) -> Result<Vec<Attr>> {
    let entries = p.list(Delimiter::Angle, |p| match optional_key(p, allows_types)? {
        Some(key) => p.expect(TokenKind::Equal).and_then(|()| Ok(p.registry.make_attr(ENTRY, vec![key, p.attr()?]))),
        None => p.attr_of_class("", None, |attr| attr.instance_of(ENTRY).is_some()),
    })?;
    Ok(vec![Attr::array(entries)])
}

fn parse_target(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    if p.at(TokenKind::Less) && p.peek().kind == TokenKind::Greater {
        return Err(p.error("no DLTI entries provided"));
    }
    parse_entries(p, false)
}

/// Each entry, its key and its value.
fn entries(it: &Instance) -> impl Iterator<Item = (&Attr, &Attr, &Attr)> {
    let entries = it.params.first().and_then(Attr::as_array).unwrap_or_default();
    entries.iter().filter_map(|entry| match entry.instance()?.params.as_slice() {
        [key, value] => Some((entry, key, value)),
        _ => None,
    })
}

fn print_entries(p: &mut AttrPrinter, it: &Instance) {
    p.delimited("<", entries(it), ">", |p, (_, key, value)| p.separated(" = ", [key, value], AttrPrinter::attr));
}

fn verify_keys(it: &Instance) -> Refusal {
    let mut seen = FxHashSet::default();
    for (_, key, _) in entries(it) {
        require!(key.as_bytes() != Some(b""), "empty string as DLTI key is not allowed");
        require!(seen.insert(key), "repeated DLTI key: {key}");
    }
    Ok(())
}

fn verify_device(it: &Instance) -> Refusal {
    require!(entries(it).all(|(_, key, _)| key.as_type().is_none()), "type as DLTI key is not allowed");
    verify_keys(it)
}

fn verify_system(it: &Instance) -> Refusal {
    let mut seen = FxHashSet::default();
    for (_, key, value) in entries(it) {
        require!(key.as_type().is_none(), "non-string key of DLTI system spec");
        require!(
            value.instance_of("dlti.target_device_spec").is_some(),
            "value associated with key {key} is not a DLTI device spec"
        );
        require!(seen.insert(key), "repeated device ID in dlti.target_system_spec: {key}");
    }
    Ok(())
}

fn verify_on_op(op: Op<'_>, NamedAttr { name, value }: &NamedAttr) -> Verdict {
    let is_known = [LAYOUT, "dlti.target_system_spec", "dlti.map"].contains(name);
    ensure_plain!(op => Focus::Attr(name), is_known, "attribute '{name}' not supported by dialect");
    ensure_plain!(op => Focus::Attr(name), value.instance_of(name).is_some(), "'{name}' is expected to be a #{name} attribute");
    let Some(layout) = layout_of(op).filter(|_| *name == LAYOUT) else { return Ok(()) };
    let verify_entry = |(entry, key, value): (&Attr, &Attr, &Attr)| match key.as_type() {
        Some(ty) => verify_type_entry(entry, ty, value),
        None => verify_named_entry(key.as_str().unwrap_or_default(), value),
    };
    entries(layout)
        .try_for_each(verify_entry)
        .map_err(|message| op.plain_error(message).with_focus(Focus::Attr(name)))?;
    verify_nesting(op, layout)
}

/// The layout of an op that is the scope of one.
fn layout_of(op: Op<'_>) -> Option<&Instance> {
    op.attr(LAYOUT).filter(|_| op.is("builtin.module") || op.implements("DataLayoutOpInterface"))?.instance_of(LAYOUT)
}

/// A name has the same value in all the layouts around an op.
fn verify_nesting(op: Op<'_>, layout: &Instance) -> Verdict {
    let outer: Vec<_> = op.ancestors().filter_map(|outer| Some((outer, layout_of(outer)?))).collect();
    let conflicts = |(_, key, value): (&Attr, &Attr, &Attr)| {
        let mut others = outer.iter().flat_map(|(_, layout)| entries(layout));
        key.as_type().is_none() && others.any(|(_, other_key, other)| other_key == key && other != value)
    };
    if !entries(layout).any(conflicts) {
        return Ok(());
    }
    let error = op.plain_error("data layout does not combine with layouts of enclosing ops");
    Err(outer.iter().fold(error, |error, (outer, _)| error.with_note(outer.span(), "enclosing op with data layout")))
}

fn verify_named_entry(name: &str, value: &Attr) -> Refusal {
    match name.strip_prefix("dlti.") {
        Some("endianness") => require!(
            matches!(value.as_str(), Some("big" | "little")),
            "'{name}' data layout entry is expected to be either 'big' or 'little'"
        ),
        Some("default_memory_space" | "alloca_memory_space" | "program_memory_space" | "global_memory_space")
        | Some("mangling_mode" | "stack_alignment" | "function_pointer_alignment" | "legal_int_widths")
        | None => {}
        Some(_) => return Err(format!("unknown data layout entry name: {name}")),
    }
    Ok(())
}

fn verify_type_entry(entry: &Attr, ty: Type, value: &Attr) -> Refusal {
    const UNDERALIGNED: &str = "preferred alignment is expected to be at least as large as ABI alignment";
    let dense = value.as_dense().filter(|dense| dense.ty().element().is_int_or_index());
    let is_wide = dense.is_some_and(|dense| dense.ty().element() == Type::i64());
    // No entry has more than four numbers.
    let numbers: Vec<_> = dense.into_iter().flat_map(|dense| dense.ints().take(5)).map(|it| it as u64).collect();
    let expected = format!("expected layout attribute for '{ty}' to be");
    match mnemonic(ty) {
        "ptr" => {
            require!(
                matches!(numbers.len(), 3 | 4),
                "{expected} a dense integer elements attribute with 3 or 4 elements"
            );
            require!(is_wide, "expected i64 parameters for '{ty}'");
            require!(numbers[1] <= numbers[2], "{UNDERALIGNED}");
        }
        "struct" => {
            require!(
                matches!(numbers.len(), 1 | 2),
                "{expected} a dense integer elements attribute of 1 or 2 elements"
            );
            require!(is_wide, "expected i64 entries for '{ty}'");
            require!(members(ty).is_some_and(|it| it.is_empty()), "unexpected layout attribute for struct '{ty}'");
            require!(numbers.is_sorted(), "{UNDERALIGNED}");
        }
        _ if ty.is_index() => {
            require!(
                matches!(value.kind(), AttrKind::Int(..) | AttrKind::WideInt(..)),
                "expected integer attribute in the data layout entry for '{ty}'"
            );
        }
        _ if ty.is_int_or_float() => {
            require!(is_wide, "expected a dense i64 elements attribute in the data layout entry {entry}");
            require!(matches!(numbers.len(), 1 | 2), "expected 1 or 2 elements in the data layout entry {entry}");
            require!(
                numbers.is_sorted(),
                "preferred alignment is expected to be greater than or equal to the abi alignment in data layout entry {entry}"
            );
        }
        _ if ty.instance_of("ptr.ptr").is_some() => {
            require!(value.instance_of("ptr.spec").is_some(), "{expected} a #ptr.spec attribute");
        }
        _ => match ty.kind() {
            TypeKind::Dialect(it) => require!(
                it.def.implements("DataLayoutTypeInterface"),
                "data layout specified for a type that does not support it"
            ),
            TypeKind::Opaque { .. } => {}
            _ => return Err("unexpected data layout for a built-in type".to_owned()),
        },
    }
    Ok(())
}

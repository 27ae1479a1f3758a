//! The syntax of the clauses that bind no arguments.

use itertools::Itertools;
use rilm_ir::{Attr, Result};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, Parser, Print, Printer, TokenKind};

use crate::shared::enum_case;
use crate::shared::query::items;
use crate::shared::syntax::{parse_symbol_ref, parse_typed, print_typed, slot_case};

/// The bits of a synchronization hint, from the lowest.
const HINTS: [&str; 4] = ["uncontended", "contended", "nonspeculative", "speculative"];

/// The words of `map_clauses` in the order in which they are printed, each with its flags.
const MAP_WORDS: [(&str, &str); 21] = [
    ("always", "always"),
    ("implicit", "implicit"),
    ("ompx_hold", "ompx_hold"),
    ("close", "close"),
    ("present", "present"),
    ("tofrom", "to|from"),
    ("from", "from"),
    ("to", "to"),
    ("delete", "del"),
    ("return_param", "return_param"),
    ("storage", "storage"),
    ("private", "priv"),
    ("literal", "literal"),
    ("attach", "attach"),
    ("attach_always", "attach_always"),
    ("attach_none", "attach_none"),
    ("attach_auto", "attach_auto"),
    ("ref_ptr", "ref_ptr"),
    ("ref_ptee", "ref_ptee"),
    ("ref_ptr_ptee", "ref_ptr_ptee"),
    ("is_device_ptr", "is_device_ptr"),
];

pub(super) fn register(hooks: &mut Hooks) {
    let case = Directive::new(|p, slots| parse_case(p, slots, 0), |p, parts| print_case(p, parts, 0, ""));
    hooks.directive("CaptureType", case);
    hooks.directive("ClauseAttr", case);
    hooks.directive("AlignedClause", Directive::new(parse_aligned, print_aligned));
    hooks.directive("AllocateAndAllocator", Directive::new(parse_allocate, print_allocate));
    hooks.directive("Copyprivate", Directive::new(parse_copyprivate, print_copyprivate));
    hooks.directive("DependVarList", Directive::new(parse_depend, print_depend));
    hooks.directive(
        "GrainsizeClause",
        Directive::new(|p, slots| parse_granularity(p, slots, "grainsize"), print_granularity),
    );
    hooks.directive("LinearClause", Directive::new(parse_linear, print_linear));
    hooks.directive("MapClause", Directive::new(parse_map, print_map));
    hooks.directive("MembersIndex", Directive::new(parse_members, print_members));
    hooks.directive(
        "NumTasksClause",
        Directive::new(|p, slots| parse_granularity(p, slots, "num_tasks"), print_granularity),
    );
    hooks.directive("OrderClause", Directive::new(parse_order, print_order));
    hooks.directive("ScheduleClause", Directive::new(parse_schedule, print_schedule));
    hooks.directive("SynchronizationHint", Directive::new(parse_hint, print_hint));
}

/// A case of the enum that the slot holds.
pub(super) fn parse_case(p: &mut Parser<'_>, slots: &mut Slots<'_>, slot: usize) -> Result {
    let (start, keyword) = (p.span(), p.keyword()?);
    let case = slot_case(p, slots, slot, keyword);
    slots.set_attr(slot, case.ok_or_else(|| p.error_at(start, format!("invalid clause value: '{keyword}'")))?);
    Ok(())
}

/// The case in the slot and `after`, if there is one.
fn print_case(p: &mut Printer<'_>, parts: Parts<'_>, slot: usize, after: &str) {
    if let Some(keyword) = parts.attr(slot).and_then(Attr::enum_keyword) {
        write!(p, "{keyword}{after}");
    }
}

fn parse_aligned(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let alignments = p.list(Delimiter::None, |p| {
        parse_typed(p, slots, 0)?;
        p.expect(TokenKind::Arrow).and_then(|()| p.attr())
    })?;
    slots.set_attr(2, Attr::array(alignments));
    Ok(())
}

fn print_aligned(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(parts.values(0).iter().zip(items(parts.attr(2))), |p, (value, alignment)| {
        print_typed(p, value);
        write!(p, " -> {alignment}");
    });
}

/// `%allocator : type -> %variable : type, ...`.
fn parse_allocate(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    p.each_in_list(Delimiter::None, "", |p| {
        parse_typed(p, slots, 2)?;
        p.expect(TokenKind::Arrow)?;
        parse_typed(p, slots, 0)
    })
}

fn print_allocate(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(parts.values(2).iter().zip(parts.values(0).iter()), |p, (allocator, variable)| {
        p.separated(" -> ", [allocator, variable], print_typed);
    });
}

fn parse_copyprivate(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let functions = p.list(Delimiter::None, |p| {
        slots.add_operands(0, [p.operand()?]);
        p.expect(TokenKind::Arrow)?;
        let function = parse_symbol_ref(p)?;
        slots.add_types(1, [p.colon_type()?]);
        Ok(function)
    })?;
    slots.set_attr(2, Attr::array(functions));
    Ok(())
}

fn print_copyprivate(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(parts.values(0).iter().zip(items(parts.attr(2))), |p, (value, function)| {
        p.value(value);
        write!(p, " -> {function} : ");
        p.ty(value.ty());
    });
}

fn parse_depend(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let kinds = p.list(Delimiter::None, |p| {
        let (start, keyword) = (p.span(), p.keyword()?);
        p.expect(TokenKind::Arrow)?;
        parse_typed(p, slots, 0)?;
        enum_case(p.registry, "omp.clause_task_depend", keyword)
            .ok_or_else(|| p.error_at(start, format!("invalid clause value: '{keyword}'")))
    })?;
    slots.set_attr(2, Attr::array(kinds));
    Ok(())
}

fn print_depend(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(parts.values(0).iter().zip(items(parts.attr(2))), |p, (value, kind)| {
        write!(p, "{} -> ", kind.enum_keyword().unwrap_or_default());
        print_typed(p, value);
    });
}

/// Any `strict,` and `%value : type`.
fn parse_granularity(p: &mut Parser<'_>, slots: &mut Slots<'_>, clause: &str) -> Result {
    if let Some(keyword) = p.optional_keyword() {
        let case = slot_case(p, slots, 0, keyword);
        slots.set_attr(0, case.ok_or_else(|| p.error(format!("invalid {clause} modifier : '{keyword}'")))?);
        p.expect(TokenKind::Comma)?;
    }
    parse_typed(p, slots, 1)
}

fn print_granularity(p: &mut Printer<'_>, parts: Parts<'_>) {
    print_case(p, parts, 0, ", ");
    p.values(parts.values(1));
    p.delimited(": ", parts.types(1), "", |p, ty| p.ty(ty));
}

/// `%variable = %step : type, ...`.
fn parse_linear(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    p.each_in_list(Delimiter::None, "", |p| {
        slots.add_operands(0, [p.operand()?]);
        p.expect(TokenKind::Equal)?;
        slots.add_operands(2, [p.operand()?]);
        p.colon_type().map(|ty| slots.add_types(1, [ty]))
    })
}

fn print_linear(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(parts.values(0).iter().enumerate(), |p, (index, variable)| {
        p.separated(" = ", std::iter::once(variable).chain(parts.values(2).get(index)), Printer::value);
        p.str(" : ");
        p.ty(variable.ty());
    });
}

/// As in MLIR, a word that names no flag is read and has no effect.
fn parse_map(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let words = p.list(Delimiter::None, |p| p.keyword())?;
    let flags = MAP_WORDS.iter().filter(|(word, _)| words.contains(word)).map(|(_, flags)| flags).join("|");
    slots.set_attr(0, slot_case(p, slots, 0, if flags.is_empty() { "none" } else { &flags }));
    Ok(())
}

/// The words of an `omp.map.info`'s `map_clauses`.
pub(super) fn map_words(op: rilm_ir::Op<'_>) -> Vec<&'static str> {
    let cases = op.def().spec.attribute("map_type").and_then(|spec| spec.enumeration());
    let (Some(cases), Some(mut rest)) = (cases, op.attr("map_type").and_then(Attr::enum_value)) else {
        return Vec::new();
    };
    let mut take = |flags| cases.value_of(flags).filter(|&bits| rest & bits == bits).map(|bits| rest &= !bits);
    MAP_WORDS.into_iter().filter_map(|(word, flags)| take(flags).map(|()| word)).collect()
}

fn print_map(p: &mut Printer<'_>, parts: Parts<'_>) {
    let words = map_words(parts.op).join(", ");
    p.str(if words.is_empty() { "none" } else { &words });
}

fn parse_members(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let path = |p: &mut Parser<'_>| p.list(Delimiter::Square, |p| p.integer().map(Attr::i64)).map(Attr::array);
    slots.set_attr(0, Attr::array(p.list(Delimiter::None, path)?));
    Ok(())
}

fn print_members(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(items(parts.attr(0)), |p, path| p.int_list(&path.to_ints().unwrap_or_default()));
}

/// `kind` or `modifier:kind`.
fn parse_order(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if p.at(TokenKind::Word) && slot_case(p, slots, 1, p.token().text()).is_some() {
        parse_case(p, slots, 1)?;
        p.expect(TokenKind::Colon)?;
    }
    parse_case(p, slots, 0)
}

fn print_order(p: &mut Printer<'_>, parts: Parts<'_>) {
    print_case(p, parts, 1, ":");
    print_case(p, parts, 0, "");
}

/// `kind`, any `= %chunk : type`, and any `, modifier` and `, simd`.
fn parse_schedule(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let name = slots.name_span();
    let kind = p.keyword()?;
    slots.set_attr(0, slot_case(p, slots, 0, kind).ok_or_else(|| p.error_at(name, " expected schedule kind"))?);
    if matches!(kind, "static" | "dynamic" | "guided") && p.eat(TokenKind::Equal) {
        parse_typed(p, slots, 3)?;
    }
    let mut modifiers = Vec::new();
    while p.eat(TokenKind::Comma) {
        modifiers.push(p.keyword()?);
    }
    let unknown = modifiers.iter().find(|modifier| slot_case(p, slots, 1, modifier).is_none());
    let (modifier, is_simd) = match (&modifiers[..], unknown) {
        ([_, _, _, ..], _) => return Err(p.error_at(name, " unexpected modifier(s)")),
        (_, Some(unknown)) => return Err(p.error_at(name, format!(" unknown modifier type: {unknown}"))),
        ([], _) => return Ok(()),
        (["simd"], _) => ("none", true),
        (&[modifier], _) => (modifier, false),
        (&[modifier, "simd"], _) if modifier != "simd" => (modifier, true),
        _ => return Err(p.error_at(name, " incorrect modifier order")),
    };
    slots.set_attr(1, slot_case(p, slots, 1, modifier));
    slots.set_attr(2, is_simd.then(Attr::unit));
    Ok(())
}

fn print_schedule(p: &mut Printer<'_>, parts: Parts<'_>) {
    print_case(p, parts, 0, if parts.values(3).is_empty() { "" } else { " = " });
    p.list(parts.values(3).iter(), print_typed);
    for modifier in parts.attr(1).and_then(Attr::enum_keyword).into_iter().chain(parts.attr(2).map(|_| "simd")) {
        write!(p, ", {modifier}");
    }
}

fn parse_hint(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let mut bits = 0;
    if !p.eat_keyword("none") {
        p.each_in_list(Delimiter::None, "", |p| {
            let word = p.keyword()?;
            let bit = HINTS.iter().position(|&hint| hint == word);
            bits |= 1 << bit.ok_or_else(|| p.error(format!("{word} is not a valid hint")))?;
            Ok(())
        })?;
    }
    slots.set_attr(0, Attr::i64(bits));
    Ok(())
}

fn print_hint(p: &mut Printer<'_>, parts: Parts<'_>) {
    let bits = parts.attr(0).and_then(Attr::as_int).unwrap_or(0);
    let words = HINTS.iter().enumerate().filter(|&(bit, _)| bits >> bit & 1 == 1).map(|(_, hint)| hint).join(", ");
    p.str(if words.is_empty() { "none" } else { &words });
}

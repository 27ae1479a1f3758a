//! The syntax of clauses, most of which can be given for particular device types.

use rilm_ir::{Attr, Result};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, Parser, Print, Printer, RegionStyle, TokenKind};

use super::{ANY_DEVICE, devices};
use crate::shared::enum_case;
use crate::shared::query::items;
use crate::shared::syntax::{parenthesized, parse_typed, parse_typed_list, print_typed, slot_case};

const GANG_ARGUMENTS: [(&str, &str); 3] = [("num", "Num"), ("dim", "Dim"), ("static", "Static")];

pub(super) fn register(hooks: &mut Hooks) {
    hooks.directive("CombinedConstructsLoop", Directive::new(parse_combined, print_combined));
    hooks.directive("DeviceTypeOperands", Directive::new(parse_operands, print_operands));
    hooks.directive(
        "DeviceTypeOperandsWithKeywordOnly",
        Directive::new(parse_optional_operands, print_optional_operands),
    );
    hooks.directive("DeviceTypeOperandsWithSegment", Directive::new(parse_groups, print_groups));
    hooks.directive("GangClause", Directive::new(parse_gang, print_gang));
    hooks.directive("LoopControl", Directive::new(parse_control, print_control));
    hooks.directive("NumGangs", Directive::new(parse_groups, print_groups));
    hooks.directive("OperandWithKeywordOnly", Directive::new(parse_flag_or_operands, print_flag_or_operands));
    hooks.directive("OperandsWithKeywordOnly", Directive::new(parse_flag_or_operands, print_flag_or_operands));
    hooks.directive("WaitClause", Directive::new(parse_wait, print_wait));
}

fn any_device(p: &Parser<'_>) -> Attr {
    enum_case(p.registry, "acc.device_type", ANY_DEVICE).unwrap_or_else(Attr::unit)
}

/// Any `[#acc.device_type<...>]`.
pub(super) fn parse_device(p: &mut Parser<'_>) -> Result<Attr> {
    if !p.eat(TokenKind::LSquare) {
        return Ok(any_device(p));
    }
    let device = p.attr()?;
    p.expect(TokenKind::RSquare).map(|()| device)
}

pub(super) fn print_device(p: &mut Printer<'_>, device: Option<&Attr>) {
    if let Some(device) = device.filter(|device| device.enum_keyword() != Some(ANY_DEVICE)) {
        p.delimited(" [", [device], "]", |p, device| p.attr(device));
    }
}

/// A clause that is its keyword alone, or `([devices], items)` with either part left out. `slot` takes the devices
/// for which it has no items. `read` is not called for a bare keyword.
pub(super) fn parse_clause<'s>(
    p: &mut Parser<'s>,
    slots: &mut Slots<'_>,
    slot: usize,
    read: impl FnOnce(&mut Parser<'s>, &mut Slots<'_>) -> Result,
) -> Result {
    if !p.at(TokenKind::LParen) {
        slots.set_attr(slot, Attr::array([any_device(p)]));
        return Ok(());
    }
    parenthesized(p, |p| {
        let bare = p.list(Delimiter::OptionalSquare, |p| p.attr())?;
        let has_items = bare.is_empty() || p.eat(TokenKind::Comma);
        slots.set_attr(slot, Attr::array(bare));
        if has_items { read(p, slots) } else { Ok(()) }
    })
}

/// What [`parse_clause`] reads.
pub(super) fn print_clause<'a>(
    p: &mut Printer<'a>,
    bare: Option<&Attr>,
    has_items: bool,
    print: impl FnOnce(&mut Printer<'a>),
) {
    if !has_items && devices(bare).eq([ANY_DEVICE]) {
        return;
    }
    p.str("(");
    if !items(bare).is_empty() {
        p.delimited("[", items(bare), if has_items { "], " } else { "]" }, |p, device| p.attr(device));
    }
    print(p);
    p.str(")");
}

/// `%value : type [device], ...`, into slots 0 to 2.
fn parse_operands(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let devices = p.list(Delimiter::None, |p| parse_typed(p, slots, 0).and_then(|()| parse_device(p)))?;
    slots.set_attr(2, Attr::array(devices));
    Ok(())
}

fn print_operands(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(parts.values(0).iter().enumerate(), |p, (index, value)| {
        print_typed(p, value);
        print_device(p, items(parts.attr(2)).get(index));
    });
}

fn parse_optional_operands(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    parse_clause(p, slots, 3, |p, slots| {
        // MLIR does not keep the devices that stand before operands.
        slots.set_attr(3, None);
        parse_operands(p, slots)
    })
}

fn print_optional_operands(p: &mut Printer<'_>, parts: Parts<'_>) {
    print_clause(p, parts.attr(3), !parts.values(0).is_empty(), |p| print_operands(p, parts));
}

/// `{operands} [device], ...`. The devices go to slot `devices`, and the sizes of the groups to the next. `before`
/// reads what precedes an operand, given its position in its group.
fn parse_groups_with<'s>(
    p: &mut Parser<'s>,
    slots: &mut Slots<'_>,
    devices: usize,
    mut before: impl FnMut(&mut Parser<'s>, usize) -> Result,
) -> Result {
    let groups = p.list(Delimiter::None, |p| {
        p.expect(TokenKind::LBrace)?;
        let mut size = 0;
        p.each_in_list(Delimiter::None, "", |p| {
            before(p, size)?;
            size += 1;
            parse_typed(p, slots, 0)
        })?;
        p.expect(TokenKind::RBrace)?;
        Ok((size as i64, parse_device(p)?))
    })?;
    let (sizes, listed): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
    slots.set_attr(devices, Attr::array(listed));
    slots.set_attr(devices + 1, Attr::i32_array(sizes));
    Ok(())
}

/// What [`parse_groups_with`] reads. `before` is given the operand's group, and its positions in that and among all.
fn print_groups_with<'a>(
    p: &mut Printer<'a>,
    parts: Parts<'_>,
    devices: usize,
    before: impl Fn(&mut Printer<'a>, (usize, usize, usize)),
) {
    let sizes = parts.attr(devices + 1).and_then(Attr::as_dense_array).unwrap_or_default();
    let mut values = parts.values(0).iter().enumerate();
    p.list(sizes.iter().enumerate(), |p, (group, &size)| {
        p.delimited("{", values.by_ref().take(size as usize).enumerate(), "}", |p, (position, (index, value))| {
            before(p, (group, position, index));
            print_typed(p, value);
        });
        print_device(p, items(parts.attr(devices)).get(group));
    });
}

fn parse_groups(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    parse_groups_with(p, slots, 2, |_, _| Ok(()))
}

fn print_groups(p: &mut Printer<'_>, parts: Parts<'_>) {
    print_groups_with(p, parts, 2, |_, _| {});
}

fn parse_wait(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    parse_clause(p, slots, 5, |p, slots| {
        let mut has_device_number = Vec::new();
        parse_groups_with(p, slots, 2, |p, position| {
            let is_number = position == 0 && p.eat_keyword("devnum");
            has_device_number.extend((position == 0).then(|| Attr::bool(is_number)));
            if is_number { p.expect(TokenKind::Colon) } else { Ok(()) }
        })?;
        slots.set_attr(4, Attr::array(has_device_number));
        Ok(())
    })
}

fn print_wait(p: &mut Printer<'_>, parts: Parts<'_>) {
    let has_device_number = |group: usize| items(parts.attr(4)).get(group).and_then(Attr::as_bool) == Some(true);
    print_clause(p, parts.attr(5), !parts.values(0).is_empty(), |p| {
        print_groups_with(p, parts, 2, |p, (group, position, _)| {
            p.str(if position == 0 && has_device_number(group) { "devnum: " } else { "" });
        });
    });
}

fn parse_gang(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    parse_clause(p, slots, 5, |p, slots| {
        let mut kinds = Vec::new();
        parse_groups_with(p, slots, 3, |p, position| {
            let Some((_, case)) = GANG_ARGUMENTS.into_iter().find(|(keyword, _)| p.eat_keyword(keyword)) else {
                return Err(p.error(match position {
                    0 => "expect at least one of num, dim or static values",
                    _ => "new value expected after comma",
                }));
            };
            kinds.extend(enum_case(p.registry, "acc.gang_arg_type", case));
            p.expect(TokenKind::Equal)
        })?;
        slots.set_attr(2, Attr::array(kinds));
        Ok(())
    })
}

fn print_gang(p: &mut Printer<'_>, parts: Parts<'_>) {
    print_clause(p, parts.attr(5), !parts.values(0).is_empty(), |p| {
        print_groups_with(p, parts, 3, |p, (.., index)| {
            let case = items(parts.attr(2)).get(index).and_then(Attr::enum_keyword);
            write!(p, "{}=", case.unwrap_or_default().to_lowercase());
        });
    });
}

fn parse_flag_or_operands(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if p.at(TokenKind::LParen) {
        return parenthesized(p, |p| parse_typed_list(p, slots, 0));
    }
    slots.set_attr(2, Attr::unit());
    Ok(())
}

fn print_flag_or_operands(p: &mut Printer<'_>, parts: Parts<'_>) {
    if !parts.values(0).is_empty() {
        p.delimited("(", [parts.values(0)], ")", Printer::values_with_types);
    }
}

fn parse_combined(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let construct = p.optional_keyword_of(&["kernels", "parallel", "serial"]);
    let construct = construct.ok_or_else(|| p.error("expected compute construct name"))?;
    slots.set_attr(0, slot_case(p, slots, 0, &format!("{construct}_loop")));
    Ok(())
}

fn print_combined(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.str(parts.attr(0).and_then(Attr::enum_keyword).unwrap_or_default().trim_end_matches("_loop"));
}

/// Any `control(%i : type) = (bounds) to (bounds) step (steps)`, and the body.
fn parse_control(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let mut counters = Vec::new();
    if p.eat_keyword("control") {
        counters = parenthesized(p, |p| p.argument_list(Delimiter::None, true, false))?;
        for (slot, keyword) in [(1, None), (3, Some("to")), (5, Some("step"))] {
            match keyword {
                Some(keyword) => p.expect_keyword(keyword)?,
                None => p.expect(TokenKind::Equal)?,
            }
            parenthesized(p, |p| {
                slots.add_operands(slot, p.operand_list_of(counters.len(), Delimiter::None)?);
                p.colon_type_list().map(|types| slots.add_types(slot + 1, types))
            })?;
        }
    }
    let body = slots.region(p, 0);
    p.region_into(body, &counters)
}

fn print_control(p: &mut Printer<'_>, parts: Parts<'_>) {
    let counters = parts.region(0).args();
    if !counters.is_empty() {
        p.delimited("control(", counters.iter(), ") ", print_typed);
        for (slot, open) in [(1, "= ("), (3, "to ("), (5, " step (")] {
            p.delimited(open, [parts.values(slot)], ") ", Printer::values_with_types);
        }
    }
    p.region(parts.region(0), RegionStyle::WITHOUT_ARGUMENTS);
}

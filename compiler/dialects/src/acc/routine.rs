//! `acc.routine`.

use itertools::Itertools;
use rilm_ir::{Attr, Op, Result, Verdict, ensure_plain};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, Parser, Print, Printer, TokenKind};

use super::syntax::{parse_clause, parse_device, print_clause, print_device};
use super::{ANY_DEVICE, devices};
use crate::shared::query::items;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("routine").verify(verify);
    hooks.directive("BindName", Directive::new(parse_bindings, print_bindings));
    hooks.directive("RoutineGangClause", Directive::new(parse_gang, print_gang));
    hooks.directive(
        "DeviceTypeArrayAttr",
        Directive::new(
            |p, slots| parse_clause(p, slots, 0, |_, _| Ok(())),
            |p, parts| print_clause(p, parts.attr(0), false, |_| {}),
        ),
    );
}

/// Stores values and their devices in two slots.
fn set_pairs(slots: &mut Slots<'_>, (values, devices): (usize, usize), pairs: Vec<(Attr, Attr)>) {
    let (listed, targets): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    slots.set_attr(values, Attr::array(listed));
    slots.set_attr(devices, Attr::array(targets));
}

fn pairs<'m>(parts: Parts<'m>, (values, devices): (usize, usize)) -> impl Iterator<Item = (&'m Attr, &'m Attr)> {
    items(parts.attr(values)).iter().zip(items(parts.attr(devices)))
}

fn print_pair(p: &mut Printer<'_>, (value, device): (&Attr, &Attr)) {
    p.attr(value);
    print_device(p, Some(device));
}

/// `@symbol [device], "name" [device], ...`.
fn parse_bindings(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let is_name = |name: &Attr| name.as_symbol_path().is_some() || name.as_bytes().is_some();
    let bindings = p.list(Delimiter::None, |p| Ok((p.attr_of_class("", None, is_name)?, parse_device(p)?)))?;
    let (strings, symbols) = bindings.into_iter().partition(|(name, _)| name.as_bytes().is_some());
    set_pairs(slots, (0, 2), symbols);
    set_pairs(slots, (1, 3), strings);
    Ok(())
}

fn print_bindings(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.list(pairs(parts, (0, 2)).chain(pairs(parts, (1, 3))), print_pair);
}

fn parse_gang(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    parse_clause(p, slots, 0, |p, slots| {
        let dims = p.list(Delimiter::None, |p| {
            p.expect_keyword("dim")?;
            p.expect(TokenKind::Colon)?;
            Ok((p.attr()?, parse_device(p)?))
        })?;
        set_pairs(slots, (1, 2), dims);
        Ok(())
    })
}

fn print_gang(p: &mut Printer<'_>, parts: Parts<'_>) {
    print_clause(p, parts.attr(0), !items(parts.attr(1)).is_empty(), |p| {
        p.list(pairs(parts, (1, 2)), |p, pair| {
            p.str("dim: ");
            print_pair(p, pair);
        });
    });
}

fn verify(op: Op<'_>) -> Verdict {
    const LEVELS: [&str; 5] = ["gang", "gangDimDeviceType", "worker", "vector", "seq"];
    const EXCLUSIVE: &str = "only one of `gang`, `worker`, `vector`, `seq` can be present at the same time";
    let levels = |device: &str| {
        let [gang, dim, others @ ..] = LEVELS.map(|level| devices(op.attr(level)).any(|it| it == device));
        usize::from(gang || dim) + others.into_iter().filter(|&is_given| is_given).count()
    };
    let shared = levels(ANY_DEVICE);
    ensure_plain!(op, shared <= 1, "{EXCLUSIVE}");
    for device in
        LEVELS.into_iter().flat_map(|level| devices(op.attr(level))).unique().filter(|&device| device != ANY_DEVICE)
    {
        ensure_plain!(op, shared + levels(device) <= 1, "{EXCLUSIVE} for device_type `{device}`");
    }
    Ok(())
}

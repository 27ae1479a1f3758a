//! Canonical loops, the handles that name them, and the transformations that take those.

use rilm_ir::{Op, Region, Result, Type, Value, Verdict, ensure};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, RegionStyle, TokenKind};
use rustc_hash::FxHashMap;

use crate::shared::syntax::{parenthesized, print_typed};

const LOOP: &str = "omp.canonical_loop";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.directive("LoopTransformClis", Directive::new(parse_handles, print_handles));
    hooks.op("canonical_loop").syntax(parse_loop, print_loop).verify(verify_loop).argument_names(|region, name| {
        if let Some((op, counter)) = region.parent_op().zip(region.args().first()) {
            name(counter, &format!("iv{}", position(op)));
        }
    });
    hooks.op("new_cli").verify(verify_handle).result_names(|op, name| name(op.result(0), &handle_name(op.result(0))));
    hooks.op("tile").verify(verify_tile);
    hooks.op("unroll_heuristic").syntax(parse_unroll, print_unroll);
}

fn handle_type(p: &Parser<'_>) -> Type {
    p.registry.make_type("omp.cli", Vec::new())
}

/// Any `(%generated)`, and `<- (%applied)`.
fn parse_handles(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if !p.eat(TokenKind::Less) {
        slots.add_operands(0, p.operand_list(Delimiter::Paren)?);
        p.expect(TokenKind::Less)?;
    }
    p.expect(TokenKind::Minus)?;
    p.operand_list(Delimiter::Paren).map(|applied| slots.add_operands(1, applied))
}

fn print_handles(p: &mut Printer<'_>, parts: Parts<'_>) {
    for (slot, open) in ["(", " <- ("].into_iter().enumerate().filter(|&(slot, _)| !parts.values(slot).is_empty()) {
        p.delimited(open, parts.values(slot).iter(), ")", Printer::value);
    }
}

fn parse_loop(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let handle = p.at(TokenKind::LParen).then(|| parenthesized(p, |p| p.operand())).transpose()?;
    let counter = p.argument(true, false)?;
    p.expect_keyword("in")?;
    p.expect_keyword("range")?;
    state.operand(parenthesized(p, |p| p.operand())?, counter.ty);
    state.operands_of(handle.as_slice(), handle_type(p));
    p.region(state, &[counter])?;
    p.optional_dict(&mut state.attrs)
}

fn print_loop(p: &mut Printer<'_>, op: Op<'_>) {
    if let Some(handle) = op.operands().get(1) {
        p.delimited("(", [handle], ")", Printer::value);
    }
    p.delimited(" ", op.region(0).args().iter(), " in range", print_typed);
    p.delimited("(", [op.operand(0)], ") ", Printer::value);
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    p.attr_dict(op, &[]);
}

fn parse_unroll(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.operand(parenthesized(p, |p| p.operand())?, handle_type(p));
    if p.eat(TokenKind::Arrow) {
        parenthesized(p, |_| Ok(()))?;
    }
    p.optional_dict(&mut state.attrs)
}

fn print_unroll(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited("(", op.operands().iter(), ")", Printer::value);
    p.attr_dict(op, &[]);
}

/// What tells a loop from the others of its function: `_s1` for the second op with regions in a region, `_r1` for an
/// op's second region, and `_d2` for the third loop of a nest.
fn position(op: Op<'_>) -> String {
    let inside = op.ancestors().take_while(|around| !around.has(rilm_ir::Flag::IsolatedFromAbove));
    let path: Vec<_> = std::iter::once(op).chain(inside).collect();
    // `depth` counts the loops of the current nest.
    let (mut name, mut depth) = (String::new(), 0);
    let end_nest = |name: &mut String, depth: &mut usize| {
        name.extend((*depth > 1).then(|| format!("_d{}", *depth - 1)));
        *depth = 0;
    };
    for (level, &step) in path.iter().rev().enumerate() {
        let Some(region) = step.block().and_then(|block| block.region()) else { continue };
        if level > 0 && step.parent().is_some_and(|parent| parent.regions().len() > 1) {
            end_nest(&mut name, &mut depth);
            name += &format!("_r{}", region.index());
        }
        if let Some(position) = position_among_containers(step, region) {
            end_nest(&mut name, &mut depth);
            name += &format!("_s{position}");
        } else if step == op && depth == 0 && level > 0 && step.parent().is_some_and(|it| it.regions().len() == 1) {
            name += "_s0";
        }
        depth += usize::from(step.is(LOOP));
    }
    end_nest(&mut name, &mut depth);
    name
}

/// Where an op stands among the ops with regions in its region, unless it is the only one.
fn position_among_containers(op: Op<'_>, region: Region<'_>) -> Option<usize> {
    let containers = || region.ops().filter(|sibling| sibling.regions().len() > 0).map(Op::id).zip(0..);
    let positions = region.ops().next()?.memoized("containers of its region", || FxHashMap::from_iter(containers()));
    positions.get(&op.id()).copied().filter(|_| positions.len() > 1)
}

fn generates((user, index): (Op<'_>, usize)) -> bool {
    user.is(LOOP) || index < user.values("generatees").len()
}

/// The op that makes the loop which a handle names, and the handle's position among its operands.
fn generator(handle: Value<'_>) -> Option<(Op<'_>, usize)> {
    handle.uses().find(|&it| generates(it))
}

fn handle_name(handle: Value<'_>) -> String {
    match generator(handle) {
        None => "cli".to_owned(),
        Some((op, _)) if op.is(LOOP) => format!("canonloop{}", position(op)),
        Some((op, index)) => match index.checked_sub(op.values("applyees").len()) {
            None => format!("grid{}", index + 1),
            Some(index) => format!("intratile{}", index + 1),
        },
    }
}

fn verify_handle(op: Op<'_>) -> Verdict {
    let (generators, consumers): (Vec<_>, Vec<_>) = op.result(0).uses().partition(|&it| generates(it));
    for (users, role) in [(&generators, "generator"), (&consumers, "consumer")] {
        if let [(first, _), (second, _), ..] = users[..] {
            return Err(op
                .error(format!("CLI must have at most one {role}"))
                .with_note(first.span(), format!("first {role} here:"))
                .with_note(second.span(), format!("second {role} here:")));
        }
    }
    match consumers.first().filter(|_| generators.is_empty()) {
        Some((consumer, _)) => Err(op.error("CLI has no generator").with_note(consumer.span(), "see consumer here: ")),
        None => Ok(()),
    }
}

fn verify_loop(op: Op<'_>) -> Verdict {
    let Some(counters) = op.body().map(|body| body.args()) else { return Ok(()) };
    ensure!(op, counters.len() == 1, "Canonical loop region must have exactly one argument");
    ensure!(op, counters.at(0).ty() == op.operand(0).ty(), "Region argument must be the same type as the trip count");
    Ok(())
}

fn verify_tile(op: Op<'_>) -> Verdict {
    let (applied, generated) = (op.values("applyees"), op.values("generatees").len());
    ensure!(op, !applied.is_empty(), "must apply to at least one loop");
    ensure!(op, op.values("sizes").len() == applied.len(), "there must be one tile size for each applyee");
    ensure!(
        op,
        generated == 0 || generated == 2 * applied.len(),
        "expecting two times the number of generatees than applyees"
    );
    let loops = applied.iter().map(|handle| generator(handle).map(|(op, _)| op).filter(|op| op.is(LOOP)));
    let Some(loops) = loops.collect::<Option<Vec<_>>>() else { return Ok(()) };
    for (depth, &inner) in loops.iter().enumerate().skip(1) {
        let mut body = loops[depth - 1].children();
        ensure!(op, body.next() == Some(inner) && body.count() == 1, "tiled loop nest must be perfectly nested");
        let counter_of = inner.operands().first().and_then(|count| count.argument_of()?.parent_op());
        ensure!(op, counter_of.is_none_or(|outer| !loops.contains(&outer)), "tiled loop nest must be rectangular");
    }
    Ok(())
}

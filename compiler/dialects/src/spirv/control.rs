//! Branches, and structured loops and selections.

use itertools::Itertools;
use rilm_ir::{Attr, Block, Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::{Hooks, OpState, Parser, Print, Printer, RegionStyle, TokenKind};

use super::enum_case;
use super::syntax::{bare_case, spelling, word};
use super::types::part_count;
use crate::shared::syntax::parenthesized;

const WEIGHTS: &str = "branch_weights";
const MERGE: &str = "spirv.mlir.merge";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("BranchConditional").syntax(parse_conditional, print_conditional).verify(verify_conditional);
    hooks.op("Switch").verify(verify_switch);
    hooks.directive("SwitchOpCases", crate::cf::switch_cases());
    hooks.op("mlir.loop").syntax(parse_construct, print_construct).verify_regions(verify_loop);
    hooks.op("mlir.selection").syntax(parse_construct, print_construct).verify_regions(verify_selection);
    hooks.op("Select").verify(verify_select);
    hooks.op("Unreachable").verify(|op| {
        ensure!(op, !op.block().is_some_and(Block::is_entry), "cannot be used in reachable block");
        Ok(())
    });
}

fn parse_conditional(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.operand(p.operand()?, Type::i1());
    if p.eat(TokenKind::LSquare) {
        let taken = word(p)?;
        p.expect(TokenKind::Comma)?;
        state.set_attr(WEIGHTS, Attr::array([taken, word(p)?]));
        p.expect(TokenKind::RSquare)?;
    }
    let mut segments = [1; 3];
    for size in &mut segments[1..] {
        p.expect(TokenKind::Comma)?;
        let (block, operands) = p.successor_with_operands()?;
        *size = operands.len();
        state.successors.push(block);
        state.operands.extend(operands);
    }
    state.set_segment_sizes(&segments);
    Ok(())
}

fn print_conditional(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.value(op.operand(0));
    if op.attr(WEIGHTS).is_some() {
        p.delimited(" [", op.ints_attr(WEIGHTS), "]", |p, weight| p.int(weight));
    }
    for (index, block) in op.successors().enumerate() {
        p.str(", ");
        p.successor_with_operands(block, op.operand_group(index + 1));
    }
}

fn verify_conditional(op: Op<'_>) -> Verdict {
    match op.attr(WEIGHTS).and_then(Attr::to_ints).as_deref() {
        Some([0, 0]) => bail!(op, "branch weights cannot both be zero"),
        None | Some([_, _]) => Ok(()),
        Some(_) => bail!(op, "must have exactly two branch weights"),
    }
}

fn verify_switch(op: Op<'_>) -> Verdict {
    let (selector, literals) = (op.operand(0).ty(), op.attr("literals").and_then(Attr::ty));
    let element = literals.map_or(selector, Type::element);
    ensure!(op, selector == element, "'selector' type ('{selector}') should match literals type ('{element}')");
    let (count, targets) = (literals.and_then(Type::element_count).unwrap_or(0), op.successors().len() as i64 - 1);
    ensure!(op, count == targets, "number of literals ({count}) should match number of targets ({targets})");
    Ok(())
}

fn control_name(op: &str) -> &'static str {
    if op == "spirv.mlir.loop" { "loop_control" } else { "selection_control" }
}

fn parse_construct(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let name = control_name(state.def.name);
    let written = p.eat_keyword("control").then(|| parenthesized(p, |p| bare_case(p, name))).transpose()?;
    let control = written.or_else(|| enum_case(p.registry, &format!("spirv.{name}"), "None"));
    control.into_iter().for_each(|control| state.set_attr(name, control));
    if p.eat(TokenKind::Arrow) {
        state.result_types = p.type_list()?;
    }
    p.region(state, &[]).map(drop)
}

fn print_construct(p: &mut Printer<'_>, op: Op<'_>) {
    let control = op.attr(control_name(op.name()));
    if control.and_then(Attr::enum_value) != Some(0) {
        write!(p, " control({})", spelling(control));
    }
    if !op.results().is_empty() {
        p.str(" -> ");
        p.types(op.results().types());
    }
    p.str(" ");
    p.region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
}

fn only_op<'m>(block: Block<'m>, name: &str) -> Option<Op<'m>> {
    block.ops().exactly_one().ok().filter(|op| op.is(name))
}

/// The blocks before the merge block, unless the region is empty.
fn blocks_before_merge(op: Op<'_>) -> Result<Option<Vec<Block<'_>>>> {
    let mut blocks: Vec<_> = op.region(0).blocks().collect();
    let Some(merge) = blocks.pop() else { return Ok(None) };
    ensure!(op, only_op(merge, MERGE).is_some(), "last block must be the merge block with only one '{MERGE}' op");
    let has_other = blocks.iter().any(|block| block.ops().any(|op| op.is(MERGE)));
    ensure!(op, !has_other, "should not have '{MERGE}' op outside the merge block");
    Ok(Some(blocks))
}

fn verify_selection(op: Op<'_>) -> Verdict {
    ensure!(op, blocks_before_merge(op)?.is_none_or(|blocks| !blocks.is_empty()), "must have a selection header block");
    Ok(())
}

fn verify_loop(op: Op<'_>) -> Verdict {
    let Some(blocks) = blocks_before_merge(op)? else { return Ok(()) };
    let [entry, rest @ ..] = &blocks[..] else {
        bail!(op, "must have an entry block branching to the loop header block")
    };
    let [header, rest @ ..] = rest else { bail!(op, "must have a loop header block branched from the entry block") };
    let reaches_header = |block: &Block<'_>| block.successors().any(|next| next.id() == header.id());
    ensure!(
        op,
        only_op(*entry, "spirv.Branch").is_some() && reaches_header(entry),
        "entry block must only have one 'spirv.Branch' op to the second block"
    );
    let [body @ .., last] = rest else {
        bail!(op, "requires a loop continue block branching to the loop header block")
    };
    ensure!(
        op,
        reaches_header(last),
        "second to last block must be the loop continue block that branches to the loop header block"
    );
    ensure!(
        op,
        !body.iter().any(reaches_header),
        "can only have the entry and loop continue block branching to the loop header block"
    );
    Ok(())
}

fn verify_select(op: Op<'_>) -> Verdict {
    let (condition, result) = (op.operand(0).ty(), op.result(0).ty());
    if condition.is_vector() {
        ensure!(op, result.is_vector(), "result expected to be of vector type when condition is of vector type");
        ensure!(
            op,
            part_count(result) == part_count(condition),
            "result should have the same number of elements as the condition when condition is of vector type"
        );
    }
    Ok(())
}

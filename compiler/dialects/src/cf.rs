//! The `cf` dialect.

use rilm_ir::{Attr, Op, Result, Verdict, ensure};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Hooks, Parser, Printer, TokenKind};

use crate::shared::switch::{parse_destination, set_case_values};

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("switch").verify(verify_switch);
    hooks.directive("SwitchOpCases", switch_cases());
}

/// `default: ^a, 1: ^b(%x : i32)`.
pub(crate) fn switch_cases() -> Directive {
    Directive::new(parse_cases, print_cases)
}

fn verify_switch(op: Op<'_>) -> Verdict {
    let Some(values) = op.attr("case_values").and_then(Attr::ty) else {
        let destinations = op.successors().len() - 1;
        ensure!(
            op,
            destinations == 0,
            "number of case values (0) should match number of case destinations ({destinations})"
        );
        return Ok(());
    };
    let (flag, element) = (op.type_of("flag"), values.element());
    ensure!(op, flag == element, "'flag' type ('{flag}') should match case value type ('{element}')");
    let (count, destinations) = (values.element_count().unwrap_or_default(), op.successors().len() as i64 - 1);
    ensure!(
        op,
        count == destinations,
        "number of case values ({count}) should match number of case destinations ({destinations})"
    );
    Ok(())
}

/// The slots of `custom<SwitchOpCases>`. The flag's type is first, and a successor is followed by its operands and
/// their types.
const DEFAULT: usize = 1;
const VALUES: usize = 4;
const CASES: usize = 5;

fn parse_cases(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    p.expect_keyword("default")?;
    p.expect(TokenKind::Colon)?;
    let operands = parse_destination(p, slots, DEFAULT)?;
    slots.add_operands(DEFAULT + 1, operands);
    let mut values = Vec::new();
    while p.eat(TokenKind::Comma) {
        values.push(p.integer()?);
        p.expect(TokenKind::Colon)?;
        let operands = parse_destination(p, slots, CASES)?;
        slots.add_operand_list(CASES + 1, &operands);
    }
    set_case_values(slots, VALUES, values);
    Ok(())
}

fn print_cases(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.str("  default: ");
    parts.successors(DEFAULT).for_each(|block| p.successor_with_operands(block, parts.values(DEFAULT + 1)));
    let Some(values) = parts.attr(VALUES).and_then(Attr::as_dense) else { return };
    for (index, (block, operands)) in parts.successors(CASES).zip(parts.value_lists(CASES + 1)).enumerate() {
        p.str(",");
        p.newline();
        write!(p, "  {}: ", u64::try_from(values.bits(index)).unwrap_or(u64::MAX));
        p.successor_with_operands(block, operands);
    }
    p.newline();
}

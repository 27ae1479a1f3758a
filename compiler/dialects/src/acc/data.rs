//! The ops that stand for data clauses, and the recipes that they name.

use rilm_ir::{Attr, Op, Result, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Hooks, Parser, Print, Printer, TokenKind};

use crate::shared::atomic::{is_pointer_like, pointee};
use crate::shared::call;
use crate::shared::query::{last_op, type_attr};
use crate::shared::syntax::{parenthesized, parse_symbol_ref, parse_typed, print_typed};

/// What one of the ops allows.
struct Rule {
    op: &'static str,
    /// What messages call it.
    noun: &'static str,
    /// The clauses that it may stand for, without `acc_`.
    clauses: &'static str,
    modifiers: &'static str,
}

const fn rule(op: &'static str, noun: &'static str, clauses: &'static str, modifiers: &'static str) -> Rule {
    Rule { op, noun, clauses, modifiers }
}

const RULES: [Rule; 19] = [
    rule("attach", "attach", "attach", ""),
    rule("cache", "cache", "cache cache_readonly", "readonly"),
    rule("copyin", "copyin", "copyin copyin_readonly copy reduction", "readonly alwaysin alwaysout capture"),
    rule("copyout", "copyout", "copy copyout copyout_zero reduction", "zero alwaysin alwaysout capture"),
    rule("create", "create", "create create_zero copyout copyout_zero", "zero alwaysin alwaysout capture"),
    rule("declare_device_resident", "device_resident", "declare_device_resident", ""),
    rule("declare_link", "link", "declare_link", ""),
    rule(
        "delete",
        "delete",
        "delete create create_zero copyin copyin_readonly present no_create declare_device_resident declare_link",
        "zero readonly alwaysin alwaysout capture",
    ),
    rule("detach", "detach", "attach detach", ""),
    rule("deviceptr", "deviceptr", "deviceptr", ""),
    rule("firstprivate", "firstprivate", "firstprivate", ""),
    rule("firstprivate_map", "firstprivate", "firstprivate", ""),
    rule("nocreate", "no_create", "no_create", ""),
    rule("present", "present", "present", ""),
    rule("private", "private", "private", ""),
    rule("reduction", "reduction", "reduction", ""),
    rule("update_device", "device", "update_device", ""),
    rule("update_host", "host", "update_host update_self", ""),
    rule("use_device", "use_device", "use_device", ""),
];

/// The ops whose message says that they may be a part of another clause.
const DECOMPOSED: &str = "cache copyin copyout create delete detach update_device update_host use_device";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ops(&RULES.map(|rule| rule.op), |op| op.verify(verify_clause));
    hooks.ops(&["private.recipe", "firstprivate.recipe", "reduction.recipe"], |op| op.verify_regions(verify_recipe));
    hooks.op("bounds").verify(|op| {
        ensure_plain!(
            op,
            op.values("extent").len() + op.values("upperbound").len() > 0,
            "expected extent or upperbound."
        );
        Ok(())
    });
    hooks.directive("AccVar", Directive::new(parse_device_variable, print_device_variable));
    hooks.directive("Var", Directive::new(parse_variable, print_variable));
    hooks.directive("VarPtrType", Directive::new(parse_variable_type, print_variable_type));
    hooks.directive(
        "RecipeSym",
        Directive::new(
            |p, slots| parse_symbol_ref(p).map(|recipe| slots.set_attr(0, recipe)),
            |p, parts| p.list(parts.attr(0), |p, recipe| p.attr(recipe)),
        ),
    );
}

/// `varPtr(%value` or `var(%value`. Its type and the closing parenthesis are another directive's.
fn parse_variable(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if !p.eat_keyword("varPtr") {
        p.expect_keyword("var")?;
    }
    p.expect(TokenKind::LParen)?;
    p.operand().map(|operand| slots.add_operands(0, [operand]))
}

fn print_variable(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.str(if parts.types(0).all(is_pointer_like) { "varPtr(" } else { "var(" });
    p.values(parts.values(0));
}

fn implied_type(variable: Type) -> Type {
    pointee(variable).unwrap_or(variable)
}

fn parse_variable_type(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let ty = p.ty()?;
    p.expect(TokenKind::RParen)?;
    slots.add_types(0, [ty]);
    let held = if p.eat_keyword("varType") { parenthesized(p, |p| p.ty())? } else { implied_type(ty) };
    slots.set_attr(1, Attr::of_type(held));
    Ok(())
}

fn print_variable_type(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.types(parts.types(0));
    p.str(")");
    if let Some(held) = parts.attr(1).filter(|held| held.as_type() != parts.ty(0).map(implied_type)) {
        p.delimited(" varType(", [held], ")", |p, held| p.attr(held));
    }
}

fn parse_device_variable(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if !p.eat_keyword("accPtr") {
        p.expect_keyword("accVar")?;
    }
    parenthesized(p, |p| parse_typed(p, slots, 0))
}

fn print_device_variable(p: &mut Printer<'_>, parts: Parts<'_>) {
    let open = if parts.types(0).all(is_pointer_like) { "accPtr(" } else { "accVar(" };
    p.delimited(open, parts.values(0).iter(), ")", print_typed);
}

fn has_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn verify_clause(op: Op<'_>) -> Verdict {
    let Some(rule) = RULES.iter().find(|rule| op.name().strip_prefix("acc.") == Some(rule.op)) else { return Ok(()) };
    let clause = op.attr("dataClause").and_then(Attr::enum_keyword).and_then(|clause| clause.strip_prefix("acc_"));
    ensure_plain!(
        op,
        clause.is_none_or(|clause| has_word(rule.clauses, clause))
            || (rule.op == "copyin" && op.int_attr("implicit") == Some(1)),
        "data clause associated with {} operation must match its intent{}",
        rule.noun,
        if has_word(DECOMPOSED, rule.op) {
            " or specify original clause this operation was decomposed from"
        } else {
            ""
        }
    );
    let has_recipe = matches!(rule.op, "private" | "firstprivate" | "reduction");
    if let Some(variable) = op.values("var").types().next() {
        ensure_plain!(
            op,
            variable.instance().is_none() && !variable.is_memref() || type_attr(op, "varType") != Some(variable),
            "varType must capture the element type of var"
        );
        let is_copy = !has_recipe && rule.op != "firstprivate_map";
        ensure_plain!(op, !is_copy || op.values("accVar").types().eq([variable]), "input and output types must match");
    }
    verify_modifiers(op, rule.modifiers)?;
    if !has_recipe {
        return Ok(());
    }
    ensure!(op, op.attr("recipe").is_some(), "recipe expected for {}", rule.op);
    let missing =
        |name: &str| op.error(format!("expected symbol reference @{name} to point to a {} declaration", rule.op));
    call::resolve(op, "recipe", &format!("acc.{}.recipe", rule.op), missing).map(drop)
}

fn verify_modifiers(op: Op<'_>, allowed: &str) -> Verdict {
    let cases = op.def().spec.attribute("modifiers").and_then(|spec| spec.enumeration());
    let (Some(cases), Some(given)) = (cases, op.attr("modifiers").and_then(Attr::enum_value)) else { return Ok(()) };
    let stray = allowed.split_whitespace().filter_map(|case| cases.value_of(case)).fold(given, |rest, bit| rest & !bit);
    ensure_plain!(op, stray == 0 || !allowed.is_empty(), "no data clause modifiers are allowed");
    ensure_plain!(op, stray == 0, "invalid data clause modifiers: {}", cases.spell(stray));
    Ok(())
}

fn verify_recipe(op: Op<'_>) -> Verdict {
    let Some(ty) = type_attr(op, "type") else { return Ok(()) };
    let takes = |region: usize, count: usize| op.region(region).args().types().take(count).eq(vec![ty; count]);
    let noun = if op.is("acc.reduction.recipe") { "reduction" } else { "privatization" };
    ensure!(op, !op.region(0).is_empty(), "expects non-empty init region");
    ensure!(op, takes(0, 1), "expects init region first argument of the {noun} type");
    if op.is("acc.reduction.recipe") {
        ensure!(op, !op.region(1).is_empty(), "expects non-empty combiner region");
        ensure!(op, takes(1, 2), "expects combiner region with the first two arguments of the reduction type");
        let mut yields = op.region(1).ops().filter(|child| child.is("acc.yield"));
        if !yields.all(|last| last.operands().types().eq([ty])) {
            bail!(op, "expects combiner region to yield a value of the reduction type");
        }
        return Ok(());
    }
    if op.is("acc.firstprivate.recipe") {
        ensure!(op, !op.region(1).is_empty(), "expects non-empty copy region");
        let has_both = op.region(1).args().len() >= 2;
        ensure!(op, has_both && takes(1, 1), "expects copy region with two arguments of the privatization type");
    }
    let destroy = op.regions().len() - 1;
    ensure!(
        op,
        last_op(op, destroy).is_none() || takes(destroy, 1),
        "expects destroy region first argument of the privatization type"
    );
    Ok(())
}

//! The `scf` dialect.

mod syntax;
mod verify;

use rilm_syntax::Hooks;
use rilm_syntax::format::Directive;

use crate::shared::switch::verify_case_regions;
use crate::shared::{control_syntax, loop_like, region_branch};

/// For each list of an `scf.forall`: what messages call an entry, its attribute, and its operands.
const FORALL_BOUNDS: [(&str, &str, &str); 3] = [
    ("lower bound", "staticLowerBound", "dynamicLowerBound"),
    ("upper bound", "staticUpperBound", "dynamicUpperBound"),
    ("step", "staticStep", "dynamicStep"),
];

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.ops(&["execute_region", "if", "index_switch"], |op| {
        op.interface(region_branch::INTERFACE, region_branch::verify_alternatives)
    });
    hooks
        .op("execute_region")
        .syntax(syntax::parse_execute_region, syntax::print_execute_region)
        .verify(verify::execute_region);
    hooks
        .op("for")
        .syntax(syntax::parse_for, syntax::print_for)
        .resolves_last()
        .verify(verify::for_loop)
        .interface(loop_like::INTERFACE, verify::for_carried)
        .interface(region_branch::INTERFACE, verify::for_edges)
        .verify_regions(verify::for_body);
    hooks.op("forall").syntax(syntax::parse_forall, syntax::print_forall).verify(verify::forall);
    hooks
        .op("forall.in_parallel")
        .syntax(syntax::parse_in_parallel, syntax::print_in_parallel)
        .verify(verify::in_parallel);
    hooks.op("if").syntax(syntax::parse_if, syntax::print_if).verify(verify::conditional);
    hooks.op("index_switch").verify(|op| verify_case_regions(op, "scf.yield"));
    hooks.directive("SwitchCases", switch_cases());
    hooks.op("parallel").syntax(syntax::parse_parallel, syntax::print_parallel).verify(verify::parallel);
    hooks.op("reduce").verify_regions(verify::reduce);
    hooks.op("reduce.return").verify(verify::reduce_return);
    hooks
        .op("while")
        .syntax(control_syntax::parse_while, control_syntax::print_while)
        .verify(verify::while_loop)
        .interface(region_branch::INTERFACE, verify::while_edges);
}

/// `case 1 { ... } case 2 { ... }`.
pub(crate) fn switch_cases() -> Directive {
    Directive::new(syntax::parse_cases, syntax::print_cases)
}

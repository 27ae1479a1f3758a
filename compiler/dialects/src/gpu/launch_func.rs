//! `gpu.launch_func`, and the module that holds both it and its kernel.

use itertools::Itertools;
use rilm_ir::{Attr, Code, Op, Result, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, Parser, Print, Printer, TokenKind};

use super::function::KERNEL;
use super::has_unit_attr;
use crate::shared::query::ancestor;
use crate::shared::syntax::{parse_typed, print_typed};
use crate::shared::{first_mismatch, function};

pub(super) const CONTAINER: &str = "gpu.container_module";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("launch_func").verify(verify);
    hooks.directive("LaunchDimType", Directive::new(parse_size_type, print_size_type));
    hooks.directive("LaunchFuncOperands", Directive::new(parse_arguments, print_arguments));
}

fn parse_size_type(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let ty = if p.eat(TokenKind::Colon) { p.ty()? } else { Type::index() };
    slots.add_types(0, [ty]);
    if !slots.operands(1).is_empty() {
        (2..5).for_each(|slot| slots.add_types(slot, [ty]));
    }
    Ok(())
}

fn print_size_type(p: &mut Printer<'_>, parts: Parts<'_>) {
    if let Some(ty) = parts.ty(0).filter(|ty| !ty.is_index()) {
        p.str(": ");
        p.ty(ty);
    }
}

fn parse_arguments(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if !p.eat_keyword("args") {
        return Ok(());
    }
    p.each_in_list(Delimiter::Paren, " in argument list", |p| parse_typed(p, slots, 0))
}

fn print_arguments(p: &mut Printer<'_>, parts: Parts<'_>) {
    let arguments = parts.values(0);
    if !arguments.is_empty() {
        p.delimited("args(", arguments.iter(), ")", print_typed);
    }
}

fn verify(op: Op<'_>) -> Verdict {
    let Some(module) = ancestor(op, "builtin.module") else { bail!(op, "expected to belong to a module") };
    ensure!(
        op,
        has_unit_attr(module, CONTAINER),
        "expected the closest surrounding module to have the '{CONTAINER}' attribute"
    );
    let mut types =
        ["clusterSizeX", "clusterSizeY", "clusterSizeZ"].into_iter().flat_map(|name| op.values(name).types());
    ensure!(op, types.all_equal(), "expects types of the cluster dimensions must be the same");
    Ok(())
}

/// Checks the launches that stand directly in the module's functions.
pub(super) fn verify_container(module: Op<'_>) -> Verdict {
    ensure_plain!(
        module,
        module.is("builtin.module"),
        "expected '{CONTAINER}' attribute to be attached to 'builtin.module'"
    );
    for launch in module.children().flat_map(Op::children).filter(|op| op.is("gpu.launch_func")) {
        if let Some(kernel) = launch.attr("kernel") {
            verify_kernel(module, launch, kernel).map_err(|error| error.with_code(Code::Symbol))?;
        }
    }
    Ok(())
}

fn verify_kernel(module: Op<'_>, op: Op<'_>, reference: &Attr) -> Verdict {
    let Some(root) = reference.as_symbol_path().and_then(<[Attr]>::first) else { return Ok(()) };
    let name = root.as_str().unwrap_or_default();
    match module.child_symbol(root).map(Op::name) {
        None => bail!(op, "kernel container '{name}' is undefined"),
        Some("gpu.binary") => return Ok(()),
        Some(kind) => ensure!(op, kind == "gpu.module", "kernel module '{name}' is undefined"),
    }
    let Some(kernel) = module.lookup_inside(reference) else { bail!(op, "kernel function '{reference}' is undefined") };
    if !kernel.implements("FunctionOpInterface") {
        let error = op.error(format!("referenced kernel '{reference}' is not a function"));
        return Err(error.with_note(kernel.span(), "see the kernel definition here"));
    }
    ensure!(op, has_unit_attr(kernel, KERNEL), "kernel function is missing the '{KERNEL}' attribute");
    let Some((inputs, _)) = function::signature(kernel).filter(|_| kernel.is("gpu.func")) else { return Ok(()) };
    let arguments = op.values("kernelOperands");
    ensure!(
        op,
        arguments.len() == inputs.len(),
        "got {} kernel operands but expected {}",
        arguments.len(),
        inputs.len()
    );
    match first_mismatch(arguments.types(), inputs.iter().copied()) {
        Some((index, ..)) => bail!(op, "type of function argument {index} does not match"),
        None => Ok(()),
    }
}

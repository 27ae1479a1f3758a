//! Targets, compiled objects, and the tables of their kernels.

use itertools::Itertools;
use rilm_ir::check::Function;
use rilm_ir::{Attr, AttrKind, Instance, Op, Result, Verdict, ensure};
use rilm_syntax::format::{Directive, ParamDirective, ParamSlots, ParamValues, Parts, Slots};
use rilm_syntax::{AttrPrinter, Delimiter, Hooks, Parser, Print, Printer, TokenKind};

use crate::shared::{Refusal, require};

const SELECT: &str = "gpu.select_object";
/// The formats of an object, numbered from 1. The last is the default.
const FORMATS: [&str; 4] = ["offload", "assembly", "bin", "fatbin"];

pub(super) fn register(hooks: &mut Hooks) {
    hooks.directive("OffloadingHandler", Directive::new(parse_handler, print_handler));
    hooks.param_directive("Object", ParamDirective::new(parse_object, print_object));
    hooks.op("module").verify(|op| verify_handler(op).and_then(|()| crate::nvvm::verify_module(op)));
    hooks.op("binary").verify(verify_handler);
    hooks.attr("object").verify(verify_object);
    hooks.attr("select_object").verify(verify_selection);
    hooks.attr("kernel_metadata").verify(verify_metadata);
    hooks.attr("kernel_table").syntax(parse_table, print_table).verify(verify_table);
    hooks.checks.functions.push(("TargetAttrInterface", Function::AttrTest(is_target)));
}

fn is_target(attr: &Attr) -> bool {
    match attr.kind() {
        AttrKind::Dialect(it) => {
            matches!(it.def.name, "nvvm.target" | "rocdl.target" | "xevm.target" | "spirv.target_env")
                || it.def.implements("TargetAttrInterface")
        }
        // Another project's may be one.
        kind => matches!(kind, AttrKind::Opaque { .. }),
    }
}

fn verify_handler(op: Op<'_>) -> Verdict {
    let translates =
        |handler: &Attr| handler.instance_of(SELECT).is_some() || matches!(handler.kind(), AttrKind::Opaque { .. });
    ensure!(
        op,
        op.attr("offloadingHandler").is_none_or(translates),
        "attribute 'offloadingHandler' failed to satisfy constraint: any attribute with the \
         `OffloadingTranslationAttrTrait` trait."
    );
    Ok(())
}

fn parse_handler(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let written = p.at(TokenKind::Less).then(|| p.enclosed("", Parser::attr)).transpose()?;
    slots.set_attr(0, written.unwrap_or_else(|| p.registry.make_attr(SELECT, vec![Attr::absent()])));
    Ok(())
}

fn print_handler(p: &mut Printer<'_>, parts: Parts<'_>) {
    let is_default = |handler: &&Attr| handler.instance_of(SELECT).is_some_and(|it| it.param("target").is_none());
    if let Some(handler) = parts.attr(0).filter(|handler| !is_default(handler)) {
        p.delimited("<", [handler], ">", |p, handler| p.attr(handler));
    }
}

fn parse_object(p: &mut Parser<'_>, slots: &mut ParamSlots<'_>) -> Result {
    let (start, mut format) = (p.span(), Some(FORMATS.len() - 1));
    if let Some(keyword) = p.optional_keyword() {
        format = FORMATS.iter().position(|&format| format == keyword);
        if format.is_some() && !p.eat(TokenKind::Equal) {
            return Err(p.error_at(start, "expected an equal sign"));
        }
    }
    let format = format.ok_or_else(|| p.error_at(start, "expected keyword for GPU object format"))?;
    slots.set(0, Attr::i64(format as i64 + 1));
    slots.set(1, p.attr_of_class("builtin.string", None, |object| object.as_bytes().is_some())?);
    Ok(())
}

fn print_object(p: &mut AttrPrinter, values: ParamValues<'_>) {
    if let Some(format @ 1..4) = values.get(0).and_then(Attr::as_int) {
        write!(p, "{} = ", FORMATS[format as usize - 1]);
    }
    values.get(1).into_iter().for_each(|object| p.attr(object));
}

fn verify_object(it: &Instance) -> Refusal {
    require!(
        it.param("target").is_some_and(is_target),
        "the target attribute must implement or promise the `gpu::TargetAttrInterface`"
    );
    Ok(())
}

fn verify_selection(it: &Instance) -> Refusal {
    let Some(target) = it.param("target") else { return Ok(()) };
    match target.as_int() {
        Some(index) => require!(index >= 0, "the object index must be positive"),
        None => require!(is_target(target), "the target attribute must be a GPU Target attribute"),
    }
    Ok(())
}

fn verify_metadata(it: &Instance) -> Refusal {
    require!(it.param("name").and_then(Attr::as_bytes) != Some(b""), "the kernel name can't be empty");
    let arguments = it.param("arg_attrs").and_then(Attr::as_array).unwrap_or_default();
    require!(
        arguments.iter().all(|attrs| attrs.as_dict().is_some()),
        "all attributes in the array must be a dictionary attribute"
    );
    Ok(())
}

fn kernel_name(kernel: &Attr) -> Option<&[u8]> {
    kernel.instance()?.param("name")?.as_bytes()
}

fn kernels(table: &Instance) -> &[Attr] {
    table.params.first().and_then(Attr::as_array).unwrap_or_default()
}

/// A table keeps its kernels in the order of their names.
fn parse_table(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let read = |p: &mut Parser<'_>| p.list(Delimiter::OptionalSquare, |p| p.stripped_attr("gpu.kernel_metadata", None));
    let mut kernels = p.enclosed("", read)?;
    kernels.sort_by(|a, b| kernel_name(a).cmp(&kernel_name(b)));
    Ok(vec![Attr::array(kernels)])
}

fn print_table(p: &mut AttrPrinter, it: &Instance) {
    if kernels(it).is_empty() { p.str("<>") } else { p.delimited("<[", kernels(it), "]>", AttrPrinter::attr) }
}

fn verify_table(it: &Instance) -> Refusal {
    require!(kernels(it).iter().map(kernel_name).all_unique(), "expected all kernels to be uniquely named");
    Ok(())
}

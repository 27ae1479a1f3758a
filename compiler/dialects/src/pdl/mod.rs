//! The `pdl` dialect, and `pdl_interp`, which shares its types.

pub(crate) mod interp;
mod verify;

use rilm_ir::{Attr, Instance, Op, Result, Type, Verdict, bail};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{AttrPrinter, Hooks, Parser, Print, Printer, TokenKind};

use crate::shared::query::{is_a, wrapped};
use crate::shared::syntax::{parse_named_operands, print_named_operands};

const RANGE: &str = "pdl.range";
const ELEMENTS: [&str; 4] = ["attribute", "operation", "type", "value"];

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.ty("range").syntax(|p| p.enclosed("", parse_element), print_element);
    hooks.directive("OperationOpAttributes", attributes());
    hooks.directive("RangeType", Directive::new(parse_range_type, print_range_type));
    hooks.directive("ResultsValueType", Directive::new(parse_results_type, print_results_type));
    verify::register(hooks);
}

fn attributes() -> Directive {
    Directive::new(parse_named_operands, |p, parts| print_named_operands(p, parts, " {"))
}

fn plain_type(p: &Parser<'_>, mnemonic: &str) -> Type {
    p.registry.make_type(&format!("pdl.{mnemonic}"), Vec::new())
}

fn range_of(p: &Parser<'_>, element: Type) -> Type {
    p.registry.make_type(RANGE, vec![Attr::of_type(element)])
}

/// The element of a range, or else the type itself.
fn element(ty: Type) -> Type {
    wrapped(ty, RANGE).unwrap_or(ty)
}

fn parse_element(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    match p.keyword()? {
        mnemonic if ELEMENTS.contains(&mnemonic) => Ok(vec![Attr::of_type(plain_type(p, mnemonic))]),
        "range" => {
            let inner = p.stripped_type(RANGE)?;
            Err(p.error_at(start, format!("element of pdl.range cannot be another range, but got'{inner}'")))
        }
        other => Err(p.error_at(start, format!("invalid 'pdl' type: `{other}'"))),
    }
}

fn print_element(p: &mut AttrPrinter, range: &Instance) {
    let element = range.params.first().and_then(|element| element.as_type()?.instance());
    p.delimited("<", element, ">", |p, element| p.str(element.def.mnemonic()));
}

/// The type of a range is written only where no element implies it.
fn parse_range_type(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let ty = match slots.ty(0).map(element) {
        Some(element) if element.instance().is_some_and(|it| it.def.dialect() == "pdl") => range_of(p, element),
        Some(other) => other,
        None => p.colon_type()?,
    };
    slots.add_types(1, [ty]);
    Ok(())
}

fn print_range_type(p: &mut Printer<'_>, parts: Parts<'_>) {
    if parts.values(0).is_empty() {
        p.delimited(": ", parts.types(1), "", |p, ty| p.ty(ty));
    }
}

fn verify_range(op: Op<'_>) -> Verdict {
    let wanted = element(op.result(0).ty());
    match op.operands().types().map(element).find(|&found| found != wanted) {
        Some(found) => bail!(op, "expected operand to have element type '{wanted}', but got '{found}'"),
        None => Ok(()),
    }
}

fn parse_results_type(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let ty = match slots.attr(0) {
        Some(_) => p.expect(TokenKind::Arrow).and_then(|()| p.ty())?,
        None => range_of(p, plain_type(p, "value")),
    };
    slots.add_types(1, [ty]);
    Ok(())
}

fn print_results_type(p: &mut Printer<'_>, parts: Parts<'_>) {
    if parts.attr(0).is_some() {
        p.arrow_types(parts.types(1));
    }
}

/// Whether the op with this name may infer its result types; `None` if there is no such op.
fn may_infer_results(op: Op<'_>, name: &str) -> Option<bool> {
    use rilm_ods::traits::TraitSpec;
    let spec = op.module().catalog().op(name)?.spec;
    // TableGen adds the interface by itself where constraints or traits fix all result types.
    let are_fixed = spec.results.iter().all(|result| result.constraint.buildable.is_some())
        || spec.traits.iter().any(|it| matches!(it, TraitSpec::Condition { .. } | TraitSpec::ResultsLikeOperand(_)));
    Some(spec.implements("InferTypeOpInterface") || (are_fixed && !spec.results.is_empty()))
}

fn is_operation(ty: Type) -> bool {
    is_a(ty, "pdl.operation")
}

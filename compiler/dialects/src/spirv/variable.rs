//! Variables of functions and of modules.

use rilm_ir::{Attr, Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::{Hooks, OpState, Parser, Print, Printer, TokenKind};

use super::syntax::{flat_symbol, print_symbol, word};
use super::types::storage_class;
use super::{SpirvType, constant};
use crate::shared::query::type_attr;
use crate::shared::symbol::NAME;
use crate::shared::syntax::{parenthesized, print_types};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("Variable").syntax(parse_local, print_local).verify(verify_local);
    hooks.op("GlobalVariable").syntax(parse_global, print_global).verify(verify_global);
    hooks.op("mlir.addressof").verify(verify_address).result_names(|op, name| {
        name(op.result(0), &format!("{}_addr", op.attr("variable").and_then(Attr::as_symbol).unwrap_or_default()));
    });
}

/// Any `bind(set, binding)` or `built_in("name")`, attributes, and the pointer's type with what it points to.
fn parse_decorated_type(p: &mut Parser<'_>, state: &mut OpState) -> Result<(Type, Type, Attr)> {
    if p.eat_keyword("bind") {
        parenthesized(p, |p| {
            state.set_attr("descriptor_set", p.attr_of_type(Some(Type::i32()))?);
            p.expect(TokenKind::Comma)?;
            word(p).map(|binding| state.set_attr("binding", binding))
        })?;
    } else if p.eat_keyword("built_in") {
        state.set_attr("built_in", parenthesized(p, |p| p.attr_of_class("", None, |name| name.as_bytes().is_some()))?);
    }
    p.optional_dict(&mut state.attrs)?;
    p.expect(TokenKind::Colon)?;
    let (start, ty) = (p.span(), p.ty()?);
    match SpirvType::of(ty) {
        Some(SpirvType::Pointer { pointee, class }) => Ok((ty, pointee, class.clone())),
        _ => Err(p.error_at(start, "expected spirv.ptr type")),
    }
}

fn print_decorated_type(p: &mut Printer<'_>, op: Op<'_>, mut shown: Vec<&str>, ty: Type) {
    if let Some((set, binding)) = op.int_attr("descriptor_set").zip(op.int_attr("binding")) {
        write!(p, " bind({set}, {binding})");
        shown.extend(["descriptor_set", "binding"]);
    }
    if let Some(name) = op.attr("built_in").and_then(Attr::as_str) {
        write!(p, " built_in(\"{name}\")");
        shown.push("built_in");
    }
    p.attr_dict(op, &shown);
    print_types(p, [ty]);
}

fn parse_local(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let initializer = p.eat_keyword("init").then(|| parenthesized(p, |p| p.operand())).transpose()?;
    let (ty, pointee, class) = parse_decorated_type(p, state)?;
    state.operands_of(initializer.as_slice(), pointee);
    state.result_types.push(ty);
    state.set_attr("storage_class", class);
    Ok(())
}

fn print_local(p: &mut Printer<'_>, op: Op<'_>) {
    if !op.operands().is_empty() {
        p.delimited(" init(", op.operands().iter(), ")", Printer::value);
    }
    print_decorated_type(p, op, vec!["storage_class"], op.result(0).ty());
}

/// Whether it is a pointer to a physical buffer, or an array of them.
pub(super) fn holds_physical_pointers(ty: Type) -> bool {
    let pointer = if let Some(SpirvType::Array { element, .. }) = SpirvType::of(ty) { element } else { ty };
    storage_class(pointer) == "PhysicalStorageBuffer"
}

fn verify_local(op: Op<'_>) -> Verdict {
    let ty = op.result(0).ty();
    ensure!(
        op,
        op.enum_attr("storage_class") == Some("Function"),
        "can only be used to model function-level variables. Use spirv.GlobalVariable for module-level variables."
    );
    ensure!(op, storage_class(ty) == "Function", "storage class must match result pointer's storage class");
    ensure!(
        op,
        op.operands()
            .iter()
            .all(|value| constant::comes_from(value, &["Constant", "mlir.referenceof", "mlir.addressof"])),
        "initializer must be the result of a constant or spirv.GlobalVariable op"
    );
    for name in ["descriptor_set", "binding", "built_in"] {
        ensure!(op, op.attr(name).is_none(), "cannot have '{name}' attribute (only allowed in spirv.GlobalVariable)");
    }
    match ["aliased_pointer", "restrict_pointer"].map(|name| op.attr(name).is_some()) {
        _ if !SpirvType::pointee(ty).is_some_and(holds_physical_pointers) => Ok(()),
        [false, false] => {
            bail!(op, " with physical buffer pointer must be decorated either 'AliasedPointer' or 'RestrictPointer'")
        }
        [true, true] => bail!(op, " with physical buffer pointer must have exactly one aliasing decoration"),
        _ => Ok(()),
    }
}

fn parse_global(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    state.set_attr(NAME, p.symbol_name()?);
    if p.eat_keyword("initializer") {
        state.set_attr("initializer", parenthesized(p, flat_symbol)?);
    }
    parse_decorated_type(p, state).map(|(ty, ..)| state.set_attr("type", Attr::of_type(ty)))
}

/// The `type` attribute of a symbol.
pub(super) fn declared_type(op: Op<'_>) -> Type {
    type_attr(op, "type").unwrap_or_else(Type::wildcard)
}

fn print_global(p: &mut Printer<'_>, op: Op<'_>) {
    print_symbol(p, op, NAME);
    if let Some(initializer) = op.attr("initializer") {
        p.delimited(" initializer(", [initializer], ")", |p, symbol| p.attr(symbol));
    }
    print_decorated_type(p, op, vec!["storage_class", NAME, "initializer", "type"], declared_type(op));
}

/// The symbol that the op's attribute `name` refers to, if it is one of these ops.
pub(super) fn referenced<'m>(op: Op<'m>, name: &str, kinds: &[&str]) -> Option<Op<'m>> {
    op.lookup_symbol(op.attr(name)?).filter(|found| kinds.contains(&found.name()))
}

pub(super) const SPECIALIZATIONS: [&str; 2] = ["spirv.SpecConstant", "spirv.SpecConstantComposite"];

fn verify_global(op: Op<'_>) -> Verdict {
    let class = storage_class(declared_type(op));
    ensure!(op, !class.is_empty(), "result must be of a !spv.ptr type");
    ensure!(op, !matches!(class, "Generic" | "Function"), "storage class cannot be '{class}'");
    ensure!(
        op,
        op.attr("initializer").is_none() || referenced(op, "initializer", &SPECIALIZATIONS).is_some(),
        "initializer must be result of a spirv.SpecConstant or spirv.SpecConstantCompositeOp op"
    );
    Ok(())
}

fn verify_address(op: Op<'_>) -> Verdict {
    let Some(variable) = referenced(op, "variable", &["spirv.GlobalVariable"]) else {
        bail!(op, "expected spirv.GlobalVariable symbol")
    };
    let agree = SpirvType::same(op.result(0).ty(), declared_type(variable));
    ensure!(op, agree, "result type mismatch with the referenced global variable's type");
    Ok(())
}

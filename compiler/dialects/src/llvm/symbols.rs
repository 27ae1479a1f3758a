//! The ops and attributes that refer to functions, globals and comdats.

use rilm_ir::{Attr, Code, Flag, Focus, Op, Result, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::{Hooks, OpState, Parser, Print, Printer, TokenKind};
use rustc_hash::FxHashSet;

use super::function::type_of;
use super::global::initial_value;
use super::keywords::LINKAGE;
use super::types::{address_space, is_pointer};
use super::{ADDRESS_OF, ALIAS, FUNCTION, GLOBAL, IFUNC};
use crate::shared::query::{is_opaque, items, type_attr};

pub(super) const COMDAT: &str = "comdat";
const SELECTOR: &str = "llvm.comdat_selector";
const GLOBAL_NAME: &str = "global_name";
const LONGEST_ALIAS_CHAIN: usize = 64;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("mlir.addressof").verify_symbols(verify_address);
    hooks.op("dso_local_equivalent").verify_symbols(verify_equivalent);
    hooks.op("blockaddress").verify(verify_block_address).verify_symbols(verify_block_owner);
    hooks.op("mlir.ifunc").verify_symbols(verify_resolver);
    hooks.op("comdat").verify_regions(verify_selectors);
    hooks.op("mlir.global_ctors").verify(|op| verify_list(op, "ctors")).verify_symbols(|op| verify_listed(op, "ctors"));
    hooks.op("mlir.global_dtors").verify(|op| verify_list(op, "dtors")).verify_symbols(|op| verify_listed(op, "dtors"));
}

/// Whether the op can be translated to a module of LLVM IR, as far as we can tell.
pub(super) fn is_module(op: Op<'_>) -> bool {
    (op.has(Flag::SymbolTable) && op.has(Flag::IsolatedFromAbove)) || is_opaque(op)
}

/// The symbol in the module around the op, if it is one of `kinds`.
fn lookup<'m>(op: Op<'m>, reference: Option<&Attr>, kinds: &[&str]) -> Option<Op<'m>> {
    let reference = reference?;
    let found =
        op.lookup_symbol(reference).or_else(|| op.ancestors().find(|&it| is_module(it))?.lookup_inside(reference));
    found.filter(|found| kinds.contains(&found.name()))
}

/// [`lookup`] of the op's attribute `attr`. `kinds_text` words the kinds for the error.
fn resolve<'m>(op: Op<'m>, attr: &'static str, kinds: &[&str], kinds_text: &str) -> Result<Op<'m>> {
    lookup(op, op.attr(attr), kinds).ok_or_else(|| {
        let error = op.error(format!("must reference a global defined by {kinds_text}"));
        error.with_code(Code::Symbol).with_focus(Focus::Attr(attr))
    })
}

/// `comdat(@table::@selector)`, if that is next.
pub(super) fn parse_comdat(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    if p.eat_keyword(COMDAT) {
        p.expect(TokenKind::LParen)?;
        state.set_attr(COMDAT, p.attr_of_class("", None, |attr| attr.as_symbol_path().is_some())?);
        p.expect(TokenKind::RParen)?;
    }
    Ok(())
}

pub(super) fn print_comdat(p: &mut Printer<'_>, op: Op<'_>) {
    if let Some(selector) = op.attr(COMDAT) {
        p.delimited(" comdat(", [selector], ")", |p, selector| p.attr(selector));
    }
}

pub(super) fn verify_comdat(op: Op<'_>) -> Verdict {
    let is_selector = |reference| op.lookup_symbol(reference).is_some_and(|found| found.is(SELECTOR));
    ensure_plain!(op, op.attr(COMDAT).is_none_or(is_selector), "expected comdat symbol");
    Ok(())
}

fn verify_selectors(op: Op<'_>) -> Verdict {
    for inner in op.children() {
        ensure_plain!(inner, inner.is(SELECTOR), "only comdat selector symbols can appear in a comdat region");
    }
    Ok(())
}

fn verify_address(op: Op<'_>) -> Verdict {
    let kinds = "'llvm.mlir.global', 'llvm.mlir.alias' or 'llvm.func' or 'llvm.mlir.ifunc'";
    let target = resolve(op, GLOBAL_NAME, &[GLOBAL, ALIAS, FUNCTION, IFUNC], kinds)?;
    let expected = match target.name() {
        GLOBAL => target.int_attr("addr_space"),
        ALIAS => initial_value(target).and_then(|pointer| address_space(pointer.ty())),
        _ => None,
    };
    ensure!(
        op => Focus::Result(0),
        expected.is_none() || expected == address_space(op.result(0).ty()),
        "pointer address space must match address space of the referenced global or alias"
    );
    Ok(())
}

fn verify_equivalent(op: Op<'_>) -> Verdict {
    let target = resolve(op, "function_name", &[FUNCTION, ALIAS], "'llvm.func' or 'llvm.mlir.alias'")?;
    let takes_global =
        |inner: Op<'_>| inner.is(ADDRESS_OF) && lookup(inner, inner.attr(GLOBAL_NAME), &[GLOBAL]).is_some();
    ensure!(op, !target.is(ALIAS) || !target.children().any(takes_global), "must reference an alias to a function");
    ensure!(op, LINKAGE.of(target) != "extern_weak", "target function with 'extern_weak' linkage not allowed");
    Ok(())
}

fn block_address<'m>(op: Op<'m>, part: &str) -> Option<&'m Attr> {
    op.attr("block_addr")?.instance()?.param(part)
}

fn block_tags(function: Op<'_>) -> FxHashSet<Attr> {
    let mut tags = FxHashSet::default();
    function.walk(&mut |op| tags.extend(op.attr("tag").filter(|_| op.is("llvm.blocktag")).cloned()));
    tags
}

fn verify_block_address(op: Op<'_>) -> Verdict {
    let holds_tag = |function: Op<'_>| {
        let tags = function.memoized("block tags", || block_tags(function));
        block_address(op, "tag").is_some_and(|tag| tags.contains(tag))
    };
    ensure!(
        op,
        lookup(op, block_address(op, "function"), &[FUNCTION]).is_some_and(holds_tag),
        "expects an existing block label target in the referenced function"
    );
    Ok(())
}

fn verify_block_owner(op: Op<'_>) -> Verdict {
    let function = lookup(op, block_address(op, "function"), &[FUNCTION]);
    ensure!(op, function.is_some(), "must reference a function defined by '{FUNCTION}'");
    Ok(())
}

fn verify_resolver(op: Op<'_>) -> Verdict {
    let (mut target, mut seen) = (lookup(op, op.attr("resolver"), &[FUNCTION, ALIAS]), FxHashSet::default());
    while let Some(alias) = target.filter(|target| target.is(ALIAS) && seen.insert(target.id())) {
        // Nothing is known of an alias that computes its address, or of the far end of a long chain.
        let address = initial_value(alias).and_then(|it| it.defining_op());
        let Some(address) = address.filter(|it| it.is(ADDRESS_OF) && seen.len() <= LONGEST_ALIAS_CHAIN) else {
            return Ok(());
        };
        target = lookup(address, address.attr(GLOBAL_NAME), &[FUNCTION, ALIAS]);
    }
    let Some(resolver) = target.filter(|it| it.is(FUNCTION)) else { bail!(op, "must have a function resolver") };
    let is_defined = resolver.body().is_some() && LINKAGE.of(resolver) != "available_externally";
    ensure!(op, is_defined, "resolver must be a definition");
    ensure!(op, type_of(resolver).is_none_or(|ty| is_pointer(ty.result)), "resolver must return a pointer");
    let space = type_attr(op, "resolver_type").and_then(address_space);
    ensure!(op, space == Some(op.int_attr("address_space").unwrap_or(0)), "resolver has incorrect type");
    Ok(())
}

/// The constructors or destructors in the attribute `name`, each with its priority and its data.
fn verify_list(op: Op<'_>, name: &str) -> Verdict {
    let is_datum = |item: &Attr| matches!(item.as_symbol_path(), Some([_])) || item.instance_of("llvm.zero").is_some();
    ensure_plain!(op, items(op.attr("data")).iter().all(is_datum), "data element must be symbol or #llvm.zero");
    ensure_plain!(
        op,
        ["priorities", "data"].iter().all(|other| items(op.attr(other)).len() == items(op.attr(name)).len()),
        "{name}, priorities, and data must have the same number of elements"
    );
    Ok(())
}

fn verify_listed(op: Op<'_>, name: &str) -> Verdict {
    for reference in items(op.attr(name)) {
        let name = reference.as_symbol().unwrap_or_default();
        let Some(function) = op.lookup_symbol(reference).filter(|found| found.is(FUNCTION)) else {
            bail!(op, "'{name}' does not reference a valid LLVM function")
        };
        ensure!(op, function.body().is_some(), "'{name}' does not have a definition");
    }
    Ok(())
}

//! Comparisons, casts, and the intrinsics on numbers.

use rilm_ir::{Attr, Op, Result, Type, Verdict, ensure, ensure_plain};
use rilm_syntax::{Hooks, OpState, Parser, Printer, TokenKind};

use super::keywords::print_attr_dict;
use super::types::{address_space, is_compatible, is_vector, members};

const PREDICATE: &str = "predicate";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ops(&["icmp", "fcmp"], |op| op.syntax(parse_comparison, print_comparison));
    hooks.ops(&["sext", "zext"], |op| op.verify(verify_extension));
    hooks.op("bitcast").verify(verify_bitcast);
    hooks.op("intr.sincos").verify(verify_sincos);
}

/// `"slt" %a, %b : i32`.
fn parse_comparison(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let span = p.span();
    let predicate = p.attr_of_class("", None, |attr| attr.as_bytes().is_some())?;
    let left = p.operand()?;
    p.expect(TokenKind::Comma)?;
    let right = p.operand()?;
    p.optional_dict(&mut state.attrs)?;
    p.expect(TokenKind::Colon)?;
    let (type_span, ty) = (p.span(), p.ty()?);
    state.operands_of(&[left, right], ty);
    let predicate = String::from_utf8_lossy(predicate.as_bytes().unwrap_or_default());
    let cases = state.def.spec.attribute(PREDICATE).and_then(|spec| spec.enumeration());
    let Some(value) = cases.and_then(|cases| cases.value_of(&predicate)) else {
        let near = rilm_ir::nearest(&predicate, cases.iter().flat_map(|it| &it.cases).map(|case| case.keyword));
        let error = p.error_at(span, format!("'{predicate}' is an incorrect value of the 'predicate' attribute"));
        return Err(error.suggesting(span, near.map(|near| format!("\"{near}\""))));
    };
    if !is_compatible(ty) {
        return Err(p.error_at(type_span, "expected LLVM dialect-compatible type"));
    }
    state.set_attr(PREDICATE, Attr::i64(value as i64));
    state.result_types.push(ty.with_element(Type::i1()));
    Ok(())
}

fn print_comparison(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.string(op.enum_attr(PREDICATE).unwrap_or_default());
    p.str(" ");
    p.values(op.operands());
    print_attr_dict(p, op, &[PREDICATE]);
    p.str(" : ");
    p.ty(op.operand(0).ty());
}

fn verify_extension(op: Op<'_>) -> Verdict {
    let (from, to) = (op.operand(0).ty(), op.result(0).ty());
    if is_vector(from) {
        ensure_plain!(op, is_vector(to), "input type is a vector but output type is an integer");
        ensure_plain!(op, from.with_element(to.element()) == to, "input and output vectors are of incompatible shape");
    } else {
        ensure_plain!(op, !is_vector(to), "input type is an integer but output type is a vector");
    }
    ensure_plain!(
        op,
        to.element().width() > from.element().width(),
        "integer width of the output type is smaller or equal to the integer width of the input type"
    );
    Ok(())
}

fn verify_bitcast(op: Op<'_>) -> Verdict {
    let (from, to) = (op.operand(0).ty(), op.result(0).ty());
    let (source, target) = (address_space(from.element()), address_space(to.element()));
    ensure!(op, source.is_some() == target.is_some(), "can only cast pointers from and to pointers");
    if source.is_some() {
        ensure!(op, from.is_vector() || !to.is_vector(), "cannot cast pointer to vector of pointers");
        ensure!(op, to.is_vector() || !from.is_vector(), "cannot cast vector of pointers to pointer");
    }
    ensure!(op, source == target, "cannot cast pointers of different address spaces, use 'llvm.addrspacecast' instead");
    Ok(())
}

fn verify_sincos(op: Op<'_>) -> Verdict {
    let (operand, result) = (op.operand(0).ty(), op.result(0).ty());
    ensure!(
        op,
        members(result).is_some_and(|members| members == [operand; 2]),
        "expected result type to be an homogeneous struct with two elements matching the operand type, but got '{result}'"
    );
    Ok(())
}

//! The syntax that the smt ops and constants have in C++, and the names of their results.

use rilm_ir::{Attr, AttrKind, Instance, Op, Result, Signedness, Type, TypeKind};
use rilm_syntax::{AttrPrinter, Delimiter, Hooks, OpState, Parser, Print, Printer, TokenKind};

use super::{BITS, bits, bits_of, width};
use crate::shared::query::text;
use crate::shared::syntax::print_types;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.attr("bv").syntax(parse_bits, print_bits);
    hooks.ops(&["eq", "distinct"], |op| op.syntax(parse_comparison, print_comparison));
    hooks.op("bv.repeat").syntax(parse_repeat, print_repeat);
    hooks
        .op("int.constant")
        .syntax(parse_integer, print_integer)
        .result_names(|op, name| name(op.result(0), &format!("c{}", integer(op))));
    hooks.op("bv.constant").result_names(|op, name| {
        let (value, ty) = op.attr("value").and_then(bits).unwrap_or((0, op.result(0).ty()));
        name(op.result(0), &format!("c{value}_bv{}", width(ty).unwrap_or(0)));
    });
    hooks
        .op("constant")
        .result_names(|op, name| name(op.result(0), if op.int_attr("value") == Some(1) { "true" } else { "false" }));
    hooks.op("declare_fun").result_names(|op, name| name(op.result(0), &text(op, "namePrefix")));
}

/// The signed number that the lowest bits of `value` spell.
fn sign_extended(value: i128, width: i64) -> i128 {
    if (1..128).contains(&width) { value << (128 - width) >> (128 - width) } else { value }
}

/// `<5> : !smt.bv<8>`. The type is no parameter in ODS, so it is kept after the one that is.
fn parse_bits(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let (start, value) = (p.span(), p.enclosed("", |p| p.integer::<i128>())?);
    let ty = p.eat(TokenKind::Colon).then(|| p.ty()).transpose()?;
    let Some((ty, width)) = ty.and_then(|ty| Some((ty, width(ty)?))) else {
        return Err(p.error_at(start, "explicit bit-vector type required"));
    };
    let needed = if value < 0 { 129 - value.leading_ones() } else { 128 - value.leading_zeros() };
    if i64::from(needed) > width {
        return Err(p.error_at(start, format!("integer value out of range for given bit-vector type '{ty}'")));
    }
    Ok(vec![Attr::int(sign_extended(value, width), Type::int(128)), Attr::of_type(ty)])
}

fn print_bits(p: &mut AttrPrinter, it: &Instance) {
    if let Some((value, ty)) = bits_of(it) {
        write!(p, "<{value}> : ");
        p.ty(ty);
    }
}

fn parse_comparison(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let operands = p.operand_list(Delimiter::None)?;
    p.optional_dict(&mut state.attrs)?;
    state.operands_of(&operands, p.colon_type()?);
    state.result_types.push(p.registry.make_type("smt.bool", Vec::new()));
    Ok(())
}

fn print_comparison(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited(" ", op.operands().iter(), "", Printer::value);
    p.attr_dict(op, &[]);
    print_types(p, op.operands().types().take(1));
}

fn parse_repeat(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (start, count) = (p.span(), p.integer::<i128>()?);
    p.expect_keyword("times")?;
    if count <= 0 {
        return Err(p.error_at(start, "integer must be positive"));
    }
    let (at_input, input) = (p.span(), p.operand()?);
    p.optional_dict(&mut state.attrs)?;
    let ty = p.colon_type()?;
    let width = width(ty).ok_or_else(|| p.error_at(at_input, "input must have bit-vector type"))?;
    let count = i64::try_from(count).map_err(|_| p.error_at(start, "integer must fit into 63 bits"))?;
    let too_wide = "result bit-width (provided integer times bit-width of the input type) must fit into 63 bits";
    let total = count.checked_mul(width).ok_or_else(|| p.error_at(start, too_wide))?;
    state.operand(input, ty);
    state.result_types.push(p.registry.make_type(BITS, vec![Attr::i64(total)]));
    Ok(())
}

fn print_repeat(p: &mut Printer<'_>, op: Op<'_>) {
    let widths = width(op.result(0).ty()).zip(width(op.operand(0).ty()));
    write!(p, " {} times", widths.and_then(|(total, one)| total.checked_div(one)).unwrap_or(0));
    print_comparison(p, op);
}

/// MLIR keeps the number in four bits a digit, and one more if the highest is set; and zero in 64.
fn parse_integer(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (start, literal) = (p.span(), if p.at(TokenKind::Minus) { p.peek() } else { p.token() });
    let value = p.integer::<i128>()?;
    let digits = literal.text().trim_start_matches("0x").trim_start_matches('0').len() as u32;
    let significant = 128 - value.unsigned_abs().leading_zeros();
    let width = if digits == 0 { 64 } else { (4 * digits).max(significant + 1) };
    if width >= 128 {
        return Err(p.error_at(start, "integer value too large"));
    }
    let ty = Type::new(TypeKind::Int(width, Signedness::Unsigned));
    state.set_attr("value", Attr::int(value, ty));
    state.result_types.push(p.registry.make_type("smt.int", Vec::new()));
    p.optional_dict(&mut state.attrs)
}

fn integer(op: Op<'_>) -> String {
    match op.attr("value").map(Attr::kind) {
        Some(AttrKind::Int(value, ty)) => sign_extended(*value, ty.scalar_width().unwrap_or(128).into()).to_string(),
        Some(AttrKind::WideInt(value, _)) => value.to_string(),
        _ => String::new(),
    }
}

fn print_integer(p: &mut Printer<'_>, op: Op<'_>) {
    write!(p, " {}", integer(op));
    p.attr_dict(op, &["value"]);
}

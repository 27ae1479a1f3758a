//! The `complex` dialect.

use rilm_ir::{Attr, Instance, Op, Result, Type, TypeKind, Verdict, bail, ensure};
use rilm_syntax::{AttrPrinter, Hooks, Parser, Print, TokenKind};

use crate::shared::query::is_number;

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("constant").verify(verify_constant).result_names(|op, name| name(op.result(0), "cst"));
    hooks.op("bitcast").verify(verify_bitcast);
    hooks.attr("number").syntax(parse_number, print_number);
}

fn verify_constant(op: Op<'_>) -> Verdict {
    let Some([real, imaginary]) = op.attr("value").and_then(Attr::as_array) else {
        bail!(op, "requires 'value' to be a complex constant, represented as array of two values")
    };
    let number_type = |part: &Attr| part.ty().filter(|_| is_number(part));
    let (Some(real), Some(imaginary)) = (number_type(real), number_type(imaginary)) else {
        bail!(op, "requires attribute's elements to be float or integer attributes")
    };
    let Some(part) = op.result(0).ty().complex_part() else { return Ok(()) };
    ensure!(
        op,
        real == part && imaginary == part,
        "requires attribute's element types ('{real}', '{imaginary}') to match the element type of the op's return type \
         ('{part}')"
    );
    Ok(())
}

fn verify_bitcast(op: Op<'_>) -> Verdict {
    let (from, to) = (op.operand(0).ty(), op.result(0).ty());
    if from == to {
        return Ok(());
    }
    let bits = |ty: Type| ty.complex_part().map_or(ty.width(), |part| Some(2 * part.width()?));
    ensure!(op, bits(from).is_some(), "operand must be int/float/complex");
    ensure!(op, bits(to).is_some(), "result must be int/float/complex");
    let one_is_complex = from.complex_part().is_some() != to.complex_part().is_some();
    ensure!(op, one_is_complex, "requires that either input or output has a complex type");
    ensure!(op, bits(from) == bits(to), "casting bitwidths do not match");
    Ok(())
}

/// `<:f32 1.0, 0.0>`.
fn parse_number(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    p.enclosed("", |p| {
        let (start, part) = (p.span(), p.colon_type()?);
        if !part.is_float() {
            return Err(p.error_at(start, "element type of the complex attribute must be float like type."));
        }
        let real = Attr::float(p.float()?, part);
        p.expect(TokenKind::Comma)?;
        Ok(vec![real, Attr::float(p.float()?, part), Attr::of_type(Type::new(TypeKind::Complex(part)))])
    })
}

fn print_number(p: &mut AttrPrinter, number: &Instance) {
    p.delimited("<:", number.params[0].ty(), " ", AttrPrinter::ty);
    p.delimited("", &number.params[..2], ">", AttrPrinter::untyped_attr);
}

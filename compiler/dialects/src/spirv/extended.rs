//! The ops of the extended instruction sets, `spirv.GL.*` and `spirv.CL.*`, where ODS does not say all.

use rilm_ir::{Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Printer, TokenKind};

use super::SpirvType;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ops(&["GL.FClamp", "GL.SClamp", "GL.UClamp", "GL.Fma"], |op| op.syntax(parse_one_type, print_one_type));
    hooks.op("GL.FrexpStruct").verify(verify_frexp);
    hooks.op("GL.Ldexp").verify(verify_ldexp);
}

/// `%a, %b : type`, or where the types differ, `(%a, %b) : (types) -> type`.
fn parse_one_type(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (start, spelled_out) = (p.span(), p.at(TokenKind::LParen));
    let operands = p.operand_list(if spelled_out { Delimiter::Paren } else { Delimiter::None })?;
    p.optional_dict(&mut state.attrs)?;
    let ty = p.colon_type()?;
    if !spelled_out {
        state.operands_of(&operands, ty);
        state.result_types.push(ty);
        return Ok(());
    }
    let (inputs, results) = ty.signature().ok_or_else(|| p.error_at(start, "expected function type"))?;
    state.result_types.extend(results);
    p.resolve(state, &operands, inputs, start)
}

fn print_one_type(p: &mut Printer<'_>, op: Op<'_>) {
    let ty = op.result(0).ty();
    if op.operands().types().any(|operand| operand != ty) {
        return p.generic_op_after_name(op);
    }
    p.str(" ");
    p.values(op.operands());
    p.attr_dict(op, &[]);
    p.str(" : ");
    p.ty(ty);
}

/// The length of a vector; `None` for a scalar.
fn components(ty: Type) -> Option<i64> {
    ty.element_count().filter(|_| ty.is_vector())
}

fn verify_frexp(op: Op<'_>) -> Verdict {
    let Some(SpirvType::Struct(result)) = SpirvType::of(op.result(0).ty()) else { return Ok(()) };
    let fail = |message: &str| Err(op.plain_error(message));
    let [significand, exponent] = result.members.as_slice() else {
        return fail("result type must be a struct type with two memebers");
    };
    let operand = op.operand(0).ty();
    if significand.ty != operand {
        return fail("member zero of the resulting struct type must be the same type as the operand");
    }
    let scalar = if exponent.ty.is_vector() { exponent.ty.element() } else { exponent.ty };
    if !scalar.is_int() || scalar.width() != Some(32) {
        return fail("member one of the resulting struct type must be a scalar or vector of 32 bit integer type");
    }
    if components(exponent.ty) != components(operand) {
        return fail(
            "member one of the resulting struct type must have the same number of components as the operand type",
        );
    }
    Ok(())
}

fn verify_ldexp(op: Op<'_>) -> Verdict {
    let (x, exponent) = (op.operand(0).ty(), op.operand(1).ty());
    if x.is_vector() != exponent.is_vector() {
        bail!(op, "operands must both be scalars or vectors");
    }
    ensure!(op, components(x) == components(exponent), "operands must have the same number of elements");
    Ok(())
}

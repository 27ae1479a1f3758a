//! The arithmetic ops that ODS does not fully describe.

use rilm_ir::{Op, Result, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Printer, TokenKind};

use super::SpirvType;
use super::types::bit_width;
use crate::shared::syntax::print_types;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ops(&["IAddCarry", "ISubBorrow", "SMulExtended", "UMulExtended"], |op| {
        op.syntax(parse_extended, print_extended).verify(verify_extended)
    });
    hooks.ops(&["ShiftLeftLogical", "ShiftRightArithmetic", "ShiftRightLogical"], |op| op.verify(verify_shift));
    hooks.ops(&["SDot", "SUDot", "UDot", "SDotAccSat", "SUDotAccSat", "UDotAccSat"], |op| op.verify(verify_dot));
    hooks.op("VectorTimesScalar").verify(verify_scaling);
}

fn parse_extended(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    p.optional_dict(&mut state.attrs)?;
    let operands = p.operand_list(Delimiter::None)?;
    p.expect(TokenKind::Colon)?;
    let (start, ty) = (p.span(), p.ty()?);
    match SpirvType::of(ty) {
        Some(SpirvType::Struct(result)) if result.members.len() == 2 => {
            state.result_types.push(ty);
            p.resolve(state, &operands, &[result.members[0].ty; 2], start)
        }
        _ => Err(p.error_at(start, "expected spirv.struct type with two members")),
    }
}

fn print_extended(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.attr_dict(op, &[]);
    p.values(op.operands());
    print_types(p, [op.result(0).ty()]);
}

fn verify_extended(op: Op<'_>) -> Verdict {
    let Some(SpirvType::Struct(result)) = SpirvType::of(op.result(0).ty()) else { return Ok(()) };
    ensure!(op, result.members.len() == 2, "expected result struct type containing two members");
    let mut types = op.operands().types().chain(result.members.iter().map(|member| member.ty));
    ensure!(
        op,
        types.all(|ty| ty == op.operand(0).ty()),
        "expected all operand types and struct member types are the same"
    );
    Ok(())
}

fn verify_shift(op: Op<'_>) -> Verdict {
    let (base, result) = (op.operand(0).ty(), op.result(0).ty());
    ensure_plain!(
        op,
        base == result,
        "expected the same type for the first operand and result, but provided '{base}' and '{result}'"
    );
    Ok(())
}

fn verify_dot(op: Op<'_>) -> Verdict {
    let factor = op.operand(0).ty();
    let (needed, width) = (bit_width(factor), bit_width(op.result(0).ty()));
    match (factor.is_int(), op.enum_attr("format")) {
        (true, None) => bail!(op, "requires Packed Vector Format attribute for integer vector operands"),
        (true, Some(format)) if needed != 32 => {
            bail!(
                op,
                "with specified Packed Vector Format ({format}) requires integer vector operands to be 32-bits wide"
            )
        }
        (false, Some(_)) => bail!(op, "with invalid format attribute for vector operands of type '{factor}'"),
        _ => {}
    }
    ensure!(
        op,
        needed <= width,
        "result type has insufficient bit-width ({width} bits) for the specified vector operand type ({needed} bits)"
    );
    Ok(())
}

fn verify_scaling(op: Op<'_>) -> Verdict {
    let result = op.result(0).ty();
    ensure!(op, op.operand(0).ty() == result, "vector operand and result type mismatch");
    ensure!(op, op.operand(1).ty() == result.element(), "scalar operand and result element type match");
    Ok(())
}

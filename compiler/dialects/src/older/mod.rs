//! What older releases of MLIR wrote, and what it is today.

use rilm_ir::{DYNAMIC, Result, Type};
use rilm_syntax::{Delimiter, OlderOp, OpState, ParseOp, Parser, TokenKind};

/// Ops whose name changed, and the reader of their old syntax if that changed too.
const RENAMED: &[(&str, &str, Option<ParseOp>)] = &[
    ("absf", "math.absf", None),
    ("addf", "arith.addf", None),
    ("addi", "arith.addi", None),
    ("ceilf", "math.ceil", None),
    ("cmpf", "arith.cmpf", None),
    ("cmpi", "arith.cmpi", None),
    ("constant", "arith.constant", None),
    ("divf", "arith.divf", None),
    ("divi_signed", "arith.divsi", None),
    ("floorf", "math.floor", None),
    ("func", "func.func", None),
    ("linalg.init_tensor", "tensor.empty", Some(init_tensor)),
    ("mulf", "arith.mulf", None),
    ("muli", "arith.muli", None),
    ("negf", "arith.negf", None),
    ("select", "arith.select", None),
    ("subf", "arith.subf", None),
    ("subi", "arith.subi", None),
];

/// Dialects and families that were renamed as a whole, the longest first.
const PREFIXES: &[(&str, &str)] = &[("spv.GLSL.", "spirv.GL."), ("spv.OCL.", "spirv.CL."), ("spv.", "spirv.")];

pub fn op(name: &str, p: &Parser<'_>) -> Option<OlderOp> {
    // Today's `constant @f` is the func dialect's, and the old op took no string.
    if name == "constant" && (p.at(TokenKind::At) || p.at(TokenKind::String)) {
        return None;
    }
    if let Ok(index) = RENAMED.binary_search_by_key(&name, |&(old, ..)| old) {
        let (_, today, parse) = RENAMED[index];
        return Some(OlderOp { name: today.into(), parse });
    }
    let today = PREFIXES.iter().find_map(|(old, today)| Some(format!("{today}{}", name.strip_prefix(old)?)))?;
    Some(OlderOp { name: today.into(), parse: None })
}

/// `[3, %n] : tensor<3x?xf32>`.
fn init_tensor(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let start = p.span();
    let sizes = p.list(Delimiter::Square, |p| match p.optional_operand()? {
        Some(size) => {
            state.operand(size, Type::index());
            Ok(DYNAMIC)
        }
        None => p.integer(),
    })?;
    let list = p.span_from(start);
    p.optional_dict(&mut state.attrs)?;
    let ty = p.colon_type()?;
    if ty.shape() != sizes {
        return Err(p.error_at(list, format!("sizes do not match the type '{ty}'")));
    }
    state.result_types.push(ty);
    Ok(())
}

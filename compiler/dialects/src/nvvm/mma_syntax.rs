//! The syntax of the `mma` ops: `A[%a] B[%b] C[%c] ... {attributes} : (a, b, c) -> result`.

use rilm_ir::{OPERAND_SEGMENTS, Op, Result, Type};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, TokenKind};

use super::half_pair;
use crate::shared::enum_case;

pub(super) const MATRICES: [&str; 3] = ["A", "B", "C"];
pub(super) const ELEMENT_ATTRS: [&str; 2] = ["multiplicandAPtxType", "multiplicandBPtxType"];

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ops(&["mma.sync", "mma.sp.sync", "mma.block_scale", "mma.sp.block_scale"], |op| op.syntax(parse, print));
}

/// The lists after the matrices, each with the widths of its integers.
fn extras(op: &str) -> impl Iterator<Item = (&'static str, &'static [u32])> + use<> {
    const SPARSE: [(&str, &[u32]); 2] = [("sparseMetadata", &[32]), ("selector", &[32])];
    const SCALED: [(&str, &[u32]); 2] = [("scaleA", &[32, 16, 16]), ("scaleB", &[32, 16, 16])];
    [op.contains(".sp.").then_some(SPARSE), op.ends_with("scale").then_some(SCALED)].into_iter().flatten().flatten()
}

/// The element type that registers of this type hold, where they can hold only one.
pub(super) fn implied_element(register: Type, is_sum: bool) -> Option<&'static str> {
    match register {
        _ if register == Type::f64() => Some("f64"),
        _ if register == Type::f16() || register == half_pair() => Some("f16"),
        _ if register == Type::f32() => Some(if is_sum { "f32" } else { "tf32" }),
        _ => (register.is_int() && is_sum).then_some("s32"),
    }
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let (name, mut lists) = (state.name_span, Vec::new());
    for keyword in MATRICES.into_iter().chain(extras(state.def.name).map(|(keyword, _)| keyword)) {
        p.expect_keyword(keyword)?;
        lists.push(p.operand_list(Delimiter::OptionalSquare)?);
    }
    p.optional_dict(&mut state.attrs)?;
    p.expect(TokenKind::Colon)?;
    let types = p.list(Delimiter::Paren, Parser::ty)?;
    if types.len() != MATRICES.len() {
        return Err(
            p.error_at(name, format!("expected one type for each operand segment but got {} types", types.len()))
        );
    }
    p.expect(TokenKind::Arrow)?;
    state.result_types.push(p.ty()?);
    lists.iter().zip(&types).for_each(|(list, &ty)| state.operands_of(list, ty));
    let mut segments: Vec<_> = lists[..3].iter().map(Vec::len).collect();
    for (list, (_, widths)) in lists[3..].iter().zip(extras(state.def.name)) {
        p.resolve(state, list, &widths.iter().map(|&width| Type::int(width)).collect::<Vec<_>>(), name)?;
        segments.extend(widths.iter().map(|_| 1));
    }
    state.set_segment_sizes(&segments);
    for (attr, ty) in ELEMENT_ATTRS.into_iter().zip(types) {
        if state.attr(attr).is_none() {
            // For this op MLIR reads the factors' registers as if they held the sum.
            let implied = implied_element(ty, state.def.name == "nvvm.mma.sync");
            let missing =
                || p.error_at(name, format!("attribute {attr} is not provided explicitly and cannot be inferred"));
            let element = implied.and_then(|it| enum_case(p.registry, "nvvm.mma_type", it)).ok_or_else(missing)?;
            state.set_attr(attr, element);
        }
    }
    Ok(())
}

fn print(p: &mut Printer<'_>, op: Op<'_>) {
    let (after, mut next) = (if op.is("nvvm.mma.sync") { "] " } else { "]" }, op.operand_range(2).end);
    for (group, keyword) in MATRICES.into_iter().enumerate() {
        p.delimited(&format!(" {keyword}["), op.operand_group(group).iter(), after, Printer::value);
    }
    for (keyword, widths) in extras(op.name()) {
        p.delimited(
            &format!(" {keyword}["),
            op.operands().slice(next..next + widths.len()).iter(),
            "]",
            Printer::value,
        );
        next += widths.len();
    }
    let is_implied = op.operands().types().next().and_then(|ty| implied_element(ty, false)).is_some();
    p.attr_dict(op, &[OPERAND_SEGMENTS, ELEMENT_ATTRS[0], ELEMENT_ATTRS[1]][..if is_implied { 3 } else { 1 }]);
    p.str(" : ");
    p.functional_type((0..3).filter_map(|group| op.operand_group(group).types().next()), op.results().types());
}

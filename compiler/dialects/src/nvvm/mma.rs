//! The registers that each variant of the `mma` ops takes.

use itertools::Itertools;
use rilm_ir::{Op, Result, Type, Verdict, bail, ensure};
use rilm_syntax::Hooks;

use super::mma_syntax::{ELEMENT_ATTRS, MATRICES, implied_element};
use super::{Registers, case, half_pair, has, members, sizes};

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("mma.sync").verify(|op| verify_registers(op, 1).and_then(|()| verify_layouts(op)));
    hooks.op("mma.sp.sync").verify(|op| verify_registers(op, 2));
    hooks.op("mma.block_scale").verify(|op| verify_scaled(op, 32, "mma"));
    hooks.op("mma.sp.block_scale").verify(|op| {
        ensure!(op, has(op, "orderedMetadata"), "'orderedMetadata' attribute is mandatory");
        verify_scaled(op, 64, "sparse mma")
    });
}

struct Variant {
    /// What each of A, B and C may be.
    operands: [Vec<Registers>; 3],
    results: Vec<Registers>,
}

/// How many elements a row of one tile has, for the element types that are packed in integers.
fn integer_depth(element: &str) -> Option<i64> {
    match element {
        "s8" | "u8" => Some(16),
        "s4" | "u4" => Some(32),
        _ => (element == "b1").then_some(128),
    }
}

/// `None` if there is no variant of the op's shape. Only one in `sparsity` of the elements of A is given.
fn variant(op: Op<'_>, element: &str, sparsity: i64) -> Result<Option<Variant>> {
    let ([m, n, k], integer) = (sizes(op), integer_depth(element));
    let (factor, depth) = match (m, element, integer) {
        (8, ..) if sparsity > 1 => return Ok(None),
        (8 | 16, _, Some(depth)) if sparsity == 1 || element != "b1" => (Type::i32(), depth),
        (8, "f16", _) => (half_pair(), 4),
        (8, "f64", _) => (Type::f64(), 4),
        (16, "f16", _) => (half_pair(), 8),
        (16, "bf16", _) => (Type::i32(), 8),
        (16, "tf32", _) => (Type::i32(), 4),
        (16, ..) if sparsity > 1 && element.starts_with('e') => (Type::i32(), 32),
        (16, ..) => return Err(op.plain_error(format!("invalid shape or multiplicand type: {element}"))),
        _ => return Ok(None),
    };
    if m == 16 {
        let sum = op.values("operandC").types().next().and_then(|ty| implied_element(ty, true));
        let result = members(op.result(0).ty()).and_then(|members| implied_element(*members.first()?, true));
        ensure!(op, sum.zip(result).is_none_or(|(sum, result)| sum == result), "ctype does not match dtype");
    }
    // With this shape and type, each quarter of the warp works on a product of its own.
    let copies = if (m, element) == (8, "f16") { 4 } else { 1 };
    let count = copies * m / 4;
    let sums = match (integer, element) {
        (Some(_), _) => vec![Registers(count, Type::i32())],
        (_, "f64") => vec![Registers(count, Type::f64())],
        _ => vec![Registers(count / 2, half_pair()), Registers(count, Type::f32())],
    };
    let results = sums[usize::from(matches!(element, "bf16" | "tf32"))..].to_vec();
    let tiles = (k / depth).clamp(0, 4) * if copies > 1 { 2 } else { 1 };
    let operands = [vec![Registers(m / 8 * tiles / sparsity, factor)], vec![Registers(tiles, factor)], sums];
    let is_deep = m == 16 && k == 2 * sparsity * depth && !element.starts_with('e');
    Ok((n == 8 && (k == sparsity * depth || is_deep)).then_some(Variant { operands, results }))
}

fn verify_registers(op: Op<'_>, sparsity: i64) -> Verdict {
    let ([element, _], [m, n, k], result) = (ELEMENT_ATTRS.map(|name| case(op, name)), sizes(op), op.result(0).ty());
    let Some(variant) = variant(op, element, sparsity)? else {
        bail!(op, "unimplemented variant for MMA shape <{m}, {n}, {k}>")
    };
    for (group, (allowed, name)) in variant.operands.iter().zip(MATRICES).enumerate() {
        let found = op.operand_group(group).types();
        ensure!(
            op,
            allowed.iter().any(|registers| registers.are(found.clone())),
            "Could not match types for the {name} operands; expected one of {} but got {}",
            allowed.iter().map(|Registers(count, ty)| format!("{count}x{ty}")).join(" "),
            found.clone().join(", ")
        );
    }
    let structure =
        |&Registers(count, ty): &Registers| format!("!llvm.struct<({})>", (0..count).map(|_| ty).join(", "));
    ensure!(
        op,
        variant.results.iter().any(|registers| registers.make_up(result)),
        "Could not match allowed types for the result; expected one of {} but got {result}",
        variant.results.iter().map(structure).join(", ")
    );
    if integer_depth(element).is_some() {
        let needed = if element == "b1" { "b1Op" } else { "intOverflowBehavior" };
        ensure!(op, has(op, needed), "op requires {needed} attribute");
    }
    Ok(())
}

fn verify_layouts(op: Op<'_>) -> Verdict {
    let ([element, other], [m, n, k]) = (ELEMENT_ATTRS.map(|name| case(op, name)), sizes(op));
    ensure!(
        op,
        (m, element) == (8, "f16") || (case(op, "layoutA"), case(op, "layoutB")) == ("row", "col"),
        "requires layoutA = #nvvm.mma_layout<row> and layoutB = #nvvm.mma_layout<col> for shape <{m}, {n}, {k}> with \
         element types {element} and {other}. Only m8n8k4 with f16 supports other layouts."
    );
    Ok(())
}

/// `depth` is the `k` for bytes. That for nibbles is twice as much.
fn verify_scaled(op: Op<'_>, depth: i64, what: &str) -> Verdict {
    let ([m, n, k], kind, scale) =
        (sizes(op), case(op, "kind"), (case(op, "scaleVecSize"), case(op, "blockScaleFormat")));
    ensure!(op, (m, n) == (16, 8) && [depth, 2 * depth].contains(&k), "unsupported Geom for {what} with block scaling");
    let name = format!("mma.m16n8k{k}");
    if k == depth {
        let fits = kind == "mxf8f6f4" && scale == ("x1", "ue8m0");
        ensure!(op, fits, "unsupported Kind, ScaleVecSize and BlockScaleFormat attributes for {name}");
        return Ok(());
    }
    ensure!(
        op,
        ELEMENT_ATTRS.map(|it| case(op, it)) == ["e2m1"; 2],
        "unsupported MMATypes attribute for {name}.(mxf4nvf4|mxf4)"
    );
    match (kind, scale) {
        ("mxf4" | "mxf4nvf4", ("x2", "ue8m0")) | ("mxf4nvf4", ("x4", "ue4m3")) => Ok(()),
        ("mxf4", ("x2", _)) => bail!(op, "unsupported BlockScaleFormat attribute for {name}.mxf4"),
        ("mxf4", _) => bail!(op, "unsupported ScaleVecSize attribute for {name}.mxf4"),
        ("mxf4nvf4", _) => bail!(op, "unsupported ScaleVecSize and BlockScaleFormat attributes for {name}.mxf4nvf4"),
        _ => bail!(op, "unsupported Kind attribute for {name}"),
    }
}

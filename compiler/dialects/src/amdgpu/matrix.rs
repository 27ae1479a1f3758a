//! Matrix multiplication by a whole wave.

use rilm_ir::{Attr, Op, Result, Type, Verdict, ensure};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Hooks, Parser, Printer};

use super::{element_width, length, number};

const WAVE: i64 = 64;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.directive("MNKDimensionList", Directive::new(parse_sizes, print_sizes));
    hooks.op("mfma").verify(mfma);
    hooks.op("sparse_mfma").verify(sparse_mfma);
    hooks.op("wmma").verify(wmma);
    hooks.op("scaled_wmma").verify(scaled_wmma);
}

fn parse_sizes(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let sizes = p.dimensions(false, false)?;
    if sizes.len() != 3 {
        return Err(p.error("expected 3 dimensions in MNK dimension list"));
    }
    sizes.into_iter().enumerate().for_each(|(slot, size)| slots.set_attr(slot, Attr::int(size, Type::i32())));
    Ok(())
}

fn print_sizes(p: &mut Printer<'_>, parts: Parts<'_>) {
    p.dimensions(&[0, 1, 2].map(|slot| parts.attr(slot).and_then(Attr::as_int).unwrap_or(0)));
}

fn matrices(op: Op<'_>) -> [Type; 3] {
    [0, 1, 2].map(|index| op.operand(index).ty())
}

fn is_small_float(ty: Type) -> bool {
    ty.element().is_float() && element_width(ty) <= 8
}

/// Each lane holds its share of a source and of the result.
fn shares(op: Op<'_>, source: i64, result: i64) -> Verdict {
    let rows = number(op, "m") * op.int_attr("blocks").unwrap_or(1);
    for (found, columns, what) in [(source, "k", "source"), (result, "n", "result")] {
        let expected = rows * number(op, columns) / WAVE;
        ensure!(op, found == expected, "expected {expected} {what} values for this operation but got {found}");
    }
    Ok(())
}

fn mfma(op: Op<'_>) -> Verdict {
    let [a, b, c] = matrices(op);
    if is_small_float(a) {
        ensure!(op, is_small_float(b), "expected both source operands to have small-float elements if one does");
        ensure!(op, length(a) == length(b), "expected both small-float source vectors to have the same length");
    } else {
        ensure!(op, a == b, "expected both non-small-float source operand types to match exactly");
    }
    // A wide integer stands for that many bytes.
    let packed = if a.element().is_int() && element_width(a) >= 32 { element_width(a) / 8 } else { 1 };
    shares(op, length(a) * packed, length(c))?;
    let (is_double, group) = (c.element() == Type::f64(), number(op, "cbsz"));
    ensure!(
        op,
        !is_double || op.enum_attr("blgp").is_none_or(|it| it == "none"),
        "double-precision ops do not support permuting lanes of B"
    );
    ensure!(op, !is_double || group == 0, "double-precision ops do not support permuting lanes of A");
    ensure!(
        op,
        (number(op, "abid") as u32) < 1_u32.wrapping_shl(group as u32),
        "block ID for permuting A (abid) must be below 2 ** cbsz"
    );
    let negates = ["negateA", "negateB", "negateC"].into_iter().any(|name| op.attr(name).is_some());
    ensure!(op, is_double || !negates, "negation flags only available for double-precision operations");
    Ok(())
}

fn sparse_mfma(op: Op<'_>) -> Verdict {
    let [sparse, dense, c] = matrices(op);
    ensure!(
        op,
        length(dense) == 2 * length(sparse),
        "expected dense source operand to have exactly double the number of elements of the sparse source operand"
    );
    let agree = sparse.element() == dense.element() || (is_small_float(sparse) && is_small_float(dense));
    ensure!(op, agree, "expected source operands to have the same element type");
    let (bits, sets, range, indices) = match element_width(sparse) {
        8 => (8, 2, "0 or 1", Type::vector(&[2], Type::i16())),
        _ => (16, 4, "between 0 and 3", Type::vector(&[4], Type::i8())),
    };
    ensure!(
        op,
        number(op, "cbsz") != 0 || number(op, "abid") < sets,
        "ABID must be {range} for {bits}-bit source data"
    );
    let found = op.type_of("sparseIdx");
    ensure!(op, found == indices, "expected {indices} sparse indices for {bits}-bit source data, but got '{found}'");
    shares(op, length(dense), length(c))
}

fn wmma(op: Op<'_>) -> Verdict {
    let [a, b, c] = matrices(op);
    ensure!(op, length(a) == length(b), "source vectors have different lengths: '{a}' vs. '{b}'");
    let (is_float, has) = (c.element().is_float(), |name| op.attr(name).is_some());
    let kind = if is_float { "float" } else { "int" };
    ensure!(op, a.element().is_float() == is_float, "expected {kind} sources with {kind} destination");
    let agree = is_small_float(a) || a.element() == b.element();
    ensure!(op, agree, "source element types must match (except for fp8/bf8) but have '{a}' and '{b}'");
    ensure!(op, !(is_float && has("clamp")), "clamp flag is not supported for float types");
    ensure!(
        op,
        !(is_float && (has("unsignedA") || has("unsignedB"))),
        "unsigned flags are not supported for float types"
    );
    Ok(())
}

fn scaled_wmma(op: Op<'_>) -> Verdict {
    let ([a, b, c], rows) = (matrices(op), number(op, "m"));
    ensure!(op, length(c) == rows / 2, "expected output vector of length {} but got {}", rows / 2, length(c));
    let is_tiny = |ty: Type| element_width(ty) == 4;
    ensure!(op, rows == 16 || is_tiny(a) || is_tiny(b), "32x16x128 only supports fp4 element types");
    for (name, found, expected) in [("A", length(a), rows * 4), ("B", length(b), 64)] {
        ensure!(op, found == expected, "for {rows}x16x128, source{name} must have {expected} elements but got {found}");
    }
    ensure!(op, rows == 16 || number(op, "a_first_scale_lane") == 0, "for 32x16x128, a_first_scale_lane must be 0");
    let [a, scale_a, b, scale_b] = [a, op.type_of("scaleA"), b, op.type_of("scaleB")].map(Type::element);
    let is_exponent = |scale: Type| scale.float_kind().is_some_and(|kind| kind.name() == "f8E8M0FNU");
    // Only fp4 may have a scale with a mantissa, and two fp4 matrices have the same kind of scale.
    let fits = match (is_exponent(scale_a), is_exponent(scale_b)) {
        (true, true) => true,
        (a_is, b_is) => is_tiny(a) != a_is && is_tiny(b) != b_is,
    };
    ensure!(
        op,
        fits,
        "invalid combination of matrix and scale types: sourceA='{a}', scaleA='{scale_a}', sourceB='{b}', scaleB='{scale_b}'"
    );
    Ok(())
}

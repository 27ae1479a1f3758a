//! Checks for a built library, which has no rilm behind it to judge them.

use rilm_ir::{Attr, Builder, Module, OpId, Result, ValueId};

use crate::build::{self, Index};
use crate::rewrite::{operands, replace_ops};

/// Makes each `check.expect_*` on memrefs or scalars a `cf.assert` on every element.
pub fn checks_to_assertions(module: &mut Module) -> Result {
    replace_ops(module, |op| op.name().starts_with("check.expect_"), |b, op| Ok(assert_elements(b, op)))
}

fn assert_elements(b: &mut Builder<'_>, op: OpId) -> Option<Vec<ValueId>> {
    let (values, message) = (operands(b.module, op), format!("{} does not hold", b.module.op(op).name()));
    let ty = b.ty(*values.first()?);
    (ty.is_ranked_memref() || !ty.is_shaped()).then_some(())?;
    let sizes = build::dims(b, values[0]);
    for (&size, other) in sizes.iter().zip(build::dims(b, values[values.len() - 1])) {
        let (size, other) = (build::index(b, size), build::index(b, other));
        let same = build::cmpi(b, "eq", size, other);
        build::assert(b, same, &message);
    }
    let ranges: Vec<[Index; 3]> = sizes.iter().map(|&size| [0.into(), size, 1.into()]).collect();
    build::loop_nest(b, &ranges, &[], |b, indices, _| {
        let elements: Vec<_> =
            values.iter().map(|&value| if ty.is_memref() { build::load(b, value, indices) } else { value }).collect();
        let holds = match elements[..] {
            [found, expected] => agree(b, op, found, expected),
            _ => {
                let zero = build::zero(b, ty.element());
                build::cmpi(b, if b.module.op(op).is("check.expect_false") { "eq" } else { "ne" }, elements[0], zero)
            }
        };
        build::assert(b, holds, &message);
        Vec::new()
    });
    Some(Vec::new())
}

fn agree(b: &mut Builder<'_>, op: OpId, found: ValueId, expected: ValueId) -> ValueId {
    let ty = b.ty(found);
    if let Some(part) = ty.complex_part() {
        let [real, imaginary] = ["complex.re", "complex.im"].map(|name| {
            let (found, expected) = (b.value(name, &[found], part), b.value(name, &[expected], part));
            agree(b, op, found, expected)
        });
        return build::binary(b, "arith.andi", real, imaginary);
    }
    if !ty.is_float() {
        let signless = rilm_ir::Type::int(ty.scalar_width().unwrap_or(64));
        let [found, expected] =
            [found, expected].map(|value| b.value("builtin.unrealized_conversion_cast", &[value], signless));
        return build::cmpi(b, "eq", found, expected);
    }
    let [found_nan, expected_nan] = [found, expected].map(|value| build::cmpf(b, "uno", value, value));
    let (both_nan, equal) =
        (build::binary(b, "arith.andi", found_nan, expected_nan), build::cmpf(b, "oeq", found, expected));
    let same = build::binary(b, "arith.ori", both_nan, equal);
    if !b.module.op(op).name().contains("almost") {
        return same;
    }
    let [absolute, relative] = [("atol", 1e-4), ("rtol", 0.0)].map(|(name, usual)| {
        let limit = b.module.op(op).attr_or_default(name).and_then(Attr::as_float).unwrap_or(usual);
        build::float(b, limit, ty)
    });
    let difference = build::binary(b, "arith.subf", found, expected);
    let [distance, magnitude] = [difference, expected].map(|value| build::unary(b, "math.absf", value));
    let scaled = build::binary(b, "arith.mulf", relative, magnitude);
    let beyond = build::binary(b, "arith.subf", distance, scaled);
    let close = build::cmpf(b, "ole", beyond, absolute);
    build::binary(b, "arith.ori", same, close)
}

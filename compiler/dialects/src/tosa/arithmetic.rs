//! Ops that compute: elementwise ones, constants, matrix products and Fourier transforms.

use rilm_ir::check::{broadcast_shapes, compatible_types};
use rilm_ir::{Attr, AttrKind, DYNAMIC, Op, OpInputs, Type, Verdict, bail, compatible_shapes, ensure};

use super::types::{
    conflict, dim, first_element, is_int_of, rank, same_elements, stored_element, zero_point, zero_point_value,
    zero_points,
};
use crate::quant::Quantized;
use crate::shared::types::tensor_of;

pub(super) fn constant(op: Op<'_>) -> Verdict {
    let (written, output) = (op.attr("values").and_then(Attr::ty).filter(|ty| ty.is_tensor()), op.result(0).ty());
    let Some(element) = written.map(Type::element) else { bail!(op, "expected tensors for attr/result type") };
    ensure!(
        op,
        element == output.element() || element == stored_element(output),
        "expected same attr/result element types"
    );
    Ok(())
}

pub(super) fn clamp(op: Op<'_>) -> Verdict {
    let stored = |ty: Type| {
        if Quantized::of(ty.element()).is_some_and(Quantized::is_per_tensor) {
            stored_element(ty)
        } else {
            ty.element()
        }
    };
    let element = stored(op.type_of("input"));
    ensure!(op, element == stored(op.type_of("output")), "input/output element types are incompatible.");
    let bound = |name| op.attr(name).filter(|bound| bound.ty() == Some(element));
    let (Some(min), Some(max)) = (bound("min_val"), bound("max_val")) else {
        bail!(op, "min/max attributes types are incompatible with input/output element types.")
    };
    let order = match (min.kind(), max.kind()) {
        (AttrKind::Int(min, _), AttrKind::Int(max, _)) => min.partial_cmp(max),
        _ => min.as_float().partial_cmp(&max.as_float()),
    };
    ensure!(op, order.is_some(), "min/max attributes should not be 'NaN', got min_val={min}, max_val={max}");
    ensure!(
        op,
        order.is_some_and(|order| order.is_le()),
        "expected min_val <= max_val, got min_val={min}, max_val={max}"
    );
    Ok(())
}

pub(super) fn multiply(op: Op<'_>) -> Verdict {
    let [a, b, output] = ["input1", "input2", "output"].map(|name| op.type_of(name));
    let (left, right, result) = (a.element(), b.element(), output.element());
    if result.is_int() {
        ensure!(op, left.is_int() && left == right, "requires the same element type for all operands");
        ensure!(op, left.width() <= result.width(), "invalid data type size for operands or result");
    } else {
        ensure!(op, left == result && right == result, "requires the same element type for all operands and results");
        let shift = first_element(op.value("shift")).and_then(|shift| shift.as_int());
        ensure!(op, shift.is_none_or(|shift| shift == 0), "require shift to be 0 for float type");
    }
    if let (Some(left), Some(right)) = (rank(a), rank(b)) {
        ensure!(op, left == right, "a and b operands don't have matching ranks, got {left} and {right}");
        let fits = broadcast_shapes(a.shape(), b.shape()).is_some();
        ensure!(op, fits, "a and b operands don't have broadcast-compatible shapes, got '{a}' and '{b}'");
    }
    for (name, operand) in [("a", a), ("b", b)] {
        if let Some((result, operand)) = rank(output).zip(rank(operand)).filter(|(result, operand)| result != operand) {
            bail!(op, "result type has different rank than {name}, got {result} vs {operand}");
        }
    }
    Ok(())
}

pub(super) fn negate(op: Op<'_>) -> Verdict {
    let (input, output) = (op.type_of("input1"), op.type_of("output"));
    same_elements(op, input, output)?;
    ensure!(op, compatible_types(input, output), "requires the same shape for input1 and output");
    zero_points(op, [("input1", "input1_zp"), ("output", "output_zp")])
}

pub(super) fn select(op: Op<'_>) -> Verdict {
    ["input2", "input3"].into_iter().try_for_each(|name| same_elements(op, op.type_of(name), op.type_of("output")))
}

pub(super) fn infer_comparison(inputs: OpInputs<'_>) -> Result<Vec<Type>, String> {
    let [a, b] = inputs.operands else { return Err(String::new()) };
    let shape = a.ranked_shape().zip(b.ranked_shape()).and_then(|(a, b)| broadcast_shapes(a, b));
    Ok(vec![tensor_of(shape.as_deref(), Type::i1())])
}

pub(super) fn table(op: Op<'_>) -> Verdict {
    let (Some(input), Some(output)) = (op.type_of("input1").ranked_shape(), op.type_of("output").ranked_shape()) else {
        return Ok(());
    };
    ensure!(op, input.len() == output.len(), "expected input tensor rank to equal result tensor rank");
    for (index, (&input, &output)) in input.iter().zip(output).enumerate() {
        let fits = output == DYNAMIC || output == input;
        ensure!(op, fits, "dim(result, {index}) = {output} doesn't match dim(input, {index}) = {input}");
    }
    Ok(())
}

pub(super) fn matmul(op: Op<'_>) -> Verdict {
    let [a, b] = ["a", "b"].map(|name| op.type_of(name).element());
    match [a, b].map(|ty| Quantized::of(ty).filter(|quantized| quantized.is_per_tensor())?.storage()?.width()) {
        [Some(a), Some(b)] => ensure!(op, a == b, "expect quantized operands to have same widths, got {a} and {b}"),
        [None, None] => {}
        _ => bail!(op, "expect operands to be both quantized or both not quantized, got '{a}' and '{b}'"),
    }
    let pairs = [("a", "a_zp"), ("b", "b_zp")];
    for (name, zero_point) in pairs {
        let (element, zero) = (stored_element(op.type_of(name)), stored_element(op.type_of(zero_point)));
        ensure!(
            op,
            element == zero,
            "expect input {name} and {zero_point} have the same element type, got '{element}' and '{zero}'"
        );
    }
    pairs.into_iter().try_for_each(|(name, zero_point)| zero_point_value(op, name, zero_point))
}

fn powers_of_two(op: Op<'_>, height: i64, width: i64) -> Verdict {
    for (name, size) in [("height", height), ("width", width)] {
        ensure!(
            op,
            size == DYNAMIC || (size as u64).is_power_of_two(),
            "expected {name} to be a power of two, got {size}"
        );
    }
    Ok(())
}

pub(super) fn fft(op: Op<'_>) -> Verdict {
    let size = |index| if dim(op.operand(0).ty(), index) == DYNAMIC { DYNAMIC } else { dim(op.operand(1).ty(), index) };
    powers_of_two(op, size(1), size(2))
}

pub(super) fn real_fft(op: Op<'_>) -> Verdict {
    let (input, output, imaginary) = (op.operand(0).ty(), op.result(0).ty(), op.result(1).ty());
    ensure!(op, compatible_types(output, imaginary), "expected output shapes to match, got '{output}', '{imaginary}'");
    powers_of_two(op, dim(input, 1), dim(input, 2))?;
    let (Some([outer @ .., width]), Some([result_outer @ .., result])) = (input.ranked_shape(), output.ranked_shape())
    else {
        return Ok(());
    };
    ensure!(
        op,
        compatible_shapes(outer, result_outer),
        "expected batch and height dimensions of input/output to match, got input='{input}' output='{output}'"
    );
    let fits = *width == DYNAMIC || !conflict(width / 2 + 1, *result);
    ensure!(op, fits, "expected output width to be equal to input_width / 2 + 1, got {result}");
    Ok(())
}

fn flag(op: Op<'_>, name: &str) -> bool {
    op.int_attr(name) == Some(1)
}

fn rescale_zero_points(op: Op<'_>) -> Verdict {
    let sides = [("input", "input_zp", "input_unsigned"), ("output", "output_zp", "output_unsigned")];
    for (name, ..) in sides {
        let element = stored_element(op.type_of(name));
        ensure!(op, element.is_int(), "expect {name} to have integer element type, got '{element}'");
    }
    for (name, operand, _) in sides {
        let (element, zero) = (stored_element(op.type_of(name)), stored_element(op.type_of(operand)));
        ensure!(
            op,
            zero.is_int() && zero.width() == element.width(),
            "expected {name} and {operand} to both be integer of the same bitwidth, but got '{element}' vs. '{zero}'"
        );
    }
    for (name, operand, unsigned) in sides {
        let (element, unsigned) = (op.type_of(operand).element(), flag(op, unsigned));
        match zero_point(op.value(operand), !unsigned) {
            None | Some(0) => {}
            Some(zero) if unsigned && is_int_of(element, 16) => {
                ensure!(op, zero == 32768, "expect {operand} of 0 or 32768 for unsigned int16 {name}, got {zero}");
            }
            Some(zero) => ensure!(op, is_int_of(element, 8), "expect {operand} of 0, got {zero}"),
        }
    }
    Ok(())
}

pub(super) fn rescale(op: Op<'_>) -> Verdict {
    rescale_zero_points(op)?;
    let (wide, multiplier) = (flag(op, "scale32"), op.type_of("multiplier").element());
    let width = if wide { 32 } else { 16 };
    ensure!(
        op,
        is_int_of(multiplier, width),
        "expect i{width} element type for multiplier for scale32={wide}, got '{multiplier}'"
    );
    let channels = match op.type_of("input").ranked_shape() {
        None => return Ok(()),
        Some(_) if !flag(op, "per_channel") => 1,
        Some([.., last]) => *last,
        Some([]) => bail!(op, "requires input to be at least rank 1 when per_channel is true, but got rank 0"),
    };
    for name in ["multiplier", "shift"] {
        let Some(&[size, ..]) = op.type_of(name).ranked_shape() else { break };
        let fits = size == DYNAMIC || size == channels;
        ensure!(op, fits, "expect shape of {{ {channels} }} for {name} input, got {{ {size} }}");
    }
    Ok(())
}

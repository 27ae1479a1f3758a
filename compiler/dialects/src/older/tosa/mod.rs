//! TOSA before its version 1.0, when much that is now an operand was an attribute.

mod parts;

use itertools::Itertools;
use rilm_ir::{Attr, DYNAMIC, Result, Type, find_attr};
use rilm_syntax::Parser;

use self::parts::Parts;
use super::text::{mismatch, refuse};
use crate::tosa::stored_element;

const CHANGED: &[&str] = &[
    "apply_scale",
    "argmax",
    "avg_pool2d",
    "clamp",
    "concat",
    "const",
    "const_shape",
    "conv2d",
    "conv3d",
    "depthwise_conv2d",
    "matmul",
    "max_pool2d",
    "maximum",
    "minimum",
    "mul",
    "negate",
    "pad",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "rescale",
    "reshape",
    "resize",
    "reverse",
    "slice",
    "tile",
    "transpose",
    "transpose_conv2d",
];

/// The name without its dialect, if the op is one whose form has changed.
pub(super) fn changed(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix("tosa.")?;
    CHANGED.iter().copied().find(|&changed| changed == name)
}

pub(super) fn op(p: &mut Parser<'_>) -> Result<String> {
    let Some(name) = changed(p.written_op_name()) else { return mismatch(p) };
    let mut op = Parts::parse(p, name)?;
    respell_attrs(&mut op);
    match name {
        "reduce_prod" => (op.name, op.is_changed) = ("reduce_product", true),
        "resize" if op.operands.len() == 1 && op.get("stride_fp").is_some() => {
            return refuse(
                p,
                op.span,
                "'tosa.resize' samples by 'scale' and 'border' now, not by 'stride' and 'shift'",
            );
        }
        "transpose_conv2d" if op.operands.len() == 3 && op.take("out_shape").is_some() => {
            output_padding(&mut op).or_else(|why| refuse(p, op.span, why))?;
        }
        _ => {}
    }
    match add_operands(p, &mut op) {
        Some(()) if op.is_changed => Ok(op.text()),
        _ => mismatch(p),
    }
}

/// The attributes that are still attributes, but of another kind.
fn respell_attrs(op: &mut Parts) {
    for list in ["dilation", "kernel", "out_pad", "pad", "stride"] {
        if let Some(values) = op.get(list).filter(|value| value.as_array().is_some()).and_then(Attr::to_ints) {
            op.set(list, Attr::i64_array(values));
        }
    }
    if let Some(axis) = op.get("axis").filter(|axis| axis.ty() == Some(Type::i64())).and_then(Attr::as_int) {
        op.set("axis", Attr::int(axis, Type::i32()));
    }
    for name in ["mode", "nan_mode", "rounding_mode"] {
        if let Some(keyword) = op.get(name).and_then(Attr::as_str).map(str::to_owned) {
            op.set_case(name, &keyword);
        }
    }
    if let Some(twice) = op.take("double_round") {
        op.set_case("rounding_mode", if twice.as_bool() == Some(true) { "DOUBLE_ROUND" } else { "SINGLE_ROUND" });
    }
}

/// `None` where the op is in no form that we know.
fn add_operands(p: &mut Parser<'_>, op: &mut Parts) -> Option<()> {
    let elements = op.operands.iter().map(|&(_, ty, _)| stored_element(ty)).collect_vec();
    let result = stored_element(op.result);
    match (op.name, &elements[..]) {
        ("const" | "const_shape", []) => op.rename("value", "values"),
        ("reshape", [_]) => op.shape_from_attr(p, "new_shape"),
        ("tile", [_]) => op.shape_from_attr(p, "multiples"),
        ("slice", [_]) => ["start", "size"].into_iter().try_for_each(|name| op.shape_from_attr(p, name)),
        ("resize", [_]) => ["scale", "offset", "border"].into_iter().try_for_each(|name| op.shape_from_attr(p, name)),
        ("mul", [_, _]) => {
            op.take("shift")?.as_int().and_then(|shift| op.add_numbers(p, "shift", &[shift], Type::i8()))
        }
        ("transpose", [_, _]) if op.get("perms").is_none() => {
            let order = p.constant_named(&op.operands.pop()?.0)?.to_ints()?;
            op.set("perms", Attr::i32_array(order));
            Some(())
        }
        ("pad", &[input, _] | &[input, _, _]) if op.operands[1].1.is_tensor() => pad(p, op, input),
        ("clamp", &[input]) if op.get("min_val").is_none() => clamp(op, input),
        ("rescale", &[input]) => rescale(p, op, input, result),
        ("matmul", &[a, b]) => add_zero_points(p, op, &[("a_zp", a), ("b_zp", b)]),
        ("negate", &[input]) => add_zero_points(p, op, &[("input_zp", input), ("output_zp", result)]),
        ("avg_pool2d", &[input]) => {
            add_accumulator(op, input, result);
            add_zero_points(p, op, &[("input_zp", input), ("output_zp", result)])
        }
        ("conv2d" | "conv3d" | "depthwise_conv2d" | "transpose_conv2d", &[input, weight, _]) => {
            add_accumulator(op, input, result);
            add_zero_points(p, op, &[("input_zp", input), ("weight_zp", weight)])
        }
        _ => Some(()),
    }
}

/// Each was an attribute, or a field of `quantization_info`, which was a dictionary at first. Without either it is zero.
fn add_zero_points(p: &Parser<'_>, op: &mut Parts, zero_points: &[(&str, Type)]) -> Option<()> {
    let info = op.take("quantization_info");
    zero_points.iter().try_for_each(|&(name, element)| {
        let zero = match &info {
            Some(info) => {
                info.as_dict().map_or_else(|| info.instance()?.param(name), |fields| find_attr(fields, name))?.as_int()
            }
            None => op.take(name).map_or(Some(0), |zero| zero.as_int()),
        };
        op.add_numbers(p, name, &[zero?], element)
    })
}

fn add_accumulator(op: &mut Parts, input: Type, result: Type) {
    let ty = match input.width() {
        _ if input == Type::f16() && result == input => input,
        _ if input.is_float() => Type::f32(),
        Some(16) if result.width() == Some(48) => result,
        _ => Type::i32(),
    };
    if op.get("acc_type").is_none() {
        op.set("acc_type", Attr::of_type(ty));
    }
}

/// The padding was a tensor. Its value was the zero point, or a tensor of rank 0.
fn pad(p: &mut Parser<'_>, op: &mut Parts, input: Type) -> Option<()> {
    let value = op.operands.split_off(2).pop();
    let padding = p.constant_named(&op.operands.pop()?.0)?.to_ints()?;
    op.add_shape(p, "padding", &padding);
    let Some((value, ty, text)) = value else { return add_zero_points(p, op, &[("input_zp", input)]) };
    op.take("quantization_info");
    op.add_shape(p, "one", &[1]);
    let (shape, _, shape_type) = op.operands.pop()?;
    let (reshape, inputs) = (format!("tosa.reshape {value}, {shape}"), format!("{text}, {shape_type}"));
    op.add_operand(p, "value", &reshape, &inputs, Type::tensor(&[1], ty.element()).to_string());
    Some(())
}

fn clamp(op: &mut Parts, input: Type) -> Option<()> {
    for (bound, float, int) in [("min_val", "min_fp", "min_int"), ("max_val", "max_fp", "max_int")] {
        let (float, int) = (op.take(float)?.as_float()?, op.take(int)?.as_int()?);
        op.set(bound, if input.is_float() { Attr::float(float, input) } else { saturated(int, input)? });
    }
    Some(())
}

fn saturated(value: i64, ty: Type) -> Option<Attr> {
    let width = ty.width().filter(|width| (1..=64).contains(width))?;
    let (low, high) = if ty.is_unsigned() {
        (0, (1i128 << width) - 1)
    } else {
        (-(1i128 << (width - 1)), (1i128 << (width - 1)) - 1)
    };
    Some(Attr::int(i128::from(value).clamp(low, high), ty))
}

/// At first only their types said that the input or the output is unsigned.
fn rescale(p: &Parser<'_>, op: &mut Parts, input: Type, result: Type) -> Option<()> {
    let multiplier = if op.get("scale32")?.as_bool()? { Type::i32() } else { Type::i16() };
    for (name, element) in [("multiplier", multiplier), ("shift", Type::i8())] {
        let numbers = op.take(name)?.to_ints()?;
        op.add_numbers(p, name, &numbers, element)?;
    }
    for (flag, element) in [("input_unsigned", input), ("output_unsigned", result)] {
        op.set(flag, Attr::bool(element.is_unsigned() || op.get(flag).and_then(Attr::as_bool) == Some(true)));
    }
    add_zero_points(p, op, &[("input_zp", input), ("output_zp", result)])
}

/// Gives a transposed convolution the `out_pad` from which the size of its result follows, as it must today. That was
/// free to end anywhere, and at first the padding was cut off rather than added, with one entry an axis.
fn output_padding(op: &mut Parts) -> std::result::Result<(), &'static str> {
    const UNCLEAR: &str = "the size of the result does not show whether 'out_pad' is added or cut off";
    if op.take("dilation").and_then(|dilation| dilation.to_ints()).is_some_and(|steps| steps != [1, 1]) {
        return Err("'tosa.transpose_conv2d' has no 'dilation' any more");
    }
    let [written, strides] = ["out_pad", "stride"].map(|name| op.get(name).and_then(Attr::to_ints).unwrap_or_default());
    let ([(_, input, _), (_, weight, _), _], 2 | 4) = (&op.operands[..], written.len()) else { return Err(UNCLEAR) };
    let mut padding = Vec::new();
    for (axis, (sides, &stride)) in (1..).zip(written.chunks(written.len() / 2).zip(&strides)) {
        let size = |ty: Type| ty.shape().get(axis).copied().filter(|&size| size != DYNAMIC);
        let excess =
            || size(op.result)?.checked_sub((size(*input)? - 1).checked_mul(stride)?.checked_add(size(*weight)?)?);
        padding.extend(match (sides, excess()) {
            (&[before, after], excess) if excess.is_none_or(|excess| before.checked_add(after) == Some(excess)) => {
                [before, after]
            }
            (&[cut, after], Some(excess)) if cut != 0 && cut.checked_add(after) != excess.checked_neg() => {
                return Err(UNCLEAR);
            }
            (&[cut, ..], Some(excess)) => [cut.saturating_neg(), excess.saturating_add(cut)],
            _ => return Err("today's 'out_pad' cannot be worked out from dynamic sizes"),
        });
    }
    op.set("out_pad", Attr::i64_array(padding));
    Ok(())
}

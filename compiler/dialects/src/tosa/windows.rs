//! Ops that slide a window over an image: convolutions, pooling and resizing.

use rilm_ir::{DYNAMIC, FloatKind, Op, Type, Verdict, bail, ensure};

use super::types::{
    conflict, constant_shape, dim, is_int_of, output_size, positions, same_elements, stored_element, zero_points,
};
use crate::shaped::checks::list;
use crate::shared::query::type_attr;

/// What messages call a spatial dimension, its axis and its two sides.
type Axis = [&'static str; 4];

const AXES: [Axis; 3] =
    [["depth", "d", "front", "back"], ["height", "y", "top", "bottom"], ["width", "x", "left", "right"]];

/// The list attribute `name`, which messages call `word`.
fn at_least(op: Op<'_>, name: &str, word: &str, least: i64) -> rilm_ir::Result<Vec<i64>> {
    let values = op.ints_attr(name);
    let holds = values.iter().all(|&value| value >= least);
    ensure!(op, holds, "expect all {word} values to be >= {least}, got {}", list(&values));
    Ok(values)
}

fn is_f8(ty: Type) -> bool {
    matches!(ty.float_kind(), Some(FloatKind::F8E5M2 | FloatKind::F8E4M3FN))
}

fn accumulator(op: Op<'_>) -> Type {
    type_attr(op, "acc_type").unwrap_or_else(Type::none)
}

fn float_accumulator(op: Op<'_>, input: Type) -> Verdict {
    let is_f32 = accumulator(op) == Type::f32();
    let allowed = input != Type::f16() || is_f32 || accumulator(op) == Type::f16();
    ensure!(op, allowed, "accumulator type for f16 tensor is not f16/f32");
    let needs_f32 = input == Type::bf16() || input == Type::f32();
    ensure!(op, is_f32 || !needs_f32, "accumulator type for {input} tensor is not f32");
    Ok(())
}

fn convolution_types(op: Op<'_>) -> Verdict {
    let [input, weight, bias, output] =
        ["input", "weight", "bias", "output"].map(|name| stored_element(op.type_of(name)));
    if bias.is_float() && output.is_float() && bias != output {
        bail!(op, "expect both bias and result to have same element type, got '{bias}' and '{output}'");
    }
    if (is_f8(input) || is_f8(weight)) && input != weight {
        bail!(op, "expect both input and weight to have same element type, got '{input}' and '{weight}'");
    }
    if input.is_float() != weight.is_float() {
        bail!(op, "expect both input and weight to be float or not together, got '{input}' and '{weight}'");
    }
    zero_points(op, [("input", "input_zp"), ("weight", "weight_zp")])?;
    for (narrow, wide) in [(8, 32), (16, 48)] {
        let fits = !is_int_of(input, narrow) || is_int_of(accumulator(op), wide);
        ensure!(op, fits, "accumulator type for i{narrow} tensor is not i{wide}");
    }
    let needs_f16 = matches!(input.float_kind(), Some(FloatKind::F8E5M2 | FloatKind::F8E4M3));
    ensure!(op, !needs_f16 || accumulator(op) == Type::f16(), "accumulator type for f8 tensor is not f16");
    float_accumulator(op, input)
}

fn bias_channels(op: Op<'_>) -> Verdict {
    let (bias, output) = (dim(op.type_of("bias"), 0), op.type_of("output").shape().last().copied().unwrap_or(DYNAMIC));
    let fits = bias == 1 || !conflict(bias, output);
    ensure!(op, fits, "bias channels expected to be equal to output channels ({output}) or 1, got {bias}");
    Ok(())
}

/// `first_kernel_dim` is where the spatial dimensions start in the weights.
pub(super) fn convolution(op: Op<'_>, first_kernel_dim: usize) -> Verdict {
    convolution_types(op)?;
    let padding = at_least(op, "pad", "padding", 0)?;
    let strides = at_least(op, "stride", "stride", 1)?;
    let dilations = at_least(op, "dilation", "dilation", 1)?;
    let [input, weight, output] = ["input", "weight", "output"].map(|name| op.type_of(name));
    if !output.has_rank() {
        return Ok(());
    }
    for (index, [name, axis, near, far]) in AXES[3 - strides.len()..].iter().enumerate() {
        let (size, kernel) = (dim(input, index + 1), dim(weight, index + first_kernel_dim));
        if size == DYNAMIC || kernel == DYNAMIC {
            continue;
        }
        let (before, after, stride, dilation) =
            (padding[2 * index], padding[2 * index + 1], strides[index], dilations[index]);
        let reach = (i128::from(kernel) - 1) * i128::from(dilation);
        let Some(count) = positions(i128::from(size) - 1 + i128::from(before) + i128::from(after) - reach, stride)
        else {
            bail!(
                op,
                "expected input_{name} - 1 + pad_{near} + pad_{far} - (kernel_{name} - 1) * dilation_{axis} to be wholly \
                 divisible by stride_{axis}, got ({size} - 1 + {before} + {after} - ({kernel} - 1) * {dilation}) / {stride}"
            )
        };
        output_size(op, name, count, dim(output, index + 1))?;
    }
    bias_channels(op)
}

pub(super) fn transpose_convolution(op: Op<'_>) -> Verdict {
    convolution_types(op)?;
    let (strides, padding) = (op.ints_attr("stride"), op.ints_attr("out_pad"));
    ensure!(
        op,
        strides.iter().all(|&stride| stride >= 1),
        "expect all stride values to be >= 1, got [{}]",
        list(&strides)
    );
    let [input, weight, output] = ["input", "weight", "output"].map(|name| op.type_of(name));
    let axes = || AXES[1..].iter().zip(["H", "W"]).enumerate();
    for (index, ([_, _, near, far], letter)) in axes() {
        let kernel = dim(weight, index + 1);
        for (side, pad) in [(near, padding[2 * index]), (far, padding[2 * index + 1])] {
            ensure!(
                op,
                kernel == DYNAMIC || pad > -kernel,
                "expected out_pad_{side} > -K{letter}, but got: out_pad_{side}={pad} and K{letter}={kernel}"
            );
        }
    }
    for (index, ([_, axis, near, far], letter)) in axes() {
        let sizes @ [size, kernel, result] = [input, weight, output].map(|ty| dim(ty, index + 1));
        let (stride, before, after) = (strides[index], padding[2 * index], padding[2 * index + 1]);
        let grown =
            (i128::from(size) - 1) * i128::from(stride) + [before, after, kernel].map(i128::from).iter().sum::<i128>();
        ensure!(
            op,
            sizes.contains(&DYNAMIC) || grown == result.into(),
            "dimension mismatch: expected O{letter} == (I{letter} - 1) * stride_{axis} + out_pad_{near} + out_pad_{far} + \
             K{letter}, but got {result} != ({size} - 1) * {stride} + {before} + {after} + {kernel}"
        );
    }
    bias_channels(op)
}

fn pooling(op: Op<'_>) -> Verdict {
    let kernels = at_least(op, "kernel", "kernel", 1)?;
    let strides = at_least(op, "stride", "stride", 1)?;
    let padding = at_least(op, "pad", "padding", 0)?;
    let axes =
        || (0..2).map(|index| (index, AXES[index + 1], kernels[index], padding[2 * index], padding[2 * index + 1]));
    for (_, [name, axis, near, far], kernel, before, after) in axes().rev() {
        ensure!(
            op,
            before < kernel && after < kernel,
            "expected {near}/{far} padding to be less than the {name} of the kernel, got pad_{near}={before}, \
             pad_{far}={after}, kernel_{axis}={kernel}"
        );
    }
    let (input, output) = (op.type_of("input"), op.type_of("output"));
    for (index, [name, axis, near, far], kernel, before, after) in axes().filter(|_| output.has_rank()) {
        let (size, stride) = (dim(input, index + 1), strides[index]);
        if size == DYNAMIC {
            continue;
        }
        let Some(count) = positions([size, before, after, -kernel].map(i128::from).iter().sum(), stride) else {
            bail!(
                op,
                "expected input_{name} + pad_{near} + pad_{far} - kernel_{axis} to be wholly divisible by stride_{axis}, \
                 got ({size} + {before} + {after} - {kernel}) / {stride}"
            )
        };
        output_size(op, name, count, dim(output, index + 1))?;
    }
    Ok(())
}

pub(super) fn average_pool(op: Op<'_>) -> Verdict {
    pooling(op)?;
    let input = stored_element(op.type_of("input"));
    ensure!(op, !input.is_int() || is_int_of(accumulator(op), 32), "accumulator type for integer tensor is not i32");
    float_accumulator(op, input)?;
    zero_points(op, [("input", "input_zp"), ("output", "output_zp")])
}

pub(super) fn max_pool(op: Op<'_>) -> Verdict {
    same_elements(op, op.type_of("input"), op.type_of("output"))?;
    pooling(op)
}

pub(super) fn resize(op: Op<'_>) -> Verdict {
    let [Some(scales), Some(offsets), Some(borders)] =
        ["scale", "offset", "border"].map(|name| constant_shape(op.value(name)))
    else {
        return Ok(());
    };
    ensure!(op, scales.iter().all(|&scale| scale > 0), "expect all scale values to be > 0, got {}", list(&scales));
    let (input, output) = (op.type_of("input"), op.type_of("output"));
    let axes = itertools::izip!(1.., &AXES[1..], scales.as_chunks().0, offsets, borders).filter(|_| output.has_rank());
    for (index, [name, axis, ..], &[up, down], offset, border) in axes {
        // A size of one is broadcast.
        let size = dim(input, index);
        if size == DYNAMIC || size == 1 {
            continue;
        }
        let span = (i128::from(size) - 1) * i128::from(up) - i128::from(offset) + i128::from(border);
        let Some(count) = positions(span, down) else {
            bail!(
                op,
                "expected (input_{name} - 1) * scale_{axis}_n - offset_{axis} + border_{axis} to be wholly divisible by \
                 scale_{axis}_d, got (({size} - 1) * {up} - {offset} + {border}) / {down}"
            )
        };
        output_size(op, name, count, dim(output, index))?;
    }
    Ok(())
}

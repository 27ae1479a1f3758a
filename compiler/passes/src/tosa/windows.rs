//! Convolutions and pooling. An input is a batch, then its spatial dimensions, then its channels.

use rilm_ir::{AffineExpr, AffineMap, Attr, Builder, Type, ValueId};

use super::Site;
use super::layout::padded;
use super::numbers::{self, ADD, by_kind, convert, resize_int, signless, sole_element, with_int};
use super::reductions::{contract, finished};
use crate::build::{self, Index, Slice, binary};
use crate::linalg::Access;
use crate::linalg_ext::reversed;

pub(super) fn lower(b: &mut Builder<'_>, site: &Site<'_>) -> Option<ValueId> {
    Some(match site.name {
        "conv2d" | "conv3d" | "depthwise_conv2d" => {
            let zero_point = sole_element(b, site.operands[3]);
            let input = pad_space(b, site, zero_point);
            convolve(b, site, [input, site.operands[1]], &site.ints(b, "stride"), &site.ints(b, "dilation"))
        }
        "transpose_conv2d" => {
            let operands = [spread(b, site), reversed(b, site.operands[1], &[1, 2])];
            convolve(b, site, operands, &[1, 1], &[1, 1])
        }
        "max_pool2d" => max_pool(b, site),
        "avg_pool2d" => average_pool(b, site),
        _ => return None,
    })
}

fn pad_space(b: &mut Builder<'_>, site: &Site<'_>, padding: ValueId) -> ValueId {
    let amounts = [vec![0, 0], site.ints(b, "pad"), vec![0, 0]].concat();
    padded(b, site.operands[0], &Vec::from_iter(amounts.into_iter().map(Index::Const)), padding)
}

fn accumulator(b: &Builder<'_>, site: &Site<'_>) -> Type {
    b.module.op(site.op).attr("acc_type").and_then(Attr::as_type).unwrap_or(site.element())
}

/// A window that slides over a padded input.
struct Sliding<'a> {
    input: ValueId,
    window: &'a [Index],
    strides: &'a [i64],
    dilations: &'a [i64],
}

impl Sliding<'_> {
    /// The batch and the spatial sizes of the result.
    fn outer_sizes(&self, b: &mut Builder<'_>, site: &Site<'_>) -> Vec<Index> {
        let mut sizes = build::dims(b, self.input);
        sizes.pop();
        for (axis, size) in sizes[1..].iter_mut().enumerate() {
            let reach = (AffineExpr::Dim(1) - 1) * self.dilations[axis];
            let places = (AffineExpr::Dim(0) - reach - 1).floor_div(self.strides[axis]) + 1;
            *size = site.size_or(1 + axis, build::affine(b, &places, &[*size, self.window[axis]], &[]));
        }
        sizes
    }

    /// The loops start with the batch and the places of the window; those within it start at `within`.
    fn access(&self, loops: usize, within: usize, channel: usize) -> Access {
        let position = |axis: usize| {
            AffineExpr::Dim(1 + axis) * self.strides[axis] + AffineExpr::Dim(within + axis) * self.dilations[axis]
        };
        let positions = (0..self.window.len()).map(position);
        let subscripts = [AffineExpr::Dim(0)].into_iter().chain(positions).chain([AffineExpr::Dim(channel)]);
        (self.input, AffineMap::new(loops, 0, subscripts))
    }
}

fn convolve(
    b: &mut Builder<'_>,
    site: &Site<'_>,
    [input, weights]: [ValueId; 2],
    strides: &[i64],
    dilations: &[i64],
) -> ValueId {
    let (axes, is_depthwise) = (strides.len(), site.name == "depthwise_conv2d");
    let (weight_sizes, channel) = (build::dims(b, weights), 1 + axes);
    // Either way there are two loops besides the batch and the spatial ones: for a depthwise convolution the channel
    // and the multiplier, and otherwise the output channel and, innermost, the input channel.
    let loops = 3 + 2 * axes;
    let (window, features) = match is_depthwise {
        true => weight_sizes.split_at(axes),
        false => (&weight_sizes[1..=axes], &weight_sizes[..1]),
    };
    let (sliding, within) = (Sliding { input, window, strides, dilations }, channel + features.len());
    let weight_dims: Vec<_> = match is_depthwise {
        true => (within..loops).chain(channel..within).collect(),
        false => (channel..loops).collect(),
    };
    let image = sliding.access(loops, within, if is_depthwise { channel } else { loops - 1 });
    let sizes = [sliding.outer_sizes(b, site), features.to_vec()].concat();
    let output = (biases(b, site, &sizes, channel), AffineMap::projection(loops, 0..within));
    let zero_points = [3, 4].map(|operand| sole_element(b, site.operands[operand]));
    let sums = contract(b, &[image, (weights, AffineMap::projection(loops, weight_dims))], zero_points, output);
    let result = finished(b, site, sums);
    build::collapse(b, result, &Vec::from_iter((0..channel).map(|dim| dim..dim + 1).chain(Some(channel..within))))
}

/// The accumulator's start: the bias of each feature, which are the dimensions from `channel` on, or one for all.
fn biases(b: &mut Builder<'_>, site: &Site<'_>, sizes: &[Index], channel: usize) -> ValueId {
    let (bias, to) = (site.operands[2], accumulator(b, site));
    let features = if b.ty(bias).shape() == [1] { &[] } else { &sizes[channel..] };
    let input = (build::reshape(b, bias, features), AffineMap::minor_identity(sizes.len(), features.len()));
    build::tabulate(b, sizes, to, &[input], |b, x| {
        let bias = signless(b, x[0]);
        convert(b, bias, b.ty(x[0]), to)
    })
}

/// The input of a transposed convolution, spread out by the strides and padded, as an ordinary one needs it.
fn spread(b: &mut Builder<'_>, site: &Site<'_>) -> ValueId {
    let (input, strides, extra) = (site.operands[0], site.ints(b, "stride"), site.ints(b, "out_pad"));
    let mut places = Slice::leading(&build::dims(b, input));
    let mut sizes = places.sizes.clone();
    for (axis, dim) in [(0, 1), (1, 2)] {
        let known = [sizes[dim], build::dim(b, site.operands[1], dim)];
        let margin = |side: usize| AffineExpr::Dim(1) + (extra[2 * axis + side] - 1);
        let span = (AffineExpr::Dim(0) - 1) * strides[axis] + 1;
        (places.offsets[dim], places.strides[dim]) = (build::affine(b, &margin(0), &known, &[]), strides[axis].into());
        sizes[dim] = build::affine(b, &(margin(0) + span + margin(1)), &known, &[]);
    }
    let zero_point = sole_element(b, site.operands[3]);
    let zero_point = build::with_signedness(b, zero_point, b.ty(input).element());
    let blank = build::fill(b, &sizes, zero_point);
    build::insert_slice(b, input, blank, places.lists())
}

/// Folds each window of the input, padded with `padding`, into `start`.
fn pool(
    b: &mut Builder<'_>,
    site: &Site<'_>,
    [padding, start]: [ValueId; 2],
    combine: impl FnOnce(&mut Builder<'_>, ValueId, ValueId) -> ValueId,
) -> ValueId {
    let (input, strides) = (pad_space(b, site, padding), site.ints(b, "stride"));
    let window: Vec<_> = site.ints(b, "kernel").into_iter().map(Index::Const).collect();
    let sliding = Sliding { input, window: &window, strides: &strides, dilations: &[1, 1] };
    let sizes = [sliding.outer_sizes(b, site), vec![build::dim(b, input, 3)]].concat();
    let inputs = [sliding.access(6, 4, 3), (build::empty(b, &window, b.ty(start)), AffineMap::projection(6, 4..6))];
    let output = (build::fill(b, &sizes, start), AffineMap::projection(6, 0..4));
    build::accumulate(b, &inputs, output, |b, x| combine(b, x[2], x[0]))
}

fn max_pool(b: &mut Builder<'_>, site: &Site<'_>) -> ValueId {
    let (element, ignores_nan) = (site.element(), site.ignores_nan(b));
    let start = numbers::extreme_start(b, element, true, ignores_nan);
    let greatest = pool(b, site, [start, start], |b, so_far, x| {
        let x = signless(b, x);
        binary(b, numbers::extreme_op(element, true, ignores_nan), so_far, x)
    });
    finished(b, site, greatest)
}

fn average_pool(b: &mut Builder<'_>, site: &Site<'_>) -> ValueId {
    let (wide, to) = (accumulator(b, site), site.element());
    let ([input_zero, output_zero], zero) = ([1, 2].map(|k| sole_element(b, site.operands[k])), build::zero(b, wide));
    let sums = pool(b, site, [input_zero, zero], |b, so_far, x| {
        let term = numbers::centred(b, x, input_zero, wide);
        by_kind(b, ADD, so_far, term)
    });
    let (sizes, input_sizes) = (build::dims(b, sums), build::dims(b, site.operands[0]));
    build::tabulate(b, &sizes, to, &[(sums, AffineMap::identity(4))], |b, x| {
        let counts = [0, 1].map(|axis| count_inside(b, site, axis, input_sizes[1 + axis]));
        let count = build::product(b, &counts);
        let count = build::index(b, count);
        let count = build::index_cast(b, count, Type::i32());
        if to.is_float() {
            let count = convert(b, count, Type::i32(), wide);
            let mean = binary(b, "arith.divf", x[0], count);
            return convert(b, mean, wide, to);
        }
        let (mean, output_zero) = (divide(b, x[0], count), convert(b, output_zero, to, Type::i64()));
        let mean = binary(b, "arith.addi", mean, output_zero);
        let mean = numbers::saturate(b, mean, to.is_unsigned(), to);
        build::with_signedness(b, mean, to)
    })
}

/// How many places of the current window, along one axis, are not padding.
fn count_inside(b: &mut Builder<'_>, site: &Site<'_>, axis: usize, size: Index) -> Index {
    let (window, pad) = (site.ints(b, "kernel")[axis], site.ints(b, "pad"));
    if pad[2 * axis..][..2] == [0, 0] {
        return window.into();
    }
    let (start, place) =
        (AffineExpr::Dim(0) * site.ints(b, "stride")[axis] - pad[2 * axis], build::loop_index(b, 1 + axis));
    let start = build::affine(b, &start, &[place.into()], &[]);
    let end = build::add(b, start, window);
    let (start, end) = (build::max(b, start, 0), build::min(b, end, size));
    build::sub(b, end, start)
}

/// Integer division as tosa has it: a multiplication by a reciprocal of 31 bits.
fn divide(b: &mut Builder<'_>, sum: ValueId, count: ValueId) -> ValueId {
    let fewer = with_int(b, "arith.subi", count, 1);
    let (zeros, width) = (build::unary(b, "math.ctlz", fewer), build::int(b, 32, Type::i32()));
    let bits = binary(b, "arith.subi", width, zeros);
    let [bits, count] = [bits, count].map(|number| resize_int(b, number, true, Type::i64()));
    let one = build::int(b, (1 << 30) + 1, Type::i64());
    let numerator = binary(b, "arith.shli", one, bits);
    let (multiplier, shift) = (binary(b, "arith.divui", numerator, count), with_int(b, "arith.addi", bits, 30));
    numbers::apply_scale(b, [sum, multiplier, shift], false)
}

//! The vector ops that make and move lanes. A scalable vector has its least size: `vscale` is 1.

use std::rc::Rc;

use itertools::Itertools;
use rilm_ir::{Op, Result};
use rilm_passes::scalar::ScalarOp;
use rilm_runtime::{Tensor, contiguous_strides, print, unravel};

use super::tensor::{self, element};
use super::{Step, unsupported};
use crate::access::{Window, is_inside, rearranged};
use crate::machine::{AtOp, ValueList};
use crate::{Machine, Value};

/// In a position or a shuffle's mask, this asks for poison.
const POISON_INDEX: i64 = -1;

pub(super) fn step(op: Op<'_>) -> Option<Step<'_>> {
    Some(match op.name() {
        "vector.vscale" => Step::Constant(Value::index(1)),
        "vector.fma" => Step::Elementwise(ScalarOp::named("math.fma", element(op))?),
        "vector.print" => Step::Effect(|m, op| {
            let source = op.operands().first().map(|source| m.elements(op, source)).transpose()?;
            print::vector_print(m.out, op, source.as_deref()).at(op)
        }),
        "vector.mask" => Step::Values(|m, op| m.run_region(op.region(0), ValueList::new())),
        "vector.step" => Step::Value(|_, op| lanes(op, 0..)),
        "vector.constant_mask" => Step::Value(|_, op| mask(op, &op.ints_attr("mask_dim_sizes"))),
        "vector.create_mask" => Step::Value(|m, op| mask(op, &m.ints(op.operands()))),
        "vector.from_elements" => Step::Value(tensor::from_elements),
        "vector.to_elements" => Step::Values(|m, op| Ok(m.array(op.operand(0)).iter().map(Value::Scalar).collect())),
        "vector.broadcast" => Step::Value(broadcast),
        "vector.shape_cast" => Step::Value(|m, op| tensor::reshape(m, op, shape(op))),
        "vector.bitcast" => Step::Value(bitcast),
        "vector.transpose" => Step::Value(transpose),
        "vector.shuffle" => Step::Value(shuffle),
        "vector.interleave" => {
            Step::Value(|m, op| lanes(op, m.array(op.operand(0)).iter().interleave(m.array(op.operand(1)).iter())))
        }
        "vector.deinterleave" => Step::Values(|m, op| {
            (0..2).map(|first| lanes(op, m.array(op.operand(0)).iter().skip(first).step_by(2))).collect()
        }),
        "vector.extract" | "vector.extract_strided_slice" | "vector.scalable.extract" => Step::Value(extract),
        "vector.insert" | "vector.insert_strided_slice" | "vector.scalable.insert" => Step::Value(insert),
        "vector.type_cast" => Step::Value(|m, op| super::memref::retyped(m, op, 0, shape(op).to_vec())),
        _ => return None,
    })
}

fn shape(op: Op<'_>) -> &'static [i64] {
    op.result(0).ty().shape()
}

/// The op's result with these lanes, and zeros after them.
pub(super) fn lanes(op: Op<'_>, bits: impl IntoIterator<Item = u128>) -> Result<Value> {
    Ok(Value::of_type(Tensor::from_bits(element(op), shape(op), bits).at(op)?, op.result(0).ty()))
}

/// The mask that a `vector.mask` around the op gives it.
pub(super) fn outer_mask(m: &Machine<'_>, op: Op<'_>) -> Option<Rc<Tensor>> {
    op.parent().filter(|parent| parent.is("vector.mask")).map(|parent| m.array(parent.operand(0)))
}

fn mask(op: Op<'_>, ends: &[i64]) -> Result<Value> {
    let shape = if shape(op).is_empty() { &[1] } else { shape(op) };
    let count = shape.iter().product::<i64>() as usize;
    lanes(op, (0..count).map(|position| is_inside(&unravel(position, shape), ends).into()))
}

fn broadcast(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let source = m.elements(op, op.operand(0))?;
    let own = source
        .shape()
        .iter()
        .zip(contiguous_strides(source.shape()))
        .map(|(&size, stride)| if size == 1 { 0 } else { stride });
    let strides = std::iter::repeat_n(0, shape(op).len() - source.shape().len()).chain(own).collect_vec();
    Ok(rearranged(op, &source, shape(op), &strides, 0)?.into())
}

fn bitcast(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let source = m.array(op.operand(0));
    let (from, to) = source.element().scalar_width().zip(element(op).scalar_width()).ok_or_else(|| unsupported(op))?;
    let bits = source.iter().flat_map(|lane| (0..from).map(move |bit| lane >> bit & 1)).collect_vec();
    lanes(op, bits.chunks(to.max(1) as usize).map(|bits| bits.iter().rfold(0, |lane, bit| lane << 1 | bit)))
}

fn transpose(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let source = m.array(op.operand(0));
    let strides = contiguous_strides(source.shape());
    let strides = op.ints_attr("permutation").iter().map(|&dim| strides[dim as usize]).collect_vec();
    Ok(rearranged(op, &source, shape(op), &strides, 0)?.into())
}

fn shuffle(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let both = m.array(op.operand(0)).iter().chain(m.array(op.operand(1)).iter()).collect_vec();
    let row = shape(op)[1..].iter().product::<i64>() as usize;
    lanes(op, op.ints_attr("mask").iter().flat_map(|&picked| &both[picked.max(0) as usize * row..][..row]).copied())
}

/// Where a part of this shape lies in the whole; nowhere, if the op asks for poison.
fn part_window(m: &Machine<'_>, op: Op<'_>, whole: &[i64], part: &[i64]) -> Option<Window> {
    let mut offsets = m.mixed(op, "static_position", "dynamic_position");
    offsets.extend(op.ints_attr("offsets").into_iter().chain(op.int_attr("pos")));
    offsets.resize(whole.len(), 0);
    let sizes =
        std::iter::repeat_n(1, whole.len().saturating_sub(part.len())).chain(part.iter().copied()).take(whole.len());
    (!offsets.contains(&POISON_INDEX)).then(|| Window::contiguous(offsets, &sizes.collect_vec()))
}

fn extract(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let whole = m.array(op.operand(0));
    let part = part_window(m, op, whole.shape(), shape(op)).map(|window| window.read(op, &whole)).transpose()?;
    lanes(op, part.iter().flat_map(Tensor::iter))
}

fn insert(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (part, mut whole) = (m.elements(op, op.operand(0))?, m.owned_array(op, op.operand(1))?);
    if let Some(window) = part_window(m, op, whole.shape(), part.shape()) {
        window.write(op, &mut whole, &part)?;
    }
    Ok(whole.into())
}

//! The tensor dialect, and what memref's ops share with it.

use std::rc::Rc;

use itertools::{Itertools, izip};
use rilm_dialects::shaped::{dropped_dims, reassociation};
use rilm_ir::{DYNAMIC, Op, Result, Type, Values, compatible_shapes, wrap_int};
use rilm_runtime::{Tensor, contiguous_strides};

use super::{Step, unsupported};
use crate::access::{Window, dot, for_each_index, is_inside};
use crate::machine::{AtOp, fault};
use crate::{Machine, Value};

pub(super) fn step(op: Op<'_>) -> Option<Step<'_>> {
    Some(match op.name() {
        "tensor.dim" => Step::Value(dim),
        "tensor.rank" => Step::Value(rank),
        "tensor.cast" => Step::Value(cast),
        "tensor.extract" => Step::Value(load),
        "tensor.insert" => Step::Value(store),
        "tensor.empty" => Step::Value(|m, op| filled(op, &result_shape(m, op, op.operands()), 0)),
        "tensor.splat" => {
            Step::Value(|m, op| filled(op, &result_shape(m, op, op.operand_group(1)), m.get(op.operand(0)).bits()))
        }
        "tensor.from_elements" => Step::Value(from_elements),
        "tensor.bitcast" => {
            Step::Value(|m, op| Ok(m.owned_array(op, op.operand(0))?.reinterpreted(element(op)).into()))
        }
        "tensor.collapse_shape" => {
            Step::Value(|m, op| reshape(m, op, &collapsed_sizes(op, m.get(op.operand(0)).shape())))
        }
        "tensor.expand_shape" => Step::Value(|m, op| reshape(m, op, &expanded_sizes(m, op)?)),
        "tensor.reshape" => Step::Value(|m, op| shape_operand(m, op).and_then(|shape| reshape(m, op, &shape))),
        "tensor.extract_slice" => Step::Value(extract_slice),
        "tensor.insert_slice" => Step::Value(|m, op| {
            let mut whole = m.owned_array(op, op.operand(1))?;
            window(m, op).write(op, &mut whole, &m.array(op.operand(0)))?;
            Ok(whole.into())
        }),
        "tensor.concat" => Step::Value(concat),
        "tensor.generate" => Step::Value(|m, op| generate(m, op, &result_shape(m, op, op.operands()), |_| None)),
        "tensor.pad" => Step::Value(pad),
        "tensor.gather" => Step::Value(gather),
        "tensor.scatter" => Step::Value(scatter),
        _ => return None,
    })
}

/// The element type of the first result.
pub(super) fn element(op: Op<'_>) -> Type {
    op.result(0).ty().element()
}

/// The shape of the result, with its dynamic sizes taken from these operands.
pub(super) fn result_shape(m: &Machine<'_>, op: Op<'_>, dynamic: Values<'_>) -> Vec<i64> {
    let mut dynamic = m.ints(dynamic).into_iter();
    op.result(0)
        .ty()
        .shape()
        .iter()
        .map(|&size| if size == DYNAMIC { dynamic.next().unwrap_or(0) } else { size })
        .collect()
}

pub(super) fn filled(op: Op<'_>, shape: &[i64], bits: u128) -> Result<Value> {
    Ok(Tensor::from_bits(element(op), shape, std::iter::repeat(bits)).at(op)?.into())
}

pub(super) fn from_elements(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let elements = op.operands().iter().map(|element| m.get(element).bits());
    Ok(Tensor::from_bits(element(op), op.result(0).ty().shape(), elements).at(op)?.into())
}

pub(super) fn dim(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (shape, dim) = (m.get(op.operand(0)).shape(), m.int(op.operand(1)));
    let size =
        shape.get(dim as usize).ok_or_else(|| fault(op, format!("asks for dimension {dim} of the shape {shape:?}")))?;
    Ok(Value::index(*size))
}

pub(super) fn rank(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    Ok(Value::index(m.get(op.operand(0)).shape().len() as i64))
}

/// The shape must be one that the type of the result allows.
pub(super) fn check_result_shape(op: Op<'_>, shape: &[i64]) -> Result {
    match op.result(0).ty() {
        ty if ty.ranked_shape().is_none_or(|declared| compatible_shapes(declared, shape)) => Ok(()),
        ty => Err(fault(op, format!("gives the shape {shape:?}, which is not that of {ty}"))),
    }
}

pub(super) fn cast(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let source = m.take(op, op.operand(0));
    check_result_shape(op, source.shape()).map(|()| source)
}

/// The operands are the source and the index.
pub(super) fn load(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let source = m.take(op, op.operand(0));
    m.load(op, &source, &m.ints(op.operands().slice(1..)))
}

/// The operands are the element, the target and the index. Returns the target.
pub(super) fn store(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (element, mut target) = (m.take(op, op.operand(0)), m.take(op, op.operand(1)));
    m.store(op, &mut target, &m.ints(op.operands().slice(2..)), &element).map(|()| target)
}

pub(super) fn collapsed_sizes(op: Op<'_>, shape: &[i64]) -> Vec<i64> {
    reassociation(op)
        .into_iter()
        .map(|group| shape[group].iter().fold(1, |all: i64, &size| all.saturating_mul(size)))
        .collect()
}

pub(super) fn expanded_sizes(m: &Machine<'_>, op: Op<'_>) -> Result<Vec<i64>> {
    let (source, sizes) = (m.get(op.operand(0)).shape(), m.mixed(op, "static_output_shape", "output_shape"));
    if collapsed_sizes(op, &sizes) != source || sizes.iter().any(|&size| size < 0) {
        return Err(fault(op, format!("cannot expand the shape {source:?} to {sizes:?}")));
    }
    Ok(sizes)
}

fn integers(tensor: &Tensor) -> Vec<i64> {
    tensor.iter().map(|bits| wrap_int(bits as i128, tensor.element()) as i64).collect()
}

/// The sizes that the second operand of a `reshape` holds.
pub(super) fn shape_operand(m: &mut Machine<'_>, op: Op<'_>) -> Result<Vec<i64>> {
    let shape = integers(&*m.elements(op, op.operand(1))?);
    check_result_shape(op, &shape).map(|()| shape)
}

pub(super) fn reshape(m: &mut Machine<'_>, op: Op<'_>, shape: &[i64]) -> Result<Value> {
    let source = m.owned_array(op, op.operand(0))?;
    let old = source.shape().to_vec();
    source.reshaped(shape).map(Value::from).map_err(|_| fault(op, format!("cannot reshape {old:?} to {shape:?}")))
}

pub(super) fn window(m: &Machine<'_>, op: Op<'_>) -> Window {
    Window {
        offsets: m.mixed(op, "static_offsets", "offsets"),
        sizes: m.mixed(op, "static_sizes", "sizes"),
        steps: m.mixed(op, "static_strides", "strides"),
    }
}

pub(super) fn without_dropped(list: &[i64], dropped: &[bool]) -> Vec<i64> {
    list.iter().zip(dropped).filter(|(_, dropped)| !**dropped).map(|(&entry, _)| entry).collect()
}

fn extract_slice(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let part = window(m, op).read(op, &m.array(op.operand(0)))?;
    let dropped =
        dropped_dims(&op.ints_attr("static_sizes"), op.result(0).ty().shape()).ok_or_else(|| unsupported(op))?;
    let shape = without_dropped(part.shape(), &dropped);
    Ok(part.reshaped(&shape).at(op)?.into())
}

fn concat(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (parts, dim) =
        (op.operands().iter().map(|part| m.array(part)).collect_vec(), op.int_attr("dim").unwrap_or(0) as usize);
    let mut shape = parts[0].shape().to_vec();
    shape[dim] = parts.iter().map(|part| part.shape()[dim]).sum();
    let (mut whole, mut start) = (Tensor::zeros(element(op), &shape).at(op)?, vec![0; shape.len()]);
    check_result_shape(op, &shape)?;
    for part in parts {
        shape[dim] = part.shape()[dim];
        Window::contiguous(start.clone(), &shape).write(op, &mut whole, &part)?;
        start[dim] += shape[dim];
    }
    Ok(whole.into())
}

/// Each element is the one that `known` gives, or else what the op's region yields for its index.
fn generate<'m>(
    m: &mut Machine<'m>,
    op: Op<'m>,
    shape: &[i64],
    known: impl Fn(&[i64]) -> Option<u128>,
) -> Result<Value> {
    let mut result = Tensor::zeros(element(op), shape).at(op)?.into();
    for_each_index(shape, |index| {
        let element = match known(index) {
            Some(bits) => Value::Scalar(bits),
            None => m.run_region(op.region(0), index.iter().copied().map(Value::index).collect())?.remove(0),
        };
        m.store(op, &mut result, index, &element)
    })?;
    Ok(result)
}

fn pad<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<Value> {
    let (source, low, high) =
        (m.array(op.operand(0)), m.mixed(op, "static_low", "low"), m.mixed(op, "static_high", "high"));
    let shape =
        izip!(source.shape(), &low, high).map(|(size, low, high)| size.saturating_add(*low).saturating_add(high));
    let (shape, strides) = (shape.collect_vec(), contiguous_strides(source.shape()));
    check_result_shape(op, &shape)?;
    generate(m, op, &shape, |index| {
        let inner = index.iter().zip(&low).map(|(index, &low)| index.saturating_sub(low)).collect_vec();
        is_inside(&inner, source.shape()).then(|| source.bits(dot(&inner, &strides, 0) as usize))
    })
}

/// The slice of `whole` that each row of the indices selects, and the shape of those rows.
fn selected_slices(op: Op<'_>, dims: &str, indices: &Tensor, whole: &[i64]) -> (Vec<Window>, Vec<i64>) {
    let dims = op.ints_attr(dims);
    let slice = |coordinates: &[i64]| {
        let mut slice = Window::contiguous(vec![0; whole.len()], whole);
        for (&dim, &coordinate) in dims.iter().zip(coordinates) {
            (slice.offsets[dim as usize], slice.sizes[dim as usize]) = (coordinate, 1);
        }
        slice
    };
    let rows = indices.shape().split_last().map_or(Vec::new(), |(_, rows)| rows.to_vec());
    (integers(indices).chunks(dims.len().max(1)).map(slice).collect(), rows)
}

fn gather(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (source, dims) = (m.array(op.operand(0)), op.ints_attr("gather_dims"));
    let (slices, mut shape) = selected_slices(op, "gather_dims", &m.array(op.operand(1)), source.shape());
    let keeps_ones = op.result(0).ty().rank() == shape.len() + source.shape().len();
    let size = |(dim, &size): (i64, &i64)| if dims.contains(&dim) { keeps_ones.then_some(1) } else { Some(size) };
    shape.extend((0..).zip(source.shape()).filter_map(size));
    let parts: Vec<_> = slices.iter().map(|slice| slice.read(op, &source)).try_collect()?;
    Ok(Tensor::from_bits(element(op), &shape, parts.iter().flat_map(Tensor::iter)).at(op)?.into())
}

fn scatter(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (source, mut whole): (Rc<Tensor>, _) = (m.array(op.operand(0)), m.owned_array(op, op.operand(1))?);
    let mut elements = source.iter();
    for slice in selected_slices(op, "scatter_dims", &m.array(op.operand(2)), whole.shape()).0 {
        slice.write(op, &mut whole, &Tensor::from_bits(element(op), &slice.sizes, &mut elements).at(op)?)?;
    }
    Ok(whole.into())
}

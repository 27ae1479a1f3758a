//! Elements and windows of tensors, vectors and memrefs alike, with their bounds checked.

use itertools::izip;
use rilm_ir::{Op, Result};
use rilm_runtime::{Offsets, Tensor, contiguous_strides, read_bits, write_bits};

use crate::machine::{AtOp, fault};
use crate::value::make_mut;
use crate::{Machine, MemRef, Value};

pub(crate) fn is_inside(index: &[i64], shape: &[i64]) -> bool {
    index.len() == shape.len() && index.iter().zip(shape).all(|(index, &size)| (0..size).contains(index))
}

/// Where the index comes in row-major order.
pub(crate) fn position(op: Op<'_>, index: &[i64], shape: &[i64]) -> Result<usize> {
    if !is_inside(index, shape) {
        return Err(fault(op, format!("is out of bounds: index {index:?} is outside the shape {shape:?}")));
    }
    Ok(index.iter().zip(shape).fold(0i64, |outer, (&index, &size)| outer.wrapping_mul(size).wrapping_add(index))
        as usize)
}

pub(crate) fn dot(index: &[i64], strides: &[i64], base: i64) -> i64 {
    index.iter().zip(strides).fold(base, |sum, (index, &stride)| sum.wrapping_add(index.wrapping_mul(stride)))
}

fn offset(op: Op<'_>, index: &[i64], memref: &MemRef) -> Result<i64> {
    position(op, index, &memref.sizes)?;
    Ok(dot(index, &memref.strides, memref.offset))
}

impl Machine<'_> {
    /// A scalar stands for each of its elements.
    pub(crate) fn load(&mut self, op: Op<'_>, source: &Value, index: &[i64]) -> Result<Value> {
        let Value::MemRef(memref) = source else {
            return Ok(Value::Scalar(source.bits_at(position(op, index, source.shape())?)));
        };
        let bytes = self.read_bytes(op, memref, offset(op, index, memref)?)?;
        Ok(match memref.element {
            vector if vector.is_vector() => Tensor::from_bytes(vector.element(), vector.shape(), bytes).at(op)?.into(),
            _ => Value::Scalar(read_bits(bytes)),
        })
    }

    pub(crate) fn store(&mut self, op: Op<'_>, target: &mut Value, index: &[i64], element: &Value) -> Result {
        match target {
            Value::MemRef(memref) => {
                let bytes = self.bytes_to_write(op, memref, offset(op, index, memref)?)?;
                match element {
                    Value::Array(vector) => bytes.copy_from_slice(vector.bytes()),
                    scalar => write_bits(bytes, scalar.bits()),
                }
            }
            Value::Array(array) => {
                let position = position(op, index, array.shape())?;
                make_mut(array).at(op)?.set_bits(position, element.bits());
            }
            _ => *target = element.clone(),
        }
        Ok(())
    }
}

/// A part of a shaped value, with one entry for each of its dimensions.
pub(crate) struct Window {
    pub offsets: Vec<i64>,
    pub sizes: Vec<i64>,
    pub steps: Vec<i64>,
}

impl Window {
    pub(crate) fn contiguous(offsets: Vec<i64>, sizes: &[i64]) -> Window {
        Window { offsets, sizes: sizes.to_vec(), steps: vec![1; sizes.len()] }
    }

    /// The offset and the strides of the window in a whole with this shape and these strides.
    pub(crate) fn locate(&self, op: Op<'_>, shape: &[i64], strides: &[i64]) -> Result<(i64, Vec<i64>)> {
        let Window { offsets, sizes, steps } = self;
        let last = |(&first, &size, &step): (&i64, &i64, &i64)| {
            step.saturating_mul(size.saturating_sub(1)).saturating_add(first)
        };
        let last: Vec<_> = izip!(offsets, sizes, steps).map(last).collect();
        let fits = sizes.contains(&0) || (is_inside(offsets, shape) && is_inside(&last, shape));
        if !fits || sizes.iter().any(|&size| size < 0) {
            let window = format!("offsets {offsets:?}, sizes {sizes:?} and strides {steps:?}");
            return Err(fault(op, format!("is out of bounds: {window} do not fit the shape {shape:?}")));
        }
        Ok((
            dot(offsets, strides, 0),
            steps.iter().zip(strides).map(|(step, &stride)| step.wrapping_mul(stride)).collect(),
        ))
    }

    pub(crate) fn read(&self, op: Op<'_>, whole: &Tensor) -> Result<Tensor> {
        let (base, strides) = self.locate(op, whole.shape(), &contiguous_strides(whole.shape()))?;
        rearranged(op, whole, &self.sizes, &strides, base)
    }

    /// `part` may lack dimensions of size 1.
    pub(crate) fn write(&self, op: Op<'_>, whole: &mut Tensor, part: &Tensor) -> Result {
        let (base, strides) = self.locate(op, whole.shape(), &contiguous_strides(whole.shape()))?;
        let is_kept = |size: &&i64| **size != 1;
        if !self.sizes.iter().filter(is_kept).eq(part.shape().iter().filter(is_kept)) {
            return Err(fault(op, format!("puts the shape {:?} in a slice of sizes {:?}", part.shape(), self.sizes)));
        }
        Offsets::new(&self.sizes, &strides, base)
            .zip(part.iter())
            .for_each(|(at, bits)| whole.set_bits(at as usize, bits));
        Ok(())
    }
}

/// The elements of `source` at `base + sum(index * stride)`, all of which exist.
pub(crate) fn rearranged(op: Op<'_>, source: &Tensor, shape: &[i64], strides: &[i64], base: i64) -> Result<Tensor> {
    Tensor::from_bits(source.element(), shape, Offsets::new(shape, strides, base).map(|at| source.bits(at as usize)))
        .at(op)
}

/// Calls `visit` on each index of the shape, in row-major order.
pub(crate) fn for_each_index(shape: &[i64], mut visit: impl FnMut(&[i64]) -> Result) -> Result {
    let mut index = vec![0; shape.len()];
    let mut more = shape.iter().all(|&size| size > 0);
    while more {
        visit(&index)?;
        more = rilm_runtime::advance(&mut index, shape);
    }
    Ok(())
}

//! Structured ops and reverses, on tensors and on memrefs.

use std::rc::Rc;

use itertools::Itertools;
use rilm_dialects::linalg::Structured;
use rilm_ir::{AffineMap, Op, Result};
use rilm_runtime::contiguous_strides;
use smallvec::{SmallVec, smallvec};

use super::{Step, unsupported};
use crate::access::{for_each_index, rearranged};
use crate::machine::{ValueList, fault};
use crate::{Machine, Value};

pub(super) fn step(op: Op<'_>) -> Option<Step<'_>> {
    Some(match op.name() {
        "linalg.index" => Step::Value(|m, op| Ok(Value::index(m.loop_index[op.int_attr("dim").unwrap_or(0) as usize]))),
        "linalg_ext.reverse" => Step::Values(reverse),
        _ => Structured::of(op).map(|_| Step::Values(structured))?,
    })
}

/// The size of each loop, on which all operands must agree.
fn loop_sizes(op: Op<'_>, maps: &[AffineMap], operands: &[Value]) -> Result<Vec<i64>> {
    let size = |dim: usize| {
        let sources = maps.iter().zip(operands).enumerate().flat_map(|(operand, (map, value))| {
            let sizes = map.results.iter().zip(value.shape()).enumerate();
            sizes
                .filter(move |(_, (result, _))| result.as_dim() == Some(dim))
                .map(move |(at, (_, &size))| (operand, at, size))
        });
        let describe = |(operand, at, size)| format!("dimension {at} of operand {operand} is {size}");
        match sources.dedup_by(|a, b| a.2 == b.2).collect_vec()[..] {
            [] => Err(unsupported(op)),
            [(_, _, size)] => Ok(size),
            [first, second, ..] => {
                Err(fault(op, format!("has sizes that disagree: {}, but {}", describe(first), describe(second))))
            }
        }
    };
    (0..maps.first().map_or(0, |map| map.dims)).map(size).collect()
}

fn subscripts(op: Op<'_>, map: &AffineMap, point: &[i64]) -> Result<SmallVec<[i64; 6]>> {
    let index: Option<_> = map.results.iter().map(|result| result.evaluate(point, &[])).collect();
    index.ok_or_else(|| fault(op, format!("divides by zero or overflows in an indexing map, at {point:?}")))
}

fn structured<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<ValueList> {
    let view = Structured::of(op).ok_or_else(|| unsupported(op))?;
    let (maps, inputs) = (view.indexing_maps(), view.inputs().len());
    let mut operands = m.take_all(op, op.operands());
    let loops = loop_sizes(op, &maps, &operands)?;
    operands.iter().filter_map(Value::as_memref).try_for_each(|memref| memref.check_live(op))?;
    let is_kernel = op.is("linalg.generic") && op.results().is_empty() && !loops.contains(&0);
    if is_kernel && m.device.dispatch(op, &loops, &|id| m.values[id.index()].clone())? {
        return Ok(ValueList::new());
    }
    let is_whole = op.operands().types().map(|ty| !ty.is_tensor() && !ty.is_memref()).collect_vec();
    let outer_index = std::mem::take(&mut m.loop_index);
    for_each_index(&loops, |point| {
        point.clone_into(&mut m.loop_index);
        let mut elements = ValueList::with_capacity(operands.len());
        for ((operand, map), &is_whole) in operands.iter().zip(&maps).zip(&is_whole) {
            elements.push(if is_whole { operand.clone() } else { m.load(op, operand, &subscripts(op, map, point)?)? });
        }
        let yielded = m.run_region(op.region(0), elements)?;
        let mut outputs = operands[inputs..].iter_mut().zip(&maps[inputs..]).zip(&yielded);
        outputs.try_for_each(|((output, map), element)| m.store(op, output, &subscripts(op, map, point)?, element))
    })?;
    m.loop_index = outer_index;
    Ok(operands.into_iter().skip(inputs).filter(|output| output.as_array().is_some()).collect())
}

fn reverse<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<ValueList> {
    let (input, output) = (m.elements(op, op.operand(0))?, m.get(op.operand(1)).clone());
    let (shape, wanted) = (m.get(op.operand(0)).shape(), output.shape());
    if shape != wanted {
        return Err(fault(op, format!("has an input of shape {shape:?}, but an output of shape {wanted:?}")));
    }
    let (mut strides, mut base) = (contiguous_strides(input.shape()), 0);
    for dim in op.ints_attr("dimensions").into_iter().map(|dim| dim as usize) {
        base += (shape[dim] - 1) * strides[dim];
        strides[dim] = -strides[dim];
    }
    let reversed = rearranged(op, &input, input.shape(), &strides, base)?;
    if let Some(memref) = output.as_memref() {
        m.scatter(op, &reversed, memref)?;
    }
    Ok(smallvec![Value::Array(Rc::new(reversed))])
}

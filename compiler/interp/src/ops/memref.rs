//! The memref and bufferization dialects.

use std::rc::Rc;

use itertools::Itertools;
use rilm_dialects::memref::subview_dropped_dims;
use rilm_dialects::shaped::reassociation;
use rilm_ir::{Attr, Op, Result, compatible_shapes};
use rilm_runtime::{Tensor, contiguous_strides};
use smallvec::smallvec;

use super::numbers::Combiner;
use super::tensor::{self, element, result_shape, window, without_dropped};
use super::{Step, unsupported};
use crate::machine::{AtOp, ValueList, fault};
use crate::memory::{Storage, element_size};
use crate::{Machine, MemRef, Value};

pub(super) fn step(op: Op<'_>) -> Option<Step<'_>> {
    Some(match op.name() {
        "memref.alloc" => Step::Value(|m, op| allocate(m, op, Storage::Heap)),
        "memref.alloca" => Step::Value(|m, op| allocate(m, op, Storage::Stack)),
        "memref.alloca_scope" => {
            Step::Values(|m, op| m.with_stack_scope(op, |m| m.run_region(op.region(0), smallvec![])))
        }
        "memref.realloc" => Step::Value(reallocate),
        "memref.dealloc" => Step::Effect(|m, op| m.deallocate(op, &m.memref(op.operand(0)))),
        "memref.get_global" => Step::Value(global),
        "memref.load" => Step::Value(tensor::load),
        "memref.store" => Step::Effect(|m, op| tensor::store(m, op).map(drop)),
        "memref.atomic_rmw" | "memref.generic_atomic_rmw" => Step::Value(update),
        "memref.copy" => Step::Effect(|m, op| m.copy(op, &m.memref(op.operand(0)), &m.memref(op.operand(1)))),
        "memref.dim" => Step::Value(tensor::dim),
        "memref.rank" => Step::Value(tensor::rank),
        "memref.prefetch" | "bufferization.dealloc_tensor" => Step::Effect(|_, _| Ok(())),
        "memref.assume_alignment" | "memref.distinct_objects" | "memref.memory_space_cast" => {
            Step::Values(|m, op| Ok(m.take_all(op, op.operands())))
        }
        "memref.extract_strided_metadata" => Step::Values(|m, op| Ok(metadata(&m.memref(op.operand(0))))),
        "memref.extract_aligned_pointer_as_index" => Step::Value(|m, op| Ok(address(&m.memref(op.operand(0))))),
        "memref.cast" => Step::Value(cast),
        "memref.subview" => Step::Value(subview),
        "memref.reinterpret_cast" => Step::Value(|m, op| {
            let window = window(m, op);
            Ok(m.memref(op.operand(0)).viewed(window.offsets[0], window.sizes, window.steps).into())
        }),
        "memref.reshape" => Step::Value(|m, op| {
            let (source, sizes) = (m.memref(op.operand(0)), tensor::shape_operand(m, op)?);
            Ok(source.viewed(source.offset, sizes.clone(), contiguous_strides(&sizes)).into())
        }),
        "memref.expand_shape" => Step::Value(expand),
        "memref.collapse_shape" => Step::Value(collapse),
        "memref.transpose" => Step::Value(transpose),
        "memref.view" => {
            Step::Value(|m, op| retyped(m, op, m.int(op.operand(1)), result_shape(m, op, op.operand_group(2))))
        }
        "bufferization.alloc_tensor" => Step::Value(|m, op| match op.values("copy").first() {
            Some(original) => Ok(m.take(op, original)),
            None => tensor::filled(op, &result_shape(m, op, op.operand_group(0)), 0),
        }),
        "bufferization.to_tensor" => Step::Value(|m, op| m.elements(op, op.operand(0)).map(Value::Array)),
        "bufferization.to_buffer" | "bufferization.clone" => Step::Value(|m, op| {
            let elements = m.elements(op, op.operand(0))?;
            Ok(m.buffer_of(op, op.result(0).ty(), &elements, Storage::Heap)?.into())
        }),
        "bufferization.materialize_in_destination" => Step::Values(materialize),
        "bufferization.dealloc" => Step::Values(conditional_dealloc),
        _ => return None,
    })
}

fn allocate(m: &mut Machine<'_>, op: Op<'_>, storage: Storage) -> Result<Value> {
    Ok(m.allocate(op, op.result(0).ty(), &result_shape(m, op, op.operand_group(0)), storage)?.into())
}

fn reallocate(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let old = m.memref(op.operand(0));
    let new = m.allocate(op, op.result(0).ty(), &result_shape(m, op, op.operand_group(1)), Storage::Heap)?;
    let [from, to] =
        [&*old, &new].map(|whole| whole.viewed(whole.offset, vec![old.sizes[0].min(new.sizes[0])], vec![1]));
    m.copy(op, &from, &to)?;
    m.deallocate(op, &old)?;
    Ok(new.into())
}

fn global(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let global = op.attr("name").and_then(|name| op.lookup_symbol(name)).ok_or_else(|| unsupported(op))?;
    if let Some(known) = m.globals.get(&global.id()) {
        return Ok(known.clone());
    }
    let ty = op.result(0).ty();
    let initial = global.attr("initial_value").ok_or_else(|| fault(op, "names a global that is defined elsewhere"))?;
    let memref = m.allocate(global, ty, ty.shape(), Storage::Global)?;
    if initial.is_elements() {
        m.scatter(op, &Tensor::from_attr(m.module, initial).at(global)?, &memref)?;
    }
    if global.attr("constant").is_some() {
        memref.make_constant();
    }
    Ok(m.globals.entry(global.id()).or_insert(memref.into()).clone())
}

/// Returns the element as it was before.
fn update<'m>(m: &mut Machine<'m>, op: Op<'m>) -> Result<Value> {
    let (mut memref, index) = (m.get(op.value("memref")).clone(), m.ints(op.values("indices")));
    let old = m.load(op, &memref, &index)?;
    let new = match op.values("value").first() {
        Some(value) => Value::Scalar(Combiner::of(op, value.ty())?.combine(old.bits(), m.get(value).bits())),
        None => m.run_region(op.region(0), smallvec![old.clone()])?.remove(0),
    };
    m.store(op, &mut memref, &index, &new).map(|()| old)
}

fn metadata(memref: &MemRef) -> ValueList {
    let numbers = std::iter::once(&memref.offset).chain(&memref.sizes).chain(&memref.strides);
    std::iter::once(memref.viewed(0, Vec::new(), Vec::new()).into()).chain(numbers.copied().map(Value::index)).collect()
}

/// A number that tells live buffers apart, as their addresses would.
fn address(memref: &MemRef) -> Value {
    Value::index(((memref.buffer() as i64 + 1) << 40).wrapping_add(memref.byte_shift))
}

fn cast(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (source, ty) = (m.memref(op.operand(0)), op.result(0).ty());
    tensor::check_result_shape(op, &source.sizes)?;
    if let Some((strides, offset)) = ty.strides_and_offset().filter(|_| !source.sizes.contains(&0)) {
        // The stride of a dimension with one element is never used.
        let unused = source.sizes.iter().map(|&size| size == 1).collect_vec();
        let layout = |strides: &[i64], offset| [without_dropped(strides, &unused), vec![offset]].concat();
        if !compatible_shapes(&layout(&strides, offset), &layout(&source.strides, source.offset)) {
            return Err(fault(op, format!("casts strides {:?} and offset {} to {ty}", source.strides, source.offset)));
        }
    }
    Ok(Value::MemRef(source))
}

fn subview(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (source, window) = (m.memref(op.operand(0)), window(m, op));
    let (offset, strides) = window.locate(op, &source.sizes, &source.strides)?;
    let dropped = subview_dropped_dims(op).ok_or_else(|| unsupported(op))?;
    let [sizes, strides] = [window.sizes, strides].map(|list| without_dropped(&list, &dropped));
    Ok(source.viewed(source.offset.wrapping_add(offset), sizes, strides).into())
}

fn expand(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (source, sizes) = (m.memref(op.operand(0)), tensor::expanded_sizes(m, op)?);
    let mut strides = Vec::new();
    for (group, &stride) in reassociation(op).into_iter().zip(&source.strides) {
        strides.extend(contiguous_strides(&sizes[group]).iter().map(|inner| inner.wrapping_mul(stride)));
    }
    strides.resize(sizes.len(), 1);
    Ok(source.viewed(source.offset, sizes, strides).into())
}

fn collapse(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let source = m.memref(op.operand(0));
    let MemRef { sizes, strides, .. } = &*source;
    let stride = |group: std::ops::Range<usize>| {
        let mut moving = group.clone().filter(|&dim| sizes[dim] != 1);
        let follows = |(outer, inner): (usize, usize)| strides[outer] == strides[inner].wrapping_mul(sizes[inner]);
        if !sizes.contains(&0) && !moving.clone().tuple_windows().all(follows) {
            return Err(fault(
                op,
                format!("joins dimensions that are not contiguous: sizes {sizes:?}, strides {strides:?}"),
            ));
        }
        Ok(strides[moving.next_back().unwrap_or(group.end - 1)])
    };
    let collapsed = reassociation(op).into_iter().map(stride).try_collect()?;
    Ok(source.viewed(source.offset, tensor::collapsed_sizes(op, sizes), collapsed).into())
}

fn transpose(m: &mut Machine<'_>, op: Op<'_>) -> Result<Value> {
    let (source, order) = (m.memref(op.operand(0)), op.attr("permutation").and_then(Attr::as_affine_map));
    let permuted = |list| order.and_then(|order| order.evaluate(list)).ok_or_else(|| unsupported(op));
    Ok(source.viewed(source.offset, permuted(&source.sizes)?, permuted(&source.strides)?).into())
}

/// A contiguous view of the first operand's bytes, from `shift` on, with the element type of the result.
pub(super) fn retyped(m: &Machine<'_>, op: Op<'_>, shift: i64, sizes: Vec<i64>) -> Result<Value> {
    let (source, strides) = (m.memref(op.operand(0)), contiguous_strides(&sizes));
    let start = source.offset.wrapping_mul(source.element_size as i64).wrapping_add(source.byte_shift);
    let (element, byte_shift) = (element(op), start.wrapping_add(shift));
    Ok(MemRef { element, element_size: element_size(op, element)?, byte_shift, ..source.viewed(0, sizes, strides) }
        .into())
}

fn materialize(m: &mut Machine<'_>, op: Op<'_>) -> Result<ValueList> {
    let (source, target) = (m.array(op.operand(0)), m.get(op.operand(1)).clone());
    if source.shape() != target.shape() {
        return Err(fault(op, format!("copies the shape {:?} to the shape {:?}", source.shape(), target.shape())));
    }
    if let Some(memref) = target.as_memref() {
        m.scatter(op, &source, memref)?;
    }
    Ok(smallvec![Value::Array(source)])
}

/// Frees each owned buffer that is not retained, and tells of each retained one whether it is owned.
fn conditional_dealloc(m: &mut Machine<'_>, op: Op<'_>) -> Result<ValueList> {
    let memrefs = |group| op.operand_group(group).iter().map(|memref| m.memref(memref)).collect_vec();
    let conditions = m.ints(op.operand_group(1));
    let owned = memrefs(0).into_iter().zip(conditions).filter(|&(_, is_owned)| is_owned != 0).map(|(memref, _)| memref);
    let (owned, retained) = (owned.collect_vec(), memrefs(2));
    let is_among = |list: &[Rc<MemRef>], memref: &MemRef| list.iter().any(|other| other.shares_buffer_with(memref));
    for (position, memref) in owned.iter().enumerate() {
        if !is_among(&retained, memref) && !is_among(&owned[..position], memref) {
            m.deallocate(op, memref)?;
        }
    }
    Ok(retained.iter().map(|memref| Value::Scalar(is_among(&owned, memref).into())).collect())
}

//! Packing: copying an operand that is used often into the order and the type in which the tiles want it.

use rilm_ir::{Attr, Builder, Dense, Module, Result, Type, ValueId};
use rilm_runtime::{Offsets, Tensor};

use super::Target;
use super::buffers::{constant_global, global_value, repeated_element};
use super::extent::Extent;
use super::nest::{Access, Input, Nest, Output};
use super::pairs::pair_factors;
use super::schedule::{REUSE_FOR_PACKING, Schedule, Style};
use crate::build::{self, Index};
use crate::symbols::unused_name;

/// Vectors that lie this far apart fill the cache badly, and the processor does not fetch them ahead.
const SCATTERED_BYTES: i64 = 512;

/// A nest that must run first, and the buffer that it fills.
pub(crate) struct Packing {
    pub nest: Nest,
    /// The lanes' loop and count that the nest must have.
    pub lanes: Option<(usize, i64)>,
    pub buffer: ValueId,
}

/// Makes the nest read packed operands where that pays. A constant is packed here and now.
pub(crate) fn pack(
    b: &mut Builder<'_>,
    target: &Target,
    nest: &mut Nest,
    schedule: &mut Schedule,
) -> Result<Vec<Packing>> {
    let paired = pair_factors(b, target, nest, schedule);
    let conversion = |input: &Input| (input.value, conversion_of(b.module, nest, input.value));
    let operands: Vec<_> = paired.map_or_else(|| nest.inputs.iter().map(conversion).collect(), Vec::from);
    let mut packings = Vec::new();
    for (value, converted) in operands {
        let Some(position) = nest.inputs.iter().position(|input| input.value == value) else { continue };
        let (access, operand) = (&nest.inputs[position].access, Operand { position, converted });
        if is_worth_packing(b.module, nest, schedule, operand) {
            let packing = pack_vectors(b, nest, schedule, operand)?;
            schedule.prefetched = packing.is_none().then_some(value).or(schedule.prefetched);
            packings.extend(packing);
        } else if converted != value && is_broadcast_often(nest, schedule, access) {
            packings.push(convert_scalars(b, nest, operand));
        }
    }
    Ok(packings)
}

/// An input of a nest, and the value that the body makes of it before it meets any other.
#[derive(Clone, Copy)]
struct Operand {
    position: usize,
    converted: ValueId,
}

/// Gives the nest its converted input from `packed`, and returns a nest over these loops that puts it there.
fn redirect(module: &Module, nest: &mut Nest, operand: Operand, packed: Access, loops: &[usize]) -> Nest {
    let (mut copy, Operand { position, converted }) = (nest.clone(), operand);
    copy.outputs =
        vec![Output { current: nest.outputs[0].current, next: converted, access: packed.clone(), initial: None }];
    copy.prune(module);
    copy.select_loops(loops);
    copy.loops.iter_mut().for_each(|each| each.reduces = false);
    nest.inputs[position] = Input { value: converted, access: packed };
    nest.prune(module);
    copy
}

/// An operand that the tiles broadcast is converted once, with vectors.
fn convert_scalars(b: &mut Builder<'_>, nest: &mut Nest, operand: Operand) -> Packing {
    let source = &nest.inputs[operand.position].access;
    let mut loops: Vec<_> = (0..nest.loops.len()).filter(|&loop_| source.moves_along(loop_)).collect();
    loops.sort_by_key(|&loop_| std::cmp::Reverse(source.strides[loop_].estimate()));
    let stride = |loop_: usize| {
        loops.iter().position(|&own| own == loop_).map_or(0.into(), |at| nest.volume(loops[at + 1..].to_vec()))
    };
    let (strides, element) = ((0..nest.loops.len()).map(stride).collect(), b.ty(operand.converted));
    let length = nest.volume(loops.clone()).emit(b);
    let buffer = build::alloc(b, &[length], element);
    let access = Access { buffer: Some(buffer), element, offset: 0.into(), strides, packed: false };
    let mut nest = redirect(b.module, nest, operand, access, &loops);
    nest.simplify();
    Packing { nest, lanes: None, buffer }
}

/// `None` for a constant.
fn pack_vectors(
    b: &mut Builder<'_>,
    nest: &mut Nest,
    schedule: &Schedule,
    operand: Operand,
) -> Result<Option<Packing>> {
    let (Input { value, access: source }, converted) = (nest.inputs[operand.position].clone(), operand.converted);
    let (lane_loop, lanes) = (schedule.lane_loop, schedule.lane_count);
    let moving = |position: &usize| source.moves_along(*position) && *position != lane_loop;
    let (outer, inner): (Vec<_>, Vec<_>) =
        (nest.parallel().filter(moving).collect(), nest.reductions().filter(moving).collect());
    let order = [&outer[..], &[lane_loop], &inner].concat();

    // From the inside: the lanes, the reductions, the tiles along the lanes' loop, and the other loops.
    let (mut strides, mut length) = (vec![Extent::from(0); nest.loops.len()], Extent::from(lanes));
    for &position in order.iter().rev() {
        let mut size = nest.size(position).clone();
        strides[position] = length.clone();
        if position == lane_loop {
            let exact = size.emit(b);
            (size, strides[position]) = (build::ceil_div(b, exact, lanes).into(), nest.volume(inner.iter().copied()));
        }
        length = length.times(&size);
    }
    let constant =
        if converted == value { pack_constant(b, nest, &source, (&order, outer.len(), lanes))? } else { None };
    let (length, element) = (length.emit(b), b.ty(converted));
    let buffer = constant.unwrap_or_else(|| build::alloc(b, &[length], element));
    let packed = Access { buffer: Some(buffer), element, offset: Index::Const(0), strides, packed: true };
    let nest = redirect(b.module, nest, operand, packed, &[&outer[..], &inner, &[lane_loop]].concat());
    Ok(constant.is_none().then(|| Packing { nest, lanes: Some((order.len() - 1, lanes)), buffer }))
}

fn is_broadcast_often(nest: &Nest, schedule: &Schedule, access: &Access) -> bool {
    const LEAST_TILES: i64 = 3;
    schedule.style == Style::Sharing
        && !nest.loops[schedule.lane_loop].reduces
        && !access.moves_along(schedule.lane_loop)
        && nest.size(schedule.lane_loop).estimate() >= LEAST_TILES * schedule.lane_count
}

fn is_worth_packing(module: &Module, nest: &Nest, schedule: &Schedule, operand: Operand) -> bool {
    let Input { value, access } = &nest.inputs[operand.position];
    let Some(buffer) = access.buffer else { return false };
    let is_shared = schedule.style == Style::Sharing
        && !nest.loops[schedule.lane_loop].reduces
        && access.moves_along(schedule.lane_loop)
        && !access.moves_along(schedule.row_loop);
    let Some(innermost) = nest.reductions().rfind(|&loop_| access.moves_along(loop_)).filter(|_| is_shared) else {
        return false;
    };
    let reuse = nest.volume(nest.parallel().filter(|&loop_| !access.moves_along(loop_))).estimate();
    let is_awkward = !access.strides[schedule.lane_loop].is(1) || operand.converted != *value;
    let is_scattered = access.strides[innermost].estimate().saturating_mul(access.element_bytes()) >= SCATTERED_BYTES;
    let is_ragged = nest.size(schedule.lane_loop).over(&schedule.lane_count.into()).is_none();
    let is_constant = constant_global(module.value(buffer)).is_some();
    (reuse >= REUSE_FOR_PACKING && (is_awkward || is_scattered || is_ragged)) || (is_constant && is_scattered)
}

/// The last value in a chain of steps that depend on this input alone, such as a widening.
fn conversion_of(module: &Module, nest: &Nest, value: ValueId) -> ValueId {
    let body = module.value(nest.outputs[0].current).block();
    let is_own = |operand: rilm_ir::Value<'_>| operand.id() == value || operand.block() != body;
    let user = module.value(value).users().next().filter(|_| module.value(value).has_one_use());
    match user.filter(|user| {
        user.implements("Elementwise") && user.results().len() == 1 && user.operands().iter().all(is_own)
    }) {
        Some(user) => conversion_of(module, nest, user.result(0).id()),
        None => value,
    }
}

/// A new global with the packed elements, if the source is a constant. `order[lane_position]` is the lanes' loop.
fn pack_constant(
    b: &mut Builder<'_>,
    nest: &Nest,
    source: &Access,
    (order, lane_position, lanes): (&[usize], usize, i64),
) -> Result<Option<ValueId>> {
    let global = source.buffer.and_then(|buffer| constant_global(b.module.value(buffer)));
    let global = global.filter(|&global| repeated_element(global).is_none());
    let known = |position: &usize| Some((nest.size(*position).as_const()?, source.strides[*position].as_const()?));
    let layout: Option<(Vec<_>, Vec<_>)> = order.iter().map(known).collect();
    let (Some(global), Some((sizes, strides)), Some(offset)) = (global, layout, source.offset.as_const()) else {
        return Ok(None);
    };
    let elements = global_value(global)?;
    let Some(bytes) = packed_bytes(&elements, (offset, &sizes, &strides), lane_position, lanes) else {
        return Ok(None);
    };

    let shape = [(bytes.len() / elements.element_size()) as i64];
    let (ty, value) =
        (Type::memref(&shape, source.element), Dense::from_bytes(Type::tensor(&shape, source.element), bytes));
    let name = unused_name(global, &format!("{}_packed", global.symbol_name().unwrap_or_default()));
    let global = global.id();
    Builder::before(b.module, global)
        .op("memref.global")
        .attr("sym_name", Attr::string(&name))
        .attr("sym_visibility", Attr::string("private"))
        .attr("type", Attr::of_type(ty))
        .attr("initial_value", Attr::dense(value))
        .attr("constant", Attr::unit())
        .insert();
    Ok(Some(b.op("memref.get_global").attr("name", Attr::symbol_ref(name)).value(ty)))
}

/// `None` if the view reaches outside the elements.
fn packed_bytes(elements: &Tensor, view: (i64, &[i64], &[i64]), lane_position: usize, lanes: i64) -> Option<Vec<u8>> {
    let ((offset, sizes, strides), size) = (view, elements.element_size());
    let (length, stride) = (sizes[lane_position], strides[lane_position]);
    let run = |first: i64, count: i64| {
        elements.bytes().get(usize::try_from(first).ok()? * size..)?.get(..count as usize * size)
    };
    let mut bytes = Vec::with_capacity(elements.bytes().len());
    for outer in Offsets::new(&sizes[..lane_position], &strides[..lane_position], offset) {
        for start in (0..length).step_by(lanes as usize) {
            let count = lanes.min(length - start);
            for first in
                Offsets::new(&sizes[lane_position + 1..], &strides[lane_position + 1..], outer + start * stride)
            {
                let (runs, each) = if stride == 1 { (1, count) } else { (count, 1) };
                for lane in 0..runs {
                    bytes.extend_from_slice(run(first + lane * stride, each)?);
                }
                bytes.resize(bytes.len() + (lanes - count) as usize * size, 0);
            }
        }
    }
    Some(bytes)
}

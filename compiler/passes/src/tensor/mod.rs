//! The tensor ops that compute something, in terms of kernels, slices and reshapes.

mod gather;
mod padding;

use rilm_dialects::shaped::mixed_list;
use rilm_ir::{AffineMap, Attr, Builder, Dense, Module, OpId, Result, Type, ValueId, ValueMap};

pub(crate) use padding::{concat, pad};

use crate::build;
use crate::rewrite::{operands, replace_ops};

/// Leaves of the tensor dialect only what is plain to do on buffers. A splat constant becomes a kernel too, so that it
/// fuses into its users.
pub(crate) fn convert_tensor_to_linalg(module: &mut Module) -> Result {
    replace_ops(
        module,
        |op| op.results().len() == 1 && op.result(0).ty().is_ranked_tensor() && op.result(0).ty().encoding().is_none(),
        |b, op| {
            let ty = b.module.op(op).result(0).ty();
            Ok(lower(b, op, ty).map(|value| vec![build::cast(b, value, ty)]))
        },
    )
}

fn lower(b: &mut Builder<'_>, op: OpId, ty: Type) -> Option<ValueId> {
    let (view, operands) = (b.module.op(op), operands(b.module, op));
    Some(match view.name() {
        "arith.constant" if ty.element().complex_part().is_none_or(Type::is_float) => {
            let splat = view.attr("value")?.as_dense().filter(|dense| dense.is_splat())?.clone();
            let scalar = splat_scalar(b, &splat);
            build::fill(b, &build::sizes_with(ty, &[]), scalar)
        }
        "bufferization.alloc_tensor" => match view.values("copy").first() {
            Some(original) => original.id(),
            None => {
                let sizes = build::sizes_with(ty, view.values("dynamic_sizes").ids());
                build::empty(b, &sizes, ty.element())
            }
        },
        "bufferization.materialize_in_destination" => operands[0],
        "tensor.splat" => build::fill(b, &build::sizes_with(ty, &operands[1..]), operands[0]),
        "tensor.generate" => build::tabulate(b, &build::sizes_with(ty, &operands), ty.element(), &[], |b, _| {
            let indices = build::loop_indices(b, ty.rank());
            element_at(b, op, &indices)
        }),
        "tensor.pad" => lower_pad(b, op),
        "tensor.concat" => {
            let axis = view.int_attr("dim")? as usize;
            concat(b, &operands, axis)
        }
        "tensor.bitcast" if b.ty(operands[0]).has_rank() => bitcast(b, operands[0], ty.element()),
        "tensor.reshape" if b.ty(operands[0]).has_rank() => {
            let sizes = build::sizes_for(b, ty, |b, dim| {
                let position = build::index(b, dim as i64);
                let size = build::load(b, operands[1], &[position]);
                build::index_cast(b, size, Type::index()).into()
            });
            build::reshape(b, operands[0], &sizes)
        }
        "tensor.gather" => gather::lower_gather(b, op),
        "tensor.scatter" => gather::lower_scatter(b, op),
        _ => return None,
    })
}

fn splat_scalar(b: &mut Builder<'_>, splat: &Dense) -> ValueId {
    let element = splat.ty().element();
    if let Some(part) = element.complex_part() {
        let parts = Dense::from_bytes(Type::tensor(&[2], part), splat.bytes().clone());
        let parts = [0, 1].map(|position| build::constant(b, parts.get(position)));
        return b.value("complex.create", &parts, element);
    }
    let scalar = build::constant(b, Attr::from_bits(splat.bits(0), build::signless(element)));
    build::with_signedness(b, scalar, element)
}

/// What the op's region yields for these indices.
fn element_at(b: &mut Builder<'_>, op: OpId, indices: &[ValueId]) -> ValueId {
    let body = b.module.op(op).body().expect("the op has a body").id();
    b.inline_block(body, indices, &mut ValueMap::default())[0]
}

fn lower_pad(b: &mut Builder<'_>, op: OpId) -> ValueId {
    let view = b.module.op(op);
    let (source, ty) = (view.operand(0).id(), view.result(0).ty());
    let (low, high) = (mixed_list(view, "static_low", "low"), mixed_list(view, "static_high", "high"));
    let sizes = build::sizes_for(b, ty, |b, dim| {
        let (inner, border) = (build::dim(b, source, dim), build::add(b, low[dim], high[dim]));
        build::add(b, inner, border)
    });
    pad(b, source, &low, &sizes, |b, indices| element_at(b, op, indices))
}

fn bitcast(b: &mut Builder<'_>, source: ValueId, element: Type) -> ValueId {
    let sizes = build::dims(b, source);
    build::tabulate(b, &sizes, element, &[(source, AffineMap::identity(sizes.len()))], |b, x| {
        let mut bits = build::with_signedness(b, x[0], build::signless(b.ty(x[0])));
        if b.ty(bits) != build::signless(element) {
            bits = b.value("arith.bitcast", &[bits], build::signless(element));
        }
        build::with_signedness(b, bits, element)
    })
}

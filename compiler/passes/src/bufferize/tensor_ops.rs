//! The ops that make, view, read and update tensors.

use std::ops::Range;

use rilm_dialects::shaped::reassociation;
use rilm_ir::{Builder, DYNAMIC, OpId, Result, Type, ValueId, row_major_strides, static_product};

use super::{Buffer, Bufferizer, buffer_type};
use crate::build::{self, Slice};
use crate::rewrite::{operands, results, unsupported};

impl Bufferizer {
    /// Returns whether the op was replaced, rather than changed.
    pub(super) fn convert_tensor_op(&mut self, b: &mut Builder<'_>, op: OpId) -> Result<bool> {
        let view = b.module.op(op);
        match view.name() {
            "scf.for" | "scf.while" => self.convert_loop(b, op)?,
            "scf.if" | "scf.index_switch" | "scf.execute_region" | "memref.alloca_scope" => {
                self.convert_choice(b, op)?
            }
            "func.call" | "func.call_indirect" => self.convert_call(b, op)?,
            _ if view.def().dialect() == "check" => self.convert_call(b, op)?,
            "vector.transfer_read" | "vector.gather" => {
                let source = view.operand(0).id();
                let source = self.contiguous_rows(b, source);
                b.module.set_operand(op, 0, source);
            }
            _ => return self.replace_tensor_op(b, op).map(|()| true),
        }
        Ok(false)
    }

    /// A memref whose innermost stride is one, as vector ops need.
    fn contiguous_rows(&mut self, b: &mut Builder<'_>, tensor: ValueId) -> ValueId {
        let memref = self.view(b, tensor);
        let has_rows = b.ty(memref).strides_and_offset().is_some_and(|(strides, _)| strides.last() == Some(&1));
        if has_rows { memref } else { self.contiguous(b, tensor).view }
    }

    fn replace_tensor_op(&mut self, b: &mut Builder<'_>, op: OpId) -> Result {
        let (name, operands, results) = (b.module.op(op).name(), operands(b.module, op), results(b.module, op));
        let Some(&result) = results.first() else { return Err(unsupported(b.module.op(op), "to buffers")) };
        let ty = b.ty(result);
        let buffer = match name {
            "tensor.empty" => return Ok(()),
            "tensor.extract" | "tensor.dim" | "tensor.rank" => {
                let name =
                    if name == "tensor.extract" { "memref.load".into() } else { name.replace("tensor", "memref") };
                let source = self.view(b, operands[0]);
                let value = b.op(&name).operand(source).operands(&operands[1..]).value(ty);
                b.module.replace_all_uses(result, value);
                return Ok(());
            }
            "arith.constant" => Buffer::whole(self.globals.get(b, op)?),
            "ub.poison" if ty.has_static_shape() => self.buffer(b, result),
            "tensor.from_elements" => self.stored(b, &operands, ty),
            "tensor.cast" => self.cast(b, operands[0], ty),
            "tensor.extract_slice" => {
                let source = self.buffer(b, operands[0]);
                Buffer { view: window(b, source.view, op, ty), ..source }
            }
            "tensor.expand_shape" => {
                let (groups, source) = (reassociation(b.module.op(op)), self.buffer(b, operands[0]));
                let sizes = build::dims(b, result);
                Buffer { view: build::expand(b, source.view, &groups, &sizes), ..source }
            }
            "tensor.collapse_shape" => self.collapse(b, operands[0], &reassociation(b.module.op(op))),
            "tensor.reshape" => {
                let (source, shape) = (self.contiguous(b, operands[0]), self.contiguous(b, operands[1]));
                Buffer { view: b.value("memref.reshape", &[source.view, shape.view], buffer_type(ty)), ..source }
            }
            "tensor.insert" => {
                let destination = self.writable(b, op, operands[1]);
                build::store(b, operands[0], destination.view, &operands[2..]);
                destination
            }
            "tensor.insert_slice" => self.insert_slice(b, op, operands[0], operands[1]),
            "vector.transfer_write" | "vector.scatter" => {
                let position = usize::from(name == "vector.transfer_write");
                let (destination, mut operands) = (self.writable(b, op, operands[position]), operands);
                operands[position] = destination.view;
                let attrs = b.module.op(op).attrs().to_vec();
                b.op(name).operands(&operands).attrs(attrs).insert();
                destination
            }
            _ => return Err(unsupported(b.module.op(op), "to buffers")),
        };
        self.bind(result, buffer);
        Ok(())
    }

    fn stored(&mut self, b: &mut Builder<'_>, elements: &[ValueId], ty: Type) -> Buffer {
        let memref = build::alloc(b, &build::sizes_with(ty, &[]), ty.element());
        let strides = row_major_strides(ty.shape());
        for (position, &element) in (0..).zip(elements) {
            let index = |(stride, size): (&i64, &i64)| build::index(b, position / stride % size);
            let indices: Vec<_> = strides.iter().zip(ty.shape()).map(index).collect();
            build::store(b, element, memref, &indices);
        }
        self.owned(memref)
    }

    fn cast(&mut self, b: &mut Builder<'_>, tensor: ValueId, ty: Type) -> Buffer {
        // Whoever gives an unranked memref a rank again takes it to have the identity layout.
        let source = if ty.has_rank() { self.buffer(b, tensor) } else { self.contiguous(b, tensor) };
        let target = match b.ty(source.view).layout() {
            Some(layout) => Type::memref_with(ty.shape(), ty.element(), Some(layout.clone()), None),
            None => buffer_type(ty),
        };
        Buffer { view: build::cast(b, source.view, target), ..source }
    }

    fn collapse(&mut self, b: &mut Builder<'_>, tensor: ValueId, groups: &[Range<usize>]) -> Buffer {
        let mut source = self.buffer(b, tensor);
        let ty = b.ty(source.view);
        if let Some((strides, _)) = ty.layout().and(ty.strides_and_offset()) {
            let large = |group: &Range<usize>| group.clone().filter(|&dim| ty.shape()[dim] != 1).collect::<Vec<_>>();
            if groups.iter().all(|group| large(group).len() <= 1) {
                let kept: Vec<_> = groups.iter().map(|group| *large(group).first().unwrap_or(&group.start)).collect();
                let dropped: Vec<_> = (0..ty.rank()).filter(|dim| !kept.contains(dim)).collect();
                let sizes = build::dims(b, source.view);
                return Buffer {
                    view: build::subview(b, source.view, Slice::leading(&sizes).lists(), &dropped),
                    ..source
                };
            }
            let follows = |dim: usize| {
                strides[dim - 1] != DYNAMIC && strides[dim - 1] == static_product(strides[dim], ty.shape()[dim])
            };
            if !groups.iter().all(|group| group.clone().skip(1).all(follows)) {
                source = self.copy_of(b, source.view);
            }
        }
        Buffer { view: build::collapse(b, source.view, groups), ..source }
    }

    fn insert_slice(&mut self, b: &mut Builder<'_>, op: OpId, part: ValueId, whole: ValueId) -> Buffer {
        if let Some(destination) = self.already_inserted.take() {
            return destination;
        }
        let (mut source, mut destination) = (self.buffer(b, part), self.buffer(b, whole));
        if !self.is_spent(b.module, destination, 0) {
            destination = self.copy_of(b, destination.view);
        } else if source.root == destination.root {
            source = self.copy_of(b, source.view);
        }
        let target = window(b, destination.view, op, b.ty(part));
        build::copy(b, source.view, target);
        destination
    }
}

/// The part of `memref` that a slice op selects, with the shape of `part`.
pub(super) fn window(b: &mut Builder<'_>, memref: ValueId, op: OpId, part: Type) -> ValueId {
    let slice = Slice::of(b.module.op(op));
    build::subview(b, memref, slice.lists(), &slice.dropped_for(part))
}

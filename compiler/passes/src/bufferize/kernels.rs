//! Choosing the memory that a kernel writes to.

use rilm_ir::{Builder, Module, OpId, Result, ValueId};

use super::tensor_ops::window;
use super::{Buffer, Bufferizer, is_blank};
use crate::build::{self, Slice};
use crate::linalg::Kernel;
use crate::rewrite::{defined_by, results};

struct Destination {
    buffer: Buffer,
    /// The input that lives in the same memory. The kernel reads it as its output, so no two operands overlap.
    in_place_of: Option<usize>,
}

impl Bufferizer {
    pub(super) fn convert_kernel(&mut self, b: &mut Builder<'_>, op: OpId) -> Result {
        let kernel = Kernel::of(b.module.op(op));
        let (mut outputs, mut merged) = (Vec::new(), Vec::new());
        let mut results = results(b.module, op).into_iter();
        let mut bindings = Vec::new();
        for (output, (init, map)) in kernel.outputs.iter().enumerate() {
            if !self.is_tensor(b.module, *init) {
                outputs.push((*init, map.clone()));
                continue;
            }
            let destination = self
                .where_it_is_inserted(b, &kernel)
                .or_else(|| self.spent_input(b.module, &kernel, output, &merged))
                .unwrap_or_else(|| Destination { buffer: self.writable(b, op, *init), in_place_of: None });
            if let Some(input) = destination.in_place_of {
                let body = b.module.block(kernel.body);
                let (read, written) = (body.arg(input).id(), body.arg(kernel.inputs.len() + output).id());
                b.module.replace_all_uses(read, written);
                merged.push(input);
            }
            outputs.push((destination.buffer.view, map.clone()));
            bindings.extend(results.next().map(|result| (result, destination.buffer)));
        }
        bindings.into_iter().for_each(|(result, buffer)| self.bind(result, buffer));
        let kept = kernel.inputs.iter().enumerate().filter(|(input, _)| !merged.contains(input));
        let inputs: Vec<_> = kept.map(|(_, (value, map))| (self.view(b, *value), map.clone())).collect();
        merged.sort_unstable();
        merged.into_iter().rev().for_each(|input| b.module.remove_argument(kernel.body, input));
        let region = b.module.take_region(b.module.op(op).region(0).id());
        let converted = build::generic_with_region(b, &inputs, &outputs, &kernel.reductions, region);
        self.convert_regions(b.module, converted, &[])
    }

    /// The input that is `tensor`, if each point reads of it only the element that it then writes.
    fn matching_input(module: &Module, kernel: &Kernel, output: usize, tensor: ValueId) -> Option<usize> {
        let (init, written) = &kernel.outputs[output];
        let (ours, theirs) = (module.ty(*init), module.ty(tensor));
        let same_type = (ours.shape(), ours.element()) == (theirs.shape(), theirs.element());
        let is_overwritten = is_blank(module, *init) && !kernel.reads(module, kernel.inputs.len() + output);
        let input = kernel.inputs.iter().position(|(value, read)| *value == tensor && read == written);
        input.filter(|_| kernel.is_elementwise() && same_type && is_overwritten)
    }

    fn spent_input(&self, module: &Module, kernel: &Kernel, output: usize, taken: &[usize]) -> Option<Destination> {
        kernel.inputs.iter().find_map(|&(tensor, _)| {
            let buffer = *self.buffers.get(&tensor).filter(|&&buffer| self.is_spent(module, buffer, 0))?;
            let input = Self::matching_input(module, kernel, output, tensor).filter(|input| !taken.contains(input))?;
            let is_sole_use = self.uses_of_root(module.op(kernel.op), buffer.root).len() == 1;
            is_sole_use.then_some(Destination { buffer, in_place_of: Some(input) })
        })
    }

    /// The part of a larger tensor, if the next op only puts the result there.
    fn where_it_is_inserted(&mut self, b: &mut Builder<'_>, kernel: &Kernel) -> Option<Destination> {
        let op = b.module.op(kernel.op);
        let result = op.results().first().filter(|result| kernel.outputs.len() == 1 && result.has_one_use())?;
        let insert = op.next().filter(|next| next.is("tensor.insert_slice") && next.operand(0) == result)?;
        let (init, whole) = (kernel.outputs[0].0, insert.operand(1));
        let is_that_part = |tensor: ValueId| {
            let extract = defined_by(b.module.value(tensor), "tensor.extract_slice");
            extract.is_some_and(|extract| extract.operand(0) == whole && Slice::of(extract) == Slice::of(insert))
        };
        if !is_blank(b.module, init) && !is_that_part(init) {
            return None;
        }
        let mut in_place_of = None;
        if let Some(&buffer) = self.buffers.get(&whole.id()) {
            match self.is_spent(b.module, buffer, 1).then(|| self.uses_of_root(op, buffer.root))?[..] {
                [] => {}
                [tensor] if tensor == init => {}
                [tensor] if is_that_part(tensor) => {
                    in_place_of = Some(Self::matching_input(b.module, kernel, 0, tensor)?)
                }
                _ => return None,
            }
        }
        let (insert, whole, ty) = (insert.id(), whole.id(), result.ty());
        let buffer = self.buffer(b, whole);
        self.already_inserted = Some(buffer);
        Some(Destination { buffer: Buffer { view: window(b, buffer.view, insert, ty), ..buffer }, in_place_of })
    }
}

//! Functions, calls, loops and branches: where buffers change hands.

use rilm_ir::{Attr, Builder, Module, OpId, Result, ValueId};
use rustc_hash::FxHashMap;

use super::{Buffer, Bufferizer, buffer_type};
use crate::build;
use crate::rewrite::{defined_by, operands, results, unsupported};

impl Bufferizer {
    pub(super) fn convert_regions(&mut self, module: &mut Module, op: OpId, inherited: &[ValueId]) -> Result {
        if let Some(signature) = module.op(op).attr("function_type").and_then(Attr::as_type) {
            module.set_attr(op, "function_type", Attr::of_type(buffer_type(signature)));
        }
        let blocks: Vec<_> = module.op(op).regions().flat_map(|region| region.blocks().map(|it| it.id())).collect();
        blocks.into_iter().try_for_each(|block| self.convert_block(module, block, inherited))
    }

    /// An op that neither takes nor returns a tensor.
    pub(super) fn convert_other(&mut self, b: &mut Builder<'_>, op: OpId) -> Result {
        self.convert_regions(b.module, op, &[])?;
        self.receive(b.module, &results(b.module, op), true);
        Ok(())
    }

    /// Gives up a buffer with the tensor's elements, for somebody else to own.
    pub(super) fn hand_over(&mut self, b: &mut Builder<'_>, op: OpId, tensor: ValueId) -> Result<ValueId> {
        let mut buffer = self.buffer(b, tensor);
        if !self.is_spent(b.module, buffer, 0) {
            buffer = self.ranked_copy(b, op, buffer)?;
        }
        self.scope.disown(buffer.root);
        Ok(buffer.view)
    }

    fn ranked_copy(&mut self, b: &mut Builder<'_>, op: OpId, buffer: Buffer) -> Result<Buffer> {
        if b.ty(buffer.view).has_rank() {
            return Ok(self.copy_of(b, buffer.view));
        }
        let ranked = defined_by(b.module.value(buffer.view), "memref.cast").map(|cast| cast.operand(0));
        let Some(ranked) = ranked.filter(|ranked| ranked.ty().has_rank()).map(|ranked| ranked.id()) else {
            return Err(unsupported(b.module.op(op), "where it needs a copy of a tensor of unknown rank"));
        };
        let copy = self.copy_of(b, ranked);
        Ok(Buffer { view: build::cast(b, copy.view, b.ty(buffer.view)), ..copy })
    }

    /// The positions and values of the operands that are tensors.
    fn tensor_operands(&self, module: &Module, op: OpId) -> Vec<(usize, ValueId)> {
        operands(module, op).into_iter().enumerate().filter(|&(_, value)| self.is_tensor(module, value)).collect()
    }

    pub(super) fn convert_terminator(&mut self, b: &mut Builder<'_>, op: OpId) -> Result {
        // Each successor is given the same tensors, and only one of them runs.
        let is_choice = b.module.op(op).successors().len() > 1;
        let mut handed = FxHashMap::default();
        for (position, tensor) in self.tensor_operands(b.module, op) {
            let memref = match handed.get(&tensor) {
                Some(&memref) if is_choice => memref,
                _ => self.hand_over(b, op, tensor)?,
            };
            handed.insert(tensor, memref);
            b.module.set_operand(op, position, memref);
        }
        self.convert_regions(b.module, op, &[])?;
        self.free_dead(b);
        Ok(())
    }

    /// The op only reads its operands, from contiguous memory. Its results are new.
    pub(super) fn convert_call(&mut self, b: &mut Builder<'_>, op: OpId) -> Result {
        for (position, tensor) in self.tensor_operands(b.module, op) {
            let memref = self.contiguous(b, tensor).view;
            b.module.set_operand(op, position, memref);
        }
        self.convert_other(b, op)
    }

    pub(super) fn convert_loop(&mut self, b: &mut Builder<'_>, op: OpId) -> Result {
        let mut inits = Vec::new();
        for (position, tensor) in self.tensor_operands(b.module, op) {
            let mut buffer = self.buffer(b, tensor);
            if !self.is_spent(b.module, buffer, 0) || self.uses_of_root(b.module.op(op), buffer.root).len() > 1 {
                buffer = self.ranked_copy(b, op, buffer)?;
            }
            self.scope.disown(buffer.root);
            inits.push((position, buffer.view));
        }
        inits.into_iter().for_each(|(position, memref)| b.module.set_operand(op, position, memref));
        self.convert_other(b, op)
    }

    /// An op of which exactly one region runs, once. That region takes over the buffers that die with the op.
    pub(super) fn convert_choice(&mut self, b: &mut Builder<'_>, op: OpId) -> Result {
        let mut inherited = Vec::new();
        if b.module.op(op).regions().all(|region| region.blocks().len() == 1) {
            inherited.extend(std::iter::from_fn(|| self.scope.pop_dead()));
        }
        self.convert_regions(b.module, op, &inherited)?;
        self.receive(b.module, &results(b.module, op), true);
        Ok(())
    }
}

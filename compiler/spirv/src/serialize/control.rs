//! Blocks, branches, and the regions of structured control flow.

use itertools::Itertools;
use rilm_ir::{Attr, Block, Op, Region, Result, Values};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{LoopControl, Op as Opcode, SelectionControl, Word};
use rustc_hash::FxHashSet;

use super::Serializer;
use crate::assembly::{ids, literal};

/// The blocks that the region's entry reaches, each after those that dominate it, and then `last`.
fn ordered<'m>(entry: Block<'m>, last: &[Block<'m>]) -> Vec<Block<'m>> {
    let mut seen: FxHashSet<_> = last.iter().chain([&entry]).map(|block| block.id()).collect();
    let (mut path, mut order) = (vec![entry], Vec::new());
    while let Some(&block) = path.last() {
        match block.successors().filter(|next| !seen.contains(&next.id())).last() {
            Some(next) => {
                seen.insert(next.id());
                path.push(next);
            }
            None => order.extend(path.pop()),
        }
    }
    order.into_iter().rev().chain(last.iter().copied().filter(|&block| block != entry)).collect()
}

fn is_construct(op: Op<'_>) -> bool {
    op.is("spirv.mlir.selection") || op.is("spirv.mlir.loop")
}

impl<'m> Serializer<'m> {
    fn label(&mut self, block: Block<'_>) -> Word {
        *self.labels.entry(block.id()).or_insert_with(|| self.out.id())
    }

    pub(super) fn body(&mut self, region: Region<'m>) -> Result {
        let Some(entry) = region.entry() else { return Ok(()) };
        ordered(entry, &[]).into_iter().try_for_each(|block| self.block(block, None))?;
        for (to, from, values) in std::mem::take(&mut self.edges).into_iter().unique_by(|edge| (edge.0, edge.1)) {
            self.out.feed_phis(to, from, &values);
        }
        self.out.function.blocks[0].instructions.splice(..0, self.variables.drain(..));
        Ok(())
    }

    /// `merge` makes it the header of a construct. It must stand in the block that branches come to.
    fn block(&mut self, block: Block<'m>, mut merge: Option<Instruction>) -> Result {
        let label = self.label(block);
        self.out.begin_block(label);
        for argument in block.args().iter().filter(|_| !block.is_entry()) {
            let ty = self.ty(argument.ty())?;
            self.values.insert(argument.id(), self.out.value(Opcode::Phi, ty, Vec::new()));
        }
        if let Some(merge) = merge.take_if(|it| it.class.opcode == Opcode::LoopMerge && block.ops().any(is_construct)) {
            let rest = self.out.id();
            self.out.push(merge);
            self.out.emit(Opcode::Branch, ids(&[rest]));
            self.out.begin_block(rest);
        }
        for op in block.ops() {
            if op.next().is_none() {
                merge.take().into_iter().for_each(|merge| self.out.push(merge));
            }
            match op.name() {
                "spirv.mlir.merge" => {}
                "spirv.Branch" | "spirv.BranchConditional" | "spirv.Switch" => self.branch(op)?,
                _ => self.op(op)?,
            }
        }
        Ok(())
    }

    /// Leaves the merge block open.
    pub(super) fn construct(&mut self, op: Op<'m>) -> Result {
        let blocks = op.region(0).blocks().collect_vec();
        let (Some(&entry), Some(&last)) = (blocks.first(), blocks.last()) else { return Ok(()) };
        let (start, end) = (self.label(entry), self.label(last));
        let (header, tail, opcode, operands) = match blocks[..] {
            [_, header, .., latch, _] if op.is("spirv.mlir.loop") => {
                let control = self.case(op.attr_or_default("loop_control"), LoopControl::from_bits)?;
                (
                    header,
                    vec![latch, last],
                    Opcode::LoopMerge,
                    [ids(&[end, self.label(latch)]), vec![control.into()]].concat(),
                )
            }
            [_, header, _] if op.is("spirv.mlir.loop") => {
                let control = self.case(op.attr_or_default("loop_control"), LoopControl::from_bits)?;
                (
                    header,
                    vec![last],
                    Opcode::LoopMerge,
                    [ids(&[end, self.label(header)]), vec![control.into()]].concat(),
                )
            }
            _ => {
                let control = self.case(op.attr_or_default("selection_control"), SelectionControl::from_bits)?;
                (entry, vec![last], Opcode::SelectionMerge, vec![Operand::IdRef(end), control.into()])
            }
        };
        self.out.emit(Opcode::Branch, ids(&[start]));
        let mut merge = Some(Instruction::new(opcode, None, None, operands));
        // A selection that only goes one way needs no header.
        merge.take_if(|_| {
            opcode == Opcode::SelectionMerge
                && !entry.last().is_some_and(|end| end.successors().len() > 1 || end.is("spirv.Switch"))
        });
        for block in ordered(entry, &tail) {
            self.block(block, merge.take_if(|_| block == header))?;
        }
        let yielded = last.last().map(|end| self.get_all(end.operands())).transpose()?;
        self.values.extend(op.results().ids().iter().copied().zip(yielded.into_iter().flatten()));
        Ok(())
    }

    /// The label of a successor, to which these values are passed.
    fn edge(&mut self, to: Block<'_>, values: Values<'_>) -> Result<Operand> {
        let edge = (self.label(to), self.out.label(), self.get_all(values)?);
        let target = Operand::IdRef(edge.0);
        self.edges.extend((!values.is_empty()).then_some(edge));
        Ok(target)
    }

    fn branch(&mut self, op: Op<'m>) -> Result {
        self.out.origin = op;
        let (opcode, first) = match op.name() {
            "spirv.Branch" => (Opcode::Branch, 0),
            "spirv.Switch" => (Opcode::Switch, 1),
            _ => (Opcode::BranchConditional, 1),
        };
        let (mut operands, mut rest) =
            (ids(&self.get_all(op.operands().slice(..first))?), op.operands().slice(first..));
        let cases = op.attr("literals").and_then(Attr::as_dense);
        for (position, successor) in op.successors().enumerate() {
            if let Some((cases, case)) = cases.zip(position.checked_sub(1)) {
                let is_wide = cases.ty().element().width() > Some(32);
                operands.push(if is_wide {
                    Operand::LiteralBit64(cases.bits(case) as u64)
                } else {
                    literal(cases.bits(case) as u32)
                });
            }
            operands.push(self.edge(successor, rest.slice(..successor.args().len()))?);
            rest = rest.slice(successor.args().len()..);
        }
        operands.extend(op.ints_attr("branch_weights").into_iter().map(|weight| literal(weight as u32)));
        self.out.emit(opcode, operands);
        Ok(())
    }
}

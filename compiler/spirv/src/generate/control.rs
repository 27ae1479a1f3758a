//! Structured control flow.

use rilm_ir::{Block, Op, Result};
use rspirv::dr::Operand;
use rspirv::spirv::{LoopControl, Op as Opcode, SelectionControl};

use super::Generator;
use super::number::{Kind, Number};
use crate::assembly::ids;

fn words(numbers: &[Number]) -> Vec<u32> {
    numbers.iter().map(|it| it.id).collect()
}

impl<'m> Generator<'m> {
    /// Translates a block into the open one, and returns the operands of its terminator.
    pub(super) fn block(&mut self, block: Option<Block<'m>>, arguments: &[Number]) -> Result<Vec<Number>> {
        let Some((block, end)) = block.and_then(|block| Some((block, block.last()?))) else { return Ok(Vec::new()) };
        self.bind(block.args(), arguments);
        block.ops().filter(|&op| op != end).try_for_each(|op| self.op(op))?;
        self.out.origin = end;
        if end.successors().len() > 0 {
            return Err(self.unsupported(end, None).with_help("SPIR-V needs structured control flow: use scf ops"));
        }
        self.get_all(end.operands())
    }

    fn phis(&mut self, kinds: impl IntoIterator<Item = Kind>) -> Vec<Number> {
        kinds.into_iter().map(|kind| self.make(Opcode::Phi, kind, &[])).collect()
    }

    pub(super) fn selection(&mut self, op: Op<'m>) -> Result<Vec<Number>> {
        let (condition, kinds) = (self.get(op.operand(0))?, self.kinds(op.results())?);
        let (then, merge) = (self.out.id(), self.out.id());
        let otherwise = if op.region(1).is_empty() { merge } else { self.out.id() };
        self.out.emit(Opcode::SelectionMerge, vec![Operand::IdRef(merge), SelectionControl::NONE.into()]);
        self.out.emit(Opcode::BranchConditional, ids(&[condition.id, then, otherwise]));
        let mut edges = Vec::new();
        for (region, label) in op.regions().zip([then, otherwise]).filter(|&(_, label)| label != merge) {
            self.out.begin_block(label);
            let values = self.block(region.entry(), &[])?;
            edges.push((self.out.label(), words(&values)));
            self.out.emit(Opcode::Branch, ids(&[merge]));
        }
        self.out.begin_block(merge);
        let results = self.phis(kinds);
        edges.iter().for_each(|(from, values)| self.out.feed_phis(merge, *from, values));
        Ok(results)
    }

    /// A loop. `test` gives whether to go on, and the values for `body` or for after the loop.
    fn repeat(
        &mut self,
        starts: &[Number],
        test: impl FnOnce(&mut Self, &[Number]) -> Result<(Number, Vec<Number>)>,
        body: impl FnOnce(&mut Self, &[Number]) -> Result<Vec<Number>>,
    ) -> Result<Vec<Number>> {
        let (entry, [header, check, inside, latch, merge]) = (self.out.label(), [(); 5].map(|()| self.out.id()));
        self.out.emit(Opcode::Branch, ids(&[header]));
        self.out.begin_block(header);
        let carried = self.phis(starts.iter().map(|it| it.kind));
        self.out.emit(Opcode::LoopMerge, [ids(&[merge, latch]), vec![LoopControl::NONE.into()]].concat());
        self.out.emit(Opcode::Branch, ids(&[check]));
        self.out.begin_block(check);
        let (goes_on, passed) = test(self, &carried)?;
        self.out.emit(Opcode::BranchConditional, ids(&[goes_on.id, inside, merge]));
        self.out.begin_block(inside);
        let nexts = body(self, &passed)?;
        self.out.emit(Opcode::Branch, ids(&[latch]));
        self.out.begin_block(latch);
        self.out.emit(Opcode::Branch, ids(&[header]));
        self.out.feed_phis(header, entry, &words(starts));
        self.out.feed_phis(header, latch, &words(&nexts));
        self.out.begin_block(merge);
        Ok(passed)
    }

    pub(super) fn counted_loop(&mut self, op: Op<'m>) -> Result<Vec<Number>> {
        let operands = self.get_all(op.operands())?;
        let (end, step, predicate) =
            (operands[1], operands[2], if op.attr("unsignedCmp").is_some() { "ult" } else { "slt" });
        // The count is kept in a whole container, where the step past the end cannot wrap around.
        let [start, end, step] = [operands[0], end, step].map(|it| self.extended(it, predicate == "slt"));
        let test = |this: &mut Self, carried: &[Number]| {
            Ok((this.compare(predicate, carried[0], end).expect("a predicate"), carried.to_vec()))
        };
        let results = self.repeat(&[&[start], &operands[3..]].concat(), test, |this, carried| {
            let index = this.wrapped(carried[0], operands[0].kind);
            let yielded = this.block(op.body(), &[&[index], &carried[1..]].concat())?;
            Ok([vec![this.binary(Opcode::IAdd, carried[0], step)], yielded].concat())
        })?;
        Ok(results[1..].to_vec())
    }

    pub(super) fn conditional_loop(&mut self, op: Op<'m>) -> Result<Vec<Number>> {
        let test = |this: &mut Self, carried: &[Number]| {
            let mut passed = this.block(op.region(0).entry(), carried)?;
            Ok((passed.remove(0), passed))
        };
        self.repeat(&self.get_all(op.operands())?, test, |this, passed| this.block(op.region(1).entry(), passed))
    }
}

//! Regions, branches and conditionals.

use rilm_ir::{Block, Op, Region, Result};
use rilm_passes::rewrite::passed_to;
use rilm_passes::symbols::post_order;
use rustc_hash::FxHashSet;

use super::code::{Join, V, built};
use super::{Translator, unsupported};

impl<'m, 'c> Translator<'m, 'c> {
    /// Translates all but the terminator, which is returned.
    pub(super) fn block(&mut self, block: Block<'m>, arguments: &[V<'c>]) -> Result<Op<'m>> {
        self.bind(block.args(), arguments);
        let terminator = block.last().expect("a verified block has a terminator");
        block.ops().take_while(|&op| op != terminator).try_for_each(|op| self.op(op))?;
        Ok(terminator)
    }

    /// Translates a region of one block, and returns what it yields.
    pub(super) fn inline(&mut self, region: Region<'m>, arguments: &[V<'c>]) -> Result<Vec<V<'c>>> {
        let Some(block) = region.entry() else { return Ok(Vec::new()) };
        let terminator = self.block(block, arguments)?;
        Ok(self.all_parts(terminator.operands()))
    }

    /// Translates a region of any number of blocks. What it yields goes to `exit`.
    pub(super) fn region(&mut self, region: Region<'m>, arguments: &[V<'c>], exit: Option<&Join<'c>>) -> Result {
        // In reverse post-order, each value is translated before its uses.
        let mut order = post_order(region.entry(), Block::id, Block::successors);
        order.reverse();
        for block in order.iter().skip(1) {
            self.check_types(region.parent_op().expect("a region has an op"), block.args().types())?;
            self.blocks.insert(block.id(), self.code.join(&self.code.part_types(block.args().types())));
        }
        for (position, &block) in order.iter().enumerate() {
            let arguments = if position == 0 { arguments.to_vec() } else { self.code.enter(&self.blocks[&block.id()]) };
            let terminator = self.block(block, &arguments)?;
            self.terminator(terminator, exit)?;
        }
        Ok(())
    }

    fn terminator(&mut self, op: Op<'m>, exit: Option<&Join<'c>>) -> Result {
        let code = &self.code;
        let successors: Vec<_> = op.successors().collect();
        let go = |successor: usize| {
            code.jump(&self.blocks[&successors[successor].id()], &self.all_parts(passed_to(op, successor)));
        };
        match (op.name(), exit) {
            ("func.return", None) => self.return_values(op.operands()),
            ("scf.yield" | "memref.alloca_scope.return", Some(exit)) => code.jump(exit, &self.all_parts(op.operands())),
            ("ub.unreachable", _) => self.fail(op),
            ("cf.br", _) => go(0),
            ("cf.cond_br", _) => {
                let otherwise = code.branch(self.operand(op, "condition"));
                go(0);
                code.resume(otherwise);
                go(1);
            }
            ("cf.switch", _) => {
                let cases = self.switch(self.operand(op, "flag"), &op.ints_attr("case_values"));
                go(0);
                for (successor, case) in (1..).zip(cases) {
                    code.resume(case);
                    go(successor);
                }
            }
            _ => return Err(unsupported(op)),
        }
        Ok(())
    }

    /// Goes on in the default case, and returns an empty block for each of the others.
    fn switch(&self, flag: V<'c>, values: &[i64]) -> Vec<inkwell::basic_block::BasicBlock<'c>> {
        let code = &self.code;
        let blocks: Vec<_> = values.iter().map(|_| code.new_block()).collect();
        let mut seen = FxHashSet::default();
        let cases = values.iter().zip(&blocks).filter(|(value, _)| seen.insert(**value));
        let cases = cases.map(|(&value, &block)| (code.int(flag.get_type(), value).into_int_value(), block));
        let default = code.new_block();
        built(code.builder.build_switch(flag.into_int_value(), default, &cases.collect::<Vec<_>>()));
        code.resume(default);
        blocks
    }

    pub(super) fn structured_control(&mut self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        match op.name() {
            "scf.for" => self.for_loop(op),
            "scf.while" => self.while_loop(op),
            "scf.parallel" => self.parallel_loop(op),
            "scf.forall" if op.results().is_empty() => self.forall_loop(op),
            "scf.execute_region" => self.execute_region(op),
            "scf.if" => {
                let (condition, is_unlikely) =
                    (self.operand(op, "condition"), op.attr(rilm_passes::math::UNLIKELY).is_some());
                let otherwise =
                    if is_unlikely { self.code.unlikely_branch(condition) } else { self.code.branch(condition) };
                self.alternatives(op, [self.code.here(), otherwise])
            }
            "scf.index_switch" => {
                let cases = self.switch(self.operand(op, "arg"), &op.ints_attr("cases"));
                self.alternatives(op, std::iter::once(self.code.here()).chain(cases))
            }
            _ => Err(unsupported(op)),
        }
    }

    pub(super) fn execute_region(&mut self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        let exit = self.code.join(&self.code.part_types(op.results().types()));
        self.region(op.region(0), &[], Some(&exit))?;
        Ok(self.code.enter(&exit))
    }

    /// Fills each block with the op's region in the same position.
    fn alternatives(
        &mut self,
        op: Op<'m>,
        blocks: impl IntoIterator<Item = inkwell::basic_block::BasicBlock<'c>>,
    ) -> Result<Vec<V<'c>>> {
        let exit = self.code.join(&self.code.part_types(op.results().types()));
        for (region, block) in op.regions().zip(blocks) {
            self.code.resume(block);
            let yielded = self.inline(region, &[])?;
            self.code.jump(&exit, &yielded);
        }
        Ok(self.code.enter(&exit))
    }
}

//! Applying folds and rewrites until none applies.

use rilm_ir::{Builder, Flag, Module, Op, OpId, Result, ValueId};

use super::effects::{is_dead, is_masked};
use super::{Rewrite, blocks, constants, fold, rewrite};
use crate::pipeline::{Arguments, OptionKind, PassOption};

/// In a graph region an op may use its own result, and then rewriting it never ends.
const MOST_CHANGES_PER_OP: usize = 20;

pub(crate) const OPTIONS: &[PassOption] = &[
    PassOption { name: "max-iterations", kind: OptionKind::Int, summary: "Rounds over the module; 10, or -1 for any" },
    PassOption {
        name: "region-simplify",
        kind: OptionKind::Text,
        summary: "normal, or disabled to leave blocks alone",
    },
    PassOption { name: "test-convergence", kind: OptionKind::Flag, summary: "Fail if the last round changed anything" },
    PassOption { name: "top-down", kind: OptionKind::Flag, summary: "Start at the first op, which is the default" },
];

/// Folds constants, simplifies ops and removes dead code.
pub(crate) fn canonicalize(module: &mut Module, arguments: &Arguments) -> Result {
    let simplify_blocks = match arguments.text("region-simplify").unwrap_or("normal") {
        "normal" => blocks::simplify_blocks,
        "disabled" => |_: &mut Module| false,
        other => {
            return Err(module.root().plain_error(format!("region-simplify is normal or disabled, not '{other}'")));
        }
    };
    let rounds = usize::try_from(arguments.int("max-iterations").unwrap_or(10)).unwrap_or(usize::MAX);
    simplify_blocks(module);
    for _ in 0..rounds {
        let mut driver = Driver { module, pending: Vec::new(), is_pending: Vec::new() };
        let mut ops = constants::gather(driver.module);
        if arguments.flag("top-down") != Some(false) {
            ops.reverse();
        }
        ops.into_iter().for_each(|op| driver.add(op));
        if !(driver.run() | simplify_blocks(module)) {
            return Ok(());
        }
    }
    match arguments.flag("test-convergence") {
        Some(true) => Err(module.root().plain_error(format!("canonicalize did not converge in {rounds} rounds"))),
        _ => Ok(()),
    }
}

struct Driver<'m> {
    module: &'m mut Module,
    /// The last is visited first.
    pending: Vec<OpId>,
    is_pending: Vec<bool>,
}

impl Driver<'_> {
    fn add(&mut self, op: OpId) {
        self.is_pending.resize(self.module.op_capacity(), false);
        if op != self.module.root().id() && !std::mem::replace(&mut self.is_pending[op.index()], true) {
            self.pending.push(op);
        }
    }

    /// A change to an op may let the ops around it change too.
    fn revisit(&mut self, op: OpId) {
        let around: Vec<_> = self.module.op(op).ancestors().map(Op::id).collect();
        std::iter::once(op).chain(around).for_each(|op| self.add(op));
    }

    /// Returns whether another round may help.
    fn run(&mut self) -> bool {
        let (limit, mut changes) = (MOST_CHANGES_PER_OP * self.pending.len(), 0);
        while let Some(op) = self.pending.pop().filter(|_| changes < limit) {
            self.is_pending[op.index()] = false;
            changes += usize::from(!self.module.op(op).is_erased() && self.visit(op));
        }
        (1..limit).contains(&changes)
    }

    fn visit(&mut self, id: OpId) -> bool {
        let (op, first_new) = (self.module.op(id), self.module.op_capacity());
        if is_dead(op) {
            self.replace(id, &[]);
            return true;
        }
        if op.has(Flag::ConstantLike) || !op.def().is_registered() || is_masked(op) {
            return false;
        }
        let outcome = match fold(op) {
            Some(folded) => Some(Rewrite::Replace(constants::materialize(self.module, id, folded))),
            None => {
                constants::move_right(self.module, id).or_else(|| rewrite(&mut Builder::before(self.module, id), id))
            }
        };
        (first_new..self.module.op_capacity()).for_each(|new| self.revisit(OpId::from_index(new)));
        match &outcome {
            Some(Rewrite::Replace(values)) => self.replace(id, values),
            Some(Rewrite::InPlace) => self.revisit(id),
            None => {}
        }
        outcome.is_some()
    }

    fn replace(&mut self, id: OpId, values: &[ValueId]) {
        let op = self.module.op(id);
        let users = op.results().iter().flat_map(|result| result.users());
        let mut affected: Vec<_> = users.map(Op::id).collect();
        op.walk(&mut |inner| {
            let is_nearly_unused = |value: &rilm_ir::Value<'_>| value.uses().nth(2).is_none();
            affected.extend(
                inner.operands().iter().filter(is_nearly_unused).filter_map(|value| Some(value.defining_op()?.id())),
            );
        });
        affected.into_iter().for_each(|op| self.revisit(op));
        self.module.replace_op(id, values);
    }
}

//! The verifier's driver: which checks run, in what order, and which of their verdicts can be kept.

use std::sync::atomic::{AtomicU8, Ordering};

use smallvec::SmallVec;

use crate::check::{Passed, Precedents, Step};
use crate::dominance::Dominance;
use crate::print::op_summary;
use crate::{
    Block, Code, Damage, Diagnostic, Error, Flag, Module, Op, OpKind, Region, Span, Verdict, check, limits, reach,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Like mlir-opt: stop at the first syntax error, and at the first verifier error of each function.
    Stop,
    /// Report every independent error, and lints.
    Recover,
}

/// The op and all that it holds passed, and looked at nothing outside it.
const TREE_PASSED: u8 = 1;
/// The same for the checks on entering the op, on leaving it, and of dominance in it.
const ENTRY_PASSED: u8 = 2;
const EXIT_PASSED: u8 = 4;
const DOMINANCE_PASSED: u8 = 8;

/// Verdicts that hold for as long as an op's text is unchanged. A pass voids them.
#[derive(Default)]
pub struct Verdicts(Vec<AtomicU8>);

impl Verdicts {
    /// Says that an isolated op has been linked anew, and whether that showed its uses to be dominated.
    pub fn vouch_for_dominance(&mut self, op: crate::OpId, is_evident: bool) {
        self.0.resize_with(self.0.len().max(op.index() + 1), AtomicU8::default);
        let known = self.0[op.index()].get_mut();
        *known = if is_evident { *known | DOMINANCE_PASSED } else { *known & !(DOMINANCE_PASSED | TREE_PASSED) };
    }
}

pub fn verify(module: &Module, mode: Mode) -> Vec<Diagnostic> {
    reverify(module, mode, &mut Verdicts::default())
}

/// Verifies the ops that are new since `verdicts` was last used, and those that depend on their surroundings.
pub fn reverify(module: &Module, mode: Mode, verdicts: &mut Verdicts) -> Vec<Diagnostic> {
    verdicts.0.resize_with(module.op_capacity(), AtomicU8::default);
    module.forget_memos();
    let mut verifier = Verifier::new(mode, verdicts, false);
    verifier.isolated(module.root());
    verifier.diagnostics
}

#[derive(Clone, Copy)]
struct Outcome {
    passed: bool,
    /// All that the checks looked at. Anything that was reported, or might be, reaches everywhere.
    reach: Span,
}

impl Outcome {
    const FAILED: Outcome = Outcome { passed: false, reach: reach::EVERYWHERE };

    fn passed(op: Op<'_>) -> Outcome {
        Outcome { passed: true, reach: op.place().whole }
    }

    fn and(self, other: Outcome) -> Outcome {
        Outcome { passed: self.passed && other.passed, reach: self.reach.hull(other.reach) }
    }
}

struct Verifier<'a, 'm> {
    mode: Mode,
    verdicts: &'a Verdicts,
    diagnostics: Vec<Diagnostic>,
    dominance: Dominance,
    precedents: Precedents,
    /// Ops whose symbols are checked on leaving the table around them.
    symbol_users: Vec<Op<'m>>,
    /// An op around the current one failed, so a check that looks outward may fail for that reason alone.
    inside_failure: bool,
}

impl<'a, 'm> Verifier<'a, 'm> {
    fn new(mode: Mode, verdicts: &'a Verdicts, inside_failure: bool) -> Self {
        let (diagnostics, symbol_users) = (Vec::new(), Vec::new());
        Verifier {
            mode,
            verdicts,
            diagnostics,
            dominance: Dominance::default(),
            precedents: Precedents::new(verdicts.0.len()),
            symbol_users,
            inside_failure,
        }
    }

    fn goes_on(&self, outcome: Outcome) -> bool {
        outcome.passed || self.mode == Mode::Recover
    }

    fn known(&self, op: Op<'_>, verdict: u8) -> bool {
        self.verdicts.0[op.id.index()].load(Ordering::Relaxed) & verdict != 0
    }

    fn remembered(&mut self, op: Op<'m>, verdict: u8, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.known(op, verdict) {
            return Outcome::passed(op);
        }
        let outcome = work(self);
        if outcome.passed && op.place().whole.covers(outcome.reach) {
            // Only one thread ever works on an op.
            let known = &self.verdicts.0[op.id.index()];
            known.store(known.load(Ordering::Relaxed) | verdict, Ordering::Relaxed);
        }
        outcome
    }

    fn run(&mut self, op: Op<'m>, check: impl FnOnce(Op<'m>) -> Verdict) -> Outcome {
        self.judge(op, reach::measure(op, || check(op)))
    }

    /// [`Verifier::run`] for checks that skip what an op like this one has passed.
    fn run_steps(&mut self, op: Op<'m>, check: impl FnOnce(Op<'m>, &mut Passed) -> Verdict) -> Outcome {
        let passed = self.precedents.of(op);
        let measured = reach::measure(op, || check(op, passed));
        self.judge(op, measured)
    }

    #[inline]
    fn judge(&mut self, op: Op<'m>, (verdict, reach): (Verdict, reach::Reach)) -> Outcome {
        let Err(mut error) = verdict else { return Outcome { passed: true, reach: reach.span } };
        let looked_outward = !op.place().whole.covers(reach.span);
        let holds_broken_op =
            !op.has(Flag::IsolatedFromAbove) && op.children().any(|child| child.damage() == Damage::Broken);
        let names_unknown_type = error.message.contains(&format!("'{}'", crate::Type::wildcard()));
        let follows = op.damage() == Damage::Mistyped
            || reach.met_broken_op
            || holds_broken_op
            || names_unknown_type
            || (self.inside_failure && looked_outward);
        let passed = !error.is_error();
        if self.mode == Mode::Stop || !follows {
            let echo = error.echo.take().filter(|_| self.mode == Mode::Stop);
            self.diagnostics.push(*error);
            self.diagnostics.extend(echo.map(|echo| *echo));
        }
        Outcome { passed, ..Outcome::FAILED }
    }

    fn isolated(&mut self, op: Op<'m>) -> Outcome {
        self.remembered(op, TREE_PASSED, |this| {
            let outcome = this.contents(op);
            if !this.goes_on(outcome) {
                return outcome;
            }
            outcome.and(this.remembered(op, DOMINANCE_PASSED, |this| {
                let (errors, resolved) = this.dominance.check(op);
                let passed = errors.is_empty();
                let reported = if this.mode == Mode::Stop { 1 } else { usize::MAX };
                this.diagnostics.extend(errors.into_iter().take(reported).map(|error| *error));
                if passed && resolved { Outcome::passed(op) } else { Outcome { passed, ..Outcome::FAILED } }
            }))
        })
    }

    fn contents(&mut self, op: Op<'m>) -> Outcome {
        let mut outcome = match op.damage() {
            Damage::Broken => Outcome::FAILED,
            _ => self.remembered(op, ENTRY_PASSED, |this| this.enter(op)),
        };
        let entered = outcome.passed;
        if entered && op.def().hooks.verify_symbols.is_some() {
            self.symbol_users.push(op);
            outcome.reach = reach::EVERYWHERE;
        }
        if op.regions().len() == 0 || !self.goes_on(outcome) {
            return outcome;
        }
        let (outer_users, outer_failure) = (self.symbol_users.len(), self.inside_failure);
        self.inside_failure |= !entered;
        outcome = outcome.and(self.children(op));
        let mode = self.mode;
        if outcome.passed {
            outcome = outcome.and(self.remembered(op, EXIT_PASSED, |this| {
                this.run_steps(op, |op, passed| check_terminators(op, mode).and_then(|()| check_regions(op, passed)))
            }));
        } else if entered && self.mode == Mode::Recover {
            // These checks hold up among ops that are at fault.
            self.run(op, |op| check_terminators(op, mode));
            self.run(op, check_symbol_names);
        }
        if op.has(Flag::SymbolTable) {
            for user in self.symbol_users.split_off(outer_users) {
                if let Some(check) = user.def().hooks.verify_symbols.filter(|_| self.goes_on(outcome)) {
                    outcome = outcome.and(self.run(user, check));
                }
            }
        }
        self.inside_failure = outer_failure;
        outcome
    }

    fn enter(&mut self, op: Op<'m>) -> Outcome {
        let outcome = self.run_steps(op, check_entry);
        match op.def().hooks.lint {
            Some(lint) if outcome.passed && self.mode == Mode::Recover => outcome.and(self.run(op, lint)),
            _ => outcome,
        }
    }

    /// Isolated ops come last, and each is verified even if another fails.
    fn children(&mut self, op: Op<'m>) -> Outcome {
        let is_isolated = |child: &Op<'_>| child.regions().len() > 0 && child.has(Flag::IsolatedFromAbove);
        let mut pending = SmallVec::<[Op<'m>; 8]>::new();
        for block in op.regions().flat_map(Region::blocks) {
            pending.extend(block.ops().filter(|&child| !self.known(child, TREE_PASSED)));
        }
        let isolated: SmallVec<[Op<'m>; 8]> = pending.iter().copied().filter(is_isolated).collect();
        pending.retain(|child| !is_isolated(child));
        let outcome = self.each(op, &pending, self.mode == Mode::Stop, |this, child| {
            this.remembered(child, TREE_PASSED, |this| this.contents(child))
        });
        if self.goes_on(outcome) { outcome.and(self.each(op, &isolated, false, Verifier::isolated)) } else { outcome }
    }

    /// Verifies some children of `parent`, on all cores if there is much new text in them.
    fn each(
        &mut self,
        parent: Op<'m>,
        ops: &[Op<'m>],
        stops: bool,
        verify: fn(&mut Self, Op<'m>) -> Outcome,
    ) -> Outcome {
        let in_turn = |verifier: &mut Self, ops: &[Op<'m>]| {
            let mut outcome = Outcome::passed(parent);
            for &op in ops {
                outcome = outcome.and(verify(verifier, op));
                if stops && !outcome.passed {
                    break;
                }
            }
            outcome
        };
        let new_bytes = || {
            ops.iter()
                .filter(|&&op| !self.known(op, ENTRY_PASSED))
                .map(|op| op.place().whole.len() as usize)
                .sum::<usize>()
        };
        if ops.len() < limits::PARALLEL_FROM_OPS || new_bytes() < limits::PARALLEL_FROM_BYTES {
            return in_turn(self, ops);
        }
        let (mode, verdicts, inside_failure) = (self.mode, self.verdicts, self.inside_failure);
        let shares = limits::in_shares(ops, |ops| {
            let mut verifier = Verifier::new(mode, verdicts, inside_failure);
            (in_turn(&mut verifier, ops), verifier.diagnostics, verifier.symbol_users)
        });
        let mut outcome = Outcome::passed(parent);
        for (share, diagnostics, users) in shares {
            if outcome.passed || !stops {
                outcome = outcome.and(share);
                self.diagnostics.extend(diagnostics);
                self.symbol_users.extend(users);
            }
        }
        outcome
    }
}

fn structural(error: Error) -> Error {
    error.with_code(Code::Structure)
}

fn check_dialect_attrs(op: Op<'_>) -> Verdict {
    for attr in op.attrs() {
        if let Some((dialect, _)) = attr.name.split_once('.')
            && let Some(check) = op.module.catalog().dialect_checks(dialect).and_then(|checks| checks.op_attr)
        {
            check(op, attr)?;
        }
    }
    Ok(())
}

fn check_entry(op: Op<'_>, passed: &mut Passed) -> Verdict {
    passed.once(Step::DialectAttrs, || check_dialect_attrs(op))?;
    if op.def().is_registered() {
        check::entry_invariants(op, passed)?;
        if let Some(check) = op.def().hooks.verify {
            passed.once(Step::Verifier, || check(op))?;
        }
        if op.regions().len() == 0 {
            check_regions(op, passed)?;
        }
    }
    if op.def().kind == OpKind::Opaque {
        return Ok(());
    }
    if op.successors().len() > 0 && op.next().is_some() {
        return Err(structural(op.plain_error("operation with block successors must terminate its parent block")));
    }
    op.regions().enumerate().try_for_each(|(index, region)| check_region_shape(op, index, region))
}

fn check_region_shape(op: Op<'_>, index: usize, region: Region<'_>) -> Verdict {
    if op.has(Flag::GraphRegion) && region.blocks().len() > 1 {
        return Err(structural(op.error(format!("expects graph region #{index} to have 0 or 1 blocks"))));
    }
    if region.blocks().flat_map(Block::successors).any(|block| Some(block) == region.entry()) {
        return Err(structural(op.plain_error("entry block of region may not have predecessors")));
    }
    if needs_terminator(op, region) && region.blocks().any(Block::is_empty) {
        return Err(structural(op.plain_error("empty block: expect at least a terminator")));
    }
    Ok(())
}

fn needs_terminator(op: Op<'_>, region: Region<'_>) -> bool {
    match op.def().kind {
        OpKind::Registered => region.blocks().len() > 1 || !op.has(Flag::NoTerminator),
        OpKind::Unregistered => region.blocks().len() > 1,
        OpKind::Opaque => false,
    }
}

fn check_regions(op: Op<'_>, passed: &mut Passed) -> Verdict {
    if op.def().is_registered() {
        check::region_invariants(op, passed)?;
        check_symbol_names(op)?;
        if let Some(check) = op.def().hooks.verify_regions {
            passed.once(Step::RegionVerifier, || check(op))?;
        }
    }
    Ok(())
}

fn check_terminators(op: Op<'_>, mode: Mode) -> Verdict {
    let blocks = op.regions().filter(|&region| needs_terminator(op, region)).flat_map(Region::blocks);
    let is_plain =
        |last: &Op<'_>| last.def().is_registered() && last.damage() != Damage::Broken && !last.has(Flag::Terminator);
    let Some(last) = blocks.filter_map(Block::last).find(is_plain) else { return Ok(()) };
    // Naming values as MLIR does takes a pass over the function, and its regions would fill an editor's screen.
    let shown = if mode == Mode::Stop { op.module.catalog().generic_text(last) } else { op_summary(last) };
    Err(structural(last.plain_error(format!("block with no terminator, has {shown}"))))
}

fn check_symbol_names(op: Op<'_>) -> Verdict {
    if !op.has(Flag::SymbolTable) || !op.has_repeated_symbol() {
        return Ok(());
    }
    for symbol in op.children() {
        let Some(name) = symbol.attr("sym_name").filter(|_| symbol.def().kind != OpKind::Opaque) else { continue };
        if let Some(first) =
            op.first_symbol(name).filter(|&first| first != symbol && first.def().kind != OpKind::Opaque)
            && let Some(name) = name.as_str()
        {
            let error =
                symbol.plain_error(format!("redefinition of symbol named '{name}'")).with_code(Code::Redefinition);
            return Err(error.with_note(first.span(), "see existing symbol definition here"));
        }
    }
    Ok(())
}

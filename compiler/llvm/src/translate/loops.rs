//! Loops, on one thread or on the pool.

use inkwell::IntPredicate;
use inkwell::module::Linkage;
use inkwell::values::{BasicValue, InstructionOpcode};
use itertools::Itertools;
use rilm_ir::{Op, Result};
use rilm_passes::cpu::THREADED;
use rilm_passes::rewrite::loop_ranges;

use super::Translator;
use super::code::{V, address_of};

type Body<'b, 'm, 'c> = &'b mut dyn FnMut(&mut Translator<'m, 'c>, &[V<'c>], &[V<'c>]) -> Result<Vec<V<'c>>>;

/// A lower bound, an upper bound and a step.
type Range<'c> = (V<'c>, V<'c>, V<'c>);

impl<'m, 'c> Translator<'m, 'c> {
    /// Runs `body(indices, carried)` at each point of the ranges. Each loop tests at its end, as LLVM prefers.
    fn nest(
        &mut self,
        ranges: &[Range<'c>],
        below: IntPredicate,
        outer: &[V<'c>],
        initial: &[V<'c>],
        body: Body<'_, 'm, 'c>,
    ) -> Result<Vec<V<'c>>> {
        let Some((&(lower, upper, step), inner)) = ranges.split_first() else { return body(self, outer, initial) };
        let start = [&[lower], initial].concat();
        let types: Vec<_> = start.iter().map(V::get_type).collect();
        let (header, exit) = (self.code.join(&types), self.code.join(&types[1..]));
        let repeat_or_leave = |this: &Self, state: &[V<'c>]| {
            let done = this.code.branch(this.code.compare(below, state[0], upper));
            this.code.jump(&header, state);
            this.code.resume(done);
            this.code.jump(&exit, &state[1..]);
        };
        repeat_or_leave(self, &start);
        let state = self.code.enter(&header);
        let mut next = self.nest(inner, below, &[outer, &state[..1]].concat(), &state[1..], body)?;
        next.insert(0, self.code.binary(InstructionOpcode::Add, state[0], step));
        repeat_or_leave(self, &next);
        Ok(self.code.enter(&exit))
    }

    fn ranges(&self, op: Op<'_>) -> Vec<Range<'c>> {
        loop_ranges(op).iter().filter_map(|range| self.mixed(range).into_iter().collect_tuple()).collect()
    }

    pub(super) fn for_loop(&mut self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        let below = if op.attr("unsignedCmp").is_some() { IntPredicate::ULT } else { IntPredicate::SLT };
        let initial = self.all_parts(op.values("initArgs"));
        self.nest(&self.ranges(op), below, &[], &initial, &mut |this, index, carried| {
            this.inline(op.region(0), &[index, carried].concat())
        })
    }

    pub(super) fn forall_loop(&mut self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        let ranges = self.ranges(op);
        self.nest(&ranges, IntPredicate::SLT, &[], &[], &mut |this, indices, _| this.inline(op.region(0), indices))
    }

    pub(super) fn parallel_loop(&mut self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        let (ranges, initial) = (self.ranges(op), self.all_parts(op.values("initVals")));
        let is = |value, number| super::code::constant_int(value) == Some(number);
        if let ([(lower, count, step)], [], Some(_)) = (&ranges[..], &initial[..], op.attr(THREADED))
            && is(*lower, 0)
            && is(*step, 1)
        {
            return self.threaded_loop(op, *count).map(|()| Vec::new());
        }
        self.nest(&ranges, IntPredicate::SLT, &[], &initial, &mut |this, indices, mut carried| {
            let reduce = this.block(op.body().expect("a loop has a body"), indices)?;
            let mut next = Vec::new();
            for (combiner, value) in reduce.regions().zip(reduce.operands().iter()) {
                let value = this.parts(value).to_vec();
                let so_far = carried.split_off(..value.len()).expect("each reduction has an initial value");
                next.extend(this.inline(combiner, &[so_far, &value].concat())?);
            }
            Ok(next)
        })
    }

    /// Makes the body a task of the pool. What it takes from outside travels in a struct on the caller's stack.
    fn threaded_loop(&mut self, op: Op<'m>, count: V<'c>) -> Result {
        let mut used = Vec::new();
        op.children().for_each(|child| child.walk(&mut |inner| used.extend(inner.operands().ids())));
        let outer = used.into_iter().unique().filter_map(|value| Some((value, self.values.get(&value)?.clone())));
        let mut outer: Vec<(rilm_ir::ValueId, Vec<V<'c>>)> = outer.collect();
        let captured: Vec<_> = outer.iter().flat_map(|(_, parts)| parts).filter(|part| !part.is_const()).collect();
        let captured: Vec<V<'c>> = captured.into_iter().copied().collect();

        let code = &self.code;
        let name = format!("{}.task", code.function().get_name().to_string_lossy());
        let ty = code.function_type(&[code.pointer_type(), code.index_type()], None);
        let task = code.module.add_function(&name, ty, Some(Linkage::Internal));
        let packed = code.pack(&captured);
        code.call_external("rilm_parallel_for", &[address_of(task), code.spill(packed), count], None);

        let caller = code.here();
        let parameters = code.begin(task);
        let mut loaded = code.unpack(code.load(packed.get_type(), parameters[0])).into_iter();
        for part in outer.iter_mut().flat_map(|(_, parts)| parts).filter(|part| !part.is_const()) {
            *part = loaded.next().expect("each part has been packed");
        }
        let callers_values = std::mem::replace(&mut self.values, outer.into_iter().collect());
        self.inline(op.region(0), &parameters[1..])?;
        self.code.finish(None);
        self.values = callers_values;
        self.code.resume(caller);
        Ok(())
    }

    pub(super) fn while_loop(&mut self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        let header = self.code.join(&self.code.part_types(op.operands().types()));
        self.code.jump(&header, &self.all_parts(op.operands()));
        let state = self.code.enter(&header);
        let mut forwarded = self.inline(op.region(0), &state)?;
        let done = self.code.branch(forwarded.remove(0));
        let next = self.inline(op.region(1), &forwarded)?;
        self.code.jump(&header, &next);
        self.code.resume(done);
        Ok(forwarded)
    }
}

//! The schedule for long reductions that may be reordered: the threads of a workgroup share each result. Where there are
//! too few results to fill a device, several workgroups share one, and a second kernel combines what they give.

use rilm_ir::{Builder, Module, Type, ValueId};

use super::Target;
use super::launch::Launcher;
use super::thread;
use crate::build::{self, Index};
use crate::nest::combiner::Combiner;
use crate::nest::{Access, Input, Loop, Nest, Output};

const SHORTEST: i64 = 64;
const FEWEST_THREADS: i64 = 32;
/// With this many results, a thread for each keeps a device busy.
const MANY_RESULTS: i64 = 256;
const ENOUGH_GROUPS: i64 = 512;
/// A thread's share before more workgroups pay.
const STEPS_OF_A_THREAD: i64 = 32;
/// How many threads combine the workgroup's values, where subgroups do not.
const GATHERERS: i64 = 16;

pub(super) struct Reduction<'a> {
    nest: &'a Nest,
    combiners: Vec<Combiner>,
    pub(super) threads: i64,
    /// The workgroups that share a result.
    parts: i64,
}

impl<'a> Reduction<'a> {
    pub(super) fn of(module: &Module, nest: &'a Nest, target: &Target) -> Option<Reduction<'a>> {
        let combiners = Combiner::all(module, nest)?;
        let (length, results) = (nest.volume(nest.reductions()), nest.volume(nest.parallel()).estimate().max(1));
        let last = nest.reductions().next_back()?;
        let is_along_rows = nest.inputs.iter().any(|input| input.access.strides[last].estimate() == 1);
        let threads = (1 << (length.estimate() / 4).max(FEWEST_THREADS).ilog2()).min(target.threads());
        let bytes: i64 = nest.outputs.iter().map(|output| threads * output.access.element_bytes().max(4)).sum();
        let pays = length.estimate() >= SHORTEST && (is_along_rows || results < MANY_RESULTS);
        let useful = length.as_const().map_or(ENOUGH_GROUPS, |length| length / (threads * STEPS_OF_A_THREAD));
        let parts = useful.min(ENOUGH_GROUPS / results).max(1);
        let fits = threads >= FEWEST_THREADS && bytes <= target.workgroup_bytes;
        (pays && fits).then_some(Reduction { nest, combiners, threads, parts })
    }

    /// The same schedule for fewer iterations of the reductions.
    pub(super) fn for_part<'p>(&self, nest: &'p Nest) -> Reduction<'p> {
        Reduction { nest, combiners: self.combiners.clone(), threads: self.threads, parts: self.parts }
    }

    pub(super) fn launch(&self, b: &mut Builder<'_>, launcher: &mut Launcher<'_>) {
        let nest = self.nest;
        if self.parts == 1 {
            return self.launch_parts(b, launcher, &[]);
        }
        let length = nest.volume(nest.parallel()).times(&self.parts.into()).emit(b);
        let partial = |output: &Output| build::alloc(b, &[length], output.access.element);
        let allocations: Vec<_> = nest.outputs.iter().map(partial).collect();
        let partials: Vec<_> = allocations.iter().map(|&buffer| launcher.flat(b, buffer)).collect();
        self.launch_parts(b, launcher, &partials);
        for (position, &partial) in partials.iter().enumerate() {
            let rest = self.combining(position, partial);
            let threads = FEWEST_THREADS;
            let combiners = vec![self.combiners[position].clone()];
            Reduction { nest: &rest, combiners, threads, parts: 1 }.launch_parts(b, launcher, &[]);
            b.op("memref.dealloc").operand(allocations[position]).insert();
        }
    }

    /// The nest that combines the parts of one output.
    fn combining(&self, position: usize, partial: ValueId) -> Nest {
        let (mut rest, combiner) = (self.nest.clone(), &self.combiners[position]);
        rest.select_loops(&self.nest.parallel().collect::<Vec<_>>());
        rest.outputs = vec![rest.outputs.swap_remove(position)];
        let inner = rest.add_unit_loop();
        rest.loops[inner] = Loop::new(self.parts, true);
        let strides = (0..=inner).map(|each| rest.volume(each + 1..=inner)).collect();
        let access = Access { buffer: Some(partial), offset: 0.into(), strides, ..rest.outputs[0].access.clone() };
        Nest { inputs: vec![Input { value: combiner.term, access }], steps: vec![combiner.op], ..rest }
    }

    /// With `partials`, each workgroup leaves its values there, and not in the outputs.
    fn launch_parts(&self, b: &mut Builder<'_>, launcher: &mut Launcher<'_>, partials: &[ValueId]) {
        let (nest, has_subgroups) = (self.nest, launcher.target.has_subgroups);
        let (parallel, reductions): (Vec<_>, Vec<_>) = (nest.parallel().collect(), nest.reductions().collect());
        let groups = nest.volume(nest.parallel()).times(&self.parts.into()).emit(b);
        launcher.launch(b, groups, self.threads, |b, group, thread| {
            let (result, part) = thread::div_rem(b, group, self.parts);
            let point = thread::located(b, nest, &thread::origin(nest), &parallel, result);
            let identities: Vec<_> = self.combiners.iter().map(|it| build::constant(b, it.identity.clone())).collect();
            let first = build::mul_add(b, part, self.threads, thread);
            let range = [first, nest.volume(nest.reductions()).emit(b), (self.threads * self.parts).into()];
            let own = build::for_loop(b, range, &identities, |b, position, currents| {
                let point = thread::located(b, nest, &point, &reductions, position.into());
                let inputs = thread::load_inputs(b, nest, &point);
                thread::compute(b, nest, &inputs, currents)
            });
            let arrays: Vec<_> = own.iter().map(|&value| thread::shared(b, self.threads, b.ty(value))).collect();
            let count = match has_subgroups && self.combiners.iter().all(|it| subgroup_kind(b.module, it).is_some()) {
                true => self.gather_by_subgroups(b, &own, &arrays),
                false => self.gather(b, &own, &arrays, thread),
            };
            thread::barrier(b);
            thread::within(b, &[(thread, 1.into())], |b| {
                let starts = if partials.is_empty() { thread::starts(b, nest, &point) } else { identities };
                let totals = self.fold(b, &arrays, [0.into(), count, 1.into()], &starts);
                match partials {
                    [] => thread::store_outputs(b, nest, &totals, &point),
                    _ => store_each(b, &totals, partials, group),
                }
            });
        });
    }

    /// Combines `starts` with the elements of the arrays in this range.
    fn fold(&self, b: &mut Builder<'_>, arrays: &[ValueId], range: [Index; 3], starts: &[ValueId]) -> Vec<ValueId> {
        build::for_loop(b, range, starts, |b, slot, currents| {
            let combine = |((combiner, &array), &current): ((&Combiner, _), _)| {
                let (term, op) = (build::load(b, array, &[slot]), b.module.op(combiner.op));
                let (name, attrs) = (op.name(), op.attrs().iter().filter(|it| it.name == "fastmath").cloned());
                let (attrs, ty): (Vec<_>, _) = (attrs.collect(), b.ty(term));
                b.op(name).operands(&[current, term]).attrs(attrs).value(ty)
            };
            self.combiners.iter().zip(arrays).zip(currents).map(combine).collect()
        })
    }

    /// Leaves fewer values to combine at the start of the arrays, and returns how many.
    fn gather(&self, b: &mut Builder<'_>, own: &[ValueId], arrays: &[ValueId], thread: Index) -> Index {
        store_each(b, own, arrays, thread);
        thread::barrier(b);
        thread::within(b, &[(thread, GATHERERS.into())], |b| {
            let next = build::add(b, thread, GATHERERS);
            let totals = self.fold(b, arrays, [next, self.threads.into(), GATHERERS.into()], own);
            store_each(b, &totals, arrays, thread);
        });
        GATHERERS.into()
    }

    fn gather_by_subgroups(&self, b: &mut Builder<'_>, own: &[ValueId], arrays: &[ValueId]) -> Index {
        let reduce = |(combiner, &value): (&Combiner, &ValueId)| {
            let kind = subgroup_kind(b.module, combiner).expect("the caller has checked");
            let (kind, ty) = (build::dialect_enum(b.module, "gpu.all_reduce_op", kind), b.ty(value));
            b.op("gpu.subgroup_reduce").operand(value).attr("op", kind).value(ty)
        };
        let totals: Vec<_> = self.combiners.iter().zip(own).map(reduce).collect();
        let [lane, subgroup, count] = ["gpu.lane_id", "gpu.subgroup_id", "gpu.num_subgroups"]
            .map(|op| Index::from(b.value(op, &[], Type::index())));
        thread::within(b, &[(lane, 1.into())], |b| store_each(b, &totals, arrays, subgroup));
        count
    }
}

fn store_each(b: &mut Builder<'_>, values: &[ValueId], arrays: &[ValueId], slot: Index) {
    values.iter().zip(arrays).for_each(|(&value, &array)| thread::store_at(b, value, array, slot));
}

/// Devices differ in what a subgroup's minimum makes of NaN, and in the widths that they reduce.
fn subgroup_kind(module: &Module, combiner: &Combiner) -> Option<&'static str> {
    let minds_nan = combiner.kind.ends_with("mumf") || combiner.identity.as_float().is_some_and(f64::is_nan);
    (!minds_nan && [Type::f32(), Type::i32()].contains(&module.ty(combiner.term))).then_some(combiner.kind)
}

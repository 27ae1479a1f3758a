//! Computing a producer's elements inside its consumer, where they are used.

use itertools::Itertools;
use rilm_ir::{AffineMap, Builder, DYNAMIC, Module, Op, OpId, Type, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cost::{body_cost, is_contraction, producer_of, rereads};
use crate::build;
use crate::linalg::{Access, Kernel, substituted};
use crate::rewrite::{erase_if_unused, find_ops};

/// More streams of memory than this defeat a processor's prefetcher, and a GPU's limit on bindings.
const MOST_INPUTS: usize = 12;
/// Keeps registers and the time to compile one kernel in hand.
const LARGEST_BODY: usize = 1000;
/// What a kernel may compute again, an element, rather than read from memory.
const SPARE_COST: usize = 4;
const MOST_SHARING_USERS: usize = 4;

/// Returns whether anything was fused.
pub(super) fn fuse_producers(module: &mut Module) -> bool {
    let kernels = find_ops(module, Kernel::is_on_tensors);
    let order: FxHashMap<_, _> = kernels.iter().enumerate().map(|(position, &op)| (op, position)).collect();
    let mut changed = false;
    for &op in kernels.iter().rev() {
        erase_if_unused(module, op);
        if !module.op(op).is_erased() {
            let group = Group::grow(module, op, &order);
            changed |= !group.members.is_empty();
            group.fuse(module);
        }
    }
    changed
}

/// A producer at one place in the consumer's loops.
struct Member {
    kernel: Kernel,
    /// The producer's indices in terms of the consumer's.
    loops: AffineMap,
}

impl Member {
    fn placed(&self, (value, map): &Access) -> Access {
        (*value, substituted(map, &self.loops))
    }

    fn inputs(&self) -> impl Iterator<Item = Access> {
        self.kernel.inputs.iter().map(|input| self.placed(input))
    }
}

/// A consumer with the producers that it has taken in.
struct Group {
    root: Kernel,
    ranges: Vec<i64>,
    is_contraction: bool,
    /// Consumers before their producers.
    members: Vec<Member>,
    inputs: Vec<Access>,
    /// How many uses of each value go away with the kernels that the group replaces.
    absorbed_uses: FxHashMap<ValueId, usize>,
    cost: usize,
    repeated_cost: usize,
}

impl Group {
    fn grow(module: &Module, op: OpId, order: &FxHashMap<OpId, usize>) -> Group {
        let mut root = Kernel::of(module.op(op));
        let identity = AffineMap::identity(root.loops());
        root.inputs.iter_mut().for_each(|(_, map)| *map = substituted(map, &identity));
        let mut group = Group {
            ranges: root.ranges(module),
            is_contraction: is_contraction(module, &root),
            members: Vec::new(),
            inputs: root.inputs.iter().cloned().unique().collect(),
            absorbed_uses: root.inputs.iter().map(|(value, _)| *value).counts().into_iter().collect(),
            cost: body_cost(module.op(op)),
            repeated_cost: 0,
            root,
        };
        // The latest producer comes first, so that all of its users in the group are known by then.
        let mut seen = FxHashSet::default();
        loop {
            let position = |&(value, _): &Access| {
                let producer = module.value(value).defining_op()?.id();
                Some((*order.get(&producer).filter(|_| !seen.contains(&producer))?, producer, value))
            };
            let Some((_, producer, value)) = group.inputs.iter().filter_map(position).max() else { return group };
            seen.insert(producer);
            if let Some(kernel) = producer_of(module.value(value)) {
                group.consider(module, &kernel);
            }
        }
    }

    fn consider(&mut self, module: &Module, producer: &Kernel) {
        let op = module.op(producer.op);
        let (reads, mut inputs): (Vec<_>, Vec<_>) =
            self.inputs.iter().cloned().partition(|(value, _)| op.results().ids().contains(value));
        let loops = |(value, map): &Access| {
            let from_result = producer.outputs[module.value(*value).index()].1.inverse_permutation();
            substituted(&from_result.expect("an elementwise kernel"), map)
        };
        let members = reads.iter().map(loops).unique().map(|loops| Member { kernel: producer.clone(), loops });
        let members: Vec<_> = members.collect();
        inputs = inputs.into_iter().chain(members.iter().flat_map(Member::inputs)).unique().collect();

        let dies = op
            .results()
            .iter()
            .all(|result| result.uses().nth(self.absorbed_uses.get(&result.id()).copied().unwrap_or(0)).is_none());
        let (cost, reread) = (body_cost(op), reads.iter().any(|read| rereads(module, read, &self.ranges)));
        let repeated = cost * (members.len() - usize::from(dies && !reread));
        let pays = if cost == 0 {
            true
        } else if reread {
            !self.is_contraction && dies && producer.inputs.len() <= 1
        } else {
            dies || is_worth_sharing(module, producer)
        };
        let stays_in_its_loop =
            op.block() == module.op(self.root.op).block() || (cost, producer.inputs.len()) == (0, 0);
        let fits = inputs.len() <= MOST_INPUTS.max(self.inputs.len())
            && self.cost + cost * members.len() <= LARGEST_BODY.max(self.cost)
            && self.repeated_cost + repeated <= SPARE_COST;
        if pays && stays_in_its_loop && fits && self.keeps_loop_sizes(module, &members) {
            for (value, _) in producer.inputs.iter().filter(|_| dies) {
                *self.absorbed_uses.entry(*value).or_default() += 1;
            }
            self.cost += cost * members.len();
            self.repeated_cost += repeated;
            self.inputs = inputs;
            self.members.extend(members);
        }
    }

    /// A loop takes its size from the operands that it subscripts plainly, so none of those may have another size.
    fn keeps_loop_sizes(&self, module: &Module, members: &[Member]) -> bool {
        let agrees = |member: &Member| {
            member.kernel.inputs.iter().zip(member.inputs()).all(|((value, old), (_, new))| {
                let mut subscripts = itertools::izip!(&old.results, &new.results, module.ty(*value).shape());
                subscripts.all(|(old, new, &size)| match (old.as_dim(), new.as_dim()) {
                    (None, Some(dim)) => size != DYNAMIC && size == self.ranges[dim],
                    (_, Some(dim)) => size == self.ranges[dim] || [size, self.ranges[dim]].contains(&DYNAMIC),
                    _ => true,
                })
            })
        };
        members.iter().all(agrees)
    }

    fn fuse(mut self, module: &mut Module) {
        if self.members.is_empty() {
            return;
        }
        let root = &self.root;
        let b = &mut Builder::before(module, root.op);
        // A reduction loop that no input subscripts plainly any more gets its size from one that is never read.
        for (dim, size) in root.loop_sizes(b).into_iter().enumerate() {
            if !self.inputs.iter().chain(&root.outputs).any(|(_, map)| map.position_of(dim).is_some()) {
                self.inputs.push((build::empty(b, &[size], Type::i32()), AffineMap::projection(root.loops(), [dim])));
            }
        }
        let (_, results) = Kernel::build(b, &self.inputs, &root.outputs, &root.reductions, |b, elements| {
            let mut known: FxHashMap<Access, ValueId> = self.inputs.iter().cloned().zip(elements.to_vec()).collect();
            for member in self.members.iter().rev() {
                let arguments: Vec<_> = member.inputs().map(|input| known[&input]).collect();
                let yielded = member.kernel.inline_at(b, &arguments, &member.loops);
                let results = b.module.op(member.kernel.op).results().ids();
                for (&result, (_, map), element) in itertools::izip!(results, &member.kernel.outputs, yielded) {
                    known.insert((result, substituted(map, &member.loops)), element);
                }
            }
            let inputs = root.inputs.iter().map(|input| known[input]);
            let arguments: Vec<_> = inputs.chain(elements[self.inputs.len()..].iter().copied()).collect();
            root.inline_at(b, &arguments, &AffineMap::identity(root.loops()))
        });
        module.replace_op(root.op, &results);
        self.members.iter().for_each(|member| erase_if_unused(module, member.kernel.op));
    }
}

/// Whether each user had better compute the producer again: it then reads as much as before, and the producer's own
/// pass over memory is saved.
fn is_worth_sharing(module: &Module, producer: &Kernel) -> bool {
    let ranges = producer.ranges(module);
    let large: Vec<_> = producer.inputs.iter().filter(|input| !rereads(module, input, &ranges)).collect();
    let ends_a_chain =
        |&&(value, _): &&Access| module.value(value).has_one_use() && producer_of(module.value(value)).is_some();
    let takes_it = |user: Op<'_>| Kernel::is_on_tensors(user) && !is_contraction(module, &Kernel::of(user));
    let users = || module.op(producer.op).results().iter().flat_map(|result| result.users());
    large.len() <= 1
        && !large.iter().any(ends_a_chain)
        && users().nth(MOST_SHARING_USERS).is_none()
        && users().all(takes_it)
}

//! Fusion of nests on buffers: those that work row by row.

use itertools::Itertools;
use rilm_ir::{Builder, Module, OpId, ValueId};

use super::buffers::{may_overlap, root_of, users_of};
use super::extent::Extent;
use super::nest::{Access, Nest};
use super::schedule::{Schedule, Style};
use super::tasks::{TASK_CYCLES, block_range, cycles, for_each_task, is_worth_threads, scratch};
use super::{Target, loops};
use crate::build::{self, Index};
use crate::nest::runs::Member;

/// A block of rows of one operand, so that a few of them fit the first cache.
const BLOCK_BYTES: i64 = 8 << 10;
/// A longer row does not stay in the cache, or does not belong on the stack.
const LONGEST_ROW_BYTES: i64 = 128 << 10;
const FEWEST_ROWS: i64 = 4;
/// Each member is compared with every other, and all are compiled as one function.
const MOST_MEMBERS: usize = 16;

/// Nests whose first loops cut every buffer that any of them writes into the same rows.
pub(crate) struct Group {
    pub members: Vec<Member>,
    rows: Extent,
}

/// Groups each member with those before it where it can.
pub(crate) fn group_by_rows(module: &Module, target: &Target, members: Vec<Member>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for member in members {
        match groups.last_mut().and_then(|group| Some((group.rows_with(module, target, &member.nest)?, group))) {
            Some((rows, group)) => {
                group.rows = rows;
                group.members.push(member);
            }
            None => {
                let rows = member.nest.loops.first().map_or(1.into(), |first| first.size.clone());
                groups.push(Group { members: vec![member], rows });
            }
        }
    }
    groups
}

/// The distance from each of `rows` rows to the next.
fn row_stride(nest: &Nest, access: &Access, rows: &Extent) -> Option<Extent> {
    Some(access.strides[0].times(&nest.size(0).over(rows)?))
}

fn works_by_rows(module: &Module, target: &Target, nest: &Nest) -> bool {
    let is_outermost = |access: &Access| {
        let first = access.strides[0].estimate();
        access.buffer.is_none() || first == 0 || access.strides.iter().all(|stride| stride.estimate() <= first)
    };
    nest.parallel().next() == Some(0)
        && nest.accesses().all(is_outermost)
        && Schedule::choose(module, target, &mut nest.clone(), None).style == Style::Streaming
}

impl Group {
    fn nests(&self) -> impl Iterator<Item = &Nest> + Clone {
        self.members.iter().map(|member| &member.nest)
    }

    /// The number of rows with one more nest, if that may join.
    fn rows_with(&self, module: &Module, target: &Target, next: &Nest) -> Option<Extent> {
        let is_related = |access: &Access| {
            self.nests().flat_map(Nest::accesses).any(|own| own.buffer.is_some() && own.buffer == access.buffer)
        };
        if self.members.len() == MOST_MEMBERS
            || !next.accesses().any(is_related)
            || ![&self.members[0].nest, next].iter().all(|nest| works_by_rows(module, target, nest))
        {
            return None;
        }
        let rows = if next.size(0).over(&self.rows).is_some() { self.rows.clone() } else { next.size(0).clone() };
        let nests = self.nests().chain([next]);
        let accesses = nests.clone().flat_map(|nest| nest.accesses().map(move |access| (nest, access)));
        for (nest, access) in accesses.clone() {
            let bytes = row_stride(nest, access, &rows)?.as_const().unwrap_or(0).saturating_mul(access.element_bytes());
            (bytes.abs() <= LONGEST_ROW_BYTES).then_some(())?;
        }
        let tables: Vec<_> =
            nests.clone().flat_map(|nest| nest.tables(module)).map(|table| root_of(module.value(table)).id()).collect();
        for (writer, output) in nests.flat_map(|nest| nest.outputs.iter().map(move |output| (nest, &output.access))) {
            let (buffer, stride) = (output.buffer?, row_stride(writer, output, &rows)?);
            let has_same_rows = |(nest, other): (&Nest, &Access)| {
                let is_same =
                    other.buffer == Some(buffer) && other.offset == output.offset && nest.dense_span(other).is_some();
                let is_apart = !other.buffer.is_some_and(|other| may_overlap(module, other, buffer));
                is_apart || (is_same && row_stride(nest, other, &rows).as_ref() == Some(&stride))
            };
            (accesses.clone().all(has_same_rows) && !tables.iter().any(|&table| may_overlap(module, table, buffer)))
                .then_some(())?;
        }
        (rows.estimate() >= FEWEST_ROWS).then_some(rows)
    }

    /// The buffers that nothing outside the group uses, with the length of a row. A block of each is enough.
    pub(crate) fn temporaries(&self, module: &Module) -> Vec<(ValueId, i64)> {
        let block = module.op(self.members[0].op).block();
        let is_inside =
            |op: &OpId| module.op(*op).is("memref.dealloc") || self.members.iter().any(|member| member.op == *op);
        let temporary = |(nest, access): (&Nest, &Access)| {
            let buffer = module.value(access.buffer?);
            buffer.defining_op().filter(|op| op.is("memref.alloc") && op.block() == block)?;
            let length = row_stride(nest, access, &self.rows)?.as_const()?;
            users_of(buffer).iter().all(is_inside).then_some((buffer.id(), length))
        };
        let outputs = self.nests().flat_map(|nest| nest.outputs.iter().map(move |output| (nest, &output.access)));
        outputs.filter(|_| self.members.len() > 1).filter_map(temporary).unique().collect()
    }

    /// Runs every nest on one block of rows before the next block. All buffers but the temporaries are flat.
    pub(crate) fn emit(&self, b: &mut Builder<'_>, target: &Target, temporaries: &[(ValueId, i64)]) {
        let work = |nest: &Nest| cycles(nest, &Schedule::choose(b.module, target, &mut nest.clone(), None));
        let work: f64 = self.nests().map(work).sum();
        let block = self.block_rows(work);
        let rows = self.rows.emit(b);
        let count = build::ceil_div(b, rows, block);
        for_each_task(b, count, self.rows.as_const().is_none() || is_worth_threads(work), |b, index| {
            let (start, size) = block_range(b, &self.rows, block.into(), index);
            let own = |&(buffer, length): &(ValueId, i64)| (buffer, scratch(b, length * block, b.ty(buffer).element()));
            let own: rilm_ir::ValueMap = temporaries.iter().map(own).collect();
            for nest in self.nests() {
                let (mut nest, scale) =
                    (nest.clone(), nest.size(0).over(&self.rows).expect("the rows divide each first loop"));
                let first = scale.times(&start.into()).emit(b);
                nest.restrict(b, 0, first, scale.times(&size));
                for access in nest.accesses_mut() {
                    if let Some(&scratch) = access.buffer.and_then(|buffer| own.get(&buffer)) {
                        (access.buffer, access.offset) = (Some(scratch), Index::Const(0));
                    }
                }
                nest.simplify();
                let schedule = Schedule::choose(b.module, target, &mut nest, None);
                loops::emit(b, &nest, &schedule);
            }
        });
    }

    /// Where there is a fair one, a divisor of the number of rows, so that all blocks have one static size.
    fn block_rows(&self, work: f64) -> i64 {
        let row_bytes = |nest: &Nest| {
            let bytes = |access: &Access| {
                Some(row_stride(nest, access, &self.rows)?.estimate().saturating_mul(access.element_bytes()))
            };
            nest.accesses().filter_map(bytes).max()
        };
        let cached = BLOCK_BYTES / self.nests().filter_map(row_bytes).max().unwrap_or(1).max(1);
        let worthwhile = (TASK_CYCLES * self.rows.estimate() as f64 / work) as i64;
        let most = cached.min(worthwhile).max(1);
        let divisor = self.rows.as_const().and_then(|rows| (1..=most).rfind(|block| rows % block == 0));
        divisor.filter(|&block| 4 * block >= most || Some(block) == self.rows.as_const()).unwrap_or(most)
    }
}

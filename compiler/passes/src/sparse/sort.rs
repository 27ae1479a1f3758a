//! Sorting tuples of coordinates.

use rilm_ir::{Builder, Type, ValueId};

use super::emit::{self, compare, get, next, put};
use crate::build::{self, Index};

/// A new array with the numbers of the first `count` tuples of `keys` in ascending order. Equal tuples keep theirs.
pub fn sorted_order(b: &mut Builder<'_>, keys: ValueId, width: usize, count: ValueId) -> ValueId {
    let ty = b.ty(keys);
    emit::call(b, &format!("rilm_sort_{width}"), &[keys, count], &[ty], |b, types| {
        b.body(types, |b, arguments| {
            let order = Tuples { keys: arguments[0], width: width as i64, count: arguments[1] }.merge_sort(b);
            b.op("func.return").operand(order).insert();
        })
    })[0]
}

struct Tuples {
    keys: ValueId,
    width: i64,
    count: ValueId,
}

impl Tuples {
    fn is_less(&self, b: &mut Builder<'_>, x: ValueId, y: ValueId) -> ValueId {
        (0..self.width).rev().fold(build::zero(b, Type::i1()), |by_later_keys, key| {
            let [x, y] = [x, y].map(|tuple| {
                let at = emit::offset(b, tuple, self.width, key);
                get(b, self.keys, at)
            });
            let (is_equal, is_less) = (compare(b, "eq", x, y), compare(b, "ult", x, y));
            build::select(b, is_equal, by_later_keys, is_less)
        })
    }

    fn merge_sort(&self, b: &mut Builder<'_>) -> ValueId {
        let [order, spare] = [(); 2].map(|()| emit::array(b, self.count, Type::index()));
        emit::each(b, self.count, |b, tuple| put(b, tuple, order, tuple));
        // Tuples that are in order already count as one run.
        let one = build::index(b, 1);
        let run = build::for_loop(b, [one.into(), self.count.into(), one.into()], &[self.count], |b, tuple, run| {
            let before = build::binary(b, "arith.subi", tuple, one);
            let descends = self.is_less(b, tuple, before);
            vec![build::select(b, descends, one, run[0])]
        })[0];
        let is_unsorted = |b: &mut Builder<'_>, state: &[ValueId]| compare(b, "ult", state[0], self.count);
        let sorted = emit::while_loop(b, &[run, order, spare], is_unsorted, |b, state| {
            let doubled = build::binary(b, "arith.addi", state[0], state[0]);
            build::for_loop(b, [Index::Const(0), self.count.into(), doubled.into()], &[], |b, start, _| {
                let [middle, end] = [state[0], doubled].map(|length| {
                    let end = build::binary(b, "arith.addi", start, length);
                    build::binary(b, "arith.minui", end, self.count)
                });
                self.merge(b, state[1], state[2], [start, middle, end]);
                Vec::new()
            });
            vec![doubled, state[2], state[1]]
        });
        build::dealloc(b, sorted[2]);
        sorted[1]
    }

    /// Has no branches, which would be mispredicted half of the time.
    fn merge(&self, b: &mut Builder<'_>, from: ValueId, to: ValueId, [start, middle, end]: [ValueId; 3]) {
        let last = build::sub(b, end, 1);
        build::for_loop(b, [start.into(), end.into(), Index::Const(1)], &[start, middle], |b, at, heads| {
            let (left, right) = (heads[0], heads[1]);
            let [x, y] = [left, right].map(|head| {
                let head = build::min(b, head, last);
                get(b, from, head)
            });
            let wins = [compare(b, "ult", right, end), self.is_less(b, y, x)];
            let (wins, is_alone) = (emit::all(b, &wins), compare(b, "uge", left, middle));
            let takes_right = build::binary(b, "arith.ori", wins, is_alone);
            let taken = build::select(b, takes_right, y, x);
            put(b, taken, to, at);
            let (next_left, next_right) = (next(b, left), next(b, right));
            vec![build::select(b, takes_right, left, next_left), build::select(b, takes_right, next_right, right)]
        });
    }
}

//! Sorting tuples of coordinates.

use rilm_ir::{Builder, Type, ValueId};

use super::emit::{self, compare, get, next, put};
use crate::build::{self, Index};

const WORD_BITS: i64 = 64;
/// To merge a number into its place costs about as much as to scan so many words of a bit set.
const WORDS_FOR_A_NUMBER: i64 = 16;
/// So many bits are read from each word whether it has them or not, which costs less than a mispredicted branch.
const BLIND_BITS: i64 = 2;

/// A new array with the numbers of the first `count` tuples of `keys` in ascending order. Equal tuples keep theirs.
pub(crate) fn sorted_order(b: &mut Builder<'_>, keys: ValueId, width: usize, count: ValueId) -> ValueId {
    let ty = b.ty(keys);
    emit::call(b, &format!("rilm_sort_{width}"), &[keys, count], &[ty], |b, types| {
        b.body(types, |b, arguments| {
            let order = Tuples { keys: arguments[0], width: width as i64, count: arguments[1] }.merge_sort(b);
            b.op("func.return").operand(order).insert();
        })
    })[0]
}

/// What [`sort_distinct`] needs for numbers below `size`.
pub(crate) fn bit_set(b: &mut Builder<'_>, size: Index) -> ValueId {
    let words = build::ceil_div(b, size, WORD_BITS);
    emit::zeros(b, words, Type::i64())
}

/// Room for all numbers below `size`, and for those that branchless code writes past the last.
pub(crate) fn list_with_slack(b: &mut Builder<'_>, size: Index) -> ValueId {
    let length = build::add(b, size, BLIND_BITS);
    emit::array(b, length, Type::index())
}

/// Sorts the first `count` numbers of a [`list_with_slack`] in place. `bits` is all zeros before and after.
pub(crate) fn sort_distinct(b: &mut Builder<'_>, numbers: ValueId, count: ValueId, bits: ValueId) {
    emit::call(b, "rilm_sort_distinct", &[numbers, count, bits], &[], |b, types| {
        b.body(types, |b, arguments| {
            let (numbers, count, bits) = (arguments[0], arguments[1], arguments[2]);
            let (words, affordable) = (build::dim(b, bits, 0), build::mul(b, count, WORDS_FOR_A_NUMBER));
            let is_crowded = compare(b, "ule", words, affordable);
            let by_bits = |b: &mut Builder<'_>| sort_by_bits(b, numbers, count, bits);
            build::if_else(b, is_crowded, &[], by_bits, |b| {
                let order = sorted_order(b, numbers, 1, count);
                for (from, to) in [(numbers, order), (order, numbers)] {
                    emit::each(b, count, |b, at| {
                        let source = if to == order { get(b, order, at) } else { at };
                        let number = get(b, from, source);
                        put(b, number, to, at);
                    });
                }
                build::dealloc(b, order);
                Vec::new()
            });
            b.op("func.return").insert();
        })
    });
}

/// Sets a bit for each number, and reads the bits back in order.
fn sort_by_bits(b: &mut Builder<'_>, numbers: ValueId, count: ValueId, bits: ValueId) -> Vec<ValueId> {
    let [zero, one] = [0, 1].map(|value: i64| build::int(b, value, Type::i64()));
    emit::each(b, count, |b, at| {
        let (number, size) = (get(b, numbers, at), build::index(b, WORD_BITS));
        let [word, bit] = ["arith.divui", "arith.remui"].map(|name| build::binary(b, name, number, size));
        let bit = emit::resize(b, bit, Type::i64());
        let (old, mask) = (get(b, bits, word), build::binary(b, "arith.shli", one, bit));
        let new = build::binary(b, "arith.ori", old, mask);
        put(b, new, bits, word);
    });
    let (words, none) = (build::dim(b, bits, 0), build::index(b, 0));
    build::for_loop(b, emit::upto(words), &[none], |b, word, done| {
        let set = get(b, bits, word);
        put(b, zero, bits, word);
        let has_more = |b: &mut Builder<'_>, state: &[ValueId]| build::cmpi(b, "ne", state[0], zero);
        let list_lowest = |b: &mut Builder<'_>, state: &[ValueId]| {
            let lowest = build::unary(b, "math.cttz", state[0]);
            let lowest = emit::resize(b, lowest, Type::index());
            let number = build::mul_add(b, word, WORD_BITS, lowest);
            emit::put_index(b, number, numbers, state[1]);
            let below = build::binary(b, "arith.subi", state[0], one);
            vec![build::binary(b, "arith.andi", state[0], below), next(b, state[1])]
        };
        let rest = (0..BLIND_BITS).fold(vec![set, done[0]], |state, _| list_lowest(b, &state));
        emit::while_loop(b, &rest, has_more, list_lowest);
        let listed = build::unary(b, "math.ctpop", set);
        let listed = emit::resize(b, listed, Type::index());
        vec![build::binary(b, "arith.addi", done[0], listed)]
    });
    Vec::new()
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
                let at = build::mul_add(b, tuple, self.width, key);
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

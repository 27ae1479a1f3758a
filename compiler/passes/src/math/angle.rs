//! Taking whole steps of pi or pi / 2 off an angle.

use std::f64::consts::PI;

use super::emit::Lanes;
use super::tables::{self, PI_SHORT, TURNS_PER_RADIAN};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grid {
    /// `n pi`.
    Halves,
    /// `(n - 1/2) pi`.
    ShiftedHalves,
    /// `n pi / 2`.
    Quarters,
}

/// An angle as the nearest point of a grid and what is left.
pub(super) struct Reduced<'e> {
    pub rest: Lanes<'e>,
    /// The point, in the low bits.
    pub n: Lanes<'e>,
}

/// `a` is not negative.
pub(super) fn reduce(a: Lanes<'_>, grid: Grid) -> Reduced<'_> {
    let step = if grid == Grid::Quarters { 0.5 } else { 1.0 };
    let n = a.nearest(1.0 / (PI * step), (grid == Grid::ShiftedHalves).then(|| a.constant(0.5)), 0);
    let multiple = if grid == Grid::ShiftedHalves { n.float - 0.5 } else { n.float };
    let (parts, limit) = match a.is_portable() {
        true => (a.table(&PI_SHORT), a.by_width(3e3, 1e6)),
        false => (a.table(&tables::PI), a.by_width(1e5, 1e9)),
    };
    let usual = [parts.iter().fold(a, |rest, part| multiple.fma(-part * step, rest)), n.bits];
    let [rest, n] =
        if a.options().approximate { usual } else { a.exceeding(limit).rarely(usual, [a], |[a]| reduce_huge(a, grid)) };
    Reduced { rest, n }
}

/// Multiplies by `1 / (2 pi)` in integers, with only those of its bits that matter for the fraction of a turn.
fn reduce_huge(a: Lanes<'_>, grid: Grid) -> [Lanes<'_>; 2] {
    let (bits, width, fraction) = (a.bits(), a.width(), a.fraction_bits());
    let mantissa = bits & ((1 << fraction) - 1) | 1i64 << fraction;
    let start = (bits >> fraction) + (width - a.exponent_bias() - fraction);
    let [first, second, third] = window(start);
    let (middle, above) = multiply_wide(mantissa, second);
    let low = middle + multiply_wide(mantissa, third).1;
    let flag = |holds| bits.constant(0).unless(holds, 1);
    // The low word counts with its sign from here on.
    let turn = mantissa * first + above + flag(low.compare("ult", middle)) + flag(low.compare("slt", 0));
    let turn = if grid == Grid::ShiftedHalves { turn + (1i64 << (width - 2)) } else { turn };

    let step_bits: i64 = if grid == Grid::Quarters { 2 } else { 1 };
    let high = turn << step_bits >> step_bits;
    let n = (turn - high) >> (width - step_bits);
    // Both halves of the high word convert exactly.
    let lower = high << (width / 2) >> (width / 2);
    let (upper, lower) = ((high - lower).to_float(), lower.to_float());
    let word = 2f64.powi(-width as i32);
    let [unit, unit_rest] = [0, 1].map(|part| a.table(&tables::PI)[part] * 2.0 * word);
    let small = (upper + lower).fma(unit_rest, low.to_float() * (unit * word));
    [upper.fma(unit, lower.fma(unit, small)).unless(a.compare("ueq", f64::INFINITY), f64::NAN), n]
}

/// Three words of `1 / (2 pi)` from the bit `start` on, where the first word of all is the zero before the point.
fn window(start: Lanes<'_>) -> [Lanes<'_>; 3] {
    let width = start.width();
    let pieces = |word: &u64| start.by_width(vec![(word >> 32) as i64, *word as u32 as i64], vec![*word as i64]);
    let (count, levels) = start.by_width((8, 3), (20, 5));
    let table = std::iter::once(0).chain(TURNS_PER_RADIAN.iter().flat_map(pieces)).take(count);
    let mut words: Vec<_> = table.map(|word| start.constant(word)).collect();
    // Each bit of the word's number moves the table up, which takes fewer selections than one for each word.
    for distance in (0..levels).rev().map(|level| 1 << level) {
        let moves = (start & (distance as i64 * width)).compare("ne", 0);
        let pick = |at: usize| words.get(at + distance).map_or(words[at], |&far| words[at].unless(moves, far));
        words = (0..distance + 3).map(pick).collect();
    }
    let shift = start & (width - 1);
    [0, 1, 2]
        .map(|at| words[at] << shift | words[at + 1].shift_right_unsigned(1).shift_right_unsigned(shift ^ (width - 1)))
}

/// The low and the high word of an unsigned product.
fn multiply_wide<'e>(a: Lanes<'e>, b: Lanes<'e>) -> (Lanes<'e>, Lanes<'e>) {
    let half = a.width() / 2;
    let halves = |word: Lanes<'e>| (word & ((1i64 << half) - 1), word.shift_right_unsigned(half));
    let ((a_low, a_high), (b_low, b_high)) = (halves(a), halves(b));
    let (kept, carried) = halves(a_high * b_low + (a_low * b_low).shift_right_unsigned(half));
    (a * b, a_high * b_high + carried + (a_low * b_high + kept).shift_right_unsigned(half))
}

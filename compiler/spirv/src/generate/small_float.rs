//! `f16` and `bf16` by way of `f32` and integer arithmetic, since devices differ in how they round to them.

use rilm_ir::FloatKind;
use rspirv::spirv::Op as Opcode;

use super::Generator;
use super::number::{Number, Scalar};

const INFINITY: u64 = 0x7f80_0000;
/// The difference between the biases of `f32` and `f16`, in the place of the former's exponent.
const REBIAS: u64 = (127 - 15) << 23;

impl Generator<'_> {
    /// The nearest number of the format to an `f32`.
    pub(super) fn round_to(&mut self, x: Number, format: FloatKind) -> Number {
        let bits = self.encode(x, format);
        self.decode(bits, format)
    }

    pub(super) fn decode(&mut self, bits: Number, format: FloatKind) -> Number {
        let bits = bits.cast(bits.kind.with(Scalar::Int(32)));
        let raised = self.with_bits(Opcode::ShiftLeftLogical, bits, 16);
        let wide = if format == FloatKind::BF16 {
            raised
        } else {
            let (sign, size) =
                (self.with_bits(Opcode::BitwiseAnd, raised, 1 << 31), self.with_bits(Opcode::BitwiseAnd, bits, 0x7fff));
            let moved = self.with_bits(Opcode::ShiftLeftLogical, size, 13);
            let (normal, special) =
                (self.with_bits(Opcode::IAdd, moved, REBIAS), self.with_bits(Opcode::BitwiseOr, moved, INFINITY));
            let count = self.make(Opcode::ConvertUToF, bits.kind.with(Scalar::Float(32)), &[size]);
            let tiny = self.with_bits(Opcode::FMul, count, 2_f32.powi(-24).to_bits().into());
            let tiny = self.bits_of(tiny);
            let size = self.by_range(size, [(0x400, tiny), (0x7c00, normal)], special);
            self.binary(Opcode::BitwiseOr, sign, size)
        };
        self.make(Opcode::Bitcast, bits.kind.with(Scalar::Small(format)), &[wide])
    }

    /// Rounds an `f32` to nearest, ties to even.
    pub(super) fn encode(&mut self, x: Number, format: FloatKind) -> Number {
        let float = x.kind.with(Scalar::Float(32));
        let bits = self.bits_of(x.cast(float));
        let (sign, size) = (
            self.with_bits(Opcode::BitwiseAnd, bits, 1 << 31),
            self.with_bits(Opcode::BitwiseAnd, bits, (1 << 31) - 1),
        );
        let size = if format == FloatKind::BF16 {
            let (normal, nan) = (self.drop_bits(size, 16), self.splat(bits.kind, 0x7fc0));
            self.by_range(size, [(INFINITY + 1, normal)], nan)
        } else {
            // A half has the spacing of f16's subnormals, so adding it rounds to them.
            let (half, magnitude) = (0.5_f32.to_bits().into(), self.of_bits(size, float));
            let sum = self.with_bits(Opcode::FAdd, magnitude, half);
            let sum = self.bits_of(sum);
            let (tiny, rebiased) =
                (self.with_bits(Opcode::ISub, sum, half), self.with_bits(Opcode::ISub, size, REBIAS));
            let (normal, infinity, nan) =
                (self.drop_bits(rebiased, 13), self.splat(bits.kind, 0x7c00), self.splat(bits.kind, 0x7e00));
            self.by_range(size, [(0x3880_0000, tiny), (0x4780_0000, normal), (INFINITY + 1, infinity)], nan)
        };
        let sign = self.with_bits(Opcode::ShiftRightLogical, sign, 16);
        self.binary(Opcode::BitwiseOr, sign, size).cast(x.kind.with(Scalar::Int(16)))
    }

    /// Narrows an `f64` so that a second rounding gives what a single one would: an inexact result is made odd.
    pub(super) fn narrow_to_odd(&mut self, x: Number) -> Number {
        let near = self.make(Opcode::FConvert, x.kind.with(Scalar::Float(32)), &[x]);
        let back = self.make(Opcode::FConvert, x.kind, &[near]);
        let (is_inexact, sizes) = (self.test(Opcode::FOrdNotEqual, back, x), [back, x].map(|it| self.magnitude(it)));
        let (went_up, bits) = (self.test(Opcode::FOrdGreaterThan, sizes[0], sizes[1]), self.bits_of(near));
        let (step, odd) = (self.widen_bool(went_up, bits.kind, 1), self.widen_bool(is_inexact, bits.kind, 1));
        let truncated = self.binary(Opcode::ISub, bits, step);
        let bits = self.binary(Opcode::BitwiseOr, truncated, odd);
        self.of_bits(bits, near.kind)
    }

    /// Gathers the low bits of an integer into one, so that `convert` makes an `f32` of it exactly, and that rounds to
    /// the same `bf16` as the integer.
    pub(super) fn shorten_to_odd(&mut self, x: Number, convert: Opcode) -> Number {
        let near = self.make(convert, x.kind.with(Scalar::Float(32)), &[x]);
        let size = self.magnitude(near);
        (24..x.kind.width()).step_by(12).fold(x, |smaller, exponent| {
            let low = (1 << (exponent - 12)) - 1;
            let dropped = self.with_bits(Opcode::BitwiseAnd, x, low);
            let (carried, kept) = (self.with_bits(Opcode::IAdd, dropped, low), self.binary(Opcode::ISub, x, dropped));
            let sticky = self.with_bits(Opcode::BitwiseAnd, carried, low + 1);
            let odd = self.binary(Opcode::BitwiseOr, kept, sticky);
            let is_large = self.test_bits(Opcode::FOrdGreaterThanEqual, size, u64::from(127 + exponent) << 23);
            self.select(is_large, odd, smaller)
        })
    }

    /// Shifts right, rounding to nearest with ties to even.
    fn drop_bits(&mut self, x: Number, count: u64) -> Number {
        let kept = self.with_bits(Opcode::ShiftRightLogical, x, count);
        let (odd, nudged) =
            (self.with_bits(Opcode::BitwiseAnd, kept, 1), self.with_bits(Opcode::IAdd, x, (1 << (count - 1)) - 1));
        let sum = self.binary(Opcode::IAdd, nudged, odd);
        self.with_bits(Opcode::ShiftRightLogical, sum, count)
    }

    /// The value of the first bound that `key` is below, or else `rest`.
    fn by_range<const N: usize>(&mut self, key: Number, cases: [(u64, Number); N], rest: Number) -> Number {
        cases.into_iter().rev().fold(rest, |later, (bound, value)| {
            let is_below = self.test_bits(Opcode::ULessThan, key, bound);
            self.select(is_below, value, later)
        })
    }
}

//! Conversions between floats. `f16` and `bf16` are computed in a wider type, without calls to a support library.

use inkwell::values::InstructionOpcode::{Add, And, FPExt, FPTrunc, FSub, LShr, Or, Shl, Sub};
use inkwell::{FloatPredicate, IntPredicate};
use rilm_ir::Type;

use super::code::{Code, V, element_of, shaped_like};

pub(crate) fn is_narrow(element: Type) -> bool {
    element == Type::f16() || element == Type::bf16()
}

impl<'c> Code<'c> {
    /// The `f32` that a narrow float stands for; any other value as it is.
    pub(crate) fn widen(&self, value: V<'c>, element: Type) -> V<'c> {
        let f32 = self.context.f32_type();
        if element == Type::f16() {
            self.cast(FPExt, self.bitcast(value, self.context.f16_type()), shaped_like(value, f32))
        } else if element == Type::bf16() {
            self.bitcast(self.with_int(Shl, self.resize(value, 32, false), 16), f32)
        } else {
            value
        }
    }

    /// Rounds an `f32` or `f64` to `element`, or extends it.
    pub(crate) fn round_to(&self, value: V<'c>, element: Type) -> V<'c> {
        let is_double = element_of(value.get_type()) == self.ty(Type::f64());
        if !is_narrow(element) {
            return self.cast(if is_double { FPTrunc } else { FPExt }, value, shaped_like(value, self.ty(element)));
        }
        let single = if is_double { self.round_to_odd(value) } else { value };
        if element == Type::f16() {
            let half = self.cast(FPTrunc, single, shaped_like(single, self.context.f16_type()));
            return self.bitcast(half, self.context.i16_type());
        }
        let bits = self.bitcast(single, self.context.i32_type());
        let odd = self.with_int(And, self.with_int(LShr, bits, 16), 1);
        let rounded = self.binary(Add, self.with_int(Add, bits, 0x7fff), odd);
        let is_nan = self.compare_floats(FloatPredicate::UNO, single, single);
        let bits = self.select(is_nan, self.with_int(Or, bits, 0x40_0000), rounded);
        self.resize(self.with_int(LShr, bits, 16), 16, false)
    }

    /// Rounds to nearest, and then takes a step if that went the wrong way for the mode of an `arith.truncf`.
    pub(crate) fn round_by_mode(&self, value: V<'c>, element: Type, mode: &str) -> V<'c> {
        let (nearest, bits) = (self.round_to(value, element), self.int_type(element.width().unwrap_or(32)));
        let magnitude = |value| self.apply("fabs", &[self.round_to(value, Type::f64())]);
        let step = |by| self.bitcast(self.with_int(Add, self.bitcast(nearest, bits), by), self.ty(element));
        let (exact, inner, outer) = (magnitude(value), step(-1), step(1));
        let [rounded, beyond] = [nearest, outer].map(|narrow| magnitude(self.widen(narrow, element)));
        let compared = |predicate, a, b| self.compare_floats(predicate, a, b);
        let toward_zero = self.select(compared(FloatPredicate::OGT, rounded, exact), inner, nearest);
        let away = self.select(compared(FloatPredicate::OLT, rounded, exact), outer, nearest);
        let is_negative = compared(FloatPredicate::OLT, value, value.get_type().const_zero());
        match mode {
            "toward_zero" => toward_zero,
            "upward" => self.select(is_negative, toward_zero, away),
            "downward" => self.select(is_negative, away, toward_zero),
            "to_nearest_away" => {
                let is_tie =
                    compared(FloatPredicate::OEQ, self.binary(FSub, exact, rounded), self.binary(FSub, beyond, exact));
                self.select(is_tie, outer, nearest)
            }
            _ => nearest,
        }
    }

    /// The neighbouring `f32` whose last bit is set, unless the value is exact. Rounding that again is as good as
    /// rounding once.
    fn round_to_odd(&self, double: V<'c>) -> V<'c> {
        let single = self.round_to(double, Type::f32());
        let back = self.round_to(single, Type::f64());
        let flag = |condition| self.resize(condition, 32, false);
        let inexact = flag(self.compare_floats(FloatPredicate::ONE, back, double));
        let [back, double] = [back, double].map(|value| self.apply("fabs", &[value]));
        let overshot = flag(self.compare_floats(FloatPredicate::OGT, back, double));
        let toward_zero = self.binary(Sub, self.bitcast(single, self.context.i32_type()), overshot);
        self.bitcast(self.binary(Or, toward_zero, inexact), self.context.f32_type())
    }

    /// Compares the magnitude of a float with infinity, by their bits: above it lie the NaNs.
    pub(crate) fn classify(&self, value: V<'c>, element: Type, predicate: IntPredicate) -> V<'c> {
        let kind = element.float_kind().expect("a float");
        let bits = self.bitcast(value, self.int_type(kind.width()));
        let magnitude = self.with_int(And, bits, i64::MAX >> (64 - kind.width()));
        self.compare_with(predicate, magnitude, kind.encode(f64::INFINITY) as i64)
    }
}

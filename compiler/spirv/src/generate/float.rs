//! Float ops of arith and math.

use rilm_ir::{Attr, FloatKind, Op};
use rspirv::spirv::{Decoration, Op as Opcode};

use super::number::{Kind, Number, Scalar};
use super::{Api, Generator};

/// Bits of `#arith.fastmath`.
const NO_NANS: u64 = 2;
const NO_SIGNED_ZEROS: u64 = 8;
const CONTRACT: u64 = 32;

fn allows(op: Op<'_>, flags: u64) -> bool {
    op.attr("fastmath").and_then(Attr::enum_value).is_some_and(|set| set & flags == flags)
}

impl Generator<'_> {
    /// What `name` computes, with the attributes of `op`.
    pub(super) fn float(&mut self, op: Op<'_>, name: &str, operands: &[Number], kind: Kind) -> Option<Number> {
        let whole: Vec<_> = operands.iter().map(|x| x.cast(x.kind.container())).collect();
        let (x, container) = (whole[0], kind.container());
        let rounds = match (name, &whole[..]) {
            ("cmpf", &[x, y]) => return self.compare_floats(op.enum_attr("predicate")?, x, y),
            ("isnan", _) => return Some(self.make(Opcode::IsNan, kind, &[x])),
            ("isinf", _) => return Some(self.make(Opcode::IsInf, kind, &[x])),
            ("isfinite" | "isnormal", _) => return Some(self.classify(operands[0], name == "isnormal")),
            ("fptosi" | "fptoui", _) => return Some(self.truncate(x, kind, name == "fptosi")),
            ("negf", _) => return Some(self.make(Opcode::FNegate, kind, &[x])),
            ("absf", _) => return Some(self.magnitude(x).cast(kind)),
            ("copysign", &[x, y]) => return Some(self.copy_sign(x, y).cast(kind)),
            ("minimumf" | "maximumf" | "minnumf" | "maxnumf", &[x, y]) => {
                return Some(self.extreme(op, name, x, y)?.cast(kind));
            }
            ("sitofp" | "uitofp", _) => {
                let mut whole = self.extended(operands[0], name == "sitofp");
                let opcode = if name == "sitofp" { Opcode::ConvertSToF } else { Opcode::ConvertUToF };
                if kind.scalar == Scalar::Small(FloatKind::BF16) {
                    whole = self.shorten_to_odd(whole, opcode);
                }
                self.make(opcode, container, &[whole])
            }
            ("truncf", _) if op.attr("roundingmode").and_then(Attr::enum_value).is_some_and(|mode| mode != 0) => {
                return None;
            }
            ("extf" | "truncf", _) if x.kind == container => x,
            ("truncf", _) if x.kind.width() == 64 && kind != container => self.narrow_to_odd(x),
            ("extf" | "truncf", _) => self.make(Opcode::FConvert, container, &[x]),
            ("addf", _) => self.arithmetic(op, Opcode::FAdd, &whole),
            ("subf", _) => self.arithmetic(op, Opcode::FSub, &whole),
            ("mulf", _) => self.arithmetic(op, Opcode::FMul, &whole),
            ("divf", _) => self.arithmetic(op, Opcode::FDiv, &whole),
            // Drivers that emulate these on doubles lose the sign of a zero.
            ("floor" | "ceil" | "trunc" | "roundeven", _) if self.api == Api::Vulkan && kind.width() == 64 => {
                let whole = if name == "roundeven" {
                    self.round_magnitude_to_even(x)
                } else {
                    self.math_instruction(name, kind, &whole)
                }?;
                self.copy_sign(whole, x)
            }
            _ => self.math_instruction(name, container, &whole)?,
        };
        Some(if let Scalar::Small(format) = kind.scalar { self.round_to(rounds, format) } else { rounds })
    }

    /// Vulkan may fuse and reorder whatever is not marked.
    fn arithmetic(&mut self, op: Op<'_>, opcode: Opcode, operands: &[Number]) -> Number {
        let result = self.make(opcode, operands[0].kind, operands);
        if self.api == Api::Vulkan && !allows(op, CONTRACT) {
            self.out.decorate(result.id, Decoration::NoContraction, &[]);
        }
        result
    }

    pub(super) fn magnitude(&mut self, x: Number) -> Number {
        self.instruction("fabs", x.kind, &[x]).expect("both sets have it")
    }

    /// Drivers that emulate this on doubles get ties wrong.
    fn round_magnitude_to_even(&mut self, x: Number) -> Option<Number> {
        let (size, [half, one]) = (self.magnitude(x), [0.5, 1.0].map(|value| self.float_constant(x.kind, value)));
        let below = self.math_instruction("floor", x.kind, &[size])?;
        let (rest, pairs) = (self.binary(Opcode::FSub, size, below), self.binary(Opcode::FMul, below, half));
        let whole_pairs = self.math_instruction("floor", x.kind, &[pairs])?;
        let is_odd = self.test(Opcode::FOrdNotEqual, pairs, whole_pairs);
        let [reaches, passes] =
            [Opcode::FOrdGreaterThanEqual, Opcode::FOrdGreaterThan].map(|it| self.test(it, rest, half));
        let (goes_up, above) = (self.select(is_odd, reaches, passes), self.binary(Opcode::FAdd, below, one));
        Some(self.select(goes_up, above, below))
    }

    fn float_constant(&mut self, kind: Kind, value: f64) -> Number {
        let format = [FloatKind::F16, FloatKind::F32, FloatKind::F64][kind.container().width().ilog2() as usize - 4];
        self.splat(kind, format.encode(value) as u64)
    }

    fn copy_sign(&mut self, size: Number, sign: Number) -> Number {
        let (top, [size_bits, sign_bits]) = (1 << (size.kind.width() - 1), [size, sign].map(|it| self.bits_of(it)));
        let (low, high) = (
            self.with_bits(Opcode::BitwiseAnd, size_bits, top - 1),
            self.with_bits(Opcode::BitwiseAnd, sign_bits, top),
        );
        let bits = self.binary(Opcode::BitwiseOr, low, high);
        self.of_bits(bits, size.kind)
    }

    /// Whether it is finite, and if asked, not below the least normal number either.
    fn classify(&mut self, x: Number, must_be_normal: bool) -> Number {
        let format = match x.kind.scalar {
            Scalar::Small(format) => format,
            _ => [FloatKind::F16, FloatKind::F32, FloatKind::F64][x.kind.width().ilog2() as usize - 4],
        };
        let (infinity, bits) = (format.encode(f64::INFINITY) as u64, self.bits_of(x));
        let exponent = self.with_bits(Opcode::BitwiseAnd, bits, infinity);
        let is_finite = self.test_bits(Opcode::INotEqual, exponent, infinity);
        if !must_be_normal {
            return is_finite;
        }
        let has_exponent = self.test_bits(Opcode::INotEqual, exponent, 0);
        self.binary(Opcode::LogicalAnd, is_finite, has_exponent)
    }

    fn truncate(&mut self, x: Number, kind: Kind, is_signed: bool) -> Number {
        let container = kind.with(Scalar::Int(kind.width().next_multiple_of(32)));
        let whole = self.make(if is_signed { Opcode::ConvertFToS } else { Opcode::ConvertFToU }, container, &[x]);
        self.wrapped(whole, kind)
    }

    fn either_is_nan(&mut self, x: Number, y: Number) -> Number {
        let [x, y] = [x, y].map(|it| self.make(Opcode::IsNan, it.kind.with(Scalar::Bool), &[it]));
        self.binary(Opcode::LogicalOr, x, y)
    }

    fn compare_floats(&mut self, predicate: &str, x: Number, y: Number) -> Option<Number> {
        let opcode = match predicate {
            "false" | "true" => return Some(self.splat(x.kind.with(Scalar::Bool), (predicate == "true").into())),
            "uno" => return Some(self.either_is_nan(x, y)),
            "ord" => {
                let unordered = self.either_is_nan(x, y);
                return Some(self.make(Opcode::LogicalNot, unordered.kind, &[unordered]));
            }
            "oeq" => Opcode::FOrdEqual,
            "one" => Opcode::FOrdNotEqual,
            "olt" => Opcode::FOrdLessThan,
            "ole" => Opcode::FOrdLessThanEqual,
            "ogt" => Opcode::FOrdGreaterThan,
            "oge" => Opcode::FOrdGreaterThanEqual,
            "ueq" => Opcode::FUnordEqual,
            "une" => Opcode::FUnordNotEqual,
            "ult" => Opcode::FUnordLessThan,
            "ule" => Opcode::FUnordLessThanEqual,
            "ugt" => Opcode::FUnordGreaterThan,
            "uge" => Opcode::FUnordGreaterThanEqual,
            _ => return None,
        };
        Some(self.test(opcode, x, y))
    }

    fn extreme(&mut self, op: Op<'_>, name: &str, x: Number, y: Number) -> Option<Number> {
        let is_min = name.starts_with("min");
        let names = if self.api == Api::Vulkan { ["NMax", "NMin"] } else { ["fmax", "fmin"] };
        let mut result = self.instruction(names[usize::from(is_min)], x.kind, &[x, y])?;
        if name.ends_with("numf") {
            return Some(result);
        }
        if !allows(op, NO_SIGNED_ZEROS) {
            let (is_tie, [x_bits, y_bits]) = (self.test(Opcode::FOrdEqual, x, y), [x, y].map(|it| self.bits_of(it)));
            let bits = self.binary(if is_min { Opcode::BitwiseOr } else { Opcode::BitwiseAnd }, x_bits, y_bits);
            let signed = self.of_bits(bits, x.kind);
            result = self.select(is_tie, signed, result);
        }
        if !allows(op, NO_NANS) {
            let (is_nan, nan) = (self.either_is_nan(x, y), self.float_constant(x.kind, f64::NAN));
            result = self.select(is_nan, nan, result);
        }
        Some(result)
    }
}

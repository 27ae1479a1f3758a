//! Integer ops of arith, index and math.

use rilm_ir::Op;
use rspirv::spirv::Op as Opcode;

use super::Generator;
use super::number::{Kind, Number, Scalar};
use crate::assembly::ids;

fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// The name in arith of an op of the index dialect.
pub(super) fn arith_name(op: Op<'_>) -> String {
    match op.name().split_once('.').unwrap_or_default() {
        ("index", "casts") => "index_cast".to_owned(),
        ("index", "castu") => "index_castui".to_owned(),
        ("index", name) => format!("{name}i"),
        (_, name) => name.to_owned(),
    }
}

impl Generator<'_> {
    /// The whole container, with the sign extended or not. A bool becomes a word.
    pub(super) fn extended(&mut self, x: Number, is_signed: bool) -> Number {
        if x.kind.scalar == Scalar::Bool {
            return self.widen_bool(x, x.kind.with(Scalar::Int(32)), if is_signed { mask(32) } else { 1 });
        }
        let (whole, spare) = (x.cast(x.kind.container()), x.kind.container().width() - x.kind.width());
        if !is_signed || spare == 0 {
            return whole;
        }
        let raised = self.with_bits(Opcode::ShiftLeftLogical, whole, spare.into());
        self.with_bits(Opcode::ShiftRightArithmetic, raised, spare.into())
    }

    /// The low bits of a whole container, as `kind`.
    pub(super) fn wrapped(&mut self, x: Number, kind: Kind) -> Number {
        let container = kind.with(Scalar::Int(kind.width().next_multiple_of(32)));
        let x = if x.kind.container() == container {
            x.cast(container)
        } else {
            self.make(Opcode::UConvert, container, &[x])
        };
        let bits = if kind == container { x } else { self.with_bits(Opcode::BitwiseAnd, x, mask(kind.width())) };
        self.of_bits(bits, kind)
    }

    pub(super) fn resized(&mut self, x: Number, kind: Kind, is_signed: bool) -> Number {
        let whole = self.extended(x, is_signed);
        let grows = is_signed && kind.width() > whole.kind.width();
        let whole = if grows { self.make(Opcode::SConvert, kind.container(), &[whole]) } else { whole };
        self.wrapped(whole, kind)
    }

    /// What `name` computes, with the attributes of `op`.
    pub(super) fn integer(&mut self, op: Op<'_>, name: &str, operands: &[Number], kind: Kind) -> Option<Vec<Number>> {
        Some(vec![match (name, operands) {
            ("extsi" | "index_cast", &[x]) => self.resized(x, kind, true),
            ("extui" | "trunci" | "index_castui", &[x]) => self.resized(x, kind, false),
            ("cmpi", &[x, y]) => self.compare(op.enum_attr("predicate").or(op.enum_attr("pred"))?, x, y)?,
            ("andi", &[x, y]) if kind.width() == 1 => self.binary(Opcode::LogicalAnd, x, y),
            ("ori", &[x, y]) if kind.width() == 1 => self.binary(Opcode::LogicalOr, x, y),
            ("xori", &[x, y]) if kind.width() == 1 => self.binary(Opcode::LogicalNotEqual, x, y),
            ("addui_extended" | "mulsi_extended" | "mului_extended", &[x, y]) => return self.two_results(name, x, y),
            (name, _) => {
                let is_signed = name.ends_with("si");
                let whole: Vec<_> = operands.iter().map(|&x| self.extended(x, is_signed)).collect();
                let result = match whole[..] {
                    [x] => self.unary_integer(name, x, kind.width())?,
                    [x, y] => self.binary_integer(name, x, y)?,
                    _ => return None,
                };
                self.wrapped(result, kind)
            }
        }])
    }

    pub(super) fn compare(&mut self, predicate: &str, x: Number, y: Number) -> Option<Number> {
        let opcode = match predicate {
            "eq" => Opcode::IEqual,
            "ne" => Opcode::INotEqual,
            "slt" => Opcode::SLessThan,
            "sle" => Opcode::SLessThanEqual,
            "sgt" => Opcode::SGreaterThan,
            "sge" => Opcode::SGreaterThanEqual,
            "ult" => Opcode::ULessThan,
            "ule" => Opcode::ULessThanEqual,
            "ugt" => Opcode::UGreaterThan,
            "uge" => Opcode::UGreaterThanEqual,
            _ => return None,
        };
        let [x, y] = [x, y].map(|it| self.extended(it, predicate.starts_with('s')));
        Some(self.test(opcode, x, y))
    }

    fn binary_integer(&mut self, name: &str, x: Number, y: Number) -> Option<Number> {
        let opcode = match name {
            "addi" => Opcode::IAdd,
            "subi" => Opcode::ISub,
            "muli" => Opcode::IMul,
            "divui" => Opcode::UDiv,
            "divsi" => Opcode::SDiv,
            "remui" => Opcode::UMod,
            "andi" => Opcode::BitwiseAnd,
            "ori" => Opcode::BitwiseOr,
            "xori" => Opcode::BitwiseXor,
            "shli" => Opcode::ShiftLeftLogical,
            "shrui" => Opcode::ShiftRightLogical,
            "shrsi" => Opcode::ShiftRightArithmetic,
            "minsi" | "maxsi" | "minui" | "maxui" => {
                let is_less = self.test(if name.ends_with("si") { Opcode::SLessThan } else { Opcode::ULessThan }, x, y);
                return Some(if name.starts_with("min") {
                    self.select(is_less, x, y)
                } else {
                    self.select(is_less, y, x)
                });
            }
            "remsi" | "ceildivsi" | "floordivsi" | "ceildivui" => return Some(self.divide(name, x, y)),
            _ => return None,
        };
        Some(self.binary(opcode, x, y))
    }

    /// Vulkan leaves a signed remainder undefined for negative operands, so it is taken from the quotient.
    fn divide(&mut self, name: &str, x: Number, y: Number) -> Number {
        let quotient = self.binary(if name == "ceildivui" { Opcode::UDiv } else { Opcode::SDiv }, x, y);
        let whole = self.binary(Opcode::IMul, quotient, y);
        let rest = self.binary(Opcode::ISub, x, whole);
        if name == "remsi" {
            return rest;
        }
        let mut adjusts = self.test_bits(Opcode::INotEqual, rest, 0);
        if name != "ceildivui" {
            let signs = self.binary(Opcode::BitwiseXor, x, y);
            let side = if name == "floordivsi" { Opcode::SLessThan } else { Opcode::SGreaterThanEqual };
            let is_on_side = self.test_bits(side, signs, 0);
            adjusts = self.binary(Opcode::LogicalAnd, adjusts, is_on_side);
        }
        let step = self.widen_bool(adjusts, x.kind, 1);
        self.binary(if name == "floordivsi" { Opcode::ISub } else { Opcode::IAdd }, quotient, step)
    }

    /// `width` is that of the number, which may be less than its container's.
    fn unary_integer(&mut self, name: &str, x: Number, width: u32) -> Option<Number> {
        Some(match name {
            "absi" => {
                let (is_negative, negated) =
                    (self.test_bits(Opcode::SLessThan, x, 0), self.make(Opcode::SNegate, x.kind, &[x]));
                self.select(is_negative, negated, x)
            }
            "ctpop" => self.count_bits(x),
            "ctlz" => {
                let filled = (0..width.next_power_of_two().ilog2()).fold(x, |x, step| {
                    let lowered = self.with_bits(Opcode::ShiftRightLogical, x, 1 << step);
                    self.binary(Opcode::BitwiseOr, x, lowered)
                });
                let (width, significant) = (self.splat(x.kind, width.into()), self.count_bits(filled));
                self.binary(Opcode::ISub, width, significant)
            }
            "cttz" => {
                let (below, clear) =
                    (self.with_bits(Opcode::ISub, x, 1), self.with_bits(Opcode::BitwiseXor, x, mask(width)));
                let trailing = self.binary(Opcode::BitwiseAnd, below, clear);
                self.count_bits(trailing)
            }
            _ => return None,
        })
    }

    /// Vulkan counts the bits of words only.
    fn count_bits(&mut self, x: Number) -> Number {
        if x.kind.width() == 32 {
            return self.make(Opcode::BitCount, x.kind, &[x]);
        }
        let halves = [x, self.with_bits(Opcode::ShiftRightLogical, x, 32)].map(|half| {
            let word = self.wrapped(half, x.kind.with(Scalar::Int(32)));
            self.count_bits(word)
        });
        let sum = self.binary(Opcode::IAdd, halves[0], halves[1]);
        self.wrapped(sum, x.kind)
    }

    fn two_results(&mut self, name: &str, x: Number, y: Number) -> Option<Vec<Number>> {
        let (kind, [x, y]) = (x.kind, [x, y].map(|it| self.extended(it, name == "mulsi_extended")));
        if name == "addui_extended" {
            let sum = self.binary(Opcode::IAdd, x, y);
            let sum = self.wrapped(sum, kind);
            return Some(vec![sum, self.compare("ult", sum, x)?]);
        }
        let low = self.binary(Opcode::IMul, x, y);
        let mut high = self.high_product(x, y);
        if name == "mulsi_extended" {
            for (factor, other) in [(x, y), (y, x)] {
                let sign = self.with_bits(Opcode::ShiftRightArithmetic, factor, (x.kind.width() - 1).into());
                let excess = self.binary(Opcode::BitwiseAnd, sign, other);
                high = self.binary(Opcode::ISub, high, excess);
            }
        }
        let spare = x.kind.width() - kind.width();
        if spare > 0 {
            let raised = self.with_bits(Opcode::ShiftLeftLogical, high, spare.into());
            let lowered = self.with_bits(Opcode::ShiftRightLogical, low, kind.width().into());
            high = self.binary(Opcode::BitwiseOr, raised, lowered);
        }
        Some(vec![self.wrapped(low, kind), self.wrapped(high, kind)])
    }

    /// The upper half of the unsigned product.
    fn high_product(&mut self, x: Number, y: Number) -> Number {
        let ty = self.ty(x.kind);
        if self.api == super::Api::OpenCl {
            return self.instruction("u_mul_hi", x.kind, &[x, y]).expect("OpenCL has it");
        }
        let pair = self.out.unique(Opcode::TypeStruct, None, ids(&[ty, ty]));
        let both = self.out.value(Opcode::UMulExtended, pair, ids(&[x.id, y.id]));
        self.member(both, 1, x.kind)
    }
}

//! The ops of arith, index and math that compute on scalars and vectors alike.

use inkwell::values::InstructionOpcode::*;
use inkwell::values::{BasicValue, FastMathFlags};
use inkwell::{FloatPredicate, IntPredicate};
use rilm_ir::{Attr, Op, Type};

use super::code::{Code, V, int_width, shaped_like};
use super::float::is_narrow;

impl<'c> Code<'c> {
    /// `None` for an op that is not of this kind.
    pub(crate) fn arithmetic(&self, op: Op<'_>, operands: &[V<'c>]) -> Option<Vec<V<'c>>> {
        let (dialect, name) = op.name().split_once('.')?;
        let name = if dialect == "index" { arith_name(name)? } else { name };
        let (from, to) = (op.operands().first()?.ty().element(), op.results().first()?.ty().element());
        let a = operands[0];
        let result = match name {
            "select" => return Some(self.select_parts(a, &operands[1..])),
            "addui_extended" => {
                let sum = self.binary(Add, a, operands[1]);
                return Some(vec![sum, self.compare(IntPredicate::ULT, sum, a)]);
            }
            "mulsi_extended" | "mului_extended" => return Some(self.wide_product(operands, name == "mulsi_extended")),
            "cmpi" => {
                let predicate = op.attr("predicate").or(op.attr("pred"))?.enum_value()?;
                self.compare(*INT_PREDICATES.get(predicate as usize)?, a, operands[1])
            }
            "cmpf" => {
                let predicate = *FLOAT_PREDICATES.get(op.attr("predicate")?.enum_value()? as usize)?;
                self.compare_floats(predicate, self.widen(a, from), self.widen(operands[1], from))
            }
            "isnan" => self.classify(a, from, IntPredicate::UGT),
            "isinf" => self.classify(a, from, IntPredicate::EQ),
            "isfinite" => self.classify(a, from, IntPredicate::ULT),
            "truncf" if let Some(mode) = op.enum_attr("roundingmode") => {
                self.round_by_mode(self.widen(a, from), to, mode)
            }
            _ => match self.conversion(name, a, from, to) {
                Some(converted) => converted,
                None => self.compute(name, to, operands, fast_math(op))?,
            },
        };
        Some(vec![result])
    }

    fn select_parts(&self, condition: V<'c>, choices: &[V<'c>]) -> Vec<V<'c>> {
        let (first, second) = choices.split_at(choices.len() / 2);
        first.iter().zip(second).map(|(&a, &b)| self.select(condition, a, b)).collect()
    }

    fn wide_product(&self, operands: &[V<'c>], signed: bool) -> Vec<V<'c>> {
        let width = int_width(operands[0].get_type());
        // At exactly twice its width, an `i1` would get an instruction that PTX lacks.
        let [a, b] = [0, 1].map(|index| self.resize(operands[index], (2 * width).max(16), signed));
        let product = self.binary(Mul, a, b);
        [product, self.with_int(LShr, product, width.into())].map(|half| self.resize(half, width, false)).into()
    }

    fn conversion(&self, name: &str, value: V<'c>, from: Type, to: Type) -> Option<V<'c>> {
        Some(match name {
            "extsi" | "trunci" | "index_cast" => self.resize(value, to.scalar_width()?, true),
            "extui" | "index_castui" => self.resize(value, to.scalar_width()?, false),
            "extf" | "truncf" => self.round_to(self.widen(value, from), to),
            "bitcast" => self.bitcast(value, self.ty(to)),
            "fptosi" | "fptoui" => {
                let opcode = if name == "fptosi" { FPToSI } else { FPToUI };
                self.cast(opcode, self.widen(value, from), shaped_like(value, self.ty(to)))
            }
            "sitofp" | "uitofp" => {
                let exact = if from.scalar_width()? <= 24 { Type::f32() } else { Type::f64() };
                let through = shaped_like(value, self.ty(if is_narrow(to) { exact } else { to }));
                self.round_to(self.cast(if name == "sitofp" { SIToFP } else { UIToFP }, value, through), to)
            }
            _ => return None,
        })
    }

    /// The arith or math op called `name`, whose operands and result all have elements of this type.
    pub(crate) fn compute(&self, name: &str, element: Type, operands: &[V<'c>], flags: FastMathFlags) -> Option<V<'c>> {
        if !element.is_float() {
            return self.compute_ints(name, operands);
        }
        // A product of narrow floats plus a third is exact in `f64`, but not in `f32`.
        let is_exact_in_double = name == "fma" && is_narrow(element);
        let widen = |&value: &V<'c>| match self.widen(value, element) {
            wide if is_exact_in_double => self.round_to(wide, Type::f64()),
            wide => wide,
        };
        let result = self.compute_floats(name, &operands.iter().map(widen).collect::<Vec<_>>())?;
        if let Some(instruction) = result.as_instruction_value().filter(|it| it.can_use_fast_math_flags()) {
            instruction.set_fast_math_flags(flags).ok()?;
        }
        Some(self.round_to(result, element))
    }

    fn compute_floats(&self, name: &str, operands: &[V<'c>]) -> Option<V<'c>> {
        let binary = |opcode| self.binary(opcode, operands[0], operands[1]);
        Some(match name {
            "addf" => binary(FAdd),
            "subf" => binary(FSub),
            "mulf" => binary(FMul),
            "divf" => binary(FDiv),
            "remf" => binary(FRem),
            "negf" => self.negate(operands[0]),
            "absf" => self.apply("fabs", operands),
            "maximumf" | "minimumf" | "maxnumf" | "minnumf" => self.apply(name.strip_suffix('f')?, operands),
            "fma" | "sqrt" | "floor" | "ceil" | "trunc" | "round" | "roundeven" | "copysign" => {
                self.apply(name, operands)
            }
            _ => return None,
        })
    }

    fn compute_ints(&self, name: &str, operands: &[V<'c>]) -> Option<V<'c>> {
        let binary = |opcode| self.binary(opcode, operands[0], operands[1]);
        Some(match name {
            "addi" => binary(Add),
            "subi" => binary(Sub),
            "muli" => binary(Mul),
            "divsi" => binary(SDiv),
            "divui" => binary(UDiv),
            "remsi" => self.signed_remainder(operands[0], operands[1]),
            "remui" => binary(URem),
            "andi" => binary(And),
            "ori" => binary(Or),
            "xori" => binary(Xor),
            "shli" => binary(Shl),
            "shrsi" => binary(AShr),
            "shrui" => binary(LShr),
            "maxsi" => self.apply("smax", operands),
            "minsi" => self.apply("smin", operands),
            "maxui" => self.apply("umax", operands),
            "minui" => self.apply("umin", operands),
            "ctpop" => self.apply(name, operands),
            "ctlz" | "cttz" => self.apply(name, &[operands[0], self.bool(false)]),
            "absi" => self.apply("abs", &[operands[0], self.bool(false)]),
            "ceildivui" => {
                let inexact = self.compare_with(IntPredicate::NE, binary(URem), 0);
                self.binary(Add, binary(UDiv), self.resize(inexact, int_width(operands[0].get_type()), false))
            }
            "ceildivsi" | "floordivsi" => self.rounded_quotient(operands[0], operands[1], name == "ceildivsi"),
            _ => return None,
        })
    }

    /// The least integer modulo -1 is 0, though x86 traps on it.
    fn signed_remainder(&self, a: V<'c>, b: V<'c>) -> V<'c> {
        let divisor = self.select(self.compare_with(IntPredicate::EQ, b, -1), self.int(b.get_type(), 1), b);
        self.binary(SRem, a, divisor)
    }

    fn rounded_quotient(&self, a: V<'c>, b: V<'c>, up: bool) -> V<'c> {
        let inexact = self.compare_with(IntPredicate::NE, self.binary(SRem, a, b), 0);
        let side = if up { IntPredicate::SGE } else { IntPredicate::SLT };
        let needs_step = self.binary(And, inexact, self.compare_with(side, self.binary(Xor, a, b), 0));
        let step = self.resize(needs_step, int_width(a.get_type()), false);
        self.binary(if up { Add } else { Sub }, self.binary(SDiv, a, b), step)
    }
}

/// MLIR and LLVM give the flags the same bits. `ninf` is left out: it gains nothing, and would poison the usual
/// start of a maximum.
pub(crate) fn fast_math(op: Op<'_>) -> FastMathFlags {
    FastMathFlags::from_bits_truncate(op.attr("fastmath").and_then(Attr::enum_value).unwrap_or(0) as u32)
        - FastMathFlags::NoInfs
}

/// The arith op that does the same as an op of the index dialect.
fn arith_name(name: &str) -> Option<&'static str> {
    #[rustfmt::skip]
    const NAMES: [(&str, &str); 23] = [
        ("add", "addi"), ("sub", "subi"), ("mul", "muli"), ("and", "andi"), ("or", "ori"), ("xor", "xori"),
        ("divs", "divsi"), ("divu", "divui"), ("rems", "remsi"), ("remu", "remui"), ("cmp", "cmpi"),
        ("ceildivs", "ceildivsi"), ("ceildivu", "ceildivui"), ("floordivs", "floordivsi"),
        ("maxs", "maxsi"), ("maxu", "maxui"), ("mins", "minsi"), ("minu", "minui"),
        ("shl", "shli"), ("shrs", "shrsi"), ("shru", "shrui"), ("casts", "index_cast"), ("castu", "index_castui"),
    ];
    NAMES.iter().find(|(index, _)| *index == name).map(|(_, arith)| *arith)
}

/// In the order of MLIR's enums.
const INT_PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [EQ, NE, SLT, SLE, SGT, SGE, ULT, ULE, UGT, UGE]
};

const FLOAT_PREDICATES: [FloatPredicate; 16] = {
    use FloatPredicate::*;
    [PredicateFalse, OEQ, OGT, OGE, OLT, OLE, ONE, ORD, UEQ, UGT, UGE, ULT, ULE, UNE, UNO, PredicateTrue]
};

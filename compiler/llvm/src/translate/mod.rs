//! From func, scf, cf, memref, vector and arithmetic ops to LLVM IR.

mod arith;
mod code;
mod control;
mod float;
mod function;
mod global;
mod host;
mod interface;
mod loops;
mod memref;
mod ptx;
mod types;
mod vector;
mod vector_fold;
mod vector_memory;

use inkwell::context::Context;
use inkwell::values::InstructionOpcode;
use rilm_ir::{BlockId, Error, Op, Result, Type, Value, ValueId, Values};
use rilm_passes::rewrite;
use rustc_hash::FxHashMap;

use crate::plan::Plan;
use code::{Code, Join, V};
pub(crate) use function::STACK_LIMIT;
pub(crate) use global::deferred_splat;
pub(crate) use host::library_function;
pub(crate) use interface::{GUARD, entry_symbol};
pub(crate) use memref::LARGEST_ALLOCA;
pub(crate) use ptx::translate_for_cuda;
pub(crate) use types::{element_bytes, value_bytes};

/// What the generated code may rely on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flavor {
    /// libc and libm.
    Library,
    /// rilm itself, which prints, judges checks and reports failures.
    Jit,
}

struct Translator<'m, 'c> {
    code: Code<'c>,
    plan: &'m Plan<'m>,
    unit: usize,
    values: FxHashMap<ValueId, Vec<V<'c>>>,
    blocks: FxHashMap<BlockId, Join<'c>>,
    /// Functions that are declared, and that this unit has yet to define.
    pending: Vec<Op<'m>>,
}

/// Translates one unit of the plan.
pub(crate) fn translate<'c>(context: &'c Context, plan: &Plan<'_>, unit: usize) -> Result<inkwell::module::Module<'c>> {
    let (values, blocks) = Default::default();
    let mut translator = Translator { code: Code::new(context), plan, unit, values, blocks, pending: Vec::new() };
    translator.define_unit()?;
    Ok(translator.code.module)
}

fn unsupported(op: Op<'_>) -> Error {
    rewrite::unsupported(op, "for target cpu")
}

impl<'m, 'c> Translator<'m, 'c> {
    fn parts(&self, value: Value<'_>) -> &[V<'c>] {
        &self.values[&value.id()]
    }

    /// A value that has one part.
    fn get(&self, value: Value<'_>) -> V<'c> {
        self.parts(value)[0]
    }

    /// The operand that ODS calls `name`.
    fn operand(&self, op: Op<'_>, name: &str) -> V<'c> {
        self.get(op.value(name))
    }

    fn all_parts(&self, values: Values<'_>) -> Vec<V<'c>> {
        values.iter().flat_map(|value| self.parts(value)).copied().collect()
    }

    fn bind(&mut self, values: Values<'_>, parts: &[V<'c>]) {
        let types: Vec<_> = values.types().collect();
        let each = types::split_parts(&types, parts).into_iter().map(<[_]>::to_vec);
        self.values.extend(values.ids().iter().copied().zip(each));
    }

    fn check_types(&self, op: Op<'_>, types: impl IntoIterator<Item = Type>) -> Result {
        let refuse =
            |ty: Type, why: &str| Err(rewrite::unsupported(op, format!("with type '{ty}' for target cpu{why}")));
        for ty in types {
            if !types::is_supported(ty) {
                return refuse(ty, "");
            }
            if ty.element() == Type::f16() && !self.plan.target.converts_f16() {
                return refuse(ty, ": this processor cannot convert f16");
            }
        }
        Ok(())
    }

    /// Translates an op that is not a terminator.
    fn op(&mut self, op: Op<'m>) -> Result {
        self.check_types(op, op.results().types())?;
        let results = match op.name().split_once('.').map_or("", |(dialect, _)| dialect) {
            "scf" => self.structured_control(op)?,
            "gpu" if op.ancestors().any(|op| op.is("gpu.func")) => self.gpu(op)?,
            "func" => self.call(op)?,
            "memref" => self.memref(op)?,
            "check" => self.host_call(op)?,
            "vector" => self.vector(op, None)?,
            "cf" if op.is("cf.assert") => self.assertion(op),
            _ => self.scalar(op).ok_or_else(|| unsupported(op))?,
        };
        self.bind(op.results(), &results);
        Ok(())
    }

    fn scalar(&self, op: Op<'_>) -> Option<Vec<V<'c>>> {
        let (code, operands) = (&self.code, self.all_parts(op.operands()));
        let result_types = || code.part_types(op.results().types());
        match op.name() {
            "arith.constant" | "index.constant" | "index.bool.constant" | "complex.constant" => {
                code.constant(op.result(0).ty(), op.attr("value")?)
            }
            "index.sizeof" => Some(vec![code.index(64)]),
            "ub.poison" => Some(result_types().into_iter().map(|ty| ty.const_zero()).collect()),
            "complex.re" => Some(vec![operands[0]]),
            "complex.im" => Some(vec![operands[1]]),
            "complex.create" | "util.optimization_barrier" | "builtin.unrealized_conversion_cast" => {
                operands.iter().map(V::get_type).eq(result_types()).then_some(operands)
            }
            "complex.bitcast" => {
                let (whole, parts) = (code.vector(&operands), result_types());
                let recast = code.cast(InstructionOpcode::BitCast, whole, code::vector_of(parts[0], parts.len()));
                Some((0..parts.len() as i64).map(|part| code.lane(recast, code.index(part))).collect())
            }
            "arith.bitcast" if op.result(0).ty().is_memref() => Some(operands),
            name if ["arith.", "index.", "math."].iter().any(|dialect| name.starts_with(dialect)) => {
                code.arithmetic(op, &operands)
            }
            _ => None,
        }
    }
}

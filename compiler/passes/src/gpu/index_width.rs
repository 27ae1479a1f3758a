//! Whether 32 bits hold the indices that the user's code computes. Wider ones are slow, and not every device has them.

use rilm_ir::{Module, Op, OpId, Type, Value, ValueId};
use rustc_hash::FxHashMap;

/// What a size or a position that is unknown is taken to stay below, so that a few may be added.
const UNKNOWN: f64 = (1 << 28) as f64;
const NARROW: f64 = (1_u64 << 31) as f64;

/// `known` bounds the magnitude of values that the ops use.
pub(super) fn needs_wide_index(module: &Module, ops: &[OpId], mut known: FxHashMap<ValueId, f64>) -> bool {
    let mut is_wide = false;
    for &op in ops {
        module.op(op).walk(&mut |op| {
            let bound = |value: Value<'_>| match value.constant_int() {
                Some(constant) => (constant as f64).abs() + f64::from(u8::from(constant > 0)),
                None => known.get(&value.id()).copied().unwrap_or(UNKNOWN),
            };
            let bounds: Vec<_> = op.operands().iter().filter(|value| value.ty().is_index()).map(bound).collect();
            let largest = bounds.iter().copied().fold(0.0, f64::max);
            let is_stored = op.operands().types().any(|ty| ty.is_memref() && ty.element().is_index());
            is_wide |= is_stored || op.results().types().any(is_long) || (largest > NARROW && !wraps_harmlessly(op));
            let result = match op.name().split_once('.').map_or("", |(_, name)| name) {
                "addi" | "subi" | "add" | "sub" | "ori" | "xori" | "or" | "xor" => bounds.iter().sum(),
                "muli" | "mul" => bounds.iter().product(),
                "shli" | "shl" | "shrui" | "shru" => f64::INFINITY,
                "index_cast" | "casts" => 2_f64.powi(op.operand(0).ty().width().unwrap_or(64) as i32 - 1),
                "index_castui" | "castu" => 2_f64.powi(op.operand(0).ty().width().unwrap_or(64) as i32),
                // A loop may grow what it carries without bound.
                "for" | "while" => f64::INFINITY,
                "if" | "index" | "dim" => UNKNOWN,
                _ => largest,
            };
            for value in op.results().iter().filter(|value| value.ty().is_index()) {
                is_wide |= result.is_infinite() && op.regions().len() > 0;
                known.entry(value.id()).or_insert(result);
            }
        });
    }
    is_wide
}

pub(super) fn is_long(ty: Type) -> bool {
    ty.is_int() && ty.width() > Some(32)
}

/// Whether the low bits of the op's results depend only on the low bits of its operands.
fn wraps_harmlessly(op: Op<'_>) -> bool {
    let names = ["arith.addi", "arith.subi", "arith.muli", "arith.index_cast", "memref.load", "memref.store"];
    names.contains(&op.name())
}

/// The width of `index` in a function of scalars. Callers always see 64 bits.
pub fn index_bits(function: Op<'_>) -> u32 {
    let mut crosses = function.region(0).args().types().any(|ty| ty.element().is_index());
    function.walk(&mut |op| {
        let mut types = op.operands().types().chain(op.results().types());
        crosses |= types.any(|ty| ty.element().is_index() && (ty.is_vector() || op.def().dialect() == "func"));
    });
    let is_wide = || needs_wide_index(function.module(), &[function.id()], FxHashMap::default());
    if function.body().is_none() || crosses || is_wide() { 64 } else { 32 }
}

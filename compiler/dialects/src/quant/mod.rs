//! The `quant` dialect.

mod casts;
mod syntax;
mod types;

use rilm_ir::Type;
use rilm_ir::check::Function;
use rilm_syntax::Hooks;

pub use self::types::Quantized;

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.ops(&["qcast", "dcast"], |op| op.verify(casts::float_cast));
    hooks.op("scast").verify(casts::storage_cast);
    hooks.ty("any").syntax(syntax::parse_any, syntax::print_stored);
    hooks.ty("uniform").syntax(syntax::parse_uniform, syntax::print_stored);
    hooks.ty("calibrated").syntax(syntax::parse_calibrated, syntax::print_calibrated);
    hooks.unknown_type = Some(|name| format!("unknown quantized type {name}"));
    hooks.checks.functions.extend([
        ("QuantizedType", Function::TypeTest(|ty| Quantized::of(ty).is_some())),
        ("UniformQuantizedType", Function::TypeTest(|ty| Quantized::of(ty).is_some_and(Quantized::is_per_tensor))),
        ("getStorageTypeIntegralWidth", Function::NumberOf(storage_width)),
        ("getStorageType", Function::TypeOf(|ty| Quantized::of(ty)?.storage())),
        ("getExpressedType", Function::TypeOf(|ty| Quantized::of(ty)?.expressed())),
    ]);
}

fn storage_width(ty: Type) -> Option<i64> {
    Some(Quantized::of(ty)?.storage()?.width()?.into())
}

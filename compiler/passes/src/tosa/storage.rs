//! Quantized types. A tosa op takes its scales and zero points as operands, so only the stored integers count.

use rilm_dialects::quant::Quantized;
use rilm_ir::{Attr, Module, Op, Type};

use crate::rewrite::find_ops;

fn stored(ty: Type) -> Type {
    if let Some((inputs, results)) = ty.signature() {
        let convert = |types: &[Type]| types.iter().map(|&ty| stored(ty)).collect::<Vec<_>>();
        return Type::function(convert(inputs), convert(results));
    }
    Quantized::of(ty.element()).and_then(Quantized::signed_storage).map_or(ty, |storage| ty.with_element(storage))
}

/// Replaces each quantized type by its integer type, unless an op of `quant` needs the scales.
pub(super) fn use_storage_types(module: &mut Module) {
    let is_quantized = |op: Op<'_>| {
        let mut types = op.operands().types().chain(op.results().types());
        op.def().dialect() == "tosa" && types.any(|ty| Quantized::of(ty.element()).is_some())
    };
    if find_ops(module, is_quantized).is_empty() || !find_ops(module, |op| op.def().dialect() == "quant").is_empty() {
        return;
    }
    for op in module.root().descendants() {
        let view = module.op(op);
        let arguments = view.regions().flat_map(|region| region.blocks()).flat_map(|block| block.args().ids());
        let values: Vec<_> = arguments.chain(view.results().ids()).copied().collect();
        if let Some(signature) = view.attr("function_type").and_then(Attr::as_type) {
            module.set_attr(op, "function_type", Attr::of_type(stored(signature)));
        }
        values.into_iter().for_each(|value| module.set_type(value, stored(module.ty(value))));
    }
}

//! The pass that makes a function of each kernel, so that equal kernels compile once and others in parallel.

use indexmap::IndexSet;
use rilm_ir::{Attr, Builder, Flag, Module, Op, OpId, Result, Type, ValueId};
use rustc_hash::FxHashMap;

use super::KERNEL;
use crate::nest::region::{Token, capture, describe, substitute, unused_name};
use crate::rewrite::find_ops;

pub fn outline_kernels(module: &mut Module) -> Result {
    let mut functions: FxHashMap<(Option<OpId>, Vec<Token>), String> = FxHashMap::default();
    for op in find_ops(module, |op| op.is("scf.execute_region") && op.attr(KERNEL).is_some()) {
        let captured = capture(module, op);
        let mut tokens = Vec::new();
        describe(module.op(op).region(0), &mut IndexSet::new(), &mut tokens);
        let (count, table) = (functions.len(), module.op(op).symbol_table().map(Op::id));
        let name = functions.entry((table, tokens)).or_insert_with(|| define(module, op, &captured, count));
        Builder::before(module, op).op("func.call").attr("callee", Attr::symbol_ref(name)).operands(&captured).insert();
        module.erase(op);
    }
    Ok(())
}

/// Moves the kernel's body to a new function, and returns its name.
fn define(module: &mut Module, op: OpId, captured: &[ValueId], number: usize) -> String {
    let (kernel, types) = (module.op(op), captured.iter().map(|&value| module.ty(value)).collect::<Vec<_>>());
    let owner =
        kernel.ancestors().find(|op| op.parent().is_some_and(|parent| parent.has(Flag::SymbolTable))).unwrap_or(kernel);
    let name = unused_name(owner, &format!("kernel_{number}"));
    let (owner, region, body) = (owner.id(), kernel.region(0).id(), kernel.body().expect("a kernel has a body"));
    let (body, terminator) = (body.id(), body.last().expect("a block has a terminator").id());
    let parameters = captured.iter().zip(&types).map(|(&value, &ty)| (value, module.add_argument(body, ty))).collect();
    substitute(module, op, &parameters);
    Builder::before(module, terminator).op("func.return").insert();
    module.erase(terminator);
    let region = module.take_region(region);
    Builder::new(module, rilm_ir::InsertPoint::Before(owner), op)
        .op("func.func")
        .attr("sym_name", Attr::string(&name))
        .attr("sym_visibility", Attr::string("private"))
        .attr("function_type", Attr::of_type(Type::function(types, [])))
        .attr(KERNEL, Attr::unit())
        .region(region)
        .insert();
    name
}

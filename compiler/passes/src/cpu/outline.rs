//! The pass that makes a function of each kernel, so that equal kernels compile once and others in parallel.

use indexmap::IndexSet;
use rilm_ir::{Attr, Builder, Flag, Module, NamedAttr, Op, OpId, Region, Result, Type, ValueId, ValueMap};
use rustc_hash::FxHashMap;

use super::{KERNEL, unused_name};
use crate::rewrite::find_ops;

/// A piece of a kernel, with its values numbered in the order in which they appear.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Op(&'static str, Vec<NamedAttr>),
    Value(usize, Type),
    Region,
    End,
}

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

/// Copies the constants that the kernel uses into it, and returns the other values that it takes from outside.
fn capture(module: &mut Module, op: OpId) -> Vec<ValueId> {
    let (region, mut used) = (module.op(op).region(0), IndexSet::new());
    module.op(op).walk(&mut |inner| {
        used.extend(inner.operands().iter().filter(|&value| !region.defines(value)).map(|value| value.id()))
    });
    let first = region.ops().next().expect("a block has a terminator").id();
    let mut copies = ValueMap::default();
    for &value in &used {
        if let Some(constant) = module.value(value).defining_op().filter(|op| op.has(Flag::ConstantLike)).map(Op::id) {
            Builder::before(module, first).clone_op(constant, &mut copies);
        }
    }
    substitute(module, op, &copies);
    used.into_iter().filter(|value| !copies.contains_key(value)).collect()
}

fn substitute(module: &mut Module, op: OpId, map: &ValueMap) {
    for inner in module.op(op).descendants() {
        for position in 0..module.op(inner).operands().len() {
            if let Some(&new) = map.get(&module.op(inner).operand(position).id()) {
                module.set_operand(inner, position, new);
            }
        }
    }
}

fn describe(region: Region<'_>, numbers: &mut IndexSet<ValueId>, tokens: &mut Vec<Token>) {
    let mut name = |value: rilm_ir::Value<'_>| Token::Value(numbers.insert_full(value.id()).0, value.ty());
    tokens.push(Token::Region);
    tokens.extend(region.args().iter().map(&mut name));
    for op in region.ops() {
        tokens.push(Token::Op(op.name(), op.attrs().to_vec()));
        let values = op.operands().iter().chain(op.results().iter());
        tokens.extend(values.map(|value| Token::Value(numbers.insert_full(value.id()).0, value.ty())));
        op.regions().for_each(|region| describe(region, numbers, tokens));
    }
    tokens.push(Token::End);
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

//! What it takes to make a function of a kernel's region, and to tell that two kernels are equal.

use indexmap::IndexSet;
use rilm_ir::{Builder, Flag, Module, NamedAttr, Op, OpId, Region, Type, ValueId, ValueMap};

/// A piece of a kernel, with its values numbered in the order in which they appear.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Token {
    Op(&'static str, Vec<NamedAttr>),
    Value(usize, Type),
    Block,
    Successor(usize),
    End,
}

/// Copies the constants that the kernel uses into it, and returns the other values that it takes from outside.
pub(crate) fn capture(module: &mut Module, op: OpId) -> Vec<ValueId> {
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

pub(crate) fn substitute(module: &mut Module, op: OpId, map: &ValueMap) {
    for inner in module.op(op).descendants() {
        for position in 0..module.op(inner).operands().len() {
            if let Some(&new) = map.get(&module.op(inner).operand(position).id()) {
                module.set_operand(inner, position, new);
            }
        }
    }
}

pub(crate) fn describe(region: Region<'_>, numbers: &mut IndexSet<ValueId>, tokens: &mut Vec<Token>) {
    let mut name = |value: rilm_ir::Value<'_>| Token::Value(numbers.insert_full(value.id()).0, value.ty());
    for block in region.blocks() {
        tokens.push(Token::Block);
        tokens.extend(block.args().iter().map(&mut name));
    }
    for op in region.ops() {
        tokens.push(Token::Op(op.name(), op.attrs().to_vec()));
        let values = op.operands().iter().chain(op.results().iter());
        tokens.extend(values.map(|value| Token::Value(numbers.insert_full(value.id()).0, value.ty())));
        let positions = op.successors().filter_map(|target| region.blocks().position(|block| block == target));
        tokens.extend(positions.map(Token::Successor));
        op.regions().for_each(|region| describe(region, numbers, tokens));
    }
    tokens.push(Token::End);
}

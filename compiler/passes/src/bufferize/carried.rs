//! Dropping what a loop or a branch returns just as it got it: a tensor that it only reads, or a memref that it updates
//! in place.

use rilm_ir::{Block, Builder, Module, Op, OpId, Value, ValueId};

use crate::rewrite::{find_ops, operands, results};

/// A loop's bounds come before its initial values.
const BOUNDS: usize = 3;

pub(super) fn drop_unchanged(module: &mut Module) {
    let returns_arrays =
        |op: Op<'_>| matches!(op.name(), "scf.for" | "scf.if") && op.results().types().any(|ty| ty.is_shaped());
    for op in find_ops(module, returns_arrays).into_iter().rev() {
        let known: Vec<_> = module.op(op).results().iter().map(|result| unchanged(module.op(op), result)).collect();
        if known.iter().any(Option::is_some) {
            drop_results(module, op, &known);
        }
    }
}

fn unchanged<'m>(op: Op<'m>, result: Value<'m>) -> Option<ValueId> {
    let position = result.index();
    let yielded =
        |region| Some(op.region(region).entry()?.last()?.operand(position)).filter(|value| value.ty().is_shaped());
    match op.name() {
        "scf.for" => (yielded(0)? == op.body()?.arg(1 + position)).then(|| op.operand(BOUNDS + position).id()),
        _ => (yielded(0)? == yielded(1)?).then_some(yielded(0)?.id()),
    }
}

fn drop_results(module: &mut Module, op: OpId, known: &[Option<ValueId>]) {
    let keep = |values: &[ValueId]| -> Vec<_> {
        values.iter().zip(known).filter(|(_, known)| known.is_none()).map(|(&value, _)| value).collect()
    };
    let view = module.op(op);
    let (name, attrs, mut inputs) = (view.name(), view.attrs().to_vec(), operands(module, op));
    let regions: Vec<_> = view.regions().map(|region| region.id()).collect();
    let blocks: Vec<_> = view.regions().filter_map(|region| region.entry().map(Block::id)).collect();
    for &block in &blocks {
        let terminator = module.block(block).last().expect("a terminator").id();
        module.set_operands(terminator, &keep(&operands(module, terminator)));
    }
    if name == "scf.for" {
        inputs = [&inputs[..BOUNDS], &keep(&inputs[BOUNDS..])].concat();
        for (position, init) in known.iter().enumerate().rev().filter_map(|(position, it)| Some((position, (*it)?))) {
            module.replace_all_uses(module.block(blocks[0]).arg(1 + position).id(), init);
            module.remove_argument(blocks[0], 1 + position);
        }
    }
    let types: Vec<_> = keep(&results(module, op)).into_iter().map(|result| module.ty(result)).collect();
    let regions: Vec<_> = regions.into_iter().map(|region| module.take_region(region)).collect();
    let b = &mut Builder::before(module, op);
    let new = b.op(name).operands(&inputs).attrs(attrs).results(&types);
    let new = regions.into_iter().fold(new, |new, region| new.region(region)).insert();
    let mut kept = results(module, new).into_iter();
    module.replace_op(op, &Vec::from_iter(known.iter().filter_map(|known| known.or_else(|| kept.next()))));
}

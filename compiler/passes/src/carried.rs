//! Dropping results of an `scf.for` or an `scf.if`.

use rilm_ir::{Block, Builder, OpId, Region, ValueId};

use crate::rewrite::{operands, results};

/// A loop's bounds come before its initial values.
pub(crate) const BOUNDS: usize = 3;

/// Moves the op's regions to a copy that yields only the results that are not `known`. A loop's body gets the known
/// value too. Returns what replaces each of the op's results.
pub(crate) fn without_results(b: &mut Builder<'_>, op: OpId, known: &[Option<ValueId>]) -> Vec<ValueId> {
    let keep = |values: &[ValueId]| -> Vec<_> {
        values.iter().zip(known).filter(|(_, known)| known.is_none()).map(|(&value, _)| value).collect()
    };
    let view = b.module.op(op);
    let (name, attrs, mut inputs) = (view.name(), view.attrs().to_vec(), operands(b.module, op));
    let regions: Vec<_> = view.regions().map(Region::id).collect();
    let blocks: Vec<_> = view.regions().filter_map(|region| region.entry().map(Block::id)).collect();
    for &block in &blocks {
        let terminator = b.module.block(block).last().expect("a terminator").id();
        b.module.set_operands(terminator, &keep(&operands(b.module, terminator)));
    }
    if name == "scf.for" {
        inputs = [&inputs[..BOUNDS], &keep(&inputs[BOUNDS..])].concat();
        for (position, init) in known.iter().enumerate().rev().filter_map(|(position, it)| Some((position, (*it)?))) {
            b.module.replace_all_uses(b.module.block(blocks[0]).arg(1 + position).id(), init);
            b.module.remove_argument(blocks[0], 1 + position);
        }
    }
    let types: Vec<_> = keep(&results(b.module, op)).into_iter().map(|result| b.ty(result)).collect();
    let regions: Vec<_> = regions.into_iter().map(|region| b.module.take_region(region)).collect();
    let new = b.op(name).operands(&inputs).attrs(attrs).results(&types);
    let new = regions.into_iter().fold(new, |new, region| new.region(region)).insert();
    let mut kept = results(b.module, new).into_iter();
    known.iter().filter_map(|known| known.or_else(|| kept.next())).collect()
}

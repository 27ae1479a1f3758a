//! `scf.forall` on tensors, as a nest of `scf.for`.

use rilm_ir::{Builder, Module, Op, OpId, Result, ValueId, ValueMap};

use crate::build;
use crate::rewrite::{find_ops, loop_ranges, operands};

/// Each iteration inserts its parts into the tensors that the one before it left.
pub(crate) fn forall_to_for(module: &mut Module) -> Result {
    // Inner loops come first, since a body is copied.
    for op in find_ops(module, |op| op.is("scf.forall") && !op.results().is_empty()).into_iter().rev() {
        let values = lower(&mut Builder::before(module, op), op);
        module.replace_op(op, &values);
    }
    Ok(())
}

fn lower(b: &mut Builder<'_>, op: OpId) -> Vec<ValueId> {
    let view = b.module.op(op);
    let ranges = loop_ranges(view);
    let (body, inits) = (view.body().expect("one block"), view.values("outputs").ids().to_vec());
    let inserts: Vec<_> = body.last().into_iter().flat_map(Op::children).map(Op::id).collect();
    let (body, shared) = (body.id(), body.args().ids()[ranges.len()..].to_vec());
    build::loop_nest(b, &ranges, &inits, |b, indices, carried| {
        let (mut map, mut updated) = (ValueMap::default(), carried.to_vec());
        b.inline_block(body, &[indices, carried].concat(), &mut map);
        for &insert in &inserts {
            let (old, attrs) = (operands(b.module, insert), b.module.op(insert).attrs().to_vec());
            let output = shared.iter().position(|&argument| argument == old[1]).expect("it writes a shared output");
            let mut new: Vec<_> = old.iter().map(|value| *map.get(value).unwrap_or(value)).collect();
            new[1] = updated[output];
            let ty = b.ty(new[1]);
            updated[output] = b.op("tensor.insert_slice").operands(&new).attrs(attrs).value(ty);
        }
        updated
    })
}

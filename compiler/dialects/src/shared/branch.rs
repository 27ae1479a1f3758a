//! `BranchOpInterface` and `WeightedBranchOpInterface`.

use std::ops::Range;

use rilm_ir::spec::Arity;
use rilm_ir::{Code, Focus, Op, Verdict};

/// The positions of the operands that go to a successor. By convention, the operand groups whose names end in
/// `Operands` belong to the successors in turn.
pub fn successor_operands(op: Op<'_>, successor: usize) -> Option<Range<usize>> {
    let spec = op.def().spec;
    let mut groups = spec.operands.iter().enumerate().filter(|(_, group)| group.name.ends_with("Operands"));
    let declared = spec.successors.len();
    let position = successor.min(declared.checked_sub(1)?);
    let (index, group) = (groups.clone().count() == declared).then(|| groups.nth(position))??;
    let range = op.operand_range(index);
    let Arity::VariadicOfVariadic(sizes) = group.arity else { return Some(range) };
    let sizes = op.attr(sizes)?.as_dense_array()?;
    let size = *sizes.get(successor - position)? as usize;
    let start = range.start + sizes[..successor - position].iter().sum::<i64>() as usize;
    Some(start..start + size)
}

pub fn verify(op: Op<'_>) -> Verdict {
    for (index, block) in op.successors().enumerate() {
        let Some(range) = successor_operands(op, index) else { continue };
        let (passed, wanted) = (op.operands().slice(range.clone()), block.args());
        if passed.len() != wanted.len() {
            let (passed, wanted) = (passed.len(), wanted.len());
            let message = format!("branch has {passed} operands for successor #{index}, but target block has {wanted}");
            return Err(op.plain_error(message).with_code(Code::TypeMismatch));
        }
        if let Some((argument, found, expected)) = super::first_mismatch(passed.types(), wanted.types()) {
            return Err(op
                .plain_error(format!("type mismatch for bb argument #{argument} of successor #{index}"))
                .with_code(Code::TypeMismatch)
                .with_focus(Focus::Operand(range.start + argument))
                .with_help(format!("the block takes '{expected}', and this is '{found}'")));
        }
    }
    Ok(())
}

pub fn verify_weights(op: Op<'_>) -> Verdict {
    let (weights, successors) = (op.ints_attr("branch_weights"), op.successors().len());
    let message = match weights.len() {
        0 => return Ok(()),
        count if count != successors => {
            format!("expects number of branch weights to match number of successors: {count} vs {successors}")
        }
        _ if weights.iter().all(|&weight| weight == 0) => "branch weights cannot all be zero".to_owned(),
        _ => return Ok(()),
    };
    Err(op.plain_error(message).with_focus(Focus::Attr("branch_weights")))
}

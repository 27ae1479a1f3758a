//! `BranchOpInterface` and `WeightedBranchOpInterface`.

use std::ops::Range;

use itertools::Either;
use rilm_ir::spec::Arity;
use rilm_ir::{Code, Focus, Op, Verdict};

use super::query::numbers;

/// The positions of the operands that go to each successor. By convention, the operand groups whose names end in
/// `Operands` belong to the successors in turn; there are none if the op has other names.
fn passed_operands(op: Op<'_>) -> impl Iterator<Item = Range<usize>> {
    let spec = op.def().spec;
    let groups = spec.operands.iter().enumerate().filter(|(_, group)| group.name.ends_with("Operands"));
    let is_conventional = groups.clone().count() == spec.successors.len();
    groups.filter(move |_| is_conventional).flat_map(move |(index, group)| {
        let range = op.operand_range(index);
        let Arity::VariadicOfVariadic(sizes) = group.arity else { return Either::Left(std::iter::once(range)) };
        let next = |end: &mut usize, &size: &i64| Some(std::mem::replace(end, end.saturating_add(size as usize))..*end);
        Either::Right(numbers(op, sizes).iter().scan(range.start, next))
    })
}

/// The positions of the operands that go to a successor.
pub fn successor_operands(op: Op<'_>, successor: usize) -> Option<Range<usize>> {
    passed_operands(op).nth(successor)
}

pub(super) fn verify(op: Op<'_>) -> Verdict {
    for (index, (block, range)) in op.successors().zip(passed_operands(op)).enumerate() {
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

pub(super) fn verify_weights(op: Op<'_>) -> Verdict {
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

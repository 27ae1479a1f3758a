//! `DestinationStyleOpInterface`: ops whose tensor results start out as some of their operands.

use std::ops::Range;

use rilm_ir::{Focus, Op, Verdict, ensure};

/// The positions of the destinations, if an operand group has one of their customary names.
pub fn inits(op: Op<'_>) -> Option<Range<usize>> {
    let is_destination = |name: &str| match name {
        "outputs" | "output" | "inits" | "init" | "dest" | "destination" => true,
        "base" => op.is("vector.transfer_write"),
        _ => false,
    };
    let group = op.def().spec.operands.iter().rposition(|group| is_destination(group.name))?;
    Some(op.operand_range(group))
}

pub(super) fn verify(op: Op<'_>) -> Verdict {
    let Some(inits) = inits(op) else { return Ok(()) };
    let type_at = |index: usize| op.operand(index).ty();
    if let Some(index) = inits.clone().find(|&index| !type_at(index).is_tensor() && !type_at(index).is_memref()) {
        let error = op.error(format!("expected that operand #{index} is a tensor or a memref"));
        return Err(error.with_focus(Focus::Operand(index)));
    }
    let mut tensors = inits.clone().filter(|&index| type_at(index).is_tensor());
    let (results, outputs) = (op.results().types().filter(|ty| ty.is_tensor()).count(), tensors.clone().count());
    ensure!(
        op,
        results == outputs,
        "expected the number of tensor results ({results}) to be equal to the number of output tensors ({outputs})"
    );
    tensors.try_for_each(|index| match (type_at(index), op.results().get(index - inits.start)) {
        (init, Some(result)) if init != result.ty() => {
            let result = result.ty();
            let message = format!(
                "expected type of operand #{index} ('{init}') to match type of corresponding result ('{result}')"
            );
            Err(op.error(message).with_focus(Focus::Operand(index)))
        }
        _ => Ok(()),
    })
}

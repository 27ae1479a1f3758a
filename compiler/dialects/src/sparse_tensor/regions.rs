//! The ops whose regions compute on single elements.

use rilm_ir::{Attr, Flag, Op, Type, Verdict, ensure_plain};
use rilm_syntax::Hooks;

use super::Encoding;
use crate::shared::first_mismatch;
use crate::shared::query::last_op;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("binary").verify(binary);
    hooks.op("unary").verify(unary);
    hooks.op("reduce").verify(|op| formula(op, 0, "reduce", &[op.operand(0).ty(); 2], op.operand(0).ty()));
    hooks.op("select").verify(|op| formula(op, 0, "select", &[op.operand(0).ty()], Type::i1()));
    hooks.op("foreach").verify(foreach);
}

/// A region that is empty, or takes `inputs` and yields `output`.
fn formula(op: Op<'_>, region: usize, name: &str, inputs: &[Type], output: Type) -> Verdict {
    let Some(block) = op.region(region).entry() else { return Ok(()) };
    ensure_plain!(op, block.args().len() == inputs.len(), "{name} region must have exactly {} arguments", inputs.len());
    if let Some((index, ..)) = first_mismatch(block.args().types(), inputs.iter().copied()) {
        return Err(op.plain_error(format!("{name} region argument {} type mismatch", index + 1)));
    }
    let last = block.last().filter(|last| last.is("sparse_tensor.yield"));
    let last = last.ok_or_else(|| op.plain_error(format!("{name} region must end with sparse_tensor.yield")))?;
    ensure_plain!(op, last.operands().types().eq([output]), "{name} region yield type mismatch");
    Ok(())
}

fn binary(op: Op<'_>) -> Verdict {
    let (inputs, output) = ([op.operand(0).ty(), op.operand(1).ty()], op.result(0).ty());
    formula(op, 0, "overlap", &inputs, output)?;
    let sides = [("left", "left_identity", "first"), ("right", "right_identity", "second")];
    for (index, (side, identity, ordinal)) in sides.into_iter().enumerate() {
        formula(op, index + 1, side, &[inputs[index]], output)?;
        ensure_plain!(
            op,
            !op.region(index + 1).is_empty() || op.attr(identity).is_none() || inputs[index] == output,
            "{side}=identity requires {ordinal} argument to have the same type as the output"
        );
    }
    Ok(())
}

fn unary(op: Op<'_>) -> Verdict {
    formula(op, 0, "present", &[op.operand(0).ty()], op.result(0).ty())?;
    formula(op, 1, "absent", &[], op.result(0).ty())?;
    let absent = op.region(1).entry();
    let Some(yielded) = absent.and_then(|block| block.last()?.operands().first()) else { return Ok(()) };
    if let Some(definer) = yielded.defining_op() {
        let is_local = [absent, op.block()].contains(&definer.block()) && !definer.has(Flag::ConstantLike);
        ensure_plain!(op, !is_local, "absent region cannot yield locally computed value");
    } else {
        ensure_plain!(op, yielded.argument_of() != op.block(), "absent region cannot yield linalg argument");
    }
    Ok(())
}

fn foreach(op: Op<'_>) -> Verdict {
    let (tensor, inits, arguments) = (op.operand(0).ty(), op.operands().slice(1..), op.region(0).args());
    if let Some(order) = op.attr("order").and_then(Attr::as_affine_map) {
        let fits = order.dims == Encoding::or_dense(tensor).levels.len();
        ensure_plain!(op, fits, "Level traverse order does not match tensor's level rank");
    }
    ensure_plain!(op, arguments.len() == tensor.rank() + 1 + inits.len(), "Unmatched number of arguments in the block");
    ensure_plain!(op, op.results().len() == inits.len(), "Mismatch in number of init arguments and results");
    ensure_plain!(op, op.results().types().eq(inits.types()), "Mismatch in types of init arguments and results");
    let yields = last_op(op, 0).is_none_or(|last| last.operands().types().eq(inits.types()));
    ensure_plain!(op, yields, "Mismatch in types of yield values and results");
    for (dim, ty) in arguments.types().take(tensor.rank()).enumerate() {
        ensure_plain!(op, ty.is_index(), "Expecting Index type for argument at index {dim}");
    }
    let (element, found) = (tensor.element(), arguments.at(tensor.rank()).ty());
    ensure_plain!(
        op,
        element == found,
        "Unmatched element type between input tensor and block argument, expected:{element}, got: {found}"
    );
    Ok(())
}

//! The `linalg_ext` dialect.

use itertools::Itertools;
use rilm_ir::{Focus, Op, Verdict, ensure};
use rilm_syntax::Hooks;

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("reverse").verify(verify_reverse);
}

fn verify_reverse(op: Op<'_>) -> Verdict {
    ensure!(op, op.values("inputs").len() == 1, "expected exactly one input");
    ensure!(op, op.values("outputs").len() == 1, "expected exactly one output");
    let (input, output) = (op.type_of("inputs"), op.type_of("outputs"));
    if input != output {
        let error = op.error("expected input/output types are identical").with_focus(Focus::Operand(1));
        return Err(error.with_help(format!("the input is '{input}' and the output is '{output}'")));
    }
    ensure!(op, input.has_rank(), "expected the input to have a rank");
    let in_dimensions = |message| Err(op.error(message).with_focus(Focus::Attr("dimensions")));
    let Some(dimensions) = op.attr("dimensions").and_then(|dimensions| dimensions.as_dense()) else { return Ok(()) };
    // More entries than dimensions cannot all be distinct and in range, so the rest need not be read.
    let rank = input.rank();
    let dimensions: Vec<_> = dimensions.ints().take(rank + 1).collect();
    let valid = dimensions.iter().take_while(|dimension| (0..rank as i64).contains(dimension));
    if !valid.clone().all_unique() {
        return in_dimensions("expected dimensions numbers are all unique".to_owned());
    }
    if valid.count() < dimensions.len() {
        return in_dimensions(format!("all the dimensions must be within [0, {rank})"));
    }
    Ok(())
}

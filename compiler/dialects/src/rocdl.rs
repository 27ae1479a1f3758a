//! The `rocdl` dialect.

use rilm_ir::{NamedAttr, Op, Result, Type, Verdict, ensure_plain};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Printer};

pub(crate) fn register(hooks: &mut Hooks) {
    let atomics =
        ["raw.buffer.atomic.fadd", "raw.buffer.atomic.fmax", "raw.buffer.atomic.smax", "raw.buffer.atomic.umin"];
    hooks.ops(&[&atomics[..], &["raw.buffer.load", "raw.buffer.store"]].concat(), |op| {
        op.syntax(parse_access, print_access)
    });
    crate::llvm::register_alias_analysis(hooks);
    hooks.checks.op_attr = Some(verify_attr);
}

/// Any data, a resource, two offsets and flags; then the type of the data.
fn parse_access(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let is_load = state.def.name == "rocdl.raw.buffer.load";
    let (operands, data) = (p.operand_list_of(5 - usize::from(is_load), Delimiter::None)?, p.colon_type()?);
    let types = [data, Type::vector(&[4], Type::i32()), Type::i32(), Type::i32(), Type::i32()];
    state.result_types.extend(is_load.then_some(data));
    p.resolve(state, &operands, &types[usize::from(is_load)..], state.name_span)
}

fn print_access(p: &mut Printer<'_>, op: Op<'_>) {
    p.str(" ");
    p.values(op.operands());
    p.str(" : ");
    p.ty(op.results().first().unwrap_or(op.operand(0)).ty());
}

fn verify_attr(op: Op<'_>, attr: &NamedAttr) -> Verdict {
    ensure_plain!(
        op,
        attr.name != "rocdl.kernel" || op.is("llvm.func"),
        "'\"rocdl.kernel\"' attribute attached to unexpected op"
    );
    Ok(())
}

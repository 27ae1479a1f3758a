//! The `xegpu` dialect.

mod block;
mod layout;
mod matrix;
mod scattered;
mod types;

use rilm_ir::check::Function;
use rilm_ir::{Attr, Op, Type, Verdict, ensure};
use rilm_syntax::Hooks;

use types::Descriptor;

const READING: [&str; 4] = ["cached", "uncached", "streaming", "read_invalidate"];
const WRITING: [&str; 4] = ["cached", "uncached", "write_back", "write_through"];

pub(crate) fn register(hooks: &mut Hooks) {
    block::register(hooks);
    layout::register(hooks);
    matrix::register(hooks);
    scattered::register(hooks);
    types::register(hooks);
    hooks.checks.functions.push(("isSharedMemory", Function::TypeTest(is_shared)));
}

fn is_shared(memref: Type) -> bool {
    crate::gpu::is_shared(memref)
        || matches!(memref.memory_space().and_then(Attr::enum_keyword), Some("slm" | "shared"))
}

fn cache_hints(op: Op<'_>, allowed: [&str; 4]) -> Verdict {
    for (name, hint) in ["l1_hint", "l2_hint", "l3_hint"].into_iter().filter_map(|name| Some((name, op.attr(name)?))) {
        ensure!(op, hint.enum_keyword().is_none_or(|keyword| allowed.contains(&keyword)), "invalid {name}: {hint}");
    }
    Ok(())
}

/// The op makes a descriptor of the memory that its first operand is in.
fn same_memory(op: Op<'_>, descriptor: &Descriptor) -> Verdict {
    let space = op.operand(0).ty().memory_space();
    let number = space
        .and_then(|space| space.as_int().or_else(|| space.instance_of("xegpu.memory_space")?.params.first()?.as_int()));
    let (source, described) = (number.unwrap_or(0), descriptor.memory_space);
    ensure!(op, source == described, "Memory space mismatch. Source: {source}, TensorDesc: {described}");
    Ok(())
}

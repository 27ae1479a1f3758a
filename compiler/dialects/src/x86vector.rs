//! The `x86vector` dialect.

use rilm_ir::{Attr, Op, Verdict, ensure_plain};
use rilm_syntax::Hooks;

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("avx512.mask.compress").verify(verify_compress);
}

fn verify_compress(op: Op<'_>) -> Verdict {
    let (source, constant) = (op.values("src").types().next(), op.attr("constant_src").and_then(Attr::ty));
    ensure_plain!(op, source.is_none() || constant.is_none(), "cannot use both src and constant_src");
    for (name, ty) in [("src", source), ("constant_src", constant)] {
        ensure_plain!(
            op,
            ty.is_none_or(|ty| ty == op.type_of("dst")),
            "failed to verify that {name} and dst have same type"
        );
    }
    Ok(())
}

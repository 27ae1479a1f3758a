//! The `nvgpu` dialect.

mod copy;
mod mma;

use rilm_ir::{Attr, Op, Type, Verdict, ensure};
use rilm_syntax::Hooks;

pub(crate) use mma::is_warpgroup_width;

/// How messages describe shared memory.
const SHARED: &str = "a memory space attribute of IntegerAttr(3) or gpu::AddressSpaceAttr(Workgroup)";

pub(crate) fn register(hooks: &mut Hooks) {
    copy::register(hooks);
    mma::register(hooks);
    hooks.op("rcp").verify(reciprocal);
}

/// The memref or vector that a descriptor or an accumulator stands for.
fn described(ty: Type) -> Type {
    ty.instance().and_then(|it| it.params.first()).and_then(Attr::as_type).unwrap_or(ty)
}

fn element_width(ty: Type) -> i64 {
    ty.element().scalar_width().unwrap_or(1).max(1).into()
}

fn reciprocal(op: Op<'_>) -> Verdict {
    let rounding = op.enum_attr("rounding").unwrap_or("approx");
    ensure!(
        op,
        rounding == "approx" && op.attr("ftz").is_some(),
        "has a limitation. #nvgpu<rcp_rounding_mode {rounding}> or non-ftz is not supported yet."
    );
    Ok(())
}

//! The `arm_sme` dialect.

use rilm_ir::{Focus, Op, Type, Verdict, ensure};
use rilm_syntax::Hooks;

const TILE_ID: &str = "tile_id";

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.interface("ArmSMETileOpInterface").verify(verify_tile_id);
}

fn verify_tile_id(op: Op<'_>) -> Verdict {
    let id = op.attr(TILE_ID).filter(|id| id.as_int().is_some());
    ensure!(
        op => Focus::Attr(TILE_ID),
        id.is_none_or(|id| id.ty() == Some(Type::i32())),
        "tile ID should be a 32-bit signless integer"
    );
    Ok(())
}

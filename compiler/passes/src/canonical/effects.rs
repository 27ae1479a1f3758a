//! What an op may do to memory.

use rilm_ir::spec::Effects;
use rilm_ir::{Flag, Op, Type, Value};

/// In ascending order of what they prevent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    None,
    Reads,
    Allocates,
    /// It writes or frees, or nothing is known of it.
    Writes,
}

impl Effect {
    pub(crate) fn of(op: Op<'_>) -> Effect {
        Effect::around(op, || op.children().map(Effect::of).max().unwrap_or(Effect::None))
    }

    /// `nested` gives the greatest effect of the op's children.
    pub(crate) fn around(op: Op<'_>, nested: impl FnOnce() -> Effect) -> Effect {
        let has_destination = op.implements("DestinationStyleOpInterface");
        let has_memref = op.operands().types().any(Type::is_memref);
        let (spec, declared) = (op.def().spec, op.has(Flag::DeclaredEffects));
        let values = spec.operands.iter().chain(&spec.results).map(|value| value.effects);
        let own = values.chain([spec.effects]).map(Effect::declared).max().unwrap_or(Effect::None);
        match op.name() {
            _ if op.has(Flag::Pure) => Effect::None,
            "vector.transfer_read" => {
                if has_memref {
                    Effect::Reads
                } else {
                    Effect::None
                }
            }
            _ if has_destination && has_memref => Effect::Writes,
            "bufferization.alloc_tensor" | "bufferization.materialize_in_destination" => Effect::Writes,
            _ if has_destination || op.has(Flag::RecursiveEffects) => own.max(nested()),
            _ if declared => own,
            _ => Effect::Writes,
        }
    }

    fn declared(effects: Effects) -> Effect {
        match effects {
            Effects { writes: true, .. } | Effects { frees: true, .. } => Effect::Writes,
            Effects { allocates: true, .. } => Effect::Allocates,
            Effects { reads: true, .. } => Effect::Reads,
            _ => Effect::None,
        }
    }
}

/// Whether the op can go with no change to what the program does.
pub(super) fn is_dead(op: Op<'_>) -> bool {
    op.results().iter().all(Value::is_unused)
        && !op.has(Flag::Terminator)
        && !op.has(Flag::Symbol)
        && !is_masked(op)
        && Effect::of(op) < Effect::Writes
}

/// The region of a `vector.mask` holds exactly the op that is masked.
pub(super) fn is_masked(op: Op<'_>) -> bool {
    op.parent().is_some_and(|parent| parent.is("vector.mask"))
}

//! Evaluates what ODS declares: counts, constraints and traits.

mod classes;
mod constraints;
mod counts;
mod datum;
mod evaluate;
mod members;
mod shapes;
mod traits;

use rilm_ods::traits::{NativeTrait, TraitSpec};

pub use self::datum::{Datum, Function};
pub use self::evaluate::{Derived, Scope, Truth};
pub use self::shapes::{broadcast_shapes, compatible_shaped_types, compatible_types};
use crate::print::quoted;
use crate::{Code, Error, Op, OpInputs, Type, Verdict};

/// Everything that can be checked before the ops in the regions are.
pub fn invariants(op: Op<'_>) -> Verdict {
    counts::check(op)?;
    let uniform = traits::is_uniform(op);
    for (spec, checks) in op.def().spec.traits.iter().zip(&op.def().hooks.traits) {
        match spec {
            TraitSpec::Native(native) if uniform && traits::holds_if_uniform(*native) => {}
            TraitSpec::Native(native) => traits::native(op, *native)?,
            TraitSpec::HasParent(classes) => traits::has_parent(op, classes)?,
            TraitSpec::Constraints => constraints::check(op)?,
            TraitSpec::RegionConstraints => constraints::regions(op)?,
            TraitSpec::Condition { summary, predicate } => {
                checks.verify.map_or(Ok(()), |check| check(op))?;
                if Scope::of(op).test(predicate, Datum::Op(op), Some(op)) == Some(false) {
                    return Err(violation(op, format_args!("failed to verify that {summary}")));
                }
            }
            TraitSpec::ResultsLikeOperand(_) | TraitSpec::Interface { .. } | TraitSpec::Foreign { .. } => {
                checks.verify.map_or(Ok(()), |check| check(op))?;
            }
        }
    }
    Ok(())
}

/// The traits that look inside regions.
pub fn region_invariants(op: Op<'_>) -> Verdict {
    for (spec, checks) in op.def().spec.traits.iter().zip(&op.def().hooks.traits) {
        checks.verify_regions.map_or(Ok(()), |check| check(op))?;
        match *spec {
            TraitSpec::Native(NativeTrait::SingleBlockImplicitTerminator) => traits::implicit_terminator(op)?,
            TraitSpec::ResultsLikeOperand(group) if !traits::is_uniform(op) => {
                let ty = op.operand_group(group.into()).types().next().unwrap_or_else(Type::wildcard);
                inferred_results(op, Ok(vec![ty; op.results().len()]))?;
            }
            TraitSpec::Interface { name: "InferTypeOpInterface", .. } => {
                if let Some(infer) = op.def().hooks.infer {
                    let operands: Vec<_> = op.operands().types().collect();
                    inferred_results(
                        op,
                        infer(OpInputs {
                            catalog: op.module().catalog(),
                            def: op.def(),
                            operands: &operands,
                            attrs: op.attrs(),
                        }),
                    )?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Compares the op's result types with what its inference gave: types, or a message that may be empty.
pub fn inferred_results(op: Op<'_>, inferred: Result<Vec<Type>, String>) -> Verdict {
    let failure = || op.error("failed to infer returned types");
    let results: Vec<_> = op.results().types().collect();
    let compatible = op.def().hooks.compatible_results.unwrap_or(|a, b| a == b);
    match inferred {
        Ok(types) if compatible(&types, &results) => Ok(()),
        _ if traits::has_wildcard(op) => Ok(()),
        Ok(types) => {
            let (inferred, results) = (quoted(types), quoted(results));
            let message =
                format!("inferred type(s) {inferred} are incompatible with return type(s) of operation {results}");
            Err(violation(op, message).with_echo(failure()))
        }
        Err(message) if message.is_empty() => Err(failure()),
        Err(message) => Err(op.plain_error(message).with_echo(failure())),
    }
}

#[cold]
fn violation(op: Op<'_>, message: impl std::fmt::Display) -> Error {
    op.error(message).with_code(Code::Constraint)
}

//! Evaluates what ODS declares: counts, constraints and traits.

mod classes;
mod constraints;
mod counts;
mod datum;
mod evaluate;
mod members;
mod precedents;
mod shapes;
mod traits;

use rilm_ods::traits::{NativeTrait, TraitSpec};

pub use self::datum::{Datum, Function};
pub use self::evaluate::{Derived, Scope, Truth};
pub(crate) use self::precedents::{Passed, Precedents, Step};
pub use self::shapes::{broadcast_shapes, compatible_shaped_types, compatible_types};
use crate::print::quoted;
use crate::{Code, Error, Op, OpInputs, Type, Verdict};

/// The counts, constraints and traits that can be checked before the ops in the regions are.
pub fn invariants(op: Op<'_>) -> Verdict {
    entry_invariants(op, &mut Passed::default())
}

pub(crate) fn entry_invariants(op: Op<'_>, passed: &mut Passed) -> Verdict {
    passed.once(Step::Counts, || counts::check(op))?;
    let def = op.def();
    passed.each(Step::Traits, def.spec.traits.len(), |index| {
        def.hooks.traits[index].verify.map_or(Ok(()), |check| check(op))?;
        entry_trait(op, &def.spec.traits[index])
    })
}

fn entry_trait(op: Op<'_>, spec: &TraitSpec) -> Verdict {
    match spec {
        TraitSpec::Native(native) => traits::native(op, *native),
        TraitSpec::HasParent(classes) => traits::has_parent(op, classes),
        TraitSpec::Constraints => constraints::check(op),
        TraitSpec::RegionConstraints => constraints::regions(op),
        TraitSpec::Condition { summary, predicate } => match Scope::of(op).test(predicate, Datum::Op(op), Some(op)) {
            Some(false) => Err(violation(op, format_args!("failed to verify that {summary}"))),
            _ => Ok(()),
        },
        TraitSpec::ResultsLikeOperand(_) | TraitSpec::Interface { .. } | TraitSpec::Foreign { .. } => Ok(()),
    }
}

/// The traits that are checked once the ops in the regions have passed.
pub(crate) fn region_invariants(op: Op<'_>, passed: &mut Passed) -> Verdict {
    let def = op.def();
    passed.each(Step::RegionTraits, def.spec.traits.len(), |index| {
        def.hooks.traits[index].verify_regions.map_or(Ok(()), |check| check(op))?;
        region_trait(op, &def.spec.traits[index])
    })
}

fn region_trait(op: Op<'_>, spec: &TraitSpec) -> Verdict {
    match *spec {
        TraitSpec::Native(NativeTrait::SingleBlockImplicitTerminator) => traits::implicit_terminator(op),
        TraitSpec::ResultsLikeOperand(group) if !traits::is_uniform(op) => {
            let ty = op.operand_group(group.into()).types().next().unwrap_or_else(Type::wildcard);
            inferred_results(op, Ok(vec![ty; op.results().len()]))
        }
        TraitSpec::Interface { name: "InferTypeOpInterface", .. } if let Some(infer) = op.def().hooks.infer => {
            let (catalog, operands) = (op.module.catalog(), &op.operands().types().collect::<Vec<_>>());
            inferred_results(op, infer(OpInputs { catalog, def: op.def(), operands, attrs: op.attrs() }))
        }
        _ => Ok(()),
    }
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

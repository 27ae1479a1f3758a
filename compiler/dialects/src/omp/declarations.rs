//! The verifiers of reductions, privatizers and mappers.

use rilm_ir::print::quoted;
use rilm_ir::{Block, Op, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::case;
use crate::shared::atomic::{is_pointer_like, pointee};
use crate::shared::query::{is_opaque, last_op, type_attr};

const YIELD: &str = "omp.yield";

/// The regions of `omp.declare_reduction`.
const ALLOC: usize = 0;
const INITIALIZER: usize = 1;
const COMBINER: usize = 2;
pub(super) const ATOMIC: usize = 3;
const CLEANUP: usize = 4;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.op("declare_reduction").verify_regions(reduction);
    hooks.op("private").verify_regions(privatizer);
    hooks.op("declare_mapper").verify_regions(|op| {
        let ends_with_info = last_op(op, 0).is_some_and(|last| last.is("omp.declare_mapper.info"));
        ensure!(op, ends_with_info, "expected terminator to be a DeclareMapperInfoOp");
        Ok(())
    });
}

fn reduction(op: Op<'_>) -> Verdict {
    let Some(ty) = type_attr(op, "type") else { return Ok(()) };
    let is_given = |region: usize| !op.region(region).is_empty();
    let arguments = |region: usize| op.region(region).args().types().collect::<Vec<_>>();
    let yields = |region: usize, name: &str| -> Verdict {
        let mut yields = op.region(region).ops().filter(|child| child.is(YIELD));
        let fits = yields.all(|last| last.operands().types().eq([ty]));
        ensure!(op, fits, "expects {name} region to yield a value of the reduction type");
        Ok(())
    };
    yields(ALLOC, "alloc")?;
    ensure!(op, is_given(INITIALIZER), "expects non-empty initializer region");
    match (arguments(INITIALIZER).len(), is_given(ALLOC)) {
        (1, false) | (2, true) => {}
        (1, true) => bail!(op, "expects two arguments to the initializer region when an allocation region is used"),
        (2, false) => bail!(op, "expects one argument to the initializer region when no allocation region is used"),
        _ => bail!(op, "expects one or two arguments to the initializer region"),
    }
    ensure!(
        op,
        arguments(INITIALIZER).iter().all(|&argument| argument == ty),
        "expects initializer region argument to match the reduction type"
    );
    yields(INITIALIZER, "initializer")?;
    ensure!(op, is_given(COMBINER), "expects non-empty reduction region");
    ensure!(op, arguments(COMBINER) == [ty, ty], "expects reduction region with two arguments of the reduction type");
    yields(COMBINER, "reduction")?;
    match arguments(ATOMIC)[..] {
        _ if !is_given(ATOMIC) => {}
        [to, from] if to == from => ensure!(
            op,
            is_pointer_like(to) && pointee(to).is_none_or(|held| held == ty),
            "expects atomic reduction region arguments to be accumulators containing the reduction type"
        ),
        _ => bail!(op, "expects atomic reduction region with two arguments of the same type"),
    }
    ensure!(
        op,
        !is_given(CLEANUP) || arguments(CLEANUP) == [ty],
        "expects cleanup region with one argument of the reduction type"
    );
    Ok(())
}

/// The type of the variables that a privatizer's regions take, if it has any.
pub(super) fn argument_type(privatizer: Op<'_>) -> Option<Type> {
    privatizer.regions().find_map(|region| region.args().types().next())
}

fn privatizer(op: Op<'_>) -> Verdict {
    let wanted = argument_type(op).unwrap_or_else(Type::none);
    if let Some(found) = op.regions().flat_map(|region| region.args().types()).find(|&found| found != wanted) {
        return Err(op.plain_error(format!("Region argument type mismatch: got '{found}' expected '{wanted}'.")));
    }
    privatizer_region(op, 0, "init", Some(wanted))?;
    match (case(op, "data_sharing_type"), op.region(1).is_empty()) {
        (Some("private"), false) => return Err(op.plain_error("`private` clauses do not require a `copy` region.")),
        (Some("firstprivate"), true) => {
            return Err(op.plain_error("`firstprivate` clauses require at least a `copy` region."));
        }
        _ => {}
    }
    privatizer_region(op, 1, "copy", Some(wanted))?;
    privatizer_region(op, 2, "dealloc", None)
}

/// A region that yields a value takes the original and the copy; the other takes the copy.
fn privatizer_region(op: Op<'_>, index: usize, name: &str, result: Option<Type>) -> Verdict {
    let region = op.region(index);
    let (wanted, found) = (if result.is_some() { 2 } else { 1 }, region.args().len());
    ensure_plain!(
        op,
        region.is_empty() || found == wanted,
        "`{name}`: expected {wanted} region arguments, got: {found}"
    );
    for last in region.blocks().filter_map(Block::last).filter(|&last| last.successors().len() == 0 && !is_opaque(last))
    {
        ensure_plain!(last, last.is(YIELD), "expected exit block terminator to be an `omp.yield` op.");
        let yielded = last.operands();
        match result {
            _ if yielded.types().eq(result) => {}
            None => return Err(last.plain_error("Did not expect any values to be yielded.")),
            Some(ty) => {
                let got = if yielded.is_empty() { "None".to_owned() } else { quoted(yielded.types()) };
                return Err(last.plain_error(format!("Invalid yielded value. Expected type: '{ty}', got: {got}")));
            }
        }
    }
    Ok(())
}

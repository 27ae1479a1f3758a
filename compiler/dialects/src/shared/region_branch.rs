//! `RegionBranchOpInterface`: the values that flow into, between and out of an op's regions.

use rilm_ir::{Block, Code, Flag, Op, Region, Values, Verdict};

pub(crate) const INTERFACE: &str = "RegionBranchOpInterface";

/// Where control goes: a region by its index, or the op's results. With it, the values that receive what is passed.
#[derive(Clone, Copy)]
pub(crate) struct Target<'m> {
    pub region: Option<usize>,
    pub inputs: Values<'m>,
}

impl<'m> Target<'m> {
    pub(crate) fn region(index: usize, inputs: Values<'m>) -> Target<'m> {
        Target { region: Some(index), inputs }
    }

    pub(crate) fn results(op: Op<'m>) -> Target<'m> {
        Target { region: None, inputs: op.results() }
    }
}

/// The edges from `from`, which is the op itself or a terminator in it, that pass `values`.
pub(crate) fn verify_edges(op: Op<'_>, from: Op<'_>, values: Values<'_>, targets: &[Target<'_>]) -> Verdict {
    for target in targets {
        let (found, needed) = (values.len(), target.inputs.len());
        let fault = match super::first_mismatch(values.types(), target.inputs.types()) {
            _ if found != needed => {
                format!("region branch point has {found} operands, but region successor needs {needed} inputs")
            }
            Some((index, found, needed)) => format!(
                "successor operand type #{index} '{found}' should match successor input type #{index} '{needed}'"
            ),
            None => continue,
        };
        let source = if from == op { "parent".to_owned() } else { format!("Operation {}", from.name()) };
        let target = target.region.map_or("parent".to_owned(), |index| format!("Region #{index}"));
        let error = op.error(format!("along control flow edge from {source} to {target}: {fault}"));
        return Err(error.with_code(Code::TypeMismatch).with_note(from.span(), "region branch point"));
    }
    Ok(())
}

/// The edges from each terminator in the region that passes on all of its operands.
pub(crate) fn verify_exits(op: Op<'_>, region: Region<'_>, targets: &[Target<'_>]) -> Verdict {
    let mut exits = region.blocks().filter_map(Block::last).filter(|last| last.has(Flag::ReturnLike));
    exits.try_for_each(|exit| verify_edges(op, exit, exit.operands(), targets))
}

/// An op that runs one of its regions once, and returns what that region yields.
pub(crate) fn verify_alternatives(op: Op<'_>) -> Verdict {
    op.regions().try_for_each(|region| verify_exits(op, region, &[Target::results(op)]))
}

/// A loop whose one region runs any number of times, and carries values from `inits` through `carried` to its results.
pub(crate) fn verify_loop(op: Op<'_>, inits: Values<'_>, carried: Values<'_>) -> Verdict {
    let targets = [Target::region(0, carried), Target::results(op)];
    verify_edges(op, op, inits, &targets)?;
    verify_exits(op, op.region(0), &targets)
}

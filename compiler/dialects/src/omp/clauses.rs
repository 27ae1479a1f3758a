//! The rules of clauses that several constructs have. Each holds for an op that lacks its clause.

use itertools::Itertools;
use rilm_ir::{Attr, Code, Op, Result, Verdict, bail, ensure, ensure_plain};

use super::case;
use crate::shared::function;
use crate::shared::query::{items, numbers, type_attr};

/// The rules of `allocate`, `depend`, `hint` and the three kinds of reduction.
pub(super) fn common(op: Op<'_>) -> Verdict {
    ensure_plain!(
        op,
        op.values("allocate_vars").len() == op.values("allocator_vars").len(),
        "expected equal sizes for allocate and allocator variables"
    );
    let (variables, kinds) = (op.values("depend_vars").len(), items(op.attr("depend_kinds")).len());
    ensure!(op, variables == 0 || variables == kinds, "expected as many depend values as depend variables");
    ensure!(op, variables == kinds, "unexpected depend values");
    let hint = op.int_attr("hint").filter(|_| op.is_inherent("hint")).unwrap_or(0);
    ensure!(op, hint & 3 != 3, "the hints omp_sync_hint_uncontended and omp_sync_hint_contended cannot be combined");
    ensure!(
        op,
        hint & 12 != 12,
        "the hints omp_sync_hint_nonspeculative and omp_sync_hint_speculative cannot be combined."
    );
    let kinds = [
        ("reduction_vars", "reduction_syms", "reduction_byref"),
        ("in_reduction_vars", "in_reduction_syms", "in_reduction_byref"),
        ("task_reduction_vars", "task_reduction_syms", "task_reduction_byref"),
    ];
    // MLIR leaves the reductions of these two unchecked.
    let is_checked = !op.is("omp.target") && !op.is("omp.simd");
    kinds.into_iter().filter(|kind| is_checked && op.is_inherent(kind.1)).try_for_each(|kind| reductions(op, kind))
}

/// The op that a clause names, which must be one of `kinds`. The message calls it `noun`.
pub(super) fn declaration<'m>(op: Op<'m>, symbol: &Attr, kinds: &[&str], noun: &str) -> Result<Op<'m>> {
    let missing =
        || op.error(format!("expected symbol reference {symbol} to point to a {noun}")).with_code(Code::Symbol);
    op.lookup_symbol(symbol).filter(|found| kinds.contains(&found.name())).ok_or_else(missing)
}

fn reductions(op: Op<'_>, (variables, symbols, flags): (&str, &str, &str)) -> Verdict {
    let (variables, symbols) = (op.values(variables), op.attr(symbols));
    if variables.is_empty() {
        ensure!(op, symbols.is_none(), "unexpected reduction symbol references");
        return Ok(());
    }
    ensure!(
        op,
        items(symbols).len() == variables.len(),
        "expected as many reduction symbol references as reduction variables"
    );
    ensure_plain!(
        op,
        op.attr(flags).is_none() || numbers(op, flags).len() == variables.len(),
        "expected as many reduction variable by reference attributes as reduction variables"
    );
    ensure!(op, variables.ids().iter().all_unique(), "accumulator variable used more than once");
    for (found, symbol) in variables.types().zip(items(symbols)) {
        let declared = declaration(op, symbol, &["omp.declare_reduction"], "reduction declaration")?;
        let atomic = declared.regions().nth(super::declarations::ATOMIC);
        if let Some(wanted) = atomic.and_then(|region| region.args().types().next()).filter(|&wanted| wanted != found) {
            bail!(op, "expected accumulator ('{found}') to be the same type as reduction declaration ('{wanted}')");
        }
    }
    Ok(())
}

pub(super) fn privatizer<'m>(op: Op<'m>, symbol: &Attr) -> Option<Op<'m>> {
    op.lookup_symbol(symbol).filter(|found| found.is("omp.private"))
}

pub(super) fn privates(op: Op<'_>) -> Verdict {
    let (variables, symbols) = (op.values("private_vars"), items(op.attr("private_syms")));
    ensure_plain!(
        op,
        variables.len() == symbols.len(),
        "inconsistent number of private variables and privatizer op symbols, private vars: {} vs. privatizer op \
         symbols: {}",
        variables.len(),
        symbols.len()
    );
    for (found, symbol) in variables.types().zip(symbols) {
        let missing = || op.plain_error(format!("failed to lookup privatizer op with symbol: '{symbol}'"));
        let privatizer = privatizer(op, symbol).ok_or_else(|| missing().with_code(Code::Symbol))?;
        if let Some(wanted) = super::declarations::argument_type(privatizer).filter(|&wanted| wanted != found) {
            return Err(op.plain_error(format!(
                "type mismatch between a {} variable and its privatizer op, var type: '{found}' vs. privatizer op type: \
                 '{wanted}'",
                case(privatizer, "data_sharing_type").unwrap_or("private")
            )));
        }
    }
    Ok(())
}

pub(super) fn copyprivates(op: Op<'_>) -> Verdict {
    let (variables, symbols) = (op.values("copyprivate_vars"), items(op.attr("copyprivate_syms")));
    ensure!(
        op,
        variables.len() == symbols.len(),
        "inconsistent number of copyprivate vars (= {}) and functions (= {}), both must be equal",
        variables.len(),
        symbols.len()
    );
    for (variable, symbol) in variables.types().zip(symbols) {
        let copy = declaration(op, symbol, &["func.func", "llvm.func"], "copy function")?;
        let of_llvm = || type_attr(copy, function::TYPE)?.instance()?.params.get(1)?.as_array();
        let inputs: Vec<_> = match (function::signature(copy), of_llvm()) {
            (Some((inputs, _)), _) => inputs.to_vec(),
            (_, Some(inputs)) => inputs.iter().filter_map(Attr::as_type).collect(),
            _ => continue,
        };
        let &[to, from] = inputs.as_slice() else { bail!(op, "expected copy function {symbol} to have 2 operands") };
        ensure!(op, to == from, "expected copy function {symbol} arguments to have the same type");
        ensure!(
            op,
            to == variable,
            "expected copy function arguments' type ('{to}') to be the same as copyprivate variable's type ('{variable}')"
        );
    }
    Ok(())
}

//! Which functions are compiled, and how they are dealt into units that compile in parallel.

use itertools::Itertools;
use rilm_ir::{Attr, Module, Op, OpId, Type};
use rilm_passes::cpu::{KERNEL, Target, repeated_element};
use rilm_passes::rewrite::find_ops;
use rilm_passes::symbols::{is_public, needed_symbols, recursive_references, references};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::translate::Flavor;

/// A unit has about this many ops, which pay for its set-up. The deal does not depend on the number of cores.
const UNIT_OPS: usize = 600;
const MOST_UNITS: usize = 64;
/// A function this small is copied into each unit that calls it, where it can be inlined.
const COPIED_OPS: usize = 40;
/// Inlining along a chain of calls stops at a function that may have taken in this many ops.
const INLINED_OPS: usize = 200;
/// Only a web of branches is this long after the split, and optimising one takes quadratic time.
const TANGLED_OPS: usize = 10_000;

pub(crate) struct Plan<'m> {
    pub target: Target,
    pub flavor: Flavor,
    /// The functions that can be called from outside.
    pub entries: Vec<Op<'m>>,
    /// Every function and global that the entries need.
    pub symbols: Vec<Op<'m>>,
    /// The symbols that each unit defines for all. There is at least one unit.
    pub units: Vec<Vec<Op<'m>>>,
    /// An op on each cycle of calls.
    pub recursive_calls: FxHashSet<OpId>,
    homes: FxHashMap<OpId, usize>,
    sizes: FxHashMap<OpId, Size>,
}

#[derive(Clone, Copy)]
struct Size {
    ops: usize,
    /// Those of the functions that may be inlined into it.
    inlined: usize,
    stays_apart: bool,
}

/// `symbols` has each after those that it names.
fn measure(symbols: &[Op<'_>]) -> FxHashMap<OpId, Size> {
    let mut sizes = FxHashMap::<OpId, Size>::default();
    for &symbol in symbols {
        let ops = match symbol.attr("type").and_then(Attr::as_type) {
            Some(_) if repeated_element(symbol).is_some() => 0,
            Some(global) => global.element_count().unwrap_or(0) as usize / 4096,
            None => symbol.descendants().len(),
        };
        let callees = references(symbol).into_iter().filter_map(|(_, named)| sizes.get(&named.id()));
        let inlined = callees.filter(|size| !size.stays_apart).map(|size| size.ops + size.inlined).sum();
        let is_marked = symbol.attr(KERNEL).is_some() || symbol.attr("no_inline").is_some();
        let stays_apart = is_marked || symbol.body().is_none() || inlined > INLINED_OPS || ops > TANGLED_OPS;
        sizes.insert(symbol.id(), Size { ops, inlined, stays_apart });
    }
    sizes
}

impl<'m> Plan<'m> {
    pub(crate) fn new(entries: Vec<Op<'m>>, target: Target, flavor: Flavor, may_split: bool) -> Plan<'m> {
        let (symbols, recursive_calls) = (needed_symbols(&entries), recursive_references(&entries));
        let sizes = measure(&symbols);
        let ops = |symbol: &Op<'_>| sizes[&symbol.id()].ops;
        let is_shared = |symbol: &Op<'_>| match symbol.body() {
            Some(_) => sizes[&symbol.id()].stays_apart || ops(symbol) > COPIED_OPS,
            None => symbol.attr("initial_value").is_some(),
        };
        let shared = symbols.iter().copied().filter(is_shared).collect_vec();
        let total: usize = shared.iter().chain(entries.iter().filter(|entry| !is_shared(entry))).map(ops).sum();
        let most = if may_split { shared.len().max(entries.len()).min(MOST_UNITS) } else { 1 };
        let count = (total / UNIT_OPS).min(most).max(1);
        let (mut units, mut loads, mut homes) = (vec![Vec::new(); count], vec![0; count], FxHashMap::default());
        for symbol in shared.into_iter().filter(|_| count > 1).sorted_by_key(|symbol| std::cmp::Reverse(ops(symbol))) {
            let lightest = loads.iter().position_min().unwrap_or(0);
            loads[lightest] += ops(&symbol);
            units[lightest].push(symbol);
            homes.insert(symbol.id(), lightest);
        }
        Plan { target, flavor, entries, symbols, units, recursive_calls, homes, sizes }
    }

    /// The unit that defines the symbol; `None` if each unit that needs it has its own.
    pub(crate) fn home(&self, symbol: Op<'_>) -> Option<usize> {
        self.homes.get(&symbol.id()).copied()
    }

    /// The symbols that the unit may define.
    pub(crate) fn symbols_of(&self, unit: usize) -> impl Iterator<Item = Op<'m>> {
        self.symbols.iter().copied().filter(move |&symbol| self.home(symbol).is_none_or(|home| home == unit))
    }

    /// The entries whose interface the unit defines.
    pub(crate) fn entries_of(&self, unit: usize) -> impl Iterator<Item = Op<'m>> {
        // Neighbours stay together, since they tend to need copies of the same functions.
        let home =
            |position: usize, entry| self.home(entry).unwrap_or(position * self.units.len() / self.entries.len());
        self.entries
            .iter()
            .copied()
            .enumerate()
            .filter(move |&(at, entry)| home(at, entry) == unit)
            .map(|(_, entry)| entry)
    }

    pub(crate) fn is_never_inlined(&self, function: Op<'_>) -> bool {
        function.body().is_some() && self.sizes[&function.id()].stays_apart
    }

    /// Whether the function is compiled without optimisation.
    pub(crate) fn is_tangled(&self, function: Op<'_>) -> bool {
        function.body().is_some() && function.attr(KERNEL).is_none() && self.sizes[&function.id()].ops > TANGLED_OPS
    }
}

/// The public functions that have a body, in the module and in those inside it.
pub(crate) fn public_functions(module: &Module) -> Vec<Op<'_>> {
    let functions = find_ops(module, |op| op.is("func.func") && op.body().is_some() && is_public(op));
    functions.into_iter().map(|function| module.op(function)).collect()
}

pub(crate) fn function_type(function: Op<'_>) -> Type {
    function.attr("function_type").and_then(Attr::as_type).expect("a verified function has a type")
}

/// The name in LLVM of a function or a global that the module defines. It is no name of C.
pub(crate) fn symbol_of(op: Op<'_>) -> String {
    let name = op.symbol_name().unwrap_or_default().escape_default();
    match op.parent().filter(|parent| parent.parent().is_some()) {
        Some(inner_module) => format!("mlir.{}.{name}", inner_module.id().index()),
        None => format!("mlir.{name}"),
    }
}

/// The name in C under which a function is exported, or under which one that is only declared is looked for.
pub(crate) fn c_name(function: Op<'_>) -> String {
    let has_interface = function.body().is_some() || function.attr("llvm.emit_c_interface").is_some();
    format!("{}{}", if has_interface { "_mlir_ciface_" } else { "" }, function.symbol_name().unwrap_or_default())
}

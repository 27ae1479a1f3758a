//! Which functions are compiled, and how they are dealt into units that compile in parallel.

use itertools::Itertools;
use rilm_ir::{Attr, Module, Op, OpId, Type};
use rilm_passes::cpu::{KERNEL, Target};
use rilm_passes::rewrite::{find_ops, is_public, needed_symbols};
use rustc_hash::FxHashMap;

use crate::translate::Flavor;

/// A unit has about this many ops, which pay for its set-up. The deal does not depend on the number of cores.
const UNIT_OPS: usize = 600;
const MOST_UNITS: usize = 64;
/// A function this small is copied into each unit that calls it, where it can be inlined.
const COPIED_OPS: usize = 40;

pub struct Plan<'m> {
    pub target: Target,
    pub flavor: Flavor,
    /// The functions that can be called from outside.
    pub entries: Vec<Op<'m>>,
    /// Every function and global that the entries need.
    pub symbols: Vec<Op<'m>>,
    /// The symbols that each unit defines for all. There is at least one unit.
    pub units: Vec<Vec<Op<'m>>>,
    homes: FxHashMap<OpId, usize>,
}

impl<'m> Plan<'m> {
    pub fn new(entries: Vec<Op<'m>>, target: Target, flavor: Flavor, may_split: bool) -> Plan<'m> {
        let symbols = needed_symbols(&entries);
        let size = |symbol: Op<'_>| match symbol.attr("type").and_then(Attr::as_type) {
            Some(global) => global.element_count().unwrap_or(0) as usize / 4096,
            None => symbol.descendants().len(),
        };
        let is_shared = |symbol: &Op<'_>| match symbol.body() {
            Some(_) => symbol.attr(KERNEL).is_some() || size(*symbol) > COPIED_OPS,
            None => symbol.attr("initial_value").is_some(),
        };
        let shared: Vec<_> = symbols.iter().copied().filter(is_shared).map(|symbol| (size(symbol), symbol)).collect();
        let total: usize = shared.iter().map(|(size, _)| size).sum();
        let count = if may_split { (total / UNIT_OPS).min(shared.len()).clamp(1, MOST_UNITS) } else { 1 };
        let (mut units, mut loads, mut homes) = (vec![Vec::new(); count], vec![0; count], FxHashMap::default());
        for (size, symbol) in
            shared.into_iter().filter(|_| count > 1).sorted_by_key(|&(size, _)| std::cmp::Reverse(size))
        {
            let lightest = loads.iter().position_min().unwrap_or(0);
            loads[lightest] += size;
            units[lightest].push(symbol);
            homes.insert(symbol.id(), lightest);
        }
        Plan { target, flavor, entries, symbols, units, homes }
    }

    /// The unit that defines the symbol; `None` if each unit that needs it has its own.
    pub fn home(&self, symbol: Op<'_>) -> Option<usize> {
        self.homes.get(&symbol.id()).copied()
    }
}

/// The public functions that have a body, in the module and in those inside it.
pub fn public_functions(module: &Module) -> Vec<Op<'_>> {
    let functions = find_ops(module, |op| op.is("func.func") && op.body().is_some() && is_public(op));
    functions.into_iter().map(|function| module.op(function)).collect()
}

pub fn function_type(function: Op<'_>) -> Type {
    function.attr("function_type").and_then(Attr::as_type).expect("a verified function has a type")
}

/// The name in LLVM of a function or a global that the module defines. It is no name of C.
pub fn symbol_of(op: Op<'_>) -> String {
    let name = op.symbol_name().unwrap_or_default().escape_default();
    match op.parent().filter(|parent| parent.parent().is_some()) {
        Some(inner_module) => format!("mlir.{}.{name}", inner_module.id().index()),
        None => format!("mlir.{name}"),
    }
}

/// The name in C under which a function is exported, or under which one that is only declared is looked for.
pub fn c_name(function: Op<'_>) -> String {
    let has_interface = function.body().is_some() || function.attr("llvm.emit_c_interface").is_some();
    format!("{}{}", if has_interface { "_mlir_ciface_" } else { "" }, function.symbol_name().unwrap_or_default())
}

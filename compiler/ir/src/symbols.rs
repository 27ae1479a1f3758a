//! Finding the op that a `@name` refers to.

use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::{Attr, Block, BlockId, Damage, Flag, Op, OpId, OpKind, reach};

#[derive(Clone, Default)]
struct Table {
    symbols: FxHashMap<Attr, OpId>,
    /// A name that is missing may be that of an op which could not be read.
    has_unnamed_broken_op: bool,
    has_repeated_name: bool,
}

/// The symbols of each block that has been searched since it last changed.
#[derive(Default)]
pub(crate) struct SymbolTables(RwLock<FxHashMap<BlockId, Table>>);

impl Clone for SymbolTables {
    fn clone(&self) -> SymbolTables {
        SymbolTables::default()
    }
}

impl SymbolTables {
    #[inline]
    pub fn forget(&mut self, block: BlockId) {
        let tables = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !tables.is_empty() {
            tables.remove(&block);
        }
    }

    fn search<T>(&self, block: Block<'_>, search: impl FnOnce(&Table) -> T) -> T {
        if let Some(table) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&block.id) {
            return search(table);
        }
        let mut table = Table::default();
        table.symbols.reserve(block.ops().count());
        for op in block.ops() {
            match op.attr("sym_name") {
                Some(name) => table.has_repeated_name |= *table.symbols.entry(name.clone()).or_insert(op.id) != op.id,
                None => table.has_unnamed_broken_op |= op.damage() == Damage::Broken,
            }
        }
        search(self.0.write().unwrap_or_else(PoisonError::into_inner).entry(block.id).or_insert(table))
    }
}

impl<'m> Op<'m> {
    /// The name of the symbol that this op defines.
    pub fn symbol_name(self) -> Option<&'m str> {
        self.attr("sym_name")?.as_str()
    }

    /// The symbol that is directly in this op's body. `name` is a string attribute.
    pub fn child_symbol(self, name: &Attr) -> Option<Op<'m>> {
        let found = self.first_symbol(name);
        // Nothing can be concluded from a symbol whose attributes we could not read.
        let unreadable = match found {
            Some(found) => found.def().kind == OpKind::Opaque || found.damage() == Damage::Broken,
            None => self.module.symbols.search(self.body()?, |table| table.has_unnamed_broken_op),
        };
        reach::widen(reach::EVERYWHERE, unreadable);
        found
    }

    pub(crate) fn has_repeated_symbol(self) -> bool {
        self.body().is_some_and(|body| self.module.symbols.search(body, |table| table.has_repeated_name))
    }

    pub(crate) fn first_symbol(self, name: &Attr) -> Option<Op<'m>> {
        self.module.symbols.search(self.body()?, |table| table.symbols.get(name).map(|&op| self.module.op(op)))
    }

    /// Follows a symbol reference from this op, which is a symbol table.
    pub fn lookup_inside(self, reference: &Attr) -> Option<Op<'m>> {
        reference.as_symbol_path()?.iter().try_fold(self, |table, name| {
            let may_be_table = table.has(Flag::SymbolTable) || table.def().kind == OpKind::Opaque;
            may_be_table.then(|| table.child_symbol(name))?
        })
    }

    /// The nearest symbol table around this op, or the op itself if it is one.
    pub fn symbol_table(self) -> Option<Op<'m>> {
        let mut around = std::iter::once(self).chain(self.ancestors());
        let table =
            around.find(|op| op.has(Flag::SymbolTable) || (!op.def().is_registered() && op.regions().len() == 1))?;
        // An op that we do not know may be a table itself.
        reach::widen(table.place().whole, table.def().kind == OpKind::Opaque);
        table.has(Flag::SymbolTable).then_some(table)
    }

    /// Follows a symbol reference from the nearest symbol table.
    pub fn lookup_symbol(self, reference: &Attr) -> Option<Op<'m>> {
        self.symbol_table()?.lookup_inside(reference)
    }
}

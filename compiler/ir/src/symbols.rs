//! Finding the op that a `@name` refers to.

use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::module::BlockData;
use crate::{Attr, Block, BlockId, Damage, Flag, Op, OpId, OpKind, reach};

pub(crate) const SYMBOL_NAME: &str = "sym_name";

#[derive(Clone, Default)]
struct Table {
    /// The ops of the block, in order.
    ops: Vec<OpId>,
    symbols: FxHashMap<Attr, OpId>,
    /// A name that is missing may be that of an op which could not be read.
    has_unnamed_broken_op: bool,
    has_repeated_name: bool,
}

impl Table {
    /// Makes the table of `block` out of this one, and looks only at the ops in which they differ.
    fn updated(mut self, block: Block<'_>) -> Table {
        if self.has_repeated_name || self.has_unnamed_broken_op {
            self = Table::default();
        }
        let (module, ops) = (block.module, block.ops().map(Op::id).collect::<Vec<_>>());
        for gone in self.ops.extract_if(.., |op| module.links[op.index()].parent != Some(block.id)) {
            module.op(gone).attr(SYMBOL_NAME).and_then(|name| self.symbols.remove(name));
        }
        self.symbols.reserve(ops.len() - self.ops.len());
        let mut kept = self.ops.iter().peekable();
        for op in ops.iter().filter(|op| kept.next_if_eq(op).is_none()).map(|&op| module.op(op)) {
            match op.attr(SYMBOL_NAME) {
                Some(name) => self.has_repeated_name |= *self.symbols.entry(name.clone()).or_insert(op.id) != op.id,
                None => self.has_unnamed_broken_op |= op.damage() == Damage::Broken,
            }
        }
        match self.has_repeated_name && !self.ops.is_empty() {
            // The first op of each name has to win.
            true => Table::default().updated(block),
            false => Table { ops, ..self },
        }
    }

    fn shares_an_end_with(&self, block: Block<'_>) -> bool {
        let BlockData { first, last, .. } = block.module.blocks[block.id.index()];
        self.ops.first().copied() == first || self.ops.last().copied() == last
    }
}

#[derive(Default)]
struct Tables {
    /// For each block that has been searched since it last changed.
    current: FxHashMap<BlockId, Table>,
    /// The largest table that is out of date. Few of its ops change between two searches.
    spare: Option<Table>,
}

impl Tables {
    fn retire(&mut self, tables: impl IntoIterator<Item = Table>) {
        self.spare = self.spare.take().into_iter().chain(tables).max_by_key(|table| table.ops.len());
    }
}

#[derive(Default)]
pub(crate) struct SymbolTables(RwLock<Tables>);

impl Clone for SymbolTables {
    fn clone(&self) -> SymbolTables {
        SymbolTables::default()
    }
}

impl SymbolTables {
    #[inline]
    fn tables(&mut self) -> &mut Tables {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn forget(&mut self, block: BlockId) {
        let tables = self.tables();
        if !tables.current.is_empty()
            && let Some(table) = tables.current.remove(&block)
        {
            tables.retire([table]);
        }
    }

    pub(crate) fn forget_all(&mut self) {
        let tables = self.tables();
        let all = std::mem::take(&mut tables.current);
        tables.retire(all.into_values());
    }

    /// Says that an op of this block has a new name.
    pub(crate) fn renamed(&mut self, block: Option<BlockId>) {
        block.into_iter().for_each(|block| self.forget(block));
        self.tables().spare = None;
    }

    fn search<T>(&self, block: Block<'_>, search: impl FnOnce(&Table) -> T) -> T {
        if let Some(table) = self.0.read().unwrap_or_else(PoisonError::into_inner).current.get(&block.id) {
            return search(table);
        }
        let Tables { current, spare } = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        let update = || spare.take_if(|spare| spare.shares_an_end_with(block)).unwrap_or_default().updated(block);
        search(current.entry(block.id).or_insert_with(update))
    }
}

impl<'m> Op<'m> {
    /// The name of the symbol that this op defines.
    pub fn symbol_name(self) -> Option<&'m str> {
        self.attr(SYMBOL_NAME)?.as_str()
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

//! What the text says beyond the IR: names, written types and spans, in tables beside the module's arenas.
//!
//! Spans here are relative to the start of the op that they belong to, so an edit elsewhere leaves them alone.

use indexmap::IndexSet;
use rilm_ir::{OpId, Shift, Span, Type, ValueId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::aliases::Aliases;

/// The spelling of a value or an alias, sigil included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) u32);

/// An operand as written.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub name: Name,
    /// The `1` of `%r#1`.
    pub number: u32,
    pub span: Span,
    pub ty: Type,
    /// What the name refers to, even where the operand is a placeholder.
    pub target: Option<ValueId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub name: Name,
    /// On the first value of a name, how many it stands for; on the others, 0.
    pub count: u32,
    pub span: Span,
}

/// What parsing an op depended on, other than its own text.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Surroundings {
    pub default_dialect: &'static str,
    /// The address of the definition of the op around it.
    pub owner: usize,
    pub in_opaque_op: bool,
    pub depth: u16,
    pub indent: Option<u16>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct OpRecord {
    pub surroundings: Surroundings,
    /// How many bytes from its start the parser looked at; 0 for an op that must be parsed again after any edit.
    pub seen_bytes: u32,
    /// How far from its start the token after it is.
    pub next_token: u32,
    pub aliases_before: u32,
    /// Its location is an alias, which may be defined further on.
    pub location_alias: Option<Name>,
}

#[derive(Default)]
pub(crate) struct Tables {
    names: IndexSet<Box<str>, FxBuildHasher>,
    /// By operand slot; `None` for an operand that was not written.
    pub uses: Vec<Option<Use>>,
    pub definitions: Vec<Option<Definition>>,
    pub labels: Vec<Option<Span>>,
    pub ops: Vec<OpRecord>,
    /// By op: it is isolated, has no operands or results, and all names in it were linked within it.
    pub closed: Vec<bool>,
    pub aliases: Aliases,
    /// Block arguments whose location is an alias, with its span.
    pub argument_location_aliases: FxHashMap<ValueId, (Name, Span)>,
}

impl Tables {
    #[inline]
    pub(crate) fn intern(&mut self, text: &str) -> Name {
        Name(self.names.get_index_of(text).unwrap_or_else(|| self.names.insert_full(text.into()).0) as u32)
    }

    pub(crate) fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops);
        self.uses.reserve(3 * ops);
        self.definitions.reserve(2 * ops);
    }

    pub(crate) fn with_aliases_alone(&self) -> Tables {
        let mut copy = Tables::default();
        for (name, alias) in self.aliases.iter() {
            let name = copy.intern(self.spelling(name));
            copy.aliases.define(name, alias.clone());
        }
        copy
    }

    /// Takes over the tables of a module that has been absorbed, and that was neither linked nor had aliases.
    pub(crate) fn absorb(&mut self, other: Tables, shift: Shift) {
        fn append<T: Default + Clone>(table: &mut Vec<T>, start: usize, entries: impl Iterator<Item = T>) {
            table.resize(start, T::default());
            table.extend(entries);
        }
        let names: Vec<_> = other.names.into_iter().map(|text| Name(self.names.insert_full(text).0 as u32)).collect();
        let own = |name: Name| names[name.0 as usize];
        let uses = other.uses.into_iter().map(|it| it.map(|it| Use { name: own(it.name), ..it }));
        append(&mut self.uses, shift.operand_slots, uses);
        let definitions = other.definitions.into_iter().map(|it| it.map(|it| Definition { name: own(it.name), ..it }));
        append(&mut self.definitions, shift.values, definitions);
        append(&mut self.labels, shift.blocks, other.labels.into_iter());
        let ops = other.ops.into_iter().map(|it| OpRecord { location_alias: it.location_alias.map(own), ..it });
        append(&mut self.ops, shift.ops, ops);
        let arguments = other.argument_location_aliases.into_iter();
        self.argument_location_aliases.extend(arguments.map(|(id, (name, span))| (shift.value(id), (own(name), span))));
    }

    pub(crate) fn find(&self, text: &str) -> Option<Name> {
        self.names.get_index_of(text).map(|index| Name(index as u32))
    }

    pub(crate) fn spelling(&self, name: Name) -> &str {
        &self.names[name.0 as usize]
    }

    pub(crate) fn name_count(&self) -> usize {
        self.names.len()
    }

    #[inline]
    pub(crate) fn definition(&self, value: ValueId) -> Option<Definition> {
        *self.definitions.get(value.index())?
    }

    /// Ops that a hook made have the default record.
    #[inline]
    pub(crate) fn op(&self, op: OpId) -> OpRecord {
        self.ops.get(op.index()).copied().unwrap_or_default()
    }
}

/// Stores into a side table, which grows as needed.
#[inline]
pub(crate) fn store<T: Default + Clone>(table: &mut Vec<T>, index: usize, value: T) {
    if index >= table.len() {
        table.resize(index, T::default());
        table.push(value);
    } else {
        table[index] = value;
    }
}

//! The `#map = ...` lines at the top of a file, named and ordered as MLIR has them.

use std::io::{self, Write};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::text::{Filling, Hole};
use super::{AttrPrinter, Text};
use crate::{Attr, Type};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Aliased {
    Attr(Attr),
    Type(Type),
}

#[derive(Default)]
struct Alias {
    stem: String,
    definition: Text,
    /// Levels of nesting down to its innermost alias. Shallow ones are defined first.
    depth: u32,
    /// When it was first met; `None` while it has been met only out of turn.
    turn: Option<usize>,
    /// Used other than as an op's trailing location, so it must be defined before the ops.
    needed_early: bool,
}

#[derive(Default)]
pub struct Aliases {
    table: IndexMap<Aliased, Alias, FxBuildHasher>,
    turns: usize,
    /// The greatest depth among the parts printed so far of the current type or attribute.
    inner_depth: u32,
    /// While set, the aliases met are put here and take no turn.
    postponed: Option<Vec<usize>>,
    in_trailing_location: bool,
}

impl Aliases {
    fn meet(&mut self, index: usize) {
        if let Some(postponed) = &mut self.postponed {
            postponed.push(index);
        } else if self.table[index].turn.is_none() {
            self.table[index].turn = Some(self.turns);
            self.turns += 1;
            self.table[index].definition.aliases().collect::<Vec<_>>().into_iter().for_each(|part| self.meet(part));
        }
    }

    fn need_early(&mut self, index: usize) {
        if !std::mem::replace(&mut self.table[index].needed_early, true) {
            self.table[index]
                .definition
                .aliases()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|part| self.need_early(part));
        }
    }

    /// The aliases in the order of their definitions, and the name of each.
    fn name(&self) -> (Vec<usize>, Vec<String>) {
        let is_attr = |index: usize| matches!(self.table.get_index(index), Some((Aliased::Attr(_), _)));
        let mut order: Vec<_> = (0..self.table.len()).filter(|&index| self.table[index].turn.is_some()).collect();
        order.sort_by_key(|&i| (self.table[i].depth, is_attr(i), &self.table[i].stem, self.table[i].turn));
        let (mut names, mut counts) = (vec![String::new(); self.table.len()], FxHashMap::default());
        for &index in &order {
            let (stem, sigil) = (&self.table[index].stem, if is_attr(index) { '#' } else { '!' });
            let count: &mut usize = counts.entry(stem).or_default();
            let gap = if stem.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
            names[index] = if *count == 0 { format!("{sigil}{stem}") } else { format!("{sigil}{stem}{gap}{count}") };
            *count += 1;
        }
        (order, names)
    }
}

impl AttrPrinter {
    /// A printer for text that another thread makes, to be given to [`AttrPrinter::append`].
    pub fn fork(&self) -> AttrPrinter {
        AttrPrinter {
            aliases: self.aliases.as_ref().map(|_| Aliases::default()),
            options: self.options.clone(),
            ..AttrPrinter::default()
        }
    }

    /// Adds what a fork has printed, as if this printer had.
    pub fn append(&mut self, mut fork: AttrPrinter) {
        if let (Some(ours), Some(theirs)) = (&mut self.aliases, fork.aliases) {
            let known = ours.table.len();
            let index_of = |key: &Aliased| {
                let entry = ours.table.entry(key.clone());
                let index = entry.index();
                entry.or_default();
                index
            };
            let (indices, mut turns): (Vec<_>, Vec<_>) = (theirs.table.keys().map(index_of).collect(), Vec::new());
            for (mut alias, &index) in theirs.table.into_values().zip(&indices) {
                turns.extend(alias.turn.take().map(|turn| (turn, index)));
                alias.needed_early |= ours.table[index].needed_early;
                ours.table[index].needed_early = alias.needed_early;
                if index >= known {
                    alias.definition.renumber_aliases(&indices);
                    ours.table[index] = alias;
                }
            }
            turns.sort_unstable();
            turns.into_iter().for_each(|(_, index)| ours.meet(index));
            fork.text.renumber_aliases(&indices);
        }
        self.text.push_hole(Hole::Text(fork.text));
        self.resources.extend(fork.resources);
    }

    /// Prints a type or an attribute that has no alias, but may hold some.
    pub(super) fn unaliased(&mut self, print: impl FnOnce(&mut AttrPrinter)) {
        let outer = self.aliases.as_mut().map_or(0, |aliases| std::mem::take(&mut aliases.inner_depth));
        print(self);
        if let Some(aliases) = &mut self.aliases {
            aliases.inner_depth = outer.max(aliases.inner_depth + u32::from(aliases.inner_depth > 0));
        }
    }

    /// Prints the alias of `key`, which `print` defines the first time.
    pub(super) fn aliased(&mut self, key: Aliased, stem: &str, print: impl FnOnce(&mut AttrPrinter)) {
        let Some(aliases) = &mut self.aliases else { return print(self) };
        let index = aliases.table.get_index_of(&key).unwrap_or_else(|| aliases.table.len());
        let (is_new, outer_depth) = (index == aliases.table.len(), std::mem::take(&mut aliases.inner_depth));
        if is_new {
            aliases.table.insert(key, Alias { stem: stem.to_owned(), ..Alias::default() });
        }
        aliases.meet(index);
        let definition = is_new.then(|| {
            let outer = std::mem::take(&mut self.text);
            print(self);
            std::mem::replace(&mut self.text, outer)
        });
        self.text.push_hole(Hole::Alias(index));
        let Some(aliases) = &mut self.aliases else { return };
        if let Some(definition) = definition {
            (aliases.table[index].definition, aliases.table[index].depth) = (definition, aliases.inner_depth + 1);
        }
        aliases.inner_depth = outer_depth.max(aliases.table[index].depth);
        if !aliases.in_trailing_location {
            aliases.need_early(index);
        }
    }

    /// Prints something whose aliases are numbered later, when the result is given to [`AttrPrinter::take_turn`].
    pub fn out_of_turn(&mut self, print: impl FnOnce(&mut AttrPrinter)) -> Vec<usize> {
        self.aliases.iter_mut().for_each(|aliases| aliases.postponed = Some(Vec::new()));
        print(self);
        self.aliases.as_mut().and_then(|aliases| aliases.postponed.take()).unwrap_or_default()
    }

    pub fn take_turn(&mut self, met: &[usize]) {
        self.aliases.iter_mut().for_each(|aliases| met.iter().for_each(|&index| aliases.meet(index)));
    }

    /// `loc(...)` after an op. An alias that only these use is defined at the end of the file.
    pub fn trailing_location(&mut self, location: &Attr) {
        self.aliases.iter_mut().for_each(|aliases| aliases.in_trailing_location = true);
        self.str("loc(");
        self.location(location);
        self.str(")");
        self.aliases.iter_mut().for_each(|aliases| aliases.in_trailing_location = false);
    }

    /// Gives the aliases of a trailing location their turn, and prints nothing.
    pub fn meet_location(&mut self, location: &Attr) {
        let text = std::mem::take(&mut self.text);
        self.trailing_location(location);
        self.text = text;
    }

    /// `loc(...)` after a block argument. It is spelled out, but its alias is defined all the same.
    pub fn argument_location(&mut self, location: &Attr) {
        let text = std::mem::take(&mut self.text);
        self.attr(location);
        self.text = text;
        self.str("loc(");
        location.as_location().into_iter().for_each(|body| self.location_body(body));
        self.str(")");
    }

    /// Writes all that was printed, with the definitions of its aliases around it.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let none = Aliases::default();
        let aliases = self.aliases.as_ref().unwrap_or(&none);
        let (order, names) = aliases.name();
        let mut filling = Filling::default();
        filling.alias_names = names;
        // What never had a turn gets no alias, and is spelled out where it is used.
        let mut unnamed: Vec<_> =
            aliases.table.values().enumerate().filter(|(_, alias)| alias.turn.is_none()).collect();
        unnamed.sort_by_key(|(_, alias)| alias.depth);
        for (index, alias) in unnamed {
            let mut text = Vec::new();
            alias.definition.write(&mut text, &mut filling)?;
            filling.alias_names[index] = String::from_utf8_lossy(&text).into_owned();
        }
        let define = |early: bool, out: &mut dyn Write, filling: &mut Filling| {
            order.iter().filter(|&&index| aliases.table[index].needed_early == early).try_for_each(|&index| {
                write!(out, "{} = ", filling.alias_names[index])?;
                aliases.table[index].definition.write(out, filling)?;
                out.write_all(b"\n")
            })
        };
        define(true, out, &mut filling)?;
        self.text.write(out, &mut filling)?;
        define(false, out, &mut filling)
    }
}

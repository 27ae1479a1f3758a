//! Printed text with holes, which lets a file be printed in one pass and its large constants never be copied.

use std::io::{self, Write};

use bytes::Bytes;
use rustc_hash::FxHashMap;

pub(super) enum Hole {
    /// Its name is known once all aliases are.
    Alias(usize),
    /// Its number is its rank in the final text.
    Distinct(u64),
    Bytes(Bytes),
    Text(Text),
}

#[derive(Default)]
pub struct Text {
    pub plain: String,
    pub(super) holes: Vec<(usize, Hole)>,
}

/// What fills the holes of one file.
#[derive(Default)]
pub(super) struct Filling {
    pub alias_names: Vec<String>,
    distinct_numbers: FxHashMap<u64, usize>,
}

impl Text {
    pub(super) fn push_hole(&mut self, hole: Hole) {
        self.holes.push((self.plain.len(), hole));
    }

    /// Appends text that is shared, not copied.
    pub(crate) fn push_bytes(&mut self, bytes: Bytes) {
        self.push_hole(Hole::Bytes(bytes));
    }

    pub(super) fn aliases(&self) -> impl Iterator<Item = usize> + '_ {
        self.holes.iter().filter_map(|(_, hole)| if let Hole::Alias(index) = hole { Some(*index) } else { None })
    }

    pub(super) fn renumber_aliases(&mut self, indices: &[usize]) {
        for (_, hole) in &mut self.holes {
            if let Hole::Alias(index) = hole {
                *index = indices[*index];
            }
        }
    }

    pub(super) fn write(&self, out: &mut dyn Write, filling: &mut Filling) -> io::Result<()> {
        let mut written = 0;
        for (at, hole) in &self.holes {
            out.write_all(&self.plain.as_bytes()[written..*at])?;
            written = *at;
            match hole {
                Hole::Alias(index) => out.write_all(filling.alias_names[*index].as_bytes())?,
                Hole::Text(text) => text.write(out, filling)?,
                Hole::Bytes(bytes) => out.write_all(bytes)?,
                Hole::Distinct(id) => {
                    let next = filling.distinct_numbers.len();
                    write!(out, "{}", filling.distinct_numbers.entry(*id).or_insert(next))?;
                }
            }
        }
        out.write_all(&self.plain.as_bytes()[written..])
    }

    /// The text must hold no aliases.
    pub(super) fn into_string(self) -> String {
        if self.holes.is_empty() {
            return self.plain;
        }
        let mut bytes = Vec::new();
        self.write(&mut bytes, &mut Filling::default()).expect("writing to a vector succeeds");
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
